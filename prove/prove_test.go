package prove_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/cobalt"
	"transcheck/prove/gen"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func solverNamed(t *testing.T, name string) *smt.Solver {
	t.Helper()
	solver, err := smt.Find(testenv.Tool(t, name))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(solver.Close)
	return solver
}

func parse(text string) (*trans.Rules, error) {
	return trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text)}, syntax.Options{})
}

// A specimen is a rule file, and the verdicts that it may get.
type specimen struct {
	name, text string
	want       []string
}

func specimens(t *testing.T) []specimen {
	t.Helper()
	var all []specimen
	files, _ := filepath.Glob("../testdata/prove/*.trans")
	lists, _ := filepath.Glob("testdata/*.cases")
	for _, path := range append(files, lists...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if want := regexp.MustCompile(`# want: (.*)`).FindSubmatch(text); want != nil {
			all = append(all, specimen{filepath.Base(path), string(text), strings.Split(string(want[1]), " or ")})
			continue
		}
		line := 1
		for paragraph := range strings.SplitSeq(string(text), "\n\n") {
			if line > 1 {
				want := strings.Split(regexp.MustCompile(`\w[\w ]*`).FindString(paragraph), " or ")
				all = append(all, specimen{fmt.Sprint(filepath.Base(path), ":", line), paragraph, want})
			}
			line += strings.Count(paragraph, "\n") + 2
		}
	}
	if len(all) < 100 {
		t.Fatalf("found only %d rules", len(all))
	}
	return all
}

func TestVerdicts(t *testing.T) {
	options := prove.Options{Solver: solverNamed(t, "z3"), Seed: 1, Features: gen.All}
	for _, s := range specimens(t) {
		t.Run(s.name, func(t *testing.T) {
			rules, err := parse(s.text)
			if err != nil {
				t.Fatal(err)
			}
			options := options
			if s.want[len(s.want)-1] != "refuted" {
				options.Programs = 500
			}
			report, err := prove.File(t.Context(), rules.File, options)
			if err != nil {
				t.Fatal(err)
			}
			result := report.Rules[0]
			if !slices.Contains(s.want, report.Verdict().String()) {
				t.Fatalf("%s\n%s", s.text, strings.Join(result.Lines(), "\n"))
			}
			if result.Verdict == prove.Refuted {
				replay(t, rules, result)
			}
		})
	}
}

// replay checks a counterexample from its text, as a user would.
func replay(t *testing.T, rules *trans.Rules, result *prove.Result) {
	t.Helper()
	c := result.Test.Counterexample
	before, err := text.Parse(&ir.Source{Name: "before", Text: text.Format(c.Before)})
	if err != nil {
		t.Fatal(err)
	}
	applied, err := rules.Apply(t.Context(), before, trans.Options{Set: c.Set})
	if err != nil || string(text.Format(applied.Program)) != string(text.Format(c.After)) || gen.Size(before) > 15 {
		t.Fatalf("it is too large, or applying the rule gives something else (%v):\n%s", err, strings.Join(result.Lines(), "\n"))
	}
	var outcomes [2]string
	for side, prog := range []*ir.Program{before, applied.Program} {
		run := interp.Compile(prog).Run(t.Context(), c.Difference.Input, interp.Options{Steps: 1000})
		if side == equiv.Old && run.Status == interp.Fault {
			t.Errorf("the original faults: %s", run.Cause)
		}
		outcomes[side] = fmt.Sprint(run.Status, run.Events, run.Value.Bits, run.Arrays, run.Cells)
	}
	if outcomes[equiv.Old] == outcomes[equiv.New] {
		t.Errorf("both runs give %s", outcomes[equiv.Old])
	}
}

// A test catches these before a proof is tried, so the prover is asked on its own.
func TestUnsoundRulesHaveNoProof(t *testing.T) {
	prover := cobalt.Prover{Solver: solverNamed(t, "z3"), Hasty: true}
	for _, s := range specimens(t) {
		if s.want[0] != "refuted" {
			continue
		}
		rules, err := parse(s.text)
		if err != nil {
			t.Fatal(err)
		}
		if prover.Rule(t.Context(), rules.File.Rules[0], strings.Contains(s.text, "= all ")).Err == nil {
			t.Errorf("%s is proved:\n%s", s.name, s.text)
		}
	}
}

func TestStandardRules(t *testing.T) {
	options := prove.Options{Solver: solverNamed(t, "z3"), Seed: 1, Features: gen.All, Programs: 600}
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	for _, analysis := range file.Analyses {
		if result := prove.Analysis(t.Context(), analysis, options); result.Verdict != prove.Proved {
			t.Error(strings.Join(result.Lines(), "\n"))
		}
	}
	for _, rule := range file.Rules {
		atOnce := prove.Standing(rule) == prove.Proved
		result, err := prove.Rule(t.Context(), rule, atOnce, options)
		if err != nil {
			t.Fatal(err)
		}
		if result.Verdict != prove.Standing(rule) || result.Test.Checked < 5 || result.Test.Trouble != nil {
			t.Errorf("after %d firings:\n%s", result.Test.Checked, strings.Join(result.Lines(), "\n"))
		}
	}
}
