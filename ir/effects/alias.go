package effects

import (
	"transcheck/ir"
	"transcheck/ir/libc"
)

// MayAlias reports whether two accesses of the function may be to the same memory, on a run that does not go wrong
// and on which first comes before second, at any distance. Two accesses that change nothing never alias.
//
// It tells accesses apart by
//   - the objects that they lie in, and the origins of their pointers, restrict included (origin.go);
//   - the members that they select, and the footprints of callees (summary.go);
//   - their types. A pointer reaches only the parts of a variable that have its class. Allocated storage takes the
//     class of the last store, so through two pointers the classes tell only a write from a later read.
//
// In an untyped function, neither the types nor the members that a pointer selects say anything.
//
// It does not compare subscripts. Among local scalars, `*p` and calls it keeps to the plain rule that any pointer
// and any callee may reach each variable whose address is taken, unless a type is bounded or a pointer is restrict.
func (a *Aliases) MayAlias(first, second Access) bool {
	if first.Mode == Address || second.Mode == Address || !first.Changes() && !second.Changes() {
		return false
	}
	if first.Mode == Write && second.Mode == Read && !a.fn.Untyped && differInClass(first, second) {
		return false
	}
	return a.mayOverlap(first, second, true)
}

// MayAliasInAnyOrder is [Aliases.MayAlias] for two accesses whose order is not known, or may change.
func (a *Aliases) MayAliasInAnyOrder(x, y Access) bool { return a.MayAlias(x, y) || a.MayAlias(y, x) }

// mayOverlap reports whether two accesses may have a byte in common. With promises, it relies on restrict, which
// speaks only of accesses that both happen.
func (a *Aliases) mayOverlap(x, y Access, promises bool) bool {
	if x.Var == nil && (y.Var != nil || x.Form > y.Form) {
		x, y = y, x
	}
	switch {
	case x.Var != nil && y.Var != nil:
		return x.Var == y.Var && !a.differInMember(x, y)
	case x.Var != nil:
		return a.mayReach(y, x.Var, promises) && a.mayHold(x, y) && !a.differInMember(x, y)
	case y.Form == Errno:
		return a.mayReachErrno(x, y.Ref.Callee)
	case x.Form == Anything:
		return true
	case y.Form == Anything:
		if touched := touchedBy(y); touched != nil && !touched.Cells && !touched.Addressable {
			return false
		}
		// A callee that does not return may read what a restrict pointer would have written later.
		return isPlain(x) && !a.hasRestrict || a.pointers().mayMeet(a.originsOf(x), foreign, promises && y.Changes())
	case isPlain(x) && isPlain(y) && !a.hasRestrict:
		return true
	}
	return a.pointers().mayMeet(a.originsOf(x), a.originsOf(y), promises) && !a.differInMember(x, y)
}

func (a *Aliases) originsOf(indirect Access) originSet { return a.pointers().of(indirect.Pointer()) }

// mayReach reports whether an indirect access may be to some part of v.
func (a *Aliases) mayReach(indirect Access, v *ir.Var, promises bool) bool {
	switch {
	case v.Global != nil && v.Global.Const:
		return !v.Global.Named && indirect.Mode == Read
	case !a.Exposed(v), indirect.Mode == Free:
		return false
	case indirect.Form == Errno:
		return isErrno(v)
	case indirect.Form == Anything:
		return a.calleeMayReach(touchedBy(indirect), v)
	case v.Global != nil && v.Global.Unaddressed && !a.Addressed(v):
		return false
	case isPlain(Whole(v, Read)) && isPlain(indirect) && !a.hasRestrict:
		return true
	}
	return a.mayHold(Whole(v, Read), indirect) && a.pointers().mayReach(a.originsOf(indirect), v, promises)
}

func (a *Aliases) calleeMayReach(touched *ir.Touched, v *ir.Var) bool {
	if g := v.Global; g != nil {
		return touched == nil || touched.MayName(g) || touched.Cells && (!g.Unaddressed || a.Addressed(v))
	}
	if touched != nil && !touched.Cells {
		return false
	}
	return isPlain(Whole(v, Read)) || a.pointers().mayReach(foreign, v, true)
}

func isErrno(v *ir.Var) bool { return v.Global != nil && v.Name == libc.Errno }

// mayReachErrno reports whether an indirect access may be to the errno that a function of the library sets.
func (a *Aliases) mayReachErrno(indirect Access, library *ir.Signature) bool {
	for _, v := range a.Globals() {
		if isErrno(v) {
			return a.mayReach(indirect, v, true)
		}
	}
	footprint := library.Footprint
	return footprint != nil && footprint.Errno != nil && a.mayReach(indirect, footprint.Errno.Var, true)
}

// isPlain reports whether an access is to a local scalar or to `*p`, of a type without bounds, or is that of a
// `free` or of a call to a function that is not the library's.
func isPlain(x Access) bool {
	switch x.Form {
	case Block:
		return !x.Possible
	case Place:
		isLocal := x.Ref.Op == ir.OpVar && x.Var.Global == nil
		return (isLocal || x.Ref.Op == ir.OpDeref) && x.Ref.Type.IsScalar() && !x.Ref.Type.IsBounded()
	}
	return x.Form == Anything
}

// classOf returns the class of the scalar that an access moves, or Bytes.
func classOf(x Access) ir.Class {
	if x.Form != Place {
		return ir.Bytes
	}
	return x.Ref.Type.Class()
}

func differInClass(x, y Access) bool {
	c, d := classOf(x), classOf(y)
	return c != d && c != ir.Bytes && d != ir.Bytes && (!isPlain(x) || !isPlain(y))
}

// mayHold reports whether a part of a variable has a scalar on which an indirect access may be used.
func (a *Aliases) mayHold(named, indirect Access) bool {
	class := classOf(indirect)
	if class == ir.Bytes || a.fn.Untyped || named.Var.Type.HoldsAnyClass() || isPlain(named) && isPlain(indirect) {
		return true
	}
	// An array of characters often serves as storage for other types.
	return holds(named.Ref.Type, func(t *ir.Type) bool { return t.Class() == class }) ||
		named.Ref.Type.Element().IsScalar() && named.Ref.Type.Element().Class() == ir.Bytes && !named.Var.Type.IsScalar()
}

// holds reports whether test is true of the type of some scalar within a value. It may say yes of a structure
// whose members are nested deeply, so as not to look at exponentially many.
func holds(t *ir.Type, test func(*ir.Type) bool) bool {
	work := make([]*ir.Type, 0, 16)
	work = append(work, t)
	for budget := 1024; len(work) > 0; budget-- {
		t := work[len(work)-1].Element()
		work = work[:len(work)-1]
		if budget == 0 || t.IsScalar() && test(t) || !t.IsComplete() {
			return true
		}
		for _, field := range t.Fields {
			work = append(work, field.Type)
		}
	}
	return false
}

// differInMember reports whether two places lie in different members of structures of one type. Two such
// structures are the same or apart, since neither can hold the other.
func (a *Aliases) differInMember(x, y Access) bool {
	if x.Form != Place || y.Form != Place || a.fn.Untyped && (x.Var == nil || y.Var == nil) {
		return false
	}
	for e := x.Ref; isPart(e); e = e.Args[0] {
		for f := y.Ref; e.Op == ir.OpMember && isPart(f); f = f.Args[0] {
			if f.Op == ir.OpMember && e.Args[0].Type == f.Args[0].Type && e.Field != f.Field {
				return !isFlexible(e.Field) && !isFlexible(f.Field)
			}
		}
	}
	return false
}

// isFlexible reports whether a member is an array that may go on past the end of its structure.
func isFlexible(f *ir.Field) bool { return f.Type.Kind == ir.Array && f.Type.Extent == nil }
