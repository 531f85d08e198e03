package bounds

import (
	"math"
	"slices"

	"transcheck/ir"
)

// Facts are inequalities that hold where an expression stands. The zero value knows nothing.
type Facts struct {
	nonNegative []sum
}

// With returns f and the fact that low <= high.
func (f Facts) With(low, high *ir.Expr) Facts {
	if !isSmall(low) || !isSmall(high) {
		return f
	}
	return Facts{conjuncts(slices.Clip(f.nonNegative), sumOf(high).Minus(sumOf(low)))}
}

// conjuncts appends s >= 0, split at each min or max that makes it a conjunction.
func conjuncts(list []sum, s sum) []sum {
	at := slices.IndexFunc(s.Terms, isConjunctive)
	if at < 0 || len(list) > maxParts {
		return append(list, s)
	}
	return conjuncts(conjuncts(list, withOperand(s, at, 0)), withOperand(s, at, 1))
}

// isConjunctive reports whether t is a min that is added or a max that is subtracted. Then s >= 0 is a conjunction:
// min(a, b) - c >= 0 just when a - c >= 0 and b - c >= 0.
func isConjunctive(t term) bool {
	return t.Atom.Op == ir.OpMin && t.Coef > 0 || t.Atom.Op == ir.OpMax && t.Coef < 0
}

func isMinOrMax(t term) bool { return t.Atom.Op == ir.OpMin || t.Atom.Op == ir.OpMax }

// withOperand returns s with one operand of a term's min or max in its place.
func withOperand(s sum, at, operand int) sum {
	return s.Replace(at, sumOf(s.Terms[at].Atom.Args[operand]))
}

// proves reports whether a short search shows that s >= 0.
func (f Facts) proves(s sum) bool {
	fuel := 200
	return search(s, f.nonNegative, &fuel)
}

// search takes apart the mins, maxes and quotients of s, and cancels its atoms against facts, latest first.
func search(s sum, facts []sum, fuel *int) bool {
	*fuel--
	if *fuel < 0 || len(s.Terms) == 0 {
		return s.IsConst() && s.Const >= 0
	}
	if at := slices.IndexFunc(s.Terms, isConjunctive); at >= 0 {
		return search(withOperand(s, at, 0), facts, fuel) && search(withOperand(s, at, 1), facts, fuel)
	}
	if at := slices.IndexFunc(s.Terms, isMinOrMax); at >= 0 {
		return search(withOperand(s, at, 0), facts, fuel) || search(withOperand(s, at, 1), facts, fuel)
	}
	for i, fact := range slices.Backward(facts) {
		if rest, ok := cancel(s, fact); ok && search(rest, facts[:i], fuel) {
			return true
		}
	}
	at := slices.IndexFunc(s.Terms, isFloor)
	return at >= 0 && search(withoutFloor(s, at), facts, fuel)
}

// cancel returns a positive multiple of s less one of fact, in which an atom that they share is gone.
// If that and the fact are non-negative, so is s.
func cancel(s, fact sum) (sum, bool) {
	for _, t := range fact.Terms {
		if coef := s.Coef(t.Atom); coef != 0 && (coef > 0) == (t.Coef > 0) {
			return s.Times(abs(t.Coef)).Plus(-abs(coef), fact), true
		}
	}
	return s, false
}

// isFloor reports whether the atom is a floordiv by a positive constant.
func isFloor(t term) bool {
	return t.Atom.Op == ir.OpFloorDiv && t.Atom.Args[1].Op == ir.OpConst && t.Atom.Args[1].Int() > 0
}

// withoutFloor returns a sum without the quotient of one term, whose being non-negative implies that s is.
// If the term's coefficient is 1 or -1 the two are equivalent.
func withoutFloor(s sum, at int) sum {
	coef, args := s.Terms[at].Coef, s.Terms[at].Atom.Args
	dividend, by := sumOf(args[0]), args[1].Int()
	// by·floordiv(x, by) lies between x - (by - 1) and x, and a multiple of by that exceeds -by is non-negative.
	scaled := s.Without(at).Times(by).Plus(coef, dividend).PlusConst(by - 1)
	return scaled.Plus(-max(coef, 0), sum{Const: by - 1})
}

// IsEmpty reports whether a short search shows that a range has no value.
func (r Range) IsEmpty() bool {
	low, high := r.Ends()
	return isSmall(low) && isSmall(high) && Facts{}.proves(sumOf(low).Minus(sumOf(high)).PlusConst(-1))
}

// MostValues returns a bound on how many values a range has, at least 1, if its ends give one. They do if an operand of
// the lower end's max and one of the upper end's min differ by a constant, as in a strip of a loop.
func (r Range) MostValues() (most int64, ok bool) {
	low, high := r.Ends()
	if !isSmall(low) || !isSmall(high) {
		return 0, false
	}
	for _, width := range conjuncts(nil, sumOf(high).Minus(sumOf(low))) {
		if !width.IsConst() || width.Const == math.MaxInt64 {
			continue
		}
		if count := max(width.Const, 0)/abs(r.Step) + 1; !ok || count < most {
			most, ok = count, true
		}
	}
	return most, ok
}
