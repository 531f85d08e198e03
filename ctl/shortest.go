package ctl

import "slices"

// A breadth-first search from the entry gives each node one shortest path. An E formula about the past that succeeds
// along it holds, and an A formula that fails along it does not. Only the nodes of the formula's support matter, and the
// indexes of its lists (listindex.go) find those on the path in logarithmic time each.

// shortestPaths returns the breadth-first tree, which it builds on first use.
func (b *blockGraph) shortestPaths() *blockTree {
	if b.shortest != nil {
		return b.shortest
	}
	blocks := b.succ.Len()
	order, parent := append(make([]int32, 0, blocks), b.entry), make([]int32, blocks)
	parent[b.entry] = b.entry
	for i := 0; i < len(order); i++ {
		for _, to := range b.succ.Of(order[i]) {
			if parent[to] == 0 {
				parent[to] = order[i]
				order = append(order, to)
			}
		}
	}
	size := make([]int32, blocks)
	for _, block := range slices.Backward(order[1:]) {
		size[block]++
		size[parent[block]] += size[block]
	}
	t := &blockTree{blocks: b, direction: past, vertex: slices.Repeat([]int32{-1}, blocks), end: make([]int32, len(order)+1)}
	t.vertex[b.entry] = 1
	t.end[0], t.end[1] = int32(len(t.end)), 2
	for _, block := range order[1:] { // each child extends its parent's interval
		up := t.vertex[parent[block]]
		v := t.end[up]
		t.vertex[block] = v
		t.end[v] = v + 1
		t.end[up] += size[block]
	}
	b.shortest = t
	return t
}

// maxPathSteps is how many nodes a scan visits before it leaves the question to other methods.
const maxPathSteps = 32

// scanShortest goes from n, which the entry reaches, back along the shortest path, and visits the nodes of the lists
// until visit returns true. It reports false if it has given up on the way. It watches nothing.
func (s *listSearcher) scanShortest(lists []List, n Node, visit func(Node) bool) (steps int, done bool) {
	tree := s.graph.blocks.shortestPaths()
	view := s.views.get()
	defer s.views.put(view)
	from := tree.keyOf(n)
	if from == 0 || !s.open(view, tree, nil, lists) {
		return 1, false
	}
	for steps = 1; steps <= maxPathSteps; steps++ {
		at := s.nearest(view, from)
		if at.key == 0 || visit(at.node) {
			return steps, true
		}
		from = at.key.before()
	}
	return steps, false
}
