package ir

// A Limit is a comparison seen as an inclusive bound on one integer variable: `v <= Bound + Offset`, or the same
// with >=. So `n > i` is, for i, the limit `i <= n + -1`.
type Limit struct {
	Op     Op // OpLe or OpGe
	Bound  *Expr
	Offset int64 // -1, 0 or 1
}

var limits = map[Op]Limit{
	OpLt: {Op: OpLe, Offset: -1}, OpLe: {Op: OpLe},
	OpGt: {Op: OpGe, Offset: 1}, OpGe: {Op: OpGe},
}

// Limit returns what the condition e says of the int v when e has the value `holds`. It reports false unless e is
// one of < <= > >=, perhaps negated, with v alone on one side.
func (e *Expr) Limit(v *Var, holds bool) (Limit, bool) {
	if e.Op == OpNot {
		return e.Args[0].Limit(v, !holds)
	}
	if !e.Op.IsOrdering() {
		return Limit{}, false
	}
	op, side, bound := e.Op, e.Args[0], e.Args[1]
	if side.Var != v {
		op = op.Mirrored()
		side, bound = bound, side
	}
	if !holds {
		op = op.Negated()
	}
	limit := limits[op]
	limit.Bound = bound
	return limit, side.Op == OpVar && side.Var == v && v.Type.Kind == Int
}

// Negation returns the condition that holds just when e does not.
func (e *Expr) Negation() *Expr {
	switch {
	case e.Op == OpNot:
		return e.Args[0]
	case e.Op.IsComparison() && (!e.Op.IsOrdering() || !e.Args[0].Type.IsFloat()): // NaN is in no order
		return Binary(e.Op.Negated(), e.Args[0], e.Args[1])
	case e.Type.IsInteger():
		return Binary(OpEq, e, &Expr{Op: OpConst, Type: e.Type})
	}
	return &Expr{Op: OpNot, Type: BoolType, Args: []*Expr{e}}
}
