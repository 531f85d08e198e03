package dataflow

import (
	"context"

	"transcheck/ir"
)

// A LoopError says that a graph has infinitely many paths.
type LoopError struct {
	Node *ir.Node // on a cycle
}

func (e *LoopError) Error() string {
	return "the meet over all paths needs a graph without loops, and node " + e.Node.Name() + " is in one"
}

// MOP returns the meet over all paths of a graph without loops: facts are carried along each path on its own, and
// merged only at the end. It is at least as precise as the fixed point, and the same when the transfer functions
// distribute over the merge (Kildall, "A unified approach to global program optimization", 1973). Paths that bring
// the same facts are followed once, but there may still be exponentially many. The budget is as in [Options].
func (a *Analysis[T]) MOP(ctx context.Context, f *ir.Func, budget int) (*Solution[T], error) {
	g, m := newFlow(f, a.Direction), newMeter(ctx, a.Lattice, budget)
	for _, id := range g.order {
		for _, to := range g.next.Of(id) {
			if g.rank[to] <= g.rank[id] {
				return nil, &LoopError{f.Nodes[to]}
			}
		}
	}
	solution, before, after := a.newSolution(g, a.noPath())
	passed := make([][]T, len(f.Nodes)) // by node: the distinct facts that paths leave it with
	for _, id := range g.order {
		var arriving []T
		if id == g.start {
			arriving = append(arriving, a.Boundary)
		}
		for _, edge := range g.inflow.Of(id) {
			for _, facts := range passed[g.source(edge)] {
				arriving = append(arriving, a.along(f, edge, facts))
			}
		}
		seen := map[T]bool{}
		for _, facts := range arriving {
			out := a.Transfer(f.Nodes[id], facts)
			before[id], after[id] = a.merge(before[id], facts), a.merge(after[id], out)
			solution.Visits++
			if !seen[out] {
				seen[out] = true
				passed[id] = append(passed[id], out)
			}
			if err := m.step(); err != nil {
				return nil, err
			}
		}
	}
	return solution, nil
}
