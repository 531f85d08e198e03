package rewrite

import (
	"slices"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// This file writes the run-time test that memory does not overlap, for rewrites that took accesses with different
// bases to be apart. For each pair of bases that may overlap, of which the region writes one, the test is that the
// bytes which the region touches by way of one are not among those of the other. footprint.go finds those bytes.

// An access is a node's access to memory.
type access struct {
	effects.Access
	node *ir.Node
}

// accesses returns what some nodes read and change.
func accesses(nodes []*ir.Node) (all []access) {
	for _, n := range nodes {
		for a := range effects.Accesses(n.Stmt) {
			if a.Mode != effects.Address {
				all = append(all, access{a, n})
			}
		}
	}
	return all
}

// memoryAccesses returns the accesses of some nodes that have a base, and that another base could reach.
func (f *function) memoryAccesses(nodes []*ir.Node) []access {
	return slices.DeleteFunc(accesses(nodes), func(a access) bool {
		return depend.BaseOf(a.Access) == nil || a.node.Kind == ir.Declare ||
			a.Var != nil && !f.oldAliases.Exposed(a.Var)
	})
}

// byBase groups some accesses by their bases, in the order of the first of each.
func (f *function) byBase(all []access) (groups [][]access) {
	for _, a := range all {
		i := slices.IndexFunc(groups, func(group []access) bool {
			return !depend.HaveOtherBases(group[0].Access, a.Access) && f.walker(group[0]) == f.walker(a)
		})
		if i < 0 {
			groups = append(groups, []access{a})
		} else {
			groups[i] = append(groups[i], a)
		}
	}
	return groups
}

// mayConflict reports whether an old access of one group may be to the same memory as one of another.
func (f *function) mayConflict(xs, ys []access) bool {
	return slices.ContainsFunc(xs, func(x access) bool {
		return slices.ContainsFunc(ys, func(y access) bool { return f.oldAliases.MayAliasInAnyOrder(x.Access, y.Access) })
	})
}

// conflicts returns the accesses of some old nodes by their bases, and the pairs of those groups that may conflict.
func (f *function) conflicts(olds []*ir.Node) (groups [][]access, pairs [][2]int) {
	groups = f.byBase(f.memoryAccesses(olds))
	for i, xs := range groups {
		for j := i + 1; j < len(groups); j++ {
			if f.mayConflict(xs, groups[j]) {
				pairs = append(pairs, [2]int{i, j})
			}
		}
	}
	return groups, pairs
}

// reorders reports whether some new nodes read and write other memory, or in another order, than the old did.
// A load whose value was never used does not count.
func (f *function) reorders(olds, nodes []*ir.Node) bool {
	used := func(nodes []*ir.Node) []access {
		return slices.DeleteFunc(f.memoryAccesses(nodes), func(a access) bool {
			old := f.origin(a.node)
			v := effects.Def(old.Stmt)
			return old.Kind == ir.Assign && v != nil && f.movable(v) && !f.oldLive.Before(v, old.Succ[0])
		})
	}
	return !slices.EqualFunc(used(olds), used(nodes), func(a, b access) bool {
		return !depend.HaveOtherBases(a.Access, b.Access) && a.Changes() == b.Changes() && a.node.Origin == b.node.Origin
	})
}

// needsWholeGuard returns the whole body if it must be guarded as one. That is so if a rule that may assume memory
// apart has changed accesses outside any loop, since nothing then says over which statements it assumed that.
func (f *function) needsWholeGuard() []stmtRange {
	if !f.assumes.Has(ir.ArraysApartThroughout) || slices.Contains(f.regionRanges(), f.wholeBody()) {
		return nil
	}
	patchReorders := func(n *ir.Node) bool { return f.reorders([]*ir.Node{f.origin(n)}, []*ir.Node{n}) }
	regionReorders := func(r *region) bool { return !r.mayLoop() && f.reorders(r.oldNodes, r.nodes) }
	if !slices.ContainsFunc(f.patches, patchReorders) && !slices.ContainsFunc(f.regions, regionReorders) {
		return nil
	}
	if _, pairs := f.conflicts(f.old.Graph.Nodes); pairs == nil {
		return nil
	}
	return []stmtRange{f.wholeBody()}
}

// needsOverlapTest reports whether the region's new text needs memory to be apart that may not be.
func (w *writer) needsOverlapTest() bool {
	olds := w.region.oldNodes
	if !w.assumes.Has(ir.ArraysApart) || !w.region.mayLoop() && !w.reorders(olds, w.region.nodes) {
		return false
	}
	_, pairs := w.conflicts(olds)
	return pairs != nil
}

// testOverlap adds the conditions for each pair of bases that may conflict.
func (w *writer) testOverlap() {
	groups, pairs := w.conflicts(w.region.oldNodes)
	prints := map[int][]footprint{}
	for _, pair := range pairs {
		for i, group := range pair {
			if _, known := prints[group]; known {
				continue
			}
			prints[group] = w.footprints(groups[group], func(n *ir.Node, why string) {
				own, other := depend.BaseOf(groups[group][0].Access), depend.BaseOf(groups[pair[1-i]][0].Access)
				w.refuseGuard(w.errorAt(int(n.Pos)-1, "%s and %s may overlap, and that cannot be tested first, since %s; "+
					"declare them restrict", w.quoted(own), w.quoted(other), why).MendedBy(ir.OptionNoAlias, ""))
			})
		}
		for _, a := range prints[pair[0]] {
			for _, b := range prints[pair[1]] {
				w.requireApart(a, b)
			}
		}
	}
}

// quoted returns e for a message: as the text has it, if it does.
func (f *function) quoted(e *ir.Expr) string {
	if e.Op == ir.OpVar && f.inC(e.Var).Name != "" {
		return f.inC(e.Var).Name
	}
	if s := f.spellingInFunction(e); s != nil {
		return f.file.TextOf(s.Span)
	}
	return e.String()
}
