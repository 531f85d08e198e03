package depend_test

import (
	"strings"
	"testing"

	"transcheck/depend"
	"transcheck/internal/randprog"
	"transcheck/ir"
)

// An assumption is refused with its own text, or is a bool with which the loops can be judged.
func FuzzAssume(f *testing.F) {
	for _, seed := range []string{
		"n >= m", "c->n > 0 && !(m == 1)", "min(n, m) * 2 <= size / 0", "*p < gn % -1", "abs(n) != floordiv(m, 2)", "n >=", "n", "z.v > 1",
		"n < 9223372036854775807 + 1", "n > 1.5", "!n", "(n < m) + 1 > 0", "max(n) > 0", "*b > 0", "n > 'a'", "n > 0\x00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prog := randprog.Parse(memoryPrelude + "for i := 0 to n - 1 {\nfor j := 0 to m - 1 {\np[i * gn + j] := c.n\n}\n}\n}\n")
		if err := depend.Assume(prog, text); err != nil {
			if !strings.HasPrefix(err.Error(), "cannot assume ") {
				t.Fatal(err)
			}
			return
		}
		for _, e := range prog.Funcs[len(prog.Funcs)-1].Assumed {
			if e.Type != ir.BoolType {
				t.Fatalf("%s is no bool", e)
			}
		}
		listKernel(t, prog)
	})
}
