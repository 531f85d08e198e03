package ctl

import "slices"

// A boundary of a formula is a set of nodes such that the formula has one value at both ends of each edge that touches
// none of them. A support is one. A path operator has no support if it holds over a long range, but it has a boundary: its
// value changes only next to that of an operand, or at one of their joins (sparse.go). So a formula with path operators
// inside one another is decided by a few nodes too, however long their ranges are.
//
// The ring of a boundary is its nodes and their neighbours. Each connected part of the graph in which the formula has one
// value has a node of the ring at each way in and out.
type boundaryFinder struct {
	model    Model
	meter    *meter
	track    *tracker
	graph    *topology
	supports *supportFinder

	solver sparseSolver // for its joins and segments
}

// ring fills an empty set with the ring of some formulas, whose slots are bound. It fails if that has more than limit
// nodes, or if the graph has parts that the entry does not reach or that reach no sink.
func (b *boundaryFinder) ring(fs []*Formula, env Env, limit int, set *nodeSet) bool {
	entry := b.model.Entry()
	if !b.graph.hasBlocksFor(entry) {
		b.graph.allowance -= limit
		return false
	}
	if blocks := b.graph.blocks; blocks.hasUnplaced || blocks.moves > 0 {
		b.graph.allowance -= limit
		if b.graph.allowance > 0 {
			return false
		}
		b.graph.buildBlocks()
	}
	if !b.graph.reachesAll() || b.graph.blocks.tree(future, b.meter).hasEndless || !b.addRing(fs, env, limit, set) {
		return false
	}
	set.add(entry)
	for _, sink := range b.graph.blocks.sinks {
		set.add(b.graph.blocks.lasts[sink])
	}
	for _, n := range set.order {
		b.track.WatchNode(n)
	}
	b.track.subscribe(&b.track.readers.futurePaths)
	return true
}

// addRing adds the ring of some formulas to a set.
func (b *boundaryFinder) addRing(fs []*Formula, env Env, limit int, set *nodeSet) bool {
	inner := b.graph.newSet()
	defer b.graph.sets.put(inner)
	for _, f := range fs {
		if !b.add(f, env, limit, inner) {
			return false
		}
	}
	for _, n := range inner.order {
		if b.graph.isWiderThan(n, past, limit) {
			return false
		}
		set.add(n)
		b.graph.addNeighbours(n, future, set)
		b.graph.addNeighbours(n, past, set)
		if len(set.order) > limit {
			return false
		}
	}
	return true
}

// add adds a boundary of f to a set.
func (b *boundaryFinder) add(f *Formula, env Env, limit int, set *nodeSet) bool {
	base := b.supports.base()
	if _, ok := b.supports.push(f, env, 0); ok {
		if b.supports.sizeFrom(base) > limit {
			b.supports.popTo(base)
			return false
		}
		b.supports.collect(base, set)
		return len(set.order) <= limit
	}
	switch f.op {
	case Not, And, Or:
		return !slices.ContainsFunc(f.args, func(arg *Formula) bool { return !b.add(arg, env, limit, set) })
	case EX, EY:
		if f.op == EY {
			set.add(b.model.Entry())
		}
		return f.edge == AnyEdge && b.addRing(f.args, env, limit, set)
	case EU, ES, EG:
		return b.addPath(f, env, limit, set)
	}
	return f.core != nil && f.op != Exists && b.add(f.core, env, limit, set)
}

// addPath is add for an EU, an ES or an EG.
func (b *boundaryFinder) addPath(f *Formula, env Env, limit int, set *nodeSet) bool {
	ring, blocks := b.graph.newSet(), b.graph.blocks
	defer b.graph.sets.put(ring)
	if !b.addDeciders(f, env, limit, ring) || f.op == EG && blocks.loopsChanged {
		return false
	}
	t := blocks.tree(f.direction, b.meter)
	if t.frontier.Start == nil || !b.solver.findPoints(t, ring.order, noNode, limit) {
		return false
	}
	b.track.watchPaths(f)
	b.meter.Spend(len(b.solver.points))
	set.addAll(ring.order)
	for _, join := range b.solver.joins {
		b.addVertex(t, join, set)
	}
	if f.op == EG {
		b.addDiverging(t, limit, set)
	}
	if f.op == ES { // its tree leaves out the sinks
		for _, sink := range blocks.sinks {
			set.add(blocks.lasts[sink])
		}
	}
	return len(set.order) <= limit
}

// addDeciders adds the nodes at which a path may be decided: the supports of the operands, or else their ring.
func (b *boundaryFinder) addDeciders(f *Formula, env Env, limit int, set *nodeSet) bool {
	base := b.supports.base()
	if b.supports.pushOperands(f, env, 0) {
		isSmall := b.supports.sizeFrom(base) <= limit
		if isSmall {
			b.supports.collect(base, set)
		}
		b.supports.popTo(base)
		return isSmall
	}
	b.supports.popTo(base)
	if f.op == EG || !b.addRing(f.args, env, limit, set) {
		return false
	}
	set.add(b.model.Entry())
	for _, sink := range b.graph.blocks.sinks {
		set.add(b.graph.blocks.lasts[sink])
	}
	return true
}

// addVertex adds the node at which values flow into a vertex.
func (b *boundaryFinder) addVertex(t *flowTree, v int32, set *nodeSet) {
	block := t.order[v]
	n := t.blocks.lasts[block]
	if t.direction == past {
		n = t.blocks.firstNode(b.model, block)
	}
	if n != noNode && b.model.Has(n) {
		set.add(n)
	}
}

// addDiverging adds the first vertices below each point from which a path can avoid that point for ever.
func (b *boundaryFinder) addDiverging(t *flowTree, limit int, set *nodeSet) {
	b.solver.findSegments(&t.blockTree)
	segments := b.solver.segments
	for i, s := range segments {
		end := int32(len(t.end))
		if i+1 < len(segments) {
			end = (segments[i+1].from - 1).vertex() + 1
		}
		level := t.divergences[b.solver.points[s.value].vertex()] + 1
		for v := s.from.vertex(); len(set.order) <= limit; {
			at, _ := slices.BinarySearch(t.diverging, v)
			if at == len(t.diverging) || t.diverging[at] >= end {
				break
			}
			b.meter.Spend(1)
			v = t.diverging[at]
			if t.divergences[v] < level {
				v++
				continue
			}
			if t.divergences[v] == level {
				b.addVertex(t, v, set)
			}
			v = t.end[v]
		}
	}
}
