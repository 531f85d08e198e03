package grade

import (
	"context"
	"slices"

	"transcheck/ctl"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// This file gives part of the marks to a formula that is nearly right. Its error is compared with a baseline: the least
// error of `true`, `entry`, `exit`, the parts of the reference that look at one node alone, such as `use(x)`, and their
// negations. An answer earns by how much of that error it avoids.
//
// The error is measured in two ways, and the kinder counts. One is the number of wrong states. Where the reference
// rarely holds, that is hard on an answer that holds too often, so the other weighs the two kinds of state equally.

const (
	surveySize      = 200 // programs
	mostForNearMiss = 0.7 // of the points
)

// A tally counts the states in which a formula differs from the reference.
type tally struct{ lacking, extra int }

// A survey is what the reference says on a fair sample of programs.
type survey struct {
	samples      []*sample
	states       [][]trans.Match // in which the reference holds, by sample
	holds, fails int             // in how many states
	baselines    []tally
}

// avoided returns the fraction of the baseline's error that a formula avoids.
func (v *survey) avoided(wrong tally) (best float64) {
	for _, weight := range []tally{{1, 1}, {v.fails, v.holds}} {
		errorOf := func(t tally) int { return t.lacking*weight.lacking + t.extra*weight.extra }
		least := errorOf(tally{v.holds, v.fails})
		for _, baseline := range v.baselines {
			least = min(least, errorOf(baseline))
		}
		if least > 0 {
			best = max(best, 1-float64(errorOf(wrong))/float64(least))
		}
	}
	return best
}

// takeSurvey surveys the first of the shared samples, and so settles whether unreachable code counts.
func (j *formulaJudge) takeSurvey(ctx context.Context) error {
	j.survey = j.countStates(ctx)
	if j.survey.holds == 0 || j.survey.fails == 0 {
		j.unreachableCounts = true
		j.survey = j.countStates(ctx)
	}
	v := j.survey
	v.baselines = []tally{{lacking: v.holds}, {extra: v.fails}}
	parts := localParts(j.reference.Formula)
	for _, name := range []string{"entry", "exit"} {
		q, err := trans.ParseQuery(name, "", nil)
		if err != nil {
			return err
		}
		parts = append(parts, q.Formula)
	}
	for _, part := range parts {
		if wrong, ok := j.trialOf(part).tally(ctx); ok {
			v.baselines = append(v.baselines, wrong, tally{v.holds - wrong.lacking, v.fails - wrong.extra})
		}
	}
	v.baselines = slices.DeleteFunc(v.baselines, func(wrong tally) bool { return wrong == tally{} }) // the reference itself
	return ctx.Err()
}

func (j *formulaJudge) countStates(ctx context.Context) *survey {
	v := &survey{}
	everywhere := j.trialOf(&syntax.Formula{Span: j.reference.Formula.Span, Op: ctl.True})
	for _, s := range j.shared {
		if len(v.samples) == surveySize {
			break
		}
		if j.passesOver(s) {
			continue
		}
		want, err := j.trial(j.reference).states(ctx, s)
		if err != nil {
			continue
		}
		all, err := everywhere.states(ctx, s)
		if err != nil {
			continue
		}
		v.samples = append(v.samples, s)
		v.states = append(v.states, want)
		v.holds += len(want)
		v.fails += len(outside(all, want))
	}
	return v
}

// tally compares the formula with the reference on the survey. It reports false if the formula runs out of its budget.
func (t *formulaTrial) tally(ctx context.Context) (wrong tally, ok bool) {
	for i, s := range t.survey.samples {
		got, err := t.states(ctx, s)
		if err != nil {
			return tally{}, false
		}
		want := t.survey.states[i]
		extra := len(outside(got, want))
		wrong.extra += extra
		wrong.lacking += len(want) - (len(got) - extra)
	}
	return wrong, true
}

// creditNearMiss gives the verdict on a wrong formula its share of the points, if it deserves one.
func (t *formulaTrial) creditNearMiss(ctx context.Context, v *verdict) {
	f := t.query.Formula
	if isBare(f) || isLocal(f) && !isLocal(t.reference.Formula) {
		return
	}
	wrong, ok := t.tally(ctx)
	share := mostForNearMiss * t.survey.avoided(wrong)
	if ok && hundredths(share*t.task.Points) > 0 {
		v.status, v.share = Partial, share
		v.summary = "partly right: " + v.summary
	}
}

// isBare reports whether f is one predicate or constant, perhaps negated.
func isBare(f *syntax.Formula) bool {
	switch {
	case f.Macro != nil && !f.Macro.Standard:
		return isBare(f.Body)
	case f.Op == ctl.Not:
		return isBare(f.Args[0])
	}
	return len(f.Args) == 0
}

// isLocal reports whether f looks at no node but its own.
func isLocal(f *syntax.Formula) bool {
	if f.Macro != nil {
		return isLocal(f.Body)
	}
	return !f.Op.IsTemporal() && f.Op != ctl.At && !slices.ContainsFunc(f.Args, func(arg *syntax.Formula) bool { return !isLocal(arg) })
}

// localParts returns the first few parts of f that are local, and that lie under no quantifier.
func localParts(f *syntax.Formula) (parts []*syntax.Formula) {
	const most = 20
	for queue := []*syntax.Formula{f}; len(queue) > 0 && len(parts) < most; queue = queue[1:] {
		part := queue[0]
		switch {
		case part.Macro != nil:
			queue = append(queue, part.Body)
			continue
		case isLocal(part) && part.Op != ctl.Not:
			parts = append(parts, part)
		}
		if part.Op != ctl.Exists && part.Op != ctl.Forall {
			queue = append(queue, part.Args...)
		}
	}
	return parts
}
