// Package linear is the algebra of linear forms: a constant plus whole multiples of atoms, such as 2·i - n + 1.
// What an atom is, the user decides: an expression, a symbol of the dependence test, a term of the solver.
//
// There is one policy on overflow. Each number of a form lies within ±(2⁶³ − 1), so it can be negated. An operation
// that would leave that range returns the invalid form, which stands for no value. Every operation on the invalid
// form returns it again, so a calculation needs to ask [Form.Valid] only at its end.
package linear

import "slices"

// An Atom is what a form has multiples of.
type Atom[A any] interface {
	// Equal reports whether two atoms are the same.
	Equal(A) bool
	// Rank orders the terms of a form, lowest first. Equal atoms have one rank. Atoms that share a rank stay in the
	// order in which they were added; if none do, adding two forms takes linear time.
	Rank() int
}

// A Form is a constant plus multiples of atoms. It is immutable, and the zero Form is the number 0.
type Form[A Atom[A]] struct {
	Const int64
	Terms []Term[A] // by rank; no atom occurs twice, and no coefficient is zero

	invalid bool // Const is then 0, and there are no Terms
}

// A Term is a multiple of an atom.
type Term[A any] struct {
	Coef int64
	Atom A
}

// Constant returns the number c.
func Constant[A Atom[A]](c int64) Form[A] { return Form[A]{}.PlusConst(c) }

// Of returns an atom alone.
func Of[A Atom[A]](atom A) Form[A] { return Form[A]{Terms: []Term[A]{{1, atom}}} }

// Invalid returns the form that stands for no value.
func Invalid[A Atom[A]]() Form[A] { return Form[A]{invalid: true} }

// Valid reports whether f stands for a value.
func (f Form[A]) Valid() bool { return !f.invalid }

// IsConst reports whether f is a number.
func (f Form[A]) IsConst() bool { return len(f.Terms) == 0 && !f.invalid }

// Atom returns the atom that is all of f, if there is one.
func (f Form[A]) Atom() (atom A, ok bool) {
	if len(f.Terms) == 1 && f.Const == 0 && f.Terms[0].Coef == 1 {
		return f.Terms[0].Atom, true
	}
	return atom, false
}

// Index returns the place of an atom in f.Terms, or -1.
func (f Form[A]) Index(atom A) int {
	return slices.IndexFunc(f.Terms, func(t Term[A]) bool { return t.Atom.Equal(atom) })
}

// Coef returns the coefficient of an atom in f, which is 0 if it does not occur.
func (f Form[A]) Coef(atom A) int64 {
	if at := f.Index(atom); at >= 0 {
		return f.Terms[at].Coef
	}
	return 0
}

// Equal reports whether f and g are valid and the same sum.
func (f Form[A]) Equal(g Form[A]) bool {
	if f.invalid || g.invalid || f.Const != g.Const || len(f.Terms) != len(g.Terms) {
		return false
	}
	for at, t := range f.Terms {
		inPlace := g.Terms[at].Coef == t.Coef && g.Terms[at].Atom.Equal(t.Atom)
		if !inPlace && g.Coef(t.Atom) != t.Coef {
			return false
		}
	}
	return true
}

// PlusConst returns f + c.
func (f Form[A]) PlusConst(c int64) Form[A] {
	sum, ok := MulAdd(1, c, f.Const)
	if !ok || f.invalid {
		return Invalid[A]()
	}
	return Form[A]{Const: sum, Terms: f.Terms}
}

// Plus returns f + by·g.
func (f Form[A]) Plus(by int64, g Form[A]) Form[A] {
	constant, ok := MulAdd(by, g.Const, f.Const)
	switch {
	case !ok || f.invalid || g.invalid:
		return Invalid[A]()
	case len(g.Terms) == 0 || by == 0:
		return Form[A]{Const: constant, Terms: f.Terms}
	case len(f.Terms) == 0 && by == 1:
		return Form[A]{Const: constant, Terms: g.Terms}
	}
	terms, ok := merge(f.Terms, by, g.Terms)
	if !ok {
		return Invalid[A]()
	}
	return Form[A]{Const: constant, Terms: terms}
}

// merge returns the terms of left + by·right, or false if one overflows.
func merge[A Atom[A]](left []Term[A], by int64, right []Term[A]) ([]Term[A], bool) {
	terms := make([]Term[A], 0, len(left)+len(right))
	for _, t := range right {
		rank := t.Atom.Rank()
		for len(left) > 0 && left[0].Atom.Rank() <= rank {
			terms = append(terms, left[0])
			left = left[1:]
		}
		// The atoms of this rank are now the last of terms.
		at := len(terms) - 1
		for at >= 0 && !terms[at].Atom.Equal(t.Atom) && terms[at].Atom.Rank() == rank {
			at--
		}
		if at < 0 || terms[at].Atom.Rank() != rank {
			at = len(terms)
			terms = append(terms, Term[A]{0, t.Atom})
		}
		coef, ok := MulAdd(by, t.Coef, terms[at].Coef)
		switch {
		case !ok:
			return nil, false
		case coef == 0:
			terms = slices.Delete(terms, at, at+1)
		default:
			terms[at].Coef = coef
		}
	}
	return append(terms, left...), true
}

// Minus returns f - g.
func (f Form[A]) Minus(g Form[A]) Form[A] { return f.Plus(-1, g) }

// Times returns by·f.
func (f Form[A]) Times(by int64) Form[A] { return Form[A]{}.Plus(by, f) }

// Replace returns f with a value for the atom of f.Terms[at]. The value's new atoms take that one's place, as far as
// their ranks allow.
func (f Form[A]) Replace(at int, value Form[A]) Form[A] {
	before := Form[A]{Terms: f.Terms[:at:at]}
	after := Form[A]{Const: f.Const, Terms: f.Terms[at+1:]}
	return before.Plus(f.Terms[at].Coef, value).Plus(1, after)
}

// Without returns f less the term f.Terms[at].
func (f Form[A]) Without(at int) Form[A] { return f.Replace(at, Form[A]{}) }

// Divisor returns the greatest common divisor of n and the coefficients of f.
func (f Form[A]) Divisor(n int64) int64 {
	for _, t := range f.Terms {
		n = GCD(n, t.Coef)
	}
	return max(n, -n)
}

// Divide returns f / by with its constant rounded down, for a positive divisor of all coefficients.
func (f Form[A]) Divide(by int64) Form[A] {
	f.Const = FloorDiv(f.Const, by)
	f.Terms = slices.Clone(f.Terms)
	for at := range f.Terms {
		f.Terms[at].Coef /= by
	}
	return f
}
