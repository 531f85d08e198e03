package ir

import "transcheck/ctl/graph"

// Adjacency returns the edges of f, between the IDs of its nodes.
func (f *Func) Adjacency() graph.Adjacency {
	return graph.NewAdjacency(len(f.Nodes), func(add func(from, to int32)) {
		for _, n := range f.Nodes {
			for _, to := range n.Succs() {
				add(n.ID, to.ID)
			}
		}
	})
}

// Reachable says of each node, by ID, whether a path leads to it from the entry.
func (f *Func) Reachable() []bool {
	reached := make([]bool, len(f.Nodes))
	graph.Reachable(reached, func(n *Node) int32 { return n.ID }, (*Node).Succs, f.Entry)
	return reached
}
