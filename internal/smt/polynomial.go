package smt

// This file lets a linear solver reason about products and quotients of unknowns, such as a loop's step times its trip
// count. Products are multiplied out, and an Abstract query takes each monomial for an unknown. Lemmas then say how the
// monomials are ordered: f * (a - b - d) has the sign of f times that of a - b - d (Cimatti et al., "Incremental
// linearization for satisfiability and verification modulo nonlinear arithmetic", 2018). Each lemma is true whatever f,
// a, b and d are, so their choice affects only what can be proved.

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// Polynomials makes integer terms in a normal form, and remembers what it needs for their lemmas.
type Polynomials struct {
	terms     *Terms
	quotients map[*Term]*Term // by quotient, the formula that defines it
	written   []factored      // the products of sums of several unknowns, which no monomial shows
	lemmas    map[[3]*Term]*Term
}

// A factored is a product, seen as a multiple of one factor.
type factored struct{ factor, multiplier *Term }

// NewPolynomials returns a maker of polynomials in a table of terms.
func NewPolynomials(terms *Terms) *Polynomials {
	return &Polynomials{terms: terms, quotients: map[*Term]*Term{}, lemmas: map[[3]*Term]*Term{}}
}

// Mul returns x * y, multiplied out.
func (p *Polynomials) Mul(x, y *Term) *Term {
	if x.form == literal || y.form == literal {
		return p.terms.Mul(x, y)
	}
	if y.is("ite") {
		x, y = y, x
	}
	if x.is("ite") { // as a min or a max is
		return p.terms.Ite(x.args[0], p.Mul(x.args[1], y), p.Mul(x.args[2], y))
	}
	p.remember(x.Sum(), y.Sum())
	p.remember(y.Sum(), x.Sum())
	return p.product(x, y)
}

func (p *Polynomials) remember(factor, multiplier Sum) {
	if len(factor.Terms) < 2 && len(multiplier.Terms) < 2 {
		return
	}
	multiplier.Const = 0
	made := factored{p.terms.Total(factor), p.terms.Total(multiplier)}
	if !slices.Contains(p.written, made) {
		p.written = append(p.written, made)
	}
}

func (p *Polynomials) product(x, y *Term) *Term {
	const mostTerms = 64
	t, left, right := p.terms, x.Sum(), y.Sum()
	if len(left.Terms)*len(right.Terms) > mostTerms {
		return t.Mul(x, y)
	}
	total := right.Times(left.Const)
	for _, a := range left.Terms {
		row := linear.Of(a.Atom).Times(right.Const)
		for _, b := range right.Terms {
			row = row.Plus(b.Coef, linear.Of(t.Mul(a.Atom, b.Atom)))
		}
		total = total.Plus(a.Coef, row)
	}
	if !total.Valid() {
		return t.Mul(x, y)
	}
	return t.Total(total)
}

// Divide returns x / y, x % y or floordiv(x, y). If y is zero, it is some number.
func (p *Polynomials) Divide(op ir.Op, x, y *Term) *Term {
	t := p.terms
	if y.form == literal {
		return t.divide(op, x, y)
	}
	x, y = t.Total(x.Sum()), t.Total(y.Sum())
	name, sign := "quotient", x // the remainder takes this one's sign
	if op == ir.OpFloorDiv {
		name, sign = "floordiv", y
	}
	quotient, zero := t.Fun(name, Int, x, y), t.Int(0)
	remainder := t.Sub(x, p.Mul(y, quotient))
	p.quotients[quotient] = t.Or(t.Eq(y, zero), t.And(
		t.Implies(t.Le(zero, sign), t.below(remainder, t.abs(y))),
		t.Implies(t.Le(sign, zero), t.below(t.neg(remainder), t.abs(y)))))
	if op == ir.OpRem {
		return remainder
	}
	return quotient
}

// Lemmas returns true facts about the products and quotients in some terms.
func (p *Polynomials) Lemmas(terms ...*Term) *Term {
	const mostMultipliers = 12
	facts, monomials := p.collect(terms)
	var factors []*Term
	multipliers := map[*Term][]*Term{}
	for _, f := range p.factorings(monomials) {
		known := multipliers[f.factor]
		if known == nil {
			factors = append(factors, f.factor)
			known = []*Term{p.terms.Int(0)}
		}
		if !slices.Contains(known, f.multiplier) && len(known) < mostMultipliers {
			known = append(known, f.multiplier)
		}
		multipliers[f.factor] = known
	}
	for _, factor := range factors {
		// With 0 and one multiplier, most of its lemmas would follow from those that have that one as their factor.
		if own := multipliers[factor]; len(own) == 2 && len(multipliers[own[1]]) > 2 {
			facts = append(facts, p.smallMultiples(factor, own[1]))
			continue
		}
		for i, a := range multipliers[factor] {
			for _, b := range multipliers[factor][:i] {
				facts = append(facts, p.order(factor, a, b))
			}
		}
	}
	return p.terms.And(facts...)
}

// collect returns the definitions of the quotients in some terms, and the monomials in both.
func (p *Polynomials) collect(terms []*Term) (definitions, monomials []*Term) {
	seen := map[*Term]bool{}
	for work := slices.Clone(terms); len(work) > 0; {
		x := work[len(work)-1]
		work = work[:len(work)-1]
		if seen[x] {
			continue
		}
		seen[x] = true
		if definition := p.quotients[x]; definition != nil {
			definitions = append(definitions, definition)
			work = append(work, definition)
		}
		if x.isProduct() {
			monomials = append(monomials, x)
			work = append(work, x.factors()...)
		} else {
			work = append(work, x.args...)
		}
	}
	slices.SortFunc(monomials, byID)
	return definitions, monomials
}

func (x *Term) isProduct() bool { return x.form == costly && x.op == product }

// factorings returns the ways to see a product that bring in no further monomial.
func (p *Polynomials) factorings(monomials []*Term) (all []factored) {
	isNew := func(x *Term) bool { return x.isProduct() && !slices.Contains(monomials, x) }
	for _, monomial := range monomials {
		factors := monomial.factors()
		for i, single := range factors {
			rest := p.terms.Int(1)
			for _, other := range slices.Concat(factors[:i], factors[i+1:]) {
				rest = p.terms.Mul(rest, other)
			}
			if !isNew(rest) {
				all = append(all, factored{single, rest}, factored{rest, single})
			}
		}
	}
	for _, f := range p.written {
		parts := p.product(f.factor, f.multiplier).Sum().Terms
		if !slices.ContainsFunc(parts, func(part linear.Term[*Term]) bool { return isNew(part.Atom) }) {
			all = append(all, f)
		}
	}
	return all
}

// farthest is the largest d of a lemma.
const farthest = 2

// smallMultiples says what factor * a is, if a is near 0.
func (p *Polynomials) smallMultiples(factor, a *Term) *Term {
	t, all := p.terms, p.terms.True
	for d := int64(-farthest); d <= farthest; d++ {
		all = t.And(all, t.Implies(t.Eq(a, t.Int(d)), t.Eq(p.product(factor, a), t.Mul(t.Int(d), factor))))
	}
	return all
}

// order says how factor * a and factor * b compare, given how a and b do.
func (p *Polynomials) order(factor, a, b *Term) *Term {
	key := [3]*Term{factor, a, b}
	if p.lemmas[key] != nil {
		return p.lemmas[key]
	}
	t := p.terms
	zero, gap := t.Int(0), t.Sub(a, b)
	scaled := p.product(factor, gap)
	var rising, falling []*Term
	for d := int64(-farthest); d <= farthest; d++ {
		atLeast, atMost := t.Le(t.Int(d), gap), t.Le(gap, t.Int(d))
		mark := t.Mul(t.Int(d), factor)
		above, below := t.Le(mark, scaled), t.Le(scaled, mark)
		rising = append(rising, t.Implies(atLeast, above), t.Implies(atMost, below))
		falling = append(falling, t.Implies(atLeast, below), t.Implies(atMost, above))
	}
	p.lemmas[key] = t.And(t.Implies(t.Le(zero, factor), t.And(rising...)), t.Implies(t.Le(factor, zero), t.And(falling...)))
	return p.lemmas[key]
}
