package bril

import (
	"errors"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang"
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
	if len(prog.Globals) > 0 {
		first := prog.Globals[0].Var
		return nil, prog.Source.Errorf(first.Pos, "Bril lacks %s: `%s`", kindOfGlobal(prog.Globals[0]), first.Name)
	}
	made, refusals := e.emit(funcs)
	if len(refusals) > 0 {
		return nil, refusals[0].Err
	}
	return made, nil
}

func kindOfGlobal(g *ir.Global) string {
	if _, isString := g.Text(); isString {
		return "strings"
	}
	if g.Named {
		return "named constants"
	}
	return "global variables"
}

// emit returns as Bril a rewritten copy of what p.lower gave, with p's names and comments. The error is
// [lang.Refusals].
func (p *program) emit(rewritten *ir.Program, changes []lang.Change) (*program, error) {
	e := &emitter{made: &program{source: p.source, comments: p.comments}, origin: p}
	for _, f := range p.funcs {
		e.funcNames = append(e.funcNames, f.name)
	}
	made, refusals := e.emit(rewritten.Funcs[:len(p.funcs)])
	if len(refusals) == 0 {
		return made, nil
	}
	byFunc := map[string][]int{}
	for i, c := range changes {
		byFunc[c.Func.Name] = append(byFunc[c.Func.Name], i)
	}
	for i, r := range refusals {
		refusals[i].Changes = blame(changes, byFunc[r.Func], r.Err.Line)
	}
	return nil, refusals
}

// blame returns those of a function's changes that touch a line, or else all of them.
func blame(changes []lang.Change, ofFunc []int, line int) []int {
	there := slices.DeleteFunc(slices.Clone(ofFunc), func(i int) bool {
		c := changes[i]
		isThere := func(id int32) bool { return int(c.Func.Nodes[id].Line) == line }
		return !isThere(c.Node.ID) && !slices.ContainsFunc(c.Touched, isThere)
	})
	if len(there) == 0 {
		return ofFunc
	}
	return there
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

// emit returns the program, unless there are functions that Bril cannot express.
func (e *emitter) emit(funcs []*ir.Func) (*program, lang.Refusals) {
	var refusals lang.Refusals
	refuse := func(name string, err error) {
		if placed, ok := errors.AsType[*ir.Error](err); ok {
			refusals = append(refusals, lang.Refusal{Func: name, Err: placed})
		} else if err != nil {
			refusals = append(refusals, lang.Refusal{Func: name, Err: e.made.source.Errorf(0, "%v", err)})
		}
	}
	for i, f := range funcs {
		written := &function{}
		if e.origin != nil {
			written = e.origin.funcs[i]
		}
		emitted, err := e.function(f, written)
		refuse(f.Name, err)
		e.made.funcs = append(e.made.funcs, emitted)
	}
	if len(refusals) == 0 {
		refuse("", e.check())
	}
	return e.made, refusals
}

func (e *emitter) check() (err error) {
	defer recoverError(&err)
	e.made.check()
	return nil
}

func (e *emitter) function(f *ir.Func, written *function) (_ *function, err error) {
	defer recoverError(&err)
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
	case ir.Struct:
		e.made.fail(pos, "Bril lacks structures, such as %s", t)
	case ir.Void:
		e.made.fail(pos, "Bril lacks pointers to void and to functions")
	case ir.Array:
		e.made.fail(pos, "Bril lacks arrays, such as %s; use `new` and a pointer", t)
	}
	e.made.fail(pos, "Bril lacks the type %s", t)
	return nil
}
