package bounds

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// A Range is the values that a loop's index takes: First, First + Step and so on, as far as Last.
type Range struct {
	Index       *ir.Var
	First, Last *ir.Expr
	Step        int64 // not zero
}

// Ends returns the lower and the upper bound.
func (r Range) Ends() (low, high *ir.Expr) {
	if r.Step < 0 {
		return r.Last, r.First
	}
	return r.First, r.Last
}

// Inside returns f and the facts that a range's index lies within its bounds.
func (f Facts) Inside(r Range) Facts {
	low, high := r.Ends()
	return f.With(low, r.Index.Ref).With(r.Index.Ref, high)
}

// Swap returns ranges that visit the points of a nest with the inner index outermost, each index in its own
// direction. The first covers every value of the inner index, and the second is exact for each of those.
// It eliminates the outer index by Fourier and Motzkin's method (Ancourt and Irigoin, "Scanning polyhedra with
// DO loops", 1991).
func Swap(outer, inner Range) (newOuter, newInner Range, err error) {
	i, j := outer.Index, inner.Index
	for _, e := range []*ir.Expr{outer.First, outer.Last, inner.First, inner.Last} {
		if i == j || e.Mentions(j) || outer.First.Mentions(i) || outer.Last.Mentions(i) {
			return newOuter, newInner, fmt.Errorf("the bounds of %s and %s depend on what their own loops change", i.Name, j.Name)
		}
	}
	if !inner.First.Mentions(i) && !inner.Last.Mentions(i) {
		return inner, outer, nil
	}
	notAffine := fmt.Errorf("the bounds of %s are not affine in %s", j.Name, i.Name)
	if within := (Facts{}).Inside(outer); isSmall(inner.First) && isSmall(inner.Last) {
		inner.First, inner.Last = within.floored(inner.First), within.floored(inner.Last)
	}
	var constraints []sum
	for _, r := range []Range{outer, inner} {
		low, high := r.Ends()
		if !isSmall(low) || !isSmall(high) {
			return newOuter, newInner, notAffine
		}
		constraints = append(constraints, single(r.Index.Ref).Minus(sumOf(low)), sumOf(high).Minus(single(r.Index.Ref)))
	}
	origin, ok := origin(outer, inner)
	if !ok {
		return newOuter, newInner, fmt.Errorf("%s moves in steps of %d from a start that shifts with %s; normalize it first",
			j.Name, inner.Step, i.Name)
	}
	forI := solve(i, constraints)
	forJ := forI.eliminate(j, Facts{}.With(outer.Ends()).With(inner.Ends()))
	newOuter, okOuter := forJ.span(inner, origin)
	newInner, okInner := forI.span(outer, sumOf(outer.First))
	if !okOuter || !okInner {
		err = notAffine
	}
	return newOuter, newInner, err
}

// origin returns a value that differs from the inner loop's start by a multiple of its step, in every iteration
// of the outer loop.
func origin(outer, inner Range) (sum, bool) {
	start := sumOf(inner.First)
	made := start
	made.Terms = nil
	for _, t := range start.Terms {
		switch moves, fits := linear.MulAdd(t.Coef, outer.Step, 0); {
		case !t.Atom.Mentions(outer.Index):
			made = made.Plus(t.Coef, linear.Of(t.Atom))
		case t.Coef%inner.Step == 0:
		case t.Atom.Op == ir.OpVar && fits && moves%inner.Step == 0:
			made = made.Plus(t.Coef, sumOf(outer.First))
		default:
			return made, false
		}
	}
	return made, true
}

// A solution is a system of constraints, solved for one variable.
type solution struct {
	lows, highs []sum
	others      []sum // the constraints that do not mention it
	incomplete  bool  // some constraint could not be solved, and was dropped
}

// solve sorts constraints, each of which says that a sum is non-negative, by what they say of x. It first takes
// apart each min, max and quotient that has x in it.
func solve(x *ir.Var, constraints []sum) (solved solution) {
	mentionsX := func(t term) bool { return t.Atom.Mentions(x) }
	work := slices.Clone(constraints)
	for done := 0; done < len(work); done++ {
		s := work[done]
		at := slices.IndexFunc(s.Terms, func(t term) bool { return t.Atom.Op != ir.OpVar && mentionsX(t) })
		switch {
		case !s.Valid() || done > maxParts:
			solved.incomplete = true
		case at < 0:
			solved.add(x, s)
		case isConjunctive(s.Terms[at]):
			work = append(work, withOperand(s, at, 0), withOperand(s, at, 1))
		case isFloor(s.Terms[at]) && abs(s.Terms[at].Coef) == 1:
			work = append(work, withoutFloor(s, at))
		case isFloor(s.Terms[at]) && !slices.ContainsFunc(s.Without(at).Terms, mentionsX):
			t := s.Terms[at] // divide by its coefficient, to come to the case above
			work = append(work, floorDiv(s.Without(at), abs(t.Coef)).Plus(t.Coef/abs(t.Coef), linear.Of(t.Atom)))
		default:
			solved.incomplete = true
		}
	}
	return solved
}

// eliminate solves for y what is left once the solution's own variable is gone. The bounds that come from pairing
// a low with a high only skip empty inner loops, so it drops those that add nothing wherever the nest is not empty.
func (solved solution) eliminate(y *ir.Var, nonEmpty Facts) solution {
	var pairs []sum
	for _, low := range solved.lows {
		for _, high := range solved.highs {
			pairs = append(pairs, high.Minus(low))
		}
	}
	made, implied := solve(y, solved.others), solve(y, pairs)
	for _, low := range implied.lows {
		if !slices.ContainsFunc(made.lows, func(s sum) bool { return nonEmpty.proves(s.Minus(low)) }) {
			made.lows = append(made.lows, low)
		}
	}
	for _, high := range implied.highs {
		if !slices.ContainsFunc(made.highs, func(s sum) bool { return nonEmpty.proves(high.Minus(s)) }) {
			made.highs = append(made.highs, high)
		}
	}
	return made
}

// add sorts a constraint in which x is at most an atom of its own.
func (solved *solution) add(x *ir.Var, s sum) {
	switch at := s.Index(atom{x.Ref}); {
	case at < 0:
		solved.others = append(solved.others, s)
	case s.Terms[at].Coef > 0:
		solved.lows = append(solved.lows, ceilDiv(s.Without(at).Times(-1), s.Terms[at].Coef))
	default:
		solved.highs = append(solved.highs, floorDiv(s.Without(at), -s.Terms[at].Coef))
	}
}

// span returns r with the bounds of the solution, and its start a whole number of steps from the origin.
func (solved solution) span(r Range, origin sum) (Range, bool) {
	firsts, lasts := solved.lows, solved.highs
	latest := ir.OpMax
	if r.Step < 0 {
		firsts, lasts = lasts, firsts
		latest = ir.OpMin
	}
	if len(firsts) == 0 || len(lasts) == 0 || solved.incomplete {
		return r, false
	}
	if stride := abs(r.Step); stride > 1 {
		firsts = slices.Clone(firsts)
		for i, first := range firsts {
			steps := ceilDiv(first.Minus(origin).Times(r.Step/stride), stride)
			firsts[i] = origin.Plus(r.Step, steps)
		}
	}
	first, last := Facts{}.extreme(latest, firsts), Facts{}.extreme(latest.Dual(), lasts)
	r.First, r.Last = Facts{}.Simplify(exprOf(first)), Facts{}.Simplify(exprOf(last))
	return r, first.Valid() && last.Valid()
}
