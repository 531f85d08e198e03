package interp

import (
	"encoding/binary"
	"math"

	"transcheck/ir"
)

// Each byte of an object has a tag. Its low bits are the [ir.Class] that a load of the byte must have, where
// ir.Bytes stands for any. In allocated storage that is the class of the last store; in a declared object it is fixed.
const (
	classMask   = 15
	charsOnly   = 8 // the class of a declared character
	paddingByte = 9 // and that of declared padding
	tagUnset    = 16
	tagPointer  = 32 // it is part of a pointer

	unsetPadding = paddingByte | tagUnset

	eachByte = 0x0101010101010101 // repeats a tag
)

// An object is a variable in memory, a global, a cell of the input or allocated storage.
//
// Only a window of its bytes exists, which widens as the run comes to others. So a large object costs what is used
// of it. A byte that is unset is zero.
type object struct {
	base       uint64 // the pointer to data[0]; zero once the object is dead
	data, tags []byte
	fixed      byte // the bits of a tag that no store can change
	readOnly   bool

	origin     uint64 // the pointer whose offset is zero
	start, end int64  // the offsets between which it lies; start is zero, except during a trial run
	heap       bool   // it may be freed
	blank      byte   // tagUnset if the bytes outside the window are unset; else they are zero
	elem       *ir.Type
	name       string // of its variable, if any
	global     *ir.Global
	cell       int  // its index in Input.Cells, or -1
	endUnknown bool // another file has made it, and it may be longer
	draws      bool // in a trial run, what is new in its window comes from Options.Draw
	charged    int  // the cells that are reserved for it

	escaped bool   // an outside function can reach it
	seen    uint64 // a hash of what it held after the last call to one
}

// nothing fills each slot that has no object.
var nothing = &object{}

// window returns the offsets between which o has bytes.
func (o *object) window() (from, to int64) {
	from = int64(o.base - o.origin)
	return from, from + int64(len(o.data))
}

// peek returns up to eight bytes from an offset on, and their tags. It needs no window.
func (o *object) peek(offset, size int64) (bits, tags uint64) {
	from, _ := o.window()
	at := offset - from
	if size == 8 && at >= 0 && at+8 <= int64(len(o.data)) {
		return binary.LittleEndian.Uint64(o.data[at:]), binary.LittleEndian.Uint64(o.tags[at:])
	}
	for i := at + size - 1; i >= at; i-- {
		value, tag := byte(0), o.blank
		if i >= 0 && i < int64(len(o.data)) {
			value, tag = o.data[i], o.tags[i]
		}
		bits = bits<<8 | uint64(value)
		tags = tags<<8 | uint64(tag)
	}
	return bits, tags
}

// poke puts a scalar into the window, with no check. It leaves allocated storage with that class.
func (o *object) poke(offset int64, t *ir.Type, bits uint64, class ir.Class) {
	from, _ := o.window()
	bits = encode(t, bits)
	tag := tagOf(t)&^classMask | byte(class)&^o.fixed
	for i := range sizeOf(t) {
		at := offset - from + i
		o.data[at] = byte(bits >> (8 * i))
		o.tags[at] = o.tags[at]&o.fixed | tag
	}
}

// tagOf returns the tag that a store of a scalar leaves.
func tagOf(t *ir.Type) byte {
	if t.Kind == ir.Pointer {
		return byte(ir.Pointers) | tagPointer
	}
	return byte(t.Class())
}

// repeat returns a tag for each of so many bytes.
func repeat(tag byte, size int64) uint64 { return uint64(tag) * eachByte >> (64 - 8*size) }

func sizeOf(t *ir.Type) int64 {
	size, _ := t.Size()
	return size
}

// encode returns the bytes of a scalar.
func encode(t *ir.Type, bits uint64) uint64 {
	if t.Kind == ir.F32 {
		return uint64(math.Float32bits(float32(toFloat(bits))))
	}
	return bits
}

// decode returns the scalar that some bytes hold.
func decode(t *ir.Type, bits uint64) uint64 {
	switch {
	case t.Kind == ir.F32:
		return math.Float64bits(float64(math.Float32frombits(uint32(bits))))
	case t == ir.Int32Type:
		return uint64(int32(bits))
	}
	return uint64(t.Wrap(int64(bits)))
}

// CellType returns the type of the elements of a cell for a pointer to elem: bytes, if elem says nothing.
func CellType(elem *ir.Type) *ir.Type {
	if elem == nil || sizeOf(elem.Element()) == 0 {
		return ir.Basic(ir.U8)
	}
	return elem.Element()
}

// A layout is where the scalars lie within one element.
type layout struct {
	size    int64
	types   []*ir.Type
	offsets []int64
	tags    []byte // of a declared element that is zero
}

func newLayout(t *ir.Type) *layout {
	l := &layout{size: sizeOf(t)}
	l.tags = make([]byte, l.size)
	for i := range l.tags {
		l.tags[i] = paddingByte
	}
	for offset, scalar := range t.Scalars() {
		l.types = append(l.types, scalar)
		l.offsets = append(l.offsets, offset)
		tag := tagOf(scalar)
		if tag == byte(ir.Bytes) {
			tag = charsOnly
		}
		for i := range sizeOf(scalar) {
			l.tags[offset+i] = tag
		}
	}
	return l
}

// scalar returns the offset and the type of a scalar, counted over consecutive elements.
func (l *layout) scalar(index int) (int64, *ir.Type) {
	within := index % len(l.types)
	return int64(index/len(l.types))*l.size + l.offsets[within], l.types[within]
}

// count returns the number of scalars in the whole elements that so many bytes hold.
func (l *layout) count(bytes int64) int { return int(bytes/l.size) * len(l.types) }

var scalarLayouts = func() (layouts [ir.Pointer]*layout) {
	for kind := ir.Bool; kind < ir.Pointer; kind++ {
		layouts[kind] = newLayout(ir.Basic(kind))
	}
	return layouts
}()

// ScalarTypes returns the types of the scalars in one element of type t, in the order that [Cell] has them.
func ScalarTypes(t *ir.Type) []*ir.Type {
	if t.IsScalar() {
		return []*ir.Type{t}
	}
	return newLayout(t).types
}
