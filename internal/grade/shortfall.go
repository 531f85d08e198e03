package grade

import (
	"context"

	"transcheck/ir/text"
	"transcheck/trans"
)

// This file writes the feedback on a rule that is sound but falls short: a small program, what the rule makes of it,
// and why its condition fails where it should not.

// isBetterExampleThan reports whether s is smaller than other, which may be nil, or may be shown where that may not.
func (s *sample) isBetterExampleThan(other *sample) bool {
	return other == nil || s.origin != hidden && (other.origin == hidden || s.size() < other.size())
}

// illustrate adds to a verdict the flaw that examine finds in an example, on as small a program as it can.
func (t *ruleTrial) illustrate(ctx context.Context, v *verdict, example *sample, examine func(*sample) *flaw) {
	f := examine(example)
	if f == nil {
		return
	}
	if t.task.Cost != Misses { // whose runs are too long to repeat
		f = t.shrink(f, examine)
	}
	shown := t.show(t.explain(ctx, f))
	v.details, v.note = shown.details, shown.note
}

// compare applies both the answer and the reference to a program. It returns nil if one fails, or if the reference
// leaves the program alone.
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

// output shows what the answer has made of the program.
func (a *attempt) output() []string {
	if len(a.got.Rewrites) == 0 {
		return []string{"yours leaves it unchanged"}
	}
	return listing("yours gives:", text.Format(a.got.Program))
}

// explain adds why the answer's own rule does not hold where it was missed.
func (t *ruleTrial) explain(ctx context.Context, f *flaw) *flaw {
	result, err := t.answer.metered(f.sample.Program, func(budget int64) (*trans.Result, error) {
		return t.answer.rules.Match(ctx, f.sample.Program, trans.Options{AsWritten: true, At: f.line, Explain: 1, Budget: budget})
	})
	if err == nil && len(result.Refusals) > 0 {
		lines := result.Refusals[0].Lines()
		f.details = append(append(f.details, "yours: "+lines[0]), indented(lines[1:])...)
	}
	return f
}
