package affine

import (
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
)

// A polynomial is a Form in which each Product symbol has single symbols as its factors. Products are numbered by
// value, so equal polynomials are equal forms. Within a loop, each induction variable is replaced by its start plus its
// step times the loop's counter:
//
//	for i := 1 to n { for j := 0 to m - 1 { … c[(i + 1) * ld + j] … } }       2·ld + ld·cᵢ + cⱼ

// expand returns f as a polynomial in the counters of l and of the loops inside it.
func (v *Values) expand(f Form, l *loopnest.Loop) Form {
	if !f.Valid() {
		return f
	}
	sum := constant(f.Const)
	for _, t := range f.Terms {
		value := t.Atom.Form()
		v.resolve(t.Atom)
		switch s := t.Atom; {
		case s.Kind == Product:
			value = constant(1)
			for _, factor := range s.operands {
				value = v.times(value, v.expand(factor, l))
			}
		case s.Kind == Carried && s.Level >= l.Depth && s.isLinear():
			value = v.expand(s.start, l).Plus(1, v.times(v.expand(s.increment, l), v.counter(s.loop).Form()))
		}
		sum = sum.Plus(t.Coef, value)
	}
	return sum
}

// times multiplies two polynomials.
func (v *Values) times(p, q Form) Form {
	if !usable(p) || !usable(q) {
		return invalid
	}
	sum := q.Times(p.Const)
	for _, s := range p.Terms {
		part := s.Atom.Form().Times(q.Const)
		for _, t := range q.Terms {
			part = part.Plus(t.Coef, v.monomial(append(factors(s.Atom.Form()), factors(t.Atom.Form())...)))
		}
		sum = sum.Plus(s.Coef, part)
	}
	return sum
}

func (v *Values) monomial(of []Form) Form {
	if len(of) == 0 {
		return constant(1)
	}
	return v.product(TooComplex, of)
}

// atoms returns the symbols of a polynomial, each once, with products taken apart.
func atoms(p Form) (all []*Symbol) {
	for _, t := range p.Terms {
		for _, factor := range factors(t.Atom.Form()) {
			if s := symbolOf(factor); !slices.Contains(all, s) {
				all = append(all, s)
			}
		}
	}
	return all
}

// divide writes p as quotient·by + rest, for a divisor of one term or a constant. No term of rest is a multiple of it.
func (v *Values) divide(p, by Form) (quotient, rest Form) {
	size, divisors := by.Const, []Form(nil)
	switch {
	case !p.Valid() || !by.Valid():
		return invalid, invalid
	case len(by.Terms) == 1 && by.Const == 0:
		size, divisors = by.Terms[0].Coef, factors(by.Terms[0].Atom.Form())
	case !by.IsConst() || size == 0:
		return Form{}, p
	case p.Const%size == 0:
		quotient = constant(p.Const / size)
	}
	for _, t := range p.Terms {
		left := factors(t.Atom.Form())
		wanted := len(left) - len(divisors)
		for _, divisor := range divisors {
			if at := slices.IndexFunc(left, divisor.Equal); at >= 0 {
				left = slices.Delete(left, at, at+1)
			}
		}
		if len(left) == wanted && t.Coef%size == 0 {
			quotient = quotient.Plus(t.Coef/size, v.monomial(left))
		}
	}
	return quotient, p.Minus(v.times(quotient, by))
}

// multipleOf returns p / by, or an invalid form if that is no polynomial or is not found.
func (v *Values) multipleOf(p, by Form) Form {
	if len(by.Terms) > 0 {
		if k := p.Coef(by.Terms[0].Atom) / by.Terms[0].Coef; p.Equal(by.Times(k)) {
			return constant(k)
		}
	}
	if quotient, rest := v.divide(p, by); rest.Equal(Form{}) {
		return quotient
	}
	return invalid
}

// substitute returns p with a value in place of a symbol.
func (v *Values) substitute(p Form, s *Symbol, value Form) Form {
	quotient, rest := v.divide(p, s.Form())
	if !quotient.Valid() || quotient.Equal(Form{}) {
		return rest
	}
	return v.times(v.substitute(quotient, s, value), value).Plus(1, rest)
}

// isNonNegative reports whether a polynomial is surely at least 0 whenever n runs. Where linear reasoning does not
// show it, each symbol that is at least 1 is written as 1 plus one that is at least 0. No term may then be negative.
func (v *Values) isNonNegative(p Form, n *ir.Node) bool {
	if !usable(p) || p.IsConst() {
		return p.IsConst() && p.Const >= 0
	}
	on := v.paths.of(n)
	if v.proves(on, p) {
		return true
	}
	if !slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Atom.Kind == Product }) {
		return false
	}
	for _, s := range atoms(p) {
		if v.proves(on, s.Form().PlusConst(-1)) {
			p = v.substitute(p, s, s.Form().PlusConst(1))
		} else if !v.proves(on, s.Form()) {
			return false
		}
	}
	return p.Valid() && p.Const >= 0 && !slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Coef < 0 })
}

// looksNegative reports whether a polynomial is negative when all its symbols are large.
func looksNegative(p Form) bool {
	lead, degree := p.Const, 0
	for _, t := range p.Terms {
		if d := len(factors(t.Atom.Form())); d > degree || d == degree && t.Coef > lead {
			lead, degree = t.Coef, d
		}
	}
	return lead < 0
}

// InElements returns some bytes as a number of values of a type, or an invalid form.
func (v *Values) InElements(bytes Form, t *ir.Type, l *loopnest.Loop) Form {
	return v.multipleOf(v.expand(bytes, l), SizeOf(t))
}
