package effects

import (
	"math/bits"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// This file finds where the pointers of one function come from. It is Andersen's analysis (1994) for the pointer
// variables that have no alias, ignoring the order of statements. Pointers in memory are not told apart: each is
// foreign, and storing one or passing it to a function lets its origins escape.
//
// Statements are only ever added, so the facts stay true while a function is rewritten.

// An originKind is a way in which a function comes by a pointer.
type originKind uint8

const (
	declared   originKind = iota // the address of the variable
	allocated                    // new storage that is assigned to the variable
	passed                       // the value of the parameter at the entry
	restricted                   // a value that enters the function through the variable, which is restrict
)

type origin struct {
	kind originKind
	v    *ir.Var
}

// An originSet has a bit for each origin of a function. The origins past the last bit are each anyOrigin.
type originSet uint64

const (
	foreign   originSet = 1 // the pointer was loaded from memory or returned by a call
	anyOrigin           = ^originSet(0)
)

// A pointerFlow holds the origins of a function's pointer variables.
type pointerFlow struct {
	params  int
	origins []origin // by bit; the first stands for foreign
	bitOf   map[origin]originSet
	held    map[*ir.Var]originSet // by the assignments so far
	copies  map[*ir.Var][]*ir.Var // the variables that are assigned a pointer based on this one; nil for an escape
	escaped originSet
	grew    bool
}

func newPointerFlow(f *ir.Func) *pointerFlow {
	flow := &pointerFlow{
		params: len(f.Params), origins: make([]origin, 1),
		bitOf: map[origin]originSet{}, held: map[*ir.Var]originSet{}, copies: map[*ir.Var][]*ir.Var{},
	}
	for _, v := range f.Params {
		switch {
		case v.Type.Kind != ir.Pointer:
		case v.Restrict:
			flow.held[v] = flow.number(origin{restricted, v})
		default:
			flow.held[v] = flow.number(origin{passed, v})
		}
	}
	for _, v := range f.Vars {
		if v.Global != nil && v.Restrict {
			flow.held[v] = flow.number(origin{restricted, v})
			flow.assign(nil, v.Ref)
		}
	}
	for n := range f.All() {
		flow.add(n.Stmt)
	}
	return flow
}

// isTracked reports whether a pointer variable has origins of its own. Any other global is memory.
func isTracked(v *ir.Var) bool { return v.Global == nil || v.Restrict }

func (f *pointerFlow) number(o origin) originSet {
	if f.bitOf[o] == 0 {
		f.bitOf[o] = anyOrigin
		if len(f.origins) < 64 {
			f.bitOf[o] = 1 << len(f.origins)
			f.origins = append(f.origins, o)
		}
	}
	return f.bitOf[o]
}

// source returns what a pointer is computed from: a variable, &x for a whole variable x, or another expression.
func source(pointer *ir.Expr) (e *ir.Expr, addressOf *ir.Var) {
	for {
		switch pointer.Op {
		case ir.OpAdd, ir.OpSub, ir.OpConvert:
			pointer = pointer.Args[0]
		case ir.OpAddr:
			base := outermost(pointer.Args[0])
			if base.Op == ir.OpVar {
				return pointer, base.Var
			}
			pointer = base.Args[0]
		case ir.OpCall:
			if known := Library(pointer); known == nil || known.Result != libc.IntoFirst || len(pointer.Args) == 0 {
				return pointer, nil
			}
			pointer = pointer.Args[0]
		default:
			return pointer, nil
		}
	}
}

// of returns the origins of a pointer. The null pointer has none.
func (f *pointerFlow) of(pointer *ir.Expr) originSet {
	e, addressOf := source(pointer)
	switch {
	case addressOf != nil:
		if set := f.bitOf[origin{declared, addressOf}]; set != 0 {
			return set
		}
		return anyOrigin // the function does not contain the expression
	case e.Op == ir.OpConst, e.Op == ir.OpFunc:
		return 0
	case e.Op == ir.OpVar && isTracked(e.Var):
		if set := f.held[e.Var]; set != 0 {
			return set
		}
		return anyOrigin // nothing assigns it yet
	}
	return foreign
}

// add takes in a statement.
func (f *pointerFlow) add(s ir.Stmt) {
	s.Walk(func(e *ir.Expr) {
		switch {
		case e.Op == ir.OpAddr:
			f.addAddress(outermost(e.Args[0]).Var)
		case e.Op == ir.OpConvert && !isPointer(e):
			f.assign(nil, e.Args[0])
		}
	})
	if s.Kind == ir.Call && Library(s.Src) == nil {
		for _, arg := range s.Src.Args {
			f.assign(nil, arg)
		}
	}
	if s.Dst == nil || s.Src == nil || s.Kind == ir.Declare {
		return
	}
	target := s.Dst.Var
	if target != nil && !isTracked(target) {
		target = nil
	}
	f.assign(target, s.Src)
}

// addAddress takes in the address of v, which may be nil. A pointer variable is then memory like any other.
func (f *pointerFlow) addAddress(v *ir.Var) {
	if v == nil || f.bitOf[origin{declared, v}] != 0 {
		return
	}
	f.number(origin{declared, v})
	if v.Type.Kind == ir.Pointer {
		f.include(v, foreign)
		f.assign(nil, v.Ref)
	}
}

// assign takes in that a value goes to a variable, or with nil that it escapes.
func (f *pointerFlow) assign(target *ir.Var, value *ir.Expr) {
	if !isPointer(value) {
		return
	}
	e, _ := source(value)
	switch {
	case e.Op == ir.OpVar && isTracked(e.Var):
		f.copies[e.Var] = append(f.copies[e.Var], target)
		f.include(target, f.held[e.Var])
	case target != nil && allocates(e):
		f.include(target, f.number(origin{allocated, target}))
	case target != nil && target.Restrict && int(target.ID) >= f.params && f.of(e) == foreign:
		f.include(target, f.number(origin{restricted, target}))
	default:
		f.include(target, f.of(e))
	}
}

func allocates(e *ir.Expr) bool {
	if e.Op != ir.OpCall {
		return e.Op == ir.OpNew
	}
	known := Library(e)
	return known != nil && known.Result == libc.NewObject
}

// include adds origins to a variable and to its copies. Each set grows at most 64 times.
func (f *pointerFlow) include(target *ir.Var, set originSet) {
	for work := []*ir.Var{target}; len(work) > 0; {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case v == nil:
			f.grew = f.grew || set&^f.escaped != 0
			f.escaped |= set
		case set&^f.held[v] != 0:
			f.grew = f.grew || f.held[v] != 0 // with none, it was taken to have any
			f.held[v] |= set
			work = append(work, f.copies[v]...)
		}
	}
}

// any reports whether test holds of some origin in a set, foreign aside.
func (f *pointerFlow) any(set originSet, test func(origin, originSet) bool) bool {
	for set &^= foreign; set != 0; set &= set - 1 {
		if at := bits.TrailingZeros64(uint64(set)); at < len(f.origins) && test(f.origins[at], 1<<at) {
			return true
		}
	}
	return false
}

// isShared reports whether memory of an origin is within reach of a foreign pointer. With promises, it relies on
// what restrict promises.
func (f *pointerFlow) isShared(o origin, bit originSet, promises bool) bool {
	switch {
	case f.escaped&bit != 0:
		return true
	case o.kind == declared:
		return o.v.Global != nil
	case o.kind == restricted:
		return !promises || int(o.v.ID) >= f.params
	}
	return o.kind == passed
}

// mayMeet reports whether two pointers with these origins may lead to the same memory.
func (f *pointerFlow) mayMeet(x, y originSet, promises bool) bool {
	if x&y != 0 {
		return true
	}
	isShared := func(o origin, bit originSet) bool { return f.isShared(o, bit, promises) }
	if x&foreign != 0 && f.any(y, isShared) || y&foreign != 0 && f.any(x, isShared) {
		return true
	}
	return f.any(x, func(o origin, oBit originSet) bool {
		return f.any(y, func(p origin, pBit originSet) bool {
			return f.mayBe(o, p, pBit, promises) || f.mayBe(p, o, oBit, promises)
		})
	})
}

// mayBe reports whether a pointer that comes from outside by way of o may lead to memory of another origin.
func (f *pointerFlow) mayBe(o, other origin, otherBit originSet, promises bool) bool {
	switch {
	case o.kind == declared, o.kind == allocated, o.kind == restricted && promises && other.kind != allocated:
		return false
	case o.kind == restricted && int(o.v.ID) >= f.params: // it was loaded
		return f.isShared(other, otherBit, promises)
	case other.kind == declared:
		return other.v.Global != nil
	}
	return other.kind == passed || other.kind == restricted && !promises
}

// mayReach reports whether a pointer with these origins may lead into a variable.
func (f *pointerFlow) mayReach(set originSet, v *ir.Var, promises bool) bool {
	own := origin{declared, v}
	bit := f.bitOf[own]
	if set&bit != 0 || set&foreign != 0 && f.isShared(own, bit, promises) {
		return true
	}
	return f.any(set, func(o origin, _ originSet) bool { return f.mayBe(o, own, bit, promises) })
}

// isOwn reports whether a pointer leads only to the function's locals and to storage that this call has allocated.
func (f *pointerFlow) isOwn(set originSet) bool {
	return set&foreign == 0 && !f.any(set, func(o origin, _ originSet) bool {
		return o.kind != allocated && (o.kind != declared || o.v.Global != nil)
	})
}
