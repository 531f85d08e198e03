package ir

import (
	"slices"
	"strings"
)

// A Kind is the outermost form of a type.
type Kind uint8

// The kinds. I8 to U64 wrap; Int is a mathematical integer.
const (
	Bool Kind = iota + 1
	Int
	I8
	I16
	I32
	I64
	U8
	U16
	U32
	U64
	Float
	F32
	Pointer
	Array
)

// A Type is immutable. Each basic kind has one Type, so basic types compare with ==.
type Type struct {
	Kind   Kind
	Elem   *Type // of a Pointer or an Array; nil for the type of a bare nil
	Extent *Expr // of an Array, as first declared; a Declare statement carries its own
}

var basicNames = [...]string{
	Bool: "bool", Int: "int", I8: "i8", I16: "i16", I32: "i32", I64: "i64",
	U8: "u8", U16: "u16", U32: "u32", U64: "u64", Float: "float", F32: "f32",
}

var basics = func() (types [len(basicNames)]Type) {
	for k := range types {
		types[k].Kind = Kind(k)
	}
	return types
}()

// The types that most code names.
var (
	BoolType  = Basic(Bool)
	IntType   = Basic(Int)
	FloatType = Basic(Float)
	NilType   = &Type{Kind: Pointer}
)

// Basic returns the type of a kind other than Pointer and Array.
func Basic(k Kind) *Type { return &basics[k] }

// BasicNamed returns the basic type with that name, or nil.
func BasicNamed(name string) *Type {
	for k := Bool; k <= F32; k++ {
		if basicNames[k] == name {
			return Basic(k)
		}
	}
	return nil
}

// BasicNames returns the names of the basic types.
func BasicNames() []string { return slices.Clone(basicNames[Bool:]) }

// PointerTo returns *elem.
func PointerTo(elem *Type) *Type { return &Type{Kind: Pointer, Elem: elem} }

// ArrayOf returns [extent]elem.
func ArrayOf(extent *Expr, elem *Type) *Type { return &Type{Kind: Array, Elem: elem, Extent: extent} }

// IsInteger reports whether t is int or a wrapping type.
func (t *Type) IsInteger() bool { return Int <= t.Kind && t.Kind <= U64 }

// Wraps reports whether t is one of i8 to u64.
func (t *Type) Wraps() bool { return I8 <= t.Kind && t.Kind <= U64 }

// IsUnsigned reports whether t is one of u8 to u64.
func (t *Type) IsUnsigned() bool { return U8 <= t.Kind && t.Kind <= U64 }

// IsFloat reports whether t is float or f32.
func (t *Type) IsFloat() bool { return t.Kind == Float || t.Kind == F32 }

// Width returns the number of bits of a wrapping type.
func (t *Type) Width() int { return int(widths[t.Kind]) }

var widths = [Array + 1]uint8{I8: 8, I16: 16, I32: 32, I64: 64, U8: 8, U16: 16, U32: 32, U64: 64}

// Wrap reduces v to the range of an integer type. A u64 keeps its bits.
func (t *Type) Wrap(v int64) int64 {
	if !t.Wraps() {
		return v
	}
	spare := 64 - t.Width()
	if t.IsUnsigned() {
		return int64(uint64(v) << spare >> spare)
	}
	return v << spare >> spare
}

// Element returns t without its array dimensions.
func (t *Type) Element() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// Extents returns the extents of t, outermost first; none for a scalar.
func (t *Type) Extents() []*Expr {
	var extents []*Expr
	for ; t.Kind == Array; t = t.Elem {
		extents = append(extents, t.Extent)
	}
	return extents
}

// Same reports whether t and u are one type. Extents are values, checked at run time, and do not count.
func (t *Type) Same(u *Type) bool {
	for t != u {
		if t == nil || u == nil || t.Kind != u.Kind {
			return false
		}
		t, u = t.Elem, u.Elem
	}
	return true
}

func (t *Type) String() string {
	var b strings.Builder
	for ; t.Kind == Pointer || t.Kind == Array; t = t.Elem {
		switch {
		case t.Elem == nil:
			return "nil"
		case t.Kind == Pointer:
			b.WriteByte('*')
		default:
			b.WriteString("[" + t.Extent.String() + "]")
		}
	}
	return b.String() + basicNames[t.Kind]
}
