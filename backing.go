package transcheck

import (
	"context"
	"slices"

	"transcheck/equiv"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A change that no run has reached is written only if its rule is backed: proved, or searched in vain for a
// counterexample. Package prove knows that at once of a rule that is the same as a standard one. Any other is decided
// here, and only if one of its rewrites may be among those that were not reached.

// A backer finds out what is known of the rules of one call of Apply.
type backer struct {
	options  prove.Options
	original *ir.Program
	rules    map[*syntax.Case]*ruleUse
	prover   *prove.Prover // nil until needed
}

// A ruleUse is a rule as a strategy runs it.
type ruleUse struct {
	*syntax.Rule
	strategy *syntax.Strategy

	isLookedUp  bool // the fields below are set
	atOnce      bool
	backing     prove.Backing
	isAttempted bool // a proof was looked for
}

func newBacker(rules *trans.Rules, original *ir.Program, options ApplyOptions) (*backer, error) {
	strategy, err := rules.Strategy(options.Options)
	if err != nil {
		return nil, err
	}
	b := &backer{options: prove.Options{Solver: options.Solver, Seed: options.Seed}, original: original, rules: map[*syntax.Case]*ruleUse{}}
	for _, rule := range strategy.Rules() {
		use := &ruleUse{Rule: rule, strategy: strategy}
		for _, c := range rule.Cases {
			b.rules[c] = use
		}
	}
	return b, nil
}

func (b *backer) close() {
	if b.prover != nil {
		b.prover.Close()
	}
}

func (b *backer) open() (err error) {
	if b.prover == nil {
		b.prover, err = prove.Open(b.options)
	}
	return err
}

// ruleOf returns the rule that made a rewrite, with the backing that is known so far.
func (b *backer) ruleOf(m *trans.Match) *ruleUse {
	use := b.rules[m.Case]
	if !use.isLookedUp {
		use.isLookedUp = true
		use.atOnce = use.strategy.RunsAtOnce(use.Rule)
		use.backing = prove.KnownBacking(use.Rule, use.atOnce)
	}
	return use
}

// backUnreached sets an outcome's Backed and, at the first rule that has no backing, its Unbacked.
func (b *backer) backUnreached(ctx context.Context, outcome *Outcome) error {
	var needed []*ruleUse
	missed := missedIn(outcome)
	for i := range outcome.Rewrites {
		m := &outcome.Rewrites[i]
		if missed[m.Func.Index].mayInclude(m) && !slices.Contains(needed, b.ruleOf(m)) {
			needed = append(needed, b.ruleOf(m))
		}
	}
	for _, use := range needed {
		if use.backing == prove.Unbacked {
			if err := b.open(); err != nil {
				return err
			}
			result, err := b.prover.Back(ctx, use.Rule, use.atOnce, !hasPlainTypes(b.original))
			if err != nil {
				return err
			}
			if use.backing = result.Backing(); use.backing == prove.Unbacked {
				outcome.Unbacked = result
				return nil
			}
		}
		outcome.Backed = append(outcome.Backed, BackedRule{use.Name, use.backing})
	}
	return nil
}

// A BackedRule is a rule on which some changes rest that no run has reached.
type BackedRule struct {
	Name    string        `json:"rule"`
	Backing prove.Backing `json:"backing"`
}

// missedChanges are the changed nodes of one function that no run has reached.
type missedChanges struct {
	origins map[int32]bool
	// isUntraced says that some are nodes of the new text, of which it is not known where they came from.
	isUntraced bool
}

// missedIn returns the missed changes by the index of the function; nil where there are none.
func missedIn(outcome *Outcome) []*missedChanges {
	all := make([]*missedChanges, len(outcome.Program.Funcs))
	for _, f := range outcome.Verdict.Funcs {
		if f.Verdict == equiv.Proved || f.Reached == f.Changed {
			continue
		}
		index := f.Funcs[equiv.Old].Index
		missed := &missedChanges{origins: map[int32]bool{}, isUntraced: f.Funcs[equiv.New] != outcome.Program.Funcs[index]}
		for _, n := range slices.Concat(f.Missed[:]...) {
			missed.origins[n.Origin] = true
		}
		all[index] = missed
	}
	return all
}

// mayInclude reports whether a rewrite of the function may have made one of the changes. Only one that stays within
// its own nodes can be ruled out.
func (c *missedChanges) mayInclude(m *trans.Match) bool {
	goesFurther := func(a *syntax.Action) bool {
		return a.Kind != syntax.Replace && a.Kind != syntax.ReplaceIn || a.IsNested()
	}
	return c != nil && (c.isUntraced || slices.ContainsFunc(m.Case.Actions, goesFurther) ||
		slices.ContainsFunc(m.Touched, func(origin int32) bool { return c.origins[origin] }))
}

// hasPlainTypes reports whether a proof for the mathematical integers, and for arrays without aliases, covers a program.
func hasPlainTypes(prog *ir.Program) bool {
	wraps := func(e *ir.Expr) bool { return e.Type != nil && e.Type.Wraps() }
	for _, f := range prog.Funcs {
		for n := range f.All() {
			if n.Any(wraps) {
				return false
			}
		}
	}
	return !smt.NeedsObjects(prog)
}
