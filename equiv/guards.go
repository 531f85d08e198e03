package equiv

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/diff"
)

// An overlap guard compares addresses, and chooses between a rewritten loop and a copy of the old one. Most inputs
// keep their pointers apart, so chance may never run the copy.

// testGuards makes pointers overlap, at several distances, if the new version has a guard that the old one lacks.
func (s *search) testGuards(t *target, budget, steps int) {
	const mostRuns = 24
	params := t.Funcs[Old].Params
	if !slices.ContainsFunc(params, func(v *ir.Var) bool { return v.Type.Kind == ir.Pointer }) ||
		countGuards(t.Funcs[New]) <= countGuards(t.Funcs[Old]) {
		return
	}
	end, pairs := s.spent+budget, mayOverlap(params)
	for run := 0; run < mostRuns && len(pairs) > 0 && (run < 2 || s.spent < end) && !s.over(); run++ {
		in, supply := t.generator.Next()
		first, second := pairs[run%len(pairs)][0], pairs[run%len(pairs)][1]
		size, _ := second.Type.Elem.Element().Size()
		distance := [...]int64{1, 0, 2}[run/len(pairs)%3]
		if start := in.Args[first.ID].Bits; start != 0 {
			in.Args[second.ID].Bits = start + uint64(distance*size)
		}
		s.try(t, in, supply, steps)
	}
}

// countGuards counts the conditions that take a pointer as a number.
func countGuards(f *ir.Func) (count int) {
	isAddress := func(e *ir.Expr) bool {
		return e.Op == ir.OpConvert && e.Type.IsInteger() && e.Args[0].Type.Kind == ir.Pointer
	}
	for _, n := range diff.Reachable(f) {
		if n.Kind == ir.Cond && n.Any(isAddress) {
			count++
		}
	}
	return count
}

// mayOverlap returns the ordered pairs of parameters that may lead into one array.
func mayOverlap(params []*ir.Var) (pairs [][2]*ir.Var) {
	pointers := slices.DeleteFunc(slices.Clone(params), func(v *ir.Var) bool { return v.Type.Kind != ir.Pointer || v.Restrict })
	for _, first := range pointers {
		for _, second := range pointers {
			if first != second && first.Type.Elem.Element().Identical(second.Type.Elem.Element()) {
				pairs = append(pairs, [2]*ir.Var{first, second})
			}
		}
	}
	return pairs
}
