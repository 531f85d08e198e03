package bounds_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"transcheck/ir/bounds"
)

func ExampleExpand() {
	fmt.Println(bounds.Expand(parse("(n - 1) * i + i * (j + 1)")))
	// Output: i * n + i * j
}

func TestAtMostUsesProductsOfFacts(t *testing.T) {
	facts := bounds.Facts{}.With(parse("3"), i.Ref).With(parse("3"), n.Ref)
	if !facts.AtMost(parse("n + 1"), parse("i * n")) || facts.AtMost(parse("4 * n"), parse("i * n")) {
		t.Error("given i >= 3 and n >= 3, just the first of n + 1 and 4 * n is at most i * n")
	}
}

func TestExpandAndAtMostAgreeWithTheValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var polynomial func(depth int) string
	polynomial = func(depth int) string {
		if depth == 0 {
			return []string{"i", "j", "n", "1", "2"}[random.IntN(5)]
		}
		form := []string{"(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s * %s)", "min(%s, %s)"}[random.IntN(5)]
		return fmt.Sprintf(form, polynomial(random.IntN(depth)), polynomial(depth-1))
	}
	facts, proofs := bounds.Facts{}.With(parse("1"), i.Ref).With(j.Ref, n.Ref), 0
	for range 1000 {
		x, y := parse(polynomial(3)), parse(polynomial(2))
		expanded, isAtMost := bounds.Expand(x), facts.AtMost(x, y)
		if isAtMost {
			proofs++
		}
		for range 10 {
			low := random.Int64N(9) - 4
			at := [3]int64{1 + random.Int64N(4), low, low + random.Int64N(4)}
			if valueOf(x, at) != valueOf(expanded, at) || isAtMost && valueOf(x, at) > valueOf(y, at) {
				t.Fatalf("at %v: %s expands to %s; is at most %s: %v", at, x, expanded, y, isAtMost)
			}
		}
	}
	if proofs < 10 {
		t.Errorf("only %d inequalities were proved", proofs)
	}
}
