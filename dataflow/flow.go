package dataflow

import (
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
)

// A flow is a function's graph in the direction in which facts travel, with the order in which to solve its nodes.
// An edge is numbered 2*n.ID+slot if it is n.Succ[slot], whichever way facts go along it.
type flow struct {
	fn        *ir.Func
	direction Direction
	start     int32
	next      graph.Adjacency // by node: the nodes that its facts flow to
	inflow    graph.Adjacency // by node: the edges that bring it facts
	order     []int32         // the nodes to solve, in reverse postorder with each strongly connected component together
	rank      []int32         // by node: its place in order; -1 if it has none
	ends      []int           // where each component ends in order
}

func newFlow(f *ir.Func, direction Direction) *flow {
	g := &flow{fn: f, direction: direction, start: f.Entry.ID, next: f.Adjacency()}
	roots := []int32{g.start}
	if direction == Backward {
		g.start, g.next = f.Exit.ID, g.next.Reversed()
		roots = nil
		for n := range f.All() { // not only the exit, so that an endless loop is solved too
			roots = append(roots, n.ID)
		}
		slices.Reverse(roots)
	}
	g.setOrder(graph.ReversePostorder(g.next, roots...))
	g.inflow = graph.NewAdjacency(len(f.Nodes), func(add func(node, edge int32)) {
		for _, id := range g.order {
			for slot, to := range f.Nodes[id].Succs() {
				if direction == Backward {
					add(id, 2*id+int32(slot))
				} else {
					add(to.ID, 2*id+int32(slot))
				}
			}
		}
	})
	g.groupComponents()
	return g
}

// source returns the node whose facts an edge brings.
func (g *flow) source(edge int32) int32 {
	if g.direction == Backward {
		return g.fn.Nodes[edge/2].Succ[edge%2].ID
	}
	return edge / 2
}

func (g *flow) setOrder(order []int32) {
	g.order, g.rank = order, slices.Repeat([]int32{-1}, len(g.fn.Nodes))
	for i, id := range order {
		g.rank[id] = int32(i)
	}
}

// groupComponents puts the strongly connected components in topological order, each in reverse postorder.
func (g *flow) groupComponents() {
	grouped := make([]int32, 0, len(g.order))
	for _, component := range graph.Components(g.order, len(g.rank), func(n int32, visit func(int32)) {
		for _, edge := range g.inflow.Of(n) {
			visit(g.source(edge))
		}
	}) {
		slices.SortFunc(component, func(a, b int32) int { return int(g.rank[a] - g.rank[b]) })
		grouped = append(grouped, component...)
		g.ends = append(g.ends, len(grouped))
	}
	g.setOrder(grouped)
}
