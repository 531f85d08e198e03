// Package refute looks for a small program on which a rule goes wrong.
//
//	result, err := refute.Rule(ctx, rule, refute.Options{Features: gen.All})
//	if c := result.Counterexample; c != nil {
//		fmt.Printf("%s\n%s\n%s\n", text.Format(c.Before), text.Format(c.After), c.Difference.Input)
//	}
//
// It generates programs from the rule, applies the rule with the real engine, and runs both versions. It needs no
// solver, and counts its work in programs and steps, so the same options give the same result on every machine.
// Finding nothing proves nothing.
package refute

import (
	"cmp"
	"context"
	"slices"

	"transcheck/internal/parallel"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

// DefaultPrograms is how many programs a search tries, unless applying the rule makes them large.
const DefaultPrograms = 10_000

// defaultWork bounds the nodes of the rewritten programs, and the rewrites, of a search that takes the default.
const defaultWork = 90_000

// shrinkWork is about as much as shrinking takes, in those units.
const shrinkWork = 2000

// Options say where to look, and how hard.
type Options struct {
	Seed     uint64
	Features gen.Features
	Programs int  // 0 for DefaultPrograms
	Enough   int  // if not 0, stop once so many firings have been checked and none was wrong
	AtOnce   bool // also apply the matches together, as `all` does
	// Hint, if not nil, is the model of an obligation that failed. Some of the programs are built from it.
	Hint *proof.Hint
}

// A Result is what a search saw.
type Result struct {
	Programs int // that it tried
	Fired    int // rewrites that the rule made
	Checked  int // those of them that runs reached
	// Trouble is the first error that applying the rule gave, such as an ill-formed graph.
	Trouble        error
	Counterexample *Counterexample
}

// The phases of a search, by the share of its budget that it has used.
const (
	// From here on it also sets metavariables to unusual values, and some of its programs have no way out.
	unusualPercent = 25
	// From here on a rule that has not fired is offered many such programs.
	endlessPercent = 50
	// Up to here it keeps to plain counterexamples, unless the rule names a sized type.
	latePercent = 80
)

// Rule searches for a counterexample to a rule, wherever it matches: `choose` is ignored. It fails only if ctx ends.
func Rule(ctx context.Context, rule *syntax.Rule, options Options) (*Result, error) {
	aims := gen.AtRule(rule)
	s := &search{Options: options, strategies: Strategies(rule, options.AtOnce), settings: newSettings(rule, aims, options)}
	if options.Hint != nil && options.Hint.Case != nil {
		aims = append(aims, slices.Repeat([]*gen.Aim{gen.AtModel(options.Hint)}, len(aims))...)
	}
	s.generator = gen.New(options.Seed, options.Features, aims...)
	for ctx.Err() == nil && !s.isOver() {
		s.enterPhase()
		for _, a := range s.batch(ctx) {
			s.record(ctx, a)
		}
	}
	return &s.result, ctx.Err()
}

type search struct {
	Options
	strategies []*Strategy
	settings   *settings
	generator  *gen.Generator
	result     Result
	work       int
	// When it found its first counterexample.
	foundAtProgram, foundAtPercent int
}

func (s *search) enterPhase() {
	g, percent := s.generator, s.percent()
	g.Allowed = s.Features
	if percent < latePercent {
		g.Allowed &^= gen.Sized &^ g.Named()
	} else {
		g.Favoured = gen.Sized
	}
	switch {
	case percent >= endlessPercent && s.result.Checked == 0:
		g.EndlessPercent = 50
	case percent >= unusualPercent:
		g.EndlessPercent = 10
	}
}

type attempt struct {
	sketch   *gen.Sketch
	strategy *Strategy
	Trial
}

// percent says how much of its budget the search has used.
func (s *search) percent() int {
	if s.Programs > 0 {
		return 100 * s.result.Programs / s.Programs
	}
	return max(100*s.result.Programs/DefaultPrograms, 100*s.work/defaultWork)
}

// isOver ends the search with its budget. Once it has a counterexample, the better that is the sooner it stops.
func (s *search) isOver() bool {
	const programsToPrint, percentToEnd = 300, 20
	switch c := s.result.Counterexample; {
	case s.percent() >= 100:
		return true
	case c == nil:
		return s.Enough > 0 && s.result.Checked >= s.Enough
	case c.IsFinal():
		return c.symptom() == wrongValue || s.result.Programs >= s.foundAtProgram+programsToPrint
	case !c.ends():
		return s.percent() >= s.foundAtPercent+percentToEnd
	default:
		return c.isGood() && (s.percent() >= latePercent || s.generator.Named()&gen.Sized != 0)
	}
}

// batch tries some programs side by side. How many does not depend on the machine, so neither does the result.
func (s *search) batch(ctx context.Context) []attempt {
	const least, most = 8, 64
	size := min(max(s.result.Programs/4, least), most, cmp.Or(s.Programs, DefaultPrograms)-s.result.Programs)
	attempts := make([]attempt, size)
	for i := range attempts {
		attempts[i].sketch = s.generator.Next()
		strategy := s.strategies[(s.result.Programs+i)%len(s.strategies)]
		attempts[i].strategy = s.settings.vary(strategy, attempts[i].sketch, s.percent() >= unusualPercent)
	}
	_ = parallel.For(size, func(i int) error { // a trial keeps its own error
		a := &attempts[i]
		a.Trial = a.strategy.TrySketch(ctx, a.sketch, s.Seed+uint64(s.result.Programs+i))
		return nil
	})
	return attempts
}

func (s *search) record(ctx context.Context, a attempt) {
	r := &s.result
	r.Programs++
	r.Fired += a.Fired
	r.Checked += a.Checked
	r.Trouble = cmp.Or(r.Trouble, a.Err)
	s.work += a.work
	if a.Checked > 0 || a.Counterexample != nil {
		s.generator.Keep(a.sketch)
	}
	if a.Counterexample == nil || !a.Counterexample.mayImproveOn(r.Counterexample) {
		return
	}
	s.work += shrinkWork
	c := a.strategy.Shrink(ctx, a.Counterexample)
	if c == nil || !c.isBetterThan(r.Counterexample) {
		return
	}
	if r.Counterexample == nil {
		s.foundAtProgram = r.Programs
		s.foundAtPercent = s.percent()
	}
	r.Counterexample = c
}
