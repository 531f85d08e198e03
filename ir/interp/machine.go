// Package interp runs programs.
//
//	machine := interp.Compile(prog)
//	result := machine.Run(ctx, &interp.Input{Func: prog.Func("main").Signature}, interp.Options{})
//
// A function is compiled to register code when it is first called, so a run costs nothing for the rest of the
// program. An int is held in 64 bits and a pointer's offset in 32. A value that does not fit ends the run as [Limit],
// as does going past Options.Steps, Options.Cells or [MaxDepth], or a call to a function without a body, unless
// Input.Stubs is set.
package interp

import (
	"context"
	"fmt"
	"math"

	"transcheck/ir"
)

// Limits on a run.
const (
	MaxDepth = 1 << 20 // calls under way at once
	MaxCells = 1 << 27 // values in memory at once, of 8 bytes each
)

// Options bound and instrument one run. The zero value runs the input as it is, to its end.
type Options struct {
	Steps int // the most nodes to execute; 0 for no bound
	Cells int // the most values in memory; 0 for MaxCells

	// Read supplies a value when the input has no more, or reports that there is none. Run appends it to the input.
	Read func(t *ir.Type) (Value, bool)
	// Fill supplies the elements of an array argument that lacks its parameter's extents. Run puts them in the input.
	Fill func(param int, extents []int, count int) []uint64
	// Draw supplies a scalar for memory that an elastic input lacks; for a pointer it may append a cell to the input.
	// Run first completes the input by trial runs, which Event, Observe and the counts do not see.
	Draw func(t *ir.Type) uint64
	// Vary reports whether a global that such an input lacks is to start with values from Draw.
	Vary func(*ir.Global) bool
	// Event takes each event in place of Result.Events, and stops the run by returning false.
	// Values that Read supplies are then kept only if KeepReads is set.
	Event     func(Event) bool
	KeepReads bool
	// Observe sees the state before each node, exits included and entries not. It slows the run several times.
	Observe func(*State)
}

// A Machine runs one program any number of times. It belongs to one goroutine, and the program must not change
// while it is in use.
type Machine struct {
	prog  *ir.Program
	funcs []*function // nil until called

	input   *Input
	options Options
	result  *Result
	reads   int // how many of input.Read are used up
	state   State

	frames    []frame
	stack     []uint64 // the frames' registers. A larger one serves only new frames, since pointers lead into the old
	top       int      // how much of stack is in use
	blocks    []block
	freeSlots []uint32 // in blocks
	locals    []local
	used      int // the cells in memory now
}

type frame struct {
	fn     *function
	regs   []uint64
	pc     int
	locals int // where its entries in Machine.locals start
}

// Compile returns a machine for a well-typed program.
func Compile(prog *ir.Program) *Machine {
	return &Machine{prog: prog, funcs: make([]*function, len(prog.Funcs))}
}

// Run calls the function that has the name of in.Func, whose parameters must have the types of in.Func's.
// The run works on a copy of the input's arrays and cells.
func (m *Machine) Run(ctx context.Context, in *Input, options Options) *Result {
	if options.Steps <= 0 {
		options.Steps = math.MaxInt
	}
	if options.Cells <= 0 || options.Cells > MaxCells {
		options.Cells = MaxCells
	}
	result := &Result{input: in}
	*m = Machine{ // keep only the code, and memory to reuse
		prog: m.prog, funcs: m.funcs, input: in, options: options, result: result, stack: m.stack,
		frames: m.frames[:0], freeSlots: m.freeSlots[:0], locals: m.locals[:0], blocks: append(m.blocks[:0], block{}),
	}
	if m.push(m.indexOf(in.Func)) && m.bindScalars() {
		m.execute(ctx)
	}
	if result.Status != OK && len(m.frames) > 0 {
		f := m.current()
		result.Func, result.Node = f.fn.Func, f.fn.Nodes[f.fn.code[f.pc].node]
	}
	m.collect()
	clear(m.blocks)
	return result
}

func (m *Machine) indexOf(sig *ir.Signature) int {
	if funcs := m.prog.Funcs; sig.Index < len(funcs) && funcs[sig.Index].Name == sig.Name {
		return sig.Index
	}
	return m.prog.Func(sig.Name).Index
}

func (m *Machine) current() *frame { return &m.frames[len(m.frames)-1] }

// execute alternates between runFast and runSlow. The fuel is the steps that runFast may take before it must return.
func (m *Machine) execute(ctx context.Context) {
	fuel := 0 // already counted in Steps
	for running := true; running; {
		f := m.current()
		f.pc, fuel = runFast(f.fn.code, f.regs, &m.blocks, f.pc, fuel)
		if fuel >= 0 {
			running = m.runSlow(f, &f.fn.code[f.pc])
			continue
		}
		fuel = m.refuel(ctx, f)
		m.result.Steps += fuel
		running = fuel > 0
	}
	m.result.Steps -= fuel
}

// refuel checks the limits and calls the observer. It returns the next fuel, or 0 to end the run.
func (m *Machine) refuel(ctx context.Context, f *frame) int {
	const batch = 1 << 16
	left := m.options.Steps - m.result.Steps
	switch {
	case left == 0:
		m.limit(OutOfSteps, "the run is out of steps")
	case m.result.Steps%batch == 0 && ctx.Err() != nil:
		m.limit(Stopped, "the run was interrupted")
	case m.options.Observe != nil:
		m.observe(f)
		return 1
	default:
		return min(left, batch)
	}
	return 0
}

func (m *Machine) observe(f *frame) {
	m.state = State{
		Func: f.fn.Func, Node: f.fn.Nodes[f.fn.code[f.pc].node], Depth: len(m.frames) - 1, Steps: m.result.Steps,
		machine: m, frame: f,
	}
	m.options.Observe(&m.state)
}

// runSlow executes one instruction at which runFast stopped, and reports whether the run goes on.
func (m *Machine) runSlow(f *frame, in *instr) (ok bool) {
	r := f.regs
	switch in.op {
	case opCall:
		return m.call(f, in)
	case opReturn:
		return m.returnFrom(f, r[in.a])
	case opLoad1, opLoad2, opStore1, opStore2, opOffset:
		return m.subscriptFault(f, in)
	case opLoad, opStore:
		return m.pointerFault(r[in.b])
	case opAddress:
		r[in.a], ok = m.address(f, in.b)
		ok = ok || m.outOfMemory()
	case opNew:
		r[in.a], ok = m.allocate(r, f.fn.lists[in.b], true)
	case opDeclare:
		ok = m.declare(f, in.a, f.fn.lists[in.b])
	case opShape:
		ok = m.checkShape(f, in)
	case opFree:
		ok = m.free(r[in.a])
	case opRead:
		r[in.a], ok = m.read(f.fn.Func, f.fn.Nodes[in.node])
	case opWrite:
		n := f.fn.Nodes[in.node]
		ok = m.event(Event{Func: f.fn.Func, Node: n, Value: Value{n.Src.Type, r[in.a]}})
	default:
		ok = m.operate(r, in)
	}
	if ok {
		f.pc++
	}
	return ok
}

func (m *Machine) operate(r []uint64, in *instr) bool {
	v, trapped := operate(in.operator, typeOfKind(in.kind), typeOfKind(ir.Kind(in.d)), r[in.b], r[in.c])
	switch trapped {
	case noTrap:
		r[in.a] = v
		return true
	case trapOverflow:
		return m.limit(Overflow, trapCauses[trapped])
	}
	return m.fault("%s", trapCauses[trapped])
}

func typeOfKind(k ir.Kind) *ir.Type {
	if k == ir.Pointer {
		return ir.NilType
	}
	return ir.Basic(k)
}

// push starts a call of the function with that index.
func (m *Machine) push(index int) bool {
	if m.funcs[index] == nil {
		m.funcs[index] = compile(m.prog.Funcs[index])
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
	m.frames = append(m.frames, frame{fn: fn, regs: regs, locals: len(m.locals)})
	return true
}

func (m *Machine) call(f *frame, in *instr) bool {
	if in.c < 0 {
		return m.callOpaque(f, in)
	}
	from, args := f.regs, f.fn.lists[in.b]
	if !m.push(int(in.c)) {
		return false
	}
	to := m.current().regs
	for i, reg := range args {
		to[i] = from[reg]
	}
	return true
}

func (m *Machine) returnFrom(f *frame, value uint64) bool {
	if m.options.Observe != nil {
		m.observe(f)
	}
	for _, o := range m.locals[f.locals:] {
		m.release(slotOf(o.pointer))
	}
	m.top -= len(f.regs)
	m.used -= len(f.regs)
	m.locals, m.frames = m.locals[:f.locals], m.frames[:len(m.frames)-1]
	if len(m.frames) == 0 {
		m.result.Value = Value{f.fn.Result, value}
		return false
	}
	caller := m.current()
	if dst := caller.fn.code[caller.pc].a; dst != noRegister {
		caller.regs[dst] = value
	}
	caller.pc++
	return true
}

func (m *Machine) read(f *ir.Func, n *ir.Node) (uint64, bool) {
	given, ok := m.nextValue(n.Dst.Type)
	if !ok {
		return 0, m.fault("read past the end of the input")
	}
	v, ok := given.As(n.Dst.Type)
	if !ok {
		return 0, m.fault("the input has %s where %s needs a value of type %s", given, n.Dst, n.Dst.Type)
	}
	return v.Bits, m.event(Event{Func: f, Node: n, Value: v})
}

func (m *Machine) nextValue(t *ir.Type) (v Value, ok bool) {
	if m.reads < len(m.input.Read) {
		m.reads++
		return m.input.Read[m.reads-1], true
	}
	if m.options.Read != nil {
		v, ok = m.options.Read(t)
	}
	if ok && (m.options.Event == nil || m.options.KeepReads) {
		m.reads++
		m.input.Read = append(m.input.Read, v)
	}
	return v, ok
}

func (m *Machine) event(e Event) bool {
	const cellsPerEvent = 4
	if m.options.Event != nil {
		return m.options.Event(e) || m.limit(Stopped, "the run was stopped")
	}
	m.result.Events = append(m.result.Events, e)
	return m.reserve(cellsPerEvent)
}
