package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/loopnest"
)

// This file chooses how a sound answer to a rule task is scored. Unless the task names a cost, that follows from what
// the reference does to the test programs:
//
//	it reshapes loops or reorders their stores      the share of those loops (sites.go, shape.go, order.go)
//	it saves operations, and seldom deletes a copy  the share of that saving (outcome.go)
//	it removes statements or reads                  the share of those removals (savings.go)
//	anything else                                   the share of the rewrites that give the same graph (sites.go)

// The costs that only a rule task may name. They count the reference's rewrites, and measure no program.
const (
	byLoops    Cost = "loops"
	byRewrites Cost = "rewrites"
)

// A scoring gives points to an answer that tests have found sound.
type scoring interface {
	// score takes the answer's attempts at all the shared and hidden samples.
	score(ctx context.Context, t *ruleTrial, attempts map[*sample]*attempt) *verdict
}

func (j *ruleJudge) chooseScoring(ctx context.Context) (scoring, error) {
	rewritten := slices.DeleteFunc(slices.Concat(j.hidden, j.shared), func(s *sample) bool {
		return len(j.expected[s].result.Rewrites) == 0
	})
	cost := j.task.Cost
	if units[cost] != "" {
		if found := j.findBenchmarks(ctx, cost, rewritten); found.count() > 0 {
			return j.newOutcome(ctx, found), nil
		}
		return nil, fmt.Errorf("the reference saves no %s on any program; add one on which it does", units[cost])
	}
	if cost != byRewrites {
		if finder := j.loopGoals(ctx, rewritten); finder != nil {
			return j.newCompleteness(ctx, finder, transformsLoops)
		}
	}
	if cost == "" && !j.holdsFor(rewritten, 1./4, deletesCopy) {
		// Hoisting may lose in all, since many generated loops never run. Skewing may save on a few programs by chance.
		found := j.findBenchmarks(ctx, Operations, rewritten)
		if found.count() > 0 && (found.net > 0 || j.holdsFor(rewritten, 1./4, lightensLoops)) {
			return j.newOutcome(ctx, found), nil
		}
	}
	if j.holdsFor(rewritten, 1./2, func(before, after *ir.Program) bool { return newSavings(before, after).reducesWork() }) {
		return j.newCompleteness(ctx, func(_ context.Context, s *sample, e *expectation) goals {
			return newSavings(s.Program, e.result.Program)
		}, makesRewrites)
	}
	return j.newCompleteness(ctx, func(ctx context.Context, s *sample, e *expectation) goals {
		form := func(_ context.Context, p *ir.Program) string { return canonical(p, s.Program) }
		return j.sitesOf(ctx, s, e, comparison{observe: form, meets: isSame})
	}, makesRewrites)
}

// holdsFor reports whether something is true of what the reference makes of more than a fraction of some samples.
func (j *ruleJudge) holdsFor(samples []*sample, fraction float64, test func(before, after *ir.Program) bool) bool {
	count := 0
	for _, s := range samples {
		if test(s.Program, j.expected[s].result.Program) {
			count++
		}
	}
	return float64(count) > fraction*float64(len(samples))
}

// loopGoals returns the goals of a reference that reshapes loops or reorders their stores, or else nil. An answer must
// reorder some stores too if the reference does both, since strip-mining alone is no tiling.
func (j *ruleJudge) loopGoals(ctx context.Context, rewritten []*sample) goalFinder {
	isReordering := slices.ContainsFunc(rewritten, func(s *sample) bool { return reorders(ctx, s, j.expected[s].result.Program) })
	for form := range shapeCount {
		if j.holdsFor(rewritten, 1./4, func(before, after *ir.Program) bool { return form.loopsIn(before, after) != nil }) {
			j.mustReorder = isReordering
			return func(ctx context.Context, s *sample, e *expectation) goals {
				return j.sitesOf(ctx, s, e, comparison{observe: form.observer(s.Program), meets: isSubset, conclusive: true})
			}
		}
	}
	if !isReordering {
		return nil
	}
	return func(ctx context.Context, s *sample, e *expectation) goals {
		return j.sitesOf(ctx, s, e, comparison{observe: storeOrder(ctx, s), meets: isSame, conclusive: true})
	}
}

// deletesCopy reports whether a rewrite has deleted, and not just moved, a statement that has no operator. Counting
// operations would overlook that.
func deletesCopy(before, after *ir.Program) bool {
	count := func(prog *ir.Program) (statements int) {
		for _, fn := range prog.Funcs {
			for n := range fn.All() {
				if n.Kind != ir.Skip {
					statements++
				}
			}
		}
		return statements
	}
	return count(after) < count(before) && slices.ContainsFunc(newSavings(before, after), func(l *funcSavings) bool {
		return slices.ContainsFunc(l.savings, func(saved saving) bool { return saved.op == 0 && weightOf(saved.node.Stmt) == 0 })
	})
}

// lightensLoops reports whether a rewrite has left fewer operations in loops, each counted once for every loop around it.
func lightensLoops(before, after *ir.Program) bool {
	weigh := func(prog *ir.Program) (sum int64) {
		for _, fn := range prog.Funcs {
			for _, loop := range loopnest.New(fn).Loops {
				for _, n := range loop.Nodes {
					sum += weightOf(n.Stmt)
				}
			}
		}
		return sum
	}
	return weigh(after) < weigh(before)
}
