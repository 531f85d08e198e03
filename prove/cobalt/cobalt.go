// Package cobalt proves a rule sound on every program, after Lerner, Millstein and Chambers, "Automatically proving
// the correctness of compiler optimizations" (2003).
//
//	result := cobalt.Case(ctx, session, rule.Cases[0])
//	if result.Err == nil {
//		fmt.Println("proved by the witness", result.Witness)
//	}
//
// The condition is weakened to what it says about the path that a run takes (condition.go). For each choice of types
// (universe.go, typing.go), a witness is inferred for each temporal operator (forward.go, backward.go) by trying
// each form of statement (site.go), and must then justify the action (rewrite.go).
//
// It takes on rules that rewrite one node. A predicate that it does not know is taken to say nothing.
package cobalt

import (
	"cmp"
	"context"
	"slices"

	"transcheck/internal/smt"
	"transcheck/prove/internal/typing"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

// A claimProof is the work on one claim.
type claimProof struct {
	proof.Session
	*claim
	*smt.Terms
	ctx             context.Context
	universe        *typing.Universe
	staticAtoms     []*cond            // the required atoms that hold at every node if at any
	reusable        map[*cond][]string // the facts that have been proved for other types
	answers         map[question]smt.Answer
	asked           map[question][]*smt.Term
	saved           map[*smt.Term]bool
	needsArithmetic bool // for some types, the meaning of the operators mattered
	result          *proof.Result
	err             error // why the work was given up
}

type question struct {
	formula   *smt.Term
	precision smt.Precision
}

// Case proves that making a match of one case of a rule is correct.
func Case(ctx context.Context, session proof.Session, rc *syntax.Case) *proof.Result {
	total := &proof.Result{Together: true, AllTypes: true}
	for _, alternative := range alternatives(rc) {
		c, err := ruleClaim(alternative)
		if err != nil {
			return &proof.Result{Err: err}
		}
		result := proveClaim(ctx, session, c)
		result.AllTypes = true
		result.Analyses = c.analyses
		result.Inserts = len(c.action.New) > 1
		total.Add(result)
		if total.Err != nil {
			break
		}
	}
	return total
}

// Analysis proves that the witness of a pure analysis is true wherever the analysis holds.
func Analysis(ctx context.Context, session proof.Session, analysis *syntax.Macro) *proof.Result {
	return proveClaim(ctx, session, analysisClaim(analysis))
}

func proveClaim(ctx context.Context, session proof.Session, c *claim) *proof.Result {
	if err := c.checkForms(); err != nil {
		return &proof.Result{Err: err}
	}
	u, err := newUniverse(c)
	if err != nil {
		return &proof.Result{Err: err}
	}
	session.Budget = cmp.Or(session.Budget, proof.DefaultBudget)
	work := &claimProof{
		Session: session, claim: c, Terms: smt.NewTerms(), ctx: ctx, universe: u, result: &proof.Result{Together: true},
		reusable: map[*cond][]string{}, answers: map[question]smt.Answer{}, asked: map[question][]*smt.Term{},
		saved: map[*smt.Term]bool{},
	}
	work.staticAtoms = slices.DeleteFunc(c.top.required(false), func(a *cond) bool { return !a.isStatic() })
	for _, name := range []string{"may_point", "needed", "value"} {
		if slices.ContainsFunc(c.atoms, func(a *cond) bool { return a.name == name }) {
			work.result.Trusts = append(work.result.Trusts, name)
		}
	}
	b := typing.Binding{}
	work.solve(b, c.metas, work.constraints(), func() bool { return work.cover(b) })
	if work.err != nil {
		work.result.Err = work.err
	}
	return work.result
}

// spend reports whether the work may go on. A choice of a type or a look at a subformula costs 1.
func (p *claimProof) spend(cost int) bool {
	p.Budget -= cost
	if p.Budget < 0 && p.err == nil {
		p.err = errBudget
	}
	if p.err == nil && cost > 1 {
		p.err = p.ctx.Err()
	}
	return p.err == nil
}

// directions returns the ways in which the claim may be proved: true for forward. They do not mix, since a run whose
// dead variables have changed need not satisfy a forward witness.
func (c *claim) directions() []bool {
	switch {
	case c.witness != nil:
		return []bool{c.witness.SameExcept == nil}
	case len(c.temporals[next]) == 0 || c.action.Kind == syntax.ReplaceIn:
		return []bool{true}
	}
	return []bool{false, true}
}

// cover proves the claim for one choice of types.
func (p *claimProof) cover(b typing.Binding) bool {
	const typingCost = 100
	w := p.newTypedProof(b)
	var cause *failure
	var open *proof.Obligation
	for _, forward := range p.directions() {
		if !p.spend(typingCost) {
			break
		}
		if w.prove(forward) {
			p.record(w)
			return true
		}
		if p.err == nil && (cause == nil || len(p.temporals[past]) > 0) {
			cause, open = w.likelyCause(), w.open
		}
	}
	if p.err != nil {
		open = w.open
	}
	if cause != nil {
		p.result.Err = cause.described()
	}
	if open != nil {
		p.result.Obligations = append(p.result.Obligations, *open)
	}
	return false
}

func (p *claimProof) record(w *typedProof) {
	r := p.result
	r.Forward = r.Forward || w.forward && (len(p.temporals[past]) > 0 || len(r.Trusts) > 0)
	r.Backward = r.Backward || !w.forward
	for _, o := range w.held {
		if !p.saved[o.Query.Formula] && o.Query.Formula != p.False {
			p.saved[o.Query.Formula] = true
			r.Obligations = append(r.Obligations, o)
		}
	}
}
