// Package solver is how the provers reach an SMT solver. They write SMT-LIB 2 and read its answers, and know
// nothing else about who gives them.
//
//	equiv.Options{}                                  // z3 or cvc5, from PATH
//	equiv.Options{Solver: solver.Program("cvc5")}    // a program, by its name or path
//	equiv.Options{Solver: solver.None}               // no proofs
//	equiv.Options{Solver: mine}                      // any [Solver]: a library, a server, z3 in a browser
//
// A proof is only as good as the solver's `unsat`. No other answer, and no error, ever proves anything.
package solver

import (
	"context"
	"errors"
	"time"
)

// ErrNone says that there is no solver, and how to get one.
var ErrNone = errors.New("proofs need an SMT solver: install z3 or cvc5")

// A Solver answers SMT-LIB. Each proof opens a session of its own, so one Solver serves many goroutines.
type Solver interface {
	// Open starts a session. If the error is ErrNone, the caller goes on without proofs.
	Open() (Session, error)
}

// A Session answers one query at a time. No query depends on an earlier one.
type Session interface {
	// Check says whether the assertions of a query can hold together. It must return an error, and no reply, if the
	// solver rejects any command, since what is left would be another question. It may be called again after one.
	Check(context.Context, Query) (Reply, error)
	Close()
}

// A Query is one `check-sat`.
type Query struct {
	// Script is declarations and assertions in the logic ALL, without `set-logic` or `check-sat`.
	Script string
	// Values are the constants of Script to read from a model.
	Values []string
	// Effort bounds the work, in the units of z3's `rlimit`, of which 3,000,000 take about a second. A solver that
	// counts work and not time gives the same verdicts on every machine.
	Effort int
	// Deadline is a backstop for a solver that ignores Effort. Passing it is an error.
	Deadline time.Duration
}

// A Status is the answer to `check-sat`.
type Status uint8

// The statuses.
const (
	Unknown Status = iota
	Sat
	Unsat
)

// A Reply is the answer to a Query.
type Reply struct {
	Status Status
	Values string // if Sat, what `get-value` prints for the query's Values: `((v0 1) (v1 true))`
	Reason string // if Unknown, why, as a clause for a message
}
