package ctl

import "slices"

// Most changes to a list cannot hurt what was concluded from it. A path that succeeded still does, unless its goal
// changes or a new node blocks it; losing a goal cannot make one succeed; and a proposal need only grow if a node
// offers something. So such a conclusion rests on a guard: a cell that, when a topic is touched at a node, looks at
// that node before it goes stale.

// A guard goes stale if its formula, which reads labels alone, may come to have the feared value.
type guard struct {
	f      *Formula
	values []any // of f.free
	feared bool
	grace  int32 // how many more changes it may let pass
	// over, if set, is the solution that the guard is about, in place of a formula: see [Checker.failsBeyond].
	over *instance
}

// graceOf bounds the changes that a guard lets pass by about the cost of working its instance out again. So many
// guards on one topic cannot make each change dear, nor can a large support be solved anew after every few.
func graceOf(in *instance) int32 { return max(in.stake, 64) }

// newGuard returns a guard's cell, or none if f reads more than labels or nothing is tracked.
func (c *Checker) newGuard(in *instance, f *Formula, feared bool, env Env) Job {
	if c.onStale == nil || !f.local {
		return 0
	}
	if len(c.guarded) < len(f.free) {
		c.guarded = make([]any, len(f.free)+min(int(c.guards.count), pageSize))
	}
	values := c.guarded[:len(f.free)]
	for i, v := range f.free {
		values[i] = env[v.Slot]
	}
	c.guarded = c.guarded[len(values):]
	return c.newCell(guardOwner, c.guards.add(guard{f: f, values: values, feared: feared, grace: graceOf(in)}))
}

// watchList is Watch for the topic of a list.
func (w *watchers) watchList(t Topic) {
	if w.current == 0 || w.cell(w.current).owner != guardOwner {
		w.Watch(t)
		return
	}
	w.watchItem(&w.guardsByTopic, int(t))
}

// TopicChangedAt reports that a topic has changed because the label of n has, and for no other reason.
func (c *Checker) TopicChangedAt(t Topic, n Node) {
	c.fireItem(c.byTopic, int(t))
	if int(t) >= len(c.guardsByTopic) {
		return
	}
	outer, at := c.current, c.guardsByTopic[t]
	for c.guardsByTopic[t] = 0; at != 0; {
		l := *c.links.at(at)
		switch c.current = l.cell; {
		case c.IsStale(l.cell):
		case c.spares(c.guards.at(c.cell(l.cell).node), n):
			c.links.at(at).next, c.guardsByTopic[t] = c.guardsByTopic[t], at
		default:
			c.links.at(at).next = 0
			c.fire(&at)
		}
		at = l.next
	}
	c.current = outer
}

func (c *Checker) spares(g *guard, n Node) bool {
	if g.grace--; g.grace < 0 {
		return false
	}
	if g.over != nil {
		return c.failsBeyond(g.over, n)
	}
	env := c.guardEnv[:]
	for i, v := range g.f.free {
		env[v.Slot] = g.values[i]
	}
	if !g.feared {
		return c.holds(g.f, n, env)
	}
	rows := c.NewRows(g.f.free)
	defer c.rows.put(rows)
	c.propose(g.f, n, env, rows)
	return rows.count == 0
}

// failsBeyond reports whether the failures of a solution would stand if n let every path through: n is not among
// them, or all its neighbours are. So taking away a dead assignment leaves its variable's liveness as it was.
func (c *Checker) failsBeyond(in *instance, n Node) bool {
	if in.tree == nil {
		return false
	}
	if v, _ := in.tree.lookup(in.steps, n); v != no {
		return v == yes
	}
	// A change is under way, so nothing may be asked that the checker would keep, such as what the entry reaches.
	neighbours := c.model.Succs
	if in.tree.direction == past {
		neighbours = c.model.Preds
	}
	base := len(c.arcs)
	c.arcs = neighbours(n, c.arcs)
	arcs := c.arcs[base:]
	defer c.pop(arcs)
	c.work += int64(len(arcs))
	return len(arcs) > 0 && !slices.ContainsFunc(arcs, func(arc Arc) bool {
		v, _ := in.tree.lookup(in.steps, arc.Node)
		return v != no
	})
}

// guardPaths gives an until the guards that it lacks, if it can have any. Its successes fear a new node that blocks
// a path. Its failures fear a new goal, and a change to a node that blocks the way to a success.
func (c *Checker) guardPaths(f *Formula, in *instance, env Env) {
	if f.op == EG || !f.goal().local || !f.hold().local || c.onStale == nil {
		return
	}
	outer := c.current
	if in.successes == 0 || c.IsStale(in.successes) {
		in.successes = c.newGuard(in, f.hold(), false, env)
		c.current = in.successes
		c.watchSupport(f.goal(), env, func(Topic) {}) // its predicates may watch more than their lists
		c.watchSupport(f.hold(), env, c.watchList)
		c.watchShape(f)
	}
	if in.failures == 0 || c.IsStale(in.failures) {
		blocks := c.newCell(guardOwner, c.guards.add(guard{over: in, grace: graceOf(in)}))
		c.current = blocks
		c.watchSupport(f.hold(), env, c.watchList)
		in.failures = c.newGuard(in, f.goal(), true, env)
		c.current = in.failures
		c.relyOn(blocks)
		c.watchSupport(f.goal(), env, c.watchList)
		c.watchShape(f)
	}
	c.current = outer
}

// watchSupport hands on the topics of the support of f, and watches the nodes of the lists that have none.
func (c *Checker) watchSupport(f *Formula, env Env, watch func(Topic)) {
	base := len(c.lists)
	c.support(f, env, 0)
	for _, list := range c.lists[base:] {
		for i := 0; list.Topic == NoTopic && i < len(list.Nodes); i++ {
			c.WatchNode(list.Nodes[i])
		}
		if list.single != 0 {
			c.WatchNode(list.single - 1)
		}
		if list.Topic != NoTopic {
			watch(list.Topic)
		}
	}
	c.lists = c.lists[:base]
}
