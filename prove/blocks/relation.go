package blocks

// This file has the relation at a pair of nodes. It is the strongest formula of a fixed vocabulary that holds at all the
// points that have been joined into it: which variables are equal, linear equations over the atoms, and bounds on the
// differences that either side tests. Before the first point it is false.

import (
	"slices"

	"transcheck/internal/invariant"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// A pair is a node of the product, with its relation.
type pair struct {
	*model
	nodes   [2]*node
	reached bool

	atoms       []atom // the coordinates of the hull
	differences []difference

	differs map[*ir.Var]bool
	hull    invariant.Hull
	bounds  [][2]invariant.Bound // by difference, on it and on its negation
}

// A point is the values of a pair's questions.
type point []int64

// questions returns what a point must tell of two states.
func (at *pair) questions(states [2]state) (asked []*smt.Term) {
	for _, x := range at.variables {
		asked = append(asked, at.fromTruth(at.terms.Eq(at.get(states[old], x), at.get(states[newer], x))))
	}
	for _, a := range at.atoms {
		asked = append(asked, a.in(states))
	}
	for _, d := range at.differences {
		asked = append(asked, d.in(states))
	}
	return asked
}

// join weakens the relation until it holds at a point.
func (at *pair) join(p point, bySolver bool) (changed bool) {
	equal, p := p[:len(at.variables)], p[len(at.variables):]
	coordinates, differences := p[:len(at.atoms)], p[len(at.atoms):]
	changed = !at.reached
	if changed {
		at.reached = true
		at.hull = invariant.HullOf(coordinates)
	}
	for i, x := range at.variables {
		if equal[i] == 0 && !at.differs[x] {
			at.differs[x], changed = true, true
		}
	}
	equations := len(at.hull)
	at.hull = at.hull.Join(coordinates)
	for i, d := range differences {
		changed = at.bounds[i][0].Join(d, bySolver) || changed
		changed = at.bounds[i][1].Join(-d, bySolver) || changed
	}
	return changed || len(at.hull) < equations
}

func (at *pair) isEqual(x *ir.Var) bool { return at.isOwn(x) && !at.differs[x] }

// anyStates returns two states of which the relation may hold. They share the term for each equal variable.
func (at *pair) anyStates() [2]state { return at.model.anyStates(at.isEqual) }

// A fact is a conjunct of a relation.
type fact struct {
	holds *smt.Term
	text  func() string
	safe  bool // the text is an expression, which does not fault
}

func (at *pair) formula(states [2]state) *smt.Term {
	t := at.terms
	if at.isFinal() {
		return t.True
	}
	all := []*smt.Term{t.Bool(at.reached)}
	for _, x := range filter(at.variables, at.isEqual) {
		all = append(all, t.Eq(at.get(states[old], x), at.get(states[newer], x)))
	}
	for _, f := range at.conjuncts(states) {
		all = append(all, f.holds)
	}
	return t.And(all...)
}

func (at *pair) isFinal() bool { return at.nodes[old].kind == exit && at.nodes[newer].kind == exit }

// conjuncts returns the equations and the bounds of the relation.
func (at *pair) conjuncts(states [2]state) (facts []fact) {
	if !at.reached {
		return nil
	}
	t := at.terms
	for _, f := range invariant.Shortened(at.hull.Forms()) {
		sum := t.Int(f.Const)
		for _, term := range f.Terms {
			sum = t.Add(sum, t.Mul(t.Int(term.Coef), at.atoms[term.Atom].in(states)))
		}
		facts = append(facts, fact{t.Eq(t.Total(sum.Sum()), t.Int(0)), func() string { return at.equation(f) }, false})
	}
	for i, d := range at.differences {
		for k, sign := range [...]int64{1, -1} {
			most, exists := at.bounds[i][k].Most()
			if exists && !d.isTrivial(sign, most) {
				holds := t.Le(t.Mul(t.Int(sign), d.in(states)), t.Int(most))
				facts = append(facts, fact{holds, func() string { return d.text(sign, most) }, d.ofFault && sign < 0})
			}
		}
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.holds == t.True })
}
