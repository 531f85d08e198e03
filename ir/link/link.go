// Package link joins the programs of two files, as a linker does, so that an analysis can follow calls between them.
//
//	link.Into(program, other) // program now has other's functions, marked as Linked
//
// Functions and globals that other files can name are matched by name, and structures by name and members. A call is
// led to a definition only if their types agree; otherwise it stays a call of an unknown function. Both programs are
// changed in place, so they must be fresh from their reader, and package effects must summarize the result.
package link

import (
	"slices"
	"strconv"

	"transcheck/ir"
)

// IsOutside reports whether a callee is a function that another file may define.
func IsOutside(callee *ir.Signature) bool {
	return callee.Opaque != "" && !callee.Library && !callee.Indirect && callee.Identity == "" && !callee.Internal
}

type linker struct {
	structs map[string]*ir.Type // those of the first program
	types   map[*ir.Type]*ir.Type
	globals map[*ir.Global]*ir.Global
}

// Into moves the functions and the globals of other into p.
func Into(p, other *ir.Program) {
	l := linker{structs: map[string]*ir.Type{}, types: map[*ir.Type]*ir.Type{}, globals: map[*ir.Global]*ir.Global{}}
	for _, t := range p.Structs() {
		l.structs[t.Name] = t
	}
	suffix := "." + strconv.Itoa(len(p.Funcs))
	for _, g := range other.Globals {
		l.addGlobal(p, g, suffix)
	}
	taken := map[string]bool{}
	for _, f := range p.Funcs {
		taken[f.Name] = true
	}
	for _, f := range other.Funcs {
		if taken[f.Name] || f.Internal {
			f.Shown = f.ShownName()
			f.Name += suffix
			f.Internal = true
		}
		f.Index, f.Linked = len(p.Funcs), true
		p.Funcs = append(p.Funcs, f)
		l.retypeFunc(f)
	}
	p.Opaques = append(p.Opaques, other.Opaques...)
	resolveCalls(p)
}

func (l *linker) addGlobal(p *ir.Program, g *ir.Global, suffix string) {
	g.Var.SetType(l.typ(g.Var.Type))
	known := p.Global(g.Var.Name)
	switch {
	case known != nil && known.Linkage != ir.Internal && g.Linkage != ir.Internal && !known.Named && !g.Named:
		l.globals[g] = known
		return
	case known != nil:
		g.Var.Shown = g.Var.ShownName()
		g.Var.Name += suffix
	}
	p.Globals = append(p.Globals, g)
}

// typ returns t with the first program's structures in place of those that are identical to them.
func (l *linker) typ(t *ir.Type) *ir.Type {
	if t == nil || t.Elem == nil && t.Kind != ir.Struct {
		return t
	}
	if made := l.types[t]; made != nil {
		return made
	}
	made := t
	switch known := l.structs[t.Name]; {
	case t.Kind == ir.Pointer:
		made = ir.PointerTo(l.typ(t.Elem))
	case t.Kind == ir.Array:
		made = ir.ArrayOf(t.Extent, l.typ(t.Elem))
	case known != nil && (known.Identical(t) || !t.IsComplete()):
		made = known
	default:
		l.types[t] = t
		for _, field := range t.Fields {
			field.Type = l.typ(field.Type)
		}
	}
	l.types[t], l.types[made] = made, made
	return made
}

func (l *linker) retypeFunc(f *ir.Func) {
	f.Result = l.typ(f.Result)
	for _, v := range f.Vars {
		v.SetType(l.typ(v.Type))
		if known := l.globals[v.Global]; known != nil {
			v.Global = known
		}
		if v.Global != nil {
			v.Name, v.Shown = v.Global.Var.Name, v.ShownName()
		}
	}
	for _, n := range f.Nodes {
		n.Walk(l.retype)
	}
}

func (l *linker) retype(e *ir.Expr) {
	if t := l.typ(e.Type); t != e.Type {
		e.Type = t
	}
	if e.Op == ir.OpMember {
		if field := l.typ(e.Args[0].Type).Field(e.Field.Name); field != nil {
			e.Field = field
		}
	}
}

// resolveCalls leads each call of an outside function to its definition.
func resolveCalls(p *ir.Program) {
	defined := map[string]*ir.Signature{}
	for _, f := range p.Funcs {
		if !f.Internal {
			defined[f.Name] = f.Signature
		}
	}
	for _, f := range p.Funcs {
		for _, n := range f.Nodes {
			if n.Kind != ir.Call || !IsOutside(n.Src.Callee) {
				continue
			}
			if callee := defined[n.Src.Callee.Name]; callee != nil && fits(n.Src, callee) {
				n.Src.Callee = callee
			}
		}
	}
}

// fits reports whether a call has the types of a definition.
func fits(call *ir.Expr, callee *ir.Signature) bool {
	agree := func(t, u *ir.Type) bool {
		return t == u || t != nil && u != nil && t.Kind == u.Kind && (t.Kind == ir.Pointer || t.Kind == ir.Int)
	}
	return agree(call.Type, callee.Result) &&
		slices.EqualFunc(call.Args, callee.Params, func(arg *ir.Expr, param *ir.Var) bool { return agree(arg.Type, param.Type) })
}
