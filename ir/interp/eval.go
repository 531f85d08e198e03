package interp

import "transcheck/ir"

// Fold evaluates an expression made of constants, and returns the literal. It reports false if the expression
// mentions a variable, faults or overflows, or needs a function such as exp whose last bit depends on the library.
func Fold(e *ir.Expr) (*ir.Expr, bool) {
	if e.Op == ir.OpConst {
		return e, true
	}
	if e.Any(func(part *ir.Expr) bool {
		return part.Op.IsPlace() || !part.Op.IsValue() || part.Op == ir.OpHole || part.Op.IsTranscendental() ||
			part.Op != ir.OpConst && part.Type != nil && part.Type.Kind == ir.Pointer
	}) {
		return nil, false
	}
	constants := evaluator{memory: &memory{}}
	bits := constants.value(e)
	if constants.stopped() {
		return nil, false
	}
	return &ir.Expr{Op: ir.OpConst, Type: e.Type.Unbounded(), Bits: bits}, true
}

// An evaluator walks expressions. It serves observers and initial values, for which speed does not matter.
type evaluator struct {
	*memory
	arrays [][]uint64
	frame  *frame // nil where an expression names only globals
}

func (ev *evaluator) home(v *ir.Var) home {
	if v.Global != nil {
		return inMemory
	}
	if !owns(ev.frame.fn.Func, v) {
		ev.limit(CannotTell, v.Name+" is a variable of another function")
		return inMemory
	}
	return ev.frame.fn.homes[v.ID]
}

// register returns what the register of a variable holds, or that of one of its extents.
func (ev *evaluator) register(v *ir.Var, after int) uint64 {
	switch {
	case ev.stopped():
		return 0
	case v.Global != nil:
		_, p := ev.global(v.Global.Var.Name)
		return p
	}
	return ev.frame.regs[int(ev.frame.fn.reg[v.ID])+after]
}

func (ev *evaluator) value(e *ir.Expr) uint64 {
	switch e.Op {
	case ir.OpConst:
		return e.Bits
	case ir.OpFunc:
		return ev.symbolPointer(e.Callee.Name, e.Callee)
	case ir.OpVar, ir.OpIndex, ir.OpMember, ir.OpDeref:
		return ev.place(e)
	case ir.OpAddr:
		p, root := ev.locate(e.Args[0], 1)
		if p != root && ev.frame != nil {
			ev.checkAddress(p, e.Type.Elem)
		}
		return p
	}
	x := ev.value(e.Args[0])
	switch {
	case e.Op == ir.OpAnd && x == 0, e.Op == ir.OpOr && x != 0:
		return x
	case e.Op == ir.OpAnd, e.Op == ir.OpOr:
		return ev.value(e.Args[1])
	}
	var y uint64
	if len(e.Args) > 1 {
		y = ev.value(e.Args[1])
	}
	if e.Args[0].Type.Kind == ir.Pointer {
		return ev.onPointer(e, x, y)
	}
	v, why := operate(e, x, y)
	ev.trapped(why, e, x)
	return v
}

func (ev *evaluator) onPointer(e *ir.Expr, x, y uint64) uint64 {
	switch {
	case e.Op == ir.OpConvert:
		return x
	case e.Op.IsComparison():
		return fromBool((!e.Op.IsOrdering() || ev.related(x, y)) && compare(e.Op, ir.IntType, x, y))
	}
	stride := ev.sizeOf(e.Args[0].Type.Elem)
	switch {
	case e.Args[1].Type.Kind == ir.Pointer:
		return ev.difference(x, y, stride)
	case e.Op == ir.OpSub:
		return ev.move(x, y, -stride)
	}
	return ev.move(x, y, stride)
}

func (ev *evaluator) sizeOf(t *ir.Type) uint64 {
	if t.Kind != ir.Array || t.Extent == nil {
		return uint64(sizeOf(t))
	}
	return ev.scale(ev.value(t.Extent), ev.sizeOf(t.Elem))
}

func (ev *evaluator) place(e *ir.Expr) uint64 {
	switch v := e.Root(); {
	case !e.Type.IsScalar():
		ev.limit(CannotTell, "the value is no scalar")
		return 0
	case v == nil:
	case v.Constant() != nil:
		return v.Constant().Bits
	case ev.home(v) == inRegister:
		if flag, mayBeUnset := ev.frame.fn.unsetFlags[v.ID]; mayBeUnset && ev.frame.regs[flag] != 0 {
			ev.unset(v)
		}
		return ev.register(v, 0)
	case ev.home(v) == plainArray:
		if at := ev.offsetIn(e, 0); !ev.stopped() {
			return ev.arrays[ev.register(v, 0)][at]
		}
		return 0
	}
	p, _ := ev.locate(e, 0)
	return ev.load(p, e.Type)
}

// offsetIn returns the elements before e in a local array. Its last subscript may exceed the greatest by spare.
func (ev *evaluator) offsetIn(e *ir.Expr, spare uint64) (offset uint64) {
	v := e.Args[0].Var
	for d := range rank(v.Type) {
		extent := ev.register(v, 1+d)
		offset *= extent
		if d < len(e.Args)-1 {
			offset += ev.subscript(e, d, extent, spare)
		}
	}
	return offset
}

func (ev *evaluator) subscript(e *ir.Expr, d int, extent, spare uint64) uint64 {
	if d < len(e.Args)-2 {
		spare = 0
	}
	index := ev.value(e.Args[1+d])
	if index >= extent+spare {
		ev.outOfRange(e.Args[0], index, extent, false)
	}
	return index
}

// locate returns the address of a place in memory, and the pointer from which it is reached, if any.
func (ev *evaluator) locate(e *ir.Expr, spare uint64) (p, root uint64) {
	switch e.Op {
	case ir.OpVar:
		if ev.home(e.Var) != inMemory {
			ev.limit(CannotTell, e.Var.Name+" has no address")
		}
		return ev.register(e.Var, 0), 1
	case ir.OpDeref:
		p = ev.value(e.Args[0])
		return p, p
	case ir.OpMember:
		p, root = ev.locate(e.Args[0], 0)
		return ev.element(p, uint64(e.Field.Offset), 1, false), root
	}
	base := e.Args[0]
	if base.Type.Kind == ir.Pointer {
		p = ev.value(base)
		root = p
	} else {
		p, root = ev.locate(base, 0)
	}
	if base.Op == ir.OpVar && base.Type.Kind == ir.Array && base.Var.Global == nil {
		return ev.element(p, ev.offsetIn(e, spare), uint64(sizeOf(base.Type.Element())), false), root
	}
	t := base.Type
	for d, subscript := range e.Args[1:] {
		var index uint64
		if t.Extent != nil {
			index = ev.subscript(e, d, ev.value(t.Extent), spare)
		} else {
			index = ev.value(subscript)
		}
		t = t.Elem
		p = ev.element(p, index, ev.sizeOf(t), subscript.Type.Kind == ir.U64)
	}
	return p, root
}
