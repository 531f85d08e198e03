package solver

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A Program is z3 or cvc5, run as a child process: its name on PATH, or its path. The empty Program is z3 or else
// cvc5 from PATH. A program is taken for z3 unless its name holds "cvc".
type Program string

// None is the Solver that turns proofs off.
const None Program = "none"

// Open finds the program. Its process starts at the first query, and again after it has failed.
func (p Program) Open() (Session, error) {
	switch p {
	case None:
		return nil, ErrNone
	case "":
		for _, known := range []Program{"z3", "cvc5"} {
			if session, err := known.Open(); err == nil {
				return session, nil
			}
		}
		return nil, ErrNone
	}
	path, err := exec.LookPath(string(p))
	if err != nil {
		return nil, fmt.Errorf("cannot run the solver %s: %w", p, errors.Unwrap(err))
	}
	name := filepath.Base(path)
	return &pipe{name: name, path: path, isCVC: strings.Contains(name, "cvc")}, nil
}

// A pipe is a session with a Program.
type pipe struct {
	name, path string
	isCVC      bool
	process    *process // nil while none runs
}

func (s *pipe) Close() {
	if s.process != nil {
		s.process.stop()
		s.process = nil
	}
}

func (s *pipe) Check(ctx context.Context, q Query) (Reply, error) {
	reply, err := s.converse(ctx, q)
	if err != nil || reply.Status == Unknown { // z3 4.8 can be left in disorder by a search that was cut short
		s.Close()
	}
	if err != nil {
		return Reply{}, fmt.Errorf("%s %w", s.name, err)
	}
	return reply, nil
}

// modelDeadline bounds the printing of a model that has been found.
const modelDeadline = 10 * time.Second

func (s *pipe) converse(ctx context.Context, q Query) (Reply, error) {
	prelude, err := s.prelude()
	if err != nil {
		return Reply{}, fmt.Errorf("did not start: %w", err)
	}
	// The output must be one word. A solver that complains of a command goes on to judge the rest without it.
	output, err := s.process.ask(ctx, prelude+q.Script+s.checkCommand(q.Effort), q.Deadline)
	switch {
	case err != nil:
		return Reply{}, err
	case output == "unsat":
		return Reply{Status: Unsat}, nil
	case output == "unknown":
		return Reply{Reason: s.name + " could not decide within its limit"}, nil
	case output != "sat":
		first, _, _ := strings.Cut(output, "\n")
		return Reply{}, fmt.Errorf("replied %.200q", first)
	case len(q.Values) == 0:
		return Reply{Status: Sat}, nil
	}
	values, err := s.process.ask(ctx, "(get-value ("+strings.Join(q.Values, " ")+"))\n", modelDeadline)
	return Reply{Status: Sat, Values: values}, err
}

// prelude starts the process if need be, and returns the commands that give a query an empty scope.
func (s *pipe) prelude() (string, error) {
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

func (s *pipe) checkCommand(effort int) string {
	if s.isCVC {
		const unitRatio = 10 // one of its units is about as much work as ten of z3's
		return fmt.Sprintf("(set-option :reproducible-resource-limit %d)\n(check-sat)\n", effort/unitRatio+1)
	}
	return fmt.Sprintf("(set-option :rlimit %d)\n(check-sat)\n(set-option :rlimit 0)\n", effort)
}
