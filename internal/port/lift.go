package port

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
)

// Lifting gives each register and flag a variable, and turns each instruction into calls of the small functions in
// c/*.h, one for its result and one for each flag that it sets. What ir cannot say is a snippet: C text that is
// carried through the rules as the call `c(k, …)`. Throughout, w is an operation's width in bytes.

// The types of the graph's variables. ir has no vectors, so float stands in for them; nothing computes with it.
var (
	word   = ir.Basic(ir.U64)
	vector = ir.FloatType
	cTypes = map[*ir.Type]string{word: "x86_u64", vector: "x86_vec"}
)

var flagNames = []string{"cf", "of", "zf", "sf", "pf"}

// A lifter turns one statement or function into a graph.
type lifter struct {
	b       *ir.Builder
	vars    map[string]*ir.Var
	callees map[string]*ir.Signature

	constants map[*ir.Var]string // variables that stand for C's constant expressions
	snippets  []string           // C that `c(k, …)` stands for, with a hole for each further argument
	preamble  []string           // C declarations
	mnemonics map[int32]string   // by the Line of a node
	written   map[*ir.Var]bool
	restored  map[*ir.Var]bool // by a pop

	cOperands []*cOperand // of a statement
	labels    []string
	leave     func(label string)

	unit     *unit // of a function
	function *prototype

	targets map[int]ir.Label // by the index of a label's line
	at      int              // the index of the line being lifted
	code    []line
	count   *ir.Expr // if set, flags change only where this is not zero
}

// hole marks the place of an argument in a snippet. No C text has it.
const hole = "\x00"

func newLifter() *lifter {
	return &lifter{
		b: ir.NewBuilder(&ir.Signature{Name: "assembly"}), vars: map[string]*ir.Var{}, callees: map[string]*ir.Signature{},
		constants: map[*ir.Var]string{}, mnemonics: map[int32]string{}, written: map[*ir.Var]bool{}, restored: map[*ir.Var]bool{},
	}
}

func (l *lifter) variable(name string, t *ir.Type) *ir.Var {
	if l.vars[name] == nil {
		l.vars[name] = l.b.Func().AddVar(name, t)
	}
	return l.vars[name]
}

func (l *lifter) reg(name string) *ir.Expr { return l.variable(name, word).Ref }

func (l *lifter) temporary(t *ir.Type) *ir.Var { return l.variable(fmt.Sprint("t", len(l.vars)), t) }

func (l *lifter) constant(name string, t *ir.Type, c string) *ir.Expr {
	v := l.variable(name, t)
	l.constants[v] = c
	return v.Ref
}

func (l *lifter) callExpr(name string, result *ir.Type, args ...*ir.Expr) *ir.Expr {
	if l.callees[name] == nil {
		l.callees[name] = &ir.Signature{Name: name, Result: result, Index: -1, Opaque: "it is defined in C"}
	}
	return &ir.Expr{Op: ir.OpCall, Type: result, Callee: l.callees[name], Args: args}
}

// call adds `dst := name(args)`, or with a nil dst the bare call.
func (l *lifter) call(dst *ir.Var, name string, args ...*ir.Expr) {
	if dst == nil {
		l.b.Stmt(ir.Stmt{Kind: ir.Call, Src: l.callExpr(name, word, args...)})
	} else {
		l.b.Stmt(ir.Stmt{Kind: ir.Call, Dst: dst.Ref, Src: l.callExpr(name, dst.Type, args...)})
	}
}

// value adds `t := name(args)` for a new variable t, and returns t.
func (l *lifter) value(name string, args ...*ir.Expr) *ir.Expr {
	t := l.temporary(word)
	l.call(t, name, args...)
	return t.Ref
}

func (l *lifter) assign(dst *ir.Var, e *ir.Expr) {
	l.b.Stmt(ir.Stmt{Kind: ir.Assign, Dst: dst.Ref, Src: e})
}

// snapshot returns a copy of e that later assignments do not change.
func (l *lifter) snapshot(e *ir.Expr) *ir.Expr {
	t := l.temporary(e.Type)
	l.assign(t, e)
	return t.Ref
}

func (l *lifter) snippet(dst *ir.Var, c string, args ...*ir.Expr) {
	l.snippets = append(l.snippets, c)
	l.call(dst, "c", append([]*ir.Expr{ir.IntConst(int64(len(l.snippets) - 1))}, args...)...)
}

// read returns an operand's value, of which only the low w bytes count.
func (l *lifter) read(op operand, w *ir.Expr) *ir.Expr {
	switch {
	case op.kind == memory:
		return l.value("load", w, op.value)
	case op.isHigh:
		return l.value("high", op.value)
	case op.kind != register && op.kind != immediate:
		l.badOperands()
	}
	return op.value
}

// isWhole reports whether writing w bytes to an operand leaves nothing of its old value.
func isWhole(op operand, w *ir.Expr) bool {
	return op.kind == register && w.Op == ir.OpConst && w.Int() >= 4
}

// write stores a value that has no bits beyond its w bytes.
func (l *lifter) write(op operand, w, value *ir.Expr) {
	switch {
	case op.kind == memory:
		l.call(nil, "store", w, op.value, value)
		return
	case op.kind != register:
		l.badOperands()
	case op.isHigh:
		l.call(op.value.Var, "merge_high", op.value, value)
	case isWhole(op, w):
		l.assign(op.value.Var, value)
	default:
		l.call(op.value.Var, "merge", w, op.value, value)
	}
	l.written[op.value.Var] = true
}

// compute writes `name(w, args)` to an operand, and returns it.
func (l *lifter) compute(op operand, name string, w *ir.Expr, args ...*ir.Expr) *ir.Expr {
	args = append([]*ir.Expr{w}, args...)
	if isWhole(op, w) {
		l.call(op.value.Var, name, args...)
		l.written[op.value.Var] = true
		return op.value
	}
	result := l.value(name, args...)
	l.write(op, w, result)
	return result
}

// flag sets a flag to `name(args)`, or with an empty name to args[0].
func (l *lifter) flag(flag, name string, args ...*ir.Expr) {
	switch v := l.reg(flag).Var; {
	case l.count != nil && name != "undefined":
		l.call(v, "pick", ir.IntConst(1), l.count, l.value(name, args...), v.Ref)
	case name == "":
		l.assign(v, args[0])
	default:
		l.call(v, name, args...)
	}
}

func (l *lifter) resultFlags(w, result *ir.Expr) {
	l.flag("zf", "zero", w, result)
	l.flag("sf", "sign", w, result)
	l.flag("pf", "parity", result)
}

func (l *lifter) clearFlags(flags ...string) {
	for _, flag := range flags {
		l.flag(flag, "", literal(0))
	}
}

func (l *lifter) undefineFlags(flags ...string) {
	for _, flag := range flags {
		l.flag(flag, "undefined")
	}
}

func (l *lifter) badOperands() {
	refuse("`%s` is not covered with these operands", l.code[l.at].mnemonic)
}

// An instruction is a line with its operands read.
type instruction struct {
	name   string // without its suffix
	ops    []operand
	w      *ir.Expr // from its suffix or its registers; nil if neither says
	prefix string
}

func (in instruction) dst() operand { return in.ops[len(in.ops)-1] }

// A form says how to lift a family of instructions.
type form struct {
	names    string // without suffixes, between spaces
	operands []int  // how many it may have
	lift     func(*lifter, instruction)
	prefix   string // the one that it may have
}

func findForm(forms []form, name string) *form {
	at := slices.IndexFunc(forms, func(f form) bool { return slices.Contains(strings.Fields(f.names), name) })
	if at < 0 {
		return nil
	}
	return &forms[at]
}

const machineOnly = "cpuid rdtsc rdtscp rdpmc rdpid rdmsr wrmsr syscall sysenter sysret int int3 hlt cli sti " +
	"in out inb inw inl outb outw outl xgetbv xsetbv rdrand rdseed clflush clflushopt clwb invlpg wbinvd " +
	"iret iretq swapgs lgdt lidt sgdt sidt ltr monitor mwait xbegin xend xabort xtest fxsave fxrstor xsave xrstor " +
	"ldmxcsr stmxcsr fldcw fnstcw fstcw rdfsbase rdgsbase wrfsbase wrgsbase pushf pushfq popf popfq"

// checkPortable refuses an instruction that concerns the processor itself, and so has no portable meaning.
func checkPortable(ln line) {
	if slices.Contains(strings.Fields(machineOnly), ln.mnemonic) {
		panic(refusal{status: Machine, reason: "`" + ln.mnemonic + "` has no portable meaning"})
	}
}

// liftLine lifts an instruction that is no jump.
func (l *lifter) liftLine(ln line) {
	in := instruction{name: ln.mnemonic, prefix: ln.prefix}
	if name, suffix, ok := strings.Cut(in.name, "%"); ok {
		in.name, in.w = name, l.reference("%"+suffix).width
	}
	f := l.formOf(&in)
	if f == nil {
		refuse("`%s` is not covered", ln.mnemonic)
	}
	for _, text := range ln.operands {
		in.ops = append(in.ops, l.operand(text))
	}
	if f.operands == nil && in.ops != nil || f.operands != nil && !slices.Contains(f.operands, len(in.ops)) {
		l.badOperands()
	}
	if in.prefix != "" && in.prefix != f.prefix || in.prefix == "lock" && in.dst().kind != memory && in.name != "xchg" {
		refuse("`%s %s` is not covered", in.prefix, ln.mnemonic)
	}
	for _, op := range slices.Backward(in.ops) {
		if op.kind == memory && op.width != nil && isLiteral(op.width, 4) && in.name != "lea" {
			refuse("a 32-bit address is not covered")
		}
		if in.w == nil && op.kind == register && (!isShift(in.name) || op == in.dst()) {
			in.w = op.width
		}
	}
	f.lift(l, in)
}

// formOf returns the form of an instruction, or nil. It moves any suffix from in.name to in.w.
func (l *lifter) formOf(in *instruction) *form {
	find := func(name string) *form {
		for _, family := range []string{"set", "cmov"} {
			if code, ok := strings.CutPrefix(name, family); ok && conditionOf(code) != "" {
				name = family
			}
		}
		return findForm(integerForms, name)
	}
	if f := findForm(vectorForms, in.name); f != nil {
		return f
	}
	if f := find(in.name); f != nil || in.name == "" {
		return f
	}
	last := len(in.name) - 1
	size := strings.IndexByte("bwlq", in.name[last])
	if size < 0 {
		return nil
	}
	in.name, in.w = in.name[:last], ir.IntConst(1<<size)
	return find(in.name)
}

// width returns an instruction's width, and refuses if neither a suffix nor a register gives it.
func (l *lifter) width(in instruction) *ir.Expr {
	if in.w == nil {
		refuse("nothing says how wide `%s` is", in.name)
	}
	return in.w
}
