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
	opIfBelow // as unsigned ones
	opIfNotAbove

	opAdd // of ints, which may overflow
	opSub
	opMul
	opAdd32 // of ints that fit in 32 bits, as the result must
	opSub32
	opMul32
	opAddSized // of wrapping integers; see instr.wrap
	opSubSized
	opMulSized
	opShlSized
	opWrap
	opDiv // of integers that are right as an int64
	opRem
	opMin
	opMax
	opShr
	opShrUnsigned
	opBitAnd
	opBitOr
	opBitXor
	opLess
	opLessOrEqual
	opEqual
	opNotEqual
	opNot
	opToFloat
	opAddFloat
	opSubFloat
	opMulFloat
	opDivFloat
	opLessFloat
	opRound   // to an f32
	opWithin  // a := b, which must lie between c and d
	opOperate // any operator, by way of operate

	opFit   // checks that b fits in 32 bits
	opIsSet // checks that the flag b is zero

	// These are for plain arrays.
	opLoad1   // a := b[c], where c may be an offset into an array of any rank
	opLoad2   // a := b[c][d]
	opStore1  // b[c] := a
	opStore2  // b[c][d] := a
	opOffset  // a := d * extent + c, where the extent is in the register b
	opDeclare // b is an index into lists, for the extents
	opShape   // checks the parameter a against the extents in the list b; c is its position

	// These are for memory.
	opLoadByte // a := b[c] for a pointer b, where c must be below d; see subscriptMode
	opLoadQuarter
	opLoadHalf
	opLoadWord  // of 8 bytes
	opStoreByte // b[c] := a, likewise
	opStoreQuarter
	opStoreHalf
	opStoreWord
	opElement    // a := b + c * d, for a pointer b
	opRow        // a := b + c * d * 2^shift, for a pointer b and an extent d
	opBound      // checks that the subscript c is below d, or with pastEnd at most d
	opScale      // a := b * c, for an extent b and a size c
	opAddress    // a := b, which must lie in its object or just past it, unless it is c
	opRelated    // checks that b and c lead into one object
	opDifference // a := (b - c) / d
	opExpose     // a := b as a number; c is the AddressUse
	opRetype     // a := b, as a pointer of another type; only for trial runs
	opCopy       // copies d bytes from b to a
	opTake       // likewise, from the result of a call, which then ends
	opReturnCopy // a := a new copy of d bytes from b
	opMake       // makes the object of the variable c for a new call
	opRemake     // likewise for its `var`; b is an index into lists, for the extents
	opRestrict   // looks at the restrict parameters
	opNew        // b is an index into lists, for the extents
	opFree

	opRead
	opWrite
	opCall // b is an index into lists, for the arguments; a is -1 if the result is dropped
	opReturn
	opGiveUp // ends the run; c is an index into reasons
)

func (op opcode) isLoad() bool  { return opLoadByte <= op && op <= opLoadWord }
func (op opcode) isStore() bool { return opStoreByte <= op && op <= opStoreWord }

// A subscriptMode says how a load, a store, opElement and opBound take a subscript.
type subscriptMode uint8

const (
	signedSubscript   subscriptMode = 1 << iota // any int64 will do, and else no negative one
	boundedSubscript                            // it is checked against an extent
	unsignedSubscript                           // it is a u64
	pastEnd
)

// quickSubscripts is how many subscripts runFast takes without an extent; a signed one is first raised by half of it.
const quickSubscripts = 1 << 32

// An instr takes 32 bytes, so two share a cache line.
type instr struct {
	op         opcode
	steps      uint8 // 1 in the first instruction of a node that counts as a step
	shift      uint8 // the logarithm of the size of a scalar in memory
	tag        byte  // of an access, what tagOf gives
	kind       ir.Kind
	mode       subscriptMode
	a, b, c, d int32
	count      uint64 // of executions, over all runs
}

// wrap reduces x to a sized type. Of its high bits, in.shift take the sign and in.d are cleared.
func (in *instr) wrap(x uint64) uint64 {
	return uint64(int64(x<<(in.shift&63))>>(in.shift&63)) << (in.d & 63) >> (in.d & 63)
}

// A source is what an instruction was compiled from.
type source struct {
	node int32
	expr *ir.Expr // nil for a statement
}

// A home is where a variable lives.
type home uint8

const (
	inRegister home = iota
	plainArray      // its register has its index in Machine.arrays
	inMemory        // its register points to its object
)

// A procedure is the code for one graph. A variable has one register, and a local array one more for each extent.
// The parameters come first.
type procedure struct {
	*ir.Func
	code        []instr
	sources     []source        // by instruction
	reg         []int32         // by variable
	homes       []home          // by variable
	unsetFlags  map[int32]int32 // by variable in a register that may be unset, the register that says so
	start       []int32         // by node, its first instruction
	elseJump    []int32         // by node, the instruction that takes its else edge
	init        []uint64        // a new frame: the constants, and zero elsewhere
	lists       [][]int32       // the registers of instructions that take any number
	reasons     []string
	owned       []*ir.Var // the arrays and objects that end with a call
	result      int32
	resultUnset int32 // a flag, if the signature has ResultUnset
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
