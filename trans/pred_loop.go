package trans

import (
	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/loopnest"
)

// shortcuts answer three standard macros from the loop forest, in constant time. Each is given its macro's formula,
// for the nodes that the forest does not know. A property test holds the two equal.
var shortcuts = map[string]func(formula *ctl.Formula) *predicate{
	"dom":    dominates,
	"loop":   func(*ctl.Formula) *predicate { return isLoop },
	"inside": func(*ctl.Formula) *predicate { return isInside },
}

func dominates(formula *ctl.Formula) *predicate {
	return &predicate{
		cost: ctl.Local,
		holds: func(q question) bool {
			q.checker.Watch(topicLoops)
			if q.loops.facts == nil {
				q.loops.rebuild()
			}
			if m := q.node(0); q.loops.facts.isOld(m) {
				if at := q.loops.oldBefore(q.at); at != nil {
					return q.loops.facts.forest.Dominates(m, at)
				}
			}
			return q.checker.Holds(formula, q.at.ID, q.env)
		},
		bindCost: func(argSet) ctl.Cost { return ctl.Indexed },
		bind: func(q question) {
			forest := cached(q.model, "dominators", func() *loopnest.Forest { return q.loops.rebuild().forest })
			for m := q.at; m != nil && forest.Reached(m); m = forest.Idom(m) {
				q.offer(m)
			}
		},
	}
}

var isLoop = &predicate{
	rigid: true, cost: ctl.Local,
	holds:    func(q question) bool { return q.loops.loopAt(q.node(0)) != nil },
	bindCost: func(argSet) ctl.Cost { return ctl.Scan },
	bind: func(q question) {
		q.checker.Watch(topicLoops)
		if q.loops.facts == nil || len(q.loops.facts.stale)+len(q.loops.facts.moved) > 0 {
			q.loops.rebuild()
		}
		for _, l := range q.loops.facts.forest.Loops {
			q.offer(l.Head)
		}
	},
}

// isInside agrees with the formula at the exit too, which is its own successor.
var isInside = &predicate{
	cost: ctl.Local,
	holds: func(q question) bool {
		if h := q.node(0); h != q.fn.Exit {
			return q.loops.inside(h, q.at)
		}
		return q.at == q.fn.Exit && q.checker.Reached(q.at.ID)
	},
	bind: func(q question) {
		if q.at == q.fn.Exit {
			q.offer(q.at)
		}
		for l := q.loops.innermost(q.at); l != nil; l = l.Parent {
			q.offer(l.Head)
		}
	},
	support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
		h := q.node(0)
		if h == nil {
			return nil, false
		}
		l := q.loops.loopAt(h)
		if l == nil {
			return append(buf, ctl.ListOf(h.ID)), true
		}
		buf = append(buf, ctl.List{Nodes: q.loops.facts.members(l), Topic: ctl.NoTopic})
		return append(buf, ctl.List{Nodes: q.loops.facts.added[l], Topic: ctl.NoTopic}), true
	},
}

// loopOf returns the head of the loop that n starts or heads, or nil.
func (m *model) loopOf(n *ir.Node) *ir.Node {
	if m.loops.loopAt(n) != nil {
		return n
	}
	if next := n.Succ[0]; n.Kind == ir.Assign && m.loops.loopAt(next) != nil && !m.loops.inside(next, n) {
		return next
	}
	return m.regions().Loops().StartedBy(n)
}
