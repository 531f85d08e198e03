// Package graph holds the algorithms on directed graphs that the other packages share: reachability, reverse
// postorder and dominators. Vertices are numbered from zero. Nothing here recurses, so a path may be of any length.
//
//	succ := graph.FromEdges(3, [][2]int32{{0, 1}, {1, 2}})
//	tree := graph.Dominators(succ, succ.Reversed(), 0)
//	tree.Dominates(1, 2) // true
package graph

// Adjacency lists a graph's edges by their source: those of v are To[Start[v]:Start[v+1]].
type Adjacency struct {
	Start, To []int32
}

// NewAdjacency groups edges over n vertices, and keeps their order. It calls edges twice, to count them and then to
// store them, and both calls must add the same ones.
func NewAdjacency(n int, edges func(add func(from, to int32))) Adjacency {
	start := make([]int32, n+2)
	edges(func(from, _ int32) { start[from+2]++ })
	for v := 2; v < len(start); v++ {
		start[v] += start[v-1]
	}
	targets := make([]int32, start[n+1])
	edges(func(from, to int32) {
		targets[start[from+1]] = to
		start[from+1]++
	})
	return Adjacency{Start: start[:n+1], To: targets}
}

// FromEdges is NewAdjacency for a list of edges, each a source and a target.
func FromEdges(n int, edges [][2]int32) Adjacency {
	return NewAdjacency(n, func(add func(from, to int32)) {
		for _, edge := range edges {
			add(edge[0], edge[1])
		}
	})
}

// Len returns the number of vertices.
func (a Adjacency) Len() int { return len(a.Start) - 1 }

// Of returns the targets of v's edges.
func (a Adjacency) Of(v int32) []int32 { return a.To[a.Start[v]:a.Start[v+1]] }

// Reversed returns the graph with every edge turned round.
func (a Adjacency) Reversed() Adjacency {
	return NewAdjacency(a.Len(), func(add func(from, to int32)) {
		for v := range int32(a.Len()) {
			for _, w := range a.Of(v) {
				add(w, v)
			}
		}
	})
}
