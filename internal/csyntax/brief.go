package csyntax

import "transcheck/ir"

// Brief returns e for a message: as C, but without the conversions, most of which the user did not write.
func Brief(e *ir.Expr) string { return brief(e).Text }

func brief(e *ir.Expr) Expr {
	switch {
	case e.Op == ir.OpConvert, e.Op == ir.OpWithin:
		return brief(e.Args[0])
	case e.Op == ir.OpConst && e.Type.IsInteger() && e.Int() >= 0:
		return Primary(ir.IntConst(e.Int()).String(), Int)
	case e.Op == ir.OpConst, e.Op == ir.OpIndex, e.Op == ir.OpMember, e.Op == ir.OpDeref, e.Op == ir.OpAddr:
		return Print(e, brief)
	case e.Op == ir.OpNot, e.Op == ir.OpNeg:
		return Prefix(e.Op.String(), brief(e.Args[0]))
	case Symbol(e.Op) != "":
		return Binary(brief(e.Args[0]), Symbol(e.Op), brief(e.Args[1]))
	case e.Op.IsBuiltin():
		return Call(e.Op.String(), Int, Each(e.Args, brief)...)
	}
	return Primary(e.Shown(), Int)
}
