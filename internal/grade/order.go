package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
)

// This file observes the order in which a program stores to arrays and through pointers. Two ways to write a reversal,
// an interchange or a fusion give the same order, and two different transformations do not.

// orderRuns is how many runs of each function are observed.
const orderRuns = 2

// storeOrder returns the observer of that order in versions of a sample.
func storeOrder(ctx context.Context, s *sample) observer {
	runs := s.longRuns(ctx, orderRuns)
	return func(ctx context.Context, prog *ir.Program) string {
		if stores := storesOf(ctx, prog, runs); stores != nil {
			return fmt.Sprint(len(stores), " ", hashOf(stores...))
		}
		return ""
	}
}

// reorders reports whether after makes the stores of s in another order.
func reorders(ctx context.Context, s *sample, after *ir.Program) bool {
	if used := gen.Used(s.Program); used&gen.Loops == 0 || used&(gen.Arrays|gen.Pointers) == 0 {
		return false
	}
	runs := s.longRuns(ctx, orderRuns)
	was, is := storesOf(ctx, s.Program, runs), storesOf(ctx, after, runs)
	return !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is)))
}

// storesOf returns a hash of the place and the value of each store in some runs, or nil if one does not end well.
func storesOf(ctx context.Context, prog *ir.Program, runs []run) []uint64 {
	machine, stores := interp.Compile(prog), []uint64{}
	observe := func(state *interp.State) {
		n := state.Node
		if n.Kind != ir.Assign || n.Dst.Op == ir.OpVar {
			return
		}
		var hash uint64
		for _, e := range append(slices.Clip(n.Dst.Args), n.Src) {
			if e.Type.Kind == ir.Array && e.Root() != nil {
				hash = hashOf(hash, uint64(e.Root().ID))
			} else if value, ok := state.Eval(e); ok {
				hash = hashOf(hash, value.Bits)
			}
		}
		stores = append(stores, hash)
	}
	for _, r := range runs {
		options := interp.Options{Steps: slack(r.steps), Cells: 10 * slack(r.steps), Observe: observe}
		if machine.Run(ctx, r.input, options).Status != interp.OK {
			return nil
		}
	}
	return stores
}

// hashOf mixes some words in order. It has no random seed, so that marks are reproducible.
func hashOf(words ...uint64) (hash uint64) {
	const golden = 0x9e3779b97f4a7c15
	for _, word := range words {
		hash = (hash + word + 1) * golden
		hash ^= hash >> 29
	}
	return hash
}
