package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// A rule may move arithmetic to where the old program did not compute it, since it takes that not to overflow. This
// file finds the statements that may have been so moved, whose old text then cannot be trusted.

// speculated reports whether the node being written may run when an old statement did not.
func (p *printer) speculated(old *lower.Part) bool {
	if p.region == nil || old == nil {
		return false
	}
	return (p.leftBody(old) || p.passedBarrier()) && !p.followsAllBarriers()
}

// followsAllBarriers reports whether each branch and call of the region that dominated the original, and that is still
// there, has a copy that dominates the node. Then the statements have only been laid out in another way.
func (p *printer) followsAllBarriers() bool {
	if p.newLoops == nil {
		p.newLoops = loopnest.New(p.now)
	}
	dominating := map[int32]bool{}
	for n := p.newLoops.Idom(p.node); n != nil && p.ownerOf(n) == p.region; n = p.newLoops.Idom(n) {
		dominating[n.Origin] = dominating[n.Origin] || n.Kind == p.origin(n).Kind
	}
	for old := p.oldLoops.Idom(p.original); old != nil && p.region.hasOld(old); old = p.oldLoops.Idom(old) {
		if (old.Kind == ir.Cond && p.region.tests[old.ID] || isImpureCall(old)) && !dominating[old.ID] {
			return false
		}
	}
	return true
}

// leftBody reports whether the node has moved out of an if or a loop that held an old statement.
func (p *printer) leftBody(old *lower.Part) bool {
	depth := 0
	for outer := old.Parent; p.region.holds(outer); outer = outer.Parent {
		if outer.Kind == tree.If || outer.Kind == tree.For || outer.Kind == tree.While {
			if p.region.tests[outer.Kids[0].First-1] && !p.surelyRuns(outer) {
				depth++
			}
		}
	}
	return depth > p.depth
}

// passedBarrier reports whether the node now comes before a branch or a call that came before its original, and
// might have kept that from running. The test of a loop is left to leftBody.
func (p *printer) passedBarrier() bool {
	r := p.region
	if r.passed == nil {
		r.passed = p.earliestPassed(r)
	}
	earliest, passedAny := r.passed[p.node]
	return passedAny && earliest < p.original.ID
}

// earliestPassed returns, for each new node of a region, the least ID of a barrier whose copies all come after it.
func (f *function) earliestPassed(r *region) map[*ir.Node]int32 {
	isBarrier := func(n *ir.Node) bool {
		part := f.old.Sites[n.Origin].Part
		return n.Kind == f.origin(n).Kind && part != nil && (isImpureCall(n) || n.Kind == ir.Cond && !part.IsLoop())
	}
	first := map[int32]*ir.Node{}
	for _, n := range slices.Backward(r.nodes) {
		if isBarrier(n) {
			first[n.Origin] = n
		}
	}
	passed, earliest := map[*ir.Node]int32{}, int32(-1)
	for _, n := range slices.Backward(r.nodes) {
		if earliest >= 0 {
			passed[n] = earliest
		}
		if first[n.Origin] == n && (earliest < 0 || n.Origin < earliest) {
			earliest = n.Origin
		}
	}
	return passed
}

// surelyRuns reports whether a statement is a `for` between constants whose body runs.
func (f *function) surelyRuns(loop *lower.Part) bool {
	if !loop.Canonical {
		return false
	}
	init, test, _ := f.old.Header(loop)
	holds, known := interp.Fold(bounds.Substitute(test.Src, map[*ir.Var]*ir.Expr{init.Dst.Var: init.Src}))
	return known && holds.Bits != 0
}
