package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// An observer reduces a rewritten program to what is compared: its canonical form, the order of its stores, or the
// loops that have some shape. It returns "" if a run fails.
type observer func(context.Context, *ir.Program) string

// A comparison says when an answer has made the same rewrite as the reference.
type comparison struct {
	observe    observer
	meets      func(goal, made string) bool // compares two observations
	conclusive bool                         // otherwise an answer that does not meet a goal may only spell it differently
}

func isSame(goal, made string) bool { return goal == made }

func isSubset(goal, made string) bool {
	return !strings.ContainsFunc(goal, func(member rune) bool { return !strings.ContainsRune(made, member) })
}

// sites are the goals of a rule that rearranges a program. Each is what is observed after the reference is applied on
// one line alone. An answer meets it if, applied on some line alone, it gives such an observation.
type sites struct {
	comparison
	before     *ir.Program
	old, whole string // the observations of before, and after all the reference's rewrites
	list       []site
}

type site struct {
	line     int
	after    *ir.Program
	observed string
}

func (j *ruleJudge) sitesOf(ctx context.Context, s *sample, e *expectation, c comparison) *sites {
	all := &sites{before: s.Program, comparison: c}
	all.old = c.observe(ctx, s.Program)
	all.whole = c.observe(ctx, e.result.Program)
	if all.whole == all.old || all.whole == "" {
		return all
	}
	all.list = all.applyByLine(ctx, j.reference.fresh(), linesOf(e.result.Rewrites))
	if len(all.list) == 0 { // its rewrites show only together
		all.list = []site{{int(e.result.Rewrites[0].Node.Line), e.result.Program, all.whole}}
	}
	return all
}

func linesOf(matches []trans.Match) (lines []int) {
	for _, m := range matches {
		lines = append(lines, int(m.Node.Line))
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// applyByLine applies rules on each line alone, and returns the results whose observation differs from the original's.
func (s *sites) applyByLine(ctx context.Context, w *rewriter, lines []int) (list []site) {
	for _, line := range lines {
		if result, err := w.apply(ctx, s.before, line); err == nil && len(result.Rewrites) > 0 {
			if observed := s.observe(ctx, result.Program); observed != s.old && observed != "" {
				list = append(list, site{line, result.Program, observed})
			}
		}
	}
	return list
}

func (s *sites) count() int { return len(s.list) }

func (s *sites) missed(ctx context.Context, answer *rewriter, got *trans.Result) (misses []miss) {
	if len(s.list) == 0 {
		return nil
	}
	var made []site
	switch whole := s.observe(ctx, got.Program); whole {
	case s.whole:
		return nil
	case s.old: // its rewrites, if any, cancel out
	default:
		made = append(s.applyByLine(ctx, answer, s.linesToTry(ctx, answer, got)), site{observed: whole})
	}
	for _, goal := range s.list {
		if slices.ContainsFunc(made, func(other site) bool { return s.meets(goal.observed, other.observed) }) {
			continue
		}
		details := listing(fmt.Sprintf("missed: a rewrite at line %d can give", goal.line), text.Format(goal.after))
		m := miss{line: goal.line, details: details, deleted: dropsStatement(goal.after, got.Program, s.before)}
		m.incomparable = !m.deleted && !s.conclusive && made != nil
		misses = append(misses, m)
	}
	return misses
}

// dropsStatement reports whether got has nothing left of a statement of the original that want still has. An answer
// that also deletes dead code may leave nothing in a loop by which to see what else it has done.
func dropsStatement(want, got, original *ir.Program) bool {
	for i, fn := range original.Funcs {
		wanted, left := costsOf(want.Funcs[i], fn), costsOf(got.Funcs[i], fn)
		for n := range fn.All() {
			if n.Kind == ir.Assign && n.Form == ir.Plain && wanted[n.ID].size() > 0 && left[n.ID].size() == 0 {
				return true
			}
		}
	}
	return false
}

// linesToTry returns where an answer has rewritten, and where it would have but for an overlapping rewrite, since which
// of two comes first depends on the spelling. An answer that stops by `once` gets only the former.
func (s *sites) linesToTry(ctx context.Context, answer *rewriter, got *trans.Result) []int {
	matches, err := answer.metered(s.before, func(budget int64) (*trans.Result, error) {
		return answer.rules.Match(ctx, s.before, trans.Options{AsWritten: true, Budget: budget})
	})
	if err != nil || slices.ContainsFunc(partsOf(answer.main), func(part *syntax.Strategy) bool { return part.Op == syntax.Once }) {
		return linesOf(got.Rewrites)
	}
	return linesOf(slices.Concat(got.Rewrites, matches.Matches))
}
