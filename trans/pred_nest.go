package trans

import (
	"cmp"
	"errors"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/loopnest"
	"transcheck/trans/pattern"
	"transcheck/trans/region"
)

// The predicates that look at blocks and at the ranges of `for` loops.

var nestPredicates = predicateTable{
	"within": {params: []ir.MetaKind{ir.MetaBlock}, holds: func(q question) bool {
		return q.value(0).(*region.Block).Contains(q.at)
	}},
	"same_value": {
		params: twoExprs, rigid: true, labelOnly: true, holds: sameValue,
	},
	"components": componentsPredicate(),
	"range":      computed(1, rangeOf, ir.MetaNode, ir.MetaVar, ir.MetaExpr, ir.MetaExpr, ir.MetaConst),
	"projection": swappedRange(0),
	"section":    swappedRange(1),
}

func sameValue(q question) bool {
	a, b := q.expr(0), q.expr(1)
	return a != nil && b != nil && a.Type.Kind == ir.Int && b.Type.Kind == ir.Int && bounds.Same(a, b) &&
		q.faultsWith(a, b) && q.faultsWith(b, a)
}

// faultsWith reports whether each term of a sum that may fault is a term of another. Terms that cancel need not be.
func (q question) faultsWith(sum, other *ir.Expr) bool {
	others := termsOf(other)
	return !slices.ContainsFunc(termsOf(sum), func(e *ir.Expr) bool { return !q.isSafe(e) && !slices.ContainsFunc(others, e.Equal) })
}

// termsOf returns the operands of the arithmetic at the top of e that has no fault but overflow.
func termsOf(e *ir.Expr) (terms []*ir.Expr) {
	switch {
	case e.Op == ir.OpAdd, e.Op == ir.OpSub, e.Op == ir.OpMul, e.Op == ir.OpNeg, e.Op == ir.OpMin, e.Op == ir.OpMax:
	case (e.Op == ir.OpDiv || e.Op == ir.OpFloorDiv) && e.Args[1].Op == ir.OpConst && e.Args[1].Int() != 0:
	default:
		return []*ir.Expr{e}
	}
	if e.Args[0].Type.Kind != ir.Int {
		return []*ir.Expr{e}
	}
	for _, arg := range e.Args {
		terms = append(terms, termsOf(arg)...)
	}
	return terms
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
			return explanationOf(err)
		},
	}
}

// explanationOf returns what an error, which may be nil, has to say.
func explanationOf(err error) Explanation {
	if own, ok := errors.AsType[explained](err); ok || err == nil {
		return own.Explanation
	}
	return Explanation{Details: []string{err.Error()}}
}

func (q question) header(head *ir.Node) (loopnest.Counted, error) {
	h, err := q.regions().Loops().Counted(head)
	if err != nil {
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

// swappedRange returns the predicate for the bounds of the outer (0) or the inner (1) loop, once two loops are
// interchanged.
func swappedRange(which int) *predicate {
	return computed(2, func(q question) ([]any, error) {
		outer, outerErr := q.header(q.node(0))
		inner, innerErr := q.header(q.node(1))
		if err := cmp.Or(outerErr, innerErr); err != nil {
			return nil, err
		}
		newOuter, newInner, err := bounds.Swap(outer.Range(), inner.Range())
		wanted := [...]bounds.Range{newOuter, newInner}[which]
		return []any{wanted.First, wanted.Last}, err
	}, ir.MetaNode, ir.MetaNode, ir.MetaExpr, ir.MetaExpr)
}
