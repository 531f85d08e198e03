package interp

import (
	"slices"

	"transcheck/ir"
)

// A memory is the objects of one run, and the reason why that run has stopped, if it has.
// Its methods return zero values once they fail, and only the first failure counts.
type memory struct {
	*image
	objects []*object // by slot; a global has none until the run comes to it
	spare   []*object // dead ones, whose slots and bytes can be used again
	input   *Input
	cells   []uint64 // by cell of the input, the pointer to it
	trial   *trial   // nil unless this run completes the input

	stop
	addresses AddressUse
	used      int // the cells in memory now
	allocated int // see Result.Allocated
	maxCells  int
	maxSteps  int
}

var noObjects = [firstGlobalSlot]*object{nothing, nothing}

func (m *memory) start(im *image, in *Input, options Options) {
	*m = memory{image: im, input: in, objects: noObjects[:], maxCells: options.Cells, maxSteps: options.Steps}
	if len(im.prog.Globals) > 0 {
		m.objects = slices.Repeat([]*object{nothing}, firstGlobalSlot+len(im.prog.Globals))
	}
}

// reserve accounts for more cells.
func (m *memory) reserve(cells int) bool {
	m.used += cells
	return m.work(cells) && (m.used <= m.maxCells || m.outOfMemory())
}

// work accounts for clearing, copying or reading cells. That takes time which no step counts, so it is bounded too.
func (m *memory) work(cells int) bool {
	const cellsPerStep = 64
	m.allocated += cells
	return (m.allocated-m.maxCells)/cellsPerStep <= m.maxSteps || m.outOfMemory()
}

func cellsFor(bytes int64) int { return int((bytes + 7) / 8) }

// newObject returns allocated storage without a window, or nil. Its elem may be nil.
func (m *memory) newObject(elem *ir.Type, size int64, blank byte) *object {
	var o *object
	switch last := len(m.spare) - 1; {
	case size > maxObject || last < 0 && len(m.objects) > slotMask:
		m.outOfMemory()
		return nil
	case last >= 0:
		o = m.spare[last]
		m.spare = m.spare[:last]
	default:
		o = &object{origin: slotPointer(len(m.objects))}
		m.objects = append(m.objects, o)
	}
	*o = object{base: o.origin, origin: o.origin, data: o.data, tags: o.tags, end: size, blank: blank, elem: elem, cell: -1}
	o.heap = true
	return o
}

// declare makes o a variable, which has the classes of its type for good. It must have no window yet.
func (o *object) declare(name string) {
	if !o.elem.HoldsAnyClass() {
		o.fixed = classMask
	}
	o.heap = false
	o.name = name
}

// newVariable returns the object of a variable, or nil.
func (m *memory) newVariable(name string, elem *ir.Type, size int64, blank byte) *object {
	o := m.newObject(CellType(elem), size, blank)
	if o != nil {
		o.declare(name)
	}
	return o
}

// release ends the life of an object. Its slot is retired when the count in its pointers would overflow.
func (m *memory) release(o *object) {
	const mostKept = 1024 // bytes, for the next object in the slot
	m.used -= o.charged
	dead := object{origin: o.origin + nextReuse}
	if cap(o.data) <= mostKept {
		dead.data = o.data[:0]
		dead.tags = o.tags[:0]
	}
	if dead.origin > o.origin {
		m.spare = append(m.spare, o)
	} else {
		m.objects[slotOf(o.origin)] = nothing
	}
	*o = dead
}

// objectOf returns the object of p, whatever its offset; nil if p is nil, dangles or leads to a function.
func (m *memory) objectOf(p uint64) *object {
	slot := int(slotOf(p))
	if slot >= len(m.objects) {
		return nil
	}
	if i := slot - firstGlobalSlot; m.objects[slot] == nothing && i >= 0 && i < len(m.prog.Globals) {
		m.startGlobal(i, -1)
	}
	if o := m.objects[slot]; o.base != 0 && sameObject(p, o.origin) {
		return o
	}
	return nil
}

// startGlobal makes the object of a global. It has the values of a cell of the input, if that has any.
func (m *memory) startGlobal(index, cell int) *object {
	g := m.prog.Globals[index]
	size, known := g.Var.Type.Size()
	origin := slotPointer(firstGlobalSlot + index)
	o := &object{
		base: origin, origin: origin, end: min(size, maxObject), elem: CellType(g.Var.Type), global: g, cell: cell,
		readOnly: g.Const, endUnknown: !known || size > maxObject,
	}
	o.declare(g.Var.Name)
	m.objects[firstGlobalSlot+index] = o
	switch {
	case m.trial != nil && m.trial.vary(m, o):
	case cell >= 0 && len(m.input.Cells[cell].Values) > 0 && (!g.Const || g.Linkage == ir.Imported):
	case isStream(g):
		m.initialise(o, []ir.Initial{{Value: ir.FuncAddress(&ir.Signature{Name: o.name, Index: -1})}})
	case g.Linkage == ir.Imported && !isErrno(g) && !m.input.Stubs:
		o.blank = tagUnset
	case len(g.Init) > 0:
		m.initialise(o, g.Init)
	}
	return o
}

// initialise stores a global's initial values. They are part of the program, so they do not count against the limit.
func (m *memory) initialise(o *object, values []ir.Initial) {
	const room = 2 * leastWindow
	from, to := values[0].Offset, min(values[len(values)-1].Offset+8, o.end)
	m.maxCells += min(cellsFor(to-from+room+2*sizeOf(o.elem)), MaxCells)
	if !m.widen(o, from, to) {
		return
	}
	for _, init := range values {
		t := o.global.Var.Type.ScalarAt(init.Offset)
		if t != nil && init.Offset < to {
			o.poke(init.Offset, t, (&evaluator{memory: m}).value(init.Value), ir.Bytes)
		}
	}
}

// leastWindow is the number of bytes by which a window grows at first.
const leastWindow = 256

// widen makes the window cover the bytes between two offsets, which lie within o.
func (m *memory) widen(o *object, from, to int64) bool {
	was, until := o.window()
	switch {
	case from >= to || was <= from && to <= until:
		return true
	case o.draws:
		return m.trial.widen(m, o, from, to)
	case was == until:
		return m.setWindow(o, from-leastWindow, to+leastWindow)
	}
	more := until - was
	if from < was {
		was = min(from, was-more)
	}
	if to > until {
		until = max(to, until+more)
	}
	return m.setWindow(o, was, until)
}

// setWindow gives o a window that covers the old one. It is cut to o's size, and rounded to whole elements.
func (m *memory) setWindow(o *object, from, to int64) bool {
	unit := int64(8)
	if o.elem != nil {
		unit = sizeOf(o.elem)
	}
	from = max(roundDown(from, unit), o.start)
	to = min(-roundDown(-to, unit), o.end)
	if more := cellsFor(to-from) - o.charged; more > 0 {
		o.charged += more
		if !m.reserve(more) {
			return false
		}
	}
	was, _ := o.window()
	kept := int64(len(o.data))
	if kept == 0 {
		was = from
	}
	o.data = extend(o.data, was-from, to-from)
	o.tags = extend(o.tags, was-from, to-from)
	o.base = o.origin + uint64(from)
	m.blankTags(o, o.tags[:was-from])
	m.blankTags(o, o.tags[was-from+kept:])
	return true
}

func roundDown(n, unit int64) int64 { return n - (n%unit+unit)%unit }

// extend returns b with so many zeros before it, and others after it up to a length.
func extend(b []byte, before, length int64) []byte {
	if before == 0 {
		return append(b, make([]byte, length-int64(len(b)))...)
	}
	made := make([]byte, length)
	copy(made[before:], b)
	return made
}

// blankTags sets the tags of elements that are new in a window.
func (m *memory) blankTags(o *object, tags []byte) {
	if len(tags) == 0 || o.fixed == 0 && o.blank == 0 {
		return
	}
	done := 1
	if o.fixed != 0 {
		done = copy(tags, m.layoutOf(o.elem).tags)
	}
	for i := range tags[:done] {
		tags[i] |= o.blank
	}
	for done < len(tags) {
		done += copy(tags[done:], tags[:done])
	}
}
