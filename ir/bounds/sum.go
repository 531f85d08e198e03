// Package bounds does the algebra of loop bounds and subscripts, from expressions to expressions.
//
//	0 + 1 * floordiv(n - 1 - 0, 1)         simplifies to   n - 1
//	max(jj, 0), given that jj >= 0         simplifies to   jj
//	for i := 0 to n { for j := 0 to i }    swaps to        for j := 0 to n { for i := j to n }
//
// It works on `int`, whose arithmetic is exact, and treats whatever is not linear as an unknown. A result has the
// value of its source and faults no more often. Where a coefficient would overflow, nothing is simplified.
package bounds

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// An atom is a simplified expression that is no sum: a variable, a min, a max, a quotient or anything else.
type atom struct{ *ir.Expr }

// Equal compares the trees.
func (a atom) Equal(b atom) bool { return a.Expr.Equal(b.Expr) }

// Rank is the same for all, so that the terms of a sum stay in the order in which they were written.
func (atom) Rank() int { return 0 }

type (
	sum  = linear.Form[atom]
	term = linear.Term[atom]
)

func single(e *ir.Expr) sum { return linear.Of(atom{e}) }

func abs(v int64) int64 { return max(v, -v) }

// floorDiv returns floordiv(s, by), with whole multiples taken out of the quotient.
func floorDiv(s sum, by int64) sum {
	if by < 0 {
		s, by = s.Times(-1), -by
	}
	var whole sum
	for _, t := range s.Terms {
		if t.Coef%by == 0 {
			whole = whole.Plus(t.Coef/by, linear.Of(t.Atom))
		}
	}
	rest := s.Plus(-by, whole)
	common := rest.Divisor(by)
	return whole.Plus(1, quotient(ir.OpFloorDiv, rest.Divide(common), by/common))
}

// ceilDiv returns s / by rounded up, for a positive divisor.
func ceilDiv(s sum, by int64) sum { return floorDiv(s.PlusConst(by-1), by) }

// truncDiv returns s / by.
func truncDiv(s sum, by int64) sum {
	if by < 0 {
		s, by = s.Times(-1), -by
	}
	if s.IsConst() {
		return sum{Const: s.Const / by}
	}
	common := s.Divisor(linear.GCD(by, s.Const))
	return quotient(ir.OpDiv, s.Divide(common), by/common)
}

// quotient makes an atom of a division that cannot be carried out.
func quotient(op ir.Op, s sum, by int64) sum {
	if by == 1 || !s.Valid() {
		return s
	}
	return single(ir.Binary(op, exprOf(s), ir.IntConst(by)))
}

// exprOf writes a valid sum out, starting with something positive if it can.
func exprOf(s sum) *ir.Expr {
	var e *ir.Expr
	first := slices.IndexFunc(s.Terms, func(t term) bool { return t.Coef > 0 })
	if first < 0 && (s.Const > 0 || len(s.Terms) == 0) {
		e = ir.IntConst(s.Const)
		s.Const = 0
	} else {
		first = max(first, 0)
		e = multiple(s.Terms[first].Coef, s.Terms[first].Atom.Expr)
	}
	for at, t := range s.Terms {
		if at != first {
			e = ir.Binary(signOf(t.Coef), e, multiple(abs(t.Coef), t.Atom.Expr))
		}
	}
	if s.Const != 0 {
		e = ir.Binary(signOf(s.Const), e, ir.IntConst(abs(s.Const)))
	}
	return e
}

func signOf(v int64) ir.Op {
	if v < 0 {
		return ir.OpSub
	}
	return ir.OpAdd
}

func multiple(k int64, e *ir.Expr) *ir.Expr {
	switch k {
	case 1:
		return e
	case -1:
		return &ir.Expr{Op: ir.OpNeg, Type: ir.IntType, Args: []*ir.Expr{e}}
	}
	return ir.Binary(ir.OpMul, ir.IntConst(k), e)
}

// A Sum is an int expression with its terms collected.
type Sum = sum

// SumOf collects the terms of an int expression. The result is invalid if a coefficient overflows.
func SumOf(e *ir.Expr) Sum { return sumOf(e) }

// ExprOf writes a valid sum out.
func ExprOf(s Sum) *ir.Expr { return exprOf(s) }
