package inputs

import (
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Slot is the place of one scalar in an input.
type Slot struct {
	Type  *ir.Type
	list  int  // the lists are numbered: first the arguments, then the cells, and last the values read
	at    int  // the index in the list; -1 for a scalar argument
	whole bool // Set gives the value to all of its list
}

// Slots returns the scalar arguments of in, then at most the first few of the values that it reads, of each cell,
// and of each array.
func Slots(in *interp.Input, few int) []Slot {
	var slots []Slot
	for i, v := range in.Func.Params {
		if v.Type.Kind != ir.Array {
			slots = append(slots, Slot{Type: v.Type, list: i, at: -1})
		}
	}
	for at, v := range in.Read[:min(few, len(in.Read))] {
		slots = append(slots, Slot{Type: v.Type, list: len(in.Args) + len(in.Cells), at: at})
	}
	for list := len(in.Args) + len(in.Cells) - 1; list >= 0; list-- {
		t, values := listOf(in, list)
		for at := range min(few, len(values)) {
			slots = append(slots, Slot{Type: t, list: list, at: at})
		}
	}
	return slots
}

// Wholes returns a slot for each array and cell of in that has more than a few values, which stands for them all.
func Wholes(in *interp.Input, few int) []Slot {
	var slots []Slot
	for list := range len(in.Args) + len(in.Cells) {
		if t, values := listOf(in, list); len(values) > few {
			slots = append(slots, Slot{Type: t, list: list, whole: true})
		}
	}
	return slots
}

// Set changes the slot in an input like the one that it came from.
func (s Slot) Set(in *interp.Input, bits uint64) {
	*s.In(in) = bits
	if s.whole {
		_, values := listOf(in, s.list)
		for i := range values {
			values[i] = bits
		}
	}
}

func listOf(in *interp.Input, list int) (*ir.Type, []uint64) {
	if k := list - len(in.Args); k >= 0 {
		return in.Cells[k].Type, in.Cells[k].Values
	}
	return in.Func.Params[list].Type.Element(), in.Args[list].Elements
}

// In returns the slot's place in an input like the one that it came from; nil if that has become too small.
func (s Slot) In(in *interp.Input) *uint64 {
	switch {
	case s.at < 0:
		return &in.Args[s.list].Bits
	case s.list < len(in.Args)+len(in.Cells):
		if _, values := listOf(in, s.list); s.at < len(values) {
			return &values[s.at]
		}
	case s.at < len(in.Read) && in.Read[s.at].Type == s.Type:
		return &in.Read[s.at].Bits
	}
	return nil
}

// Refit returns the options with which a run completes an input whose scalars were changed. Arrays take their
// new extents and keep the elements that still fit. New elements and further reads are zero.
func Refit(in *interp.Input) interp.Options {
	return interp.Options{
		KeepReads: true,
		Read:      func(t *ir.Type) (interp.Value, bool) { return interp.Value{Type: t}, true },
		Fill: func(param int, extents []int, count int) []uint64 {
			elements, old := make([]uint64, count), in.Args[param]
			if count > 0 && len(old.Elements) > 0 {
				crop(elements, extents, old.Elements, old.Extents)
			}
			return elements
		},
	}
}

// crop copies the elements that two arrays of different extents have in common.
func crop(to []uint64, toExtents []int, from []uint64, fromExtents []int) {
	if len(toExtents) == 1 {
		copy(to, from)
		return
	}
	toRow, fromRow := len(to)/toExtents[0], len(from)/fromExtents[0]
	for i := range min(toExtents[0], fromExtents[0]) {
		crop(to[i*toRow:][:toRow], toExtents[1:], from[i*fromRow:][:fromRow], fromExtents[1:])
	}
}

// Shrink returns a small input for which holds is still true. It asks at most tries times, and fewer about a large
// input, each time about a fresh copy that holds must complete by a run with [Refit], and may trim.
func Shrink(in *interp.Input, tries int, holds func(*interp.Input) bool) *interp.Input {
	s := &shrinker{best: in, tries: tries, holds: holds}
	for before := (*interp.Input)(nil); before != s.best && s.tries > 0; {
		before = s.best
		s.scalars(Slots(s.best, 0))
		s.dropReads()
		s.cells()
		for list := range len(s.best.Args) + len(s.best.Cells) {
			_, values := listOf(s.best, list)
			s.zero(list, 0, len(values))
		}
		s.scalars(Slots(s.best, max(s.tries, 0)))
	}
	return s.best
}

const valuesPerTry = 1000

type shrinker struct {
	best  *interp.Input
	tries int
	holds func(*interp.Input) bool
}

// try keeps an edited copy of the best input, if holds is still true of it.
func (s *shrinker) try(edit func(*interp.Input)) bool {
	if s.tries <= 0 {
		return false
	}
	size := len(s.best.Read)
	for list := range len(s.best.Args) + len(s.best.Cells) {
		_, values := listOf(s.best, list)
		size += len(values)
	}
	s.tries -= 1 + size/valuesPerTry
	candidate := s.best.Clone()
	edit(candidate)
	if !s.holds(candidate) {
		return false
	}
	s.best = candidate
	return true
}

func (s *shrinker) set(slot Slot, bits uint64) bool {
	return slot.In(s.best) != nil && s.try(func(in *interp.Input) { *slot.In(in) = bits })
}

func (s *shrinker) scalars(slots []Slot) {
	for _, slot := range slots {
		place := slot.In(s.best)
		if place == nil || *place == 0 {
			continue
		}
		switch v := *place; {
		case s.set(slot, 0):
		case slot.Type.IsInteger():
			s.integer(slot, int64(v))
		case slot.Type.IsFloat():
			s.float(slot, math.Float64frombits(v))
		case slot.Type.Kind == ir.Pointer && uint32(v) != 0:
			s.set(slot, v&^math.MaxUint32)
		}
	}
}

// integer tries the smallest values, since a failure often recurs with a short period, and then bisects.
func (s *shrinker) integer(slot Slot, v int64) {
	set := func(n int64) bool { return slot.Type.Wrap(n) == n && s.set(slot, uint64(n)) }
	for _, n := range [...]int64{1, -1, 2, -2, 3, 4, 5, 6, 7} {
		if n == v || abs(n) > abs(v) || set(n) {
			return
		}
	}
	for tooSmall := int64(0); v-tooSmall > 1 || v-tooSmall < -1; {
		if middle := tooSmall + (v-tooSmall)/2; set(middle) {
			v = middle
		} else {
			tooSmall = middle
		}
	}
}

func (s *shrinker) float(slot Slot, v float64) {
	for _, simpler := range [...]float64{1, -1, 2, 0.5, 0.1, math.Round(v), math.Round(v*10) / 10, math.Round(v*1e3) / 1e3} {
		rounded, _ := interp.Float(simpler).As(slot.Type)
		if rounded.Same(interp.Float(v)) || s.set(slot, rounded.Bits) {
			return
		}
	}
}

// dropReads deletes runs of values, each half as long as the last (Zeller and Hildebrandt's ddmin, 2002).
func (s *shrinker) dropReads() {
	for length := len(s.best.Read); length > 0 && s.tries > 0; length /= 2 {
		for at := len(s.best.Read) - length; at >= 0; at -= length {
			if before := s.best; at+length <= len(before.Read) {
				s.try(func(in *interp.Input) { in.Read = slices.Delete(in.Read, at, at+length) })
				if len(s.best.Read) >= len(before.Read) { // the run has only put zeros in their place
					s.best = before
				}
			}
		}
	}
}

// cells shortens each cell, and makes one of a single value a plain variable.
func (s *shrinker) cells() {
	for k := range s.best.Cells {
		for cut := len(s.best.Cells[k].Values) - 1; cut > 0 && s.tries > 0; {
			keep := len(s.best.Cells[k].Values) - cut
			if keep < 1 || !s.try(func(in *interp.Input) { in.Cells[k].Values = in.Cells[k].Values[:keep] }) {
				cut /= 2
			}
		}
		if cell := s.best.Cells[k]; cell.Heap && len(cell.Values) == 1 {
			s.try(func(in *interp.Input) { in.Cells[k].Heap = false })
		}
	}
}

// zero clears as much as it can of a stretch of an array or a cell.
func (s *shrinker) zero(list, from, to int) {
	part := func(in *interp.Input) []uint64 {
		_, values := listOf(in, list)
		return values[min(from, len(values)):min(to, len(values))]
	}
	if to-from < 2 || s.tries <= 0 || !slices.ContainsFunc(part(s.best), func(v uint64) bool { return v != 0 }) {
		return
	}
	if !s.try(func(in *interp.Input) { clear(part(in)) }) {
		s.zero(list, from, (from+to)/2)
		s.zero(list, (from+to)/2, to)
	}
}
