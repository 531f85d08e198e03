package cobalt

import (
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// Each of these is wrong on some program with structures, unset variables or pointers that can be told apart.
func TestNoProofRestsOnPlainMemory(t *testing.T) {
	prover, err := proof.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	for _, text := range []string{
		"rule r(n: node, p: var)\n in n: p.f => p.g",
		"rule r(n: node, p: var)\n in n: *p => p[5]",
		"rule r(n: node, p: var, e: expr)\n in n: p[e] => *p",
		"rule r(n: node, p: var, e: expr)\n in n: &p[e] => p",
		"rule r(n: node, y: var, c: const)\n in n: y => c\n" +
			"if stmt(y := c) followed by (not def(y) and not use(y) and not stores)",
		"rule r(n: node, p, y: var)\n in n: *p => y\n" +
			"if (stmt(*p := y) and trans(p)) followed by (trans(*p) and not def(y))",
	} {
		rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text + "\n")}, syntax.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if Case(t.Context(), prover, rules.File.Rules[0].Cases[0]).Err == nil {
			t.Errorf("proved:\n%s", text)
		}
	}
}
