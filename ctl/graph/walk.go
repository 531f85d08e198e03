package graph

import "slices"

// Walk searches from some roots, with vertices of any type. It calls mark on each root and on each successor of a
// vertex that mark has accepted. mark must accept a vertex at most once; by refusing one it keeps the search out.
// next may return the same buffer each time.
func Walk[V any](next func(V) []V, mark func(V) (accepted bool), roots ...V) {
	var stack []V
	for found := roots; ; {
		for _, v := range found {
			if mark(v) {
				stack = append(stack, v)
			}
		}
		last := len(stack) - 1
		if last < 0 {
			return
		}
		found = next(stack[last])
		stack = stack[:last]
	}
}

// Reachable marks in reached, which is indexed by number, the roots and all that they lead to. It does not go on
// from a vertex that was marked before, so a second call costs only as much as it adds.
func Reachable[V any](reached []bool, number func(V) int32, next func(V) []V, roots ...V) {
	Walk(next, func(v V) bool {
		i := number(v)
		isNew := !reached[i]
		reached[i] = true
		return isNew
	}, roots...)
}

// ReversePostorder orders the vertices that the roots reach, so that only an edge which closes a cycle leads
// backward. It searches the last successor first, so that a `then` branch ends up before its `else` branch.
func ReversePostorder(succ Adjacency, roots ...int32) []int32 {
	order, seen := make([]int32, 0, succ.Len()), make([]bool, succ.Len())
	stack := slices.Clone(roots) // a vertex v to enter, or ^v to leave it
	slices.Reverse(stack)
	for len(stack) > 0 {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case v < 0:
			order = append(order, ^v)
		case !seen[v]:
			seen[v] = true
			stack = append(append(stack, ^v), succ.Of(v)...)
		}
	}
	slices.Reverse(order)
	return order
}

// Components is the second pass of Kosaraju's algorithm. It takes some of the vertices below size in reverse postorder,
// and returns their strongly connected components in topological order. eachPred visits the predecessors of a vertex.
func Components(order []int32, size int, eachPred func(v int32, visit func(from int32))) (components [][]int32) {
	grouped, taken := make([]int32, 0, size), make([]bool, size)
	take := func(v int32) {
		if !taken[v] {
			taken[v] = true
			grouped = append(grouped, v)
		}
	}
	for _, root := range order {
		first := len(grouped)
		take(root)
		for i := first; i < len(grouped); i++ {
			eachPred(grouped[i], take)
		}
		if len(grouped) > first {
			components = append(components, grouped[first:])
		}
	}
	return components
}
