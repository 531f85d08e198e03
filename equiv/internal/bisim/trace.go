package bisim

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// A visit is one time that a sample run comes to a cut point.
type visit struct {
	node   *ir.Node
	events int // so far
	point
}

// A trace is the visits of both versions on one input, from the entry to the exit.
type trace [2][]visit

// record runs the samples, as far as a budget allows.
func (g *product) record() (traces []trace) {
	work := 150_000 + 100*len(g.Funcs[old].Nodes)
	for _, in := range g.samples {
		var t trace
		before := work
		for side := range t {
			t[side] = g.visits(side, in, &work, work/4)
		}
		if t[old] != nil && t[newer] != nil {
			traces = append(traces, t)
		} else {
			work = before - (before-work)/4 // one long run must not crowd out the rest
		}
	}
	return traces
}

// visits returns nil if the run does not end within its share of the work.
func (g *product) visits(side int, in *interp.Input, work *int, share int) (visits []visit) {
	const cellsPerUnit = 16
	graph := g.graphs[side]
	events := 0
	cells := 0
	end := *work - share
	for _, arg := range in.Args {
		cells += len(arg.Elements)
	}
	note := func(n *ir.Node, s *interp.State) {
		atoms := g.candidatesAt(side, n).atoms
		visits = append(visits, visit{n, events, pointOf(atoms, s)})
		*work -= len(atoms) + cells/cellsPerUnit
	}
	own := *in
	own.Func = graph.fn.Signature // the versions may have two names
	result := g.machines[side].Run(g.Ctx, &own, interp.Options{
		Steps: max(share, 1),
		Event: func(interp.Event) bool { events++; return true },
		Observe: func(s *interp.State) {
			if s.Steps == 0 && visits == nil {
				note(graph.fn.Entry, s)
			}
			if s.Depth == 0 && *work > end && graph.isCut(s.Node) {
				note(s.Node, s)
			}
		},
	})
	if result.Status != interp.OK || visits[len(visits)-1].node != graph.fn.Exit {
		return nil
	}
	return visits
}

func pointOf(atoms []*atom, s *interp.State) point {
	p := point{make([]uint64, len(atoms)), make([]bool, len(atoms))}
	for i, a := range atoms {
		switch {
		case a.value != nil:
			p.values[i] = a.value(s)
		case a.term == nil:
			v, ok := s.Eval(a.expr)
			p.values[i], p.unknown[i] = canonical(v), !ok
		}
	}
	return p
}

// A position is a visit of each side in one trace.
type position struct {
	trace trace
	at    [2]int
}

func (p position) visit(side int) *visit { return &p.trace[side][p.at[side]] }

// first returns where the next segment of each side ends.
func (p position) first() (nodes [2]*ir.Node) {
	for side, visits := range p.trace {
		nodes[side] = visits[min(p.at[side]+1, len(visits)-1)].node
	}
	return nodes
}

// point returns the values of a pair's atoms, or false if one has overflowed.
func (p position) point(atoms []*atom) (point, bool) {
	if len(atoms) == 0 {
		return point{}, true
	}
	a, b := p.visit(old), p.visit(newer)
	joint := point{slices.Concat(a.values, b.values), slices.Concat(a.unknown, b.unknown)}
	for i, unknown := range joint.unknown {
		if unknown && !atoms[i].faults {
			return joint, false
		}
	}
	return joint, true
}
