package cobalt

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// A backward proof also gives each next AX p the expressions that are anticipated wherever p holds: a run that comes
// there in a state in which one of them faults goes wrong anyway. A rewrite may then compute them early.

// inferAnticipated tries what the replacement computes.
func (w *typedProof) inferAnticipated() {
	w.early = nil
	for _, s := range w.replacements() {
		s.Src.Walk(func(part *ir.Expr) {
			e := w.binding.Expr(part)
			if e != nil && !typing.IsVariable(e) && !typing.IsConstant(e) && !slices.ContainsFunc(w.early, e.Equal) {
				w.early = append(w.early, e)
			}
		})
	}
	w.prune(w.anticipated, w.early, w.anticipates)
}

// anticipatedAfter says what follows, for a run that does not go wrong, from its having made a step from a site where c holds.
// Nothing follows from what comes after a call, which may go on for ever with events.
func (w *typedProof) anticipatedAfter(c *cond, s *site, step smt.Step, after *run) *smt.Term {
	follows := w.True
	for _, e := range w.early {
		if s.Kind != ir.Call {
			_, ok := after.Eval(e)
			follows = w.And(follows, w.Implies(w.listedAtSuccessor(c, s, step, w.anticipated, e), ok))
		}
	}
	return follows
}

// anticipates returns the obligation that e is anticipated wherever the body of a next holds. If e would fault there,
// then either the site faults too, or e would still fault at the successor, where it is anticipated again. Under a
// weak until, the fault could be put off for ever in this way, so it may not be put off past a `read` or a `write`.
func (w *typedProof) anticipates(c *cond, e *ir.Expr) *obligation {
	o := &obligation{name: Anticipate}
	for _, s := range w.sites(c.body) {
		before := w.start()
		assumed := w.arrive(s, before, c.body, w.backwardStep)
		if s.Kind == ir.Exit && c.finite && c.body.loop == c { // the exit leads only to itself
			assumed = w.And(assumed, w.Not(w.backwardStep(c)))
		}
		if assumed == w.False {
			continue
		}
		after := before.fork()
		step := after.exec(s.Stmt, "old")
		if c.finite || s.Kind != ir.Read && s.Kind != ir.Write {
			assumed = w.And(assumed, w.anticipatedAfter(c.body, s, step, after))
		}
		_, ok := before.Eval(e)
		o.add(w.And(assumed, step.OK, w.Not(ok)), s, e.String())
	}
	return o
}
