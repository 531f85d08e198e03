package invariant

import (
	"math/big"
	"slices"

	"transcheck/ir/linear"
)

// An equation says that the sum of its coefficients times the coordinates of a point is zero. The last
// coordinate is always one.
type equation []*big.Int

// A Hull is a basis of the linear equations that hold at all the points so far
// (Karr, "Affine relationships among variables of a program", 1976). It is kept in reduced echelon form: each equation
// has a last variable that no other has. Elimination needs unbounded integers: until enough points are in, the
// coefficients are determinants of them, and an equation dropped for overflow would be lost for good.
type Hull []equation

// HullOf returns the hull of one point.
func HullOf(point []int64) Hull {
	h := make(Hull, len(point))
	for i, x := range point {
		h[i] = make(equation, len(point)+1)
		for j := range h[i] {
			h[i][j] = new(big.Int)
		}
		h[i][i].SetInt64(1)
		h[i][len(point)].Neg(big.NewInt(x))
	}
	return h
}

func (e equation) at(point []int64) *big.Int {
	sum, term := new(big.Int).Set(e[len(point)]), new(big.Int)
	for i, x := range point {
		if e[i].Sign() != 0 {
			sum.Add(sum, term.Mul(term.SetInt64(x), e[i]))
		}
	}
	return sum
}

// Join returns the hull with one more point: the first equation that fails there cancels the error in the others.
func (h Hull) Join(point []int64) Hull {
	return h.cancel(func(e equation) *big.Int { return e.at(point) })
}

// Without returns the equations that do not need one coordinate.
func (h Hull) Without(i int) Hull {
	return h.cancel(func(e equation) *big.Int { return new(big.Int).Set(e[i]) })
}

func (h Hull) cancel(residue func(equation) *big.Int) Hull {
	first := slices.IndexFunc(h, func(e equation) bool { return residue(e).Sign() != 0 })
	if first < 0 {
		return h
	}
	pivot, by := h[first], residue(h[first])
	h = slices.Delete(h, first, first+1)
	for _, e := range h[first:] {
		if own := residue(e); own.Sign() != 0 {
			divisor, term := new(big.Int), new(big.Int)
			for i, c := range e {
				c.Sub(c.Mul(c, by), term.Mul(own, pivot[i]))
				divisor.GCD(nil, nil, divisor, c)
			}
			for _, c := range e {
				c.Quo(c, divisor)
			}
		}
	}
	return h
}

// A Coordinate is an index of a point.
type Coordinate int

// Equal reports whether c and d are one coordinate.
func (c Coordinate) Equal(d Coordinate) bool { return c == d }

// Rank orders the terms of a Form by their coordinates.
func (c Coordinate) Rank() int { return int(c) }

// A Form is the left side of an equation. Its last term is the variable that the equation is solved for.
type Form = linear.Form[Coordinate]

// Forms returns the equations, but for those with a coefficient so large that it is surely an accident of the samples.
func (h Hull) Forms() (forms []Form) {
	const mostBits = 40
	for _, e := range h {
		if slices.ContainsFunc(e, func(c *big.Int) bool { return c.BitLen() > mostBits }) {
			continue
		}
		f := Form{Const: e[len(e)-1].Int64()}
		for i, c := range e[:len(e)-1] {
			if c.Sign() != 0 {
				f.Terms = append(f.Terms, linear.Term[Coordinate]{Coef: c.Int64(), Atom: Coordinate(i)})
			}
		}
		forms = append(forms, f)
	}
	return forms
}

// Solved returns the last term of f, with a positive coefficient, and what f == 0 makes it equal to.
func Solved(f Form) (left linear.Term[Coordinate], right Form) {
	last := len(f.Terms) - 1
	if f.Terms[last].Coef < 0 {
		f = f.Times(-1)
	}
	return f.Terms[last], f.Without(last).Times(-1)
}
