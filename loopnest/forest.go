// Package loopnest finds the dominators and the natural loops of a function, and recognises the counted ones.
//
// A loop is named by its head, a node that dominates one of its own predecessors, and holds the nodes that lead
// back to the head without leaving what it dominates. So these are one and the same loop:
//
//	for i := 1 to n { a[i] := 0 }        i := 1
//	                                     top: if i <= n { a[i] := 0; i := i + 1; goto top }
//
// A cycle with two ways in is irreducible: it has no head and is not a loop. A [Forest] depends on the edges alone.
// It stays true when statements change, and must be made again when edges do; a node added since is not reached and
// in no loop. Building one takes near-linear time, and a question about dominance or membership constant time.
//
// A [Recogniser] reads the statements too, and gives a loop's index, bounds and step.
package loopnest

import (
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
)

// A Forest is the loops of a function, nested, with its dominator tree.
type Forest struct {
	Func *ir.Func
	// Loops lists every loop, each before those inside it, and in structured code in source order.
	Loops []*Loop
	// Root stands for the whole function: its head is the entry, and it holds every node that the entry reaches.
	// It is not a loop, nor the Parent of one.
	Root *Loop

	dom       *graph.DomTree
	innermost []*Loop // by node ID; nil outside all loops
	place     []int32 // by node ID, the index in Root.Nodes; -1 if not reached
}

// A Loop is a natural loop, with all the back edges to its head.
type Loop struct {
	Head     *ir.Node
	Parent   *Loop // nil for an outermost loop
	Children []*Loop
	Depth    int // 1 for an outermost loop
	Index    int // in Forest.Loops; -1 for the root
	// Nodes starts with Head and includes the inner loops, each in one piece. Every edge between two of them
	// leads forward in it, except back edges and those that close an irreducible cycle.
	Nodes []*ir.Node
	// Latches are the sources of the back edges, one for each, in the order of Nodes.
	Latches []*ir.Node
	// Irreducible says that an irreducible cycle lies in this loop and in none of its children. A node can then run
	// more than once in one iteration.
	Irreducible bool

	forest      *Forest
	first, size int32 // Nodes is Root.Nodes[first:first+size]
}

// New finds the loops of f.
func New(f *ir.Func) *Forest {
	succ := f.Adjacency()
	pred := succ.Reversed()
	forest := &Forest{Func: f, dom: graph.Dominators(succ, pred, f.Entry.ID), innermost: make([]*Loop, len(f.Nodes))}
	forest.Root = &Loop{Head: f.Entry, Index: -1, forest: forest, size: int32(len(forest.dom.Order))}
	forest.findLoops(pred)
	forest.layOut(graph.ReversePostorder(succ, f.Entry.ID))
	forest.classifyEdges()
	return forest
}

// findLoops walks backward from each back edge, inner heads first, and steps over the loops already found
// (Tarjan, "Testing flow graph reducibility", 1974).
func (f *Forest) findLoops(pred graph.Adjacency) {
	outermost := make([]int32, pred.Len()) // a union-find forest, whose roots lie in no loop yet or head one
	for v := range outermost {
		outermost[v] = int32(v)
	}
	var work []int32
	for _, head := range slices.Backward(f.dom.Order) {
		for _, from := range pred.Of(head) {
			if f.dom.Dominates(head, from) {
				work = append(work, from)
			}
		}
		if len(work) == 0 {
			continue
		}
		loop := &Loop{Head: f.Func.Nodes[head], forest: f, size: 1}
		f.innermost[head] = loop
		for len(work) > 0 {
			v := work[len(work)-1]
			work = work[:len(work)-1]
			for outermost[v] != v {
				outermost[v] = outermost[outermost[v]]
				v = outermost[v]
			}
			if v != head && f.dom.Pre[v] >= 0 {
				outermost[v] = head
				f.adopt(loop, v)
				work = append(work, pred.Of(v)...)
			}
		}
	}
}

// adopt adds to a loop the node v, or the whole loop that v heads.
func (f *Forest) adopt(loop *Loop, v int32) {
	if inner := f.innermost[v]; inner != nil {
		inner.Parent = loop
		loop.size += inner.size
		return
	}
	f.innermost[v] = loop
	loop.size++
}

// layOut fills in each loop's Nodes, all as parts of one slice. It keeps the order given, except that all of a loop
// follows its head at once.
func (f *Forest) layOut(order []int32) {
	nodes := make([]*ir.Node, len(order))
	f.place = slices.Repeat([]int32{-1}, len(f.innermost))
	f.Root.Nodes = nodes[:0]
	for _, v := range order {
		n, loop := f.Func.Nodes[v], f.OrRoot(f.innermost[v])
		if loop.Head == n && loop != f.Root {
			parent := f.OrRoot(loop.Parent)
			loop.Depth = parent.Depth + 1
			loop.first = parent.first + int32(len(parent.Nodes))
			loop.Nodes = nodes[loop.first : loop.first : loop.first+loop.size]
			parent.Nodes = parent.Nodes[:len(parent.Nodes)+int(loop.size)] // room that the loop fills
			parent.Children = append(parent.Children, loop)
		}
		f.place[v] = loop.first + int32(len(loop.Nodes))
		loop.Nodes = append(loop.Nodes, n)
	}
	for _, n := range nodes {
		if loop := f.Loop(n); loop != nil {
			loop.Index = len(f.Loops)
			f.Loops = append(f.Loops, loop)
		}
	}
}

// classifyEdges looks at each edge that leads backward in Root.Nodes. It is a loop's back edge if its target
// dominates its source, and else closes an irreducible cycle.
func (f *Forest) classifyEdges() {
	for _, n := range f.Root.Nodes {
		for _, to := range n.Succs() {
			switch around := f.innermost[to.ID]; {
			case f.Place(to) > f.Place(n):
			case f.Dominates(to, n):
				around.Latches = append(around.Latches, n)
			case around != nil && around.Head == to: // the cycle runs through this loop, not within it
				f.OrRoot(around.Parent).Irreducible = true
			default:
				f.OrRoot(around).Irreducible = true
			}
		}
	}
}

// OrRoot returns l, or the root if l is nil.
func (f *Forest) OrRoot(l *Loop) *Loop {
	if l == nil {
		return f.Root
	}
	return l
}

// Knows reports whether n was there when the forest was made.
func (f *Forest) Knows(n *ir.Node) bool { return int(n.ID) < len(f.place) }

// Place returns the index of n in Root.Nodes, or -1 if the entry does not reach it.
func (f *Forest) Place(n *ir.Node) int {
	if !f.Knows(n) {
		return -1
	}
	return int(f.place[n.ID])
}

// Reached reports whether some path leads from the entry to n.
func (f *Forest) Reached(n *ir.Node) bool { return f.Place(n) >= 0 }

// Dominates reports whether b is reached, and only by way of a. A node dominates itself.
func (f *Forest) Dominates(a, b *ir.Node) bool {
	return f.Knows(a) && f.Knows(b) && f.dom.Dominates(a.ID, b.ID)
}

// Idom returns the nearest other node that dominates n; nil for the entry and for what it does not reach.
func (f *Forest) Idom(n *ir.Node) *ir.Node {
	if f.Place(n) > 0 {
		return f.Func.Nodes[f.dom.Idom[n.ID]]
	}
	return nil
}

// Loop returns the loop with that head, or nil.
func (f *Forest) Loop(head *ir.Node) *Loop {
	if l := f.Innermost(head); l != nil && l.Head == head {
		return l
	}
	return nil
}

// Innermost returns the smallest loop that holds n, or nil. A head belongs to its own loop.
func (f *Forest) Innermost(n *ir.Node) *Loop {
	if !f.Knows(n) {
		return nil
	}
	return f.innermost[n.ID]
}

// Inside reports whether the formula `inside(head)` holds at n. That is so in the loop that it heads, and also,
// since the exit is its own successor, when both are the exit and it is reached.
func (f *Forest) Inside(head, n *ir.Node) bool {
	if l := f.Loop(head); l != nil {
		return l.Contains(n)
	}
	return n == head && n == f.Func.Exit && f.Reached(n)
}

// Contains reports whether n lies in l or in a loop inside it.
func (l *Loop) Contains(n *ir.Node) bool { return uint(l.forest.Place(n)-int(l.first)) < uint(l.size) }

// Nest returns the loops around l, outermost first, and then l. A nil l gives none.
func (l *Loop) Nest() []*Loop {
	if l == nil {
		return nil
	}
	nest := make([]*Loop, l.Depth)
	for ; l != nil && l.Depth > 0; l = l.Parent {
		nest[l.Depth-1] = l
	}
	return nest
}
