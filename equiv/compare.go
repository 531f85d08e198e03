package equiv

import (
	"cmp"
	"context"

	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// A finding is what one input shows.
type finding uint8

const (
	inconclusive finding = iota // the original goes wrong, or a run meets a limit with nothing to compare
	agrees                      // to the end, or for as many events as the original had when it was cut short
	doubtful                    // the runs differ, but only by a guess of the interpreter or of the input
	suspect                     // the runs diverge, but one was cut short, so longer runs may yet agree
	differs
)

// In the first comparison, the new program may take slackFactor times the original's steps, and slackSteps more.
// Of the first, no more than longestSlack go beyond twice the original's.
const slackFactor, slackSteps, longestSlack = 20, 5000, 400_000_000

// mostEvents bounds the memory for one run of the original.
const mostEvents = 1 << 20

// fewReads is how many values a run that is cut off may have read, and still be thought to end in time.
const fewReads = 16

// What starting a run and recording an event cost, in steps.
const perRun, perEvent = 150, 8

// defaultPatience is in steps, and takes about a tenth of a second.
const defaultPatience = 20_000_000

// A comparer runs two programs on one input at a time.
type comparer struct {
	*scope
	ctx      context.Context
	machines [2]*interp.Machine
	memory   *sharedMemory
	files    [2]string
	events   []interp.Event // of the last run of the original
	last     *interp.Result
	spent    int // steps, with an allowance for memory and for starting a run
	cells    int // that the original may use, if more than its steps
	patience int
	patient  bool
	observe  [2]func(*interp.State)
	nudge    int               // see interp.Options
	parallel *parallelVersions // nil unless the new program has a loop that is marked as parallel
	// newStatics, if not nil, has the values with which the new version's statics start, in place of the input's.
	newStatics []interp.Cell
}

func newComparer(ctx context.Context, sc *scope, options Options) *comparer {
	progs := sc.progs
	c := &comparer{scope: sc, ctx: ctx, patience: cmp.Or(options.Patience, defaultPatience), memory: newSharedMemory(progs)}
	for side, prog := range progs {
		c.machines[side], c.files[side] = interp.Compile(prog), prog.Source.Name
	}
	c.parallel = newParallelVersions(progs)
	switch {
	case c.files[Old] != c.files[New]:
	case options.NewFunc != "" && options.NewFunc != options.Func:
		c.files[Old] += " (" + options.Func + ")"
		c.files[New] += " (" + options.NewFunc + ")"
	default:
		c.files[New] += " (rewritten)"
	}
	return c
}

func (c *comparer) run(side int, in *interp.Input, options interp.Options) *interp.Result {
	options.Observe = c.observe[side]
	options.Nudge = c.nudge
	result := c.machines[side].Run(c.ctx, in, options)
	c.spent += perRun + result.Steps + result.Allocated
	c.last = result
	return result
}

// compare completes the input by running the original with supply for at most that many steps, and then runs the
// new program against its events. The Difference is set unless the finding is inconclusive.
func (c *comparer) compare(t *target, in *interp.Input, supply interp.Options, steps int) (finding, *Difference) {
	in.Schedule = interp.InOrder // one that is being shrunk may have another
	found, d := c.runBoth(t, in, c.memory.keepUnshared(in, supply), steps)
	if found == agrees && c.parallel != nil {
		found, d = c.compareInParallel(d, steps)
	}
	switch {
	case found == differs || found == suspect && d.Kind != RunsOn:
		return c.scrutinize(found, d, steps)
	case found == agrees && t.unknown == "" && d.Runs[New].RestrictShared && !d.Runs[Old].RestrictShared:
		t.unknown = "only the new " + t.Funcs[New].Name + " passes pointers into one object to a restrict parameter"
	case found == agrees && t.unknown == "" && c.differInErrno(d.Runs):
		t.unknown = "the versions of " + t.Funcs[Old].Name + " differ in what <math.h> leaves in errno, which other files may read"
	case found == agrees && d.Runs[Old].Status == interp.OK && c.progs[Old].Limits.SetsErrno:
		t.otherMath = t.otherMath || d.Runs[Old].MathRan != d.Runs[New].MathRan
	}
	return found, d
}

// runBoth is compare without a look at what a difference rests on.
func (c *comparer) runBoth(t *target, in *interp.Input, supply interp.Options, steps int) (finding, *Difference) {
	c.events, in.Stubs = c.events[:0], true
	supply.Steps, supply.Cells = steps, max(steps, c.cells, 1<<12)
	supply.Event = func(e interp.Event) bool { c.events = append(c.events, e); return len(c.events) < mostEvents }
	wait := c.runNewAhead(t, in, &supply)
	old := c.run(Old, in, supply)
	ahead := wait()
	c.spent += perEvent * len(c.events)
	ended := old.Status == interp.OK
	t.wasCutShort = t.wasCutShort || tooLarge(old) && len(in.Read) <= fewReads
	if old.Status == interp.Fault || !ended && len(c.events) == 0 {
		return inconclusive, nil
	}
	d := &Difference{Input: in, Runs: [2]*interp.Result{old}, files: c.files, target: t}
	if ahead != nil && ahead.Status == interp.OK && ended && len(c.events) == 0 {
		d.Runs[New] = ahead
		c.spent += ahead.Steps + ahead.Allocated
	} else {
		c.follow(d)
	}
	in.Stubs = old.Calls != 0 || d.Runs[New].Calls != 0
	found := d.judge(len(c.events))
	if ended && stopsAtWrappedSize(d.Runs[New]) {
		t.wrappedAt = d.Runs[New].Node
	}
	if found == suspect && !ended && d.Kind == RunsOn { // neither has ended, so the new one may just be slower
		found = inconclusive
	}
	return found, d
}

// follow runs the new program. It goes on past an event that differs, to learn whether the run can be replayed.
func (c *comparer) follow(d *Difference) {
	old, in := d.Runs[Old], d.Input
	options := interp.Options{Steps: min(slackFactor*old.Steps, 2*old.Steps+longestSlack) + slackSteps, KeepReads: true}
	if c.patient {
		options.Steps += c.patience + min(1000*old.Steps, 10*c.patience)
	}
	reads, spare := 0, 16 // the input never runs out, but a few more values are enough to show the difference
	options.Read = func(t *ir.Type) (interp.Value, bool) {
		spare--
		return interp.Value{Type: t}, spare >= 0
	}
	options.Cells = 1<<24 + slackFactor*old.Allocated // enough for an endless recursion to show itself
	options.Event = func(e interp.Event) bool {
		if e.Node.Kind == ir.Read {
			reads++
		}
		switch {
		case d.Next[New] != nil:
		case d.Agreed < len(c.events) && c.events[d.Agreed].Same(e):
			d.Agreed++
		default:
			first := e
			d.Next[New] = &first
		}
		return old.Status == interp.OK || d.Next[New] == nil && d.Agreed < len(c.events)
	}
	d.Runs[New] = c.runNew(d, options)
	if d.Agreed < len(c.events) {
		next := c.events[d.Agreed]
		d.Next[Old] = &next
	}
	in.Read = in.Read[:max(reads, countReads(c.events))]
}

// inputOfNew returns the input as the new version takes it, which may have another name.
func (c *comparer) inputOfNew(d *Difference) *interp.Input {
	in := *d.Input
	in.Func = d.target.Funcs[New].Signature
	if c.newStatics != nil {
		in.Cells = c.memory.withStatics(in.Cells, c.newStatics)
	}
	return &in
}

// runNew runs the new version, and gives the input the further values that it read.
func (c *comparer) runNew(d *Difference, options interp.Options) *interp.Result {
	in := c.inputOfNew(d)
	run := c.run(New, in, options)
	d.Input.Read = in.Read
	return run
}

func countReads(events []interp.Event) (reads int) {
	for _, e := range events {
		if e.Node.Kind == ir.Read {
			reads++
		}
	}
	return reads
}

// judge sets d.Kind if the runs diverge. The original had that many events.
func (d *Difference) judge(events int) finding {
	old, run := d.Runs[Old], d.Runs[New]
	switch {
	case old.Status != interp.OK && d.Agreed == events:
		return agrees
	case d.Next[New] != nil, run.Status == interp.OK && d.Next[Old] != nil:
		d.Kind = Events
	case run.Status == interp.Fault:
		d.Kind = Faults
	case ranOn(run):
		d.Kind = RunsOn
		return suspect
	case run.Status == interp.Limit:
		return inconclusive
	default:
		if what, _, _ := d.firstChange(); what == "" {
			return agrees
		}
		d.Kind = Outcome
	}
	if old.Status != interp.OK || run.Status == interp.Limit && !ranOn(run) {
		return suspect
	}
	return differs
}

func ranOn(run *interp.Result) bool {
	return run.Bound == interp.OutOfSteps || run.Bound == interp.TooDeep
}

// shrink returns the smallest difference that it finds within a budget, among those no weaker than found.
func (c *comparer) shrink(d *Difference, found finding, steps int) (finding, *Difference) {
	const tries = 3000
	c.cells = max(c.cells, d.Runs[Old].Allocated)
	end := c.spent + c.patience
	if found == suspect {
		end = c.spent + c.patience/10
	}
	inputs.Shrink(d.Input, tries, func(in *interp.Input) bool {
		if c.spent+d.Runs[Old].Steps > end {
			return false
		}
		now, smaller := c.compare(d.target, in, inputs.Refit(in), steps)
		if now < found {
			return false
		}
		found, d = now, smaller
		return true
	})
	return found, d
}
