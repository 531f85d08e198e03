package ctl

import (
	"math"
	"slices"
)

// A cover of a formula is a set of nodes that includes all at which it holds. Unlike a support it follows paths,
// so it costs as much as it holds.

// Everywhere calls found for each node and each binding of the open slots of vars under which f holds there,
// in no particular order.
func (c *Checker) Everywhere(f *Formula, vars []Var, env Env, found func(n Node)) {
	open := Open(vars, env)
	if open&(open-1) == 0 && open&f.computes == 0 && f.proposalCost(open) >= Walk {
		// Take the values of the one open metavariable in turn, so that the work follows the size of the answer.
		for _, v := range vars {
			if open == 1<<v.Slot && c.byValue(f, v, env, found) {
				return
			}
		}
	}
	for _, n := range c.Candidates(f, env) {
		c.Solve(f, vars, n, env, func() { found(n) })
	}
}

// byValue reports false, having found nothing, if f has no cover.
func (c *Checker) byValue(f *Formula, v Var, env Env, found func(n Node)) bool {
	defer Unbind(env, 1<<v.Slot)
	for i, value := range c.model.Domain(v.Sort) {
		if env[v.Slot] = value; i == 0 {
			if _, ok := c.cover(f, env, math.MaxInt); !ok {
				return false
			}
		}
		for _, n := range c.Candidates(f, env) {
			if c.Holds(f, n, env) {
				found(n)
			}
		}
	}
	return true
}

// Candidates returns distinct nodes that include all at which f can hold, however its open slots are filled.
func (c *Checker) Candidates(f *Formula, env Env) []Node {
	nodes, ok := c.cover(f, env, math.MaxInt)
	if !ok {
		c.eachCandidate(f, env, func(n Node) { nodes = append(nodes, n) })
	}
	return nodes
}

// cover fails if it finds none of about limit nodes or fewer.
func (c *Checker) cover(f *Formula, env Env, limit int) (nodes []Node, ok bool) {
	set, base := c.newVisit(), len(c.lists)
	defer c.visits.put(set)
	isRare := c.rare(f, env)
	size := sizeOf(c.lists[base:])
	if isRare = isRare && size <= limit; isRare {
		limit = size
	}
	switch {
	case (!isRare || size > c.tune.smallSupport) && c.coverByParts(f, env, limit, set):
		c.lists = c.lists[:base]
	case isRare:
		set.order = set.order[:0]
		c.collect(base, set)
	default:
		c.lists = c.lists[:base]
		return nil, false
	}
	return slices.Clone(set.order), true
}

func (c *Checker) coverByParts(f *Formula, env Env, limit int, set *visit) bool {
	var nodes []Node
	ok := false
	switch f.op {
	case And:
		return c.coverOfSmallest(f.args, env, limit, set)
	case Or:
		for _, arg := range f.args {
			if nodes, ok = c.cover(arg, env, limit); !ok {
				return false
			}
			set.addAll(nodes)
		}
	case EX, EY, AX, AY:
		if f.edge == AnyEdge || f.op == EX || f.op == EY {
			nodes, ok = c.cover(f.args[0], env, limit)
			c.lists = append(c.lists, List{Nodes: nodes, Topic: NoTopic, shifted: true, shift: f.direction()})
			c.collect(len(c.lists)-1, set)
		}
	case EU, AU, ES, AS:
		if nodes, ok = c.cover(f.goal(), env, limit); ok {
			set.addAll(nodes)
			nodes, ok = c.spread(f, set, limit, env)
			set.order = set.order[:0]
			set.addAll(nodes)
		}
	}
	if ok && (f.op == AS || f.op == AY) { // these hold where there is no past
		set.addAll(c.unreached())
		set.add(c.model.Entry())
	}
	return ok
}

// coverOfSmallest tries all the formulas with a limit that grows, until one has a cover.
func (c *Checker) coverOfSmallest(fs []*Formula, env Env, limit int, set *visit) bool {
	limit = min(limit, 4*c.model.Len())
	for stake := min(c.tune.smallSupport+1, limit); ; stake = min(8*stake, limit) {
		for _, f := range fs {
			if nodes, ok := c.cover(f, env, stake); ok {
				set.addAll(nodes)
				return true
			}
		}
		if stake == limit {
			return false
		}
	}
}

func (c *Checker) unreached() []Node {
	if c.subscribe(&c.anyNode); c.unreachable == nil {
		c.unreachable = []Node{}
		for n := range Node(c.model.Len()) {
			if c.model.Has(n) && !c.Reached(n) {
				c.unreachable = append(c.unreachable, n)
			}
		}
	}
	c.unreachable = slices.DeleteFunc(c.unreachable, func(n Node) bool { return !c.model.Has(n) })
	return c.unreachable
}

// spread returns the nodes from which a path keeps to the first side of an until as far as a goal, unless it
// must see more than limit nodes. All the goals are among those seen already.
func (c *Checker) spread(f *Formula, seen *visit, limit int, env Env) (found []Node, complete bool) {
	d := f.direction()
	for _, n := range seen.order {
		if c.WatchNode(n); (d == future || c.Reached(n)) && c.mayHold(f.goal(), n, env) {
			found = append(found, n)
		}
	}
	seen.order = seen.order[:0]
	for _, n := range found {
		seen.add(n)
	}
	for i := 0; i < len(found); i++ {
		if len(seen.order) > limit {
			return nil, false
		}
		seers := c.pushSeers(found[i], d)
		for _, arc := range seers {
			if c.WatchNode(arc.Node); seen.add(arc.Node) && c.mayHold(f.hold(), arc.Node, env) {
				found = append(found, arc.Node)
			}
		}
		c.pop(seers)
	}
	return found, true
}
