package interp

import "transcheck/ir"

// A digest sums up the memory that a stub can reach. It depends on the structure of that memory, and on neither
// addresses, classes nor windows.
type digest struct {
	machine *Machine
	numbers map[*object]uint64 // in the order in which pointers have led to them
	pending []*object
	sum     uint64
	unset   int64
}

// see returns what the callee of a call can see, all of which has then escaped. An object that has escaped before,
// and that nothing now leads to, counts only if it has changed: the last event told the rest.
func (m *Machine) see(c *call) *StubCall {
	d := &digest{machine: m, numbers: map[*object]uint64{}}
	seen := &StubCall{Callee: c.callee}
	for i, e := range c.exprs {
		seen.Args = append(seen.Args, Value{e.Type, d.argument(e, c.args[i])})
		seen.targets = append(seen.targets, m.preview(e.Type, c.args[i]))
	}
	d.drain()
	for _, p := range m.escapes {
		if o := m.objectOf(p); o != nil && !o.readOnly && m.hashBytes(o) != o.seen {
			d.pointer(p)
			d.drain()
		}
	}
	seen.Memory, seen.Unset = d.sum, d.unset
	return seen
}

func (d *digest) argument(e *ir.Expr, bits uint64) uint64 {
	m := d.machine
	switch t := e.Type; {
	case t.Kind == ir.Struct:
		if o := m.within(bits, sizeOf(t), 1); o != nil {
			copied := m.objectOf(m.copyOf("", t, bits))
			if copied != nil {
				d.sum = mix(d.sum, d.contents(copied))
				m.release(copied)
			}
		}
		return 0
	case t.Kind == ir.Array && m.current().fn.homes[e.Var.ID] == plainArray:
		m.work(len(m.arrays[bits]))
		for _, element := range m.arrays[bits] {
			if t.Element().Kind == ir.Pointer {
				element = d.pointer(element)
			}
			d.sum = mix(d.sum, canonical(element))
		}
		return 0
	case t.Kind == ir.Array || t.Kind == ir.Pointer:
		return d.pointer(bits)
	}
	return bits
}

// pointer returns a hash of where p leads, which is zero for nil.
func (d *digest) pointer(p uint64) uint64 {
	if s := d.machine.symbolAt(p); s != nil {
		return hashText(s.name)
	}
	o := d.machine.objectOf(p)
	if o == nil {
		return min(p, 1)
	}
	if d.numbers[o] == 0 {
		d.numbers[o] = uint64(len(d.numbers) + 1)
		d.pending = append(d.pending, o)
		d.machine.escape(o)
	}
	return hashAll(o.label(), d.numbers[o], uint64(offsetOf(p)))
}

func (d *digest) drain() {
	for ; len(d.pending) > 0; d.pending = d.pending[1:] {
		o := d.pending[0]
		d.sum = hashAll(d.sum, o.label(), d.contents(o))
	}
}

func (d *digest) contents(o *object) uint64 {
	var sum uint64
	d.machine.eachWord(o, func(offset int64, bits, tags uint64) {
		if tags&(tagPointer*eachByte) == tagPointer*eachByte {
			bits = d.pointer(bits)
		} else if tags&(tagPointer*eachByte) != 0 && bits != 0 {
			d.machine.addresses = UsedAddresses
		}
		sum += hashWord(offset, bits)
	})
	d.unset += d.machine.countUnset(o)
	return sum
}

// label is what an outside function knows an object by: its place in the input, its name, or nothing.
func (o *object) label() uint64 {
	switch {
	case o.global != nil && o.global.Linkage != ir.Internal, o.global == nil && o.cell >= 0 && o.name != "":
		return hashText(o.name)
	case o.global == nil:
		return uint64(o.cell + 1)
	}
	return 0
}

// eachWord visits the aligned words that the window of o touches.
func (m *memory) eachWord(o *object, visit func(offset int64, bits, tags uint64)) {
	from, to := o.window()
	m.work(1 + cellsFor(to-from))
	for offset := roundDown(from, 8); offset < to; offset += 8 {
		bits, tags := o.peek(offset, 8)
		visit(offset, bits, tags)
	}
}

// hashBytes tells whether an object has changed within one run. It is zero for one that is all zeros.
func (m *memory) hashBytes(o *object) uint64 {
	sum := uint64(m.countUnset(o))
	m.eachWord(o, func(offset int64, bits, _ uint64) { sum += hashWord(offset, bits) })
	return sum
}

// countUnset leaves out the padding within the window.
func (m *memory) countUnset(o *object) (count int64) {
	if o.blank == tagUnset {
		count = o.end - o.start - int64(len(o.data))
	}
	from, _ := o.window()
	for i, tag := range o.tags {
		if tag&tagUnset != 0 && tag != unsetPadding && !m.isPadding(o.elem, from+int64(i)) {
			count++
		}
	}
	return count
}

// isPadding reports whether an offset among elements of a type, which may be nil, belongs to no scalar.
func (im *image) isPadding(elem *ir.Type, offset int64) bool {
	if elem == nil || elem.Kind != ir.Struct {
		return false
	}
	l := im.layoutOf(elem)
	return l.tags[offset-roundDown(offset, l.size)] == paddingByte
}

// hashWord is zero for a word of zeros, so that it does not matter whether a window covers one.
func hashWord(offset int64, bits uint64) uint64 {
	if bits == 0 {
		return 0
	}
	return hashAll(uint64(offset), canonical(bits))
}

// canonical gives the same bits to the NaNs that arithmetic makes, be they one double or two floats.
func canonical(bits uint64) uint64 {
	const nan64, nan32 = 0x7ff8 << 48, 0x7fc << 20
	if bits&^(1<<63|1) == nan64 {
		return nan64
	}
	for _, shift := range [...]int{0, 32} {
		if uint32(bits>>shift)&^(1<<31) == nan32 {
			bits &^= 1 << (31 + shift)
		}
	}
	return bits
}

func hashText(text string) (hash uint64) {
	for _, letter := range text {
		hash = mix(hash, uint64(letter))
	}
	return hash
}

func hashAll(values ...uint64) uint64 {
	hash := uint64(len(values))
	for _, bits := range values {
		hash = mix(mix(hash, 0), bits)
	}
	return mix(hash, 0)
}

// mix adds a value to a hash. The result is never zero.
func mix(hash, bits uint64) uint64 {
	hash = (hash ^ bits ^ bits>>32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29 | 1
}
