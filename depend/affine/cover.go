package affine

import (
	"slices"

	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/loopnest"
)

// A store in a nest of counted loops, each of whose indices is one subscript, sets a whole block of an array. This file
// shows that a later access lies within such blocks, which is how an array is found to be private.

// A Block is the elements that a store has surely set by the time that some later node runs.
type Block struct {
	steps []Step
	sides []side // by step
}

// A side is the subscripts of a Block at one step.
type side struct{ low, high Form }

// BlockOf returns the elements that the store to a place at n has set within an iteration of l, whenever the node
// later runs. If bytes is not nil, the store fills so many from the place on. It reports false if it knows of none.
func (v *Values) BlockOf(place *Location, bytes *ir.Expr, n, later *ir.Node, l *loopnest.Loop) (Block, bool) {
	block := Block{steps: place.Steps}
	for _, step := range place.Steps {
		index := v.expand(step.Index, l)
		block.sides = append(block.sides, side{index, index})
	}
	if last := len(place.Steps) - 1; bytes != nil {
		count := v.multipleOf(v.expand(v.Length(bytes, n), l), SizeOf(place.Steps[last].Type))
		if !count.Valid() || place.Steps[last].Field != nil {
			return Block{}, false
		}
		block.sides[last].high = block.sides[last].low.Plus(1, count).PlusConst(-1)
	}
	inner := v.loopOf(n)
	for ; !inner.Contains(later); n, inner = inner.Head, inner.Parent {
		if !v.sweep(&block, n, inner, l) {
			return Block{}, false
		}
	}
	return block, n != later && !inner.Irreducible && v.forest.Dominates(n, later)
}

// sweep widens a block that n sets in one iteration of inner to what all its iterations set.
func (v *Values) sweep(block *Block, n *ir.Node, inner, l *loopnest.Loop) bool {
	t := v.Trips(inner)
	if !t.Finite || len(t.stay.NonNeg) != 1 || n == t.Test || !v.forest.Dominates(t.Test, n) || !v.DominatesLatches(n, inner) {
		return false
	}
	counter := t.Count
	slope, last := v.divide(v.expand(t.stay.NonNeg[0], l), counter)
	varies := func(s side) bool { return levelOf(s.low) >= inner.Depth || levelOf(s.high) >= inner.Depth }
	at := slices.IndexFunc(block.sides, varies)
	if at < 0 || !slope.Equal(constant(-1)) || slices.ContainsFunc(block.sides[at+1:], varies) {
		return false
	}
	s := &block.sides[at]
	stride, low := v.divide(s.low, counter)
	width := s.high.Minus(s.low).PlusConst(1)
	switch {
	case !stride.IsConst() || !width.IsConst() || width.Const <= 0:
		return false
	case stride.Equal(width):
		*s = side{low, low.Plus(width.Const, last.PlusConst(1)).PlusConst(-1)}
	case stride.Equal(constant(-1)) && width.Const == 1:
		*s = side{low.Minus(last), low}
	default:
		return false
	}
	return !varies(*s)
}

// IsFixedIn reports whether a block is the same in each iteration of l.
func (b Block) IsFixedIn(l *loopnest.Loop) bool {
	return !slices.ContainsFunc(b.sides, func(s side) bool { return max(levelOf(s.low), levelOf(s.high)) >= l.Depth })
}

// Covers reports whether a place lies in one of some blocks of the same shape whenever n, a node of l, runs.
func (v *Values) Covers(blocks []Block, place *Location, n *ir.Node, l *loopnest.Loop) bool {
	sys := System{v: v}
	sys.follow(v.paths.of(n), 0)
	for _, step := range place.Steps { // a subscript out of its array is a fault
		if step.Extent == nil {
			continue
		}
		if extent := v.Of(step.Extent, n); extent.IsConst() && !step.Extent.Any(isVarying) {
			sys.Assume(nonNeg(step.Index, extent.Minus(step.Index).PlusConst(-1)), 0)
		}
	}
	for _, block := range blocks {
		sameMember := func(a, b Step) bool { return a.Field == b.Field }
		if len(block.steps) > len(place.Steps) || !slices.EqualFunc(block.steps, place.Steps[:len(block.steps)], sameMember) {
			continue
		}
		var outside []Condition
		for k, s := range block.sides {
			index := v.expand(place.Steps[k].Index, l)
			outside = append(outside, nonNeg(s.low.Minus(index).PlusConst(-1)), nonNeg(index.Minus(s.high).PlusConst(-1)))
		}
		sys.Assume(either(outside...), 0)
	}
	solver := omega.Solver{Steps: proofSteps}
	_, verdict := solver.Solve(sys.Vars, sys.Set)
	return verdict == omega.Empty
}

// IsUnreachable reports whether no run comes to n.
func (v *Values) IsUnreachable(n *ir.Node) bool { return v.proves(v.paths.of(n), constant(-1)) }
