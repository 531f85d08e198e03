package std_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/loopnest"
	"transcheck/trans"
)

// randomWhileLoop returns a loop, or a nest, that is counted or nearly so. Its start is often followed by other
// statements, which may use or change its index and its bounds.
func randomWhileLoop(seed uint64) string {
	rng := rand.New(rand.NewPCG(seed, 0))
	// pick favours the first option.
	pick := func(options ...string) string { return options[rng.IntN(2)*rng.IntN(len(options))] }
	prelude := ""
	for range rng.IntN(3) {
		prelude += pick("s := 7", "read s", "write s", "s := i", "i := 1", "lo := 1", "hi := 1", "s := j", "j := 1", "from := 1",
			"to := 1", "*p := 1", "a[0][0] := 2", "s := id(s)", "if s > 0 { s := 1 }", "skip") + "\n"
	}
	body := pick("a[i][0] := s", "a[i][0] := s; i := i + 1", "if s > 7 { break }", "if s > 7 { i := i + 1; continue }", "*p := 5")
	if rng.IntN(2) == 0 {
		body = "for j := from to to { a[i][j] := s + i }"
	}
	return fmt.Sprintf(`func main(s: int, a: [5][5]int) {
		lo := 0; hi := 3; from := 0; to := 2; i := 0; j := 0; p := &%s
		i := %s
		%s while %s { %s; %s }
		write s
	}
	func id(x: int) -> int { return x }`,
		pick("s", "i", "hi", "lo"), pick("lo", "lo + a[0][0] % 2"), prelude,
		pick("i <= hi", "i < hi", "hi >= i", "!(i > hi)", "i >= hi", "i != hi", "i <= hi - a[0][0] % 2"), body,
		pick("i := i + 1", "i := 2 + i", "i := i - 1", "i := i - -1", "i := i + hi", "i := i + 1; skip"))
}

// countedWithPatterns adds to the macro what it leaves to a rule's patterns.
const countedWithPatterns = `node(test) and counted(init, test, next, i)
	and exists lo, hi: expr, c: const. stmt(i := lo) @ init and adds(i, c) @ next
	and (c > 0 and (stmt(if i <= hi) or stmt(if i < hi) or stmt(if hi >= i) or stmt(if hi > i) or stmt(if !(i > hi)))
	  or c < 0 and (stmt(if i >= hi) or stmt(if i > hi) or stmt(if hi <= i) or stmt(if hi < i)))`

func TestCountedEqualsTheRecogniser(t *testing.T) {
	query, err := trans.ParseQuery(countedWithPatterns, "init, test, next: node, i: var", nil)
	if err != nil {
		t.Fatal(err)
	}
	withPrelude := 0
	for seed := range uint64(1200) {
		source := randomWhileLoop(seed)
		if seed%8 == 0 {
			source = []string{randprog.Structured(20, seed), randprog.Tangle(12, seed), randomNests(seed)}[seed%3]
		}
		prog := randprog.Parse(source)
		result, err := query.Check(t.Context(), prog, trans.Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got, want []string
		for _, match := range result.Matches {
			got = append(got, match.Text())
		}
		for _, fn := range prog.Funcs {
			for _, c := range recognised(fn) {
				want = append(want, fmt.Sprintf("init = %s, test = %s, next = %s, i = %s",
					c.Init.Name(), c.Test.Name(), c.Next.Name(), c.Index.Name))
				withPrelude += min(len(c.Prelude), 1)
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("(-recogniser +macro):\n%s\n%s", diff, source)
		}
	}
	if withPrelude < 50 {
		t.Errorf("only %d counted loops had a prelude", withPrelude)
	}
}

// recognised returns the counted loops that only their else edge leaves, and whose index is an induction variable.
func recognised(fn *ir.Func) (loops []loopnest.Counted) {
	forest := loopnest.New(fn)
	r := loopnest.Recogniser{Func: fn, Forest: forest, Addressed: effects.AliasesIn(fn)}
	for _, l := range forest.Loops {
		c, err := r.Counted(l.Head)
		if err == nil && c.Exit == l.Head.Succ[1] && r.SideExit(l.Head) == nil && r.IsInduction(c.Header) &&
			!slices.ContainsFunc(c.Prelude, func(n *ir.Node) bool { return affectsHeaders(r, l, n) }) {
			loops = append(loops, c)
		}
	}
	return loops
}

// affectsHeaders reports whether the headers of a nest cannot be evaluated before n, a statement of its prelude.
// A nested pattern need not ask, since its replacement goes after the prelude. A rule that rewrites `init` must.
func affectsHeaders(r loopnest.Recogniser, nest *loopnest.Loop, n *ir.Node) bool {
	for _, test := range nest.Nodes {
		l := r.Forest.Loop(test)
		if l == nil || test.Kind != ir.Cond {
			continue
		}
		isAffectedStart := func(m *ir.Node) bool {
			x := m.Dst
			return !l.Contains(m) && m.Kind == ir.Assign && x.Op == ir.OpVar && test.Src.Mentions(x.Var) &&
				(r.Addressed.Uses(n.Stmt, x.Var) || !r.Addressed.Transparent(n.Stmt, m.Src))
		}
		if !r.Addressed.Transparent(n.Stmt, test.Src) || slices.ContainsFunc(nest.Nodes, isAffectedStart) {
			return true
		}
	}
	return n.Kind == ir.Call // it may never return, and a bound may fault
}

func TestRulesThatRewriteTheStartAreCorrect(t *testing.T) {
	lab := newLoopLab(t)
	for _, path := range []string{"../../examples/reverse.trans", "../../examples/loops/submissions/right/interchange.trans"} {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lab.rules[path] = parseRules(t, string(source))
		withPrelude := 0
		for seed := range uint64(1200) {
			prog := randprog.Parse(randomWhileLoop(seed))
			loops := recognised(prog.Funcs[0])
			after := lab.apply(path, prog, 0, 0)
			if after == nil {
				continue
			}
			lab.check(path, prog, after)
			if len(loops) > 0 && len(loops[0].Prelude) > 0 && !after.Funcs[0].Nodes[loops[0].Init.ID].Equal(loops[0].Init.Stmt) {
				withPrelude++
			}
		}
		if withPrelude < 10 {
			t.Errorf("%s rewrote only %d loops with a prelude", path, withPrelude)
		}
	}
}

func TestBothReversalsPassAStatementAfterTheStart(t *testing.T) {
	lab := newLoopLab(t)
	lab.rules["by nodes"] = load(t, "../../examples/reverse.trans")
	const loop = "func f(n: int, a: [n]int) { i := 0; s := 7; while i <= n - 1 { a[i] := s; i := i + 1 } }"
	for _, rule := range []string{"reverse", "by nodes"} {
		before := randprog.Parse(loop)
		after := lab.apply(rule, before, 0, 0)
		if after == nil {
			t.Fatalf("%s refuses", rule)
		}
		if loops := recognised(lab.check(rule, before, after).Funcs[0]); len(loops) != 1 || loops[0].Step != -1 {
			t.Errorf("%s gives\n%s", rule, text.Format(after))
		}
	}
}
