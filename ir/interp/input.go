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
	// Elastic says that the lengths of the cells are a guess. A run with Options.Draw makes them just as long as it
	// needs. It means nothing to any other run, and is no part of the JSON.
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
	for i, arg := range made.Args {
		made.Args[i].Elements = slices.Clone(arg.Elements)
	}
	for k, cell := range made.Cells {
		made.Cells[k].Values = slices.Clone(cell.Values)
	}
	return &made
}

// bindScalars starts a run. Cell k of the input takes slot k+1, so the input's pointers need no translation.
func (m *Machine) bindScalars() bool {
	for _, cell := range m.input.Cells {
		if !m.reserve(len(cell.Values)) {
			return false
		}
		if _, ok := m.newBlock(slices.Clone(cell.Values), cell.Heap); !ok {
			return m.outOfMemory()
		}
	}
	f := m.current()
	for i, v := range f.fn.Params {
		if v.Type.Kind != ir.Array {
			f.regs[f.fn.reg[v.ID]] = m.input.Args[i].Bits
		}
	}
	return true
}

// checkShape compares an array argument with its parameter's extents.
func (m *Machine) checkShape(f *frame, in *instr) bool {
	r, name := f.regs, f.fn.Params[in.c].Name
	if len(m.frames) == 1 {
		return m.bindArray(f, in)
	}
	if r[in.a] == 0 {
		return m.fault("the array passed for %s is used before its `var`", name)
	}
	for d, reg := range f.fn.lists[in.b] {
		if given := r[int(in.a)+1+d]; given != r[reg] {
			return m.fault("the array passed for %s has the extent %d, not %d", name, given, int64(r[reg]))
		}
	}
	return true
}

// bindArray gives the first call a copy of an array of the input.
func (m *Machine) bindArray(f *frame, in *instr) bool {
	regs, arg := f.fn.lists[in.b], &m.input.Args[in.c]
	count, ok := m.reserveArray(f.regs, regs)
	if !ok {
		return false
	}
	extents := make([]int, len(regs))
	for d, reg := range regs {
		extents[d] = int(f.regs[reg])
	}
	if !slices.Equal(extents, arg.Extents) || len(arg.Elements) != count {
		switch {
		case m.options.Fill != nil:
			*arg = Arg{Extents: extents, Elements: m.options.Fill(int(in.c), extents, count)}
		case count > 0 || len(arg.Elements) > 0: // an empty array cannot show all its extents
			return m.fault("the array passed for %s has the extents %v, not %v", f.fn.Params[in.c].Name, arg.Extents, extents)
		}
	}
	cells := slices.Clone(arg.Elements)
	p, ok := m.newBlock(cells, false)
	if !ok {
		return m.outOfMemory()
	}
	setArray(f.regs, in.a, p, regs)
	if m.result.Arrays == nil {
		m.result.Arrays = make([]Arg, len(f.fn.Params))
	}
	m.result.Arrays[in.c] = Arg{Extents: extents, Elements: cells}
	return true
}
