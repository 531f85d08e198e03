package cobalt

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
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
	anySource := p.Kind == ir.Assign && typing.IsWildcard(p.Src) && p.Dst.Op == ir.OpVar
	p.exact = !anySource && (p.Src == nil || p.Src.Op.IsValue()) && p.Kind != ir.Declare
	if p.exact {
		p.Dst, p.Src = c.literals.Named(p.Dst, &p.locals), c.literals.Named(p.Src, &p.locals)
	}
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
	return p.Kind == s.Kind || p.Kind == ir.Assign && typing.IsWildcard(p.Src) && (s.Kind == ir.Call || s.Kind == ir.New)
}

// mustMatch holds only if a pattern matches s for some choice of its locals, each of which occurs once.
func (w *typedProof) mustMatch(p *pattern, s ir.Stmt) *smt.Term {
	var match func(part, e *ir.Expr) *smt.Term
	match = func(part, e *ir.Expr) *smt.Term {
		switch {
		case part == nil || e == nil:
			return w.Bool(part == e)
		case typing.IsWildcard(part):
			return w.True
		case part.Op == ir.OpVar && slices.Contains(p.locals, part.Var):
			return w.Bool(part.Var.Meta == ir.MetaExpr && e.Op.IsValue() || part.Var.Meta == ir.MetaVar && typing.IsVariable(e))
		case part.Op == ir.OpVar && typing.IsVariable(e) && typing.IsVariable(w.binding[part.Var]):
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
