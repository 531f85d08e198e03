package equiv_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/solver"
)

func ExampleTest() {
	before := parse("a.ir", `func half(x: int) -> int { return x / 2 }`)
	after := parse("b.ir", `func half(x: int) -> int { return floordiv(x, 2) }`)
	result, _ := equiv.Test(context.Background(), before, after, equiv.Options{})
	fmt.Println(strings.Join(result.Lines(), "\n"))
	// Output:
	// different: half, on the input {"func": "half", "args": {"x": -1}, "read": []}
	//   the result differs:
	//     a.ir: 0
	//     b.ir: -1
}

func parse(name, text string) *ir.Program {
	prog := randprog.Parse(text)
	prog.Source.Name = name
	return prog
}

// A testPair is two programs and the verdicts that they may have.
type testPair struct {
	name  string
	texts [2]string
	want  []string
	alone bool // a difference is found without a solver
}

func (p testPair) programs() (before, after *ir.Program) {
	return parse("a.ir", p.texts[0]), parse("b.ir", p.texts[1])
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func testPairs(t testing.TB) (pairs []testPair) {
	t.Helper()
	paths, _ := filepath.Glob("../testdata/equiv/*.b.ir")
	for _, path := range paths {
		stem, after := strings.TrimSuffix(path, ".b.ir"), read(t, path)
		_, want, _ := strings.Cut(after, "# want: ")
		want, _, _ = strings.Cut(want, "\n")
		pairs = append(pairs, testPair{filepath.Base(stem), [2]string{read(t, stem+".a.ir"), after}, strings.Split(want, " or "), true})
	}
	paths, _ = filepath.Glob("testdata/*.pairs")
	for _, path := range paths {
		for _, text := range strings.Split(read(t, path), "\n=== ")[1:] {
			head, text, _ := strings.Cut(text, "\n")
			name, want, _ := strings.Cut(head, ": ")
			want, alone := strings.CutSuffix(want, " alone")
			before, after, _ := strings.Cut(text, "\n---\n")
			pairs = append(pairs, testPair{name, [2]string{before, after}, strings.Split(want, " or "), alone})
		}
	}
	if len(pairs) < 150 {
		t.Fatalf("found only %d pairs", len(pairs))
	}
	return pairs
}

// replay sends a difference's input through JSON, and runs both programs on it afresh.
func replay(t *testing.T, before, after *ir.Program, d *equiv.Difference) {
	t.Helper()
	in, err := interp.ParseInput(&ir.Source{Text: []byte(d.Input.String())}, before)
	if err != nil {
		t.Fatal(err)
	}
	var outcomes [2]string
	for side, prog := range []*ir.Program{before, after} {
		steps := d.Runs[side].Steps + 1
		if d.Runs[side].Status == interp.Limit {
			steps = min(steps, 500_000)
		}
		run := interp.Compile(prog).Run(t.Context(), in, interp.Options{Steps: steps})
		if side == equiv.Old && run.Status != interp.OK && d.Runs[side].Status == interp.OK {
			t.Fatalf("the original does not end on %s: %s", in, run.Cause)
		}
		run.Steps = 0
		text, _ := run.MarshalJSON()
		outcomes[side] = string(text)
		for _, e := range run.Events[:min(len(run.Events), 1000)] {
			outcomes[side] += fmt.Sprintln(e)
			if e.Call != nil {
				outcomes[side] += fmt.Sprintln(e.Call.Memory)
			}
		}
	}
	if outcomes[0] == outcomes[1] {
		t.Fatalf("%s shows no difference: %s", in, outcomes[0])
	}
}

func (p testPair) check(t *testing.T, program string, want ...string) {
	t.Helper()
	before, after := p.programs()
	result, err := equiv.Prove(t.Context(), before, after, equiv.Options{Seed: 1, Thorough: true, Patience: 1_000_000, Solver: solver.Program(program)})
	if err != nil {
		t.Fatal(err)
	}
	if report := strings.Join(result.Lines(), "\n"); !slices.Contains(want, result.Verdict.String()) {
		t.Fatalf("want %s, got %.2000s", strings.Join(want, " or "), report)
	} else {
		t.Logf("%.1000s", report)
	}
	if result.Verdict == equiv.Different {
		replay(t, before, after, result.Difference)
	}
}

func TestPairs(t *testing.T) {
	z3 := testenv.Tool(t, "z3")
	for _, p := range testPairs(t) {
		t.Run(p.name, func(t *testing.T) { p.check(t, z3, p.want...) })
	}
}

func TestPairsWithoutASolver(t *testing.T) {
	for _, p := range testPairs(t) {
		t.Run(p.name, func(t *testing.T) {
			if p.want[0] == "different" && p.alone {
				p.check(t, "none", "different")
			} else if p.want[0] == "proved" {
				before, after := p.programs()
				if result, _ := equiv.Test(t.Context(), before, after, equiv.Options{}); result.Verdict == equiv.Different {
					t.Fatal(result.Lines())
				}
			}
		})
	}
}
