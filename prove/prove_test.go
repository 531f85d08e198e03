package prove_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/cobalt"
	"transcheck/prove/gen"
	"transcheck/prove/internal/cases"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func z3(t *testing.T) solver.Solver { return solver.Program(testenv.Tool(t, "z3")) }

func parse(text string) (*trans.Rules, error) {
	return trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text)}, syntax.Options{})
}

func TestVerdicts(t *testing.T) {
	options := prove.Options{Solver: z3(t), Seed: 1}
	for _, s := range cases.Read(t, "..") {
		t.Run(s.Name, func(t *testing.T) {
			rules, err := parse(s.Text)
			if err != nil {
				t.Fatal(err)
			}
			options := options
			if s.Want[len(s.Want)-1] != "refuted" {
				options.Programs = 500
			} else if len(s.Want) == 1 { // the search must do without a model, as it does for the grader
				options.Solver = solver.None
			}
			report, err := prove.File(t.Context(), rules.File, options)
			if err != nil {
				t.Fatal(err)
			}
			result := report.Rules[0]
			if !slices.Contains(s.Want, report.Verdict().String()) {
				t.Fatalf("%s\n%s", s.Text, strings.Join(result.Lines(), "\n"))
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
		run := interp.Compile(prog).Run(t.Context(), c.Difference.Input, interp.Options{Steps: 100_000})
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
	prover, err := proof.Open(z3(t))
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	prover.Hasty = true
	for _, s := range cases.Read(t, "..") {
		if s.Want[0] != "refuted" {
			continue
		}
		rules, err := parse(s.Text)
		if err != nil {
			t.Fatal(err)
		}
		if prove.Attempt(t.Context(), prover, rules.File.Rules[0], strings.Contains(s.Text, "= all ")).Err == nil {
			t.Errorf("%s is proved:\n%s", s.Name, s.Text)
		}
	}
}

func TestStandardRules(t *testing.T) {
	prover, err := prove.Open(prove.Options{Solver: z3(t), Seed: 1, Programs: 600})
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	for _, analysis := range file.Analyses {
		if result := prover.Analysis(t.Context(), analysis); result.Verdict != prove.Proved {
			t.Error(strings.Join(result.Lines(), "\n"))
		}
	}
	for _, rule := range file.Rules {
		atOnce := !slices.ContainsFunc(rule.Cases, func(c *syntax.Case) bool { return !cobalt.Takes(c) })
		result, err := prover.Rule(t.Context(), rule, atOnce)
		if err != nil {
			t.Fatal(err)
		}
		if result.Verdict != prove.Standing(rule) || result.Test.Checked < 5 || result.Test.Trouble != nil {
			t.Errorf("after %d firings:\n%s", result.Test.Checked, strings.Join(result.Lines(), "\n"))
		}
	}
}

func TestTheModelOfAFailedSimulationGivesTheConstant(t *testing.T) {
	rules, err := parse(`rule r(n, m: node, c: const)
		n: write c => write c + int(c * 7 == 54439)
		m: skip => skip
		if type(c, int)`)
	if err != nil {
		t.Fatal(err)
	}
	report, err := prove.File(t.Context(), rules.File, prove.Options{Solver: z3(t), Programs: 500})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(report.Rules[0].Lines(), "\n"); !strings.Contains(got, "after:2: write 7778") {
		t.Error(got)
	}
}
