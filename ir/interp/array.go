package interp

import (
	"slices"

	"transcheck/ir"
)

// This file has the plain arrays, into which no pointer leads. Each is a slice of values in Machine.arrays, whose
// first item stands for an array before its declaration.

// countElements returns the elements of an array with the extents in those registers, or more than any may have.
func (m *Machine) countElements(r []uint64, extents []int32) int {
	const tooMany = maxObject + 1
	count := 1
	for _, reg := range extents {
		extent := int(r[reg])
		if extent < 0 {
			m.fault("the extent %d is negative", extent)
			return 0
		}
		if extent > 0 && count > tooMany/extent {
			count = tooMany
		} else {
			count *= extent
		}
	}
	return count
}

// reserveArray reserves the cells of an array, and returns their number.
func (m *Machine) reserveArray(r []uint64, extents []int32) (int, bool) {
	count := min(m.countElements(r, extents), m.maxCells+1)
	return count, !m.stopped() && m.reserve(count)
}

// setArray gives an array variable its elements, which are reserved, and its extents.
func (m *Machine) setArray(r []uint64, reg int32, elements []uint64, extents []int32) {
	if last := len(m.spareArrays) - 1; last >= 0 {
		r[reg] = m.spareArrays[last]
		m.spareArrays = m.spareArrays[:last]
		m.arrays[r[reg]] = elements
	} else {
		r[reg] = uint64(len(m.arrays))
		m.arrays = append(m.arrays, elements)
	}
	setExtents(r, reg, extents)
}

func setExtents(r []uint64, reg int32, extents []int32) {
	for d, extent := range extents {
		r[int(reg)+1+d] = r[extent]
	}
}

func (m *Machine) releaseArray(index uint64) {
	if index != 0 {
		m.used -= len(m.arrays[index])
		m.arrays[index] = nil
		m.spareArrays = append(m.spareArrays, index)
	}
}

func (m *Machine) declareArray(r []uint64, reg int32, extents []int32) {
	m.releaseArray(r[reg])
	r[reg] = 0
	if count, ok := m.reserveArray(r, extents); ok {
		m.setArray(r, reg, make([]uint64, count), extents)
	}
}

// checkShape compares an array argument with its parameter's extents.
func (m *Machine) checkShape(f *frame, in *instr) {
	r, name := f.regs, f.fn.Params[in.c].Name
	switch {
	case len(m.frames) == 1 && f.fn.homes[in.c] == inMemory:
		m.limit(CannotTell, "an input cannot hold the array of structures "+name+"; pass a pointer")
	case len(m.frames) == 1:
		m.bindArray(f, in)
	case r[in.a] == 0:
		m.fault("the array passed for %s is used before its `var`", name)
	default:
		for d, reg := range f.fn.lists[in.b] {
			if given := r[int(in.a)+1+d]; given != r[reg] {
				m.fault("the array passed for %s has the extent %d, not %d", name, given, int64(r[reg]))
			}
		}
	}
}

// bindArray gives the first call a copy of an array of the input.
func (m *Machine) bindArray(f *frame, in *instr) {
	regs, arg, param := f.fn.lists[in.b], &m.input.Args[in.c], f.fn.Params[in.c]
	count, ok := m.reserveArray(f.regs, regs)
	if !ok {
		return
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
			m.fault("the array passed for %s has the extents %v, not %v", param.Name, arg.Extents, extents)
			return
		}
	}
	elements := slices.Clone(arg.Elements)
	if t := param.Type.Element(); t.Kind == ir.Pointer {
		for i, p := range elements {
			elements[i] = m.fromInput(t, p)
		}
	}
	m.setArray(f.regs, in.a, elements, regs)
	if m.result.Arrays == nil {
		m.result.Arrays = make([]Arg, len(f.fn.Params))
	}
	m.result.Arrays[in.c] = Arg{Extents: extents, Elements: elements}
}

func (m *Machine) subscriptFault(f *frame, in *instr, e *ir.Expr) {
	r, array := f.regs, e.Args[0]
	if r[f.fn.reg[array.Var.ID]] == 0 {
		m.undeclared(array.Var)
		return
	}
	index, extent := r[in.c], r[in.b]
	if in.op != opOffset {
		extent = r[in.b+1]
		if index < extent { // then it is the second subscript
			index, extent = r[in.d], r[in.b+2]
		}
	}
	m.outOfRange(array, index, extent, false)
}
