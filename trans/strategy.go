package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// Strategies. The reason that `repeat` does not check everything again is in search.go: each rule keeps its search
// from one round to the next, and looks only at the nodes that were changed or whose answers the checker has dropped.

// An executor runs strategies on one function, and collects what they find.
type executor struct {
	*model
	planner planner
	editor  editor

	searches []*search // by the owner of their jobs; nil for one that is over
	top      scope
	repeats  int           // how many `repeat`s are under way
	matches  []Match       // or rewrites, since the run last collected them
	count    int           // the matches that were only counted
	listed   map[*rule]int // how many of those each rule has, if Options.Summarize is set
	cutShort []string      // see Result.CutShort
	chunk    []any         // see keep
}

func (r *run) newExecutor(fn *ir.Func) *executor {
	m := r.newModel(fn)
	return &executor{
		model:   m,
		planner: planner{model: m, hasBounds: slices.ContainsFunc(fn.Vars, hasBounds)},
		editor:  editor{fn: fn, checker: m.checker, index: &m.index, loops: &m.loops},
	}
}

func (x *executor) committer(p *plan, b *batch) *committer {
	return &committer{editor: &x.editor, planner: &x.planner, plan: p, batch: b}
}

// run runs a strategy on the whole program, and reports whether it changed anything. Functions do not affect each
// other, so all but `once` and `or` take them one at a time. With isLast, nothing will be run after it.
func (r *run) run(s *syntax.Strategy, isLast bool) (changed bool, err error) {
	before := len(r.result.Rewrites)
	switch steps := localSteps(s); {
	case steps != nil && (r.options.Step == nil || len(steps) == 1):
		err = r.runSteps(steps, isLast)
	case s.Op == syntax.Once:
		for i := 0; i < len(r.executors) && err == nil && len(r.result.Rewrites) == before; i++ {
			x := r.executor(i)
			err = x.check(func() { x.perform(s, &x.top) })
			r.result.Rewrites = append(r.result.Rewrites, x.takeMatches()...)
		}
	default:
		for i, arg := range s.Args {
			changed, err = r.run(arg, isLast && i == len(s.Args)-1)
			if err != nil || changed && s.Op == syntax.Or {
				break
			}
		}
	}
	return len(r.result.Rewrites) > before, err
}

// localSteps returns the steps of a strategy in order, or nil if one of them looks at several functions.
func localSteps(s *syntax.Strategy) (steps []*syntax.Strategy) {
	switch s.Op {
	case syntax.Once, syntax.Or:
		return nil
	case syntax.Then:
		for _, arg := range s.Args {
			more := localSteps(arg)
			if more == nil || len(steps) > maxLocalSteps {
				return nil
			}
			steps = append(steps, more...)
		}
		return steps
	}
	return []*syntax.Strategy{s}
}

// maxLocalSteps bounds a list of steps, which strategies that use each other twice can make exponentially long.
const maxLocalSteps = 1000

// runSteps takes each function through all the steps before it starts on the next, so that what the checker knows of it
// can be freed. It lists the rewrites step by step all the same.
func (r *run) runSteps(steps []*syntax.Strategy, isLast bool) error {
	type stepRewrites struct {
		step     int
		rewrites []Match
	}
	byFunction := make([][]stepRewrites, len(r.executors))
	err := r.eachFunction(isLast, func(i int, x *executor) {
		for at, step := range steps {
			if x.perform(step, &x.top) {
				byFunction[i] = append(byFunction[i], stepRewrites{at, x.takeMatches()})
			}
		}
	})
	all := slices.Concat(byFunction...)
	slices.SortStableFunc(all, func(a, b stepRewrites) int { return a.step - b.step })
	lists := [][]Match{r.result.Rewrites}
	for _, some := range all {
		lists = append(lists, some.rewrites)
	}
	r.result.Rewrites = joined(lists)
	return err
}

// joined is slices.Concat, but does not copy a list that is alone.
func joined(lists [][]Match) []Match {
	lists = slices.DeleteFunc(lists, func(list []Match) bool { return len(list) == 0 })
	if len(lists) == 1 {
		return lists[0]
	}
	return slices.Concat(lists...)
}

func (x *executor) takeMatches() []Match {
	matches := x.matches
	x.matches = nil
	return matches
}

// perform runs a strategy on one function, and reports whether it changed anything.
func (x *executor) perform(s *syntax.Strategy, in *scope) bool {
	if x.fn.Fixed != "" {
		return false
	}
	before := x.version
	x.checker.Spend(1)
	switch s.Op {
	case syntax.Each:
		x.search(in, s.Rule).rewriteEach()
	case syntax.Once:
		for _, f := range x.search(in, s.Rule).findFirst() {
			x.rewrite(f)
		}
	case syntax.All:
		matches, _ := x.search(in, s.Rule).find(false)
		x.rewriteAll(matches)
	case syntax.Then, syntax.Or:
		for _, arg := range s.Args {
			if x.perform(arg, in) && s.Op == syntax.Or {
				break
			}
		}
	case syntax.Repeat:
		x.repeat(s, in)
	case syntax.MatchIn:
		x.eachScope(s, in, func(inner *scope) { x.perform(s.Args[0], inner) })
	}
	return x.version != before
}

// rewriteEach finds the matches, and makes each that still holds when its turn comes.
func (s *search) rewriteEach() {
	rewrite := func(matches []pendingMatch) {
		for f := range s.inTurn(matches) {
			if s.stillHolds(f) {
				s.rewrite(f)
			}
		}
	}
	matches, putOff := s.find(true)
	s.matches = slices.Grow(s.matches, len(matches))
	rewrite(matches)
	for _, id := range putOff {
		if s.Has(id) {
			matches = s.matchesAt(s.fn.Nodes[id], false, matches[:0])
			rewrite(matches)
		}
	}
}

func (x *executor) rewrite(f pendingMatch) {
	if p := &x.planner.scratch; x.planner.prepare(f.ruleCase, f.values, p).cause == nil {
		x.carryOut(f, p, &batch{})
	}
}

// rewriteAll makes every match's rewrite as it was planned on the graph before any of them.
func (x *executor) rewriteAll(list []pendingMatch) {
	plans, b := make([]plan, len(list)), &batch{}
	for i, f := range list {
		x.planner.prepare(f.ruleCase, f.values, &plans[i])
	}
	for i, f := range list {
		p := &plans[i]
		if x.committer(p, b).conflicts() {
			continue
		}
		if (len(p.vars) > 0 || f.isNested) && !x.replan(p, f) {
			continue
		}
		x.carryOut(f, p, b)
	}
}

// replan gives a plan fresh variables that earlier plans have not taken, and keeps what it saw of the graph.
func (x *executor) replan(p *plan, f pendingMatch) bool {
	seen := slices.Clone(p.actions)
	if x.planner.prepare(f.ruleCase, f.values, p).cause != nil {
		return false
	}
	for i, act := range seen {
		if act.Kind != syntax.ReplaceIn {
			p.actions[i].old = act.old
		}
	}
	return true
}

// carryOut commits the plan for a match, and records the rewrite.
func (x *executor) carryOut(f pendingMatch, p *plan, b *batch) {
	copy(f.values, p.env)
	match := x.matchOf(f)
	match.Assumes, match.Conditions = p.assumes, x.conditionsOf(p)
	for _, act := range p.actions {
		if act.node != nil {
			match.Touched = append(match.Touched, act.node.Origin)
		}
	}
	x.committer(p, b).commit()
	x.matches = append(x.matches, match)
	if x.options.Step != nil {
		x.options.Step(match, x.program)
	}
}

func (x *executor) matchOf(f pendingMatch) Match {
	return Match{Rule: f.rule, Case: f.Case, Func: x.fn, Node: f.node, Bindings: Bindings{f.Metas, f.values}, Was: f.was}
}

// A `repeat` is taken not to settle once its rewrites, or the function's nodes, exceed a base number plus an allowance
// for each node that the function had at first.
const (
	baseRewrites    = 20_000
	rewritesPerNode = 100
	baseGrowth      = 20_000
	growthPerNode   = 20
	maxDeepening    = 50 // levels of loops, from its first round on
)

// repeat runs its body until nothing changes, and gives up past those limits or when the graph's digest shows a cycle
// (Brent, "An improved Monte Carlo factorization algorithm", 1980).
func (x *executor) repeat(s *syntax.Strategy, in *scope) {
	x.repeats++
	defer func() { x.repeats-- }()
	start := x.version
	seen := x.editor.digest
	depth := 0
	for round := 1; x.perform(s.Args[0], in); round++ {
		last := x.matches[len(x.matches)-1]
		if round == 1 {
			depth = x.editor.deepest
		}
		var how string
		switch {
		case x.editor.digest == seen:
			how = "it keeps undoing its own rewrites"
		case x.version-start > baseRewrites+rewritesPerNode*x.size:
			how = fmt.Sprintf("it has made %d rewrites", x.version-start)
		case len(x.fn.Nodes) > baseGrowth+growthPerNode*x.size:
			how = fmt.Sprintf("it has made %d new nodes", len(x.fn.Nodes)-x.size)
		case x.editor.deepest > depth+maxDeepening:
			how = fmt.Sprintf("it has nested loops %d deep", x.editor.deepest)
		case round&(round-1) == 0:
			seen = x.editor.digest
		}
		if how != "" {
			x.checker.Stop(undecided{fmt.Errorf("`repeat` does not settle in function %s: %s, the last by %s at line %d",
				x.fn.Name, how, last.Rule, last.Node.Line)})
		}
	}
}

// eachScope visits a scope for each binding of a `match` strategy, in the order of their text.
func (x *executor) eachScope(s *syntax.Strategy, outer *scope, visit func(*scope)) {
	x.atWork = ""
	preset := x.preset(x.fn, s.Metas, nil, outer.fixed)
	if preset == nil {
		return
	}
	env := make(ctl.Env, ctl.MaxSlots)
	copy(env, preset)
	x.fresh.resolve(env)
	var all []Bindings
	x.checker.Solve(x.compiler.formula(s.Where), varsOf(s.Metas), x.Entry(), env, func() {
		all = append(all, Bindings{s.Metas, x.keep(env[:len(s.Metas)])})
	})
	slices.SortStableFunc(all, compareText)
	for _, b := range all {
		if hasRemovedNode(b.Values) {
			continue
		}
		for i, value := range b.Values {
			if v := placeholderIn(value); v != nil && preset[i] == nil {
				b.Values[i] = x.fresh.share(v).Ref
			}
		}
		inner := &scope{fixed: Bindings{slices.Concat(b.Metas, outer.fixed.Metas), slices.Concat(b.Values, outer.fixed.Values)}}
		visit(inner)
		for _, search := range inner.searches {
			x.searches[search.owner] = nil
		}
	}
}

// eachSearch visits the search of each rule that a strategy may run on the function as it is, once for each scope.
func (x *executor) eachSearch(s *syntax.Strategy, in *scope, seen map[*syntax.Strategy]bool, visit func(*search)) {
	if seen[s] {
		return
	}
	seen[s] = true
	switch {
	case s.Op == syntax.MatchIn:
		x.eachScope(s, in, func(inner *scope) { x.eachSearch(s.Args[0], inner, map[*syntax.Strategy]bool{}, visit) })
	case s.Rule == nil:
		for _, arg := range s.Args {
			x.eachSearch(arg, in, seen, visit)
		}
	case in.searches[s.Rule] == nil:
		visit(x.search(in, s.Rule))
	}
}
