package effects

import "transcheck/ir"

// Aliases knows by what other ways than its name the memory of a function can be reached. It follows a function
// that is being rewritten by [Aliases.Count]. It belongs to one goroutine at a time.
type Aliases struct {
	fn          *ir.Func
	counts      []counts // by ID; it may be shorter than the function's variables
	renewals    int32    // the declarations of which [Renews] is true
	intricate   int32    // the variables and expressions that make the function other than [Aliases.Plain]
	hasRestrict bool

	flow    *pointerFlow // built on first use
	globals []*ir.Var
	known   int // so many of the function's variables have been searched for globals
}

// counts says how often a variable occurs in some roles. Only pointer parameters have the last two counted.
type counts struct {
	addressed, assigned, subscripted int32
}

// NewAliases returns the aliases of f before any statement has been counted. The caller must count them all.
func NewAliases(f *ir.Func) *Aliases {
	a := &Aliases{fn: f}
	if f.Untyped {
		a.intricate++
	}
	for _, v := range f.Vars {
		a.hasRestrict = a.hasRestrict || v.Restrict
		if !isPlainVariable(v) {
			a.intricate++
		}
	}
	return a
}

// AliasesIn returns the aliases of f as it is.
func AliasesIn(f *ir.Func) *Aliases {
	a := NewAliases(f)
	for n := range f.All() {
		a.Count(n.Stmt, 1)
	}
	return a
}

// Fork returns a copy for another goroutine. Neither may count statements while both are in use.
func (a *Aliases) Fork() *Aliases {
	made := *a
	made.flow, made.globals, made.known = nil, nil, 0
	return &made
}

// Plain reports whether the function's memory is only locals, arrays without aliases, and cells that are reached by
// `*p`. Then every pointer and every callee may reach each addressed variable, and nothing else that has a name.
func (a *Aliases) Plain() bool { return a.intricate == 0 }

func isPlainVariable(v *ir.Var) bool {
	t := v.Type.Element()
	for t.Kind == ir.Pointer && t.Elem != nil {
		t = t.Elem
	}
	return t.IsScalar() && !v.Restrict && v.Global == nil && !v.MayBeUnset
}

// isIntricate reports whether e is a form that no plain function has.
func isIntricate(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpVar:
		return e.Var.Global != nil
	case ir.OpIndex:
		return e.Args[0].Op != ir.OpVar || isPointer(e.Args[0])
	case ir.OpDeref:
		return !isPlain(Access{Ref: e})
	case ir.OpAddr:
		place := e.Args[0]
		return place.Op != ir.OpVar || !isPlain(Whole(place.Var, Address))
	case ir.OpConvert:
		return isPointer(e.Args[0])
	case ir.OpCall:
		return e.Callee.Library
	}
	return e.Op == ir.OpMember || e.Op == ir.OpFunc
}

func holdsPointer(t *ir.Type) bool {
	t = t.Element()
	if t.IsScalar() {
		return t.Kind == ir.Pointer
	}
	return holds(t, func(scalar *ir.Type) bool { return scalar.Kind == ir.Pointer })
}

func (a *Aliases) pointers() *pointerFlow {
	if a.flow == nil {
		a.flow = newPointerFlow(a.fn)
	}
	return a.flow
}

// Count takes in that the function has gained (1) or lost (-1) a statement. It reports whether that may change an
// answer about some other statement.
func (a *Aliases) Count(s ir.Stmt, by int32) (changed bool) {
	add := func(count *int32) {
		changed = changed || *count == 0 || *count+by == 0
		*count += by
	}
	if s.Dst != nil && a.isPointerParameter(s.Dst) {
		add(&a.countsOf(s.Dst.Var).assigned)
	}
	if Renews(s) {
		add(&a.renewals)
	}
	s.Walk(func(e *ir.Expr) {
		if isIntricate(e) {
			add(&a.intricate)
		}
		switch {
		case e.Op == ir.OpAddr:
			if v := outermost(e.Args[0]).Var; v != nil {
				add(&a.countsOf(v).addressed)
			}
		case e.Op == ir.OpIndex && a.isPointerParameter(e.Args[0]):
			add(&a.countsOf(e.Args[0].Var).subscripted)
		}
	})
	if a.flow != nil && by > 0 {
		a.flow.grew = false
		a.flow.add(s)
		changed = changed || a.flow.grew
	}
	return changed
}

func (a *Aliases) isPointerParameter(e *ir.Expr) bool {
	return e.Op == ir.OpVar && isPointer(e) && int(e.Var.ID) < len(a.fn.Params)
}

func (a *Aliases) countsOf(v *ir.Var) *counts {
	a.counts = append(a.counts, make([]counts, max(0, int(v.ID)+1-len(a.counts)))...)
	return &a.counts[v.ID]
}

// Addressed reports whether the address of v, or of a part of it, occurs in the function.
func (a *Aliases) Addressed(v *ir.Var) bool {
	return uint(v.ID) < uint(len(a.counts)) && a.counts[v.ID].addressed > 0
}

// Exposed reports whether a pointer or a callee may change v: it is addressed or global, and not const.
func (a *Aliases) Exposed(v *ir.Var) bool {
	if v.Global != nil {
		return !v.Global.Const
	}
	return a.Addressed(v)
}

// Globals returns the function's variables that are globals, but not those that only name a constant.
func (a *Aliases) Globals() []*ir.Var {
	for ; a.known < len(a.fn.Vars); a.known++ {
		if v := a.fn.Vars[a.known]; v.Global != nil && !v.Global.Named {
			a.globals = append(a.globals, v)
		}
	}
	return a.globals
}

// EachAliased visits the variables that a statement may access without naming them: the addressed locals and the
// globals. It returns the number of variables that it looked at.
func (a *Aliases) EachAliased(visit func(*ir.Var)) int {
	for id, count := range a.counts {
		if v := a.fn.Vars[id]; count.addressed > 0 && v.Global == nil {
			visit(v)
		}
	}
	for _, v := range a.Globals() {
		visit(v)
	}
	return len(a.counts) + len(a.globals)
}

// ActsAsArray reports whether v is a pointer parameter that the function uses as it would an array: v[i] occurs,
// and neither an assignment to v nor &v does.
func (a *Aliases) ActsAsArray(v *ir.Var) bool {
	if uint(v.ID) >= uint(len(a.counts)) {
		return false
	}
	count := a.counts[v.ID]
	return count.subscripted > 0 && count.assigned == 0 && count.addressed == 0
}

// Renews reports whether s makes a new object of its variable, so that pointers to the old one dangle.
func Renews(s ir.Stmt) bool { return s.Kind == ir.Declare && (s.Src.IsUnset() || isArray(s.Dst)) }

// MayDangle reports whether v may hold a pointer that a declaration in the function ends.
func (a *Aliases) MayDangle(v *ir.Var) bool {
	return a.renewals > 0 && len(a.counts) > 0 && holdsPointer(v.Type)
}

// endsPointerIn reports whether s may end the life of a variable that a pointer within v leads to. That pointer
// then no longer equals the variable's address.
func (a *Aliases) endsPointerIn(s ir.Stmt, v *ir.Var) bool {
	if !Renews(s) || !a.Addressed(s.Dst.Var) || !holdsPointer(v.Type) || v.Global != nil && v.Global.Const {
		return false
	}
	origins := foreign
	if v.Type.Kind == ir.Pointer {
		origins = a.pointers().of(v.Ref)
	}
	return a.pointers().mayReach(origins, s.Dst.Var, false)
}

// MayDef reports whether s may change v or a part of it. Ending the object that a pointer leads to changes it.
func (a *Aliases) MayDef(s ir.Stmt, v *ir.Var) bool {
	if s.Kind == ir.Declare && a.endsPointerIn(s, v) {
		return true
	}
	if v.Type.IsScalar() && !a.Exposed(v) {
		return Def(s) == v // the usual case, three times as fast: a scalar with no alias has no other writes
	}
	return anyChange(s, func(change Access) bool {
		return change.Var == v || change.Indirect() && a.mayReach(change, v, true)
	})
}

// Uses reports whether s may read v or a part of it.
func (a *Aliases) Uses(s ir.Stmt, v *ir.Var) bool {
	switch {
	case s.Kind == ir.Exit:
		return ExitUses(a.fn, v)
	case v.Global == nil && !a.Addressed(v):
		return Reads(s, v)
	}
	return anyOperand(s, func(read Access) bool {
		return read.Mode == Read && (read.Var == v || read.Indirect() && a.mayReach(read, v, false))
	})
}

// ExitUses reports whether what v holds at the end of f is part of the outcome: v is an array parameter, or a
// global that is not const.
func ExitUses(f *ir.Func, v *ir.Var) bool {
	if v.Global != nil {
		return !v.Global.Const
	}
	return v.Type.Kind == ir.Array && int(v.ID) < len(f.Params)
}

// ChangesCells reports whether s may change or free what some pointer leads to, or a global.
func (a *Aliases) ChangesCells(s ir.Stmt) bool {
	return anyChange(s, func(change Access) bool { return change.Indirect() || a.Exposed(change.Var) })
}

// Disturbs reports whether s may change what an access finds, or whether it faults. That holds whichever of the
// two runs first. An address is disturbed only by the end of its object.
func (a *Aliases) Disturbs(s ir.Stmt, x Access) bool {
	if x.Mode == Address {
		return a.mayEnd(s, x)
	}
	if x.Var != nil && (x.Ref.Op == ir.OpVar || s.Kind == ir.Declare || a.Plain()) {
		return a.MayDef(s, x.Var)
	}
	if Renews(s) && x.Form == Place && holdsPointer(x.Ref.Type) && a.Addressed(s.Dst.Var) {
		return true // the pointer that it finds may now dangle
	}
	return anyChange(s, func(change Access) bool { return a.mayOverlap(change, x, true) })
}

// mayEnd reports whether s may end the life of the object in which an address lies.
func (a *Aliases) mayEnd(s ir.Stmt, address Access) bool {
	if address.Var != nil {
		return Renews(s) && s.Dst.Var == address.Var
	}
	object := Target(address.Pointer(), Read)
	return anyChange(s, func(change Access) bool {
		return (change.Mode == Free || change.Form == Anything || Renews(s)) && a.mayOverlap(change, object, false)
	})
}

// MayRead reports whether s may read memory that an access covers. The exit reads all that outlives the function.
func (a *Aliases) MayRead(s ir.Stmt, x Access) bool {
	if s.Kind == ir.Exit {
		return x.Var == nil || ExitUses(a.fn, x.Var)
	}
	return anyOperand(s, func(read Access) bool { return read.Mode == Read && a.mayOverlap(read, x, false) })
}

// Transparent reports whether s can change neither the value of e nor whether e faults.
func (a *Aliases) Transparent(s ir.Stmt, e *ir.Expr) bool {
	return !anyOperand(ir.Stmt{Src: e}, func(operand Access) bool { return a.Disturbs(s, operand) })
}

// MayDefElements is [Aliases.MayDef] for a pointer that is taken for an array: s may change it, what it leads to, or
// the extents of its rows.
func (a *Aliases) MayDefElements(s ir.Stmt, pointer *ir.Var) bool {
	element := ir.Index(pointer.Ref, ir.IntConst(0))
	for element.Type.Kind == ir.Array {
		element = ir.Index(element, ir.IntConst(0))
	}
	return !a.Transparent(s, element)
}

// UsesElements is the same for [Aliases.Uses].
func (a *Aliases) UsesElements(s ir.Stmt, pointer *ir.Var) bool {
	return a.Uses(s, pointer) || a.MayRead(s, Target(pointer.Ref, Read))
}
