package cobalt

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A pattern is the argument of `stmt`, or the left side of an action.
type pattern struct {
	ir.Stmt
	// locals are what a match binds anew at each node: wildcards, literals, whose type a pattern leaves open, and
	// the variables of quantifiers.
	locals []*ir.Var
	binds  []*ir.Var // those of them that other atoms may rely on
	// exact says that its instances are all the statements that it matches. Calls, `new` and `var` are too varied.
	exact bool
}

func isWildcard(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && e.Var.Meta == ir.MetaAny }

// statement returns the cond for `stmt(p)`.
func (c *claim) statement(p *syntax.Stmt, s scope) *cond {
	if p.Form != syntax.Simple {
		return all()
	}
	made := &cond{op: atom, name: "stmt", negated: s.negated, pattern: &pattern{Stmt: p.Stmt}}
	occurrences, usable := map[*ir.Var]int{}, true
	p.EachMeta(func(v *ir.Var) {
		occurrences[v]++
		switch q := s.bound[v]; {
		case q == 0:
		case !s.negated && q == some:
			made.pattern.binds = append(made.pattern.binds, v)
			fallthrough
		case s.negated && q == every && occurrences[v] == 1, !s.negated && q == someApart:
			made.pattern.locals = append(made.pattern.locals, v)
		default:
			usable = false
		}
	})
	if !usable {
		return all()
	}
	if !s.negated {
		c.makeExact(made.pattern)
	}
	c.atoms = append(c.atoms, made)
	return made
}

func (c *claim) makeExact(p *pattern) {
	anySource := p.Kind == ir.Assign && isWildcard(p.Src) && p.Dst.Op == ir.OpVar
	p.exact = !anySource && (p.Src == nil || p.Src.Op.IsValue()) && p.Kind != ir.Declare
	if p.exact {
		p.Dst, p.Src = c.named(p.Dst, &p.locals), c.named(p.Src, &p.locals)
	}
}

// named returns e with a new metavariable for each wildcard and each number, and appends them to a list.
func (c *claim) named(e *ir.Expr, list *[]*ir.Var) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case isWildcard(e), e.Op == ir.OpConst && (e.Type.IsInteger() || e.Type.IsFloat()):
		v := ir.NewVar("_", nil, -1)
		v.Meta = ir.MetaExpr
		if e.Op == ir.OpConst {
			v.Meta, c.literals[v] = ir.MetaConst, e
		}
		*list = append(*list, v)
		return v.Ref
	}
	return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return c.named(arg, list) })
}

// mayMatch holds if a pattern that is not exact matches s.
func (w *typedProof) mayMatch(p *pattern, s ir.Stmt) *smt.Term {
	if !p.fitsKind(s) {
		return w.False
	}
	if p.Dst == nil || p.Dst.Op != ir.OpVar || p.Dst.Var.Meta != ir.MetaVar || w.binding[p.Dst.Var] == nil {
		return w.True
	}
	if s.Dst == nil || s.Dst.Op != ir.OpVar {
		return w.False
	}
	return w.sameVar(w.binding[p.Dst.Var].Var, s.Dst.Var)
}

func (p *pattern) fitsKind(s ir.Stmt) bool {
	if s.Kind == ir.Declare && s.Src.IsUnset() {
		return false
	}
	return p.Kind == s.Kind || p.Kind == ir.Assign && isWildcard(p.Src) && (s.Kind == ir.Call || s.Kind == ir.New)
}

// mustMatch holds only if a pattern matches s for some choice of its locals, each of which occurs once.
func (w *typedProof) mustMatch(p *pattern, s ir.Stmt) *smt.Term {
	var match func(part, e *ir.Expr) *smt.Term
	match = func(part, e *ir.Expr) *smt.Term {
		switch {
		case part == nil || e == nil:
			return w.Bool(part == e)
		case isWildcard(part):
			return w.True
		case part.Op == ir.OpVar && slices.Contains(p.locals, part.Var):
			return w.Bool(part.Var.Meta == ir.MetaExpr && e.Op.IsValue() || part.Var.Meta == ir.MetaVar && isVariable(e))
		case part.Op == ir.OpVar && isVariable(e) && isVariable(w.binding[part.Var]):
			return w.sameVar(w.binding[part.Var].Var, e.Var)
		case part.Op == ir.OpVar:
			return w.Bool(w.binding[part.Var].Equal(e))
		case !part.Op.IsValue() || !part.SameHead(e):
			return w.False
		}
		sure := w.True
		for i, arg := range part.Args {
			sure = w.And(sure, match(arg, e.Args[i]))
		}
		return sure
	}
	if !p.fitsKind(s) {
		return w.False
	}
	return w.And(match(p.Dst, s.Dst), match(p.Src, s.Src))
}
