package analyses

import (
	"slices"

	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// Available finds the expressions that every path has computed and not killed since:
// AY A[trans(e) S (computes(e) and trans(e))], and none at the entry.
func Available(f *ir.Func) *Sets[*ir.Expr] {
	x := indexExpressions(f)
	return x.onEveryPath(dataflow.Forward, func(n *ir.Node, available dataflow.Set) dataflow.Set {
		return x.kill(n, x.gen(n, available))
	})
}

// Busy finds the very busy, or anticipated, expressions, which every path computes before it kills them or
// ends: A[(trans(e) and not exit) W computes(e)].
func Busy(f *ir.Func) *Sets[*ir.Expr] {
	x := indexExpressions(f)
	return x.onEveryPath(dataflow.Backward, func(n *ir.Node, busy dataflow.Set) dataflow.Set {
		return x.gen(n, x.kill(n, busy))
	})
}

// An expressionIndex numbers the expressions that a function computes: not variables, literals or addresses.
type expressionIndex struct {
	universe  []*ir.Expr
	sets      *dataflow.Powerset
	addressed *effects.Aliases
	computed  [][]int32      // by node
	reading   []dataflow.Set // by variable: the expressions that read it
	aliased   dataflow.Set   // those that read a variable whose address is taken
	loading   dataflow.Set   // those that read through a pointer
}

func indexExpressions(f *ir.Func) *expressionIndex {
	x := &expressionIndex{addressed: effects.AliasesIn(f), computed: make([][]int32, len(f.Nodes))}
	numbers := map[string]int32{}
	var text []byte
	for n := range f.All() {
		effects.EachComputed(n.Stmt, func(e *ir.Expr) {
			if len(e.Args) == 0 || e.Op == ir.OpAddr {
				return
			}
			text = e.Append(text[:0])
			number, known := numbers[string(text)]
			if !known {
				number = int32(len(x.universe))
				numbers[string(text)] = number
				x.universe = append(x.universe, e)
			}
			x.computed[n.ID] = append(x.computed[n.ID], number)
		})
	}
	x.sets = dataflow.NewPowerset(len(x.universe))
	none := x.sets.Bottom()
	x.reading = slices.Repeat([]dataflow.Set{none}, len(f.Vars))
	x.aliased, x.loading = none, none
	for number, e := range x.universe {
		effects.EachRead(ir.Stmt{Src: e}, func(part *ir.Expr) { x.noteRead(number, part) })
	}
	return x
}

func (x *expressionIndex) noteRead(number int, part *ir.Expr) {
	switch part.Op {
	case ir.OpDeref:
		x.loading = x.loading.With(number)
	case ir.OpVar:
		x.reading[part.Var.ID] = x.reading[part.Var.ID].With(number)
		if x.addressed.Exposed(part.Var) {
			x.aliased = x.aliased.With(number)
		}
	}
}

func (x *expressionIndex) gen(n *ir.Node, s dataflow.Set) dataflow.Set {
	for _, number := range x.computed[n.ID] {
		s = s.With(int(number))
	}
	return s
}

func (x *expressionIndex) kill(n *ir.Node, s dataflow.Set) dataflow.Set {
	effects.EachChanged(n.Stmt, func(v *ir.Var) { s = s.Minus(x.reading[v.ID]) })
	if effects.MayStore(n.Stmt) {
		s = s.Minus(x.aliased)
	}
	if x.addressed.ChangesCells(n.Stmt) {
		s = s.Minus(x.loading)
	}
	return s
}

func (x *expressionIndex) onEveryPath(
	direction dataflow.Direction, transfer func(*ir.Node, dataflow.Set) dataflow.Set,
) *Sets[*ir.Expr] {
	return &Sets[*ir.Expr]{Universe: x.universe, Analysis: dataflow.Analysis[dataflow.Set]{
		Lattice: x.sets, Direction: direction, Paths: dataflow.Must, Boundary: x.sets.Bottom(), Transfer: transfer,
	}}
}
