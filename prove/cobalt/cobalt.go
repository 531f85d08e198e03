// Package cobalt proves a rule sound on every program, after Lerner, Millstein and Chambers, "Automatically proving
// the correctness of compiler optimizations" (2003).
//
//	prover, err := cobalt.Open(nil) // z3 or cvc5
//	defer prover.Close()
//	result := prover.Rule(ctx, rule, false)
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
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// DefaultBudget is the work that one case of a rule may take. A choice of a type or a look at a subformula costs 1,
// and a query 1000.
const DefaultBudget = 2_000_000

// A Prover proves rules and analyses. Its copies share one session of the solver, and so one goroutine.
type Prover struct {
	Budget int  // 0 for DefaultBudget
	Hasty  bool // give the solver little time for each query

	client *smt.Client
}

// Open returns a prover that asks a solver; for nil, z3 or cvc5 from PATH.
func Open(s solver.Solver) (Prover, error) {
	client, err := smt.Open(s)
	return Prover{client: client}, err
}

// Close ends the session of the solver, if there is one.
func (p Prover) Close() { p.client.Close() }

// A Result is a proof, or the reason why there is none.
type Result struct {
	// Err is nil if the rule is proved. It is a *Failure if an obligation is to blame.
	Err error
	// Witness is what the proof rests on, given or inferred; for several cases, the first that needs one.
	Witness string
	// Reached is false if the proof holds only because no run can come to a node where the rule matches.
	Reached  bool
	Trusts   []string        // the lattice analyses whose answers the proof assumes to be right
	Analyses []*syntax.Macro // the pure analyses that the rule consults. The proof assumes nothing of them

	Typings     int          // the choices of types that were covered
	Obligations []Obligation // each once; if a Failure ended the proof, the last is the one that failed

	forward, backward bool // some case needs facts about the run so far; about the rest of it
}

// A proof is the work on one claim.
type proof struct {
	Prover
	*claim
	*smt.Terms
	ctx             context.Context
	universe        *universe
	staticAtoms     []*cond            // the required atoms that hold at every node if at any
	reusable        map[*cond][]string // the facts that have been proved for other types
	answers         map[question]smt.Answer
	asked           map[question][]*smt.Term
	saved           map[*smt.Term]bool
	needsArithmetic bool // for some types, the meaning of the operators mattered
	result          *Result
	err             error // why the work was given up
}

type question struct {
	formula   *smt.Term
	precision smt.Precision
}

// Rule proves that making any one match of a rule is correct. With atOnce, it proves that of any set of matches.
func (p Prover) Rule(ctx context.Context, rule *syntax.Rule, atOnce bool) *Result {
	total := &Result{}
	for _, rc := range alternatives(rule) {
		c, err := ruleClaim(rc)
		if err != nil {
			return &Result{Err: err}
		}
		r := p.claim(ctx, c)
		total.Witness = cmp.Or(total.Witness, r.Witness)
		total.Reached = total.Reached || r.Reached
		total.forward, total.backward = total.forward || r.forward, total.backward || r.backward
		total.Trusts = slices.Compact(slices.Sorted(slices.Values(append(total.Trusts, r.Trusts...))))
		total.Typings += r.Typings
		total.Obligations = append(total.Obligations, r.Obligations...)
		for _, analysis := range c.analyses {
			if !slices.Contains(total.Analyses, analysis) {
				total.Analyses = append(total.Analyses, analysis)
			}
		}
		total.Err = r.Err
		if r.Err != nil {
			return total
		}
	}
	inserts := slices.ContainsFunc(rule.Cases, func(c *syntax.Case) bool { return len(mainAction(c).New) > 1 })
	if atOnce && total.forward && (total.backward || inserts) {
		total.Err = errors.New("each match is proved alone, but under `all` one may undo what another relies on")
	}
	return total
}

// Analysis proves that the witness of a pure analysis is true wherever the analysis holds.
func (p Prover) Analysis(ctx context.Context, analysis *syntax.Macro) *Result {
	return p.claim(ctx, analysisClaim(analysis))
}

func (p Prover) claim(ctx context.Context, c *claim) *Result {
	if err := c.checkForms(); err != nil {
		return &Result{Err: err}
	}
	u, err := newUniverse(c)
	if err != nil {
		return &Result{Err: err}
	}
	p.Budget = cmp.Or(p.Budget, DefaultBudget)
	work := &proof{
		Prover: p, claim: c, Terms: smt.NewTerms(), ctx: ctx, universe: u, result: &Result{},
		reusable: map[*cond][]string{}, answers: map[question]smt.Answer{}, asked: map[question][]*smt.Term{},
		saved: map[*smt.Term]bool{},
	}
	work.staticAtoms = slices.DeleteFunc(c.top.required(false), func(a *cond) bool { return !a.isStatic() })
	for _, name := range []string{"may_point", "needed", "value"} {
		if slices.ContainsFunc(c.atoms, func(a *cond) bool { return a.name == name }) {
			work.result.Trusts = append(work.result.Trusts, name)
		}
	}
	b := binding{}
	work.solve(b, c.metas, work.constraints(), func() bool { return work.cover(b) })
	if work.err != nil {
		work.result.Err = work.err
	}
	return work.result
}

// spend reports whether the work may go on.
func (p *proof) spend(cost int) bool {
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
func (p *proof) cover(b binding) bool {
	const typingCost = 100
	w := p.newTypedProof(b)
	var failure *Failure
	var open *Obligation
	for _, forward := range p.directions() {
		if !p.spend(typingCost) {
			break
		}
		if w.prove(forward) {
			p.record(w)
			return true
		}
		if p.err == nil && (failure == nil || len(p.temporals[past]) > 0) {
			failure, open = w.likelyCause(), w.open
		}
	}
	if p.err != nil {
		open = w.open
	}
	p.result.Err = failure
	if open != nil {
		p.result.Obligations = append(p.result.Obligations, *open)
	}
	return false
}

func (p *proof) record(w *typedProof) {
	r := p.result
	r.Typings++
	r.forward = r.forward || w.forward && (len(p.temporals[past]) > 0 || len(r.Trusts) > 0)
	r.backward = r.backward || !w.forward
	for _, o := range w.held {
		if !p.saved[o.Query.Formula] && o.Query.Formula != p.False {
			p.saved[o.Query.Formula] = true
			r.Obligations = append(r.Obligations, o)
		}
	}
}
