package effects

import (
	"iter"

	"transcheck/ir"
)

// This file is the only one that knows how statements and expressions name memory. A new kind of place, such as a
// member of a structure, is a case of locate and of Access.Path.

// A Mode says what an access does with its place.
type Mode uint8

// The modes.
const (
	Read Mode = iota
	Write
	Free    // releases the whole object that its pointer leads to
	Address // only takes the address
)

// An Access is one mention of a place in memory. A place is a base and a path. The base is the variable Var, or else
// what [Access.Pointer] leads to. A call also has accesses with no base: to whatever any pointer may reach.
type Access struct {
	// Ref is the place as it is written: x, a[i] or *p. For Free it is the pointer, and with no base the call.
	Ref  *ir.Expr
	Var  *ir.Var // nil if the access is indirect
	Mode Mode
	// Possible says that the statement can run without this access, or with only a part of it: it is left to a
	// callee, or stands to the right of && or ||.
	Possible bool
	Guard    *Guard // set only by GuardedAccesses
}

// A Guard is the left operand of an && or an ||, with the value that it must have for an access to happen.
type Guard struct {
	Test  *ir.Expr
	Holds bool
	Outer *Guard // a further condition, or nil
}

// Indirect reports whether the access goes through a pointer, the statement's own or a callee's.
func (a Access) Indirect() bool { return a.Var == nil }

// Pointer returns the pointer that the access follows, or nil.
func (a Access) Pointer() *ir.Expr {
	switch {
	case a.Mode == Free:
		return a.Ref
	case a.Ref.Op == ir.OpDeref:
		return a.Ref.Args[0]
	}
	return nil
}

// Path returns the subscripts that select a part of the base. It is empty if all of the base is meant.
func (a Access) Path() []*ir.Expr {
	if a.Mode != Free && a.Ref.Op == ir.OpIndex {
		return a.Ref.Args[1:]
	}
	return nil
}

// Overwrites reports whether the access surely replaces all of Var.
func (a Access) Overwrites() bool { return a.Mode == Write && !a.Possible && a.Ref.Op == ir.OpVar }

// EachVar visits Var, if there is one, and the variables that overlap it.
func (a Access) EachVar(visit func(*ir.Var)) {
	if a.Var == nil {
		return
	}
	visit(a.Var)
	for _, other := range a.Var.Overlaps {
		visit(other)
	}
}

// Accesses lists the accesses of s in the order in which they happen: the reads of its source, those that find its
// target, and then its writes. It does not allocate. For an expression e, pass ir.Stmt{Src: e}.
func Accesses(s ir.Stmt) iter.Seq[Access] {
	return func(yield func(Access) bool) {
		w := walker{yield: yield}
		w.statement(s)
	}
}

// GuardedAccesses is [Accesses] with each Guard filled in. It allocates one for each && and ||.
func GuardedAccesses(s ir.Stmt) iter.Seq[Access] {
	return func(yield func(Access) bool) {
		w := walker{yield: yield, withGuards: true}
		w.statement(s)
	}
}

// locate returns the variable in which the place e lies, nil if a pointer leads there, and the expressions that
// are evaluated to find it.
func locate(e *ir.Expr) (base *ir.Var, operands []*ir.Expr) {
	if e.Op == ir.OpIndex {
		return e.Args[0].Var, e.Args[1:]
	}
	return e.Var, e.Args
}

// A walker yields accesses. Its methods return false as soon as yield does.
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
	if s.Src != nil && !w.value(s.Src, condition{}) || !w.values(targetOperands(s), condition{}) {
		return false
	}
	return s.Kind != ir.Call || w.yield(Access{Ref: s.Src, Mode: Read, Possible: true})
}

// changes yields what s writes and frees.
func (w *walker) changes(s ir.Stmt) bool {
	switch s.Kind {
	case ir.Free:
		return w.yield(Access{Ref: s.Src, Mode: Free})
	case ir.Call:
		for _, arg := range s.Src.Args {
			if isArray(arg) && !w.yield(Access{Ref: arg, Var: arg.Var, Mode: Write, Possible: true}) {
				return false
			}
		}
		if !w.yield(Access{Ref: s.Src, Mode: Write, Possible: true}) {
			return false
		}
	}
	if s.Dst == nil {
		return true
	}
	base, _ := locate(s.Dst)
	return w.yield(Access{Ref: s.Dst, Var: base, Mode: Write})
}

// value yields the accesses that evaluating e makes.
func (w *walker) value(e *ir.Expr, when condition) bool {
	switch e.Op {
	case ir.OpConst:
		return true
	case ir.OpVar:
		return w.yield(Access{Ref: e, Var: e.Var, Mode: Read, Possible: when.possible || isArray(e), Guard: when.guard})
	case ir.OpIndex, ir.OpDeref:
		return w.place(e, Read, when)
	case ir.OpAddr:
		return w.place(e.Args[0], Address, when)
	case ir.OpAnd, ir.OpOr:
		right := condition{possible: true}
		if w.withGuards {
			right.guard = &Guard{Test: e.Args[0], Holds: e.Op == ir.OpAnd, Outer: when.guard}
		}
		return w.value(e.Args[0], when) && w.value(e.Args[1], right)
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

// place yields the accesses that find the place e, and then the access to it.
func (w *walker) place(e *ir.Expr, mode Mode, when condition) bool {
	base, operands := locate(e)
	return w.values(operands, when) &&
		w.yield(Access{Ref: e, Var: base, Mode: mode, Possible: when.possible, Guard: when.guard})
}

// isArray reports whether e is a whole array. A pattern's expressions may have no type.
func isArray(e *ir.Expr) bool { return e.Type != nil && e.Type.Kind == ir.Array }
