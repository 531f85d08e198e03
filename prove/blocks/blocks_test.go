package blocks_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/blocks"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var (
	mutants = flag.Int("mutants", 120, "how many mutants of the sound rules to try")
	seed    = flag.Uint64("seed", 1, "of the mutants")
)

func open(t testing.TB) proof.Session {
	t.Helper()
	session, err := proof.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

func load(t testing.TB, path string) []*syntax.Rule {
	t.Helper()
	rules, err := trans.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return rules.File.Rules
}

// parse reads a rule that may use the macros of the test data.
func parse(source string) (*syntax.Rule, error) {
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte("import \"macros.trans\"\n" + source)},
		syntax.Options{FS: os.DirFS("testdata")})
	if err != nil {
		return nil, err
	}
	return rules.File.Rules[0], nil
}

func attempt(t *testing.T, session proof.Session, source string) *proof.Result {
	t.Helper()
	rule, err := parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return blocks.Case(t.Context(), session, rule.Cases[0])
}

// mustSurvive fails if a search finds a program that a rule breaks.
func mustSurvive(t *testing.T, rule *syntax.Rule, programs int) (fired bool) {
	t.Helper()
	result, err := refute.Rule(t.Context(), rule, refute.Options{Seed: *seed, Features: gen.All, Programs: programs})
	if err != nil {
		t.Fatal(err)
	}
	if c := result.Counterexample; c != nil {
		t.Errorf("proved:\n%s\nbut with %v it turns\n%sinto\n%s%s", rule.Cases[0].Text(), c.Set,
			text.Format(c.Before), text.Format(c.After), c.Difference.Input)
	}
	return result.Checked > 0
}

func TestSoundRulesAreProved(t *testing.T) {
	session := open(t)
	for _, rule := range load(t, "testdata/sound.trans") {
		t.Run(rule.Name, func(t *testing.T) {
			if result := blocks.Case(t.Context(), session, rule.Cases[0]); result.Err != nil || !result.Reached {
				t.Fatal(result.Err)
			}
			if !mustSurvive(t, rule, 150) {
				t.Error("it never fired")
			}
		})
	}
}

func TestUnsoundRulesAreNotProved(t *testing.T) {
	session := open(t)
	for _, rule := range load(t, "testdata/unsound.trans") {
		failure := blocks.Case(t.Context(), session, rule.Cases[0]).Failure()
		if failure == nil || failure.Undecided != "" || failure.Hint == nil && failure.Name != "ends" {
			t.Errorf("%s: got %v, want a false obligation with a hint", rule.Name, failure)
		}
	}
}

func TestAProofPrintsItsRelation(t *testing.T) {
	got := attempt(t, open(t), `rule twice(n, h: node, i: var, lo, hi: expr, b: block)
		n: for i := lo to hi as h { b } => for i := lo to hi - 1 step 2 { b; b[i -> i + 1] }; if i <= hi { b }
		if reindexable(h, i, lo, hi) and safe(lo) and safe(hi)`).Argument
	want := []string{
		"both sides run the same blocks in the same order, and give them the same values",
		"  at `b` and `b` (copy 1): i < hi",
		"  at `b` and `b[i -> i + 1]`: i == i' + 1, i <= hi",
		"  at `b` and `b` (copy 2): i == hi",
		"  at the end: the states are equal",
		"where i is dead in the pattern, it may as well have the replacement's value",
		"x' is x in the replacement; a variable that has no prime in a line is the same on both sides",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAFailureSaysWhatMayGoWrong(t *testing.T) {
	session := open(t)
	for _, c := range []struct{ rule, want string }{
		{"(n: node, c: expr, b: block)\nn: if c { b } => b",
			"the obligation `order` fails: at the start, the pattern may come to the end when the replacement comes to `b`"},
		{"(n: node, x, t: var, e: expr, b: block)\nn: b; x := e => t := e; b; x := t\nif fresh(t) and spares(b, e)",
			"the obligation `safe` fails: at the start, the replacement may fault where the pattern does not"},
		{"(n: node, x: var, e: expr, b: block)\nn: x := e; b => b; x := e\nif spares(b, e)",
			"the obligation `same` fails: `b` may see another value of x"},
		{"(n: node, x: var, b: block)\nn: x := 0; b => x := 0; b; while x > 0 { }\nif type(x, int)",
			"the obligation `ends` fails: the replacement may stay at the test of `while x > 0` for ever"},
		{"(n: node, x, y: var, b: block)\nn: x := &y; b => b; x := &y", "a proof by bisimulation does not cover `&y`"},
		{"(n: node, c: expr)\nn: if c { write -1 } else { write -1 } => write -1", "a proof by bisimulation does not cover `write -1`"},
	} {
		if got := fmt.Sprint(attempt(t, session, "rule r"+c.rule).Err); got != c.want {
			t.Errorf("%s\ngives %s", c.rule, got)
		}
	}
}

func TestAHintHasBoundsAtWhichTheRuleGoesWrong(t *testing.T) {
	failure := attempt(t, open(t), `rule r(n, h: node, i: var, lo, hi: expr, b: block)
		n: for i := lo to hi as h { b } => for i := lo to hi and lo + 999 { b }
		if reindexable(h, i, lo, hi)`).Failure()
	if failure == nil || failure.Hint.Values["hi"]-failure.Hint.Values["lo"] < 1000 {
		t.Errorf("got %#v", failure)
	}
}

func TestAConditionThatCannotHoldIsNotReached(t *testing.T) {
	session := open(t)
	for _, condition := range []string{"false", "type(k, int) and k > 3 and k < 2"} {
		result := attempt(t, session, "rule r(n: node, k: const, b: block)\nn: write k; b => write k; b\nif "+condition)
		if result.Err != nil || result.Reached {
			t.Errorf("%s: got %+v", condition, result)
		}
	}
}

func TestNothingIsProvedWithoutAnswers(t *testing.T) {
	c := load(t, "testdata/sound.trans")[0].Cases[0]
	ended, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("interrupted"))
	poor := open(t)
	poor.Budget = 3 * proof.QueryCost
	for _, result := range []*proof.Result{blocks.Case(t.Context(), poor, c), blocks.Case(ended, open(t), c)} {
		if failure := result.Failure(); failure == nil || failure.Undecided == "" {
			t.Errorf("got %v, want an open obligation", result.Err)
		}
	}
}

// alike lists the words that may stand for one another.
var alike = [][]string{
	{"x", "y", "t", "i", "j", "k"}, {"lo", "hi", "i", "k", "s", "count"}, {"a", "b", "c", "d", "e", "f"},
	{"unwritten", "unseen", "spares"}, {"quiet", "direct"}, {"steady", "reindexable"}, {"stepped", "invariant", "dead_after"},
	{"safe", "unaddressed", "fresh"}, {"and", "or"}, {"not ", ""}, {"AX", "EX"}, {"if", "while"}, {"to", "downto"},
	{"+", "-", "*", "/", "%"}, {"==", "!=", "<", "<=", ">", ">="}, {"&&", "||"}, {"0", "1", "2"}, {"min", "max", "floordiv"},
	{"int", "float", "bool"}, {"var", "expr", "const"}, {"block", "stmt"},
}

var word = regexp.MustCompile(`not |\w+|[=!<>:]=|[=-]>|&&|\|\||.|\n`)

func mutate(rng *rand.Rand, source string) string {
	words := word.FindAllString(source, -1)
	for changes := 1 + rng.IntN(2); changes > 0; {
		at, group := rng.IntN(len(words)), alike[rng.IntN(len(alike))]
		if slices.Contains(group, words[at]) {
			words[at] = group[rng.IntN(len(group))]
			changes--
		}
	}
	return strings.Join(words, "")
}

func TestNoProvedMutantGoesWrong(t *testing.T) {
	session := open(t)
	session.Hasty, session.Budget = true, 200*proof.QueryCost
	rules, rng := load(t, "testdata/sound.trans"), rand.New(rand.NewPCG(*seed, 0))
	seen, proved := map[string]bool{}, 0
	for len(seen) < *mutants {
		original := rules[rng.IntN(len(rules))].Cases[0].Text()
		source := mutate(rng, original)
		rule, err := parse(source)
		if err != nil || source == original || seen[source] || !blocks.Takes(rule.Cases[0]) {
			continue
		}
		seen[source] = true
		if blocks.Case(t.Context(), session, rule.Cases[0]).Err == nil && mustSurvive(t, rule, 200) {
			proved++
		}
	}
	if proved < *mutants/20 {
		t.Errorf("only %d mutants were proved and fired, which is too few to show anything", proved)
	}
	t.Logf("%d of %d mutants were proved and fired", proved, *mutants)
}

func BenchmarkStandardRules(b *testing.B) {
	session := open(b)
	for _, name := range []string{"peel", "unswitch", "unroll", "strip_mine", "normalize", "skew"} {
		rule := load(b, "../../trans/std/"+name+".trans")[0]
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, c := range rule.Cases {
					if err := blocks.Case(b.Context(), session, c).Err; err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
