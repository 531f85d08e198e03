package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/trans/syntax"
)

// run runs a strategy on the whole program, and reports whether it changed anything. Functions do not affect each
// other, so all but `once`, `then` and `or` take them one at a time.
func (r *run) run(s *syntax.Strategy) (changed bool, err error) {
	switch s.Op {
	case syntax.Then, syntax.Or:
		for _, arg := range s.Args {
			did, err := r.run(arg)
			if changed = changed || did; err != nil || changed && s.Op == syntax.Or {
				return changed, err
			}
		}
		return changed, nil
	case syntax.Once:
		for i := 0; i < len(r.models) && err == nil && !changed; i++ {
			m := r.model(i)
			err = m.check(func() { changed = m.perform(s, &m.top) })
		}
	default:
		err = r.eachModel(func(m *model) { m.perform(s, &m.top) })
	}
	before := len(r.result.Rewrites)
	for _, m := range r.models {
		if m != nil {
			r.result.Rewrites, m.rewrites = append(r.result.Rewrites, m.rewrites...), nil
		}
	}
	return len(r.result.Rewrites) > before, err
}

// perform runs a strategy on one function, and reports whether it changed anything.
func (m *model) perform(s *syntax.Strategy, in *scope) bool {
	before := m.version
	m.checker.Spend(1)
	switch s.Op {
	case syntax.Each:
		search := m.search(in, s.Rule)
		matches := search.find()
		m.rewrites = slices.Grow(m.rewrites, len(matches))
		for f := range m.inTurn(matches) {
			if search.stillHolds(f) {
				m.rewrite(f)
			}
		}
	case syntax.Once:
		for _, f := range m.search(in, s.Rule).findFirst() {
			m.rewrite(f)
		}
	case syntax.All:
		m.rewriteAll(m.search(in, s.Rule).find())
	case syntax.Then, syntax.Or:
		for _, arg := range s.Args {
			if m.perform(arg, in) && s.Op == syntax.Or {
				break
			}
		}
	case syntax.Repeat:
		m.repeat(s, in)
	case syntax.MatchIn:
		m.eachScope(s, in, func(inner *scope) { m.perform(s.Args[0], inner) })
	}
	return m.version != before
}

func (m *model) rewrite(f found) {
	if p := &m.scratch; m.prepare(f.ruleCase, f.values, p).cause == nil {
		m.carryOut(f, p, &batch{})
	}
}

// rewriteAll makes every match's rewrite as it was planned on the graph before any of them.
func (m *model) rewriteAll(list []found) {
	plans, b := make([]plan, len(list)), &batch{}
	for i, f := range list {
		m.prepare(f.ruleCase, f.values, &plans[i])
	}
	for i, f := range list {
		p := &plans[i]
		if m.conflicts(b, p) {
			continue
		}
		if (len(p.vars) > 0 || f.isNested) && !m.replan(p, f) {
			continue
		}
		m.carryOut(f, p, b)
	}
}

// replan gives a plan fresh variables that earlier plans have not taken, and keeps what it saw of the graph.
func (m *model) replan(p *plan, f found) bool {
	seen := slices.Clone(p.steps)
	if m.prepare(f.ruleCase, f.values, p).cause != nil {
		return false
	}
	for i, step := range seen {
		if step.Kind != syntax.ReplaceIn {
			p.steps[i].old = step.old
		}
	}
	return true
}

// carryOut commits the plan for a match, and records the rewrite.
func (m *model) carryOut(f found, p *plan, b *batch) {
	copy(f.values, p.env)
	match := m.matchOf(f)
	match.Assumes = m.assumptions(p)
	m.commit(p, b)
	m.rewrites = append(m.rewrites, match)
	if m.options.Step != nil {
		m.options.Step(match, m.program)
	}
}

func (m *model) matchOf(f found) Match {
	return Match{Rule: f.rule, Case: f.Case, Func: m.fn, Node: f.node, Bindings: Bindings{f.Metas, f.values}, Was: f.was}
}

// A `repeat` is taken not to settle once it has made this many rewrites, or nodes, beside those for each node
// that the function had at first.
const (
	baseRewrites    = 20_000
	rewritesPerNode = 100
	baseGrowth      = 20_000
	growthPerNode   = 20
	maxDeepening    = 50 // levels of loops, from its first round on
)

// repeat also stops as soon as the graph is as it was before (Brent, "An improved Monte Carlo factorization
// algorithm", 1980).
func (m *model) repeat(s *syntax.Strategy, in *scope) {
	start, seen, depth := m.version, m.digest, 0
	for round := 1; m.perform(s.Args[0], in); round++ {
		last := m.rewrites[len(m.rewrites)-1]
		if round == 1 {
			depth = m.deepest
		}
		var how string
		switch {
		case m.digest == seen:
			how = "it keeps undoing its own rewrites"
		case m.version-start > baseRewrites+rewritesPerNode*m.size:
			how = fmt.Sprintf("it has made %d rewrites", m.version-start)
		case len(m.fn.Nodes) > baseGrowth+growthPerNode*m.size:
			how = fmt.Sprintf("it has made %d new nodes", len(m.fn.Nodes)-m.size)
		case m.deepest > depth+maxDeepening:
			how = fmt.Sprintf("it has nested loops %d deep", m.deepest)
		case round&(round-1) == 0:
			seen = m.digest
		}
		if how != "" {
			m.checker.Stop(undecided{fmt.Errorf("`repeat` does not settle in function %s: %s, the last by %s at line %d",
				m.fn.Name, how, last.Rule, last.Node.Line)})
		}
	}
}

// eachScope visits a scope for each binding of a `match` strategy, in the order of their text.
func (m *model) eachScope(s *syntax.Strategy, outer *scope, visit func(*scope)) {
	preset := m.preset(s.Metas, nil, outer.fixed)
	if preset == nil {
		return
	}
	env, vars := make(ctl.Env, ctl.MaxSlots), make([]ctl.Var, len(s.Metas))
	copy(env, preset)
	m.resolve(env)
	for i, meta := range s.Metas {
		vars[i] = varOf(meta)
	}
	var all []Bindings
	m.checker.Solve(m.compiler.formula(s.Where), vars, m.Entry(), env, func() {
		all = append(all, Bindings{s.Metas, m.keep(env[:len(s.Metas)])})
	})
	slices.SortStableFunc(all, compareText)
	for _, b := range all {
		if hasRemovedNode(b.Values) {
			continue
		}
		for i, value := range b.Values {
			if v := placeholderIn(value); v != nil && preset[i] == nil {
				b.Values[i] = m.share(v).Ref
			}
		}
		inner := &scope{fixed: Bindings{slices.Concat(b.Metas, outer.fixed.Metas), slices.Concat(b.Values, outer.fixed.Values)}}
		visit(inner)
		for _, search := range inner.searches {
			m.searches[search.owner] = nil
		}
	}
}

// eachSearch visits the search of each rule that a strategy may run on the function as it is, once for each scope.
func (m *model) eachSearch(s *syntax.Strategy, in *scope, seen map[*syntax.Strategy]bool, visit func(*search)) {
	if seen[s] {
		return
	}
	switch seen[s] = true; {
	case s.Op == syntax.MatchIn:
		m.eachScope(s, in, func(inner *scope) { m.eachSearch(s.Args[0], inner, map[*syntax.Strategy]bool{}, visit) })
	case s.Rule == nil:
		for _, arg := range s.Args {
			m.eachSearch(arg, in, seen, visit)
		}
	case in.searches[s.Rule] == nil:
		visit(m.search(in, s.Rule))
	}
}

// rulesOf lists the rules that a strategy may run, each once. With onlySteps, it keeps to those that it surely runs once.
func rulesOf(s *syntax.Strategy, onlySteps bool) (rules []*syntax.Rule) {
	eachStrategy(s, func(s *syntax.Strategy) bool {
		if s.Rule != nil && !slices.Contains(rules, s.Rule) {
			rules = append(rules, s.Rule)
		}
		return !onlySteps || s.Op == syntax.Then
	})
	return rules
}

// eachStrategy visits s and, where visit returns true, its parts, each once.
func eachStrategy(s *syntax.Strategy, visit func(*syntax.Strategy) bool) {
	seen := map[*syntax.Strategy]bool{}
	var walk func(*syntax.Strategy)
	walk = func(s *syntax.Strategy) {
		if !seen[s] && visit(s) {
			seen[s] = true
			for _, arg := range s.Args {
				walk(arg)
			}
		}
	}
	walk(s)
}
