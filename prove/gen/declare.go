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
			if edited := prog.Clone(); isBasic(v.Type) {
				redeclare(edited.Funcs[0], func(param *ir.Var) bool { return param != v }, 0)
				if !yield(edited) {
					return
				}
			}
		}
	}
}

// reductions yields the program with smaller arrays.
func reductions(prog *ir.Program) iter.Seq[*ir.Program] {
	return func(yield func(*ir.Program) bool) {
		for most := range int64(6) {
			edited := prog.Clone()
			for _, fn := range edited.Funcs {
				redeclare(fn, func(*ir.Var) bool { return true }, most+1)
			}
			if !yield(edited) {
				return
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
		redeclare(main, func(v *ir.Var) bool { return mentions(main, v) }, 0)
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

// redeclare keeps some parameters of fn, and makes the others local variables. Unless most is 0, it cuts the literal
// extents down to that.
func redeclare(fn *ir.Func, keep func(*ir.Var) bool, most int64) {
	old, sig := fn.Vars, *fn.Signature
	params := slices.DeleteFunc(slices.Clone(sig.Params), func(v *ir.Var) bool { return !keep(v) })
	locals := slices.DeleteFunc(slices.Clone(old), func(v *ir.Var) bool {
		return slices.Contains(params, v) || !mentions(fn, v)
	})
	fn.Signature, fn.Vars = &sig, nil
	for _, v := range slices.Concat(params, locals) {
		made := fn.AddVar(v.Name, reduced(v.Type, most))
		for n := range fn.All() {
			if n.Kind == ir.Declare && n.Dst.Var == v && most > 0 {
				n.Stmt = declaration(made.Ref)
			}
			n.Stmt = substitute(n.Stmt, func(e *ir.Expr) bool { return e.Var == v }, made.Ref)
		}
	}
	sig.Params = fn.Vars[:len(params)]
}

func reduced(t *ir.Type, most int64) *ir.Type {
	if t.Kind != ir.Array || most == 0 {
		return t
	}
	extent := t.Extent
	if extent.Op == ir.OpConst {
		extent = ir.IntConst(min(extent.Int(), most))
	}
	return ir.ArrayOf(extent, reduced(t.Elem, most))
}
