package equiv

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/solver"
)

// A Chain proves a series of rewrites one at a time. Each is far easier than their sum, and correctness is
// transitive, so together they prove the last program correct for the first.
type Chain struct {
	options  Options
	client   *smt.Client // nil if there is none
	original *ir.Program
	proved   *ir.Program // the latest version of each function that the steps so far have proved
	progress map[int]*progress
	steps    int
}

// progress is the state of the chain in one function.
type progress struct {
	waiting  []version // since the one that is proved, and not yet tried
	failures int       // in a row
	first    string    // why the first of those failed
}

type version struct {
	fn    *ir.Func
	label string
}

// NewChain starts at a program, which must not change. Close the chain when done.
func NewChain(original *ir.Program, options Options) (*Chain, error) {
	client, err := smt.Open(options.Solver)
	if err != nil && !errors.Is(err, solver.ErrNone) {
		return nil, err
	}
	proved := *original
	proved.Funcs = slices.Clone(original.Funcs)
	return &Chain{options: options, client: client, original: original, proved: &proved, progress: map[int]*progress{}}, nil
}

// Close ends the solver.
func (c *Chain) Close() { c.client.Close() }

// Step takes the next version of a function, rewritten from a clone of the original program, and a label for
// messages. It keeps a copy. A version that cannot be proved is no error: some rewrites are right only together
// with the next, so the next is then tried from the same start.
func (c *Chain) Step(ctx context.Context, fn *ir.Func, label string) {
	const nodesPerStep, mostFailures = 150, 8 // a large function is proved a few steps at a time
	c.steps++
	if c.progress[fn.Index] == nil {
		c.progress[fn.Index] = &progress{}
	}
	t := c.progress[fn.Index]
	if c.client == nil || 2*len(fn.Nodes) > largestProved || t.failures >= mostFailures || fn.Verify() != nil {
		return
	}
	t.waiting = append(t.waiting, version{fn.Clone(), label})
	if len(t.waiting) > len(fn.Nodes)/nodesPerStep {
		c.advance(ctx, t, t.waiting)
		t.waiting = nil
	}
}

// advance proves the last of some versions if it can, and otherwise each half of them.
func (c *Chain) advance(ctx context.Context, t *progress, versions []version) {
	last := versions[len(versions)-1]
	switch why := c.link(ctx, last.fn); {
	case why == "":
		c.proved.Funcs[last.fn.Index] = last.fn
		t.failures = 0
		t.first = ""
	case len(versions) > 1:
		c.advance(ctx, t, versions[:len(versions)/2])
		c.advance(ctx, t, versions[len(versions)/2:])
	default:
		t.failures++
		if t.failures == 1 {
			t.first = last.label + ": " + why
		}
	}
}

// link proves a function correct for its version in c.proved, or says why not. The other functions are the same on
// both sides, so they need no proof.
func (c *Chain) link(ctx context.Context, fn *ir.Func) (why string) {
	next := *c.proved
	next.Funcs = slices.Clone(next.Funcs)
	next.Funcs[fn.Index] = fn
	progs := [2]*ir.Program{c.proved, &next}
	before := c.proved.Funcs[fn.Index]
	if new(diff.Comparer).Identical(before, fn) {
		return ""
	}
	t := newTarget([2]*ir.Func{before, fn}, true)
	s := searchOf(ctx, &scope{symbols: &symbols{progs: progs}, targets: []*target{t}}, c.options)
	s.test(s.targets, sampling, 0)
	if s.found == nil {
		s.proveFunc(t, c.client, symbolic.NewCallees(progs), false)
	}
	switch {
	case s.found != nil:
		return fmt.Sprintf("it changes what the program does on the input %s", s.found.Input)
	case t.Verdict != Proved:
		return t.Unproved
	}
	return ""
}

// Result judges a program. Last is the one that the steps have led to, and final is that too, or else what its text
// reads back as. If the steps do not prove final, it is compared with the original as by [Prove].
func (c *Chain) Result(ctx context.Context, last, final *ir.Program) (*Result, error) {
	complete := c.client != nil
	for i, fn := range last.Funcs {
		if t := c.progress[i]; t != nil && len(t.waiting) > 0 {
			c.advance(ctx, t, t.waiting)
			t.waiting = nil
		}
		complete = complete && c.link(ctx, fn) == ""
		if complete {
			c.proved.Funcs[i] = fn
		}
	}
	if complete && final == last || c.client != nil && final != last && proofOf(ctx, c.client, c.proved, final, c.options) != nil {
		return c.provedResult(ctx, final)
	}
	result, err := Prove(ctx, c.original, final, c.options)
	if err != nil {
		return nil, err
	}
	for _, f := range result.Funcs {
		if t := c.progress[f.Funcs[Old].Index]; f.Verdict != Proved && t != nil && t.first != "" {
			f.Unproved = t.first
		}
	}
	return result, nil
}

func (c *Chain) provedResult(ctx context.Context, last *ir.Program) (*Result, error) {
	s, err := newSearch(ctx, c.original, last, c.options)
	if err != nil {
		return nil, err
	}
	for _, t := range s.targets {
		t.Verdict = Proved
	}
	result, err := s.conclude()
	if err == nil {
		result.Steps = c.steps
	}
	return result, err
}
