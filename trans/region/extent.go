package region

// This file finds where statements end, from the edges alone. A statement that starts with a condition or a loop
// ends at the first node where all paths from it meet again. That is found by visiting nodes in topological order,
// with back edges left out and each loop finished before what follows it, until the frontier is a single node.

import (
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
)

// between returns the block that control runs through from one node to another, or nil if it may return instead.
func (g *Graph) between(entry, next *ir.Node) *Block {
	b := &Block{Entry: entry, Next: next}
	seen := map[*ir.Node]bool{next: true}
	returns := false
	graph.Walk((*ir.Node).Succs, func(n *ir.Node) bool {
		if returns || seen[n] {
			return false
		}
		seen[n] = true
		returns = n.Kind == ir.Return || n.Kind == ir.Exit
		b.Nodes = append(b.Nodes, n)
		return true
	}, entry)
	g.spend(len(b.Nodes))
	if returns {
		return nil
	}
	slices.SortFunc(b.Nodes, func(m, n *ir.Node) int { return g.Func.Compare(m.ID, n.ID) })
	return b
}

// Statements returns the parts of a joined block, and of any other the shortest blocks that it is a sequence of.
// A `for` loop is one of them, with its start.
func (g *Graph) Statements(b *Block) []*Block {
	if b.Parts != nil {
		return b.Parts
	}
	var list []*Block
	for at := b.Entry; at != b.Next; {
		next := g.after(at, b.Next)
		if next != nil && next != b.Next {
			if loop, err := g.Loops().Counted(next); err == nil && loop.Init == at {
				next = g.after(next, b.Next)
			}
		}
		if next == nil {
			next = b.Next
		}
		list = append(list, g.between(at, next))
		at = next
	}
	return list
}

// after returns the first node at which all paths from start meet again, with every loop among them finished.
// It returns nil if there is none up to the end, which may be nil too.
func (g *Graph) after(start, end *ir.Node) *ir.Node {
	if start.Kind != ir.Cond && start.Kind != ir.Return && g.Forest.Loop(start) == nil {
		return start.Succ[0]
	}
	w := walk{graph: g, waiting: map[*ir.Node]int{}}
	for n := start; n != nil && n != end && n.Kind != ir.Return && n.Kind != ir.Exit; n = w.next() {
		w.visit(n)
		if len(w.open) == 0 && len(w.waiting) == 1 {
			for meeting := range w.waiting {
				return meeting
			}
		}
	}
	return nil
}

// A walk visits a node once it has visited all that lead to it, and finishes a loop before it leaves it.
type walk struct {
	graph   *Graph
	waiting map[*ir.Node]int // the frontier, with the number of edges that each node still waits for
	ready   []*ir.Node       // those that wait for none
	open    []*ir.Node       // the heads of the loops that have been entered and not finished
}

func (w *walk) visit(n *ir.Node) {
	w.graph.spend(1 + len(w.ready))
	delete(w.waiting, n)
	if w.graph.Forest.Loop(n) != nil {
		w.open = append(w.open, n)
	}
	for _, to := range n.Succs() {
		if slices.Contains(w.open, to) {
			continue
		}
		if _, met := w.waiting[to]; !met {
			w.waiting[to] = w.graph.forwardEdgesInto(to)
		}
		if w.graph.isBack(n, to) { // to a loop around the start, which the walk never enters
			continue
		}
		w.waiting[to]--
		if w.waiting[to] == 0 {
			w.ready = append(w.ready, to)
		}
	}
	for len(w.open) > 0 && !slices.ContainsFunc(w.ready, w.isInOpenLoop) {
		w.open = w.open[:len(w.open)-1]
	}
}

func (w *walk) isInOpenLoop(n *ir.Node) bool { return w.graph.Forest.Inside(w.open[len(w.open)-1], n) }

// next takes a node that is ready, from the innermost open loop if there is one; or returns nil.
func (w *walk) next() *ir.Node {
	for at, n := range slices.Backward(w.ready) {
		if len(w.open) == 0 || w.isInOpenLoop(n) {
			w.ready = slices.Delete(w.ready, at, at+1)
			return n
		}
	}
	return nil
}

// forwardEdgesInto counts the edges into n from reachable nodes, but for back edges.
func (g *Graph) forwardEdgesInto(n *ir.Node) (count int) {
	for from := range g.Func.Preds(n) {
		if g.Forest.Reached(from) && !g.isBack(from, n) {
			count++
		}
	}
	return count
}
