package interp

import "slices"

// A pointer is a block's id in its high word and a signed offset in its low word. An id's low bits are the block's
// slot in Machine.blocks, and its high bits count how often that slot was reused. So a dangling pointer never equals
// a newer one.
const (
	slotBits = 22
	slotMask = 1<<slotBits - 1
)

// A block is an array, a result of `new`, a cell of the input, or a variable whose address was taken.
// Slot 0 has no cells: it stands for nil, and for an array before its declaration.
type block struct {
	cells []uint64
	id    uint32
	live  bool
	heap  bool // it may be freed
}

func slotOf(p uint64) uint64 { return p >> 32 & slotMask }

// cellAt returns the cell that p points to, or nil.
func cellAt(blocks []block, p uint64) *uint64 {
	if b, at := &blocks[slotOf(p)], uint64(uint32(p)); b.id == uint32(p>>32) && at < uint64(len(b.cells)) {
		return &b.cells[at]
	}
	return nil
}

// liveBlock returns the block of p, whatever its offset, or nil if p is nil or dangles.
func (m *Machine) liveBlock(p uint64) *block {
	if b := &m.blocks[slotOf(p)]; b.live && b.id == uint32(p>>32) {
		return b
	}
	return nil
}

// newBlock makes a block of cells that are already reserved, and returns the pointer to its start.
func (m *Machine) newBlock(cells []uint64, heap bool) (uint64, bool) {
	slot := uint32(len(m.blocks))
	switch last := len(m.freeSlots) - 1; {
	case last >= 0:
		slot, m.freeSlots = m.freeSlots[last], m.freeSlots[:last]
	case slot > slotMask:
		return 0, false
	default:
		m.blocks = append(m.blocks, block{id: slot})
	}
	b := &m.blocks[slot]
	*b = block{cells: cells, id: b.id, live: true, heap: heap}
	return uint64(b.id) << 32, true
}

// release ends a block. Its slot is retired when the count in its id would overflow.
func (m *Machine) release(slot uint64) {
	b := &m.blocks[slot]
	m.used -= len(b.cells)
	*b = block{id: b.id}
	if next := b.id + 1<<slotBits; next > b.id {
		b.id = next
		m.freeSlots = append(m.freeSlots, uint32(slot))
	}
}

// reserve accounts for more cells. Clearing them takes time that no step counts, so their total is bounded too.
func (m *Machine) reserve(cells int) bool {
	const cellsPerStep = 64
	m.used += cells
	m.result.Allocated += cells
	if m.used > m.options.Cells || (m.result.Allocated-m.options.Cells)/cellsPerStep > m.options.Steps {
		return m.outOfMemory()
	}
	return true
}

func (m *Machine) outOfMemory() bool {
	return m.limit(OutOfMemory, "the run needs more memory than it may have")
}

// reserveArray reserves the cells of an array with the extents in those registers, and returns their number.
func (m *Machine) reserveArray(r []uint64, extents []int32) (int, bool) {
	cells, most := 1, m.options.Cells+1
	for _, reg := range extents {
		extent := int(r[reg])
		if extent < 0 {
			return 0, m.fault("the extent %d is negative", extent)
		}
		cells = min(cells*min(extent, most), most)
	}
	return cells, m.reserve(cells)
}

func (m *Machine) allocate(r []uint64, extents []int32, heap bool) (uint64, bool) {
	cells, ok := m.reserveArray(r, extents)
	if !ok {
		return 0, false
	}
	p, ok := m.newBlock(make([]uint64, cells), heap)
	return p, ok || m.outOfMemory()
}

// A local is a block that ends when the call that made it returns.
type local struct {
	reg     int32 // of the array, or of the variable that it points to
	pointer uint64
}

// localAt returns the block that the call has made for a register, or nil.
func (m *Machine) localAt(f *frame, reg int32) *local {
	mine := m.locals[f.locals:]
	if at := slices.IndexFunc(mine, func(o local) bool { return o.reg == reg }); at >= 0 {
		return &mine[at]
	}
	return nil
}

// address returns the pointer to a register. Frames never move, so the block's one cell is the register itself.
func (m *Machine) address(f *frame, reg int32) (uint64, bool) {
	if o := m.localAt(f, reg); o != nil {
		return o.pointer, true
	}
	p, ok := m.newBlock(f.regs[reg:reg+1], false)
	if ok {
		m.used++
		m.locals = append(m.locals, local{reg, p})
	}
	return p, ok
}

func (m *Machine) declare(f *frame, reg int32, extents []int32) bool {
	o := m.localAt(f, reg)
	if o != nil {
		m.release(slotOf(o.pointer))
	} else {
		m.locals = append(m.locals, local{reg: reg})
		o = &m.locals[len(m.locals)-1]
	}
	var ok bool
	o.pointer, ok = m.allocate(f.regs, extents, false)
	if ok {
		setArray(f.regs, reg, o.pointer, extents)
	}
	return ok
}

func setArray(r []uint64, reg int32, p uint64, extents []int32) {
	r[reg] = slotOf(p)
	for d, extent := range extents {
		r[int(reg)+1+d] = r[extent]
	}
}

func (m *Machine) free(p uint64) bool {
	switch b := m.liveBlock(p); {
	case p == 0:
		return m.fault("free of nil")
	case b == nil:
		return m.fault("free of a pointer whose cells are already gone")
	case !b.heap || uint32(p) != 0:
		return m.fault("free of a pointer that `new` did not give")
	}
	m.release(slotOf(p))
	return true
}
