package bril

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
)

// fromGraphs returns any program as Bril. The error is an *ir.Error that names a construct which Bril lacks.
//
// An int becomes Bril's, so a value past 64 bits wraps. What the program never frees is not freed.
func fromGraphs(prog *ir.Program) (*program, error) {
	e, funcs := &emitter{made: &program{source: prog.Source}}, prog.Funcs
	if last := len(funcs) - 1; last > 0 && isInt2Char(funcs[last]) {
		funcs = funcs[:last]
	}
	for _, f := range funcs {
		e.funcNames = append(e.funcNames, f.Name)
	}
	return e.emit(funcs)
}

// emit returns as Bril a rewritten copy of what p.lower gave, with p's names and comments.
func (p *program) emit(rewritten *ir.Program) (*program, error) {
	e := &emitter{made: &program{source: p.source, comments: p.comments}, origin: p}
	for _, f := range p.funcs {
		e.funcNames = append(e.funcNames, f.name)
	}
	return e.emit(rewritten.Funcs[:len(p.funcs)])
}

// isInt2Char reports whether f is the function that lower adds.
func isInt2Char(f *ir.Func) bool {
	if len(f.Params) != 1 || f.Params[0].Type != intType || f.Result != charType || f.Name == "main" {
		return false
	}
	code := func(f *ir.Func) (lines []string) {
		for _, line := range text.Outline(f) {
			lines = append(lines, line.String())
		}
		return lines
	}
	return slices.Equal(code(f), code(int2charFunc()))
}

type emitter struct {
	made      *program // what is being made
	origin    *program // what the graphs were lowered from, or nil
	funcNames []string // by index; the function past them is int2char
}

func (e *emitter) emit(funcs []*ir.Func) (made *program, err error) {
	defer recoverError(&err)
	for i, f := range funcs {
		written := &function{}
		if e.origin != nil {
			written = e.origin.funcs[i]
		}
		emitted, err := e.function(f, written)
		if err != nil {
			return nil, err
		}
		e.made.funcs = append(e.made.funcs, emitted)
	}
	e.made.check()
	return e.made, nil
}

func (e *emitter) function(f *ir.Func, written *function) (*function, error) {
	made := &function{
		name: e.funcNames[f.Index], pos: f.Entry.Pos, line: f.Entry.Line, end: f.Exit.Pos, endLine: f.Exit.Line,
	}
	if f.Result != nil {
		made.result = e.typeOf(f.Result, made.pos)
		if made.name == "main" && e.origin == nil {
			e.made.fail(made.pos, "Bril lacks a result for main; write the value instead")
		}
	}
	for _, v := range f.Params {
		made.params = append(made.params, variable{typ: e.typeOf(v.Type, v.Pos), pos: v.Pos})
	}
	s := e.newSelector(e.flatten(f), written.vars)
	for i, v := range f.Params {
		made.params[i].name = s.name(v)
	}
	code, err := s.code()
	if err != nil {
		return nil, err
	}
	made.instrs = s.layout(code).instrs(written.instrs)
	return made, nil
}

// typeOf returns the type of Bril that stands for t.
func (e *emitter) typeOf(t *ir.Type, pos ir.Pos) *ir.Type {
	switch t.Kind {
	case ir.Int, ir.I64:
		return intType
	case ir.Bool, ir.Float, ir.U32:
		return t
	case ir.Pointer:
		if t.Elem != nil {
			return ir.PointerTo(e.typeOf(t.Elem, pos))
		}
		e.made.fail(pos, "Bril lacks `nil` of no type")
	case ir.Array:
		e.made.fail(pos, "Bril lacks arrays, such as %s; use `new` and a pointer", t)
	}
	e.made.fail(pos, "Bril lacks the type %s", t)
	return nil
}
