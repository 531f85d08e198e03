package bril

import (
	"context"
	"fmt"
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// maxCells bounds the values that a run holds at once, of 16 bytes each. Calls nest at most [interp.MaxDepth] deep.
const maxCells = 1 << 26

// runOptions bound and observe one run. The zero value runs to the end, and shows nothing.
type runOptions struct {
	Steps int // the most instructions to execute; 0 for no bound
	Cells int // the most values in memory; 0 for maxCells
	// Print takes the values of each `print`, which it must not keep, and stops the run by returning false.
	Print func([]interp.Value) bool
}

// An ending says how a run ended.
type ending struct {
	Status  interp.Status
	Cause   string       // unless Status is OK
	Line    int32        // where the run stopped, unless Status is OK
	Steps   int          // the instructions executed: Bril's total_dyn_inst
	Value   interp.Value // what the function returned; its Type is nil if nothing, or a pointer
	Unfreed int          // the regions that were allocated and not freed, which after main is a fault
}

// A machine runs a program as Bril's reference interpreter does. Package interp cannot: jumps are no nodes of a
// graph, and there a variable or a cell that was never set holds zero, where here it is a fault to read it.
// A machine belongs to one goroutine.
type machine struct {
	prog *program
	code [][]decoded // by function; nil until it is called

	options runOptions
	result  *ending
	stack   []value
	frames  []frame
	cells   int // in regions
	line    []interp.Value
}

// A value is undefined while its region is nil. A pointer's bits are its offset.
type value struct {
	bits   uint64
	region *region
}

type region struct {
	size  int     // 0 once it is freed
	cells []value // up to the last that was stored to, so that a large allocation costs nothing
}

// scalar is the region of every value that is not a pointer.
var scalar = &region{}

type frame struct{ fn, pc, base int }

// A decoded instruction is one with its names looked up.
type decoded struct {
	op   opcode
	dest int
	args []int
	to   [2]int // the labels, as indices of the code; or the function called
	from *instr
}

// newMachine returns a machine for p.
func newMachine(p *program) *machine { return &machine{prog: p, code: make([][]decoded, len(p.funcs))} }

// compile decodes a function, and ends its code with an opLabel, which stands for the function's end.
func (p *program) compile(f *function) []decoded {
	var code []decoded
	place := make([]int, len(f.instrs))
	for i := range f.instrs {
		in := &f.instrs[i]
		place[i] = len(code)
		if in.op == opLabel {
			continue
		}
		s := decoded{op: in.op, dest: f.slots[in.dest], args: make([]int, len(in.args)), from: in}
		for j, name := range in.args {
			s.args[j] = f.slots[name]
		}
		if in.op == opCall {
			s.to[0] = p.index[in.funcs[0]]
		}
		code = append(code, s)
	}
	for i := range code {
		for j, label := range code[i].from.labels {
			code[i].to[j] = place[f.labels[label]]
		}
	}
	return append(code, decoded{from: &instr{line: f.endLine}})
}

// run calls the function with some index. The input is one for the lowered program.
func (m *machine) run(ctx context.Context, fn int, in *interp.Input, options runOptions) *ending {
	if options.Steps <= 0 {
		options.Steps = math.MaxInt
	}
	if options.Cells <= 0 || options.Cells > maxCells {
		options.Cells = maxCells
	}
	*m = machine{prog: m.prog, code: m.code, options: options, result: &ending{}, stack: m.stack[:0], frames: m.frames[:0]}
	if fn >= len(m.prog.funcs) {
		m.stop(interp.Limit, "%s is an instruction, not a function", in.Func.Name)
		return m.result
	}
	f := m.prog.funcs[fn]
	m.result.Line = f.line
	running := m.push(fn)
	if running {
		m.bind(in)
	}
	for running {
		running = m.execute(ctx)
	}
	if m.result.Status == interp.OK && m.result.Unfreed > 0 && f.name == "main" {
		m.stop(interp.Fault, "@main ends with allocations that were never freed (%d)", m.result.Unfreed)
	}
	return m.result
}

func (m *machine) stop(status interp.Status, format string, args ...any) bool {
	m.result.Status, m.result.Cause = status, fmt.Sprintf(format, args...)
	return false
}

func (m *machine) bind(in *interp.Input) {
	regions := make([]region, len(in.Cells))
	convert := func(t *ir.Type, bits uint64) value {
		if t.Kind != ir.Pointer {
			return value{bits, scalar}
		} else if bits == 0 {
			return value{0, &region{}}
		}
		k, offset := interp.Target(bits)
		size, _ := t.Elem.Size()
		return value{uint64(int64(offset) / size), &regions[k]}
	}
	for k, cell := range in.Cells {
		regions[k].size = len(cell.Values)
		for _, bits := range cell.Values {
			regions[k].cells = append(regions[k].cells, convert(cell.Type, bits))
		}
	}
	for i, param := range in.Func.Params {
		m.stack[i] = convert(param.Type, in.Args[i].Bits)
	}
}

func (m *machine) fits(more int) bool {
	left := m.options.Cells - m.cells - len(m.stack)
	return more <= left || m.stop(interp.Limit, "the run needs more memory than it may have")
}

func (m *machine) push(fn int) bool {
	f, base := m.prog.funcs[fn], len(m.stack)
	if len(m.frames) == interp.MaxDepth {
		return m.stop(interp.Limit, "more than %d calls are under way", interp.MaxDepth)
	}
	if !m.fits(len(f.vars)) {
		return false
	}
	if m.code[fn] == nil {
		m.code[fn] = m.prog.compile(f)
	}
	m.stack = slices.Grow(m.stack, len(f.vars))[:base+len(f.vars)]
	clear(m.stack[base:])
	m.frames = append(m.frames, frame{fn: fn, base: base})
	return true
}

// execute runs the current call until it calls or returns, and reports whether the run goes on.
func (m *machine) execute(ctx context.Context) bool {
	top, result := &m.frames[len(m.frames)-1], m.result
	code, vars := m.code[top.fn], m.stack[top.base:]
	for pc := top.pc; ; {
		s := &code[pc]
		pc++
		result.Line = s.from.line
		if s.op == opLabel {
			return m.ret(value{})
		}
		if result.Steps == m.options.Steps {
			return m.stop(interp.Limit, "the run is out of steps")
		}
		result.Steps++
		if result.Steps&0xffff == 0 && ctx.Err() != nil {
			return m.stop(interp.Limit, "the run was interrupted")
		}
		var x, y value // the last two arguments; y alone if there is one
		for i, slot := range s.args {
			x, y = y, vars[slot]
			if y.region == nil {
				return m.stop(interp.Fault, "the variable `%s` is not yet defined", s.from.args[i])
			}
		}
		switch s.op {
		case opNop:
		case opConst:
			vars[s.dest] = value{s.from.bits, scalar}
		case opID:
			vars[s.dest] = y
		case opPtrAdd:
			vars[s.dest] = value{x.bits + y.bits, x.region}
		case opJmp:
			pc = s.to[0]
		case opBr:
			pc = s.to[1-y.bits]
		case opRet:
			return m.ret(y)
		case opCall:
			top.pc = pc
			return m.call(s, top.base)
		case opDiv, opInt2Char, opPrint, opAlloc, opFree, opLoad, opStore:
			if !m.executeChecked(s, vars, x, y) {
				return false
			}
		default:
			vars[s.dest] = value{operate(s.op, x.bits, y.bits), scalar}
		}
	}
}

func (m *machine) call(s *decoded, from int) bool {
	to := len(m.stack)
	if !m.push(s.to[0]) {
		return false
	}
	for i, slot := range s.args {
		m.stack[to+i] = m.stack[from+slot]
	}
	return true
}

func (m *machine) ret(v value) bool {
	top := m.frames[len(m.frames)-1]
	f := m.prog.funcs[top.fn]
	m.frames, m.stack = m.frames[:len(m.frames)-1], m.stack[:top.base]
	switch {
	case len(m.frames) == 0:
		if v.region == scalar {
			m.result.Value = interp.Value{Type: f.result, Bits: v.bits}
		}
		if f.name == "main" && v.region == nil { // nobody takes its result
			return false
		}
	case v.region != nil:
		caller := m.frames[len(m.frames)-1]
		m.stack[caller.base+m.code[caller.fn][caller.pc-1].dest] = v
	}
	if f.result != nil && v.region == nil {
		return m.stop(interp.Fault, "@%s ends without returning a value", f.name)
	}
	return len(m.frames) > 0
}
