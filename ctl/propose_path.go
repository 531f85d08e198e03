package ctl

import "math"

// proposePath is propose for the operators that follow whole paths.
func (p *proposer) proposePath(f *Formula, n Node, env Env, out *Rows) {
	switch {
	case f.direction == past && !p.graph.reach.has(n):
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
			if in.wasStale { // short searches are then free, since few changes undo what they find
				steps -= p.tune.freeSteps
			}
			in.credit -= int32(max(steps, 0))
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
	} else if rows.count > 1 && f.op == AS && p.graph.blocks != nil {
		if _, done := p.proposeByJumps(f, n, env, out, 0); done {
			return
		}
	}
	p.addKept(goal, in, env, out)
}

// proposeByJumps is proposeNear for a goal that has a support, among whose nodes it jumps (listindex.go). A path ends
// where a conjunct of the invariant fails whatever the open slots hold. For an AS the shortest path alone will do.
func (p *proposer) proposeByJumps(f *Formula, n Node, env Env, out *Rows, limit int) (steps int, done bool) {
	base := p.supports.base()
	defer p.supports.popTo(base)
	if !p.graph.hasBlocksFor(n) || !p.supports.pushIf(false, f.goal(), env, 0) {
		return 0, false
	}
	goals := p.supports.base()
	for _, part := range f.invariant().conjuncts() {
		if part.labelOnly && part.open(env) == 0 {
			p.supports.pushIf(true, part, env, 0)
		}
	}
	lists, found := p.supports.lists[base:], p.graph.newSet()
	defer p.graph.sets.put(found)
	endsAt := func(m Node) bool {
		found.add(m)
		p.track.WatchNode(m)
		return !p.eval.mayHold(f.invariant(), m, env)
	}
	if f.op == AS {
		steps, done = p.lists.scanShortest(lists, n, endsAt)
	} else if tree := p.graph.treeFor(f, n, nil); tree != nil {
		var v verdict
		v, steps = p.lists.search(tree, lists, n, limit, func(m Node) verdict {
			if endsAt(m) {
				return no
			}
			return unknown
		})
		done = v == no
	}
	if !done {
		return steps, false
	}
	p.supports.watchLists(lists[:goals-base], p.track.Watch)
	p.track.watchPaths(f)
	for _, m := range found.order {
		p.propose(f.goal(), m, env, out)
	}
	return steps, true
}

// proposeAnywhere caches in an instance the proposals of f at all nodes.
func (p *proposer) proposeAnywhere(f *Formula, in *instance, env Env) {
	in.cell = p.guards.onFormula(staysFalse, f, env, in)
	p.keepRows(f, in, env, func(out *Rows) {
		p.supports.eachCandidate(f, env, func(n Node) { p.propose(f, n, env, out) })
	})
}

// proposeNear asks the goal at the nodes near n, unless finding those takes more than limit steps.
func (p *proposer) proposeNear(f *Formula, n Node, env Env, out *Rows, limit int) (steps int, done bool) {
	seen := p.graph.newSet()
	defer p.graph.sets.put(seen)
	steps, done = p.near(f, n, env, min(limit, p.tune.freeSteps), seen)
	if !done {
		jumps, jumped := p.proposeByJumps(f, n, env, out, limit/2)
		if jumped {
			return p.tune.freeSteps + jumps, true
		}
		seen.clear()
		steps, done = p.near(f, n, env, limit, seen)
		p.graph.allowance -= steps
	}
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
		case goesOn && p.graph.isWiderThan(n, f.direction, 4*limit):
			return limit, false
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
		if in := p.cache.instance(f, placements, env); in.more != nil {
			return in.more.rows.count
		}
		return p.supports.size(f.args[0], env)
	case EU, AU, ES, AS, EW, AW:
		size := p.supports.size(f.goal(), env)
		if size > p.tune.smallSupport {
			seen := p.graph.newSet()
			defer p.graph.sets.put(seen)
			canJump := size < p.model.Len() && f.goal().labelOnly
			if canJump {
				limit = min(limit, p.tune.freeSteps)
			}
			if steps, done := p.near(f, n, env, min(limit, size), seen); done || canJump {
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
