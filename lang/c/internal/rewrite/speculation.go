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

// followsAllBarriers reports whether each barrier of the original has a copy that dominates the node. Then the
// statements have only been laid out in another way.
func (p *printer) followsAllBarriers() bool {
	if p.newLoops == nil {
		p.newLoops = loopnest.New(p.now)
	}
	dominating := map[int32]bool{}
	for n := p.newLoops.Idom(p.node); n != nil && p.ownerOf(n) == p.region; n = p.newLoops.Idom(n) {
		dominating[n.Origin] = dominating[n.Origin] || n.Kind == p.origin(n).Kind
	}
	return !slices.ContainsFunc(p.barriers(), func(b barrier) bool {
		// One that the original could be reached without need only stay before it.
		passed := p.oldLoops.Dominates(b.old, p.original) || p.now.Compare(p.node.ID, b.first.ID) < 0
		return passed && !dominating[b.old.ID] && b.old.ID < p.original.ID && p.original.ID < b.end
	})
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

// A barrier is an old branch or call that might have kept the nodes after it, up to the ID end, from running.
type barrier struct {
	old, first *ir.Node // first is its earliest copy
	end        int32
}

// passedBarrier reports whether the node now comes before a barrier of its original. The test of a loop is left to
// leftBody.
func (p *printer) passedBarrier() bool {
	return slices.ContainsFunc(p.barriers(), func(b barrier) bool {
		return b.old.ID < p.original.ID && p.original.ID < b.end && p.now.Compare(p.node.ID, b.first.ID) < 0 &&
			!p.old.Sites[b.old.ID].Part.IsLoop()
	})
}

// barriers returns those of the region that are still there.
func (p *printer) barriers() []barrier {
	r := p.region
	if r.barriers != nil {
		return r.barriers
	}
	r.barriers = []barrier{}
	seen := map[int32]bool{}
	for _, n := range r.nodes {
		old, part := p.origin(n), p.old.Sites[n.Origin].Part
		if seen[old.ID] || n.Kind != old.Kind || part == nil || n.Kind != ir.Cond && !isImpureCall(n) {
			continue
		}
		seen[old.ID] = true
		b := barrier{old: old, first: n, end: p.old.Graph.Exit.ID}
		if n.Kind == ir.Cond && !slices.ContainsFunc(lower.Flatten(part), isJump) {
			b.end = part.End
		}
		r.barriers = append(r.barriers, b)
	}
	return r.barriers
}

func isJump(p *lower.Part) bool {
	return p.Kind == tree.Goto || p.Kind == tree.Break || p.Kind == tree.Continue || p.Kind == tree.Return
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
