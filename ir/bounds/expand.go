package bounds

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// This file multiplies products of sums out, so that `(y + 1) * w` and `w * y` come to share the atom `w * y`.

// maxProducts bounds the terms that multiplying two sums may make.
const maxProducts = 32

// Expand returns an int expression as a sum of products, each with its factors in the order of their names.
// It returns anything else as it is.
func Expand(e *ir.Expr) *ir.Expr {
	if e.Type.Kind != ir.Int || !isSmall(e) {
		return e
	}
	if s := expand(e); s.Valid() {
		return exprOf(s)
	}
	return e
}

func expand(e *ir.Expr) sum {
	s := sumOf(e)
	if !s.Valid() {
		return s
	}
	expanded := sum{Const: s.Const}
	for _, t := range s.Terms {
		part := single(t.Atom.Expr)
		switch {
		case isProduct(t.Atom.Expr):
			part = product(expand(t.Atom.Args[0]), expand(t.Atom.Args[1]), part)
		case isMinOrMax(t):
			part = single(t.Atom.MapArgs(Expand))
		}
		expanded = expanded.Plus(t.Coef, part)
	}
	return expanded
}

func isProduct(e *ir.Expr) bool { return e.Op == ir.OpMul && e.Type.Kind == ir.Int }

// product returns x times y, or otherwise if that has too many terms.
func product(x, y, otherwise sum) sum {
	if !x.Valid() || !y.Valid() || len(x.Terms)*len(y.Terms) > maxProducts {
		return otherwise
	}
	var made sum
	for _, a := range x.Terms {
		for _, b := range y.Terms {
			made = made.Plus(a.Coef, single(monomial(a.Atom.Expr, b.Atom.Expr)).Times(b.Coef))
		}
	}
	return made.Plus(y.Const, sum{Terms: x.Terms}).Plus(x.Const, y)
}

// monomial returns the product of two atoms.
func monomial(a, b *ir.Expr) *ir.Expr {
	all := factors(factors(nil, a), b)
	slices.SortStableFunc(all, func(x, y *ir.Expr) int { return strings.Compare(x.String(), y.String()) })
	made := all[0]
	for _, factor := range all[1:] {
		made = ir.Binary(ir.OpMul, made, factor)
	}
	return made
}

func factors(list []*ir.Expr, e *ir.Expr) []*ir.Expr {
	if !isProduct(e) {
		return append(list, e)
	}
	return factors(factors(list, e.Args[0]), e.Args[1])
}

// AtMost reports whether the facts, with the product of each two of them, show that x <= y.
func (f Facts) AtMost(x, y *ir.Expr) bool {
	if !isSmall(x) || !isSmall(y) {
		return x.Equal(y)
	}
	var linear []sum
	for _, fact := range f.nonNegative {
		if fact.Valid() {
			linear = append(linear, expand(exprOf(fact)))
		}
	}
	all := slices.Clone(linear)
	for i, a := range linear {
		for _, b := range linear[:i+1] {
			all = append(all, product(a, b, sum{}))
		}
	}
	gap := expand(y).Minus(expand(x))
	return Facts{linear}.proves(gap) || Facts{all}.proves(gap)
}
