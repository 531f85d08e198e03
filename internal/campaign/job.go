package campaign

import (
	"context"
	"fmt"
	"math/rand/v2"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/prove/refute"
)

// A job looks for one test.
type job struct {
	options Options
	goal    *Goal
	number  int
	first   bool // no earlier job has its goal, so it makes its test as small as it can
}

// How many programs a job tries, and how many inputs on each.
const (
	programsPerJob   = 1500
	inputsPerProgram = 20
	stepsPerRun      = 2000
)

// run generates programs until one gives a telling test. Failing that, it returns the first test that it found, or nil.
func (j *job) run(ctx context.Context) *Test {
	seed := rand.NewPCG(j.options.Seed, uint64(j.number)).Uint64()
	g := gen.New(seed, j.options.Features, gen.AtRule(j.goal.whole)[j.goal.Case-1])
	ways, whole := refute.Strategies(j.goal.target, false), refute.Strategies(j.goal.whole, false)
	var fallback *Test
	for turn := 0; turn < programsPerJob && ctx.Err() == nil; turn++ {
		sketch, way := g.Next(), ways[turn%len(ways)]
		trial := way.Try(ctx, sketch.Program, seed)
		if trial.Checked > 0 {
			g.Keep(sketch)
		}
		switch isMiss := j.goal.Conjunct != ""; {
		case trial.Fired == 0 || isMiss && fallback != nil && trial.Counterexample == nil:
			continue
		case !isMiss && fallback != nil && turn > programsPerJob/10: // some rules only ever rewrite code that does not matter
			return fallback
		}
		try := func(prog *ir.Program) *Test { return j.test(ctx, prog, way, whole[turn%len(whole)], seed) }
		switch test := try(sketch.Program); {
		case test == nil:
		case test.Telling:
			return j.finish(test, try)
		case fallback == nil:
			fallback = j.finish(test, try)
		}
	}
	return fallback
}

// finish makes the test again on its program as printed, so that its lines are right. A first job also shrinks it.
func (j *job) finish(test *Test, try func(*ir.Program) *Test) *Test {
	printed, err := text.Parse(&ir.Source{Name: "test", Text: text.Format(test.Program)})
	if err != nil {
		return nil
	}
	test = try(printed)
	if test != nil && j.first {
		const tries = 300
		gen.Shrink(printed, tries, func(prog *ir.Program) bool {
			smaller := try(prog)
			if smaller == nil || test.Telling && !smaller.Telling {
				return false
			}
			test = smaller
			return true
		})
	}
	return test
}

// test returns the test that a program makes, or nil if it does not serve the goal.
func (j *job) test(ctx context.Context, prog *ir.Program, target, whole *refute.Strategy, seed uint64) *Test {
	isMiss := j.goal.Conjunct != ""
	if j.options.ForC && !isDefinedInC(prog) || isMiss && whole.Matches(ctx, prog) {
		return nil
	}
	trial, main := target.Try(ctx, prog, seed), prog.Funcs[0]
	if trial.Fired == 0 || trial.First.Func.Name != main.Name {
		return nil
	}
	at := main.Nodes[trial.First.Node.ID]
	test := &Test{Name: fmt.Sprintf("%s-%04d", j.goal.Rule, j.number), Goal: j.goal, Program: prog, Line: int(at.Line)}
	machine := interp.Compile(prog)
	if c := trial.Counterexample; c != nil && c.Difference.Runs[equiv.Old].Status == interp.OK {
		test.Input = c.Difference.Input
	} else if !isMiss {
		test.Input = mattersOn(ctx, prog, at, seed)
	}
	if test.Input != nil {
		test.Telling = true
		test.Outcome = machine.Run(ctx, test.Input, interp.Options{})
		return test
	}
	source := inputs.New(seed, main)
	for range inputsPerProgram {
		in, options := source.Next()
		options.Steps, in.Stubs = stepsPerRun, false
		machine.ResetCounts()
		outcome := machine.Run(ctx, in, options)
		isReached := machine.Count(main, at) > 0 || !main.Reachable()[at.ID]
		if outcome.Status == interp.OK && isReached && len(outcome.Events)+len(outcome.Arrays) > 0 {
			test.Input, test.Outcome = in, outcome
			return test
		}
	}
	return nil
}

// mattersOn returns an input on which the outcome would change if a statement of main were skipped, or a condition
// went the other way; or nil.
func mattersOn(ctx context.Context, prog *ir.Program, at *ir.Node, seed uint64) *interp.Input {
	broken := prog.Clone()
	switch n := broken.Funcs[0].Nodes[at.ID]; n.Kind {
	case ir.Entry, ir.Exit:
	case ir.Cond:
		n.Succ[0], n.Succ[1] = n.Succ[1], n.Succ[0]
	default:
		n.Stmt = ir.Stmt{}
	}
	tested, err := equiv.Test(ctx, prog, broken, equiv.Options{Seed: seed, Budget: 4 * stepsPerRun, Patience: stepsPerRun})
	if err != nil || tested.Difference == nil || tested.Difference.Runs[equiv.Old].Status != interp.OK {
		return nil
	}
	return tested.Difference.Input
}

// isDefinedInC is false of a program that may move a pointer outside its cells, compare a freed one, or call a function
// whose last bit depends on the library.
func isDefinedInC(prog *ir.Program) bool {
	frees := gen.Used(prog)&gen.Heap != 0
	for _, n := range prog.Funcs[0].Nodes {
		if n.Any(func(e *ir.Expr) bool {
			onPointers := e.Op.IsBinary() && e.Args[0].Type.Kind == ir.Pointer
			return onPointers && (frees || !e.Op.IsComparison()) || e.Op.IsTranscendental()
		}) {
			return false
		}
	}
	return true
}
