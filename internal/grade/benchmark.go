package grade

import (
	"context"
	_ "embed"
	"slices"
	"sync"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A benchmark is a sample with its costs before and after the reference. Only one that saves is scored.
type benchmark struct {
	*sample
	want              *expectation
	runs              []run
	before, reference int64
	original          [][]int64 // the cost of each node, by function and ID; nil if the cost has no such parts
	improved          [][]bool  // likewise, the nodes that the reference makes cheaper, and those just like them
}

func (b *benchmark) saving() int64 { return b.before - b.reference }

// saves reports whether the reference saves anything on a benchmark, which may be nil.
func (b *benchmark) saves() bool { return b != nil && b.saving() > 0 }

// benchmarks are those that a search has found to save.
type benchmarks struct {
	cost             Cost
	given, generated []*benchmark
	net              int64 // the saving on all that it has measured, less the losses
}

// findBenchmarks looks among samples that the reference rewrites. A rewrite may seldom save anything, since its loop does
// not run, say, or its expression is a constant. It then generates more programs, like those that do save.
func (j *ruleJudge) findBenchmarks(ctx context.Context, cost Cost, rewritten []*sample) *benchmarks {
	const least, most, furtherTries = 60, 150, 1500
	found := &benchmarks{cost: cost}
	programs := j.stream(killerStream, j.reference.aims())
	canGenerate := cost != Misses                  // no generated program is large enough to fill a cache
	for _, s := range slices.Backward(rewritten) { // the largest first
		if s.isGiven() || canGenerate && len(found.generated) < most {
			found.consider(newBenchmark(ctx, cost, s, j.expected[s]), programs)
		}
	}
	for try := 0; canGenerate && try < furtherTries && len(found.generated) < least && ctx.Err() == nil; try++ {
		s := programs.next()
		if e, err := j.expect(ctx, s); err == nil && len(e.result.Rewrites) > 0 {
			found.consider(newBenchmark(ctx, cost, s, e), programs)
		}
	}
	return found
}

func (found *benchmarks) count() int { return len(found.given) + len(found.generated) }

func (found *benchmarks) consider(b *benchmark, programs *stream) {
	if b == nil {
		return
	}
	found.net += b.saving()
	switch {
	case !b.saves():
	case b.isGiven():
		found.given = append(found.given, b)
	default:
		found.generated = append(found.generated, b)
		programs.prefer(b.sample)
	}
}

// newBenchmark returns nil if a run does not end well.
func newBenchmark(ctx context.Context, cost Cost, s *sample, e *expectation) *benchmark {
	runs := s.runsFor(ctx, cost)
	before, err := cost.measure(ctx, candidate{graphs: s.Program}, runs)
	if err != nil {
		return nil
	}
	after, err := cost.measure(ctx, candidate{graphs: e.result.Program}, runs)
	if err != nil {
		return nil
	}
	b := &benchmark{sample: s, want: e, runs: runs, before: before.total, reference: after.total, original: before.byNode}
	for i, costs := range after.byOrigin(e.result.Program) {
		fn := s.Funcs[i]
		b.improved = append(b.improved, make([]bool, len(fn.Nodes)))
		for n := range fn.All() {
			if costs[n.ID] >= b.original[i][n.ID] {
				continue
			}
			for twin := range fn.All() {
				b.improved[i][twin.ID] = b.improved[i][twin.ID] || twin.Equal(n.Stmt)
			}
		}
	}
	return b
}

//go:embed benchmarks.trans
var benchmarkText []byte

var benchmarkRules = sync.OnceValue(func() *trans.Rules {
	rules, err := trans.Parse(&ir.Source{Name: "benchmarks.trans", Text: benchmarkText}, syntax.Options{})
	if err != nil {
		panic(err)
	}
	return rules
})

// withoutOtherSavings runs each strategy of benchmarks.trans on some benchmarks. It leaves out one after which the
// reference often has less to rewrite, since what that strategy takes away is then part of the task.
func (j *ruleJudge) withoutOtherSavings(ctx context.Context, cost Cost, benchmarks []*benchmark) []*benchmark {
	for _, strategy := range []string{"hide_constants", "write_dead_values"} {
		var derived []*benchmark
		poorer := 0
		for _, old := range benchmarks {
			b := j.derive(ctx, cost, old, strategy)
			if b.saves() {
				derived = append(derived, b)
			}
			if !b.saves() || len(b.want.result.Rewrites) < len(old.want.result.Rewrites) {
				poorer++
			}
		}
		if 3*poorer <= len(benchmarks) {
			benchmarks = derived
		}
	}
	return benchmarks
}

// derive returns the benchmark that a strategy makes of another, or nil if the reference fails on it.
func (j *ruleJudge) derive(ctx context.Context, cost Cost, old *benchmark, strategy string) *benchmark {
	result, err := benchmarkRules().Apply(ctx, old.Program, trans.Options{Rule: strategy})
	if err != nil || len(result.Rewrites) == 0 {
		return old
	}
	prog, err := text.Parse(&ir.Source{Name: old.Source.Name, Text: text.Format(result.Program)})
	if err != nil {
		return old
	}
	s := old.variant(prog)
	e, err := j.expect(ctx, s)
	if err != nil {
		return nil
	}
	return newBenchmark(ctx, cost, s, e)
}
