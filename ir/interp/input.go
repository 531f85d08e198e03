package interp

import (
	"slices"

	"transcheck/ir"
)

// An Input is the arguments of one function, the memory that it starts with, and the values that it reads.
type Input struct {
	Func  *ir.Signature
	Args  []Arg // by parameter
	Cells []Cell
	Read  []Value
	// Stubs makes an [Event] of each call to an outside or unmodelled function, which then returns a small number.
	Stubs bool
	// Seed, if not 0, has stubs also change memory that they can reach and return pointers. Some make malloc fail.
	Seed uint64
	// Answers overrule some choices of the furnishing stubs. Of two for one place, the later counts.
	Answers []Answer
	// ExitAt, if not 0, makes the first call of such a stub from that number on end the program, unless it is pure.
	ExitAt   int
	Schedule Schedule
	// Shared says that the input is for two versions of a program, which do not have the same names. Its JSON then
	// gives the arguments by position, and may name globals that a version lacks.
	Shared bool
	// Elastic says that the lengths of the cells are a guess. A run with Options.Draw makes them just as long as it
	// needs. It is no part of the JSON.
	Elastic bool
}

// An Arg is a scalar, an array or a structure, by the type of its parameter.
type Arg struct {
	Bits     uint64
	Extents  []int
	Elements []uint64 // the scalars of an array, row by row, or of a structure
}

// A Cell is an object that a pointer can lead to: a variable, allocated storage, a global or a function.
type Cell struct {
	Type   *ir.Type // of each element: a scalar or a structure
	Values []uint64 // the scalars of the elements, in the order of [ir.Type.Scalars]
	Heap   bool     // it is allocated, so it may be freed, and a store may give it another type
	// Global, if not empty, names the global that the cell is. Without Values that has its initial value, as has
	// each global without a cell. Otherwise what follows the Values is zero.
	Global string
	Func   string // if not empty, the cell is that function
	Rows   []int  // the extents of an element that was written as a list; only for showing the cell

	Gone  bool   // in a Result: it was freed, or its call has returned
	Unset []bool // in a Result, by value; nil if all are set
}

// Clone returns a copy that shares nothing that may change.
func (in *Input) Clone() *Input {
	made := *in
	made.Args = slices.Clone(in.Args)
	made.Cells = slices.Clone(in.Cells)
	made.Read = slices.Clone(in.Read)
	made.Answers = slices.Clone(in.Answers)
	for i, arg := range made.Args {
		made.Args[i].Elements = slices.Clone(arg.Elements)
	}
	for k, cell := range made.Cells {
		made.Cells[k].Values = slices.Clone(cell.Values)
	}
	return &made
}

// Restricts reports whether a restrict parameter leads into a cell.
func (in *Input) Restricts(cell int) bool {
	return slices.ContainsFunc(in.Func.Params, func(v *ir.Var) bool {
		k, _ := Target(in.Args[v.ID].Bits)
		return v.Restrict && k == cell
	})
}

// eachPointer visits the pointers of the input that are not nil.
func (m *memory) eachPointer(visit func(p *uint64)) {
	in := m.input
	among := func(elem *ir.Type, values []uint64) {
		if len(values) == 0 {
			return
		}
		types := m.layoutOf(elem).types
		for i := range values {
			if types[i%len(types)].Kind == ir.Pointer && values[i] != 0 {
				visit(&values[i])
			}
		}
	}
	for i, v := range in.Func.Params {
		if v.Type.Kind == ir.Pointer && in.Args[i].Bits != 0 {
			visit(&in.Args[i].Bits)
		}
		among(v.Type.Element(), in.Args[i].Elements)
	}
	for _, cell := range in.Cells {
		among(cell.Type, cell.Values)
	}
}

// bind starts a run: it makes the cells of the input, and passes the arguments other than arrays.
func (m *Machine) bind() bool {
	m.startCells()
	for k, cell := range m.input.Cells[:len(m.cells)] {
		if o := m.objectOf(m.cells[k]); o != nil && m.takesValues(o) {
			m.fillCell(o, 0, cell.Type, cell.Values)
		}
	}
	f := m.current()
	for i, v := range f.fn.Params {
		switch arg, reg := m.input.Args[i], f.fn.reg[v.ID]; v.Type.Kind {
		case ir.Array:
		case ir.Struct:
			if o := m.newVariable(v.Name, v.Type, sizeOf(v.Type), 0); o != nil {
				m.fillCell(o, 0, CellType(v.Type), arg.Elements)
				f.regs[reg] = o.origin
			}
		default:
			f.regs[reg] = m.fromInput(v.Type, arg.Bits)
			m.fit(v.Ref, arg.Bits, v.Type)
		}
	}
	if m.input.Elastic && isMain(m.input.Func) {
		m.checkArguments()
	}
	return !m.stopped()
}

// takesValues reports whether the object of a cell starts with the cell's values.
func (m *memory) takesValues(o *object) bool {
	if g := o.global; g != nil {
		return !g.Const || g.Linkage == ir.Imported
	}
	return !o.draws
}

// startCells makes the objects of those cells of the input that have none yet.
func (m *memory) startCells() {
	for k := len(m.cells); k < len(m.input.Cells); k++ {
		m.cells = append(m.cells, 0)
		m.cells[k] = m.startCell(k)
	}
}

func (m *memory) startCell(k int) uint64 {
	cell := m.input.Cells[k]
	if cell.Func != "" {
		return m.symbolPointer(cell.Func, function(m.prog, cell.Func))
	}
	l := m.layoutOf(cell.Type)
	size := int64((len(cell.Values)+len(l.types)-1)/len(l.types)) * l.size
	if index, found := m.globals[cell.Global]; found {
		o := m.objects[firstGlobalSlot+index]
		if o == nothing {
			o = m.startGlobal(index, k)
		}
		if o.endUnknown {
			o.end = max(o.end, size)
		}
		return o.origin
	}
	o := m.newObject(cell.Type, size, 0)
	if o == nil {
		return 0
	}
	o.cell = k
	if !cell.Heap {
		o.declare(cell.Global)
	}
	if m.trial != nil && cell.Global == "" {
		o.end = 0
		o.draws = true
		return o.origin
	}
	o.charged = len(cell.Values)
	m.reserve(o.charged)
	return o.origin
}

// fillCell stores the scalars of elements of the input, from an offset on, as far as the object goes.
// Allocated storage keeps no class, as if it had been filled by memcpy.
func (m *memory) fillCell(o *object, start int64, elem *ir.Type, values []uint64) {
	if len(values) == 0 {
		return
	}
	l := m.layoutOf(elem)
	last, t := l.scalar(len(values) - 1)
	if m.stopped() || !m.cover(o, start, min(start+last+sizeOf(t), o.end)) {
		return
	}
	for i, bits := range values {
		if offset, t := l.scalar(i); start+offset+sizeOf(t) <= o.end {
			o.poke(start+offset, t, m.fromInput(t, bits), ir.Bytes)
		}
	}
}

// cover is like widen, but goes no further than it must, and draws nothing.
func (m *memory) cover(o *object, from, to int64) bool {
	was, until := o.window()
	return was <= from && to <= until || m.setWindow(o, min(from, was), max(to, until))
}

// fromInput returns a scalar of the input as the run has it.
func (m *memory) fromInput(t *ir.Type, bits uint64) uint64 {
	if t.Kind != ir.Pointer || bits == 0 {
		return bits
	}
	m.startCells()
	k, offset := Target(bits)
	if m.trial != nil {
		m.trial.pointers = append(m.trial.pointers, bits)
	}
	return m.cells[k] + uint64(offset)
}
