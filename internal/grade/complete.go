package grade

import (
	"context"
	"errors"
	"fmt"
	"slices"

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

// What an answer does with some of the goals, given "all N of the" or "M of the N".
const (
	makesRewrites   = "makes %s expected rewrites"
	transformsLoops = "transforms %s loops that the reference does"
)

// completeness is the scoring by the share of the goals that an answer meets.
type completeness struct {
	goalsOf goalFinder
	phrase  string
	samples []*sample // that have goals
	total   int
}

func (j *ruleJudge) newCompleteness(ctx context.Context, goalsOf goalFinder, phrase string) (scoring, error) {
	c := &completeness{goalsOf: goalsOf, phrase: phrase}
	for _, s := range slices.Concat(j.shared, j.hidden) {
		e := j.expected[s]
		if len(e.result.Rewrites) == 0 {
			continue
		}
		e.goals = goalsOf(ctx, s, e)
		e.differs = e.canonical != canonical(s.Program, s.Program)
		c.samples = append(c.samples, s)
		c.total += e.goals.count()
	}
	if c.total == 0 {
		return nil, errors.New("the reference changes no program, given or generated; are the features that it needs in play?")
	}
	return c, nil
}

func (c *completeness) score(ctx context.Context, t *ruleTrial, attempts map[*sample]*attempt) *verdict {
	made, expected := c.total, c.total
	incomparable := 0
	var example *sample
	for _, s := range c.samples {
		misses := c.misses(ctx, t.answer, attempts[s])
		for _, m := range misses {
			made--
			if m.incomparable {
				incomparable++
			} else if m.deleted {
				expected--
			}
		}
		if slices.ContainsFunc(misses, miss.counts) && s.isBetterExampleThan(example) {
			example = s
		}
	}
	if expected == 0 {
		return &verdict{status: Review, summary: "not graded: it deletes every statement that it was to improve"}
	}
	if example == nil {
		return earned(1, fmt.Sprintf("sound in all tests, and "+c.phrase, fmt.Sprint("all ", made, " of the")))
	}
	v := earned(float64(made)/float64(expected), fmt.Sprintf("sound in all tests, but "+c.phrase, fmt.Sprint(made, " of the ", expected)))
	if 10*incomparable > expected { // fewer could hardly change the mark
		v.status = Review
		v.summary += fmt.Sprintf("; %d more differ in a way that the grader cannot judge", incomparable)
	}
	t.illustrate(ctx, v, example, func(s *sample) *flaw { return c.firstMiss(ctx, t.answer, t.compare(ctx, s)) })
	return v
}

// misses returns the goals that an attempt, which may be nil, does not meet.
func (c *completeness) misses(ctx context.Context, answer *rewriter, a *attempt) []miss {
	if a == nil || a.agrees && a.want.differs {
		return nil
	}
	if a.want.goals == nil {
		a.want.goals = c.goalsOf(ctx, a.sample, a.want)
	}
	return a.want.goals.missed(ctx, answer, a.got)
}

func (c *completeness) firstMiss(ctx context.Context, answer *rewriter, a *attempt) *flaw {
	misses := c.misses(ctx, answer, a)
	i := slices.IndexFunc(misses, miss.counts)
	if i < 0 {
		return nil
	}
	details := append(a.output(), misses[i].details...)
	return &flaw{verdict: verdict{status: Partial, details: details}, sample: a.sample, line: misses[i].line}
}
