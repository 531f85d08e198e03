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
// original. A result with the same canonical form as the reference's is taken as sound. complete.go then scores an
// answer that has passed.

// A ruleTrial is the work on one answer.
type ruleTrial struct {
	*ruleJudge
	answer  *rewriter
	testAll bool // test a result even if it is the reference's
	fired   bool // it has changed some program
	exceeds bool // it has changed a statement that the reference leaves alone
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
	attempts, f := t.tryAll(ctx, t.shared, programs)
	if f == nil {
		f = t.search(ctx, programs, t.task.Generated/2)
	}
	if f == nil {
		var more []*attempt
		more, f = t.tryAll(ctx, t.hidden, programs)
		attempts = append(attempts, more...)
	}
	if f != nil {
		return t.show(t.shrink(f, func(s *sample) *flaw { return t.unsoundOn(ctx, s) }))
	}
	return t.completeness(ctx, attempts)
}

func (t *ruleTrial) tryAll(ctx context.Context, samples []*sample, programs *stream) (attempts []*attempt, f *flaw) {
	for _, s := range samples {
		a, f := t.try(ctx, s)
		if f != nil {
			return nil, f
		}
		t.steer(programs, a)
		attempts = append(attempts, a)
	}
	return attempts, nil
}

// search tries programs that are aimed at the answer itself. One that goes further than the reference is either more
// general or wrong, and gets a longer search to tell which.
func (t *ruleTrial) search(ctx context.Context, programs *stream, count int) *flaw {
	const longer = 8
	for i := 0; (i < count || t.exceeds && i < longer*count) && ctx.Err() == nil; i++ {
		a, f := t.try(ctx, programs.next())
		if f != nil {
			return f
		}
		t.steer(programs, a)
	}
	return nil
}

// steer makes the search prefer programs on which the answer goes further than the reference. Until there is one, it
// prefers any on which the answer fires.
func (t *ruleTrial) steer(programs *stream, a *attempt) {
	if a == nil || len(a.got.Rewrites) == 0 {
		return
	}
	exceeds := !a.agrees && goesFurther(a.Program, a.got.Program, a.want.result.Program)
	t.fired = true
	t.exceeds = t.exceeds || exceeds
	if exceeds || !t.exceeds {
		programs.prefer(a.sample)
	}
}

// goesFurther reports whether got has changed a statement of before that want has not.
func goesFurther(before, got, want *ir.Program) bool {
	for i, fn := range before.Funcs {
		for n := range fn.All() {
			keeps := func(p *ir.Program) bool { m := p.Funcs[i].Nodes[n.ID]; return !m.Removed && m.Equal(n.Stmt) }
			if n.Kind != ir.Skip && keeps(want) && !keeps(got) {
				return true
			}
		}
	}
	return false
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
	options := equiv.Options{Seed: a.seed, Budget: long, Patience: patience}
	if a.origin == generated && a.seed%8 != 0 {
		options.Budget = brief
	} else if a.isGiven() {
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
