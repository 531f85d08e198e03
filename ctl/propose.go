package ctl

import "slices"

// A proposer generates candidate bindings for the planner. The proposal of a formula at a node is a set of rows, such
// that each binding under which the formula holds there agrees with one of them. It may hold too many, since each is
// tested afterwards, and a row may leave slots open. One that binds nothing says that the formula is of no help.
type proposer struct {
	model    Model
	meter    *meter
	track    *tracker
	tune     *tuning
	rows     *rowPool
	graph    *topology
	cache    *cache
	eval     *evaluator
	planner  *planner
	supports *supportFinder
	guards   *guardTable
	lists    *listSearcher
}

// A costWhenOpen is the cost of a formula's proposal while some slots are open.
type costWhenOpen struct {
	open uint64
	cost Cost
}

// proposalCost returns Never if f cannot propose anything. It caches its results in f, which goroutines may share.
func (f *Formula) proposalCost(open uint64) Cost {
	open &= f.mask
	var known []costWhenOpen
	if costs := f.proposalCosts.Load(); costs != nil {
		known = *costs
	}
	for _, r := range known {
		if r.open == open {
			return r.cost
		}
	}
	cost := min(f.computeProposalCost(open), Never)
	more := append(slices.Clip(known), costWhenOpen{open, cost})
	f.proposalCosts.Store(&more)
	return cost
}

func (f *Formula) computeProposalCost(open uint64) Cost {
	if open == 0 {
		return Never
	}
	switch f.op {
	case Atom:
		if b, ok := f.pred.(Binder); ok {
			return b.BindCost(open)
		}
	case here:
		return Local
	case And:
		_, cost := cheapest(f.args, open, f.closedParts(open), 0)
		return cost
	case Or:
		worst := Local
		for _, arg := range f.args {
			if arg.mask&open != 0 {
				worst = max(worst, arg.proposalCost(open))
			}
		}
		return worst
	case Exists:
		return f.args[0].proposalCost(open|1<<f.v.Slot) + Local
	case At:
		if open&(1<<f.v.Slot) != 0 {
			return f.args[0].searchCost(open) + Walk
		}
		return f.args[0].proposalCost(open)
	case EX, AX, EY, AY, EG, AG, EH, AH:
		return f.args[0].proposalCost(open) + Local
	case EU, AU, ES, AS, EW, AW:
		if f.goal().proposalCost(open) < Never && (f.endless == nil || f.endless.mask&open == 0) {
			return f.goal().searchCost(open)
		}
	}
	return Never
}

// closedParts returns the operands that have no open slot.
func (f *Formula) closedParts(open uint64) (parts uint64) {
	for i, arg := range f.args {
		if arg.mask&open == 0 {
			parts |= 1 << i
		}
	}
	return parts
}

// searchCost is that of finding the nodes at which f may hold.
func (f *Formula) searchCost(open uint64) Cost {
	if f.mask&^open != 0 {
		return Indexed
	}
	return Scan
}

// propose adds the proposal of f at n to out, and leaves env as it was.
func (p *proposer) propose(f *Formula, n Node, env Env, out *Rows) {
	open := f.open(env)
	switch {
	case open == 0:
		if p.eval.holds(f, n, env) {
			out.Add(env)
		}
		return
	case f.op != And && f.op != Or && f.proposalCost(open) == Never:
		out.Add(env)
		return
	}
	switch f.op {
	case Atom:
		f.pred.(Binder).Bind(p.model, n, env, out)
	case here:
		env[f.v.Slot] = p.model.NodeValue(n)
		out.Add(env)
	case And:
		p.planner.extend(&search{f: f, vars: f.free, n: n, env: env, out: out, goal: partialRows, wanted: open}, 0, 0)
	case Or:
		for _, arg := range f.args {
			p.propose(arg, n, env, out)
		}
	case Exists:
		p.proposeExists(f, n, env, open, out)
	case At:
		p.proposeAt(f, env, out)
	case EX, AX, EY, AY:
		p.proposeNext(f, n, env, out)
	default:
		p.proposePath(f, n, env, out)
	}
	Unbind(env, open)
}

// proposeExists keeps the quantified variable out of out, which may use its slot for another.
func (p *proposer) proposeExists(f *Formula, n Node, env Env, open uint64, out *Rows) {
	saved, rows := env[f.v.Slot], p.rows.NewRows(f.free)
	env[f.v.Slot] = nil
	p.planner.extend(&search{f: f.args[0], vars: f.scope, n: n, env: env, out: rows, goal: partialRows, wanted: open}, 0, 0)
	env[f.v.Slot] = saved
	rows.addTo(out, f.free, open, env)
	p.rows.release(rows)
}

// proposeFrom is propose for a node that is not watched yet.
func (p *proposer) proposeFrom(f *Formula, n Node, env Env, out *Rows) {
	p.track.WatchNode(n)
	p.propose(f, n, env, out)
}

func (p *proposer) proposeAt(f *Formula, env Env, out *Rows) {
	if m := env[f.v.Slot]; m != nil {
		p.proposeFrom(f.args[0], p.model.NodeOf(m), env, out)
		return
	}
	scan := func(out *Rows) {
		p.supports.eachCandidate(f.args[0], env, func(m Node) {
			env[f.v.Slot] = p.model.NodeValue(m)
			p.proposeFrom(f.args[0], m, env, out)
		})
		env[f.v.Slot] = nil
	}
	if p.supports.size(f.args[0], env) <= p.tune.freeSteps {
		scan(out)
		return
	}
	in := p.cache.instance(f, placements, env)
	if in.more == nil {
		p.keepRows(f, in, env, scan)
	}
	p.addKept(f, in, env, out)
}

// keepRows caches in an instance the distinct rows that some work proposes for f.
func (p *proposer) keepRows(f *Formula, in *instance, env Env, work func(out *Rows)) {
	outer := p.track.enter(&in.cell)
	rows := p.rows.NewRows(f.free)
	work(rows)
	p.rows.distinct(rows, f.open(env))
	in.details().rows = &Rows{values: slices.Clone(rows.values), count: rows.count}
	p.rows.release(rows)
	p.track.current = outer
}

// addKept adds the rows of keepRows to out.
func (p *proposer) addKept(f *Formula, in *instance, env Env, out *Rows) {
	rows := in.more.rows
	p.track.watchCell(in.cell)
	p.meter.Spend(rows.count)
	if out.count == 0 && out.has(f.free) {
		out.distinct = rows.count
	}
	rows.addTo(out, f.free, f.open(env), env)
}

// proposeNext asks each neighbour for EX and EY. For AX and AY any one will do, and if there is none they hold.
func (p *proposer) proposeNext(f *Formula, n Node, env Env, out *Rows) {
	isAll, asked := f.op == AX || f.op == AY, false
	p.track.WatchNode(n)
	arcs := p.graph.push(n, f.direction)
	for _, arc := range arcs {
		if arc.isOf(f.edge) && (!isAll || !asked) {
			p.track.watchFor(f.args[0], arc.Node)
			p.propose(f.args[0], arc.Node, env, out)
			asked = true
		}
	}
	p.graph.pop(arcs)
	if isAll && !asked {
		out.Add(env)
	}
}
