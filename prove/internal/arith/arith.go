// Package arith states facts about loops with unknown steps and sizes in linear arithmetic, which solvers decide.
//
//	a := arith.New(smt.NewTerms())
//	s := a.Step("s") // any integer but zero
//	last := a.Add(lo, a.Mul(s, a.FloorDiv(a.Sub(hi, lo), s)))
//	query := a.WithLemmas(a.Not(a.NotPast(last, hi, s))) // unsatisfiable
//
// A number is a polynomial, multiplied out. To the solver each product of unknowns is one more unknown. Two means make
// up for what it then does not know. A comparison of multiples of a step is divided by that step (step.go). For any
// other factor, the solver is told that its multiples are in order (lemmas.go).
//
// All that the solver is told is true of the integers, so an unsatisfiable formula has no model. A satisfiable one may
// have none either, unless it is free of products.
//
// [smt.Polynomials] has lemmas of the second kind only. It tries every factor of a product, as the search for an
// invariant needs; here the factor is known, and fewer lemmas prove more in less time.
package arith

import (
	"slices"

	"transcheck/internal/smt"
)

// An Arithmetic makes numbers and comparisons. Its own Add, Sub, Mul, Le, Lt, Eq, Ite and FloorDiv hide those of Terms,
// which know nothing of polynomials.
type Arithmetic struct {
	*smt.Terms
	// IsPositive, if not nil, may say that a divisor is always positive, which spares the solver a case.
	IsPositive func(*smt.Term) bool

	steps        []*smt.Term
	factors      map[*smt.Term][]*smt.Term // of each product, in the order of their ranks
	choices      map[*smt.Term]choice
	applications map[*smt.Term]application
	comparisons  map[*smt.Term]comparison // those that were not divided by a step
	written      [][2]*smt.Term           // the products of two unknowns, before they were multiplied out
	divisors     map[*smt.Term]bool
	definitions  map[*smt.Term]*smt.Term // of each quotient by an unknown
	divided      map[[2]*smt.Term]division
}

type choice struct{ test, yes, no *smt.Term }

// New returns an Arithmetic that makes its terms in a table.
func New(terms *smt.Terms) *Arithmetic {
	return &Arithmetic{
		Terms: terms, factors: map[*smt.Term][]*smt.Term{}, choices: map[*smt.Term]choice{},
		applications: map[*smt.Term]application{}, comparisons: map[*smt.Term]comparison{},
		divisors: map[*smt.Term]bool{}, divided: map[[2]*smt.Term]division{},
		definitions: map[*smt.Term]*smt.Term{},
	}
}

// Unknown returns the integer with that name.
func (a *Arithmetic) Unknown(name string) *smt.Term { return a.Fun(name, smt.Int) }

// Apply returns an unknown function of some numbers. The names that end in " of" are this package's own.
func (a *Arithmetic) Apply(name string, args ...*smt.Term) *smt.Term {
	made := a.Fun(name, smt.Int, args...)
	if len(args) > 0 {
		a.applications[made] = application{name, args}
	}
	return made
}

// Add returns x + y.
func (a *Arithmetic) Add(x, y *smt.Term) *smt.Term { return a.Total(a.Terms.Add(x, y).Sum()) }

// Sub returns x - y.
func (a *Arithmetic) Sub(x, y *smt.Term) *smt.Term { return a.Add(x, a.Neg(y)) }

// Neg returns -x.
func (a *Arithmetic) Neg(x *smt.Term) *smt.Term { return a.times(-1, x) }

func (a *Arithmetic) times(by int64, x *smt.Term) *smt.Term {
	return a.Total(a.Terms.Mul(a.Int(by), x).Sum())
}

// Mul returns x * y.
func (a *Arithmetic) Mul(x, y *smt.Term) *smt.Term {
	a.noteProduct(x, y)
	return a.multiplyOut(x, y)
}

func (a *Arithmetic) multiplyOut(x, y *smt.Term) *smt.Term {
	left, right := x.Sum(), y.Sum()
	total := a.times(left.Const, y)
	for _, l := range left.Terms {
		row := a.times(right.Const, l.Atom)
		for _, r := range right.Terms {
			row = a.Add(row, a.times(r.Coef, a.multiplyAtoms(l.Atom, r.Atom)))
		}
		total = a.Add(total, a.times(l.Coef, row))
	}
	return total
}

// multiplyAtoms keeps choices out of products, so that the lemmas see what is multiplied.
func (a *Arithmetic) multiplyAtoms(x, y *smt.Term) *smt.Term {
	if _, isChoice := a.choices[x]; isChoice {
		x, y = y, x
	}
	if c, isChoice := a.choices[y]; isChoice {
		return a.Ite(c.test, a.multiplyOut(x, c.yes), a.multiplyOut(x, c.no))
	}
	return a.product(slices.Concat(a.factorsOf(x), a.factorsOf(y)))
}

func (a *Arithmetic) factorsOf(atom *smt.Term) []*smt.Term {
	if factors := a.factors[atom]; factors != nil {
		return factors
	}
	return []*smt.Term{atom}
}

// product multiplies atoms that are no products themselves. It keeps the list.
func (a *Arithmetic) product(factors []*smt.Term) *smt.Term {
	switch len(factors) {
	case 0:
		return a.Int(1)
	case 1:
		return factors[0]
	}
	slices.SortFunc(factors, func(x, y *smt.Term) int { return x.Rank() - y.Rank() })
	made := a.Fun("product of", smt.Int, factors...)
	a.factors[made] = factors
	return made
}

// Collect writes x as unknown * coefficient + rest, where no term of rest has the unknown as a factor.
func (a *Arithmetic) Collect(x, unknown *smt.Term) (coefficient, rest *smt.Term) {
	sum := x.Sum()
	coefficient, rest = a.Int(0), a.Int(sum.Const)
	for _, term := range sum.Terms {
		factors := a.factorsOf(term.Atom)
		at := slices.Index(factors, unknown)
		if at < 0 {
			rest = a.Add(rest, a.times(term.Coef, term.Atom))
			continue
		}
		others := slices.Delete(slices.Clone(factors), at, at+1)
		coefficient = a.Add(coefficient, a.times(term.Coef, a.product(others)))
	}
	return coefficient, rest
}

// Ite returns the number x if p holds, else y.
func (a *Arithmetic) Ite(p, x, y *smt.Term) *smt.Term {
	made := a.Terms.Ite(p, x, y)
	if made != x && made != y {
		a.choices[made] = choice{p, x, y}
	}
	return made
}

// Le says that x <= y.
func (a *Arithmetic) Le(x, y *smt.Term) *smt.Term { return a.compare(comparison{gap: a.Sub(y, x)}) }

// Lt says that x < y.
func (a *Arithmetic) Lt(x, y *smt.Term) *smt.Term { return a.Not(a.Le(y, x)) }

// Eq says that two numbers are equal.
func (a *Arithmetic) Eq(x, y *smt.Term) *smt.Term {
	return a.compare(comparison{gap: a.Sub(y, x), exact: true})
}

// A comparison says that a number is at least zero; or if it is exact, zero.
type comparison struct {
	gap   *smt.Term
	exact bool
}

func (a *Arithmetic) compare(c comparison) *smt.Term {
	for _, step := range slices.Backward(a.steps) {
		if a.hasMultipleOf(c.gap, step) {
			return a.compareInSteps(c, step)
		}
	}
	made := a.Terms.Le(a.Int(0), c.gap)
	if c.exact {
		made = a.Terms.Eq(a.Int(0), c.gap)
	}
	if !c.gap.Sum().IsConst() {
		a.comparisons[made] = c
	}
	return made
}

// Positive says that x > 0.
func (a *Arithmetic) Positive(x *smt.Term) *smt.Term {
	if x.Sum().IsConst() || a.IsPositive == nil || !a.IsPositive(x) {
		return a.Lt(a.Int(0), x)
	}
	return a.True
}

// NotPast says that x <= end if the step is positive, and that x >= end if it is negative.
func (a *Arithmetic) NotPast(x, end, step *smt.Term) *smt.Term {
	if unit, count := a.inSteps(step); unit != nil {
		forward := a.Le(a.Int(0), a.divide(a.Sub(end, x), unit).quotient)
		backward := a.Le(a.Int(0), a.divide(a.Sub(x, end), unit).quotient)
		return a.Terms.Ite(a.Positive(count), forward, backward)
	}
	return a.Terms.Ite(a.Positive(step), a.Le(x, end), a.Le(end, x))
}

// FloorDiv returns x / y, rounded down. Nothing is known of it if y is zero.
func (a *Arithmetic) FloorDiv(x, y *smt.Term) *smt.Term {
	if unit, count := a.inSteps(y); unit != nil {
		forward := a.FloorDiv(a.divide(x, unit).quotient, count)
		if a.Positive(count) == a.True {
			return forward
		}
		backward := a.FloorDiv(a.divide(a.Neg(x), unit).quotient, a.Neg(count))
		return a.Ite(a.Positive(count), forward, backward)
	}
	switch divisor := y.Sum(); {
	case divisor.IsConst() && divisor.Const > 0:
		return a.divideByLiteral(x, divisor.Const)
	case divisor.IsConst() && divisor.Const < 0:
		return a.FloorDiv(a.Neg(x), a.Neg(y))
	}
	if multiple, rest := a.Collect(x, y); rest == a.Int(0) && a.Positive(y) == a.True {
		return multiple
	}
	quotient := a.Fun("floor of", smt.Int, x, y)
	a.divisors[y] = true
	remainder, zero := a.Sub(x, a.Mul(quotient, y)), a.Int(0)
	ifNegative := a.Implies(a.Lt(y, zero), a.And(a.Le(remainder, zero), a.Lt(y, remainder)))
	a.definitions[quotient] = a.Terms.Ite(a.Positive(y), a.And(a.Le(zero, remainder), a.Lt(remainder, y)), ifNegative)
	return quotient
}

// divideByLiteral divides by a positive number. It takes the exact multiples out first.
func (a *Arithmetic) divideByLiteral(x *smt.Term, by int64) *smt.Term {
	whole := a.Int(0)
	for _, term := range x.Sum().Terms {
		if term.Coef%by == 0 {
			whole = a.Add(whole, a.times(term.Coef/by, term.Atom))
		}
	}
	return a.Add(whole, a.Terms.FloorDiv(a.Sub(x, a.times(by, whole)), by))
}

// Div returns x / y, rounded toward zero. Nothing is known of it if y is zero.
func (a *Arithmetic) Div(x, y *smt.Term) *smt.Term {
	return a.Ite(a.NotPast(a.Int(0), x, y), a.FloorDiv(x, y), a.Neg(a.FloorDiv(a.Neg(x), y)))
}
