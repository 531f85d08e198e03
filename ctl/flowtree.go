package ctl

import "transcheck/ctl/graph"

// A flowTree is the dominator tree of the blocks, for the past, or their postdominator tree, for the future. The value
// of an until flows down it: forward from the entry, or backward from the sinks. Block 0 is the root.
type flowTree struct {
	blockTree
	order    []int32         // the block of each vertex
	inflow   graph.Adjacency // the vertices whose value flows into each
	frontier graph.Adjacency // the dominance frontiers; empty if they are too large to be of use
	// divergences is for EG. A vertex diverges if a path from it can go on for ever without coming to its parent.
	// This counts such vertices from v up to the root. So a path from v can avoid an ancestor for ever just when
	// the count of v is the greater.
	divergences []int32
	diverging   []int32 // those vertices, in order
	hasEndless  bool    // some blocks lead to no sink
}

// maxFrontier bounds the total size of the frontiers, for each block.
const maxFrontier = 32

// tree returns the flow tree in one direction, which it builds on first use.
func (b *blockGraph) tree(d direction, work *meter) *flowTree {
	if b.trees[d] != nil {
		return b.trees[d]
	}
	work.Spend(4 * b.succ.Len())
	flow := b.flow(d)
	inflow := flow.Reversed()
	dom := graph.Dominators(flow, inflow, 0)
	size := len(dom.Order)
	t := &flowTree{blockTree: blockTree{blocks: b, direction: d, vertex: dom.Pre, end: make([]int32, size)}, order: dom.Order}
	t.hasEndless = d == future && len(flow.Of(0)) > len(b.sinks)
	t.inflow = graph.Adjacency{Start: make([]int32, 1, size+1), To: make([]int32, 0, len(inflow.To))}
	parent := make([]int32, size)
	for v, block := range dom.Order {
		t.end[v] = dom.End[block]
		if v > 0 {
			parent[v] = dom.Pre[dom.Idom[block]]
		}
		for _, from := range inflow.Of(block) {
			if dom.Pre[from] >= 0 {
				t.inflow.To = append(t.inflow.To, dom.Pre[from])
			}
		}
		t.inflow.Start = append(t.inflow.Start, int32(len(t.inflow.To)))
	}
	t.findFrontiers(parent)
	if d == future && t.frontier.Start != nil {
		t.countDivergences(parent)
	}
	b.trees[d] = t
	return t
}

// flow returns the edges along which values flow, with edges from block 0 to where they start.
func (b *blockGraph) flow(d direction) graph.Adjacency {
	isSink := make([]bool, b.succ.Len())
	for _, sink := range b.sinks {
		isSink[sink] = true
	}
	roots := []int32{b.entry}
	if d == future {
		roots = b.ends()
	}
	return graph.NewAdjacency(b.succ.Len(), func(add func(from, to int32)) {
		for _, root := range roots {
			add(0, root)
		}
		for from := range int32(b.succ.Len()) {
			for _, to := range b.succ.Of(from) {
				if d == future {
					add(to, from)
				} else if !isSink[to] { // or every binding would pay for each of the many ways into the exit
					add(from, to)
				}
			}
		}
	})
}

// ends returns the sinks, and enough blocks of endless loops that each block leads to one of them.
func (b *blockGraph) ends() (ends []int32) {
	pred, leadsToEnd := b.succ.Reversed(), make([]bool, b.succ.Len())
	add := func(end int32) {
		if !leadsToEnd[end] {
			ends = append(ends, end)
			graph.Reachable(leadsToEnd, func(block int32) int32 { return block }, pred.Of, end)
		}
	}
	for _, sink := range b.sinks {
		add(sink)
	}
	for block := int32(len(leadsToEnd) - 1); block > 0; block-- {
		add(block)
	}
	return ends
}

// findFrontiers follows Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm", 2001.
func (t *flowTree) findFrontiers(parent []int32) {
	pairs := make([][2]int32, 0, 2*len(parent))
	lastJoin := make([]int32, len(parent)) // the last one put into each frontier
	for join := range int32(len(parent)) {
		for _, v := range t.inflow.Of(join) {
			for ; v != parent[join] && lastJoin[v] != join; v = parent[v] {
				lastJoin[v] = join
				pairs = append(pairs, [2]int32{v, join})
			}
		}
		if len(pairs) > maxFrontier*(len(parent)+1024) {
			return
		}
	}
	t.frontier = graph.FromEdges(len(parent), pairs)
}

// countDivergences finds the vertices that do not diverge, as a least fixed point. The vertices between v and its
// parent are those that have v in their frontier, and v does not diverge if none of those does.
func (t *flowTree) countDivergences(parent []int32) {
	unproved := make([]int32, len(parent)) // by vertex: how many of those are not yet known not to diverge
	for _, v := range t.frontier.To {
		unproved[v]++
	}
	var proved []int32
	for v := range int32(len(parent)) {
		if parent[v] == 0 { // no path comes to the root
			unproved[v]++
		} else if unproved[v] == 0 {
			proved = append(proved, v)
		}
	}
	for len(proved) > 0 {
		for _, w := range t.frontier.Of(pop(&proved)) {
			unproved[w]--
			if unproved[w] == 0 {
				proved = append(proved, w)
			}
		}
	}
	t.divergences = unproved // in place: a parent comes before its children
	t.divergences[0] = 0
	for v := 1; v < len(parent); v++ {
		if unproved[v] > 0 {
			t.diverging = append(t.diverging, int32(v))
		}
		t.divergences[v] = t.divergences[parent[v]] + min(unproved[v], 1)
	}
}
