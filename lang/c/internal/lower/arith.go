package lower

import (
	"cmp"
	"math"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// A value is the result of a C expression; for void, the zero value. An integer's expr has the type that models its
// C type, or is of the kind Int and known to lie in that type's range, or is a bool.
type value struct {
	expr *ir.Expr
	typ  *tree.Type
}

func numberValue(e *ir.Expr, n csyntax.Number) value { return value{e, tree.TypeOf(n)} }

// integerValue returns e as a value of C's int.
func integerValue(e *ir.Expr) value { return numberValue(e, csyntax.Int) }

// folded returns the literal that e has as its value, or nil if it names a variable or faults.
func folded(e *ir.Expr) *ir.Expr {
	literal, ok := interp.Fold(e)
	if !ok || !e.Type.Fits(literal.Int()) {
		return nil
	}
	return &ir.Expr{Op: ir.OpConst, Type: literal.Type.Unbounded(), Bits: literal.Bits}
}

// apply returns an operation, folded if it is one on integer literals or a conversion of a literal.
func apply(op ir.Op, t *ir.Type, args ...*ir.Expr) *ir.Expr {
	e := &ir.Expr{Op: op, Type: t, Args: args}
	for _, arg := range args {
		if arg.Op != ir.OpConst || arg.Type.IsFloat() && op != ir.OpConvert && op != ir.OpNeg {
			return e
		}
	}
	if literal := folded(e); literal != nil {
		return literal
	}
	return e
}

// binary returns x op y, computed in a type unless it is a comparison.
func binary(op ir.Op, t *ir.Type, x, y *ir.Expr) *ir.Expr {
	if op.IsBoolean() {
		t = ir.BoolType
	}
	return apply(op, t, x, y)
}

// as returns a number converted to a type. One of the kind Int is taken to fit any other.
func as(t *ir.Type, e *ir.Expr) *ir.Expr {
	if t.Kind != ir.Int {
		e = sized(e)
	}
	switch {
	case e.Type == t || e.Type.Kind == ir.Int && t.Kind == ir.Int:
		return e
	case e.Type == ir.BoolType && t.IsFloat():
		e = mathematical(e)
	}
	return apply(ir.OpConvert, t, e)
}

func mathematical(e *ir.Expr) *ir.Expr { return as(ir.IntType, e) }

// sized undoes the conversion of a wrapping type to the kind Int, which is made only where it keeps the value.
func sized(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpConvert && e.Type.Kind == ir.Int && e.Args[0].Type.Wraps() {
		return e.Args[0]
	}
	return e
}

// truth returns whether a number or a pointer is not zero.
func truth(v value) *ir.Expr {
	switch e := sized(v.expr); {
	case e.Type == ir.BoolType:
		return e
	case e.Type.Kind != ir.Pointer:
		return binary(ir.OpNe, nil, e, as(e.Type, ir.IntConst(0)))
	case e.Op == ir.OpConst:
		return ir.BoolConst(false)
	default:
		return ir.Binary(ir.OpNe, e, &ir.Expr{Op: ir.OpConst, Type: e.Type})
	}
}

// convertTo returns v as a type has it (C11 6.3).
func (r *reader) convertTo(v value, to *tree.Type) value {
	switch {
	case to.Kind == tree.PointerType:
		return value{pointerOrNull(r.typeOf(to), v), to}
	case to.Kind != tree.NumberType:
		return v
	case v.typ.Kind == tree.PointerType && to.Number != csyntax.Bool:
		address := as(ir.Basic(ir.U64), ir.IntConst(0))
		if v.expr.Op != ir.OpConst {
			address = ir.Convert(address.Type, v.expr)
		}
		v = numberValue(address, csyntax.ULong)
	}
	return value{r.convert(v, to.Number), to}
}

// convert returns a number as a C type has it. As in gcc, an integer that does not fit a signed type wraps.
func (r *reader) convert(v value, to csyntax.Number) *ir.Expr {
	from, t := v.typ.Number, numberType(to)
	switch e := v.expr; {
	case to == csyntax.Bool:
		return truth(v)
	case from.IsFloat() && t.Wraps():
		return as(t, r.truncatable(e, to))
	case to.IsFloat() || from.IsFloat():
		return as(t, e)
	case from == to && e.Type != ir.BoolType:
		return e
	case fitsAlways(from, to) || r.env.Of(e).Fits(to):
		if t.Wraps() {
			t = ir.IntType
		}
		return as(t, e)
	case t.IsBounded():
		return as(t, as(wrapping(to), e))
	}
	return as(t, v.expr)
}

// wrapping returns the type in which an integer wraps instead of overflowing.
func wrapping(n csyntax.Number) *ir.Type {
	switch n {
	case csyntax.Int:
		return ir.Basic(ir.I32)
	case csyntax.Long:
		return ir.Basic(ir.I64)
	}
	return numberType(n)
}

func fitsAlways(from, to csyntax.Number) bool {
	return from == to || from == csyntax.Bool || from.Size() < to.Size() && (from.IsUnsigned() || !to.IsUnsigned())
}

// truncatable returns a float, with a fault unless its integer part fits a wrapping type.
func (r *reader) truncatable(e *ir.Expr, to csyntax.Number) *ir.Expr {
	below, above := -1.0, math.Ldexp(1, 8*int(to.Size()))
	if !to.IsUnsigned() {
		below, above = -above/2-1, above/2
	}
	inward := func(limit float64) *ir.Expr {
		if e.Type.Kind == ir.F32 {
			return as(e.Type, ir.FloatConst(float64(math.Nextafter32(float32(limit), 0))))
		}
		return ir.FloatConst(math.Nextafter(limit, 0))
	}
	return r.within(e, inward(below), inward(above))
}

// within returns e, with a fault unless it lies between two literals.
func (r *reader) within(e, least, most *ir.Expr) *ir.Expr {
	if !e.Type.IsFloat() {
		if r.env.Of(e).Within(r.env.Of(least).Join(r.env.Of(most))) {
			return e
		}
	} else if v := folded(e); v != nil && least.Float() <= v.Float() && v.Float() <= most.Float() {
		return e
	}
	return &ir.Expr{Op: ir.OpWithin, Type: e.Type, Args: []*ir.Expr{e, least, most}}
}

var operators = map[string]ir.Op{
	"+": ir.OpAdd, "-": ir.OpSub, "*": ir.OpMul, "/": ir.OpDiv, "%": ir.OpRem,
	"&": ir.OpBitAnd, "|": ir.OpBitOr, "^": ir.OpBitXor, "<<": ir.OpShl, ">>": ir.OpShr,
	"==": ir.OpEq, "!=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe,
}

// operate applies a binary operator after the usual arithmetic conversions.
func (r *reader) operate(op ir.Op, x, y value) value {
	switch {
	case x.typ.Kind == tree.PointerType || y.typ.Kind == tree.PointerType:
		return r.operateOnPointers(op, x, y)
	case op.IsShift():
		return r.shift(op, x, y)
	}
	number := csyntax.Common(x.typ.Number, y.typ.Number)
	a, b := r.convert(x, number), r.convert(y, number)
	t, result := numberType(number), number
	if op.IsComparison() {
		result = csyntax.Int
	}
	if number.IsUnsigned() && op.IsBinary() && r.isOnIndex(a, b) {
		e := binary(op, ir.IntType, mathematical(a), mathematical(b))
		if op.IsComparison() || r.env.Of(e).Fits(number) {
			return numberValue(e, result)
		}
	}
	if wrapped := r.wrapped(op, number, a, b); wrapped != nil {
		return numberValue(wrapped, result)
	}
	if op == ir.OpRem && t.IsBounded() && a.Op == ir.OpConst && b.Op == ir.OpConst && binary(ir.OpDiv, t, a, b).Op != ir.OpConst {
		return numberValue(&ir.Expr{Op: op, Type: t, Args: []*ir.Expr{a, b}}, result)
	}
	return numberValue(binary(op, t, as(t, a), as(t, b)), result)
}

// wrapped returns a signed operation as -fwrapv has it; or nil without that flag, or if the result is sure to fit.
// A division still faults, as it does on the machine, unless it is by the constant -1.
func (r *reader) wrapped(op ir.Op, number csyntax.Number, operands ...*ir.Expr) *ir.Expr {
	t := numberType(number)
	if !r.unit.File.Dialect.Wraps || !t.IsBounded() {
		return nil
	}
	x, y := r.env.Of(operands[0]), r.env.Of(operands[len(operands)-1])
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpNeg, ir.OpAbs:
		if ranges.Apply(op, x, y).Fits(number) {
			return nil
		}
	case ir.OpDiv, ir.OpRem:
		if !y.Within(ranges.Exactly(-1)) {
			return nil
		}
	default:
		return nil
	}
	args := make([]*ir.Expr, len(operands))
	for i, operand := range operands {
		args[i] = as(wrapping(number), operand)
	}
	return as(t, apply(op, wrapping(number), args...))
}

// signed returns `-x` or `abs(x)`.
func (r *reader) signed(op ir.Op, number csyntax.Number, x *ir.Expr) *ir.Expr {
	return cmp.Or(r.wrapped(op, number, x), apply(op, numberType(number), x))
}

// isOnIndex reports whether an unsigned operation should be done on ints if it cannot wrap: an operand is an int that
// varies, as a loop's index is. Outside a loop's header the other must not be too large for the interpreter's int.
func (r *reader) isOnIndex(operands ...*ir.Expr) bool {
	varies := func(e *ir.Expr) bool { return sized(e).Type.Kind == ir.Int && !isConstant(e) }
	return slices.ContainsFunc(operands, varies) && (r.inHeader || !slices.ContainsFunc(operands, func(e *ir.Expr) bool {
		return !varies(e) && !r.env.Of(e).Fits(csyntax.Long)
	}))
}

// shift returns x shifted by y. A count outside the width is a fault, and as in gcc a left shift wraps.
func (r *reader) shift(op ir.Op, x, y value) value {
	number := x.typ.Number.Promoted()
	count := r.convert(y, y.typ.Number.Promoted())
	count = r.within(count, as(count.Type, ir.IntConst(0)), as(count.Type, ir.IntConst(8*number.Size()-1)))
	t := numberType(number)
	if op == ir.OpShl {
		t = wrapping(number)
	}
	shifted := apply(op, t, as(t, r.convert(x, number)), as(t, count))
	return numberValue(as(numberType(number), shifted), number)
}

// plus returns e + k for an e of the kind Int. The sum cannot overflow, and each operation of e keeps its fault.
func plus(e *ir.Expr, k int64) *ir.Expr {
	if (e.Op == ir.OpAdd || e.Op == ir.OpSub) && e.Args[1].Op == ir.OpConst && e.Type == ir.IntType {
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
		return apply(ir.OpSub, ir.IntType, e, ir.IntConst(-k))
	}
	return apply(ir.OpAdd, ir.IntType, e, ir.IntConst(k))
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
	t := x.Type
	if x.Op == ir.OpConst || y.Op != ir.OpConst && !t.Holds(y.Type) {
		t = y.Type
	}
	switch {
	case !isSame(x, less) || !isSame(y, greater):
		return nil
	case t.IsFloat():
		return apply(op, t, y, x)
	}
	return apply(op, t, x, y)
}

// isSame reports whether two expressions have the same value and the same faults.
func isSame(x, y *ir.Expr) bool {
	return x.SameHead(y) && (x.Op == ir.OpConvert && !x.Args[0].Type.IsFloat() || x.Type.Bits == y.Type.Bits) &&
		slices.EqualFunc(x.Args, y.Args, isSame)
}
