package ctl

import "slices"

// An evaluator decides a formula at a node, under a binding of all its free metavariables, by recursion on the formula.
type evaluator struct {
	model    Model
	meter    *meter
	track    *tracker
	graph    *topology
	cache    *cache
	untils   *untilSolver
	planner  *planner
	supports *supportFinder
}

// holdsAt is holds for a node that is not watched yet.
func (e *evaluator) holdsAt(f *Formula, n Node, env Env) bool {
	e.track.WatchNode(n)
	return e.holds(f, n, env)
}

// holds leaves it to its caller to watch n.
func (e *evaluator) holds(f *Formula, n Node, env Env) bool {
	switch f.op {
	case Atom:
		e.meter.work++
		return f.pred.Holds(e.model, n, env)
	case Not:
		return !e.holds(f.args[0], n, env)
	case And, Or:
		decisive := f.op == Or
		for _, arg := range f.args {
			if e.holds(arg, n, env) == decisive {
				return decisive
			}
		}
		return !decisive
	case True, False:
		return f.op == True
	case atEntry:
		return n == e.model.Entry()
	case here:
		return n == e.model.NodeOf(env[f.v.Slot])
	case At:
		return e.holdsAt(f.args[0], e.model.NodeOf(env[f.v.Slot]), env)
	case Exists:
		if f.core == nil {
			return e.planner.witness(f, n, env) != nil
		}
	case somewhere:
		return e.cached(f, 0, env)
	case EX, EY:
		if f.nextDepth == 0 {
			return e.cached(f, n, env)
		}
		return e.neighbourWhere(f, n, env) != noNode
	case EU, ES, EG:
		return e.untils.holds(f, n, env)
	}
	return e.holds(f.core, n, env)
}

// mayHold is false only if f fails at n however its open slots are filled.
func (e *evaluator) mayHold(f *Formula, n Node, env Env) bool {
	if f.open(env) == 0 {
		return e.holds(f, n, env)
	}
	return f.op != And || !slices.ContainsFunc(f.args, func(arg *Formula) bool { return !e.mayHold(arg, n, env) })
}

// status says whether a path for an EU, ES or EG that has come to n has succeeded, has failed, or (unknown) goes on.
func (e *evaluator) status(f *Formula, n Node, env Env) verdict {
	switch {
	case f.op != EG && e.holds(f.goal(), n, env):
		return yes
	case e.holds(f.invariant(), n, env):
		return unknown
	}
	return no
}

// neighbourWhere returns a neighbour of n that makes an EX or an EY true, or noNode.
func (e *evaluator) neighbourWhere(f *Formula, n Node, env Env) Node {
	found, arcs := noNode, e.graph.push(n, f.direction)
	e.track.WatchNode(n)
	for _, arc := range arcs {
		if !arc.isOf(f.edge) {
			continue
		}
		e.track.watchFor(f.args[0], arc.Node)
		if e.holds(f.args[0], arc.Node, env) {
			found = arc.Node
			break
		}
	}
	e.graph.pop(arcs)
	return found
}

// cached answers an EX, an EY or a somewhere once for each binding and node.
func (e *evaluator) cached(f *Formula, n Node, env Env) bool {
	in := e.cache.instance(f, answers, env)
	outer := e.track.enter(&in.cell)
	v := in.memo().get(n).verdict()
	if v == unknown {
		if f.op == somewhere {
			v = verdictOf(e.supports.scanCandidates(f.args[0], env, func(m Node) bool { return e.holds(f.args[0], m, env) }))
		} else {
			v = verdictOf(e.neighbourWhere(f, n, env) != noNode)
		}
		in.memo().set(n, v.with(noCell), e.model.Len())
	}
	e.track.current = outer
	e.track.watchCell(in.cell)
	return v == yes
}
