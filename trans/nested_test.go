package trans

import (
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans/syntax"
)

// Each of these is correct wherever its pattern fits, so a wrong result is a fault in matching or in building.
func TestNestedRewritesKeepTheMeaningOfAnyGraph(t *testing.T) {
	for _, rule := range []string{
		"(n: node, c: expr, a, b: block)\n n: if c { a } else { b } => if !c { b } else { a }",
		"(n: node, c: expr, b: block)\n n: while c { b } => while c { b; if c { b } }",
		"(n: node, c: expr, a, b, k: block)\n n: if c { a } else { b }; k => if c { a; k } else { b; k }",
		"(n: node, c: expr, a: block)\n n: a; if c => each s in a { skip; s }; if c",
		"(n, m: node, a, b: block, c: expr)\n n: if c as m { a } else { b } => if c { a[m -> true] } else { b; skip }",
		"(n: node, a: block, x: var)\n n: a; read x => if false { skip } else { a }; skip; read x",
	} {
		rules, err := Parse(source("rules.trans", "rule r"+rule), syntax.Options{})
		if err != nil {
			t.Fatal(err)
		}
		rewrites := 0
		for seed := range uint64(150) {
			shapes := []func(int, uint64) string{randprog.Tangle, randprog.Tangle, randprog.Structured, randprog.Local}
			prog := randprog.Parse(shapes[seed%4](6+int(seed%15), seed))
			result, err := rules.Apply(t.Context(), prog, Options{Step: func(match Match, _ *ir.Program) {
				if err := match.Func.Verify(); err != nil {
					t.Fatalf("%s, seed %d: %v", rule, seed, err)
				}
			}})
			if err != nil {
				t.Fatalf("%s, seed %d: %v", rule, seed, err)
			}
			if rewrites += result.Count; result.Count == 0 {
				continue
			}
			after := randprog.Parse(string(text.Format(result.Program)))
			verdict, err := equiv.Test(t.Context(), prog, after, equiv.Options{Budget: 20_000})
			if err != nil || verdict.Verdict == equiv.Different {
				t.Fatalf("%s: %v\n%s\n%s\n%s", rule, err, text.Format(prog), text.Format(after), strings.Join(verdict.Lines(), "\n"))
			}
		}
		if rewrites < 10 {
			t.Errorf("%s: only %d rewrites", rule, rewrites)
		}
	}
}
