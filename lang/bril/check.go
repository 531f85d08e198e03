package bril

import (
	"maps"
	"slices"

	"transcheck/internal/words"
	"transcheck/ir"
)

func (p *program) fail(pos ir.Pos, format string, args ...any) {
	panic(p.source.Errorf(pos, format, args...))
}

func (p *program) must(pos ir.Pos, err error) {
	if err != nil {
		p.fail(pos, "%v", err)
	}
}

func (p *program) limitNesting(pos ir.Pos, depth int) {
	if depth >= ir.MaxNesting {
		p.fail(pos, "the type is nested deeper than the limit of %d", ir.MaxNesting)
	}
}

// check holds p to the "Well Formedness" chapter of Bril's reference, and fills in the types that were left out.
func (p *program) check() {
	p.index = make(map[string]int, len(p.funcs))
	for i, f := range p.funcs {
		if _, twice := p.index[f.name]; twice {
			p.fail(f.pos, "the function @%s is defined twice", f.name)
		}
		p.index[f.name] = i
	}
	for _, f := range p.funcs {
		c := checker{p, f}
		c.declare()
		for i := range f.instrs {
			c.operands(&f.instrs[i])
		}
		c.infer()
		for i := range f.instrs {
			c.types(&f.instrs[i])
		}
	}
}

type checker struct {
	prog *program
	f    *function
}

func (f *function) variable(name string) *variable { return &f.vars[f.slots[name]] }

func (p *program) callee(call *instr) *function { return p.funcs[p.index[call.funcs[0]]] }

// declare finds the variables and the labels.
func (c checker) declare() {
	f := c.f
	f.vars = slices.Clone(f.params)
	f.slots = map[string]int{}
	f.labels = map[string]int{}
	for i, param := range f.params {
		if _, twice := f.slots[param.name]; twice {
			c.prog.fail(param.pos, "@%s has two parameters called `%s`", f.name, param.name)
		}
		f.slots[param.name] = i
	}
	for i := range f.instrs {
		in := &f.instrs[i]
		if in.op == opLabel {
			if _, twice := f.labels[in.labels[0]]; twice {
				c.prog.fail(in.pos, "the label .%s is defined twice", in.labels[0])
			}
			f.labels[in.labels[0]] = i
		}
		if _, known := f.slots[in.dest]; !known && in.dest != "" {
			f.slots[in.dest] = len(f.vars)
			f.vars = append(f.vars, variable{name: in.dest, pos: in.pos})
		}
	}
}

// operands checks that an instruction has the right number of operands, and that they exist.
func (c checker) operands(in *instr) {
	if in.op == opLabel {
		return
	}
	o := operations[in.op]
	c.checkCount(in, "function", len(in.funcs), int(fromBool(in.op == opCall)))
	c.checkCount(in, "label", len(in.labels), o.labels)
	c.defined(in, "no function is called @%s%s", in.funcs, c.prog.index)
	c.defined(in, "no label is called .%s%s", in.labels, c.f.labels)
	c.defined(in, "the variable `%s` is never defined%s", in.args, c.f.slots)
	what := "`" + o.name + "`"
	switch in.op {
	case opCall:
		callee := c.prog.callee(in)
		what = "@" + callee.name
		o.args = len(callee.params)
		o.effect = callee.result == nil
	case opRet:
		o.args = int(fromBool(c.f.result != nil))
	case opPrint:
		o.args = len(in.args)
	}
	c.checkCount(in, "argument", len(in.args), o.args)
	if o.effect && (in.dest != "" || in.typ != nil) {
		c.prog.fail(in.pos, "%s gives no value", what)
	} else if !o.effect && in.dest == "" {
		c.prog.fail(in.pos, "%s gives a value, which needs a destination", what)
	}
}

func (c checker) checkCount(in *instr, noun string, got, want int) {
	if got != want {
		c.prog.fail(in.pos, "this `%s` takes %s, not %d", in.op, words.Count(want, noun), got)
	}
}

func (c checker) defined(in *instr, format string, names []string, known map[string]int) {
	for _, name := range names {
		if _, ok := known[name]; !ok {
			c.prog.fail(in.pos, format, name, ir.DidYouMean(name, slices.Sorted(maps.Keys(known))))
		}
	}
}

// infer gives each variable the type of its first definition that shows one. A definition such as `x = id y` waits in a
// worklist until y has a type.
func (c checker) infer() {
	waiting := map[string][]*instr{}
	var work []*instr
	for i := range c.f.instrs {
		for work = append(work, &c.f.instrs[i]); len(work) > 0; {
			in := work[len(work)-1]
			work = work[:len(work)-1]
			if in.dest == "" || c.f.variable(in.dest).typ != nil {
				continue
			}
			v := c.f.variable(in.dest)
			v.typ = in.typ
			if v.typ == nil {
				v.typ = c.resultOf(in)
			}
			if v.typ != nil {
				work = append(work, waiting[v.name]...)
			} else {
				waiting[in.args[0]] = append(waiting[in.args[0]], in)
			}
		}
	}
	for _, v := range c.f.vars {
		if v.typ == nil {
			c.prog.fail(v.pos, "`%s` needs a type", v.name)
		}
	}
}

// resultOf returns the type that an instruction gives, or nil if that is not known.
func (c checker) resultOf(in *instr) *ir.Type {
	switch in.op {
	case opConst, opAlloc:
		return in.typ
	case opCall:
		return c.prog.callee(in).result
	case opID, opPtrAdd:
		return c.f.variable(in.args[0]).typ
	case opLoad:
		if c.f.variable(in.args[0]).typ == nil {
			return nil
		}
		return c.pointee(in)
	}
	return ir.Basic(operations[in.op].result)
}

// pointee returns what the first argument points to.
func (c checker) pointee(in *instr) *ir.Type {
	t := c.f.variable(in.args[0]).typ
	if t.Kind != ir.Pointer {
		c.prog.fail(in.pos, "`%s` takes a pointer, but `%s` is %s", in.op, in.args[0], typeName(t))
	}
	return t.Elem
}

func (c checker) types(in *instr) {
	for i, name := range in.args {
		got := c.f.variable(name).typ
		if want := c.operandType(in, i); want != nil && !want.Same(got) {
			c.prog.fail(in.pos, "this `%s` takes %s, but `%s` is %s", in.op, typeName(want), name, typeName(got))
		}
		if in.op == opPrint && got.Kind == ir.Pointer {
			c.prog.fail(in.pos, "printing the pointer `%s` is not supported: Bril leaves the output unspecified", name)
		}
	}
	if in.dest == "" {
		return
	}
	t := c.f.variable(in.dest).typ
	if in.typ != nil && !in.typ.Same(t) {
		c.prog.fail(in.pos, "`%s` is %s here and %s before; a variable has one type", in.dest, typeName(in.typ), typeName(t))
	}
	in.typ = t
	if in.op == opAlloc && t.Kind != ir.Pointer {
		c.prog.fail(in.pos, "`alloc` gives a pointer, but `%s` is %s", in.dest, typeName(t))
	}
	if got := c.resultOf(in); !got.Same(t) {
		c.prog.fail(in.pos, "this `%s` gives %s, but `%s` is %s", in.op, typeName(got), in.dest, typeName(t))
	}
}

// operandType returns the type that argument i must have, or nil if it is free.
func (c checker) operandType(in *instr, i int) *ir.Type {
	switch in.op {
	case opID, opPrint:
		return nil
	case opCall:
		return c.prog.callee(in).params[i].typ
	case opRet:
		return c.f.result
	case opFree, opLoad, opStore:
		return [...]*ir.Type{nil, c.pointee(in)}[i]
	case opPtrAdd:
		c.pointee(in)
		return [...]*ir.Type{nil, intType}[i]
	}
	return ir.Basic(operations[in.op].operand)
}
