package equiv

import (
	"context"
	"fmt"
	"slices"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// Test runs both programs on generated inputs, matching their events and skipping silent steps. Functions that are
// unchanged and call no changed one cost nothing, and if all are so the verdict is Proved. It is an error if a
// function of the original is missing or has other types, or if ctx ends.
func Test(ctx context.Context, before, after *ir.Program, options Options) (*Result, error) {
	s, err := newSearch(ctx, before, after, options)
	if err != nil {
		return nil, err
	}
	s.test(s.targets, effortFor(options), options.Budget)
	return s.conclude()
}

// A search looks for an input on which two programs differ.
type search struct {
	*comparer
	progs   [2]*ir.Program
	targets []*target // the functions that are affected
	byIndex []*target // by the index of the old function; nil if it is not affected
	found   *Difference
	// unconfirmed is a difference on an input where a run is cut short. It is reported if there is no better one.
	unconfirmed *Difference
}

// A target is the two versions of a function under test. Changed is 0 just when their graphs are identical.
type target struct {
	FuncResult
	generator        *inputs.Generator
	counts           [2][]uint64    // how often each node in Missed had been executed after the last run
	callees          []*target      // itself, and the targets that it calls
	caller           *target        // the last to list it among its callees
	lastInconclusive *interp.Result // the last run that was inconclusive
	ambiguity        string         // why runs that diverged could not be called different
	samples          []*interp.Input
	cutoffs          []cutoff
}

func newSearch(ctx context.Context, before, after *ir.Program, options Options) (*search, error) {
	progs := [2]*ir.Program{before, after}
	targets, err := affectedTargets(progs)
	if err != nil {
		return nil, err
	}
	return searchOf(ctx, progs, targets, options), nil
}

func searchOf(ctx context.Context, progs [2]*ir.Program, targets []*target, options Options) *search {
	s := &search{comparer: newComparer(ctx, progs, options), progs: progs, targets: targets}
	s.byIndex = make([]*target, len(progs[Old].Funcs))
	for _, t := range targets {
		t.generator = inputs.New(options.Seed, t.Funcs[:]...)
		s.byIndex[t.index()] = t
	}
	return s
}

func (t *target) index() int32 { return int32(t.Funcs[Old].Index) }

func (t *target) size() int { return len(t.Funcs[Old].Nodes) + len(t.Funcs[New].Nodes) }

// An effort is what a search may spend.
type effort struct {
	base, perNode int // steps
	runs          int // for each function
	runShare      int // one run may take this fraction of its function's steps
	steers        bool
}

var (
	quick    = effort{base: 100_000, perNode: 40, runs: 64, runShare: 6}
	thorough = effort{base: 12_000_000, perNode: 200, runs: 3000, runShare: 100, steers: true}
	sampling = effort{base: 400_000, perNode: 200, runs: 160, runShare: 30}
)

func effortFor(options Options) effort {
	if options.Thorough {
		return thorough
	}
	return quick
}

// test gives each function a share of the budget by its size. One whose changes no run has reached then draws on
// a share of a reserve, since its runs may just need more steps.
func (s *search) test(targets []*target, e effort, budget int) {
	nodes := 0
	for _, t := range targets {
		nodes += t.size()
	}
	if budget > 0 {
		e.runs = max(e.runs, budget/5000)
	} else {
		budget = e.base + e.perNode*nodes
	}
	for _, t := range targets {
		share := int(float64(budget) * float64(t.size()) / float64(nodes))
		steps := max(share/e.runShare, min(share/2, 20*t.size()), 1)
		s.sample(t, e.runs, share, steps)
		if e.steers {
			s.steer(t, share/2, steps)
		}
	}
	unreached := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return t.Changed == 0 || t.Reached > 0 })
	s.cells = reserveCells
	for _, t := range unreached {
		end := s.spent + max(2*budget/len(unreached), 1)
		for t.Reached == 0 && s.spent < end && t.Runs+t.Skipped < 8*e.runs && !s.over() && s.unconfirmed == nil {
			s.sample(t, 1, 1, end-s.spent)
		}
	}
	s.cells = 0
}

// reserveCells is the memory for a last try at a function whose arrays have large fixed extents.
const reserveCells = 1 << 23

func (s *search) over() bool { return s.found != nil || s.ctx.Err() != nil }

func (s *search) sample(t *target, runs, budget, steps int) {
	end := s.spent + budget
	for ; runs > 0 && s.spent < end && !s.over(); runs-- {
		in, supply := t.generator.Next()
		s.try(t, in, supply, steps)
		if len(in.Args) == 0 && len(in.Read) == 0 && (t.Runs > 0 || s.unconfirmed != nil) {
			return // the function has only this input
		}
	}
}

// try compares the programs on one input, and reports whether they agreed.
func (s *search) try(t *target, in *interp.Input, supply interp.Options, steps int) bool {
	s.recount(t, Old, false)
	s.recount(t, New, false)
	found, d := s.compare(in, supply, steps)
	if found == suspect && s.unconfirmed == nil && t.ambiguity == "" {
		found, d = s.rerunLonger(d, steps)
		if found == suspect {
			s.noteUnconfirmed(t, d)
		}
	}
	switch found {
	case agrees:
		t.Runs++
		s.cover(t, d)
		t.keep(in, d.Runs[Old])
		return true
	case differs:
		s.found = d
		if d.Kind != RunsOn {
			_, s.found = s.shrink(d, differs, max(steps, d.Runs[Old].Steps))
		}
	case callsDiffer:
		t.Skipped++
		t.ambiguity = "differ in their calls to functions without a body"
	default:
		t.Skipped++
		t.lastInconclusive = s.last
	}
	return false
}

func (s *search) noteUnconfirmed(t *target, d *Difference) {
	if old := d.Runs[Old]; old.Status == interp.OK || old.Bound == interp.OutOfSteps {
		s.unconfirmed = d
	} else {
		t.ambiguity = "part on an input for which the original meets a limit"
	}
}

// keep saves some complete runs, from which others are derived and relations are guessed.
func (t *target) keep(in *interp.Input, run *interp.Result) {
	const most, longest = 96, 6000
	if len(t.samples) < most && run.Status == interp.OK && run.Steps+run.Allocated < longest+4*t.size() {
		t.samples = append(t.samples, in)
	}
}

// cover credits two runs that agreed. If the original was cut short, what it did after its last event was not
// compared, so it runs again up to there.
func (s *search) cover(t *target, d *Difference) {
	if left := d.Agreed; d.Runs[Old].Status != interp.OK && len(t.Missed[Old]) > 0 {
		s.recount(t, Old, false)
		s.run(Old, d.Input, interp.Options{Event: func(interp.Event) bool { left--; return left > 0 }})
	}
	s.recount(t, Old, true)
	s.recount(t, New, true)
}

// recount notes how often the missed nodes of t and of the functions that it calls have run. With credit, those
// that have run since the last time are missed no more.
func (s *search) recount(t *target, side int, credit bool) {
	if t.callees == nil {
		t.callees = []*target{t}
		eachCallee(t.Funcs[Old], func(index int) {
			if callee := s.byIndex[index]; callee != nil && callee != t && callee.caller != t {
				callee.caller = t
				t.callees = append(t.callees, callee)
			}
		})
	}
	for _, u := range t.callees {
		missed, kept := u.Missed[side], 0
		for i, n := range missed {
			if count := s.machines[side].Count(u.Funcs[side], n); !credit || count == u.counts[side][i] {
				missed[kept], u.counts[side][kept] = n, count
				kept++
			}
		}
		u.Missed[side], u.Reached = missed[:kept], u.Reached+len(missed)-kept
		s.spent += len(missed) / 2
	}
}

func (s *search) conclude() (*Result, error) {
	if err := s.ctx.Err(); err != nil {
		return nil, err
	}
	result := &Result{Difference: s.found}
	if s.found == nil {
		result.Difference = s.unconfirmed
	}
	for _, t := range s.targets {
		switch d := result.Difference; {
		case d != nil && d.Input.Func == t.Funcs[Old].Signature:
			t.Verdict = Different
		case t.Verdict == Proved:
		case t.ambiguity != "" || t.Changed > 0 && t.Reached == 0:
			t.Verdict, t.Reason = Unknown, t.whyUnknown()
		default:
			t.Verdict = Tested
		}
		result.Funcs = append(result.Funcs, &t.FuncResult)
	}
	result.sum()
	return result, nil
}

func (t *target) whyUnknown() string {
	name := t.Funcs[Old].Name
	switch stop := t.lastInconclusive; {
	case t.ambiguity != "":
		return fmt.Sprintf("the versions of %s %s", name, t.ambiguity)
	case t.Runs > 0 || stop == nil:
		return fmt.Sprintf("none of %s reached the changed code of %s", words.Count(t.Runs, "valid run"), name)
	case stop.Node == nil || stop.Node.Kind == ir.Entry:
		return fmt.Sprintf("no run of %s was valid; in the last of %d, %s", name, t.Skipped, stop.Cause)
	default:
		return fmt.Sprintf("no run of %s was valid; the last of %d stopped at line %d: %s",
			name, t.Skipped, stop.Node.Line, stop.Cause)
	}
}
