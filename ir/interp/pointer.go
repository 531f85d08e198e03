package interp

import "math/bits"

// A pointer is a number, as on a real machine, but objects lie so far apart that it also tells which one it was made
// for. Its low bits are an offset in bytes, counted from their midpoint. Above them is the object's slot in
// memory.objects, and above that how often the slot was reused. So a dangling pointer never equals a newer one.
const (
	offsetBits = 35
	offsetMask = 1<<offsetBits - 1
	midpoint   = 1 << (offsetBits - 1)
	slotBits   = 22
	slotMask   = 1<<slotBits - 1
	nextReuse  = 1 << (offsetBits + slotBits)

	// maxObject bounds the size of an object, in bytes.
	maxObject = midpoint / 2
)

// PointerTo returns the bits of a pointer to the start of Cells[k]. Adding to them moves it by bytes. Nil is zero.
func PointerTo(k int) uint64 { return slotPointer(k + 1) }

// Target returns the index in Cells and the offset in bytes of a pointer that is not nil.
func Target(pointer uint64) (k, offset int) {
	return int(pointer>>offsetBits) - 1, int(offsetOf(pointer))
}

func slotPointer(slot int) uint64 { return uint64(slot)<<offsetBits | midpoint }

func slotOf(p uint64) uint64 { return p >> offsetBits & slotMask }

func offsetOf(p uint64) int64 { return int64(p&offsetMask) - midpoint }

// originOf returns the pointer into the same object whose offset is zero.
func originOf(p uint64) uint64 { return p&^offsetMask | midpoint }

func sameObject(p, q uint64) bool { return (p^q)>>offsetBits == 0 }

// advance returns p + count * stride, or false if that offset cannot be held. The stride is signed.
func advance(p, count, stride uint64, unsigned bool) (uint64, bool) {
	if unsigned && bits.LeadingZeros64(count) == 0 && stride != 0 || mulOverflows(count, stride) {
		return 0, false
	}
	moved := p + count*stride
	return moved, sameObject(p, moved)
}
