package grade

import (
	"context"
	"errors"
	"slices"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
)

// This file tests an answer for soundness: it applies the answer to many programs, and runs each result beside its
// original. A result with the same canonical form as the reference's is taken as sound. A scoring then marks an
// answer that has passed.

// A ruleTrial is the work on one answer.
type ruleTrial struct {
	*ruleJudge
	answer    *rewriter
	testAll   bool // test a result even if it is the reference's
	fired     bool // it has changed some program
	exceeded  int  // in how many programs it has changed a statement that the reference leaves alone
	reordered bool // it has reordered the stores of some program; looked for only if it must
}

// An attempt is what an answer makes of one program.
type attempt struct {
	*sample
	got    *trans.Result
	want   *expectation
	agrees bool // with the reference
}

func (t *ruleTrial) run(ctx context.Context) *verdict {
	programs := t.stream(answerStream, t.answer.aims())
	attempts := map[*sample]*attempt{}
	f := t.tryAll(ctx, slices.Concat(t.edgeCases(t.answer), t.shared), programs, attempts)
	if f == nil {
		f = t.search(ctx, programs, t.task.Generated/2)
	}
	if f == nil {
		f = t.tryAll(ctx, t.hidden, programs, attempts)
	}
	if f != nil {
		return t.show(t.shrink(f, func(s *sample) *flaw { return t.unsoundOn(ctx, s) }))
	}
	v := t.scoring.score(ctx, t, attempts)
	switch {
	case !t.fired:
		v.summary = "it rewrites nothing"
	case t.mustReorder && !t.reordered && v.share > 0:
		return earned(0, "sound in all tests, but every loop runs its iterations in the old order")
	}
	return v
}

// tryAll stops at the first flaw, and records the attempts before it.
func (t *ruleTrial) tryAll(ctx context.Context, samples []*sample, programs *stream, attempts map[*sample]*attempt) *flaw {
	for _, s := range samples {
		a, f := t.try(ctx, s)
		if f != nil {
			return f
		}
		t.steer(ctx, programs, a)
		attempts[s] = a
	}
	return nil
}

// search tries programs that are aimed at the answer itself. One that goes further than the reference is either more
// general or wrong, and gets a longer search to tell which, until it has gone further often enough.
func (t *ruleTrial) search(ctx context.Context, programs *stream, count int) *flaw {
	const longer = 8
	isInDoubt := func() bool { return 0 < t.exceeded && t.exceeded < 2*count }
	for i := 0; (i < count || isInDoubt() && i < longer*count) && ctx.Err() == nil; i++ {
		a, f := t.try(ctx, programs.next())
		if f != nil {
			return f
		}
		t.steer(ctx, programs, a)
	}
	return nil
}

// steer makes the search prefer programs on which the answer goes further than the reference. Until there is one, it
// prefers any on which the answer fires.
func (t *ruleTrial) steer(ctx context.Context, programs *stream, a *attempt) {
	if a == nil || len(a.got.Rewrites) == 0 {
		return
	}
	exceeds := !a.agrees && goesFurther(a.Program, a.got.Program, a.want.result.Program)
	t.fired = true
	t.reordered = t.reordered || t.mustReorder && reorders(ctx, a.sample, a.got.Program)
	if exceeds {
		t.exceeded++
	}
	if exceeds || t.exceeded == 0 {
		programs.prefer(a.sample)
	}
}

// goesFurther reports whether got has changed a statement of before that want has not.
func goesFurther(before, got, want *ir.Program) bool {
	for i, fn := range before.Funcs {
		for n := range fn.All() {
			if n.Kind != ir.Skip && keeps(want.Funcs[i], n) && !keeps(got.Funcs[i], n) {
				return true
			}
		}
	}
	return false
}

// keeps reports whether a rewritten function still has a node of the original as it was.
func keeps(fn *ir.Func, n *ir.Node) bool {
	now := fn.Nodes[n.ID]
	return !now.Removed && now.Equal(n.Stmt)
}

func (t *ruleTrial) unsoundOn(ctx context.Context, s *sample) *flaw {
	_, f := t.try(ctx, s)
	return f
}

// try applies the answer to a program, and tests the result. Both results are nil if the reference fails too.
func (t *ruleTrial) try(ctx context.Context, s *sample) (*attempt, *flaw) {
	result, failed := t.answer.apply(ctx, s.Program, 0)
	if failed == nil && len(result.Rewrites) == 0 && t.expected[s] == nil {
		return &attempt{sample: s, got: result}, nil
	}
	want, err := t.expect(ctx, s)
	switch {
	case failed != nil && (err == nil || t.testAll && !errors.Is(failed, trans.ErrUndecided)):
		return nil, failure(s, failed)
	case err != nil:
		return nil, nil
	}
	a := &attempt{sample: s, got: result, want: want, agrees: canonical(result.Program, s.Program) == want.canonical}
	if len(result.Rewrites) == 0 || a.agrees && !t.testAll {
		return a, nil
	}
	return a, a.test(ctx)
}

// test runs a program and its rewritten form. A difference counts only if a longer test of the new program, as printed,
// finds one too. That test also gives the lines that the student sees.
func (a *attempt) test(ctx context.Context) *flaw {
	const brief, long, patience, lastPatience = 4000, 30_000, 30_000, 1_000_000
	const runsInBudget = 6 // equiv gives one run no more than this part of it
	options := equiv.Options{Seed: a.seed, Budget: long, Patience: patience}
	if a.origin == generated && a.seed%8 != 0 {
		options.Budget = brief
	}
	options.Budget = max(options.Budget, runsInBudget*a.steps)
	if a.isGiven() {
		options.Budget = 0 // which grows with the program
	}
	before := *a.Program
	before.Source = &ir.Source{Name: "before", Text: before.Source.Text}
	tested, err := equiv.Test(ctx, &before, a.got.Program, options)
	if err != nil || tested.Difference == nil {
		return nil // rules keep every signature, so only ctx can fail
	}
	after, err := text.Parse(&ir.Source{Name: "after", Text: text.Format(a.got.Program)})
	if err != nil {
		return failure(a.sample, err)
	}
	options.Patience = lastPatience
	if tested, err = equiv.Test(ctx, &before, after, options); err != nil || tested.Difference == nil {
		return nil
	}
	d := tested.Difference
	details := slices.Concat(listing("yours gives:", after.Source.Text), []string{"input: " + d.Input.String()}, d.Lines())
	return &flaw{sample: a.sample, verdict: verdict{status: Wrong, summary: "unsound: it changes what a program does", details: details}}
}
