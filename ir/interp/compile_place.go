package interp

import (
	"math/bits"

	"transcheck/ir"
)

// An accessForms has the loads, or the stores.
type accessForms struct {
	memory   [4]opcode // by the logarithm of the size
	one, two opcode    // for a plain array with so many subscripts
}

var (
	loads  = accessForms{[...]opcode{opLoadByte, opLoadQuarter, opLoadHalf, opLoadWord}, opLoad1, opLoad2}
	stores = accessForms{[...]opcode{opStoreByte, opStoreQuarter, opStoreHalf, opStoreWord}, opStore1, opStore2}
)

// access compiles the way to a scalar place, and returns the load or store that lacks only its operand a.
func (c *compiler) access(e *ir.Expr, forms *accessForms) instr {
	if e.Op == ir.OpIndex && e.Args[0].Op == ir.OpVar && c.homes[e.Args[0].Var.ID] == plainArray {
		return c.element(e, forms.one, forms.two)
	}
	size := sizeOf(e.Type)
	in := instr{shift: uint8(bits.TrailingZeros64(uint64(size))), tag: tagOf(e.Type), kind: e.Type.Kind}
	in.op = forms.memory[in.shift]
	if e.Op != ir.OpIndex {
		at := c.locate(e, 0)
		in.b = at.pointer
		in.c = c.constant(uint64(at.offset / size))
		in.d = c.constant(quickSubscripts)
		return in
	}
	last := len(e.Args) - 2
	dims := c.dimensions(e.Args[0])
	in.b = c.join(e, c.subscripts(e, dims, last, 0))
	in.c = c.expr(e.Args[1+last], noRegister)
	in.mode = dims[last].mode(e.Args[1+last])
	if in.mode&boundedSubscript != 0 {
		in.d = c.inRegister(dims[last].extent)
	} else {
		in.d = c.constant(quickSubscripts)
	}
	return in
}

// element evaluates the subscripts of a plain array, and returns the access that lacks only its operand a.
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
		previous = c.emitFor(e, instr{op: opOffset, a: offset, b: array + 1 + int32(d), c: c.expr(subscript, noRegister), d: previous})
	}
	return instr{op: one, b: array, c: offset}
}

// A location is a constant number of bytes beyond the pointer in a register. That was reached from another, root.
type location struct {
	pointer, root int32
	offset        int64
}

// locate compiles the way to a place in memory. The mode is that of its last subscript: pastEnd, or zero.
func (c *compiler) locate(e *ir.Expr, mode subscriptMode) location {
	switch e.Op {
	case ir.OpVar:
		return location{pointer: c.reg[e.Var.ID], root: noRegister}
	case ir.OpDeref:
		return c.follow(e.Args[0])
	case ir.OpMember:
		at := c.locate(e.Args[0], 0)
		at.offset += e.Field.Offset
		return at
	}
	return c.subscripts(e, c.dimensions(e.Args[0]), len(e.Args)-1, mode)
}

func (c *compiler) follow(pointer *ir.Expr) location {
	reg := c.expr(pointer, noRegister)
	return location{pointer: reg, root: reg}
}

// join returns a register with the pointer to a location, which is on the way to the place e.
func (c *compiler) join(e *ir.Expr, at location) int32 {
	if at.offset == 0 {
		return at.pointer
	}
	in := instr{op: opElement, b: at.pointer, c: c.constant(uint64(at.offset)), d: c.constant(1)}
	in.a = c.destination(noRegister)
	return c.emitFor(e, in)
}

// pointerTo compiles the address of a place that is about to be used whole.
func (c *compiler) pointerTo(e *ir.Expr) int32 { return c.join(e, c.locate(e, 0)) }

// address compiles `&e`, as lastInstruction does.
func (c *compiler) address(e *ir.Expr) (instr, int32) {
	at := c.locate(e, pastEnd)
	if v := e.Root(); v != nil && at.pointer == c.reg[v.ID] && (v.Global != nil || v.Type.Kind != ir.Array) {
		return instr{}, c.join(e, at) // it is within its variable
	}
	return instr{op: opAddress, b: c.join(e, at), c: at.root}, noRegister
}

// An amount is in a register, or else it is a constant.
type amount struct {
	reg      int32
	constant int64
	// rows, if not nil, says that it is the size of a row of that array: the extent in reg, times the constant.
	// The product is left to the instruction that needs it.
	rows *ir.Expr
}

func (c *compiler) inRegister(n amount) int32 {
	switch {
	case n.rows != nil:
		return c.product(n.rows, n.reg, c.constant(uint64(n.constant)))
	case n.reg != noRegister:
		return n.reg
	}
	return c.constant(uint64(n.constant))
}

func (c *compiler) sizeOf(t *ir.Type) int32 { return c.constant(uint64(sizeOf(t))) }

// A dimension is what one subscript runs along.
type dimension struct {
	bounded bool
	extent  amount // if it is bounded
	stride  amount // in bytes
}

func (d dimension) mode(subscript *ir.Expr) subscriptMode {
	var mode subscriptMode
	if subscript.Type.Kind == ir.U64 {
		mode = unsignedSubscript
	}
	switch {
	case d.bounded:
		return mode | boundedSubscript
	case mode == 0:
		return signedSubscript
	}
	return mode
}

// dimensions evaluates the extents of an array place or a pointer, outermost first.
func (c *compiler) dimensions(base *ir.Expr) []dimension {
	dims := make([]dimension, 1+rank(base.Type.Elem))
	_, constant := base.Type.Size()
	inRegisters := base.Op == ir.OpVar && base.Type.Kind == ir.Array && base.Var.Global == nil &&
		(!constant || c.resized[base.Var])
	t := base.Type
	for d := range dims {
		dims[d].bounded = t.Extent != nil
		switch {
		case inRegisters:
			dims[d].extent.reg = c.reg[base.Var.ID] + 1 + int32(d)
		case t.Extent == nil:
			dims[d].extent = amount{reg: noRegister}
		case t.Extent.Op == ir.OpConst:
			dims[d].extent = amount{reg: noRegister, constant: t.Extent.Int()}
		default:
			dims[d].extent.reg = c.expr(t.Extent, noRegister)
		}
		t = t.Elem
	}
	stride := amount{reg: noRegister, constant: sizeOf(t)}
	for d := len(dims) - 1; d > 0; d-- {
		dims[d].stride = stride
		stride = c.scale(base, dims[d].extent, stride)
	}
	dims[0].stride = stride
	return dims
}

func (c *compiler) scale(base *ir.Expr, extent, size amount) amount {
	if extent.reg == noRegister && size.reg == noRegister && uint64(extent.constant) <= ir.MaxSize/uint64(max(size.constant, 1)) {
		return amount{reg: noRegister, constant: extent.constant * size.constant}
	}
	if size.reg == noRegister && size.constant <= 8 && bits.OnesCount64(uint64(size.constant)) == 1 {
		return amount{reg: c.inRegister(extent), constant: size.constant, rows: base}
	}
	return amount{reg: c.product(base, c.inRegister(extent), c.inRegister(size))}
}

func (c *compiler) product(array *ir.Expr, extent, size int32) int32 {
	return c.emitFor(array, instr{op: opScale, a: c.destination(noRegister), b: extent, c: size})
}

// subscripts compiles the way through the first so many subscripts of e. The mode is added to the last one's.
func (c *compiler) subscripts(e *ir.Expr, dims []dimension, count int, last subscriptMode) location {
	var at location
	if base := e.Args[0]; base.Type.Kind == ir.Pointer {
		at = c.follow(base)
	} else {
		at = c.locate(base, 0)
	}
	for d, subscript := range e.Args[1 : 1+count] {
		dim := dims[d]
		if offset, known := dim.constantOffset(subscript); known {
			at.offset += offset
			continue
		}
		in := instr{op: opElement, b: at.pointer, c: c.expr(subscript, noRegister), mode: dim.mode(subscript)}
		if dim.bounded {
			check := instr{op: opBound, c: in.c, d: c.inRegister(dim.extent), mode: in.mode}
			if d == count-1 {
				check.mode |= last
			}
			c.emitFor(e, check)
		}
		if dim.stride.rows != nil {
			in.op = opRow
			in.d = dim.stride.reg
			in.shift = uint8(bits.TrailingZeros64(uint64(dim.stride.constant)))
		} else {
			in.d = c.inRegister(dim.stride)
		}
		in.a = c.destination(noRegister)
		at.pointer = c.emitFor(e, in)
	}
	return at
}

// constantOffset returns the bytes by which a literal subscript moves, if it is small and within a constant extent.
func (d dimension) constantOffset(subscript *ir.Expr) (int64, bool) {
	const small = 1 << 20
	known := subscript.Op == ir.OpConst && d.bounded && d.extent.reg == noRegister && d.stride.reg == noRegister
	if !known || subscript.Int() < 0 || subscript.Int() >= min(d.extent.constant, small) || d.stride.constant >= small {
		return 0, false
	}
	return subscript.Int() * d.stride.constant, true
}

// pointerArithmetic compiles `p + k`, `p - k` or `p - q`, as lastInstruction does.
func (c *compiler) pointerArithmetic(e *ir.Expr) instr {
	in := c.operands(e)
	in.op = opElement
	in.mode = signedSubscript
	stride := c.dimensions(e.Args[0])[0].stride
	switch {
	case e.Args[1].Type.Kind == ir.Pointer:
		in.op = opDifference
	case e.Op == ir.OpSub && stride.reg == noRegister:
		stride.constant = -stride.constant
	case e.Op == ir.OpSub:
		size := c.inRegister(stride)
		stride = amount{reg: c.emit(instr{op: opSubSized, a: size, b: c.constant(0), c: size})}
	}
	in.d = c.inRegister(stride)
	return in
}
