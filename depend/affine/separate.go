package affine

import (
	"math"
	"math/rand/v2"
	"slices"

	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/loopnest"
)

// Two accesses with one base are in different iterations apart if the loop's stride is longer than what one iteration
// covers. For c[i * ld + j] with 0 ≤ j < m, the loop over i has the stride ld and covers m, which gives ld ≥ m. This is
// the range test (Blume and Eigenmann, "The range test: a dependence test for symbolic, non-linear expressions", 1994),
// but that what it cannot prove is returned as a requirement. If an inner loop has the longer stride, the offsets are
// first split into rows of that length and columns.

// maxSplits limits how often offsets are split into rows and columns.
const maxSplits = 3

// A stretch is an Interval as two polynomials, for its first and its last unit.
type stretch struct {
	first, last Form
	node        *ir.Node
}

// Separate returns what keeps two intervals with one base from overlapping in different iterations of l. It reports
// false if it finds nothing plausible.
func (v *Values) Separate(l *loopnest.Loop, x, y Interval) ([]Requirement, bool) {
	var ends [2]stretch
	size := x.Size.Const
	inElements := x.Size.IsConst() && size > 0 && x.Size.Equal(y.Size)
	for k, in := range []Interval{x, y} {
		first := v.expand(in.Start, l)
		ends[k] = stretch{first, first.Plus(1, v.expand(in.Size, l)).PlusConst(-1), in.Node}
		if !usable(ends[k].first) || !usable(ends[k].last) {
			return nil, false
		}
		inElements = inElements && v.multipleOf(first, x.Size).Valid()
	}
	for k := range ends {
		if inElements {
			ends[k].first = ends[k].first.Divide(size)
			ends[k].last = ends[k].first
		}
	}
	b := bounder{v: v, loop: l}
	b.limit(l, x.Node)
	if required, ok := b.separate(ends, maxSplits); ok {
		return required, true
	}
	return b.sideBySide(ends)
}

// separate tries the loop's own stride, and then each way to split the offsets. It leaves b as it was.
func (b bounder) separate(ends [2]stretch, splits int) ([]Requirement, bool) {
	b.required, b.repeats = slices.Clip(b.required), slices.Clip(b.repeats)
	if required, ok := b.byStride(ends); ok || splits == 0 {
		return required, ok
	}
	for _, length := range b.innerStrides(ends) {
		var rows, columns [2]stretch
		for k, end := range ends {
			row, column := b.splitAt(end.first, length)
			rows[k] = stretch{row, row, end.node}
			columns[k] = stretch{column, column.Plus(1, end.last.Minus(end.first)), end.node}
		}
		split := b
		split.requireLonger(length, columns)
		if _, ok := split.settle(ends[0].node, ends[1].node); !ok {
			continue
		}
		for _, part := range [][2]stretch{columns, rows} {
			if required, ok := split.separate(part, splits-1); ok {
				return required, true
			}
		}
	}
	return nil, false
}

// byStride requires that the loop's stride be longer than what one iteration covers.
func (b bounder) byStride(ends [2]stretch) ([]Requirement, bool) {
	counter := b.v.counter(b.loop).Form()
	stride, _ := b.v.divide(ends[0].first, counter)
	if !stride.Valid() || stride.Equal(Form{}) || b.varies(stride) {
		return nil, false
	}
	moved := b.v.times(stride, counter)
	for k, end := range ends {
		ends[k].first, ends[k].last = end.first.Minus(moved), end.last.Minus(moved)
	}
	if looksNegative(stride) {
		stride = stride.Times(-1)
	}
	if at := ends[0].first; !b.varies(at) && at.Equal(ends[0].last) && at.Equal(ends[1].first) && at.Equal(ends[1].last) {
		b.required = append(b.required, Requirement{stride.PlusConst(-1), stride.Times(-1).PlusConst(-1)})
	} else {
		b.requireLonger(stride, ends)
	}
	return b.settle(ends[0].node, ends[1].node)
}

// requireLonger requires that a length exceed the distance between any unit of one stretch and any of the other.
func (b *bounder) requireLonger(length Form, ends [2]stretch) {
	for _, gap := range b.gaps(ends) {
		b.required = append(b.required, Requirement{length.Minus(gap).PlusConst(-1)})
	}
}

// gaps returns how far each stretch may end past the start of the other.
func (b *bounder) gaps(ends [2]stretch) (gaps [2]Form) {
	for k, end := range ends {
		other := ends[1-k]
		gaps[k] = b.greatest(end.last, end.node).Minus(b.least(other.first, other.node))
	}
	return gaps
}

// innerStrides returns what the iterations of inner loops add to the offsets, where that is fixed and is not 1.
func (b *bounder) innerStrides(ends [2]stretch) (strides []Form) {
	for _, end := range ends {
		for _, s := range atoms(end.first) {
			if s.Kind != Counter || s.Level <= b.loop.Depth {
				continue
			}
			stride, _ := b.v.divide(end.first, s.Form())
			if looksNegative(stride) {
				stride = stride.Times(-1)
			}
			if stride.Valid() && !b.varies(stride) && !stride.Equal(constant(1)) && !slices.ContainsFunc(strides, stride.Equal) {
				strides = append(strides, stride)
			}
		}
	}
	return strides
}

// splitAt writes p as row·length + column.
func (b *bounder) splitAt(p, length Form) (row, column Form) {
	row, column = b.v.divide(p, length)
	for _, s := range atoms(column) {
		factor, rest := b.v.divide(column, s.Form())
		if rows := b.v.multipleOf(factor, length); s.Kind == Counter && rows.Valid() {
			row, column = row.Plus(1, b.v.times(rows, s.Form())), rest
		}
	}
	return row, column
}

// sideBySide requires that all that one access touches lie before all that the other does. A condition on the indices
// of enclosing loops would be true in only some of their iterations, so it is not offered. Nor is one that only a short
// loop meets, as n ≤ 4 for a[i] and a[i - 2].
func (b bounder) sideBySide(ends [2]stretch) ([]Requirement, bool) {
	const long = 1000 // iterations
	step, room := b.limit(b.loop, ends[0].node)
	b.repeats = append(b.repeats, room.Plus(-long, step))
	gaps := b.gaps(ends)
	b.required = append(b.required, Requirement{gaps[0].Times(-1).PlusConst(-1), gaps[1].Times(-1).PlusConst(-1)})
	required, ok := b.settle(ends[0].node, ends[1].node)
	return required, ok && (len(required) == 0 || levelOf(gaps[0]) == 0 && levelOf(gaps[1]) == 0)
}

// isPlausible looks for values of the symbols, all at least 2, with which the requirements hold and the loops repeat.
// It keeps out conditions such as m ≤ 1, under which a loop is parallel only because it does next to nothing.
func isPlausible(required []Requirement, repeats []Form) bool {
	const tries = 300
	sizes := []float64{2, 2, 3, 4, 5, 8, 64, 4096, 1 << 24}
	rng := rand.New(rand.NewPCG(1, 1))
	values := map[*Symbol]float64{}
	var valueOf func(Form) float64
	draw := func(s *Symbol) float64 {
		switch {
		case s.Kind == Product:
			product := 1.0
			for _, factor := range s.operands {
				product *= valueOf(factor)
			}
			return product
		case s.Kind == Derived && s.op == ir.OpMax:
			return max(valueOf(s.operands[0]), valueOf(s.operands[1]))
		case s.Kind == Derived:
			return math.Floor(valueOf(s.operands[0]) / valueOf(s.operands[1]))
		}
		return sizes[rng.IntN(len(sizes))]
	}
	valueOf = func(f Form) float64 {
		sum := float64(f.Const)
		for _, t := range f.Terms {
			if _, ok := values[t.Atom]; !ok {
				values[t.Atom] = draw(t.Atom)
			}
			sum += float64(t.Coef) * values[t.Atom]
		}
		return sum
	}
	holds := func(f Form) bool { return valueOf(f) >= 0 }
	for range tries {
		clear(values)
		if !slices.ContainsFunc(required, func(r Requirement) bool { return !slices.ContainsFunc(r, holds) }) &&
			!slices.ContainsFunc(repeats, func(f Form) bool { return f.Valid() && !f.IsConst() && !holds(f) }) {
			return true
		}
	}
	return false
}

// Strongest returns the requirements without those that the others imply, or that hold anyway when l starts.
func (v *Values) Strongest(all []Requirement, l *loopnest.Loop) (kept []Requirement) {
	implies := func(r, weaker Requirement) bool {
		return !slices.ContainsFunc(r, func(p Form) bool {
			return !slices.ContainsFunc(weaker, func(q Form) bool { return q.Minus(p).IsConst() && q.Const >= p.Const })
		})
	}
	for _, r := range all {
		if !slices.ContainsFunc(kept, func(other Requirement) bool { return implies(other, r) }) && !v.IsGranted(r, l) {
			kept = append(slices.DeleteFunc(kept, func(other Requirement) bool { return implies(r, other) }), r)
		}
	}
	return kept
}

// IsGranted reports whether a requirement holds whenever l runs.
func (v *Values) IsGranted(r Requirement, l *loopnest.Loop) bool {
	sys := System{v: v, withBounds: true}
	sys.follow(v.paths.of(l.Head), 0)
	for _, p := range r {
		sys.Assume(nonNeg(p.Times(-1).PlusConst(-1)), 0)
	}
	solver := omega.Solver{Steps: proofSteps}
	_, verdict := solver.Solve(sys.Vars, sys.Set)
	return verdict == omega.Empty
}
