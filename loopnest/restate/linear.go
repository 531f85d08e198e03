package restate

// This file reads integers and pointers as mathematical sums. An operation in a wrapping type has the value of its sum
// only while that lies in the type's range, so a reading lists those sums, for a guard to test.

import (
	"math/big"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
)

// A reading turns expressions over the values at the start of a trip into ints. Its methods return nil if they cannot.
type reading struct {
	*trip
	own   *induction // if not nil, the only variable that may vary, which counts from its value at the start of the trip
	wraps []wrap
}

// A wrap is an int that must be a value of a wrapping type.
type wrap struct {
	value *ir.Expr
	in    *ir.Type
}

// integer returns the value of an integer expression.
func (r *reading) integer(e *ir.Expr) *ir.Expr {
	if r.isInvariant(e) {
		return r.asInt(e)
	}
	value := r.congruent(e)
	if value != nil && e.Type.Wraps() && (r.own == nil || e.Op != ir.OpVar) {
		r.wraps = append(r.wraps, wrap{value, e.Type})
	}
	return value
}

// congruent returns an int that wraps to the value of e.
func (r *reading) congruent(e *ir.Expr) *ir.Expr {
	e = r.literal(e)
	switch {
	case e.Op == ir.OpConst && e.Type.Wraps():
		spare := 64 - e.Type.Width()
		return ir.IntConst(e.Int() << spare >> spare)
	case e.Op == ir.OpConvert && e.Args[0].Type.IsInteger():
		if from := e.Args[0].Type; from.Wraps() && e.Type.Wraps() && from.Width() >= e.Type.Width() {
			return r.congruent(e.Args[0])
		}
		return r.integer(e.Args[0])
	case r.isInvariant(e):
		return r.asInt(e)
	case e.Op == ir.OpVar:
		return r.variable(e.Var)
	case e.Op != ir.OpAdd && e.Op != ir.OpSub && e.Op != ir.OpMul && e.Op != ir.OpNeg || !e.Args[0].Type.IsInteger():
		return nil
	}
	made := &ir.Expr{Op: e.Op, Type: ir.IntType}
	for _, arg := range e.Args {
		made.Args = append(made.Args, r.congruent(arg))
	}
	if slices.Contains(made.Args, nil) {
		return nil
	}
	return made
}

func (r *reading) variable(v *ir.Var) *ir.Expr {
	if r.own != nil && r.own.Var == v {
		return r.own.moved.Ref
	}
	x := r.induction(v)
	if x == nil || r.own != nil {
		return nil
	}
	x.isTested = true
	value := plus(r.asInt(x.start), x.moved.Ref)
	if v.Type.Wraps() {
		r.wraps = append(r.wraps, wrap{value, v.Type})
	}
	return value
}

// pointer returns a pointer as an invariant one, or an array, and a number of elements from there.
func (r *reading) pointer(e *ir.Expr) (base, offset *ir.Expr) {
	if from, by := splitPointer(e); by != nil {
		base, offset = r.pointer(from)
		if by = r.integer(by); base == nil || by == nil {
			return nil, nil
		}
		return base, plus(offset, by)
	}
	switch x := r.induction(e.Var); {
	case e.Type.Kind == ir.Array && r.defs[e.Var] == nil, r.isInvariant(e):
		return e, ir.IntConst(0)
	case r.own != nil && r.own.Var == e.Var:
		return e, r.own.moved.Ref
	case r.own == nil && x != nil:
		x.isTested = true
		base, offset = r.startOfPointer(x)
		return base, plus(offset, x.moved.Ref)
	}
	return nil, nil
}

func (t *trip) startOfPointer(x *induction) (base, offset *ir.Expr) {
	if from, by := splitPointer(x.start); by != nil {
		return from, t.asInt(by)
	}
	return x.start, ir.IntConst(0)
}

// splitPointer returns p and k of `&p[k]` or `p + k`, where p is a pointer or names a whole array; else nils.
func splitPointer(e *ir.Expr) (from, by *ir.Expr) {
	if e.Op == ir.OpAddr && e.Args[0].Op == ir.OpIndex && len(e.Args[0].Args) == 2 {
		from, by = e.Args[0].Args[0], e.Args[0].Args[1]
		if from.Type.Kind == ir.Pointer || from.Op == ir.OpVar {
			return from, by
		}
	}
	if e.Op == ir.OpAdd && e.Type.Kind == ir.Pointer {
		return e.Args[0], e.Args[1]
	}
	return nil, nil
}

// distance returns how far a value, which may be nil, lies from that of x at the start of the trip, if that is invariant.
func (t *trip) distance(value *ir.Expr, x *induction) (offset bounds.Sum, ok bool) {
	if value == nil || !value.Mentions(x.Var) {
		return offset, false
	}
	r := reading{trip: t, own: x}
	if x.Type.Kind == ir.Pointer {
		var base *ir.Expr
		if base, value = r.pointer(value); base != x.Ref {
			return offset, false
		}
	} else {
		value = r.congruent(value)
	}
	if value == nil || len(r.wraps) > 0 {
		return offset, false
	}
	offset = bounds.SumOf(minus(value, x.moved.Ref))
	return offset, isModest(offset) && !bounds.ExprOf(offset).Mentions(x.moved)
}

// maxStride bounds the numbers in a stride, and in the rate at which a test nears its end, so that no product of a few
// of them overflows.
const maxStride = 1 << 20

func isModest(s bounds.Sum) bool {
	for _, term := range s.Terms {
		if max(term.Coef, -term.Coef) > maxStride {
			return false
		}
	}
	return s.Valid() && max(s.Const, -s.Const) <= maxStride
}

// A progression is an int whose value on trip t is first + t * rate.
type progression struct{ first, rate bounds.Sum }

// progression takes apart what a reading has returned, if that is linear in the induction variables.
func (t *trip) progression(value *ir.Expr) (p progression, ok bool) {
	p.first = bounds.SumOf(value)
	for _, x := range t.inductions {
		moved := bounds.SumOf(x.moved.Ref)
		coef := p.first.Coef(moved.Terms[0].Atom)
		p.first = p.first.Plus(-coef, moved)
		p.rate = p.rate.Plus(coef, x.stride)
	}
	varies := func(x *induction) bool { return bounds.ExprOf(p.first).Mentions(x.moved) }
	return p, p.first.Valid() && isModest(p.rate) && !slices.ContainsFunc(t.inductions, varies)
}

// literal returns e, or the literal that it always holds in the loop.
func (t *trip) literal(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpVar {
		if value := t.constant(e.Var, t.loop.Head); value != nil {
			return value
		}
	}
	return e
}

// asInt returns the value of an integer as an int.
func (t *trip) asInt(e *ir.Expr) *ir.Expr {
	switch e = t.literal(e); {
	case e.Type.Kind == ir.Int:
		return e
	case e.Op == ir.OpConst && (e.Int() >= 0 || !e.Type.IsUnsigned()):
		return ir.IntConst(e.Int())
	case e.Op == ir.OpConvert && e.Args[0].Type.IsInteger() && rangeOf(e.Args[0]).within(rangeOfType(e.Type)):
		return t.asInt(e.Args[0])
	}
	return ir.Convert(ir.IntType, e)
}

func plus(x, y *ir.Expr) *ir.Expr  { return ir.Binary(ir.OpAdd, x, y) }
func minus(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpSub, x, y) }
func times(x, y *ir.Expr) *ir.Expr { return ir.Binary(ir.OpMul, x, y) }

func isZero(s bounds.Sum) bool { return s.IsConst() && s.Const == 0 }

// An interval holds the values of an integer. An end that is nil is not known.
type interval struct{ low, high *big.Int }

func (i interval) within(j interval) bool {
	return (j.low == nil || i.low != nil && i.low.Cmp(j.low) >= 0) && (j.high == nil || i.high != nil && i.high.Cmp(j.high) <= 0)
}

func rangeOfType(t *ir.Type) interval {
	bits := uint(max(t.Width(), int(t.Bits)))
	if bits == 0 {
		return interval{}
	}
	one := big.NewInt(1)
	if t.IsUnsigned() {
		size := new(big.Int).Lsh(one, bits)
		return interval{new(big.Int), size.Sub(size, one)}
	}
	half := new(big.Int).Lsh(one, bits-1)
	return interval{new(big.Int).Neg(half), half.Sub(half, one)}
}

// rangeOf returns what the type of an integer, or its being a constant, says of it.
func rangeOf(e *ir.Expr) interval {
	if e.Op == ir.OpVar && e.Var.Constant() != nil {
		e = e.Var.Constant()
	}
	own := rangeOfType(e.Type)
	switch {
	case e.Op == ir.OpConst && e.Type.IsUnsigned():
		return interval{new(big.Int).SetUint64(e.Bits), new(big.Int).SetUint64(e.Bits)}
	case e.Op == ir.OpConst:
		return interval{big.NewInt(e.Int()), big.NewInt(e.Int())}
	case e.Op == ir.OpConvert && e.Args[0].Type.IsInteger():
		if operand := rangeOf(e.Args[0]); operand.within(own) {
			return operand
		}
	}
	return own
}
