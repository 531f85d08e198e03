package diff

import (
	"slices"

	"transcheck/ir"
)

// Identical reports whether f and g do the same statements along the same edges from their entries. It is exact,
// so a proof may rest on it.
func Identical(f, g *ir.Func) bool {
	if f == g {
		return true
	}
	for i, v := range f.Params {
		if !sameExpr(v.Ref, g.Params[i].Ref) || !slices.EqualFunc(v.Type.Extents(), g.Params[i].Type.Extents(), sameExpr) {
			return false
		}
	}
	partner := make([]*ir.Node, len(f.Nodes))
	partner[f.Entry.ID] = g.Entry
	for work := []*ir.Node{f.Entry}; len(work) > 0; {
		n := work[len(work)-1]
		m := partner[n.ID]
		work = work[:len(work)-1]
		if !sameStmt(n.Stmt, m.Stmt) {
			return false
		}
		for slot, to := range n.Succs() {
			if partner[to.ID] == nil {
				partner[to.ID] = m.Succ[slot]
				work = append(work, to)
			} else if partner[to.ID] != m.Succ[slot] {
				return false
			}
		}
	}
	return true
}

func sameStmt(s, t ir.Stmt) bool {
	return s.Kind == t.Kind && sameExpr(s.Dst, t.Dst) && sameExpr(s.Src, t.Src)
}

// sameExpr compares expressions of two functions, so variables by name and type.
func sameExpr(e, f *ir.Expr) bool {
	switch {
	case e == f:
		return true
	case e == nil || f == nil:
		return false
	case e.Op == ir.OpVar && f.Op == ir.OpVar:
		return e.Var.Name == f.Var.Name && e.Type.Same(f.Type)
	case e.Op == ir.OpCall && f.Op == ir.OpCall && (e.Callee.Index < 0) != (f.Callee.Index < 0):
		return false
	}
	return e.SameHead(f) && slices.EqualFunc(e.Args, f.Args, sameExpr)
}
