package smt

import (
	"math"
	"math/big"

	"transcheck/ir"
)

// SortOf returns the sort of a value of a type; for an array or a structure, of its parts together.
func SortOf(of *ir.Type) Sort {
	switch of.Kind {
	case ir.Bool:
		return Bool
	case ir.Float:
		return Float
	case ir.F32:
		return F32
	case ir.Array, ir.Struct:
		return Cells
	}
	return Int
}

// Const returns the value of a type that has those bits, in the sense of [ir.Expr].
func (t *Terms) Const(of *ir.Type, bits uint64) *Term {
	switch {
	case of.Kind == ir.Bool:
		return t.Bool(bits != 0)
	case of.IsFloat() && math.IsNaN(math.Float64frombits(bits)):
		return t.literal(SortOf(of), new(big.Int).SetUint64(math.Float64bits(math.NaN())))
	case of.IsFloat() || of.Kind == ir.U64:
		return t.literal(SortOf(of), new(big.Int).SetUint64(bits))
	}
	return t.Int(int64(bits))
}

// Free returns an unknown value of a type.
func (t *Terms) Free(name string, of *ir.Type, args ...*Term) *Term {
	if t.erasesTypes && hasRange(of) {
		return t.Fun(name+t.erasedName(of), Int, args...)
	}
	v := t.Fun(name+":"+typeTag(of), SortOf(of), args...)
	return t.Given(v, t.inRange(of, v))
}

func typeTag(of *ir.Type) string {
	switch of.Kind {
	case ir.Array, ir.Struct:
		return "[]"
	case ir.Pointer:
		return "int" // any integer is some pointer
	}
	return of.String()
}

// Truth says that a value counts as true in a condition.
func (t *Terms) Truth(v *Term) *Term {
	if v.Sort == Bool {
		return v
	}
	if v.is("ite") && isNumber(v.args[1], 1) && isNumber(v.args[2], 0) {
		return v.args[0]
	}
	return t.Not(t.Eq(v, t.Int(0)))
}

// operate returns the value of an operator other than && and ||, and whether it has one. y may be nil.
func (t *Terms) operate(e *ir.Expr, x, y *Term) (value, ok *Term) {
	switch of := e.Args[0].Type; {
	case t.erasesTypes && (of.IsInteger() || of.IsFloat()):
		return t.erasedOp(e, x, y)
	case e.Op == ir.OpNot:
		value = t.Not(t.Truth(x))
	case e.Op == ir.OpConvert:
		value, ok = t.convert(of, e.Type, x)
		return value, t.And(ok, t.Fits(e.Type, value))
	case e.Op.IsComparison():
		value = t.compare(e.Op, of, x, y)
	case e.Op == ir.OpMin:
		value = t.Ite(t.compare(ir.OpLt, of, y, x), y, x)
	case e.Op == ir.OpMax:
		value = t.Ite(t.compare(ir.OpGt, of, y, x), y, x)
	case of.IsFloat():
		value = t.floatOp(e.Op, x, y)
	case of.Kind == ir.Pointer && e.Op == ir.OpSub:
		value = t.movePointer(x, t.neg(y))
	case of.Kind == ir.Pointer:
		value = t.movePointer(x, y)
	case e.Type.IsBounded():
		return t.boundedOp(e, x, y)
	default:
		return t.integerOp(e.Op, of, x, y)
	}
	return value, t.Fits(e.Type, value)
}

// within says that the value of a `within` lies between its limits.
func (t *Terms) within(e *ir.Expr, x *Term) *Term {
	of := e.Args[0].Type
	least, most := t.Const(of, e.Args[1].Bits), t.Const(of, e.Args[2].Bits)
	return t.And(t.compare(ir.OpLe, of, least, x), t.compare(ir.OpLe, of, x, most), t.Fits(e.Type, x))
}

func (t *Terms) compare(op ir.Op, of *ir.Type, x, y *Term) *Term {
	switch {
	case op == ir.OpNe:
		return t.Not(t.compare(ir.OpEq, of, x, y))
	case op == ir.OpGt || op == ir.OpGe:
		return t.compare(op.Mirrored(), of, y, x)
	case of.IsFloat():
		if op == ir.OpEq {
			x, y = ordered(x, y)
		}
		return t.make(costly, floatComparisons[op], Bool, x, y)
	case op == ir.OpEq:
		return t.Eq(x, y)
	case !of.IsInteger():
		return t.Fun("compare"+op.String(), Bool, x, y)
	case op == ir.OpLt:
		return t.Lt(x, y)
	}
	return t.Le(x, y)
}

var floatTemplates = [...]string{
	ir.OpAdd: "(fp.add RNE $0 $1)", ir.OpSub: "(fp.sub RNE $0 $1)", ir.OpMul: "(fp.mul RNE $0 $1)",
	ir.OpDiv: "(fp.div RNE $0 $1)", ir.OpNeg: "(fp.neg $0)", ir.OpAbs: "(fp.abs $0)", ir.OpSqrt: "(fp.sqrt RNE $0)",
	ir.OpFloor: "(fp.roundToIntegral RTN $0)", ir.OpCeil: "(fp.roundToIntegral RTP $0)",
}

func (t *Terms) floatOp(op ir.Op, x, y *Term) *Term {
	if op == ir.OpAdd || op == ir.OpMul {
		x, y = ordered(x, y)
	}
	if cheaper := t.scaled(op, x, y); cheaper != nil {
		return cheaper
	}
	args := []*Term{x, y}
	if y == nil {
		args = args[:1]
	}
	if floatTemplates[op] == "" {
		return t.Fun(op.String(), x.Sort, args...)
	}
	return t.make(costly, floatTemplates[op], x.Sort, args...)
}

// scaled returns a product or a quotient by way of an identity of IEEE arithmetic, if one applies. Solvers take seconds
// over a multiplier, and minutes over a divider.
func (t *Terms) scaled(op ir.Op, x, y *Term) *Term {
	valueOf := func(v *Term) float64 {
		if v.form != literal {
			return math.NaN()
		}
		return math.Float64frombits(v.number.Uint64())
	}
	switch op {
	case ir.OpDiv: // by a power of two whose inverse is a normal number in both formats
		if fraction, exponent := math.Frexp(valueOf(y)); math.Abs(fraction) == 0.5 && -100 < exponent && exponent < 100 {
			return t.floatOp(ir.OpMul, x, t.literal(y.Sort, new(big.Int).SetUint64(math.Float64bits(1/valueOf(y)))))
		}
	case ir.OpMul:
		switch valueOf(x) {
		case 1:
			return y
		case -1:
			return t.floatOp(ir.OpNeg, y, nil)
		case 2:
			return t.floatOp(ir.OpAdd, y, y)
		}
	}
	return nil
}

func (t *Terms) convert(from, to *ir.Type, x *Term) (value, ok *Term) {
	format := "(_ to_fp 11 53)"
	if to.Kind == ir.F32 {
		format = "(_ to_fp 8 24)"
	}
	if from.Kind == ir.Bool {
		return t.Ite(x, t.one(to), t.Const(to, 0)), t.True
	}
	switch {
	case from == to:
		value = x
	case to.Kind == ir.Bool:
		value = t.compare(ir.OpNe, from, x, t.Const(from, 0))
	case from.IsFloat() && to.IsFloat():
		value = t.make(costly, "("+format+" RNE $0)", SortOf(to), x)
	case from.IsFloat():
		whole := t.make(costly, "(to_int (fp.to_real (fp.roundToIntegral RTZ $0)))", Int, x)
		return t.wrap(to, whole), t.make(costly, "(not (or (fp.isNaN $0) (fp.isInfinite $0)))", Bool, x)
	case to.IsFloat():
		value = t.toFloat(format, to, x)
	default:
		value = t.wrap(to, x)
	}
	return value, t.True
}

func (t *Terms) one(of *ir.Type) *Term {
	if of.IsFloat() {
		return t.Const(of, math.Float64bits(1))
	}
	return t.Const(of, 1)
}

// toFloat converts by way of a bit vector, since z3 4.8 converts only constant reals correctly. Of an integer
// past 65 bits it says nothing.
func (t *Terms) toFloat(format string, to *ir.Type, x *Term) *Term {
	v := t.Fun("float", SortOf(to), x)
	exact := t.make(costly, "("+format+" RNE ((_ int2bv 65) $0))", v.Sort, x)
	return t.make(withExact, "", v.Sort, v, t.Implies(t.Lt(t.abs(x), t.power(64)), t.Eq(v, exact)))
}

// A pointer is a block and an offset packed into one integer, by some bijection that makes (0, 0) nil. The
// subscripts of an array are packed likewise.

func (t *Terms) pair(first, second *Term) *Term {
	p := t.Fun("pair", Int, first, second)
	return t.Given(p, t.And(t.Eq(t.Fun("first", Int, p), first), t.Eq(t.Fun("second", Int, p), second), t.nilFact()))
}

func (t *Terms) nilFact() *Term {
	zero := t.Int(0)
	return t.And(t.Eq(t.Fun("first", Int, zero), zero), t.Eq(t.Fun("second", Int, zero), zero))
}

// Pointer returns the pointer that [Terms.Split] takes apart.
func (t *Terms) Pointer(block, offset *Term) *Term { return t.pair(block, offset) }

// Split returns the block that a pointer points into, and how far. A variable's block is negative, and nil's is 0.
func (t *Terms) Split(p *Term) (block, offset *Term) {
	switch made := p.bare(); {
	case made.applies("pair"):
		return made.args[0], made.args[1]
	case isNumber(made, 0):
		return made, made
	}
	block, offset = t.Fun("first", Int, p), t.Fun("second", Int, p)
	fact := t.And(t.Eq(t.Fun("pair", Int, block, offset), p), t.nilFact())
	return t.Given(block, fact), t.Given(offset, fact)
}

func (t *Terms) movePointer(p, by *Term) *Term {
	block, offset := t.Split(p)
	return t.pair(block, t.Ite(t.Eq(block, t.Int(0)), offset, t.Add(offset, by))) // nil stays nil
}
