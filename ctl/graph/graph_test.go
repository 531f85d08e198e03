package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomGraph(seed int) (size int, edges [][2]int32) {
	rng := rand.New(rand.NewPCG(uint64(seed), 4))
	size = 2 + rng.IntN(22)
	for range rng.IntN(3 * size) {
		edges = append(edges, [2]int32{rng.Int32N(int32(size)), rng.Int32N(int32(size))})
	}
	return size, edges
}

// closure returns, as bits, the vertices that a root reaches without entering the one to avoid.
func closure(edges [][2]int32, root, avoid int32) uint64 {
	allowed := ^(uint64(1) << avoid)
	set := 1 << root & allowed
	for range edges {
		for _, edge := range edges {
			set |= set >> edge[0] & 1 << edge[1] & allowed
		}
	}
	return set
}

const noVertex = 63

func TestDominatorsAgreeWithRemoval(t *testing.T) {
	for seed := range 1500 {
		size, edges := randomGraph(seed)
		succ := FromEdges(size, edges)
		dom, reached := Dominators(succ, succ.Reversed(), 0), closure(edges, 0, noVertex)
		for a := range int32(size) {
			cutOff := reached &^ closure(edges, 0, a)
			for b := range int32(size) {
				if want := cutOff>>b&1 != 0; dom.Dominates(a, b) != want {
					t.Fatalf("seed %d: %d dominates %d is %v in %v", seed, a, b, !want, edges)
				}
			}
		}
	}
}

func TestSearchesAgreeWithClosure(t *testing.T) {
	for seed := range 500 {
		size, edges := randomGraph(seed)
		succ, reached := FromEdges(size, edges), make([]bool, size)
		Reachable(reached, func(v int32) int32 { return v }, succ.Of, 0, 1)
		order, all := ReversePostorder(succ, 0, 1), closure(edges, 0, noVertex)|closure(edges, 1, noVertex)
		for v := range int32(size) {
			if want := all>>v&1 != 0; reached[v] != want || slices.Contains(order, v) != want {
				t.Fatalf("seed %d: %d in %v: reached %v, order %v", seed, v, edges, reached, order)
			}
		}
		for _, edge := range edges {
			from, to := edge[0], edge[1]
			if slices.Index(order, to) < slices.Index(order, from) && closure(edges, to, noVertex)>>from&1 == 0 {
				t.Fatalf("seed %d: %v leads backward in %v and closes no cycle", seed, edge, order)
			}
		}
	}
}
