package grade

import (
	"cmp"
	"context"
	"slices"

	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// This file chooses the inputs on which programs are measured and observed.

// A run is an input on which the original program ends well, and the steps that it takes there.
type run struct {
	input *interp.Input
	steps int
}

// slack returns the steps that a new version of a program gets where the old took so many.
func slack(steps int) int { return 20*steps + 10_000 }

// tryRun completes an input by running it, and reports whether that ends well within some steps.
func tryRun(ctx context.Context, machine *interp.Machine, in *interp.Input, supply interp.Options, steps int) (run, bool) {
	in.Stubs = true
	supply.Steps, supply.Cells = steps, 10*steps
	result := machine.Run(ctx, in, supply)
	return run{in, result.Steps}, result.Status == interp.OK
}

// validRuns tries some generated inputs of a function.
func validRuns(ctx context.Context, machine *interp.Machine, fn *ir.Func, seed uint64, tries, steps int) (runs []run) {
	generator := inputs.New(seed, fn)
	for range tries {
		in, supply := generator.Next()
		if r, ok := tryRun(ctx, machine, in, supply, steps); ok {
			runs = append(runs, r)
		}
	}
	return runs
}

// largeRun returns the largest of a few inputs that a function finishes quickly, or none. The sizes overflow the simulated
// cache with a vector, with one column of a matrix, and with a whole matrix.
func largeRun(ctx context.Context, machine *interp.Machine, fn *ir.Func, seed uint64) []run {
	const steps = 500_000
	generator := inputs.New(seed, fn)
	for _, size := range []int64{4096, 150, 48, 36} {
		in, supply := generator.Large(generator.WaysToEnlarge()[0], size)
		if r, ok := tryRun(ctx, machine, in, supply, steps); ok {
			return []run{r}
		}
	}
	return nil
}

// entryPoints returns the functions that are run: main, or else all.
func entryPoints(prog *ir.Program) []*ir.Func {
	if main := prog.Func("main"); main != nil {
		return []*ir.Func{main}
	}
	return prog.Funcs
}

// longRuns returns, for each entry point of a sample, so many of the inputs that take it furthest round its loops.
func (s *sample) longRuns(ctx context.Context, count int) (all []run) {
	const tries, steps, stepsIfGiven = 12, 3000, 100_000
	machine, limit := interp.Compile(s.Program), max(steps, s.steps)
	if s.isGiven() {
		limit = stepsIfGiven
	}
	for _, fn := range entryPoints(s.Program) {
		runs := validRuns(ctx, machine, fn, s.seed, tries, limit)
		slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.steps, a.steps) })
		all = append(all, runs[:min(count, len(runs))]...)
	}
	return all
}

// runsFor returns the inputs on which a cost of a sample is measured.
func (s *sample) runsFor(ctx context.Context, cost Cost) (runs []run) {
	const count = 8
	switch cost {
	case Size:
		return nil
	case Misses:
		machine := interp.Compile(s.Program)
		for _, fn := range entryPoints(s.Program) {
			runs = append(runs, largeRun(ctx, machine, fn, s.seed)...)
		}
		return runs
	}
	return s.longRuns(ctx, count)
}
