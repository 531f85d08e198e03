// Package region matches nested statement patterns on a graph, and builds their replacements.
//
//	n: for i := lo to hi { b1 }; for j := lo to hi { b2 }  =>  for i := lo to hi { b1; b2[j -> i] }
//
// A pattern looks at edges alone, so a loop written with `while` or `goto` fits `for`. [Graph.Match] finds the
// [Region] that a pattern covers, [Graph.Plan] lays out and types a replacement without changing anything, and
// [Plan.Commit] makes the edits, keeping every node and edge that it can.
//
// Only reachable code matches. A block has one way in and one way out, so it holds no `return`, and no jump
// into it or out of it.
package region

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A Graph is a function with what is known of it now.
type Graph struct {
	Func      *ir.Func
	Forest    loopnest.View
	Addressed effects.Addressed
	Live      func(*ir.Var, *ir.Node) bool // if nil, every variable is taken to be live
	Spend     func(steps int)              // if not nil, it hears of all work, and may panic to stop it

	idle []*matcher // to be used again
}

func (g *Graph) spend(steps int) {
	if g.Spend != nil {
		g.Spend(steps)
	}
}

// Loops returns the recogniser of the graph's counted loops.
func (g *Graph) Loops() loopnest.Recogniser {
	return loopnest.Recogniser{Func: g.Func, Forest: g.Forest, Addressed: g.Addressed}
}

// isBack reports whether an edge leads back to the head of a loop.
func (g *Graph) isBack(from, to *ir.Node) bool {
	return g.Forest.Loop(to) != nil && g.Forest.Inside(to, from)
}

// A Block is the value of a `block` metavariable: a sequence of statements, perhaps of none.
type Block struct {
	Nodes       []*ir.Node // in source order
	Entry, Next *ir.Node   // where control enters, and where it goes on; the same if the block is empty
	Parts       []*Block   // if the block was put together by Join; it then has no Entry and no Next

	places map[*ir.Node]int // nil until needed
}

// Contains reports whether n is one of b's nodes.
func (b *Block) Contains(n *ir.Node) bool {
	if b.places == nil {
		b.places = positions(b.Nodes)
	}
	_, ok := b.places[n]
	return ok
}

// Join returns the block that runs the parts in the order given.
func Join(parts []*Block) *Block {
	b := &Block{Parts: parts}
	for _, part := range parts {
		b.Nodes = append(b.Nodes, part.Nodes...)
	}
	return b
}

// Equal reports whether other is a block of the same nodes, in the same order.
func (b *Block) Equal(other any) bool {
	c, ok := other.(*Block)
	return ok && b.Next == c.Next && b.Entry == c.Entry && slices.Equal(b.Nodes, c.Nodes) &&
		slices.EqualFunc(b.Parts, c.Parts, func(p, q *Block) bool { return p.Equal(q) })
}

// String returns the lines that b covers.
func (b *Block) String() string {
	if len(b.Nodes) == 0 {
		return "{}"
	}
	if b.Parts != nil {
		return fmt.Sprint(b.Parts)
	}
	first, last := b.Nodes[0].Line, b.Nodes[0].Line
	for _, n := range b.Nodes {
		first, last = min(first, n.Line), max(last, n.Line)
	}
	if first == last {
		return fmt.Sprintf("{line %d}", first)
	}
	return fmt.Sprintf("{lines %d-%d}", first, last)
}

// positions returns the index of each node.
func positions(nodes []*ir.Node) map[*ir.Node]int {
	at := make(map[*ir.Node]int, len(nodes))
	for i, n := range nodes {
		at[n] = i
	}
	return at
}

// reads reports whether two stretches of a graph have the same statements and the same edges between them.
func (b *Block) reads(c *Block) bool {
	inB, inC := positions(b.Nodes), positions(c.Nodes)
	inB[b.Next], inC[c.Next] = -1, -1
	same := func(m, n *ir.Node) bool { return inB[m] == inC[n] }
	return same(b.Entry, c.Entry) && slices.EqualFunc(b.Nodes, c.Nodes, func(m, n *ir.Node) bool {
		return m.Equal(n.Stmt) && slices.EqualFunc(m.Succs(), n.Succs(), same)
	})
}

// between returns the block that control runs through from one node to another, or nil if it may get away.
func (g *Graph) between(entry, next *ir.Node) *Block {
	b := &Block{Entry: entry, Next: next}
	if entry == next {
		return b
	}
	seen := map[*ir.Node]bool{entry: true, next: true}
	b.Nodes = []*ir.Node{entry}
	for done := 0; done < len(b.Nodes); done++ {
		n := b.Nodes[done]
		if n.Kind == ir.Return || n.Kind == ir.Exit {
			g.spend(done)
			return nil
		}
		for _, to := range n.Succs() {
			if !seen[to] {
				seen[to], b.Nodes = true, append(b.Nodes, to)
			}
		}
	}
	g.spend(len(b.Nodes))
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
		list, at = append(list, g.between(at, next)), next
	}
	return list
}

// after returns the first node at which all paths from start meet again, with every loop among them finished.
// It returns nil if there is none up to the end, which may be nil too.
func (g *Graph) after(start, end *ir.Node) *ir.Node {
	if start.Kind != ir.Cond && start.Kind != ir.Return && g.Forest.Loop(start) == nil {
		return start.Succ[0]
	}
	w := walk{Graph: g, waiting: map[*ir.Node]int{}}
	for n := start; n != nil && n != end && n.Kind != ir.Return && n.Kind != ir.Exit; n = w.next() {
		if w.pass(n); w.isNarrow() {
			for meeting := range w.waiting {
				return meeting
			}
		}
	}
	return nil
}

// A walk passes a node once it has passed all that lead to it, and finishes a loop before it leaves it.
type walk struct {
	*Graph
	waiting map[*ir.Node]int // the frontier, with the number of edges that each node still waits for
	ready   []*ir.Node       // those that wait for none
	open    []*ir.Node       // the heads of the loops that have been entered and not finished
}

func (w *walk) pass(n *ir.Node) {
	w.spend(1 + len(w.ready))
	delete(w.waiting, n)
	if w.Forest.Loop(n) != nil {
		w.open = append(w.open, n)
	}
	for _, to := range n.Succs() {
		if slices.Contains(w.open, to) {
			continue
		}
		if _, met := w.waiting[to]; !met {
			w.waiting[to] = w.waysIn(to)
		}
		if w.isBack(n, to) { // to a loop around the start, which the walk never enters
			continue
		}
		if w.waiting[to]--; w.waiting[to] == 0 {
			w.ready = append(w.ready, to)
		}
	}
	for len(w.open) > 0 && !slices.ContainsFunc(w.ready, w.isInOpenLoop) {
		w.open = w.open[:len(w.open)-1]
	}
}

func (w *walk) isInOpenLoop(n *ir.Node) bool { return w.Forest.Inside(w.open[len(w.open)-1], n) }

func (w *walk) isNarrow() bool { return len(w.open) == 0 && len(w.waiting) == 1 }

func (w *walk) next() *ir.Node {
	for at, n := range slices.Backward(w.ready) {
		if len(w.open) == 0 || w.isInOpenLoop(n) {
			w.ready = slices.Delete(w.ready, at, at+1)
			return n
		}
	}
	return nil
}

// waysIn counts the edges into n from reachable nodes, but for back edges.
func (g *Graph) waysIn(n *ir.Node) (count int) {
	for from := range g.Func.Preds(n) {
		if g.Forest.Reached(from) && !g.isBack(from, n) {
			count++
		}
	}
	return count
}
