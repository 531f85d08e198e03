package inputs

import (
	"slices"

	"transcheck/ir"
)

// hints are what the text of a program says about its inputs.
type hints struct {
	ints          []int64
	floats        []float64
	extents       []bool // by parameter: it occurs in the extent of another
	used          []bool // by parameter: the body names it
	calls         bool
	movesPointers bool // it adds to a pointer, or passes one to a function that may

	elastic bool         // it uses memory as C does
	apart   bool         // it has pointers, and all are restrict, so none in memory should overlap either
	globals []*ir.Global // that it names, constants aside
}

func hintsOf(funcs []*ir.Func) hints {
	params := len(funcs[0].Params)
	h := hints{ints: []int64{0}, floats: []float64{0, 1}, extents: make([]bool, params), used: make([]bool, params)}
	for _, v := range funcs[0].Params {
		h.elastic = h.elastic || needsElastic(v)
		t := v.Type
		if t.Kind == ir.Pointer {
			t = t.Elem
		}
		for _, extent := range t.Extents() {
			extent.Walk(func(e *ir.Expr) {
				if e.Op == ir.OpVar && e.Var.Global == nil && int(e.Var.ID) < len(h.extents) {
					h.extents[e.Var.ID] = true
					h.used[e.Var.ID] = h.used[e.Var.ID] || v.Type.Kind == ir.Pointer
				}
			})
		}
	}
	pointers := slices.DeleteFunc(slices.Clone(funcs[0].Vars), func(v *ir.Var) bool { return v.Type.Kind != ir.Pointer })
	h.apart = len(pointers) > 0 && !slices.ContainsFunc(pointers, func(v *ir.Var) bool { return !v.Restrict })
	for _, f := range funcs {
		for n := range f.All() {
			n.Walk(h.note)
			n.Walk(h.noteMemory)
		}
	}
	return h
}

func (h *hints) note(e *ir.Expr) {
	const mostConstants = 64
	switch {
	case e.Op == ir.OpVar && e.Var.Constant() != nil:
		h.note(e.Var.Constant())
	case e.Op == ir.OpVar && int(e.Var.ID) < len(h.used):
		h.used[e.Var.ID] = true
	case e.Op == ir.OpCall:
		passes := slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return arg.Type.Kind == ir.Pointer })
		h.calls = true
		h.movesPointers = h.movesPointers || passes
	case e.Op == ir.OpAdd || e.Op == ir.OpSub:
		h.movesPointers = h.movesPointers || e.Type.Kind == ir.Pointer
	case e.Op != ir.OpConst:
	case e.Type.IsInteger() && len(h.ints) < mostConstants && !slices.Contains(h.ints, e.Int()):
		h.ints = append(h.ints, e.Int())
	case e.Type.IsFloat() && len(h.floats) < mostConstants && !slices.Contains(h.floats, e.Float()):
		h.floats = append(h.floats, e.Float())
	}
}

// noteMemory looks for what only an elastic input can serve.
func (h *hints) noteMemory(e *ir.Expr) {
	switch {
	case e.Op == ir.OpVar && e.Var.Global != nil:
		h.elastic = true
		g := e.Var.Global
		if !g.Const && !slices.ContainsFunc(h.globals, func(known *ir.Global) bool { return known.Var.Name == g.Var.Name }) {
			h.globals = append(h.globals, g)
		}
	case (e.Op == ir.OpIndex || e.Op == ir.OpConvert) && e.Args[0].Type.Kind == ir.Pointer, e.Op == ir.OpCall && e.Callee.Opaque != "":
		h.elastic = true
	case e.Op == ir.OpCall:
		h.elastic = h.elastic || slices.ContainsFunc(e.Callee.Params, needsElastic)
	}
}

// needsElastic reports whether a parameter has a type or a promise that comes from C.
func needsElastic(v *ir.Var) bool {
	t := v.Type.Element()
	for t.Kind == ir.Pointer {
		t = t.Elem
	}
	return v.Restrict || t.IsBounded() || !t.IsScalar()
}
