package reorder_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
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
		})
	}
}

// eachCase runs a test on each rule of testdata/rules.cases.
func eachCase(t *testing.T, test func(t *testing.T, rule *syntax.Rule, want string)) {
	paragraphs := strings.Split(read(t, "testdata/rules.cases"), "\n\n")
	for _, text := range paragraphs[1:] {
		heading, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		want, name, _ := strings.Cut(heading, ": ")
		t.Run(name, func(t *testing.T) { test(t, parse(t, paragraphs[0]+"\n"+text), want) })
	}
}

func TestEachObligationFailsWhereItShould(t *testing.T) {
	session := open(t)
	eachCase(t, func(t *testing.T, rule *syntax.Rule, want string) {
		result := attempt(t, session, rule)
		switch failure := result.Failure(); {
		case want == "proved" && (result.Err != nil || !result.Reached):
			t.Errorf("reached: %v, error: %v", result.Reached, result.Err)
		case want == "proved":
		case failure == nil || string(failure.Name) != want || failure.Undecided != "":
			t.Errorf("`%s` should fail, but the error is %v", want, result.Err)
		case failure.Name != reorder.Shape && failure.Hint == nil:
			t.Errorf("no hint comes with: %v", failure)
		}
	})
}

var programs = flag.Int("programs", 60, "programs on which to test each proved rule")

func TestNoProvedRuleIsRefuted(t *testing.T) {
	eachCase(t, func(t *testing.T, rule *syntax.Rule, want string) {
		if want != "proved" {
			return
		}
		result, err := refute.Rule(t.Context(), rule, refute.Options{Seed: 1, Features: gen.All, Programs: *programs})
		if err != nil {
			t.Fatal(err)
		}
		if result.Counterexample != nil {
			t.Errorf("it turns\n%sinto\n%s", text.Format(result.Counterexample.Before), text.Format(result.Counterexample.After))
		}
	})
}

func TestAHintHasTheIterationsThatChangePlaces(t *testing.T) {
	failure := attempt(t, open(t), parse(t, `rule r(n, h: node, i: var, lo, hi: expr, body: block)
  n: for i := lo to hi as h { body } => for i := hi downto lo { body }
  if steady(h, i, lo, hi) and dead_after(h, i) and not dep(h: < within 6)`)).Failure()
	if failure == nil || failure.Hint == nil || len(failure.Hint.Iterations) != 2 {
		t.Fatalf("got %+v", failure)
	}
	values, source, sink := failure.Hint.Values, failure.Hint.Iterations[0]["i"], failure.Hint.Iterations[1]["i"]
	if values["lo"] > source || sink-source <= 6 || sink > values["hi"] || values["hi"] > 12 {
		t.Errorf("got %+v", failure.Hint)
	}
}

// Node actions are on one loop only by what the condition says, whatever its macros are called.
func TestCountedCountsByItsExpansion(t *testing.T) {
	reverse := read(t, "../../examples/reverse.trans")
	for body, want := range map[string]bool{
		"starts(a, b, v) and changed_only_at(b, v, c) and single_exit(b) and type(v, int) and entered_from(a, b, c)": true,
		"starts(a, b, v) and changed_only_at(b, v, c) and type(v, int) and entered_from(a, b, c)":                    false,
		"starts(a, b, v) and changed_only_at(b, v, a) and single_exit(b) and type(v, int) and entered_from(a, b, c)": false,
		"changed_only_at(b, v, c) and single_exit(b) and type(v, int) and entered_from(a, b, c)":                     false,
	} {
		rule := parse(t, "let counted(a, b, c: node, v: var) = "+body+"\n"+reverse)
		if reorder.Takes(rule.Cases[0]) != want {
			t.Errorf("taken is not %v with %s", want, body)
		}
	}
}
