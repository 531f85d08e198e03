package depend

import (
	"cmp"

	"transcheck/depend/affine"
	"transcheck/depend/omega"
	"transcheck/ir"
	"transcheck/ir/linear"
	"transcheck/loopnest"
)

// Two accesses depend on each other if there are iterations in which both run and their subscripts are equal. This
// file states that as linear constraints over two copies of the loops' indices, one for each side. What cannot be
// stated is left out, so the constraints may have too many solutions but never too few.

// Costs and limits.
const (
	nodeSteps   = 100       // for gathering the accesses of one node
	pairSteps   = 20        // for looking at a pair
	systemSteps = 1500      // for building its system
	solveSteps  = 5_000_000 // the most for one question to the solver
	// maxLevels is how many loops, from the outermost one named, are told apart. At deeper ones any direction
	// is assumed.
	maxLevels = 24
)

// A pair is the constraints under which two accesses, the sides 0 and 1, are to one place.
type pair struct {
	*search
	ends   [2]*access
	nests  [2][]*loopnest.Loop
	sys    *affine.System
	levels []level // for the loops from the depth sharing.Depth + 1 on
	common int     // how many loops are compared, those outside and those past maxLevels included
	// unrelated says that the ends are pointers into objects that may or may not be one.
	unrelated bool
	// asRows says that their bases are rows of one table, which overlap only if they are in the same slot.
	asRows bool
	// keepsAll says that the caller has found that the ends may meet, and has its own view of what is private.
	keepsAll bool
	inexact  *ir.Expr    // the expression because of which its dependences are not exact, or nil
	saved    *pairSystem // once a dependence needs it
}

// A level compares the iterations of the two sides at one depth.
type level struct {
	allowed  Direction
	distance omega.Row   // side 1's index less side 0's, negated for a downward loop
	same     []omega.Row // zero if both are in one iteration
	// tie is the order of the ends if the outer loops have not decided it and distance is zero. For two sibling loops,
	// it is their order at any distance.
	tie     order
	sibling bool
}

// test yields the pair's dependences. The ends must be in one iteration of the loops down to private.
func (p *pair) test(private int) bool {
	source, sink := p.ends[0], p.ends[1]
	if source.medium == Cell && p.keepsAll {
		if !p.asRows {
			p.compareObjects()
		}
	} else if source.medium == Cell {
		if !p.mayMeet(source, sink) {
			return true
		}
		private = max(private, p.compareObjects())
	}
	if p.steps > 0 && p.differByConstant() {
		return true
	}
	p.nests = [2][]*loopnest.Loop{p.forest.Innermost(source.node).Nest(), p.forest.Innermost(sink.node).Nest()}
	if !p.chooseLevels(private) {
		return true
	}
	p.build()
	more := p.refine()
	if p.saved == nil {
		p.spare = p.sys
	}
	return more
}

// outerLoop returns the innermost loop that surely has both ends in one iteration, or the root.
func (p *pair) outerLoop() *loopnest.Loop {
	if p.sharing.Depth == 0 {
		return p.forest.Root
	}
	return p.nests[0][p.sharing.Depth-1]
}

// chooseLevels says which directions are of interest at each loop, and reports whether each has one.
func (p *pair) chooseLevels(private int) bool {
	p.common = p.inner[0].Depth
	for p.common < min(len(p.nests[0]), len(p.nests[1])) && p.nests[0][p.common] == p.nests[1][p.common] {
		p.common++
	}
	p.levels = make([]level, min(p.common-p.sharing.Depth, maxLevels))
	for k := range p.levels {
		depth, allowed := p.sharing.Depth+k+1, Any
		if named := p.at(depth); named != nil {
			allowed = named.Dirs
		} else if depth < p.inner[0].Depth {
			allowed = Equal
		}
		if depth <= private {
			allowed &= Equal
		}
		if allowed == 0 {
			return false
		}
		p.levels[k].allowed = allowed
	}
	return true
}

// build states that the subscripts are equal, and that control gets to both accesses.
func (p *pair) build() {
	p.steps -= systemSteps
	p.sys, p.spare = p.spare, nil
	if p.sys == nil {
		p.sys = &affine.System{}
	}
	p.sys.Reset(p.values, p.sharing)
	if p.precise() {
		p.overlap()
	}
	if p.asRows {
		p.equateSlots()
	}
	for side, t := range p.ends {
		if t.byCallee() && !t.isCertain() {
			p.inexact = cmp.Or(p.inexact, t.call)
		}
		p.sys.Reach(t.node, side)
		for g := t.Guard; g != nil; g = g.Outer {
			p.sys.Assume(p.values.Truth(g.Test, t.node, g.Holds), side)
		}
	}
	for k := range p.levels {
		p.compareIterations(&p.levels[k], p.sharing.Depth+k+1)
	}
	for k := range p.levels { // only now are all the symbols there
		p.levels[k].same = p.sys.Same(p.sharing.Depth+k+1, []omega.Row{p.levels[k].distance})
	}
	p.inexact = cmp.Or(p.inexact, p.sys.Inexact)
}

// compareIterations fills in how the iterations at a depth compare.
func (p *pair) compareIterations(l *level, depth int) {
	loops := [2]*loopnest.Loop{p.nests[0][depth-1], p.nests[1][depth-1]}
	a, b := p.values.Trips(loops[0]), p.values.Trips(loops[1])
	step := max(a.Step, -a.Step, b.Step, -b.Step)
	switch {
	case (a.Index == nil) != (b.Index == nil) || (a.Step < 0) != (b.Step < 0):
		l.distance = p.sys.Difference(b.Count, 1, a.Count, 0) // the indices are not comparable
		step = 1
	case a.Step < 0:
		l.distance = p.sys.Difference(a.Value, 0, b.Value, 1)
	default:
		l.distance = p.sys.Difference(b.Value, 1, a.Value, 0)
	}
	if named := p.at(depth); named != nil && named.Within > 0 {
		if most, ok := linear.MulAdd(named.Within, step, step-1); ok {
			p.sys.Set.NonNeg = append(p.sys.Set.NonNeg, l.distance.Scaled(1, most), l.distance.Scaled(-1, most))
		}
	}
	l.sibling = loops[0] != loops[1]
	switch {
	case l.sibling && p.forest.Place(loops[0].Head) < p.forest.Place(loops[1].Head):
		l.tie = forward
	case l.sibling:
		l.tie = backward
	case loops[0].Irreducible:
		l.tie = either
	}
}
