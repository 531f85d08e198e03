package trans

import "transcheck/ir"

// The predicates that ask which operators an expression has.

var operatorPredicates = predicateTable{
	"leaf": ofExpr(func(q question, e *ir.Expr) bool {
		if isCostly := q.program.Limits.IsCostly; e.Op == ir.OpConst && isCostly != nil {
			return !isCostly(e)
		}
		return len(e.Args) == 0 || e.Op == ir.OpAddr && isFixedPlace(e.Args[0]) || isNamedConstant(q.accessesOf(e))
	}),
	"overflow_undefined": ofExpr(func(q question, e *ir.Expr) bool {
		isBounded := func(part *ir.Expr) bool { return part.Type != nil && part.Type.IsBounded() }
		return (q.program.Limits.Widens || e.Any(isBounded)) && e.Any(canOverflow)
	}),
}

// isNamedConstant reports whether e is made of literals and at least one named constant. It cannot be folded, but a
// compiler computes it.
func isNamedConstant(e *ir.Expr) bool {
	isNamed := func(part *ir.Expr) bool {
		return part.Op == ir.OpVar && part.Var.Global != nil && part.Var.Global.Named
	}
	return !e.Any(func(part *ir.Expr) bool { return part.Op.IsPlace() && !isNamed(part) }) && e.Any(isNamed)
}

// isFixedPlace reports whether a place lies in a variable, and all its subscripts are literals.
func isFixedPlace(place *ir.Expr) bool {
	root := place.Root()
	return root != nil && !place.Any(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var != root })
}

func ofExpr(test func(question, *ir.Expr) bool) *predicate {
	return &predicate{params: anExpr, rigid: true, holds: func(q question) bool {
		e := q.expr(0)
		return e != nil && test(q, e)
	}}
}

// canOverflow reports whether the outermost operator of e can leave the range of its operands.
func canOverflow(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpNeg, ir.OpAbs, ir.OpShl:
		return e.Type.Kind == ir.Int
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		return e.Type.Kind == ir.Int && (e.Args[1].Op != ir.OpConst || e.Args[1].Int() == -1)
	}
	return false
}
