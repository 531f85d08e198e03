package grade

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/trans"
)

// A goalFinder turns what the reference has made of a program into goals.
type goalFinder func(context.Context, *sample, *expectation) goals

// goals are the reference's rewrites of one program, stated by their effect, so that a rule can meet them
// however it is written.
type goals interface {
	count() int
	// missed returns those that an answer's result does not meet.
	missed(ctx context.Context, answer *rewriter, got *trans.Result) []miss
}

// A miss is a goal that was not met.
type miss struct {
	line         int
	details      []string
	incomparable bool // the answer rewrites the place in a way that cannot be compared
	deleted      bool // the answer deletes the statement that it was to improve, which counts neither for it nor against
}

// counts reports whether the miss costs points.
func (m miss) counts() bool { return !m.deleted }

// chooseGoals chooses how to compare rewrites, by what the reference does to some programs: it reorders their stores, or
// saves work, or else changes them in a way for which only the same graph will do.
func (j *ruleJudge) chooseGoals(ctx context.Context, samples []*sample) goalFinder {
	rewritten, saved := 0, 0
	for _, s := range samples {
		e := j.expected[s]
		if len(e.result.Rewrites) == 0 {
			continue
		}
		if reorders(ctx, s, e.result.Program) {
			return func(ctx context.Context, s *sample, e *expectation) goals {
				return j.sitesOf(ctx, s, e, storeOrder(ctx, s), true)
			}
		}
		rewritten++
		if newSavings(s.Program, e.result.Program).reducesWork() {
			saved++
		}
	}
	if 2*saved > rewritten {
		return func(_ context.Context, s *sample, e *expectation) goals {
			return newSavings(s.Program, e.result.Program)
		}
	}
	return func(ctx context.Context, s *sample, e *expectation) goals {
		form := func(_ context.Context, p *ir.Program) string { return canonical(p, s.Program) }
		return j.sitesOf(ctx, s, e, form, false)
	}
}

// completeness scores a sound answer by the goals that it meets, and shows one that it misses.
func (t *ruleTrial) completeness(ctx context.Context, attempts []*attempt) *verdict {
	made, expected := t.rewrites, t.rewrites
	incomparable := 0
	var example *attempt
	for _, a := range attempts {
		misses := t.misses(ctx, a)
		for _, m := range misses {
			made--
			if m.incomparable {
				incomparable++
			} else if m.deleted {
				expected--
			}
		}
		if slices.ContainsFunc(misses, miss.counts) && (example == nil || a.origin != hidden && a.size() < example.size()) {
			example = a
		}
	}
	if expected == 0 {
		return &verdict{status: Review, summary: "not graded: it deletes every statement that it was to improve"}
	}
	if example == nil {
		return earned(1, fmt.Sprintf("sound in all tests, and makes all %d of the expected rewrites", made))
	}
	summary := fmt.Sprintf("sound in all tests, but makes %d of the %d expected rewrites", made, expected)
	v := earned(float64(made)/float64(expected), summary)
	if !t.fired {
		v.summary = "it rewrites nothing"
	}
	if incomparable > 0 {
		v.status = Review
		v.summary += fmt.Sprintf("; %d more differ in a way that the grader cannot judge", incomparable)
	}
	shown := t.show(t.explain(ctx, t.shrink(t.firstMiss(ctx, example), func(s *sample) *flaw {
		return t.firstMiss(ctx, t.compare(ctx, s))
	})))
	v.details, v.note = shown.details, shown.note
	return v
}

// compare applies both the answer and the reference to a program that is not in the corpus. It returns nil if one fails.
func (t *ruleTrial) compare(ctx context.Context, s *sample) *attempt {
	want, err := t.expect(ctx, s)
	if err != nil || len(want.result.Rewrites) == 0 {
		return nil
	}
	got, err := t.answer.apply(ctx, s.Program, 0)
	if err != nil {
		return nil
	}
	return &attempt{sample: s, got: got, want: want}
}

func (t *ruleTrial) misses(ctx context.Context, a *attempt) []miss {
	if a == nil || len(a.want.result.Rewrites) == 0 || a.agrees && a.want.differs {
		return nil
	}
	if a.want.goals == nil {
		a.want.goals = t.goalsOf(ctx, a.sample, a.want)
	}
	return a.want.goals.missed(ctx, t.answer, a.got)
}

func (t *ruleTrial) firstMiss(ctx context.Context, a *attempt) *flaw {
	misses := t.misses(ctx, a)
	i := slices.IndexFunc(misses, miss.counts)
	if i < 0 {
		return nil
	}
	return &flaw{verdict: verdict{status: Partial, details: misses[i].details}, sample: a.sample, line: misses[i].line}
}

// explain adds why the answer's own rule does not hold where it was missed.
func (t *ruleTrial) explain(ctx context.Context, f *flaw) *flaw {
	result, err := t.answer.metered(f.sample.Program, func(budget int64) (*trans.Result, error) {
		return t.answer.rules.Match(ctx, f.sample.Program, trans.Options{At: f.line, Explain: 1, Budget: budget})
	})
	if err == nil && len(result.Refusals) > 0 {
		lines := result.Refusals[0].Lines()
		f.details = append(append(f.details, "yours: "+lines[0]), indented(lines[1:])...)
	}
	return f
}
