package graph

import "slices"

// A DomTree is the dominator tree of the vertices that a root reaches.
type DomTree struct {
	Idom  []int32 // -1 for the root and for what it does not reach
	Pre   []int32 // the number in a preorder of the tree; -1 if not reached
	End   []int32 // the subtree of v has the numbers from Pre[v] up to, not including, End[v]
	Order []int32 // the vertices by Pre
}

// Dominates reports whether b is reached, and only by way of a. A vertex dominates itself.
func (t *DomTree) Dominates(a, b int32) bool { return t.Pre[a] <= t.Pre[b] && t.Pre[b] < t.End[a] }

// Dominators builds the tree by Semi-NCA (Georgiadis, "Linear-time algorithms for dominators and related
// problems", 2005), without recursion. pred is succ reversed.
func Dominators(succ, pred Adjacency, root int32) *DomTree {
	number, vertex, parent := depthFirst(succ, root)
	idom := immediateDominators(pred, number, vertex, parent)

	n := succ.Len()
	t := &DomTree{Idom: make([]int32, n), Pre: number, End: make([]int32, n), Order: make([]int32, len(vertex))}
	for v := range n {
		t.Idom[v], t.End[v] = -1, -1
	}
	size := make([]int32, len(vertex)) // of each subtree
	free := make([]int32, len(vertex)) // the preorder number for each vertex's next child
	for i := len(vertex) - 1; i >= 0; i-- {
		size[i]++
		if i > 0 {
			size[idom[i]] += size[i]
		}
	}
	for i, v := range vertex {
		var pre int32
		if up := idom[i]; i > 0 {
			t.Idom[v], pre = vertex[up], free[up]
			free[up] += size[i]
		}
		t.Pre[v], t.End[v] = pre, pre+size[i]
		t.Order[pre] = v
		free[i] = pre + 1
	}
	return t
}

// depthFirst numbers the vertices that root reaches, and gives each number's vertex and its parent's number.
func depthFirst(succ Adjacency, root int32) (number, vertex, parent []int32) {
	number = slices.Repeat([]int32{-1}, succ.Len())
	vertex, parent = make([]int32, 0, len(number)), make([]int32, 0, len(number))
	for stack := [][2]int32{{root, 0}}; len(stack) > 0; {
		v, from := stack[len(stack)-1][0], stack[len(stack)-1][1]
		stack = stack[:len(stack)-1]
		if number[v] >= 0 {
			continue
		}
		number[v] = int32(len(vertex))
		vertex, parent = append(vertex, v), append(parent, from)
		for _, w := range succ.Of(v) {
			if number[w] < 0 {
				stack = append(stack, [2]int32{w, number[v]})
			}
		}
	}
	return number, vertex, parent
}

// immediateDominators works on depth-first numbers, and overwrites parent with its result.
func immediateDominators(pred Adjacency, number, vertex, parent []int32) []int32 {
	n := int32(len(vertex))
	semi := make([]int32, n)         // the semidominators
	ancestor := slices.Clone(parent) // the search tree, with its paths compressed
	least := make([]int32, n)        // the least semidominator on the way up to the ancestor
	var path []int32
	for w := n - 1; w > 0; w-- {
		semi[w] = parent[w]
		for _, from := range pred.Of(vertex[w]) {
			v := number[from]
			if v > w { // already linked: take the least semidominator above it, and compress the path
				for u := v; ancestor[u] > w; u = ancestor[u] {
					path = append(path, u)
				}
				for ; len(path) > 0; path = path[:len(path)-1] {
					u := path[len(path)-1]
					least[u], ancestor[u] = min(least[u], least[ancestor[u]]), ancestor[ancestor[u]]
				}
				v = least[v]
			}
			if v >= 0 {
				semi[w] = min(semi[w], v)
			}
		}
		least[w] = semi[w]
	}
	for w := int32(1); w < n; w++ {
		for parent[w] > semi[w] {
			parent[w] = parent[parent[w]]
		}
	}
	return parent
}
