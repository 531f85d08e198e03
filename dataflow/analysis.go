package dataflow

import (
	"slices"

	"transcheck/ir"
)

// A Direction says which way facts flow.
type Direction uint8

// The directions.
const (
	Forward  Direction = iota // from the entry, along the edges
	Backward                  // from the exit, against them
)

func (d Direction) String() string { return [...]string{"forward", "backward"}[d] }

// Paths says how the facts that arrive along several edges merge.
type Paths uint8

// The ways to merge.
const (
	May  Paths = iota // by join: what holds on some path
	Must              // by meet: what holds on every path
)

func (p Paths) String() string { return [...]string{"may", "must"}[p] }

// A Fixpoint chooses among the solutions of the equations, which can differ only around cycles.
type Fixpoint uint8

// The choices.
const (
	Usual    Fixpoint = iota // the least for May and the greatest for Must, which are the most precise
	Least                    // start from the bottom
	Greatest                 // start from the top
)

func (p Fixpoint) String() string { return [...]string{"usual", "least", "greatest"}[p] }

// An Analysis is a dataflow problem. Transfer and Edge must be monotone.
type Analysis[T comparable] struct {
	Lattice   Lattice[T]
	Direction Direction
	Paths     Paths
	Fixpoint  Fixpoint
	Boundary  T // what flows into the entry, or backward into the exit

	// Transfer carries facts across a node, the entry and the exit included.
	Transfer func(n *ir.Node, facts T) T
	// Edge, if not nil, carries them along the edge to n.Succ[slot].
	Edge func(n *ir.Node, slot int, facts T) T
}

// Sought returns the fixed point that Solve finds: Least or Greatest.
func (a *Analysis[T]) Sought() Fixpoint {
	switch {
	case a.Fixpoint != Usual:
		return a.Fixpoint
	case a.Paths == Must:
		return Greatest
	}
	return Least
}

func (a *Analysis[T]) merge(x, y T) T {
	if a.Paths == Must {
		return a.Lattice.Meet(x, y)
	}
	return a.Lattice.Join(x, y)
}

// noPath returns the identity of merge, which stands for the facts where no path leads.
func (a *Analysis[T]) noPath() T {
	if a.Paths == Must {
		return a.Lattice.Top()
	}
	return a.Lattice.Bottom()
}

// along carries facts over an edge, given as in [flow].
func (a *Analysis[T]) along(f *ir.Func, edge int32, facts T) T {
	if a.Edge == nil {
		return facts
	}
	return a.Edge(f.Nodes[edge/2], int(edge%2), facts)
}

// A Solution holds the facts just before and just after each node in running order, by node ID.
type Solution[T comparable] struct {
	In, Out []T
	// Solved is false for a removed node, and in a forward analysis for one that the entry does not reach. No path
	// leads there, so its facts are the bottom for May and the top for Must, and they flow nowhere.
	Solved []bool
	Visits int // how often a node's facts were computed
	Rounds int // one more than how often the solver went back to an earlier node
}

// newSolution also returns its In and Out in the order in which facts flow.
func (a *Analysis[T]) newSolution(g *flow, start T) (s *Solution[T], before, after []T) {
	n := len(g.fn.Nodes)
	none := []T{a.noPath()}
	s = &Solution[T]{In: slices.Repeat(none, n), Out: slices.Repeat(none, n), Solved: make([]bool, n), Rounds: 1}
	for _, id := range g.order {
		s.In[id], s.Out[id] = start, start
		s.Solved[id] = true
	}
	if a.Direction == Backward {
		return s, s.Out, s.In
	}
	return s, s.In, s.Out
}
