package depend

import (
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

// A locator finds the units of memory that the accesses of a run touch. A unit is a byte, or a scalar or an element that
// has no address.
type locator struct {
	state    *interp.State
	arrays   map[*uint64]uint64 // the number of the first unit of each array without an address
	numbered uint64             // how many such arrays it has met
}

func newLocator() locator { return locator{arrays: map[*uint64]uint64{}} }

// A span is the units of one access. Those without an address have numbers from noAddress on.
type span struct {
	start    uint64
	size     int
	variable *ir.Var  // if it is a scalar without an address
	elements []uint64 // if it is an element of an array without one: the rest of the array
}

const noAddress = 1 << 63

func (t *locator) happens(g *effects.Guard) bool {
	for ; g != nil; g = g.Outer {
		if value, ok := t.state.Eval(g.Test); !ok || (value.Bits != 0) != g.Holds {
			return false
		}
	}
	return true
}

// spanOf returns the units of an access, if it surely touches just those. A scalar without an address has one only
// in the call at that depth.
func (t *locator) spanOf(a effects.Access, n *ir.Node, depth int) (span, bool) {
	const longest = 4096
	s := t.state
	if a.Form == effects.Block && n.Kind == ir.Call && effects.Library(n.Src).TouchesAll() {
		start, ok := s.Eval(a.Ref)
		length, isKnown := s.Eval(n.Src.Args[effects.Library(n.Src).Length])
		return span{start: start.Bits, size: int(length.Bits)}, ok && isKnown && length.Bits <= longest
	}
	if a.Form == effects.Block && !a.Changes() && n.Kind == ir.Call && effects.Library(n.Src).Length == 0 {
		start, ok := s.Eval(a.Ref) // a string, of which at least the first byte is read
		return span{start: start.Bits, size: 1}, ok && start.Bits != 0
	}
	if a.Form != effects.Place {
		return span{}, false
	}
	size, hasSize := a.Ref.Type.Size()
	if !hasSize || size > longest || a.Ref.Type.Kind == ir.Array || effects.Renews(n.Stmt) && !a.Ref.Type.IsScalar() {
		return span{}, false
	}
	if start, ok := s.Locate(a.Ref); ok {
		return span{start: start, size: int(size)}, true
	}
	switch {
	case a.Ref.Op == ir.OpVar:
		return span{start: noAddress + uint64(a.Var.ID), size: 1, variable: a.Var}, s.Depth == depth
	case a.Var == nil || a.Var.Type.Kind != ir.Array || !a.Var.Type.Element().IsScalar():
		return span{}, false
	}
	offset := 0
	for dimension, e := range a.Subscripts() {
		value, _ := s.Eval(e)
		offset = offset*s.Extent(a.Var, dimension) + int(value.Int())
	}
	elements := s.Elements(a.Var)
	if offset < 0 || offset >= len(elements) {
		return span{}, false
	}
	if t.arrays[&elements[0]] == 0 {
		t.numbered++
		t.arrays[&elements[0]] = noAddress + t.numbered<<32
	}
	return span{start: t.arrays[&elements[0]] + uint64(offset), size: 1, elements: elements[offset:]}, true
}
