package interp

import (
	"cmp"
	"math"
	"math/bits"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// A trap is the reason why an operator gave no value.
type trap uint8

const (
	noTrap trap = iota
	trapOverflow
	trapDivision
	trapShift
	trapNotFinite
	trapBounds // of an int32 or an int64
	trapWithin
)

var trapCauses = [...]string{
	trapOverflow:  "a value does not fit in 64 bits",
	trapDivision:  "division by zero",
	trapShift:     "a shift count is not between 0 and 63",
	trapNotFinite: "a NaN or an infinity has no integer value",
}

// operate applies the operator of e to its operands. It is not && or ||, and takes no pointers but to compare them.
// A unary operator ignores y.
func operate(e *ir.Expr, x, y uint64) (uint64, trap) {
	t := e.Args[0].Type
	if e.Op == ir.OpWithin && (!compare(ir.OpGe, t, x, e.Args[1].Bits) || !compare(ir.OpLe, t, x, e.Args[2].Bits)) {
		return 0, trapWithin
	}
	v, trapped := unboundedOp(e.Op, t, e.Type, x, y)
	if !e.Type.IsBounded() {
		return v, trapped
	}
	least := int64(-1) << (e.Type.Bits - 1)
	if trapped == trapOverflow || !e.Type.Fits(int64(v)) || e.Op == ir.OpRem && int64(x) == least && int64(y) == -1 {
		return 0, trapBounds
	}
	return v, trapped
}

func unboundedOp(op ir.Op, t, result *ir.Type, x, y uint64) (uint64, trap) {
	switch {
	case op == ir.OpWithin:
		return x, noTrap
	case op == ir.OpNot:
		return fromBool(x == 0), noTrap
	case op == ir.OpConvert:
		return convert(t, result, x)
	case op.IsComparison():
		return fromBool(compare(op, t, x, y)), noTrap
	case t.IsFloat():
		return round(t, floatOp(op, toFloat(x), toFloat(y))), noTrap
	}
	v, trapped := integerOp(op, t, x, y)
	if trapped == trapOverflow && t.Wraps() {
		trapped = noTrap
	}
	return uint64(t.Wrap(int64(v))), trapped
}

func fromBool(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func toFloat(x uint64) float64 { return math.Float64frombits(x) }

// round gives the bits of v as a value of type t. Rounding twice is exact for + - * / and sqrt on f32
// (Figueroa, "When is double rounding innocuous?", 1995).
func round(t *ir.Type, v float64) uint64 {
	if t.Kind == ir.F32 {
		v = float64(float32(v))
	}
	return math.Float64bits(v)
}

func compare(op ir.Op, t *ir.Type, x, y uint64) bool {
	switch a, b := toFloat(x), toFloat(y); {
	case t.Kind == ir.U64:
		return op.Holds(cmp.Compare(x, y))
	case !t.IsFloat():
		return op.Holds(cmp.Compare(int64(x), int64(y)))
	case math.IsNaN(a) || math.IsNaN(b):
		return op == ir.OpNe
	default:
		return op.Holds(cmp.Compare(a, b))
	}
}

func floatOp(op ir.Op, a, b float64) float64 {
	switch op {
	case ir.OpAdd:
		return a + b
	case ir.OpSub:
		return a - b
	case ir.OpMul:
		return a * b
	case ir.OpDiv:
		return a / b
	case ir.OpNeg:
		return -a
	case ir.OpMin, ir.OpMax:
		if op == ir.OpMin && b < a || op == ir.OpMax && b > a {
			return b
		}
		return a
	case ir.OpPow:
		return libc.Pow(a, b)
	}
	return floatFunctions[op](a)
}

var floatFunctions = [...]func(float64) float64{
	ir.OpAbs: math.Abs, ir.OpSqrt: math.Sqrt, ir.OpExp: libc.Exp, ir.OpLog: libc.Log, ir.OpSin: math.Sin,
	ir.OpCos: math.Cos, ir.OpTan: math.Tan, ir.OpFloor: math.Floor, ir.OpCeil: math.Ceil,
}

// integerOp returns the low 64 bits of the result even when it reports an overflow.
func integerOp(op ir.Op, t *ir.Type, x, y uint64) (uint64, trap) {
	switch op {
	case ir.OpAdd:
		return x + y, overflowIf(addOverflows(x, y))
	case ir.OpSub:
		return x - y, overflowIf(subOverflows(x, y))
	case ir.OpMul:
		return x * y, overflowIf(mulOverflows(x, y))
	case ir.OpNeg, ir.OpAbs:
		if op == ir.OpAbs && (t.IsUnsigned() || int64(x) >= 0) {
			return x, noTrap
		}
		return -x, overflowIf(subOverflows(0, x))
	case ir.OpMin, ir.OpMax:
		if op == ir.OpMin && compare(ir.OpLt, t, y, x) || op == ir.OpMax && compare(ir.OpGt, t, y, x) {
			return y, noTrap
		}
		return x, noTrap
	case ir.OpBitAnd:
		return x & y, noTrap
	case ir.OpBitOr:
		return x | y, noTrap
	case ir.OpBitXor:
		return x ^ y, noTrap
	case ir.OpShl, ir.OpShr:
		return shift(op, t, x, y)
	}
	return divide(op, t, x, y)
}

func overflowIf(b bool) trap {
	if b {
		return trapOverflow
	}
	return noTrap
}

func addOverflows(x, y uint64) bool { return int64((x^(x+y))&(y^(x+y))) < 0 }

func subOverflows(x, y uint64) bool { return int64((x^y)&(x^(x-y))) < 0 }

// mulOverflows corrects the unsigned product's high word for the signs (Warren, "Hacker's Delight", 8-3).
func mulOverflows(x, y uint64) bool {
	high, low := bits.Mul64(x, y)
	return high-uint64(int64(x)>>63)&y-uint64(int64(y)>>63)&x != uint64(int64(low)>>63)
}

func shift(op ir.Op, t *ir.Type, x, count uint64) (uint64, trap) {
	switch {
	case count >= 64:
		return 0, trapShift
	case op == ir.OpShl:
		return x << count, overflowIf(int64(x<<count)>>count != int64(x))
	case t.IsUnsigned():
		return x >> count, noTrap
	}
	return uint64(int64(x) >> count), noTrap
}

func divide(op ir.Op, t *ir.Type, x, y uint64) (uint64, trap) {
	a, b := int64(x), int64(y)
	switch {
	case y == 0:
		return 0, trapDivision
	case t.IsUnsigned() && op == ir.OpRem:
		return x % y, noTrap
	case t.IsUnsigned():
		return x / y, noTrap
	case op == ir.OpRem:
		return uint64(a % b), noTrap
	case op == ir.OpFloorDiv && a%b != 0 && (a < 0) != (b < 0):
		return uint64(a/b - 1), noTrap
	}
	return uint64(a / b), overflowIf(a == math.MinInt64 && b == -1)
}

func convert(from, to *ir.Type, x uint64) (uint64, trap) {
	switch {
	case to.Kind == ir.Bool:
		return fromBool(compare(ir.OpNe, from, x, 0)), noTrap
	case from.IsFloat() && to.IsFloat():
		return round(to, toFloat(x)), noTrap
	case from.IsFloat():
		return truncate(to, toFloat(x))
	case to.Kind == ir.F32 && from.Kind == ir.U64: // by way of a float64 it would be rounded twice
		return round(to, float64(float32(x))), noTrap
	case to.Kind == ir.F32:
		return round(to, float64(float32(int64(x)))), noTrap
	case to.Kind == ir.Float && from.Kind == ir.U64:
		return round(to, float64(x)), noTrap
	case to.Kind == ir.Float:
		return round(to, float64(int64(x))), noTrap
	}
	return uint64(to.Wrap(int64(x))), overflowIf(to.Kind == ir.Int && from.Kind == ir.U64 && int64(x) < 0)
}

// truncate drops the fraction of v. A sized type then takes the low bits of that integer, however large.
func truncate(to *ir.Type, v float64) (uint64, trap) {
	switch {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return 0, trapNotFinite
	case -1<<63 <= v && v < 1<<63:
		return uint64(to.Wrap(int64(v))), noTrap
	case !to.Wraps():
		return 0, trapOverflow
	}
	low := uint64(math.Mod(math.Abs(v), 1<<64))
	if v < 0 {
		low = -low
	}
	return uint64(to.Wrap(int64(low))), noTrap
}

// mathFunctions has the function of C's library for each operator that can have a domain or a range error.
var mathFunctions = map[ir.Op]string{
	ir.OpSqrt: "sqrt", ir.OpExp: "exp", ir.OpLog: "log", ir.OpPow: "pow", ir.OpSin: "sin", ir.OpCos: "cos", ir.OpTan: "tan",
}

// MaySetErrno reports whether the last operation of e is one for which C's library may set errno: an operator such as
// log or a call such as tanh, unless its operands are constants for which it does not.
func MaySetErrno(e *ir.Expr) bool { return MathErrors(e) != 0 }

// MathErrors returns the values that the last operation of e may store in errno, if it is one of <math.h>.
func MathErrors(e *ir.Expr) libc.Errors {
	name := mathFunctions[e.Op]
	if e.Op == ir.OpCall && e.Callee.Library {
		name = e.Callee.Name
	}
	if name == "" {
		return 0
	}
	f := libc.Lookup(name)
	if f.Math == nil || !f.SetsErrno {
		return 0
	}
	errors := f.Errors()
	if e.Op == ir.OpPow {
		if power, ok := Fold(e.Args[1]); ok && power.Type.IsFloat() && toFloat(power.Bits) == math.Trunc(toFloat(power.Bits)) {
			errors = libc.RangeError
		}
	}
	args := make([]float64, len(e.Args))
	for i, arg := range e.Args {
		known, ok := Fold(arg)
		if !ok || !known.Type.IsFloat() || e.Type == nil {
			return errors
		}
		args[i] = toFloat(known.Bits)
	}
	if len(args) == f.Arity() && f.Error(args, toFloat(round(e.Type, f.Math(args)))) == 0 {
		return 0
	}
	return errors
}

// errnoOf returns what C's function for the operator of e would have stored in errno, or 0.
func errnoOf(e *ir.Expr, x, y, result uint64) int {
	if v := math.Abs(toFloat(result)); !e.Op.TakesFloats() || 0 < v && v <= math.MaxFloat64 {
		return 0
	}
	f := libc.Lookup(mathFunctions[e.Op])
	if f == nil {
		return 0
	}
	return f.Error([]float64{toFloat(x), toFloat(y)}[:len(e.Args)], toFloat(result))
}
