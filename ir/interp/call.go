package interp

import (
	"fmt"

	"transcheck/ir"
)

// push starts a call of the function with that index.
func (m *Machine) push(index int) bool {
	if m.funcs[index] == nil {
		m.funcs[index] = compile(m.prog.Funcs[index], m.shared, m.trial != nil)
	}
	fn := m.funcs[index]
	if len(m.frames) == MaxDepth {
		return m.limit(TooDeep, fmt.Sprintf("more than %d calls are under way", MaxDepth))
	}
	if !m.reserve(len(fn.init)) {
		return false
	}
	end := m.top + len(fn.init)
	if end > len(m.stack) {
		m.stack = make([]uint64, 2*end)
	}
	regs := m.stack[m.top:end]
	copy(regs, fn.init)
	m.top = end
	m.frames = append(m.frames, frame{fn: fn, regs: regs})
	return true
}

// call executes an opCall, and reports whether the run goes on.
func (m *Machine) call(f *frame, in *instr) bool {
	if in.c >= 0 {
		return m.enter(int(in.c), f.regs, f.fn.lists[in.b])
	}
	e := f.fn.sources[f.pc].expr
	call := &call{callee: e.Callee, exprs: e.Args, result: e.Type}
	for _, reg := range f.fn.lists[in.b] {
		call.args = append(call.args, f.regs[reg])
	}
	if e.Callee.Indirect {
		m.resolve(call)
		if m.stopped() {
			return false
		}
		if callee := call.callee; callee.Opaque == "" {
			return m.checkIndirect(call, in.a != noRegister) &&
				m.enter(m.indexOf(callee), f.regs, f.fn.lists[in.b][1:1+len(callee.Params)])
		}
	}
	value := m.callWithoutBody(call)
	if m.stopped() || m.result.Ending != Returned {
		return false
	}
	m.deliver(f, call.result, value)
	return true
}

// A call is one to a function that may have no body.
type call struct {
	callee *ir.Signature
	exprs  []*ir.Expr
	args   []uint64 // a structure, or an array in memory, is its address
	result *ir.Type // that the caller expects, or nil
}

func (m *Machine) enter(index int, from []uint64, args []int32) bool {
	if !m.push(index) {
		return false
	}
	to := m.current().regs
	for i, reg := range args {
		to[i] = from[reg]
	}
	return true
}

// resolve makes an indirect call one of the function that its first argument leads to. A cell of the input that is
// empty stands for a function in another file, and the call then stays as it is.
func (m *Machine) resolve(c *call) {
	p := c.args[0]
	symbol, o := m.symbolAt(p), m.objectOf(p)
	switch {
	case symbol != nil && symbol.callee != nil:
		c.callee = symbol.callee
		c.exprs = c.exprs[1:]
		c.args = c.args[1:]
	case p == 0:
		m.fault("the function pointer %s is nil", c.exprs[0])
	case symbol == nil && (o == nil || !o.endUnknown && (o.cell < 0 || o.end > 0)):
		m.fault("%s does not lead to a function", c.exprs[0])
	}
}

// checkIndirect checks that a function with a body has the type through which it is called.
func (m *Machine) checkIndirect(c *call, takesResult bool) bool {
	callee := c.callee
	if len(c.args) < len(callee.Params) || len(c.args) > len(callee.Params) && !callee.Variadic {
		return m.fault("%s is called through a pointer with %d arguments, not %d", callee.Name, len(c.args), len(callee.Params))
	}
	agree := func(t, u *ir.Type) bool {
		return t != nil && u != nil && t.Kind != ir.Array && (t.Same(u) || t.Kind == ir.Pointer && u.Kind == ir.Pointer)
	}
	for i, param := range callee.Params {
		if !agree(c.exprs[i].Type, param.Type) {
			return m.fault("%s is called through a pointer with %s for %s, not %s", callee.Name, c.exprs[i].Type, param.Name, param.Type)
		}
		m.fit(c.exprs[i], c.args[i], param.Type)
	}
	if takesResult && (!agree(c.result, callee.Result) || c.result.Bits != callee.Result.Bits) {
		return m.fault("%s is called through a pointer for a result of type %s, which it does not have", callee.Name, c.result)
	}
	return !m.stopped()
}

func (m *Machine) returnFrom(f *frame, value uint64) bool {
	if m.options.Observe != nil && (m.options.ObserveFrom == 0 || m.state.Node != nil) { // it has begun to watch
		m.observe(f)
	}
	fn := f.fn
	unset := fn.ResultUnset && fn.Result != nil && f.regs[fn.resultUnset] != 0
	if value == 0 && fn.Result != nil && fn.Result.Kind == ir.Struct {
		value = m.zeroStructure(fn.Result)
	}
	for _, v := range fn.owned {
		if fn.homes[v.ID] == plainArray {
			m.releaseArray(f.regs[fn.reg[v.ID]])
		} else {
			m.releasePointer(f.regs[fn.reg[v.ID]])
		}
	}
	if len(m.frames) == 1 {
		m.flush()
		m.result.Value = Value{fn.Result, value}
		m.result.ResultUnset = unset
		return false
	}
	m.top -= len(f.regs)
	m.used -= len(f.regs)
	m.frames = m.frames[:len(m.frames)-1]
	caller := m.current()
	if unset && caller.fn.code[caller.pc].a != noRegister {
		return m.fault("%s ends without a result, and its result is used", fn.Name)
	}
	m.deliver(caller, fn.Result, value)
	return !m.stopped()
}

// deliver ends the call at which a frame stands.
func (m *Machine) deliver(f *frame, t *ir.Type, value uint64) {
	if dst := f.fn.code[f.pc].a; dst != noRegister {
		f.regs[dst] = value
	} else if t != nil && t.Kind == ir.Struct {
		m.releasePointer(value)
	}
	f.pc++
}

func (m *memory) zeroStructure(t *ir.Type) uint64 {
	if o := m.newVariable("the result", t, sizeOf(t), 0); o != nil {
		return o.origin
	}
	return 0
}

// callWithoutBody runs a function of the library or a stub, and returns its result.
func (m *Machine) callWithoutBody(c *call) uint64 {
	reason := c.callee.Opaque
	if c.callee.Library {
		var value uint64
		value, reason = m.callLibrary(c)
		if reason == "" {
			return value
		}
	}
	if !m.input.Stubs {
		m.limit(NoBody, fmt.Sprintf("cannot run %s: %s", c.callee.Name, reason))
		return 0
	}
	return m.callStub(c)
}
