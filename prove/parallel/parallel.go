// Package parallel proves the rules that mark loops as parallel.
//
//	rule parallelize(h: node)
//	  mark_parallel(h)
//	  if independent(h)
//
// A mark changes no statement and no edge. It only allows more runs: those in which the loop's iterations come in any
// order, or at once, each with its own copies of the variables in the mark's clauses. The axiom of `independent(h)` is
// that all those runs have the outcome of the run in order, given the clauses that `mark_parallel(h)` writes. So a rule
// is sound if its condition implies `independent` of the loop that it marks. That is a question about the formula
// alone, and needs no solver.
package parallel

import (
	"context"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

// Takes reports whether all that a case does is to mark a loop.
func Takes(c *syntax.Case) bool { return c.OnlyMarks() }

// Case proves a case that [Takes] accepts. Since no mark changes what another rests on, it covers `all` too.
func Case(_ context.Context, _ proof.Session, c *syntax.Case) *proof.Result {
	result := &proof.Result{
		Method: "by the axiom of `independent`", Trusts: []string{"independent"},
		Reached: true, AllTypes: true, Together: true, TogetherBy: "marks change no statement",
	}
	action := c.Actions[0]
	head := action.Node.Name
	if c.If == nil || !impliesIndependent(facts.Literal{Formula: c.If}, action.Node) {
		result.Err = &proof.Failure{Name: "independent", Reason: fmt.Sprintf("the condition does not imply `independent(%s)`", head)}
		return result
	}
	result.Argument = []string{
		fmt.Sprintf("`%s` changes no statement, and lets the iterations of %s run in any order or at once", action, head),
		fmt.Sprintf("the condition implies `independent(%s)`, by which each such run has the outcome of the one in order", head),
	}
	return result
}

// impliesIndependent reports whether a literal holds only if `independent(head)` does.
func impliesIndependent(l facts.Literal, head *ir.Var) bool {
	implies := func(operand facts.Literal) bool { return impliesIndependent(operand, head) }
	switch operands, all := l.Operands(); {
	case operands != nil && all:
		return slices.ContainsFunc(operands, implies)
	case operands != nil:
		return !slices.ContainsFunc(operands, func(operand facts.Literal) bool { return !implies(operand) })
	}
	f := facts.Expanded(l.Formula)
	if f.Op == ctl.Not {
		return implies(facts.Literal{Formula: f.Args[0], Negated: !l.Negated})
	}
	return !l.Negated && f.Op == ctl.Atom && f.Name == "independent" && f.Terms[0].Var == head
}
