package interp

import "transcheck/ir"

// An opcode is the form of an instruction. Operands a to d are registers unless noted; a is the destination.
type opcode uint8

const (
	opNop opcode = iota
	opMove
	opJump // to the instruction a

	// These jump to the instruction a if b and c compare so, as signed integers.
	opIfLt
	opIfLe
	opIfEq
	opIfNe

	opAdd // of ints, which may overflow
	opSub
	opMul
	opAddSized // of signed sized integers; d is 64 less their width
	opSubSized
	opMulSized
	opDiv // of any signed integers
	opRem
	opMin
	opMax
	opLess
	opEqual
	opAddFloat
	opSubFloat
	opMulFloat
	opDivFloat
	opLessFloat
	opOperate // any operator, by way of operate; d is the kind of the result

	opLoad1  // a := b[c], where c may be an offset into an array of any rank
	opLoad2  // a := b[c][d]
	opStore1 // b[c] := a
	opStore2 // b[c][d] := a
	opOffset // a := d * extent + c, where the extent is in the register b
	opLoad   // a := *b
	opStore  // *b := a

	opAddress // a := &b
	opNew     // b is an index into lists, for the extents
	opDeclare // likewise
	opShape   // checks the parameter a against the extents in the list b; c is its position
	opFree
	opRead
	opWrite
	opCall // b is an index into lists, for the arguments; a is -1 if the result is dropped
	opReturn
)

// An instr takes 32 bytes, so two share a cache line.
type instr struct {
	op         opcode
	steps      uint8 // 1 in the first instruction of a node that counts as a step
	operator   ir.Op
	kind       ir.Kind // of the operands of opOperate
	node       int32
	a, b, c, d int32
	count      uint64 // of executions, over all runs
}

// A function is the code for one graph. A scalar has one register; an array has one for its block and then one
// for each extent. The parameters come first.
type function struct {
	*ir.Func
	code     []instr
	reg      []int32   // by variable
	start    []int32   // by node, its first instruction
	elseJump []int32   // by node, the instruction that takes its else edge
	init     []uint64  // a new frame: the constants, and zero elsewhere
	lists    [][]int32 // the registers of instructions that take any number
	arrays   []*ir.Var
	result   int32
}

// Count returns how often the runs of m have come to a node of f.
func (m *Machine) Count(f *ir.Func, n *ir.Node) uint64 {
	fn := m.funcs[f.Index]
	if fn == nil {
		return 0
	}
	return fn.code[fn.start[n.ID]].count
}

// EdgeCount returns how often the runs of m have followed the edge in a slot of n.Succ.
// For a node other than a condition, that includes the times when the run ended in it.
func (m *Machine) EdgeCount(f *ir.Func, n *ir.Node, slot int) uint64 {
	fn := m.funcs[f.Index]
	if fn == nil || n.Kind != ir.Cond {
		return m.Count(f, n)
	}
	branch, other := fn.code[fn.elseJump[n.ID]-1].count, fn.code[fn.elseJump[n.ID]].count
	return [2]uint64{branch - other, other}[slot]
}

// ResetCounts sets every count to zero, in time linear in the functions that have run.
func (m *Machine) ResetCounts() {
	for _, fn := range m.funcs {
		if fn != nil {
			for i := range fn.code {
				fn.code[i].count = 0
			}
		}
	}
}
