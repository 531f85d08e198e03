package bisim

import (
	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// A graph is one version with its cut points. A segment is a loop-free path from one cut point to the next.
type graph struct {
	*symbolic.Executor
	side  int
	fn    *ir.Func
	cuts  map[*ir.Node]*cut
	nodes []*ir.Node // those that the entry reaches, outside summaries
	stmts []ir.Stmt  // made on demand
	steps map[*ir.Var]int64
}

type cut struct {
	// barrier says that a call which may never return leads here, so what lies beyond may never run.
	barrier    bool
	candidates *candidates // made on demand
}

// newGraph cuts at the targets of the back edges of a depth-first search, which breaks every cycle, reducible or not.
func newGraph(x *symbolic.Executor, side int, fine bool) *graph {
	fn := x.Funcs[side]
	g := &graph{Executor: x, side: side, fn: fn, cuts: map[*ir.Node]*cut{fn.Entry: {}, fn.Exit: {}}}
	g.nodes, _ = x.Order(fn.Entry, func(*ir.Node) bool { return false })
	place := make(map[*ir.Node]int, len(g.nodes))
	for i, n := range g.nodes {
		place[n] = i
	}
	for i, n := range g.nodes {
		endless := n.Kind == ir.Call && x.Callees.Treatment(n.Src.Callee) == symbolic.Endless
		for _, to := range x.Succs(n) {
			if g.cuts[to] == nil && (endless || place[to] <= i || fine && hasEffect(to)) {
				g.cuts[to] = &cut{}
			}
			if endless {
				g.cuts[to].barrier = true
			}
		}
	}
	for _, n := range g.nodes {
		if fine && n.Kind == ir.Cond && !g.isCut(n) && !g.isCut(g.Succs(n)[0]) {
			g.cuts[g.Succs(n)[0]] = &cut{}
		}
	}
	return g
}

func hasEffect(n *ir.Node) bool {
	return n.Kind == ir.Read || n.Kind == ir.Write || n.Kind == ir.Call || n.Kind == ir.Assign && n.Dst.Op != ir.OpVar
}

func (g *graph) isCut(n *ir.Node) bool { return g.cuts[n] != nil }

// segment runs from a cut point to the next. The exit stays where it is.
func (g *graph) segment(from *ir.Node, state *smt.State) symbolic.Paths {
	if from == g.fn.Exit {
		return symbolic.Paths{Ends: []symbolic.End{{Node: from, Guard: g.True, State: state}}, OK: g.True}
	}
	return g.Run(from, state, g.isCut)
}

// A walk is one side's part in a move: it goes on until it has come to a cut point some number of times.
type walk struct {
	to       *ir.Node
	arrivals int // none if it stays where it is
}

// A walkResult is the result of executing a walk symbolically.
type walkResult struct {
	state   *smt.State // if it arrives
	arrived *smt.Term
	ok      *smt.Term // nothing goes wrong on the way
	reads   []symbolic.Read
}

// A partialWalk is a set of paths that have come to one cut point, and as often to the end of the walk.
type partialWalk struct {
	symbolic.End
	arrivals int
}

// executeWalk finishes a walk of at most some segments, the first of which has ended at first. The original does not
// pass a barrier, unless told to: its faults beyond one cannot be assumed away.
func (g *graph) executeWalk(first symbolic.End, w walk, most int, passBarriers bool) walkResult {
	j := walkResult{ok: g.True}
	var goal symbolic.End
	var partials []partialWalk
	reach := func(end symbolic.End, arrivals int) {
		if end.Node == w.to {
			arrivals++
		}
		if arrivals == w.arrivals {
			goal.Join(end)
			return
		}
		partials = joinPartial(partials, partialWalk{end, arrivals})
	}
	reach(symbolic.End{Node: first.Node, Guard: g.True, State: first.State.Clone()}, 0)
	for ; most > 1 && !g.Spent(); most-- {
		current := partials
		partials = nil
		for _, l := range current {
			if l.Node == g.fn.Exit || g.cuts[l.Node].barrier && !passBarriers {
				continue
			}
			paths := g.segment(l.Node, l.State)
			j.ok = g.And(j.ok, g.Implies(l.Guard, paths.OK))
			for _, read := range paths.Reads {
				read.Guard = g.And(l.Guard, read.Guard)
				j.reads = append(j.reads, read)
			}
			for _, end := range paths.Ends {
				end.Guard = g.And(l.Guard, end.Guard)
				if end.Guard != g.False {
					reach(end, l.arrivals)
				}
			}
		}
	}
	j.state, j.arrived = goal.State, goal.Guard
	if goal.State == nil {
		j.state, j.arrived = first.State, g.False
	}
	return j
}

func joinPartial(partials []partialWalk, l partialWalk) []partialWalk {
	for i := range partials {
		if partials[i].Node == l.Node && partials[i].arrivals == l.arrivals {
			partials[i].Join(l.End)
			return partials
		}
	}
	return append(partials, l)
}

// faultFreeAhead says that nothing goes wrong in the next few segments after an end.
func (g *graph) faultFreeAhead(end symbolic.End, segments int) *smt.Term {
	return g.executeWalk(end, walk{arrivals: 1}, segments+1, false).ok
}
