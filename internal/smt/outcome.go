package smt

import (
	"slices"

	"transcheck/ir"
)

// This file has what a proof of equivalence asks about whole states and about the memory of C.

// HasObjects reports whether the frame is from [NewObjectFrame].
func (f *Frame) HasObjects() bool { return f.layout != nil }

// InMemory reports whether v is an object or an exposed scalar, so that other names may change it.
func (f *Frame) InMemory(v *ir.Var) bool {
	return f.objectOf(v) != nil || v.Type.Kind != ir.Array && f.Exposed(v) != f.False
}

// Ghosts returns the variables that hold the parts of the state of v which the program cannot name: whether it is
// set, its bytes or those that it leads to, and how often it was declared.
func (f *Frame) Ghosts(v *ir.Var) []*ir.Var {
	if f.layout == nil {
		return nil
	}
	ghosts := slices.Clone(f.ghosts[f.ID(v)])
	if o := f.separateTarget(v); o != nil && !slices.Contains(ghosts, o.contents) {
		ghosts = append(ghosts, o.contents)
		if o.renewals != nil {
			ghosts = append(ghosts, o.renewals)
		}
	}
	return ghosts
}

func (f *Frame) separateTarget(v *ir.Var) *object {
	if f.layout == nil || !isPointer(v.Ref) {
		return nil
	}
	return f.separateAt(f.targetOf(v.Ref))
}

// HasFixedShape reports whether a local array has the same constant extents wherever it is used.
func (f *Frame) HasFixedShape(v *ir.Var) bool { return f.layout != nil && f.shapes[f.ID(v)] != nil }

// SetFlag returns the ghost that says whether v has a value, or nil if it always has one or is in memory.
func (f *Frame) SetFlag(v *ir.Var) *ir.Var {
	if f.layout == nil {
		return nil
	}
	return f.setFlags[f.ID(v)]
}

// LeadsToTarget says that a pointer variable is neither null nor dangling, if it can lead to only one object. For any
// other it returns nil.
func (s *State) LeadsToTarget(pointer *ir.Var) *Term {
	o := s.separateTarget(pointer)
	if o == nil {
		return nil
	}
	block, _ := s.Split(s.Get(pointer))
	return s.Eq(block, s.blockOf(o))
}

// Begin gives s the memory that a call starts with, in which the variables of both versions exist and are zero.
func (s *State) Begin(funcs ...*ir.Func) {
	start := s.State(Start)
	s.Parts = start.Parts
	for _, fn := range funcs {
		for _, v := range fn.Vars {
			if s.InMemory(v) {
				s.Zero(v)
			} else if flag := s.SetFlag(v); flag != nil {
				s.Set(flag, s.True)
			}
		}
	}
	for _, contents := range s.restrictedContents() {
		s.Set(contents, start.Get(contents))
	}
}

// restrictedContents returns the ghosts that hold the caller's memory.
func (f *Frame) restrictedContents() (ghosts []*ir.Var) {
	if f.layout == nil {
		return nil
	}
	for _, o := range f.restricted {
		if o != nil && o.contents != nil {
			ghosts = append(ghosts, o.contents)
		}
	}
	return ghosts
}

// Forget drops the variables of a callee that has returned, so that no later merge spends terms on them.
func (s *State) Forget(callee *ir.Func) {
	gone := map[*Term]bool{}
	for _, v := range callee.Vars {
		gone[s.ID(v)] = true
		for _, ghost := range s.ghosts[s.ID(v)] {
			gone[s.ID(ghost)] = true
		}
	}
	for at := range s.vars {
		if gone[at.id] {
			delete(s.vars, at)
		}
	}
}

// ClearResult gives the result the value that it has until a function returns one.
func (s *State) ClearResult(sig *ir.Signature) {
	s.Parts[Result] = s.Int(0)
	if s.layout != nil {
		s.Set(s.resultIsSet, s.Bool(!sig.ResultUnset))
		s.Set(s.structResult, s.zeros())
	}
}

// Returned gives the result that s holds, and says that there is one.
func (s *State) Returned(sig *ir.Signature) (value, isSet *Term) {
	isSet = s.True
	if sig.ResultUnset {
		isSet = s.Get(s.resultIsSet)
	}
	if sig.Result.Kind == ir.Struct {
		return s.Get(s.structResult), isSet
	}
	zero := s.Int(0)
	return s.Load(sig.Result, s.Store(s.Fun("results", Cells), zero, s.Parts[Result]), zero), isSet
}

// ResultRefines says that the new version has returned what the original has, as far as that is set.
func ResultRefines(states [2]*State, sigs [2]*ir.Signature) *Term {
	s := states[0]
	was, wasSet := s.Returned(sigs[0])
	is, isSet := states[1].Returned(sigs[1])
	same := s.Eq(was, is)
	if of := sigs[0].Result; of.Kind == ir.Struct {
		_, offset := s.witness()
		same = s.And(s.Bool(of.Identical(sigs[1].Result)), s.refines(s.Select(was, offset), s.Select(is, offset)))
	}
	return s.Implies(wasSet, s.And(isSet, same))
}

// MemoryRefines says that the caller can do with the objects that the new version leaves all that it can with the
// original's, and finds the same. The locals are gone. It is for a goal, and not for a premise.
func MemoryRefines(old, newer *State) *Term {
	block, offset := old.witness()
	refines := func(was, is *Term) *Term {
		if was == is {
			return old.True
		}
		return old.refines(old.Select(was, offset), old.Select(is, offset))
	}
	outlives := old.Le(old.Int(-int64(len(old.restricted))), block)
	same := old.Implies(outlives, old.And(
		old.Eq(old.Select(old.Parts[Sizes], block), old.Select(newer.Parts[Sizes], block)),
		refines(old.Select(old.Parts[Heap], block), old.Select(newer.Parts[Heap], block))))
	for _, contents := range old.restrictedContents() {
		same = old.And(same, refines(old.Get(contents), newer.Get(contents)))
	}
	return old.And(same, old.Eq(old.Parts[Next], newer.Parts[Next]), old.Eq(old.Parts[Events], newer.Parts[Events]))
}

// OuterHeap returns the heap without the variables of some functions.
func (s *State) OuterHeap(funcs ...*ir.Func) *Term {
	heap := s.Parts[Heap]
	for _, fn := range funcs {
		for _, v := range fn.Vars {
			if o := s.objectOf(v); o.isLocal() && o.contents == nil {
				heap = s.Store(heap, s.blockOf(o), s.Fun("gone", Cells))
			} else if o == nil && s.InMemory(v) {
				heap = s.Store(heap, s.Block(v), s.Fun("gone", Cells))
			}
		}
	}
	return heap
}

// IsPlain reports whether a place is a variable outside memory, or an element of one.
func (f *Frame) IsPlain(place *ir.Expr) bool {
	root := place.Root()
	return root != nil && f.objectOf(root) == nil
}

// MayAssign says that a store to a place would not fault.
func (s *State) MayAssign(place *ir.Expr) *Term {
	at, ok := s.locate(place, false)
	return s.And(ok, s.mayAccess(at, place.Type, true))
}

// SameBut says that the memory which holds a scalar place of s is the same in another state, but for that place.
func (s *State) SameBut(place *ir.Expr, other *State) *Term {
	at, _ := s.locate(place, false)
	var rest [2]*Term
	for i, state := range [...]*State{s.Clone(), other.Clone()} {
		state.store(at, place.Type, s.Const(place.Type, 0))
		rest[i] = state.Parts[Heap]
		if at.object != nil && at.object.contents != nil {
			rest[i] = state.cellsAt(at)
		}
	}
	return s.Eq(rest[0], rest[1])
}

// AddressOf returns the pointer to a place, whether or not the place exists.
func (s *State) AddressOf(place *ir.Expr) *Term {
	at, _ := s.locate(place, false)
	return s.pair(at.block, at.offset)
}

// AreSeparate reports whether one of two pointers leads to a separate object, and the other does not lead there.
func (f *Frame) AreSeparate(p, q *ir.Expr) bool {
	return f.separateAt(f.targetOf(p)) != f.separateAt(f.targetOf(q))
}

// Peek returns the scalar that lies so many bytes from where a pointer leads.
func (s *State) Peek(pointer *ir.Expr, offset int64, of *ir.Type) *Term {
	p, _ := s.Eval(pointer)
	at := s.target(pointer, p)
	at.offset = s.Add(at.offset, s.Int(offset))
	value, _ := s.load(at, of)
	return value
}

// EachVar visits the variables that a statement names, those in the extents of what its pointers lead to included.
func EachVar(s ir.Stmt, visit func(*ir.Var)) {
	s.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpVar {
			visit(e.Var)
		}
		if !isPointer(e) || e.Op == ir.OpCall || e.Type.Elem == nil {
			return
		}
		for _, extent := range e.Type.Elem.Extents() {
			EachVar(ir.Stmt{Src: extent}, visit)
		}
	})
}
