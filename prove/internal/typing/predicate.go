package typing

import (
	"transcheck/internal/smt"
	"transcheck/ir"
)

// A Predicate is the use of one in a condition, or its negation.
type Predicate struct {
	Name    string
	Negated bool
	Terms   []*ir.Expr
	Type    *ir.Type // of `type`
}

// FailsByType reports whether the types alone make the predicate false.
func (a Predicate) FailsByType(b Binding) bool {
	if a.Name != "type" && a.Name != "same_type" && a.Name != "is" && a.Name != "value" {
		return false
	}
	want, e := a.Type, b.Expr(a.Terms[0])
	if len(a.Terms) > 1 {
		other := b.Expr(a.Terms[1])
		if other == nil {
			return a.Name == "is" && !a.Negated && b.Covers(ir.Stmt{Src: a.Terms[1]}) && b.AsLiterals().Expr(a.Terms[1]) == nil
		}
		want = other.Type
	}
	switch {
	case e == nil:
		return false
	case a.Name == "type" || a.Name == "same_type":
		return e.Type.Same(want) == a.Negated
	}
	areNames := a.Terms[0].Op == ir.OpVar && (a.Name == "is" || a.Terms[1].Op == ir.OpVar) // a number has no one type
	return !a.Negated && areNames && !e.Type.Same(want) && (e.Type.Kind != ir.Pointer || want.Kind != ir.Pointer)
}

var comparisons = ir.Ops(ir.Op.IsComparison)

// ComparisonNamed returns the comparison with that spelling, or zero.
func ComparisonNamed(name string) ir.Op {
	for _, op := range comparisons {
		if op.String() == name {
			return op
		}
	}
	return 0
}

// IsConstant reports whether e is made of literals and leaves that stand for constants.
func IsConstant(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool { return part.Var != nil && part.Var.Meta != ir.MetaConst })
}

// folds reports whether the engine finds the value of a constant expression whenever it has one. It does not if an
// int leaves 64 bits, nor of a function from C's library.
func folds(e *ir.Expr) bool {
	return IsConstant(e) && !e.Any(func(part *ir.Expr) bool {
		mayOverflow := part.Type.Kind == ir.Int && part.Op != ir.OpRem && len(part.Args) > 0
		return mayOverflow || part.Op.IsTranscendental()
	})
}

// Comparison returns what follows in a state from `x op y`, or from its negation: constants compare by value, and all
// else by text.
func Comparison(s *smt.State, op ir.Op, negated bool, x, y *ir.Expr) *smt.Term {
	equal, ordering := (op == ir.OpEq) != negated, op.IsOrdering()
	typed, err := ir.CheckExpr(&ir.Expr{Op: op, Args: []*ir.Expr{x, y}})
	if err != nil {
		return s.True
	}
	value, ok := s.Eval(typed)
	switch {
	case ordering && !negated:
		return s.And(ok, value)
	case folds(typed):
		return s.Implies(ok, s.Eq(value, s.Bool(!negated)))
	case ordering || !equal:
		return s.True
	}
	x, y = typed.Args[0], typed.Args[1]
	xValue, xOK := s.Eval(x)
	yValue, yOK := s.Eval(y)
	byValue := s.And(ok, s.Eq(value, s.Bool(op == ir.OpEq)))
	return s.Or(s.And(xOK, yOK, s.Eq(xValue, yValue)), byValue, s.And(s.Not(xOK), s.Not(yOK)))
}
