package reorder

// This file states what the proofs take on trust. axioms_test.go holds each statement against the implementation.
//
// `not dep(levels, from: p, to: q)`. Take two instances, the earlier of a block where p holds throughout and the later of
// one where q does, whose trips have the directions of the levels, and are the same in each other loop around a named
// one. Then neither goes on for ever with input or output, and they commute. One exception: if they are not in one trip of
// the innermost loop named, both may access a variable that is dead at its head. Without levels, the two are in the same
// trip of each loop around both, and there is no exception.
//
// `components(h, body, parts)`. There are at least two parts, and in each trip of h the body does what the parts do in
// order. A part commutes, in that sense, with each earlier part of a later trip; and no variable that is dead at h takes
// a value from one part to another.
//
// `projection(outer, inner, first, last)`. Each value that the inner index takes in the nest is one of first, first + t,
// and so on as far as last, where t is the inner step. `section(outer, inner, first, last)`. For each value of that
// range, the values of the outer index with which it occurs are exactly first, first + s, and so on as far as last.
// These four bounds read only what the nest's own do, and the section's also the inner index; none reads the outer
// index. If the inner bounds are safe, they fault only where the outer bounds do.

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// axioms are the conjuncts of a condition that make such promises.
type axioms struct {
	independences []*independence
	swaps         []*swap
	computed      map[*ir.Var]computedBound
	components    bool
	aboutStorage  []string // the predicates of storage_axioms.go that the proof has used
}

// An independence is a conjunct `not dep(…)`.
type independence struct {
	*syntax.Dep
	levels map[int]level // by depth, from 0
	depth  int           // how many loops are around each end, the innermost named one included
}

// A level is one of a Dep's, with the loops around the two ends. They differ if it compares siblings.
type level struct {
	syntax.DepLevel
	loops [2]*node
}

// A swap is two loops of which `projection` or `section` speaks.
type swap struct {
	outer, inner *node
	reads        []*ir.Var // the indices that their bounds may read, but for their own
	predicates   []string
}

// A computedBound is a result of `projection` or `section`.
type computedBound struct {
	swap          *swap
	section, last bool
}

func (x axioms) predicates() (names []string) {
	if len(x.independences) > 0 {
		names = append(names, "dep")
	}
	if x.components {
		names = append(names, "components")
	}
	for _, s := range x.swaps {
		names = append(names, s.predicates...)
	}
	return append(names, x.aboutStorage...)
}

func (m *machine) readAxioms() {
	m.axioms = axioms{computed: map[*ir.Var]computedBound{}, components: m.rule.parts != nil}
	for _, l := range m.rule.facts.Atoms {
		switch {
		case l.Dep != nil && l.Negated:
			if made := m.independenceOf(l.Dep); made != nil {
				m.axioms.independences = append(m.axioms.independences, made)
			}
		case (l.Name == "projection" || l.Name == "section") && !l.Negated:
			m.readComputedBounds(l.Formula)
		}
	}
}

// independenceOf returns nil unless the loops are the pattern's, at different depths.
func (m *machine) independenceOf(d *syntax.Dep) *independence {
	made := &independence{Dep: d, levels: map[int]level{}}
	for _, l := range d.Levels {
		first, second := m.rule.loopAt(l.Loop), m.rule.loopAt(cmp.Or(l.Sibling, l.Loop))
		if first == nil || second == nil || l.Within != nil && !m.isOwn(l.Within) {
			return nil
		}
		depth := len(first.loops())
		if _, isTaken := made.levels[depth]; isTaken || depth != len(second.loops()) {
			return nil
		}
		made.levels[depth] = level{l, [2]*node{first, second}}
		made.depth = max(made.depth, depth+1)
	}
	return made
}

// covers says that an independence speaks of two instances of the pattern, of which the source runs first.
func (m *machine) covers(d *independence, source, sink point) *smt.Term {
	a := m.math
	fits := func(p point, f *syntax.Formula) bool {
		return p.at.kind == block && len(p.trips) >= d.depth && (f == nil || m.rule.facts.HoldsAt(m.rule.code(p.at), f))
	}
	if !fits(source, d.From) || !fits(sink, d.To) {
		return a.False
	}
	if d.depth == 0 {
		return m.sameTrips(source, sink, commonDepth(source, sink))
	}
	var all []*smt.Term
	for depth := range d.depth {
		t, u := source.trips[depth], sink.trips[depth]
		l, isNamed := d.levels[depth]
		switch {
		case !isNamed:
			l.Equal = true
		case l.loops != [2]*node{t.loop, u.loop} && l.loops != [2]*node{u.loop, t.loop}:
			return a.False
		}
		all = append(all, m.hasDirection(l.DepLevel, t, u))
	}
	return a.And(all...)
}

// hasDirection compares trips by their indices, or by their counts if one loop goes up and the other down.
func (m *machine) hasDirection(l syntax.DepLevel, t, u trip) *smt.Term {
	a := m.math
	within := func(x, y, step *smt.Term) *smt.Term {
		less, greater := a.Not(a.NotPast(y, x, step)), a.Not(a.NotPast(x, y, step))
		holds := a.Or(
			a.And(a.Bool(l.Less), less), a.And(a.Bool(l.Equal), a.Eq(x, y)), a.And(a.Bool(l.Greater), greater))
		if l.Within == nil {
			return holds
		}
		if !m.isConstant(l.Within) || !m.isInt(l.Within) {
			return a.False
		}
		reach := a.Mul(m.in(nil).number(l.Within), step)
		return a.And(holds, a.NotPast(y, a.Add(x, reach), step), a.NotPast(x, a.Add(y, reach), step))
	}
	sameWay := a.Terms.Eq(a.Positive(t.span.step), a.Positive(u.span.step))
	return a.Terms.Ite(sameWay, within(t.value, u.value, t.span.step), within(t.count, u.count, a.Int(1)))
}

// inPartOrder says that `components` speaks of two instances of the pattern, of which the source runs first.
func (m *machine) inPartOrder(source, sink point) *smt.Term {
	parts := m.rule.parts
	if parts == nil || source.at.parent != parts || sink.at.parent != parts {
		return m.math.False
	}
	depth := len(source.trips) - 1
	return m.math.And(m.sameTrips(source, sink, depth-1), m.math.Lt(sink.trips[depth].value, source.trips[depth].value))
}

// readComputedBounds takes in a `projection` or a `section`, unless its results have a meaning already.
func (m *machine) readComputedBounds(f *syntax.Formula) {
	s := m.swapOf(m.rule.loopAt(f.Terms[0].Var), m.rule.loopAt(f.Terms[1].Var))
	if s == nil {
		return
	}
	s.predicates = append(s.predicates, f.Name)
	for k, e := range f.Terms[2:] {
		isInPattern := slices.ContainsFunc(m.rule.old.all(), func(n *node) bool {
			return slices.ContainsFunc(n.expressions(), func(bound *ir.Expr) bool { return bound.Mentions(e.Var) })
		})
		if e.Op == ir.OpVar && e.Var.Meta == ir.MetaExpr && !isInPattern {
			m.axioms.computed[e.Var] = computedBound{s, f.Name == "section", k == 1}
			m.ints[e.Var] = true
		}
	}
}

// swapOf returns nil unless one loop is in the other, its bounds are safe, and no bound reads an index that it should not.
func (m *machine) swapOf(outer, inner *node) *swap {
	r := m.rule
	if outer == nil || inner == nil || outer == inner || !outer.contains(inner) {
		return nil
	}
	for _, s := range m.axioms.swaps {
		if s.outer == outer && s.inner == inner {
			return s
		}
	}
	i, j := r.variable(outer), r.variable(inner)
	isUnsafe := func(e *ir.Expr) bool { return !r.facts.Safe(e) }
	if r.headerReads(outer, i) || r.headerReads(outer, j) || r.headerReads(inner, j) ||
		slices.ContainsFunc(slices.Concat(inner.from, inner.to), isUnsafe) {
		return nil
	}
	s := &swap{outer: outer, inner: inner}
	for _, x := range r.indices {
		if x != i && (r.headerReads(outer, x) || r.headerReads(inner, x)) {
			s.reads = append(s.reads, x)
		}
	}
	m.axioms.swaps = append(m.axioms.swaps, s)
	return s
}

func (r *rule) headerReads(n *node, x *ir.Var) bool {
	return slices.ContainsFunc(slices.Concat(n.from, n.to), func(e *ir.Expr) bool {
		return e.Any(func(part *ir.Expr) bool {
			return part.Op == ir.OpVar && part.Var.Meta != ir.MetaConst && r.mayRead(part.Var, x)
		})
	})
}

// computed returns the value of a computed bound, which the rule calls by a name.
func (ev *evaluation) computed(b computedBound, name string) *smt.Term {
	s := b.swap
	ev.span(s.outer, ev) // for its faults
	reads := s.reads
	if b.section {
		reads = append(slices.Clip(reads), ev.rule.variable(s.inner))
	}
	predicate, end := map[bool]string{false: "projection", true: "section"}, map[bool]string{false: "first", true: "last"}
	return ev.apply(fmt.Sprint(predicate[b.section], s.outer.first, s.inner.first, " ", end[b.last]), name, reads)
}

// boundsAxioms says what `projection` and `section` promise about the indices at a point of the pattern, and about the
// first trip of the inner loop there.
func (m *machine) boundsAxioms(p point) *smt.Term {
	a := m.math
	var all []*smt.Term
	for _, s := range m.axioms.swaps {
		if !slices.Contains(p.at.loops(), s.inner) {
			continue
		}
		ev := m.in(p.state)
		outer, inner := ev.span(s.outer, ev), ev.span(s.inner, ev)
		computed := func(section bool, step *smt.Term) span {
			first, last := computedBound{s, section, false}, computedBound{s, section, true}
			return span{ev.computed(first, s.predicates[0]), ev.computed(last, s.predicates[0]), step}
		}
		i, j := p.state[m.rule.variable(s.outer)], p.state[m.rule.variable(s.inner)]
		isInNest := func(j *smt.Term) *smt.Term { return a.And(m.isIn(outer, i), m.isIn(inner, j)) }
		projection := computed(false, inner.step)
		all = append(all, a.Implies(isInNest(j), m.isIn(projection, j)),
			a.Implies(isInNest(inner.first), m.isIn(projection, inner.first)))
		if slices.Contains(s.predicates, "section") {
			all = append(all, a.Implies(m.isIn(projection, j), a.Terms.Eq(m.isIn(computed(true, outer.step), i), isInNest(j))))
		}
	}
	return a.And(all...)
}
