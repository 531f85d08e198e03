package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// In one step, the old run executes any node without a fault and takes an edge. The new run executes what the actions
// have made of that node, and then what they have put on the edge. A statement that both execute is unknown: if it
// reads the same values in both, it does the same.

// A point is where the two runs are between steps. The new one has yet to execute what was put before the node.
type point struct {
	node *smt.Term
	// bypassing says that the old run has come by the edge of the bypass. The new one is then at the copy of the
	// node's test, or already where the node will lead.
	bypassing *smt.Term
	old, new  *state
}

// A step is all the steps that the two runs may make, under one choice of types.
type step struct {
	*graph
	typed []*typedAction
	start point
	sites []*site

	shape     *smt.Term // the condition, and what is true of every graph
	execution *smt.Term // what is true of the old run
	precision smt.Precision
	after     map[*predicate]*smt.Term
}

// A site is some of the statements that the node may hold: an assignment that the rule names, or any other.
type site struct {
	holds *smt.Term
	end   point
	goals []goal
	// returned counts the goals that come before the statement is over. A call may never be, so they cannot rely on
	// what happens after it.
	returned int
}

// A goal is something that must be true for the new run to follow the old one.
type goal struct {
	holds   *smt.Term
	failure string
}

// newStep returns nil if the rewrite is never made at these types, or if the proof has failed.
func (p *prover) newStep(condition *formula, b typing.Binding) *step {
	typed, ok := p.typeActions(b)
	if _, mayBe := p.typeActions(b.AsLiterals()); !ok && !mayBe {
		return nil
	}
	w := &step{graph: p.newGraph(b), typed: typed, precision: smt.Abstract, after: map[*predicate]*smt.Term{}}
	for _, v := range p.operands {
		w.define(b[v], condition, b)
	}
	w.shape = w.implied(condition, false, w.current, w.whole)
	for _, f := range p.guards() {
		w.holds(f, w.current, w.whole)
	}
	w.shape = w.And(w.shape, w.unfoldAll())
	if !ok {
		if p.ask(smt.Query{Formula: w.shape}).Status != solver.Unsat {
			p.fail(&proof.Failure{Name: Rewrite, Reason: "a literal may change its type", Types: w.types()})
		}
		return nil
	}
	w.start = point{w.current, w.False, w.before, w.besides(w.before, w.anyState("new"))}
	if p.bypass != nil {
		w.start.bypassing = w.Fun("bypassing", smt.Bool)
	}
	w.executeOld()
	for _, s := range w.sites {
		w.executeNew(s)
	}
	return w
}

func (g *graph) types() string { return g.whole.operands.Describe(g.operands) }

// besides returns the state that has the fresh and the moved variables of changed, and is like old in all else.
func (w *step) besides(old, changed *state) *state {
	made := old
	for _, x := range slices.Concat(w.variables, w.temporary) {
		if w.isMoved(x) || slices.Contains(w.temporary, x) {
			made = made.with(x, changed.values[x])
		}
	}
	return made
}

// executeOld lists the sites, each with the old state after it.
func (w *step) executeOld() {
	var facts []*smt.Term
	var assignments []match
	for _, m := range w.matchesOfCurrent() {
		if m.Kind == ir.Cond {
			facts = append(facts, w.Implies(m.holds, w.before.comesOut(m.Src, w.takesThen)))
		} else {
			facts = append(facts, w.Implies(m.holds, w.before.evaluates(m.Src)))
		}
		if m.Dst != nil {
			assignments = append(assignments, m)
		}
		facts = append(facts, w.lacks(m))
	}
	isOther := w.True
	for _, m := range assignments {
		after, _ := w.before.assign(m.Stmt)
		w.sites = append(w.sites, &site{holds: w.And(isOther, m.holds), end: point{old: after}})
		isOther = w.And(isOther, w.Not(m.holds))
	}
	w.sites = append(w.sites, &site{holds: isOther, end: point{old: w.afterAnyStatement()}})
	for _, s := range w.sites {
		facts = append(facts, w.Implies(s.holds, w.keepsExpressions(w.before, s.end.old)))
		for _, m := range assignments { // the statement may fit several patterns
			facts = append(facts, w.Implies(w.And(s.holds, m.holds), sameValue(s.end.old, m.Dst, w.before, m.Src)))
		}
	}
	for _, a := range w.typed {
		if a.Kind == syntax.ReplaceIn {
			facts = append(facts, w.Implies(w.is(w.current, a.Node), w.readsAllOf(w.current, a.from)))
		}
	}
	if w.bypass != nil {
		facts = append(facts, w.Implies(w.start.bypassing, w.is(w.current, w.bypass.target())))
	}
	w.execution = w.And(facts...)
}

// matchesOfCurrent lists the statements that the rule names and the node may hold. For `computes(e)` it has a bare e.
func (w *step) matchesOfCurrent() (list []match) {
	for _, f := range w.instances {
		if f.pattern != nil {
			list = append(list, w.matchesOf(f.formula, w.current, f.environment)...)
		} else if f.predicate.Name == "computes" {
			computed := ir.Stmt{Src: w.typedTerms(f.formula, f.environment)[0]}
			list = append(list, match{computed, w.holds(f.formula, w.current, f.environment)})
		}
	}
	return list
}

// lacks says that a statement is not at the node of an `in` action, if it is known in full and lacks the operator.
func (w *step) lacks(m match) *smt.Term {
	lacks := w.True
	for _, a := range w.typed {
		if a.Kind != syntax.ReplaceIn || len(a.from.Args) == 0 || m.Dst == nil && m.Kind != ir.Cond {
			continue
		}
		if !m.Src.Any(func(e *ir.Expr) bool { return typing.IsOpaque(e) || e.Op == a.from.Op || e.Type.Kind == ir.Pointer }) {
			lacks = w.And(lacks, w.Not(w.And(m.holds, w.is(w.current, a.Node))))
		}
	}
	return lacks
}

func (w *step) afterAnyStatement() *state {
	after, unknown := w.before.clone(), w.anyState("after")
	after.rest = w.Ite(w.isInert(w.current), w.before.rest, unknown.rest)
	for _, x := range w.variables {
		after.values[x] = w.Ite(w.changes(w.current, x), unknown.values[x], w.before.values[x])
	}
	return after
}

// keepsExpressions says that the unknown expressions which the node keeps are the same in two states.
func (w *step) keepsExpressions(before, after *state) *smt.Term {
	all := w.True
	for _, v := range w.operands {
		if e := w.whole.operands[v]; typing.IsOpaque(e) {
			was, wasOK := before.eval(e)
			is, isOK := after.eval(e)
			all = w.And(all, w.Implies(w.keeps(w.current, e.Var), w.And(w.Eq(wasOK, isOK), w.Implies(wasOK, w.Eq(was, is)))))
		}
	}
	return all
}

// overSites returns what says something of whichever site the node holds.
func (w *step) overSites(says func(*site) *smt.Term) *smt.Term {
	last := len(w.sites) - 1
	result := says(w.sites[last])
	for _, s := range slices.Backward(w.sites[:last]) {
		result = w.Ite(s.holds, says(s), result)
	}
	return result
}

// meets says that some goals hold.
func (w *step) meets(goals []goal) *smt.Term {
	var all []*smt.Term
	for _, g := range goals {
		all = append(all, g.holds)
	}
	return w.And(all...)
}

// follows says that the new run does what the old one does.
func (w *step) follows() *smt.Term {
	return w.overSites(func(s *site) *smt.Term { return w.meets(s.goals) })
}
