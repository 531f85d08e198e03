package arith

// This file adds to a formula the definitions of its quotients, and the instances of three lemmas for its terms.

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
		parts, definitions := a.partsOf(formula)
		formula = a.And(slices.Concat(lemmas(parts), definitions, []*smt.Term{formula})...)
	}
	return formula
}

// partsOf returns the definitions of the quotients in a formula, and all the parts of both.
func (a *Arithmetic) partsOf(formula *smt.Term) (parts, definitions []*smt.Term) {
	seen := map[*smt.Term]bool{}
	for work := []*smt.Term{formula}; len(work) > 0; work = work[1:] {
		work[0].Any(func(part *smt.Term) bool {
			if seen[part] {
				return false
			}
			seen[part] = true
			parts = append(parts, part)
			if definition := a.definitions[part]; definition != nil {
				definitions = append(definitions, definition)
				work = append(work, definition)
			}
			return false
		})
	}
	return parts, definitions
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

// noteProduct remembers the operands of a product, less any step.
func (a *Arithmetic) noteProduct(x, y *smt.Term) {
	operands := [2]*smt.Term{x, y}
	for k, operand := range operands {
		if step, count := a.inSteps(operand); step != nil {
			operands[k] = count
		}
		if operands[k].Sum().IsConst() {
			return
		}
	}
	if !slices.Contains(a.written, operands) {
		a.written = append(a.written, operands)
	}
}

// multiplesInOrder says of two multiples f * x and f * y that they are at least |f| apart unless x = y, in the order
// that the signs give. It looks at products both as they were written and multiplied out. It takes as f a divisor, and
// the older operand: sizes are made before the counters that they multiply.
func (a *Arithmetic) multiplesInOrder(parts []*smt.Term) (lemmas []*smt.Term) {
	multipliers, gaps := map[*smt.Term][]*smt.Term{}, map[[2]*smt.Term]bool{}
	note := func(f, x *smt.Term) {
		if slices.Contains(multipliers[f], x) {
			return
		}
		for _, y := range append([]*smt.Term{a.Int(0)}, multipliers[f]...) {
			if gap := a.Sub(x, y); !gaps[[2]*smt.Term{f, gap}] && !gap.Sum().IsConst() {
				gaps[[2]*smt.Term{f, gap}] = true
				lemmas = append(lemmas, a.signOfProduct(f, gap))
			}
		}
		multipliers[f] = append(multipliers[f], x)
	}
	isPart := map[*smt.Term]bool{}
	for _, part := range parts {
		isPart[part] = true
		if factors := a.factors[part]; factors != nil && !slices.ContainsFunc(factors, a.isStep) {
			note(factors[0], a.product(slices.Clone(factors[1:])))
		}
	}
	isAbsent := func(term smt.Addend) bool { return !isPart[term.Atom] }
	for _, operands := range a.written {
		for k, f := range operands {
			x := operands[1-k]
			if (a.divisors[f] || a.age(f) < a.age(x)) && !slices.ContainsFunc(x.Sum().Terms, isAbsent) {
				note(f, x)
			}
		}
	}
	return lemmas
}

// age returns the rank of the newest unknown in a number.
func (a *Arithmetic) age(x *smt.Term) (rank int) {
	for _, term := range x.Sum().Terms {
		for _, factor := range a.factorsOf(term.Atom) {
			rank = max(rank, factor.Rank())
		}
	}
	return rank
}

func (a *Arithmetic) isStep(x *smt.Term) bool { return slices.Contains(a.steps, x) }

func (a *Arithmetic) signOfProduct(f, x *smt.Term) *smt.Term {
	t, zero, product := a.Terms, a.Int(0), a.multiplyOut(f, x)
	forPositive := func(f, product *smt.Term) *smt.Term {
		return t.And(t.Implies(t.Lt(zero, x), t.Le(f, product)), t.Implies(t.Lt(x, zero), t.Le(product, a.Neg(f))))
	}
	isZero := t.Or(t.Eq(x, zero), t.Eq(f, zero))
	isOne := t.Implies(t.Eq(x, a.Int(1)), t.Eq(product, f))
	isMinusOne := t.Implies(t.Eq(x, a.Int(-1)), t.Eq(product, a.Neg(f)))
	return t.And(t.Implies(isZero, t.Eq(product, zero)), isOne, isMinusOne,
		t.Ite(a.Positive(f), forPositive(f, product), forPositive(a.Neg(f), a.Neg(product))))
}
