package grade

import (
	"context"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// This file recognises the transformations that give a loop another shape: tiling, unrolling, peeling and the like.
// They come in many sizes and spellings, so neither the graph nor the order of the stores can be compared with the
// reference's. What they have in common is where the copies of the loop's statements end up.

// A shape is what has become of the statements of a loop.
type shape uint8

// The shapes. A reference is known by the first that it gives, since unrolling, say, also divides off a remainder.
const (
	deepened shape = iota // they lie in more loops than before: tiling, strip-mining
	unrolled              // one loop holds several copies of one
	peeled                // one has a copy outside the loop
	divided               // they lie in several loops of the old depth: unswitching, splitting, distribution
	shapeCount
)

// A placement is a copy of a statement of the original, and the innermost loop around that copy.
type placement struct {
	of *ir.Node
	in *loopnest.Loop
}

// describes reports whether the copies of a loop's own statements are placed in this shape.
func (s shape) describes(loop *loopnest.Loop, copies []placement) bool {
	for i, p := range copies {
		if s == deepened && p.in.Depth > loop.Depth {
			return true
		}
		for _, q := range copies[:i] {
			switch {
			case s == unrolled && p == q && p.in.Depth >= loop.Depth,
				s == peeled && p.of == q.of && (p.in.Depth < loop.Depth) != (q.in.Depth < loop.Depth),
				s == divided && p.in != q.in && p.in.Depth == loop.Depth && q.in.Depth == loop.Depth:
				return true
			}
		}
	}
	return false
}

// loopsIn returns the loops of a program that have this shape in a later version. They are numbered from 1.
func (s shape) loopsIn(before, after *ir.Program) (numbers []rune) {
	var number rune
	for i, fn := range before.Funcs {
		forest := loopnest.New(fn)
		if len(forest.Loops) == 0 {
			continue
		}
		copies := copiesByLoop(forest, after.Funcs[i])
		for _, loop := range forest.Loops {
			number++
			if s.describes(loop, copies[loop]) {
				numbers = append(numbers, number)
			}
		}
	}
	return numbers
}

// observer returns the observer of which loops have this shape: a character for each, after one that is always there.
func (s shape) observer(before *ir.Program) observer {
	return func(_ context.Context, after *ir.Program) string { return "\x00" + string(s.loopsIn(before, after)) }
}

// copiesByLoop lists the copies in a function of the statements of each original loop. It leaves out tests and the
// assignments to indices, which depend on how a header is spelled.
func copiesByLoop(original *loopnest.Forest, fn *ir.Func) map[*loopnest.Loop][]placement {
	copies, forest := map[*loopnest.Loop][]placement{}, loopnest.New(fn)
	for n := range fn.All() {
		of := original.Func.Nodes[n.Origin]
		if !forest.Reached(n) || !isCopy(n, of) || isControl(original, of) {
			continue
		}
		loop := original.Innermost(of)
		copies[loop] = append(copies[loop], placement{of, forest.OrRoot(forest.Innermost(n))})
	}
	return copies
}

// isCopy tells a copy of a statement, in which an index may have been replaced, from a new statement made for it.
func isCopy(n, of *ir.Node) bool {
	return n.Kind == of.Kind && (n.Dst == nil) == (of.Dst == nil) && (n.Dst == nil || n.Dst.Root() == of.Dst.Root())
}

func isControl(forest *loopnest.Forest, n *ir.Node) bool {
	assigned := effects.Def(n.Stmt)
	isIndex := func(loop *loopnest.Loop) bool { return assigned != nil && loop.Stepped() == assigned }
	return n.Kind == ir.Cond || n.Kind == ir.Skip || slices.ContainsFunc(forest.Loops, isIndex)
}
