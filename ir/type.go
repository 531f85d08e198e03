package ir

import (
	"slices"
	"strconv"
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
	Struct
	Void // only what a pointer leads to
)

// A Type is immutable once its program has loaded. Each basic type is one value, so those compare with ==.
type Type struct {
	Kind Kind
	Elem *Type // of a Pointer or an Array; nil for the type of a bare nil
	// Extent is that of an Array, as first declared; a Declare statement carries its own. Behind a pointer, it is
	// evaluated at each use. It is nil if it is not known, and then the subscript is not checked against it.
	Extent *Expr
	Bits   uint8    // 32 for int32, 64 for int64, and else 0
	Name   string   // of a Struct
	Fields []*Field // of a Struct

	size, align int64 // of a Struct; 0 until it is complete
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
	Int32Type = &Type{Kind: Int, Bits: 32}
	Int64Type = &Type{Kind: Int, Bits: 64}
	NilType   = &Type{Kind: Pointer}
	VoidType  = &Type{Kind: Void}
	// VoidPointer leads to anything, functions included.
	VoidPointer = PointerTo(VoidType)
)

// Basic returns the type of a kind from Bool to F32.
func Basic(k Kind) *Type { return &basics[k] }

// BasicNamed returns the basic type with that name, or nil.
func BasicNamed(name string) *Type {
	switch name {
	case "int32":
		return Int32Type
	case "int64":
		return Int64Type
	}
	for k := Bool; k <= F32; k++ {
		if basicNames[k] == name {
			return Basic(k)
		}
	}
	return nil
}

// BasicNames returns the names of the basic types.
func BasicNames() []string { return slices.Concat(basicNames[Bool:], []string{"int32", "int64"}) }

// PointerTo returns *elem.
func PointerTo(elem *Type) *Type { return &Type{Kind: Pointer, Elem: elem} }

// ArrayOf returns [extent]elem.
func ArrayOf(extent *Expr, elem *Type) *Type { return &Type{Kind: Array, Elem: elem, Extent: extent} }

// IsScalar reports whether t is a bool, a number or a pointer.
func (t *Type) IsScalar() bool { return t.Kind <= Pointer }

// IsInteger reports whether t is int, bounded or not, or a wrapping type.
func (t *Type) IsInteger() bool { return Int <= t.Kind && t.Kind <= U64 }

// Wraps reports whether t is one of i8 to u64.
func (t *Type) Wraps() bool { return I8 <= t.Kind && t.Kind <= U64 }

// IsUnsigned reports whether t is one of u8 to u64.
func (t *Type) IsUnsigned() bool { return U8 <= t.Kind && t.Kind <= U64 }

// IsFloat reports whether t is float or f32.
func (t *Type) IsFloat() bool { return t.Kind == Float || t.Kind == F32 }

// Width returns the number of bits of a wrapping type.
func (t *Type) Width() int { return int(widths[t.Kind]) }

var widths = [Void + 1]uint8{I8: 8, I16: 16, I32: 32, I64: 64, U8: 8, U16: 16, U32: 32, U64: 64}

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

// Same reports whether a value of type t can stand where one of type u does. The bounds of an int and the extents
// of an array are checked at run time, and do not count. Behind a pointer both do, since they decide where it leads.
func (t *Type) Same(u *Type) bool {
	if t == u || t == nil || u == nil {
		return t == u
	}
	return t.Kind == Int && u.Kind == Int || t.sameStorage(u, false)
}

// sameStorage reports whether t and u differ at most in their extents; behind a pointer not even in those.
func (t *Type) sameStorage(u *Type, pointedTo bool) bool {
	for ; t != u; t, u = t.Elem, u.Elem {
		if t == nil || u == nil || t.Kind != u.Kind || t.Bits != u.Bits || t.Name != u.Name ||
			pointedTo && !sameExtent(t.Extent, u.Extent) {
			return false
		}
		pointedTo = pointedTo || t.Kind == Pointer
	}
	return true
}

// sameExtent compares by the text, so that the types of two versions of a function can be the same.
func sameExtent(x, y *Expr) bool {
	return x.Equal(y) || x != nil && y != nil && x.String() == y.String()
}

// Identical is like [Type.Same], but the bounds of an int count, and so do the members of each structure that a
// value holds. It suits types from two programs, in which one name may stand for two structures.
func (t *Type) Identical(u *Type) bool {
	if t == u || t == nil || u == nil {
		return t == u
	}
	return t.sameStorage(u, false) && slices.EqualFunc(t.Element().Fields, u.Element().Fields, func(f, g *Field) bool {
		return f.Name == g.Name && f.Type.sameStorage(g.Type, true) && f.Type.Identical(g.Type)
	})
}

func (t *Type) String() string {
	var b strings.Builder
	for ; t.Kind == Pointer || t.Kind == Array; t = t.Elem {
		switch {
		case t.Elem == nil:
			return "nil"
		case t.Kind == Pointer:
			b.WriteByte('*')
		case t.Extent == nil:
			b.WriteString("[]")
		default:
			b.WriteString("[" + t.Extent.String() + "]")
		}
	}
	switch {
	case t.Kind == Struct:
		return b.String() + t.Name
	case t.Kind == Void:
		return b.String() + "void"
	case t.IsBounded():
		return b.String() + "int" + strconv.Itoa(int(t.Bits))
	}
	return b.String() + basicNames[t.Kind]
}
