package ctl

import (
	"math"
	"slices"
)

// A coverFinder computes covers. A cover of a formula is a set of nodes that includes all at which it holds. Unlike a
// support, it is also found for path operators, by following paths back from their goals. So it costs as many steps as
// it has nodes, and each search for one has a limit.
type coverFinder struct {
	model    Model
	track    *tracker
	tune     *tuning
	graph    *topology
	eval     *evaluator
	supports *supportFinder
	bounds   *boundaryFinder
}

// candidates returns a cover of f, of whatever size.
func (c *coverFinder) candidates(f *Formula, env Env) []Node {
	nodes, ok := c.cover(f, env, math.MaxInt)
	if !ok {
		c.supports.eachCandidate(f, env, func(n Node) { nodes = append(nodes, n) })
	}
	return nodes
}

// byValue calls found at each node where f holds, for each value of its one open metavariable in turn. The work then
// follows the size of the answer. It reports false, having found nothing, if f has no cover.
func (c *coverFinder) byValue(f *Formula, v Var, env Env, found func(n Node)) bool {
	defer Unbind(env, 1<<v.Slot)
	for i, value := range c.model.Domain(v.Sort) {
		env[v.Slot] = value
		if i == 0 {
			if _, ok := c.cover(f, env, math.MaxInt); !ok {
				return false
			}
		}
		for _, n := range c.candidates(f, env) {
			if c.eval.holdsAt(f, n, env) {
				found(n)
			}
		}
	}
	return true
}

// cover fails if it finds none of about limit nodes or fewer. It takes the support of f if that is small, or if
// the operands of f give nothing smaller.
func (c *coverFinder) cover(f *Formula, env Env, limit int) (nodes []Node, ok bool) {
	set, base := c.graph.newSet(), c.supports.base()
	defer c.graph.sets.put(set)
	defer c.supports.popTo(base)
	hasSupport := c.supports.pushIf(false, f, env, 0)
	size := c.supports.sizeFrom(base)
	hasSupport = hasSupport && size <= limit
	if hasSupport {
		limit = size
	}
	switch {
	case (!hasSupport || size > c.tune.smallSupport) && c.fromOperands(f, env, limit, set):
	case hasSupport:
		set.clear()
		c.supports.collect(base, set)
	default:
		return nil, false
	}
	return slices.Clone(set.order), true
}

// fromOperands fills an empty set with a cover of f that it makes from those of its operands.
func (c *coverFinder) fromOperands(f *Formula, env Env, limit int, set *nodeSet) (ok bool) {
	switch f.op {
	case And:
		return c.ofSmallest(f, env, limit, set)
	case Or:
		for _, arg := range f.args {
			if !c.addCover(arg, env, limit, set) {
				return false
			}
		}
		return true
	case EX, EY, AX, AY:
		if f.edge == AnyEdge || f.op == EX || f.op == EY {
			var nodes []Node
			nodes, ok = c.cover(f.args[0], env, limit)
			base := c.supports.base()
			c.supports.lists = append(c.supports.lists, List{Nodes: nodes, isShifted: true, shift: f.direction})
			ok = ok && c.supports.sizeFrom(base) <= limit
			if ok {
				c.supports.collect(base, set)
			}
			c.supports.popTo(base)
		}
	case EU, AU, ES, AS:
		ok = c.addCover(f.goal(), env, limit, set) && c.spread(f, env, limit, set)
	}
	if ok && (f.op == AS || f.op == AY) { // these hold where there is no past
		set.addAll(c.graph.reach.others())
		set.add(c.model.Entry())
	}
	return ok
}

func (c *coverFinder) addCover(f *Formula, env Env, limit int, set *nodeSet) bool {
	nodes, ok := c.cover(f, env, limit)
	set.addAll(nodes)
	return ok
}

// ofSmallest tries the operands of an And, and then all of them together, with a limit that grows, until it has a cover.
func (c *coverFinder) ofSmallest(and *Formula, env Env, limit int, set *nodeSet) bool {
	limit = min(limit, 4*c.model.Len())
	for quota := min(c.tune.smallSupport+1, limit); ; quota = min(8*quota, limit) {
		for _, f := range and.args {
			if c.addCover(f, env, quota, set) {
				return true
			}
		}
		if and.paths != 0 && c.fromRing(and, env, quota, set) {
			return true
		}
		if quota == limit {
			return false
		}
	}
}

// fromRing fills an empty set with the nodes at which the bound operands of an And all hold, by spreading from their
// ring. Each operand may hold over a long range, and the And only where two such ranges meet.
func (c *coverFinder) fromRing(and *Formula, env Env, limit int, set *nodeSet) bool {
	var parts []*Formula
	for _, part := range and.args {
		if part.open(env) == 0 && part.paths != 0 {
			parts = append(parts, part)
		}
	}
	seen := c.graph.newSet()
	defer c.graph.sets.put(seen)
	set.clear()
	if len(parts) < 2 || !c.bounds.ring(parts, env, limit, seen) {
		return false
	}
	for i := 0; i < len(seen.order) && len(seen.order) <= 2*limit; i++ {
		n := seen.order[i]
		if !slices.ContainsFunc(parts, func(part *Formula) bool { return !c.eval.holdsAt(part, n, env) }) {
			if c.graph.isWiderThan(n, past, limit) {
				set.clear()
				return false
			}
			set.add(n)
			c.graph.addNeighbours(n, future, seen)
			c.graph.addNeighbours(n, past, seen)
		}
	}
	if len(seen.order) > 2*limit {
		set.clear()
		return false
	}
	return true
}

// spread turns a cover of the goal of an until into the nodes from which a path keeps to its invariant as far as a
// goal. It fails if it must look at more than limit nodes.
func (c *coverFinder) spread(f *Formula, env Env, limit int, set *nodeSet) bool {
	var found []Node
	for _, n := range set.order {
		c.track.WatchNode(n)
		if (f.direction == future || c.graph.reach.has(n)) && c.eval.mayHold(f.goal(), n, env) {
			found = append(found, n)
		}
	}
	set.clear() // during the search, it holds the nodes that have been looked at
	set.addAll(found)
	for i := 0; i < len(found); i++ {
		if len(set.order) > limit || c.graph.isWiderThan(found[i], f.direction.reversed(), limit) {
			return false
		}
		arcs := c.graph.pushInverse(found[i], f.direction)
		for _, arc := range arcs {
			c.track.WatchNode(arc.Node)
			if set.add(arc.Node) && c.mayGoOn(f, arc.Node, env) {
				found = append(found, arc.Node)
			}
		}
		c.graph.pop(arcs)
	}
	set.clear()
	set.addAll(found)
	return true
}

// mayGoOn is false only if an until fails at n, where its goal does, although it may hold at a neighbour. An A formula
// needs all the neighbours, so where there are several it is asked itself.
func (c *coverFinder) mayGoOn(f *Formula, n Node, env Env) bool {
	if !c.eval.mayHold(f.invariant(), n, env) {
		return false
	}
	return f.core == nil || f.open(env) != 0 || !c.graph.hasSeveralNeighbours(n, f.direction) || c.eval.holds(f, n, env)
}
