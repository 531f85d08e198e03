package bril

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
)

// A placer finds where to compute a value so that it dominates its uses and runs least often.
type placer struct {
	forest *loopnest.Forest
	// By node ID:
	frequency []float64
	order     []int      // the place in a preorder walk of the dominator tree
	rarer     []*ir.Node // the nearest dominator that runs less often, or nil
	jump      []*ir.Node // a dominator, by Myers's "An applicative random-access stack" (1983)
}

// isLess compares two frequencies, and takes what rounding may have parted as equal.
func isLess(a, b float64) bool { return a < b*(1-1e-9) }

func newPlacer(forest *loopnest.Forest, frequency []float64) *placer {
	count, nodes := len(frequency), forest.Root.Nodes
	p := &placer{forest, frequency, make([]int, count), make([]*ir.Node, count), make([]*ir.Node, count)}
	below, depth, taken := make([]int, count), make([]int, count), make([]int, count)
	for _, n := range slices.Backward(nodes[1:]) {
		below[forest.Idom(n).ID] += 1 + below[n.ID]
	}
	p.jump[nodes[0].ID] = nodes[0]
	for _, n := range nodes[1:] {
		up := forest.Idom(n)
		p.order[n.ID] = p.order[up.ID] + 1 + taken[up.ID]
		taken[up.ID] += 1 + below[n.ID]
		depth[n.ID], p.jump[n.ID] = depth[up.ID]+1, up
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

// A treeNode is a node of the dominator tree, cut down to the uses and the places where paths to them part.
type treeNode struct {
	node, best *ir.Node // best, if not nil, is where to compute the value for all the uses under node
	parent     *treeNode
	used       bool
	cost       float64 // of the best places for the sites under it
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
	sites := make([]treeNode, len(nodes))
	var up *treeNode
	for i, n := range nodes {
		for up != nil && !p.forest.Dominates(up.node, n) {
			up = up.parent
		}
		sites[i] = (treeNode{node: n, parent: up})
		if len(uses) > 0 && uses[0] == n {
			sites[i].used, uses = true, uses[1:]
		}
		up = &sites[i]
	}
	return sites
}

// place returns the nodes before which to compute a value, so that one dominates each use and their frequencies have
// the least sum. Of equally good places it takes the latest. It may reorder uses.
func (p *placer) place(uses []*ir.Node) (places []*ir.Node) {
	sites := p.virtualTree(uses)
	for i := len(sites) - 1; i >= 0; i-- {
		s := &sites[i]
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
	for i := range sites {
		if s := &sites[i]; s.parent != nil && s.parent.best != nil {
			s.best = s.parent.best
		} else if s.best != nil {
			places = append(places, s.best)
		}
	}
	return places
}
