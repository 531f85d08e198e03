package smt

import (
	"cmp"
	"math/big"
	"slices"

	"transcheck/ir"
)

func (x *Term) isInt64() bool { return x.form == literal && x.number.IsInt64() }

func isNumber(x *Term, v int64) bool { return x.isInt64() && x.number.Int64() == v }

func (t *Terms) power(k uint) *Term { return t.literal(Int, new(big.Int).Lsh(big.NewInt(1), k)) }

// ordered returns the operands of a commutative operator in one order, a literal first.
func ordered(x, y *Term) (*Term, *Term) {
	if y.form == literal || x.form != literal && x.id > y.id {
		return y, x
	}
	return x, y
}

// Add returns x + y.
func (t *Terms) Add(x, y *Term) *Term {
	x, y = ordered(x, y)
	switch {
	case y.form == literal:
		return t.literal(Int, new(big.Int).Add(x.number, y.number))
	case isNumber(x, 0):
		return y
	case x.form == literal && y.is("+") && y.args[0].form == literal:
		return t.Add(t.Add(x, y.args[0]), y.args[1])
	}
	return t.make(builtin, "+", Int, x, y)
}

// Sub returns x - y.
func (t *Terms) Sub(x, y *Term) *Term { return t.Add(x, t.neg(y)) }

func (t *Terms) neg(x *Term) *Term { return t.Mul(t.Int(-1), x) }

// Mul returns x * y.
func (t *Terms) Mul(x, y *Term) *Term {
	x, y = ordered(x, y)
	switch {
	case y.form == literal:
		return t.literal(Int, new(big.Int).Mul(x.number, y.number))
	case isNumber(x, 0):
		return x
	case isNumber(x, 1):
		return y
	case x.form == literal:
		return t.make(builtin, "*", Int, x, y)
	}
	factors := append(x.factors(), y.factors()...)
	if len(factors) > maxFactors {
		return t.make(costly, product, Int, x, y)
	}
	slices.SortFunc(factors, byID)
	result := factors[0]
	for _, factor := range factors[1:] {
		result = t.make(costly, product, Int, result, factor)
	}
	return result
}

// A short product has its factors in one order, so that it is the same term however it was bracketed.
const (
	product    = "(* $0 $1)"
	maxFactors = 4
)

func (x *Term) factors() []*Term {
	var factors []*Term
	for ; x.form == costly && x.op == product && len(factors) < maxFactors; x = x.args[0] {
		factors = append(factors, x.args[1])
	}
	return append(factors, x)
}

// Le says that x <= y.
func (t *Terms) Le(x, y *Term) *Term {
	switch {
	case x == y:
		return t.True
	case x.form == literal && y.form == literal:
		return t.Bool(x.number.Cmp(y.number) <= 0)
	}
	return t.make(builtin, "<=", Bool, x, y)
}

// Lt says that x < y.
func (t *Terms) Lt(x, y *Term) *Term { return t.Not(t.Le(y, x)) }

func (t *Terms) below(x, end *Term) *Term { return t.And(t.Le(t.Int(0), x), t.Lt(x, end)) }

func (t *Terms) abs(x *Term) *Term { return t.Ite(t.Le(t.Int(0), x), x, t.neg(x)) }

// euclid returns SMT-LIB's div or mod, whose remainder is never negative.
func (t *Terms) euclid(op string, x, y *Term) *Term {
	switch {
	case y.form != literal:
		return t.make(costly, "("+op+" $0 $1)", Int, x, y)
	case isNumber(y, 0):
		return y // a fault: any value will do
	case x.form != literal:
		return t.make(builtin, op, Int, x, y)
	case op == "div":
		return t.literal(Int, new(big.Int).Div(x.number, y.number))
	}
	return t.literal(Int, new(big.Int).Mod(x.number, y.number))
}

func (t *Terms) divide(op ir.Op, x, y *Term) *Term {
	if op == ir.OpFloorDiv {
		return t.Ite(t.Le(t.Int(0), y), t.euclid("div", x, y), t.euclid("div", t.neg(x), t.neg(y)))
	}
	name := "div"
	if op == ir.OpRem {
		name = "mod"
	}
	return t.Ite(t.Le(t.Int(0), x), t.euclid(name, x, y), t.neg(t.euclid(name, t.neg(x), y)))
}

func hasRange(of *ir.Type) bool { return of.Wraps() || of.IsBounded() }

// span returns the least value of a wrapping or bounded type, and how many values it has.
func (t *Terms) span(of *ir.Type) (least, count *Term) {
	width := uint(of.Width()) + uint(of.Bits)
	if of.IsUnsigned() {
		return t.Int(0), t.power(width)
	}
	return t.neg(t.power(width - 1)), t.power(width)
}

// Fits says that a value is within the bounds of its type, if that is int32 or int64.
func (t *Terms) Fits(of *ir.Type, x *Term) *Term {
	switch {
	case !of.IsBounded():
		return t.True
	case t.erasesTypes:
		return t.Fun("fits"+t.erasedName(of), Bool, x)
	}
	return t.inRange(of, x)
}

func (t *Terms) inRange(of *ir.Type, x *Term) *Term {
	if !hasRange(of) {
		return t.True
	}
	least, count := t.span(of)
	return t.And(t.Le(least, x), t.Lt(x, t.Add(least, count)))
}

// wrap reduces x to the range of an integer type. Saying apart that most values need no reducing helps solvers.
func (t *Terms) wrap(to *ir.Type, x *Term) *Term {
	if !to.Wraps() {
		return x
	}
	least, count := t.span(to)
	wrapped := t.Ite(t.inRange(to, x), x, t.Add(t.euclid("mod", t.Sub(x, least), count), least))
	if wrapped.form != literal {
		t.unwrapped[wrapping{wrapped, to}] = x
	}
	return wrapped
}

type wrapping struct {
	result *Term
	to     *ir.Type
}

// integerOp returns the value of an operator on integers of one type, and whether it has one.
func (t *Terms) integerOp(op ir.Op, of *ir.Type, x, y *Term) (value, ok *Term) {
	if op == ir.OpAdd || op == ir.OpSub || op == ir.OpMul || op == ir.OpNeg { // wrapping once, at the end, is the same
		x, y = cmp.Or(t.unwrapped[wrapping{x, of}], x), cmp.Or(t.unwrapped[wrapping{y, of}], y)
	}
	switch op {
	case ir.OpAdd:
		value = t.Add(x, y)
	case ir.OpSub:
		value = t.Sub(x, y)
	case ir.OpMul:
		value = t.Mul(x, y)
	case ir.OpNeg:
		value = t.neg(x)
	case ir.OpAbs:
		value = t.abs(x)
	case ir.OpBitAnd, ir.OpBitOr, ir.OpBitXor:
		return t.bitwise(op, of, x, y), t.True
	case ir.OpShl:
		return t.wrap(of, t.Mul(x, t.twoToThe(y))), t.below(y, t.Int(64))
	case ir.OpShr:
		return t.euclid("div", x, t.twoToThe(y)), t.below(y, t.Int(64))
	default:
		return t.wrap(of, t.divide(op, x, y)), t.Not(t.Eq(y, t.Int(0)))
	}
	return t.wrap(of, value), t.True
}

// boundedOp is integerOp for an operation that may overflow. A remainder does if its quotient does.
func (t *Terms) boundedOp(e *ir.Expr, x, y *Term) (value, ok *Term) {
	value, ok = t.integerOp(e.Op, ir.IntType, x, y)
	divides := e.Op == ir.OpDiv || e.Op == ir.OpRem
	switch {
	case divides && (e.Type.Holds(e.Args[0].Type) || t.Fits(e.Type, x) == t.True):
		least, _ := t.span(e.Type)
		return value, t.And(ok, t.Not(t.And(t.Eq(x, least), t.Eq(y, t.Int(-1)))))
	case e.Op == ir.OpRem:
		ok = t.And(ok, t.Fits(e.Type, t.divide(ir.OpDiv, x, y)))
	}
	return value, t.And(ok, t.Fits(e.Type, value))
}

// twoToThe returns 2 to the power of a count from 0 to 63.
func (t *Terms) twoToThe(count *Term) *Term {
	result := t.Int(1)
	for k := range uint(63) {
		result = t.Ite(t.Eq(count, t.Int(int64(k+1))), t.power(k+1), result)
	}
	return result
}

// bitwise reduces `or` and `xor` to `and`, since x + y is both or + and, and xor + 2 and.
func (t *Terms) bitwise(op ir.Op, of *ir.Type, x, y *Term) *Term {
	both := t.bitAnd(of, x, y)
	switch op {
	case ir.OpBitOr:
		return t.Sub(t.Add(x, y), both)
	case ir.OpBitXor:
		return t.Sub(t.Add(x, y), t.Mul(t.Int(2), both))
	}
	return both
}

// bitAnd is exact on constants, low masks and up to 64 bits. Of wider values it knows a few identities.
func (t *Terms) bitAnd(of *ir.Type, x, y *Term) *Term {
	x, y = ordered(x, y)
	if y.form == literal {
		return t.literal(Int, new(big.Int).And(x.number, y.number))
	}
	if x.form == literal && x.number.Sign() >= 0 {
		if size := t.power(uint(x.number.BitLen())); t.Add(x, t.Int(1)) == size {
			return t.euclid("mod", y, size)
		}
	}
	if !of.Wraps() {
		of = ir.Basic(ir.I64)
	}
	v := t.Fun("bitand", Int, x, y)
	zero := t.Int(0)
	ones := t.Int(-1)
	fits, bits := t.And(t.inRange(of, x), t.inRange(of, y)), "(_ int2bv "+t.Int(int64(of.Width())).op+")"
	exact := t.make(costly, "(bv2nat (bvand ("+bits+" $0) ("+bits+" $1)))", Int, x, y)
	return t.Given(t.make(withExact, "", Int, v, t.Implies(fits, t.Eq(v, t.wrap(of, exact)))), t.And(
		t.Eq(v, t.Fun("bitand", Int, y, x)), t.Implies(fits, t.inRange(of, v)),
		t.Implies(t.Or(t.Eq(x, y), t.Eq(y, ones)), t.Eq(v, x)), t.Implies(t.Eq(x, ones), t.Eq(v, y)),
		t.Implies(t.Le(zero, x), t.And(t.Le(zero, v), t.Le(v, x))),
		t.Implies(t.Le(zero, y), t.And(t.Le(zero, v), t.Le(v, y)))))
}
