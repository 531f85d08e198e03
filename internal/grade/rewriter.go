package grade

import (
	"context"
	"fmt"

	"transcheck/ir"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A rewriter runs a strategy on many programs within one budget.
type rewriter struct {
	main  *syntax.Strategy
	rules *trans.Rules
	meter
	totalSize int // the sizes of the functions after each rewrite so far, added up
}

func newRewriter(main *syntax.Strategy) *rewriter {
	return &rewriter{main: main, rules: trans.FromStrategy(main)}
}

// fresh returns a rewriter of the same rules that has all its budget.
func (w *rewriter) fresh() *rewriter { return &rewriter{main: w.main, rules: w.rules} }

func (w *rewriter) aims() (aims []*gen.Aim) {
	for _, rule := range rulesOf(w.main) {
		aims = append(aims, gen.AtRule(rule)...)
	}
	return aims
}

// tooLarge unwinds a run whose program has grown too large.
type tooLarge struct{}

// apply rewrites a copy of prog; if line is not 0, only there. The checker's budget does not count the size of what a
// rule builds, which `e => e + e` doubles at each step, so that is measured here, in nodes and expressions.
func (w *rewriter) apply(ctx context.Context, prog *ir.Program, line int) (result *trans.Result, err error) {
	const baseSize, sizePerNode, maxTotal = 5000, 200, 200_000_000
	defer func() {
		if cause := recover(); cause == (tooLarge{}) {
			result, err = nil, fmt.Errorf("%w: the program keeps growing", trans.ErrUndecided)
		} else if cause != nil {
			panic(cause)
		}
	}()
	limit := baseSize + sizePerNode*gen.Size(prog)
	measure := func(m trans.Match, _ *ir.Program) {
		size := len(m.Func.Nodes)
		for _, n := range m.Func.Nodes {
			n.Any(func(*ir.Expr) bool {
				size++
				return size > limit
			})
		}
		w.totalSize += size
		if size > limit || w.totalSize > maxTotal {
			panic(tooLarge{})
		}
	}
	return w.metered(prog, func(budget int64) (*trans.Result, error) {
		return w.rules.Apply(ctx, prog, trans.Options{AsWritten: true, At: line, Budget: budget, Step: measure})
	})
}
