package depend

// `var x: T unset`, and the `var` of an array, make a new object, and pointers to the old one dangle. So `&x` depends on
// which `var` ran last, even if no value passes through x, unless the language has [ir.Limits.EndsScopes].

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// testRenewals tests the variables that the loops declare so, and whose address is taken. They are never private.
func (s *search) testRenewals() bool {
	if s.summaries.limits.EndsScopes || len(s.media) > 0 && !slices.Contains(s.media, Scalar) {
		return true
	}
	var tested []*ir.Var
	for _, l := range s.inner {
		for _, n := range l.Nodes {
			if !effects.Renews(n.Stmt) || !s.values.Aliases().Addressed(n.Dst.Var) || slices.Contains(tested, n.Dst.Var) {
				continue
			}
			v := n.Dst.Var
			tested = append(tested, v)
			if !s.testPairs(s.identityAccesses(v, 0, s.From), s.identityAccesses(v, 1, s.To), 0) {
				return false
			}
		}
	}
	return true
}

// identityAccesses returns an access to all of v for each statement on one side that may touch it, or takes its address.
func (s *search) identityAccesses(v *ir.Var, side int, keep func(*ir.Node) bool) (list []*access) {
	s.steps -= len(s.inner[side].Nodes)
	for _, n := range s.inner[side].Nodes {
		t := access{Access: effects.Access{Ref: v.Ref, Var: v}, node: n, kind: n.Kind, medium: Scalar, whole: true, variable: v}
		switch {
		case keep != nil && !keep(n):
			continue
		case s.values.Aliases().MayDef(n.Stmt, v):
			t.Mode = effects.Write
		case effects.TakesAddress(n.Stmt, v):
			t.Mode, t.addresses = effects.Read, true
		case s.values.Aliases().Uses(n.Stmt, v):
			t.Mode = effects.Read
		default:
			continue
		}
		list = append(list, &t)
	}
	return list
}

// checkRenewals reports whether the loop's own text makes no such variable anew.
func (j *judgement) checkRenewals() bool {
	for _, n := range j.loop.Nodes {
		if !j.in.summaries.limits.EndsScopes && effects.Renews(n.Stmt) && j.in.isOwn(n.Dst.Var) && j.values.Aliases().Addressed(n.Dst.Var) {
			return j.fail("`%s` is made anew %s, so a pointer to it depends on which iteration ran last", n.Dst.Var.ShownName(), j.where(n))
		}
	}
	return true
}
