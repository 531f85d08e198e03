package ir

import "slices"

// This file builds places and pointers from operands that are known to suit them.

// Index returns base[s1][s2]…, for an array place or a pointer. The subscripts of nested arrays share one OpIndex,
// and each pointer that is followed starts another.
func Index(base *Expr, subscripts ...*Expr) *Expr {
	for _, subscript := range subscripts {
		args := []*Expr{base, subscript}
		if base.Op == OpIndex && base.Type.Kind == Array {
			args = append(slices.Clip(base.Args), subscript)
		}
		base = &Expr{Op: OpIndex, Type: base.Type.Elem, Args: args}
	}
	return base
}

// Deref returns *pointer.
func Deref(pointer *Expr) *Expr {
	return &Expr{Op: OpDeref, Type: pointer.Type.Elem, Args: []*Expr{pointer}}
}

// Member returns a member of a structure, which is a place.
func Member(structure *Expr, field *Field) *Expr {
	return &Expr{Op: OpMember, Type: field.Type, Args: []*Expr{structure}, Field: field}
}

// Address returns &place.
func Address(place *Expr) *Expr {
	return &Expr{Op: OpAddr, Type: PointerTo(place.Type), Args: []*Expr{place}}
}

// FuncAddress returns the pointer to a function.
func FuncAddress(f *Signature) *Expr { return &Expr{Op: OpFunc, Type: VoidPointer, Callee: f} }

// Root returns the variable in which a place lies, or nil if a pointer leads there.
func (e *Expr) Root() *Var {
	for e.Op == OpMember || e.Op == OpIndex && e.Args[0].Type.Kind == Array {
		e = e.Args[0]
	}
	if e.Op != OpVar {
		return nil
	}
	return e.Var
}

// Declaration returns `var v: T`, or with unset `var v: T unset`. An array takes the extents of its type.
func Declaration(v *Var, unset bool) Stmt {
	shape := &Expr{Op: OpShape, Type: v.Type, Args: v.Type.Extents()}
	if unset {
		shape.Bits = 1
	}
	return Stmt{Kind: Declare, Dst: v.Ref, Src: shape}
}

// IsUnset reports whether e is the Src of `var v: T unset`, which makes a new object without a value.
func (e *Expr) IsUnset() bool { return e.Op == OpShape && e.Bits != 0 }
