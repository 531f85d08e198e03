package endless

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"transcheck/internal/randprog"
	"transcheck/ir/interp"
)

// randomLoop returns a program of two loops over few variables, many of which end or fault after some thousand steps.
func randomLoop(rng *rand.Rand) string {
	pick := func(words ...string) string { return words[rng.IntN(len(words))] }
	variable := func() string { return pick("x", "y", "z", "x", "y", "a[0]", "a[1]") }
	operand := func() string { return pick(variable(), variable(), "int(u)", "1", "2", "-1", "700") }
	test := func() string { return variable() + pick(" < ", " <= ", " != ", " > ", " >= ") + operand() }
	simple := func() string {
		v := variable()
		return pick(v+" := "+v+" + 1", v+" := "+v+" - 1", v+" := "+operand(), "u := u + 1", "write "+operand(), "z := g(x)", "h(&y)",
			v+" := "+operand()+pick(" + ", " - ", " % ", " / ")+operand(), v+" := min("+operand()+", abs("+operand()+"))")
	}
	inner := pick(simple(), "if "+test()+" { "+simple()+" }", "while "+test()+" { "+simple()+" }", "if "+test()+" { return }")
	return fmt.Sprintf("func main() { var a: [2]int; var u: u8; x := %d; y := %d; z := 1\nwhile %s { %s; %s; %s } }\n"+
		"func g(n: int) -> int { if n == 900 { return 0 }; r := g(n + 1); return r }\nfunc h(p: *int) { *p := *p + 1 }",
		rng.IntN(2000)-1000, rng.IntN(2000)-1000, test(), simple(), inner, simple())
}

// What is shown from the first steps of a run must hold of a much longer one.
func TestClaimsHoldOfLongerRuns(t *testing.T) {
	const watched, longer = 200, 30_000
	rng := rand.New(rand.NewPCG(1, 0))
	var shown [2]int
	endsLate := 0
	for range 2000 {
		text := randomLoop(rng)
		prog := randprog.Parse(text)
		machine, in := interp.Compile(prog), &interp.Input{Func: prog.Funcs[0].Signature}
		events := func(steps int) (*interp.Result, int) {
			count := 0
			return machine.Run(t.Context(), in, interp.Options{Steps: steps, Event: func(interp.Event) bool { count++; return true }}), count
		}
		_, early := events(longer / 2)
		run, late := events(longer)
		if run.Status != interp.Limit && run.Steps > watched {
			endsLate++
		}
		isRefuted := [...]bool{
			NeverEnds:      run.Status == interp.OK,
			NeverGoesWrong: run.Status != interp.Limit || run.Bound == interp.OutOfSteps && late == early,
		}
		for claim, refuted := range isRefuted {
			why, _ := Show(t.Context(), Claim(claim), prog, machine, in, interp.Options{ObserveFrom: rng.IntN(watched / 2), Steps: watched})
			if why != "" && refuted {
				t.Fatalf("claim %d is false (%s), but %s:\n%s", claim, run.Status, why, text)
			}
			if why != "" {
				shown[claim]++
			}
		}
	}
	if min(shown[NeverEnds], shown[NeverGoesWrong], endsLate) < 50 {
		t.Errorf("the claims were shown %v times, and %d runs ended late", shown, endsLate)
	}
}
