// Package effects says what a statement reads and writes. The checker's predicates, the lattice analyses, the
// dependence test and the prover all take their answers from here.
//
// [Accesses] lists them: `*p := a[i]` reads i, a[i] and p, and then writes *p. The other questions about variables,
// such as [Addressed.MayDef] and [Addressed.Uses], are answered from that list, with two rules for aliasing.
// Pointers are not told apart: any of them may reach any variable whose address is taken. And an access to a
// variable may be an access to each of its [ir.Var.Overlaps].
package effects

import (
	"slices"

	"transcheck/ir"
)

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

// Reads reports whether s names v in order to read it or an element of it, or passes the array v.
func Reads(s ir.Stmt, v *ir.Var) bool {
	return anyOperand(s, func(a Access) bool { return a.Var == v && a.Mode == Read })
}

// TakesAddress reports whether s contains &v.
func TakesAddress(s ir.Stmt, v *ir.Var) bool {
	return anyOperand(s, func(a Access) bool { return a.Var == v && a.Mode == Address })
}

// Loads reports whether s itself reads through a pointer.
func Loads(s ir.Stmt) bool {
	return anyOperand(s, func(a Access) bool { return a.Pointer() != nil })
}

// Stores reports whether s itself writes through a pointer.
func Stores(s ir.Stmt) bool {
	return anyChange(s, func(a Access) bool { return a.Pointer() != nil && a.Mode == Write })
}

// MayLoad reports whether s, or a function that it calls, may read any variable whose address is taken.
func MayLoad(s ir.Stmt) bool { return anyOperand(s, Access.Indirect) }

// MayStore reports whether s, or a function that it calls, may change any variable whose address is taken.
func MayStore(s ir.Stmt) bool {
	return anyChange(s, func(a Access) bool { return a.Indirect() && a.Mode == Write })
}

// Indirect reports whether s may access something that it does not name.
func Indirect(s ir.Stmt) bool { return anyChange(s, Access.Indirect) || MayLoad(s) }

// EachChanged visits the variables that s names and may change (its target, and the arrays that it passes), and
// those that overlap them.
func EachChanged(s ir.Stmt, visit func(*ir.Var)) {
	anyChange(s, func(a Access) bool {
		a.EachVar(visit)
		return false
	})
}

// EachUsed visits the variables that s [Reads], and those that overlap them.
func EachUsed(s ir.Stmt, visit func(*ir.Var)) {
	anyOperand(s, func(a Access) bool {
		if a.Mode == Read {
			a.EachVar(visit)
		}
		return false
	})
}

// Addressed counts, for each variable of a function by ID, the occurrences of its address.
type Addressed []int32

// AddressedIn returns the counts for f.
func AddressedIn(f *ir.Func) Addressed {
	var a Addressed
	for n := range f.All() {
		a.Count(n.Stmt, 1)
	}
	return a
}

// Count adds (1) or takes away (-1) the addresses that s takes.
func (a *Addressed) Count(s ir.Stmt, by int32) {
	for access := range Accesses(s) {
		if access.Mode == Address {
			id := int(access.Var.ID)
			*a = append(*a, make(Addressed, max(0, id+1-len(*a)))...)
			(*a)[id] += by
		}
	}
}

// Has reports whether &v occurs in the function.
func (a Addressed) Has(v *ir.Var) bool { return int(v.ID) < len(a) && a[v.ID] > 0 }

// mayReach reports whether an access may be to v or to a part of it.
func (a Addressed) mayReach(access Access, v *ir.Var) bool {
	if access.Indirect() {
		return a.Has(v)
	}
	return access.Var == v || slices.Contains(v.Overlaps, access.Var)
}

// MayDef reports whether s may change v or an element of it.
func (a Addressed) MayDef(s ir.Stmt, v *ir.Var) bool {
	if v.Type.Kind != ir.Array && len(v.Overlaps) == 0 && !a.Has(v) {
		return Def(s) == v // the usual case, three times as fast: a scalar with no alias has no other writes
	}
	return anyChange(s, func(access Access) bool { return access.Mode == Write && a.mayReach(access, v) })
}

// Uses reports whether s, a statement of f, may read v. The exit reads the array parameters.
func (a Addressed) Uses(f *ir.Func, s ir.Stmt, v *ir.Var) bool {
	if s.Kind == ir.Exit {
		return v.Type.Kind == ir.Array && int(v.ID) < len(f.Params)
	}
	return anyOperand(s, func(access Access) bool { return access.Mode == Read && a.mayReach(access, v) })
}

// ChangesCells reports whether s may change or free what some pointer leads to.
func (a Addressed) ChangesCells(s ir.Stmt) bool {
	return anyChange(s, func(access Access) bool { return access.Indirect() || a.Has(access.Var) })
}

// Transparent reports whether s can change neither the value of e nor whether e faults.
func (a Addressed) Transparent(s ir.Stmt, e *ir.Expr) bool {
	return !anyOperand(ir.Stmt{Src: e}, func(read Access) bool {
		if read.Indirect() {
			return a.ChangesCells(s)
		}
		return read.Mode == Read && a.MayDef(s, read.Var)
	})
}
