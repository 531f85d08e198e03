package ir

import (
	"iter"
	"slices"
	"strings"
)

// This file lays values out in bytes, as the x86-64 System V ABI does. An unbounded int takes 8 bytes.

// A Field is a member of a structure.
type Field struct {
	Name   string
	Type   *Type // nil in a pattern
	Offset int64 // in bytes, from the start of the structure
}

// NewStruct returns a structure that is not yet complete, so that its own members can point to it. Within one
// program each has another name.
func NewStruct(name string) *Type { return &Type{Kind: Struct, Name: name} }

// Complete gives a structure its members, and sets their offsets. Their types must have a constant size, but
// the last may be an array without an extent.
func (t *Type) Complete(fields []*Field) {
	t.Fields, t.align = fields, 1
	var end int64
	for _, f := range fields {
		size, _ := f.Type.Size()
		f.Offset = roundUp(end, f.Type.Align())
		end = f.Offset + size
		t.align = max(t.align, f.Type.Align())
	}
	t.size = roundUp(end, t.align)
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

// IsComplete reports whether t is neither void nor a structure whose members are unknown.
func (t *Type) IsComplete() bool { return t.Kind != Void && (t.Kind != Struct || t.align > 0) }

// Field returns the member of a structure that has a name, or nil.
func (t *Type) Field(name string) *Field {
	for _, f := range t.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// MaxSize bounds the size of a type, so that offsets never overflow.
const MaxSize = 1 << 47

var scalarSizes = [...]int64{
	Bool: 1, Int: 8, I8: 1, I16: 2, I32: 4, I64: 8, U8: 1, U16: 2, U32: 4, U64: 8, Float: 8, F32: 4, Pointer: 8,
}

// Size returns the bytes that a value takes. It returns 0 and false if that is not a constant up to [MaxSize].
func (t *Type) Size() (int64, bool) {
	switch {
	case t.Kind == Array:
		each, known := t.Elem.Size()
		if !known || t.Extent == nil || t.Extent.Op != OpConst || t.Extent.Bits > uint64(MaxSize/max(each, 1)) {
			return 0, false
		}
		return t.Extent.Int() * each, true
	case t.Kind == Struct || t.Kind == Void:
		return t.size, t.IsComplete()
	case t.IsBounded():
		return int64(t.Bits / 8), true
	}
	return scalarSizes[t.Kind], true
}

// Align returns the number of which the address of a value is a multiple.
func (t *Type) Align() int64 {
	t = t.Element()
	if t.IsScalar() {
		size, _ := t.Size()
		return size
	}
	return max(t.align, 1)
}

// Scalars yields the offset and the type of each scalar within a value of constant size, in order.
func (t *Type) Scalars() iter.Seq2[int64, *Type] {
	return func(yield func(int64, *Type) bool) { t.scalars(0, yield) }
}

func (t *Type) scalars(start int64, yield func(int64, *Type) bool) bool {
	switch t.Kind {
	case Array:
		size, _ := t.Size()
		each, _ := t.Elem.Size()
		for at := int64(0); at < size; at += each {
			if !t.Elem.scalars(start+at, yield) {
				return false
			}
		}
	case Struct:
		for _, f := range t.Fields {
			if !f.Type.scalars(start+f.Offset, yield) {
				return false
			}
		}
	case Void:
	default:
		return yield(start, t)
	}
	return true
}

// ScalarAt returns the type of the scalar that starts at an offset within a value, or nil if none does.
func (t *Type) ScalarAt(offset int64) *Type {
	size, known := t.Size()
	switch {
	case offset < 0 || known && offset >= size:
		return nil
	case t.Kind == Array:
		if each, _ := t.Elem.Size(); each > 0 {
			return t.Elem.ScalarAt(offset % each)
		}
	case t.Kind == Struct:
		for _, f := range t.Fields {
			if found := f.Type.ScalarAt(offset - f.Offset); found != nil {
				return found
			}
		}
	case offset == 0 && t.IsScalar():
		return t
	}
	return nil
}

// A Class is a family of scalar types that may be used on each other's bytes (C11 6.5, paragraph 7).
type Class uint8

// The classes. Bytes, the class of characters, may be used on anything.
const (
	Bytes Class = iota
	Bools
	Ints16
	Ints32
	Ints64
	Floats32
	Floats64
	Pointers
)

var classes = [...]Class{
	Bool: Bools, Int: Ints64, I16: Ints16, I32: Ints32, I64: Ints64, U16: Ints16, U32: Ints32, U64: Ints64,
	Float: Floats64, F32: Floats32, Pointer: Pointers, Void: Bytes,
}

// Class returns the class of a scalar type. An array or a structure, being copied as bytes, has Bytes.
func (t *Type) Class() Class {
	if t == Int32Type {
		return Ints32
	}
	return classes[t.Kind]
}

// HoldsAnyClass reports whether a value has a member without a model, such as a union. A pointer of any class may lead
// into one.
func (t *Type) HoldsAnyClass() bool {
	return slices.ContainsFunc(t.Element().Fields, func(f *Field) bool {
		return strings.HasPrefix(f.Name, Unmodelled) || f.Type.HoldsAnyClass()
	})
}

// Unmodelled starts the name of each member, and of each opaque function, that stands for C without a model.
const Unmodelled = "unmodelled"

// AssemblyCaveat starts the caveat for assembly language outside functions. Unlike other caveats, it may not be lost.
const AssemblyCaveat = "the file holds "
