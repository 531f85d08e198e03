package arith

// This file adds to a formula the instances of three lemmas for the terms that it holds.

import (
	"slices"

	"transcheck/internal/smt"
)

// An application is an unknown function of some numbers.
type application struct {
	name string
	args []*smt.Term
}

// WithLemmas returns the conjunction of a formula with true facts about its products and quotients.
func (a *Arithmetic) WithLemmas(formula *smt.Term) *smt.Term {
	for _, lemmas := range []func([]*smt.Term) []*smt.Term{a.congruences, a.sameInSteps, a.multiplesInOrder} {
		var parts []*smt.Term
		formula.Any(func(part *smt.Term) bool {
			parts = append(parts, part)
			return false
		})
		formula = a.And(append(lemmas(parts), formula)...)
	}
	return formula
}

// congruences says that a function has one value at equal arguments. The solver knows that, but would not see that
// arguments are equal if the formula says so only in steps.
func (a *Arithmetic) congruences(parts []*smt.Term) (lemmas []*smt.Term) {
	earlier := map[string][]*smt.Term{}
	for _, x := range parts {
		f, isApplication := a.applications[x]
		if !isApplication {
			continue
		}
		for _, y := range earlier[f.name] {
			var equal []*smt.Term
			for k, arg := range a.applications[y].args {
				equal = append(equal, a.Eq(arg, f.args[k]))
			}
			lemmas = append(lemmas, a.Implies(a.And(equal...), a.Terms.Eq(x, y)))
		}
		earlier[f.name] = append(earlier[f.name], x)
	}
	return lemmas
}

// sameInSteps restates in steps each plain comparison of a number that is elsewhere divided by a step.
func (a *Arithmetic) sameInSteps(parts []*smt.Term) (lemmas []*smt.Term) {
	for _, part := range parts {
		c, isPlain := a.comparisons[part]
		if !isPlain {
			continue
		}
		for _, step := range a.steps {
			isDivided := func(term smt.Addend) bool {
				return slices.Contains(parts, a.divided[[2]*smt.Term{term.Atom, step}].quotient)
			}
			if slices.ContainsFunc(c.gap.Sum().Terms, isDivided) {
				lemmas = append(lemmas, a.Terms.Eq(part, a.compareInSteps(c, step)))
			}
		}
	}
	return lemmas
}

// multiplesInOrder says of two multiples f * x and f * y that they are at least |f| apart unless x = y, in the order
// that the signs give. It takes as f each divisor and, of a product, the oldest factor: the sizes are made before the
// counters that they multiply.
func (a *Arithmetic) multiplesInOrder(parts []*smt.Term) (lemmas []*smt.Term) {
	zero := a.Int(0)
	multipliers := map[*smt.Term][]*smt.Term{}
	note := func(f, x *smt.Term) {
		if slices.Contains(multipliers[f], x) {
			return
		}
		for _, y := range append([]*smt.Term{zero}, multipliers[f]...) {
			lemmas = append(lemmas, a.signOfProduct(f, a.Sub(x, y)))
		}
		multipliers[f] = append(multipliers[f], x)
	}
	for _, part := range parts {
		if divisor := a.quotients[part]; divisor != nil {
			note(divisor, part)
		}
		if factors := a.factors[part]; factors != nil && !slices.ContainsFunc(factors, a.isStep) {
			note(factors[0], a.product(slices.Clone(factors[1:])))
		}
	}
	return lemmas
}

func (a *Arithmetic) isStep(x *smt.Term) bool { return slices.Contains(a.steps, x) }

func (a *Arithmetic) signOfProduct(f, x *smt.Term) *smt.Term {
	t, zero, product := a.Terms, a.Int(0), a.Mul(f, x)
	forPositive := func(f, product *smt.Term) *smt.Term {
		return t.And(t.Implies(t.Lt(zero, x), t.Le(f, product)), t.Implies(t.Lt(x, zero), t.Le(product, a.Neg(f))))
	}
	isZero := t.Or(t.Eq(x, zero), t.Eq(f, zero))
	isOne := t.Implies(t.Eq(x, a.Int(1)), t.Eq(product, f))
	isMinusOne := t.Implies(t.Eq(x, a.Int(-1)), t.Eq(product, a.Neg(f)))
	return t.And(t.Implies(isZero, t.Eq(product, zero)), isOne, isMinusOne,
		t.Ite(a.Positive(f), forPositive(f, product), forPositive(a.Neg(f), a.Neg(product))))
}
