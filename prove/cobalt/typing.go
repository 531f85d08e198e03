package cobalt

import (
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// newUniverse returns the types at which the metavariables of a claim must be tried.
func newUniverse(c *claim) (*typing.Universe, error) {
	u := typing.NewUniverse(c.literals)
	for _, a := range c.atoms {
		if a.pattern != nil {
			u.Relate(false, a.pattern.Stmt)
		} else {
			u.NotePredicate(a.predicate())
		}
	}
	for _, s := range c.replacements() {
		switch {
		case s.Kind == ir.Return:
			u.Relate(false, s, c.action.Old[0].Stmt)
		case c.action.Kind == syntax.ReplaceIn:
			u.Relate(false, s, ir.Stmt{Src: c.oldExpr})
		default:
			u.Relate(false, s)
		}
	}
	for _, w := range append(c.hints, c.witness) {
		if w != nil && w.State != nil {
			noteWitness(u, w.State)
		}
	}
	return u, u.Complete()
}

func noteWitness(u *typing.Universe, e *ir.Expr) {
	switch e.Op {
	case ir.OpAnd:
		noteWitness(u, e.Args[0])
		noteWitness(u, e.Args[1])
	case ir.OpEq:
		u.Relate(false, ir.Stmt{Dst: e.Args[0], Src: e.Args[1]})
	default:
		u.Relate(true, ir.Stmt{Src: e})
	}
}

func (a *cond) predicate() typing.Predicate {
	return typing.Predicate{Name: a.name, Negated: a.negated, Terms: a.terms, Type: a.typ}
}

// constraints returns what every binding satisfies under which a run can come to a match.
func (p *claimProof) constraints() []typing.Constraint {
	var tests, patterns []typing.Constraint
	if p.oldExpr != nil {
		patterns = typing.Matchable(ir.Stmt{Src: p.oldExpr})
	}
	for _, a := range p.top.required(false) {
		switch {
		case a.pattern == nil:
			tests = append(tests, typing.Constraint{Needs: typing.VarsOf(a.terms...), Holds: func(b typing.Binding) bool { return !a.predicate().FailsByType(b) }})
		case a.pattern.exact:
			locals := a.pattern.locals
			needs := slices.DeleteFunc(typing.VarsOf(a.pattern.Src, a.pattern.Dst), func(v *ir.Var) bool {
				return slices.Contains(locals, v)
			})
			whole := typing.Matchable(a.pattern.Stmt)
			patterns = append(append(patterns, whole...), typing.Constraint{Needs: needs, Holds: func(b typing.Binding) bool {
				return !p.solve(b, locals, whole, func() bool { return false })
			}})
		}
	}
	return slices.Concat(patterns, tests, typing.FreshTypes(p.replacements(), p.isFresh))
}

// solve is [typing.Universe.Solve] within the budget.
func (p *claimProof) solve(b typing.Binding, metas []*ir.Var, constraints []typing.Constraint, yield func() bool) bool {
	return p.universe.Solve(b, metas, constraints, func() bool { return p.spend(1) }, yield)
}
