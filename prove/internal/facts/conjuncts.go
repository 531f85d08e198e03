package facts

// This file takes a condition apart at its top: into the conjuncts that all hold, and the cases of which one does.

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// conjuncts returns the literals whose conjunction a formula is, with macros expanded. The formula may be nil.
func conjuncts(f *syntax.Formula) []Literal {
	if f == nil {
		return nil
	}
	return Literal{Formula: f}.conjuncts()
}

func (l Literal) conjuncts() (list []Literal) {
	operands, all := l.Operands()
	if !all {
		return []Literal{l.bare()}
	}
	for _, operand := range operands {
		list = append(list, operand.conjuncts()...)
	}
	return list
}

// Assuming returns a copy of a case whose condition also says l.
func Assuming(c *syntax.Case, l Literal) *syntax.Case {
	made := *c
	made.If = l.Formula
	if l.Negated {
		made.If = &syntax.Formula{Span: l.Span, Op: ctl.Not, Args: []*syntax.Formula{l.Formula}}
	}
	if c.If != nil {
		made.If = &syntax.Formula{Span: c.If.Span, Op: ctl.And, Args: []*syntax.Formula{c.If, made.If}}
	}
	return &made
}

// Equality returns the formula `x == y`.
func Equality(x, y *ir.Var) *syntax.Formula {
	return &syntax.Formula{Op: ctl.Atom, Name: "==", Terms: []*ir.Expr{x.Ref, y.Ref}}
}

// Disjunctions returns the operands of the conjuncts that are disjunctions, and of which each operand would tell more
// than the condition does.
func Disjunctions(c *syntax.Case) (all [][]Literal) {
	known := Of(c).count()
	tellsNothing := func(l Literal) bool { return Of(Assuming(c, l)).count() == known }
	for _, l := range conjuncts(c.If) {
		if operands, _ := l.Operands(); operands != nil && !slices.ContainsFunc(operands, tellsNothing) {
			all = append(all, operands)
		}
	}
	return all
}

func (f *Facts) count() int {
	count := len(f.Atoms) + len(f.always) + len(f.tests)
	for _, parts := range f.atParts {
		count += len(parts)
	}
	for _, dead := range f.deadPast {
		count += len(dead)
	}
	return count
}

// HoldsAt reports whether the shape of the pattern shows that a formula holds at each node of a part.
func (f *Facts) HoldsAt(p *Part, formula *syntax.Formula) bool {
	return reader{facts: f, at: position{part: p}}.value(Literal{Formula: formula}) == yes
}

// A renaming takes the variables of one formula to those of another.
type renaming map[*ir.Var]*ir.Var

// says reports whether each conjunct of a formula, once renamed, is one of those given.
func (r renaming) says(given []Literal, formula *syntax.Formula) bool {
	return !slices.ContainsFunc(conjuncts(formula), func(wanted Literal) bool {
		return !slices.ContainsFunc(given, func(l Literal) bool {
			return l.Negated == wanted.Negated && r.sameFormula(wanted.Formula, l.Formula)
		})
	})
}

// sameFormula reports whether f, once renamed, has the same expansion as g. f holds no `dep`.
func (r renaming) sameFormula(f, g *syntax.Formula) bool {
	f, g = Expanded(f), Expanded(g)
	if f.Op != g.Op || f.Edge != g.Edge || f.Name != g.Name || (f.Stmt == nil) != (g.Stmt == nil) {
		return false
	}
	if f.Op == ctl.Exists || f.Op == ctl.Forall {
		r[f.Var] = g.Var
	}
	if f.Var != nil && !r.sameExpr(f.Var.Ref, g.Var.Ref) || f.Type != nil && f.Type != g.Type {
		return false
	}
	if s, t := f.Stmt, g.Stmt; s != nil {
		if s.Form != t.Form || s.Stmt.Kind != t.Stmt.Kind || !r.sameExpr(s.Stmt.Dst, t.Stmt.Dst) ||
			!r.sameExpr(s.Stmt.Src, t.Stmt.Src) {
			return false
		}
	}
	return slices.EqualFunc(f.Terms, g.Terms, r.sameExpr) && slices.EqualFunc(f.Args, g.Args, r.sameFormula)
}

func (r renaming) sameExpr(x, y *ir.Expr) bool {
	switch {
	case x == nil || y == nil:
		return x == y
	case x.Op == ir.OpVar && x.Var.ID < 0: // the wildcard, the entry or the exit
		return x.Var == y.Var
	case x.Op == ir.OpVar:
		return y.Op == ir.OpVar && r[x.Var] == y.Var && x.Var.Meta == y.Var.Meta
	}
	return x.SameHead(y) && slices.EqualFunc(x.Args, y.Args, r.sameExpr)
}
