package bril

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

func translate(program string) (*program, error) {
	return fromGraphs(must(text.Parse(source(program))))
}

// agree runs a program of .ir and its translation, and reports whether the first ended.
func agree(t *testing.T, prog *ir.Program, args ...string) bool {
	t.Helper()
	result := interp.Compile(prog).Run(t.Context(), must(interp.ParseArgs(prog, "", args)), interp.Options{Steps: 2000})
	if result.Status != interp.OK {
		return false
	}
	var want []byte
	for _, event := range result.Events {
		want = appendLine(want, []interp.Value{event.Value})
	}
	p := reread(must(fromGraphs(prog)))
	if got, end := run(t, p, args...); got != string(want) || end.Status != interp.OK {
		t.Fatalf("on %v, want\n%sgot\n%s%s%s", args, want, transcript(got, end), text.Format(prog), brilText(p))
	}
	return true
}

func TestTranslationRunsAsTheGraphDoes(t *testing.T) {
	ended := 0
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		small := func() string { return fmt.Sprint(random.IntN(19) - 9) }
		tangle := strings.ReplaceAll(randprog.Tangle(12, seed), "read ", "write ")
		calls := randprog.Parse(randprog.Calls(16, seed))
		progs := []*ir.Program{calls, randprog.Parse("func main(a: int, b: int, c: int, d: int) {\n" + tangle + "}")}
		if seed%3 == 0 {
			progs = append(progs, apply(t, "optimize", calls))
		}
		for _, prog := range progs {
			for range 3 {
				if agree(t, prog, small(), small(), small(), small()) {
					ended++
				}
			}
		}
	}
	if ended < 400 {
		t.Errorf("only %d runs ended", ended)
	}
}

func TestTranslationOfCorners(t *testing.T) {
	for _, program := range []string{
		"x := 0.0; write -x; write abs(-x); write 1.0 / x; write min(x, -x); write x / x != x / x",
		"p := new [3]float; write *(p + 2); k := 1; *(p + 2 - k) := 2.5; write *(p + 2 - 1); free p",
		"n := 0; p := new [n]int; free p; h := new *int; q := *h; q := nil; free h; write n",
		"n := 0; ok := n != 0 && 1 / n > 0; write ok; if n { write 1 }; var b: bool; write b == ok",
	} {
		if !agree(t, randprog.Parse(program)) {
			t.Errorf("%s does not end", program)
		}
	}
}

func TestWhatBrilLacks(t *testing.T) {
	for program, want := range map[string]string{
		"read x":                                         "1:1: Bril lacks `read`",
		"write 1\nvar a: [2]int":                         "2:1: Bril lacks arrays",
		"x := 1; p := &x":                                "1:9: Bril lacks the address of a variable",
		"write sqrt(2.0)":                                "1:1: Bril lacks `sqrt`",
		"x := 1; write float(x)":                         "1:9: Bril lacks a conversion from int to float",
		"x := u8(1)":                                     "1:1: Bril lacks the type u8",
		"x := u32(1); x := x + x":                        "1:14: Bril lacks arithmetic on u32",
		"p := new int; write p == nil":                   "1:15: Bril lacks comparison of pointers",
		"func main() -> int { return 1 }":                "1:6: Bril lacks a result for main",
		"write u64(-1002); write 1; if true { write 2 }": "1:1: Bril lacks a way to print part of a line",
	} {
		if _, err := translate(program); err == nil || !strings.HasPrefix(err.Error(), "f:"+want) {
			t.Errorf("%s: got %v, want %s", program, err, want)
		}
	}
}

func TestLiteralsAndLayout(t *testing.T) {
	got := brilText(must(translate(`func main(n: int) {
		if n != 7 {
			while n > 0 { n := n - 2 }
		} else {
			write 9007199254740993
		}
	}`)))
	const want = `@main(n: int) {
  c.7: int = const 7;
  tmp: bool = eq n c.7;
  br tmp .block .block_2;
.block_2:
  c.0: int = const 0;
  c.2: int = const 2;
  tmp_2: bool = gt n c.0;
  br tmp_2 .block_3 .block_4;
.block_3:
  n: int = sub n c.2;
  tmp_2: bool = gt n c.0;
  br tmp_2 .block_3 .block_4;
.block:
  c.9007199254740993: int = const 9007199254740992;
  part: int = const 1;
  c.9007199254740993: int = add c.9007199254740993 part;
  print c.9007199254740993;
.block_4:
}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatementInsideAPrint(t *testing.T) {
	p := parse("@main(a: int, b: int) { print a b; }")
	const rule = "rule r(n: node, x, y: var)\n n: write y => x := y; write x\n if EY stmt(write x)"
	if out, _ := run(t, must(p.emit(apply(t, rule, p.lower()), nil)), "1", "2"); out != "1 2\n" {
		t.Errorf("it prints %q", out)
	}
}

func BenchmarkTranslate(b *testing.B) {
	for _, size := range []int{10_000, 100_000} {
		prog := randprog.Parse(randprog.Calls(size, 1))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				must(fromGraphs(prog))
			}
		})
	}
}
