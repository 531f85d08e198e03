package prove

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var (
	updateBackings = flag.Bool("update", false, "write backings.txt anew")
	searchAgain    = flag.Bool("search", false, "put each standard rule through the full search again")
)

// TestBackings decides each standard rule, and again under `all` if a standard strategy runs it so. The full
// search takes seconds for each, so a rule that has passed it is only proved again. CI searches again those that rest on
// the search alone, and -search all.
func TestBackings(t *testing.T) {
	prover, err := Open(Options{Solver: solver.Program(testenv.Tool(t, "z3"))})
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	items, err := trans.Library().Items()
	if err != nil {
		t.Fatal(err)
	}
	var strategies []*syntax.Strategy
	for _, item := range items {
		if s, err := file.Lookup(item.Name); err == nil { // a macro is none
			strategies = append(strategies, s)
		}
	}
	var lines []string
	decide := func(rule *syntax.Rule, atOnce bool) {
		backing := max(backingByProof(t.Context(), prover.session, rule, atOnce), Searched)
		searchesAgain := *searchAgain || backing == Searched && os.Getenv("CI") != ""
		if KnownBacking(rule, atOnce) != backing && KnownBacking(rule, atOnce) != Searched || searchesAgain {
			result, err := prover.Back(t.Context(), rule, atOnce, true)
			if err != nil {
				t.Fatal(err)
			}
			if backing = result.Backing(); backing == Unbacked {
				t.Error(strings.Join(result.Lines(), "\n"))
				return
			}
		}
		lines = append(lines, fmt.Sprintf("%-36s %-19s %s\n", backingKey(rule, atOnce), backing, rule.Name))
	}
	for _, rule := range file.Rules {
		decide(rule, false)
		if slices.ContainsFunc(strategies, func(s *syntax.Strategy) bool { return s.RunsAtOnce(rule) }) {
			decide(rule, true)
		}
	}
	got := strings.Join(lines, "")
	if *updateBackings {
		if err := os.WriteFile("backings.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(backingsText, got); diff != "" {
		t.Errorf("backings.txt is out of date; run go test ./prove -run TestBackings -update\n%s", diff)
	}
}

func TestOnlyAnExactCopyHasAKnownBacking(t *testing.T) {
	load := func(text string) *syntax.Rule {
		rules, err := trans.Parse(&ir.Source{Name: "copy.trans", Text: []byte(text)}, syntax.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return rules.File.Rules[0]
	}
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range file.Rules {
		if strings.HasPrefix(rule.Name, "lcm_") { // these load only with the strategy that binds their temporary
			continue
		}
		var text string
		for _, c := range rule.Cases {
			text += strings.Replace(c.Text(), "rule "+rule.Name, "rule mine", 1) + "\n"
		}
		if KnownBacking(load(text), false) == Unbacked {
			t.Errorf("a copy of %s has no backing", rule.Name)
		}
		if strings.Contains(text, "live(") && KnownBacking(load("let live(x: var) = use(x)\n"+text), false) != Unbacked {
			t.Errorf("%s keeps its backing with another `live`", rule.Name)
		}
		for _, mutant := range refute.Mutants(rule, 1) {
			if mutant.Rule.Fingerprint() == rule.Fingerprint() {
				t.Errorf("a mutant of %s has its fingerprint", rule.Name)
			}
		}
	}
}
