package gen

// An iteration space gives loops literal ranges, and arrays extents that fit them. All subscripts of such a program are
// an index plus one of two offsets, so that it has dependences at one chosen distance and no subscript is out of range.
// That reaches what short loops over small arrays cannot: the edge of a tile of 32, or a dependence at distance 7.

import (
	"slices"

	"transcheck/ir"
)

// A span is the range of the loops at one depth, and the distance of the dependences along it.
type span struct{ first, last, step, distance int64 }

// deepestNest is the number of spans in a space. longestSpan bounds a span's length, and so the cost of a run.
const deepestNest, longestSpan = 3, 4096

func abs(v int64) int64 { return max(v, -v) }

// origin is the value of the index that goes with the subscript 0.
func (s span) origin() int64 {
	if 0 <= s.first && s.first <= 2 {
		return 0
	}
	return s.first
}

func (s span) extent() int64 { return s.last - s.origin() + abs(s.distance) + 2 }

// offset returns what a subscript adds to the index, at the source of a dependence or at its sink.
func (s span) offset(isSource bool) int64 {
	offset := max(0, -s.distance) - s.origin()
	if isSource {
		offset += s.distance
	}
	return offset
}

// shortSpan returns a span of a few iterations.
func (w *writer) shortSpan() span {
	return w.spanOf(pick[int64](w, 0, 1, 1, -1, -1, -1, 2, -2, 3, -3), pick[int64](w, 2, 2, 3, 4))
}

// spanOf returns a span of at least so many iterations, with dependences between those that lie so far apart.
func (w *writer) spanOf(apart, trips int64) span {
	step := pick[int64](w, 1, 1, 1, 1, 1, 1, 2, 3)
	if len(w.aim.steps) > 0 && w.chance(80) {
		step = pick(w, w.aim.steps...)
	}
	first := pick[int64](w, 0, 0, 1, 1, 1, -2)
	if len(w.aim.numbers) > 0 && w.chance(10) {
		first = pick(w, w.aim.numbers...) - pick[int64](w, 0, 1, 2)
	}
	length := step*max(trips-1, abs(apart)) + w.Int64N(step)
	return span{first: first, last: first + min(length, 2*longestSpan), step: step, distance: apart * step}
}

// longSpan returns a span whose length, and often its distance, is next to a size that the aim names.
func (w *writer) longSpan() span {
	size := pick(w, w.aim.sizes...)
	w.Scale = size
	apart := pick[int64](w, 0, 1, -1)
	if w.chance(60) {
		apart = (size + pick[int64](w, -1, 0, 1, 1)) * pick[int64](w, 1, -1)
	}
	return w.spanOf(apart, pick(w, size-1, size, size+1, size+1, size+2, 2*size+1))
}

// chooseSpace returns the aim's own space, or one that is long in one dimension at most.
func (w *writer) chooseSpace() []span {
	space := make([]span, deepestNest)
	for depth := range space {
		space[depth] = w.shortSpan()
	}
	switch {
	case w.aim.space != nil && w.chance(80):
		copy(space, w.aim.space)
	case len(w.aim.overlooked) > 0 && w.chance(50):
		far := pick(w, w.aim.overlooked...)
		w.Scale = far.apart
		for depth := range space {
			space[depth] = w.spanOf(pick[int64](w, 1, -1), 2)
		}
		space[far.depth] = w.spanOf(far.apart*pick[int64](w, 1, -1), far.apart+pick[int64](w, 1, 1, 2, 3))
	case len(w.aim.sizes) > 0 && w.chance(60):
		space[w.IntN(min(max(w.aim.depth, 1), deepestNest))] = w.longSpan()
	}
	return space
}

// spanHere returns the span of a loop that starts at the place where w writes.
func (w *writer) spanHere() span { return w.space[min(len(w.indices), deepestNest-1)] }

// fittedElement returns an element at one end of the space's dependence. Mostly it has a subscript for each loop around,
// or for each loop of the aim's nest, so that statements at different depths share an array.
func (w *writer) fittedElement(t *ir.Type) *ir.Expr {
	from, to := 0, min(len(w.indices), deepestNest)
	switch {
	case w.chance(15):
		from = w.IntN(to)
		to = from + 1
	case w.chance(60):
		to = max(to, min(w.aim.depth, deepestNest))
	}
	array, isSource := t, w.chance(50)
	for _, s := range slices.Backward(w.space[from:to]) {
		array = ir.ArrayOf(ir.IntConst(s.extent()), array)
	}
	arrays := w.variables(array)
	e := &ir.Expr{Op: ir.OpIndex, Type: t, Args: []*ir.Expr{pick(w, arrays[0], arrays[0], arrays[0], arrays[1]).Ref}}
	for depth := from; depth < to; depth++ {
		along := w.space[depth]
		subscript := ir.IntConst(along.first + along.offset(isSource))
		if depth < len(w.indices) {
			subscript = plus(w.indices[depth].Ref, along.offset(isSource))
		}
		e.Args = append(e.Args, subscript)
	}
	return e
}

// recurrence returns an assignment to one element from another, which is often a dependence at the space's distance.
func (w *writer) recurrence() ir.Stmt {
	t := w.number()
	dst, src := w.fittedElement(t), w.fittedElement(t)
	for tries := 4; tries > 0 && (src.Root() != dst.Root() || src.Equal(dst)); tries-- {
		src = w.fittedElement(t)
	}
	return assign(dst, ir.Binary(ir.OpAdd, src, w.constant(t)))
}

// Steps estimates the steps and cells that a run needs for the literal ranges of the program's loops.
func (s *Sketch) Steps() int {
	if s.space == nil {
		return 0
	}
	const perIteration, mostCells = 12, 1 << 16
	depth, deepest := int64(0), int64(0)
	var open []lineKind
	for _, l := range s.lines {
		switch {
		case l.opens():
			open = append(open, l.kind)
			if l.kind != openIf {
				depth++
			}
		case l.kind == end:
			if open[len(open)-1] != openIf {
				depth--
			}
			open = open[:len(open)-1]
		}
		deepest = max(deepest, depth)
	}
	iterations := int64(1)
	for _, along := range s.space[:min(deepest, deepestNest)] {
		iterations = min(iterations*(along.last-along.first+1), mostCells)
	}
	return perIteration * int(iterations)
}
