package interp

import (
	"math"
	"math/bits"
	"strings"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// This file runs the functions of package libc, but for those on strings.

// The values of errno that the allocators give, on Linux.
const (
	noMemory        = 12
	invalidArgument = 22
)

// callLibrary returns the result of a call, or the reason why it counts as a call to an outside function.
func (m *Machine) callLibrary(c *call) (result uint64, reason string) {
	f := libc.Lookup(c.callee.Name)
	if f == nil {
		return 0, "it is not known"
	}
	if len(c.args) < f.Arity() || len(c.args) > f.Arity() && !f.Variadic {
		m.fault("%s takes %d arguments, not %d", f.Name, f.Arity(), len(c.args))
		return 0, ""
	}
	for i, e := range c.exprs[:f.Arity()] {
		if !e.Type.IsScalar() || f.Use(i) != libc.Value && e.Type.Kind != ir.Pointer {
			return 0, "its arguments do not have the library's types"
		}
		if f.Use(i) == libc.Stream && !m.isOutput(c.args[i]) && (f.Name != "fflush" || c.args[i] != 0) {
			return 0, "its stream is neither stdout nor stderr"
		}
	}
	switch {
	case f.Math != nil:
		result = m.callMath(f, c)
	case f.Variadic:
		result, reason = m.callPrintf(f, c)
	case f.Output:
		result = m.callOutput(f.Name, c.args)
	case f.Result == libc.NewObject || f.Name == "free" || f.Name == "posix_memalign":
		result = m.callAllocator(f.Name, c.args)
	default:
		result = stringFunctions[f.Name](m.memory, c.args)
	}
	if m.stopped() {
		m.blame(f.Name)
	}
	if c.result != nil && c.result.IsInteger() {
		result = decode(c.result, result)
	}
	return result, reason
}

func (m *Machine) setErrno(value int) {
	if g, p := m.global(libc.Errno); g != nil && isErrno(g) {
		m.store(p, g.Var.Type, uint64(value))
	} else if value == libc.EDOM || value == libc.ERANGE || m.result.MathError != 0 {
		m.result.MathError = value
	}
}

func (m *Machine) callMath(f *libc.Function, c *call) uint64 {
	args := make([]float64, len(c.args))
	for i, arg := range c.args {
		v, _ := Value{c.exprs[i].Type, arg}.As(ir.FloatType)
		args[i] = v.Float()
	}
	result := math.Float64bits(f.Math(args))
	if c.result != nil {
		result = round(c.result, toFloat(result))
	}
	if f.SetsErrno {
		m.result.MathRan |= 1 << (ir.OpCall % 64)
	}
	if errno := f.Error(args, toFloat(result)); errno != 0 {
		m.setErrno(errno)
	}
	if c.result != nil && !f.IsExact() {
		result = m.inexact(c.result, result)
	}
	return result
}

func (m *Machine) callAllocator(name string, args []uint64) uint64 {
	switch name {
	case "malloc":
		return m.malloc(args[0], tagUnset)
	case "calloc":
		high, size := bits.Mul64(args[0], args[1])
		if high != 0 {
			size = math.MaxUint64
		}
		return m.malloc(size, 0)
	case "aligned_alloc":
		if bits.OnesCount64(args[0]) != 1 {
			m.limit(CannotTell, "the alignment is no power of two")
		}
		return m.malloc(args[1], tagUnset)
	case "posix_memalign":
		return m.posixMemalign(args[0], args[1], args[2])
	case "realloc":
		return m.realloc(args[0], args[1])
	case "strdup":
		text := m.readString(args[0], -1)
		p := m.malloc(uint64(len(text)+1), tagUnset)
		if p != 0 {
			m.writeString(p, text+"\x00")
		}
		return p
	}
	if args[0] != 0 {
		m.free(args[0], "malloc")
	}
	return 0
}

// failingSeeds is how many values of Input.Seed there are for each one that makes allocation fail.
const failingSeeds = 8

// malloc fails where no machine has the memory, and with some seeds.
func (m *Machine) malloc(size uint64, blank byte) uint64 {
	chosen := m.input.Stubs && m.input.Seed%failingSeeds == failingSeeds-1
	if chosen {
		m.result.Calls |= 1
		m.result.OutOfHeap = true
	}
	if chosen || size > ir.MaxSize {
		m.setErrno(noMemory)
		return 0
	}
	o := m.newObject(nil, int64(size), blank)
	if o == nil || !m.reserve(1) {
		return 0
	}
	o.charged = 1
	return o.origin
}

func (m *Machine) posixMemalign(result, alignment, size uint64) uint64 {
	if bits.OnesCount64(alignment) != 1 || alignment < 8 {
		return invalidArgument
	}
	p := m.malloc(size, tagUnset)
	if p == 0 {
		return noMemory
	}
	m.store(result, ir.VoidPointer, p)
	return 0
}

func (m *Machine) realloc(p, size uint64) uint64 {
	if p == 0 {
		return m.malloc(size, tagUnset)
	}
	old := m.allocation(p, "malloc")
	if old == nil {
		return 0
	}
	var made uint64 // glibc only frees, if the size is zero
	if size > 0 {
		made = m.malloc(size, tagUnset)
		if made == 0 {
			return 0
		}
		kept := min(int64(size), old.end-old.start)
		if old.draws {
			kept = min(int64(size), max(kept, leastWindow))
		}
		m.copyBytes(made, p, kept)
	}
	m.release(old)
	return made
}

func (m *memory) streamName(p uint64) string {
	if s := m.symbolAt(p); s != nil {
		return s.name
	}
	return ""
}

func (m *memory) isOutput(stream uint64) bool {
	return m.streamName(stream) == "stdout" || m.isStderr(stream)
}

func (m *memory) isStderr(stream uint64) bool { return m.streamName(stream) == "stderr" }

// callOutput runs a function that prints without a format, or ends the program.
func (m *Machine) callOutput(name string, args []uint64) uint64 {
	switch name {
	case "puts":
		text := m.readString(args[0], -1) + "\n"
		m.print(text, false)
		return uint64(len(text))
	case "fputs":
		m.print(m.readString(args[0], -1), m.isStderr(args[1]))
		return 1
	case "putchar", "putc", "fputc":
		m.print(string([]byte{byte(args[0])}), len(args) > 1 && m.isStderr(args[1]))
		return args[0] & 0xff
	case "exit":
		m.flush()
		m.result.Ending = Exited
		m.result.ExitStatus = int(args[0] & 0xff)
	case "abort":
		m.flush()
		m.result.Ending = Aborted
	}
	return 0
}

// callPrintf runs a function whose last fixed argument is a format. Its results are those of callLibrary.
func (m *Machine) callPrintf(f *libc.Function, c *call) (uint64, string) {
	fixed := f.Arity()
	format := m.parseFormat(m.readString(c.args[fixed-1], -1))
	if format == nil {
		return 0, "its format has no model"
	}
	if !m.checkOperands(format.Operands(), c.exprs[fixed:]) {
		return 0, ""
	}
	printed, ok := format.Append(nil, c.args[fixed:], func(p uint64, most int) (string, bool) {
		return m.readString(p, int64(most)), !m.stopped()
	})
	if !ok || !m.work(cellsFor(int64(len(printed)))) {
		m.limit(CannotTell, "a field is too wide")
		return 0, ""
	}
	switch text := string(printed); {
	case f.Output:
		m.print(text, f.Name == "fprintf" && m.isStderr(c.args[0]))
	case f.Name == "sprintf":
		m.writeString(c.args[0], text+"\x00")
	case c.args[1] > 0:
		m.writeString(c.args[0], text[:min(uint64(len(text)), c.args[1]-1)]+"\x00")
	}
	return uint64(len(printed)), ""
}

func (im *image) parseFormat(text string) *libc.Format {
	const mostKept = 1 << 12
	format, known := im.formats[text]
	if !known {
		if im.formats == nil || len(im.formats) > mostKept {
			im.formats = map[string]*libc.Format{}
		}
		format = libc.ParseFormat(text)
		im.formats[strings.Clone(text)] = format
	}
	return format
}

func (m *memory) checkOperands(operands []libc.Operand, args []*ir.Expr) bool {
	if len(args) < len(operands) {
		return m.fault("the format takes %d arguments, not %d", len(operands), len(args))
	}
	for i, operand := range operands {
		t := args[i].Type
		if !t.IsScalar() || t.IsFloat() != (operand == libc.Double) || (t.Kind == ir.Pointer) != (operand == libc.String) {
			return m.fault("%s does not have the type that the format takes", args[i])
		}
	}
	return !m.stopped()
}
