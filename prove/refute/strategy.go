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
	"transcheck/ir/text"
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
	everywhere, sizes := *rule, []string(nil)
	everywhere.Cases = nil
	for _, c := range rule.Cases {
		unchosen := *c
		unchosen.Choose = nil
		everywhere.Cases = append(everywhere.Cases, &unchosen)
		for slot, e := range c.Defaults {
			if e != nil && e.Op == ir.OpConst && e.Type == ir.IntType {
				sizes = append(sizes, c.Metas[slot].Name)
			}
		}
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
	result, err := w.rules.Match(ctx, prog, trans.Options{Set: w.set, Budget: applyBudget, CountOnly: true})
	return err != nil || result.Count > 0
}

// Try applies the rule to a program, and runs both versions.
func (w *Strategy) Try(ctx context.Context, prog *ir.Program, seed uint64) Trial {
	options := equiv.Options{Seed: seed, Budget: testBudget, Patience: patience}
	if seed%8 == 0 {
		options.Budget = longBudget
	}
	return w.try(ctx, prog, options)
}

func (w *Strategy) try(ctx context.Context, prog *ir.Program, options equiv.Options) Trial {
	applied, err := w.rules.Apply(ctx, prog, trans.Options{Set: w.set, Budget: applyBudget})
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
		trial.Counterexample = &Counterexample{prog, applied.Program, tested.Difference, w.set, w.atOnce, options.Seed}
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

// Shrink returns a small counterexample that is as good as c, or nil if c shows no difference with a larger budget.
func (w *Strategy) Shrink(ctx context.Context, c *Counterexample) *Counterexample {
	const tries = 400
	gen.Shrink(c.Before, tries, func(prog *ir.Program) bool {
		smaller := w.try(ctx, prog, equiv.Options{Seed: c.seed, Budget: longBudget, Patience: patience}).Counterexample
		if smaller == nil || c.ends() && !smaller.ends() || c.isPlain() && !smaller.isPlain() {
			return false
		}
		c = smaller
		return true
	})
	return c.confirm(ctx)
}

// confirm tests c again with full patience, on its new program as printed, so that the difference cites the right
// lines. It returns nil if that finds none.
func (c *Counterexample) confirm(ctx context.Context) *Counterexample {
	after, err := text.Parse(&ir.Source{Name: "after", Text: text.Format(c.After)})
	if err != nil {
		return nil
	}
	tested, err := equiv.Test(ctx, c.Before, after, equiv.Options{Seed: c.seed, Budget: 4 * longBudget})
	if err != nil || tested.Difference == nil || !isConclusive(tested.Difference) {
		return nil
	}
	c.After, c.Difference = after, tested.Difference
	return c
}
