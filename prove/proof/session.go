package proof

import (
	"context"
	"time"

	"transcheck/internal/smt"
	"transcheck/solver"
)

// A Session is where obligations are discharged. Its copies share one solver, and so one goroutine.
type Session struct {
	Hasty  bool // give the solver little time for each query
	Budget int  // the work that one case may take; 0 for DefaultBudget

	client *smt.Client
}

// DefaultBudget is the work that one case of a rule may take, in units of which a query costs QueryCost.
const (
	DefaultBudget = 2_000_000
	QueryCost     = 1000
)

// Open starts a session with a solver; for nil, z3 or cvc5 from PATH.
func Open(s solver.Solver) (Session, error) {
	client, err := smt.Open(s)
	return Session{client: client}, err
}

// Close ends the session, if there is one.
func (s Session) Close() { s.client.Close() }

// These are short because z3 4.8 may ignore its resource limit in nonlinear arithmetic, and in setting up floats.
const (
	hastyDeadline     = 500 * time.Millisecond
	nonlinearDeadline = 2 * time.Second
)

// Ask returns the solver's answer to a query that is made of those terms.
func (s Session) Ask(ctx context.Context, terms *smt.Terms, q smt.Query) smt.Answer {
	facts, nonlinear := terms.Algebra(q.Formula)
	q.Formula = terms.And(q.Formula, facts)
	switch {
	case s.Hasty && q.Precision != smt.Abstract:
		q.Effort, q.Deadline = smt.DefaultEffort/10, hastyDeadline
	case nonlinear && q.Precision != smt.Abstract:
		q.Deadline = nonlinearDeadline
	}
	return s.client.Check(ctx, q)
}

// Discharge asks about an obligation, and adds it to a result unless it is trivial. It holds if the answer is unsat.
func (s Session) Discharge(ctx context.Context, terms *smt.Terms, to *Result, o Obligation) smt.Answer {
	answer := s.Ask(ctx, terms, o.Query)
	if o.Query.Formula != terms.False {
		o.Query.Values = nil
		to.Obligations = append(to.Obligations, o)
	}
	return answer
}
