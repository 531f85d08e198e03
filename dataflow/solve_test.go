package dataflow_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/text"
)

func parse(t *testing.T, source string) *ir.Func {
	t.Helper()
	prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	return prog.Funcs[0]
}

// writesAhead looks for a write in the future, as a set that is empty or full.
func writesAhead(paths dataflow.Paths, fixpoint dataflow.Fixpoint) *dataflow.Analysis[dataflow.Set] {
	l := dataflow.NewPowerset(1)
	return &dataflow.Analysis[dataflow.Set]{
		Lattice: l, Direction: dataflow.Backward, Paths: paths, Fixpoint: fixpoint, Boundary: l.Bottom(),
		Transfer: func(n *ir.Node, after dataflow.Set) dataflow.Set {
			if n.Kind == ir.Write {
				return l.Top()
			}
			return after
		},
	}
}

func TestFixpointsDifferAroundCycles(t *testing.T) {
	const (
		thenWrites = "read n; while n > 0 { n := n - 1 }; write n"
		never      = "read n; while n > 0 { n := n - 1 }"
	)
	for _, c := range []struct {
		program  string
		paths    dataflow.Paths
		fixpoint dataflow.Fixpoint
		want     bool
	}{
		{thenWrites, dataflow.Must, dataflow.Usual, true},
		{thenWrites, dataflow.Must, dataflow.Least, false}, // the loop may not end
		{never, dataflow.May, dataflow.Usual, false},
		{never, dataflow.May, dataflow.Greatest, true}, // nor may this one
	} {
		for _, solver := range []dataflow.Solver{dataflow.Worklist, dataflow.RoundRobin} {
			f := parse(t, c.program)
			s, err := writesAhead(c.paths, c.fixpoint).Solve(t.Context(), f, dataflow.Options[dataflow.Set]{Solver: solver})
			if err != nil || s.In[f.Entry.ID].Has(0) != c.want {
				t.Errorf("%v, %v, %v: want %v (%v)", c.paths, c.fixpoint, solver, c.want, err)
			}
		}
	}
}

func TestWorklistSettlesEachLoopOnItsOwn(t *testing.T) {
	f := parse(t, "read n\n"+strings.Repeat("while n > 0 { write n; n := n - 1 }\n", 200))
	s, err := writesAhead(dataflow.May, dataflow.Usual).Solve(t.Context(), f, dataflow.Options[dataflow.Set]{})
	if err != nil || s.Visits > 2*len(f.Nodes) {
		t.Errorf("%d visits to %d nodes (%v)", s.Visits, len(f.Nodes), err)
	}
}

func TestSolvingStops(t *testing.T) {
	f := parse(t, "while true { skip }")
	l := dataflow.NewPowerset(1)
	flips := &dataflow.Analysis[dataflow.Set]{ // not monotone
		Lattice: l, Boundary: l.Bottom(),
		Transfer: func(n *ir.Node, in dataflow.Set) dataflow.Set {
			if n.Kind == ir.Skip {
				return l.Top().Minus(in)
			}
			return in
		},
	}
	for _, solver := range []dataflow.Solver{dataflow.Worklist, dataflow.RoundRobin} {
		options := dataflow.Options[dataflow.Set]{Solver: solver, Budget: 1000}
		if _, err := flips.Solve(t.Context(), f, options); !errors.Is(err, dataflow.ErrBudget) {
			t.Errorf("%v gave %v", solver, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := flips.Solve(ctx, f, options); !errors.Is(err, context.Canceled) {
			t.Errorf("%v gave %v when cancelled", solver, err)
		}
	}
}
