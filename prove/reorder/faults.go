package reorder

// This file shows that the new headers and substitutions add no fault. They may not divide by zero. Each metavariable
// that they evaluate must be safe, or be evaluated by the pattern too, with the same indices.
//
// The pattern must also get that far. A block may go on for ever with input or output, which is a correct run, so each
// instance that comes before the old evaluation must come before the new one.

import (
	"fmt"

	"transcheck/internal/smt"
)

// faults yields those obligations.
func (p *prover) faults(yield func(obligation) bool) {
	m, a := p.machine, p.math
	for _, n := range p.rule.new.all()[1:] {
		at := m.reach(n, m.anyTrip("a"))
		ev := m.readAt(n, at.state)
		var all []obligation
		for _, divisor := range ev.divisors {
			all = append(all, obligation{
				name: Faults, about: "a divisor", formula: a.And(m.holds(at), a.Eq(divisor, a.Int(0))),
				reason: "the replacement may divide by zero",
			})
		}
		for _, u := range ev.uses {
			all = append(all, obligation{
				name: Faults, about: u.meta.Name, formula: a.And(m.holds(at), p.isNew(u, at)),
				reason: fmt.Sprintf("`%s` may fault, and the replacement may evaluate it where the pattern does not", u.meta.Name),
			})
		}
		for _, o := range all {
			if !yield(o) {
				return
			}
		}
	}
}

// isNew says that the pattern may not come to an evaluation which the replacement makes at a point.
func (p *prover) isNew(u use, at point) *smt.Term {
	m, a := p.machine, p.math
	sites, isSame := p.oldUses(u)
	some := []*smt.Term{a.Not(a.Or(isSame...))}
	for _, b := range p.rule.new.blocks() {
		w := m.anyInstance(b, "b")
		isPutOff := a.And(m.holds(w.new, w.old), a.Not(m.before(w.new, at)))
		for k, site := range sites {
			isPutOff = a.And(isPutOff, a.Implies(isSame[k], m.before(w.old, site)))
		}
		some = append(some, isPutOff)
	}
	return a.Or(some...)
}

// oldUses returns the earliest point at each node of the pattern that may make the same evaluation, and says that it does.
func (p *prover) oldUses(u use) (sites []point, isSame []*smt.Term) {
	m, a := p.machine, p.math
	for _, n := range p.rule.old.all()[1:] {
		values := map[*node]*smt.Term{}
		for _, l := range n.loops() {
			values[l] = u.indices[p.rule.variable(l)]
		}
		site := m.reach(n, m.tripsWith(values))
		for _, old := range m.readAt(n, site.state).uses {
			if old.meta != u.meta || !old.surely {
				continue
			}
			same := site.exists
			for _, x := range p.rule.indices {
				if u.indices[x] != nil {
					same = a.And(same, a.Eq(u.indices[x], old.indices[x]))
				}
			}
			sites, isSame = append(sites, site), append(isSame, same)
		}
	}
	return sites, isSame
}
