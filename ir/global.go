package ir

import (
	"strconv"
	"strings"
)

// A Global is an object that lives as long as the program runs. Versions of a program know it by its name.
type Global struct {
	// Var has its name and type, and stands for it in initial values. It belongs to no function: each function
	// that names the global has a Var of its own.
	Var     *Var
	Linkage Linkage
	Const   bool // it never has another value than its first, and a store to it is a fault
	// Named says that it is only a name for a constant, as a macro is. It is Const, and has no address.
	Named bool
	// Init gives scalars within it their first values, in the order of their offsets. The others are zero.
	// An Imported global has none that is known.
	Init []Initial

	// Package effects sets these when the program loads.
	Number      uint32 // its place in Program.Globals
	Unaddressed bool   // no pointer can lead to it: only this file names it, and never under &
}

// A Linkage says which files can name a global.
type Linkage uint8

// The linkages.
const (
	Exported Linkage = iota // this file defines it, and others may use it
	Internal                // only this file can name it
	Imported                // another file defines it
)

// An Initial is the first value of the scalar at an offset: a literal, or the address of a function or of a place
// in a global, perhaps converted to another type of pointer.
type Initial struct {
	Offset int64
	Value  *Expr
}

// NewGlobal returns a global whose scalars start as zero.
func NewGlobal(name string, t *Type, linkage Linkage) *Global {
	g := &Global{Var: NewVar(name, t, -1), Linkage: linkage}
	g.Var.Global = g
	return g
}

// NewString returns the array of a string literal, with its closing zero. Its name is the text in quotes.
func NewString(text string) *Global {
	g := NewGlobal(Quote(text), ArrayOf(IntConst(int64(len(text)+1)), Basic(I8)), Internal)
	g.Const = true
	for i, c := range []byte(text) {
		g.Init = append(g.Init, Initial{int64(i), &Expr{Op: OpConst, Type: Basic(I8), Bits: uint64(int8(c))}})
	}
	return g
}

// Quote returns a text in double quotes, with Go's escapes. No further quote stands within it.
func Quote(text string) string {
	pieces := strings.Split(text, `"`)
	for i, piece := range pieces {
		quoted := strconv.Quote(piece)
		pieces[i] = quoted[1 : len(quoted)-1]
	}
	return `"` + strings.Join(pieces, `\x22`) + `"`
}

// Text returns the text of a string literal, without its closing zero, or false if g is none.
func (g *Global) Text() (string, bool) {
	text, err := strconv.Unquote(g.Var.Name)
	return text, err == nil
}

// Constant returns the literal that v always holds, if it is a const global number whose value is known; else nil.
func (v *Var) Constant() *Expr {
	switch g := v.Global; {
	case g == nil || !g.Const || g.Linkage == Imported || !v.Type.IsScalar() || v.Type.Kind == Pointer:
		return nil
	case len(g.Init) > 0:
		return g.Init[0].Value
	}
	return &Expr{Op: OpConst, Type: v.Type.Unbounded()}
}

// Global returns the global with that name, or nil. It takes time linear in their number.
func (p *Program) Global(name string) *Global {
	for _, g := range p.Globals {
		if g.Var.Name == name {
			return g
		}
	}
	return nil
}

// Structs returns the structures that the program mentions, each after those that it holds as members.
func (p *Program) Structs() []*Type {
	var ordered, mentioned []*Type
	seen := map[*Type]bool{}
	mention := func(t *Type) {
		for ; t != nil; t = t.Elem {
			if t.Kind == Struct && !seen[t] {
				mentioned = append(mentioned, t)
			}
		}
	}
	var add func(t *Type)
	add = func(t *Type) {
		if t.Kind != Struct || seen[t] {
			return
		}
		seen[t] = true
		for _, f := range t.Fields {
			add(f.Type.Element())
			mention(f.Type)
		}
		ordered = append(ordered, t)
	}
	mentionIn := func(e *Expr) {
		mention(e.Type)
		if e.Callee != nil {
			mention(e.Callee.Result)
		}
	}
	for _, g := range p.Globals {
		mention(g.Var.Type)
		for _, init := range g.Init {
			init.Value.Walk(mentionIn)
		}
	}
	for _, f := range p.Funcs {
		mention(f.Result)
		for _, v := range f.Vars {
			mention(v.Type)
		}
		for n := range f.All() {
			n.Walk(mentionIn)
		}
	}
	for ; len(mentioned) > 0; mentioned = mentioned[1:] {
		add(mentioned[0])
	}
	return ordered
}
