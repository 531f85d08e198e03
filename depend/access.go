package depend

import (
	"cmp"
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// An access is one end of a possible dependence. Most are those that package effects lists. Input and output count
// as writes to one place, and progress.go adds those through which a statement may stop a loop.
type access struct {
	effects.Access // for what a callee does, Ref is the call

	node   *ir.Node
	kind   ir.StmtKind // of the node's statement, which a rewrite may change later
	medium Medium
	whole  bool  // any element or cell may be meant
	update ir.Op // if it is the read or the write of x in x := x op e, that operator; for a difference, OpAdd

	place []affine.Form // the subscripts or the pointer, once they are needed
}

func (t *access) writes() bool { return t.Mode != effects.Read }

func (t *access) byCallee() bool { return t.kind == ir.Call && t.whole }

func (t *access) isDeclaration() bool { return t.kind == ir.Declare && t.writes() }

// A collector gathers the accesses of one statement.
type collector struct {
	accesses []access
	first    int // where the statement's own accesses start
	node     *ir.Node
	callee   *summary // if the statement is a call
}

// appendAccesses appends what n reads and then what it writes.
func (s *Summaries) appendAccesses(accesses []access, n *ir.Node) []access {
	c := collector{accesses: accesses, first: len(accesses), node: n}
	if n.Kind == ir.Call {
		c.callee = s.of(n.Src.Callee)
	}
	if n.Kind == ir.Assign && c.collectUpdate(n.Src, accumulation(n.Src.Op)) {
		c.collect(ir.Stmt{Dst: n.Dst}, accumulation(n.Src.Op))
	} else {
		c.collect(n.Stmt, 0)
	}
	switch {
	case n.Kind == ir.Read || n.Kind == ir.Write:
		c.add(access{Access: effects.Access{Mode: effects.Write}, medium: Events})
	case n.Kind == ir.Call && c.callee.events:
		c.add(access{Access: effects.Access{Ref: n.Src, Mode: effects.Write}, medium: Events, whole: true})
	}
	return c.accesses
}

// collect adds the accesses of s, which is the node's statement or a part of it. If update is not 0, the access to the
// node's target belongs to an update by that operator.
func (c *collector) collect(s ir.Stmt, update ir.Op) {
	for a := range effects.GuardedAccesses(s) {
		t := access{Access: a, medium: Scalar}
		switch {
		case a.Mode == effects.Address:
			continue
		case a.Indirect():
			t.medium, t.whole = Cell, a.Pointer() == nil || a.Mode == effects.Free
		case a.Var.Type.Kind == ir.Array:
			t.medium, t.whole = Element, len(a.Subscripts()) == 0
		}
		if t.whole && c.callee != nil {
			if !c.callee.mayMake(a, s.Src) {
				continue
			}
			t.Ref = s.Src
		}
		if update != 0 && a.Ref.Equal(c.node.Dst) {
			t.update = update
		}
		c.add(t)
	}
}

// add leaves out an access that repeats an unguarded one.
func (c *collector) add(t access) {
	t.node, t.kind = c.node, c.node.Kind
	// Only the last few are compared, so that a huge expression stays linear.
	recent := c.accesses[max(c.first, len(c.accesses)-32):]
	for k := range recent {
		if u := &recent[k]; u.Var == t.Var && u.medium == t.medium && u.Mode == t.Mode && u.update == t.update &&
			u.whole == t.whole && u.Guard == nil && u.Ref.Equal(t.Ref) {
			return
		}
	}
	c.accesses = append(c.accesses, t)
}

// accessesIn returns the accesses of the nodes that keep accepts, in the media given or else in all. They are sorted
// into groups, and only two of one group can be to the same place. Each array and each scalar has a group, and all
// cells share one, which also has the scalars whose address is taken.
func (a *Analysis) accessesIn(nodes []*ir.Node, keep func(*ir.Node) bool, media ...Medium) []*access {
	accesses := make([]access, 0, 3*len(nodes))
	for _, n := range nodes {
		if keep == nil || keep(n) {
			accesses = a.summaries.appendAccesses(accesses, n)
		}
	}
	all := make([]*access, 0, len(accesses))
	for k := range accesses {
		t := &accesses[k]
		if len(media) > 0 && !slices.Contains(media, t.medium) {
			continue
		}
		if t.medium == Scalar && (t.writes() || t.kind == ir.Cond) {
			if v, op := a.extremum(t.node); v == t.Var {
				t.update = op
			}
		}
		all = append(all, t)
		if t.medium == Scalar && a.values.Addressed(t.Var) {
			cell := *t
			cell.medium = Cell
			all = append(all, &cell)
		}
	}
	slices.SortStableFunc(all, compareGroups)
	return all
}

func compareGroups(s, t *access) int {
	if s.medium == t.medium && s.medium.isVariable() {
		return cmp.Compare(s.Var.ID, t.Var.ID)
	}
	return cmp.Compare(s.medium, t.medium)
}

// groups splits what accessesIn returns into its groups.
func groups(accesses []*access) (all [][]*access) {
	start := 0
	for end := 1; end <= len(accesses); end++ {
		if end == len(accesses) || compareGroups(accesses[start], accesses[end]) != 0 {
			all = append(all, accesses[start:end])
			start = end
		}
	}
	return all
}

// placeOf returns the subscripts of t, or the pointer that it follows; none if it has neither.
func (a *Analysis) placeOf(t *access) []affine.Form {
	var parts []*ir.Expr
	switch {
	case t.place != nil:
		return t.place
	case t.medium == Element:
		parts = t.Subscripts()
	case t.medium != Cell:
	case t.Var != nil:
		parts = []*ir.Expr{{Op: ir.OpAddr, Type: ir.PointerTo(t.Var.Type), Args: []*ir.Expr{t.Ref}}}
	case t.Pointer() != nil:
		parts = []*ir.Expr{t.Pointer()}
	}
	t.place = make([]affine.Form, len(parts))
	for k, e := range parts {
		t.place[k] = a.values.Of(e, t.node)
	}
	return t.place
}
