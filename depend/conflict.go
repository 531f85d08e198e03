package depend

import (
	"context"
	"slices"

	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// A loop that is not shown to be parallel is serial only if a run shows it. This file looks for that run. It calls the
// function on generated inputs, and on changed copies of those that came to new edges. A run that is valid, and that
// went round an undecided loop, is then repeated under the tracer (trace.go).

// Limits on the search in one function. They count work, not time, so every search gives the same result.
const (
	// The steps and cells of all runs but the long ones. A program's functions share programWork.
	programWork, leastWork, mostWork = 30_000_000, 300_000, 3_000_000

	shortRunSteps  = 20_000
	longRunSteps   = 3_000_000
	longRuns       = 1
	runCells       = 1 << 20
	runOverhead    = 1000   // the work that is charged for each run
	cellWork       = 20     // and for each cell of its input
	staleRuns      = 400    // in a row that come to no new edge
	tracedSteps    = 20_000 // in undecided loops, for one run
	tracesPerLoop  = 100
	generatedFirst = 12 // inputs, before any is changed
)

// A runner holds the machine of one goroutine.
type runner struct {
	program  *ir.Program
	ownFuncs int // how many functions its own file defines
	machine  *interp.Machine
	funcs    map[*ir.Func]*Analysis // of those whose statements the tracer has met
}

func (r *runner) on(p *ir.Program) *runner {
	r.program = p
	return r
}

// A conflictSearch is the search in one function.
type conflictSearch struct {
	*runner
	ctx       context.Context
	fn        *ir.Func // as the machine has it
	loops     []*tracedLoop
	generator *inputs.Generator
	mutator   *inputs.Mutator
	covered   map[[2]int32]bool // edges, by node and slot
	work      int
	longRuns  int
	stale     int
}

// findConflicts gives the verdict Serial to those of the undecided loops for which it finds a witness.
func (a *Analysis) findConflicts(ctx context.Context, r *runner, reports []*LoopReport) {
	s := conflictSearch{runner: r, ctx: ctx, fn: r.program.Funcs[a.fn.Index], covered: map[[2]int32]bool{}}
	for _, report := range reports {
		if report.Verdict == Unknown {
			s.loops = append(s.loops, a.newTracedLoop(report))
		}
	}
	if len(s.loops) == 0 {
		return
	}
	if r.machine == nil {
		r.machine, r.funcs = interp.Compile(r.program), map[*ir.Func]*Analysis{}
		isForeign := func(f *ir.Func) bool { return f.Linked || f.Fixed == ir.InHeader }
		r.ownFuncs = max(1, len(slices.DeleteFunc(slices.Clone(r.program.Funcs), isForeign)))
	}
	s.generator = inputs.New(1, s.fn)
	s.generator.Apart = true
	s.mutator = inputs.NewMutator(s.generator)
	allowed := min(max(programWork/r.ownFuncs, leastWork), mostWork)
	for run := 0; s.stale < staleRuns && s.work < allowed && len(s.loops) > 0 && ctx.Err() == nil; run++ {
		in, options := s.mutator.Next(run >= generatedFirst && run%4 != 0)
		if in.Stubs && (in.Seed < interp.FurnishingSeeds || run%2 == 0) {
			in.Seed = interp.FurnishingSeeds + 8*uint64(run) // with which no allocation fails
		}
		s.try(in, options)
		s.loops = slices.DeleteFunc(s.loops, func(l *tracedLoop) bool { return l.isSettled() || l.traces >= tracesPerLoop })
	}
}

// try completes an input by a run, and traces it if that may show a conflict.
func (s *conflictSearch) try(in *interp.Input, options interp.Options) {
	options.Steps, options.Cells = shortRunSteps, runCells
	options.Event = func(interp.Event) bool { return true }
	s.machine.ResetCounts()
	result := s.machine.Run(s.ctx, in, options)
	s.work += result.Steps + result.Allocated + runOverhead + cellWork*len(in.Cells)
	// Stubs are slow, and a loop that one controls often never ends, so a run that has called one stays short.
	if result.Bound == interp.OutOfSteps && result.Calls == 0 && s.longRuns < longRuns && len(s.repeated()) < len(s.loops) {
		s.longRuns++
		options.Steps = longRunSteps
		result = s.machine.Run(s.ctx, in, options)
	}
	// A run that is cut off has not gone wrong, and what it did until then has happened.
	isValid := result.Status != interp.Fault && !result.RestrictShared
	s.stale++
	if s.coversNewEdges(isValid) {
		s.stale = 0
		s.mutator.Keep(in)
	}
	loops := s.repeated()
	if !isValid || len(loops) == 0 {
		return
	}
	t := newTracer(s.runner, s.fn, in, loops)
	in.Elastic = false
	traced := s.machine.Run(s.ctx, in, interp.Options{Steps: options.Steps, Cells: runCells, Event: options.Event, Observe: t.observe})
	s.work += min(traced.Steps, shortRunSteps) + 8*t.steps
	for _, l := range loops {
		l.traces++
	}
}

// repeated returns the undecided loops that the last run has gone round.
func (s *conflictSearch) repeated() []*tracedLoop {
	return slices.DeleteFunc(slices.Clone(s.loops), func(l *tracedLoop) bool {
		return s.machine.Count(s.fn, s.fn.Nodes[l.report.Head.ID]) < 2
	})
}

// coversNewEdges reports whether the last run took an edge of a condition that no earlier one did, or that no earlier
// valid one did.
func (s *conflictSearch) coversNewEdges(isValid bool) (isNew bool) {
	for _, n := range s.fn.Nodes {
		for slot := range n.Succs() {
			if n.Kind != ir.Cond || s.machine.EdgeCount(s.fn, n, slot) == 0 {
				continue
			}
			edge := [2]int32{n.ID, int32(slot)}
			if wasValid, known := s.covered[edge]; !known || isValid && !wasValid {
				s.covered[edge] = isValid
				isNew = true
			}
		}
	}
	return isNew
}

// updateAt is [Analysis.updateAt] for any function of the program.
func (r *runner) updateAt(f *ir.Func, n *ir.Node) (*ir.Expr, ir.Op) {
	a := r.funcs[f]
	if a == nil {
		own := f.Clone() // other goroutines read f, and this fills caches
		a = &Analysis{fn: own, forest: loopnest.New(own)}
		r.funcs[f] = a
	}
	return a.updateAt(a.fn.Nodes[n.ID])
}
