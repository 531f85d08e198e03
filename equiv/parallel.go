package equiv

import (
	"slices"

	"transcheck/depend"
	"transcheck/internal/schedule"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A loop that is marked as parallel may run in more ways than its graph does. So an input on which the two graphs agree
// is tried again: with the new program's marked loops in other orders, and under a watch for data
// races. The original is excused wherever its own marked loops fail the same test.

// parallelVersions has what those tests need of each program, made on first use.
type parallelVersions struct {
	progs     [2]*ir.Program
	isMarked  [2]bool
	reordered [2][interp.AtOnce]*interp.Machine // by side and schedule
	races     [2]*depend.RaceFinder
}

// newParallelVersions returns nil if the new program has no marked loop.
func newParallelVersions(progs [2]*ir.Program) *parallelVersions {
	p := &parallelVersions{progs: progs}
	for side, prog := range progs {
		p.isMarked[side] = slices.ContainsFunc(prog.Funcs, (*ir.Func).HasParallel)
	}
	if !p.isMarked[New] {
		return nil
	}
	return p
}

func (p *parallelVersions) inOrder(side int, order interp.Schedule) *interp.Machine {
	if p.reordered[side][order] == nil {
		keepsFloats := p.progs[Old].ReordersFloats
		p.reordered[side][order] = interp.Compile(schedule.Program(p.progs[side], order, keepsFloats))
	}
	return p.reordered[side][order]
}

// compareInParallel takes two runs that agree, and returns them or a difference on their input.
func (c *comparer) compareInParallel(agreed *Difference, steps int) (finding, *Difference) {
	if agreed.Runs[Old].Status != interp.OK || agreed.target.unknown != "" { // a mark may then say less than its pragma
		return agrees, agreed
	}
	if c.parallel.isMarked[Old] && c.runAtOnce(Old, agreed.Input) != nil {
		return agrees, agreed
	}
	for _, order := range []interp.Schedule{interp.Backwards, interp.OddFirst} {
		d := c.differenceInOrder(New, order, agreed, steps)
		if d != nil && (!c.parallel.isMarked[Old] || c.differenceInOrder(Old, order, agreed, steps) == nil) {
			return differs, d
		}
	}
	if raced := c.runAtOnce(New, c.inputOfNew(agreed)); raced != nil {
		agreed.Input = agreed.Input.Clone()
		agreed.Input.Schedule = interp.AtOnce
		agreed.Kind, agreed.Cause, agreed.Runs[New] = Faults, raced.Cause, raced
		return differs, agreed
	}
	return agrees, agreed
}

// differenceInOrder compares the original with one side's program, whose marked loops run in another order.
func (c *comparer) differenceInOrder(side int, order interp.Schedule, agreed *Difference, steps int) *Difference {
	machines, observe, statics := c.machines, c.observe, c.newStatics
	defer func() { c.machines, c.observe, c.newStatics = machines, observe, statics }()
	c.machines[New], c.observe = c.parallel.inOrder(side, order), [2]func(*interp.State){}
	t := agreed.target
	if side == Old {
		t = &target{FuncResult: FuncResult{Funcs: [2]*ir.Func{t.Funcs[Old], t.Funcs[Old]}}}
		c.newStatics = nil
	}
	found, d := c.runBoth(t, agreed.Input.Clone(), interp.Options{}, steps)
	if found != differs {
		return nil
	}
	d.Input.Schedule = order
	return d
}

// runAtOnce returns one side's run if it has a data race, or else nil.
func (c *comparer) runAtOnce(side int, in *interp.Input) *interp.Result {
	const mostSteps = 1_000_000
	p := c.parallel
	if p.races[side] == nil {
		p.races[side] = depend.NewRaceFinder(p.progs[side])
	}
	run, raced := p.races[side].Run(c.ctx, in, mostSteps)
	c.spent += perRun + run.Steps
	if !raced {
		return nil
	}
	return run
}
