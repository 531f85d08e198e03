package loopnest_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// firstLoop returns a recogniser for some statements, and the head of their first loop.
func firstLoop(source string) (loopnest.Recogniser, *ir.Node) {
	fn := randprog.Parse("read n\n" + source).Funcs[0]
	forest := loopnest.New(fn)
	return loopnest.Recogniser{Func: fn, Forest: forest, Addressed: effects.AliasesIn(fn)}, forest.Loops[0].Head
}

func ExampleRecogniser_Counted() {
	r, head := firstLoop("i := 0; sum := 0; while n > i { sum := sum + i; i := i + 2 }")
	loop, _ := r.Counted(head)
	fmt.Println(loop.Index.Name, "from", loop.First, "to", loop.Last, "by", loop.Step, "after", loop.Prelude)
	// Output: i from 0 to n - 1 by 2 after [sum := 0]
}

func TestCounted(t *testing.T) {
	const loop = "while i < n { i := i + 1 }"
	for source, want := range map[string]string{
		"for i := n downto 1 step 3 { skip }":                             "n to 1 by -3",
		"i := n; while i > 0 { i := i + -1 }":                             "n to 1 by -1",
		"i := 0; while !(n <= i) { i := 1 + i }":                          "0 to n - 1 by 1",
		"i := 0; top: if i > n goto out; i := i + 1; goto top; out:":      "0 to n by 1",
		"i := 0; n := 5; " + loop:                                         "0 to n - 1 by 1",
		"i := 0; " + strings.Repeat("skip; ", loopnest.MaxPrelude) + loop: "0 to n - 1 by 1",
		"for i := 0 to n { i := i + 1 }":                                  "0 to n by 1, changed in the body",
		"for i := 0 to n { p := &i; *p := 1 }":                            "0 to n by 1, changed in the body",
		"for i := 0 to n { if i > 3 { break } }":                          "0 to n by 1, left at `if i > 3`",

		"i := 0; top: i := i + 1; if i < n goto top": "does not start with a test",
		"read i; " + loop: "one assignment to its index",
		"if n > 0 { i := 0 } else { i := 1 }; " + loop:         "one assignment to its index",
		"i := 0; s := i; " + loop:                              "`s := i`, stands between it and `i := 0`",
		"i := n; n := 9; " + loop:                              "`n := 9`, stands between it and `i := n`",
		"i := 1; while i < n { i := i * 2 }":                   "move its index by the same step",
		"i := 1; while i < n { i := i + 1; skip }":             "move its index by the same step",
		"i := 0; while i < n { i := i + 0 }":                   "move its index by the same step",
		"x := 0.0; while x < 1.0 { x := x + 0.5 }":             "must move by a fixed step",
		"i := 0; while i != n { i := i + 1 }":                  "a bound that the loop leaves alone and the step approaches",
		"i := 0; while i < n { i := i - 1 }":                   "a bound that the loop leaves alone and the step approaches",
		"i := 0; while i + 1 < n { i := i + 1 }":               "a bound that the loop leaves alone and the step approaches",
		"i := 0; top: if i < n { skip }; i := i + 1; goto top": "does not lead out",
	} {
		r, head := firstLoop(source)
		c, err := r.Counted(head)
		if err != nil {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("%s: %v; want %s", source, err, want)
			}
			continue
		}
		got := fmt.Sprint(c.First, " to ", c.Last, " by ", c.Step)
		if !r.IsInduction(c.Header) {
			got += ", changed in the body"
		}
		if n := r.SideExit(head); n != nil {
			got += fmt.Sprintf(", left at `%s`", n)
		}
		if got != want || r.StartedBy(c.Init) != head {
			t.Errorf("%s: %s, and its start starts `%s`; want %s", source, got, r.StartedBy(c.Init), want)
		}
	}
}
