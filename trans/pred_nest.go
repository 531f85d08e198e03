package trans

import (
	"errors"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/trans/pattern"
	"transcheck/trans/region"
)

// The predicates that look at blocks and at the ranges of `for` loops.

func init() {
	predicates["within"] = &predicate{params: []ir.MetaKind{ir.MetaBlock}, holds: func(q question) bool {
		return q.value(0).(*region.Block).Contains(q.at)
	}}
	predicates["same_value"] = &predicate{
		params: []ir.MetaKind{ir.MetaExpr, ir.MetaExpr}, rigid: true, labelOnly: true, holds: sameValue,
	}
	predicates["range"] = computed(1, rangeOf, ir.MetaNode, ir.MetaVar, ir.MetaExpr, ir.MetaExpr, ir.MetaConst)
	for which, name := range []string{"projection", "section"} {
		predicates[name] = computed(2, func(q question) ([]any, error) {
			ranges, err := swappedRanges(q)
			return []any{ranges[which].First, ranges[which].Last}, err
		}, ir.MetaNode, ir.MetaNode, ir.MetaExpr, ir.MetaExpr)
	}
}

func sameValue(q question) bool {
	a, b := q.expr(0), q.expr(1)
	return a != nil && b != nil && a.Type == ir.IntType && b.Type == ir.IntType && bounds.Same(a, b)
}

// An explained is an error that comes with a path or a dependence.
type explained struct{ Explanation }

func (e explained) Error() string { return e.Details[0] }

// computed returns the predicate whose later arguments are a function of its first few. Where the function has no
// value, its error says why.
func computed(inputs int, results func(question) ([]any, error), params ...ir.MetaKind) *predicate {
	outputs := argSet(1)<<len(params) - argSet(1)<<inputs
	return &predicate{
		params: params, rigid: true, cost: ctl.Local, computes: outputs, bindCost: onlyOpen(outputs),
		holds: func(q question) bool {
			values, err := results(q)
			for i := 0; err == nil && i < len(values); i++ {
				if !pattern.Equal(values[i], q.value(inputs+i)) {
					return false
				}
			}
			return err == nil
		},
		bind: func(q question) {
			if values, err := results(q); err == nil {
				q.offer(append(make([]any, inputs), values...)...)
			}
		},
		explain: func(q question) Explanation {
			for i := range inputs {
				if q.value(i) == nil {
					return Explanation{}
				}
			}
			_, err := results(q)
			if own, ok := errors.AsType[explained](err); ok || err == nil {
				return own.Explanation
			}
			return Explanation{Details: []string{err.Error()}}
		},
	}
}

func (m *model) header(head *ir.Node) (region.Header, error) {
	h, ok := m.regions().Header(head)
	if !ok {
		return h, errors.New(describeNode(head) + ", is not the test of a `for` loop")
	}
	return h, nil
}

func rangeOf(q question) ([]any, error) {
	h, err := q.header(q.node(0))
	if err != nil {
		return nil, err
	}
	return []any{h.Index.Ref, h.First, h.Last, ir.IntConst(h.Step)}, nil
}

// swappedRanges returns the ranges of the two loops that q names, with the inner one outside.
func swappedRanges(q question) (ranges [2]bounds.Range, err error) {
	outer, err := q.header(q.node(0))
	if err != nil {
		return ranges, err
	}
	inner, err := q.header(q.node(1))
	if err != nil {
		return ranges, err
	}
	ranges[0], ranges[1], err = bounds.Swap(outer.Range, inner.Range)
	return ranges, err
}
