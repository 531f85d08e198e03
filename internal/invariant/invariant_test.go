package invariant_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"transcheck/internal/invariant"
)

func ExampleHull() {
	hull := invariant.HullOf([]int64{0, 0, 1, 1})
	for _, point := range [][]int64{{1, 0, 3, 3}, {5, 2, 11, 13}} {
		hull = hull.Join(point)
	}
	for _, f := range hull.Forms() {
		fmt.Println(invariant.Equation(f, func(c invariant.Coordinate) string { return "wxyz"[c : c+1] }))
	}
	// Output:
	// y == 2 * w + 1
	// z == x + 2 * w + 1
}

func TestAHullHoldsAtEachOfItsPoints(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		points := make([][]int64, 1+rng.IntN(5))
		for i := range points {
			points[i] = []int64{rng.Int64N(9) - 4, rng.Int64N(9) - 4, rng.Int64N(3), rng.Int64N(2), rng.Int64N(99)}
		}
		hull := invariant.HullOf(points[0])
		for _, point := range points[1:] {
			hull = hull.Join(point)
		}
		forms := invariant.Shortened(hull.Forms())
		if len(forms) <= 5-len(points) {
			t.Errorf("%v: only %v", points, forms)
		}
		for _, f := range forms {
			for _, point := range points {
				sum := f.Const
				for _, term := range f.Terms {
					sum += term.Coef * point[term.Atom]
				}
				if sum != 0 {
					t.Errorf("%v fails at %v", f, point)
				}
			}
		}
	}
}

func TestTheSolverCannotRaiseABoundForEver(t *testing.T) {
	var bound invariant.Bound
	for value, want := range []bool{true, true, false} {
		changed := bound.Join(int64(value), true)
		if most, exists := bound.Most(); !changed || exists != want || exists && most != int64(value) {
			t.Errorf("after %d: %d, %v", value, most, exists)
		}
	}
}
