package inputs

import (
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// Refit returns the options with which a run completes an input whose scalars were changed. Arrays take their
// new extents and keep the elements that still fit. New elements and further reads are zero, but a new
// pointer in an elastic input has a cell of its own, unless it would go on with a list.
func Refit(in *interp.Input) interp.Options {
	return interp.Options{
		KeepReads: true,
		Read:      func(t *ir.Type) (interp.Value, bool) { return interp.Value{Type: t}, true },
		Draw: func(t *ir.Type) uint64 {
			if t.Kind == ir.Pointer && linksOf(t.Elem) == 0 {
				return newCell(in, t.Elem)
			}
			return 0
		},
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
		if in.Elastic {
			s.simplifyMemory()
		} else {
			s.cells()
		}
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
		if place == nil || *place == 0 || s.best.Elastic && slot.Type.Kind == ir.Pointer && slot.at < 0 {
			continue
		}
		switch v := *place; {
		case s.set(slot, 0):
		case slot.Type.IsInteger():
			s.integer(slot, int64(v))
		case slot.Type.IsFloat():
			s.float(slot, math.Float64frombits(v))
		case slot.Type.Kind == ir.Pointer:
			if k, offset := interp.Target(v); offset != 0 {
				s.set(slot, interp.PointerTo(k))
			}
		}
	}
}

// integer tries the smallest values, since a failure often recurs with a short period, and then bisects.
func (s *shrinker) integer(slot Slot, v int64) {
	set := func(n int64) bool { return fit(slot.Type, n) == uint64(n) && s.set(slot, uint64(n)) }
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

// simplifyMemory tries to do without what is special about an elastic input: null and overlapping arguments, stubs
// that change memory, and globals that do not have their initial values.
func (s *shrinker) simplifyMemory() {
	if s.best.Seed != 0 {
		s.try(func(in *interp.Input) { in.Seed = 0 })
	}
	for i, v := range s.best.Func.Params {
		if v.Type.Kind == ir.Pointer && isSpecial(s.best, i) {
			s.try(func(in *interp.Input) { separate(in, i) })
		}
	}
	for k := len(s.best.Cells) - 1; k >= 0; k-- {
		if cells := s.best.Cells; k < len(cells) && cells[k].Global != "" && len(cells[k].Values) > 0 {
			s.try(func(in *interp.Input) { in.Cells[k].Values = nil })
		}
	}
}

// isSpecial reports whether a pointer argument is nil, or leads into a global or the cell of an earlier one.
func isSpecial(in *interp.Input, param int) bool {
	k, _ := interp.Target(in.Args[param].Bits)
	return k < 0 || in.Cells[k].Global != "" || slices.ContainsFunc(in.Func.Params[:param], func(v *ir.Var) bool {
		other, _ := interp.Target(in.Args[v.ID].Bits)
		return v.Type.Kind == ir.Pointer && other == k
	})
}

// separate gives a pointer argument a cell of its own, with the values that it has had before it.
func separate(in *interp.Input, param int) {
	elem := in.Func.Params[param].Type.Elem
	k, offset := interp.Target(in.Args[param].Bits)
	in.Args[param].Bits = newCell(in, elem)
	made := &in.Cells[len(in.Cells)-1]
	if k >= 0 && offset >= 0 && in.Cells[k].Type.Identical(made.Type) {
		values := in.Cells[k].Values
		skipped := offset / int(sizeOf(made.Type)) * len(interp.ScalarTypes(made.Type))
		made.Values = slices.Clone(values[min(skipped, len(values)):])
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
