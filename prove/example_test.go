package prove_test

import (
	"context"
	"fmt"
	"log"

	"transcheck/ir"
	"transcheck/prove"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// Refuting a rule needs no solver. With z3 or cvc5 on PATH and Solver left nil, the first rule is proved.
func Example() {
	rules, err := trans.Parse(&ir.Source{Name: "dead.trans", Text: []byte(`
rule careful(n: node, x: var, e: expr)
  n: x := e => skip
  if not EX live(x)

rule careless(n: node, x: var, e: expr)
  n: x := e => skip
  if not EX use(x)
`)}, syntax.Options{})
	if err != nil {
		log.Fatal(err)
	}
	report, err := prove.File(context.Background(), rules.File, prove.Options{Solver: solver.None, Programs: 300})
	if err != nil {
		log.Fatal(err)
	}
	for _, rule := range report.Rules {
		fmt.Println(rule.Name, "is", rule.Verdict)
	}
	// Output:
	// careful is tested
	// careless is refuted
}
