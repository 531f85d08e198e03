package reorder

// This file runs a nest symbolically up to one of its nodes. A loop is never unrolled: one trip is chosen on the way
// into it, and the last one on the way past it.

import (
	"fmt"
	"maps"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// A span is the values that an index takes: first, first + step and so on, as far as last.
type span struct{ first, last, step *smt.Term }

// A trip is one iteration of a loop.
type trip struct {
	loop  *node
	span  span
	value *smt.Term // of the index
	count *smt.Term // of the trips before it
}

// A point is a moment at which a node is about to run. For a block, that is an instance.
type point struct {
	at     *node
	trips  []trip // of the loops around it, outermost first
	state  state
	exists *smt.Term // the nest comes to this point
	given  *smt.Term // what is known of its terms, whether or not it exists
}

// A chooser picks the trip of a loop, given the point just outside it. It sets the trip's value or its count.
type chooser func(outside point, t *trip)

// anyTrip returns the chooser of unknown trips. Those with different names are unrelated.
func (m *machine) anyTrip(name string) chooser {
	return func(_ point, t *trip) { t.count = m.math.Unknown(fmt.Sprint(name, " trip ", t.loop.first)) }
}

// tripsWith returns the chooser of the trips with the values given for their loops, and else of first trips.
func (m *machine) tripsWith(values map[*node]*smt.Term) chooser {
	return func(_ point, t *trip) {
		if t.value = values[t.loop]; t.value == nil {
			t.count = m.math.Int(0)
		}
	}
}

// reach returns a point at a node.
func (m *machine) reach(n *node, choose chooser) point {
	if n.kind == top {
		return point{at: n, state: state{}, exists: m.math.True, given: m.math.True}
	}
	p := m.enter(m.reach(n.parent, choose), n.inElse, choose)
	for _, sibling := range n.parent.children {
		if sibling.first < n.first && sibling.inElse == n.inElse {
			p.state = m.after(sibling, p.state)
		}
	}
	p.at = n
	if n.kind == block {
		p.given = m.math.And(p.given, m.boundsAxioms(p))
	}
	return p
}

// enter moves a point into the body of its node, or into the else branch.
func (m *machine) enter(p point, inElse bool, choose chooser) point {
	a, n := m.math, p.at
	if n.kind == guard {
		holds := m.in(p.state).truth(n.stmt.Stmt.Src)
		if inElse {
			holds = a.Not(holds)
		}
		p.exists = a.And(p.exists, holds)
	}
	if !n.repeats() {
		return p
	}
	t := trip{loop: n, span: m.spanOf(n, p.state)}
	choose(p, &t)
	if !n.unchecked { // or else the planner would have refused the match
		p.given = a.And(p.given, a.Implies(p.exists, m.in(p.state).isValidStep(n)))
	}
	if t.value == nil {
		t.value = m.valueAfter(t.span, t.count)
		p.exists = a.And(p.exists, a.Le(a.Int(0), t.count), a.NotPast(t.value, t.span.last, t.span.step))
	} else {
		t.count = m.countUpTo(t.span, t.value)
		p.exists = a.And(p.exists, m.isIn(t.span, t.value))
	}
	p.given = a.And(p.given, a.Implies(p.exists, m.withinTripBounds(t)))
	p.trips = append(slices.Clip(p.trips), t)
	p.state = m.during(n, p.state)
	p.state[m.rule.variable(n)] = t.value
	return p
}

func (m *machine) valueAfter(s span, count *smt.Term) *smt.Term {
	return m.math.Add(s.first, m.math.Mul(s.step, count))
}

// countUpTo returns the count of the last trip whose value is not past a number.
func (m *machine) countUpTo(s span, value *smt.Term) *smt.Term {
	return m.math.FloorDiv(m.math.Sub(value, s.first), s.step)
}

func (m *machine) isIn(s span, value *smt.Term) *smt.Term {
	a := m.math
	isOnGrid := a.Eq(value, m.valueAfter(s, m.countUpTo(s, value)))
	return a.And(isOnGrid, a.NotPast(s.first, value, s.step), a.NotPast(value, s.last, s.step))
}

// during returns a copy of a state without the values of the indices that a loop may change.
func (m *machine) during(n *node, before state) state {
	s := maps.Clone(before)
	for _, x := range m.rule.indices {
		defines := func(b *node) bool { return m.rule.mayDefine(b, x) }
		if len(m.rule.writers(n, x)) > 0 || slices.ContainsFunc(n.blocks(), defines) {
			s[x] = nil
		}
	}
	return s
}

// spanOf returns the span of a loop that starts in a state. Its end is read again at each test.
func (m *machine) spanOf(n *node, s state) span {
	return m.in(s).span(n, m.in(m.during(n, s)))
}

// span evaluates the start of a loop, and with another evaluation its end and its step.
func (ev *evaluation) span(n *node, later *evaluation) span {
	a := ev.math
	s := span{first: ev.number(n.from[0]), last: later.number(n.to[0]), step: later.number(n.step)}
	if n.down {
		s.step = a.Neg(s.step)
	}
	if len(n.from) > 1 {
		also := ev.number(n.from[1])
		s.first = a.Ite(a.NotPast(also, s.first, s.step), s.first, also)
	}
	if len(n.to) > 1 {
		also := later.number(n.to[1])
		s.last = a.Ite(a.NotPast(s.last, also, s.step), s.last, also)
	}
	return s
}

func (ev *evaluation) isValidStep(n *node) *smt.Term {
	a, step := ev.math, ev.number(n.step)
	if n.signed {
		return a.Not(a.Eq(step, a.Int(0)))
	}
	return a.Lt(a.Int(0), step)
}

// after returns the state in which a node ends.
func (m *machine) after(n *node, before state) state {
	a := m.math
	run := func(s state, inElse bool) state {
		for _, child := range n.children {
			if child.inElse == inElse {
				s = m.after(child, s)
			}
		}
		return s
	}
	switch n.kind {
	case top:
		return run(before, false)
	case guard:
		return m.merge(m.in(before).truth(n.stmt.Stmt.Src), run(before, false), run(before, true))
	case transfer:
		return before
	case block:
		return m.during(n, before)
	case assignment:
		s := maps.Clone(before)
		s[m.rule.variable(n)] = m.in(before).number(n.from[0])
		return s
	}
	whole, index := m.spanOf(n, before), m.rule.variable(n)
	last := m.valueAfter(whole, m.countUpTo(whole, whole.last))
	inLastTrip, skipped := m.during(n, before), maps.Clone(before)
	inLastTrip[index] = last
	skipped[index] = whole.first
	ended := maps.Clone(run(inLastTrip, false))
	ended[index] = a.Add(last, whole.step)
	return m.merge(a.NotPast(whole.first, whole.last, whole.step), ended, skipped)
}

func (m *machine) merge(holds *smt.Term, yes, no state) state {
	s := maps.Clone(no)
	for _, x := range m.rule.indices {
		switch then, otherwise := m.valueOf(yes, x), m.valueOf(no, x); {
		case then == nil || otherwise == nil:
			s[x] = nil
		case then != otherwise:
			s[x] = m.math.Ite(holds, then, otherwise)
		}
	}
	return s
}

// seen returns the values that a block of the replacement sees for the indices of the pattern's loops around it.
func (m *machine) seen(p point) map[*node]*smt.Term {
	r, values := m.rule, map[*node]*smt.Term{}
	for _, l := range r.origin[p.at].loops() {
		e := l.index.Ref
		if l.kind == copies {
			e = p.at.stmt.Var.Ref
		}
		values[l] = m.in(p.state).number(r.substituted(p.at, e))
	}
	return values
}

// substituted returns what stands in a block for a variable.
func (r *rule) substituted(b *node, variable *ir.Expr) *ir.Expr {
	for _, sub := range b.substitutions {
		if r.facts.Same(sub.Var, variable.Var) {
			return sub.With
		}
	}
	return variable
}

// An instance is a run of a block in the replacement, and the run in the pattern that sees the same indices.
type instance struct{ new, old point }

type instanceName struct {
	block *node
	name  string
}

// anyInstance returns an unknown instance of a block of the replacement. Those with different names are unrelated.
func (m *machine) anyInstance(b *node, name string) instance {
	made, isKnown := m.instances[instanceName{b, name}]
	if !isKnown {
		made.new = m.reach(b, m.anyTrip(name))
		made.old = m.reach(m.rule.origin[b], m.tripsWith(m.seen(made.new)))
		m.instances[instanceName{b, name}] = made
	}
	return made
}

// holds says that some points exist, with all that is known of them.
func (m *machine) holds(points ...point) *smt.Term {
	var all []*smt.Term
	for _, p := range points {
		all = append(all, p.exists, p.given)
	}
	return m.math.And(all...)
}

// before says of two points of one nest, which both exist, that the first comes earlier.
func (m *machine) before(p, q point) *smt.Term {
	a := m.math
	earlier := a.Bool(p.at.first < q.at.first)
	for depth := commonDepth(p, q) - 1; depth >= 0; depth-- {
		less, equal := m.compareTrips(p.trips[depth], q.trips[depth])
		earlier = a.Or(less, a.And(equal, earlier))
	}
	return earlier
}

// compareTrips compares two trips of one run of a loop, by whichever terms are the simpler.
func (m *machine) compareTrips(t, u trip) (less, equal *smt.Term) {
	a := m.math
	_, isPlain := t.count.Sum().Atom()
	if _, isAlsoPlain := u.count.Sum().Atom(); isPlain && isAlsoPlain {
		return a.Lt(t.count, u.count), a.Eq(t.count, u.count)
	}
	return a.Not(a.NotPast(u.value, t.value, t.span.step)), a.Eq(t.value, u.value)
}

func commonDepth(p, q point) (depth int) {
	for depth < min(len(p.trips), len(q.trips)) && p.trips[depth].loop == q.trips[depth].loop {
		depth++
	}
	return depth
}

// sameTrips says that two points are in the same trips of the outermost so many loops.
func (m *machine) sameTrips(p, q point, loops int) *smt.Term {
	same := m.math.Bool(commonDepth(p, q) >= loops)
	for depth := range min(loops, commonDepth(p, q)) {
		_, equal := m.compareTrips(p.trips[depth], q.trips[depth])
		same = m.math.And(same, equal)
	}
	return same
}
