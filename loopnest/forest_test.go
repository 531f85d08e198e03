package loopnest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/loopnest"
)

func Example() {
	prog, _ := text.Parse(&ir.Source{Text: []byte(`read n
		for i := 1 to n {
			j := 0
			again: if j < i { j := j + 1; goto again }
		}`)})
	for _, l := range loopnest.New(prog.Funcs[0]).Loops {
		fmt.Printf("`%s` heads %d nodes at depth %d\n", l.Head, len(l.Nodes), l.Depth)
	}
	// Output:
	// `if i <= n` heads 5 nodes at depth 1
	// `if j < i` heads 2 nodes at depth 2
}

// reach returns the nodes at the end of a path from some of the nodes given, all along which allowed holds.
func reach(from []*ir.Node, allowed func(*ir.Node) bool) map[*ir.Node]bool {
	seen := map[*ir.Node]bool{}
	for work := slices.Clone(from); len(work) > 0; work = work[1:] {
		if n := work[0]; !seen[n] && allowed(n) {
			seen[n], work = true, append(work, n.Succs()...)
		}
	}
	return seen
}

// The macros dom, loop and inside, as their formulas say.
func TestForestAgreesWithTheDefinitions(t *testing.T) {
	for seed := range uint64(400) {
		text := randprog.Tangle(3+int(seed%30), seed)
		if seed%4 == 0 {
			text = randprog.Structured(20, seed)
		}
		funcs := randprog.Parse(text).Funcs
		f := funcs[len(funcs)-1]
		forest, entry := loopnest.New(f), []*ir.Node{f.Entry}
		reached := reach(entry, func(*ir.Node) bool { return true })
		for _, h := range f.Nodes {
			avoiding := reach(entry, func(n *ir.Node) bool { return n != h })
			dom := func(n *ir.Node) bool { return reached[n] && !avoiding[n] }
			isLoop := false
			for _, n := range f.Nodes {
				next := n.Succs()
				if isLoop = isLoop || dom(n) && slices.Contains(next, h); n == f.Exit {
					next = []*ir.Node{n}
				}
				inside := dom(n) && reach(next, dom)[h]
				if forest.Dominates(h, n) != dom(n) || forest.Inside(h, n) != inside {
					t.Fatalf("%s and %s: dominates %t, inside %t in\n%s", h.Name(), n.Name(), dom(n), inside, text)
				}
			}
			if (forest.Loop(h) != nil) != isLoop || forest.Reached(h) != reached[h] {
				t.Fatalf("%s: loop %t, reached %t in\n%s", h.Name(), isLoop, reached[h], text)
			}
		}
		for _, l := range append(forest.Loops, forest.Root) {
			if problem := checkLayout(forest, l); problem != "" {
				t.Fatalf("the loop at %s %s in\n%s", l.Head.Name(), problem, text)
			}
		}
	}
}

func checkLayout(forest *loopnest.Forest, l *loopnest.Loop) string {
	irreducible := false
	for k, n := range l.Nodes {
		inner := forest.OrRoot(forest.Innermost(n))
		if !l.Contains(n) || forest.Place(n) != forest.Place(l.Head)+k || !inner.Contains(n) ||
			slices.ContainsFunc(inner.Children, func(child *loopnest.Loop) bool { return child.Contains(n) }) {
			return "has a node out of place"
		}
		if isChild := inner.Head == n && slices.Contains(l.Children, inner); isChild || inner == l && n != l.Head {
			// Can control leave n, or the loop that it heads, and come back to it without passing l's head?
			isOwn := func(m *ir.Node) bool { return m == n || isChild && inner.Contains(m) }
			var leaving []*ir.Node
			for _, m := range l.Nodes {
				for _, to := range m.Succs() {
					if isOwn(m) && !isOwn(to) {
						leaving = append(leaving, to)
					}
				}
			}
			irreducible = irreducible || reach(leaving, func(m *ir.Node) bool { return l.Contains(m) && m != l.Head })[n]
		}
	}
	if irreducible != l.Irreducible {
		return fmt.Sprint("should have Irreducible ", irreducible)
	}
	return ""
}

func TestANodeAddedLaterIsInNoLoop(t *testing.T) {
	f := randprog.Parse("for i := 1 to 3 { write i }").Funcs[0]
	forest := loopnest.New(f)
	l := forest.Loops[0]
	added := f.Insert(ir.Stmt{}, l.Head, l.Head)
	if l.Contains(added) || forest.Innermost(added) != nil || forest.Reached(added) || forest.Dominates(l.Head, added) {
		t.Error("the forest claims a node that it never saw")
	}
}

func TestAThousandLevels(t *testing.T) {
	const depth = ir.MaxNesting - 1
	text := "read n\n" + strings.Repeat("while n > 0 {\n", depth) + "n := n - 1\n" + strings.Repeat("}\n", depth)
	loops := loopnest.New(randprog.Parse(text).Funcs[0]).Loops
	if nest := loops[len(loops)-1].Nest(); len(nest) != depth || !slices.Equal(nest, loops) {
		t.Errorf("found %d loops, nested %d deep", len(loops), len(nest))
	}
}

func BenchmarkNew(b *testing.B) {
	for name, shape := range map[string]func(int, uint64) string{"nests": randprog.Nests, "deep": randprog.Deep, "tangle": randprog.Tangle} {
		for _, size := range []int{100_000, 1_000_000} {
			f := randprog.Parse(shape(size, 1)).Funcs[0]
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					loopnest.New(f)
				}
			})
		}
	}
}
