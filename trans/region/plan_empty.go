package region

// Of a loop whose range is plainly empty only the start is left, an assignment to its index. If that is dead, the
// replacement is laid out a second time without it.

import (
	"transcheck/ir"
	"transcheck/ir/liveness"
)

// deadStarts returns the set of the empty loops whose start is dead, numbered in the order in which they were met.
func (p *planner) deadStarts() map[int]bool {
	dead := map[int]bool{}
	for nth, at := range p.emptyLoops {
		if v := p.drafts[at].Dst.Var; !p.graph.Addressed.Exposed(v) && !p.isLiveAfter(at, v) {
			dead[nth] = true
		}
	}
	return dead
}

// isLiveAfter reports whether the value that v has after a draft may be read.
func (p *planner) isLiveAfter(start int, v *ir.Var) bool {
	g := p.graph
	succs := func(at int) []int {
		switch {
		case at < 0:
			return []int{0} // control may come round to the replacement again
		case p.drafts[at].Kind == ir.Cond:
			return p.drafts[at].succ[:]
		}
		return p.drafts[at].succ[:1]
	}
	return liveness.Search(p.drafts[start].succ[0], succs, func(at int) liveness.Effect {
		g.spend(1)
		switch {
		case at >= 0:
			return liveness.EffectOf(g.Addressed, p.drafts[at].Stmt, v)
		case at == toFuncExit:
			return liveness.Kills
		case g.isLive(v, exitNode(p.region.Exits, at)):
			return liveness.Uses
		}
		return liveness.Keeps
	})
}

// isLive knows that nothing yet reads a variable which the replacement itself brings.
func (g *Graph) isLive(v *ir.Var, n *ir.Node) bool {
	return int(v.ID) < len(g.Func.Vars) && (g.Live == nil || g.Live(v, n))
}
