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

// An expressionIndex numbers the expressions that a function computes: not variables, literals or `&x`.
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
			if len(e.Args) == 0 || e.Op == ir.OpAddr && e.Args[0].Op == ir.OpVar {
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
		for access := range effects.Accesses(ir.Stmt{Src: e}) {
			x.note(number, access)
		}
	}
	return x
}

func (x *expressionIndex) note(number int, access effects.Access) {
	switch v := access.Var; {
	case v == nil:
		x.loading = x.loading.With(number)
	case access.Mode == effects.Read:
		x.reading[v.ID] = x.reading[v.ID].With(number)
		if x.addressed.Exposed(v) {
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
	if !x.addressed.Plain() {
		return x.killDisturbed(n, s)
	}
	effects.EachChanged(n.Stmt, func(v *ir.Var) { s = s.Minus(x.reading[v.ID]) })
	if effects.MayStore(n.Stmt) {
		s = s.Minus(x.aliased)
	}
	if x.addressed.ChangesCells(n.Stmt) {
		s = s.Minus(x.loading)
	}
	return s
}

// killDisturbed asks about each expression that n may bear on.
func (x *expressionIndex) killDisturbed(n *ir.Node, s dataflow.Set) dataflow.Set {
	suspects := x.sets.Bottom()
	effects.EachChanged(n.Stmt, func(v *ir.Var) { suspects = suspects.Union(x.reading[v.ID]) })
	if x.addressed.ChangesCells(n.Stmt) {
		suspects = suspects.Union(x.aliased).Union(x.loading)
	}
	if effects.Renews(n.Stmt) {
		suspects = s
	}
	for number := range suspects.Intersect(s).All() {
		if !x.addressed.Transparent(n.Stmt, x.universe[number]) {
			s = s.Without(number)
		}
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
