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
	effects.Access

	node   *ir.Node
	kind   ir.StmtKind // of the node's statement, which a rewrite may change later
	call   *ir.Expr    // if a callee makes it
	medium Medium
	whole  bool     // any part of its object may be meant
	length *ir.Expr // if not nil, the library touches at most so many bytes from where the pointer leads
	update ir.Op    // if it is the read or the write of x in x := x op e, that operator; for a difference, OpAdd
	// addresses says that it only takes the variable's address (renewal.go).
	addresses bool

	// variable is the one that it lies in, or the pointer by whose name its array goes. It is nil for other cells.
	variable *ir.Var
	base     *affine.Symbol   // from which it is an offset, if that is known and a pointer could reach it
	walks    bool             // a loop steps its pointer
	location *affine.Location // once it is needed
	notation ir.Notation
}

func (t *access) writes() bool { return t.Mode != effects.Read }

func (t *access) spell(e *ir.Expr) string { return t.notation.Spell(e) }

func (t *access) byCallee() bool { return t.call != nil }

// isCertain reports whether an access by a callee surely happens, as the library's output does.
func (t *access) isCertain() bool { return t.medium == Events && t.call.Callee.Library }

// expr returns the reference, or the call that makes the access.
func (t *access) expr() *ir.Expr { return cmp.Or(t.call, t.Ref) }

func (t *access) isDeclaration() bool { return t.kind == ir.Declare && t.writes() }

func (t *access) replacesVariable() bool { return t.Form == effects.Place && t.Overwrites() }

// A collector gathers the accesses of one statement.
type collector struct {
	accesses []access
	first    int // where the statement's own accesses start
	node     *ir.Node
	notation ir.Notation
	callee   *summary // if the statement is a call
}

// appendAccesses appends what n reads and then what it writes.
func (s *Summaries) appendAccesses(accesses []access, n *ir.Node) []access {
	c := collector{accesses: accesses, first: len(accesses), node: n, notation: s.limits.Notation}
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
		c.add(access{Access: effects.Access{Ref: n.Src, Mode: effects.Write}, call: n.Src, medium: Events, whole: true})
	}
	return c.accesses
}

// collect adds the accesses of s, which is the node's statement or a part of it. If update is not 0, the access to the
// node's target belongs to an update by that operator.
func (c *collector) collect(s ir.Stmt, update ir.Op) {
	for a := range effects.GuardedAccesses(s) {
		t := access{Access: a, medium: Scalar, variable: a.Var}
		switch {
		case a.Mode == effects.Address, a.Var != nil && a.Var.Global != nil && a.Var.Global.Const:
			continue
		case a.Indirect():
			t.medium, t.whole = Cell, a.Form != effects.Place
		case holdsArray(a.Var.Type):
			t.medium, t.whole = Element, a.Ref.Op == ir.OpVar
		}
		if c.callee != nil && (a.Form != effects.Place || t.whole && a.Var.Type.Kind == ir.Array) {
			if !c.callee.mayMake(a, s.Src) {
				continue
			}
			t.call = s.Src
			if known := effects.Library(s.Src); known != nil && a.Form == effects.Block && known.Length > 0 {
				t.length = s.Src.Args[known.Length]
			}
		}
		if update != 0 && a.Ref.Equal(c.node.Dst) {
			t.update = update
		}
		c.add(t)
	}
}

// holdsArray reports whether t is an array, or a structure with one among its own members.
func holdsArray(t *ir.Type) bool {
	return t.Kind == ir.Array || slices.ContainsFunc(t.Fields, func(f *ir.Field) bool { return f.Type.Kind == ir.Array })
}

// add leaves out an access that repeats an unguarded one.
func (c *collector) add(t access) {
	t.node, t.kind = c.node, c.node.Kind
	t.notation = c.notation
	// Only the last few are compared, so that a huge expression stays linear.
	recent := c.accesses[max(c.first, len(c.accesses)-32):]
	for k := range recent {
		if u := &recent[k]; u.Var == t.Var && u.medium == t.medium && u.Mode == t.Mode && u.update == t.update &&
			u.Form == t.Form && u.call == t.call && u.Guard == nil && u.Ref.Equal(t.Ref) {
			return
		}
	}
	c.accesses = append(c.accesses, t)
}

// accessesIn returns the accesses of the nodes that keep accepts, in the media given or else in all. They are sorted
// into groups, and only two of one group can be to the same place. Each variable has a group, and so has each
// pointer that is used as an array. All cells share one, which has a copy of each access that a pointer could reach.
func (a *Analysis) accessesIn(nodes []*ir.Node, keep func(*ir.Node) bool, media ...Medium) []*access {
	accesses := make([]access, 0, 3*len(nodes))
	for _, n := range nodes {
		if keep == nil || keep(n) {
			accesses = a.summaries.appendAccesses(accesses, n)
		}
	}
	wanted := func(m Medium) bool { return len(media) == 0 || slices.Contains(media, m) }
	all := make([]*access, 0, len(accesses))
	for k := range accesses {
		t := &accesses[k]
		if t.medium == Scalar && (t.writes() || t.kind == ir.Cond) && wanted(Scalar) {
			if m, op := a.extremum(t.node); m == t.Var.Ref && m.Type.IsInteger() {
				t.update = op
			}
		}
		a.findBase(t)
		if wanted(t.medium) {
			all = append(all, t)
		}
		if t.variable != nil && t.base != nil && wanted(Cell) {
			cell := *t
			cell.medium = Cell
			all = append(all, &cell)
		}
	}
	slices.SortStableFunc(all, compareGroups)
	return all
}

// findBase finds the base of an access that a pointer could reach. One with a subscript, whose base is the same
// throughout the function, is to an element of an array.
func (a *Analysis) findBase(t *access) {
	if t.Var != nil && a.values.Aliases().Exposed(t.Var) {
		t.base = a.values.AddressOf(t.Var)
	}
	if t.medium != Cell || t.Pointer() == nil {
		return
	}
	pointer := t.Pointer()
	t.base, t.walks = a.values.Base(pointer, t.node)
	if t.base == nil || t.base.Level > 0 || len(t.Subscripts()) == 0 {
		return
	}
	if t.variable = t.base.Var; t.variable == nil || t.variable.ID < 0 {
		t.variable = pointer.Var
	}
	if t.base.Kind == affine.Address && !holdsArray(t.variable.Type) {
		t.variable = nil
	}
	if t.variable != nil {
		t.medium = Element
	}
}

// object returns the variable in which t surely lies, or nil.
func (t *access) object() *ir.Var {
	if t.base != nil && t.base.Kind == affine.Address {
		return t.base.Var
	}
	return t.Var
}

func compareGroups(s, t *access) int {
	if s.medium != t.medium || !s.medium.isVariable() {
		return cmp.Compare(s.medium, t.medium)
	}
	switch x, y := s.object(), t.object(); {
	case x != nil && y != nil:
		return cmp.Compare(x.ID, y.ID)
	case x != nil:
		return 1
	case y != nil:
		return -1
	}
	return cmp.Compare(s.base.Rank(), t.base.Rank())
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

// locate returns where t lies, which must be a place.
func (a *Analysis) locate(t *access) *affine.Location {
	if t.location == nil {
		t.location = a.values.Locate(t.Ref, t.node)
	}
	return t.location
}
