package smt

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"transcheck/solver"
)

// DefaultEffort is the work that a query may take, in z3's resource units: about a second.
const DefaultEffort = 3_000_000

// A Client puts queries to one session of a solver, and gives up on one that keeps failing. It belongs to one
// goroutine.
type Client struct {
	// Deadline is a backstop for a solver that ignores its resource limit.
	Deadline time.Duration
	// Work counts the queries so far, a long one or one that got no answer as several. Once it is past MostWork, if
	// that is not 0, each answer is Unknown.
	Work, MostWork int

	session     solver.Session
	failures    int  // in a row
	answered    bool // ever
	lastFailure string
}

// Open starts a session with a solver; for nil, with z3 or cvc5 from PATH.
func Open(s solver.Solver) (*Client, error) {
	if s == nil {
		s = solver.Program("")
	}
	session, err := s.Open()
	if err != nil {
		return nil, err
	}
	return &Client{Deadline: 10 * time.Second, session: session}, nil
}

// Close ends the session. The client may be nil.
func (c *Client) Close() {
	if c != nil {
		c.session.Close()
	}
}

// IsSpent reports whether the client will answer no more. One that is nil never does.
func (c *Client) IsSpent() bool { return c == nil || c.MostWork > 0 && c.Work > c.MostWork }

// A Precision says how much the solver is told about floats and nonlinear arithmetic.
type Precision uint8

// The precisions. Unsat is as true at one as at another.
const (
	Refined  Precision = iota // Abstract, then Exact unless that settled it
	Abstract                  // they are uninterpreted, which is quick
	Integers                  // only floats are
	Exact
)

// A Query asks whether a formula can hold.
type Query struct {
	Formula   *Term
	Values    []*Term // what to read from a model
	Precision Precision
	Effort    int           // 0 for DefaultEffort
	Deadline  time.Duration // 0 for the client's
}

// An Answer is the reply to a query.
type Answer struct {
	Status solver.Status
	Values []Value // if Sat
	Rough  bool    // the model is of an abstract query, and an exact one may have none
	Reason string  // if Unknown
}

// Check answers a query. Whatever goes wrong, the answer is Unknown.
func (c *Client) Check(ctx context.Context, q Query) Answer {
	if isNumber(q.Formula, 0) {
		return Answer{Status: solver.Unsat}
	}
	script := newScript(q, max(q.Precision, Abstract))
	answer := c.run(ctx, q, script)
	if q.Precision == Refined && script.lossy && answer.Status != solver.Unsat {
		return c.run(ctx, q, newScript(q, Exact))
	}
	return answer
}

func (c *Client) run(ctx context.Context, q Query, script *script) Answer {
	const maxFailures = 3 // or a solver that always hangs would cost a deadline for each query
	if c.failures >= maxFailures || c.failures > 0 && !c.answered {
		return Answer{Reason: c.lastFailure}
	}
	if c.IsSpent() {
		return Answer{Reason: "the proof ran out of its budget"}
	}
	const bytesPerWork, undecidedWork = 2000, 400
	c.Work += 1 + script.text.Len()/bytesPerWork
	names := make([]string, len(q.Values))
	for i := range names {
		names[i] = "v" + strconv.Itoa(i)
	}
	reply, err := c.session.Check(ctx, solver.Query{
		Script: script.text.String(), Values: names,
		Effort: cmp.Or(q.Effort, DefaultEffort), Deadline: cmp.Or(q.Deadline, c.Deadline),
	})
	if err != nil || reply.Status == solver.Unknown {
		c.Work += undecidedWork
	}
	if err != nil {
		if q.Deadline == 0 { // a caller's own deadline may be short
			c.failures++
		}
		c.lastFailure = err.Error()
		return Answer{Reason: c.lastFailure}
	}
	c.failures, c.answered = 0, true
	switch reply.Status {
	case solver.Unsat:
		return Answer{Status: solver.Unsat}
	case solver.Sat:
		return Answer{Status: solver.Sat, Values: parseValues(reply.Values, q.Values, script.abstract), Rough: script.lossy}
	}
	return Answer{Reason: cmp.Or(reply.Reason, "the solver could not decide")}
}
