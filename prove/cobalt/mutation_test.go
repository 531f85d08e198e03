package cobalt_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/gen"
	"transcheck/prove/internal/cases"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

var (
	mutants = flag.Int("mutants", 150, "how many mutants of proved rules to try")
	seed    = flag.Uint64("seed", 1, "of the mutants")
)

// alike lists the words and phrases that may stand for one another.
var alike = [][]string{
	{"x", "y", "z", "e", "c", "p", "a", "b", "i"},
	{"def", "may_def", "use", "trans", "computes", "takes_address", "safe", "live"},
	{"call", "loads", "stores", "entry", "exit", "true", "false"},
	{"and", "or", "implies"}, {"not ", ""}, {"followed by", "preceded by"},
	{"AX", "EX", "AY", "EY", "AG", "AF", "AH", "AO", "EF", "EO", "EG", "EH"}, {"A[", "E["}, {"U", "W", "S"},
	{"+", "-", "*", "/", "%"}, {"==", "!=", "<", "<=", ">", ">="}, {"&&", "||"},
	{"0", "1", "2", "0.0", "1.0", "2.0"}, {"int", "float", "bool", "u8", "i8"}, {"var", "expr", "const"},
	{"then", "else", "seq"}, {"exists", "forall"}, {"_", "x", "e"},
}

func provedRules(t *testing.T) []string {
	var rules []string
	for _, c := range cases.Read(t, "../..") {
		if c.Want[0] == "proved" {
			rules = append(rules, regexp.MustCompile(`(?m)^#.*\n|^ *witness.*`).ReplaceAllString(c.Text, ""))
		}
	}
	return rules
}

var word = regexp.MustCompile(`not |\w+ by|[AE]\[|[\w.]+|[=!<>]=|&&|\|\||.|\n`)

func mutate(rng *rand.Rand, text string) string {
	words := word.FindAllString(text, -1)
	for changes := 1 + rng.IntN(3); changes > 0; {
		at, group := rng.IntN(len(words)), alike[rng.IntN(len(alike))]
		if slices.Contains(group, words[at]) {
			words[at], changes = group[rng.IntN(len(group))], changes-1
		}
	}
	return strings.Join(words, "")
}

func TestNoProvedMutantGoesWrong(t *testing.T) {
	prover, err := proof.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer prover.Close()
	rules, rng := provedRules(t), rand.New(rand.NewPCG(*seed, 0))
	prover.Hasty, prover.Budget = true, proof.DefaultBudget/20
	proved, seen := 0, map[string]bool{}
	for tried := 0; tried < *mutants; {
		source := mutate(rng, rules[rng.IntN(len(rules))])
		loaded, err := trans.Parse(&ir.Source{Name: "mutant.trans", Text: []byte(source)}, syntax.Options{})
		if err != nil || seen[source] || slices.Contains(rules, source) {
			continue
		}
		tried, seen[source] = tried+1, true
		rule, atOnce := loaded.File.Rules[0], tried%2 == 0
		if prove.Attempt(t.Context(), prover, rule, atOnce).Err != nil {
			continue
		}
		options := refute.Options{Seed: *seed, Features: gen.All, Programs: 400, AtOnce: atOnce}
		result, err := refute.Rule(t.Context(), rule, options)
		if err != nil {
			t.Fatal(err)
		}
		if c := result.Counterexample; c != nil {
			t.Errorf("proved:\n%s\nbut it breaks\n%s%s", source, text.Format(c.Before), c.Difference.Input)
		}
		proved += min(result.Checked, 1)
	}
	if t.Logf("%d mutants were proved and fired", proved); proved < *mutants/20 {
		t.Error("that is too few to show anything")
	}
}
