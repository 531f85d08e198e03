package reorder

// This file shows that the replacement runs exactly the instances of the pattern, each once. The map from new instances
// to old ones needs no guessing: it is the values that a block sees for its indices.

import (
	"fmt"

	"transcheck/internal/smt"
)

// within yields the obligations that each new instance is an old one.
func (p *prover) within(yield func(obligation) bool) {
	m, a := p.machine, p.math
	for _, b := range p.rule.new.blocks() {
		u := m.anyInstance(b, "a")
		o := obligation{
			name: Within, about: b.stmt.String(), points: []point{u.old},
			formula: a.And(m.holds(u.new), u.old.given, a.Not(u.old.exists)),
			reason:  fmt.Sprintf("`%s` may run an iteration that the old loops do not have", b.stmt),
		}
		if !yield(o) {
			return
		}
	}
}

// pairs yields two unknown instances of each two blocks of the replacement, and says that they exist in that order.
func (p *prover) pairs(yield func([2]instance, *smt.Term) bool) {
	m := p.machine
	for _, first := range p.rule.new.blocks() {
		u := m.anyInstance(first, "a")
		for _, second := range p.rule.new.blocks() {
			v := m.anyInstance(second, "b")
			if !yield([2]instance{u, v}, p.math.And(m.holds(u.new, u.old, v.new, v.old), m.before(u.new, v.new))) {
				return
			}
		}
	}
}

func about(pair [2]instance) string {
	return fmt.Sprint(pair[0].new.at.stmt, " and ", pair[1].new.at.stmt)
}

// once yields the obligations that no two new instances are the same old one.
func (p *prover) once(yield func(obligation) bool) {
	for pair, inOrder := range p.pairs {
		u, v := pair[0].old, pair[1].old
		if u.at != v.at {
			continue
		}
		o := obligation{
			name: Once, about: about(pair), points: []point{u},
			formula: p.math.And(inOrder, p.machine.sameTrips(u, v, len(u.trips))),
			reason:  fmt.Sprintf("an iteration of `%s` may run twice", u.at.stmt),
		}
		if !yield(o) {
			return
		}
	}
}

// complete yields the obligations that each old instance is among the new ones that inverse.go guesses for it.
func (p *prover) complete(yield func(obligation) bool) {
	m, a := p.machine, p.math
	for _, b := range p.rule.old.blocks() {
		old := m.reach(b, m.anyTrip("a"))
		missed := func(from anchors) *smt.Term {
			all := []*smt.Term{m.holds(old)}
			for _, guess := range m.guesses(old, from) {
				isIt, seen := guess.exists, m.seen(guess)
				for _, t := range old.trips {
					isIt = a.And(isIt, a.Eq(seen[t.loop], t.value))
				}
				all = append(all, guess.given, a.Not(isIt))
			}
			return a.And(all...)
		}
		o := obligation{
			name: Complete, about: b.stmt.String(), points: []point{old}, formula: missed(starts),
			instead: []func() *smt.Term{func() *smt.Term { return missed(startsAndEnds) }},
			reason:  fmt.Sprintf("an iteration of `%s` may be left out", b.stmt),
		}
		if !yield(o) {
			return
		}
	}
}
