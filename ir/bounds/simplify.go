package bounds

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// maxParts bounds the expressions that are simplified, since collecting terms is quadratic in their number.
const maxParts = 500

// Simplify returns an int expression as a sum, or as a min or max of sums, without the operands that cannot be the result.
// In a comparison it simplifies both sides, and decides it if it can. It returns anything else as it is.
// The operations that it makes are unbounded.
func (f Facts) Simplify(e *ir.Expr) *ir.Expr {
	switch {
	case !isSmall(e):
		return e
	case e.Op.IsComparison() && e.Args[0].Type.Kind == ir.Int:
		return f.comparison(e)
	case e.Type.Kind != ir.Int:
		return e
	}
	s := f.sumOf(e)
	if at := slices.IndexFunc(s.Terms, isMinOrMax); at >= 0 && !slices.ContainsFunc(s.Terms[at+1:], isMinOrMax) {
		s = f.distribute(s, at)
	}
	if !s.Valid() {
		return e
	}
	return exprOf(s)
}

// Same reports whether two int expressions have one value wherever neither faults, as collecting terms shows.
func Same(a, b *ir.Expr) bool {
	if !isSmall(a) || !isSmall(b) {
		return a.Equal(b)
	}
	gap := sumOf(a).Minus(sumOf(b))
	return a.Equal(b) || gap.IsConst() && gap.Const == 0
}

// floored returns e with floordiv in place of each division by a positive constant whose dividend is not negative.
func (f Facts) floored(e *ir.Expr) *ir.Expr {
	if e.Type.Kind != ir.Int {
		return e
	}
	e = e.MapArgs(f.floored)
	if e.Op == ir.OpDiv && e.Args[1].Op == ir.OpConst && e.Args[1].Int() > 0 && f.proves(sumOf(e.Args[0])) {
		return ir.Binary(ir.OpFloorDiv, e.Args[0], e.Args[1])
	}
	return e
}

func isSmall(e *ir.Expr) bool {
	parts := 0
	return !e.Any(func(*ir.Expr) bool {
		parts++
		return parts > maxParts
	})
}

// distribute takes the rest of a sum inside its one min or max: min(a, b) + c becomes min(a + c, b + c).
func (f Facts) distribute(s sum, at int) sum {
	t := s.Terms[at]
	op := t.Atom.Op
	if t.Coef < 0 {
		op = op.Dual()
	}
	var operands []sum
	for _, operand := range f.operands(nil, t.Atom.Op, t.Atom.Expr) {
		operands = append(operands, s.Replace(at, operand))
	}
	return f.extreme(op, operands)
}

func sumOf(e *ir.Expr) sum { return Facts{}.sumOf(e) }

func (f Facts) sumOf(e *ir.Expr) sum {
	switch e.Op {
	case ir.OpConst:
		return linear.Constant[atom](e.Int())
	case ir.OpNeg:
		return f.sumOf(e.Args[0]).Times(-1)
	case ir.OpMin, ir.OpMax:
		return f.extreme(e.Op, f.operands(nil, e.Op, e))
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpFloorDiv:
		if e.Args[0].Type.Kind == ir.Int { // and not a pointer
			return binary(e, f.sumOf(e.Args[0]), f.sumOf(e.Args[1]))
		}
	case ir.OpRem:
		if x, y := f.Simplify(e.Args[0]), f.Simplify(e.Args[1]); e.Type == ir.IntType && !y.Equal(e.Args[1]) {
			return single(ir.Binary(ir.OpRem, x, y))
		}
	}
	return single(e)
}

// binary returns the arithmetic operation e, given its operands as sums.
func binary(e *ir.Expr, x, y sum) sum {
	switch {
	case e.Op == ir.OpAdd:
		return x.Plus(1, y)
	case e.Op == ir.OpSub:
		return x.Minus(y)
	case e.Op == ir.OpMul && x.IsConst():
		return y.Times(x.Const)
	case e.Op == ir.OpMul && y.IsConst():
		return x.Times(y.Const)
	case !x.Valid() || !y.Valid():
		return single(e)
	case !y.IsConst() || y.Const == 0:
		return single(ir.Binary(e.Op, exprOf(x), exprOf(y)))
	case e.Op == ir.OpDiv:
		return truncDiv(x, y.Const)
	}
	return floorDiv(x, y.Const)
}

// operands appends those of a nest of mins, or of maxes.
func (f Facts) operands(list []sum, op ir.Op, e *ir.Expr) []sum {
	if e.Op != op {
		return append(list, f.sumOf(e))
	}
	return f.operands(f.operands(list, op, e.Args[0]), op, e.Args[1])
}

// extreme returns the min or max of some sums, without those that cannot be the result.
func (f Facts) extreme(op ir.Op, operands []sum) sum {
	prevails := func(a, b sum) bool {
		if op == ir.OpMin {
			a, b = b, a
		}
		return f.proves(a.Minus(b))
	}
	var kept []sum
	for _, s := range operands {
		if !s.Valid() {
			return s
		}
		if !slices.ContainsFunc(kept, func(k sum) bool { return prevails(k, s) }) {
			kept = append(slices.DeleteFunc(kept, func(k sum) bool { return prevails(s, k) }), s)
		}
	}
	made := kept[0]
	for _, s := range kept[1:] {
		made = single(ir.Binary(op, exprOf(made), exprOf(s)))
	}
	return made
}

// comparison decides e, or else divides both sides by what they have in common.
func (f Facts) comparison(e *ir.Expr) *ir.Expr {
	x, y := f.sumOf(e.Args[0]), f.sumOf(e.Args[1])
	switch gap := x.Minus(y); {
	case !gap.Valid():
		return e
	case gap.IsConst():
		return ir.BoolConst(e.Op.Holds(cmp.Compare(gap.Const, 0)))
	}
	op := e.Op
	if slices.Concat(x.Terms, y.Terms)[0].Coef < 0 {
		op = op.Mirrored()
		x, y = x.Times(-1), y.Times(-1)
	}
	common := y.Divisor(x.Divisor(linear.GCD(x.Const, y.Const)))
	return ir.Binary(op, exprOf(x.Divide(common)), exprOf(y.Divide(common)))
}

// Substitute returns e with a value in place of each variable that has one. Each sum of which a replaced variable
// was a term is simplified, and the rest stays as it was written.
func Substitute(e *ir.Expr, values map[*ir.Var]*ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	made, isTerm := substitute(e, values)
	if isTerm && isSum(e) {
		return Facts{}.Simplify(made)
	}
	return made
}

func isSum(e *ir.Expr) bool {
	return (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul || e.Op == ir.OpNeg) && e.Args[0].Type.Kind == ir.Int
}

// substitute leaves the sum that e may be part of to its caller. isTerm says that a term of it was replaced by an
// int that is more than a variable or an element.
func substitute(e *ir.Expr, values map[*ir.Var]*ir.Expr) (made *ir.Expr, isTerm bool) {
	if value := values[e.Var]; value != nil {
		return value, !value.Op.IsPlace() && value.Type.Kind == ir.Int
	}
	made = e.MapArgs(func(arg *ir.Expr) *ir.Expr {
		if !isSum(e) || isSum(arg) && arg.Type == ir.Int32Type && e.Type == ir.Int64Type { // as C's `total += i + 1`
			return Substitute(arg, values)
		}
		arg, argIsTerm := substitute(arg, values)
		isTerm = isTerm || argIsTerm
		return arg
	})
	return made, isTerm
}
