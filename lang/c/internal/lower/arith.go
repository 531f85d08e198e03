package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A value is the result of a C expression. An integer's expr has the type of its number, or is an int that is
// known to lie in that type's range, or is a bool.
type value struct {
	expr     *ir.Expr
	number   csyntax.Number // none for void
	spelling *Spelling      // nil if evaluating it had side effects
}

// apply returns an operation, folded if it is one on integer constants or a conversion of a constant.
func apply(op ir.Op, t *ir.Type, args ...*ir.Expr) *ir.Expr {
	e := &ir.Expr{Op: op, Type: t, Args: args}
	for _, arg := range args {
		if arg.Op != ir.OpConst || arg.Type.IsFloat() && op != ir.OpConvert && op != ir.OpNeg {
			return e
		}
	}
	if folded, ok := interp.Fold(e); ok {
		return folded
	}
	return e
}

func binary(op ir.Op, x, y *ir.Expr) *ir.Expr { return apply(op, ir.Binary(op, x, y).Type, x, y) }

// as returns e converted to a type.
func as(t *ir.Type, e *ir.Expr) *ir.Expr {
	if t != ir.IntType {
		e = sized(e)
	}
	switch {
	case e.Type == t:
		return e
	case e.Type == ir.BoolType && t.IsFloat():
		e = mathematical(e)
	}
	return apply(ir.OpConvert, t, e)
}

func mathematical(e *ir.Expr) *ir.Expr { return as(ir.IntType, e) }

// sized undoes mathematical.
func sized(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpConvert && e.Type == ir.IntType && e.Args[0].Type.Wraps() {
		return e.Args[0]
	}
	return e
}

// isAffine reports whether e is an int that is neither a constant nor just the conversion of a sized integer.
func isAffine(e *ir.Expr) bool { return sized(e).Type == ir.IntType && e.Op != ir.OpConst }

// truth returns whether v is not zero.
func truth(v value) *ir.Expr {
	e := sized(v.expr)
	if e.Type == ir.BoolType {
		return e
	}
	return binary(ir.OpNe, e, as(e.Type, ir.IntConst(0)))
}

// convert returns v as a C type has it (C99 6.3.1). As in gcc, an integer that does not fit a signed type wraps.
func (r *reader) convert(v value, to csyntax.Number) *ir.Expr {
	switch e := v.expr; {
	case v.number == 0:
		panic(unmodelled("a value is void"))
	case to == csyntax.Bool:
		return truth(v)
	case to.IsFloat() || v.number.IsFloat():
		return as(to.Type(), e)
	case v.number == to && e.Type != ir.BoolType:
		return e
	case fitsAlways(v.number, to) || r.env.Of(e).Fits(to):
		return mathematical(e)
	case to == csyntax.Int:
		return mathematical(as(ir.Basic(ir.I32), e))
	case to == csyntax.Long:
		return mathematical(as(ir.Basic(ir.I64), e))
	}
	return as(to.Type(), v.expr)
}

func fitsAlways(from, to csyntax.Number) bool {
	return from == to || from.Size() < to.Size() && (from.IsUnsigned() || !to.IsUnsigned())
}

var operators = map[string]ir.Op{
	"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv, "%": ir.OpRem,
	"&": ir.OpBitAnd, "|": ir.OpBitOr, "^": ir.OpBitXor, "<<": ir.OpShl, ">>": ir.OpShr,
	"==": ir.OpEq, "!=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe,
}

// operate applies a binary operator after the usual arithmetic conversions.
func (r *reader) operate(op ir.Op, x, y value) value {
	number := csyntax.Common(x.number, y.number)
	if op.IsShift() {
		number = x.number.Promoted()
	}
	a, b := r.convert(x, number), r.convert(y, number)
	if number.IsFloat() && op.TakesIntegers() {
		panic(unmodelled("an operand is not an integer"))
	}
	result := number
	if op.IsComparison() {
		result = csyntax.Int
	}
	// Unsigned arithmetic on an index stays mathematical where it cannot wrap.
	if number.IsUnsigned() && op.IsBinary() && (isAffine(a) && r.isIndexed(a) || isAffine(b) && r.isIndexed(b)) {
		e := binary(op, mathematical(a), mathematical(b))
		if op.IsComparison() || r.env.Of(e).Fits(number) {
			return value{expr: e, number: result}
		}
	}
	return value{expr: binary(op, as(number.Type(), a), as(number.Type(), b)), number: result}
}

// isIndexed reports whether e mentions a variable that is an int.
func (r *reader) isIndexed(e *ir.Expr) bool {
	return e.Any(func(part *ir.Expr) bool { return part.Op == ir.OpVar && part.Type == ir.IntType })
}

// subscript returns an integer as an int. Addresses wrap as a u64 does, so its sums and products need not.
func subscript(e *ir.Expr) *ir.Expr {
	u := sized(e)
	switch {
	case u.Type.Kind != ir.U64:
	case u.Op == ir.OpConst:
		return ir.IntConst(u.Int())
	case u.Op == ir.OpAdd || u.Op == ir.OpSub || u.Op == ir.OpMul:
		return binary(u.Op, subscript(u.Args[0]), subscript(u.Args[1]))
	case u.Op == ir.OpConvert && !u.Args[0].Type.IsFloat():
		return mathematical(u.Args[0])
	}
	return mathematical(e)
}

// plus returns e + k for an int e, with k added to a constant that e ends in.
func plus(e *ir.Expr, k int64) *ir.Expr {
	if (e.Op == ir.OpAdd || e.Op == ir.OpSub) && e.Args[1].Op == ir.OpConst {
		if c := e.Args[1].Int(); c == int64(int32(c)) {
			if e.Op == ir.OpSub {
				c = -c
			}
			e, k = e.Args[0], k+c
		}
	}
	switch {
	case k == 0:
		return e
	case k < 0:
		return binary(ir.OpSub, e, ir.IntConst(-k))
	}
	return binary(ir.OpAdd, e, ir.IntConst(k))
}

// extremum returns `c ? x : y` as a min or a max, or nil. Of floats, only a strict comparison picks as they do.
func extremum(c, x, y *ir.Expr) *ir.Expr {
	if !c.Op.IsOrdering() || x.Type.IsFloat() && (c.Op == ir.OpLe || c.Op == ir.OpGe) {
		return nil
	}
	less, greater := c.Args[0], c.Args[1]
	if !c.Op.IsLess() {
		less, greater = greater, less
	}
	op := ir.OpMin
	if x.Equal(greater) {
		op = ir.OpMax
		less, greater = greater, less
	}
	switch {
	case !x.Equal(less) || !y.Equal(greater):
		return nil
	case x.Type.IsFloat():
		return binary(op, y, x)
	}
	return binary(op, x, y)
}
