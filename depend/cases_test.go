package depend_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"transcheck/depend"
	"transcheck/internal/csyntax"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/loopnest"
)

var update = flag.Bool("update", false, "write the comments in testdata anew")

func Example() {
	prog, _ := text.Parse(&ir.Source{Text: []byte(`func prefix(n: int, a: [n]int) {
		for i := 1 to n - 1 {
			a[i] := a[i - 1] + 1
		}
	}`)})
	forest := loopnest.New(prog.Funcs[0])
	analysis := depend.New(prog.Funcs[0], forest, depend.Summarize(prog), depend.Options{})
	carried := analysis.Find(depend.Query{Levels: []depend.Level{{Loop: forest.Loops[0].Head, Dirs: depend.Less}}})
	fmt.Println(strings.Join(carried.Explain(), "\n"))
	// Output:
	// a[i] is written at line 3 when i = 1, and read as a[i - 1] at line 3 when i = 2 (n = 3)
	// flow dependence, direction (<), distance (1)
}

func carriedBy(l *loopnest.Loop) depend.Query {
	return depend.Query{Levels: []depend.Level{{Loop: l.Head, Dirs: depend.Less}}, Guarded: true}
}

// TestCases asks what each loop of each case's last function carries. The answers follow it as `#` comments.
func TestCases(t *testing.T) {
	const path = "testdata/carried.txtar"
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for k, file := range archive.Files {
		source, _, _ := strings.Cut(string(file.Data), "#")
		prog, err := text.Parse(&ir.Source{Name: file.Name, Text: []byte(source)})
		if err != nil {
			t.Error(err)
			continue
		}
		if strings.HasPrefix(file.Name, "as C:") {
			prog.Limits = ir.Limits{Widens: true, BoundsInt: true, Retypes: true, EndsScopes: true, Notation: csyntax.Brief}
		}
		forest := loopnest.New(prog.Funcs[len(prog.Funcs)-1])
		analysis := depend.New(forest.Func, forest, depend.Summarize(prog), depend.Options{})
		for _, l := range forest.Loops {
			lines := []string{"nothing"}
			if d := analysis.Find(carriedBy(l)); d != nil {
				lines = d.Explain()
			}
			source += fmt.Sprintf("# %d: %s\n", l.Head.Line, strings.Join(lines, "\n#    "))
		}
		if diff := cmp.Diff(string(file.Data), source); diff != "" && !*update {
			t.Errorf("%s (-want +got):\n%s", file.Name, diff)
		}
		archive.Files[k].Data = []byte(source)
	}
	if *update {
		if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatIsNotDecidedIsADependence(t *testing.T) {
	prog := randprog.Parse(`func f(n: int, a: [99]int) {
		for i := 0 to n { a[2 * i] := a[2 * i + 1] }
		for j := 0 to n { skip }
	}`)
	forest := loopnest.New(prog.Funcs[0])
	first, second := forest.Loops[0], forest.Loops[1]
	for want, c := range map[string]struct {
		budget int
		levels []depend.Level
	}{
		"assumed: the dependence test ran out of its budget": {1, carriedBy(first).Levels},
		"`i := 0` at line 2 is not the head of a loop":       {0, []depend.Level{{Loop: forest.Idom(first.Head), Dirs: depend.Less}}},
		"the loops at lines 3 and 2 do not nest":             {0, slices.Concat(carriedBy(first).Levels, carriedBy(second).Levels)},
	} {
		d := depend.New(forest.Func, forest, depend.Summarize(prog), depend.Options{Budget: c.budget}).Find(depend.Query{Levels: c.levels})
		if d == nil || d.Exact || d.Undecided == "" || !slices.Contains(d.Explain(), want) {
			t.Errorf("got %+v, want %q", d, want)
		}
	}
	if _, err := depend.List(t.Context(), prog, prog.Funcs, depend.ListOptions{Budget: 1}); !errors.Is(err, depend.ErrBudget) {
		t.Errorf("List with no budget: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := depend.List(ctx, prog, prog.Funcs, depend.ListOptions{}); !errors.Is(err, context.Canceled) {
		t.Errorf("List when cancelled: %v", err)
	}
}

func TestAQueryOnADeepNestEnds(t *testing.T) {
	const depth = 300
	var text strings.Builder
	for k := range depth {
		fmt.Fprintf(&text, "for i%d := 0 to n {\n", k)
	}
	prog := randprog.Parse(fmt.Sprintf("func f(n: int, a: [9][9]float) {\n%s a[i0][i%d] := 1.0 %s",
		text.String(), depth-1, strings.Repeat("}\n", depth+1)))
	forest := loopnest.New(prog.Funcs[0])
	analysis := depend.New(forest.Func, forest, depend.Summarize(prog), depend.Options{})
	for k, want := range map[int]bool{0: false, 1: true, depth / 2: true, depth - 1: false} {
		if got := analysis.Find(carriedBy(forest.Loops[k])) != nil; got != want {
			t.Errorf("loop %d carries a dependence: %t", k, got)
		}
	}
}
