package ctl

import "slices"

// A planner binds metavariables by generate and test, as a database orders a join. Of a conjunction's parts it always
// takes the cheapest: it tests one whose slots are all bound, or has the proposer generate values for one that has
// open slots. Only when no part can do either does it try every value of a domain.
//
// A set of parts is a uint64 with a bit for each.
type planner struct {
	model    Model
	meter    *meter
	tune     *tuning
	rows     *rowPool
	eval     *evaluator
	proposer *proposer
}

// A searchGoal says when a search has done enough.
type searchGoal uint8

const (
	allRows searchGoal = iota
	anyRow
	partialRows // a proposal: rows that are bound as far as cheap parts can, and are to be tested later
)

// A search looks for the bindings of vars under which f holds at n, and adds them to out.
type search struct {
	f    *Formula
	vars []Var
	n    Node
	env  Env
	out  *Rows
	goal searchGoal
	// wanted, for partialRows, holds the slots that the caller hopes to have bound.
	wanted uint64
}

// solve is [Checker.Solve].
func (p *planner) solve(f *Formula, vars []Var, n Node, env Env, found func()) {
	if Open(vars, env) == 0 {
		if p.eval.holds(f, n, env) {
			found()
		}
		return
	}
	rows := p.rows.NewRows(vars)
	p.extend(&search{f: f, vars: vars, n: n, env: env, out: rows}, 0, 0)
	p.rows.EachRow(rows, env, found)
}

// first binds the open slots of vars as in the first solution, and reports whether there is one.
func (p *planner) first(f *Formula, vars []Var, n Node, env Env) bool {
	rows, open := p.rows.NewRows(vars), Open(vars, env)
	found := p.extend(&search{f: f, vars: vars, n: n, env: env, out: rows, goal: anyRow}, 0, 0)
	if found {
		rows.load(0, vars, open, env)
	}
	p.rows.release(rows)
	return found
}

// witness returns a value that makes an Exists true, or nil.
func (p *planner) witness(f *Formula, n Node, env Env) any {
	saved := env[f.v.Slot]
	env[f.v.Slot] = nil
	p.first(f.args[0], f.scope, n, env)
	value := env[f.v.Slot]
	env[f.v.Slot] = saved
	return value
}

// guess is [Checker.Guess].
func (p *planner) guess(f *Formula, n Node, env Env) (arbitrary uint64) {
	for _, part := range f.conjuncts() {
		rows, open := p.rows.NewRows(part.free), part.open(env)
		p.proposer.propose(part, n, env, rows)
		if rows.count > 0 {
			rows.load(0, part.free, open, env)
		}
		p.rows.release(rows)
	}
	arbitrary = f.open(env)
	p.first(&Formula{op: True}, f.free, n, env)
	return arbitrary
}

func (f *Formula) conjuncts() []*Formula {
	if f.op == And {
		return f.args
	}
	return []*Formula{f}
}

// extend goes on with a search. The parts in done are known to hold, and those in tried have had their turn to
// propose since a slot was last bound. It reports whether the search should stop.
func (p *planner) extend(s *search, done, tried uint64) bool {
	p.meter.Spend(1)
	parts, open := s.f.conjuncts(), Open(s.vars, s.env)
	for {
		best, cost := cheapest(parts, open, done, tried)
		switch {
		case s.goal == partialRows && (best < 0 || cost >= Walk && open&s.wanted != s.wanted), best < 0 && open == 0:
			s.out.Add(s.env)
			return s.goal == anyRow
		case best < 0:
			return p.tryDomain(s, open, done)
		case parts[best].mask&open != 0:
			if cost >= Indexed {
				best = p.lightest(s, parts, open, done|tried, best)
			}
			return p.tryProposals(s, parts[best], open, done, tried|1<<best)
		case !p.eval.holds(parts[best], s.n, s.env):
			return false
		}
		done |= 1 << best
	}
}

// cheapest returns the part to test or to ask for proposals next, or -1.
func cheapest(parts []*Formula, open, done, tried uint64) (best int, least Cost) {
	best, least = -1, Never
	for i, part := range parts {
		cost := part.cost
		switch bit := uint64(1) << i; {
		case done&bit != 0:
			continue
		case part.mask&open == 0:
			if cost <= Local {
				return i, cost
			}
		case tried&bit != 0:
			continue
		default:
			cost = part.proposalCost(open)
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return best, least
}

// lightest improves on cheapest where proposals take a search of the graph, by estimating each search at this node.
func (p *planner) lightest(s *search, parts []*Formula, open, taken uint64, best int) int {
	var rivals uint64
	for i, part := range parts {
		if i != best && taken&(1<<i) == 0 && part.proposalCost(open) != Never {
			rivals |= 1 << i
		}
	}
	// The limit grows, so that no estimate costs much more than the lightest search.
	for limit := 2*p.tune.freeSteps + 1; rivals != 0; limit *= 8 {
		least := p.proposer.estimateSteps(parts[best], s.n, s.env, limit)
		for i, part := range parts {
			if least <= p.tune.freeSteps {
				break
			}
			if rivals&(1<<i) == 0 {
				continue
			}
			if steps := p.proposer.estimateSteps(part, s.n, s.env, min(least, limit)); steps < least {
				rivals ^= 1<<i | 1<<best
				best, least = i, steps
			}
		}
		if least < limit || limit > p.model.Len() {
			break
		}
	}
	return best
}

// tryProposals extends a search by each of the proposals of a part.
func (p *planner) tryProposals(s *search, part *Formula, open, done, tried uint64) (finished bool) {
	rows := p.rows.NewRows(part.free)
	open &= part.mask
	p.proposer.propose(part, s.n, s.env, rows)
	p.rows.distinct(rows, open)
	for i := 0; i < rows.count && !finished; i++ {
		if boundAny := rows.load(i, part.free, open, s.env); boundAny {
			finished = p.extend(s, done, 0)
		} else {
			finished = p.extend(s, done, tried)
		}
	}
	Unbind(s.env, open)
	p.rows.release(rows)
	return finished
}

// tryDomain extends a search by each value of one open metavariable, if possible not one that a predicate computes.
func (p *planner) tryDomain(s *search, open, done uint64) bool {
	if open&^s.f.computes != 0 {
		open &^= s.f.computes
	}
	v := s.vars[slices.IndexFunc(s.vars, func(v Var) bool { return open&(1<<v.Slot) != 0 })]
	defer Unbind(s.env, 1<<v.Slot)
	for _, value := range p.model.Domain(v.Sort) {
		s.env[v.Slot] = value
		if p.extend(s, done, 0) {
			return true
		}
	}
	return false
}
