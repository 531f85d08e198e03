package trans

import "transcheck/ir"

// The predicates that ask which operators an expression has.

var operatorPredicates = predicateTable{
	"leaf": ofExpr(func(_ question, e *ir.Expr) bool { return len(e.Args) == 0 || e.Op == ir.OpAddr }),
	"overflow_undefined": ofExpr(func(q question, e *ir.Expr) bool {
		return q.program.Limits.IntWidth != 0 && e.Any(canOverflow)
	}),
}

func ofExpr(test func(question, *ir.Expr) bool) *predicate {
	return &predicate{params: anExpr, rigid: true, holds: func(q question) bool {
		e := q.expr(0)
		return e != nil && test(q, e)
	}}
}

// canOverflow reports whether the outermost operator of e can leave the range of a C int.
func canOverflow(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpNeg, ir.OpAbs, ir.OpShl:
		return e.Type.Kind == ir.Int
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		return e.Type.Kind == ir.Int && (e.Args[1].Op != ir.OpConst || e.Args[1].Int() == -1)
	}
	return false
}
