package reorder

// This file runs the groups of obligations in turn, and puts each to the solver.

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/arith"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// An obligation is a formula that must have no model.
type obligation struct {
	name    proof.Name
	about   string
	formula *smt.Term
	// instead is other formulas, which are made only if needed. It is enough that one of all these has no model.
	instead []func() *smt.Term
	reason  string  // what a model would mean
	points  []point // the instances of the pattern that a model is about, the earliest first

	answer smt.Answer // once it has failed
}

// An asker puts the questions of one case to the solver, within its budget.
type asker struct {
	ask       func(*smt.Terms, smt.Query) smt.Answer
	discharge func(*smt.Terms, *proof.Result, proof.Obligation) smt.Answer
}

func newAsker(ctx context.Context, session proof.Session) *asker {
	left := cmp.Or(session.Budget, proof.DefaultBudget)
	discharge := func(terms *smt.Terms, to *proof.Result, o proof.Obligation) smt.Answer {
		if o.Query.Formula != terms.False {
			left -= proof.QueryCost
		}
		if left < 0 {
			return smt.Answer{Reason: "the budget ran out"}
		}
		return session.Discharge(ctx, terms, to, o)
	}
	ask := func(terms *smt.Terms, q smt.Query) smt.Answer {
		return discharge(terms, &proof.Result{}, proof.Obligation{Query: q})
	}
	return &asker{ask, discharge}
}

// A prover makes and discharges the obligations of one rule.
type prover struct {
	asker   *asker
	rule    *rule
	machine *machine
	math    *arith.Arithmetic
	result  *proof.Result

	positive map[*smt.Term]bool
	notes    notes
}

func newProver(asker *asker, r *rule, fixed map[*ir.Var]int64) *prover {
	m := newMachine(r, fixed)
	p := &prover{asker: asker, rule: r, machine: m, math: m.math, result: &proof.Result{}, positive: map[*smt.Term]bool{}}
	m.math.IsPositive = p.isPositive
	return p
}

// isPositive reports whether the condition shows that a number is positive.
func (p *prover) isPositive(x *smt.Term) bool {
	holds, isKnown := p.positive[x]
	if !isKnown {
		p.positive[x] = false // the lemmas of the question may ask it again
		o := proof.Obligation{Name: Shape, About: "a positive number", Query: p.query(p.math.Le(x, p.math.Int(0)))}
		holds = p.asker.ask(p.math.Terms, o.Query).Status == solver.Unsat
		p.positive[x] = holds
		if holds { // later obligations rest on it, so it goes before them
			p.result.Obligations = slices.Insert(p.result.Obligations, 0, o)
		}
	}
	return holds
}

func (p *prover) query(formula *smt.Term, values ...*smt.Term) smt.Query {
	if formula != p.math.False {
		formula = p.math.WithLemmas(p.math.And(p.machine.premise, formula))
	}
	return smt.Query{Formula: formula, Values: values, Precision: smt.Abstract}
}

func (p *prover) ask(formula *smt.Term, values ...*smt.Term) smt.Answer {
	return p.asker.ask(p.math.Terms, p.query(formula, values...))
}

// run returns the first obligation that fails. If there is none, the rule is proved unless the machine has an error.
func (p *prover) run() *obligation {
	p.machine.checkShape()
	for _, group := range []iter.Seq[obligation]{p.within, p.once, p.complete, p.order, p.private, p.indices, p.faults, p.storage} {
		if p.machine.err != nil {
			return nil
		}
		for o := range group {
			if p.machine.err == nil && !p.discharge(&o) {
				return &o
			}
		}
	}
	return nil
}

func (p *prover) discharge(o *obligation) bool {
	for next := 0; ; next++ {
		made := proof.Obligation{Name: o.name, About: o.about, Query: p.query(o.formula)}
		saved := len(p.result.Obligations)
		o.answer = p.asker.discharge(p.math.Terms, p.result, made)
		if o.answer.Status == solver.Unsat || next == len(o.instead) {
			return o.answer.Status == solver.Unsat
		}
		p.result.Obligations = p.result.Obligations[:saved]
		o.formula = o.instead[next]()
	}
}

// isReached reports whether the pattern may run one of its blocks at all.
func (p *prover) isReached() bool {
	var some []*smt.Term
	for _, b := range p.rule.old.blocks() {
		some = append(some, p.machine.reach(b, p.machine.anyTrip("a")).exists)
	}
	return p.ask(p.math.Or(some...)).Status == solver.Sat
}
