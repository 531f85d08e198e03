package depend

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// Some statements decide whether anything after them runs at all: an early exit, a call that may not return, and
// input or output that may go on for ever, which is a correct run. Moving another statement in front of one of
// them could add an effect or a fault. So each counts as a write to one place that every statement reads.

func (s *search) anyMayStop(side int) bool {
	return slices.ContainsFunc(s.inner[side].Nodes, func(n *ir.Node) bool { return s.mayStop(n, side) })
}

// progressAccesses returns those reads and writes for one side. The head comes last, since it is the least helpful
// example in a message.
func (s *search) progressAccesses(side int, keep func(*ir.Node) bool) (accesses []*access) {
	nodes := s.inner[side].Nodes
	for _, n := range slices.Concat(nodes[1:], nodes[:1]) {
		if keep == nil || keep(n) {
			t := &access{Access: effects.Access{Ref: n.Src, Mode: effects.Read}, node: n, kind: n.Kind, medium: Progress}
			if s.mayStop(n, side) {
				t.Mode = effects.Write
			}
			accesses = append(accesses, t)
		}
	}
	return accesses
}

// mayStop reports whether n may keep later statements of the loops on its side from running.
func (s *search) mayStop(n *ir.Node, side int) bool {
	switch n.Kind {
	case ir.Cond:
		for l := s.inner[side]; l != nil && l.Depth > s.sharing.Depth; l = l.Parent {
			if (!l.Contains(n.Succ[0]) || !l.Contains(n.Succ[1])) && s.values.Trips(l).Test != n {
				return true
			}
		}
	case ir.Call:
		callee := s.summaries.of(n.Src.Callee)
		return callee.events && (callee.endless || s.mayRepeatForEver(n))
	case ir.Read, ir.Write:
		return s.mayRepeatForEver(n)
	}
	return false
}

// mayRepeatForEver reports whether n lies in a loop, named or inside one that is, that is not known to end.
func (s *search) mayRepeatForEver(n *ir.Node) bool {
	endless := func(l *loopnest.Loop) bool { return l.Depth > s.sharing.Depth && !s.values.Trips(l).Finite }
	return slices.ContainsFunc(s.forest.Innermost(n).Nest(), endless)
}
