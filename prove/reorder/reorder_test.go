package reorder_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/prove/reorder"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func open(t *testing.T) proof.Session {
	t.Helper()
	session, err := proof.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func parse(t *testing.T, text string) *syntax.Rule {
	t.Helper()
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(text)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rules.File.Rules[0]
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func standard(t *testing.T, name string) *syntax.Rule {
	t.Helper()
	file, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	return file.Rules[slices.IndexFunc(file.Rules, func(r *syntax.Rule) bool { return r.Name == name })]
}

func attempt(t *testing.T, session proof.Session, rule *syntax.Rule) *proof.Result {
	t.Helper()
	total := &proof.Result{}
	for _, c := range rule.Cases {
		if !reorder.Takes(c) && !reorder.MayTake(c) {
			t.Fatal("the prover does not take it")
		}
		total.Add(reorder.Case(t.Context(), session, c))
	}
	return total
}

func TestStandardRulesAndExamples(t *testing.T) {
	session, rules := open(t), map[string]*syntax.Rule{}
	for _, name := range []string{
		"reverse", "interchange", "tile", "fuse", "distribute", "unroll_jam",
		"interchange_for_locality", "distribute_for_locality", "tile_for_locality",
	} {
		rules[name] = standard(t, name)
	}
	for _, path := range []string{
		"examples/reverse", "examples/loops/submissions/right/reverse", "examples/loops/submissions/right/interchange",
		"testdata/rules/fuse_as_while", "testdata/prove/reverse_loop", "testdata/prove/interchange_loops",
	} {
		rules[path] = parse(t, read(t, "../../"+path+".trans"))
	}
	for name, rule := range rules {
		t.Run(name, func(t *testing.T) {
			result := attempt(t, session, rule)
			if result.Err != nil || !result.Reached {
				t.Errorf("reached: %v, error: %v", result.Reached, result.Err)
			}
			t.Log(len(result.Obligations), "obligations\n"+strings.Join(result.Argument, "\n"))
		})
	}
}

func TestEachObligationFailsWhereItShould(t *testing.T) {
	session, paragraphs := open(t), strings.Split(read(t, "testdata/rules.cases"), "\n\n")
	for _, text := range paragraphs[1:] {
		heading, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		want, name, _ := strings.Cut(heading, ": ")
		t.Run(name, func(t *testing.T) {
			result := attempt(t, session, parse(t, paragraphs[0]+"\n"+text))
			failure := result.Failure()
			switch {
			case want == "proved" && (result.Err != nil || !result.Reached):
				t.Errorf("reached: %v, error: %v", result.Reached, result.Err)
			case want == "proved":
			case failure == nil || string(failure.Name) != want || failure.Undecided != "":
				t.Errorf("`%s` should fail, but the error is %v", want, result.Err)
			case failure.Name != reorder.Shape && failure.Hint == nil:
				t.Errorf("no hint comes with: %v", failure)
			default:
				t.Log(failure)
			}
		})
	}
}
