package interp

import (
	"context"
	"maps"
	"slices"

	"transcheck/ir"
)

// Nothing says how far a C function will follow a pointer, in either direction. So a trial run starts with empty
// cells, and grows each as the program comes to it. The cells that it ends with are the input: valid if the trial
// was, and so tight that another program which goes further faults.

// A trial is what such a run has found out.
type trial struct {
	options  Options
	drawn    map[int]*stretch // by cell
	pointers []uint64         // of the input, that the run has been given
	grew     bool             // it has drawn a value
	ends     map[int]uint64   // by cell that has proved to be a place in another, the pointer to that place
}

// A stretch is the values of a cell, from the element with some index on.
type stretch struct {
	first  int64
	values []uint64
}

// complete makes an elastic input fit the program, and returns the work that this took. What a stub changes depends
// on how long the cells are, so a run that has called one is tried again, as is one that has joined two cells.
func (m *Machine) complete(ctx context.Context, in *Input, options Options) (work int) {
	const mostTrials = 4
	mayVary := func(g *ir.Global) bool { return m.shared.mayVary(g, in.Func) }
	if !in.Elastic || options.Draw == nil {
		return 0
	}
	if isMain(in.Func) {
		makeArguments(in, options.Draw)
	}
	if len(in.Cells) == 0 && (options.Vary == nil || !slices.ContainsFunc(m.shared.prog.Globals, mayVary)) {
		return 0
	}
	if m.trialer == nil {
		m.trialer = newMachine(m.shared)
	}
	for k, cell := range in.Cells {
		if g, _ := m.shared.global(cell.Global); g != nil && !mayVary(g) {
			in.Cells[k].Values = nil
		}
	}
	options.KeepReads = true
	options.Observe = nil
	options.Event = func(Event) bool { return true }
	for range mostTrials {
		t := &trial{options: options, drawn: map[int]*stretch{}}
		result := m.trialer.run(ctx, in, options, t)
		t.settle(&result.memory)
		work += result.Steps + result.Allocated
		options.Vary = nil
		if t.ends == nil && (!t.grew || result.Calls == 0 || in.Seed == 0) {
			break
		}
	}
	return work
}

// vary reports whether a global that the run has come to takes its values from the input, and adds it if so.
func (t *trial) vary(m *memory, o *object) bool {
	in, g := m.input, o.global
	given := o.cell >= 0 && len(in.Cells[o.cell].Values) > 0
	if !given && (t.options.Vary == nil || !m.mayVary(g, in.Func) || !t.options.Vary(g)) {
		return false
	}
	if o.cell < 0 {
		o.cell = len(in.Cells)
		in.Cells = append(in.Cells, GlobalCell(g))
	}
	o.draws = true
	t.drawn[o.cell] = &stretch{values: slices.Clone(in.Cells[o.cell].Values)}
	return true
}

// GlobalCell returns the cell that is a global, without values.
func GlobalCell(g *ir.Global) Cell {
	cell := Cell{Type: CellType(g.Var.Type), Global: g.Var.Name}
	if t := g.Var.Type; t.Kind == ir.Array {
		cell.Rows = []int{}
		for _, extent := range t.Elem.Extents() {
			cell.Rows = append(cell.Rows, int(extent.Int()))
		}
	}
	return cell
}

// isUntouched reports whether o is a cell of which nothing is known yet. It may be nil.
func (m *memory) isUntouched(o *object) bool {
	return o != nil && o.draws && o.global == nil && o.start == o.end && len(m.input.Cells[o.cell].Values) == 0
}

// retype gives a cell of bytes the type as which the program first takes it. It was made for a pointer to void, say.
func (t *trial) retype(m *memory, p uint64, elem *ir.Type) {
	if o := m.objectOf(p); m.isUntouched(o) && o.elem == CellType(nil) {
		o.elem = elem
		m.input.Cells[o.cell].Type = elem
	}
}

// relate notes that the program orders or subtracts pointers into two cells. If one is untouched, the next trial has
// it as a place a little way into the other, as the end of a range is.
func (t *trial) relate(m *memory, p, q uint64) {
	const elements = 4
	first, end := m.objectOf(p), m.objectOf(q)
	if m.isUntouched(first) && (!m.isUntouched(end) || first.cell > end.cell) {
		first, end = end, first
	}
	if m.isUntouched(end) && first != nil && first.draws && !m.input.Restricts(first.cell) && !m.input.Restricts(end.cell) {
		t.ends = map[int]uint64{end.cell: PointerTo(first.cell) + uint64(elements*sizeOf(first.elem))}
	}
}

// grow makes an object hold the bytes between two offsets.
func (t *trial) grow(m *memory, o *object, from, to int64) bool {
	unit := sizeOf(o.elem)
	start, end := min(o.start, roundDown(from, unit)), max(o.end, -roundDown(-to, unit))
	if cellsFor(end-start)-o.charged > m.maxCells-m.used {
		return m.outOfMemory()
	}
	o.start, o.end = start, end
	return t.widen(m, o, start, end)
}

// widen gives values to all elements between the window of an object and two offsets.
func (t *trial) widen(m *memory, o *object, from, to int64) bool {
	const mostOfGlobal = 1 << 15 // scalars; the rest are zero
	if !m.cover(o, min(from, 0), to) {
		return false
	}
	if t.drawn[o.cell] == nil {
		t.drawn[o.cell] = &stretch{}
	}
	s, l := t.drawn[o.cell], m.layoutOf(o.elem)
	start, end := o.window()
	if first := start / l.size; first < s.first {
		before := t.elements(m, o.cell, first, s.first)
		m.fillCell(o, start, o.elem, before)
		*s = stretch{first, append(before, s.values...)}
		m.work(len(s.values))
	}
	next, last := s.first+int64(len(s.values)/len(l.types)), end/l.size
	if o.global != nil {
		last = min(last, int64(mostOfGlobal/len(l.types)+1))
	}
	after := t.elements(m, o.cell, next, last)
	m.fillCell(o, next*l.size, o.elem, after)
	s.values = append(s.values, after...)
	return !m.stopped()
}

// elements returns the scalars of a cell's elements between two indices. It draws those that the cell lacks.
func (t *trial) elements(m *memory, cell int, from, to int64) []uint64 {
	given := m.input.Cells[cell].Values
	types := m.layoutOf(m.input.Cells[cell].Type).types
	var values []uint64
	for element := from; element < to; element++ {
		for i, scalar := range types {
			if at := int(element)*len(types) + i; at >= 0 && at < len(given) {
				values = append(values, given[at])
			} else {
				values = append(values, t.options.Draw(scalar))
				t.grew = true
			}
		}
	}
	return values
}

// settle gives the input the cells that the run has needed, and no others.
func (t *trial) settle(m *memory) {
	in := m.input
	for i, v := range in.Func.Params { // the run may have stopped before it came to them
		if v.Type.Kind == ir.Pointer {
			t.pointers = append(t.pointers, in.Args[i].Bits)
		}
	}
	t.pointers = slices.AppendSeq(t.pointers, maps.Values(t.ends))
	t.reachPointers(m)
	shifts := make([]int64, len(in.Cells))
	for k := range in.Cells {
		switch cell, s := &in.Cells[k], t.drawn[k]; {
		case s != nil:
			cell.Values = s.values
			shifts[k] = -s.first * sizeOf(cell.Type)
		case cell.Global == "":
			cell.Values = nil
		}
	}
	used := make([]bool, len(in.Cells))
	m.eachPointer(func(p *uint64) {
		if k, offset := Target(*p); t.ends[k] != 0 {
			*p = t.ends[k] + uint64(offset)
		}
		k, _ := Target(*p)
		used[k] = true
	})
	numbers := make([]int, len(in.Cells))
	var kept []Cell
	for k, cell := range in.Cells {
		numbers[k] = len(kept)
		if used[k] || cell.Global != "" && len(cell.Values) > 0 {
			kept = append(kept, cell)
		}
	}
	in.Cells = kept
	m.eachPointer(func(p *uint64) {
		k, offset := Target(*p)
		*p = PointerTo(numbers[k]) + uint64(int64(offset)+shifts[k])
	})
}

// reachPointers grows the cells until each pointer of the input leads into its own or just past it.
func (t *trial) reachPointers(m *memory) {
	const farthest = 1 << 16       // bytes
	m.maxCells = m.used + farthest // a pointer to its own cell's end would have it grow for ever
	m.startCells()
	for i := 0; i < len(t.pointers); i++ { //nolint:intrange // growing adds pointers
		k, offset := Target(t.pointers[i])
		if t.pointers[i] == 0 || max(offset, -offset) > farthest {
			continue
		}
		if o := m.objectOf(m.cells[k]); o != nil && o.draws && o.global == nil {
			t.grow(m, o, int64(offset), int64(offset))
		}
	}
}
