package equiv

import (
	"fmt"

	"transcheck/equiv/internal/endless"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// Two runs may part where one of them is cut off. The new program may then be only slow, or the original may go wrong
// later, which excuses everything. So such a run is made longer, and counts as endless only if package endless shows
// that it is. If neither settles it, the difference is doubtful.

// settle takes a suspect difference. It stays suspect only if it is sure, but one of its runs cannot be replayed to an
// end: the original goes on for ever, or the new program overflows after an event that differs.
//
// The input is shrunk first. If one program is only slow, the shrunk input only just exhausts the first budget, and
// so is well within the second.
func (c *comparer) settle(d *Difference, steps int) (finding, *Difference) {
	if d.Runs[Old].Status != interp.OK && steps > slackSteps { // most of such a run comes after they diverge
		if found, sooner := c.compareAgain(d, slackSteps); found >= suspect {
			d, steps = sooner, slackSteps
		}
	}
	found, d := c.shrink(d, suspect, steps)
	switch {
	case found == differs:
		return found, d
	case d.Runs[Old].Status != interp.OK:
		return c.settleOriginal(d, steps)
	case d.Kind == RunsOn:
		return c.settleNew(d, steps)
	}
	return suspect, d
}

func (c *comparer) compareAgain(d *Difference, steps int) (finding, *Difference) {
	in := d.Input.Clone()
	return c.compare(d.target, in, inputs.Refit(in), steps)
}

func (c *comparer) comparePatiently(d *Difference, steps int) (finding, *Difference) {
	c.patient = true
	defer func() { c.patient = false }()
	return c.compareAgain(d, steps)
}

// settleNew takes an input on which the original has ended, and the new program has not.
func (c *comparer) settleNew(d *Difference, steps int) (finding, *Difference) {
	if !c.showEndless(d, New) {
		found, longer := c.comparePatiently(d, steps)
		switch {
		case found != suspect || longer.Kind != RunsOn:
			return found, longer
		case c.showEndless(longer, New):
			d = longer
		case longer.Agreed > d.Agreed:
			return inconclusive, nil // the new program is slow, but still has events
		default:
			longer.doubt = doubt{why: "perhaps only in speed: it was not shown that the new one never ends"}
			return doubtful, longer
		}
	}
	found, d := c.scrutinize(differs, d, steps)
	if found == suspect && d.Kind == RunsOn { // on another input, whose statics have their initial values
		return c.settleNew(d, steps)
	}
	return found, d
}

// settleOriginal takes an input on which the runs have parted before the original was cut off.
func (c *comparer) settleOriginal(d *Difference, steps int) (finding, *Difference) {
	c.compareAgain(d, steps)
	early := len(c.events)
	steps = 16*steps + c.patience/50
	found, d := c.comparePatiently(d, steps)
	switch {
	case found != suspect:
		return found, d
	case d.Runs[Old].Status == interp.OK && d.Kind == RunsOn:
		return c.settleNew(d, steps)
	case d.Runs[Old].Status == interp.OK:
		return suspect, d
	case c.showEndless(d, Old):
		d.Input.Read = d.Input.Read[:min(len(d.Input.Read), d.Agreed+1)]
		return suspect, d
	case d.Runs[Old].Bound == interp.OutOfSteps && len(c.events) < 2*early:
		return inconclusive, nil // the original has stopped having events, so it may well go wrong
	}
	return c.finishOriginal(d, steps+c.patience)
}

// finishOriginal runs the original alone, which needs no memory for its events.
func (c *comparer) finishOriginal(d *Difference, steps int) (finding, *Difference) {
	in := d.Input.Clone()
	options := inputs.Refit(in)
	options.Steps, options.Cells = steps, max(steps, c.cells)
	options.Event = func(interp.Event) bool { return true }
	switch run := c.run(Old, in, options); run.Status {
	case interp.Fault:
		return inconclusive, nil
	case interp.OK:
		d.Input, d.Runs[Old] = in, run
		return c.scrutinize(differs, d, steps)
	default:
		d.doubt = doubt{why: fmt.Sprintf("the original may yet go wrong: it had not ended after %d steps", run.Steps)}
		return doubtful, d
	}
}

// showEndless reports whether a run that was cut off is shown to go on as it has, and if so notes why.
func (c *comparer) showEndless(d *Difference, side int) bool {
	const mostWatched = 1 << 18 // steps, enough for a 16-bit counter to come round
	claim, in := endless.NeverGoesWrong, d.Input.Clone()
	options := inputs.Refit(in)
	if side == New {
		claim, in, options = endless.NeverEnds, c.inputOfNew(d), interp.Options{}
	}
	options.ObserveFrom = d.Runs[side].Steps / 2
	options.Steps = options.ObserveFrom + min(c.patience/4, mostWatched)
	options.Cells = 1<<24 + d.Runs[side].Allocated
	why, steps := endless.Show(c.ctx, claim, c.progs[side], c.machines[side], in, options)
	c.spent += steps
	d.endless = why
	return why != ""
}
