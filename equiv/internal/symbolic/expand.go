package symbolic

import (
	"fmt"

	"transcheck/ir"
	"transcheck/ir/libc"
)

// WithLoopsForCalls returns a copy of the new version that has a loop for each memset to zero and each memcpy, or nil
// if there is no such call. A proof can then relate that loop to one of the original.
//
// The new version is correct for the copy. The loop stores the same bytes as the call, and faults wherever the call
// does: it also needs whole elements, and leaves them with a class. A memcpy is taken only between separate objects,
// where the proof that the loop breaks no promise also shows that the two runs of bytes do not overlap.
func (s *Setting) WithLoopsForCalls() *ir.Func {
	var made *ir.Func
	for n := range s.Funcs[New].All() {
		elem := s.elementOf(n.Stmt)
		if elem == nil {
			continue
		}
		if made == nil {
			made = s.Funcs[New].Clone()
		}
		s.expandCall(made, made.Nodes[n.ID], elem)
	}
	return made
}

// elementOf returns the scalar type of which a call fills or copies an array, or nil if it is no such call.
func (s *Setting) elementOf(stmt ir.Stmt) *ir.Type {
	if stmt.Kind != ir.Call || stmt.Dst != nil || !stmt.Src.Callee.Library {
		return nil
	}
	args := stmt.Src.Args
	switch libc.Lookup(stmt.Src.Callee.Name).Name {
	case "memset":
		if args[1].Op != ir.OpConst || args[1].Bits != 0 {
			return nil
		}
	case "memcpy", "memmove":
		if !s.AreSeparate(args[0], args[1]) {
			return nil
		}
	default:
		return nil
	}
	to := args[0]
	for to.Op == ir.OpConvert {
		to = to.Args[0]
	}
	if to.Type.Elem == nil || !to.Type.Elem.Element().IsScalar() {
		return nil
	}
	return to.Type.Elem.Element()
}

// expandCall replaces a call by
//
//	the call, on no bytes
//	rest := within(int(length) % size, 0, 0)
//	count := int(length) / size
//	for k := 0 to count - 1 { to[k] := 0, or from[k] }
func (s *Setting) expandCall(f *ir.Func, call *ir.Node, elem *ir.Type) {
	var setUp []ir.Stmt
	hold := func(name string, value *ir.Expr) *ir.Expr {
		v := f.AddVar(fmt.Sprintf("%s@%d", name, call.ID), value.Type).Ref
		setUp = append(setUp, ir.Stmt{Kind: ir.Assign, Dst: v, Src: value})
		return v
	}
	pointerAt := func(name string, pointer *ir.Expr) *ir.Expr {
		for pointer.Op == ir.OpConvert {
			pointer = pointer.Args[0]
		}
		if !pointer.Type.Identical(ir.PointerTo(elem)) {
			pointer = ir.Convert(ir.PointerTo(elem), pointer)
		} else if pointer.Op == ir.OpVar && !s.InMemory(pointer.Var) {
			return pointer
		}
		return hold(name, pointer)
	}
	args, zero := call.Src.Args, ir.IntConst(0)
	bytes, _ := elem.Size()
	length, size := args[2], ir.IntConst(bytes)
	if length.Type.Kind != ir.U64 {
		length = ir.Convert(ir.Basic(ir.U64), length)
	}
	length = ir.Convert(ir.IntType, length)
	hold("rest", &ir.Expr{Op: ir.OpWithin, Type: ir.IntType, Args: []*ir.Expr{ir.Binary(ir.OpRem, length, size), zero, zero}})
	count, to := hold("count", ir.Binary(ir.OpDiv, length, size)), pointerAt("to", args[0])
	k, value := hold("k", zero), &ir.Expr{Op: ir.OpConst, Type: elem.Unbounded()}
	if args[1].Type.Kind == ir.Pointer {
		value = ir.Index(pointerAt("from", args[1]), k)
	}
	empty := *call.Src
	empty.Args = []*ir.Expr{args[0], args[1], {Op: ir.OpConst, Type: args[2].Type.Unbounded()}}
	call.Src = &empty

	after, last := call.Succ[0], call
	add := func(stmt ir.Stmt) *ir.Node {
		n := f.Insert(stmt, call, last)
		f.SetSucc(last, 0, n)
		last = n
		return n
	}
	for _, stmt := range setUp {
		add(stmt)
	}
	test := add(ir.Stmt{Kind: ir.Cond, Src: ir.Binary(ir.OpLt, k, count)})
	add(ir.Stmt{Kind: ir.Assign, Dst: ir.Index(to, k), Src: value})
	add(ir.Stmt{Kind: ir.Assign, Dst: k, Src: ir.Binary(ir.OpAdd, k, ir.IntConst(1))})
	f.SetSucc(last, 0, test)
	f.SetSucc(test, 1, after)
}
