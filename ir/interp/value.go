package interp

import (
	"math"
	"strconv"

	"transcheck/ir"
)

// A Value is a scalar, held as in [ir.Expr.Bits]. In an [Input] or a [Result], a pointer is made by [PointerTo].
type Value struct {
	Type *ir.Type
	Bits uint64
}

// Int returns a value of type int.
func Int(v int64) Value { return Value{ir.IntType, uint64(v)} }

// Float returns a value of type float.
func Float(v float64) Value { return Value{ir.FloatType, math.Float64bits(v)} }

// Int returns the value of an integer or a bool.
func (v Value) Int() int64 { return int64(v.Bits) }

// Float returns the value of a float or an f32.
func (v Value) Float() float64 { return toFloat(v.Bits) }

// As returns v as a value of type t. A number is rounded to a float type; an integer type must hold it exactly.
// A bool is 0 or 1.
func (v Value) As(t *ir.Type) (Value, bool) {
	if v.Type == t || v.Type.Kind == ir.Pointer || t.Kind == ir.Pointer {
		return Value{t, v.Bits}, v.Type.Kind == t.Kind
	}
	bits, trapped := convert(v.Type, t, v.Bits)
	if t.IsFloat() {
		return Value{t, bits}, true
	}
	back, _ := convert(t, v.Type, bits)
	signKept := v.Type.IsFloat() || (v.Type.Kind == ir.U64) == (t.Kind == ir.U64) || v.Int() >= 0
	return Value{t, bits}, trapped == noTrap && signKept && t.Fits(int64(bits)) && compare(ir.OpEq, v.Type, back, v.Bits)
}

// Same reports whether v and w are the same outcome: equal integers, equal bools, equal pointers, or floats that
// have the same bits or are both NaN.
func (v Value) Same(w Value) bool {
	switch {
	case v.Type.IsFloat() && w.Type.IsFloat():
		return v.Bits == w.Bits || math.IsNaN(v.Float()) && math.IsNaN(w.Float())
	case v.Type.IsInteger() && w.Type.IsInteger():
		return v.Bits == w.Bits && (v.Int() >= 0 || v.Type.IsUnsigned() == w.Type.IsUnsigned())
	}
	return v.Type.Kind == w.Type.Kind && v.Bits == w.Bits
}

func (v Value) String() string { return string(v.Append(nil)) }

// Append appends v as `write` prints it.
func (v Value) Append(b []byte) []byte {
	switch t := v.Type; {
	case t.Kind == ir.Bool:
		return strconv.AppendBool(b, v.Bits != 0)
	case t.Kind == ir.Pointer && v.Bits == 0:
		return append(b, "nil"...)
	case t.Kind == ir.Pointer:
		return append(b, "pointer"...)
	case !t.IsScalar():
		return append(b, t.String()...)
	case t.IsUnsigned():
		return strconv.AppendUint(b, v.Bits, 10)
	case t.IsInteger():
		return strconv.AppendInt(b, v.Int(), 10)
	case !v.isFinite():
		return strconv.AppendFloat(b, v.Float(), 'g', -1, 64)
	}
	return ir.AppendFloat(b, v.Float())
}

func (v Value) isFinite() bool {
	return !v.Type.IsFloat() || !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0)
}

// ParseValue reads an integer, a float, NaN, +Inf, -Inf, true or false.
func ParseValue(word string) (Value, bool) {
	if word == "true" || word == "false" {
		return Value{ir.BoolType, fromBool(word == "true")}, true
	}
	if v, err := strconv.ParseInt(word, 10, 64); err == nil && word != "-0" {
		return Int(v), true
	}
	if v, err := strconv.ParseUint(word, 10, 64); err == nil {
		return Value{ir.Basic(ir.U64), v}, true
	}
	v, err := strconv.ParseFloat(word, 64)
	return Float(v), err == nil
}
