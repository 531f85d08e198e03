package gen

import (
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

// AtModel returns the aim of a case whose proof has failed, with the values of the solver's model. Its programs give the
// metavariables those values, and have a dependence between the two iterations that the model names.
func AtModel(model *proof.Hint) *Aim {
	a := atCase(model.Case)
	a.values = map[*ir.Var]int64{}
	for _, v := range model.Case.Metas {
		if value, ok := model.Values[v.Name]; ok {
			a.values[v] = value
			a.noteNumber(value)
		}
	}
	var instances [][]int64 // the indices of each iteration, in the order of their declarations
	for _, iteration := range model.Iterations {
		var indices []int64
		for _, v := range model.Case.Metas {
			if value, ok := iteration[v.Name]; ok {
				indices = append(indices, value)
			}
		}
		instances = append(instances, indices)
	}
	if len(instances) > 0 {
		a.fitSpace(instances[0], instances[len(instances)-1], firstNest(model.Case.Actions[0].Old))
	}
	return a
}

// fitSpace sets a space that holds two iterations. Its ranges are the model's bounds of the loops, where those are near.
func (a *Aim) fitSpace(source, sink []int64, loops []*syntax.Stmt) {
	const huge = 1 << 40
	for depth := range min(len(source), len(sink), deepestNest) {
		from, to := source[depth], sink[depth]
		if min(from, to) < -huge || max(from, to) > huge || abs(to-from) > longestSpan {
			return
		}
		s := span{first: min(from, to), last: max(from, to), step: 1, distance: to - from}
		if depth < len(loops) {
			for _, bound := range []*ir.Expr{loops[depth].From, loops[depth].To} {
				if value, ok := a.valueOf(bound); ok && from-longestSpan <= value && value <= from+longestSpan {
					s.first = min(s.first, value)
					s.last = max(s.last, value)
				}
			}
		}
		a.space = append(a.space, s)
	}
}

// valueOf returns the value of a pattern that is an integer, or a metavariable to which the model gives one.
func (a *Aim) valueOf(e *ir.Expr) (value int64, ok bool) {
	if e.Op == ir.OpConst && e.Type == ir.IntType {
		return e.Int(), true
	}
	value, ok = a.values[e.Var]
	return value, ok
}

// firstNest returns the first `for` of a pattern, the first within that, and so on.
func firstNest(list []*syntax.Stmt) []*syntax.Stmt {
	for _, s := range list {
		inner := firstNest(s.Body)
		if s.Form == syntax.For {
			return append([]*syntax.Stmt{s}, inner...)
		}
		if inner != nil {
			return inner
		}
	}
	return nil
}
