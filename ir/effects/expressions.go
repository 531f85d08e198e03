package effects

import "transcheck/ir"

// The expressions that a statement evaluates, whether or not they are places in memory. Only those that are written
// in the statement count here, and not the extents in the types of its pointers.

// AnyRead reports whether test holds of some expression that s may evaluate, or of a variable of which it reads or
// passes a part. A target and the operand of & are not read, but their subscripts and their pointer are.
func AnyRead(s ir.Stmt, test func(*ir.Expr) bool) bool {
	return s.Dst != nil && anyReadToFind(s.Dst, false, test) || s.Src != nil && anyRead(s.Src, test)
}

func anyRead(e *ir.Expr, test func(*ir.Expr) bool) bool {
	switch {
	case e.Op.IsValue() && test(e):
		return true
	case e.Op == ir.OpAddr:
		return anyReadToFind(e.Args[0], false, test)
	case isPart(e):
		return anyReadToFind(e, true, test)
	}
	return anyReadIn(e.Args, test)
}

func anyReadIn(list []*ir.Expr, test func(*ir.Expr) bool) bool {
	for _, e := range list {
		if anyRead(e, test) {
			return true
		}
	}
	return false
}

// anyReadToFind tests what is evaluated to find a place, and if the place is read the variable that it lies in.
func anyReadToFind(place *ir.Expr, isRead bool, test func(*ir.Expr) bool) bool {
	switch {
	case place.Op == ir.OpVar:
		return isRead && test(place)
	case isPart(place):
		return anyReadToFind(place.Args[0], isRead, test) || anyReadIn(place.Args[1:], test)
	}
	return anyReadIn(place.Args, test)
}

// EachRead visits what [AnyRead] tests.
func EachRead(s ir.Stmt, visit func(*ir.Expr)) {
	AnyRead(s, func(e *ir.Expr) bool { visit(e); return false })
}

// MapReads returns s with each outermost expression that it reads and f maps to a non-nil result replaced.
func MapReads(s ir.Stmt, f func(*ir.Expr) *ir.Expr) ir.Stmt {
	if s.Dst != nil {
		s.Dst = mapToFind(s.Dst, false, f)
	}
	if s.Src != nil {
		s.Src = mapRead(s.Src, f)
	}
	return s
}

func mapRead(e *ir.Expr, f func(*ir.Expr) *ir.Expr) *ir.Expr {
	if e.Op.IsValue() {
		if made := f(e); made != nil {
			return made
		}
	}
	switch {
	case e.Op == ir.OpAddr:
		return e.MapArgs(func(place *ir.Expr) *ir.Expr { return mapToFind(place, false, f) })
	case isPart(e):
		return mapToFind(e, true, f)
	}
	return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return mapRead(arg, f) })
}

func mapToFind(place *ir.Expr, isRead bool, f func(*ir.Expr) *ir.Expr) *ir.Expr {
	if place.Op == ir.OpVar && isRead {
		return mapRead(place, f)
	}
	isWhole := isPart(place) // of the first operand
	return place.MapArgs(func(arg *ir.Expr) *ir.Expr {
		if isWhole {
			isWhole = false
			return mapToFind(arg, isRead, f)
		}
		return mapRead(arg, f)
	})
}

// Computes reports whether s always evaluates e, alone or as part of an expression.
func Computes(s ir.Stmt, e *ir.Expr) bool {
	found := false
	EachComputed(s, func(part *ir.Expr) { found = found || part.Equal(e) })
	return found
}

// EachComputed visits the expressions that s always evaluates: not the right operand of && or ||, nor an array or
// a structure of which it selects a part.
func EachComputed(s ir.Stmt, visit func(*ir.Expr)) {
	if s.Dst != nil {
		eachComputedToFind(s.Dst, visit)
	}
	if s.Src != nil {
		eachComputed(s.Src, visit)
	}
}

func eachComputed(e *ir.Expr, visit func(*ir.Expr)) {
	if e.Op.IsValue() && !isArray(e) {
		visit(e)
	}
	switch e.Op {
	case ir.OpAddr:
		eachComputedToFind(e.Args[0], visit)
	case ir.OpAnd, ir.OpOr:
		eachComputed(e.Args[0], visit)
	default:
		eachComputedToFind(e, visit)
	}
}

func eachComputedToFind(e *ir.Expr, visit func(*ir.Expr)) {
	operands := e.Args
	if isPart(e) {
		eachComputedToFind(operands[0], visit)
		operands = operands[1:]
	}
	for _, operand := range operands {
		eachComputed(operand, visit)
	}
}

// AnyExtent reports whether test holds of some part of an extent in the type of a pointer that s mentions. Such an
// extent is read where the pointer is used, but no rewrite of s can change it.
func AnyExtent(s ir.Stmt, test func(*ir.Expr) bool) bool {
	return s.Any(func(e *ir.Expr) bool {
		if e.Type == nil {
			return false
		}
		for t := e.Type.Element().Elem; t != nil; t = t.Elem {
			if t.Extent.Any(test) {
				return true
			}
		}
		return false
	})
}
