package cobalt

import (
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A proof's programs have only scalars, arrays without aliases, and cells. This file keeps it true of programs that
// also have globals, structures and subscripts on pointers; trans/premises.go is the engine's half of the argument,
// and docs/proofs.md gives the whole.
//
// The engine tells some pointers apart. So where `not may_def(x)` holds of a store, a proof learns that this store
// leaves x alone, and not that no pointer reaches x. Likewise for `trans` and `use`.

// aboutMemory returns what may_def, use and trans promise, and nil for any other predicate.
func (v *visit) aboutMemory(a *cond, terms []*ir.Expr) *smt.Term {
	s := v.site.Stmt
	switch {
	case a.name == "may_def" && a.negated:
		return v.leaves(terms[0])
	case a.name == "trans" && !a.negated:
		return v.leaves(terms[0])
	case a.name == "use" && a.negated && (v.asksReads || s.Kind == ir.Exit):
		return v.Not(v.uses(s, terms[0].Var))
	case a.name == "use" && a.negated:
		return v.Not(v.reads(s, terms[0].Var))
	case a.name == "may_def", a.name == "use", a.name == "trans":
		return v.True // they may hold of more statements than a proof knows
	}
	return nil
}

// leaves says that the site changes no part of e by name, and that each part which it could change in another way
// has the same value after it, and faults or not as before.
func (v *visit) leaves(e *ir.Expr) *smt.Term {
	s := v.site.Stmt
	var after *run
	var step smt.Step
	keeps := func(part *ir.Expr) *smt.Term {
		if after == nil {
			after = v.before.fork()
			step = after.exec(s, "old")
		}
		was, wasOK := v.before.Eval(part)
		is, isOK := after.Eval(part)
		return v.Implies(step.OK, v.And(v.Eq(wasOK, isOK), v.Implies(wasOK, v.Eq(was, is))))
	}
	return v.Not(v.anyRead(ir.Stmt{Src: e}, func(part *ir.Expr) *smt.Term {
		switch {
		case typing.IsOpaque(part):
			return v.Not(v.transparent(s, part, v.addressed))
		case part.Op == ir.OpDeref && v.changesCells(s, v.addressed) != v.False:
			return v.Not(keeps(part))
		case !typing.IsVariable(part):
			return v.False
		}
		named := v.mayDef(s, part.Var, func(*ir.Var) *smt.Term { return v.False })
		if writesUnnamed(s) && part.Type.Kind != ir.Array {
			return v.Or(named, v.Not(keeps(part)))
		}
		return named
	}))
}

// endsWithSite reports whether the replacement does nothing after a copy of the old statement.
func (c *claim) endsWithSite() bool {
	if c.action == nil || len(c.action.New) < 2 {
		return true
	}
	earlier := c.action.New[:len(c.action.New)-1]
	return !slices.ContainsFunc(earlier, func(s *syntax.Stmt) bool { return s.Form == syntax.Named || effects.Stores(s.Stmt) })
}

var errUncovered = errors.New("proofs do not cover members, conversions of pointers, `within`, " +
	"the address of a part, or a subscript on a pointer")

// checkForms refuses a claim that names a form which a proof's programs lack. A pattern such as `a[i]` is proved for
// arrays, so its base may not also be used in a way that only a pointer can.
func (c *claim) checkForms() error {
	patterns := append(c.replacements(), ir.Stmt{Src: c.oldExpr})
	for _, a := range c.atoms {
		if a.pattern != nil {
			patterns = append(patterns, a.pattern.Stmt)
		}
		for _, term := range a.terms {
			patterns = append(patterns, ir.Stmt{Src: term})
		}
	}
	bases, values, lacking := map[*ir.Var]bool{}, map[*ir.Var]bool{}, false
	for _, p := range patterns {
		if p.Dst != nil && p.Kind != ir.Declare {
			values[p.Dst.Var] = true
		}
		if p.Src != nil && p.Kind != ir.Skip {
			values[p.Src.Var] = true
		}
		p.Walk(func(e *ir.Expr) {
			lacking = lacking || isLacking(e)
			for i, arg := range e.Args {
				switch {
				case arg.Op != ir.OpVar || e.Op == ir.OpCall:
				case e.Op == ir.OpIndex && i == 0:
					bases[arg.Var] = true
				default:
					values[arg.Var] = true
				}
			}
		})
	}
	for base := range bases {
		lacking = lacking || values[base] && base.Meta != ir.MetaAny
	}
	if lacking || slices.ContainsFunc(c.atoms, func(a *cond) bool { return asksForLacking(a, bases) }) {
		return errUncovered
	}
	return nil
}

// isLacking reports whether a part of a pattern matches nothing in a proof's programs, or not all that it should.
func isLacking(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpMember, ir.OpFunc, ir.OpWithin:
		return true
	case ir.OpConvert:
		return e.Type.Kind == ir.Pointer || e.Type.IsBounded()
	case ir.OpAddr:
		return e.Args[0].Op != ir.OpVar || e.Args[0].Var.Meta == ir.MetaExpr
	case ir.OpIndex:
		return e.Args[0].Op != ir.OpVar
	case ir.OpShape:
		return e.IsUnset()
	}
	return false
}

// asksForLacking reports whether an atom may hold only of types that a proof's programs lack.
func asksForLacking(a *cond, bases map[*ir.Var]bool) bool {
	if a.name == "same_type" {
		return bases[a.terms[0].Var] != bases[a.terms[1].Var]
	}
	if a.typ == nil {
		return false
	}
	if bases[a.terms[0].Var] && (a.typ.Kind == ir.Pointer) != a.negated {
		return true
	}
	followed := false
	for t := a.typ; t != nil; t = t.Elem {
		if t.IsBounded() || t.Kind > ir.Array || t.Kind == ir.Array && followed {
			return true
		}
		followed = followed || t.Kind == ir.Pointer
	}
	return false
}
