// Package interp runs programs.
//
//	machine := interp.Compile(prog)
//	result := machine.Run(ctx, &interp.Input{Func: prog.Func("main").Signature}, interp.Options{})
//
// A function is compiled to register code when it is first called, so a run costs nothing for the rest of the
// program. Scalars live in registers and plain arrays in slices. All that a pointer can reach is an object of bytes,
// each with a tag that says whether it is set and what it may be read as (object.go).
//
// A run is a [Fault] only where the program is undefined. It ends as [Limit] at an int that does not fit in 64 bits,
// past Options.Steps, Options.Cells or [MaxDepth], where the model cannot tell what comes next, and at a call to a
// function that has no body and is not of C's library, unless Input.Stubs is set. A broken promise of `restrict` is
// not found, only suspected: see Result.RestrictShared.
package interp

import (
	"cmp"
	"context"
	"math"
	"slices"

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
	// Starting, if not nil, is called when the trial runs are over, and the cells of the input are complete.
	Starting func()
	// Nudge moves each result of a function such as exp by so many units in the last place, as another library might.
	Nudge int
	// Observe sees the state before each node, exits included and entries not. It slows the run several times.
	Observe func(*State)
	// ObserveFrom is how many steps Observe does not see at first.
	ObserveFrom int
}

// A Machine runs one program any number of times. It belongs to one goroutine, and the program must not change
// while it is in use.
type Machine struct {
	*memory // of the run that is under way

	shared  *image
	funcs   []*procedure // nil until called
	trialer *Machine     // for trial runs, so that they leave the counts alone; nil until needed

	options Options
	result  *Result
	reads   int // how many of input.Read are used up
	state   State

	frames      []frame
	stack       []uint64 // the frames' registers. A larger one serves only new frames
	top         int      // how much of stack is in use
	arrays      [][]uint64
	spareArrays []uint64 // indices in arrays

	line      []byte   // printed, but not yet an event
	lineEvent Event    // the rest of that event
	escapes   []uint64 // the objects that an outside function can reach

	stubCalls    int      // of furnishing stubs
	stubPointers []uint64 // of the last of those; see [State.StubPointers]
}

type frame struct {
	fn   *procedure
	regs []uint64
	pc   int
	// hasStarted says that its function's assumptions were checked. It is kept only if the program has some.
	hasStarted bool
}

func (f *frame) node() *ir.Node { return f.fn.Nodes[f.fn.sources[f.pc].node] }

// Compile returns a machine for a well-typed program.
func Compile(prog *ir.Program) *Machine {
	shared := newImage(prog)
	shared.assumes = slices.ContainsFunc(prog.Funcs, func(f *ir.Func) bool { return len(f.Assumed) > 0 })
	return newMachine(shared)
}

func newMachine(im *image) *Machine {
	return &Machine{shared: im, funcs: make([]*procedure, len(im.prog.Funcs))}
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
	trials := m.complete(ctx, in, options)
	if options.Starting != nil {
		options.Starting()
	}
	result := m.run(ctx, in, options, nil)
	result.Allocated += trials
	result.collect()
	return result
}

func (m *Machine) run(ctx context.Context, in *Input, options Options, t *trial) *Result {
	result := &Result{}
	result.memory.start(m.shared, in, options)
	*m = Machine{ // keep only the code, and memory to reuse
		memory: &result.memory, shared: m.shared, funcs: m.funcs, trialer: m.trialer, options: options, result: result,
		stack: m.stack, frames: m.frames[:0], arrays: append(m.arrays[:0], nil), spareArrays: m.spareArrays[:0],
	}
	m.trial = t
	if m.push(m.indexOf(in.Func)) && m.bind() {
		m.execute(ctx)
	}
	if m.status == Fault || m.bound == NoBody || m.bound == CannotTell {
		m.flush()
	}
	result.Status, result.Bound, result.Cause = m.status, m.bound, m.cause
	if m.stopped() && len(m.frames) > 0 {
		result.Func = m.current().fn.Func
		result.Node = m.current().node()
	}
	result.Allocated = m.allocated
	result.Addresses = m.addresses
	m.stop = stop{} // and nothing limits a look at what the run has left
	m.maxCells = math.MaxInt / 2
	clear(m.arrays)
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
		f.pc, fuel = runFast(f.fn.code, f.regs, m, f.pc, fuel)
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
	case m.shared.assumes && !m.checkAssumptions(f):
	case m.shared.assumes && (m.options.Observe == nil || m.result.Steps < m.options.ObserveFrom):
		return 1
	case m.options.Observe != nil && m.result.Steps < m.options.ObserveFrom:
		return min(left, batch, m.options.ObserveFrom-m.result.Steps)
	case m.options.Observe != nil:
		m.observe(f)
		if !m.state.isStopped {
			return 1
		}
		m.limit(Stopped, "the observer has stopped the run")
	default:
		return min(left, batch)
	}
	return 0
}

func (m *Machine) observe(f *frame) {
	m.options.Observe(m.stateAt(f))
}

func (m *Machine) stateAt(f *frame) *State {
	m.state = State{
		Func: f.fn.Func, Node: f.node(), Depth: len(m.frames) - 1, Steps: m.result.Steps,
		evaluator: evaluator{memory: m.memory, arrays: m.arrays, frame: f}, machine: m,
	}
	return &m.state
}

// checkAssumptions reports whether a call keeps what is assumed of it. It looks only before the call's first node.
func (m *Machine) checkAssumptions(f *frame) bool {
	if f.hasStarted {
		return true
	}
	f.hasStarted = true
	for _, e := range f.fn.Assumed {
		if value, ok := m.stateAt(f).Eval(e); !ok || value.Bits == 0 {
			return m.fault("the assumption %s is false", e.Shown())
		}
	}
	return true
}

// runSlow executes one instruction at which runFast stopped, and reports whether the run goes on.
func (m *Machine) runSlow(f *frame, in *instr) bool {
	switch in.op {
	case opCall:
		return m.call(f, in)
	case opReturn:
		return m.returnFrom(f, f.regs[in.a])
	}
	switch r, e := f.regs, f.fn.sources[f.pc].expr; in.op {
	case opLoad1, opLoad2, opStore1, opStore2, opOffset:
		m.subscriptFault(f, in, e)
	case opDeclare:
		m.declareArray(r, in.a, f.fn.lists[in.b])
	case opShape:
		m.checkShape(f, in)
	case opFit:
		m.fit(e, r[in.b], ir.Int32Type)
	case opIsSet:
		m.unset(e.Var)
	case opRead:
		r[in.a] = m.read(f)
	case opWrite:
		m.write(Value{f.node().Src.Type, r[in.a]})
	case opGiveUp:
		m.limit(CannotTell, f.fn.reasons[in.c])
	default:
		if in.op >= opLoadByte {
			m.runOnMemory(f, in, e)
		} else {
			m.operate(r, in, e)
		}
	}
	if m.stopped() {
		return false
	}
	f.pc++
	return true
}

// inexact returns the result of a function whose last bit depends on the library, after Options.Nudge.
func (m *Machine) inexact(t *ir.Type, result uint64) uint64 {
	m.result.Inexact = true
	v, towards := toFloat(result), math.Inf(m.options.Nudge)
	if v == 0 || math.IsInf(v, 0) {
		return result
	}
	for range max(m.options.Nudge, -m.options.Nudge) {
		if t.Kind == ir.F32 {
			v = float64(math.Nextafter32(float32(v), float32(towards)))
		} else {
			v = math.Nextafter(v, towards)
		}
	}
	return math.Float64bits(v)
}

func (m *Machine) operate(r []uint64, in *instr, e *ir.Expr) {
	x, y := r[in.b], r[in.c]
	v, why := operate(e, x, y)
	m.trapped(why, e, x)
	m.result.MathError = cmp.Or(errnoOf(e, x, y, v), m.result.MathError)
	if bit := uint64(1) << (e.Op % 64); (e.Op == ir.OpSqrt || e.Op.IsTranscendental()) && m.result.MathRan&bit == 0 && MaySetErrno(e) {
		m.result.MathRan |= bit
	}
	if e.Op.IsTranscendental() {
		v = m.inexact(e.Type, v)
	}
	r[in.a] = v
}
