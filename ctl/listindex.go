package ctl

import (
	"cmp"
	"slices"
)

// Many bindings share the lists of their supports: the assignments to a matter to every expression that reads a. So a
// long list is indexed once, on a tree of the blocks, and a search then jumps from one listed node to the next, however
// far apart they lie. On a flow tree the index also has the list's joins, as SSA form has a variable's φs (sparse.go).
//
// Invariant: an index covers a prefix of its list, and all the nodes of that prefix had positions when it was made.

// A listSearcher searches among the nodes of some lists: along a shortest path (shortest.go), or along all paths.
type listSearcher struct {
	model Model
	meter *meter
	tune  *tuning
	graph *topology

	indexes map[indexKey]*listIndex
	views   pool[listView]
	solver  sparseSolver // for its points and segments
}

type indexKey struct {
	labels     Topic
	direction  direction
	isShortest bool
}

// A listIndex finds the nearest point at or above any key.
type listIndex struct {
	tree     *blockTree
	moves    int       // of the blocks when it was made
	labels   Topic     // of its list, if it has just one
	covers   int       // so many nodes of the list
	debt     int       // the steps that a new index would have saved
	segments []segment // whose values index points
	points   []point
}

// A point is a listed node or a join, with its key in the tree. The zero point is the root.
type point struct {
	key  flowKey
	node Node
	next int32 // of a node that has left its list: the index of a point above it, plus one
}

func (p point) isJoin() bool { return p.key&tagMask == joinTag }

// A listView is some lists, ready for one search.
type listView struct {
	tree    *blockTree
	indexes []*listIndex
	rest    []Node    // the nodes that no index covers
	own     listIndex // of those, on a flow tree
	todo    []flowKey
}

// open fills a view, whose tree is flow if that is not nil. It fails if a node has no position, so that it may lie on
// any path, or if too many nodes or joins are not indexed.
func (s *listSearcher) open(v *listView, tree *blockTree, flow *flowTree, lists []List) bool {
	v.tree, v.indexes, v.rest = tree, v.indexes[:0], v.rest[:0]
	for i := range lists {
		list := &lists[i]
		rest := list.nodes()
		if list.OnlyGrows && len(rest) > s.tune.shortList && !list.isShifted {
			if index := s.indexOf(tree, flow, list); index.covers > 0 {
				v.indexes = append(v.indexes, index)
				rest = rest[index.covers:]
			}
		}
		if list.isShifted || len(v.rest)+len(rest) > s.tune.mostUnindexed {
			return false
		}
		v.rest = append(v.rest, rest...)
	}
	if tree.blocks.hasUnplaced && slices.ContainsFunc(v.rest, s.isUnplaced) {
		return false
	}
	if flow == nil || len(v.rest) == 0 {
		return true
	}
	v.own.tree = tree
	v.indexes = append(v.indexes, &v.own)
	filled := s.fill(&v.own, flow, v.rest, 4*s.tune.mostUnindexed)
	v.rest = v.rest[:0]
	return filled
}

func (s *listSearcher) isUnplaced(n Node) bool {
	return s.graph.blocks.positionOf(n).block == 0 && s.model.Has(n)
}

// indexOf returns the index of a list. It makes that anew once going without has cost as much as doing so.
func (s *listSearcher) indexOf(tree *blockTree, flow *flowTree, list *List) *listIndex {
	key := indexKey{list.Labels, tree.direction, flow == nil}
	index := s.indexes[key]
	if index == nil {
		index = &listIndex{}
		if s.indexes == nil {
			s.indexes = map[indexKey]*listIndex{}
		}
		s.indexes[key] = index
	}
	if index.tree != tree || index.moves != tree.blocks.moves {
		*index = listIndex{tree: tree, moves: tree.blocks.moves, labels: list.Labels}
	}
	index.debt += min(len(list.Nodes)-index.covers, s.tune.mostUnindexed)
	if index.debt > len(list.Nodes) {
		nodes := list.Nodes
		if at := slices.IndexFunc(nodes, s.isUnplaced); at >= 0 {
			nodes = nodes[:at]
		}
		index.debt, index.covers = 0, len(nodes)
		if !s.fill(index, flow, nodes, joinsPerNode*len(nodes)) {
			index.debt, index.covers = -joinsPerNode*len(nodes), 0
		}
	}
	return index
}

// joinsPerNode bounds the inputs of an index's joins, for each node of its list.
const joinsPerNode = 64

// fill makes an index of some nodes. It fails if their joins have more than limit inputs.
func (s *listSearcher) fill(index *listIndex, flow *flowTree, nodes []Node, limit int) bool {
	points := append(index.points[:0], point{})
	for _, n := range nodes {
		if k := index.tree.keyOf(n); k != 0 && s.model.Has(n) {
			points = append(points, point{key: k | noTag, node: n})
		}
	}
	if flow != nil {
		s.solver.joins = s.solver.joins[:0]
		for _, p := range points[1:] {
			limit -= s.solver.addFrontier(flow, p.key.vertex())
		}
		if !s.solver.closeJoins(flow, limit) {
			s.meter.Spend(len(nodes) + len(s.solver.joins))
			return false
		}
		for _, join := range s.solver.joins {
			points = append(points, point{key: startOf(join)})
		}
	}
	s.meter.Spend(len(points))
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.key, b.key) })
	s.solver.points = s.solver.points[:0]
	for _, p := range points {
		s.solver.points = append(s.solver.points, p.key)
	}
	s.solver.findSegments(index.tree)
	index.points, index.segments = points, append(index.segments[:0], s.solver.segments...)
	return true
}

// nearest returns the nearest point of a view at or above a key.
func (s *listSearcher) nearest(v *listView, from flowKey) (best point) {
	from |= queryTag
	s.meter.Spend(len(v.indexes) + len(v.rest)/4)
	for _, index := range v.indexes {
		if p := s.nearestIn(index, from); p.key > best.key {
			best = p
		}
	}
	for _, n := range v.rest {
		if k := v.tree.keyOf(n); k > best.key && v.tree.isAbove(k, from) && s.model.Has(n) {
			best = point{key: k | noTag, node: n}
		}
	}
	return best
}

// nearestIn passes over the nodes that have left the list, and links them to where it ends, so that the next search
// need not.
func (s *listSearcher) nearestIn(index *listIndex, from flowKey) point {
	first := segmentAt(index.segments, from).value
	at := first
	for {
		p := &index.points[at]
		if p.next == 0 {
			if p.isJoin() || s.isListed(index.labels, p.node) {
				break
			}
			p.next = segmentAt(index.segments, p.key.before()).value + 1
		}
		at = p.next - 1
	}
	for first != at {
		p := &index.points[first]
		first, p.next = p.next-1, at+1
	}
	return index.points[at]
}

func (s *listSearcher) isListed(labels Topic, n Node) bool {
	lister, isLister := s.model.(Lister)
	return s.model.Has(n) && (!isLister || labels == NoTopic || lister.IsListed(labels, n))
}

// search follows paths from n in the direction of a flow tree, and visits each node of the lists that it comes to. A path
// ends at a node for which visit returns no, and the search at one for which it returns yes.
// The result is unknown if it gives up. It watches nothing.
func (s *listSearcher) search(
	flow *flowTree, lists []List, n Node, limit int, visit func(Node) verdict,
) (v verdict, steps int) {
	view, seen, joined := s.views.get(), s.graph.newSet(), s.graph.newSet()
	defer s.views.put(view)
	defer s.graph.sets.put(seen)
	defer s.graph.sets.put(joined)
	joined.index = grown(joined.index, len(flow.end))
	if flow.keyOf(n) == 0 || !s.open(view, &flow.blockTree, flow, lists) {
		return unknown, 1
	}
	view.todo = append(view.todo[:0], flow.keyOf(n))
	for ; steps < len(view.todo); steps++ {
		if steps > limit {
			return unknown, steps
		}
		switch at := s.nearest(view, view.todo[steps]); {
		case at.key == 0:
		case at.isJoin():
			inputs := flow.inflow.Of(at.key.vertex())
			if !joined.add(at.key.vertex()) {
				continue
			}
			for _, from := range inputs[:min(len(inputs), limit+2)] { // more would never have their turn
				view.todo = append(view.todo, startOf(from+1)-1)
			}
		case seen.add(at.node):
			switch visit(at.node) {
			case yes:
				return yes, steps
			case unknown:
				view.todo = append(view.todo, at.key.before())
			}
		}
	}
	return no, steps
}
