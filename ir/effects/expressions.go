package effects

import "transcheck/ir"

// The expressions that a statement evaluates, whether or not they are places in memory.

// AnyRead reports whether test holds of some expression that s may evaluate, or of an array that it reads or
// passes. A target and the operand of & are not read, but a target's subscripts and pointer are.
func AnyRead(s ir.Stmt, test func(*ir.Expr) bool) bool {
	for _, e := range targetOperands(s) {
		if anyRead(e, test) {
			return true
		}
	}
	return s.Src != nil && anyRead(s.Src, test)
}

// targetOperands returns the expressions that s evaluates to find its target.
func targetOperands(s ir.Stmt) []*ir.Expr {
	if s.Dst == nil {
		return nil
	}
	_, operands := locate(s.Dst)
	return operands
}

func anyRead(e *ir.Expr, test func(*ir.Expr) bool) bool {
	if e.Op.IsValue() && test(e) {
		return true
	}
	if e.Op != ir.OpAddr {
		for _, arg := range e.Args {
			if anyRead(arg, test) {
				return true
			}
		}
	}
	return false
}

// EachRead visits what [AnyRead] tests.
func EachRead(s ir.Stmt, visit func(*ir.Expr)) {
	AnyRead(s, func(e *ir.Expr) bool { visit(e); return false })
}

// MapReads returns s with each outermost expression that it reads and f maps to a non-nil result replaced.
func MapReads(s ir.Stmt, f func(*ir.Expr) *ir.Expr) ir.Stmt {
	var replace func(*ir.Expr) *ir.Expr
	replace = func(e *ir.Expr) *ir.Expr {
		if e.Op.IsValue() {
			if made := f(e); made != nil {
				return made
			}
		}
		if e.Op == ir.OpAddr {
			return e
		}
		return e.MapArgs(replace)
	}
	if dst := s.Dst; dst != nil {
		s.Dst = dst.MapArgs(func(e *ir.Expr) *ir.Expr {
			if e.Type.Kind == ir.Array {
				return e
			}
			return replace(e)
		})
	}
	if s.Src != nil {
		s.Src = replace(s.Src)
	}
	return s
}

// Computes reports whether s always evaluates e, alone or as part of an expression.
func Computes(s ir.Stmt, e *ir.Expr) bool {
	found := false
	EachComputed(s, func(part *ir.Expr) { found = found || part.Equal(e) })
	return found
}

// EachComputed visits the expressions that s always evaluates: not the right operand of && or ||.
func EachComputed(s ir.Stmt, visit func(*ir.Expr)) {
	for _, e := range targetOperands(s) {
		eachComputed(e, visit)
	}
	if s.Src != nil {
		eachComputed(s.Src, visit)
	}
}

func eachComputed(e *ir.Expr, visit func(*ir.Expr)) {
	if e.Op.IsValue() && e.Type.Kind != ir.Array {
		visit(e)
	}
	switch e.Op {
	case ir.OpAddr:
	case ir.OpAnd, ir.OpOr:
		eachComputed(e.Args[0], visit)
	default:
		for _, arg := range e.Args {
			eachComputed(arg, visit)
		}
	}
}

// Safe reports whether e cannot fault, whatever its variables hold.
func Safe(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		switch part.Op {
		case ir.OpIndex, ir.OpDeref:
			return true
		case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
			by := part.Args[1]
			return part.Type.IsInteger() && (by.Op != ir.OpConst || by.Bits == 0)
		case ir.OpShl, ir.OpShr:
			by := part.Args[1]
			return by.Op != ir.OpConst || by.Bits >= 64
		case ir.OpConvert:
			return part.Type.IsInteger() && part.Args[0].Type.IsFloat()
		}
		return false
	})
}
