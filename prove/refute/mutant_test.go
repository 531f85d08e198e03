package refute_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func ExampleMutants() {
	rules, _ := trans.Load("copy_prop")
	subjects, _ := refute.Subjects(rules.File)
	for _, m := range refute.Mutants(subjects[0], 0) {
		fmt.Println(m.Mutation)
	}
	// Output:
	// without `stmt(y := z) followed by (not may_def(y) and not may_def(z))`
	// with A and E swapped in `stmt(y := z) followed by (not may_def(y) and not may_def(z))`
	// without `not may_def(y)`
	// without `not may_def(z)`
}

// mostOfOneRule is how many mutants of a rule are tried without -thorough.
const mostOfOneRule = 6

func TestEachSlipInAStandardRuleIsCaught(t *testing.T) {
	prover, err := proof.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	prover.Hasty = true
	survivors, err := os.ReadFile("testdata/survivors.txt")
	if err != nil {
		t.Fatal(err)
	}
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	// The rarest slips take minutes together, which only -thorough spends.
	budgets, fates := []int{100, 400}, map[string]int{}
	if *thorough {
		budgets = []int{100, refute.DefaultPrograms, 5 * refute.DefaultPrograms}
	}
	for _, rule := range file.Rules {
		seen := map[string]bool{}
		mutants := refute.Mutants(rule, 0)
		stride := len(mutants)/mostOfOneRule + 1
		for at, m := range mutants {
			name := rule.Name + " " + m.String()
			for seen[fmt.Sprint(m.Case, name)] {
				name += " again"
			}
			seen[fmt.Sprint(m.Case, name)] = true
			if at%stride != 0 && !*thorough {
				continue
			}
			fate := "listed"
			if !strings.Contains(string(survivors), "\n"+name+"\n") {
				fate = hunt(t, prover, m.Rule, budgets)
			} else if *thorough && prove.Attempt(t.Context(), prover, m.Rule, false).Err == nil {
				t.Errorf("a mutant of case %d is proved; take it off testdata/survivors.txt:\n%s", m.Case+1, name)
			}
			if fates[fate]++; fate == "survived" && *thorough {
				t.Errorf("a mutant of case %d survives; if it is sound, list it in testdata/survivors.txt:\n%s", m.Case+1, name)
			}
		}
	}
	if t.Log(fates); fates["refuted"] < 100 || fates["refuted"] < 2*fates["survived"] {
		t.Error("too few are refuted")
	}
}

func hunt(t *testing.T, prover proof.Session, rule *syntax.Rule, budgets []int) (fate string) {
	for i, programs := range budgets {
		result, err := refute.Rule(t.Context(), rule, refute.Options{Seed: 1, Features: gen.All, Programs: programs})
		switch {
		case err != nil:
			t.Fatal(err)
		case result.Counterexample != nil:
			return "refuted"
		case i == 0 && prove.Attempt(t.Context(), prover, rule, false).Err == nil:
			return "proved"
		}
	}
	return "survived"
}

func TestTheSameOptionsGiveTheSameResult(t *testing.T) {
	const source = "rule r(n: node, x: var, e: expr)\n n: x := e => skip\n if not EX E[not may_def(x) U use(x)]"
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(source)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	search := func(features gen.Features) string {
		result, err := refute.Rule(t.Context(), rules.File.Rules[0], refute.Options{Features: features, Programs: 3000})
		if err != nil {
			t.Fatal(err)
		}
		if c := result.Counterexample; c != nil {
			return fmt.Sprintf("%d %d\n%s%s", result.Programs, result.Checked, text.Format(c.Before), c.Difference.Input)
		}
		return ""
	}
	if first, again := search(gen.All), search(gen.All); first == "" || first != again {
		t.Errorf("got\n%s\nand then\n%s", first, again)
	}
	if found := search(gen.Loops | gen.Floats | gen.Division); found != "" {
		t.Errorf("without pointers and arrays the rule is sound, but got\n%s", found)
	}
}
