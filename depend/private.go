package depend

import (
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/liveness"
	"transcheck/loopnest"
)

// A variable that is dead at a loop's head is private: each iteration could have its own copy, so the loop carries no
// dependence through it.

// deadAt reports whether no value that v has at a loop's head is ever used.
func (a *Analysis) deadAt(v *ir.Var, head *ir.Node) bool {
	if v.Type.Kind != ir.Array && a.options.Live != nil {
		return !a.options.Live(v, head)
	}
	if v.Type.Kind == ir.Array && int(v.ID) < len(a.fn.Params) {
		return false // the caller's array, even if the function never returns
	}
	if a.liveness == nil {
		// A store to an element uses the array too: whether it faults depends on which `var` ran last.
		a.liveness = liveness.New(a.fn, func(store effects.Access) bool { return len(store.Subscripts()) > 0 })
	}
	return !a.liveness.Before(v, head)
}

// privateDepth returns the depth of the innermost loop named if v is private to its iterations, and otherwise 0.
// Of two siblings, each must have it dead at its head, or as its index.
func (s *search) privateDepth(v *ir.Var) int {
	for _, l := range s.inner {
		if l.Depth == 0 || s.indexOf(l.Head) != v && !s.deadAt(v, l.Head) {
			return 0
		}
	}
	return s.inner[0].Depth
}

// readsOldValue reports whether an iteration of l may read v, whose address is not taken, before it overwrites it.
func (a *Analysis) readsOldValue(l *loopnest.Loop, v *ir.Var) bool {
	return liveness.Search(l.Head, (*ir.Node).Succs, func(n *ir.Node) liveness.Effect {
		if !l.Contains(n) {
			return liveness.Kills
		}
		return liveness.EffectOf(a.values.Aliases(), n.Stmt, v)
	})
}
