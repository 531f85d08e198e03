package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// A rule may keep some of the program's data in storage of its own: a variable with the type of the element that it
// stands for, or a local array. C cannot say that the stack is full, so such an array must have a small, constant size.

// maxBufferBytes is the most that one array of a rule may take.
const maxBufferBytes = 256 << 10

// isInferred reports whether v is a variable that a rule made, and whose C type depends on the values that it is given.
func (f *function) isInferred(v *ir.Var) bool { return f.isNew(v) && !v.Type.IsBounded() }

// isCell reports whether e is an element of an array that a rule made.
func (f *function) isCell(e *ir.Expr) bool {
	return e.Op == ir.OpIndex && e.Args[0].Type.Kind == ir.Array && f.isNew(e.Args[0].Var)
}

// typeOfBuffer returns the type of an array that a rule made, or nil if C has no name for its elements.
func (f *function) typeOfBuffer(v *ir.Var) *tree.Type {
	t := f.typeOfCells(v)
	if t == nil {
		return nil
	}
	for _, extent := range slices.Backward(v.Type.Extents()) {
		t = &tree.Type{Kind: tree.ArrayType, Elem: t, Count: -1}
		if extent != nil && extent.Op == ir.OpConst && extent.Int() > 0 {
			t.Count = extent.Int()
		}
	}
	if size, known := t.Size(); !known || size > maxBufferBytes {
		f.refuseAt(f.definitions[v][0], "the rewrite needs the array %s, which might overflow the stack; "+
			"its size must be a constant of at most %d KB", v.Name, maxBufferBytes>>10)
	}
	return t
}

// typeOfCells returns the type of such an array's elements. Pointers have that of the first one stored, with its `const`.
func (f *function) typeOfCells(v *ir.Var) *tree.Type {
	element := v.Type.Element()
	if element.Kind != ir.Pointer {
		return f.typeLike(element)
	}
	for n := range f.now.All() {
		if n.Kind == ir.Assign && f.isCell(n.Dst) && n.Dst.Root() == v && n.Src.Op != ir.OpConst {
			if t := f.typeOf(n.Src); t != nil {
				return t.Decayed().Unqualified()
			}
		}
	}
	return f.typeLike(element)
}
