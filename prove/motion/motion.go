// Package motion proves rules that insert or move code, or redirect an edge: hoisting, sinking, partial redundancy
// elimination, strength reduction, rotation and jump threading.
//
//	result := motion.Case(ctx, session, rule.Cases[0])
//	if result.Err == nil {
//		fmt.Println(strings.Join(result.Argument, "\n"))
//	}
//
// The proof is a simulation. The old and the new program run side by side through a graph of which nothing is known
// but the rule's condition (formula.go, graph.go). One step executes any node in both (state.go, step.go). An invariant
// says how the two states are related at the nodes where this or that subformula of the condition holds
// (invariant.go), and lemmas say what is sure to happen later (lemma.go). Both are inferred, and then checked for each
// choice of types (certificate.go, types.go). docs/proofs-motion.md says why the obligations suffice.
//
// What a rule inserts, removes or moves must be an assignment to a variable, or a test. A predicate that the package
// does not know is taken to say nothing.
package motion

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/prove/internal/typing"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// The obligations.
const (
	Anticipate proof.Name = "anticipate" // each lemma holds at a node if it does at the next
	Preserve   proof.Name = "preserve"   // the invariant holds after the entry, and each step keeps it
	Rewrite    proof.Name = "rewrite"    // under the invariant, the new program does what the old one does
	Together   proof.Name = "together"   // an insertion is right whatever others do to dead variables
)

var errBudget = errors.New("the rule has too many cases for a proof to try them all")

// A prover is the work on one case of a rule.
type prover struct {
	proof.Session
	*claim
	ctx    context.Context
	terms  *smt.Terms
	result *proof.Result
	unsat  map[*smt.Term]bool // many choices of types give the very same query
}

// Takes reports whether a case has actions that [Case] takes on. It leaves a single action at a node to package cobalt.
func Takes(c *syntax.Case) bool {
	if kind := c.Actions[0].Kind; len(c.Actions) == 1 && kind != syntax.SplitEdge && kind != syntax.BeforeLoop {
		return false
	}
	_, err := newClaim(c)
	return err == nil
}

// Case proves that making a match of one case of a rule is correct.
func Case(ctx context.Context, session proof.Session, rc *syntax.Case) *proof.Result {
	c, err := newClaim(rc)
	if err != nil {
		return &proof.Result{Err: err}
	}
	session.Budget = cmp.Or(session.Budget, proof.DefaultBudget)
	result := &proof.Result{Method: "by a simulation", Analyses: c.analyses, TogetherBy: c.togetherBy()}
	result.Together = result.TogetherBy != ""
	result.AllTypes = c.onlyRedirects()
	p := &prover{Session: session, claim: c, ctx: ctx, terms: smt.NewTerms(), result: result, unsat: map[*smt.Term]bool{}}
	var shown []string
	for _, alternative := range c.alternatives() {
		for _, line := range p.proveAlternative(alternative) {
			if !slices.Contains(shown, line) {
				shown = append(shown, line)
			}
		}
		if result.Err != nil {
			return result
		}
	}
	result.Argument = c.argument(shown)
	return result
}

// proveAlternative proves the claim at each choice of types, and returns what the proofs rest on, in words.
func (p *prover) proveAlternative(a alternative) (lines []string) {
	var known []*certificate
	p.eachTyping(a.condition, func(b typing.Binding) bool {
		w := p.newStep(a.condition, b)
		if w == nil || slices.ContainsFunc(known, w.accepts) {
			return p.result.Err == nil
		}
		found := w.infer()
		if found == nil {
			return false
		}
		known = append(known, found)
		lines = append(lines, p.explain(found, a)...)
		p.result.Together = p.result.Together && (found.together || !p.onlyInserts())
		if !p.result.Reached {
			p.result.Reached = p.ask(smt.Query{Formula: w.reached(found), Precision: smt.Abstract}).Status != solver.Unsat
		}
		return true
	})
	return lines
}

// spend reports whether the work may go on.
func (p *prover) spend(cost int) bool {
	p.Budget -= cost
	if p.Budget < 0 {
		p.fail(errBudget)
	}
	if cost > 1 {
		p.fail(p.ctx.Err())
	}
	return p.result.Err == nil
}

// fail ends the proof, unless err is nil or it has ended already.
func (p *prover) fail(err error) { p.result.Err = cmp.Or(p.result.Err, err) }

func (p *prover) ask(q smt.Query) smt.Answer {
	if p.unsat[q.Formula] {
		return smt.Answer{Status: solver.Unsat}
	}
	if !p.spend(proof.QueryCost) {
		return smt.Answer{Reason: p.result.Err.Error()}
	}
	answer := p.Ask(p.ctx, p.terms, q)
	p.unsat[q.Formula] = answer.Status == solver.Unsat
	return answer
}
