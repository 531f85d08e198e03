package rewrite

import (
	"maps"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/tree"
)

// This file writes the run-time test that arrays do not overlap, for rewrites that assumed so. For each pair of
// variables that may overlap, of which the region writes one, the test is that the bytes which the region touches in
// one end before those in the other begin. extreme.go bounds the subscripts.

// An access is a node's access to a variable that may overlap another.
type access struct {
	effects.Access
	node *ir.Node
}

func (a access) writes() bool { return a.Mode != effects.Read }

func accesses(nodes []*ir.Node) (all []access) {
	for _, n := range nodes {
		for a := range effects.Accesses(n.Stmt) {
			declares := n.Kind == ir.Declare && a.Mode == effects.Write
			if a.Var != nil && len(a.Var.Overlaps) > 0 && !declares {
				all = append(all, access{a, n})
			}
		}
	}
	return all
}

// mayConflict returns the pairs of accessed variables that may overlap, and of which at least one is written.
func mayConflict(all []access) (pairs [][2]*ir.Var) {
	writes := map[*ir.Var]bool{}
	for _, a := range all {
		writes[a.Var] = writes[a.Var] || a.writes()
	}
	vars := slices.SortedFunc(maps.Keys(writes), byID)
	for i, a := range vars {
		for _, b := range vars[i+1:] {
			if (writes[a] || writes[b]) && slices.Contains(a.Overlaps, b) {
				pairs = append(pairs, [2]*ir.Var{a, b})
			}
		}
	}
	return pairs
}

// reorders reports whether some new nodes read and write other variables, or in another order, than the old did.
// A load whose value was never used does not count.
func (f *function) reorders(olds, nodes []*ir.Node) bool {
	unused := func(a access) bool {
		old := f.origin(a.node)
		v := effects.Def(old.Stmt)
		return old.Kind == ir.Assign && v != nil && f.movable(v) && !f.oldLive.Before(v, old.Succ[0])
	}
	return !slices.EqualFunc(slices.DeleteFunc(accesses(olds), unused), slices.DeleteFunc(accesses(nodes), unused),
		func(a, b access) bool {
			return a.Var == b.Var && a.writes() == b.writes() && a.node.Origin == b.node.Origin
		})
}

// needsWholeGuard returns the whole body if it must be guarded as one. That is so if a rule that may assume arrays
// apart has changed accesses outside any loop, since nothing then says over which statements it assumed that.
func (f *function) needsWholeGuard() []stmtRange {
	whole := f.wholeBody()
	if !f.assumes.Has(ir.ArraysApartThroughout) || slices.Contains(f.regionRanges(), whole) ||
		mayConflict(accesses(f.old.Graph.Nodes)) == nil {
		return nil
	}
	patchReorders := func(n *ir.Node) bool { return f.reorders([]*ir.Node{f.origin(n)}, []*ir.Node{n}) }
	regionReorders := func(r *region) bool { return !r.mayLoop() && f.reorders(r.oldNodes, r.nodes) }
	if slices.ContainsFunc(f.patches, patchReorders) || slices.ContainsFunc(f.regions, regionReorders) {
		return []stmtRange{whole}
	}
	return nil
}

// guardOverlap adds a condition for each pair of variables that the new text needs to be apart.
func (w *writer) guardOverlap() {
	olds := w.region.oldNodes
	if !w.assumes.Has(ir.ArraysApart) || !w.region.mayLoop() && !w.reorders(olds, w.region.nodes) {
		return
	}
	all, prints := accesses(olds), map[*ir.Var]footprint{}
	for _, pair := range mayConflict(all) {
		for i, v := range pair {
			if _, known := prints[v]; !known {
				prints[v] = w.footprint(v, pair[1-i], all)
			}
		}
		a, b := prints[pair[0]], prints[pair[1]]
		w.conditions = append(w.conditions, "("+csyntax.Binary(a.below(b), "||", b.below(a)).Text+")")
	}
	if len(w.conditions) == 1 && w.conditions[0][0] == '(' && len(prints) > 0 {
		w.conditions[0] = w.conditions[0][1 : len(w.conditions[0])-1]
	}
}

// A footprint is the bytes of a variable that a region touches: from its address plus start, up to that plus end.
// The offsets are doubles, which hold any real one exactly and cannot overflow.
type footprint struct {
	address, start, end csyntax.Expr // start may be empty
}

// below returns the test that a ends before b starts.
func (a footprint) below(b footprint) csyntax.Expr {
	needed := a.end
	if b.start.Text != "" {
		needed = csyntax.Binary(needed, "-", b.start)
	}
	return csyntax.Binary(csyntax.Binary(b.address, "-", a.address), ">=", needed)
}

func (w *writer) footprint(v, other *ir.Var, all []access) footprint {
	name, object := csyntax.Primary(w.name(v), 0), w.inC(v).Objects[0]
	size := func(of csyntax.Expr) csyntax.Expr {
		return csyntax.Expr{Text: "sizeof " + of.Text, Precedence: csyntax.PrecUnary}.To(csyntax.Double)
	}
	cannot := func(n *ir.Node, why string) {
		panic(w.file.Source.Errorf(n.Pos, "%s and %s may overlap, and that cannot be tested first, since %s; "+
			"declare them restrict", w.name(v), w.name(other), why).MendedBy(ir.OptionNoAlias, ""))
	}
	var first, last []*ir.Expr
	for _, a := range all {
		switch {
		case a.Var != v:
		case !object.Scope.Holds(w.region.span().Start) && object.Storage != tree.Param:
			cannot(a.node, w.name(v)+" is not yet declared")
		case object.Type.Elem == nil:
			return footprint{address: csyntax.Prefix("&", name).To(csyntax.Long), end: size(name)}
		case object.Type.Kind == tree.ArrayType:
			return footprint{address: name.To(csyntax.Long), end: size(name)}
		case len(a.Subscripts()) == 0:
			cannot(a.node, "this call may touch any part of "+w.name(v))
		default:
			low, high := w.extreme(a.Subscripts()[0], a.node, false), w.extreme(a.Subscripts()[0], a.node, true)
			if low == nil || high == nil {
				cannot(a.node, "the range of `"+a.Subscripts()[0].String()+"` is not known")
			}
			first, last = append(first, low), append(last, high)
		}
	}
	row := size(csyntax.Prefix("*", name))
	made := footprint{address: name.To(csyntax.Long), end: w.rows(ir.OpMax, last, 1, row)}
	if start := w.rows(ir.OpMin, first, 0, row); start.Text != "0" {
		made.start = start
	}
	return made
}

// rows returns `(op(subscripts…) + plus) * row`, where op is min or max and row is the size of one row.
func (w *writer) rows(op ir.Op, subscripts []*ir.Expr, plus int64, row csyntax.Expr) csyntax.Expr {
	count := subscripts[0]
	for _, e := range subscripts[1:] {
		count = simplify(ir.Binary(op, count, e))
	}
	count = simplify(ir.Binary(ir.OpAdd, count, ir.IntConst(plus)))
	switch {
	case count.Equal(ir.IntConst(0)):
		return csyntax.Integer(0)
	case count.Equal(ir.IntConst(1)):
		return row
	}
	defer setUntil(&w.inHeader, true)()
	return csyntax.Binary(w.plain(count), "*", row)
}
