package refute_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir/text"
	"transcheck/prove"
	"transcheck/prove/gen"
	"transcheck/prove/proof"
	"transcheck/prove/refute"
	"transcheck/solver"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

func ExampleSlips() {
	rules, _ := trans.Load("../../examples/reverse.trans")
	for _, slip := range refute.Slips(rules.File.Rules[0], 0) {
		fmt.Println(slip.What)
	}
	// Output:
	// without `counted(init, test, next, i)`
	// without `invariant(test, lo)`
	// without `invariant(test, hi)`
	// without `not dep(test: <)`
	// without `not EX.else live(i) @ test`
	// with A and E swapped in `EX.else live(i)`
	// with `dep(test: >)` for `dep(test: <)`
	// with `dep(test: < within 2)` for `dep(test: <)`
	// with `i <= lo` for `i >= lo`
	// with `i > lo` for `i >= lo`
	// with `i + 1` for `i - 1`
}

// soundRules returns the standard rules, the README's reversal, and the sound rules over blocks of the test data.
func soundRules(t *testing.T) map[string]*syntax.Rule {
	library, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	rules := map[string]*syntax.Rule{}
	for _, rule := range library.Rules {
		rules[rule.Name] = rule
	}
	paths, _ := filepath.Glob("../../testdata/rules/*.trans")
	for _, path := range append(paths, "../../examples/reverse.trans") {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		loaded, err := trans.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.Contains(string(source), "# want: refuted") {
			rules[filepath.Base(path)] = loaded.File.Rules[0]
		}
	}
	return rules
}

var (
	thorough = flag.Bool("thorough", false, "try every mutant, and search long: it takes many minutes")
	seed     = flag.Uint64("seed", 1, "of the sample of mutants")
)

// sample returns a few of a rule's slips, one from each part of the list, or with -thorough all.
func sample(slips []refute.Slip, rule string) (few []refute.Slip) {
	const size = 3
	if *thorough || len(slips) <= size {
		return slips
	}
	rng := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(rule)))))
	for part := range size {
		first, end := part*len(slips)/size, (part+1)*len(slips)/size
		few = append(few, slips[first+rng.IntN(end-first)])
	}
	return few
}

// The provers are asked on their own here, since `prove` would let a counterexample hide a wrong proof.
func TestNoMutantIsProvedAndRefuted(t *testing.T) {
	z3 := solver.Program(testenv.Tool(t, "z3"))
	depth, programs := 1, 200
	if *thorough {
		depth, programs = 3, 2000
	}
	var provedInAll, attempted atomic.Int32
	t.Cleanup(func() { // few of one rule's mutants are sound, but of many some are
		if attempted.Load() >= 100 && provedInAll.Load() < 5 {
			t.Errorf("only %d mutants were proved, and so searched", provedInAll.Load())
		}
	})
	for name, rule := range soundRules(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			session, err := proof.Open(z3)
			if err != nil {
				t.Fatal(err)
			}
			defer session.Close()
			session.Hasty = true
			slips, proved := sample(refute.Slips(rule, depth), name), 0
			for _, slip := range slips {
				if prove.Attempt(t.Context(), session, slip.Rule, false).Err != nil {
					continue
				}
				proved++
				result, err := refute.Rule(t.Context(), slip.Rule, refute.Options{Seed: 1, Features: gen.All, Programs: programs})
				if err != nil {
					t.Fatal(err)
				}
				if c := result.Counterexample; c != nil {
					t.Errorf("case %d %s is proved, but with %v it turns\n%sinto\n%s%s\n%s", slip.Case+1, slip.What, c.Set,
						text.Format(c.Before), text.Format(c.After), c.Difference.Input, strings.Join(c.Difference.Lines(), "\n"))
				}
			}
			attempted.Add(int32(len(slips)))
			provedInAll.Add(int32(proved))
			t.Logf("%d of %d mutants are proved", proved, len(slips))
		})
	}
}
