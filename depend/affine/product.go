package affine

import (
	"bytes"
	"slices"

	"transcheck/ir"
)

// A product of two forms is not linear, but a flattened subscript such as i * n + j is full of them. So a Product
// symbol keeps its factors, from which Delinearize recovers the row and the column.

// maxFactors limits the degree of a product that is kept as one.
const maxFactors = 6

// multiply returns x·y. It multiplies out the operand that varies faster and keeps the other as one factor, so
// that in (i + 1) * (n + 2) the length of a row, n + 2, can be found again.
func (v *Values) multiply(source *ir.Expr, x, y Form) Form {
	switch {
	case x.IsConst():
		return y.Times(x.Const)
	case y.IsConst():
		return x.Times(y.Const)
	case levelOf(x) == levelOf(y):
		return v.product(source, append(factors(x), factors(y)...))
	case levelOf(x) < levelOf(y):
		x, y = y, x
	}
	sum := y.Times(x.Const)
	for _, t := range x.Terms {
		sum = sum.Plus(t.Coef, v.product(source, append(factors(t.Atom.Form()), factors(y)...)))
	}
	return sum
}

func factors(f Form) []Form {
	if s := symbolOf(f); s != nil && s.Kind == Product {
		return slices.Clone(s.operands)
	}
	return []Form{f}
}

func (v *Values) product(source *ir.Expr, of []Form) Form {
	switch {
	case len(of) == 1:
		return of[0]
	case len(of) > maxFactors:
		return invalid
	}
	slices.SortFunc(of, func(f, g Form) int { return bytes.Compare(appendKey(nil, f), appendKey(nil, g)) })
	s, _ := v.function(Product, ir.OpMul, source, of)
	s.inexact = s.Source
	return s.Form()
}

// Strides returns the factors of the products in the forms: the candidates for the length of a row.
func Strides(forms ...Form) (strides []Form) {
	for _, f := range forms {
		for _, t := range f.Terms {
			for _, factor := range t.Atom.operands {
				if t.Atom.Kind == Product && !slices.ContainsFunc(strides, factor.Equal) {
					strides = append(strides, factor)
				}
			}
		}
	}
	return strides
}

// Delinearize writes f as row·stride + column, if it can prove that 0 ≤ column < stride whenever n runs. Two
// subscripts with one stride are then equal just when their rows and their columns are (Maslov, "Delinearization:
// an efficient way to break multiloop dependence equations", 1992).
func (v *Values) Delinearize(f, stride Form, n *ir.Node) (row, column Form, ok bool) {
	column = f
	for _, t := range f.Terms {
		if at := slices.IndexFunc(t.Atom.operands, stride.Equal); t.Atom.Kind == Product && at >= 0 {
			row = row.Plus(t.Coef, v.product(t.Atom.Source, slices.Delete(slices.Clone(t.Atom.operands), at, at+1)))
			column = column.Plus(-t.Coef, t.Atom.Form())
		}
	}
	// A multiple of the stride in the linear part may belong to the row, as in (i + 1) * n + j, or to the column, as
	// in i * n + (n - 1 - j). So the neighbouring numbers of rows are tried too.
	lead := stride.Terms[0]
	estimate := column.Coef(lead.Atom) / lead.Coef
	for _, rows := range []int64{estimate, estimate - 1, estimate + 1} {
		r, c := row.PlusConst(rows), column.Plus(-rows, stride)
		if r.Valid() && c.Valid() && v.proves(v.paths.of(n), c, stride.Minus(c).PlusConst(-1)) {
			return r, c, true
		}
	}
	return Form{}, Form{}, false
}
