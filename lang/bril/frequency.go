package bril

import (
	"transcheck/ir"
	"transcheck/loopnest"
)

// A loop is taken to run this many times, and any other branch to go each way equally often.
const (
	trips        = 10
	mostFrequent = 1e100 // keeps the deepest nests finite
)

// A flow is the frequency of an edge to a node.
type flow struct {
	to     *ir.Node
	amount float64
}

// An openLoop is one whose nodes are being visited.
type openLoop struct {
	*loopnest.Loop
	entered float64
	exits   []flow
}

type estimator struct {
	of   []float64
	open []openLoop
}

// frequencies guesses, by node ID, how often each node runs in one call (after Wu and Larus, "Static branch frequency
// and program profile analysis", 1994). It visits the nodes in the forest's order, and
// scales the exits of each loop so that they add up to its entries.
func frequencies(forest *loopnest.Forest) []float64 {
	e := estimator{of: make([]float64, len(forest.Func.Nodes)), open: []openLoop{{Loop: forest.Root}}}
	e.of[forest.Func.Entry.ID] = 1
	for _, n := range forest.Root.Nodes {
		for !e.innermost().Contains(n) {
			e.close()
		}
		if loop := forest.Loop(n); loop != nil {
			e.open = append(e.open, openLoop{Loop: loop, entered: e.of[n.ID]})
			e.of[n.ID] = min(e.of[n.ID]*trips, mostFrequent)
		}
		for slot, to := range n.Succs() {
			if forest.Place(to) > forest.Place(n) {
				e.send(flow{to, e.of[n.ID] * chance(e.innermost().Loop, n, slot)})
			}
		}
	}
	return e.of
}

// chance guesses how likely a node of that loop is to be left by an edge.
func chance(loop *loopnest.Loop, n *ir.Node, slot int) float64 {
	if n.Kind != ir.Cond {
		return 1
	}
	switch stays := loop.Contains(n.Succ[slot]); {
	case stays == loop.Contains(n.Succ[1-slot]):
		return 0.5
	case stays:
		return 1 - 1.0/trips
	}
	return 1.0 / trips
}

func (e *estimator) innermost() *openLoop { return &e.open[len(e.open)-1] }

func (e *estimator) send(f flow) {
	if loop := e.innermost(); loop.Contains(f.to) {
		e.of[f.to.ID] += f.amount
	} else {
		loop.exits = append(loop.exits, f)
	}
}

func (e *estimator) close() {
	loop, total := *e.innermost(), 0.0
	e.open = e.open[:len(e.open)-1]
	for _, exit := range loop.exits {
		total += exit.amount
	}
	for _, exit := range loop.exits {
		if total > 0 && exit.to != e.innermost().Head {
			e.send(flow{exit.to, exit.amount / total * loop.entered})
		}
	}
}
