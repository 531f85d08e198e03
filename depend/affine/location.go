package affine

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// The value of a pointer is a form with one symbol of a pointer type, its base, plus a number of bytes. So `r[j]`
// after `r := &a[i * m]` has the base of `a[k]`, and the two can be compared exactly.

// A Location is where a place lies, as a path from a base:
//
//	z[i].re                   base z, steps [i] .re
//	r[j], r = &a[i * m + 1]   base a, steps [i·m + 1 + j]
//	*p                        base p, steps [0]
//
// Two locations of one shape (see [Sharing.SameShape]) overlap just if their steps agree, as far as both go.
type Location struct {
	Steps []Step

	element *ir.Type // what the first step moves over, without its dimensions; nil if the steps cannot be compared
	rows    []Form   // those dimensions; an invalid form for one that is not known
	rest    Form     // the bytes from the base that are no whole number of first steps
}

// A Step selects an element or a member.
type Step struct {
	Index Form      // 0 for a member
	Field *ir.Field // or nil
	Type  *ir.Type  // of what it selects
	// Extent is that of the array in which it selects an element. It is nil for a step that moves a pointer.
	Extent *ir.Expr
}

// SameShape reports whether two locations with one base divide its memory alike in both instances.
func (s Sharing) SameShape(l, m *Location) bool {
	if l.element == nil || m.element == nil {
		return false
	}
	same := func(f, g Form) bool { return f.Equal(g) && s.Fixed(f) }
	sameElement := l.element == m.element || l.element.Kind == ir.Pointer && m.element.Kind == ir.Pointer
	return sameElement && same(l.rest, m.rest) && slices.EqualFunc(l.rows, m.rows, same)
}

// Locate returns where a place lies just before n runs.
func (v *Values) Locate(place *ir.Expr, n *ir.Node) *Location {
	l := &Location{}
	v.extend(l, place, n)
	return l
}

// extend appends the steps to a place.
func (v *Values) extend(l *Location, place *ir.Expr, n *ir.Node) {
	switch {
	case place.Op == ir.OpVar && place.Type.Kind == ir.Array:
		v.setShape(l, place.Type.Elem, n, place.Var)
	case place.Op == ir.OpVar:
		l.element, l.Steps = place.Type, []Step{{Type: place.Type}}
	case place.Op == ir.OpMember:
		v.extend(l, place.Args[0], n)
		l.Steps = append(l.Steps, Step{Field: place.Field, Type: place.Type})
	case place.Args[0].Type.Kind == ir.Array:
		v.extend(l, place.Args[0], n)
		v.addSubscripts(l, place.Args[0].Type, place.Args[1:], n)
	default:
		pointer := place.Args[0]
		l.Steps = make([]Step, 1, len(place.Args))
		v.setShape(l, pointer.Type.Elem, n, nil)
		_, offset := v.split(v.residue(pointer, n))
		first := l.moveBy(offset)
		if place.Op == ir.OpIndex {
			first = first.Plus(1, v.subscript(place.Args[1], n))
			v.addSubscripts(l, pointer.Type.Elem, place.Args[2:], n)
		}
		l.Steps[0] = Step{Index: first, Type: pointer.Type.Elem}
	}
}

func (v *Values) addSubscripts(l *Location, array *ir.Type, subscripts []*ir.Expr, n *ir.Node) {
	l.Steps = slices.Grow(l.Steps, len(subscripts))
	for _, e := range subscripts {
		if array.Extent == nil && len(l.Steps) > 0 { // it may run on into the next element
			l.element = nil
		}
		l.Steps = append(l.Steps, Step{Index: v.subscript(e, n), Type: array.Elem, Extent: array.Extent})
		array = array.Elem
	}
}

// setShape notes that the first step moves over values of the type t, which lie in the variable root if it is not nil.
func (v *Values) setShape(l *Location, t *ir.Type, n *ir.Node, root *ir.Var) {
	for ; t.Kind == ir.Array; t = t.Elem {
		l.rows = append(l.rows, v.extent(t, n, root))
	}
	l.element = t
}

// extent returns that of an array type. The extents of a variable were evaluated when it was declared, so only
// constant ones are known.
func (v *Values) extent(t *ir.Type, n *ir.Node, root *ir.Var) Form {
	if t.Extent == nil || root != nil && (v.changes.reshaped[root] || t.Extent.Any(isVarying)) {
		return invalid
	}
	return v.Of(t.Extent, n)
}

func isVarying(e *ir.Expr) bool {
	return e.Op.IsPlace() && (e.Op != ir.OpVar || e.Var.Constant() == nil)
}

// moveBy returns how many first steps lie in some bytes, and keeps the rest.
func (l *Location) moveBy(bytes Form) (steps Form) {
	l.rest = bytes
	size, _ := l.element.Size()
	stride := constant(size)
	for _, row := range l.rows {
		if !row.IsConst() {
			return Form{}
		}
		stride = stride.Times(row.Const)
	}
	if stride.Const <= 0 || !bytes.Valid() {
		return Form{}
	}
	steps = constant(linear.FloorDiv(bytes.Const, stride.Const))
	for _, t := range bytes.Terms {
		if t.Coef%stride.Const == 0 {
			steps = steps.Plus(t.Coef/stride.Const, t.Atom.Form())
		}
	}
	l.rest = bytes.Plus(-stride.Const, steps)
	return steps
}

// Base returns the symbol from which a pointer is an offset just before n runs, or nil for the null pointer.
// walks says that some loop around n steps the pointer.
func (v *Values) Base(pointer *ir.Expr, n *ir.Node) (base *Symbol, walks bool) {
	f := v.residue(pointer, n)
	base, _ = v.split(f)
	return base, base != pointerIn(f)
}

// Offset returns the bytes from its base at which a place lies just before n runs.
func (v *Values) Offset(place *ir.Expr, n *ir.Node) Form {
	_, offset := v.split(v.address(place, n))
	return offset
}

// split takes the value of a pointer apart. It follows a pointer that a loop steps back to where it started.
func (v *Values) split(pointer Form) (base *Symbol, offset Form) {
	for {
		base = pointerIn(pointer)
		if base == nil {
			return nil, pointer
		}
		offset = pointer.Minus(base.Form())
		v.resolve(base)
		if !base.isLinear() {
			return base, offset
		}
		moved := v.multiply(base.Source, v.counter(base.loop).Form(), base.increment)
		if !moved.Valid() {
			return base, offset
		}
		pointer = base.start.Plus(1, moved).Plus(1, offset)
	}
}

// pointerIn returns the one symbol of a pointer type in f, or nil.
func pointerIn(f Form) *Symbol {
	for _, t := range f.Terms {
		if t.Atom.typ != nil && t.Atom.typ.Kind == ir.Pointer {
			return t.Atom
		}
	}
	return nil
}

// AddressOf returns the symbol for &x.
func (v *Values) AddressOf(x *ir.Var) *Symbol {
	key := origin{kind: Address, v: x, loop: v.forest.Root}
	if s := v.byOrigin[key]; s != nil {
		return s
	}
	s := v.symbolFor(key, ir.Address(x.Ref))
	s.InCycle = false
	return s
}

// address returns the value of &place.
func (v *Values) address(place *ir.Expr, n *ir.Node) Form {
	switch place.Op {
	case ir.OpVar:
		return v.AddressOf(place.Var).Form()
	case ir.OpDeref:
		return v.residue(place.Args[0], n)
	case ir.OpMember:
		return v.moved(v.address(place.Args[0], n), constant(place.Field.Offset), place, n)
	}
	var start, bytes Form
	t := place.Args[0].Type
	if t.Kind == ir.Array {
		start = v.address(place.Args[0], n)
	} else {
		start = v.residue(place.Args[0], n)
	}
	for _, e := range place.Args[1:] {
		t = t.Elem
		bytes = bytes.Plus(1, v.inBytes(v.subscript(e, n), t, place, n))
	}
	return v.moved(start, bytes, place, n)
}

// pointerSum returns the value of e, which is p + k or p - k.
func (v *Values) pointerSum(e *ir.Expr, n *ir.Node) Form {
	bytes := v.inBytes(v.Of(e.Args[1], n), e.Type.Elem, e, n)
	if e.Op == ir.OpSub {
		bytes = bytes.Times(-1)
	}
	return v.moved(v.residue(e.Args[0], n), bytes, e, n)
}

// inBytes returns the size of count values of the type t, by which the expression e moves; or an invalid form.
func (v *Values) inBytes(count Form, t *ir.Type, e *ir.Expr, n *ir.Node) Form {
	if count.Equal(Form{}) {
		return count
	}
	for ; t != nil && t.Kind == ir.Array; t = t.Elem {
		extent := v.extent(t, n, e.Root())
		if !count.Valid() || !extent.Valid() {
			return invalid
		}
		count = v.multiply(e, count, extent)
	}
	if size := SizeOf(t); size.Valid() {
		return count.Times(size.Const)
	}
	return invalid
}

// SizeOf returns the bytes of a value, or an invalid form if they are no constant. t may be nil.
func SizeOf(t *ir.Type) Form {
	if t != nil {
		if size, known := t.Size(); known {
			return constant(size)
		}
	}
	return invalid
}

// moved returns start + bytes, the value or the address of e. Where that is no usable form, it keeps the base.
func (v *Values) moved(start, bytes Form, e *ir.Expr, n *ir.Node) Form {
	if sum := start.Plus(1, bytes); usable(sum) {
		return sum
	}
	offset := v.symbolFor(origin{kind: Unknown, node: n, loop: v.loopOf(n), expr: e}, nil)
	offset.Source, offset.inexact = e, e
	if base := pointerIn(start); base != nil {
		return base.Form().Plus(1, offset.Form())
	}
	return offset.Form()
}
