package interp

import (
	"fmt"

	"transcheck/ir"
)

// callOpaque calls a function that has no body.
func (m *Machine) callOpaque(f *frame, in *instr) bool {
	call, regs := f.fn.Nodes[in.node].Src, f.fn.lists[in.b]
	var result Value
	switch callee := call.Callee; {
	case callee.Pure != nil:
		args := make([]float64, len(regs))
		for i, reg := range regs {
			v, _ := Value{call.Args[i].Type, f.regs[reg]}.As(ir.FloatType)
			args[i] = v.Float()
		}
		result = Float(callee.Pure(args))
	case m.input.Stubs:
		m.hashCall(f, call, regs)
		result = Int(int64(m.result.Calls >> 62))
	default:
		return m.limit(NoBody, fmt.Sprintf("cannot run %s: %s", callee.Name, callee.Opaque))
	}
	if in.a != noRegister {
		f.regs[in.a] = 0
		if call.Type.Kind != ir.Pointer {
			f.regs[in.a], _ = convert(result.Type, call.Type, result.Bits)
		}
	}
	f.pc++
	return true
}

// hashCall adds a call of a stub to Result.Calls and Result.Passed.
func (m *Machine) hashCall(f *frame, call *ir.Expr, regs []int32) {
	const mostElements = 64
	result := m.result
	for _, letter := range call.Callee.Name {
		result.Calls = mix(result.Calls, Int(int64(letter)))
	}
	for _, arg := range call.Args {
		switch t, bits := arg.Type, f.regs[regs[0]]; t.Kind {
		case ir.Array:
			cells := m.blocks[bits].cells
			for _, cell := range cells[:min(len(cells), mostElements)] {
				result.Passed = mix(result.Passed, Value{t.Element(), cell})
			}
		case ir.Pointer:
			if cell := cellAt(m.blocks, bits); cell != nil {
				result.Passed = mix(result.Passed, Value{t.Elem, *cell})
			}
		default:
			result.Calls = mix(result.Calls, Value{t, bits})
		}
		regs = regs[1+rank(arg.Type):]
	}
}

// mix adds a value to a hash. All NaNs count as one value, and so do all pointers, whose bits no program can see.
func mix(hash uint64, v Value) uint64 {
	if v.Type.Kind == ir.Pointer || v.Type.IsFloat() && v.Float() != v.Float() {
		v.Bits = 1
	}
	hash = (hash ^ v.Bits ^ v.Bits>>32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29 | 1
}
