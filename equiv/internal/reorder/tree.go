package reorder

import (
	"slices"
	"strings"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/loopnest"
)

// An item is a statement, a branch with its arms, or a loop with its body, however the graph was written.
// Unless it is unstructured, running it is exactly running the graph from node until that first comes to next.
type item struct {
	node, next   *ir.Node
	arms         [2][]*item // by the slot of the edge that leads into them; a loop has one
	isLoop       bool
	bodySlot     int  // the slot of a loop's edge into its body
	hasLoop      bool // it is one, or holds one
	unstructured bool // it can be left in another way, or has a cycle that is not a loop with its test at the top
}

// A parser recovers the items of a function. It follows edges and meets no node twice, so what it does not mark as
// unstructured is right even if the loops and the joins that guide it are not.
type parser struct {
	fn     *ir.Func
	forest *loopnest.Forest
	joins  *graph.DomTree // of postdominators
	seen   []bool
}

func parse(fn *ir.Func) []*item {
	succ := fn.Adjacency()
	p := &parser{fn, loopnest.New(fn), graph.Dominators(succ.Reversed(), succ, fn.Exit.ID), make([]bool, len(fn.Nodes))}
	items, _ := p.sequence(fn.Entry.Succ[0], fn.Exit)
	return items
}

// sequence returns the items from n on, and whether they lead to stop.
func (p *parser) sequence(n, stop *ir.Node) (items []*item, whole bool) {
	for n != stop {
		if n == nil || n == p.fn.Exit || p.seen[n.ID] {
			return items, false
		}
		it := p.item(n)
		items, n = append(items, it), it.next
	}
	return items, true
}

func (p *parser) join(n *ir.Node) *ir.Node {
	if id := p.joins.Idom[n.ID]; id >= 0 {
		return p.fn.Nodes[id]
	}
	return nil
}

func (p *parser) item(n *ir.Node) *item {
	p.seen[n.ID] = true
	it := &item{node: n, next: n.Succ[0], unstructured: n.Kind == ir.Return}
	switch loop := p.forest.Loop(n); {
	case loop != nil && n.Kind == ir.Cond && loop.Contains(n.Succ[0]) != loop.Contains(n.Succ[1]):
		it.isLoop, it.hasLoop = true, true
		if loop.Contains(n.Succ[1]) {
			it.bodySlot = 1
		}
		it.next = n.Succ[1-it.bodySlot]
		seen := p.seen[it.next.ID]
		p.seen[it.next.ID] = true // a break must not take what follows for part of the body
		p.arm(it, it.bodySlot, n)
		p.seen[it.next.ID] = seen
	case loop != nil:
		it.hasLoop, it.unstructured = true, true
		for it.next = n; it.next != nil && loop.Contains(it.next); {
			it.next = p.join(it.next)
		}
	case n.Kind == ir.Cond:
		it.next = p.join(n)
		p.arm(it, 0, it.next)
		p.arm(it, 1, it.next)
	}
	return it
}

func (p *parser) arm(it *item, slot int, stop *ir.Node) {
	items, whole := p.sequence(it.node.Succ[slot], stop)
	it.arms[slot] = items
	it.hasLoop = it.hasLoop || slices.ContainsFunc(items, func(inner *item) bool { return inner.hasLoop })
	it.unstructured = it.unstructured || !whole || slices.ContainsFunc(items, func(inner *item) bool { return inner.unstructured })
}

// each visits the items and all those inside them, in order.
func each(items []*item, visit func(*item)) {
	for _, it := range items {
		visit(it)
		each(it.arms[0], visit)
		each(it.arms[1], visit)
	}
}

func textOf(items []*item) string {
	var b strings.Builder
	each(items, func(part *item) { b.WriteString(part.node.String() + strings.Repeat(";", 1+len(part.arms[0]))) })
	return b.String()
}
