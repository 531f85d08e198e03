package bisim

import (
	"transcheck/internal/invariant"
	"transcheck/internal/smt"
)

// A fact is one conjunct of a relation.
type fact struct {
	term *smt.Term
	text func() string
	rank int
}

// Of two facts that say the same, the one of lower rank is printed. Those of the first rank always are.
const (
	rankVariables = iota
	rankEquation
	rankDefinition
	rankBound
	rankClaim
	rankExpressions
	rankGuarded
)

func (r *relation) formula(v valuation) *smt.Term {
	var all []*smt.Term
	for _, f := range r.facts(v) {
		all = append(all, f.term)
	}
	return r.terms.And(all...)
}

func (r *relation) facts(v valuation) (facts []fact) {
	if !r.reached() {
		return []fact{{r.terms.False, func() string { return "false" }, rankVariables}}
	}
	facts = r.cases[0].facts(r, v)
	always := map[*smt.Term]bool{}
	for _, f := range facts {
		always[f.term] = true
	}
	for _, k := range r.cases[1:] {
		guard, name := v.values[k.guard], r.atoms[k.guard].name
		if k.want == 0 {
			guard, name = r.terms.Not(guard), "!("+name+")"
		}
		if !k.reached {
			facts = append(facts, fact{r.terms.Not(guard), func() string { return "never " + name }, rankGuarded})
			continue
		}
		for _, f := range k.facts(r, v) {
			if !always[f.term] {
				text := func() string { return f.text() + " if " + name }
				facts = append(facts, fact{r.terms.Implies(guard, f.term), text, rankGuarded + f.rank})
			}
		}
	}
	return facts
}

func (k *guardedFacts) facts(r *relation, v valuation) (facts []fact) {
	t := r.terms
	for i, leader := range k.leader {
		if leader != i {
			rank := rankExpressions
			switch a, b := r.atoms[leader], r.atoms[i]; {
			case a.term != nil && b.term != nil:
				rank = rankVariables
			case a.term != nil || b.simple:
				rank = rankDefinition
			}
			facts = append(facts, fact{t.Eq(v.values[i], v.values[leader]), func() string { return r.equality(leader, i) }, rank})
		}
	}
	for _, f := range k.hull.Forms() {
		if !k.repeats(r, f) {
			sum := t.Int(f.Const)
			for _, term := range f.Terms {
				sum = t.Add(sum, t.Mul(t.Int(term.Coef), v.values[r.numeric[term.Atom]]))
			}
			facts = append(facts, fact{t.Eq(sum, t.Int(0)), func() string { return r.equation(f) }, rankEquation})
		}
	}
	valueOf := func(at int) *smt.Term {
		if at < 0 {
			return t.Int(0)
		}
		return v.values[at]
	}
	for i, b := range r.bounds {
		if most, exists := k.upperBounds[i].Most(); exists {
			term := t.Le(valueOf(b[0]), t.Add(valueOf(b[1]), t.Int(most)))
			facts = append(facts, fact{term, func() string { return r.inequality(b, most) }, rankBound})
		}
	}
	for i, c := range r.claims {
		if !k.dropped[i] {
			facts = append(facts, fact{c.term(v), func() string { return c.text }, rankClaim})
		}
	}
	return facts
}

// repeats reports whether an equation only says that two atoms with one leader are equal.
func (k *guardedFacts) repeats(r *relation, f invariant.Form) bool {
	byLeader := map[int]int64{}
	for _, term := range f.Terms {
		byLeader[k.leader[r.numeric[term.Atom]]] += term.Coef
	}
	for _, c := range byLeader {
		if c != 0 {
			return false
		}
	}
	return true
}
