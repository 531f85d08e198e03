package inputs

import (
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Slot is the place of one scalar in an input.
type Slot struct {
	Type  *ir.Type
	elem  *ir.Type // of the list's elements
	list  int      // the lists are numbered: first the arguments, and then the cells
	at    int      // the index in the list; -1 for a scalar argument
	whole bool     // Set gives the value to all of its list
}

// readList is the number of the list of the values that are read.
const readList = -1

// Slots returns the scalar arguments of in, then at most the first few of the values that it reads, of each cell,
// and of each array. Of structures it returns all the scalars of the first.
func Slots(in *interp.Input, few int) []Slot {
	var slots []Slot
	for i, v := range in.Func.Params {
		if v.Type.IsScalar() {
			slots = append(slots, Slot{Type: v.Type, list: i, at: -1})
		}
	}
	for at, v := range in.Read[:min(few, len(in.Read))] {
		slots = append(slots, Slot{Type: v.Type, list: readList, at: at})
	}
	for list := len(in.Args) + len(in.Cells) - 1; list >= 0 && few > 0; list-- {
		t, values := listOf(in, list)
		if len(values) == 0 {
			continue
		}
		types := interp.ScalarTypes(t)
		for at := range min(max(few, len(types)), len(values)) {
			slots = append(slots, Slot{Type: types[at%len(types)], elem: t, list: list, at: at})
		}
	}
	return slots
}

// Wholes returns a slot for each array and cell of in that has more than a few scalars of one type, which stands for
// them all.
func Wholes(in *interp.Input, few int) []Slot {
	var slots []Slot
	for list := range len(in.Args) + len(in.Cells) {
		if t, values := listOf(in, list); len(values) > few && t.IsScalar() {
			slots = append(slots, Slot{Type: t, elem: t, list: list, whole: true})
		}
	}
	return slots
}

// Set changes the slot in an input like the one that it came from.
func (s Slot) Set(in *interp.Input, bits uint64) {
	place := s.In(in)
	if place == nil {
		return
	}
	*place = bits
	if s.whole {
		_, values := listOf(in, s.list)
		for i := range values {
			values[i] = bits
		}
	}
}

// listOf returns the type of a list's elements, and their scalars. A list that is gone has none.
func listOf(in *interp.Input, list int) (*ir.Type, []uint64) {
	switch k := list - len(in.Args); {
	case k >= len(in.Cells):
		return ir.IntType, nil
	case k >= 0:
		return in.Cells[k].Type, in.Cells[k].Values
	}
	return in.Func.Params[list].Type.Element(), in.Args[list].Elements
}

// In returns the slot's place in an input like the one that it came from; nil if that has no such place any more.
func (s Slot) In(in *interp.Input) *uint64 {
	switch {
	case s.at < 0:
		return &in.Args[s.list].Bits
	case s.list != readList:
		if t, values := listOf(in, s.list); s.at < len(values) && t.Identical(s.elem) {
			return &values[s.at]
		}
	case s.at < len(in.Read) && in.Read[s.at].Type == s.Type:
		return &in.Read[s.at].Bits
	}
	return nil
}
