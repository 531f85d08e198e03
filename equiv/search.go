package equiv

import (
	"cmp"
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
// function or global that the original exports is missing or has other types, or if ctx ends.
func Test(ctx context.Context, before, after *ir.Program, options Options) (*Result, error) {
	s, err := newSearch(ctx, before, after, options)
	if err != nil {
		return nil, err
	}
	s.testFully(s.targets, options)
	return s.conclude()
}

// Identical reports whether two programs have the same functions and globals, with the same graphs and values.
func Identical(a, b *ir.Program) bool {
	return !slices.ContainsFunc(newSymbols([2]*ir.Program{a, b}).all, func(s *symbol) bool { return s.changed })
}

// A search looks for an input on which two programs differ.
type search struct {
	*comparer
	byIndex []*target // by the index of the old function; nil if it is not affected
	found   *Difference
	options Options
	// unconfirmed is a difference on an input where a run has no end. It is reported if there is no better one.
	unconfirmed *Difference
}

// A target is the two versions of a function under test. Changed is 0 just when their graphs are identical, and so
// are the globals that they name.
type target struct {
	FuncResult
	generator        *inputs.Generator
	counts           [2][]uint64    // how often each node in Missed had been executed after the last run
	callees          []*target      // itself, and the targets that it calls
	caller           *target        // the last to list it among its callees
	lastInconclusive *interp.Result // the last run that was inconclusive
	ambiguity        string         // why runs that diverged could not be called different
	doubtful         *Difference    // the first such runs, if they rest on a guess
	unknown          string         // why it gets no yes whatever the runs show, if so
	excuse           string         // why some runs that diverged were discarded
	unmodelled       *ir.Signature  // a piece without a model, for which a run that agreed did not count
	exposedStatic    *ir.Var        // a static that its changes use, and that a call back into the file may use too
	wrappedAt        *ir.Node       // where only the new run stopped, at an unsigned difference that is too large for an int
	otherMath        bool           // of two runs that agreed, only one had some operation that may set errno
	needsHistories   bool           // a difference rests on statics
	wasCutShort      bool           // a run that reads little has needed more steps or memory
	ended            int            // the runs in which both versions came to their end, and agreed
	settled          int            // the suspect differences that were looked into
	samples          []*interp.Input
	cutoffs          []cutoff
}

func newSearch(ctx context.Context, before, after *ir.Program, options Options) (*search, error) {
	sc, err := newScope([2]*ir.Program{before, after}, options)
	if err != nil {
		return nil, err
	}
	return searchOf(ctx, sc, options), nil
}

func searchOf(ctx context.Context, sc *scope, options Options) *search {
	s := &search{comparer: newComparer(ctx, sc, options), options: options}
	s.byIndex = make([]*target, len(sc.progs[Old].Funcs))
	for _, t := range sc.targets {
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
	long          int // the steps for long runs, and as many again for those of main
	longest       int // further steps for runs that are guessed to need them
	sizes         int // the steps for runs at the sizes that a function names
	steers        bool
}

var (
	quick    = effort{base: 100_000, perNode: 40, runs: 64, runShare: 6, long: 20_000_000, sizes: 1_000_000}
	thorough = effort{base: 12_000_000, perNode: 200, runs: 3000, runShare: 100, long: 200_000_000, longest: 1_000_000_000, sizes: 100_000_000, steers: true}
	linking  = effort{base: 100_000, perNode: 200, runs: 100, runShare: 15}
	sampling = effort{base: 400_000, perNode: 200, runs: 160, runShare: 30, long: 5_000_000}
)

func effortFor(options Options) effort {
	if options.Thorough {
		return thorough
	}
	return quick
}

// testFully makes every kind of test that the options allow.
func (s *search) testFully(targets []*target, options Options) {
	e := effortFor(options)
	s.test(targets, e, options.Budget)
	if options.Budget == 0 {
		s.runLong(targets, e)
		s.testSizes(targets, e)
	}
	if len(targets) > 0 {
		s.testHistories(e.base, e.base/e.runShare)
	}
}

func (t *target) isMain() bool { return t.Funcs[Old].Name == "main" }

// isOnlyInput reports whether the function can have no other input than this one, which a run has completed.
func (s *search) isOnlyInput(t *target, in *interp.Input) bool {
	return len(in.Args)+len(in.Read)+len(in.Cells) == 0 && !in.Stubs && (t.isMain() || !s.memory.anyVaries)
}

// test gives each function a share of the budget by its size. One whose changes no run has reached then draws on
// a share of a reserve, since its runs may just need more steps.
func (s *search) test(targets []*target, e effort, budget int) {
	hasLongRuns := budget == 0 && e.long > 0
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
		s.testGuards(t, share, steps)
		if e.steers {
			s.steer(t, share/2, steps)
		}
	}
	unreached := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool {
		return t.Changed == 0 || t.Reached > 0 || hasLongRuns && t.wasCutShort && t.ended == 0
	})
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
		if s.isOnlyInput(t, in) && (t.Runs > 0 || s.unconfirmed != nil || t.ambiguity != "") {
			return // the function has only this input
		}
	}
}

// try compares the programs on one input, and reports whether they agreed.
func (s *search) try(t *target, in *interp.Input, supply interp.Options, steps int) bool {
	s.recount(t, Old, false)
	s.recount(t, New, false)
	found, d := s.compare(t, in, supply, steps)
	const mostInDoubt = 3 // each takes all the patience
	if found == suspect && s.unconfirmed == nil && (t.ambiguity == "" || t.settled < mostInDoubt) {
		t.settled++
		found, d = s.settle(d, steps)
		if found == suspect {
			s.noteUnconfirmed(t, d)
		}
	}
	s.record(t, found, d, steps)
	return found == agrees
}

// record notes what one input has shown.
func (s *search) record(t *target, found finding, d *Difference, steps int) {
	switch found {
	case agrees:
		t.Runs++
		if d.Runs[Old].Status == interp.OK {
			t.ended++
		}
		if piece := cmp.Or(d.Runs[Old].Unmodelled, d.Runs[New].Unmodelled); piece != nil && s.options.Thorough {
			t.unmodelled = piece
		} else {
			s.cover(t, d)
		}
		t.keep(d.Input, d.Runs[Old])
	case differs:
		s.noteDifference(t, d, steps)
	case doubtful:
		t.Skipped++
		t.noteDoubt(d)
	default:
		t.Skipped++
		t.lastInconclusive = s.last
	}
}

// noteDifference ends the search, unless it was asked only about a caller of the function.
func (s *search) noteDifference(t *target, d *Difference, steps int) {
	isCallee := s.root != nil && t != s.root.target
	if isCallee && t.unknown != "" {
		return
	}
	if d.Kind != RunsOn {
		_, d = s.shrink(d, differs, max(steps, d.Runs[Old].Steps))
	}
	if !isCallee {
		s.found = d
		return
	}
	t.unknown = fmt.Sprintf("the versions of %s differ, but no run of %s was found to show it", t.Funcs[Old].Name, s.root.name)
	t.doubtful = d
}

func (s *search) noteUnconfirmed(t *target, d *Difference) {
	if s.root != nil && t != s.root.target {
		t.ambiguity = "part on an input for which a run meets a limit"
	} else {
		s.unconfirmed = d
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
		t.callees = s.calleesOf(t)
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

// calleesOf returns t and the targets that it calls; of a function that stands for the whole program, all targets.
func (s *search) calleesOf(t *target) []*target {
	if t.isMain() || s.root != nil && t == s.root.target {
		return s.targets
	}
	callees := []*target{t}
	for n := range t.Funcs[Old].All() {
		if n.Kind != ir.Call || n.Src.Callee.Index < 0 {
			continue
		}
		if callee := s.byIndex[n.Src.Callee.Index]; callee != nil && callee != t && callee.caller != t {
			callee.caller = t
			callees = append(callees, callee)
		}
	}
	return callees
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
		case d != nil && d.target == t:
			t.Verdict = Different
		case t.Verdict == Proved && t.unknown == "":
		case t.unknown == "" && t.ambiguity == "" && s.blindSpot(t) != "":
			t.Verdict, t.Reason = Unknown, s.blindSpot(t)
		case t.unknown != "" || t.ambiguity != "" || t.Changed > 0 && t.Reached == 0 || t.excuse != "" && t.Runs == 0:
			t.Verdict, t.Reason = Unknown, t.whyUnknown()
			t.InDoubt = t.unknown != "" || t.ambiguity != ""
		default:
			t.Verdict = Tested
		}
		result.Funcs = append(result.Funcs, &t.FuncResult)
	}
	result.sum()
	doubted := slices.IndexFunc(s.targets, func(t *target) bool { return t.Verdict == Unknown && t.doubtful != nil })
	switch {
	case result.Difference != nil:
		result.Verdict = Different
		result.Reason = ""
		s.share(result.Difference)
	case doubted >= 0:
		result.Reason = s.targets[doubted].Reason
		result.Doubtful = s.targets[doubted].doubtful
		s.share(result.Doubtful)
	case s.unknown != "":
		result.Verdict = Unknown
		result.Reason = s.unknown
		result.InDoubt = true
	}
	return result, nil
}

// share marks an input that has other names than the new program, so that it replays there too.
func (s *search) share(d *Difference) {
	in := d.Input
	version := d.target.Funcs[New].Signature
	if other := s.progs[New].Func(in.Func.Name); in.Func != d.target.Funcs[Old].Signature && other != nil {
		version = other.Signature
	}
	sameName := func(v, w *ir.Var) bool { return v.Name == w.Name }
	isLacking := func(cell interp.Cell) bool {
		versions := s.memory.byName[cell.Global]
		return cell.Global != "" && (versions[Old] == nil || versions[New] == nil)
	}
	in.Shared = !slices.EqualFunc(in.Func.Params, version.Params, sameName) || slices.ContainsFunc(in.Cells, isLacking)
}

func (t *target) whyUnknown() string {
	name := t.Funcs[Old].Name
	switch stop := t.lastInconclusive; {
	case t.unknown != "":
		return t.unknown
	case t.ambiguity != "":
		return fmt.Sprintf("the versions of %s %s", name, t.ambiguity)
	case t.excuse != "":
		return fmt.Sprintf("the versions of %s differ, but only where %s", name, t.excuse)
	case t.Runs > 0 || stop == nil:
		return fmt.Sprintf("none of %s reached the changed code of %s", words.Count(t.Runs, "valid run"), name)
	case stop.Node == nil || stop.Node.Kind == ir.Entry:
		return fmt.Sprintf("no run of %s was valid; in the last of %d, %s", name, t.Skipped, stop.Cause)
	default:
		return fmt.Sprintf("no run of %s was valid; the last of %d stopped at line %d: %s",
			name, t.Skipped, stop.Node.Line, stop.Cause)
	}
}
