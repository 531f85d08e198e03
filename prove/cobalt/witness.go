package cobalt

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A fact is a candidate for a part of a forward witness.
type fact struct {
	text  string
	minor bool // it helps a proof along, but is not worth showing
	at    func(*run) *smt.Term
}

func (w *typedProof) never() fact {
	return fact{"false", true, func(*run) *smt.Term { return w.False }}
}

func stateFact(e *ir.Expr) fact {
	return fact{text: e.String(), at: func(r *run) *smt.Term { return r.says(e) }}
}

// sameFact says that two expressions have one value, or that one has a value at all.
func sameFact(x, y *ir.Expr) fact { return stateFact(ir.Binary(ir.OpEq, x, y)) }

func minor(f fact) fact {
	f.minor = true
	return f
}

func unaliased(v *ir.Var) fact {
	return fact{"unaliased(" + v.Name + ")", false, func(r *run) *smt.Term { return r.Not(r.escaped(v)) }}
}

// stated returns the conjuncts of a forward witness. One that is ill-typed is false.
func (w *typedProof) stated(witness *syntax.Witness) []fact {
	var conjuncts func(e *ir.Expr) []fact
	conjuncts = func(e *ir.Expr) []fact {
		if e.Op == ir.OpAnd {
			return append(conjuncts(e.Args[0]), conjuncts(e.Args[1])...)
		}
		if typed := w.binding.Expr(e); typed != nil && (typed.Type == ir.BoolType || typed.Type.IsInteger()) {
			return []fact{stateFact(typed)}
		}
		return []fact{w.never()}
	}
	switch {
	case witness == nil:
	case witness.State != nil:
		return conjuncts(witness.State)
	case witness.Unaliased != nil && w.binding[witness.Unaliased] != nil:
		return []fact{unaliased(w.binding[witness.Unaliased].Var)}
	}
	return nil
}

// candidates returns the facts that may hold after every node where the body of a past does.
func (w *typedProof) candidates(c *cond) []fact {
	facts := append([]fact{w.never()}, w.stated(w.witness)...)
	for _, v := range w.vars {
		if w.tracksEscapes && v.Type.Kind != ir.Array {
			facts = append(facts, unaliased(v))
		}
		if slices.ContainsFunc(w.sites(c.body), func(s *site) bool { return effects.TakesAddress(s.Stmt, v) }) {
			facts = append(facts, fact{"&" + v.Name, true, func(*run) *smt.Term { return w.addressed(v) }})
		}
	}
	if w.witness == nil || c.aux {
		for _, hint := range w.hints {
			facts = append(facts, w.stated(hint)...)
		}
		facts = append(append(facts, w.suggested(c.body)...), w.wanted()...)
	}
	var distinct []fact
	for _, f := range facts {
		if !slices.ContainsFunc(distinct, func(g fact) bool { return f.text == g.text }) {
			distinct = append(distinct, f)
		}
	}
	return distinct
}

// suggested returns what the statements that c names leave behind them.
func (w *typedProof) suggested(c *cond) []fact {
	var facts []fact
	for _, s := range w.sites(c) {
		if s.pattern != nil && s.Kind == ir.Cond && w.isShared(s.Src) {
			negation, _ := ir.CheckExpr(&ir.Expr{Op: ir.OpNot, Args: []*ir.Expr{s.Src}}) // any condition has one
			facts = append(facts, w.trueFact(s.Src), w.trueFact(negation))
		}
		if s.pattern != nil && s.Kind == ir.Assign && w.isShared(s.Dst) && w.isShared(s.Src) {
			facts = append(facts, sameFact(s.Dst, s.Src))
		}
		for _, e := range []*ir.Expr{s.Dst, s.Src} {
			if s.pattern != nil && e != nil && !typing.IsVariable(e) && !typing.IsConstant(e) && w.isShared(e) {
				facts = append(facts, minor(sameFact(e, e)))
			}
		}
	}
	c.each(func(a *cond) {
		switch {
		case a.op == past && a != c.loop && a.body.loop == a:
			facts = append(facts, w.suggested(a.body)...)
		case a.negated:
		case a.name == "computes" && w.binding.Expr(a.terms[0]) != nil:
			e := w.binding.Expr(a.terms[0])
			facts = append(facts, sameFact(e, e))
		case a.pattern != nil && a.pattern.Kind == ir.Declare:
			if x := w.binding[a.pattern.Dst.Var]; typing.IsVariable(x) && x.Type.Kind != ir.Array {
				facts = append(facts, sameFact(x, &ir.Expr{Op: ir.OpConst, Type: x.Type}))
			}
		}
	})
	return facts
}

// trueFact says that a condition holds as a program would evaluate it, which for floats is not what a witness means.
func (w *typedProof) trueFact(e *ir.Expr) fact {
	return fact{"(" + e.String() + ")", false, func(r *run) *smt.Term {
		value, ok := r.Eval(e)
		return w.And(ok, w.Truth(value))
	}}
}

// wanted returns the facts that would justify the action outright.
func (w *typedProof) wanted() []fact {
	var facts []fact
	add := func(x, y *ir.Expr) {
		if x == nil || y == nil {
			return
		}
		if e := w.binding.Expr(&ir.Expr{Op: ir.OpEq, Args: []*ir.Expr{x, y}}); e != nil {
			facts = append(facts, minor(stateFact(e)))
		}
	}
	switch a := w.action; {
	case a == nil || a.Kind == syntax.Remove:
	case a.Kind == syntax.ReplaceIn:
		add(w.oldExpr, a.NewExpr)
		facts = append(facts, w.keptOrder(w.binding.Expr(w.oldExpr), w.binding.Expr(a.NewExpr))...)
	case a.New[0].Stmt.Kind == ir.Skip:
		add(a.Old[0].Stmt.Dst, a.Old[0].Stmt.Src)
	default:
		add(a.Old[0].Stmt.Src, a.New[0].Stmt.Src)
	}
	return facts
}

// keptOrder returns the fact that made has the value of old, if that orders or subtracts two pointers. A `free` may
// make old fault, which ends the equation between them, but does not change its value.
func (w *typedProof) keptOrder(old, made *ir.Expr) []fact {
	relatesPointers := func(e *ir.Expr) bool { return len(e.Args) == 2 && e.Args[1].Type.Kind == ir.Pointer }
	if old == nil || made == nil || !old.Type.Same(made.Type) || !old.Any(relatesPointers) {
		return nil
	}
	return []fact{{old.String() + " would be " + made.String(), true, func(r *run) *smt.Term {
		was, _ := r.Eval(old)
		is, ok := r.Eval(made)
		return w.And(ok, w.Eq(was, is))
	}}}
}

// isShared reports whether e means the same at every node.
func (w *typedProof) isShared(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool { return part.Var != nil && !w.shared[part.Var] })
}
