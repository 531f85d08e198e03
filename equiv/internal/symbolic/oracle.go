package symbolic

import (
	"cmp"
	"context"
	"time"

	"transcheck/internal/smt"
	"transcheck/solver"
)

// The work that one query may take, in the solver's own units.
const (
	quickEffort     = 300_000
	floatEffort     = 1_200_000
	nonlinearEffort = 150_000
)

// nonlinearDeadline is a backstop: z3 does not count all its work on products. It can only turn a proof into none.
const nonlinearDeadline = time.Second

// An Oracle asks the solver within a budget of queries. Once that is spent, every answer is Unknown.
type Oracle struct {
	// WhyUnknown is why the solver last gave no answer, or else that the budget is spent.
	WhyUnknown string

	ctx       context.Context
	client    *smt.Client
	terms     *smt.Terms
	budget    int // queries
	left      int
	mostTerms int
	gaveUp    map[smt.Precision]bool // one query that is too hard is followed by many
	answers   map[question]smt.Answer
}

type question struct {
	formula   *smt.Term
	precision smt.Precision
}

func newOracle(ctx context.Context, client *smt.Client, terms *smt.Terms, nodes int) *Oracle {
	budget := 700 + 8*nodes
	return &Oracle{
		ctx: ctx, client: client, terms: terms, gaveUp: map[smt.Precision]bool{}, answers: map[question]smt.Answer{},
		budget: budget, left: budget, mostTerms: 200_000 + 500*nodes,
	}
}

// Spent reports whether there is no use in trying more.
func (o *Oracle) Spent() bool {
	return o.left <= 0 || o.terms.Len() > o.mostTerms || o.ctx.Err() != nil
}

// Refund gives back the budget that an attempt has spent, if it ended in a query that was too hard.
func (o *Oracle) Refund() {
	if o.WhyUnknown != "" {
		o.left = o.budget
		o.WhyUnknown = ""
	}
}

// Allow grants some more queries to a search that comes after the proofs have failed.
func (o *Oracle) Allow(queries int) {
	o.left, o.mostTerms = queries, o.terms.Len()+100_000
}

// Ask asks whether a formula can hold, and for the values of some terms if it can.
func (o *Oracle) Ask(formula *smt.Term, precision smt.Precision, values ...*smt.Term) smt.Answer {
	known, asked := o.answers[question{formula, precision}]
	switch {
	case formula == o.terms.False || o.answers[question{formula, smt.Abstract}].Status == solver.Unsat:
		return smt.Answer{Status: solver.Unsat}
	case asked && (known.Status != solver.Sat || len(values) == 0):
		return known
	case o.gaveUp[precision]:
		return smt.Answer{}
	case o.Spent():
		o.WhyUnknown = cmp.Or(o.WhyUnknown, "the proof ran out of its budget") // a failing solver soon spends it
		return smt.Answer{}
	}
	answer := o.check(smt.Query{Formula: formula, Values: values, Precision: precision, Effort: quickEffort})
	o.left--
	if answer.Status == solver.Unknown {
		const undecidedCost = 400 // a query that meets its limit takes as long as this many others
		o.WhyUnknown = answer.Reason
		if precision == smt.Abstract {
			o.left -= undecidedCost
		} else {
			o.gaveUp[precision] = true
		}
	}
	o.answers[question{formula, precision}] = answer
	return answer
}

func (o *Oracle) check(query smt.Query) smt.Answer {
	facts, nonlinear := o.terms.Algebra(append([]*smt.Term{query.Formula}, query.Values...)...)
	query.Formula = o.terms.And(query.Formula, o.terms.Runs(append([]*smt.Term{query.Formula}, query.Values...)...))
	if query.Precision == smt.Exact {
		query.Effort = floatEffort
	} else {
		query.Formula = o.terms.And(query.Formula, facts)
	}
	if usual := o.client.Deadline; nonlinear && query.Precision != smt.Abstract {
		query.Effort, o.client.Deadline = nonlinearEffort, min(usual, nonlinearDeadline)
		defer func() { o.client.Deadline = usual }()
	}
	return o.client.Check(o.ctx, query)
}

// Refine is like Ask, but tells the solver no more about products and floats than it must, and no more than most.
func (o *Oracle) Refine(formula *smt.Term, most smt.Precision, values ...*smt.Term) (answer smt.Answer) {
	for _, precision := range [...]smt.Precision{smt.Abstract, smt.Integers, smt.Exact} {
		answer = o.Ask(formula, precision, values...)
		if answer.Status != solver.Sat || !answer.Rough || precision == most {
			break
		}
	}
	return answer
}

// Impossible reports whether the solver has shown that a formula cannot hold.
func (o *Oracle) Impossible(formula *smt.Term, most smt.Precision) bool {
	return o.Refine(formula, most).Status == solver.Unsat
}
