package refute_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func ExampleSlips() {
	rules, _ := trans.Load("../../examples/reverse.trans")
	for _, slip := range refute.Slips(rules.File.Rules[0], 0) {
		fmt.Println(slip.What)
	}
	// Output:
	// without `counted(init, test, next, i)`
	// without `invariant(test, lo)`
	// without `invariant(test, hi)`
	// without `not dep(test: <)`
	// without `not EX.else live(i) @ test`
	// with A and E swapped in `EX.else live(i)`
	// with `dep(test: >)` for `dep(test: <)`
	// with `dep(test: < within 2)` for `dep(test: <)`
	// with `i <= lo` for `i >= lo`
	// with `i > lo` for `i >= lo`
	// with `i + 1` for `i - 1`
}

// soundRules returns the standard rules, the README's reversal, and the sound rules over blocks of the test data.
func soundRules(t *testing.T) map[string]*syntax.Rule {
	library, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]*syntax.Rule{}
	for _, rule := range library.Rules {
		rules[rule.Name] = rule
	}
	paths, _ := filepath.Glob("../../testdata/rules/*.trans")
	for _, path := range append(paths, "../../examples/reverse.trans") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := trans.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(source), "# want: refuted") {
			rules[filepath.Base(path)] = loaded.File.Rules[0]
		}
	}
	return rules
}

// The provers are asked on their own here, since `prove` would let a counterexample hide a wrong proof.
func TestNoMutantIsProvedAndRefuted(t *testing.T) {
	z3 := solver.Program(testenv.Tool(t, "z3"))
	depth, programs := 1, 300
	if os.Getenv("CI") != "" {
		depth, programs = 3, 2000
	}
	for name, rule := range soundRules(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			session, err := proof.Open(z3)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			session.Hasty = true
			slips, proved := refute.Slips(rule, depth), 0
			for _, slip := range slips {
				if prove.Attempt(t.Context(), session, slip.Rule, false).Err != nil {
					continue
				}
				proved++
				result, err := refute.Rule(t.Context(), slip.Rule, refute.Options{Seed: 1, Features: gen.All, Programs: programs})
				if err != nil {
					t.Fatal(err)
				}
				if c := result.Counterexample; c != nil {
					t.Errorf("case %d %s is proved, but with %v it turns\n%sinto\n%s%s\n%s", slip.Case+1, slip.What, c.Set,
						text.Format(c.Before), text.Format(c.After), c.Difference.Input, strings.Join(c.Difference.Lines(), "\n"))
				}
			}
			t.Logf("%d of %d mutants are proved", proved, len(slips))
		})
	}
}
