package smt

import (
	"slices"

	"transcheck/ir"
)

// NeedsObjects reports whether a program comes from C or uses some part of C's memory model. In any other program
// all pointers to a block have one type, so its memory can be numbered cells.
func NeedsObjects(prog *ir.Program) bool {
	if prog.Limits.Widens || len(prog.Globals) > 0 {
		return true
	}
	for _, f := range prog.Funcs {
		if f.ResultUnset || f.Untyped || len(f.Caveats) > 0 || typeNeedsObjects(f.Result) || slices.ContainsFunc(f.Vars, varNeedsObjects) {
			return true
		}
		for n := range f.All() {
			if n.Any(exprNeedsObjects) {
				return true
			}
		}
	}
	return false
}

func varNeedsObjects(v *ir.Var) bool { return v.Restrict || v.MayBeUnset || typeNeedsObjects(v.Type) }

func typeNeedsObjects(t *ir.Type) bool {
	for ; t != nil; t = t.Elem {
		pointsToArray := t.Kind == ir.Pointer && t.Elem != nil && t.Elem.Kind == ir.Array
		if t.IsBounded() || t.Kind == ir.Struct || t.Kind == ir.Void || pointsToArray {
			return true
		}
	}
	return false
}

func exprNeedsObjects(e *ir.Expr) bool {
	switch {
	case typeNeedsObjects(e.Type) || e.Op == ir.OpWithin:
		return true
	case e.Op == ir.OpCall:
		return e.Callee.Library || e.Callee.Indirect || e.Callee.Identity != ""
	case e.Op == ir.OpAddr:
		return e.Args[0].Op != ir.OpVar
	case e.Op == ir.OpIndex:
		return e.Args[0].Op != ir.OpVar || e.Args[0].Type.Kind == ir.Pointer
	case e.Op == ir.OpConvert:
		return e.Args[0].Type.Kind == ir.Pointer
	case e.Op == ir.OpSub || e.Op.IsOrdering():
		return e.Args[1].Type.Kind == ir.Pointer
	}
	return false
}
