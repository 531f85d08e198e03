// Package omega decides whether linear constraints have an integer solution, and finds a small one.
//
// The constraints 2x = 2y + 1 have none, nor have 27 ≤ 11x + 13y ≤ 45 with −10 ≤ 7x − 9y ≤ 4, though both have
// real solutions. The method is Pugh's ("The Omega test: a fast and practical integer programming algorithm for
// dependence analysis", 1991). Its first steps are the classic cheap tests: the GCD test, substitution, and the
// comparison of opposite bounds.
//
// It computes in 64 bits and may take exponential time. On an overflow, or when its budget runs out, the verdict
// is [Unknown], never a guess.
package omega

import (
	"slices"

	"transcheck/ir/linear"
)

// A Row is the linear form r[0] + r[1]·x₁ + r[2]·x₂ + …. Coefficients past its end are zero.
type Row []int64

// A Point gives the variable xₖ the value p[k]. p[0] is 1.
type Point []int64

// A Set is the integer points that meet all of its constraints.
type Set struct {
	Zero    []Row    // each is 0
	NonNeg  []Row    // each is at least 0
	Choices []Choice // each is met
}

// A Choice is met by the points of any of its sets.
type Choice []Set

// A Verdict says whether a set has a point.
type Verdict uint8

// The verdicts.
const (
	Empty Verdict = iota
	Found
	Unknown
)

func (v Verdict) String() string { return [...]string{"empty", "found", "unknown"}[v] }

// A Solver holds a budget and scratch memory. It belongs to one goroutine at a time.
type Solver struct {
	// Steps is the work that remains, roughly in arithmetic operations. Each call takes from it.
	Steps int

	arithmetic
	width  int // of every scratch row
	ints   []int64
	bounds []bound
	trail  []elimination
}

// Solve looks for a point of a set over the variables 1 to vars.
func (s *Solver) Solve(vars int, set Set) (Point, Verdict) {
	p, verdict := s.solveConvex(vars, set)
	if verdict != Found {
		return nil, verdict
	}
	// Split only on a choice that this point misses.
	at := slices.IndexFunc(set.Choices, func(c Choice) bool { return !c.contains(p) })
	if at < 0 {
		return p, Found
	}
	verdict = Empty
	rest := set
	rest.Choices = slices.Concat(set.Choices[:at], set.Choices[at+1:])
	for _, option := range set.Choices[at] {
		switch p, v := s.Solve(vars, rest.And(option)); v {
		case Found:
			return p, Found
		case Unknown:
			verdict = Unknown
		}
	}
	return nil, verdict
}

// And returns the intersection, and changes neither set.
func (set Set) And(other Set) Set {
	return Set{
		Zero:    append(slices.Clip(set.Zero), other.Zero...),
		NonNeg:  append(slices.Clip(set.NonNeg), other.NonNeg...),
		Choices: append(slices.Clip(set.Choices), other.Choices...),
	}
}

// Contains reports whether p is surely in the set: it says no on an overflow.
func (set Set) Contains(p Point) bool {
	for _, r := range set.Zero {
		if v, ok := r.At(p); !ok || v != 0 {
			return false
		}
	}
	for _, r := range set.NonNeg {
		if v, ok := r.At(p); !ok || v < 0 {
			return false
		}
	}
	return !slices.ContainsFunc(set.Choices, func(c Choice) bool { return !c.contains(p) })
}

func (c Choice) contains(p Point) bool {
	return slices.ContainsFunc(c, func(option Set) bool { return option.Contains(p) })
}

// At returns the value of r at p, or false on an overflow.
func (r Row) At(p Point) (int64, bool) {
	var a arithmetic
	v := a.dot(r, p)
	return v, !a.overflow
}

// Scaled returns sign·r + offset, for a sign of 1 or −1. A constant that overflows makes any verdict Unknown.
func (r Row) Scaled(sign, offset int64) Row {
	made := make(Row, len(r))
	for k, c := range r {
		made[k] = sign * c
	}
	var ok bool
	made[0], ok = linear.MulAdd(sign, r[0], offset)
	if !ok {
		made[0] = outOfRange
	}
	return made
}

// Shrink moves p, a point of the set, towards the origin: it makes each of the forms in turn as small as it can,
// and not negative where it can. If the budget runs out, the result is still a point of the set.
func (s *Solver) Shrink(set Set, p Point, forms []Row) Point {
	set.Zero, set.NonNeg = slices.Clip(set.Zero), slices.Clip(set.NonNeg) // so that appending leaves the caller's alone
	// try moves p to a point at which r is not negative, if there is one.
	try := func(r Row) bool {
		set.NonNeg = append(set.NonNeg, r)
		q, verdict := s.Solve(len(p)-1, set)
		set.NonNeg = set.NonNeg[:len(set.NonNeg)-1]
		if verdict == Found {
			p = q
		}
		return verdict == Found
	}
	for _, form := range forms {
		if v, _ := form.At(p); v < 0 && !try(form) {
			form = form.Scaled(-1, 0)
		}
		value, ok := form.At(p)
		if !ok {
			continue
		}
		set.NonNeg = append(set.NonNeg, form)
		// The first point is mostly the least already, so try just below it before halving.
		for least, limit := int64(0), value-1; least < value; limit = least + (value-least-1)/2 {
			if try(form.Scaled(-1, limit)) {
				value, _ = form.At(p)
			} else {
				least = limit + 1
			}
		}
		set.NonNeg = set.NonNeg[:len(set.NonNeg)-1]
		set.Zero = append(set.Zero, form.Scaled(1, -value)) // later forms must leave this one as it is
	}
	return p
}

// Add adds by·other to r, which is at least as long, and reports false on an overflow.
func (r Row) Add(by int64, other Row) bool {
	var a arithmetic
	a.addMultiple(r, by, other)
	return !a.overflow
}
