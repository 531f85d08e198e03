package interp

import "transcheck/ir"

// A program that gets its data from other files seldom goes far on null pointers and zeros. With a seed from
// [FurnishingSeeds] on, a stub returns what such a program expects: small positive numbers, and pointers to structures
// whose own pointers lead on to further objects. Each pointer has an object of its own.

// FurnishingSeeds is the least [Input.Seed] with which stubs return such data.
const FurnishingSeeds = 1 << 32

// Limits on what one call returns.
const (
	furnishedDepth    = 2       // pointers that lead to structures with values, one behind the other
	furnishedElements = 3       // of each object but the first
	furnishedScalars  = 2000    // in all
	furnishedSize     = 1 << 16 // the least bytes of an object, as far as a run can follow it
)

type furnisher struct {
	*Machine
	chance uint64
	left   int // scalars
}

// callFurnishingStub returns the result of the call. Such a stub is for getting on with a run, not for comparing two,
// so it looks at no memory, and sets only the objects that its arguments lead to.
func (m *Machine) callFurnishingStub(c *call) uint64 {
	const callWork = 100
	m.work(callWork)
	m.stubCalls++
	m.stubPointers = m.stubPointers[:0]
	seen := &StubCall{Callee: c.callee}
	m.result.Calls = hashAll(m.result.Calls, hashText(c.callee.Name)) | 1
	for i, e := range c.exprs {
		value := Value{e.Type, c.args[i]}
		if !e.Type.IsScalar() || e.Type.Kind == ir.Pointer {
			value.Bits = min(value.Bits, 1)
		}
		seen.Args = append(seen.Args, value)
		seen.targets = append(seen.targets, m.preview(e.Type, c.args[i]))
		o := m.objectOf(c.args[i])
		if e.Type.Kind != ir.Pointer || o == nil || o.readOnly {
			m.stubPointers = append(m.stubPointers, 0)
			continue
		}
		m.stubPointers = append(m.stubPointers, c.args[i])
		if e.Type.Elem != nil && e.Type.Elem.IsScalar() {
			m.change(o, offsetOf(c.args[i]), e.Type.Elem, m.chance(uint64(i)))
		}
		m.work(cellsFor(int64(len(o.tags))))
		o.setAll()
	}
	m.event(m.here(Event{Call: seen}))
	if !c.callee.Pure && !c.callee.Library && c.callee.Identity == "" {
		m.result.LastExit = m.stubCalls
		if m.input.ExitAt > 0 && m.stubCalls >= m.input.ExitAt {
			m.result.Ending = Exited
			return 0
		}
	}
	var result uint64
	if c.result != nil {
		result = m.furnishedResult(c.result, m.chance(1<<32))
	}
	m.storeAnswers()
	return result
}

// furnishedResult returns the result of a stub that has a type.
func (m *Machine) furnishedResult(t *ir.Type, chance uint64) uint64 {
	f := furnisher{Machine: m, chance: chance, left: furnishedScalars}
	answer, isAnswered := m.answeredResult()
	switch {
	case t.Kind == ir.Struct:
		p := m.zeroStructure(t)
		m.stubPointers = append(m.stubPointers, p)
		if o := m.objectOf(p); o != nil {
			f.fill(o, t, 1, furnishedDepth)
		}
		return p
	case isAnswered && (t.Kind != ir.Pointer || answer == 0):
		return answerAs(t, answer)
	case !isAnswered && t.Kind == ir.Pointer && chance%32 == 0: // so that a loop which reads lines ends
		return 0
	case t.Kind == ir.Pointer && t.Elem.Kind == ir.Struct:
		return f.object(t.Elem, 1, furnishedDepth)
	}
	return f.scalar(t, furnishedDepth+1)
}

func (f *furnisher) scalar(t *ir.Type, depth int) uint64 {
	f.chance = hashAll(f.chance, 1)
	f.left--
	if t.Kind == ir.Pointer {
		return f.object(t.Elem, furnishedElements, depth-1)
	}
	return smallValue(t, [...]uint64{0, 1, 2, 2, 2, 3, 3, 3}[f.chance>>8%8])
}

// object returns a pointer to new storage, in which some elements have values if depth allows. The rest is zero.
func (f *furnisher) object(elem *ir.Type, count, depth int) uint64 {
	size := int64(furnishedSize)
	if elem.IsComplete() {
		elem = CellType(elem)
		size = max(size, 2*furnishedElements*sizeOf(elem))
	}
	o := f.newObject(nil, size, 0)
	if o == nil {
		return 0
	}
	o.endUnknown = true
	f.stubPointers = append(f.stubPointers, o.origin)
	if elem.IsComplete() {
		o.elem = elem
		if depth > 0 && sizeOf(elem) > 0 && (elem.Kind >= ir.Pointer || depth == furnishedDepth) {
			f.fill(o, elem, count, depth)
		}
	}
	return o.origin
}

func (f *furnisher) fill(o *object, elem *ir.Type, count, depth int) {
	l := f.layoutOf(elem)
	for i := range min(count*len(l.types), max(f.left, 0)) {
		offset, t := l.scalar(i)
		if value := f.scalar(t, depth); f.widen(o, offset, offset+sizeOf(t)) {
			o.poke(offset, t, value, ir.Bytes)
		}
	}
}
