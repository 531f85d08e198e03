package region

import (
	"transcheck/ir"
	"transcheck/ir/effects"
)

// A loop whose range is plainly empty comes down to its start, a stray assignment. That is left out too where
// nothing reads it.

// unreadStrays says of each stray, in the order that they were met, whether it can go. It is nil if none can.
func (p *planner) unreadStrays() (unread map[int]bool) {
	for nth, at := range p.strays {
		if v := p.pieces[at].Dst.Var; !p.Addressed.Has(v) && !p.readsAfter(at, v) {
			if unread == nil {
				unread = map[int]bool{}
			}
			unread[nth] = true
		}
	}
	return unread
}

// readsAfter reports whether the value that v has after a piece may be read.
func (p *planner) readsAfter(start int, v *ir.Var) bool {
	seen := map[int]bool{}
	for work := []int{p.pieces[start].succ[0]}; len(work) > 0; work = work[1:] {
		at := work[0]
		if seen[at] || at == toFuncExit {
			continue
		}
		seen[at] = true
		if p.spend(1); at < 0 {
			if p.isLive(v, p.region.Exits[toFirstExit-at]) {
				return true
			}
			work = append(work, 0) // control may come round to the replacement again
			continue
		}
		switch next := p.pieces[at]; {
		case p.Addressed.Uses(p.Func, next.Stmt, v):
			return true
		case next.Kind == ir.Cond:
			work = append(work, next.succ[:]...)
		case effects.Def(next.Stmt) != v:
			work = append(work, next.succ[0])
		}
	}
	return false
}

// isLive knows that nothing yet reads a variable which the replacement itself brings.
func (g *Graph) isLive(v *ir.Var, n *ir.Node) bool {
	return int(v.ID) < len(g.Func.Vars) && (g.Live == nil || g.Live(v, n))
}
