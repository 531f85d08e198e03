package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// A certificate is what inference finds. Inference is not trusted: a claim is proved only by the obligations of one.
type certificate struct {
	lemmas    []*lemma
	invariant []clause
	together  bool          // it also shows that insertions can be made together
	precision smt.Precision // that its obligations need
}

// assumed returns all that is known of a step before the invariant.
func (w *step) assumed(lemmas []*lemma) *smt.Term {
	mayUseNext := w.overSites(func(s *site) *smt.Term { return w.meets(s.goals[:s.returned]) })
	returns := w.And(w.Not(w.hasKind(w.current, ir.Exit)), w.Or(w.Not(w.hasKind(w.current, ir.Call)), mayUseNext))
	known := []*smt.Term{w.shape, w.execution, w.given(lemmas, returns), w.updatesWrapOnce()}
	for _, p := range w.predicates {
		if p.isFact && slices.ContainsFunc(w.actions, func(a *action) bool { return a.test() != nil }) {
			known = append(known, w.Signs(p.holds(w, w.start))) // the new test may compare a product
		}
	}
	return w.And(known...)
}

// updatesWrapOnce says that if a variable has the value that one new statement gives it, another's update of it gives
// what it would with that expression in its place. That is always true, but saves the solver from finding out that
// sums and products may wrap once, at the end.
func (w *step) updatesWrapOnce() *smt.Term {
	var assignments []ir.Stmt
	for _, a := range w.typed {
		for _, s := range a.stmts {
			if s.Kind == ir.Assign && s.Dst.Type.Wraps() {
				assignments = append(assignments, s)
			}
		}
	}
	all, now := w.True, w.start.new
	for _, first := range assignments {
		substituted, _ := now.assign(first)
		x := first.Dst.Var
		for _, update := range assignments {
			if update.Src.Mentions(x) && !first.Src.Mentions(x) {
				direct, _ := now.eval(update.Src)
				wrappedOnce, _ := substituted.eval(update.Src)
				all = w.And(all, w.Implies(w.Eq(now.values[x], substituted.values[x]), w.Eq(direct, wrappedOnce)))
			}
		}
	}
	return all
}

// within says that a step starts where the invariant of a certificate holds.
func (w *step) within(c *certificate) *smt.Term {
	return w.And(w.assumed(c.lemmas), w.startsIn(w.satisfies(c.invariant, w.holdsBefore)))
}

// reached says that a run may come to the first node of the match.
func (w *step) reached(c *certificate) *smt.Term {
	return w.And(w.within(c), w.is(w.current, w.actions[0].Node))
}

// obligations returns those of a certificate, but for the trivial ones.
func (w *step) obligations(c *certificate) (list []proof.Obligation) {
	add := func(name proof.Name, violated *smt.Term) {
		if violated != w.False {
			list = append(list, proof.Obligation{Name: name, About: w.types(), Query: smt.Query{Formula: violated, Precision: c.precision}})
		}
	}
	within := w.within(c)
	add(Rewrite, w.And(within, w.Not(w.follows())))
	add(Preserve, w.And(within, w.follows(), w.breaks(w.satisfies(c.invariant, w.holdsAfter))))
	add(Anticipate, w.And(w.shape, w.violatesAny(c.lemmas)))
	if c.together {
		add(Together, w.interferes(c.lemmas))
	}
	return list
}

// isValid reports whether all obligations of a certificate hold.
func (w *step) isValid(c *certificate) bool {
	anyFails := smt.Query{Formula: w.False, Precision: c.precision} // one query, since they share most of their terms
	for _, o := range w.obligations(c) {
		anyFails.Formula = w.Or(anyFails.Formula, o.Query.Formula)
	}
	return w.ask(anyFails).Status == solver.Unsat
}

// accepts reports whether a certificate proves the claim at these types, and if so records its obligations.
func (w *step) accepts(c *certificate) bool {
	if !w.isValid(c) {
		return false
	}
	for _, o := range w.obligations(c) {
		if !slices.ContainsFunc(w.result.Obligations, func(saved proof.Obligation) bool { return saved.Query.Formula == o.Query.Formula }) {
			w.result.Obligations = append(w.result.Obligations, o)
		}
	}
	return true
}

// An attempt is one way to look for an invariant.
type attempt struct {
	family    family
	precision smt.Precision
}

// attempts lists them, the cheapest first. Exact arithmetic comes last.
func (c *claim) attempts() []attempt {
	list := []attempt{{oneGuard, smt.Abstract}, {twoGuards, smt.Abstract}, {twoGuards, smt.Refined}}
	if slices.ContainsFunc(c.predicates, func(p *predicate) bool { return p.isRare }) {
		list[0].family = twoMacros
	}
	return list
}

// infer returns a certificate that proves the claim at these types, or else ends the proof. It first tries to do
// without an invariant.
func (w *step) infer() *certificate {
	c := &certificate{precision: smt.Abstract}
	if !w.onlyInserts() && w.accepts(c) {
		return c
	}
	c.lemmas = w.inferLemmas()
	var answer smt.Answer
	for _, attempt := range w.attempts() {
		if attempt.precision == smt.Refined && !answer.Rough {
			break
		}
		if attempt.precision == smt.Refined && w.Hasty {
			answer.Reason = "it may need exact arithmetic"
			break
		}
		w.precision, c.precision = attempt.precision, attempt.precision
		c.invariant = w.inferInvariant(w.assumed(c.lemmas), attempt.family)
		answer = w.ask(w.whichGoalFails(c))
		if answer.Status == solver.Unsat && w.result.Err == nil {
			return w.finish(c)
		}
		if w.result.Err != nil {
			return nil
		}
	}
	w.blame(c, answer)
	return nil
}

// finish cuts a certificate down to what the proof needs, so that it can be read, and checks it.
func (w *step) finish(c *certificate) *certificate {
	c.invariant = w.neededOf(c.invariant, w.assumed(c.lemmas))
	if w.onlyInserts() {
		c.together = w.ask(smt.Query{Formula: w.interferes(c.lemmas), Precision: c.precision}).Status == solver.Unsat
	}
	for i := len(c.invariant) - 1; i >= 0; i-- {
		less := *c
		less.invariant = slices.Delete(slices.Clone(c.invariant), i, i+1)
		if w.isValid(&less) {
			*c = less
		}
	}
	for i := len(c.lemmas) - 1; i >= 0; i-- {
		less := *c
		less.lemmas = slices.Delete(slices.Clone(c.lemmas), i, i+1)
		if w.isValid(&less) {
			*c = less
		}
	}
	if !w.accepts(c) {
		w.fail(&proof.Failure{Name: Preserve, Types: w.types(), Undecided: "the solver did not confirm the invariant that it had found"})
		return nil
	}
	return c
}

// whichGoalFails returns the obligation `rewrite`, with a value for each goal of the steps, and then for each int constant.
func (w *step) whichGoalFails(c *certificate) smt.Query {
	q := smt.Query{Formula: w.And(w.within(c), w.Not(w.follows())), Precision: c.precision}
	for i := range w.sites[0].goals {
		q.Values = append(q.Values, w.overSites(func(s *site) *smt.Term { return s.goals[i].holds }))
	}
	for _, v := range w.intConstants() {
		value, _ := w.before.eval(w.whole.operands[v])
		q.Values = append(q.Values, value)
	}
	return q
}

// intConstants returns the rule's const metavariables that are ints at these types.
func (w *step) intConstants() []*ir.Var {
	return slices.DeleteFunc(slices.Clone(w.source.Metas), func(v *ir.Var) bool {
		return v.Meta != ir.MetaConst || w.whole.operands[v].Type != ir.IntType
	})
}

// blame ends the proof with the first goal that the answer to [step.whichGoalFails] shows to fail.
func (w *step) blame(c *certificate, answer smt.Answer) {
	failure := &proof.Failure{Name: Rewrite, Types: w.types(), Undecided: answer.Reason}
	goals := w.sites[0].goals
	if i := slices.IndexFunc(answer.Values, func(v smt.Value) bool { return v.Bits == 0 }); i >= 0 && i < len(goals) {
		failure.Reason = goals[i].failure
	}
	if len(answer.Values) > len(goals) {
		failure.Hint = &proof.Hint{Case: w.source, Values: map[string]int64{}}
		for i, v := range w.intConstants() {
			failure.Hint.Values[v.Name] = int64(answer.Values[len(goals)+i].Bits)
		}
	}
	w.result.Obligations = append(w.result.Obligations, w.obligations(c)[0])
	w.fail(failure)
}
