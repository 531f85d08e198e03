package grade

import (
	"context"
	"fmt"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/trans"
)

// This file scores a rule by its outcome: its share of the cost that the reference saves, averaged over the programs on
// which the reference saves any. How it gets there does not matter.
//
// Random programs offer many savings that are not the task's, and an answer must not earn its marks by those. So:
//
//   - The programs offer no dead code and no constants to fold, unless the reference profits from those (benchmark.go).
//   - The share is the lesser of two. One counts the whole program. The other counts only the statements that the
//     reference makes cheaper, wherever the answer has moved their work.

const (
	givenWeight = 5 // a given program counts as so many generated ones
	mostSurplus = 2 // one program counts for at most this multiple of the reference's saving
)

// An outcome is the scoring by one cost.
type outcome struct {
	cost       Cost
	benchmarks []*benchmark
}

// newOutcome returns the scoring on some benchmarks. It adds those that are new to the shared samples.
func (j *ruleJudge) newOutcome(ctx context.Context, found *benchmarks) *outcome {
	o := &outcome{cost: found.cost, benchmarks: found.given}
	for _, b := range j.withoutOtherSavings(ctx, found.cost, found.generated) {
		o.benchmarks = append(o.benchmarks, b)
		if j.expected[b.sample] == nil {
			j.expected[b.sample] = b.want
			j.shared = append(j.shared, b.sample)
		}
	}
	return o
}

// A measurement is what an answer saves on a benchmark, in multiples of what the reference saves.
type measurement struct {
	cost            int64
	whole, improved float64
}

func (m measurement) share() float64 { return min(m.whole, m.improved) }

// measure reports false if a run does not end well. For a sound answer that is a limit, such as an overflow.
func (o *outcome) measure(ctx context.Context, b *benchmark, got *trans.Result) (measurement, bool) {
	if len(got.Rewrites) == 0 {
		return measurement{cost: b.before}, true
	}
	after, err := o.cost.measure(ctx, candidate{graphs: got.Program}, b.runs)
	if err != nil {
		return measurement{}, false
	}
	whole := b.before - after.total
	improved := whole
	if after.byNode != nil {
		improved = 0
	}
	for i, costs := range after.byOrigin(got.Program) {
		for id, isImproved := range b.improved[i] {
			if isImproved {
				improved += max(0, b.original[i][id]-costs[id])
			}
		}
	}
	relative := func(saved int64) float64 { return max(0, min(float64(saved)/float64(b.saving()), mostSurplus)) }
	return measurement{after.total, relative(whole), relative(improved)}, true
}

func (o *outcome) score(ctx context.Context, t *ruleTrial, attempts map[*sample]*attempt) *verdict {
	var whole, improved, weights float64
	var example *sample
	excused := len(o.benchmarks) / 10 // that cannot be measured
	for _, b := range o.benchmarks {
		m, ok := o.measure(ctx, b, attempts[b.sample].got)
		if !ok && excused > 0 {
			excused--
			continue
		}
		weight := 1.0
		if b.isGiven() {
			weight = givenWeight
		}
		// The conversions keep a compiler from fusing these operations, which would round otherwise on some machines.
		whole += float64(weight * m.whole)
		improved += float64(weight * m.improved)
		weights += weight
		if ok && m.share() < closeEnough && b.isBetterExampleThan(example) {
			example = b.sample
		}
	}
	share := min(whole, improved) / weights
	if share >= closeEnough {
		return earned(1, fmt.Sprintf("sound in all tests, and saves as many %s as the reference", units[o.cost]))
	}
	if share < 1-closeEnough { // which another optimisation may save by chance
		share = 0
	}
	v := earned(share, fmt.Sprintf("sound in all tests, but saves %d%% of the %s that the reference saves", int(100*share), units[o.cost]))
	if example != nil {
		t.illustrate(ctx, v, example, func(s *sample) *flaw { return o.shortfall(ctx, t.compare(ctx, s)) })
	}
	return v
}

// shortfall returns how an attempt, which may be nil, saves less than the reference. It returns nil if it does not.
func (o *outcome) shortfall(ctx context.Context, a *attempt) *flaw {
	if a == nil {
		return nil
	}
	b := newBenchmark(ctx, o.cost, a.sample, a.want)
	if !b.saves() {
		return nil
	}
	m, ok := o.measure(ctx, b, a.got)
	if !ok || m.share() >= closeEnough {
		return nil
	}
	costs := fmt.Sprintf("%s: %d before, %d with yours, and %d can be reached", units[o.cost], b.before, m.cost, b.reference)
	if o.cost != Size {
		costs += ", in " + words.Count(len(b.runs), "run")
	}
	f := &flaw{sample: a.sample, verdict: verdict{status: Partial, details: append(a.output(), costs)}}
	if n, fn := b.missedNode(a); n != nil {
		f.line = int(n.Line)
		f.details = append(f.details, fmt.Sprintf("missed: %s, can cost less", place(fn, n)))
	}
	return f
}

// missedNode returns a node that the reference has changed to make it cheaper, and that an attempt has kept; or nil.
func (b *benchmark) missedNode(a *attempt) (*ir.Node, *ir.Func) {
	for i, improved := range b.improved {
		for n := range b.Funcs[i].All() {
			if improved[n.ID] && keeps(a.got.Program.Funcs[i], n) && !keeps(a.want.result.Program.Funcs[i], n) {
				return n, b.Funcs[i]
			}
		}
	}
	return nil, nil
}
