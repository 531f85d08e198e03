package reorder

// This file proves the rules that change where a block keeps its data, such as scalar expansion, contraction, scalar
// replacement and packing. Such a rule has a *buffer*, a fresh variable or array, and puts a cell of it in place of one
// variable or element of the old program, the *original*.
//
// The other files prove the rule with the buffer erased: without its declaration, its substitutions and the statements that
// copy to and from it. What is left to show is that the erased replacement and the real one run alike. They have the same
// control flow and the same state, but for one of these relations:
//
//	temporary  While an instance runs, its cell holds what the original would. Between instances the original is dead.
//	copy       From the load on, each cell holds the value of the element that it was loaded from.
//	cache      From the load to the store, the cell holds what the element would, and nothing else looks at the element.
//
// storage_axioms.go says what the predicates promise, and docs/proofs-storage.md why the obligations suffice.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// storage is what a replacement does with its buffer.
type storage struct {
	buffer, original *ir.Var
	users            []*node // the blocks that have a cell in place of the original
	// Each of these may be nil.
	declaration, load, store *node
}

// A relation is how the cells of a buffer stand for the original.
type relation uint8

const (
	asTemporary relation = iota
	asCopy
	asCache
)

// isRenaming reports whether a substitution replaces an element, or puts one in.
func isRenaming(sub syntax.Substitution) bool {
	return sub.Var.Meta == ir.MetaExpr || sub.Var.Meta == ir.MetaVar && sub.With.Op == ir.OpIndex
}

// bufferOf returns t for a cell `t` or `t[i][j]`, and else nil.
func bufferOf(cell *ir.Expr) *ir.Var {
	if cell.Op == ir.OpIndex {
		cell = cell.Args[0]
	}
	if cell.Op != ir.OpVar || cell.Var.Meta != ir.MetaVar {
		return nil
	}
	return cell.Var
}

func subscriptsOf(cell *ir.Expr) []*ir.Expr {
	if cell == nil || cell.Op != ir.OpIndex {
		return nil
	}
	return cell.Args[1:]
}

// findStorage marks the nodes of the replacement that use a buffer. It reports false unless there is none, or just one
// that stands for one original and has at most one declaration, load and store.
func (r *rule) findStorage() bool {
	for _, b := range r.new.blocks() {
		subs := b.stmt.Substitutions
		if !slices.ContainsFunc(subs, isRenaming) {
			continue
		}
		if r.storage == nil {
			r.storage = &storage{buffer: bufferOf(subs[0].With), original: subs[0].Var}
		}
		s := r.storage
		if len(subs) > 1 || s.buffer == nil || s.buffer != bufferOf(subs[0].With) || s.original != subs[0].Var {
			return false
		}
		b.cell, b.substitutions = subs[0].With, nil
		s.users = append(s.users, b)
	}
	for _, n := range r.new.all() {
		if r.storage != nil && (n.kind == assignment || n.kind == transfer) && !r.storage.take(n) {
			return false
		}
	}
	isLoose := func(n *node) bool { return n.kind == transfer && n.cell == nil }
	return !slices.ContainsFunc(r.nodes(), isLoose)
}

// take makes a statement the declaration, the load or the store, if it is one. It reports false of a second.
func (s *storage) take(n *node) bool {
	dst, src := n.stmt.Stmt.Dst, n.stmt.Stmt.Src
	var role **node
	switch {
	case n.stmt.Like == s.original.Ref && dst == s.buffer.Ref:
		role, n.cell = &s.declaration, dst
	case src == s.original.Ref && bufferOf(dst) == s.buffer:
		role, n.cell = &s.load, dst
	case dst == s.original.Ref && bufferOf(src) == s.buffer:
		role, n.cell = &s.store, src
	default:
		return true
	}
	isFirst := *role == nil
	*role = n
	n.kind, n.index, n.from = transfer, nil, nil
	return isFirst
}

// accessors returns the nodes that read or write a cell.
func (s *storage) accessors() []*node {
	return slices.DeleteFunc(append([]*node{s.load, s.store}, s.users...), func(n *node) bool { return n == nil })
}

func (s *storage) extents() []*ir.Expr {
	if s.declaration == nil {
		return nil
	}
	return s.declaration.stmt.Stmt.Src.Args
}

func (s *storage) relation() relation {
	switch {
	case s.store != nil:
		return asCache
	case s.load != nil:
		return asCopy
	}
	return asTemporary
}

// checkBuffer checks that nothing else mentions the buffer, and that each access follows its declaration.
func (m *machine) checkBuffer() {
	r, s := m.rule, m.rule.storage
	name := s.buffer.Name
	if !r.facts.Fresh(s.buffer) {
		m.fail("`%s` may not be a fresh variable", name)
	}
	for _, n := range r.nodes() {
		if n.index == s.buffer || slices.ContainsFunc(n.expressions(), func(e *ir.Expr) bool { return e.Mentions(s.buffer) }) {
			m.fail("`%s` has another use than to stand for `%s`", name, s.original.Name)
		}
	}
	for _, n := range s.accessors() {
		if len(subscriptsOf(n.cell)) != len(s.extents()) {
			m.fail("`%s` does not have one subscript for each extent of `%s`", n.cell, name)
		}
		if d := s.declaration; d != nil && (!d.parent.contains(n) || n.first < d.first || d.parent.stmt != nil && d.parent.stmt.Else != nil) {
			m.fail("`%s` may not be declared when `%s` runs", name, n.stmt)
		}
	}
	for _, extent := range s.extents() {
		if !m.isConstant(extent) {
			m.fail("the extent `%s` may not be a constant", extent)
		}
	}
}

// checkOriginal checks that the condition says what the relation needs of the old loop.
func (m *machine) checkOriginal() {
	r, s := m.rule, m.rule.storage
	if len(r.old.children) != 1 || r.old.children[0].kind != loop {
		m.fail("the pattern is not one loop")
		return
	}
	whole, name := r.old.children[0], s.original.Name
	if s.relation() == asTemporary {
		if len(whole.children) != 1 || whole.children[0].kind != block || !m.isTemporary(whole) {
			m.fail("`%s` may take a value from one run of a block to other code", name)
		}
		return
	}
	indices, isLocated := m.locatingIndices(whole)
	switch {
	case s.load == nil:
		m.fail("nothing loads `%s`", s.buffer.Name)
	case m.promise("isolated", whole) == nil:
		m.fail("the loop may reach `%s` by another name, or have an event", name)
	case !isLocated:
		m.fail("the loop may change which element `%s` is", name)
	case s.relation() == asCopy && m.promise("read_only", whole) == nil:
		m.fail("the loop may store to `%s`, and nothing stores `%s` back", name, s.buffer.Name)
	case s.relation() == asCache && len(indices) > 0:
		m.fail("`%s` is stored back, so it must be one element throughout", name)
	case s.relation() == asCache:
		m.checkCache()
	}
	for _, n := range r.new.where((*node).writes) {
		if !r.facts.Fresh(n.index) && len(r.writers(whole, r.variable(n))) == 0 {
			m.fail("`%s` may change which element `%s` is", n.index.Name, name)
		}
	}
}

// checkCache checks that each block runs on the cell, between one load and one store.
func (m *machine) checkCache() {
	r, s := m.rule, m.rule.storage
	if len(s.load.loops())+len(s.store.loops()) > 0 {
		m.fail("`%s` may be loaded or stored more than once", s.buffer.Name)
	}
	for _, b := range r.new.blocks() {
		if b.cell == nil || b.first > s.store.first {
			m.fail("`%s` may use `%s` while its value is in `%s`", b.stmt, s.original.Name, s.buffer.Name)
		}
	}
	for _, b := range r.old.blocks() {
		if m.promise("always_loads", b) == nil {
			m.fail("`%s` may store to `%s` before reading it, when it is unset", b.stmt, s.original.Name)
		}
	}
}

// storage yields the obligations about the buffer, if there is one. It may also find a fault in the shape.
func (p *prover) storage(yield func(obligation) bool) {
	s := p.rule.storage
	if s == nil {
		return
	}
	p.machine.checkBuffer()
	p.machine.checkOriginal()
	if p.machine.err != nil {
		return
	}
	for _, o := range slices.Concat(p.transfersAreSafe(), p.cellsExist(), p.cellsAreLoaded(), p.cellIsStored()) {
		if !yield(o) {
			return
		}
	}
}

// subscripts returns which cell a point of the replacement accesses.
func (m *machine) subscripts(at point) (values []*smt.Term) {
	for _, e := range subscriptsOf(at.at.cell) {
		values = append(values, m.in(at.state).number(e))
	}
	return values
}

// location returns which element the original is at a point: the values of the indices that it moves with.
func (m *machine) location(at point) (values []*smt.Term) {
	indices, _ := m.locatingIndices(m.rule.old.children[0])
	for _, x := range indices {
		if m.rule.loopOn(at.at, x) == nil {
			m.fail("`%s` is not in a loop on `%s`", at.at.stmt, x.Name)
		}
		values = append(values, m.in(at.state).number(x.Ref))
	}
	return values
}

func (m *machine) areEqual(xs, ys []*smt.Term) *smt.Term {
	all := m.math.True
	for k := range xs {
		all = m.math.And(all, m.math.Eq(xs[k], ys[k]))
	}
	return all
}

// tripsLike returns the chooser of the trips in which each loop's index is as at a point, if that is in a loop on it.
func (m *machine) tripsLike(at point) chooser {
	return func(_ point, t *trip) {
		if l := m.rule.loopOn(at.at, m.rule.variable(t.loop)); l != nil {
			t.value = indicesAt(at)[l]
		} else {
			t.count = m.math.Int(0)
		}
	}
}

// oldAccesses says that the pattern has an instance that surely accesses the element which a point of the replacement
// does, by the promise of a predicate. It also returns what is known of such instances.
func (m *machine) oldAccesses(at point, predicate string) (some, given *smt.Term) {
	a := m.math
	some, given = a.False, a.True
	for _, b := range m.rule.old.blocks() {
		if m.promise(predicate, b) != nil {
			old := m.reach(b, m.tripsLike(at))
			some = a.Or(some, a.And(old.exists, m.areEqual(m.location(old), m.location(at))))
			given = a.And(given, old.given)
		}
	}
	return some, given
}

// transfersAreSafe returns the obligations that the old loop reads each element that is loaded, and writes the one that
// is stored.
func (p *prover) transfersAreSafe() (all []obligation) {
	m, a, s := p.machine, p.math, p.rule.storage
	add := func(n *node, predicate, verb string) {
		if n == nil {
			return
		}
		at := m.reach(n, m.anyTrip("a"))
		some, given := m.oldAccesses(at, predicate)
		all = append(all, obligation{
			name: Faults, about: n.stmt.String(), formula: a.And(m.holds(at), given, a.Not(some)),
			reason: fmt.Sprintf("`%s` may %s an element that the old loop does not", n.stmt, verb),
		})
	}
	add(s.load, "always_loads", "read")
	add(s.store, "always_stores", "write")
	return all
}

// cellsExist returns the obligations that each extent is positive, and each subscript within it.
func (p *prover) cellsExist() (all []obligation) {
	m, a, s := p.machine, p.math, p.rule.storage
	var extents []*smt.Term
	for _, e := range s.extents() {
		extents = append(extents, m.in(nil).number(e))
		all = append(all, obligation{
			name: Extent, about: e.String(), reason: fmt.Sprintf("the extent `%s` may not be positive", e),
			formula: a.And(m.holds(m.reach(s.declaration, m.anyTrip("a"))), a.Le(m.in(nil).number(e), a.Int(0))),
		})
	}
	for _, n := range s.accessors() {
		at := m.reach(n, m.anyTrip("a"))
		_, known := m.oldAccesses(at, "always_loads")
		if n.kind == block {
			known = m.anyInstance(n, "a").old.given
		}
		fits := a.True
		for k, value := range m.subscripts(at) {
			fits = a.And(fits, a.Le(a.Int(0), value), a.Lt(value, extents[k]))
		}
		all = append(all, obligation{
			name: Extent, about: n.stmt.String(), formula: a.And(m.holds(at), known, a.Not(fits)),
			reason: fmt.Sprintf("`%s` may lie outside the array", n.cell),
		})
	}
	return all
}

// cellsAreLoaded returns the obligations that each cell which is used has been loaded, and only from the right element.
// The load comes earlier in the text, and in the same trip of each loop around both.
func (p *prover) cellsAreLoaded() (all []obligation) {
	m, a, s := p.machine, p.math, p.rule.storage
	if s.load == nil {
		return nil
	}
	for _, n := range s.accessors()[1:] {
		use := m.reach(n, m.anyTrip("a"))
		feeds := func(load point) *smt.Term {
			return a.And(a.Bool(s.load.first < n.first), load.exists, m.sameTrips(load, use, commonDepth(load, use)),
				m.areEqual(m.subscripts(load), m.subscripts(use)))
		}
		own, other := m.reach(s.load, m.tripsLike(use)), m.reach(s.load, m.anyTrip("b"))
		wanted := use
		if n.kind == block {
			wanted = m.anyInstance(n, "a").old
		}
		all = append(all, obligation{
			name: Loaded, about: n.stmt.String(), formula: a.And(m.holds(use), own.given, a.Not(feeds(own))),
			reason: fmt.Sprintf("`%s` may be used before it is loaded", n.cell),
		}, obligation{
			name: Loaded, about: "the element in " + n.stmt.String(),
			formula: a.And(m.holds(use), other.given, feeds(other), a.Not(m.areEqual(m.location(other), m.location(wanted)))),
			reason:  fmt.Sprintf("`%s` may have been loaded from another element", n.cell),
		})
	}
	return all
}

// cellIsStored returns the obligations that the store runs if a block does, and takes the value from that block's cell.
func (p *prover) cellIsStored() (all []obligation) {
	m, a, s := p.machine, p.math, p.rule.storage
	if s.store == nil {
		return nil
	}
	store := m.reach(s.store, m.anyTrip("b"))
	for _, b := range s.users {
		use := m.reach(b, m.anyTrip("a"))
		all = append(all, obligation{
			name: Stored, about: b.stmt.String(), reason: fmt.Sprintf("`%s` may not be stored back", b.cell),
			formula: a.And(m.holds(use), a.Not(a.And(store.exists, m.areEqual(m.subscripts(store), m.subscripts(use))))),
		})
	}
	return all
}

// aboutStorage gives the relation between the old store and the new.
func (p *prover) aboutStorage() []string {
	s := p.rule.storage
	if s == nil {
		return nil
	}
	cell, original := s.users[0].cell, s.original.Name
	lines := []string{[...]string{
		asTemporary: fmt.Sprintf("while an iteration runs, %s holds what %s did; between iterations %[2]s is dead", cell, original),
		asCopy:      fmt.Sprintf("%s is loaded from %s, which the old loop reads too, and nothing changes either", cell, original),
		asCache: fmt.Sprintf("from its load to its store, %s holds what %s did, which the old loop reads and writes too, "+
			"and by no other name", cell, original),
	}[s.relation()]}
	if len(s.extents()) > 0 {
		lines = append(lines, "each subscript of "+s.buffer.Name+" is within its extent")
	}
	return lines
}
