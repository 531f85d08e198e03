package prove

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"transcheck/prove/blocks"
	"transcheck/prove/cobalt"
	"transcheck/prove/motion"
	"transcheck/prove/parallel"
	"transcheck/prove/proof"
	"transcheck/prove/reorder"
	"transcheck/trans/syntax"
)

// A method is one way to prove a case of a rule.
type method struct {
	// takes reports whether the case has a shape that the method is for. It asks no solver.
	takes func(*syntax.Case) bool
	prove func(context.Context, proof.Session, *syntax.Case) *proof.Result
}

// methods are tried on each case in this order. If all that take it fail, the first one's reason is given.
var methods = []method{
	{parallel.Takes, parallel.Case},
	{cobalt.Takes, cobalt.Case},
	{reorder.Takes, reorder.Case},
	{blocks.Takes, blocks.Case},
	{motion.Takes, motion.Case},
	{reorder.MayTake, reorder.Case},
}

var (
	errShape  = errors.New("no method of proof covers these actions")
	errAtOnce = errors.New("each match is proved alone, but under `all` one may undo what another relies on")
)

// hasMethod reports whether some method takes each case of a rule.
func hasMethod(rule *syntax.Rule) bool {
	return !slices.ContainsFunc(rule.Cases, func(c *syntax.Case) bool {
		return !slices.ContainsFunc(methods, func(m method) bool { return m.takes(c) })
	})
}

// Attempt tries to prove that making any one match of a rule is correct; with atOnce, any set of matches. It runs no
// test. The rule is proved if the result's Err is nil.
func Attempt(ctx context.Context, session proof.Session, rule *syntax.Rule, atOnce bool) *proof.Result {
	if !hasMethod(rule) {
		return &proof.Result{Err: errShape}
	}
	total := &proof.Result{Together: true, AllTypes: true}
	for i, c := range rule.Cases {
		result := attemptCase(ctx, session, c)
		if len(rule.Cases) > 1 && len(result.Argument) > 0 {
			result.Argument = append([]string{fmt.Sprintf("case %d:", i+1)}, indented(result.Argument)...)
		}
		total.Together = total.Together && (i == 0 || result.TogetherBy == total.TogetherBy)
		total.TogetherBy = result.TogetherBy
		total.Add(result)
		if total.Err != nil {
			return total
		}
	}
	if atOnce && (!total.Together || total.Forward && (total.Backward || total.Inserts)) {
		total.Err = errAtOnce
	}
	return total
}

func attemptCase(ctx context.Context, session proof.Session, c *syntax.Case) (first *proof.Result) {
	for _, m := range methods {
		if !m.takes(c) {
			continue
		}
		result := m.prove(ctx, session, c)
		if result.Err == nil {
			return result
		}
		if first == nil {
			first = result
		}
	}
	return first
}

func indented(lines []string) (made []string) {
	for _, line := range lines {
		made = append(made, "  "+line)
	}
	return made
}

// Standing returns the verdict that the tests require of a standard rule. It decides nothing itself.
func Standing(rule *syntax.Rule) Verdict {
	if hasMethod(rule) {
		return Proved
	}
	return Tested
}
