package transcheck_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck"
	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

// A quirkyFile is a file of .ir with a writer of its own.
type quirkyFile struct {
	lang.File
	write func(text []byte, changes []lang.Change) ([]byte, error)
}

func (f quirkyFile) Write(after *ir.Program, changes []lang.Change) ([]byte, error) {
	text, _ := f.File.Write(after, changes)
	return f.write(text, changes)
}

func applyWithWriter(t *testing.T, program string, write func([]byte, []lang.Change) ([]byte, error)) *transcheck.Outcome {
	t.Helper()
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte("rule r(n: node, e: expr)\n  n: write e * 2 => write e + e")}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	file, err := transcheck.Parse(&ir.Source{Name: "p.ir", Text: []byte(program)}, transcheck.LoadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	file.File = quirkyFile{file.File, write}
	outcome, err := transcheck.Apply(t.Context(), rules, file, transcheck.ApplyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestTheVerdictIsOnTheText(t *testing.T) {
	outcome := applyWithWriter(t, "read a\nwrite a * 2", func(text []byte, _ []lang.Change) ([]byte, error) {
		return []byte(strings.Replace(string(text), "+", "-", 1)), nil
	})
	if outcome.Text != nil || outcome.Verdict.Verdict != equiv.Different {
		t.Errorf("a writer's slip gives %q and %s", outcome.Text, outcome.Verdict.Summary())
	}
}

func TestAWriterThatKeepsRefusingCostsFewRunsAndOneFunction(t *testing.T) {
	const rewrites = 100
	program := "func bad(a: int) {\n" + strings.Repeat("write a * 2\n", rewrites) + "}\nfunc good(a: int) { write a * 2 }"
	runs := 0
	outcome := applyWithWriter(t, program, func(text []byte, changes []lang.Change) ([]byte, error) {
		runs++
		if changes[0].Func.Name != "bad" {
			return text, nil
		}
		return nil, lang.Refusals{{Func: "bad", Err: &ir.Error{Cause: "no"}, Changes: []int{0}}}
	})
	got := fmt.Sprint(runs, outcome.Count, len(outcome.LeftOut), outcome.Verdict.Verdict)
	if want := fmt.Sprint(6, 1, rewrites, equiv.Tested); got != want {
		t.Errorf("runs, rewrites, left out and verdict: got %s, want %s", got, want)
	}
}
