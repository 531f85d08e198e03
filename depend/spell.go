package depend

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// spell returns e as messages show it: in the graph's notation, or as C without the conversions, most of which the
// user did not write.
func spell(e *ir.Expr, isC bool) string {
	if !isC {
		return e.Shown()
	}
	return spellC(e).Text
}

func (t *access) spell(e *ir.Expr) string { return spell(e, t.isC) }

func (a *Analysis) spell(e *ir.Expr) string { return spell(e, a.summaries.limits.Widens) }

func spellC(e *ir.Expr) csyntax.Expr {
	switch {
	case e.Op == ir.OpConvert, e.Op == ir.OpWithin:
		return spellC(e.Args[0])
	case e.Op == ir.OpConst && e.Type.IsInteger() && e.Int() >= 0:
		return csyntax.Primary(ir.IntConst(e.Int()).String(), csyntax.Int)
	case e.Op == ir.OpConst, e.Op == ir.OpIndex, e.Op == ir.OpMember, e.Op == ir.OpDeref, e.Op == ir.OpAddr:
		return csyntax.Print(e, spellC)
	case e.Op == ir.OpNot, e.Op == ir.OpNeg:
		return csyntax.Prefix(e.Op.String(), spellC(e.Args[0]))
	case csyntax.Symbol(e.Op) != "":
		return csyntax.Binary(spellC(e.Args[0]), csyntax.Symbol(e.Op), spellC(e.Args[1]))
	case e.Op.IsBuiltin():
		return csyntax.Call(e.Op.String(), csyntax.Int, csyntax.Each(e.Args, spellC)...)
	}
	return csyntax.Primary(e.Shown(), csyntax.Int)
}
