package depend

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/ir/liveness"
)

// passesOnlyExtents reports whether the loops named store to an array whose elements are then dead, and whose extents
// may vary. Such a store depends on the last `var`, since it may fault. A rule that runs parts of an iteration apart asks
// `live` what passes between them, and would not hear of that. So the array is not taken as private.
func (s *search) passesOnlyExtents(array *ir.Var) bool {
	nodes := slices.Concat(s.inner[0].Nodes, s.inner[1].Nodes)
	var first *ir.Expr
	varies := func(n *ir.Node) bool {
		if n.Kind != ir.Declare || n.Dst.Var != array {
			return false
		}
		first = cmp.Or(first, n.Src)
		return !n.Src.Equal(first) || n.Src.Any(func(e *ir.Expr) bool { return e.Op == ir.OpVar })
	}
	if !slices.ContainsFunc(nodes, varies) {
		return false
	}
	elements := liveness.New(s.fn, nil)
	return slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		return n.Kind != ir.Declare && s.values.Aliases().MayDef(n.Stmt, array) && !elements.Before(array, n)
	})
}
