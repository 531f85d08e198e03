package refute

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A Strategy is one way in which a user may apply a rule: match by match or all at once, with some values set.
type Strategy struct {
	rules  *trans.Rules
	set    map[string]string
	atOnce bool
}

// Strategies returns the rule applied match by match, and if atOnce is set as `all` does. A default such as a tile's size
// also gets values so small that short loops show their effect.
func Strategies(rule *syntax.Rule, atOnce bool) []*Strategy {
	everywhere, sizes := *rule, settable(rule)
	everywhere.Cases = nil
	for _, c := range rule.Cases {
		unchosen := *c
		unchosen.Choose = nil
		everywhere.Cases = append(everywhere.Cases, &unchosen)
	}
	strategies := []*Strategy{{rules: trans.FromRule(&everywhere)}}
	if atOnce {
		strategies = append(strategies, &Strategy{rules: trans.FromStrategy(&syntax.Strategy{Op: syntax.All, Rule: &everywhere}), atOnce: true})
	}
	for _, strategy := range slices.Clone(strategies) {
		for _, size := range []int{2, 3, 2} {
			if small := *strategy; sizes != nil {
				small.set = map[string]string{}
				for _, name := range sizes {
					small.set[name] = strconv.Itoa(size)
				}
				strategies = append(strategies, &small)
			}
		}
	}
	return strategies
}

// A Trial is what came of applying a rule to one program.
type Trial struct {
	Fired, Checked int
	Err            error
	First          trans.Match     // the first rewrite, if any
	Counterexample *Counterexample // not yet shrunk

	work int
}

// The work that one program may take: the checker's steps, and the interpreter's.
const (
	applyBudget = 200_000
	testBudget  = 3000
	longBudget  = 20_000 // for one program in eight, and in shrinking
	patience    = 30_000 // before a run is suspected of not ending
)

// Matches reports whether the rule may hold anywhere in a program.
func (w *Strategy) Matches(ctx context.Context, prog *ir.Program) bool {
	result, err := w.rules.Match(ctx, prog, trans.Options{Set: w.set, Budget: applyBudget, AsWritten: true, CountOnly: true})
	return err != nil || result.Count > 0
}

// Try applies the rule to a program, and runs both versions.
func (w *Strategy) Try(ctx context.Context, prog *ir.Program, seed uint64) Trial {
	return w.try(ctx, prog, testOptions(seed))
}

// TrySketch is Try with enough steps for the long loops that a sketch may have.
func (w *Strategy) TrySketch(ctx context.Context, sketch *gen.Sketch, seed uint64) Trial {
	const runs = 6 // a run may take no more than this fraction of the budget
	options := testOptions(seed)
	options.Budget = max(options.Budget, runs*sketch.Steps())
	trial := w.try(ctx, sketch.Program, options)
	if trial.Fired > 0 {
		trial.work += options.Budget / longBudget * 10
	}
	return trial
}

func testOptions(seed uint64) equiv.Options {
	options := equiv.Options{Seed: seed, Budget: testBudget, Patience: patience}
	if seed%8 == 0 {
		options.Budget = longBudget
	}
	return options
}

func (w *Strategy) try(ctx context.Context, prog *ir.Program, options equiv.Options) Trial {
	applied, err := w.rules.Apply(ctx, prog, trans.Options{Set: w.set, Budget: applyBudget, AsWritten: true})
	if errors.Is(err, trans.ErrUndecided) {
		return Trial{work: applyBudget / 100}
	}
	if err != nil || len(applied.Rewrites) == 0 {
		return Trial{Err: err}
	}
	trial := Trial{Fired: len(applied.Rewrites), work: len(applied.Rewrites) + gen.Size(applied.Program)}
	trial.First = applied.Rewrites[0]
	switch tested, err := equiv.Test(ctx, prog, applied.Program, options); {
	case err != nil:
		trial.Err = err
	case tested.Verdict == equiv.Different && !isConclusive(tested.Difference):
	case tested.Verdict == equiv.Different:
		trial.Counterexample = &Counterexample{
			Before: prog, After: applied.Program, Difference: tested.Difference, Set: w.set, AtOnce: w.atOnce,
			seed: options.Seed, budget: max(options.Budget, longBudget),
		}
	case tested.Verdict == equiv.Unknown:
	case tested.Reached == tested.Changed:
		trial.Checked = trial.Fired
	default:
		trial.Checked = 1
	}
	return trial
}

// isConclusive is false if the original was cut short and may only be slow, since it might yet have gone wrong.
func isConclusive(d *equiv.Difference) bool {
	const small = 20
	if d.Runs[equiv.Old].Status == interp.OK {
		return true
	}
	for _, slot := range inputs.Slots(d.Input, small) {
		if v := int64(*slot.In(d.Input)); slot.Type.IsInteger() && (v < -small || v > small) {
			return false
		}
	}
	return d.Kind != equiv.RunsOn
}
