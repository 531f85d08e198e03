package bril

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
)

// A literal that instructions use must first be put in a variable. This file finds the nodes at which to do that: one
// must dominate each use, and their estimated frequencies should have the least sum.
//
// It is dynamic programming on the dominator tree, cut down to the uses and their nearest common dominators (a virtual
// tree), so that the cost for one literal depends on its uses and not on the function's size. From the leaves up, each
// node of that tree takes the cheapest of: the best places for its children, itself, and a dominator that runs less
// often and lies below its parent.

// A placer holds what all the literals of a function share.
type placer struct {
	forest *loopnest.Forest
	// By node ID:
	frequency []float64
	order     []int      // the place in a preorder walk of the dominator tree
	rarer     []*ir.Node // the nearest dominator that runs less often, or nil
	jump      []*ir.Node // a far dominator, to climb in logarithmic time: Myers, "An applicative random-access stack" (1983)
}

// isLess compares two frequencies, and takes those that differ only by rounding as equal.
func isLess(a, b float64) bool { return a < b*(1-1e-9) }

func newPlacer(forest *loopnest.Forest, frequency []float64) *placer {
	count, nodes := len(frequency), forest.Root.Nodes
	p := &placer{forest, frequency, make([]int, count), make([]*ir.Node, count), make([]*ir.Node, count)}
	below := make([]int, count)    // how many nodes each strictly dominates
	numbered := make([]int, count) // how many of those have their place in the preorder
	depth := make([]int, count)
	for _, n := range slices.Backward(nodes[1:]) {
		below[forest.Idom(n).ID] += 1 + below[n.ID]
	}
	p.jump[nodes[0].ID] = nodes[0]
	for _, n := range nodes[1:] {
		up := forest.Idom(n)
		p.order[n.ID] = p.order[up.ID] + 1 + numbered[up.ID]
		numbered[up.ID] += 1 + below[n.ID]
		depth[n.ID] = depth[up.ID] + 1
		p.jump[n.ID] = up
		if far := p.jump[up.ID]; depth[up.ID]-depth[far.ID] == depth[far.ID]-depth[p.jump[far.ID].ID] {
			p.jump[n.ID] = p.jump[far.ID]
		}
		for up != nil && !isLess(frequency[up.ID], frequency[n.ID]) {
			up = p.rarer[up.ID]
		}
		p.rarer[n.ID] = up
	}
	return p
}

// commonDominator returns the nearest node that dominates both.
func (p *placer) commonDominator(a, b *ir.Node) *ir.Node {
	for !p.forest.Dominates(a, b) {
		if far := p.jump[a.ID]; p.forest.Dominates(far, b) {
			a = p.forest.Idom(a)
		} else {
			a = far
		}
	}
	return a
}

// A treeNode is a node of the virtual tree: a use, or the nearest common dominator of two uses.
type treeNode struct {
	node, best *ir.Node // best, if not nil, is where to compute the value for all the uses under node
	parent     *treeNode
	used       bool
	cost       float64 // of the best places for its children
}

func (p *placer) virtualTree(uses []*ir.Node) []treeNode {
	inOrder := func(nodes []*ir.Node) []*ir.Node {
		slices.SortFunc(nodes, func(a, b *ir.Node) int { return cmp.Compare(p.order[a.ID], p.order[b.ID]) })
		return slices.Compact(nodes)
	}
	uses = inOrder(uses)
	nodes := slices.Clone(uses)
	for i := 1; i < len(uses); i++ {
		nodes = append(nodes, p.commonDominator(uses[i-1], uses[i]))
	}
	nodes = inOrder(nodes)
	tree := make([]treeNode, len(nodes))
	var up *treeNode
	for i, n := range nodes {
		for up != nil && !p.forest.Dominates(up.node, n) {
			up = up.parent
		}
		tree[i] = treeNode{node: n, parent: up}
		if len(uses) > 0 && uses[0] == n {
			tree[i].used = true
			uses = uses[1:]
		}
		up = &tree[i]
	}
	return tree
}

// place returns the nodes before which to compute a value, so that one dominates each use and their frequencies have
// the least sum. Of equally good places it takes the latest. It may reorder uses.
func (p *placer) place(uses []*ir.Node) (places []*ir.Node) {
	tree := p.virtualTree(uses)
	for i := len(tree) - 1; i >= 0; i-- {
		s := &tree[i]
		if here := p.frequency[s.node.ID]; s.used || !isLess(s.cost, here) {
			s.best, s.cost = s.node, here
		}
		for up := p.rarer[s.node.ID]; up != nil; up = p.rarer[up.ID] {
			if s.parent != nil && p.forest.Dominates(up, s.parent.node) {
				break
			}
			if isLess(p.frequency[up.ID], s.cost) {
				s.best, s.cost = up, p.frequency[up.ID]
			}
		}
		if s.parent != nil {
			s.parent.cost += s.cost
		}
	}
	for i := range tree {
		if s := &tree[i]; s.parent != nil && s.parent.best != nil {
			s.best = s.parent.best
		} else if s.best != nil {
			places = append(places, s.best)
		}
	}
	return places
}
