package interp

import "transcheck/ir"

// This file has the checked accesses to memory. runFast makes the common ones itself.

// follow returns the object of p, or ends the run.
func (m *memory) follow(p uint64) *object {
	o := m.objectOf(p)
	switch {
	case m.stopped():
		return nil
	case o != nil:
	case slotOf(p) == nilSlot:
		m.fault("the pointer is nil")
	case slotOf(p) != symbolSlot:
		m.fault("the pointer's cell was freed, or belongs to a call that has returned")
	default:
		m.limit(CannotTell, "the pointer leads into a function or a stream")
	}
	return o
}

// within returns the object that holds so many bytes from p on, or ends the run. Its message counts in units.
func (m *memory) within(p uint64, size, unit int64) *object {
	o := m.follow(p)
	if o == nil {
		return nil
	}
	at := offsetOf(p)
	switch {
	case at >= o.start && size <= o.end-at:
		return o
	case o.draws && (o.global == nil || o.endUnknown && at >= 0) && size < maxObject:
		if m.trial.grow(m, o, at, at+size) {
			return o
		}
	case o.endUnknown && at >= o.start:
		m.limit(CannotTell, "the size of "+o.title()+" is not known")
	case size > unit:
		m.fault("%d bytes from %d on are outside %s, of %d bytes", size, at, o.title(), o.end)
	default:
		m.fault("the pointer is outside %s: it is at %d of %d", o.title(), roundDown(at, unit)/unit, o.end/unit)
	}
	return nil
}

// title names the object of a pointer.
func (o *object) title() string {
	if o.name == "" {
		return "its cells"
	}
	return o.name
}

// reach is like within, and makes the window cover the bytes.
func (m *memory) reach(p uint64, size, unit int64) *object {
	o := m.within(p, size, unit)
	if o == nil || !m.widen(o, offsetOf(p), offsetOf(p)+size) {
		return nil
	}
	return o
}

// reachScalar also checks the alignment.
func (m *memory) reachScalar(p uint64, t *ir.Type) *object {
	size := sizeOf(t)
	o := m.reach(p, size, size)
	if o != nil && offsetOf(p)%size != 0 {
		m.fault("the pointer is not aligned for %s: it is at byte %d of %s", t, offsetOf(p), o.title())
		return nil
	}
	return o
}

// classTypes has a type for each class, and classNames a phrase for each class of a tag.
var (
	classTypes = [...]*ir.Type{
		ir.Bytes: ir.Basic(ir.U8), ir.Bools: ir.BoolType, ir.Ints16: ir.Basic(ir.I16), ir.Ints32: ir.Int32Type,
		ir.Ints64: ir.Int64Type, ir.Floats32: ir.Basic(ir.F32), ir.Floats64: ir.FloatType, ir.Pointers: ir.VoidPointer,
	}
	classNames = [...]string{
		ir.Bytes: "a character", ir.Bools: "a bool", ir.Ints16: "a 16-bit integer", ir.Ints32: "a 32-bit integer",
		ir.Ints64: "a 64-bit integer", ir.Floats32: "a 32-bit float", ir.Floats64: "a 64-bit float",
		ir.Pointers: "a pointer", charsOnly: "characters", paddingByte: "padding",
	}
)

// otherClass returns the name of a class among some tags that forbids an access of type t, or "".
func otherClass(t *ir.Type, tags uint64) string {
	for ; tags != 0 && t.Class() != ir.Bytes; tags >>= 8 {
		if class := ir.Class(tags & classMask); class != ir.Bytes && class != t.Class() {
			return classNames[class]
		}
	}
	return ""
}

func (m *memory) load(p uint64, t *ir.Type) uint64 {
	o := m.reachScalar(p, t)
	if o == nil {
		return 0
	}
	size := sizeOf(t)
	bits, tags := o.peek(offsetOf(p), size)
	pointerBytes := tags & (tagPointer * eachByte)
	switch other := otherClass(t, tags); {
	case other != "" && !m.untyped:
		m.fault("the memory holds %s, and is read as %s", other, classNames[t.Class()])
	case tags&(tagUnset*eachByte) != 0:
		m.readUnset(o, t, byte(tags))
	case t.Kind == ir.Bool && bits > 1:
		m.fault("the bool holds %d", bits)
	case t.Kind != ir.Pointer:
		if word, _ := o.peek(roundDown(offsetOf(p), 8), 8); pointerBytes != 0 && word != 0 {
			m.addresses = UsedAddresses
		}
	case bits != 0 && pointerBytes != tagPointer*eachByte && m.addresses != UsedAddresses:
		m.limit(CannotTell, "the pointer is made of bytes that were never a pointer")
	}
	return decode(t, bits)
}

// readUnset ends a run that has read a byte without a value. C lets a character copy such a byte of another type.
func (m *memory) readUnset(o *object, t *ir.Type, tag byte) {
	switch {
	case o.global != nil && o.global.Linkage == ir.Imported:
		m.limit(CannotTell, "the value of "+o.name+" is not known, since another file defines it")
	case t.Class() == ir.Bytes && tag&classMask != charsOnly:
		m.limit(CannotTell, "the byte is read before it is set")
	default:
		m.fault("the value is read before it is set")
	}
}

func (m *memory) writable(o *object) bool {
	return o != nil && (!o.readOnly || m.fault("%s is a constant, and cannot be changed", o.name))
}

func (m *memory) store(p uint64, t *ir.Type, bits uint64) {
	o := m.reachScalar(p, t)
	if !m.writable(o) {
		return
	}
	_, tags := o.peek(offsetOf(p), sizeOf(t))
	if other := otherClass(t, tags&(uint64(o.fixed)*eachByte)); other != "" && !m.untyped {
		m.fault("the memory is declared as %s, and is written as %s", other, classNames[t.Class()])
		return
	}
	o.poke(offsetOf(p), t, bits, t.Class())
}

// bytes returns the data and the tags of so many bytes from p on, which the window covers.
func (o *object) bytes(p uint64, size int64) (data, tags []byte) {
	if size == 0 {
		return nil, nil
	}
	at := int64(p - o.base)
	return o.data[at : at+size], o.tags[at : at+size]
}

// copyBytes is C's memmove. Unset bytes, unset padding and pointers stay what they are.
func (m *memory) copyBytes(to, from uint64, size int64) {
	source, target := m.reach(from, size, 1), m.reach(to, size, 1)
	if source == nil || !m.writable(target) || !m.work(cellsFor(size)) {
		return
	}
	data, tags := target.bytes(to, size)
	fromData, fromTags := source.bytes(from, size)
	copy(data, fromData)
	first, step := int64(0), int64(1)
	if to > from {
		first, step = size-1, -1
	}
	for i := first; i >= 0 && i < size; i += step {
		if fromTags[i] == unsetPadding && target.fixed == 0 {
			tags[i] = unsetPadding
		} else {
			tags[i] = tags[i]&target.fixed | fromTags[i]&^classMask
		}
	}
}

// copyApart is like copyBytes, but the two must be the same bytes or have none in common.
func (m *memory) copyApart(to, from uint64, size int64) {
	m.copyBytes(to, from, size)
	if to != from && max(to, from)-min(to, from) < uint64(size) {
		m.fault("the bytes are copied onto a part of themselves")
	}
}

// writeBytes lets fill set so many bytes from p on, as characters.
func (m *memory) writeBytes(p uint64, size int64, fill func(data []byte)) {
	o := m.reach(p, size, 1)
	if !m.writable(o) || !m.work(cellsFor(size)) {
		return
	}
	data, tags := o.bytes(p, size)
	fill(data)
	for i := range tags {
		tags[i] &= o.fixed
	}
}

func (m *memory) clearBytes(p uint64, size int64) {
	m.writeBytes(p, size, func(data []byte) { clear(data) })
}

// allocation returns the object that p may free, or ends the run. maker names what gives such pointers.
func (m *memory) allocation(p uint64, maker string) *object {
	switch o := m.objectOf(p); {
	case p == 0:
		m.fault("free of nil")
	case o == nil && slotOf(p) != symbolSlot:
		m.fault("free of a pointer whose cells are already gone")
	case o == nil || !o.heap || offsetOf(p) != o.start:
		m.fault("free of a pointer that %s did not give", maker)
	default:
		return o
	}
	return nil
}

func (m *memory) free(p uint64, maker string) {
	if o := m.allocation(p, maker); o != nil {
		m.release(o)
	}
}

// element returns p + count * stride on the way to a place, where leaving the object is a fault.
func (m *memory) element(p, count, stride uint64, unsigned bool) uint64 {
	moved, ok := advance(p, count, stride, unsigned)
	if moved == p && ok || p != 0 && ok {
		return moved
	}
	if o := m.follow(p); o != nil {
		m.fault("the subscript %s leads outside %s", subscriptText(count, unsigned), o.title())
	}
	return 0
}

func subscriptText(bits uint64, unsigned bool) string {
	if unsigned {
		return Value{ir.Basic(ir.U64), bits}.String()
	}
	return Int(int64(bits)).String()
}

// move returns the notation's p + count * stride, which may lead anywhere, and leaves nil as it is.
func (m *memory) move(p, count, stride uint64) uint64 {
	moved, ok := advance(p, count, stride, false)
	switch {
	case p == 0:
		return 0
	case !ok:
		m.limit(Overflow, trapCauses[trapOverflow])
	}
	return moved
}

// checkAddress checks the value of `&place`, for a place of type t.
func (m *memory) checkAddress(p uint64, t *ir.Type) { m.within(p, 0, max(sizeOf(t), 1)) }

// related checks that two pointers can be ordered or subtracted.
func (m *memory) related(p, q uint64) bool {
	if m.trial != nil && !sameObject(p, q) {
		m.trial.relate(m, p, q)
	}
	return sameObject(p, q) || m.fault("the pointers do not lead into the same object")
}

// difference returns p - q in elements.
func (m *memory) difference(p, q, stride uint64) uint64 {
	if !m.related(p, q) || stride == 0 && !m.fault("the elements between the pointers have no size") {
		return 0
	}
	if int64(p-q)%int64(stride) != 0 {
		m.fault("the pointers are not a whole number of elements apart")
	}
	return uint64(int64(p-q) / int64(stride))
}

// scale returns the size of an array from its extent and the size of its elements.
func (m *memory) scale(extent, size uint64) uint64 {
	switch {
	case int64(extent) < 0:
		m.fault("the extent %d is negative", int64(extent))
	case extent > ir.MaxSize/max(size, 1):
		m.limit(Overflow, "the size of an array does not fit in 47 bits")
	}
	return extent * size
}

func (m *memory) outOfRange(array *ir.Expr, subscript, extent uint64, unsigned bool) {
	m.fault("the subscript %s of %s is out of range: the extent is %d", subscriptText(subscript, unsigned), array, int64(extent))
}
