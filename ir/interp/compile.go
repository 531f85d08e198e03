package interp

import (
	"cmp"

	"transcheck/ir"
)

// A compiler turns one graph into register code, in a single pass over its nodes.
type compiler struct {
	*function
	node      int32
	temps     []int32
	busy      int       // how many of temps hold a value
	constants [64]int32 // a cache by hash; a miss only costs a second register
	jumps     []int32   // the instructions whose target is still a node ID
}

// noRegister, as a destination, lets the compiler choose one, or drops the result of a call.
const noRegister = -1

func compile(f *ir.Func) *function {
	n := len(f.Nodes)
	tables := make([]int32, 2*n+len(f.Vars))
	c := compiler{function: &function{
		Func: f, start: tables[:n], elseJump: tables[n : 2*n], reg: tables[2*n:],
		code: make([]instr, 0, 2*n+8), init: make([]uint64, 0, len(f.Vars)+32),
	}}
	for _, v := range f.Vars {
		c.reg[v.ID] = c.register(0)
		if v.Type.Kind == ir.Array {
			c.arrays = append(c.arrays, v)
			c.init = append(c.init, make([]uint64, rank(v.Type))...)
		}
	}
	c.result = c.register(0)
	var next *ir.Node // where the last node goes on to
	for node := range f.All() {
		if next != nil && next != node {
			c.jump(instr{op: opJump}, next)
		}
		next = c.statement(node)
	}
	for _, at := range c.jumps {
		c.code[at].a = c.start[c.code[at].a]
	}
	return c.function
}

func rank(t *ir.Type) (dimensions int) {
	for ; t.Kind == ir.Array; t = t.Elem {
		dimensions++
	}
	return dimensions
}

func (c *compiler) register(initial uint64) int32 {
	c.init = append(c.init, initial)
	return int32(len(c.init) - 1)
}

func (c *compiler) constant(bits uint64) int32 {
	cached := &c.constants[bits*0x9e3779b97f4a7c15>>58]
	if *cached == 0 || c.init[*cached] != bits { // register 0 is a variable or the result, never a constant
		*cached = c.register(bits)
	}
	return *cached
}

// destination returns dst, or a temporary if dst is noRegister.
func (c *compiler) destination(dst int32) int32 {
	if dst != noRegister {
		return dst
	}
	if c.busy == len(c.temps) {
		c.temps = append(c.temps, c.register(0))
	}
	c.busy++
	return c.temps[c.busy-1]
}

func (c *compiler) emit(in instr) int32 {
	in.node = c.node
	c.code = append(c.code, in)
	return in.a
}

func (c *compiler) here() int32 { return int32(len(c.code)) }

func (c *compiler) jump(in instr, to *ir.Node) {
	in.a = to.ID
	c.jumps = append(c.jumps, c.here())
	c.emit(in)
}

// statement compiles a node, and returns the node that its last instruction falls into, if any.
func (c *compiler) statement(n *ir.Node) *ir.Node {
	first, next := c.here(), n.Succ[0]
	c.node = n.ID
	c.start[n.ID] = first
	c.busy = 0
	switch n.Kind {
	case ir.Entry:
		c.prologue()
		return next
	case ir.Exit:
		c.emit(instr{op: opReturn, a: c.result})
		return nil
	case ir.Cond:
		c.branch(n)
		next = nil
	case ir.Assign:
		c.assign(n.Dst, n.Src)
	default:
		c.effect(n.Stmt)
	}
	if c.here() == first {
		c.emit(instr{op: opNop})
	}
	c.code[first].steps = 1
	return next
}

func (c *compiler) prologue() {
	c.emit(instr{op: opNop})
	for position, v := range c.Params {
		if v.Type.Kind == ir.Array {
			c.emit(instr{op: opShape, a: c.reg[v.ID], b: c.list(v.Type.Extents()), c: int32(position)})
		}
	}
}

// effect compiles a statement other than an assignment or a condition.
func (c *compiler) effect(s ir.Stmt) {
	dst := int32(noRegister)
	if s.Dst != nil {
		dst = c.reg[s.Dst.Var.ID]
	}
	switch {
	case s.Kind == ir.Call:
		c.emit(instr{op: opCall, a: dst, b: c.list(s.Src.Args), c: int32(s.Src.Callee.Index)})
	case s.Kind == ir.New:
		c.emit(instr{op: opNew, a: dst, b: c.list(s.Src.Args)})
	case s.Kind == ir.Declare && s.Dst.Type.Kind == ir.Array:
		c.emit(instr{op: opDeclare, a: dst, b: c.list(s.Src.Args)})
	case s.Kind == ir.Declare:
		c.emit(instr{op: opMove, a: dst, b: c.constant(0)})
	case s.Kind == ir.Read:
		c.emit(instr{op: opRead, a: dst})
	case s.Kind == ir.Write:
		c.emit(instr{op: opWrite, a: c.expr(s.Src, noRegister)})
	case s.Kind == ir.Free:
		c.emit(instr{op: opFree, a: c.expr(s.Src, noRegister)})
	case s.Kind == ir.Return && s.Src != nil:
		c.expr(s.Src, c.result)
	}
}

// list evaluates the expressions, and returns the index of the list of their registers.
func (c *compiler) list(exprs []*ir.Expr) int32 {
	regs := make([]int32, 0, len(exprs))
	for _, e := range exprs {
		first := c.expr(e, noRegister)
		for i := range int32(rank(e.Type)) + 1 {
			regs = append(regs, first+i)
		}
	}
	c.lists = append(c.lists, regs)
	return int32(len(c.lists) - 1)
}

func (c *compiler) assign(dst, src *ir.Expr) {
	switch dst.Op {
	case ir.OpVar:
		c.expr(src, c.reg[dst.Var.ID])
	case ir.OpDeref:
		c.emit(instr{op: opStore, a: c.expr(src, noRegister), b: c.expr(dst.Args[0], noRegister)})
	default:
		value := c.expr(src, noRegister)
		in := c.element(dst, opStore1, opStore2)
		in.a = value
		c.emit(in)
	}
}

// jumpForms has the instructions for comparisons. For > and >=, the operands are swapped.
var jumpForms = opcodes{ir.OpEq: opIfEq, ir.OpNe: opIfNe, ir.OpLt: opIfLt, ir.OpLe: opIfLe}

// branch ends every condition in one conditional jump and one plain jump, whose counts give those of the edges.
func (c *compiler) branch(n *ir.Node) {
	e := n.Src
	if e.Op.IsComparison() && comparesSigned(e.Args[0].Type) {
		in := instr{b: c.expr(e.Args[0], noRegister), c: c.expr(e.Args[1], noRegister)}
		in.op = jumpForms[e.Op]
		if in.op == opNop {
			in = instr{op: jumpForms[e.Op.Mirrored()], b: in.c, c: in.b}
		}
		c.jump(in, n.Succ[0])
	} else {
		c.jump(instr{op: opIfNe, b: c.expr(e, noRegister), c: c.constant(0)}, n.Succ[0])
	}
	c.elseJump[n.ID] = c.here()
	c.jump(instr{op: opJump}, n.Succ[1])
}

// comparesSigned reports whether values of type t compare as their bits do, read as an int64.
func comparesSigned(t *ir.Type) bool { return !t.IsFloat() && t.Kind != ir.U64 }

// expr compiles e and returns the register of its value: dst, unless that is noRegister.
// Only the last instruction writes dst, so e may read it.
func (c *compiler) expr(e *ir.Expr, dst int32) int32 {
	busy := c.busy
	var in instr
	switch e.Op {
	case ir.OpConst:
		return c.move(dst, c.constant(e.Bits))
	case ir.OpVar:
		return c.move(dst, c.reg[e.Var.ID])
	case ir.OpAnd, ir.OpOr:
		return c.move(dst, c.shortCircuit(e))
	case ir.OpIndex:
		in = c.element(e, opLoad1, opLoad2)
	case ir.OpDeref:
		in = instr{op: opLoad, b: c.expr(e.Args[0], noRegister)}
	case ir.OpAddr:
		in = instr{op: opAddress, b: c.reg[e.Args[0].Var.ID]}
	default:
		in = c.operator(e)
	}
	c.busy = busy
	in.a = c.destination(dst)
	return c.emit(in)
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

// element evaluates the subscripts of e, and returns the access that lacks only its operand a.
func (c *compiler) element(e *ir.Expr, one, two opcode) instr {
	array, subscripts := c.reg[e.Args[0].Var.ID], e.Args[1:]
	switch len(subscripts) {
	case 1:
		return instr{op: one, b: array, c: c.expr(subscripts[0], noRegister)}
	case 2:
		return instr{op: two, b: array, c: c.expr(subscripts[0], noRegister), d: c.expr(subscripts[1], noRegister)}
	}
	offset, previous := c.destination(noRegister), c.constant(0)
	for d, subscript := range subscripts {
		previous = c.emit(instr{op: opOffset, a: offset, b: array + 1 + int32(d), c: c.expr(subscript, noRegister), d: previous})
	}
	return instr{op: one, b: array, c: offset}
}

func (c *compiler) operator(e *ir.Expr) instr {
	t := e.Args[0].Type
	in := instr{op: fastForm(e.Op, t), operator: e.Op, kind: t.Kind, b: c.expr(e.Args[0], noRegister), d: int32(e.Type.Kind)}
	in.c = in.b
	if len(e.Args) > 1 {
		in.c = c.expr(e.Args[1], noRegister)
	}
	switch {
	case in.op == opAddSized, in.op == opSubSized, in.op == opMulSized:
		in.d = int32(64 - t.Width())
	case e.Op == ir.OpGt && in.op != opOperate:
		in.b, in.c = in.c, in.b
	}
	return in
}

// opcodes gives the instruction for an operator, or opNop if there is none.
type opcodes [256]opcode

// The instructions that runFast has for operands of each class.
var (
	floatForms   = opcodes{ir.OpAdd: opAddFloat, ir.OpSub: opSubFloat, ir.OpMul: opMulFloat, ir.OpDiv: opDivFloat}
	intForms     = opcodes{ir.OpAdd: opAdd, ir.OpSub: opSub, ir.OpMul: opMul}
	sizedForms   = opcodes{ir.OpAdd: opAddSized, ir.OpSub: opSubSized, ir.OpMul: opMulSized}
	signedForms  = opcodes{ir.OpDiv: opDiv, ir.OpRem: opRem, ir.OpMin: opMin, ir.OpMax: opMax}
	compareForms = opcodes{ir.OpLt: opLess, ir.OpGt: opLess, ir.OpEq: opEqual}
)

// fastForm returns the instruction that runFast has for an operator on operands of type t, or else opOperate.
func fastForm(op ir.Op, t *ir.Type) opcode {
	var form opcode
	switch {
	case t.IsFloat() && (op == ir.OpLt || op == ir.OpGt):
		form = opLessFloat
	case comparesSigned(t) && op.IsComparison():
		form = compareForms[op]
	case t.Kind == ir.Float:
		form = floatForms[op]
	case t.Kind == ir.Int:
		form = cmp.Or(intForms[op], signedForms[op])
	case t.Wraps() && !t.IsUnsigned():
		form = cmp.Or(sizedForms[op], signedForms[op])
	}
	return cmp.Or(form, opOperate)
}
