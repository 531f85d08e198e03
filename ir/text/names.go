package text

import "math/bits"

// A nameTable finds a function's variables or labels by name. Looking names up is much of the parser's work, and
// with open addressing on keys that hold a short name whole, it takes one probe and never reads the text again.
type nameTable[T any] struct {
	nameOf func(T) string
	slots  []nameSlot[T]
	count  int
}

type nameSlot[T any] struct {
	key uint64
	v   T
}

const (
	fewestSlots = 64
	longKey     = 1 << 63 // set in the key of a name that does not fit in the other bits
	goldenRatio = 0x9E3779B97F4A7C15
)

func (t *nameTable[T]) reset() {
	t.count = 0
	if len(t.slots) == fewestSlots {
		clear(t.slots)
	} else {
		t.slots = make([]nameSlot[T], fewestSlots)
	}
}

func nameKey(name string) (key uint64) {
	if len(name) < 8 || len(name) == 8 && name[0] < 0x80 {
		for i := range len(name) {
			key = key<<8 | uint64(name[i])
		}
		return key
	}
	for i := range len(name) {
		key = (bits.RotateLeft64(key, 5) ^ uint64(name[i])) * goldenRatio
	}
	return key | longKey
}

func (t *nameTable[T]) home(key uint64) int {
	hash := key * goldenRatio
	at, _ := bits.Mul64((hash^hash>>32)*goldenRatio, uint64(len(t.slots)))
	return int(at)
}

// slot returns where the value for that name is kept. If it is zero, the caller must put one there.
func (t *nameTable[T]) slot(name string) *T {
	if 2*t.count > len(t.slots) {
		t.grow()
	}
	key := nameKey(name)
	for at := t.home(key); ; at = (at + 1) & (len(t.slots) - 1) {
		switch s := &t.slots[at]; {
		case s.key == key && (key < longKey || t.nameOf(s.v) == name):
			return &s.v
		case s.key == 0:
			s.key = key
			t.count++
			return &s.v
		}
	}
}

func (t *nameTable[T]) grow() {
	old := t.slots
	t.slots = make([]nameSlot[T], 2*len(old))
	for _, s := range old {
		if s.key != 0 {
			at := t.home(s.key)
			for t.slots[at].key != 0 {
				at = (at + 1) & (len(t.slots) - 1)
			}
			t.slots[at] = s
		}
	}
}
