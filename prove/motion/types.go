package motion

import (
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// makeUniverse finds the types at which the metavariables must be tried.
func (c *claim) makeUniverse() error {
	u := typing.NewUniverse(c.literals)
	for _, f := range c.formulas {
		if f.op == atom && f.pattern == nil && !slices.ContainsFunc(f.free, func(v *ir.Var) bool { return !typing.IsOperand(v) }) {
			u.NotePredicate(f.predicate)
		}
	}
	for _, s := range slices.Concat(c.patterns(), c.replacements()) {
		u.Relate(false, s.typed())
	}
	for _, a := range c.actions {
		u.Relate(false, ir.Stmt{Src: a.from}, ir.Stmt{Src: a.to})
		if a.old != nil {
			u.Relate(false, a.old.typed())
		}
	}
	var variables []ir.Stmt // any two may be one, and must then be tried at one type
	for _, v := range c.operands {
		if v.Meta == ir.MetaVar {
			variables = append(variables, ir.Stmt{Src: v.Ref})
		}
	}
	u.Relate(false, variables...)
	c.universe = u
	return u.Complete()
}

// eachTyping calls yield for each choice of types under which a condition may hold, until that returns false.
func (p *prover) eachTyping(condition *formula, yield func(typing.Binding) bool) {
	var constraints []typing.Constraint
	var replacements []ir.Stmt
	for _, a := range p.actions {
		if a.from != nil {
			constraints = append(constraints, typing.Matchable(ir.Stmt{Src: a.from})...)
		}
		if a.old != nil && a.old.source != nil {
			constraints = append(constraints, typing.Matchable(a.old.typed())...)
		}
	}
	for _, s := range p.replacements() {
		replacements = append(replacements, s.typed())
	}
	for _, v := range p.operands {
		constraints = append(constraints, typing.Constraint{Needs: []*ir.Var{v}, Holds: func(b typing.Binding) bool { return !p.isLikeAnother(b[v]) }})
	}
	var fromCondition []typing.Constraint
	for _, part := range p.conjuncts(condition) {
		fromCondition = append(fromCondition, p.mayHold(part))
	}
	slices.SortStableFunc(fromCondition, func(a, b typing.Constraint) int { return len(a.Needs) - len(b.Needs) })
	isFresh := func(v *ir.Var) bool { return p.fresh[v] }
	constraints = slices.Concat(constraints, fromCondition, typing.FreshTypes(replacements, isFresh))
	b := typing.Binding{}
	p.solve(b, p.operands, constraints, func() bool { return yield(b) })
}

// isLikeAnother reports whether a choice need not be tried. A null pointer fits a pattern whatever its type, so that
// of an int stands for all, unless the claim asks for a type or gives one to a fresh variable.
func (c *claim) isLikeAnother(choice *ir.Expr) bool {
	if choice.Op != ir.OpConst || choice.Type.Kind != ir.Pointer || choice.Type == ir.NilType || choice.Type.Elem == ir.IntType {
		return false
	}
	asksForType := func(f *formula) bool { return f.predicate.Name == "type" || f.predicate.Name == "same_type" }
	return len(c.fresh) == 0 && !slices.ContainsFunc(c.formulas, asksForType)
}

// mayHold returns the constraint that the types alone do not make a formula false.
func (p *prover) mayHold(f *formula) typing.Constraint {
	needs := slices.DeleteFunc(slices.Clone(f.free), func(v *ir.Var) bool { return !slices.Contains(p.operands, v) })
	known := map[string]bool{}
	return typing.Constraint{Needs: needs, Holds: func(b typing.Binding) bool {
		part := typing.Binding{}
		key := ""
		for _, v := range needs {
			part[v] = b[v]
			key += leafKey(b[v])
		}
		if _, asked := known[key]; !asked {
			g := p.newGraph(part)
			known[key] = g.implied(f, false, g.current, g.whole) != g.False
		}
		return known[key]
	}}
}

// leafKey tells apart the choices for one metavariable.
func leafKey(e *ir.Expr) string {
	if e.Type == nil {
		return " " + e.Op.String()
	}
	return " " + e.String() + ":" + e.Type.String()
}

func (p *prover) solve(b typing.Binding, metas []*ir.Var, constraints []typing.Constraint, yield func() bool) {
	p.universe.Solve(b, metas, constraints, func() bool { return p.spend(1) }, yield)
}

// A typedAction is an action under one choice of types.
type typedAction struct {
	*action
	stmts    []ir.Stmt // the new ones
	from, to *ir.Expr
}

// typeActions types the new code as the engine does. It reports false if that is ill-typed, and so no match.
func (c *claim) typeActions(b typing.Binding) (list []*typedAction, ok bool) {
	for _, a := range c.actions {
		made := &typedAction{action: a}
		for _, s := range a.new {
			typed, ok := b.Check(s.typed(), nil)
			if !ok {
				return nil, false
			}
			made.stmts = append(made.stmts, typed)
		}
		if a.from != nil {
			made.from = b.Expr(a.from)
			made.to = a.typeNewExpr(b, made.from)
			if made.to == nil {
				return nil, false
			}
		}
		list = append(list, made)
	}
	return list, true
}

// typeNewExpr returns the expression that stands in for an old one, or nil if it is ill-typed there.
func (a *action) typeNewExpr(b typing.Binding, old *ir.Expr) *ir.Expr {
	if old == nil {
		return nil
	}
	if old.Type.Kind == ir.Array || a.old != nil && a.old.kind == ir.Write { // nothing converts it
		return b.Expr(a.to)
	}
	typed, ok := b.Check(ir.Stmt{Kind: ir.Return, Src: a.to}, old.Type)
	if !ok {
		return nil
	}
	return typed.Src
}
