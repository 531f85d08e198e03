package interp

import (
	"math"
	"slices"

	"transcheck/ir"
)

// A compiler turns one graph into register code.
type compiler struct {
	*procedure
	image     *image
	forTrials bool
	source    source // of the instructions that come next
	temps     []int32
	busy      int              // how many of temps hold a value
	constants [64]int32        // a cache by hash; a miss only costs a second register
	jumps     []int32          // the instructions whose target is still a node ID
	comparing bool             // the expression is only a step on the way to a comparison
	resized   map[*ir.Var]bool // the arrays of which some `var` has other extents than the type
}

// noRegister, as a destination, lets the compiler choose one, or drops the result of a call.
const noRegister = -1

func compile(f *ir.Func, im *image, forTrials bool) *procedure {
	n := len(f.Nodes)
	tables := make([]int32, 2*n+len(f.Vars))
	c := compiler{image: im, forTrials: forTrials, procedure: &procedure{
		Func: f, start: tables[:n], elseJump: tables[n : 2*n], reg: tables[2*n:], homes: make([]home, len(f.Vars)),
		code: make([]instr, 0, 2*n+8), sources: make([]source, 0, 2*n+8), init: make([]uint64, 0, len(f.Vars)+32),
	}}
	c.chooseHomes()
	c.allotRegisters()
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
	return c.procedure
}

func (c *compiler) isParameter(v *ir.Var) bool { return int(v.ID) < len(c.Params) }

func (c *compiler) chooseHomes() {
	for _, v := range c.Vars {
		switch isArray := v.Type.Kind == ir.Array; {
		case v.Global != nil, !v.Type.Element().IsScalar(), isArray && v.MayBeUnset:
			c.homes[v.ID] = inMemory
		case isArray:
			c.homes[v.ID] = plainArray
		}
	}
	for n := range c.All() {
		c.findAddresses(n.Dst)
		c.findAddresses(n.Src)
		switch {
		case n.Kind == ir.Declare && !slices.EqualFunc(n.Src.Args, n.Dst.Type.Extents(), (*ir.Expr).Equal):
			if c.resized == nil {
				c.resized = map[*ir.Var]bool{}
			}
			c.resized[n.Dst.Var] = true
		case n.Kind == ir.Declare && n.Src.IsUnset():
			c.noteUnset(n.Dst.Var)
		case n.Kind == ir.Call && n.Src.Callee.Opaque != "":
			for _, arg := range n.Src.Args {
				if arg.Type.Kind == ir.Array && !c.isParameter(arg.Var) {
					c.homes[arg.Var.ID] = inMemory
				}
			}
		}
	}
}

// noteUnset does not rely on Var.MayBeUnset, which a variable that a rewrite has made may lack.
func (c *compiler) noteUnset(v *ir.Var) {
	if v.Type.Kind == ir.Array {
		c.homes[v.ID] = inMemory
		return
	}
	if c.unsetFlags == nil {
		c.unsetFlags = map[int32]int32{}
	}
	c.unsetFlags[v.ID] = noRegister
}

func (c *compiler) findAddresses(e *ir.Expr) {
	if e == nil {
		return
	}
	if e.Op == ir.OpAddr {
		if root := e.Args[0].Root(); root != nil {
			c.homes[root.ID] = inMemory
		}
	}
	for _, arg := range e.Args {
		c.findAddresses(arg)
	}
}

func (c *compiler) allotRegisters() {
	for _, v := range c.Vars {
		c.reg[v.ID] = c.register(0)
		if v.Global != nil {
			_, c.init[c.reg[v.ID]] = c.image.global(v.Global.Var.Name)
			continue
		}
		c.init = append(c.init, make([]uint64, rank(v.Type))...)
		if c.homes[v.ID] != inRegister && (v.Type.Kind != ir.Array || !c.isParameter(v)) {
			c.owned = append(c.owned, v)
		}
	}
	c.result = c.register(0)
	if c.ResultUnset {
		c.resultUnset = c.register(1)
	}
	for id := range c.unsetFlags {
		c.unsetFlags[id] = c.register(0)
	}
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
	c.code = append(c.code, in)
	c.sources = append(c.sources, c.source)
	return in.a
}

// emitFor emits an instruction that does the work of an expression, or a part of it.
func (c *compiler) emitFor(e *ir.Expr, in instr) int32 {
	c.emit(in)
	c.sources[len(c.sources)-1].expr = e
	return in.a
}

// giveUp emits an instruction that ends the run, and returns a register for the value that never comes.
func (c *compiler) giveUp(reason string) int32 {
	c.reasons = append(c.reasons, reason)
	return c.emit(instr{op: opGiveUp, a: c.constant(0), c: int32(len(c.reasons) - 1)})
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
	c.source = source{node: n.ID}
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
	if slices.ContainsFunc(c.Params, func(v *ir.Var) bool { return v.Restrict }) {
		c.emit(instr{op: opRestrict})
	}
	for _, v := range c.owned {
		if v.Type.Kind != ir.Array {
			c.emit(instr{op: opMake, a: c.reg[v.ID], c: v.ID})
		}
	}
	for position, v := range c.Params {
		if v.Type.Kind == ir.Array {
			c.emit(instr{op: opShape, a: c.reg[v.ID], b: c.list(v.Type.Extents()), c: int32(position)})
		}
	}
}

// effect compiles a statement other than an assignment or a condition.
func (c *compiler) effect(s ir.Stmt) {
	switch s.Kind {
	case ir.Call:
		c.produce(s, instr{op: opCall, b: c.arguments(s.Src), c: int32(s.Src.Callee.Index)})
	case ir.New:
		c.produce(s, instr{op: opNew, b: c.list(s.Src.Args)})
	case ir.Read:
		c.produce(s, instr{op: opRead})
	case ir.Declare:
		c.declare(s.Dst.Var, s.Src)
	case ir.Write:
		c.emit(instr{op: opWrite, a: c.expr(s.Src, noRegister)})
	case ir.Free:
		c.emit(instr{op: opFree, a: c.expr(s.Src, noRegister)})
	case ir.Return:
		c.setResult(s.Src)
	}
}

// produce emits an instruction whose result goes to the variable of a statement, if that has one.
func (c *compiler) produce(s ir.Stmt, in instr) {
	switch {
	case s.Dst == nil:
		in.a = noRegister
	case c.homes[s.Dst.Var.ID] == inRegister:
		in.a = c.reg[s.Dst.Var.ID]
	default:
		in.a = c.destination(noRegister)
	}
	c.emitFor(s.Src, in)
	switch {
	case s.Dst == nil:
	case s.Dst.Type.Kind == ir.Struct:
		c.emitFor(s.Dst, instr{op: opTake, a: c.pointerTo(s.Dst), b: in.a, d: c.sizeOf(s.Dst.Type)})
	case s.Kind == ir.Call:
		c.put(s.Dst, c.fit(s.Src, in.a, s.Dst.Type))
	default:
		c.put(s.Dst, in.a)
	}
}

func (c *compiler) declare(v *ir.Var, shape *ir.Expr) {
	switch c.homes[v.ID] {
	case plainArray:
		c.emit(instr{op: opDeclare, a: c.reg[v.ID], b: c.list(shape.Args)})
	case inMemory:
		c.emitFor(shape, instr{op: opRemake, a: c.reg[v.ID], b: c.list(shape.Args), c: v.ID})
	default:
		c.move(c.reg[v.ID], c.constant(0))
		if flag, mayBeUnset := c.unsetFlags[v.ID]; mayBeUnset {
			c.move(flag, c.constant(fromBool(shape.IsUnset())))
		}
	}
}

func (c *compiler) setResult(e *ir.Expr) {
	switch {
	case e == nil:
		return
	case e.Type.Kind == ir.Struct:
		c.emitFor(e, instr{op: opReturnCopy, a: c.result, b: c.pointerTo(e), d: c.sizeOf(e.Type)})
	default:
		c.fit(e, c.expr(e, c.result), c.Result)
	}
	if c.ResultUnset {
		c.move(c.resultUnset, c.constant(0))
	}
}

// list evaluates the expressions, and returns the index of the list of their registers.
func (c *compiler) list(exprs []*ir.Expr) int32 {
	regs := make([]int32, len(exprs))
	for i, e := range exprs {
		regs[i] = c.expr(e, noRegister)
	}
	return c.addList(regs)
}

func (c *compiler) addList(regs []int32) int32 {
	c.lists = append(c.lists, regs)
	return int32(len(c.lists) - 1)
}

// arguments is like list. A structure is passed as its address, and an array parameter also takes the extents.
func (c *compiler) arguments(call *ir.Expr) int32 {
	regs := make([]int32, 0, len(call.Args))
	for i, e := range call.Args {
		hasBody := call.Callee.Opaque == ""
		switch {
		case e.Type.Kind == ir.Struct:
			regs = append(regs, c.pointerTo(e))
		case e.Type.Kind == ir.Array:
			if hasBody && c.homes[e.Var.ID] == inMemory && e.Type.Element().IsScalar() {
				c.giveUp("a pointer leads into " + e.Var.Name + ", so it cannot be passed as an array")
			}
			regs = append(regs, c.reg[e.Var.ID])
			for d := 0; hasBody && d < rank(e.Type); d++ {
				regs = append(regs, c.reg[e.Var.ID]+1+int32(d))
			}
		case hasBody && i < len(call.Callee.Params):
			regs = append(regs, c.fit(e, c.expr(e, noRegister), call.Callee.Params[i].Type))
		default:
			regs = append(regs, c.expr(e, noRegister))
		}
		if hasBody && i >= len(call.Callee.Params) { // only va_arg could read it
			regs = regs[:len(regs)-1-rank(e.Type)]
		}
	}
	return c.addList(regs)
}

func (c *compiler) assign(dst, src *ir.Expr) {
	if dst.Type.Kind == ir.Struct {
		c.emitFor(dst, instr{op: opCopy, b: c.pointerTo(src), a: c.pointerTo(dst), d: c.sizeOf(dst.Type)})
		return
	}
	target := int32(noRegister)
	if dst.Op == ir.OpVar && c.homes[dst.Var.ID] == inRegister {
		target = c.reg[dst.Var.ID]
	}
	c.put(dst, c.fit(src, c.expr(src, target), dst.Type))
}

// put completes an assignment to a scalar. A variable in a register has its value by now.
func (c *compiler) put(dst *ir.Expr, value int32) {
	if dst.Op == ir.OpVar && c.homes[dst.Var.ID] == inRegister {
		if flag, mayBeUnset := c.unsetFlags[dst.Var.ID]; mayBeUnset {
			c.move(flag, c.constant(0))
		}
		return
	}
	in := c.access(dst, &stores)
	in.a = value
	c.emitFor(dst, in)
}

// fit checks that the value of e, in a register, can go to a place of type t. It returns that register.
func (c *compiler) fit(e *ir.Expr, value int32, t *ir.Type) int32 {
	if t == ir.Int32Type && !fits32(e) {
		c.emitFor(e, instr{op: opFit, b: value})
	}
	return value
}

// fits32 reports whether the value of an integer expression always fits in an int32.
func fits32(e *ir.Expr) bool {
	t := e.Type
	if e.Op == ir.OpConst && t.Kind != ir.U64 {
		return ir.Int32Type.Fits(e.Int())
	}
	return t == ir.Int32Type || t.Kind == ir.Bool || t.Kind == ir.I32 || t.Wraps() && t.Width() < 32
}

// The instructions for comparisons. For > and >=, the operands are swapped.
var (
	signedJumps   = opcodes{ir.OpEq: opIfEq, ir.OpNe: opIfNe, ir.OpLt: opIfLt, ir.OpLe: opIfLe}
	unsignedJumps = opcodes{ir.OpEq: opIfEq, ir.OpNe: opIfNe, ir.OpLt: opIfBelow, ir.OpLe: opIfNotAbove}
)

// branch ends every condition in one conditional jump and one plain jump, whose counts give those of the edges.
func (c *compiler) branch(n *ir.Node) {
	e := n.Src
	if size := unsignedBound(e); size != nil {
		c.jump(c.belowSize(e, size), n.Succ[0])
	} else if e.Op.IsComparison() && !e.Args[0].Type.IsFloat() {
		forms := &signedJumps
		if e.Args[0].Type.Kind == ir.U64 {
			forms = &unsignedJumps
		}
		in := c.operands(e)
		in.op = forms[e.Op]
		if in.op == opNop {
			in = instr{op: forms[e.Op.Mirrored()], b: in.c, c: in.b}
		}
		c.jump(in, n.Succ[0])
	} else {
		c.jump(instr{op: opIfNe, b: c.expr(e, noRegister), c: c.constant(0)}, n.Succ[0])
	}
	c.elseJump[n.ID] = c.here()
	c.jump(instr{op: opJump}, n.Succ[1])
}

// unsignedBound returns n if a test is `i <= int(n) - 1` for a u64, which is what C's `i < n` becomes; or else nil.
func unsignedBound(test *ir.Expr) *ir.Expr {
	if test.Op != ir.OpLe || test.Args[1].Op != ir.OpSub || !test.Args[1].Args[1].Equal(ir.IntConst(1)) {
		return nil
	}
	size := test.Args[1].Args[0]
	if size.Op != ir.OpConvert || size.Type.Kind != ir.Int || size.Type.IsBounded() || size.Args[0].Type.Kind != ir.U64 {
		return nil
	}
	return size.Args[0]
}

// belowSize returns the jump for such a test as `i + 1 <= min(n, MaxInt64)`. So a run goes on where n is too large for an
// int of this machine, as `length - 1` is if the length is zero.
func (c *compiler) belowSize(test, size *ir.Expr) instr {
	in := c.operands(&ir.Expr{Op: ir.OpLe, Type: test.Type, Args: []*ir.Expr{test.Args[0], size}})
	next, least := c.destination(noRegister), c.destination(noRegister)
	sum := &ir.Expr{Op: ir.OpAdd, Type: ir.IntType, Args: []*ir.Expr{test.Args[0], ir.IntConst(1)}}
	c.emitFor(sum, instr{op: opAdd, a: next, b: in.b, c: c.constant(1)})
	c.emit(instr{op: opShr, a: least, b: in.c, c: c.constant(63)})
	c.emit(instr{op: opBitOr, a: least, b: least, c: in.c})
	c.emit(instr{op: opBitAnd, a: least, b: least, c: c.constant(math.MaxInt64)})
	return instr{op: opIfLe, b: next, c: least}
}
