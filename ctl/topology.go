package ctl

import (
	"slices"
)

// A topology is the model's edges as the temporal operators see them: a sink is its own successor, and a node that the
// entry does not reach is nobody's predecessor. It builds what follows from the edges alone when that is first needed.
type topology struct {
	model Model
	meter *meter
	track *tracker
	tune  *tuning

	reach      reachability
	blocks     *blockGraph // nil until needed
	allowance  int         // the steps that walks may yet take before the blocks are worth building
	drops      int         // how often a change has cost it the blocks
	hasSplices bool        // nodes have been put on edges, so more may be

	wide map[Node]int // the number of predecessors that each node with many had when it was last asked

	arcs []Arc // a stack of the neighbour lists in use
	sets pool[nodeSet]
}

// push returns the neighbours that an operator sees from n, which stay valid until they are popped.
func (g *topology) push(n Node, d direction) []Arc {
	g.meter.Spend(1)
	base := len(g.arcs)
	if d == future {
		g.arcs = g.model.Succs(n, g.arcs)
		if len(g.arcs) == base {
			g.arcs = append(g.arcs, Arc{n, Seq})
		}
		return g.arcs[base:]
	}
	g.pushPreds(n)
	kept, reached := base, g.reach.watched()
	for _, arc := range g.arcs[base:] {
		if reached[arc.Node] {
			g.arcs[kept] = arc
			kept++
		}
	}
	g.arcs = g.arcs[:kept]
	return g.arcs[base:]
}

// pushInverse is push for the nodes that have n as a neighbour in direction d. It may add n itself.
func (g *topology) pushInverse(n Node, d direction) []Arc {
	if d == past {
		return g.push(n, future)
	}
	g.meter.Spend(1)
	base := len(g.arcs)
	g.arcs = append(g.arcs, Arc{n, Seq})
	g.pushPreds(n)
	return g.arcs[base:]
}

// manyPreds is the number of predecessors from which a node is wide, as the end of a large switch is.
const manyPreds = 32

func (g *topology) pushPreds(n Node) {
	base := len(g.arcs)
	g.arcs = g.model.Preds(n, g.arcs)
	if count := len(g.arcs) - base; count > manyPreds {
		g.meter.work += int64(count / 4)
		if g.wide == nil {
			g.wide = map[Node]int{}
		}
		g.wide[n] = count
	}
}

// isWiderThan reports whether n is known to have more neighbours in a direction than a search has steps left, so that
// the search need not list them to give up.
func (g *topology) isWiderThan(n Node, d direction, steps int) bool {
	return d == past && len(g.wide) > 0 && g.wide[n] > max(steps, 0)
}

// pushRaw is push for the edges as the model has them. It computes nothing, so it may be used during a change.
func (g *topology) pushRaw(n Node, d direction) []Arc {
	base := len(g.arcs)
	if d == future {
		g.arcs = g.model.Succs(n, g.arcs)
	} else {
		g.arcs = g.model.Preds(n, g.arcs)
	}
	g.meter.work += int64(len(g.arcs) - base)
	return g.arcs[base:]
}

func (g *topology) pop(arcs []Arc) { g.arcs = g.arcs[:len(g.arcs)-len(arcs)] }

// firstNeighbour returns one of the nodes that push would, or noNode.
func (g *topology) firstNeighbour(n Node, d direction) Node {
	arcs := g.push(n, d)
	g.pop(arcs)
	if len(arcs) == 0 {
		return noNode
	}
	return arcs[0].Node
}

func (g *topology) hasSeveralNeighbours(n Node, d direction) bool {
	if g.isWiderThan(n, d, 1) {
		return true
	}
	arcs := g.push(n, d)
	g.pop(arcs)
	return len(arcs) > 1
}

// addNeighbours adds to a set the neighbours that an operator sees from n.
func (g *topology) addNeighbours(n Node, d direction, set *nodeSet) {
	arcs := g.push(n, d)
	for _, arc := range arcs {
		set.add(arc.Node)
	}
	g.pop(arcs)
}

// newSet returns an empty set, which is to be given back to g.sets.
func (g *topology) newSet() *nodeSet {
	set := g.sets.get()
	set.clear()
	set.index = grown(set.index, g.model.Len())
	return set
}

// reachesAll reports whether a path leads from the entry to each node that has a position.
func (g *topology) reachesAll() bool {
	reached := g.reach.watched()
	g.track.subscribe(&g.track.readers.pastPaths)
	return len(g.blocks.tree(past, g.meter).order)+len(g.blocks.sinks) == g.blocks.succ.Len() &&
		!slices.ContainsFunc(g.blocks.sinks, func(sink int32) bool { return !reached[g.blocks.lasts[sink]] })
}

// renewAllowance gives twice as much after each loss of the blocks. Where each round of rewrites changes the branches, walks
// then take over, whose answers a change elsewhere leaves alone.
func (g *topology) renewAllowance() {
	const mostDrops = 20
	g.allowance = (g.tune.leastAllowance + g.model.Len()/g.tune.nodesPerStep) << min(g.drops, mostDrops)
}

func (g *topology) buildBlocks() {
	g.blocks = newBlockGraph(g.model, g.meter, g.hasSplices)
	g.renewAllowance()
}

// hasBlocksFor reports whether n has a position. It builds the blocks for that once walks have used up their allowance.
func (g *topology) hasBlocksFor(n Node) bool {
	isPlaced := g.blocks != nil && g.blocks.positionOf(n).block != 0
	if !isPlaced && g.allowance <= 0 {
		g.buildBlocks()
		return true
	}
	return isPlaced
}

// treeFor returns a flow tree for f that has a position for n and for each of the deciders (see sparseSolver), or nil
// if none is worth having.
func (g *topology) treeFor(f *Formula, n Node, deciders []Node) *flowTree {
	fits := g.blocks.canAnswer(f, n)
	if fits && g.blocks.hasUnplaced {
		fits = !slices.ContainsFunc(deciders, func(n Node) bool { return g.blocks.positionOf(max(n, ^n)).block == 0 })
	}
	if !fits {
		if g.allowance > 0 {
			return nil
		}
		g.buildBlocks()
	}
	if f.direction == past {
		g.reach.watched() // so that reshaped can tell whether a later change lies in unreachable code
	}
	if t := g.blocks.tree(f.direction, g.meter); t.frontier.Start != nil {
		return t
	}
	return nil
}

// prepare builds what path operators in some directions need.
func (g *topology) prepare(needed directions) {
	if needed.has(past) {
		g.reach.watched()
	}
	if needed != 0 && g.blocks == nil {
		g.buildBlocks()
	}
	for _, d := range []direction{future, past} {
		if needed.has(d) {
			g.blocks.tree(d, g.meter)
		}
	}
}

func (g *topology) adopt(from *topology) {
	g.reach.isReached = from.reach.isReached
	if from.blocks != nil {
		own := *from.blocks // each may build further trees
		g.blocks = &own
	}
}

// spliced keeps the reachable nodes and the blocks up to date: see [Checker.Spliced].
func (g *topology) spliced(added []Node, loops bool) {
	g.hasSplices = true
	g.reach.spliced(added)
	if loops {
		g.track.invalidate(&g.track.readers.cycles)
	}
	if g.blocks != nil {
		g.blocks.splice(g.model, added, loops)
	}
}

// reshaped drops the blocks, and brings the reachable nodes up to date: see [Checker.Reshaped].
func (g *topology) reshaped(from []Node) bool {
	if g.blocks != nil {
		g.drops++
		g.renewAllowance()
	}
	g.blocks = nil
	g.track.invalidate(&g.track.readers.futurePaths)
	mayMatter := g.reach.reshaped(from)
	if mayMatter {
		g.track.invalidate(&g.track.readers.pastPaths)
	}
	return mayMatter
}
