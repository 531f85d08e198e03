package interp

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// The slots that every run has. The globals follow, in the program's order.
const (
	nilSlot = iota
	symbolSlot
	firstGlobalSlot
)

// An image is what all runs of a program know of its memory: the addresses of its globals and functions.
type image struct {
	assumes bool // some function has assumptions

	prog    *ir.Program
	globals map[string]int // the index in prog.Globals
	// symbols are the functions and streams whose addresses were taken. Each has one offset in symbolSlot.
	symbols []symbol
	symbol  map[string]int
	layouts map[*ir.Type]*layout
	untyped bool  // some function is, so the run has no type rules
	likeC   *bool // see subscriptsPointers; nil until needed
	formats map[string]*libc.Format
	changed map[string]bool // the globals that the program stores to or points to; nil until needed
}

type symbol struct {
	name   string
	callee *ir.Signature // nil for a stream, or a function that only the input names
}

func newImage(prog *ir.Program) *image {
	im := &image{prog: prog, untyped: slices.ContainsFunc(prog.Funcs, func(f *ir.Func) bool { return f.Untyped })}
	if len(prog.Globals) > 0 {
		im.globals = make(map[string]int, len(prog.Globals))
	}
	for i, g := range prog.Globals {
		im.globals[g.Var.Name] = i
	}
	return im
}

// global returns the global with a name and the pointer to it; nil and nil if there is none.
func (im *image) global(name string) (*ir.Global, uint64) {
	i, found := im.globals[name]
	if !found {
		return nil, 0
	}
	return im.prog.Globals[i], slotPointer(firstGlobalSlot + i)
}

// symbolPointer returns the pointer to a function or a stream. The callee may be nil.
func (im *image) symbolPointer(name string, callee *ir.Signature) uint64 {
	i, known := im.symbol[name]
	if !known {
		if im.symbol == nil {
			im.symbol = map[string]int{}
		}
		i = len(im.symbols)
		im.symbol[name] = i
		im.symbols = append(im.symbols, symbol{name: name})
	}
	if callee != nil {
		im.symbols[i].callee = callee
	}
	return slotPointer(symbolSlot) + uint64(i)
}

// symbolAt returns the function or stream that p leads to, or nil.
func (im *image) symbolAt(p uint64) *symbol {
	if i := p - slotPointer(symbolSlot); i < uint64(len(im.symbols)) {
		return &im.symbols[i]
	}
	return nil
}

// function returns the function with a name, with or without a body, or nil.
func function(prog *ir.Program, name string) *ir.Signature {
	if f := prog.Func(name); f != nil {
		return f.Signature
	}
	if at := slices.IndexFunc(prog.Opaques, func(sig *ir.Signature) bool { return sig.Name == name }); at >= 0 {
		return prog.Opaques[at]
	}
	return nil
}

func (im *image) layoutOf(t *ir.Type) *layout {
	if t.Kind < ir.Pointer && !t.IsBounded() {
		return scalarLayouts[t.Kind]
	}
	if im.layouts[t] == nil {
		if im.layouts == nil {
			im.layouts = map[*ir.Type]*layout{}
		}
		im.layouts[t] = newLayout(t)
	}
	return im.layouts[t]
}

// isStream reports whether g is C's stdin, stdout or stderr.
func isStream(g *ir.Global) bool {
	name := g.Var.Name
	return g.Linkage == ir.Imported && g.Var.Type.Kind == ir.Pointer && (name == "stdin" || name == "stdout" || name == "stderr")
}

// isErrno reports whether g is the library's errno.
func isErrno(g *ir.Global) bool {
	return g.Linkage == ir.Imported && g.Var.Name == libc.Errno && g.Var.Type.IsInteger()
}

// mayVary reports whether a call of f can find g with another value than its initial one.
func (im *image) mayVary(g *ir.Global, f *ir.Signature) bool {
	switch {
	case g.Linkage == ir.Imported:
		return !isStream(g) && (!isErrno(g) || f.Name != "main")
	case g.Const || f.Name == "main":
		return false
	case g.Linkage == ir.Exported:
		return true
	}
	if im.changed == nil {
		im.findChanged()
	}
	return im.changed[g.Var.Name]
}

func (im *image) findChanged() {
	im.changed = map[string]bool{}
	change := func(place *ir.Expr) {
		if root := place.Root(); root != nil && root.Global != nil {
			im.changed[root.Name] = true
		}
	}
	pointTo := func(e *ir.Expr) {
		if e.Op == ir.OpAddr {
			change(e.Args[0])
		}
	}
	for _, g := range im.prog.Globals {
		for _, init := range g.Init {
			init.Value.Walk(pointTo)
		}
	}
	for _, f := range im.prog.Funcs {
		for n := range f.All() {
			n.Walk(pointTo)
			if n.Dst != nil {
				change(n.Dst)
			}
		}
	}
}

// subscriptsPointers reports whether the program uses pointers for arrays, as C does. Its arguments and faults are
// then shown in that way.
func (im *image) subscriptsPointers() bool {
	subscripts := func(e *ir.Expr) bool { return e.Op == ir.OpIndex && e.Args[0].Type.Kind == ir.Pointer }
	if im.likeC == nil {
		im.likeC = new(im.prog.Limits.Widens || slices.ContainsFunc(im.prog.Funcs, func(f *ir.Func) bool {
			return slices.ContainsFunc(f.Nodes, func(n *ir.Node) bool { return n.Any(subscripts) })
		}))
	}
	return *im.likeC
}
