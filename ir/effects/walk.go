package effects

import (
	"transcheck/ir"
	"transcheck/ir/libc"
)

// A walker yields the accesses of a statement. Its methods return false as soon as yield does.
type walker struct {
	yield      func(Access) bool
	withGuards bool
}

// A condition says when an expression is evaluated. The zero value means always.
type condition struct {
	possible bool
	guard    *Guard
}

func (w *walker) statement(s ir.Stmt) bool { return w.operands(s) && w.changes(s) }

// operands yields what s reads, and the addresses that it takes.
func (w *walker) operands(s ir.Stmt) bool {
	if s.Src != nil && !w.value(s.Src, condition{}) {
		return false
	}
	if s.Dst != nil && s.Dst.Op != ir.OpVar && !w.find(s.Dst, condition{}) {
		return false
	}
	return s.Kind != ir.Call || w.calleeReads(s.Src)
}

// changes yields what s writes and frees.
func (w *walker) changes(s ir.Stmt) bool {
	switch {
	case s.Kind == ir.Free:
		return w.yield(Access{Ref: s.Src, Mode: Free, Form: Block})
	case s.Kind == ir.Call && !w.calleeChanges(s.Src):
		return false
	}
	return s.Dst == nil || w.yield(Access{Ref: s.Dst, Var: outermost(s.Dst).Var, Mode: Write})
}

// Library returns what is known of the function that a call runs, or nil if it is not the C library's.
func Library(call *ir.Expr) *libc.Function {
	if call.Callee == nil || !call.Callee.Library {
		return nil
	}
	return libc.Lookup(call.Callee.Name)
}

func (w *walker) calleeReads(call *ir.Expr) bool {
	known := Library(call)
	if known == nil || known.Result == libc.Never { // what is left in memory at the end is part of the outcome
		return w.yield(Access{Ref: call, Mode: Read, Form: Anything, Possible: true})
	}
	for i, arg := range call.Args {
		use := known.Use(i)
		reads := use == libc.Reads || use == libc.Updates || use == libc.Frees && known.Result == libc.NewObject
		if reads && isPointer(arg) && !w.yield(Target(arg, Read)) {
			return false
		}
	}
	return true
}

func (w *walker) calleeChanges(call *ir.Expr) bool {
	known := Library(call)
	for i, arg := range call.Args {
		var change Access
		switch {
		case arg.Op == ir.OpVar && isArray(arg):
			change = Access{Ref: arg, Var: arg.Var, Mode: Write, Possible: true}
		case known == nil:
			continue
		case known.Use(i) == libc.Writes, known.Use(i) == libc.Updates:
			change = Target(arg, Write)
		case known.Use(i) == libc.Frees:
			change = Target(arg, Free)
		default:
			continue
		}
		if !w.yield(change) {
			return false
		}
	}
	if known == nil {
		return w.yield(Access{Ref: call, Mode: Write, Form: Anything, Possible: true})
	}
	return !known.SetsErrno || w.yield(Access{Ref: call, Mode: Write, Form: Errno, Possible: true})
}

// value yields the accesses that evaluating e makes.
func (w *walker) value(e *ir.Expr, when condition) bool {
	switch e.Op {
	case ir.OpConst:
		return true
	case ir.OpVar:
		return w.yield(Access{Ref: e, Var: e.Var, Possible: when.possible || isArray(e), Guard: when.guard})
	case ir.OpIndex, ir.OpMember, ir.OpDeref:
		return w.place(e, Read, when)
	case ir.OpAddr:
		return w.place(e.Args[0], Address, when)
	case ir.OpAnd, ir.OpOr:
		return w.value(e.Args[0], when) && w.rightOperand(e, when)
	case ir.OpAdd, ir.OpSub:
		left := e.Args[0]
		return w.value(left, when) && w.value(e.Args[1], when) && (!isPointer(left) || w.extents(left.Type.Elem, when))
	}
	return w.values(e.Args, when)
}

func (w *walker) values(list []*ir.Expr, when condition) bool {
	for _, e := range list {
		if !w.value(e, when) {
			return false
		}
	}
	return true
}

// rightOperand walks that of an && or an ||.
func (w *walker) rightOperand(e *ir.Expr, when condition) bool {
	right := condition{possible: true}
	if w.withGuards {
		right.guard = &Guard{Test: e.Args[0], Holds: e.Op == ir.OpAnd, Outer: when.guard}
	}
	return w.value(e.Args[1], right)
}

// place yields the accesses that find the place e, and then the access to it.
func (w *walker) place(e *ir.Expr, mode Mode, when condition) bool {
	return w.find(e, when) &&
		w.yield(Access{Ref: e, Var: outermost(e).Var, Mode: mode, Possible: when.possible, Guard: when.guard})
}

// find yields the accesses that compute the address of a place.
func (w *walker) find(place *ir.Expr, when condition) bool {
	if place.Op == ir.OpVar {
		return true
	}
	base := place.Args[0]
	switch {
	case isPart(place):
		return w.find(base, when) && w.values(place.Args[1:], when)
	case isPointer(base):
		return w.values(place.Args, when) && w.extents(base.Type.Elem, when)
	}
	return w.values(place.Args, when)
}

// extents yields the reads in the extents of a type that a pointer leads to, which are evaluated at each use.
func (w *walker) extents(t *ir.Type, when condition) bool {
	for ; t != nil && t.Kind == ir.Array; t = t.Elem {
		if t.Extent != nil && !w.value(t.Extent, when) {
			return false
		}
	}
	return true
}
