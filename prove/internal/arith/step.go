package arith

// This file divides by a step s, of unknown size and sign. Each atom x is taken as x / s = q + r / |s|, for two new
// integers q and r with 0 <= r < |s|. The quotient of a sum is then the sum of the quotients plus a carry, which
// depends only on how the sum of the residues compares with a few multiples of |s|. That is linear.

import (
	"slices"

	"transcheck/internal/smt"
)

// A division is x / s as quotient + residue / |s|, with 0 <= residue < |s|.
type division struct{ quotient, residue *smt.Term }

// maxCarry bounds the values that the carry of one sum may take. A sum with larger coefficients counts as an atom.
const maxCarry = 40

// Step returns an integer with that name which is not zero.
func (a *Arithmetic) Step(name string) *smt.Term {
	value := a.Unknown(name)
	step := a.Given(value, a.Not(a.Terms.Eq(value, a.Int(0))))
	if !slices.Contains(a.steps, step) {
		a.steps = append(a.steps, step)
	}
	return step
}

// inSteps writes x as step * count, or returns nils.
func (a *Arithmetic) inSteps(x *smt.Term) (step, count *smt.Term) {
	for _, step := range a.steps {
		if count, rest := a.Collect(x, step); rest == a.Int(0) && count != rest {
			return step, count
		}
	}
	return nil, nil
}

// hasMultipleOf reports whether a term of x, or of a choice in x, is the product of the step and an unknown.
func (a *Arithmetic) hasMultipleOf(x, step *smt.Term) bool {
	for _, term := range x.Sum().Terms {
		c, isChoice := a.choices[term.Atom]
		if slices.Contains(a.factors[term.Atom], step) ||
			isChoice && (a.hasMultipleOf(c.yes, step) || a.hasMultipleOf(c.no, step)) {
			return true
		}
	}
	return false
}

func (a *Arithmetic) compareInSteps(c comparison, step *smt.Term) *smt.Term {
	d, zero := a.divide(c.gap, step), a.Int(0)
	isZero := a.And(a.Eq(d.quotient, zero), a.Terms.Eq(d.residue, zero))
	if c.exact {
		return isZero
	}
	isForward := a.Le(zero, d.quotient)
	return a.Terms.Ite(a.Terms.Lt(zero, step), isForward, a.Or(a.Not(isForward), isZero))
}

func (a *Arithmetic) magnitude(step *smt.Term) *smt.Term {
	return a.Terms.Ite(a.Terms.Lt(a.Int(0), step), step, a.Neg(step))
}

func (a *Arithmetic) divide(x, step *smt.Term) division {
	whole, rest := a.Collect(x, step)
	sum := rest.Sum()
	terms := sum.Terms
	if sum.Const != 0 {
		terms = append(slices.Clip(terms), smt.Addend{Coef: sum.Const, Atom: a.Int(1)})
	}
	var least, most int64 // the sums of the negative and of the positive coefficients, which bound the carry
	for _, term := range terms {
		weight := max(-maxCarry-1, min(term.Coef, maxCarry+1))
		least += min(weight, 0)
		most += max(weight, 0)
	}
	if most-least > maxCarry {
		d := a.divideAtom(rest, step)
		return division{a.Add(whole, d.quotient), d.residue}
	}
	total := division{whole, a.Int(0)}
	for _, term := range terms {
		d := a.divideAtom(term.Atom, step)
		total.quotient = a.Add(total.quotient, a.times(term.Coef, d.quotient))
		total.residue = a.Add(total.residue, a.times(term.Coef, d.residue))
	}
	return a.carry(total, a.magnitude(step), least, most)
}

// carry brings a residue that may be too large or too small into its range.
func (a *Arithmetic) carry(d division, unit *smt.Term, least, most int64) division {
	after := func(carry int64) division {
		return division{a.Int(carry), a.Sub(d.residue, a.times(carry, unit))}
	}
	made := after(least)
	for carry := least + 1; carry < max(most, 1); carry++ {
		next := after(carry)
		suffices := a.Terms.Le(a.Int(0), next.residue)
		made.quotient = a.Terms.Ite(suffices, next.quotient, made.quotient)
		made.residue = a.Terms.Ite(suffices, next.residue, made.residue)
	}
	return division{a.Add(d.quotient, made.quotient), made.residue}
}

func (a *Arithmetic) divideAtom(x, step *smt.Term) division {
	key := [2]*smt.Term{x, step}
	if d, known := a.divided[key]; known {
		return d
	}
	var d division
	zero, one, unit := a.Int(0), a.Int(1), a.magnitude(step)
	switch c, isChoice := a.choices[x]; {
	case isChoice:
		yes, no := a.divide(c.yes, step), a.divide(c.no, step)
		d = division{a.Ite(c.test, yes.quotient, no.quotient), a.Terms.Ite(c.test, yes.residue, no.residue)}
	case x == one:
		isUp, isUnit := a.Terms.Lt(zero, step), a.Terms.Eq(unit, one)
		d.quotient = a.Terms.Ite(isUp, a.Terms.Ite(isUnit, one, zero), a.Int(-1))
		d.residue = a.Terms.Ite(isUnit, zero, a.Terms.Ite(isUp, one, a.Sub(unit, one)))
	default:
		residue := a.Fun("residue of", smt.Int, x, step)
		inRange := a.And(a.Terms.Le(zero, residue), a.Terms.Lt(residue, unit))
		d = division{a.Fun("quotient of", smt.Int, x, step), a.Given(residue, inRange)}
	}
	a.divided[key] = d
	return d
}
