package bounds

import (
	"fmt"
	"slices"

	"transcheck/ir"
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
		constraints = append(constraints, single(r.Index.Ref).minus(sumOf(low)), sumOf(high).minus(single(r.Index.Ref)))
	}
	origin, ok := origin(outer, inner)
	if !ok {
		return newOuter, newInner, fmt.Errorf("%s moves in steps of %d from a start that shifts with %s; normalize it first",
			j.Name, inner.Step, i.Name)
	}
	section := solve(i, constraints)
	shadow := section.shadow(j, Facts{}.With(outer.Ends()).With(inner.Ends()))
	newOuter, okOuter := shadow.span(inner, origin)
	newInner, okInner := section.span(outer, sumOf(outer.First))
	if !okOuter || !okInner || section.lost || shadow.lost {
		err = notAffine
	}
	return newOuter, newInner, err
}

// origin returns a value that differs from the inner loop's start by a multiple of its step, in every iteration
// of the outer loop.
func origin(outer, inner Range) (sum, bool) {
	start := sumOf(inner.First)
	made := sum{constant: start.constant, overflow: start.overflow}
	for _, t := range start.terms {
		switch moves := number(t.times).times(outer.Step); {
		case !t.atom.Mentions(outer.Index):
			made = made.plus(t.times, single(t.atom))
		case t.times%inner.Step == 0:
		case t.atom.Op == ir.OpVar && moves.isNumber() && moves.constant%inner.Step == 0:
			made = made.plus(t.times, sumOf(outer.First))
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
	lost        bool  // some constraint could not be solved, and was dropped
}

// solve sorts constraints, each of which says that a sum is non-negative.
func solve(x *ir.Var, constraints []sum) solution {
	var out solution
	work := slices.Clone(constraints)
	for done := 0; done < len(work); done++ {
		s := work[done]
		at := slices.IndexFunc(s.terms, func(t term) bool { return t.atom.Op != ir.OpVar && t.atom.Mentions(x) })
		switch {
		case s.overflow || done > maxParts:
			out.lost = true
		case at < 0:
			out.add(x, s)
		case s.terms[at].needsBoth():
			for _, arg := range s.terms[at].atom.Args {
				work = append(work, s.replace(at, sumOf(arg)))
			}
		case s.terms[at].isFloor() && (s.terms[at].times == 1 || s.terms[at].times == -1):
			work = append(work, s.unfloored(at))
		case s.terms[at].isFloor() && !s.without(at).mentions(x):
			k := max(s.terms[at].times, -s.terms[at].times)
			work = append(work, s.without(at).floorDiv(k).plus(s.terms[at].times/k, single(s.terms[at].atom)))
		default:
			out.lost = true
		}
	}
	return out
}

// shadow solves for y what is left once the solution's own variable is eliminated. The bounds that come from pairing
// a low with a high only skip empty sections, so it drops those that add nothing wherever the nest is not empty.
func (out solution) shadow(y *ir.Var, nonEmpty Facts) solution {
	var pairs []sum
	for _, low := range out.lows {
		for _, high := range out.highs {
			pairs = append(pairs, high.minus(low))
		}
	}
	made, implied := solve(y, out.others), solve(y, pairs)
	for _, low := range implied.lows {
		if !slices.ContainsFunc(made.lows, func(s sum) bool { return nonEmpty.show(s.minus(low)) }) {
			made.lows = append(made.lows, low)
		}
	}
	for _, high := range implied.highs {
		if !slices.ContainsFunc(made.highs, func(s sum) bool { return nonEmpty.show(high.minus(s)) }) {
			made.highs = append(made.highs, high)
		}
	}
	return made
}

func (out *solution) add(x *ir.Var, s sum) {
	switch at := s.index(x.Ref); {
	case at < 0:
		out.others = append(out.others, s)
	case s.terms[at].times > 0:
		out.lows = append(out.lows, s.without(at).times(-1).ceilDiv(s.terms[at].times))
	default:
		out.highs = append(out.highs, s.without(at).floorDiv(-s.terms[at].times))
	}
}

// ceilDiv returns s / by rounded up, for a positive divisor.
func (s sum) ceilDiv(by int64) sum { return s.plus(1, number(by-1)).floorDiv(by) }

// span returns r with the bounds of the solution, and its start a whole number of steps from the origin.
func (out solution) span(r Range, origin sum) (Range, bool) {
	firsts, lasts, start, end := slices.Clone(out.lows), out.highs, ir.OpMax, ir.OpMin
	if r.Step < 0 {
		firsts, lasts, start, end = slices.Clone(out.highs), out.lows, end, start
	}
	if len(firsts) == 0 || len(lasts) == 0 {
		return r, false
	}
	stride := max(r.Step, -r.Step)
	for i, first := range firsts {
		if stride > 1 {
			firsts[i] = origin.plus(r.Step, first.minus(origin).times(r.Step/stride).ceilDiv(stride))
		}
	}
	first, last := Facts{}.extreme(start, firsts), Facts{}.extreme(end, lasts)
	r.First, r.Last = Facts{}.Simplify(first.expr()), Facts{}.Simplify(last.expr())
	return r, !first.overflow && !last.overflow
}
