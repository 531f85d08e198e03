package depend

import (
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// Estimates of how loops use the cache, after McKinley, Carr and Tseng, "Improving data locality with loop
// transformations", 1996. They say what may pay, and never what is legal.

// UnknownTrips is the number of iterations assumed of a loop whose bounds do not limit it.
const UnknownTrips = 1000

// largestEstimate keeps the products of estimates from overflowing.
const largestEstimate = 1 << 50

// Stride returns by how many bytes ref, an array element that n reads or writes, moves from one iteration of the
// loop l to the next, if the loops inside stand still. A longer or an unknown move counts as one line.
func (a *Analysis) Stride(ref *ir.Expr, n *ir.Node, l *loopnest.Loop, line int64) int64 {
	trips := a.values.Trips(l)
	if pointer := (effects.Access{Ref: ref, Var: ref.Root()}).Pointer(); pointer != nil {
		if base, _ := a.values.Base(pointer, n); base != nil && base.Level >= l.Depth {
			return line
		}
	}
	var bytes int64
	for _, step := range a.values.Locate(ref, n).Steps {
		by, known := trips.Stride(step.Index)
		size, _ := step.Type.Size()
		if !known || by != 0 && step.Type.Kind == ir.Array {
			return line
		}
		bytes += min(max(by, -by), line) * min(size, line)
	}
	return min(bytes, line)
}

// Traffic returns the bytes of cache lines that the references in the loop body would bring in with each iteration,
// if the loop l, which is body or lies around it, were innermost.
func (a *Analysis) Traffic(body, l *loopnest.Loop, line int64) (bytes int64) {
	for _, t := range a.groupLeaders(body) {
		bytes = min(bytes+a.Stride(t.Ref, t.node, l, line), largestEstimate)
	}
	return bytes
}

// Footprint returns the bytes of cache lines that one iteration of l accesses.
func (a *Analysis) Footprint(l *loopnest.Loop, line int64) (bytes int64) {
	for _, t := range a.groupLeaders(l) {
		size, isWholeLines := float64(line), true
		for inner := a.forest.Innermost(t.node); inner != l; inner = inner.Parent {
			stride, trips := a.Stride(t.Ref, t.node, inner, line), float64(a.Trips(inner))
			switch {
			case stride == 0:
			case stride < line && isWholeLines: // one loop at most goes along the lines
				size *= max(1, trips*float64(stride)/float64(line))
				isWholeLines = false
			default:
				size *= trips
			}
		}
		bytes = min(bytes+int64(min(size, largestEstimate)), largestEstimate)
	}
	return bytes
}

// Trips returns the most iterations that l can have, or UnknownTrips.
func (a *Analysis) Trips(l *loopnest.Loop) int64 {
	if most, ok := a.values.Trips(l).Most(); ok {
		return most
	}
	return UnknownTrips
}

// groupLeaders returns one of each group of a loop's references that share their cache lines: those that differ at most
// by a constant in the last subscript.
func (a *Analysis) groupLeaders(l *loopnest.Loop) (leaders []*access) {
	const lookBack = 64 // keeps a huge body linear
	for _, t := range a.accessesIn(l.Nodes, nil, Element, Cell) {
		if t.medium == Cell && t.variable != nil || len(t.Subscripts()) == 0 {
			continue
		}
		follows := func(leader *access) bool {
			return leader.object() == t.object() && leader.base == t.base && shareLines(a.locate(t).Steps, a.locate(leader).Steps)
		}
		if !slices.ContainsFunc(leaders[max(0, len(leaders)-lookBack):], follows) {
			leaders = append(leaders, t)
		}
	}
	return leaders
}

func shareLines(steps, others []affine.Step) bool {
	for k := range min(len(steps), len(others)) {
		gap := steps[k].Index.Minus(others[k].Index)
		if !gap.IsConst() || gap.Const != 0 && steps[k].Type.Kind == ir.Array ||
			steps[k].Field != others[k].Field && steps[k].Type.Kind == ir.Array {
			return false
		}
	}
	return true
}
