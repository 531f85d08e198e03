package smt_test

import (
	"math/rand/v2"
	"testing"

	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/solver"
)

// polynomial returns a random term over some unknowns, and its value where they have those values.
func polynomial(rng *rand.Rand, terms *smt.Terms, p *smt.Polynomials, values []int64, depth int) (*smt.Term, int64) {
	if depth == 0 {
		at, plus := rng.IntN(len(values)), rng.Int64N(3)-1
		return terms.Add(terms.Fun(string(rune('a'+at)), smt.Int), terms.Int(plus)), values[at] + plus
	}
	x, a := polynomial(rng, terms, p, values, depth-1)
	y, b := polynomial(rng, terms, p, values, rng.IntN(depth))
	switch choice := rng.IntN(6); {
	case choice == 0:
		return terms.Sub(x, y), a - b
	case choice <= 2 || b == 0:
		return p.Mul(x, y), a * b
	case choice == 3:
		return p.Divide(ir.OpDiv, x, y), a / b
	case choice == 4:
		return p.Divide(ir.OpRem, x, y), a % b
	}
	return p.Divide(ir.OpFloorDiv, x, y), (a - (a%b+b)%b) / b
}

func TestPolynomialsAndTheirLemmasAgreeWithArithmetic(t *testing.T) {
	client, err := smt.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	rng := rand.New(rand.NewPCG(1, 0))
	for range 40 {
		terms := smt.NewTerms()
		p, values, given := smt.NewPolynomials(terms), make([]int64, 3), terms.True
		for i := range values {
			values[i] = rng.Int64N(11) - 5
			given = terms.And(given, terms.Eq(terms.Fun(string(rune('a'+i)), smt.Int), terms.Int(values[i])))
		}
		x, want := polynomial(rng, terms, p, values, 2)
		query := smt.Query{Formula: terms.And(given, p.Lemmas(x)), Values: []*smt.Term{x}, Precision: smt.Exact}
		if answer := client.Check(t.Context(), query); answer.Status != solver.Sat || int64(answer.Values[0].Bits) != want {
			t.Errorf("got %v, want %d, of\n%s", answer, want, query.Script(""))
		}
	}
}
