package solver_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/solver"
)

func TestOpen(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	for program, absent := range map[solver.Program]bool{"": true, solver.None: true, "z3": false} {
		if session, err := program.Open(); session != nil || err == nil || errors.Is(err, solver.ErrNone) != absent {
			t.Errorf("%q: got %v", program, err)
		}
	}
}

// A function is a user's own solver.
type function func(context.Context, solver.Query) (solver.Reply, error)

func (f function) Open() (solver.Session, error) { return f, nil }

func (f function) Check(ctx context.Context, q solver.Query) (solver.Reply, error) { return f(ctx, q) }

func (function) Close() {}

func compare(t *testing.T, with function) *equiv.Result {
	t.Helper()
	var progs [2]*ir.Program
	for side, source := range []string{"read x\nwrite x + x", "read x\nwrite 3 * x - x"} {
		prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(source)})
		if err != nil {
			t.Fatal(err)
		}
		progs[side] = prog
	}
	result, err := equiv.Prove(t.Context(), progs[0], progs[1], equiv.Options{Solver: with})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestQueriesStandAlone(t *testing.T) {
	z3, queries := solver.Program(testenv.Tool(t, "z3")), 0
	result := compare(t, func(ctx context.Context, q solver.Query) (solver.Reply, error) {
		queries++
		fresh, err := z3.Open()
		if err != nil {
			return solver.Reply{}, err
		}
		defer fresh.Close()
		return fresh.Check(ctx, q)
	})
	if result.Verdict != equiv.Proved || queries == 0 {
		t.Errorf("after %d queries: %s", queries, result.Lines())
	}
}

func TestOnlyUnsatProves(t *testing.T) {
	for _, c := range []struct {
		reply solver.Reply
		err   error
		want  string
	}{
		{solver.Reply{}, nil, "could not decide"},
		{solver.Reply{Status: 7}, nil, "could not decide"},
		{solver.Reply{Status: solver.Sat, Values: "nonsense"}, nil, "not proved"},
		{solver.Reply{Status: solver.Unsat}, errors.New("the server is away"), "the server is away"},
	} {
		result := compare(t, func(context.Context, solver.Query) (solver.Reply, error) { return c.reply, c.err })
		if report := strings.Join(result.Lines(), "\n"); result.Verdict != equiv.Tested || !strings.Contains(report, c.want) {
			t.Errorf("%+v: %s", c, report)
		}
	}
}
