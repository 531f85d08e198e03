// Package bounds does the algebra of loop bounds and subscripts, from expressions to expressions.
//
//	0 + 1 * floordiv(n - 1 - 0, 1)         simplifies to   n - 1
//	max(jj, 0), given that jj >= 0         simplifies to   jj
//	for i := 0 to n { for j := 0 to i }    swaps to        for j := 0 to n { for i := j to n }
//
// It works on `int`, whose arithmetic is exact, and treats whatever is not linear as an unknown. A result has the
// value of its source and faults no more often. Where a coefficient would overflow, nothing is simplified.
package bounds

import (
	"math"
	"slices"

	"transcheck/ir"
)

// A sum is a constant plus multiples of distinct atoms, in the order in which they were first met.
type sum struct {
	terms    []term
	constant int64
	overflow bool
}

// An atom is a simplified expression that is no sum: a variable, a min, a max, a quotient or anything else.
type term struct {
	times int64
	atom  *ir.Expr
}

func number(v int64) sum { return sum{constant: v, overflow: v == math.MinInt64} }

func single(atom *ir.Expr) sum { return sum{terms: []term{{1, atom}}} }

func (s sum) isNumber() bool { return len(s.terms) == 0 && !s.overflow }

// addProduct returns a + k * b, and notes in s if that or its negation does not fit.
func (s *sum) addProduct(a, k, b int64) int64 {
	product := k * b
	total := a + product
	s.overflow = s.overflow || k != 0 && product/k != b || (total > a) != (product > 0) ||
		product == math.MinInt64 || total == math.MinInt64
	return total
}

// plus returns s + k * t.
func (s sum) plus(k int64, t sum) sum {
	made := sum{terms: slices.Clone(s.terms), overflow: s.overflow || t.overflow}
	made.constant = made.addProduct(s.constant, k, t.constant)
	for _, added := range t.terms {
		at := made.index(added.atom)
		if at < 0 {
			at, made.terms = len(made.terms), append(made.terms, term{0, added.atom})
		}
		made.terms[at].times = made.addProduct(made.terms[at].times, k, added.times)
	}
	made.terms = slices.DeleteFunc(made.terms, func(t term) bool { return t.times == 0 })
	return made
}

func (s sum) minus(t sum) sum { return s.plus(-1, t) }

func (s sum) times(k int64) sum { return sum{}.plus(k, s) }

func (s sum) index(atom *ir.Expr) int {
	return slices.IndexFunc(s.terms, func(t term) bool { return t.atom.Equal(atom) })
}

// replace returns s with another value for the atom of one term.
func (s sum) replace(at int, value sum) sum {
	after := sum{terms: s.terms[at+1:], constant: s.constant, overflow: s.overflow}
	return sum{terms: s.terms[:at]}.plus(s.terms[at].times, value).plus(1, after)
}

func (s sum) without(at int) sum { return s.replace(at, sum{}) }

func (s sum) mentions(v *ir.Var) bool {
	return slices.ContainsFunc(s.terms, func(t term) bool { return t.atom.Mentions(v) })
}

// divisor returns the greatest common divisor of g and the coefficients of the atoms.
func (s sum) divisor(g int64) int64 {
	for _, t := range s.terms {
		g = gcd(g, t.times)
	}
	return g
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// divided returns s / g rounded down, for a positive g that divides each atom's coefficient.
func (s sum) divided(g int64) sum {
	made := sum{terms: slices.Clone(s.terms), constant: s.constant / g, overflow: s.overflow}
	if s.constant%g < 0 {
		made.constant--
	}
	for i := range made.terms {
		made.terms[i].times /= g
	}
	return made
}

// floorDiv returns floordiv(s, by), with whole multiples taken out of the quotient.
func (s sum) floorDiv(by int64) sum {
	if by < 0 {
		s, by = s.times(-1), -by
	}
	whole, rest := sum{}, sum{constant: s.constant, overflow: s.overflow}
	for _, t := range s.terms {
		if t.times%by == 0 {
			whole.terms = append(whole.terms, term{t.times / by, t.atom})
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	g := rest.divisor(by)
	if rest = rest.divided(g); g != by {
		rest = rest.quotient(ir.OpFloorDiv, by/g)
	}
	return whole.plus(1, rest)
}

// truncDiv returns s / by.
func (s sum) truncDiv(by int64) sum {
	if by < 0 {
		s, by = s.times(-1), -by
	}
	if s.isNumber() {
		return number(s.constant / by)
	}
	g := s.divisor(gcd(by, s.constant))
	if s = s.divided(g); g == by {
		return s
	}
	return s.quotient(ir.OpDiv, by/g)
}

func (s sum) quotient(op ir.Op, by int64) sum {
	made := single(ir.Binary(op, s.expr(), ir.IntConst(by)))
	made.overflow = s.overflow
	return made
}

// expr writes s out, starting with something positive if it can.
func (s sum) expr() *ir.Expr {
	var e *ir.Expr
	constant, first := s.constant, slices.IndexFunc(s.terms, func(t term) bool { return t.times > 0 })
	switch {
	case first >= 0:
		e = multiple(s.terms[first].times, s.terms[first].atom)
	case constant > 0 || len(s.terms) == 0:
		e, constant = ir.IntConst(constant), 0
	default:
		first, e = 0, multiple(s.terms[0].times, s.terms[0].atom)
	}
	for at, t := range s.terms {
		if at != first {
			e = ir.Binary(signOf(t.times), e, multiple(max(t.times, -t.times), t.atom))
		}
	}
	if constant != 0 {
		e = ir.Binary(signOf(constant), e, ir.IntConst(max(constant, -constant)))
	}
	return e
}

func signOf(v int64) ir.Op {
	if v < 0 {
		return ir.OpSub
	}
	return ir.OpAdd
}

func multiple(k int64, atom *ir.Expr) *ir.Expr {
	switch k {
	case 1:
		return atom
	case -1:
		return &ir.Expr{Op: ir.OpNeg, Type: ir.IntType, Args: []*ir.Expr{atom}}
	}
	return ir.Binary(ir.OpMul, ir.IntConst(k), atom)
}
