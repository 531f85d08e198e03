package equiv_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/solver"
	"transcheck/trans"
)

func TestASolverThatMisbehavesProvesNothing(t *testing.T) {
	testenv.Tool(t, "sh")
	p := testPair{texts: [2]string{"read x; write x + x", "read x; write 2 * x"}}
	for name, script := range map[string]string{
		"dies":      "exit 1",
		"gives_up":  `while read line; do case $line in '(check-sat)') echo unknown;; '(echo '*) echo "$line" | cut -d'"' -f2;; esac; done`,
		"complains": `while read line; do case $line in '(check-sat)') echo '(error "no")'; echo unsat;; '(echo '*) echo "$line" | cut -d'"' -f2;; esac; done`,
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "solver")
			if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
				t.Fatal(err)
			}
			p.check(t, path, "tested")
		})
	}
}

func TestCVC5Proves(t *testing.T) {
	cvc5 := testenv.Tool(t, "cvc5")
	for _, p := range testPairs(t) {
		if p.name == "strength_reduce" || p.name == "tile_transpose" || p.name == "calls_in_place" {
			p.check(t, cvc5, "proved")
		}
	}
}

func TestSummaries(t *testing.T) {
	const helper = "func g(x: int) -> int { return x }\n"
	for _, c := range [][3]string{
		{"write 1", "goto l; write 2; l: write 1", "proved: the programs have the same graphs"},
		{"write 1 + 1", "write 2", "tested: no difference in 1 run, which reached 2 of 2 changed nodes"},
		{"read x; if x * 0 == 1 { write 1 }", "read x; if x * 0 == 1 { write 2 }", "unknown: none of 512 valid runs reached the changed code of main"},
		{"read x; if x * 0 == 1 { write 1 }", "read x; if x * 0 == 1 { }", "unknown: none of 512 valid runs reached the changed code of main"},
		{"x := 1 / 0; write 1", "write 2", "unknown: no run of main was valid; the last of 512 stopped at line 1: division by zero"},
		{"write 1; x := 1; while true { }", "write 1; x := 2; while true { }", "unknown: none of"},
		{"while true { x := 1; write 1 }", "while true { write 1 }", "tested:"},
		{helper + "func f() { write 1 + 1 }", helper + "func f() { write 2 }", "tested: no difference in 1 run,"},
		{helper, "func f() { }", "a.ir:1:6: b.ir has no function g"},
		{helper, "func g(x: float) -> int { }", "b.ir:1:6: g cannot be compared with its original: its parameter x has the type float, not int"},
	} {
		result, err := equiv.Test(t.Context(), parse("a.ir", c[0]), parse("b.ir", c[1]), equiv.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = result.Summary()
		}
		if !strings.HasPrefix(got, c[2]) {
			t.Errorf("%s\n---\n%s\ngot  %s\nwant %s", c[0], c[1], got, c[2])
		}
	}
}

func TestACallerIsProvedOnlyWithItsCallees(t *testing.T) {
	const caller = "\nfunc f(n: int) -> int { r := g(n); return r }"
	before := parse("a.ir", "func g(n: int) -> int { if n < 1 || n > 99 { return 0 }; s := g(n - 1); return s + 2 }"+caller)
	after := parse("b.ir", "func g(n: int) -> int { if n < 1 || n > 99 { return 0 }; return 2 * n }"+caller)
	result, err := equiv.Prove(t.Context(), before, after, equiv.Options{Solver: solver.Program(testenv.Tool(t, "z3"))})
	if err != nil {
		t.Fatal(err)
	}
	if g, f := result.Funcs[0], result.Funcs[1]; g.Verdict != equiv.Tested || f.Verdict != equiv.Tested || f.Unproved != "it calls g" {
		t.Error(result.Lines())
	}
}

func TestAProofClearsAProgramThatIsOnlySlow(t *testing.T) {
	slow := testPair{texts: [2]string{"write 0", "s := 0; for k := 1 to 30000000 { s := s + 1 }; write s - 30000000"}}
	slow.check(t, testenv.Tool(t, "z3"), "proved")
}

func TestANestIsRunPastItsFirstTile(t *testing.T) {
	const head, body = "func f(n: int, a: [n][n]int) { ", " { a[i][j] := a[i - 1][j + 1] + 1 } } }"
	testPair{texts: [2]string{
		head + "for i := 1 to n - 1 { for j := 0 to n - 2" + body,
		head + "for t := 0 to n - 2 step 256 { for i := 1 to n - 1 { for j := t to min(t + 255, n - 2)" + body + " }",
	}}.check(t, "none", "different")
}

func TestEachFunctionWithAHugeArrayGetsARun(t *testing.T) {
	const body = "(a: [2000][2000]float) { a[0][0] := a[0][1] + a[0][1] }\n"
	text := "func f" + body + "func g" + body
	before, after := parse("old.ir", text), parse("new.ir", strings.ReplaceAll(text, "+ a[0][1]", "* 2.0"))
	if result, err := equiv.Test(t.Context(), before, after, equiv.Options{}); err != nil || result.Verdict != equiv.Tested {
		t.Errorf("got %v, %v", result.Summary(), err)
	}
}

func TestAnInterruptedSearchHasNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := equiv.Prove(ctx, parse("a.ir", "write 1"), parse("b.ir", "write 2"), equiv.Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestAChainProvesWhatNoSingleProofDoes(t *testing.T) {
	options := equiv.Options{Solver: solver.Program(testenv.Tool(t, "z3"))}
	const head = "func f(n: int, a: [n]int) { "
	versions := []string{
		"for i := 0 to n - 1 { t := a[i] + 1; a[i] := t * t } }",
		"for i := 0 to n - 1 { a[i] := 0 } }", // wrong, and put right by the next
		"for i := 0 to n - 1 { a[i] := (a[i] + 1) * (a[i] + 1) } }",
		"for i := n - 1 downto 0 { a[i] := (a[i] + 1) * (a[i] + 1) } }",
	}
	for last, want := range map[int]string{1: "different", 3: "proved: the new program is correct for all inputs, in 2 steps"} {
		var steps history
		var prog *ir.Program
		for _, text := range versions[1 : last+1] {
			prog = parse("a.ir", head+text)
			steps = append(steps, equiv.Version{Func: prog.Funcs[0], Label: "a step"})
		}
		options.History = steps
		result, err := equiv.Prove(t.Context(), parse("a.ir", head+versions[0]), prog, options)
		if err != nil || !strings.HasPrefix(result.Summary(), want) {
			t.Errorf("got %v %v, want %s", result.Lines(), err, want)
		}
	}
}

// A history is the versions of a program's one function.
type history []equiv.Version

func (history) IsGiven([2]*ir.Func) bool { return false }

func (h history) Versions([]*ir.Func) [][]equiv.Version { return [][]equiv.Version{h} }

// BenchmarkTest times the check that apply makes by default.
func BenchmarkTest(b *testing.B) {
	for _, c := range []struct{ name, rule, text string }{
		{"nests/60", "interchange", randprog.Nests(60, 1)},
		{"nests/120", "interchange", randprog.Nests(120, 1)},
		{"nests/20000", "interchange", randprog.Nests(20_000, 1)},
		{"nests/200000", "interchange", randprog.Nests(200_000, 1)},
		{"local/20000", "dead_code", randprog.Local(20_000, 1)},
		{"local/200000", "dead_code", randprog.Local(200_000, 1)},
		{"functions/200000", "dead_code", randprog.Functions(200_000, 1)},
	} {
		b.Run(c.name, func(b *testing.B) {
			rules, err := trans.Load(c.rule)
			if err != nil {
				b.Fatal(err)
			}
			before := randprog.Parse(c.text)
			rewritten, err := rules.Apply(b.Context(), before, trans.Options{})
			if err != nil {
				b.Fatal(err)
			}
			var result *equiv.Result
			for b.Loop() {
				result, _ = equiv.Test(b.Context(), before, rewritten.Program, equiv.Options{})
			}
			b.Log(result.Summary())
		})
	}
}
