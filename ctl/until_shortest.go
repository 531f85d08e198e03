package ctl

import "slices"

// A breadth-first search from the entry gives each node one shortest path, and it takes constant time to tell whether
// another node lies on it. That is a quick test before anything is solved: most E[p S q] that hold do so along that
// path, and a node that is not on it cannot be the sole goal of an A[p S q].

// A subtree is an interval in a preorder of the breadth-first tree. It is empty for a block that is not reached.
type subtree struct{ first, end int32 }

// searchBreadthFirst returns the subtree of each block.
func (b *blockGraph) searchBreadthFirst() []subtree {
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
	subtrees := make([]subtree, blocks)
	subtrees[b.entry] = subtree{0, 1}
	for _, block := range order[1:] { // each child extends its parent's interval
		up := &subtrees[parent[block]]
		subtrees[block] = subtree{up.end, up.end + 1}
		up.end += size[block]
	}
	return subtrees
}

// A pathRank orders the nodes of a shortest path. It is positive, and rises from the entry on.
type pathRank int64

const (
	offPath  pathRank = -1
	unplaced pathRank = -2 // one of the nodes has no position, so the blocks cannot tell
)

// rankOnPath returns where m lies on the shortest path to a position that the entry reaches.
func (b *blockGraph) rankOnPath(to position, m Node) pathRank {
	via := b.positionOf(m)
	if to.block == 0 || via.block == 0 {
		return unplaced
	}
	if b.subtrees == nil {
		b.subtrees = b.searchBreadthFirst()
	}
	target, below := b.subtrees[to.block].first, b.subtrees[via.block]
	if target < below.first || target >= below.end || to.block == via.block && via.offset > to.offset {
		return offPath
	}
	return pathRank(below.first)<<32 | pathRank(via.offset)
}

// mayPass is false only if the shortest path to n, which the entry reaches, avoids m. b may be nil.
func (b *blockGraph) mayPass(n, m Node) bool {
	return b == nil || b.rankOnPath(b.positionOf(n), m) != offPath
}

// maxPathTries is how often a binding is tried against shortest paths. One that is asked about more is worth solving.
const maxPathTries = 2

// holdsOnShortestPath reports whether an ES succeeds along the shortest path to n, which the entry reaches.
// False says nothing.
func (u *untilSolver) holdsOnShortestPath(f *Formula, n Node, env Env) bool {
	if u.graph.blocks == nil || !f.invariant().labelOnly || !f.goal().labelOnly {
		return false
	}
	outer, base := u.track.current, u.supports.base()
	u.track.current = noCell // nothing is watched until there is an answer
	goal, to := noNode, u.graph.blocks.positionOf(n)
	if last, ok := u.lastFailure(f.invariant(), to, env); ok {
		goal = u.goalFrom(f.goal(), last, to, env)
	}
	u.supports.popTo(base)
	u.track.current = outer
	if goal != noNode && outer != noCell {
		u.supports.watch(f.invariant(), env, u.track.Watch)
		u.eval.holdsAt(f.goal(), goal, env) // again, to watch what it reads
	}
	return goal != noNode
}

// lastFailure returns the rank of the last node on the shortest path at which an invariant fails, or 0 if none does.
func (u *untilSolver) lastFailure(invariant *Formula, to position, env Env) (last pathRank, ok bool) {
	ok = to.block != 0 && u.scanTinySupport(true, invariant, env, func(m Node) bool {
		rank := u.graph.blocks.rankOnPath(to, m)
		if (rank > last || rank == unplaced) && u.model.Has(m) && !u.eval.holds(invariant, m, env) {
			last = rank
		}
		return last == unplaced
	})
	return last, ok && last != unplaced
}

// goalFrom returns a node on the shortest path, at a rank or past it, at which goal holds; or noNode.
func (u *untilSolver) goalFrom(goal *Formula, from pathRank, to position, env Env) Node {
	if entry := u.model.Entry(); from == 0 && u.eval.holds(goal, entry, env) {
		return entry
	}
	found := noNode
	u.scanTinySupport(false, goal, env, func(m Node) bool {
		if u.graph.blocks.rankOnPath(to, m) >= from && u.model.Has(m) && u.eval.holds(goal, m, env) {
			found = m
		}
		return found != noNode
	})
	return found
}

// scanTinySupport pushes the support of f and visits its nodes, removed ones too, until visit returns true. It reports
// false, having visited none, unless the support is tiny and f has the usual value given.
func (u *untilSolver) scanTinySupport(usual bool, f *Formula, env Env, visit func(Node) bool) bool {
	base := u.supports.base()
	ok := u.supports.pushIf(usual, f, env, 0)
	size := u.supports.sizeFrom(base)
	if !ok || size > u.tune.tinySupport {
		return false
	}
	u.meter.Spend(size)
	lists := u.supports.lists[base:]
	for i := range lists {
		if slices.ContainsFunc(lists[i].nodes(), visit) {
			break
		}
	}
	return true
}
