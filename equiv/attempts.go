package equiv

import (
	"slices"

	"transcheck/equiv/internal/bisim"
	"transcheck/equiv/internal/reorder"
	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// attempts are the tries at proving one function.
type attempts struct {
	prover     *bisim.Prover
	proof      *bisim.Proof
	regions    []*reorder.Region // that the proof takes as single steps
	failures   []*bisim.Failure
	reordering string // what was not shown of loops that differ
}

// run tries the cheapest ways first. Regions whose order is kept come late, since a relation explains them better.
func (a *attempts) run() bool {
	if a.try(nil, bisim.Plain) {
		return true
	}
	if a.prover.HasObjects() { // long walks through reordered loops give hard queries, which say nothing of what follows
		a.prover.Refund()
	}
	var found []*reorder.Region
	found, a.reordering = reorder.Find(a.prover.Setting)
	permuted := slices.ContainsFunc(found, func(r *reorder.Region) bool { return r.Permutes })
	return !permuted && a.try(nil, bisim.Usual) ||
		len(found) > 0 && a.try(found, bisim.Plain, bisim.Usual, bisim.Full) ||
		permuted && a.try(nil, bisim.Usual) ||
		a.try(nil, bisim.Full)
}

func (a *attempts) try(regions []*reorder.Region, efforts ...bisim.Effort) bool {
	var summaries []*symbolic.Summary
	for _, region := range regions {
		summaries = append(summaries, region.Summary)
	}
	for _, effort := range efforts {
		var failure *bisim.Failure
		a.proof, failure = a.prover.Prove(effort, summaries)
		if failure == nil {
			a.regions = regions
			return true
		}
		a.failures = append(a.failures, failure)
	}
	return false
}

// proveWithLoopsForCalls proves a function whose new version calls memset or memcpy where the original has a loop.
// It returns nil if it cannot.
func (s *search) proveWithLoopsForCalls(t *target, client *smt.Client, first *symbolic.Setting) *attempts {
	looping := first.WithLoopsForCalls()
	if looping == nil {
		return nil
	}
	setting, err := symbolic.NewSetting(s.ctx, client, first.Callees, [2]*ir.Func{t.Funcs[Old], looping})
	if err != nil {
		return nil
	}
	prog := withFunc(s.progs[New], looping)
	a := &attempts{prover: bisim.New(setting, t.samples, [2]*interp.Machine{s.machines[Old], interp.Compile(prog)})}
	if !a.run() {
		return nil
	}
	return a
}
