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
// function on generated inputs, on changed copies of those that came to new edges, and on those that
// [inputs.Steerer] aims at the loops. A run that went round an undecided loop is then repeated under the tracer
// (trace.go). It shows a conflict only if it has no fault, or if an outside function could end it before the fault.

// Limits on the search in one function. They count work, not time, so every search gives the same result.
const (
	// The steps and cells of all runs but the long ones. A program's functions share programWork.
	programWork, leastWork, mostWork = 20_000_000, 300_000, 2_000_000

	shortRunSteps   = 20_000
	longRunSteps    = 3_000_000
	longRuns        = 1
	runCells        = 1 << 20
	fewCells        = 1 << 17
	runOverhead     = 1000            // the work that is charged for each run
	cellWork        = 20              // and for each cell of its input
	mostCellWork    = 50_000          // for the cells that one run makes, since it touches few of a large object
	staleRuns       = 400             // in a row that come to no new edge
	tracedSteps     = 20_000          // in one loop, for one run; beyond them only its events count
	mostTracedSteps = 3 * tracedSteps // in all loops
	observedWork    = 8               // for a step that is traced or watched
	fewCalls        = 20              // of stubs, in a short run that is then made long
	shortRunCalls   = 100             // after which most runs are ended
	longRunCalls    = 2000
	tracesPerLoop   = 100
	runsToImprove   = 12 // on a witness that has flaws
	generatedFirst  = 12 // inputs, before any is changed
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
	steerer   *inputs.Steerer
	covered   map[[2]int32]bool // edges, by node and slot
	work      int
	longRuns  int
	stale     int
	// fitsFewCells says that some run has needed little memory. One that needs much then has a wild size or subscript.
	fitsFewCells bool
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
	s.steerer = inputs.NewSteerer(s.generator, s.fn)
	s.aim()
	allowed := min(max(programWork/r.ownFuncs, leastWork), mostWork)
	for run := 0; s.stale < staleRuns && s.work < allowed && len(s.loops) > 0 && ctx.Err() == nil; run++ {
		s.step(run)
		for _, l := range s.loops {
			if l.report.Verdict == Serial {
				l.runsSinceWitness++
			}
		}
		if slices.ContainsFunc(s.loops, (*tracedLoop).isDone) {
			s.loops = slices.DeleteFunc(s.loops, (*tracedLoop).isDone)
			s.aim()
		}
	}
}

func (s *conflictSearch) aim() {
	var heads []int32
	for _, l := range s.loops {
		heads = append(heads, l.report.Head.ID)
	}
	s.steerer.Aim(heads)
}

// step tries one more input. After the first few, two in three are steered, while the steerer has goals.
func (s *conflictSearch) step(run int) {
	if run >= generatedFirst && run%3 != 0 {
		if in, options := s.steerer.Next(); in != nil {
			s.try(in, options, true)
			return
		}
	}
	in, options := s.mutator.Next(run >= generatedFirst && run%4 != 0)
	if in.Stubs && (in.Seed < interp.FurnishingSeeds || run%2 == 0 && len(in.Answers) == 0) {
		in.Seed = interp.FurnishingSeeds + 8*uint64(run) // with which no allocation fails
	}
	if in.Stubs && run%5 != 4 {
		in.ExitAt = shortRunCalls
	}
	s.try(in, options, run >= generatedFirst/2 && (run < generatedFirst || run%8 == 0))
}

// isDone reports whether further runs are not worth making for the loop.
func (l *tracedLoop) isDone() bool {
	if l.report.Verdict == Serial && l.flaws < stopsProgram {
		return l.flaws == 0 || l.runsSinceWitness > runsToImprove
	}
	return l.traces >= tracesPerLoop
}

// try completes an input by a run, which the steerer may watch, and traces it if that may show a conflict.
func (s *conflictSearch) try(in *interp.Input, options interp.Options, isWatched bool) {
	options.Steps, options.Cells = shortRunSteps, runCells
	if s.fitsFewCells {
		options.Cells = fewCells
	}
	options.Event = func(e interp.Event) bool { // what follows code without a model can show nothing
		return e.Call == nil || !isGuess(e.Call.Callee) || len(s.repeated()) > 0
	}
	result := s.run(in, options, isWatched)
	// Stubs are slow, and a loop that they control often never ends, so a run that calls them often stays short.
	if result.Bound == interp.OutOfSteps && result.LastExit <= fewCalls && s.longRuns < longRuns && len(s.repeated()) < len(s.loops) {
		s.longRuns++
		options.Steps = longRunSteps
		if in.Stubs {
			in.ExitAt = longRunCalls
		}
		result = s.run(in, options, false)
	}
	s.fitsFewCells = s.fitsFewCells || result.Status == interp.OK && result.Allocated < fewCells/2
	// A run that is cut off has not gone wrong, and what it did until then has happened.
	isValid := result.Status != interp.Fault && !result.RestrictShared
	s.stale++
	isNew := s.coversNewEdges(isValid)
	if isNew {
		s.stale = 0
		s.mutator.Keep(in)
	}
	loops := s.repeated()
	in.Elastic = false
	replay := interp.Options{Steps: options.Steps, Cells: options.Cells, Event: func(interp.Event) bool { return true }}
	if (isValid || result.LastExit > 0 && !result.RestrictShared) && len(loops) > 0 {
		t := newTracer(s.runner, s.fn, in, loops, result)
		replay.Observe = t.observe
		traced := s.machine.Run(s.ctx, in, replay)
		s.work += min(traced.Steps, shortRunSteps) + observedWork*t.steps
		for _, l := range loops {
			l.traces++
		}
	}
	if isNew && !isWatched && slices.ContainsFunc(s.loops, func(l *tracedLoop) bool { return l.report.Verdict != Serial }) {
		replay.Steps = inputs.WatchedSteps
		s.run(in, replay, true)
	}
}

// run makes one run, and charges for it.
func (s *conflictSearch) run(in *interp.Input, options interp.Options, isWatched bool) *interp.Result {
	var watch *inputs.Watch
	options.Observe = nil
	if isWatched {
		watch = s.steerer.Watch(in)
		options.Observe = watch.Observe
	}
	s.machine.ResetCounts()
	result := s.machine.Run(s.ctx, in, options)
	if options.Steps < longRunSteps {
		s.work += result.Steps + min(result.Allocated, mostCellWork) + runOverhead + cellWork*len(in.Cells)
	}
	if isWatched {
		watch.Finish(result)
		s.work += observedWork * min(result.Steps, inputs.WatchedSteps)
	}
	return result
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

// updateAt is [Analysis.mayUpdateAt] for any function of the program.
func (r *runner) updateAt(f *ir.Func, n *ir.Node) (*ir.Expr, ir.Op) {
	a := r.funcs[f]
	if a == nil {
		own := f.Clone() // other goroutines read f, and this fills caches
		a = &Analysis{fn: own, forest: loopnest.New(own)}
		r.funcs[f] = a
	}
	return a.mayUpdateAt(a.fn.Nodes[n.ID])
}
