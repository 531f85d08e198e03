package ctl

import "math/bits"

// A Checker answers questions about a model during [Engine.Run]. It checks that each is well formed, and hands it to
// one of its parts.
type Checker struct {
	meter
	tracker
	rowPool

	model Model
	logic *Logic // of the formulas asked about so far
	tune  tuning

	graph    topology
	cache    cache
	eval     evaluator
	untils   untilSolver
	planner  planner
	proposer proposer
	supports supportFinder
	covers   coverFinder
	guards   guardTable
	lists    listSearcher
	bounds   boundaryFinder
}

// tuning holds the thresholds between methods. They change the speed, never an answer.
type tuning struct {
	freeSteps     int // a walk this short is not charged to its instance
	smallSupport  int // a support this small is solved without walking first
	tinySupport   int // a support this small is tried against a shortest path at once
	shortList     int // a list this short is not worth indexing
	mostUnindexed int // the nodes that a search of lists takes without an index
	// Walks may take leastAllowance steps, and one for every nodesPerStep nodes, before the basic blocks are built.
	leastAllowance, nodesPerStep int
}

func newChecker(m Model, poll func(work int64) error) *Checker {
	c := &Checker{model: m, meter: meter{poll: poll}}
	c.tune = tuning{freeSteps: 16, smallSupport: 128, tinySupport: 32, shortList: 8, mostUnindexed: 128, leastAllowance: 256, nodesPerStep: 16}
	work, track, tune, rows := &c.meter, &c.tracker, &c.tune, &c.rowPool
	c.graph = topology{model: m, meter: work, track: track, tune: tune}
	c.graph.reach = reachability{model: m, meter: work, track: track}
	c.cache = cache{model: m, track: track, tune: tune}
	c.rowPool = rowPool{meter: work, cache: &c.cache}
	c.eval = evaluator{m, work, track, &c.graph, &c.cache, &c.untils, &c.planner, &c.supports}
	c.untils = untilSolver{m, work, track, tune, &c.graph, &c.cache, &c.eval, &c.supports, &c.covers, &c.guards, &c.lists, &c.bounds, sparseSolver{}}
	c.planner = planner{m, work, tune, rows, &c.eval, &c.proposer}
	c.proposer = proposer{m, work, track, tune, rows, &c.graph, &c.cache, &c.eval, &c.planner, &c.supports, &c.guards, &c.lists}
	c.supports = supportFinder{m, work, track, &c.graph, &c.eval, &c.covers, nil}
	c.covers = coverFinder{m, track, tune, &c.graph, &c.eval, &c.supports, &c.bounds}
	c.guards = guardTable{track: track, rows: rows, graph: &c.graph, eval: &c.eval, proposer: &c.proposer, supports: &c.supports}
	c.lists = listSearcher{model: m, meter: work, tune: tune, graph: &c.graph}
	c.bounds = boundaryFinder{model: m, meter: work, track: track, graph: &c.graph, supports: &c.supports}
	c.graph.renewAllowance()
	return c
}

// checkFormula stops the run unless f is well formed and comes from the same Logic as all before it.
func (c *Checker) checkFormula(f *Formula) {
	switch {
	case f != nil && f.err != nil:
		stop(f.err)
	case f == nil || f.logic == nil:
		stop(misuse("a formula must be made by a Logic"))
	case c.logic == nil:
		c.logic = f.logic
	case c.logic != f.logic:
		stop(misuse("`%v` comes from another Logic than the formulas before it", f))
	}
}

// checkBinding is checkFormula, and stops the run unless each metavariable of f is bound by env or in mayBeOpen.
func (c *Checker) checkBinding(f *Formula, env Env, mayBeOpen uint64) {
	c.checkFormula(f)
	if len(env) < f.slots {
		stop(misuse("`%v` needs an Env of length %d, not %d", f, f.slots, len(env)))
	}
	if f.mask&^mayBeOpen == 0 {
		return
	}
	if unbound := f.open(env) &^ mayBeOpen; unbound != 0 {
		stop(misuse("%v is not bound in `%v`", Var{Slot: bits.TrailingZeros64(unbound)}, f))
	}
}

const allSlots = ^uint64(0)

// slotsOf returns the slots of vars, and stops the run if env lacks one.
func slotsOf(vars []Var, env Env) (slots uint64) {
	for _, v := range vars {
		if v.Slot < 0 || v.Slot >= min(len(env), MaxSlots) {
			stop(misuse("the Env has no slot for %v", v))
		}
		slots |= 1 << v.Slot
	}
	return slots
}

func (c *Checker) checkNode(n Node) {
	if n < 0 || int(n) >= c.model.Len() {
		stop(misuse("the graph has no node %d", n))
	}
}

// admit checks a question about f at n, and notes that its answer reads n.
func (c *Checker) admit(f *Formula, n Node, env Env, mayBeOpen uint64) {
	c.checkBinding(f, env, mayBeOpen)
	c.checkNode(n)
	c.WatchNode(n)
}

// Holds reports whether f holds at n. All of its free metavariables must be bound.
func (c *Checker) Holds(f *Formula, n Node, env Env) bool {
	c.admit(f, n, env, 0)
	return c.eval.holds(f, n, env)
}

// Solve calls found once for each way of binding the open slots of vars so that f holds at n, with env so bound.
// vars includes the open metavariables of f.
func (c *Checker) Solve(f *Formula, vars []Var, n Node, env Env, found func()) {
	c.admit(f, n, env, slotsOf(vars, env))
	c.planner.solve(f, vars, n, env, found)
}

// Example binds the open slots of f in some way that makes it hold at n, and reports whether there is one.
func (c *Checker) Example(f *Formula, n Node, env Env) bool {
	c.admit(f, n, env, allSlots)
	return c.planner.first(f, f.free, n, env)
}

// Guess binds the open slots of f to the first values that its parts propose at n, and the rest to any values at all.
// It returns the slots of the rest. They stay open if a domain is empty.
func (c *Checker) Guess(f *Formula, n Node, env Env) (arbitrary uint64) {
	c.admit(f, n, env, allSlots)
	return c.planner.guess(f, n, env)
}

// Everywhere calls found for each node and each binding of the open slots of vars under which f holds there,
// in no particular order.
func (c *Checker) Everywhere(f *Formula, vars []Var, env Env, found func(n Node)) {
	c.checkBinding(f, env, slotsOf(vars, env))
	open := Open(vars, env)
	if open&f.computes == 0 && f.proposalCost(open) >= Walk {
		for _, v := range vars {
			if open == 1<<v.Slot && c.covers.byValue(f, v, env, found) {
				return
			}
		}
	}
	for _, n := range c.covers.candidates(f, env) {
		c.WatchNode(n)
		c.planner.solve(f, vars, n, env, func() { found(n) })
	}
}

// Candidates returns distinct nodes that include all at which f can hold, however its open slots are filled.
func (c *Checker) Candidates(f *Formula, env Env) []Node {
	c.checkBinding(f, env, allSlots)
	return c.covers.candidates(f, env)
}

// Trace returns a shortest path that accounts for the value of f at n. Where no single path can, as when an E fails,
// the trace ends. All of the free metavariables of f must be bound.
func (c *Checker) Trace(f *Formula, n Node, env Env) Trace {
	c.admit(f, n, env, 0)
	return trace(&c.eval, f, n, env)
}

// Reached reports whether a path leads from the entry to n.
func (c *Checker) Reached(n Node) bool {
	c.checkNode(n)
	return c.graph.reach.has(n)
}

// Prepare builds now the trees that questions about f would build as they went, for [Engine.Adopt].
func (c *Checker) Prepare(f *Formula) {
	c.checkFormula(f)
	c.graph.prepare(f.paths)
}
