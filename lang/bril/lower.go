package bril

import (
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// A `write` has one value and a line to itself, so any other `print` is written with marks. They are values of u64
// that equal no value of Bril. So rules, tests and proofs all see how the output is set out, with no special case.
const (
	lineMark = 1<<64 - 1000 // minus n: the next n values share a line
	charMark = 1<<64 - 1    // the next value is a character
)

var markType = ir.Basic(ir.U64)

// Bril's int2char can fault, and no conversion of ir can, so it becomes a call of this function. The check is an array
// subscript because a function with an array is never inlined. If it were, a rule could move the conversion away from
// its check.
const int2charText = `func int2char(code: i64) -> u32 {
  var valid: [1]bool
  valid[i64(code < 0 || code > 1114111 || code >= 55296 && code <= 57343)] := true
  return u32(code)
}`

func int2charFunc() *ir.Func {
	prog, err := text.Parse(&ir.Source{Name: "int2char", Text: []byte(int2charText)})
	if err != nil {
		panic(err)
	}
	return prog.Funcs[0]
}

// lower returns the graphs of p: a node for each instruction but jumps, and several for some prints. Functions and
// variables keep their order. If p uses int2char, a last function stands for it.
func (p *program) lower() *ir.Program {
	l := &lowerer{prog: p, rest: p.comments}
	names := make([]string, len(p.funcs))
	for i, f := range p.funcs {
		names[i] = f.name
	}
	vars := make([][]*ir.Var, len(p.funcs))
	for i, name := range irNames(names, irFuncName) {
		f := p.funcs[i]
		vars[i] = lowerVars(f.vars)
		l.sigs = append(l.sigs, &ir.Signature{Name: name, Params: vars[i][:len(f.params)], Result: f.result, Index: i})
	}
	prog := &ir.Program{Source: p.source, Limits: ir.Limits{
		NoParallel: "Bril has no parallel loops",
		IsCostly:   func(e *ir.Expr) bool { return !fitsConst(e) },
	}}
	for i, f := range p.funcs {
		prog.Funcs = append(prog.Funcs, l.function(f, l.sigs[i], vars[i]))
	}
	if l.int2char != nil {
		prog.Funcs = append(prog.Funcs, l.int2char)
	}
	return prog
}

func lowerVars(vars []variable) []*ir.Var {
	names, made := make([]string, len(vars)), make([]*ir.Var, len(vars))
	for i, v := range vars {
		names[i] = v.name
	}
	for i, name := range irNames(names, irName) {
		made[i] = ir.NewVar(name, vars[i].typ, int32(i))
		made[i].Pos = vars[i].pos
	}
	return made
}

type lowerer struct {
	prog     *program
	sigs     []*ir.Signature
	int2char *ir.Func  // made at its first use
	rest     []comment // not yet copied

	f       *function
	b       *ir.Builder
	targets map[string]ir.Label
}

func (l *lowerer) function(f *function, sig *ir.Signature, vars []*ir.Var) *ir.Func {
	l.f = f
	l.b = ir.NewBuilder(sig)
	l.targets = make(map[string]ir.Label, len(f.labels))
	made := l.b.Func()
	made.Vars = vars
	made.Entry.Pos, made.Entry.Line = f.pos, f.line
	var labels []string
	for _, in := range f.instrs {
		if in.op == opLabel {
			labels = append(labels, in.labels[0])
		}
	}
	for i, name := range irNames(labels, irName) {
		l.targets[labels[i]] = l.b.NewLabel(name)
	}
	for i := range f.instrs {
		in := &f.instrs[i]
		l.commentsUpTo(in.line)
		l.b.At(in.pos, in.line)
		l.instr(in)
	}
	l.commentsUpTo(f.endLine)
	l.b.At(f.end, f.endLine)
	return l.b.Finish()
}

func (l *lowerer) commentsUpTo(line int32) {
	for ; len(l.rest) > 0 && l.rest[0].line <= line; l.rest = l.rest[1:] {
		l.b.Comment(strings.TrimPrefix(l.rest[0].text[1:], " "))
	}
}

func (l *lowerer) ref(name string) *ir.Expr { return l.b.Func().Vars[l.f.slots[name]].Ref }

func (l *lowerer) instr(in *instr) {
	args := make([]*ir.Expr, len(in.args))
	for i, name := range in.args {
		args[i] = l.ref(name)
	}
	switch in.op {
	case opLabel:
		l.b.Place(l.targets[in.labels[0]])
	case opJmp:
		l.b.Goto(l.targets[in.labels[0]])
	case opBr:
		l.b.IfGoto(args[0], l.targets[in.labels[0]], l.targets[in.labels[1]])
	case opPrint:
		l.print(args)
	default:
		l.b.Stmt(l.statement(in, args))
	}
}

func (l *lowerer) print(args []*ir.Expr) {
	write := func(e *ir.Expr) { l.b.Stmt(ir.Stmt{Kind: ir.Write, Src: e}) }
	if len(args) != 1 {
		write(literal(markType, lineMark-uint64(len(args))))
	}
	for _, arg := range args {
		if arg.Type == charType {
			write(literal(markType, charMark))
		}
		write(arg)
	}
}

func literal(t *ir.Type, bits uint64) *ir.Expr { return &ir.Expr{Op: ir.OpConst, Type: t, Bits: bits} }

func deref(p *ir.Expr) *ir.Expr {
	return &ir.Expr{Op: ir.OpDeref, Type: p.Type.Elem, Args: []*ir.Expr{p}}
}

func (l *lowerer) statement(in *instr, args []*ir.Expr) ir.Stmt {
	s := ir.Stmt{Kind: ir.Assign, Src: &ir.Expr{Op: operations[in.op].op, Pos: in.pos, Type: in.typ, Args: args}}
	if in.dest != "" {
		s.Dst = l.ref(in.dest)
	}
	switch in.op {
	case opNop:
		return ir.Stmt{Kind: ir.Skip}
	case opConst:
		s.Src = literal(in.typ, in.bits)
	case opID:
		s.Src = args[0]
	case opStore:
		s.Dst, s.Src = deref(args[0]), args[1]
	case opAlloc:
		s.Kind = ir.New
	case opFree:
		return ir.Stmt{Kind: ir.Free, Src: args[0]}
	case opRet:
		s = (ir.Stmt{Kind: ir.Return})
		if len(args) > 0 {
			s.Src = args[0]
		}
	case opCall, opInt2Char:
		s.Kind = ir.Call
		s.Src.Op, s.Src.Callee = ir.OpCall, l.callee(in)
	}
	return s
}

// callee returns the function that an instruction calls. The one that stands for int2char is made at its first use,
// where its nodes are placed.
func (l *lowerer) callee(use *instr) *ir.Signature {
	if use.op == opCall {
		return l.sigs[l.prog.index[use.funcs[0]]]
	}
	if l.int2char == nil {
		f, taken := int2charFunc(), namespace{}
		for _, sig := range l.sigs {
			taken.fresh(sig.Name)
		}
		f.Name = taken.fresh(f.Name)
		f.Index = len(l.sigs)
		f.Params[0].Pos = use.pos
		for i, n := range f.Nodes {
			n.Pos, n.Line = use.pos, use.line
			n.Nth = int32(i + 1)
		}
		f.Internal = true // a version that needs it no more need not have it
		l.int2char = f
	}
	return l.int2char.Signature
}
