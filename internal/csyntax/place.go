package csyntax

import "transcheck/ir"

// This file prints members, elements and addresses as C programmers write them: `p->f`, `p + k`, and `a` for `&a[0]`.

// Member returns the member that has a name in C, of the structure that is e's operand.
func Member(e *ir.Expr, name string, operand func(*ir.Expr) Expr) Expr {
	base, separator := e.Args[0], "."
	if base.Op == ir.OpDeref {
		base, separator = base.Args[0], "->"
	}
	return Primary(operand(base).Within(PrecPostfix)+separator+name, NumberOf(e.Type))
}

// Subscripted returns base[s1][s2]….
func Subscripted(base Expr, n Number, subscripts ...Expr) Expr {
	text := base.Within(PrecPostfix)
	for _, subscript := range subscripts {
		text += "[" + subscript.Text + "]"
	}
	return Primary(text, n)
}

// address returns &place.
func address(place *ir.Expr, operand func(*ir.Expr) Expr) Expr {
	if place.Op == ir.OpDeref {
		return operand(place.Args[0])
	}
	if place.Op == ir.OpIndex {
		last := len(place.Args) - 1
		base, by := ir.Index(place.Args[0], place.Args[1:last]...), place.Args[last]
		switch {
		case by.Op == ir.OpConst && by.Bits == 0:
			return operand(base)
		case base.Type.Kind == ir.Pointer && by.Op == ir.OpNeg && by.Type.Kind == ir.Int:
			return Binary(operand(base), "-", operand(by.Args[0])).Untyped()
		case base.Type.Kind == ir.Pointer:
			return Binary(operand(base), "+", operand(by)).Untyped()
		}
	}
	return Prefix("&", operand(place)).Untyped()
}
