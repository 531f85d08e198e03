package ir

import (
	"math"
	"slices"

	"transcheck/ir/internal/fault"
)

// CheckExpr types an expression whose variables, literals and conversions have their types. An integer literal
// takes the type that its place needs, and an integer under !, && or || becomes a comparison with 0.
// It never changes e, and returns the parts that were right as they are. The error is a bare cause.
func CheckExpr(e *Expr) (typed *Expr, err error) {
	if f := fault.Catch(func() { typed = new(checker).value(e) }); f != nil {
		return nil, f
	}
	return typed, nil
}

// own returns an expression that the checker may change. made is e, or a copy of e that own returned before. It copies
// e on the first change, unless the function is still loading and so shares nothing.
func (c *checker) own(made, e *Expr) *Expr {
	if made != e || c.fn != nil {
		return made
	}
	fresh := *e
	fresh.Args = slices.Clone(e.Args)
	return &fresh
}

func (c *checker) setArg(made, e *Expr, i int, arg *Expr) *Expr {
	if made.Args[i] != arg {
		made = c.own(made, e)
		made.Args[i] = arg
	}
	return made
}

func (c *checker) setType(made, e *Expr, t *Type) *Expr {
	if made.Type == nil && t != nil || !made.Type.Same(t) {
		made = c.own(made, e)
		made.Type = t
	}
	return made
}

// value types an expression that stands for a scalar or a structure.
func (c *checker) value(e *Expr) *Expr {
	switch e.Op {
	case OpConst:
		return e
	case OpVar, OpIndex, OpMember, OpDeref:
		return c.placeValue(e)
	case OpAddr:
		return c.address(e)
	case OpFunc:
		return c.setType(e, e, VoidPointer)
	case OpConvert:
		return c.conversion(e)
	case OpWithin:
		return c.within(e)
	case OpNot, OpAnd, OpOr:
		return c.logical(e)
	case OpCall:
		c.fail(e, "a call stands alone or as the whole right side of an assignment to a variable; "+
			"assign %s to one first", fault.Quote(e.String()))
	case OpNew, OpShape, OpHole:
		c.fail(e, "%s is not a value", fault.Quote(e.String()))
	}
	if len(e.Args) == 1 {
		return c.unary(e)
	}
	return c.binary(e)
}

func (c *checker) integer(e *Expr, role string) *Expr {
	e = c.value(e)
	if !e.Type.IsInteger() {
		c.fail(e, "%s is an integer, not %s", role, describe(e))
	}
	return e
}

func (c *checker) condition(e *Expr) *Expr {
	e = c.value(e)
	if e.Type != BoolType && !e.Type.IsInteger() {
		c.fail(e, "a condition is a bool or an integer, not %s; compare it with something", describe(e))
	}
	return e
}

func (c *checker) logical(e *Expr) *Expr {
	made := e
	for i, arg := range e.Args {
		arg = c.condition(arg)
		if arg.Type != BoolType {
			arg = Binary(OpNe, arg, &Expr{Op: OpConst, Type: arg.Type})
		}
		made = c.setArg(made, e, i, arg)
	}
	return c.setType(made, e, BoolType)
}

func (c *checker) conversion(e *Expr) *Expr {
	x := c.value(e.Args[0])
	from, to := x.Type, e.Type
	var possible bool
	if from.Kind == Pointer {
		possible = to.Kind == Pointer || to.Kind == U64
	} else {
		possible = isNumber(from) && isNumber(to) || from == BoolType && to.IsInteger()
	}
	if !possible {
		c.fail(e, "cannot convert %s to %s", describe(x), to)
	}
	c.pointeeExtents(to)
	return ConvertLiteral(c.setArg(e, e, 0, x))
}

func (c *checker) within(e *Expr) *Expr {
	x := c.operand(e, c.value(e.Args[0]))
	made := c.setArg(e, e, 0, x)
	for i := 1; i < len(e.Args); i++ {
		limit := coerce(c.value(e.Args[i]), x.Type)
		if limit == nil || limit.Op != OpConst {
			c.fail(e, "the limits of `within` are literals of type %s", x.Type)
		}
		made = c.setArg(made, e, i, limit)
	}
	return c.operation(made, e)
}

func (c *checker) unary(e *Expr) *Expr {
	return c.operation(c.setArg(e, e, 0, c.operand(e, c.value(e.Args[0]))), e)
}

func (c *checker) binary(e *Expr) *Expr {
	x, y := c.value(e.Args[0]), c.value(e.Args[1])
	if x.Type.Kind != Int || y.Type.Kind != Int || e.Op == OpPow {
		x, y = c.operands(e, x, y)
	}
	made := c.setArg(c.setArg(e, e, 0, x), e, 1, y)
	switch {
	case e.Op.IsComparison():
		return c.setType(made, e, BoolType)
	case y.Type.Kind == Pointer:
		return c.setType(made, e, Int64Type)
	}
	return c.operation(made, e)
}

// operation gives an operation the type of its operands. Only a program's own text gives it bounds.
func (c *checker) operation(made, e *Expr) *Expr {
	t := made.Args[0].Type.Unbounded()
	if t == IntType && c.fn != nil {
		t = impliedType(made.Args)
		for i, arg := range made.Args {
			made.Args[i] = withoutWidening(arg)
		}
	}
	return c.setType(made, e, t)
}

// operands brings the two sides of e to one type that suits it.
func (c *checker) operands(e, x, y *Expr) (*Expr, *Expr) {
	if x.Type.Kind == Pointer && (e.Op == OpAdd || e.Op == OpSub && y.Type.Kind != Pointer) {
		if x.Op == OpConst || !y.Type.IsInteger() {
			c.fail(e, "`%s` moves a pointer by an integer, not %s by %s", e.Op, describe(x), describe(y))
		}
		c.followable(e, x)
		return x, y
	}
	if fit := coerce(y, x.Type); fit != nil && x.Type != NilType {
		y = fit
	} else if fit := coerce(x, y.Type); fit != nil {
		x = fit
	} else {
		c.fail(e, "the operands of `%s` differ in type: %s and %s%s", e.Op, describe(x), describe(y), c.advice(x, y))
	}
	if x.Type.Kind == Pointer && e.Op == OpSub {
		c.followable(e, x)
		return x, y
	}
	if x.Type.Kind == Pointer && e.Op.IsComparison() || x.Type.IsScalar() && (e.Op == OpEq || e.Op == OpNe) {
		return x, y
	}
	return c.operand(e, x), c.operand(e, y)
}

// operand checks that x suits the arithmetic or ordering of e.
func (c *checker) operand(e, x *Expr) *Expr {
	want, suits := "numbers", isNumber(x.Type)
	switch {
	case e.Op.TakesFloats():
		if fit := coerce(x, FloatType); fit != nil {
			x = fit
		}
		want, suits = "floats", x.Type.IsFloat()
	case e.Op.TakesIntegers():
		want, suits = "integers", x.Type.IsInteger()
	}
	if !suits {
		c.fail(e, "`%s` takes %s, not %s", e.Op, want, describe(x))
	}
	return x
}

func isNumber(t *Type) bool { return t.IsInteger() || t.IsFloat() }

// coerce returns e as a value of type t, or nil if it cannot be one. Only nil and integer literals change type.
func coerce(e *Expr, t *Type) *Expr {
	switch {
	case e.Type == t || e.Type.Same(t):
		return e
	case e.Op != OpConst:
		return nil
	case e.Type.Kind == Pointer && t.Kind == Pointer:
		return &Expr{Op: OpConst, Pos: e.Pos, Type: t}
	case e.Type != IntType || !isNumber(t) || t.Wrap(e.Int()) != e.Int() || t.Kind == U64 && e.Int() < 0:
		return nil
	}
	return literalAs(e, t)
}

// literalAs converts an int literal to a type of numbers, or a float literal to f32.
func literalAs(e *Expr, t *Type) *Expr {
	made := &Expr{Op: OpConst, Pos: e.Pos, Type: t}
	switch {
	case t.IsInteger():
		made.Bits = uint64(t.Wrap(e.Int()))
	case t.Kind == Float:
		made.Bits = math.Float64bits(float64(e.Int()))
	case e.Type == IntType:
		made.Bits = math.Float64bits(float64(float32(e.Int())))
	default:
		made.Bits = math.Float64bits(float64(float32(e.Float())))
	}
	return made
}

// ConvertLiteral returns the literal that a conversion such as `u8(3)` or `f32(0.5)` spells; else e.
func ConvertLiteral(e *Expr) *Expr {
	x, t := e.Args[0], e.Type
	spells := x.Type == IntType && (t.Wraps() || t.Kind == F32) ||
		x.Type == FloatType && t.Kind == F32 && math.Abs(x.Float()) <= math.MaxFloat32
	if x.Op != OpConst || !spells {
		return e
	}
	return literalAs(x, t)
}
