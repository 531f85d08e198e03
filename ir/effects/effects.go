// Package effects says what a statement reads and writes. The checker's predicates, the lattice analyses, the
// dependence test and the prover all take their answers from here.
//
// [Accesses] lists them: `*p := a[i]` reads i, a[i] and p, and then writes *p. The other questions about variables,
// such as [Aliases.MayDef] and [Aliases.Uses], are answered from that list and from the one test of whether two
// accesses may be to the same memory, [Aliases.MayAlias].
package effects

import "transcheck/ir"

// Def returns the variable that s surely overwrites whole, or nil.
func Def(s ir.Stmt) *ir.Var {
	if s.Dst == nil {
		return nil
	}
	return s.Dst.Var
}

// anyOperand reports whether test holds of some read in s, or of some address that it takes.
func anyOperand(s ir.Stmt, test func(Access) bool) bool {
	w := walker{yield: func(a Access) bool { return !test(a) }}
	return !w.operands(s)
}

// anyChange reports whether test holds of something that s writes or frees. It looks into no expression.
func anyChange(s ir.Stmt, test func(Access) bool) bool {
	w := walker{yield: func(a Access) bool { return !test(a) }}
	return !w.changes(s)
}

// Reads reports whether s names v in order to read it or a part of it, or passes the array v.
func Reads(s ir.Stmt, v *ir.Var) bool {
	if s.Kind == ir.Assign && s.Dst.Op == ir.OpVar { // the usual case needs no walker
		if reads, isArithmetic := arithmeticReads(s.Src, v); isArithmetic {
			return reads
		}
	}
	return anyOperand(s, func(a Access) bool { return a.Var == v && a.Mode == Read })
}

// arithmeticReads reports whether e reads v, if e is only numbers, variables and operators.
func arithmeticReads(e *ir.Expr, v *ir.Var) (reads, isArithmetic bool) {
	switch e.Op {
	case ir.OpConst, ir.OpVar:
		return e.Var == v, !isPointer(e)
	case ir.OpIndex, ir.OpMember, ir.OpDeref, ir.OpAddr:
		return false, false
	}
	for _, arg := range e.Args {
		if reads, isArithmetic = arithmeticReads(arg, v); reads || !isArithmetic {
			return reads, isArithmetic
		}
	}
	return false, true
}

// TakesAddress reports whether s contains the address of v or of a part of it.
func TakesAddress(s ir.Stmt, v *ir.Var) bool {
	return anyOperand(s, func(a Access) bool { return a.Var == v && a.Mode == Address })
}

// Loads reports whether s itself reads through a pointer.
func Loads(s ir.Stmt) bool {
	return anyOperand(s, func(a Access) bool { return a.Indirect() && a.Form == Place && a.Mode == Read })
}

// Stores reports whether s itself writes through a pointer.
func Stores(s ir.Stmt) bool { return s.Dst != nil && outermost(s.Dst).Var == nil }

// Loads is like the function [Loads], but also counts the read of a part of a structure, or of an array that
// pointers can reach.
func (a *Aliases) Loads(s ir.Stmt) bool {
	return anyOperand(s, func(x Access) bool { return x.Mode == Read && a.isCell(x) })
}

// Stores is the same for writes.
func (a *Aliases) Stores(s ir.Stmt) bool { return anyChange(s, a.isCell) }

// isCell reports whether an access is to a place that other text than its own may name as well.
func (a *Aliases) isCell(x Access) bool {
	if x.Form != Place || x.Ref.Op == ir.OpVar {
		return false
	}
	return x.Var == nil || x.Var.Type.Element().Kind == ir.Struct || a.Exposed(x.Var)
}

// MayLoad reports whether s, or a function that it calls, may read memory that s does not name.
func MayLoad(s ir.Stmt) bool {
	return anyOperand(s, func(a Access) bool { return a.Indirect() && a.Mode == Read })
}

// MayStore reports whether s, or a function that it calls, may write memory that s does not name.
func MayStore(s ir.Stmt) bool {
	return anyChange(s, func(a Access) bool { return a.Indirect() && a.Mode == Write })
}

// Indirect reports whether s may access something that it does not name.
func Indirect(s ir.Stmt) bool { return anyChange(s, Access.Indirect) || MayLoad(s) }

// EachChanged visits the variables that s names and may change: its target, and the arrays that it passes.
func EachChanged(s ir.Stmt, visit func(*ir.Var)) {
	anyChange(s, func(a Access) bool {
		if a.Var != nil {
			visit(a.Var)
		}
		return false
	})
}

// EachUsed visits the variables that s [Reads].
func EachUsed(s ir.Stmt, visit func(*ir.Var)) {
	anyOperand(s, func(a Access) bool {
		if a.Var != nil && a.Mode == Read {
			visit(a.Var)
		}
		return false
	})
}
