package std_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
)

var loopRules = []string{
	"reverse", "interchange", "fuse", "distribute", "skew", "strip_mine", "tile",
	"unroll", "unroll_jam", "peel", "unswitch", "normalize",
}

// A loopLab applies the loop rules, with no verification of its own.
type loopLab struct {
	testing.TB
	rules map[string]*trans.Rules
}

func newLoopLab(t testing.TB) loopLab {
	lab := loopLab{t, map[string]*trans.Rules{}}
	for _, name := range loopRules {
		lab.rules[name] = load(t, name)
	}
	return lab
}

// apply returns nil if the rule refuses.
func (lab loopLab) apply(rule string, prog *ir.Program, line, size int) *ir.Program {
	lab.Helper()
	options := trans.Options{At: line, Explain: 1, Step: func(match trans.Match, _ *ir.Program) {
		if err := match.Func.Verify(); err != nil {
			lab.Fatalf("after %s: %v\n%s", rule, err, text.Format(prog))
		}
	}}
	switch rule {
	case "strip_mine", "tile", "unroll", "unroll_jam":
		options.Set = map[string]string{"size": fmt.Sprint(size)}
	case "skew":
		options.Set = map[string]string{"factor": fmt.Sprint(2*size - 5)}
	}
	result, err := lab.rules[rule].Apply(lab.Context(), prog, options)
	if err != nil {
		lab.Fatalf("%s at line %d: %v\n%s", rule, line, err, text.Format(prog))
	}
	if result.Count == 0 {
		return nil
	}
	return result.Program
}

// check compares a result, as it prints, with its source, and returns it read anew.
func (lab loopLab) check(what string, before, after *ir.Program) *ir.Program {
	lab.Helper()
	source := text.Format(after)
	jumps := regexp.MustCompile("goto|continue|break|return 7")
	if bytes.Contains(source, []byte("goto")) && !jumps.Match(text.Format(before)) {
		lab.Fatalf("%s prints with jumps:\n%s\n%s", what, text.Format(before), source)
	}
	after = randprog.Parse(string(source))
	result, err := equiv.Test(lab.Context(), before, after, equiv.Options{})
	if err != nil {
		lab.Fatal(err)
	}
	if result.Verdict == equiv.Different {
		lab.Fatalf("%s is wrong:\n%s\n%s\n%s", what, text.Format(before), source, strings.Join(result.Lines(), "\n"))
	}
	return after
}

// A loop's line says what each rule must do there: `# want: reverse yes, tile no, peel may`.
func TestLoopVerdicts(t *testing.T) {
	lab, verdicts := newLoopLab(t), regexp.MustCompile(`(\w+) (yes|no|may)\b`)
	for _, folder := range []string{"loops", "schedule"} {
		paths, _ := filepath.Glob("../../testdata/" + folder + "/*.ir")
		if len(paths) == 0 {
			t.Fatal("no cases in", folder)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			prog := randprog.Parse(string(text))
			for i, line := range strings.Split(string(text), "\n") {
				_, wants, _ := strings.Cut(line, "# want:")
				for _, want := range verdicts.FindAllStringSubmatch(wants, -1) {
					what := fmt.Sprintf("%s:%d: %s", path, i+1, want[1])
					after := lab.apply(want[1], prog, i+1, 2)
					if after != nil {
						lab.check(what, prog, after)
					}
					if after == nil && want[2] == "yes" || after != nil && want[2] == "no" {
						t.Errorf("%s: want %s", what, want[2])
					}
				}
			}
		}
	}
}

func TestRandomSchedulesAreCorrect(t *testing.T) {
	lab, fired := newLoopLab(t), map[string]int{}
	for seed := range 150 * *rounds {
		rng := rand.New(rand.NewPCG(seed, 6))
		prog := randprog.Parse(randomNests(seed))
		for try := 0; try < 16 && len(prog.Funcs[0].Nodes) < 100; try++ {
			rule, line := loopRules[rng.IntN(len(loopRules))], 0
			if try < 4 { // these find the fewest places once the others have run
				rule = []string{"fuse", "unswitch", "distribute", "interchange", "tile", "unroll_jam"}[rng.IntN(6)]
			} else {
				nodes := prog.Funcs[0].Nodes
				line = int(nodes[rng.IntN(len(nodes))].Line)
			}
			if after := lab.apply(rule, prog, line, 2+rng.IntN(2)); after != nil {
				prog = lab.check(fmt.Sprintf("seed %d: %s at line %d", seed, rule, line), prog, after)
				fired[rule]++
			}
		}
	}
	for _, rule := range loopRules {
		if fired[rule] < 5 {
			t.Errorf("%s fired only %d times", rule, fired[rule])
		}
	}
	t.Log(fired)
}

// Within one run the rules must see each other's results just as they do in a file.
func TestStrategiesOfLoopRulesAreCorrect(t *testing.T) {
	lab := newLoopLab(t)
	for seed := range 60 * *rounds {
		rng, text := rand.New(rand.NewPCG(seed, 7)), "strategy main = repeat fuse"
		for range 3 {
			text += " then " + []string{"", "", "all ", "once "}[rng.IntN(4)] + loopRules[rng.IntN(len(loopRules))]
		}
		prog := randprog.Parse(randomNests(seed))
		lab.rules["main"] = parseRules(t, text)
		if after := lab.apply("main", prog, 0, 0); after != nil {
			lab.check(fmt.Sprintf("seed %d: %s", seed, text), prog, after)
		}
	}
}

func TestSkewingMakesGaussSeidelTileable(t *testing.T) {
	lab := newLoopLab(t)
	prog := randprog.Parse(`func sweep(n: int, steps: int, u: [n + 2]float) {
  for t := 1 to steps {
    for i := 1 to n {
      u[i] := (u[i - 1] + u[i] + u[i + 1]) / 3.0
    }
  }
}`)
	for _, rule := range []string{"interchange", "tile"} {
		if lab.apply(rule, prog, 2, 3) != nil {
			t.Fatalf("%s applies before skewing", rule)
		}
	}
	for _, rule := range []string{"skew", "interchange", "tile"} {
		after := lab.apply(rule, prog, 2, 3)
		if after == nil {
			t.Fatalf("%s refuses\n%s", rule, text.Format(prog))
		}
		prog = lab.check(rule, prog, after)
	}
}

func BenchmarkLoopRules(b *testing.B) {
	text := "func kernel(n: int, on: bool, a: [n + 40][n + 2]float, b: [n + 40][n + 2]float) {\n"
	for k := range 12 {
		text += fmt.Sprintf("for i := 1 to n {\nfor j := 1 to n {\na[i + %d][j] := a[i][j - 1] + b[i][j]\n"+
			"if on {\nb[i][j] := b[i][j] * 0.5\n}\n}\n}\n", k)
	}
	prog, lab := randprog.Parse(text+"}\n"), newLoopLab(b)
	for _, rule := range loopRules {
		b.Run(rule, func(b *testing.B) {
			for b.Loop() {
				result, err := lab.rules[rule].Apply(b.Context(), prog, trans.Options{Explain: 5})
				if err == nil {
					_, err = equiv.Test(b.Context(), prog, result.Program, equiv.Options{})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The time for each nest should not grow with their number.
func BenchmarkManyNests(b *testing.B) {
	lab := newLoopLab(b)
	for _, rule := range loopRules {
		for _, size := range []int{6_000, 24_000} {
			b.Run(fmt.Sprint(rule, "/", size), func(b *testing.B) {
				prog := randprog.Parse(randprog.Nests(size, 1))
				for b.Loop() {
					if _, err := lab.rules[rule].Apply(b.Context(), prog, trans.Options{}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
