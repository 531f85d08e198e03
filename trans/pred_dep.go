package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// depAssumes is what the dependence test rests on: it leaves out the pairs of bases that a writer can test.
const depAssumes = ir.ArraysApart

// depAtom returns `dep(…)`.
func (c *compiler) depAtom(d *syntax.Dep) *atom {
	var terms []*ir.Expr
	for _, level := range d.Levels {
		terms = append(terms, level.Loop.Ref, level.Within)
		if level.Sibling != nil {
			terms = append(terms, level.Sibling.Ref)
		}
	}
	var ends [2]*ctl.Formula
	for i, f := range []*syntax.Formula{d.From, d.To} {
		if f != nil {
			ends[i] = c.lower(f)
			for _, v := range ends[i].Free() {
				meta := ir.NewVar("", nil, int32(v.Slot))
				meta.Meta, terms = ir.MetaKind(v.Sort), append(terms, meta.Ref)
			}
		}
	}
	isGuarded := c.guarded[d]
	find := func(q question) *depend.Dependence {
		found := q.findDependence(d, ends)
		if found != nil && isGuarded && q.conditionsAgainst(d, q.env) != nil {
			return nil
		}
		return found
	}
	return newAtom(fmt.Sprintf("dep %p", d), &predicate{
		rigid: true, cost: ctl.Costly,
		holds: func(q question) bool { return find(q) != nil },
		explain: func(q question) (why Explanation) {
			if q.open() == 0 {
				why.Dependence = find(q)
				if why.Dependence != nil {
					why.Details = why.Dependence.Explain()
				}
			}
			return why
		},
	}, terms)
}

func (q question) findDependence(d *syntax.Dep, ends [2]*ctl.Formula) *depend.Dependence {
	query := depend.Query{Guarded: true}
	var heads []*ir.Node
	for _, l := range d.Levels {
		level := depend.Level{Loop: q.nodeOf(l.Loop, q.env)}
		heads = append(heads, level.Loop)
		if l.Sibling != nil {
			level.Sibling = q.nodeOf(l.Sibling, q.env)
			heads = append(heads, level.Sibling)
		}
		if l.Less {
			level.Dirs |= depend.Less
		}
		if l.Equal {
			level.Dirs |= depend.Equal
		}
		if l.Greater {
			level.Dirs |= depend.Greater
		}
		if l.Within != nil {
			if limit := constant(pattern.Typed(l.Within, q.env)); limit != nil && limit.Type == ir.IntType {
				level.Within = max(limit.Int(), 0)
			}
		}
		query.Levels = append(query.Levels, level)
	}
	// The ends' formulas may ask about dependences or loops themselves, so they are answered before the search starts.
	query.From, query.To = q.nodesWhere(ends[0], heads), q.nodesWhere(ends[1], heads)
	if len(heads) == 0 {
		return q.findWithinOneIteration(query)
	}
	return q.loops.dependences(heads...).Find(query)
}

// findWithinOneIteration answers a query that names no loop. Its ends lie in one iteration of the loops around them all.
func (q question) findWithinOneIteration(query depend.Query) *depend.Dependence {
	analysis := q.loops.dependences()
	forest := q.loops.facts.forest
	var around *loopnest.Loop
	for _, n := range forest.Root.Nodes {
		if !query.From(n) && !query.To(n) {
			continue
		}
		if around == nil {
			around = forest.OrRoot(forest.Innermost(n))
		}
		for !around.Contains(n) {
			around = forest.OrRoot(around.Parent)
		}
	}
	if around != nil && around != forest.Root {
		query.Levels = []depend.Level{{Loop: around.Head, Dirs: depend.Equal}}
		query.Indices = true
	}
	return analysis.Find(query)
}

// nodesWhere returns a test for the nodes at which f holds, among those of some loops.
func (q question) nodesWhere(f *ctl.Formula, heads []*ir.Node) func(*ir.Node) bool {
	if f == nil {
		return nil
	}
	forest, holds := q.loops.exact(heads...).forest, map[*ir.Node]bool{}
	regions := [][]*ir.Node{forest.Root.Nodes}
	if len(heads) > 0 && !slices.ContainsFunc(heads, func(h *ir.Node) bool { return forest.Loop(h) == nil }) {
		regions = nil
		for _, h := range heads {
			regions = append(regions, forest.Loop(h).Nodes)
		}
	}
	for _, n := range slices.Concat(regions...) {
		holds[n] = q.checker.Holds(f, n.ID, q.env)
	}
	return func(n *ir.Node) bool { return holds[n] }
}

// isLive asks the checker about the standard macro. Unlike package liveness, it keeps its answers across the rewrites
// that do not concern v, so a strategy does not pay for a pass over the function after each.
func (m *model) isLive(v *ir.Var, n *ir.Node) bool {
	return m.checker.Holds(m.live(), n.ID, ctl.Env{v.Ref})
}
