package interp

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// A stub stands in for a function that has no model. The call is an event, with a digest of what the callee can
// reach. What the stub then does depends only on the input and on the events so far, and never on an address.
// So two programs that are equivalent stay in step.

// callStub returns the result of the call.
func (m *Machine) callStub(c *call) uint64 {
	m.flush()
	result := m.result
	if c.callee.Identity != "" && result.Unmodelled == nil {
		result.Unmodelled = c.callee
	}
	if m.input.Seed >= FurnishingSeeds {
		return m.callFurnishingStub(c)
	}
	if m.escapes == nil {
		m.escapeAtStart()
	}
	seen := m.see(c)
	for _, letter := range seen.identity() {
		result.Calls = mix(result.Calls, uint64(letter))
	}
	for _, arg := range seen.Args {
		if arg.Type.IsScalar() && arg.Type.Kind != ir.Pointer {
			result.Calls = mix(result.Calls, canonical(arg.Bits))
		}
	}
	result.Calls |= 1
	if result.MathError == 0 {
		result.CallsBeforeMathError++
	}
	m.event(m.here(Event{Call: seen}))
	m.disturb(c)
	return m.stubResult(c.result, !libc.IsNeverNegative(c.callee.Name))
}

// escapeAtStart notes what other files can reach before anything is passed to them: the globals that they can name,
// and the cells of the input, but for those that a restrict parameter has to itself.
func (m *Machine) escapeAtStart() {
	m.escapes = []uint64{}
	var named []*object
	for i, g := range m.prog.Globals {
		if g.Linkage != ir.Internal && !g.Const && !isStream(g) {
			named = append(named, m.objectOf(slotPointer(firstGlobalSlot+i)))
		}
	}
	for k, p := range m.cells {
		switch o := m.objectOf(p); {
		case o == nil || o.global != nil || m.input.Restricts(k):
		case o.name != "": // a global that only another version of the program has
			named = append(named, o)
		default:
			m.escape(o)
		}
	}
	slices.SortFunc(named, func(a, b *object) int { return strings.Compare(a.name, b.name) })
	for _, o := range named {
		m.escape(o)
	}
}

func (m *Machine) escape(o *object) {
	if !o.escaped {
		o.escaped = true
		m.escapes = append(m.escapes, o.origin)
	}
}

// chance returns the bits from which a stub draws its choices about something.
func (m *Machine) chance(about uint64) uint64 {
	return hashAll(m.result.Calls, m.input.Seed, about) >> 8
}

// disturb does what the callee might: it sets all that it can reach and that was unset, and with a seed it changes
// some numbers.
func (m *Machine) disturb(c *call) {
	const mostChanged = 64 // scalars of one object
	m.escapes = slices.DeleteFunc(m.escapes, func(p uint64) bool { return m.objectOf(p) == nil })
	for i, e := range c.exprs {
		p := c.args[i]
		if e.Type.Kind != ir.Pointer || e.Type.Elem == nil || !e.Type.Elem.IsScalar() {
			continue
		}
		if o := m.objectOf(p); o != nil {
			m.change(o, offsetOf(p), e.Type.Elem, m.chance(uint64(i)))
		}
	}
	for _, p := range m.escapes {
		o := m.objectOf(p)
		if o.readOnly {
			continue
		}
		o.setAll()
		if chance := m.chance(o.label()); m.input.Seed != 0 && o.elem != nil && chance%2 == 0 && !libc.IsSilent(c.callee.Shown) {
			l := m.layoutOf(o.elem)
			for i := range min(l.count(o.end), mostChanged) {
				offset, t := l.scalar(i)
				m.change(o, offset, t, hashAll(chance, uint64(i))>>8)
			}
		}
		o.seen = m.hashBytes(o)
	}
}

// setAll makes zeros of the unset bytes of o, and lets allocated storage be read as any type.
func (o *object) setAll() {
	o.blank = 0
	for i := range o.tags {
		o.tags[i] &= o.fixed | tagPointer
	}
}

// change may give a small value to a number in an object.
func (m *Machine) change(o *object, offset int64, t *ir.Type, chance uint64) {
	if m.input.Seed != 0 && chance%4 != 0 && t.Kind != ir.Pointer {
		m.setNumber(o, offset, t, smallValue(t, chance/4%8))
	}
}

// setNumber stores a number for a stub, unless that would spoil a pointer or a constant, or lie outside the object.
func (m *Machine) setNumber(o *object, offset int64, t *ir.Type, bits uint64) {
	end := offset + sizeOf(t)
	if o.readOnly || offset < o.start || end > o.end {
		return
	}
	if word, tags := o.peek(roundDown(offset, 8), 8); word != 0 && tags&(tagPointer*eachByte) != 0 {
		return
	}
	if m.widen(o, offset, end) {
		o.poke(offset, t, bits, ir.Bytes)
	}
}

func smallValue(t *ir.Type, n uint64) uint64 {
	bits, _ := convert(ir.IntType, t, n)
	return bits
}

func (m *Machine) stubResult(t *ir.Type, mayFail bool) uint64 {
	const size = 1 << 16 // of what a pointer leads to, as far as a run can follow it
	chance := m.chance(1 << 32)
	switch {
	case t == nil:
		return 0
	case t.Kind == ir.Struct:
		return m.zeroStructure(t)
	case t.Kind != ir.Pointer && m.input.Seed == 0:
		return smallValue(t, m.result.Calls>>62)
	case t.Kind != ir.Pointer && chance%8 == 0 && t.Kind != ir.Bool && mayFail:
		return smallValue(t, 1<<64-1) // as many functions report an error
	case t.Kind != ir.Pointer:
		return smallValue(t, chance/8%4)
	case m.input.Seed == 0 || chance%4 == 0:
		return 0
	}
	o := m.newObject(nil, size, 0)
	if o == nil {
		return 0
	}
	if t.Elem.IsComplete() {
		o.elem = CellType(t.Elem)
	}
	o.endUnknown = true
	m.escape(o)
	return o.origin
}
