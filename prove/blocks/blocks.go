// Package blocks proves a rule whose replacement runs the pattern's blocks in the same order, by a bisimulation.
//
//	result := blocks.Case(ctx, session, c) // n: while c { s } => if c { s; while c { s } }
//	result.Argument                        // at `s` and `s` (copy 1): c …
//
// The pattern and the replacement are laid out as two small graphs (graph.go). A block, like any other statement but an
// assignment to a variable, is an action: an unknown function of the state, of which only the condition's frame facts are
// known (action.go). A product graph pairs the actions, and each of its moves runs the assignments and tests up to the
// next pair (move.go). The relation at a pair is guessed as `equiv` guesses it, from sample runs and then from the
// solver's counterexamples (relation.go, search.go). The method is that of Kundu, Tatlock and Lerner, "Proving
// optimizations correct using parameterized program equivalence", 2009.
//
// The guesses are not trusted. The proof is in obligations.go, and docs/proofs-blocks.md says why those suffice.
package blocks

import (
	"context"
	"errors"

	"transcheck/internal/smt"
	"transcheck/prove/internal/facts"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// Takes reports whether a case replaces several statements, or one with a body.
func Takes(c *syntax.Case) bool { return len(c.Actions) == 1 && c.Actions[0].IsNested() }

// A prover holds what is common to all the attempts at one case.
type prover struct {
	rule    *syntax.Case
	facts   *facts.Facts
	terms   *smt.Terms
	poly    *smt.Polynomials
	solve   func(smt.Query) smt.Answer
	queries int // how many more the budget allows
	refuted map[*smt.Term]bool
}

// The two sides.
const (
	old = iota
	newer
)

const maxStatements = 200

var errTooLarge = errors.New("the rule has too many statements, cases or paths to prove")

// Case tries to prove one case of a rule.
func Case(ctx context.Context, session proof.Session, c *syntax.Case) *proof.Result {
	const mostSplits = 2
	return bySplitting(ctx, session, c, mostSplits)
}

// bySplitting tries a case whole, and then for each operand of a disjunction in its condition.
func bySplitting(ctx context.Context, session proof.Session, c *syntax.Case, splits int) *proof.Result {
	whole := byVariants(ctx, session, c)
	if whole.Failure() == nil || splits == 0 {
		return whole
	}
	disjunctions := facts.Disjunctions(c)
	if len(disjunctions) == 0 {
		return whole
	}
	total := &proof.Result{}
	for _, operand := range disjunctions[0] {
		part := bySplitting(ctx, session, facts.Assuming(c, operand), splits-1)
		if part.Err != nil {
			return part
		}
		if len(part.Argument) > 0 {
			part.Argument[0] = "where `" + operand.String() + "`, " + part.Argument[0]
		}
		total.Add(part)
	}
	return total
}

func byVariants(ctx context.Context, session proof.Session, c *syntax.Case) *proof.Result {
	p := newProver(ctx, session, c)
	result := &proof.Result{Method: "by a bisimulation"}
	statements := 0
	eachStatement(p.statements(), func(*syntax.Stmt) { statements++ })
	if statements > maxStatements {
		return &proof.Result{Err: errTooLarge}
	}
	variants, err := p.variants()
	if err != nil {
		return &proof.Result{Err: err}
	}
	var proofs []*product
	plan := plain
	for _, v := range variants {
		m, err := newModel(p, v)
		if err != nil {
			return &proof.Result{Err: err}
		}
		if m.isImpossible(result) {
			continue
		}
		found, err := m.search(plan)
		result.Obligations = append(result.Obligations, found.obligations...)
		if err != nil {
			result.Err = err
			return result
		}
		proofs, plan = append(proofs, found), found.plan
	}
	if len(proofs) > 0 {
		result.Reached = !p.facts.Never
		result.Argument = argument(proofs)
	}
	return result
}

func newProver(ctx context.Context, session proof.Session, c *syntax.Case) *prover {
	terms := smt.NewTerms()
	p := &prover{
		rule: c, facts: facts.Of(c), terms: terms, poly: smt.NewPolynomials(terms), refuted: map[*smt.Term]bool{},
		solve:   func(q smt.Query) smt.Answer { return session.Ask(ctx, terms, q) },
		queries: proof.DefaultBudget / proof.QueryCost,
	}
	if session.Budget > 0 {
		p.queries = session.Budget / proof.QueryCost
	}
	return p
}

// query returns the question whether a formula can hold, in linear arithmetic with lemmas about its products.
func (p *prover) query(formula *smt.Term, values ...*smt.Term) smt.Query {
	return smt.Query{Formula: p.terms.And(formula, p.poly.Lemmas(formula)), Values: values, Precision: smt.Abstract}
}

// ask answers a query, within the budget.
func (p *prover) ask(q smt.Query) smt.Answer {
	if q.Formula == p.terms.False || p.refuted[q.Formula] {
		return smt.Answer{Status: solver.Unsat}
	}
	if p.queries <= 0 {
		return smt.Answer{Reason: "the budget ran out"}
	}
	p.queries--
	answer := p.solve(q)
	p.refuted[q.Formula] = answer.Status == solver.Unsat
	return answer
}

// follows reports whether the solver shows that a premise implies a claim.
func (p *prover) follows(premise, claim *smt.Term) bool {
	return p.ask(p.query(p.terms.And(premise, p.terms.Not(claim)))).Status == solver.Unsat
}
