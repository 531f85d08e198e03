package ctl

import "math"

// An untilSolver decides EU, ES and EG. Each asks for a path that keeps to an invariant: as far as a goal, or for EG
// for ever. Under one binding there are three methods:
//
//   - a walk from the node in question, cheap when the answer is near, or when it can jump there (until_jump.go);
//   - the least fixed point, spread from the goals (cover.go), cheap when the formula holds at few nodes;
//   - a sparse solution (sparse.go), cheap when few nodes matter, however far apart they lie.
//
// The last two answer for all nodes at once. Nobody knows beforehand which is cheapest, so they take turns in rounds.
// Each round gives each method a quota of steps, twice that of the round before. A binding therefore costs a small
// multiple of its cheapest method.
type untilSolver struct {
	model    Model
	meter    *meter
	track    *tracker
	tune     *tuning
	graph    *topology
	cache    *cache
	eval     *evaluator
	supports *supportFinder
	covers   *coverFinder
	guards   *guardTable

	lists  *listSearcher
	bounds *boundaryFinder

	sparse sparseSolver
}

func (u *untilSolver) holds(f *Formula, n Node, env Env) bool {
	if f.op == ES && !u.graph.reach.has(n) {
		return false
	}
	if f.op == ES && f.invariant().op == True && f.goal().op == atEntry {
		return true
	}
	in := u.cache.instance(f, answers, env)
	if f.op == ES && in.pathTries < maxPathTries && !in.begun {
		in.pathTries++
		if holds, _ := u.holdsOnShortestPath(f, n, env, u.tune.tinySupport); holds {
			return true
		}
	}
	for {
		v := u.known(in, n)
		if v == unknown && in.begun {
			v = u.walk(f, in, n, env)
		}
		if v != unknown {
			return v == yes
		}
		u.nextRound(f, in, n, env)
	}
}

// known returns what has been worked out for n, and makes the answer being computed rest on the narrowest cell that
// vouches for it: a guard, the node's own cell, or the instance's.
func (u *untilSolver) known(in *instance, n Node) verdict {
	v := unknown
	if in.tree != nil {
		var goal Node
		v, goal = in.tree.lookup(in.solution, n)
		switch {
		case in.failuresOnly && (v == yes || u.track.IsStale(in.failures)):
			v = unknown
		case v == yes && in.successes != noCell:
			u.track.watchCell(in.successes)
			u.track.WatchNode(goal)
			return yes
		case v == no && in.failures != noCell:
			u.track.watchCell(in.failures)
			return no
		}
	}
	if v == unknown && in.more != nil {
		switch e := in.more.get(n); {
		case e.verdict() == pending:
			return pending
		case e.cell() == noCell:
			v = e.verdict()
		case !u.track.IsStale(e.cell()):
			u.track.watchCell(e.cell())
			return e.verdict()
		}
		if v == unknown && in.more.isComplete {
			v = no
		}
	}
	if v != unknown {
		u.track.watchCell(in.cell)
	}
	return v
}

// nextRound doubles the quota, tries the methods that answer for all nodes, and gives the walks new credit.
// In the first round it tries only a small sparse solution, since a short walk will often do.
func (u *untilSolver) nextRound(f *Formula, in *instance, n Node, env Env) {
	outer := u.track.enter(&in.cell)
	base, isFirst := u.supports.base(), !in.begun
	isSparse := u.supports.pushOperands(f, env, int(in.quota))
	size := u.supports.sizeFrom(base)
	in.begun = true
	in.quota = int32(min(max(2*int(in.quota), 2*min(size, u.tune.smallSupport), u.tune.freeSteps, 1), math.MaxInt32))
	in.credit = in.quota

	solved := false
	if isSparse && (!isFirst && 2*size <= int(in.quota) || size <= u.tune.smallSupport) {
		if u.graph.blocks.canAnswer(f, n) || u.graph.allowance <= 0 {
			support := u.graph.newSet()
			u.supports.collect(base, support)
			solved = u.solveSparsely(f, in, support, n, env, 4*int(in.quota))
			u.graph.sets.put(support)
		}
	}
	if isSparse && !solved && (!isFirst || size <= u.tune.smallSupport) {
		u.graph.allowance -= int(in.quota)
	}
	u.supports.popTo(base)
	if !solved && !isFirst && f.op != EG && f.invariant().paths|f.goal().paths != 0 {
		solved = u.solveAtBoundaries(f, in, n, env)
	}
	if !solved && !isFirst && f.op != EG {
		u.solveFromGoals(f, in, env)
	}
	u.track.current = outer
}

// walk looks for a path from n, and returns unknown if its credit runs out.
func (u *untilSolver) walk(f *Formula, in *instance, n Node, env Env) verdict {
	if f.op != EG && f.invariant().paths|f.goal().paths == 0 {
		limit := u.tune.freeSteps
		in.isDeep = in.isDeep || int(in.quota) > 4*u.model.Len()
		if !in.isDeep && f.invariant().labelOnly && f.goal().labelOnly {
			first := limit / 4
			if in.wasStale || u.graph.blocks == nil { // what a walk finds outlives more changes than what jumps do
				first = limit
			}
			if v, _ := u.walkBreadthFirst(f, in, n, env, first); v != unknown {
				return v
			}
			if v := u.jump(f, in, n, env); v != unknown || in.credit <= 0 && first == limit {
				return v
			}
		}
		if !in.isDeep {
			limit += int(in.credit)
		}
		v, steps := u.walkBreadthFirst(f, in, n, env, limit)
		in.credit -= int32(max(steps-u.tune.freeSteps, 0))
		u.graph.allowance -= max(steps-u.tune.freeSteps, 0)
		if v != unknown || !in.isDeep {
			return v
		}
	}
	return u.walkDepthFirst(f, in, n, env)
}

// walkBreadthFirst caches nothing, which is quickest when the answer is near. The asker watches each node on the way.
func (u *untilSolver) walkBreadthFirst(f *Formula, in *instance, n Node, env Env, limit int) (v verdict, steps int) {
	seen := u.graph.newSet()
	defer u.graph.sets.put(seen)
	seen.add(n)
	for ; steps < len(seen.order); steps++ {
		if steps > limit {
			return unknown, steps
		}
		n := seen.order[steps]
		v = u.known(in, n)
		if v == unknown {
			u.track.WatchNode(n)
			v = u.eval.status(f, n, env)
		}
		switch {
		case v == yes:
			return yes, steps
		case v == unknown && u.graph.isWiderThan(n, f.direction, 4*limit):
			return unknown, max(steps, limit)
		case v == unknown:
			u.graph.addNeighbours(n, f.direction, seen)
		}
	}
	return no, steps
}

// solveFromGoals finds every node at which an EU or an ES holds, if they are within the quota. With no slot open,
// the cover of such a formula is exact.
func (u *untilSolver) solveFromGoals(f *Formula, in *instance, env Env) {
	if found, ok := u.covers.cover(f, env, int(in.quota)); ok {
		in.details().isComplete = true
		for _, n := range found {
			in.memo().set(n, yes.with(noCell), u.model.Len())
		}
	}
}

// solveAtBoundaries solves sparsely an EU or an ES whose operands have no support, as when they are path operators
// themselves. A path that is decided at all is decided next to a boundary of the operands.
func (u *untilSolver) solveAtBoundaries(f *Formula, in *instance, n Node, env Env) bool {
	ring, limit := u.graph.newSet(), u.tune.smallSupport+4*int(in.quota)
	defer u.graph.sets.put(ring)
	return u.bounds.ring(f.args, env, limit, ring) && u.solveSparsely(f, in, ring, n, env, 4*limit)
}

// solveSparsely solves f from the nodes that can decide a path, unless their joins have more than limit inputs.
// The set is of no further use.
func (u *untilSolver) solveSparsely(f *Formula, in *instance, support *nodeSet, n Node, env Env, limit int) bool {
	deciders := support.order[:0]
	for _, n := range support.order {
		switch u.eval.status(f, n, env) {
		case yes:
			deciders = append(deciders, n)
		case no:
			deciders = append(deciders, ^n)
		}
	}
	t, s := u.graph.treeFor(f, n, deciders), &u.sparse
	if t == nil || !s.findPoints(t, deciders, u.model.Entry(), limit) {
		return false
	}
	u.meter.Spend(len(s.points))
	u.guards.onUntil(f, in, env)
	s.findSegments(&t.blockTree)
	s.findGoals(t, deciders, in.successes != noCell)
	s.solveJoins(t, f.op == EG)
	in.tree, in.solution = t, s.solution(t, f.op == EG, in.solution[:0])
	in.failuresOnly = false
	u.track.watchPaths(f)
	return true
}
