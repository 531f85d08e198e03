package reorder

// This file shows that the new order of the instances is as good as the old.
//
// Two whose order changes must be independent. But `dep` says nothing of a variable that is private to a loop, that is,
// dead at its head. Such a variable takes values only from one instance to another of the same trip. So where the
// replacement runs an instance of another trip between two that may pass a value, the change of order must be covered
// by an independence to which the variable is not private.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/prove/internal/facts"
)

// independent says that some axiom speaks of two instances of the pattern, of which the source runs first.
func (m *machine) independent(source, sink point) *smt.Term {
	some := m.inPartOrder(source, sink)
	for _, d := range m.axioms.independences {
		some = m.math.Or(some, m.covers(d, source, sink))
	}
	return some
}

// order yields the obligations that two instances whose order changes are independent.
func (p *prover) order(yield func(obligation) bool) {
	m, a := p.machine, p.math
	for pair, inOrder := range p.pairs {
		source, sink := pair[1].old, pair[0].old
		isSwapped := a.And(inOrder, m.before(source, sink))
		o := obligation{
			name: Order, about: about(pair), points: []point{source, sink},
			formula: a.And(isSwapped, a.Not(m.independent(source, sink))),
			reason: fmt.Sprintf("an iteration of `%s` may move ahead of one of `%s`, and nothing rules out a dependence between them",
				sink.at.stmt, source.at.stmt),
		}
		if !yield(o) {
			return
		}
		p.notes.swaps = append(p.notes.swaps, swapped{source, sink, isSwapped})
	}
}

// private yields the obligations that no instance overwrites a private variable between two others that pass it.
func (p *prover) private(yield func(obligation) bool) {
	m, a := p.machine, p.math
	for pair, inOrder := range p.pairs {
		u, v := pair[0], pair[1]
		passes := func(d *independence) *smt.Term { return p.mayPassPrivate(d, u.old, v.old) }
		if !slices.ContainsFunc(m.axioms.independences, func(d *independence) bool { return passes(d) != a.False }) {
			continue
		}
		mayPass := a.And(inOrder, m.before(u.old, v.old), a.Not(m.independent(u.old, v.old)))
		intrudes := func(source, sink point) *smt.Term {
			harmless := m.inPartOrder(source, sink)
			for _, d := range m.axioms.independences {
				isSeen := a.Or(m.sameTrips(source, sink, d.depth), a.Not(passes(d)))
				harmless = a.Or(harmless, a.And(m.covers(d, source, sink), isSeen))
			}
			return a.And(m.before(source, sink), a.Not(harmless))
		}
		var some []*smt.Term
		for _, b := range p.rule.new.blocks() {
			w := m.anyInstance(b, "c")
			isBetween := a.And(m.holds(w.new, w.old), m.before(u.new, w.new), m.before(w.new, v.new))
			some = append(some, a.And(isBetween, a.Or(intrudes(w.old, u.old), intrudes(v.old, w.old))))
		}
		o := obligation{
			name: Private, about: about(pair), points: []point{u.old, v.old}, formula: a.And(mayPass, a.Or(some...)),
			reason: fmt.Sprintf("`%s` may hand `%s` a value in a private variable, which `dep` leaves out, "+
				"and another iteration may now run in between", u.old.at.stmt, v.old.at.stmt),
		}
		if !yield(o) {
			return
		}
	}
}

// mayPassPrivate says that one instance of the pattern may give a later one a value, in a variable that an independence
// leaves out as private.
func (p *prover) mayPassPrivate(d *independence, from, to point) *smt.Term {
	if d.depth == 0 || commonDepth(from, to) < d.depth {
		return p.math.False
	}
	l, innermost := from.trips[d.depth-1].loop, d.levels[d.depth-1]
	isInOrder := from.at.first < to.at.first || commonDepth(from, to) > d.depth
	if !slices.Contains(innermost.loops[:], l) || !isInOrder {
		return p.math.False
	}
	if p.rule.keepsPrivates(l, from.at, to.at) {
		p.notes.keepsPrivates = true
		return p.math.False
	}
	return p.machine.sameTrips(from, to, d.depth)
}

// keepsPrivates reports whether the condition says that no variable which is dead at a loop's head takes a value from
// one block to another instance, of the same block or another.
func (r *rule) keepsPrivates(l, from, to *node) bool {
	isHandedOn := func(b *node) bool {
		flow := facts.Flow{Loop: l.stmt, From: r.code(from), To: r.code(b)}
		return b.first > from.first && !r.facts.Forbids(r.source, flow)
	}
	if len(from.loops()) == len(l.loops())+1 && !slices.ContainsFunc(l.blocks(), isHandedOn) {
		return true
	}
	// A value that passes the head of an inner loop is live there. If no earlier block sets it, it is live at l too.
	return slices.ContainsFunc(l.children, func(inner *node) bool {
		isSetBefore := func(b *node) bool {
			flow := facts.Flow{Loop: l.stmt, From: r.code(b), Past: inner.stmt}
			return b.first < inner.first && !r.facts.Forbids(r.source, flow)
		}
		return inner.kind == loop && passesHead(inner, from, to) && !slices.ContainsFunc(l.blocks(), isSetBefore)
	})
}

// passesHead reports whether each way from an instance of one block to a later one of another passes a loop's head.
func passesHead(l, from, to *node) bool {
	if l.contains(from) && l.contains(to) {
		around := from.loops()
		return from == to && around[len(around)-1] == l
	}
	return from.first <= l.last && l.first <= to.first
}
