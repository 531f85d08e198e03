package ctl

import (
	"math"
	"slices"
)

// proposePath is propose for the operators that follow whole paths.
func (p *proposer) proposePath(f *Formula, n Node, env Env, out *Rows) {
	switch {
	case f.direction == past && !p.graph.reached(n):
		if f.op == AS || f.op == AH {
			out.Add(env)
		}
	case len(f.args) == 1:
		p.proposeFrom(f.args[0], n, env, out)
	case f.endless != nil && p.eval.holds(f.endless, n, env):
		out.Add(env)
	default:
		p.proposeGoals(f, n, env, out)
	}
}

// proposeGoals proposes what makes the goal of an until true. It can ask the nodes near n, or ask all nodes and cache
// the result for each binding of the other slots. It asks nearby until that has cost as much as asking all would.
func (p *proposer) proposeGoals(f *Formula, n Node, env Env, out *Rows) {
	goal := f.goal()
	in := p.cache.instance(goal, proposals, env)
	if !in.begun {
		if size := p.supports.size(goal, env); size > p.tune.smallSupport {
			in.credit = int32(size)
		}
		in.begun = true
	}
	if in.more == nil {
		if in.credit > 0 {
			steps, done := p.proposeNear(f, n, env, out, p.tune.freeSteps+int(in.credit))
			in.credit -= int32(max(steps-p.tune.freeSteps, 0))
			if done {
				return
			}
		}
		p.proposeAnywhere(goal, in, env)
	}
	rows := in.more.rows
	if rows.count > fewRows { // so many that a short search may save testing them
		if _, done := p.proposeNear(f, n, env, out, 4*rows.count); done {
			return
		}
	}
	p.track.watchCell(in.cell)
	p.meter.Spend(rows.count)
	open, sources := goal.open(env), in.more.sources
	if sources == nil {
		if out.count == 0 && out.has(goal.free) {
			out.distinct = rows.count
		}
		rows.addTo(out, goal.free, open, env)
	}
	for i, source := range sources {
		if f.op != AS || p.graph.blocks.mayPass(n, source) {
			rows.load(i, goal.free, open, env)
			out.Add(env)
		}
	}
}

// proposeAnywhere caches in an instance the proposals of f at all nodes.
func (p *proposer) proposeAnywhere(f *Formula, in *instance, env Env) {
	in.cell = p.guards.onFormula(staysFalse, f, env, in)
	outer := p.track.enter(&in.cell)
	rows := p.rows.NewRows(f.free)
	var sources []Node
	p.supports.eachCandidate(f, env, func(n Node) {
		p.propose(f, n, env, rows)
		for len(sources) < min(rows.count, fewRows) {
			sources = append(sources, n)
		}
	})
	if len(sources) == rows.count {
		in.details().sources = sources
	} else {
		p.rows.distinct(rows, f.open(env))
	}
	in.details().rows = &Rows{values: slices.Clone(rows.values), count: rows.count}
	p.rows.release(rows)
	p.track.current = outer
}

// proposeNear asks the goal at the nodes near n, unless finding those takes more than limit steps.
func (p *proposer) proposeNear(f *Formula, n Node, env Env, out *Rows, limit int) (steps int, done bool) {
	seen := p.graph.newSet()
	defer p.graph.sets.put(seen)
	steps, done = p.near(f, n, env, limit, seen)
	for i := 0; done && i < len(seen.order); i++ {
		p.propose(f.goal(), seen.order[i], env, out)
	}
	return steps, done
}

// near leaves in seen.order some nodes, at one of which the goal of an until must hold if the until holds at n. For an
// E they are all that a path from n can come to within the invariant. For an A, one such path will do, if it ends.
func (p *proposer) near(f *Formula, n Node, env Env, limit int, seen *nodeSet) (steps int, done bool) {
	isAll := f.op == AU || f.op == AW || f.op == AS
	seen.startTree(n)
	for ; steps < len(seen.order) && steps <= limit; steps++ {
		n := seen.order[steps]
		p.track.WatchNode(n)
		switch goesOn := p.eval.mayHold(f.invariant(), n, env); {
		case isAll && (!goesOn || f.op == AS && n == p.model.Entry()):
			seen.keepPathTo(steps)
			return steps, true
		case goesOn:
			p.graph.addNeighbours(n, f.direction, seen)
			seen.setParents(steps)
		}
	}
	return steps, steps == len(seen.order)
}

// estimateSteps guesses how many nodes a proposal of f at n looks at, and gives up past limit.
func (p *proposer) estimateSteps(f *Formula, n Node, env Env, limit int) int {
	switch cost := f.proposalCost(f.open(env)); {
	case cost < Indexed:
		return 0
	case cost == Never:
		return math.MaxInt
	}
	switch f.op {
	case At:
		if m := env[f.v.Slot]; m != nil {
			return p.estimateSteps(f.args[0], p.model.NodeOf(m), env, limit)
		}
		return p.supports.size(f.args[0], env)
	case EU, AU, ES, AS, EW, AW:
		size := p.supports.size(f.goal(), env)
		if size > p.tune.smallSupport {
			seen := p.graph.newSet()
			defer p.graph.sets.put(seen)
			if steps, done := p.near(f, n, env, min(limit, size), seen); done {
				return steps
			}
		}
		return size
	case And:
		for _, arg := range f.args {
			limit = min(limit, p.estimateSteps(arg, n, env, limit))
		}
		return limit
	case EX, AX, EY, AY:
		if next := p.graph.firstNeighbour(n, f.direction); next != noNode {
			return p.estimateSteps(f.args[0], next, env, limit)
		}
	}
	return p.model.Len()
}
