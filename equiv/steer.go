package equiv

import (
	"cmp"
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// A goal is a pair of numbers that a node compares, or a divisor and zero. Programs change their behaviour where
// the two meet, and chance seldom takes them there.
type goal struct {
	side        int
	node        *ir.Node
	left, right *ir.Expr // right is nil for zero
}

// steer varies one scalar of an input at a time, by the secant method, until the two numbers of a goal meet
// (after Korel, "Automated software test data generation", 1990). An input that gets there is a starting point
// for the later goals, so guards inside guards are passed too.
func (s *search) steer(t *target, budget, steps int) {
	const startsPerGoal = 3
	const slotsPerList = 4
	const mostGoals = 200
	end, starts := s.spent+budget, slices.Clone(t.samples)
	goals := slices.Concat(goalsOf(Old, t.Funcs[Old]), goalsOf(New, t.Funcs[New]))
	for _, g := range goals[:min(len(goals), mostGoals)] {
		tried := 0
		for i := 0; i < len(starts) && tried < startsPerGoal && s.spent < end && !s.over(); i++ {
			start := starts[i]
			distance, reached := s.distance(t, g, start.Clone(), steps)
			if !reached {
				continue
			}
			tried++
			for _, slot := range append(inputs.Slots(start, slotsPerList), inputs.Wholes(start, slotsPerList)...) {
				if met := s.approach(t, g, start, slot, distance, steps, end); met != nil && distance != 0 {
					starts, tried = slices.Insert(starts, 0, met), startsPerGoal
				}
			}
		}
	}
	s.overshoot(t, 4*budget)
}

// A cutoff is a value to which steering moved a scalar, and which made the run too long or too large to finish.
type cutoff struct {
	start *interp.Input
	slot  inputs.Slot
	to    float64
}

// overshoot spends a budget on a few long runs, the smallest first, each a little past where steering was cut short.
// A nest that is wrongly tiled differs only once it is larger than a tile.
func (s *search) overshoot(t *target, budget int) {
	const past, mostRuns = 3, 8
	slices.SortStableFunc(t.cutoffs, func(a, b cutoff) int { return cmp.Compare(a.to, b.to) })
	isNear := func(a, b cutoff) bool { return a.slot == b.slot && math.Abs(a.to-b.to) < past }
	cutoffs := slices.CompactFunc(t.cutoffs, isNear)
	end := s.spent + budget
	for _, r := range cutoffs[:min(len(cutoffs), mostRuns)] {
		if v, fits := interp.Float(r.to + past).As(r.slot.Type); fits && s.spent < end && !s.over() {
			in := r.start.Clone()
			r.slot.Set(in, v.Bits)
			s.try(t, in, t.refill(in), min(end-s.spent, budget/3))
		}
	}
	t.cutoffs = nil
}

func tooLarge(run *interp.Result) bool {
	return run != nil && (run.Bound == interp.OutOfSteps || run.Bound == interp.OutOfMemory)
}

func goalsOf(side int, f *ir.Func) (goals []goal) {
	for _, n := range diff.Reachable(f) {
		n.Walk(func(e *ir.Expr) {
			switch {
			case e.Op.IsComparison() && e.Args[0].Type.Kind != ir.Pointer, e.Op == ir.OpMin, e.Op == ir.OpMax:
				goals = append(goals, goal{side, n, e.Args[0], e.Args[1]})
			case e.Op == ir.OpDiv, e.Op == ir.OpRem, e.Op == ir.OpFloorDiv:
				goals = append(goals, goal{side, n, e.Args[0], nil})
				if e.Args[1].Op != ir.OpConst {
					goals = append(goals, goal{side, n, e.Args[1], nil})
				}
			case e.Op == ir.OpAbs:
				goals = append(goals, goal{side, n, e.Args[0], nil})
			case n.Kind == ir.Cond && e == n.Src && e.Type.IsInteger():
				goals = append(goals, goal{side, n, e, nil})
			}
		})
	}
	return goals
}

// distance tries an input, and returns the difference between the goal's numbers where they came closest.
func (s *search) distance(t *target, g goal, in *interp.Input, steps int) (closest float64, reached bool) {
	s.observe[g.side] = func(state *interp.State) {
		s.spent += 2
		if state.Node != g.node {
			return
		}
		d := number(state, g.left) - number(state, g.right)
		if !math.IsNaN(d) && (!reached || math.Abs(d) < math.Abs(closest)) {
			closest, reached = d, true
		}
	}
	s.try(t, in, t.refill(in), steps)
	s.observe[g.side] = nil
	return closest, reached
}

// refill completes an input whose scalars were changed with fresh values, where inputs.Refit would give zeros.
func (t *target) refill(in *interp.Input) interp.Options {
	keep, supply := inputs.Refit(in).Fill, t.generator.Supply(in)
	draw := supply.Fill
	supply.Fill = func(param int, extents []int, count int) []uint64 {
		elements, drawn := keep(param, extents, count), draw(param, extents, count)
		for i, v := range elements {
			if v == 0 {
				elements[i] = drawn[i]
			}
		}
		return elements
	}
	return supply
}

// number returns the value of e, which is zero if e is nil and NaN if e faults.
func number(state *interp.State, e *ir.Expr) float64 {
	if e == nil {
		return 0
	}
	v, ok := state.Eval(e)
	if !ok {
		return math.NaN()
	}
	v, _ = v.As(ir.FloatType)
	return v.Float()
}

// approach moves one scalar of start towards the goal, and then to both sides of where it got.
// It returns the input on which the goal's numbers met, if any.
func (s *search) approach(
	t *target, g goal, start *interp.Input, slot inputs.Slot, d0 float64, steps, end int,
) *interp.Input {
	const rounds = 40
	if !slot.Type.IsInteger() && !slot.Type.IsFloat() {
		return nil
	}
	var in *interp.Input
	probe := func(x float64) (float64, bool) {
		v, fits := interp.Float(x).As(slot.Type)
		in = start.Clone()
		if !fits || s.spent >= end || s.over() {
			return 0, false
		}
		slot.Set(in, v.Bits)
		skipped := t.Skipped
		d, reached := s.distance(t, g, in, steps)
		if t.Skipped > skipped && x > 0 && tooLarge(t.lastInconclusive) {
			t.cutoffs = append(t.cutoffs, cutoff{start, slot, x})
		}
		return d, reached
	}
	first, _ := interp.Value{Type: slot.Type, Bits: *slot.In(start)}.As(ir.FloatType)
	x0 := first.Float()
	x1 := x0 + 1
	for round := range rounds {
		d1, reached := probe(x1)
		if reached && d1 == d0 && round == 0 { // a quotient may need a longer stride
			x1 = x0 + 1021
			d1, reached = probe(x1)
		}
		if !reached || d1 == d0 {
			return nil
		}
		next := x1 - d1*(x1-x0)/(d1-d0)
		if slot.Type.IsInteger() {
			next = math.Round(next)
		}
		if next == x1 {
			met := in
			for _, beside := range [...]float64{1, -1, 2, -2, 3} {
				probe(x1 + beside)
			}
			return met
		}
		x0, d0 = x1, d1
		x1 = next
	}
	return nil
}
