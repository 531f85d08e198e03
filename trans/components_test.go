package trans

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir/text"
)

// A long body is split in two steps, which must give what testing every pair does.
func TestLongBodiesAreSplitAsShortOnesAre(t *testing.T) {
	rules, err := Load("distribute")
	if err != nil {
		t.Fatal(err)
	}
	defer func(usual int) { longBody = usual }(longBody)
	split := 0
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 1))
		place := func() string {
			if rng.IntN(12) == 0 {
				return fmt.Sprint("s", rng.IntN(2))
			}
			return fmt.Sprintf("%c[i + %d][%d]", 'a'+rng.IntN(2), rng.IntN(2), rng.IntN(6))
		}
		var body strings.Builder
		for range 5 + rng.IntN(30) {
			fmt.Fprintf(&body, "%s := %s + 1\n", place(), place())
		}
		prog := randprog.Parse("func f(n: int, s0: int, s1: int, a: [n][6]int, b: [n][6]int) {\n" +
			"for i := 0 to n - 2 {\n" + body.String() + "}\n}")
		var texts [2]string
		for i, threshold := range []int{2, 1000} {
			longBody = threshold
			result, err := rules.Apply(t.Context(), prog, Options{})
			if err != nil {
				t.Fatal(err)
			}
			texts[i], split = string(text.Format(result.Program)), split+result.Count
		}
		if texts[0] != texts[1] {
			t.Fatalf("seed %d: in two steps\n%s\nand in one\n%s", seed, texts[0], texts[1])
		}
	}
	if split < 100 {
		t.Errorf("only %d loops were split", split)
	}
}
