package effects

import "transcheck/ir"

// Safe reports whether e cannot fault, whatever its variables hold.
func Safe(e *ir.Expr) bool { return e == nil || isSafe(e, false) }

// SafeButForOverflow is [Safe] where arithmetic is free to exceed the bounds of its type (see [ir.Limits.Widens]).
func SafeButForOverflow(e *ir.Expr) bool { return e == nil || isSafe(e, true) }

func isSafe(e *ir.Expr, widens bool) bool {
	switch {
	case e.Op == ir.OpAddr:
		return alwaysExists(e.Args[0])
	case mayFault(e), !widens && MayOverflow(e):
		return false
	}
	for _, arg := range e.Args {
		if !isSafe(arg, widens) {
			return false
		}
	}
	return true
}

// alwaysExists reports whether a place lies within its variable whenever the function runs.
func alwaysExists(place *ir.Expr) bool {
	switch {
	case place.Op == ir.OpVar:
		return place.Var.Global != nil || !isArray(place) // a local array comes with its `var`
	case !isPart(place) || !alwaysExists(place.Args[0]):
		return false
	}
	t := place.Args[0].Type
	for _, subscript := range place.Args[1:] {
		if subscript.Op != ir.OpConst || t.Extent == nil || t.Extent.Op != ir.OpConst || subscript.Bits >= t.Extent.Bits {
			return false
		}
		t = t.Elem
	}
	return true
}

// mayFault reports whether the last operation of e can fault in another way than by overflow.
func mayFault(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpVar:
		return e.Var.MayBeUnset
	case ir.OpIndex, ir.OpDeref, ir.OpMember: // a member may have been copied from one that was unset
		return true
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		by := literal(e.Args[1])
		return e.Type.IsInteger() && (by == nil || by.Bits == 0)
	case ir.OpShl, ir.OpShr:
		by := literal(e.Args[1])
		return by == nil || by.Bits >= 64
	case ir.OpWithin:
		x := literal(e.Args[0])
		return x == nil || x.Type.Kind != ir.Int || x.Int() < e.Args[1].Int() || x.Int() > e.Args[2].Int()
	case ir.OpConvert:
		return conversionMayFault(e.Args[0], e.Type)
	case ir.OpAdd, ir.OpSub:
		return isPointer(e.Args[1]) || isPointer(e) && !hasConstantSize(e.Type.Elem)
	}
	return e.Op.IsOrdering() && isPointer(e.Args[0])
}

// literal returns e if it is a literal, the value of a constant that e names, or nil.
func literal(e *ir.Expr) *ir.Expr {
	switch e.Op {
	case ir.OpConst:
		return e
	case ir.OpVar:
		return e.Var.Constant()
	}
	return nil
}

func hasConstantSize(t *ir.Type) bool {
	_, known := t.Size()
	return known
}

func conversionMayFault(x *ir.Expr, to *ir.Type) bool {
	from := x.Type
	switch {
	case from.IsFloat():
		return to.IsInteger()
	case !to.IsBounded() || from == ir.BoolType:
		return false
	case from.Wraps():
		return from.Width() > int(to.Bits) || from.Width() == int(to.Bits) && from.IsUnsigned()
	}
	return !Fits(x, to)
}

// Fits reports whether each value of e is within the bounds of t, if t has any.
func Fits(e *ir.Expr, t *ir.Type) bool {
	if !t.IsBounded() {
		return true
	}
	if known := literal(e); known != nil {
		return t.Fits(known.Int())
	}
	return t.Holds(e.Type)
}

// MayOverflow reports whether the last operation of e may have a result that its type does not hold.
func MayOverflow(e *ir.Expr) bool {
	if e.Type == nil || !e.Type.IsBounded() || e.Op.IsPlace() || !e.Op.IsValue() || e.Op == ir.OpConvert {
		return false
	}
	switch e.Op {
	case ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpAbs, ir.OpShl:
		return true
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		if by := literal(e.Args[1]); by == nil || by.Int() == -1 {
			return true
		}
	}
	for _, arg := range e.Args {
		if !Fits(arg, e.Type) {
			return true
		}
	}
	return false
}

// Unbounded returns e, which may be nil, with no bounds on the results of its operations.
func Unbounded(e *ir.Expr) *ir.Expr { return UnboundedBut(e, func(*ir.Expr) bool { return false }) }

// UnboundedBut is like [Unbounded], but leaves alone the parts of which keeps is true.
func UnboundedBut(e *ir.Expr, keeps func(*ir.Expr) bool) *ir.Expr {
	if e == nil || len(e.Args) == 0 || keeps(e) {
		return e
	}
	e = e.MapArgs(func(arg *ir.Expr) *ir.Expr { return UnboundedBut(arg, keeps) })
	if !MayOverflow(e) || e.Args[0].Type.Kind != ir.Int {
		return e
	}
	made := *e
	made.Type = ir.IntType
	return &made
}
