package cobalt

import (
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// justifies returns the obligation that the rewrite is right wherever the rule holds, or for an analysis that its
// witness is true there; and what says that a run can come to such a node at all.
func (w *typedProof) justifies() (o *obligation, reached *smt.Term) {
	o, reached = &obligation{name: Rewrite}, w.False
	if w.action == nil {
		o.name = Conclude
	}
	for _, s := range w.sites(w.top) {
		before, step := w.start(), w.backwardStep
		if w.forward {
			step = w.forwardStep(s, before, nil)
		}
		assumed := w.arrive(s, before, w.top, step)
		if assumed == w.False {
			continue
		}
		var goal, ok *smt.Term
		switch {
		case w.action == nil:
			goal, ok = w.analysisHolds(s, before)
		case w.action.Kind == syntax.ReplaceIn:
			goal, ok = w.refines(before), w.True
		default:
			goal, ok = w.actsAlike(s, before)
		}
		if w.forward {
			goal = w.And(goal, w.hold(w.stated(w.witness), before))
		}
		assumed = w.And(assumed, ok, w.And(*before.known...))
		o.add(w.And(assumed, w.Not(goal)), s, "")
		reached = w.Or(reached, assumed)
	}
	return o, reached
}

// analysisHolds leaves a forward witness to its caller. A backward one says that its variables are dead at the node.
func (w *typedProof) analysisHolds(s *site, before *run) (goal, ok *smt.Term) {
	if w.forward {
		return w.True, w.Bool(s.Kind != ir.Entry)
	}
	goal = w.True
	for _, place := range w.places {
		goal = w.And(goal, w.independentOf(w.top, s, before.fork(), place))
	}
	return goal, w.True
}

// illTyped returns the goal for a replacement that does not check. That is no match, unless a leaf is a literal.
func (w *typedProof) illTyped(s ir.Stmt, result *ir.Type) *smt.Term {
	_, possible := w.binding.AsLiterals().Check(s, result)
	return w.Bool(!possible)
}

// refines says that the new expression has the old one's value wherever that has one.
func (w *typedProof) refines(r *run) *smt.Term {
	old, _ := w.binding.Instance(ir.Stmt{Src: w.oldExpr})
	if old.Src.Type.Kind == ir.Array {
		if made := w.binding.Expr(w.action.NewExpr); made != nil && made.Type.Same(old.Src.Type) {
			return w.sameVar(old.Src.Var, made.Var)
		}
		return w.True
	}
	for _, v := range w.vars {
		*r.known = append(*r.known, w.Implies(w.takesAddress(old, v), w.addressed(v)))
	}
	// As a result is, the replacement is coerced to the type of what it stands for.
	replacement := ir.Stmt{Kind: ir.Return, Src: w.action.NewExpr}
	made, ok := w.binding.Check(replacement, old.Src.Type)
	if !ok {
		return w.illTyped(replacement, old.Src.Type)
	}
	_, evaluates := r.Eval(old.Src)
	return w.Implies(evaluates, r.sameValue(old.Src, made.Src))
}

// actsAlike says that the replacement does what the site does, and that the site does not fault.
func (w *typedProof) actsAlike(s *site, before *run) (goal, ok *smt.Term) {
	first, second := before.fork(), before.fork()
	step := first.exec(s.Stmt, "old")
	last, lastStep := ir.Stmt{}, smt.Step{}
	for _, p := range w.action.New {
		if last.Kind == ir.Return || last.Kind == ir.Cond {
			return w.False, step.OK
		}
		last = s.Stmt
		if p.Form != syntax.Named {
			var result *ir.Type
			if s.Kind == ir.Return && s.Src != nil {
				result = s.Src.Type
			}
			var typed bool
			last, typed = w.binding.Check(p.Stmt, result)
			if !typed {
				return w.illTyped(p.Stmt, result), step.OK
			}
		}
		lastStep = second.exec(last, "new")
	}
	goal = w.And(second.ok, w.sameWay(s, step, last, lastStep), w.agree(w.top, s, step, first, second))
	return goal, w.And(step.OK, w.anticipatedAfter(w.top, s, step, first))
}

// sameWay says that control goes from the last new statement to where it went from the site.
func (w *typedProof) sameWay(s *site, step smt.Step, last ir.Stmt, lastStep smt.Step) *smt.Term {
	switch {
	case w.cut != nil && s.Kind == ir.Cond && last.Kind != ir.Cond && last.Kind != ir.Return:
		return w.Or(w.Bool(w.rejoins), w.Eq(step.Value, w.Bool(w.cut.Edge == ir.Else)))
	case w.cut != nil || (s.Kind == ir.Return) != (last.Kind == ir.Return):
		return w.False
	case s.Kind == ir.Cond && last.Kind == ir.Cond:
		return w.Eq(step.Value, lastStep.Value)
	}
	return w.Bool(s.Kind != ir.Cond && last.Kind != ir.Cond)
}
