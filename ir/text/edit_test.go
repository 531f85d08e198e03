package text_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
)

func TestPredsMatchTheEdges(t *testing.T) {
	for seed := range uint64(100) {
		r, f := rand.New(rand.NewPCG(seed, 2)), randprog.Parse(randprog.Tangle(12, seed)).Funcs[0]
		for range 10 {
			editAtRandom(r, f)
			var want, got []string
			for n := range f.All() {
				for slot, to := range n.Succs() {
					want = append(want, fmt.Sprint(n.ID, slot, to.ID))
				}
				for from, slot := range f.Preds(n) {
					got = append(got, fmt.Sprint(from.ID, slot, n.ID))
				}
			}
			slices.Sort(want)
			slices.Sort(got)
			same(t, fmt.Sprint(want), fmt.Sprint(got))
		}
	}
}

func TestOrderMatchesAList(t *testing.T) {
	r, f := rand.New(rand.NewPCG(1, 3)), parse(t, "skip; skip").Funcs[0]
	list := slices.Clone(f.Nodes)
	for i := range 3000 {
		// Insertions at one place use up the room between ranks.
		at := []int{1, len(list) - 2, r.IntN(len(list) - 1)}[i/200%3]
		list = slices.Insert(list, at+1, f.Insert(ir.Stmt{}, f.Entry, list[at]))
	}
	if !slices.Equal(list, slices.Collect(f.All())) {
		t.Fatal("All differs from the list")
	}
	for i, n := range list[1:] {
		j := r.IntN(len(list))
		if f.Before(n) != list[i] || f.Compare(list[i].ID, n.ID) >= 0 || f.Compare(n.ID, list[j].ID) != cmp.Compare(i+1, j) {
			t.Fatalf("node %d is out of order", n.ID)
		}
	}
}

func TestVerify(t *testing.T) {
	for want, spoil := range map[string]func(f *ir.Func){
		"node 1 (`if true`) has no else edge":                              func(f *ir.Func) { f.SetSucc(f.Nodes[1], 1, nil) },
		"node 2 (`return`) has an edge too many":                           func(f *ir.Func) { f.SetSucc(f.Nodes[2], 1, f.Exit) },
		"node 2 (`return`) does not lead to the exit":                      func(f *ir.Func) { f.SetSucc(f.Nodes[2], 0, f.Nodes[1]) },
		"node 1 (`if true`) has an edge to the entry or to a removed node": func(f *ir.Func) { f.Nodes[2].Removed = true },
	} {
		f := parse(t, "if true {\n return\n}").Funcs[0]
		spoil(f)
		same(t, want, fmt.Sprint(f.Verify()))
	}
}
