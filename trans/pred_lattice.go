package trans

import (
	"errors"
	"fmt"

	"transcheck/dataflow"
	"transcheck/dataflow/analyses"
	"transcheck/ir"
)

// The predicates that ask a lattice analysis what holds just before the node.

var latticePredicates = predicateTable{
	"value": {
		params: []ir.MetaKind{ir.MetaVar, ir.MetaConst}, bindCost: onlyOpen(2), computes: 2, overlap: rulesOutWrites,
		holds: func(q question) bool {
			c := knownValue(q)
			return c != nil && q.fits(1, c)
		},
		bind: func(q question) {
			if c := knownValue(q); c != nil {
				q.offer(nil, c)
			}
		},
	},
	"may_point": {
		params: []ir.MetaKind{ir.MetaVar, ir.MetaVar},
		holds: func(q question) bool {
			p, x := q.variable(0), q.variable(1)
			return !isPlaceholder(p) && !isPlaceholder(x) && pointsTo(q.model)(q.at, p, x)
		},
	},
	"needed": {params: aVar, overlap: seesReads, holds: func(q question) bool {
		in := cached(q.model, "needed", func() []dataflow.Set {
			return factsBefore(q.model, &analyses.NeededIf(q.fn, q.isSafe).Analysis)
		})
		return q.actsAsArray(0) || !isPlaceholder(q.variable(0)) && in[q.at.ID].Has(int(q.variable(0).ID))
	}},
}

// factsBefore solves an analysis, or stops the run.
func factsBefore[T comparable](m *model, a *dataflow.Analysis[T]) []T {
	solution, err := a.Solve(m.ctx, m.fn, dataflow.Options[T]{})
	if errors.Is(err, dataflow.ErrBudget) {
		err = undecided{fmt.Errorf("gave up on function %s: %w", m.fn.Name, err)}
	}
	if err != nil {
		m.checker.Stop(err)
	}
	m.checker.Spend(visitCost * solution.Visits)
	return solution.In
}

// visitCost is about how many of the checker's steps take as long as a solver's visit.
const visitCost = 20

func knownValue(q question) *ir.Expr {
	in := cached(q.model, "constants", func() []analyses.Values {
		return factsBefore(q.model, &analyses.NewConstants(q.fn).Analysis)
	})
	if x := q.variable(0); !isPlaceholder(x) {
		if l, known := in[q.at.ID].Get(int(x.ID)).Get(); known {
			return l.Expr()
		}
	}
	return nil
}

func pointsTo(m *model) func(at *ir.Node, p, x *ir.Var) bool {
	return cached(m, "points_to", func() func(*ir.Node, *ir.Var, *ir.Var) bool {
		a := analyses.NewPointsTo(m.fn)
		in := factsBefore(m, &a.Analysis)
		return func(at *ir.Node, p, x *ir.Var) bool { return a.MayPoint(in[at.ID], p, x) }
	})
}
