package gen

import (
	"iter"
	"slices"

	"transcheck/ir"
)

// The steps of shrinking that change what a program declares. Their results are good only for printing.

// localisations yields the program with a parameter of its first function made a local variable.
func localisations(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for _, v := range prog.Funcs[0].Params {
			if edited := prog.Clone(); v.Type.Kind != ir.Array && isSetFirst(prog.Funcs[0], v) {
				redeclare(edited.Funcs[0], func(param *ir.Var) bool { return param != v }, nil)
				if !yield(edited) {
					return
				}
			}
		}
	}
}

// isSetFirst reports whether the first statement that mentions v gives it a value or takes its address. Any other variable
// is clearer as a parameter than as a local one that starts as zero.
func isSetFirst(fn *ir.Func, v *ir.Var) bool {
	for n := range fn.All() {
		if n.Dst.Mentions(v) || n.Src.Mentions(v) {
			return n.Dst != nil && n.Dst.Var == v && !n.Src.Mentions(v) || n.Src != nil && n.Src.Op == ir.OpAddr
		}
	}
	return true
}

// reductions yields the program with smaller arrays.
func reductions(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for most := range int64(6) {
			edited := prog.Clone()
			for _, fn := range edited.Funcs {
				redeclare(fn, everyParameter, func(_ *ir.Var, _ int, extent int64) int64 { return min(extent, most+1) })
			}
			if !yield(edited) {
				return
			}
		}
	}
}

// trimmings yields the program with one extent of one array of its first function made smaller.
func trimmings(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for _, array := range prog.Funcs[0].Vars {
			for trimmed := range array.Type.Extents() {
				for _, share := range shares {
					edited := prog.Clone()
					redeclare(edited.Funcs[0], everyParameter, func(v *ir.Var, dimension int, extent int64) int64 {
						if v == array && dimension == trimmed {
							return lessened(extent, share)
						}
						return extent
					})
					if !yield(edited) {
						return
					}
				}
			}
		}
	}
}

// withoutUnused drops the functions after the first that nothing calls, and the first's unused parameters.
func withoutUnused(prog *ir.Program) *ir.Program {
	called, main := map[string]bool{}, prog.Funcs[0]
	for _, fn := range prog.Funcs {
		for n := range fn.All() {
			if n.Kind == ir.Call {
				called[n.Src.Callee.Name] = true
			}
		}
	}
	prog.Funcs = slices.DeleteFunc(prog.Funcs, func(fn *ir.Func) bool { return fn != main && !called[fn.Name] })
	if !called[main.Name] {
		redeclare(main, func(v *ir.Var) bool { return mentions(main, v) }, nil)
	}
	return prog
}

// mentions reports whether a statement of fn holds v, or an array in whose extents v occurs.
func mentions(fn *ir.Func, v *ir.Var) bool {
	isNamed := func(e *ir.Expr) bool { return e.Var != nil && e.Var.Name == v.Name }
	return slices.ContainsFunc(fn.Nodes, func(n *ir.Node) bool {
		return !n.Removed && n.Any(func(e *ir.Expr) bool {
			return isNamed(e) ||
				e.Var != nil && slices.ContainsFunc(e.Type.Extents(), func(x *ir.Expr) bool { return x.Any(isNamed) })
		})
	})
}

func everyParameter(*ir.Var) bool { return true }

// A resizer gives the new value of a literal extent of an array.
type resizer func(array *ir.Var, dimension int, extent int64) int64

// redeclare keeps some parameters of fn, and makes the others local variables. Unless resize is nil, it changes the
// extents too.
func redeclare(fn *ir.Func, keep func(*ir.Var) bool, resize resizer) {
	old, sig := fn.Vars, *fn.Signature
	params := slices.DeleteFunc(slices.Clone(sig.Params), func(v *ir.Var) bool { return !keep(v) })
	locals := slices.DeleteFunc(slices.Clone(old), func(v *ir.Var) bool {
		return slices.Contains(params, v) || !mentions(fn, v)
	})
	fn.Signature, fn.Vars = &sig, nil
	for _, v := range slices.Concat(params, locals) {
		made := fn.AddVar(v.Name, resize.apply(v, v.Type, 0))
		for n := range fn.All() {
			if n.Kind == ir.Declare && n.Dst.Var == v && resize != nil {
				n.Stmt = declaration(made.Ref)
			}
			n.Stmt = substitute(n.Stmt, func(e *ir.Expr) bool { return e.Var == v }, made.Ref)
		}
	}
	sig.Params = fn.Vars[:len(params)]
}

// apply returns the type t, which is that of v from some dimension on, with its new extents.
func (resize resizer) apply(v *ir.Var, t *ir.Type, dimension int) *ir.Type {
	if t.Kind != ir.Array || resize == nil {
		return t
	}
	extent := t.Extent
	if extent.Op == ir.OpConst {
		extent = ir.IntConst(resize(v, dimension, extent.Int()))
	}
	return ir.ArrayOf(extent, resize.apply(v, t.Elem, dimension+1))
}
