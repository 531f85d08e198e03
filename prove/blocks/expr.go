package blocks

// This file makes and classifies the expressions of a rule, which have metavariables and no types.

import (
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

func binary(op ir.Op, x, y *ir.Expr) *ir.Expr { return &ir.Expr{Op: op, Args: []*ir.Expr{x, y}} }

// plus returns e + c, folded with a literal that ends e.
func plus(e *ir.Expr, c int64) *ir.Expr {
	if (e.Op == ir.OpAdd || e.Op == ir.OpSub) && e.Args[1].Op == ir.OpConst && e.Args[1].Type == ir.IntType {
		own := e.Args[1].Int()
		if e.Op == ir.OpSub {
			own = -own
		}
		return plus(e.Args[0], c+own)
	}
	switch {
	case e.Op == ir.OpConst:
		return ir.IntConst(e.Int() + c)
	case c < 0:
		return binary(ir.OpSub, e, ir.IntConst(-c))
	case c > 0:
		return binary(ir.OpAdd, e, ir.IntConst(c))
	}
	return e
}

func isVariable(e *ir.Expr) bool { return e != nil && e.Op == ir.OpVar && e.Var.Meta == ir.MetaVar }

func isLoad(e *ir.Expr) bool { return e.Op != ir.OpVar && e.Op.IsPlace() }

func isWildcard(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Var == syntax.Wildcard }

// isUncovered reports whether the model has no meaning for the operator of e.
func isUncovered(e *ir.Expr) bool {
	isAnyOperator := e.Op == ir.OpHole && e.Var == syntax.Wildcard
	return isAnyOperator || slices.Contains([]ir.Op{ir.OpAddr, ir.OpMember, ir.OpFunc, ir.OpWithin}, e.Op)
}

// isLiteral reports whether e is made of literals alone.
func isLiteral(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool { return part.Op == ir.OpVar })
}

func isNegative(e *ir.Expr) bool { return e.Op == ir.OpConst && e.Type == ir.IntType && e.Int() < 0 }

// nameWildcards returns e with an expr metavariable of its own for each `_`.
func nameWildcards(e *ir.Expr) *ir.Expr {
	if !isWildcard(e) {
		return e.MapArgs(nameWildcards)
	}
	unknown := ir.NewVar("_", nil, 0)
	unknown.Meta = ir.MetaExpr
	return unknown.Ref
}
