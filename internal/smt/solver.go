package smt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ErrNoSolver says how to get proofs.
var ErrNoSolver = errors.New("proofs need an SMT solver: install z3 or cvc5")

// DefaultEffort is the work that a query may take, in z3's resource units: about a second.
const DefaultEffort = 3_000_000

// A Solver is one z3 or cvc5 process, started at the first query and again if it dies. It belongs to one goroutine.
type Solver struct {
	Name string
	// Deadline is a backstop for a solver that ignores its resource limit.
	Deadline time.Duration

	path     string
	isCVC    bool
	process  *process
	failures int  // in a row
	answered bool // ever

	lastFailure string
}

// Find returns the solver with a name or at a path; for "", z3 or else cvc5 from PATH. For "none", or if PATH has
// neither, the error is [ErrNoSolver]. A program is taken for z3 unless its name holds "cvc".
func Find(name string) (*Solver, error) {
	switch name {
	case "none":
		return nil, ErrNoSolver
	case "":
		for _, name := range []string{"z3", "cvc5"} {
			if s, err := Find(name); err == nil {
				return s, nil
			}
		}
		return nil, ErrNoSolver
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("cannot run the solver %s: %w", name, errors.Unwrap(err))
	}
	name = filepath.Base(path)
	return &Solver{Name: name, Deadline: 10 * time.Second, path: path, isCVC: strings.Contains(name, "cvc")}, nil
}

// Close ends the process, if there is one. The solver may be nil, and may be used again.
func (s *Solver) Close() {
	if s != nil && s.process != nil {
		s.process.stop()
		s.process = nil
	}
}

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
	Deadline  time.Duration // 0 for the solver's
}

// A Status is a solver's verdict.
type Status uint8

// The statuses.
const (
	Unknown Status = iota
	Sat
	Unsat
)

// An Answer is the reply to a query.
type Answer struct {
	Status Status
	Values []Value // if Sat
	Rough  bool    // the model is of an abstract query, and an exact one may have none
	Reason string  // if Unknown
}

// Check answers a query. Whatever goes wrong, the answer is Unknown.
func (s *Solver) Check(ctx context.Context, q Query) Answer {
	if isNumber(q.Formula, 0) {
		return Answer{Status: Unsat}
	}
	script := newScript(q, max(q.Precision, Abstract))
	answer := s.run(ctx, q, script)
	if q.Precision == Refined && script.lossy && answer.Status != Unsat {
		return s.run(ctx, q, newScript(q, Exact))
	}
	return answer
}

func (s *Solver) run(ctx context.Context, q Query, script *script) Answer {
	const maxFailures = 3 // or a solver that always hangs would cost a deadline for each query
	if s.failures >= maxFailures || s.failures > 0 && !s.answered {
		return Answer{Reason: s.lastFailure}
	}
	answer, err := s.converse(ctx, q, script)
	if err != nil {
		s.Close()
		if q.Deadline == 0 { // a caller's own deadline may be short
			s.failures++
		}
		s.lastFailure = s.Name + " " + err.Error()
		return Answer{Reason: s.lastFailure}
	}
	s.failures, s.answered = 0, true
	return answer
}

func (s *Solver) converse(ctx context.Context, q Query, script *script) (Answer, error) {
	prelude, err := s.prelude()
	if err != nil {
		return Answer{}, fmt.Errorf("did not start: %w", err)
	}
	// The reply must be one word. A solver that complains of a command goes on to judge the rest without it.
	check := s.checkCommand(cmp.Or(q.Effort, DefaultEffort))
	reply, err := s.process.ask(ctx, prelude+script.text.String()+check, cmp.Or(q.Deadline, s.Deadline))
	switch {
	case err != nil:
		return Answer{}, err
	case reply == "unsat":
		return Answer{Status: Unsat}, nil
	case reply == "unknown":
		s.Close() // z3 4.8 can be left in disorder by a search that was cut short
		return Answer{Reason: s.Name + " could not decide within its limit"}, nil
	case reply != "sat":
		first, _, _ := strings.Cut(reply, "\n")
		return Answer{}, fmt.Errorf("replied %.200q", first)
	}
	answer := Answer{Status: Sat, Rough: script.lossy}
	if len(q.Values) > 0 {
		var names strings.Builder
		for i := range q.Values {
			fmt.Fprintf(&names, " v%d", i)
		}
		reply, err = s.process.ask(ctx, "(get-value ("+names.String()+"))\n", s.Deadline)
		answer.Values = parseValues(reply, q.Values, script.abstract)
	}
	return answer, err
}

// prelude starts the process if need be, and returns the commands that give a query an empty scope.
func (s *Solver) prelude() (string, error) {
	if s.process != nil {
		return "(pop 1)\n(push 1)\n", nil
	}
	args := []string{"-in", "-smt2", "-memory:2048"}
	if s.isCVC {
		args = []string{"--lang=smt2", "--incremental", "--quiet"}
	}
	p, err := start(s.path, args)
	if err != nil {
		return "", err
	}
	s.process = p
	return "(set-option :produce-models true)\n(set-logic ALL)\n(push 1)\n", nil
}

func (s *Solver) checkCommand(effort int) string {
	if s.isCVC {
		const unitRatio = 10 // one of its units is about as much work as ten of z3's
		return fmt.Sprintf("(set-option :reproducible-resource-limit %d)\n(check-sat)\n", effort/unitRatio+1)
	}
	return fmt.Sprintf("(set-option :rlimit %d)\n(check-sat)\n(set-option :rlimit 0)\n", effort)
}
