package interp

import (
	"fmt"

	"transcheck/ir"
)

// fault ends the run. Like limit, it returns false, which its callers pass on.
func (m *Machine) fault(format string, args ...any) bool {
	m.result.Status, m.result.Cause = Fault, fmt.Sprintf(format, args...)
	return false
}

func (m *Machine) limit(bound Bound, cause string) bool {
	m.result.Status, m.result.Bound, m.result.Cause = Limit, bound, cause
	return false
}

func (m *Machine) subscriptFault(f *frame, in *instr) bool {
	var array *ir.Var
	for _, v := range f.fn.arrays {
		if f.fn.reg[v.ID] <= in.b {
			array = v
		}
	}
	r := f.regs
	if r[f.fn.reg[array.ID]] == 0 {
		return m.fault("the array %s is used before its `var`", array.Name)
	}
	index, extent := r[in.c], r[in.b]
	if in.op != opOffset {
		extent = r[in.b+1]
		if index < extent { // then it is the second subscript
			index, extent = r[in.d], r[in.b+2]
		}
	}
	return m.fault("the subscript %d of %s is out of range: the extent is %d", int64(index), array.Name, extent)
}

func (m *Machine) pointerFault(p uint64) bool {
	switch b := m.liveBlock(p); {
	case p == 0:
		return m.fault("the pointer is nil")
	case b == nil:
		return m.fault("the pointer's cell was freed, or belongs to a call that has returned")
	default:
		return m.fault("the pointer is outside its cells: it is at %d of %d", int32(p), len(b.cells))
	}
}
