package diff

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func naiveLongest(xs, ys []int) int {
	switch {
	case len(xs) == 0 || len(ys) == 0:
		return 0
	case xs[0] == ys[0]:
		return 1 + naiveLongest(xs[1:], ys[1:])
	}
	return max(naiveLongest(xs[1:], ys), naiveLongest(xs, ys[1:]))
}

// pairsOf checks that the pairs are a common subsequence, and counts them.
func pairsOf(t *testing.T, xs, ys []int) (pairs int) {
	lastI, lastJ := -1, -1
	commonSubsequence(xs, ys, func(i, j int) {
		if xs[i] != ys[j] || i <= lastI || j <= lastJ {
			t.Fatalf("paired %d with %d in %v and %v", i, j, xs, ys)
		}
		lastI, lastJ, pairs = i, j, pairs+1
	})
	return pairs
}

func TestShortSubsequencesAreLongest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	sequence := func() []int {
		made := make([]int, random.IntN(9))
		for i := range made {
			made[i] = random.IntN(4)
		}
		return made
	}
	for range 500 {
		xs, ys := sequence(), sequence()
		if got, want := pairsOf(t, xs, ys), naiveLongest(xs, ys); got != want {
			t.Fatalf("%d pairs in %v and %v, want %d", got, xs, ys, want)
		}
	}
}

func TestLongSequencesRealignAfterEachEdit(t *testing.T) {
	var xs []int
	for i := range 5000 {
		xs = append(xs, i)
	}
	ys := slices.DeleteFunc(slices.Clone(xs), func(x int) bool { return x%700 < 90 })
	if got := pairsOf(t, xs, ys); got != len(ys) {
		t.Errorf("%d pairs, want %d", got, len(ys))
	}
}
