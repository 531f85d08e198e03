package interp

import (
	"slices"

	"transcheck/ir"
)

// An Input is the arguments of one function and the values that it reads.
type Input struct {
	Func  *ir.Signature
	Args  []Arg // by parameter
	Cells []Cell
	Read  []Value
	// Stubs has a function without a body do nothing, and return a small number that depends on its name and on
	// the calls so far.
	Stubs bool
}

// An Arg is a scalar or an array, by the type of its parameter.
type Arg struct {
	Bits     uint64
	Extents  []int
	Elements []uint64 // row by row
}

// A Cell is what a pointer leads to: one variable, or the cells that one `new` gave.
type Cell struct {
	Type   *ir.Type // of each value
	Values []uint64
	Heap   bool // it is a result of `new`, so it may be freed
	Gone   bool // in a Result: it was freed, or its call has returned
}

// Clone returns a copy that shares nothing that may change.
func (in *Input) Clone() *Input {
	made := &Input{in.Func, slices.Clone(in.Args), slices.Clone(in.Cells), slices.Clone(in.Read), in.Stubs}
	for i, arg := range made.Args {
		made.Args[i].Elements = slices.Clone(arg.Elements)
	}
	for k, cell := range made.Cells {
		made.Cells[k].Values = slices.Clone(cell.Values)
	}
	return made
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
