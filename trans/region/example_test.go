package region_test

import (
	"fmt"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/loopnest"
	"transcheck/trans"
	"transcheck/trans/region"
	"transcheck/trans/syntax"
)

func Example() {
	rules, err := trans.Parse(&ir.Source{Text: []byte(`
rule double(n: node, i: var, lo, hi: expr, b: block)
  n: for i := lo to hi { b } => for i := 2 * lo to 2 * hi step 2 { b[i -> i / 2] }`)}, syntax.Options{})
	if err != nil {
		panic(err)
	}
	rule := rules.File.Rules[0].Cases[0]
	prog := randprog.Parse("k := 1\nwhile k < 10 { write k; k := k + 1 }")
	fn, env := prog.Funcs[0], make([]any, rule.Slots)
	g := &region.Graph{Func: fn, Forest: loopnest.New(fn)}
	var plan *region.Plan
	g.Match(rule.Actions[0].Old, fn.Entry.Succ[0], env, func(r *region.Region) bool {
		plan, err = g.Plan(r, rule.Actions[0].New, env, nil)
		return false
	})
	fmt.Println(err, plan.KeepsShape())
	plan.Commit()
	fmt.Printf("%s", text.Format(prog))
	// Output:
	// <nil> true
	// for k := 2 to 18 step 2 {
	//   write k / 2
	// }
}
