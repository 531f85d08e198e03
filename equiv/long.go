package equiv

import (
	"slices"
	"sync"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// A loop up to a large constant outlasts every ordinary run, whatever the input. Such a function gets a few long runs
// instead, on typical inputs. They are runs of the program as it is, so a difference replays; a program whose constants
// were scaled down would have other dependences. How long they may be is guessed from the bounds of its loops.

// enoughEnded is how many runs of a function should go all the way to its end.
const enoughEnded = 2

// longCells is the memory for a long run.
const longCells = 1 << 25

// needsLongRuns reports whether runs have been cut off, and the others have shown too little.
func (t *target) needsLongRuns() bool {
	return t.wasCutShort && t.Verdict != Proved && (t.ended < enoughEnded || t.Reached < t.Changed)
}

// runLong shares an effort's steps for long runs among the changed functions that need them. Main gets them too if
// the effort is thorough, or some change is still not reached.
func (s *search) runLong(targets []*target, e effort) {
	changed := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.Changed == 0 || t.isMain() || !t.needsLongRuns() })
	lengths := newRunLengths(s.progs[Old])
	longest := e.longest
	for _, t := range changed {
		const margin = 50 // a guess misses the loops whose bounds are in memory
		guess, share := lengths.of(t.Funcs[Old]), e.long/len(changed)
		steps := int(min(float64(share), margin*guess+float64(share/100)))
		if needed := 1.25 * guess; needed > float64(steps) && needed <= float64(longest) {
			steps = int(needed)
			longest -= steps
		}
		s.runTypical(t, share, steps)
	}
	if e.steers || slices.ContainsFunc(targets, func(t *target) bool { return t.Reached < t.Changed || t.Changed > 0 && t.needsLongRuns() }) {
		s.runMain(e.long)
	}
}

// runMain gives main long runs, if the others were too short for it to end.
func (s *search) runMain(steps int) {
	at := slices.IndexFunc(s.targets, (*target).isMain)
	if at >= 0 && s.targets[at].ended == 0 && s.targets[at].needsLongRuns() {
		s.runTypical(s.targets[at], steps, steps)
	}
}

// runTypical goes on until enough runs have ended. Many inputs fault early, so it tries several.
func (s *search) runTypical(t *target, budget, steps int) {
	const mostRuns = 8
	s.cells = longCells
	defer func() { s.cells = 0 }()
	end, enough := s.spent+budget, t.ended+enoughEnded
	for run := 0; run < mostRuns && t.ended < enough && s.spent < end && !s.over() && s.unconfirmed == nil; run++ {
		in, supply := t.generator.Typical(run)
		s.try(t, in, supply, steps)
		if s.isOnlyInput(t, in) {
			return
		}
	}
}

// runNewAhead lets the new version of a very long run go beside the original, on another core. The function that it
// returns waits for that run, and gives nil if none was made or it came to an event.
func (c *comparer) runNewAhead(t *target, in *interp.Input, supply *interp.Options) (wait func() *interp.Result) {
	const veryLong = 200_000_000 // only a run that is guessed to need more gets more
	var result *interp.Result
	var running sync.WaitGroup
	isArray := func(v *ir.Var) bool { return v.Type.Kind == ir.Array } // the original's run fills it
	if supply.Steps > veryLong && c.nudge == 0 && !slices.ContainsFunc(in.Func.Params, isArray) {
		options := interp.Options{Steps: supply.Steps, Cells: supply.Cells}
		supply.Starting = func() {
			own := c.inputOfNew(&Difference{Input: in.Clone(), target: t})
			hasEvent := false
			options.Event = func(interp.Event) bool { hasEvent = true; return false }
			running.Go(func() {
				if run := c.machines[New].Run(c.ctx, own, options); !hasEvent {
					result = run
				}
			})
		}
	}
	return func() *interp.Result {
		running.Wait()
		return result
	}
}

// runLengths guesses how many steps the functions of a program take on small inputs.
type runLengths struct {
	prog    *ir.Program
	guesses map[*ir.Func]float64
}

func newRunLengths(prog *ir.Program) *runLengths {
	return &runLengths{prog: prog, guesses: map[*ir.Func]float64{}}
}

func (r *runLengths) of(f *ir.Func) float64 {
	if guess, known := r.guesses[f]; known {
		return guess
	}
	r.guesses[f] = 1 // for recursion
	forest := loopnest.New(f)
	runs := map[*loopnest.Loop]float64{nil: 1}
	for _, loop := range forest.Loops {
		runs[loop] = runs[loop.Parent] * guessTrips(f, loop)
	}
	total := 0.0
	for _, n := range forest.Root.Nodes {
		steps := 1.0
		if n.Kind == ir.Call && n.Src.Callee.Index >= 0 {
			steps += r.of(r.prog.Funcs[n.Src.Callee.Index])
		}
		total += steps * runs[forest.Innermost(n)]
	}
	r.guesses[f] = total
	return total
}

// guessTrips goes by the largest constant that a loop starts with or tests against, and by its step.
func guessTrips(f *ir.Func, loop *loopnest.Loop) float64 {
	const fewTrips = 4
	bound, step := int64(0), int64(1)
	if loop.Head.Kind == ir.Cond {
		bound = largestConstant(loop.Head.Src)
	}
	for from := range f.Preds(loop.Head) {
		switch _, by := from.Step(); {
		case from.Kind != ir.Assign || from.Dst.Op != ir.OpVar || !loop.Head.Src.Mentions(from.Dst.Var):
		case !loop.Contains(from):
			bound = max(bound, largestConstant(from.Src))
		case by != nil:
			step = max(step, by.Int())
		}
	}
	return max(float64(bound/step)+1, fewTrips)
}

// largestConstant returns the largest size of an integer that is a constant part of e.
func largestConstant(e *ir.Expr) (largest int64) {
	if value, isConstant := constantIn(e); isConstant {
		return max(value, -value)
	}
	for _, arg := range e.Args {
		largest = max(largest, largestConstant(arg))
	}
	return largest
}

// constantIn returns the value of an integer that is made of literals and named constants.
func constantIn(e *ir.Expr) (int64, bool) {
	var withValues func(*ir.Expr) *ir.Expr
	withValues = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpVar && e.Var.Constant() != nil {
			return e.Var.Constant()
		}
		return e.MapArgs(withValues)
	}
	if e.Type == nil || !e.Type.IsInteger() {
		return 0, false
	}
	if literal, ok := interp.Fold(withValues(e)); ok {
		return literal.Int(), true
	}
	return 0, false
}
