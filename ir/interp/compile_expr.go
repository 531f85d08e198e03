package interp

import (
	"cmp"

	"transcheck/ir"
)

// expr compiles e and returns the register of its value: dst, unless that is noRegister.
// Nothing writes dst before all operands are read, so e may read it.
func (c *compiler) expr(e *ir.Expr, dst int32) int32 {
	busy, comparing := c.busy, c.comparing
	c.comparing = comparing && keepsOrder(e)
	in, value := c.lastInstruction(e)
	c.comparing = comparing
	if in.op == opNop {
		return c.move(dst, value)
	}
	c.busy = busy
	in.a = c.destination(dst)
	c.emitFor(e, in)
	if e.Type.Kind == ir.F32 && opAddFloat <= in.op && in.op <= opDivFloat {
		c.emit(instr{op: opRound, a: in.a, b: in.a})
	}
	return in.a
}

// keepsOrder reports whether e is a step that a test for overlap takes from an address to a comparison.
func keepsOrder(e *ir.Expr) bool {
	return e.Op.IsArithmetic() && e.Op != ir.OpRem || e.Op == ir.OpMin || e.Op == ir.OpMax ||
		e.Op == ir.OpConvert && sizeOf(e.Type) == 8
}

// lastInstruction compiles all of e but its last instruction, which it returns without a destination.
// If e needs none, that is an opNop, and the register has its value.
func (c *compiler) lastInstruction(e *ir.Expr) (instr, int32) {
	switch e.Op {
	case ir.OpConst:
		return instr{}, c.constant(e.Bits)
	case ir.OpFunc:
		return instr{}, c.constant(c.image.symbolPointer(e.Callee.Name, e.Callee))
	case ir.OpAnd, ir.OpOr:
		return instr{}, c.shortCircuit(e)
	case ir.OpVar:
		if value := c.variable(e); value != noRegister {
			return instr{}, value
		}
		fallthrough
	case ir.OpIndex, ir.OpMember, ir.OpDeref:
		return c.access(e, &loads), noRegister
	case ir.OpAddr:
		return c.address(e.Args[0])
	case ir.OpConvert:
		in := c.conversion(e)
		return in, in.b
	}
	if e.Args[0].Type.Kind == ir.Pointer && !e.Op.IsComparison() {
		return c.pointerArithmetic(e), noRegister
	}
	return c.operator(e), noRegister
}

// variable returns the register that has the value of a scalar variable, or noRegister if it must be loaded.
func (c *compiler) variable(e *ir.Expr) int32 {
	v := e.Var
	if value := v.Constant(); value != nil {
		return c.constant(value.Bits)
	}
	if !owns(c.Func, v) {
		return c.giveUp("an extent names " + v.Name + ", a variable of another function")
	}
	if c.homes[v.ID] == inMemory {
		return noRegister
	}
	if flag, mayBeUnset := c.unsetFlags[v.ID]; mayBeUnset {
		c.emitFor(e, instr{op: opIsSet, b: flag})
	}
	return c.reg[v.ID]
}

// owns reports whether v is a variable of f. One in the type of a call's result is not.
func owns(f *ir.Func, v *ir.Var) bool {
	return v.ID >= 0 && int(v.ID) < len(f.Vars) && f.Vars[v.ID].Name == v.Name
}

func (c *compiler) move(dst, src int32) int32 {
	if dst == noRegister {
		return src
	}
	return c.emit(instr{op: opMove, a: dst, b: src})
}

func (c *compiler) shortCircuit(e *ir.Expr) int32 {
	value, skip := c.destination(noRegister), opIfEq
	if e.Op == ir.OpOr {
		skip = opIfNe
	}
	busy := c.busy
	c.expr(e.Args[0], value)
	at := c.here()
	c.emit(instr{op: skip, b: value, c: c.constant(0)})
	c.expr(e.Args[1], value)
	c.code[at].a, c.busy = c.here(), busy
	return value
}

// operands compiles those of an operator into b and c.
func (c *compiler) operands(e *ir.Expr) instr {
	comparing := c.comparing
	c.comparing = comparing || e.Op.IsComparison()
	in := instr{b: c.expr(e.Args[0], noRegister)}
	in.c = in.b
	if len(e.Args) > 1 {
		in.c = c.expr(e.Args[1], noRegister)
	}
	c.comparing = comparing
	if e.Op.IsOrdering() && e.Args[0].Type.Kind == ir.Pointer {
		c.emitFor(e, instr{op: opRelated, b: in.b, c: in.c})
	}
	return in
}

func (c *compiler) operator(e *ir.Expr) instr {
	in := c.operands(e)
	in.op = fastForm(e)
	switch {
	case opAddSized <= in.op && in.op <= opShlSized:
		in.wrapTo(e.Type)
	case in.op == opWithin:
		in.d = c.constant(e.Args[2].Bits)
	case (e.Op == ir.OpGt || e.Op == ir.OpGe) && in.op != opOperate:
		in.b, in.c = in.c, in.b
	}
	return in
}

// wrapTo sets the operands of [instr.wrap].
func (in *instr) wrapTo(t *ir.Type) {
	if t.IsUnsigned() {
		in.d = int32(64 - t.Width())
	} else {
		in.shift = uint8(64 - t.Width())
	}
}

// conversion gives an opNop where the bits stay as they are.
func (c *compiler) conversion(e *ir.Expr) instr {
	use := UsedAddresses
	if c.comparing {
		use = ComparedAddresses
	}
	in := c.operands(e)
	from, to := e.Args[0].Type, e.Type
	isSigned := from.Kind == ir.Bool || from.IsInteger() && from.Kind != ir.U64
	switch {
	case to.Kind == ir.Pointer && c.forTrials:
		in.op = opRetype
	case to.Kind == ir.Pointer, from.IsFloat() && to.Kind == ir.Float:
	case from.Kind == ir.Pointer:
		in.op = opExpose
		in.c = int32(use)
	case isSigned && to.Kind == ir.Int && (to != ir.Int32Type || fits32(e.Args[0])):
	case !from.IsFloat() && to.Wraps() && to.Width() == 64:
	case !from.IsFloat() && to.Wraps():
		in.op = opWrap
		in.wrapTo(to)
	case isSigned && to == ir.Int32Type:
		in.op = opWithin
		in.c = c.constant(1<<64 - 1<<31)
		in.d = c.constant(1<<31 - 1)
	case isSigned && to.Kind == ir.Float:
		in.op = opToFloat
	case from.IsFloat() && to.Kind == ir.F32:
		in.op = opRound
	default:
		in.op = opOperate
	}
	return in
}

// opcodes gives the instruction for an operator, or opNop if there is none.
type opcodes [256]opcode

// The instructions that runFast has for operands of each class.
var (
	floatForms = opcodes{
		ir.OpAdd: opAddFloat, ir.OpSub: opSubFloat, ir.OpMul: opMulFloat, ir.OpDiv: opDivFloat,
		ir.OpLt: opLessFloat, ir.OpGt: opLessFloat,
	}
	intForms   = opcodes{ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opMul}
	int32Forms = opcodes{ir.OpAdd: opAdd32, ir.OpSub: opSub32, ir.OpMul: opMul32}
	sizedForms = opcodes{ir.OpAdd: opAddSized, ir.OpSub: opSubSized, ir.OpMul: opMulSized, ir.OpShl: opShlSized}
	u64Forms   = opcodes{ir.OpShr: opShrUnsigned}
	// signedForms are for all whose bits, read as an int64, are their value.
	signedForms = opcodes{
		ir.OpDiv: opDiv, ir.OpRem: opRem, ir.OpMin: opMin, ir.OpMax: opMax, ir.OpShr: opShr, ir.OpWithin: opWithin,
		ir.OpLt: opLess, ir.OpGt: opLess, ir.OpLe: opLessOrEqual, ir.OpGe: opLessOrEqual,
	}
	bitForms = opcodes{
		ir.OpBitAnd: opBitAnd, ir.OpBitOr: opBitOr, ir.OpBitXor: opBitXor,
		ir.OpEq: opEqual, ir.OpNe: opNotEqual, ir.OpNot: opNot,
	}
)

// fastForm returns the instruction that runFast has for the operator of e, or else opOperate.
func fastForm(e *ir.Expr) opcode {
	var form opcode
	switch op, t := e.Op, e.Args[0].Type; {
	case t.IsFloat():
		form = floatForms[op]
	case t.Kind == ir.U64:
		form = cmp.Or(sizedForms[op], u64Forms[op], bitForms[op])
	case t.Wraps():
		form = cmp.Or(sizedForms[op], signedForms[op], bitForms[op])
	case e.Type != ir.Int32Type:
		form = cmp.Or(intForms[op], signedForms[op], bitForms[op])
	case fits32(e.Args[0]) && fits32(e.Args[len(e.Args)-1]):
		form = cmp.Or(int32Forms[op], signedForms[op], bitForms[op])
	}
	return cmp.Or(form, opOperate)
}
