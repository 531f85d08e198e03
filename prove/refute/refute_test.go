package refute_test

import (
	"regexp"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func ruleOf(t *testing.T, source string) *syntax.Rule {
	t.Helper()
	rules, err := trans.Parse(&ir.Source{Name: "r.trans", Text: []byte(source)}, syntax.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return rules.File.Rules[0]
}

func counterexample(t *testing.T, rule *syntax.Rule, options refute.Options) *refute.Counterexample {
	t.Helper()
	options.Features = gen.All
	result, err := refute.Rule(t.Context(), rule, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Counterexample
}

// Each rule is wrong only at a number that it does not name, so the search cannot refute it unaided.
func TestAModelLeadsToACounterexample(t *testing.T) {
	const loop = "rule r(n, h: node, i: var, lo, hi: expr, body: block)\n n: for i := lo to hi as h { body } => "
	for name, c := range map[string]struct {
		source string
		hint   proof.Hint
	}{
		"a bound": {
			loop + "for i := lo to hi { if hi * hi != 152399025 { body } }\n if steady(h, i, lo, hi) and lo == hi",
			proof.Hint{Values: map[string]int64{"lo": 12345, "hi": 12345}, Iterations: []map[string]int64{{"i": 12345}}},
		},
		"an iteration": {
			loop + "for i := lo to hi { if i * i != 152399025 { body } }\n if steady(h, i, lo, hi)",
			proof.Hint{Iterations: []map[string]int64{{"i": 12345}}},
		},
		"a distance": {
			loop + "for i := hi downto lo { body }\n if steady(h, i, lo, hi) and dead_after(h, i) and not dep(h: < within 700000 / 10000)",
			proof.Hint{Iterations: []map[string]int64{{"i": -30}, {"i": 41}}},
		},
		"a variable": {
			"rule r(n: node, x, y: var)\n n: x := y => x := y; if y * y == 152399025 { x := 0 }\n if type(y, int)",
			proof.Hint{Values: map[string]int64{"y": 12345}},
		},
		"a setting": {
			"rule r(n: node, x: var, k: const = 1)\n n: x := 0 => x := k * k / 7921 * (7921 / (k * k + 1 / (k * k + 1)))\n if type(k, int)",
			proof.Hint{Values: map[string]int64{"k": 89}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			rule := ruleOf(t, c.source)
			if found := counterexample(t, rule, refute.Options{Programs: 400}); found != nil {
				t.Fatalf("it needs no model:\n%s", text.Format(found.Before))
			}
			c.hint.Case = rule.Cases[0]
			if counterexample(t, rule, refute.Options{Programs: 400, Hint: &c.hint}) == nil {
				t.Error("the model is of no help")
			}
		})
	}
}

func TestCounterexamplesPrintAWrongValueAndLookLikeCode(t *testing.T) {
	odd := regexp.MustCompile(`\b\d+ [-+*<>] \d+\b|\b(if|while) (true|false)|[-+*] 0\b`)
	for _, source := range []string{
		"rule r(n: node, a, b: expr)\n in n: a - b => b - a",
		"rule r(n: node, x, y: var, a, b: expr)\n n: x := a + b; y := a + b => x := a + b; y := x",
		"rule r(n: node, c: expr, s: block)\n n: while c { s } => if c { s }",
		"rule r(n, h: node, i: var, lo, hi: expr, s: block)\n n: for i := lo to hi as h { s } => for i := hi downto lo { s }",
	} {
		rule := ruleOf(t, source)
		for seed := range uint64(5) {
			c := counterexample(t, rule, refute.Options{Seed: seed})
			if c == nil {
				t.Fatalf("not refuted:\n%s", source)
			}
			program, difference := string(text.Format(c.Before)), strings.Join(c.Difference.Lines(), "\n")
			if odd.MatchString(program) || strings.Count(difference, ": write ") != 2 {
				t.Errorf("%s\n%s%s", source, program, difference)
			}
		}
	}
}
