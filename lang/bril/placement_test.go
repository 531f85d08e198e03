package bril

import (
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/loopnest"
)

// cheapest tries every way to cover the uses, each by one of its dominators.
func cheapest(p *placer, uses, chosen []*ir.Node) (least float64) {
	if len(uses) == 0 {
		for i, n := range chosen {
			if slices.Index(chosen, n) == i {
				least += p.frequency[n.ID]
			}
		}
		return least
	}
	least = mostFrequent
	for n := uses[0]; n != nil; n = p.forest.Idom(n) {
		least = min(least, cheapest(p, uses[1:], append(chosen, n)))
	}
	return least
}

func TestPlacementIsTheCheapest(t *testing.T) {
	for seed := range uint64(300) {
		shape := []func(int, uint64) string{randprog.Tangle, randprog.Structured}[seed%2]
		forest := loopnest.New(randprog.Parse(shape(20, seed)).Func("main"))
		p, random := newPlacer(forest, frequencies(forest)), rand.New(rand.NewPCG(seed, 0))
		var uses []*ir.Node
		for range 1 + seed%3 {
			uses = append(uses, forest.Root.Nodes[random.IntN(len(forest.Root.Nodes))])
		}
		places := p.place(slices.Clone(uses))
		for _, use := range uses {
			if !slices.ContainsFunc(places, func(n *ir.Node) bool { return forest.Dominates(n, use) }) {
				t.Fatalf("seed %d: no place dominates %s", seed, use.Name())
			}
		}
		if got, want := cheapest(p, nil, places), cheapest(p, uses, nil); isLess(want, got) {
			t.Fatalf("seed %d: the places cost %v, and %v would do", seed, got, want)
		}
	}
}
