package interp

import "transcheck/ir"

// runOnMemory executes an instruction for memory, which was compiled from e.
func (m *Machine) runOnMemory(f *frame, in *instr, e *ir.Expr) {
	switch r := f.regs; in.op {
	case opExpose:
		r[in.a] = r[in.b]
		if r[in.b] != 0 {
			m.addresses = max(m.addresses, AddressUse(in.c))
		}
	case opRetype:
		r[in.a] = r[in.b]
		m.trial.retype(m.memory, r[in.b], CellType(e.Type.Elem))
	case opMake:
		m.makeVariable(r, in.a, f.fn.Vars[in.c], int(in.c) < len(f.fn.Params))
	case opRemake:
		m.remakeVariable(r, in.a, f.fn.Vars[in.c], f.fn.lists[in.b], e.IsUnset())
	case opRestrict:
		m.result.RestrictShared = m.result.RestrictShared || m.sharesRestricted(f)
	case opNew:
		r[in.a] = m.allocate(r, CellType(e.Type.Elem), f.fn.lists[in.b])
	case opFree:
		m.free(r[in.a], "`new`")
	default:
		if m.checkArray(f, in, e) {
			m.accessPlace(r, in, e)
			m.blamePlace(e)
		}
	}
}

// checkArray checks that the array in which a place lies has been declared, and the subscript that in bounds.
func (m *Machine) checkArray(f *frame, in *instr, e *ir.Expr) bool {
	if e.Op == ir.OpAddr {
		e = e.Args[0]
	}
	r := f.regs
	if v := e.Root(); v != nil && v.Type.Kind == ir.Array && r[f.fn.reg[v.ID]] == 0 {
		m.undeclared(v)
	} else if in.op == opBound || (in.op.isLoad() || in.op.isStore()) && in.mode&boundedSubscript != 0 && r[in.c] >= r[in.d] {
		m.outOfRange(e.Args[0], r[in.c], r[in.d], in.mode&unsignedSubscript != 0)
	}
	return !m.stopped()
}

func (m *Machine) accessPlace(r []uint64, in *instr, e *ir.Expr) {
	unsigned := in.mode&unsignedSubscript != 0
	switch in.op {
	case opLoadByte, opLoadQuarter, opLoadHalf, opLoadWord:
		r[in.a] = m.load(m.element(r[in.b], r[in.c], 1<<in.shift, unsigned), e.Type)
	case opStoreByte, opStoreQuarter, opStoreHalf, opStoreWord:
		m.store(m.element(r[in.b], r[in.c], 1<<in.shift, unsigned), e.Type, r[in.a])
	case opElement:
		if e.Op.IsArithmetic() {
			r[in.a] = m.move(r[in.b], r[in.c], r[in.d])
		} else {
			r[in.a] = m.element(r[in.b], r[in.c], r[in.d], unsigned)
		}
	case opRow:
		r[in.a] = m.element(r[in.b], r[in.c], m.scale(r[in.d], 1<<in.shift), unsigned)
	case opScale:
		r[in.a] = m.scale(r[in.b], r[in.c])
	case opAddress:
		if in.c == noRegister || r[in.b] != r[in.c] {
			m.checkAddress(r[in.b], e.Type.Elem)
		}
		r[in.a] = r[in.b]
	case opRelated:
		m.related(r[in.b], r[in.c])
	case opDifference:
		r[in.a] = m.difference(r[in.b], r[in.c], r[in.d])
	case opCopy:
		m.copyApart(r[in.a], r[in.b], int64(r[in.d]))
	case opTake:
		m.copyBytes(r[in.a], r[in.b], int64(r[in.d]))
		m.releasePointer(r[in.b])
	case opReturnCopy:
		r[in.a] = m.copyOf("the result", e.Type, r[in.b])
	}
}

// blamePlace names the expression at which the run has stopped. The causes for `*p` say "the pointer" themselves.
func (m *Machine) blamePlace(e *ir.Expr) {
	if m.stopped() && (e.Op != ir.OpDeref || m.subscriptsPointers()) {
		m.blame(e.String())
	}
}

func (m *memory) releasePointer(p uint64) {
	if o := m.objectOf(p); o != nil {
		m.release(o)
	}
}

// copyOf returns a new structure with the bytes that p leads to.
func (m *memory) copyOf(name string, t *ir.Type, p uint64) uint64 {
	o := m.newVariable(name, t, sizeOf(t), 0)
	if o == nil {
		return 0
	}
	m.copyBytes(o.origin, p, o.end)
	return o.origin
}

// makeVariable moves a scalar or a structure to memory, as its call starts. A parameter's register has its argument.
func (m *Machine) makeVariable(r []uint64, reg int32, v *ir.Var, isParameter bool) {
	if isParameter && v.Type.Kind == ir.Struct {
		r[reg] = m.copyOf(v.Name, v.Type, r[reg])
		if m.stopped() {
			m.blame("the argument for " + v.Name)
		}
		return
	}
	o := m.newVariable(v.Name, v.Type, sizeOf(v.Type), 0)
	if o == nil {
		return
	}
	if v.Type.IsScalar() && m.setWindow(o, 0, o.end) {
		o.poke(0, v.Type, r[reg], ir.Bytes)
	}
	r[reg] = o.origin
}

// remakeVariable executes the `var` of a variable in memory.
func (m *Machine) remakeVariable(r []uint64, reg int32, v *ir.Var, extents []int32, unset bool) {
	each := sizeOf(v.Type.Element())
	if !unset && v.Type.Kind != ir.Array {
		m.clearBytes(r[reg], each)
		return
	}
	m.releasePointer(r[reg])
	r[reg] = 0
	var blank byte
	if unset {
		blank = tagUnset
	}
	size := m.scale(uint64(m.countElements(r, extents)), uint64(each))
	if o := m.newVariable(v.Name, v.Type, int64(size), blank); o != nil {
		r[reg] = o.origin
		setExtents(r, reg, extents)
	}
}

// allocate executes a `new`.
func (m *Machine) allocate(r []uint64, elem *ir.Type, extents []int32) uint64 {
	count, ok := m.reserveArray(r, extents)
	if !ok {
		return 0
	}
	o := m.newObject(elem, int64(m.scale(uint64(count), uint64(sizeOf(elem)))), 0)
	if o == nil {
		return 0
	}
	o.charged = count
	return o.origin
}

// sharesRestricted reports whether a restrict parameter of a call that is starting leads into the same object as
// another parameter, or into a global that the function names.
func (m *Machine) sharesRestricted(f *frame) bool {
	for _, restricted := range f.fn.Params {
		p := f.regs[f.fn.reg[restricted.ID]]
		if !restricted.Restrict || p == 0 {
			continue
		}
		for _, v := range f.fn.Vars {
			isPointer := v.Global != nil && !v.Global.Const || int(v.ID) < len(f.fn.Params) && v.Type.Kind == ir.Pointer
			if isPointer && v != restricted && sameObject(p, f.regs[f.fn.reg[v.ID]]) {
				return true
			}
		}
	}
	return false
}
