package arith_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir/linear"
	"transcheck/prove/internal/arith"
	"transcheck/solver"
)

func check(t *testing.T) func(*arith.Arithmetic, *smt.Term) solver.Status {
	t.Helper()
	client, err := smt.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return func(a *arith.Arithmetic, formula *smt.Term) solver.Status {
		return client.Check(t.Context(), smt.Query{Formula: a.WithLemmas(formula), Precision: smt.Abstract}).Status
	}
}

// A number is a term and the value that it has.
type number struct {
	term  *smt.Term
	value int64
}

func combine(a *arith.Arithmetic, rng *rand.Rand, x, y number) number {
	switch op := rng.IntN(7); {
	case op == 0 && y.value > 0:
		return number{a.FloorDiv(x.term, y.term), linear.FloorDiv(x.value, y.value)}
	case op == 0 && y.value < 0:
		return number{a.FloorDiv(x.term, y.term), linear.FloorDiv(-x.value, -y.value)}
	case op == 1 && y.value != 0:
		return number{a.Div(x.term, y.term), x.value / y.value}
	case op == 2:
		return number{a.Ite(a.Le(x.term, y.term), x.term, y.term), min(x.value, y.value)}
	case op <= 4:
		return number{a.Mul(x.term, y.term), x.value * y.value}
	case op == 5:
		return number{a.Sub(x.term, y.term), x.value - y.value}
	}
	return number{a.Add(x.term, y.term), x.value + y.value}
}

func TestWhatIsTrueOfSomeIntegersIsSatisfiable(t *testing.T) {
	status := check(t)
	for seed := range uint64(150) {
		a, rng := arith.New(smt.NewTerms()), rand.New(rand.NewPCG(seed, 0))
		steps := []number{{a.Step("s"), []int64{1, -1, 2, -2, 3, -5}[rng.IntN(6)]}, {a.Unknown("size"), rng.Int64N(7) - 2}}
		steps = append(steps, number{a.Mul(steps[0].term, steps[1].term), steps[0].value * steps[1].value})
		truths := []*smt.Term{a.Eq(steps[0].term, a.Int(steps[0].value)), a.Eq(steps[1].term, a.Int(steps[1].value))}
		numbers := []number{{a.Int(1), 1}, {a.Int(-3), -3}}
		for k := range 3 {
			made := number{a.Unknown(fmt.Sprint("x", k)), rng.Int64N(19) - 9}
			numbers, truths = append(numbers, made), append(truths, a.Eq(made.term, a.Int(made.value)))
		}
		pick := func(list []number) number { return list[rng.IntN(len(list))] }
		for range 2 {
			x, y, step := combine(a, rng, pick(numbers), pick(steps)), pick(numbers), pick(steps)
			z := combine(a, rng, x, y)
			numbers = append(numbers, z)
			truths = append(truths, a.Eq(z.term, a.Int(z.value)),
				a.Terms.Eq(a.Le(x.term, y.term), a.Bool(x.value <= y.value)),
				a.Terms.Eq(a.Eq(z.term, y.term), a.Bool(z.value == y.value)))
			if step.value != 0 {
				truths = append(truths, a.Terms.Eq(a.NotPast(z.term, y.term, step.term), a.Bool((y.value-z.value)*step.value >= 0)))
			}
		}
		if status(a, a.And(truths...)) != solver.Sat {
			t.Fatalf("with seed %d the solver finds no model", seed)
		}
	}
}

func TestFactsOfEveryStepAndSizeAreShown(t *testing.T) {
	status, a := check(t), arith.New(smt.NewTerms())
	s, size, zero := a.Step("s"), a.Unknown("size"), a.Int(0)
	lo, hi, p, q := a.Unknown("lo"), a.Unknown("hi"), a.Unknown("p"), a.Unknown("q")
	last := func(step *smt.Term) *smt.Term { return a.Add(lo, a.Mul(step, a.FloorDiv(a.Sub(hi, lo), step))) }
	strip := a.Mul(size, s)
	for name, c := range map[string]struct {
		claim *smt.Term
		holds bool
	}{
		"the last value is in range":  {a.NotPast(last(s), hi, s), true},
		"the next is not":             {a.NotPast(a.Add(last(s), s), hi, s), false},
		"the last strip is the last":  {a.Not(a.NotPast(a.Add(last(strip), strip), hi, s)), true},
		"a step has a sign":           {a.Le(last(s), hi), false},
		"strips do not meet":          {a.Implies(a.Eq(a.Mul(strip, p), a.Mul(strip, q)), a.Eq(p, q)), true},
		"a function of equal numbers": {a.Implies(a.Eq(p, q), a.Eq(a.Apply("f", a.Mul(s, p)), a.Apply("f", a.Mul(s, q)))), true},
	} {
		if got := status(a, a.And(a.Lt(zero, size), a.Not(c.claim))) == solver.Unsat; got != c.holds {
			t.Errorf("%s: shown is %v", name, got)
		}
	}
}
