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

	"transcheck/equiv"
	"transcheck/internal/parallel"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/prove/gen"
	"transcheck/trans/syntax"
)

// DefaultPrograms is how many programs a search tries, unless applying the rule makes them large.
const DefaultPrograms = 10_000

// defaultWork bounds the nodes of the rewritten programs, and the rewrites, of a search that takes the default.
const defaultWork = 90_000

// shrinkWork is about as much as shrinking takes, in those units.
const shrinkWork = 2000

// maxNodes is the size of a counterexample at which the search stops looking for a smaller one.
const maxNodes = 15

// Options say where to look, and how hard.
type Options struct {
	Seed     uint64
	Features gen.Features
	Programs int  // 0 for DefaultPrograms
	Enough   int  // if not 0, stop once so many firings have been checked
	AtOnce   bool // also apply the matches together, as `all` does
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

// A Counterexample is a program that a rule breaks.
type Counterexample struct {
	Before, After *ir.Program
	Difference    *equiv.Difference
	Set           map[string]string // the metavariables that do not have their defaults
	AtOnce        bool              // After is what `all` gives

	seed uint64 // of the inputs that showed it
}

// IsFinal reports whether no better counterexample is worth looking for.
func (c *Counterexample) IsFinal() bool { return c.isGood() && c.isPlain() }

func (c *Counterexample) isGood() bool { return c != nil && c.ends() && gen.Size(c.Before) <= maxNodes }

func (c *Counterexample) ends() bool { return c.Difference.Runs[equiv.Old].Status == interp.OK }

// isPlain reports whether c is easy to follow: it has no sized type, and no pointer is a part of its outcome.
func (c *Counterexample) isPlain() bool {
	main := c.Before.Funcs[0]
	return gen.Used(c.Before)&gen.Sized == 0 && (main.Result == nil || main.Result.Kind != ir.Pointer) &&
		!slices.ContainsFunc(main.Params, func(v *ir.Var) bool {
			return v.Type.Elem != nil && v.Type.Elem.Element().Kind == ir.Pointer
		})
}

func (c *Counterexample) isBetterThan(other *Counterexample) bool {
	switch {
	case other == nil:
		return true
	case c.ends() != other.ends():
		return c.ends()
	case c.isPlain() != other.isPlain():
		return c.isPlain()
	}
	return gen.Size(c.Before) < gen.Size(other.Before)
}

// latePercent is the share of a search that keeps to plain counterexamples, unless the rule names a sized type.
const latePercent = 80

// endlessPercent is the share of a search after which a rule that has not fired is offered programs that never end.
const endlessPercent = 50

// Rule searches for a counterexample to a rule, wherever it matches: `choose` is ignored. It fails only if ctx ends.
func Rule(ctx context.Context, rule *syntax.Rule, options Options) (*Result, error) {
	s := &search{Options: options, strategies: Strategies(rule, options.AtOnce)}
	s.generator = gen.New(options.Seed, options.Features, gen.AtRule(rule)...)
	for ctx.Err() == nil && !s.isOver() {
		s.generator.Allowed = s.Features
		if s.percent() < latePercent {
			s.generator.Allowed &^= gen.Sized &^ s.generator.Named()
		} else {
			s.generator.Favoured = gen.Sized
		}
		if s.percent() >= endlessPercent && s.result.Checked == 0 {
			s.generator.Endless = true
		}
		for _, a := range s.batch(ctx) {
			s.record(ctx, a)
		}
	}
	return &s.result, ctx.Err()
}

type search struct {
	Options
	strategies []*Strategy
	generator  *gen.Generator
	result     Result
	work       int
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

func (s *search) isOver() bool {
	c, isLate := s.result.Counterexample, s.percent() >= latePercent || s.generator.Named()&gen.Sized != 0
	if c != nil && s.generator.Endless { // the rule fires in no program that ends
		return true
	}
	return s.percent() >= 100 || c.IsFinal() || c.isGood() && isLate || s.Enough > 0 && s.result.Checked >= s.Enough
}

// batch tries some programs side by side. How many does not depend on the machine, so neither does the result.
func (s *search) batch(ctx context.Context) []attempt {
	const least, most = 8, 64
	size := min(max(s.result.Programs/4, least), most, cmp.Or(s.Programs, DefaultPrograms)-s.result.Programs)
	attempts := make([]attempt, size)
	for i := range attempts {
		attempts[i].sketch = s.generator.Next()
	}
	_ = parallel.For(size, func(i int) error { // a trial keeps its own error
		a, turn := &attempts[i], s.result.Programs+i
		a.strategy = s.strategies[turn%len(s.strategies)]
		a.Trial = a.strategy.Try(ctx, a.sketch.Program, s.Seed+uint64(turn))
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
	if a.Checked > 0 {
		s.generator.Keep(a.sketch)
	}
	c, best := a.Counterexample, r.Counterexample
	if c != nil && !best.IsFinal() && (best == nil || c.ends() && (c.isPlain() || !best.isGood())) {
		s.work += shrinkWork
		c = a.strategy.Shrink(ctx, c)
		if c != nil && c.isBetterThan(r.Counterexample) {
			r.Counterexample = c
		}
	}
}
