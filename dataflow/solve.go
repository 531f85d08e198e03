package dataflow

import (
	"cmp"
	"context"
	"errors"

	"github.com/bits-and-blooms/bitset"

	"transcheck/ir"
)

// DefaultBudget is enough for a structured function of several million statements.
const DefaultBudget = 60_000_000

// ErrBudget says that solving was given up. It tells nothing about the facts.
var ErrBudget = errors.New("the analysis ran out of its budget")

// A Solver is a way to reach the fixed point. Both reach the same one.
type Solver uint8

// The solvers. Both go in reverse postorder.
const (
	Worklist   Solver = iota // revisit a node only if its input changed, and settle each loop nest before going on
	RoundRobin               // visit every node, round after round, until a round changes nothing
)

func (s Solver) String() string { return [...]string{"worklist", "round-robin"}[s] }

// Options tune the solving. The zero value is the default.
type Options[T comparable] struct {
	Solver Solver
	Budget int            // in steps: visits, and pieces of sets and maps built; 0 means DefaultBudget
	Trace  func(Visit[T]) // called after each visit
}

// A Visit is one computation of a node's facts.
type Visit[T comparable] struct {
	Round   int
	Node    *ir.Node
	In, Out T
	Changed bool // what the node passes on is not what it was
}

// A meter stops work that is cancelled or over budget.
type meter struct {
	ctx          context.Context
	lattice      any
	steps, limit int
}

func newMeter(ctx context.Context, lattice any, budget int) meter {
	return meter{ctx: ctx, lattice: lattice, limit: workOf(lattice) + cmp.Or(budget, DefaultBudget)}
}

func (m *meter) step() error {
	m.steps++
	if m.steps+workOf(m.lattice) > m.limit {
		return ErrBudget
	}
	return m.ctx.Err()
}

type solver[T comparable] struct {
	analysis      *Analysis[T]
	flow          *flow
	meter         meter
	solution      *Solution[T]
	before, after []T // the solution's In and Out, in the order in which facts flow
	trace         func(Visit[T])
}

// Solve returns the fixed point of the analysis on f.
func (a *Analysis[T]) Solve(ctx context.Context, f *ir.Func, o Options[T]) (*Solution[T], error) {
	s := &solver[T]{analysis: a, flow: newFlow(f, a.Direction), meter: newMeter(ctx, a.Lattice, o.Budget), trace: o.Trace}
	start := a.Lattice.Bottom()
	if a.Sought() == Greatest {
		start = a.Lattice.Top()
	}
	s.solution, s.before, s.after = a.newSolution(s.flow, start)
	run := s.worklist
	if o.Solver == RoundRobin {
		run = s.roundRobin
	}
	if err := run(); err != nil {
		return nil, err
	}
	return s.solution, nil
}

// worklist solves the strongly connected components in topological order. It sweeps over the pending nodes of each
// until there are none.
func (s *solver[T]) worklist() error {
	g := s.flow
	pending := bitset.New(uint(len(g.order))).SetAll() // by rank
	first := uint(0)
	for _, end := range g.ends {
		for at := first; ; {
			next, found := pending.NextSet(at)
			if !found || int(next) >= end {
				next, found = pending.NextSet(first)
				if !found || int(next) >= end {
					break
				}
				s.solution.Rounds++
			}
			pending.Clear(next)
			if s.visit(g.order[next]) {
				for _, id := range g.next.Of(g.order[next]) {
					pending.Set(uint(g.rank[id]))
				}
			}
			if err := s.meter.step(); err != nil {
				return err
			}
			at = next + 1
		}
		first = uint(end)
	}
	return nil
}

func (s *solver[T]) roundRobin() error {
	for ; ; s.solution.Rounds++ {
		changed := false
		for _, id := range s.flow.order {
			changed = s.visit(id) || changed
			if err := s.meter.step(); err != nil {
				return err
			}
		}
		if !changed {
			return nil
		}
	}
}

// visit recomputes a node's facts, and reports whether what it passes on has changed.
func (s *solver[T]) visit(id int32) bool {
	facts := s.analysis.Boundary
	for i, edge := range s.flow.inflow.Of(id) {
		if arriving := s.analysis.along(s.flow.fn, edge, s.after[s.flow.source(edge)]); i == 0 {
			facts = arriving
		} else {
			facts = s.analysis.merge(facts, arriving)
		}
	}
	n := s.flow.fn.Nodes[id]
	out := s.analysis.Transfer(n, facts)
	changed := out != s.after[id]
	s.before[id], s.after[id] = facts, out
	s.solution.Visits++
	if s.trace != nil {
		s.trace(Visit[T]{s.solution.Rounds, n, s.solution.In[id], s.solution.Out[id], changed})
	}
	return changed
}
