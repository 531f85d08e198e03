package trans

import (
	"errors"
	"slices"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/region"
)

// The predicates for `choose`: the machine's sizes, and estimates of how loops use its cache.

var machinePredicates = predicateTable{
	"cache_line":   machineSize(func(m Machine) int64 { return m.CacheLine }),
	"cache_size":   machineSize(func(m Machine) int64 { return m.CacheSize }),
	"vector_width": machineSize(func(m Machine) int64 { return m.VectorWidth }),
	"trips": estimate(1, func(a *depend.Analysis, loops []*loopnest.Loop, _ int64) int64 {
		return a.Trips(loops[0])
	}),
	"footprint": estimate(1, func(a *depend.Analysis, loops []*loopnest.Loop, line int64) int64 {
		return a.Footprint(loops[0], line)
	}),
	"traffic": estimate(2, func(a *depend.Analysis, loops []*loopnest.Loop, line int64) int64 {
		return a.Traffic(loops[0], loops[1], line)
	}),
	"stride": {
		params: []ir.MetaKind{ir.MetaExpr, ir.MetaNode, ir.MetaConst}, cost: ctl.Local,
		computes: 0b100, bindCost: onlyOpen(0b101),
		holds: func(q question) bool { return q.expr(2) != nil && q.strideOf(q.expr(0)).Equal(q.expr(2)) },
		bind: func(q question) {
			q.at.Walk(func(e *ir.Expr) {
				if ref := q.expr(0); ref == nil || ref.Equal(e) {
					if stride := q.strideOf(e); stride != nil {
						q.offer(e, nil, stride)
					}
				}
			})
		},
	},
	"apart": {
		params: []ir.MetaKind{ir.MetaNode, ir.MetaBlock}, rigid: true, cost: ctl.Local, holds: isApart,
	},
}

func machineSize(size func(Machine) int64) *predicate {
	return computed(0, func(q question) ([]any, error) {
		return []any{ir.IntConst(size(q.options.Machine.withDefaults()))}, nil
	}, ir.MetaConst)
}

// estimate returns the predicate whose last argument is a number that depends on some loops, each of which is the
// one before it or lies around that.
func estimate(heads int, of func(a *depend.Analysis, loops []*loopnest.Loop, line int64) int64) *predicate {
	params := append(slices.Repeat([]ir.MetaKind{ir.MetaNode}, heads), ir.MetaConst)
	return computed(heads, func(q question) ([]any, error) {
		analysis := q.loops.dependences(q.node(0))
		loops := make([]*loopnest.Loop, heads)
		for k := range loops {
			loops[k] = q.loops.facts.forest.Loop(q.node(k))
			if loops[k] == nil || !loops[k].Contains(q.node(0)) {
				return nil, errors.New(describeNode(q.node(k)) + ", is not the head of such a loop")
			}
		}
		return []any{ir.IntConst(of(analysis, loops, q.options.Machine.withDefaults().CacheLine))}, nil
	}, params...)
}

// strideOf returns the stride of ref in the loop that q names, or nil unless it is an element in q's node there.
func (q question) strideOf(ref *ir.Expr) *ir.Expr {
	if ref == nil || ref.Op != ir.OpIndex || !q.at.Any(ref.Equal) || !q.loops.inside(q.node(1), q.at) {
		return nil
	}
	analysis := q.loops.dependences(q.at)
	return ir.IntConst(analysis.Stride(ref, q.at, q.loops.facts.forest.Loop(q.node(1)), q.options.Machine.withDefaults().CacheLine))
}

// isApart answers `apart(h, parts)`: one of the components is that loop, with its start and nothing else.
func isApart(q question) bool {
	head := q.node(0)
	l := q.loops.exact(head).forest.Loop(head)
	return l != nil && slices.ContainsFunc(q.value(1).(*region.Block).Parts, func(part *region.Block) bool {
		return part.Contains(head) && len(part.Nodes) == len(l.Nodes)+1
	})
}
