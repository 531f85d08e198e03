package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// A lemma says what is true wherever a formula about the future holds. It is proved backwards: if it is false at a
// node, then it is false at the next one too. That cannot go on for ever along A[p U q], which comes to q. Along other
// formulas it can, so there it may go on only past statements without events: a run that has no more goes wrong.
type lemma struct {
	guard *formula
	e     *ir.Expr
	// Without x, the lemma is that e does not fault, unless the old run goes wrong. With x, it is about the graph alone:
	// if e depends on x, then live holds.
	x    *ir.Var
	live *formula
}

// listLemmas lists the candidates: those about each expression that the new code computes.
func (c *claim) listLemmas() {
	var guards []*formula
	for _, f := range c.guards() {
		if f.op == until && !f.past || f.predicate.Name == "node" {
			guards = append(guards, f)
		}
	}
	guards = distinct(guards)
	for _, s := range c.replacements() {
		for _, f := range guards {
			if mayFault(s.source) && !slices.Contains(f.free, c.other) {
				c.addLemma(lemma{guard: c.onAllPaths(f), e: s.source})
			}
			for _, x := range slices.Concat(c.moved, []*ir.Var{c.other}) {
				for _, live := range guards {
					if f.isInevitable() && live.op == until && live != f && slices.Contains(live.free, x) {
						c.addLemma(lemma{guard: f, e: s.source, x: x, live: c.not(c.onAllPaths(live))})
					}
				}
			}
		}
	}
}

// onAllPaths returns f or its negation, whichever is about all paths.
func (c *claim) onAllPaths(f *formula) *formula {
	if f.op == until && !f.all {
		return c.not(f)
	}
	return f
}

func (c *claim) addLemma(l lemma) {
	const most = 64
	isSame := func(m *lemma) bool { return m.guard == l.guard && m.e.Equal(l.e) && m.x == l.x && m.live == l.live }
	if len(c.lemmas) < most && !slices.ContainsFunc(c.lemmas, isSame) {
		c.lemmas = append(c.lemmas, &l)
	}
}

// lemmaHolds says that a lemma is true of a node, and of the old run's state there.
func (w *step) lemmaHolds(l *lemma, at point) *smt.Term {
	e, guard := w.whole.operands.Expr(l.e), w.holds(l.guard, at.node, w.whole)
	if e == nil {
		return w.True
	}
	if l.x == nil {
		return w.Implies(guard, at.old.evaluates(e))
	}
	return w.Implies(w.And(guard, w.dependsOn(e, w.whole.operands[l.x].Var)), w.holds(l.live, at.node, w.whole))
}

func (w *step) lemmaHoldsAfter(l *lemma) *smt.Term {
	return w.overSites(func(s *site) *smt.Term { return w.lemmaHolds(l, s.end) })
}

// given returns what some proved lemmas say of the step. What they say of the run after it counts only if returns holds.
func (w *step) given(lemmas []*lemma, returns *smt.Term) *smt.Term {
	all := w.True
	for _, l := range lemmas {
		after := w.lemmaHoldsAfter(l)
		if l.x == nil {
			after = w.Implies(returns, after)
		}
		all = w.And(all, w.lemmaHolds(l, w.start), after)
	}
	return all
}

// violates says that a lemma is false at the node, though by induction it is true at the next.
func (w *step) violates(l *lemma, proved []*lemma) *smt.Term {
	comesNearer := w.False
	if l.guard.isInevitable() {
		comesNearer = w.Not(w.holds(l.guard.args[1], w.current, w.whole))
	}
	isFalse := w.Not(w.lemmaHolds(l, w.start))
	if l.x != nil {
		return w.And(isFalse, w.Implies(comesNearer, w.lemmaHoldsAfter(l)))
	}
	returns := w.Not(w.hasKind(w.current, ir.Call, ir.Exit))
	mayGoOn := w.And(returns, w.Or(comesNearer, w.Not(w.hasKind(w.current, ir.Read, ir.Write))))
	return w.And(isFalse, w.execution, w.given(proved, returns), w.Implies(mayGoOn, w.lemmaHoldsAfter(l)))
}

// violatesAny says that the proof of some lemma fails. Each may use those before it.
func (w *step) violatesAny(lemmas []*lemma) *smt.Term {
	violated := w.False
	for i, l := range lemmas {
		violated = w.Or(violated, w.violates(l, lemmas[:i]))
	}
	return violated
}

// inferLemmas returns the candidates that can be proved, each after those that it needs.
func (w *step) inferLemmas() (proved []*lemma) {
	for left := slices.Clone(w.lemmas); len(left) > 0; {
		round := slices.Clone(left)
		for len(round) > 0 {
			var violations []*smt.Term
			for _, l := range round {
				violations = append(violations, w.violates(l, proved))
			}
			values, found := w.sample(Anticipate, w.And(w.shape, w.Or(violations...)), violations)
			if !found {
				break
			}
			tried := slices.Clone(round)
			round = slices.DeleteFunc(round, func(l *lemma) bool { return values>>slices.Index(tried, l)&1 != 0 })
		}
		if len(round) == 0 {
			break
		}
		proved = append(proved, round...)
		left = slices.DeleteFunc(left, func(l *lemma) bool { return slices.Contains(round, l) })
	}
	return proved
}
