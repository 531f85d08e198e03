package grade

import (
	"context"
	_ "embed"
	"sync"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A benchmark is a sample on which the reference saves something.
type benchmark struct {
	*sample
	want              *expectation
	runs              []run
	before, reference int64
	original          [][]int64 // the cost of each node, by function and ID; nil if the cost has no such parts
	improved          [][]bool  // likewise, the nodes that the reference makes cheaper, and those just like them
}

func (b *benchmark) saving() int64 { return b.before - b.reference }

// newBenchmark returns nil if the reference saves nothing on a sample.
func newBenchmark(ctx context.Context, cost Cost, s *sample, e *expectation) *benchmark {
	runs := s.runsFor(ctx, cost)
	before, err := cost.measure(ctx, candidate{graphs: s.Program}, runs)
	if err != nil {
		return nil
	}
	after, err := cost.measure(ctx, candidate{graphs: e.result.Program}, runs)
	if err != nil || after.total >= before.total {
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
			if b != nil {
				derived = append(derived, b)
			}
			if b == nil || len(b.want.result.Rewrites) < len(old.want.result.Rewrites) {
				poorer++
			}
		}
		if 3*poorer <= len(benchmarks) {
			benchmarks = derived
		}
	}
	return benchmarks
}

// derive returns the benchmark that a strategy makes of another, or nil if the reference saves nothing on the result.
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
