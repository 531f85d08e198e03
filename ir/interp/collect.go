package interp

import (
	"slices"

	"transcheck/ir"
)

// collect fills in Result.Cells, and renames the pointers of the outcome to refer to it.
func (r *Result) collect() {
	m := &r.memory
	if len(m.cells) < len(m.input.Cells) {
		return
	}
	for k, p := range m.cells {
		r.addCell(m.input.Cells[k].Type, p)
		r.Cells[k].Rows = m.input.Cells[k].Rows
	}
	for i, array := range r.Arrays {
		if t := m.input.Func.Params[i].Type.Element(); t.Kind == ir.Pointer {
			for at, p := range array.Elements {
				array.Elements[at] = r.rename(t.Elem, p)
			}
		}
	}
	switch t := r.Value.Type; {
	case t != nil && t.Kind == ir.Pointer:
		r.Value.Bits = r.rename(t.Elem, r.Value.Bits)
	case t != nil && t.Kind == ir.Struct:
		r.Value.Bits = r.rename(t, r.Value.Bits)
	}
	for _, o := range m.objects[firstGlobalSlot:][:len(m.prog.Globals)] {
		if o != nothing && !o.readOnly && !isStream(o.global) && len(o.data) > 0 {
			r.rename(o.elem, o.origin)
		}
	}
	for k := 0; k < len(r.Cells); k++ { //nolint:intrange // renaming adds cells
		r.fillCell(k)
	}
}

// identityOf returns the pointer to the start of an object, or to a function.
func identityOf(p uint64) uint64 {
	if slotOf(p) == symbolSlot {
		return p
	}
	return originOf(p)
}

// rename returns a pointer of the run as a pointer to a cell, which it adds if it is new.
func (r *Result) rename(elem *ir.Type, p uint64) uint64 {
	if p == 0 {
		return 0
	}
	origin := identityOf(p)
	if _, known := r.numbers[origin]; !known {
		r.addCell(CellType(elem), origin)
	}
	return PointerTo(r.numbers[origin]) + p - origin
}

// original undoes rename.
func (r *Result) original(p uint64) uint64 {
	if p == 0 {
		return 0
	}
	k, offset := Target(p)
	return r.origins[k] + uint64(offset)
}

// addCell adds a cell without its values. It has elements of type t, unless its object knows better.
func (r *Result) addCell(t *ir.Type, origin uint64) {
	cell := Cell{Type: t}
	switch o, symbol := r.memory.objectOf(origin), r.memory.symbolAt(origin); {
	case symbol != nil:
		cell.Func = symbol.name
	case o == nil:
		cell.Gone = true
	case o.global != nil:
		cell = GlobalCell(o.global)
	case o.elem != nil:
		cell = Cell{Type: o.elem, Heap: o.heap}
		if o.cell >= 0 {
			cell.Global = o.name
		}
	default:
		cell.Heap = true
	}
	if r.numbers == nil {
		r.numbers = map[uint64]int{}
	}
	r.numbers[origin] = len(r.Cells)
	r.origins = append(r.origins, origin)
	r.Cells = append(r.Cells, cell)
}

func (r *Result) fillCell(k int) {
	m, elem := &r.memory, r.Cells[k].Type
	o := m.objectOf(r.origins[k])
	if o == nil || o.readOnly {
		return
	}
	values, unset := m.valuesOf(o, elem)
	l := m.layoutOf(elem)
	if slices.ContainsFunc(l.types, func(t *ir.Type) bool { return t.Kind == ir.Pointer }) {
		for i, bits := range values {
			if _, t := l.scalar(i); t.Kind == ir.Pointer {
				values[i] = r.rename(t.Elem, bits)
			}
		}
	}
	r.Cells[k].Values = values
	r.Cells[k].Unset = unset
}

// valuesOf returns the scalars that an object holds as elements of a type, and which of them are unset, if any.
// Of a large object that is not paid for, it stops where the window does.
func (m *memory) valuesOf(o *object, elem *ir.Type) (values []uint64, unset []bool) {
	const small, mostBeforeWindow = 1 << 12, 1 << 20 // bytes
	from, end := o.window()
	if from > mostBeforeWindow {
		end = 0
	}
	if sizeOf(elem) > o.end {
		return nil, nil
	}
	l := m.layoutOf(elem)
	values = make([]uint64, l.count(min(o.end, max(end, small, 8*int64(o.charged)))))
	for i := range values {
		offset, t := l.scalar(i)
		bits, tags := o.peek(offset, sizeOf(t))
		values[i] = decode(t, bits)
		if tags&(tagUnset*eachByte) != 0 {
			if unset == nil {
				unset = make([]bool, len(values))
			}
			unset[i] = true
		}
	}
	return values, unset
}
