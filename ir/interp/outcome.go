package interp

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/words"
	"transcheck/ir"
)

// FirstChange names the first part in which two runs that are OK on one input end up otherwise, and says what it is
// in each. It returns "" if the new run's outcome will do for the old one's. The outcome is how the run ends, its
// result, its arrays, the cells of the input, the globals that both programs have, and all that these reach, up to
// renaming. What the old run leaves unset may be anything in the new.
func FirstChange(old, now *Result) (what, was, is string) {
	return (&comparison{old: old, now: now}).firstChange()
}

// FirstVisibleChange is like [FirstChange], but leaves out the globals that only their own file can name, unless the
// rest of the outcome leads to them.
func FirstVisibleChange(old, now *Result) (what, was, is string) {
	return (&comparison{old: old, now: now, hidesStatics: true}).firstChange()
}

func (c *comparison) hides(name string) bool {
	g, _ := c.old.memory.global(name)
	return c.hidesStatics && g != nil && g.Linkage == ir.Internal
}

func (c *comparison) firstChange() (what, was, is string) {
	old, now := c.old, c.now
	if was, is = old.ending(), now.ending(); old.Ending != Returned || now.Ending != Returned {
		if was == is {
			return "", "", ""
		}
		return "the ending", was, is
	}
	for k, p := range old.memory.cells {
		if !c.hides(old.memory.input.Cells[k].Global) {
			c.samePointer(p, now.memory.cells[k])
		}
	}
	if c.sameResult() && c.sameArrays() && c.samePending() && c.sameGlobals() {
		return "", "", ""
	}
	return c.what, c.was, c.is
}

// ending takes returning from main for an exit.
func (r *Result) ending() string {
	switch t := r.Value.Type; {
	case r.Ending == Aborted:
		return "it aborts"
	case r.Ending == Exited:
		return fmt.Sprintf("it exits with status %d", r.ExitStatus)
	case r.memory.input.Func.Name == "main" && t != nil && t.IsInteger():
		return fmt.Sprintf("it exits with status %d", r.Value.Bits&0xff)
	}
	return "it returns"
}

// A comparison pairs the objects of two runs, as pointers lead to them.
type comparison struct {
	old, now      *Result
	hidesStatics  bool
	partners      [2]map[uint64]uint64 // by origin: of old objects, and of new ones
	pending       []uint64             // old objects whose bytes are yet to be compared
	what, was, is string
}

func (c *comparison) differ(what, was, is string) bool {
	c.what, c.was, c.is = what, was, is
	return false
}

func (c *comparison) sameResult() bool {
	old, now := c.old.Value, c.now.Value
	switch {
	case old.Type == nil || c.old.ResultUnset:
		return true
	case c.now.ResultUnset || now.Type == nil:
		return c.differ("the result", c.old.show(c.old.raw(old)), "unset")
	}
	return c.sameValue(c.old.raw(old), c.now.raw(now), func() string { return "the result" })
}

// raw returns a value of the outcome as the run had it.
func (r *Result) raw(v Value) Value {
	if v.Type.Kind == ir.Pointer || v.Type.Kind == ir.Struct {
		v.Bits = r.original(v.Bits)
	}
	return v
}

func (c *comparison) sameValue(old, now Value, name func() string) bool {
	if isPointer := old.Type.Kind == ir.Pointer || old.Type.Kind == ir.Struct; isPointer && c.samePointer(old.Bits, now.Bits) ||
		!isPointer && old.Same(now) {
		return true
	}
	return c.differ(name(), c.old.show(old), c.now.show(now))
}

func (c *comparison) sameArrays() bool {
	for i, array := range c.old.Arrays {
		param, other := c.old.memory.input.Func.Params[i], c.now.Arrays[i]
		if !slices.Equal(array.Extents, other.Extents) {
			return c.differ("the shape of "+param.Name, fmt.Sprint(array.Extents), fmt.Sprint(other.Extents))
		}
		t := param.Type.Element()
		for at, bits := range array.Elements {
			if bits == other.Elements[at] && t.Kind != ir.Pointer {
				continue
			}
			name := func() string { return param.Name + subscripts(array.Extents, at) }
			if !c.sameValue(c.old.raw(Value{t, bits}), c.now.raw(Value{t, other.Elements[at]}), name) {
				return false
			}
		}
	}
	return true
}

// sameGlobals compares those that one of the runs has come to.
func (c *comparison) sameGlobals() bool {
	old, now := &c.old.memory, &c.now.memory
	for _, g := range old.prog.Globals {
		_, p := old.global(g.Var.Name)
		other, q := now.global(g.Var.Name)
		if g.Const || other == nil || c.hides(g.Var.Name) || old.objects[slotOf(p)] == nothing && now.objects[slotOf(q)] == nothing {
			continue
		}
		c.samePointer(p, q)
		if !c.samePending() {
			return false
		}
	}
	return true
}

// samePointer reports whether two pointers can stand for each other, and from then on pairs their objects.
func (c *comparison) samePointer(p, q uint64) bool {
	old, now := &c.old.memory, &c.now.memory
	if s, t := old.symbolAt(p), now.symbolAt(q); s != nil || t != nil {
		return s != nil && t != nil && s.name == t.name
	}
	if p == 0 || q == 0 || offsetOf(p) != offsetOf(q) {
		return p == 0 && q == 0
	}
	p, q = originOf(p), originOf(q)
	a, b := old.objectOf(p), now.objectOf(q)
	if c.partners[0][p] != 0 || c.partners[1][q] != 0 {
		return c.partners[0][p] == q
	}
	if a != nil && b != nil && a.name != b.name && (isShared(a, now) || isShared(b, old)) {
		return false
	}
	if c.partners[0] == nil {
		c.partners = [2]map[uint64]uint64{{}, {}}
	}
	c.partners[0][p] = q
	c.partners[1][q] = p
	c.pending = append(c.pending, p)
	return true
}

// isShared reports whether o is a global that the other program knows by the same name.
func isShared(o *object, other *memory) bool {
	g, _ := other.global(o.name)
	return o.global != nil && g != nil && !o.readOnly
}

func (c *comparison) samePending() bool {
	for ; len(c.pending) > 0; c.pending = c.pending[1:] {
		p := c.pending[0]
		a, b := c.old.memory.objectOf(p), c.now.memory.objectOf(c.partners[0][p])
		switch {
		case a == nil && b == nil:
		case a != nil && b != nil && (a.global == nil) != (b.global == nil) && a.name == b.name: // one program lacks it
		case a == nil || b == nil || a.heap != b.heap || a.end != b.end && a.global == nil:
			return c.differ(c.old.nameAt(p, nil), c.old.describe(a), c.now.describe(b))
		case !c.sameBytes(a, b):
			return false
		}
	}
	return true
}

// sameBytes compares two objects where either has a window, and at one place on each side of that.
func (c *comparison) sameBytes(a, b *object) bool {
	const flags = (tagUnset | tagPointer) * eachByte
	elem := c.old.elementOf(a)
	from, to := a.window()
	otherFrom, otherTo := b.window()
	if from == to {
		from, to = otherFrom, otherTo
	} else if otherFrom == otherTo {
		otherFrom, otherTo = from, to
	}
	unit := sizeOf(elem)
	end := min(max(to, otherTo)+unit, a.end, b.end)
	for at := max(roundDown(min(from, otherFrom), 8*unit)-8*unit, 0); at < end; {
		x, tags := a.peek(at, 8)
		y, otherTags := b.peek(at, 8)
		if at%8 == 0 && x == y && (tags|otherTags)&flags == 0 {
			at += 8
			continue
		}
		t := typeAt(a, b, elem, at, end)
		isPadding := (tags&classMask == 0 || tags&classMask == paddingByte) && c.old.memory.isPadding(elem, at)
		if !isPadding && !c.sameScalar(a, b, at, t) {
			return false
		}
		at += sizeOf(t)
	}
	return true
}

func (c *comparison) sameScalar(a, b *object, at int64, t *ir.Type) bool {
	x, tags := a.peek(at, sizeOf(t))
	y, otherTags := b.peek(at, sizeOf(t))
	old, now := Value{t, decode(t, x)}, Value{t, decode(t, y)}
	name := func() string { return c.old.nameAt(a.origin+uint64(at), t) }
	switch {
	case tags&tagUnset != 0:
		return true
	case otherTags&(tagUnset*eachByte) != 0:
		return c.differ(name(), c.old.show(old), "unset")
	}
	return c.sameValue(old, now, name)
}

// typeAt returns the type as which two objects are compared at an offset: that of the last store, or else that
// which the elements have there, or else a byte.
func typeAt(a, b *object, elem *ir.Type, at, end int64) *ir.Type {
	_, tags := a.peek(at, 8)
	_, otherTags := b.peek(at, 8)
	class := ir.Class(tags & classMask)
	if tags&tagPointer != 0 {
		class = ir.Pointers
	}
	t := elem.ScalarAt(at % sizeOf(elem))
	if class == ir.Bytes && (t == nil || a.elem == nil && sizeOf(t) == 1) {
		class = ir.Class(otherTags & classMask)
	}
	if class != ir.Bytes && int(class) < len(classTypes) && (t == nil || t.Class() != class) {
		t = classTypes[class]
	}
	if t == nil || at%sizeOf(t) != 0 || at+sizeOf(t) > end || tags&repeat(tagUnset, sizeOf(t)) != 0 {
		return classTypes[ir.Bytes]
	}
	return t
}

// elementOf returns the type of an object's elements, or else that of the first pointer to it.
func (r *Result) elementOf(o *object) *ir.Type {
	if k, known := r.numbers[o.origin]; known && o.elem == nil {
		return r.Cells[k].Type
	}
	return CellType(o.elem)
}

func (r *Result) describe(o *object) string {
	if o == nil {
		return "it is gone"
	}
	if o.elem == nil {
		return "it is live, with " + words.Count(int(o.end), "byte")
	}
	return "it is live, with " + words.Count(int(o.end/sizeOf(o.elem)), "value")
}

// show describes a value as the run had it.
func (r *Result) show(v Value) string {
	if v.Type.Kind != ir.Pointer || v.Bits == 0 {
		return v.String()
	}
	if s := r.memory.symbolAt(v.Bits); s != nil {
		return "a pointer to " + s.name
	}
	name, unit := r.cellName(v.Bits), sizeOf(CellType(v.Type.Elem))
	return strings.TrimSuffix(fmt.Sprintf("a pointer to %s + %d", name, offsetOf(v.Bits)/unit), " + 0")
}

// cellName names the object of a pointer as the JSON does.
func (r *Result) cellName(p uint64) string {
	if o := r.memory.objectOf(p); o != nil && o.name != "" {
		return o.name
	}
	if k, known := r.numbers[originOf(p)]; known {
		return fmt.Sprintf("cell %d", newEncoder(r.Cells).numbers[k])
	}
	return "allocated storage"
}

// nameAt names the scalar of type t that p leads to, or with nil its whole object. It prefers a parameter's name.
func (r *Result) nameAt(p uint64, t *ir.Type) string {
	in, o, elem := r.memory.input, r.memory.objectOf(p), CellType(nil)
	if o != nil {
		elem = r.elementOf(o)
		if o.global != nil && t != nil {
			return o.name + pathTo(o.global.Var.Type, offsetOf(p))
		}
	}
	index, within := offsetOf(p)/sizeOf(elem), pathTo(elem, offsetOf(p)%sizeOf(elem))
	for i, v := range in.Func.Params {
		if v.Type.Kind != ir.Pointer || !sameObject(r.original(in.Args[i].Bits), p) {
			continue
		}
		switch first := offsetOf(in.Args[i].Bits) / sizeOf(elem); {
		case t != nil && (within != "" || r.memory.subscriptsPointers()):
			return fmt.Sprintf("%s[%d]%s", v.Name, index-first, within)
		case first != 0:
		case index == 0:
			return "*" + v.Name
		default:
			return fmt.Sprintf("*(%s + %d)", v.Name, index)
		}
	}
	return strings.TrimPrefix(fmt.Sprintf("value %d of %s%s", index, r.cellName(p), within), "value 0 of ")
}

// pathTo returns the subscripts and members that lead to an offset within a value.
func pathTo(t *ir.Type, offset int64) string {
	switch t.Kind {
	case ir.Array:
		each := max(sizeOf(t.Elem), 1)
		return fmt.Sprintf("[%d]%s", offset/each, pathTo(t.Elem, offset%each))
	case ir.Struct:
		for _, f := range slices.Backward(t.Fields) {
			if f.Offset <= offset {
				return "." + f.Name + pathTo(f.Type, offset-f.Offset)
			}
		}
	}
	return ""
}

func subscripts(extents []int, offset int) (text string) {
	for _, extent := range slices.Backward(extents) {
		text, offset = fmt.Sprintf("[%d]%s", offset%extent, text), offset/extent
	}
	return text
}
