package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/tree"
)

// An access is a read or a write of memory that may be another variable's too.
type access struct {
	*ir.Var
	element *ir.Expr // nil for a scalar, and for an array that is passed
	node    *ir.Node
	writes  bool
}

func accesses(nodes []*ir.Node) (all []access) {
	for _, n := range nodes {
		var visit func(e *ir.Expr, writes bool)
		visit = func(e *ir.Expr, writes bool) {
			args := e.Args
			switch e.Op {
			case ir.OpIndex:
				all, args = append(all, access{args[0].Var, e, n, writes}), args[1:]
			case ir.OpVar:
				all = append(all, access{e.Var, nil, n, writes || e.Type.Kind == ir.Array})
			}
			for _, arg := range args {
				visit(arg, e.Op == ir.OpAddr)
			}
		}
		if n.Src != nil {
			visit(n.Src, false)
		}
		if n.Dst != nil && n.Kind != ir.Declare {
			visit(n.Dst, true)
		}
	}
	return slices.DeleteFunc(all, func(a access) bool { return len(a.Overlaps) == 0 })
}

// mayConflict returns the pairs of variables that may overlap, of which some accesses touch both and write one.
func mayConflict(all []access) (pairs [][2]*ir.Var) {
	var vars []*ir.Var
	writes := map[*ir.Var]bool{}
	for _, a := range all {
		if _, seen := writes[a.Var]; !seen {
			vars = append(vars, a.Var)
		}
		writes[a.Var] = writes[a.Var] || a.writes
	}
	slices.SortFunc(vars, byID)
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
	idle := func(a access) bool {
		old := f.origin(a.node)
		v := effects.Def(old.Stmt)
		return old.Kind == ir.Assign && v != nil && f.movable(v) && !f.oldLive.before(v, old.Succ[0])
	}
	return !slices.EqualFunc(slices.DeleteFunc(accesses(olds), idle), slices.DeleteFunc(accesses(nodes), idle),
		func(a, b access) bool {
			return a.Var == b.Var && a.writes == b.writes && a.node.Origin == b.node.Origin
		})
}

// needsWholeGuard returns the whole body if it must be guarded as one: a rule that may not allow for overlap has changed
// accesses outside any loop, so there is no telling over what stretch it took arrays to be apart.
func (f *function) needsWholeGuard() []stmtRange {
	whole := f.wholeBody()
	if f.reliance != Anywhere || slices.Contains(f.regionRanges(), whole) || mayConflict(accesses(f.old.Graph.Nodes)) == nil {
		return nil
	}
	if slices.ContainsFunc(f.patches, func(n *ir.Node) bool {
		return f.reorders([]*ir.Node{f.origin(n)},
			[]*ir.Node{n})
	}) ||
		slices.ContainsFunc(f.regions, func(r *region) bool {
			return !f.holdsLoop(r.stmtRange) &&
				f.reorders(f.oldNodes(r.stmtRange), r.nodes)
		}) {
		return []stmtRange{whole}
	}
	return nil
}

// guardOverlap adds a condition for each pair of variables that the new text needs to be apart.
func (w *writer) guardOverlap() {
	olds := w.oldNodes(w.region.stmtRange)
	if w.reliance == NotAtAll || !w.holdsLoop(w.region.stmtRange) && !w.reorders(olds, w.region.nodes) {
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
		case len(object.Dims) == 0:
			return footprint{address: csyntax.Prefix("&", name).To(csyntax.Long), end: size(name)}
		case !object.Pointer && (object.Dims[0] != tree.Dim{}):
			return footprint{address: name.To(csyntax.Long), end: size(name)}
		case a.element == nil:
			cannot(a.node, "this call may touch any part of "+w.name(v))
		default:
			low, high := w.extreme(a.element.Args[1], a.node, false), w.extreme(a.element.Args[1], a.node, true)
			if low == nil || high == nil {
				cannot(a.node, "the range of "+quoted(a.element.Args[1])+" is not known")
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

// rows returns the bytes in as many rows as the least or greatest of some subscripts plus a constant.
func (w *writer) rows(op ir.Op, subscripts []*ir.Expr, plus int64, row csyntax.Expr) csyntax.Expr {
	count := subscripts[0]
	for _, e := range subscripts[1:] {
		count = simplify(ir.Binary(op, count, e))
	}
	switch count = simplify(ir.Binary(ir.OpAdd, count, ir.IntConst(plus))); {
	case count.Equal(ir.IntConst(0)):
		return csyntax.Integer(0)
	case count.Equal(ir.IntConst(1)):
		return row
	}
	w.inHeader = true
	defer func() { w.inHeader = false }()
	return csyntax.Binary(w.expr(count, nil).Expr, "*", row)
}
