package gen_test

import (
	"fmt"
	"strings"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/trans"
)

func ExampleShrink() {
	prog := randprog.Parse(`func main(n: int, m: int, a: [9]int) {
		for i := 0 to m { write i }
		if n > 3 { a[2] := m + 7 / (n - 1) }
	}`)
	divides := func(p *ir.Program) bool { return gen.Used(p)&gen.Division != 0 }
	fmt.Printf("%s", text.Format(gen.Shrink(prog, 1000, divides)))
	// Output:
	// func main(x: int) {
	//   write 1 / x
	// }
}

func programs(g *gen.Generator, count int) []string {
	var texts []string
	for i := range count {
		sketch := g.Next()
		if texts = append(texts, string(text.Format(sketch.Program))); i%3 == 0 {
			g.Keep(sketch)
		}
	}
	return texts
}

func TestTheSeedDecides(t *testing.T) {
	text := func(seed uint64) string { return strings.Join(programs(gen.New(seed, gen.All), 200), "") }
	if first := text(1); first != text(1) || first == text(2) {
		t.Error("programs should depend on the seed, and on nothing else")
	}
}

func TestOnlyAndAllTheAllowedFeaturesOccur(t *testing.T) {
	rules, err := trans.Library().Check()
	if err != nil {
		t.Fatal(err)
	}
	var aims []*gen.Aim
	for _, rule := range rules.Rules {
		aims = append(aims, gen.AtRule(rule)...)
	}
	for _, allowed := range []gen.Features{0, gen.Loops, gen.Arrays | gen.Calls, gen.Pointers | gen.Heap, gen.Floats, gen.All} {
		var used gen.Features
		for _, text := range programs(gen.New(1, allowed, aims...), 1000) {
			used |= gen.Used(randprog.Parse(text))
		}
		if used != allowed {
			t.Errorf("allowed %q, and got %q", allowed, used)
		}
	}
}

func TestParseFeatures(t *testing.T) {
	if got, err := gen.ParseFeatures(strings.Split(gen.All.String(), ", ")); got != gen.All || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := gen.ParseFeatures([]string{"loop"}); err == nil || !strings.Contains(err.Error(), "there are loops, arrays") {
		t.Errorf("got %v", err)
	}
}

func TestAFormulaHoldsInSomeOfItsPrograms(t *testing.T) {
	query, err := trans.ParseQuery("stmt(*p := x * x) followed by not may_def(x)", "p, x: var", nil)
	if err != nil {
		t.Fatal(err)
	}
	g, holds := gen.New(1, gen.All, gen.AtFormula(query.Formula)), 0
	for range 200 {
		result, err := query.Check(t.Context(), g.Next().Program, trans.Options{})
		if err != nil {
			t.Fatal(err)
		}
		holds += min(result.Count, 1)
	}
	if holds < 50 || holds > 180 {
		t.Errorf("it holds in %d of 200", holds)
	}
}

func TestShrinkKeepsWhatHoldsWithinItsTries(t *testing.T) {
	g := gen.New(3, gen.All)
	for round := range 150 {
		prog, asked, tries := g.Next().Program, 0, 10+round
		used := gen.Used(prog)
		small := gen.Shrink(prog, tries, func(p *ir.Program) bool { asked++; return gen.Used(p) == used })
		if gen.Used(small) != used || asked > tries || gen.Size(small) > gen.Size(prog) {
			t.Fatalf("after %d tries,\n%sbecame\n%s", asked, text.Format(prog), text.Format(small))
		}
	}
}
