package depend_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"transcheck/depend"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
)

// What a query leaves out (private scalars, fresh arrays, reductions) shows in no trace. It is right if the loops
// that the rules then reorder compute what they did.
func TestWhatIsLeftOutMayBeReordered(t *testing.T) {
	var all []*trans.Rules
	for _, name := range []string{"reverse", "interchange", "fuse", "distribute", "unroll_jam"} {
		rules, err := trans.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, rules)
	}
	rewrites := 0
	eachProgram(t, func(prog *ir.Program, _ *depend.Report, rng *rand.Rand) {
		for _, rules := range all {
			result, err := rules.Apply(t.Context(), prog, trans.Options{})
			if err != nil {
				t.Error(err)
				return
			}
			if rewrites += result.Count; result.Count == 0 {
				continue
			}
			verdict, err := equiv.Test(t.Context(), prog, result.Program, equiv.Options{Seed: rng.Uint64()})
			if err != nil {
				t.Error(err)
			} else if verdict.Verdict == equiv.Different {
				t.Errorf("%s\n%s", strings.Join(verdict.Lines(), "\n"), text.Format(result.Program))
			}
		}
	})
	if rewrites < 30 {
		t.Errorf("only %d loops were reordered", rewrites)
	}
}
