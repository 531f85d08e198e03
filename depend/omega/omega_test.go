package omega_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"transcheck/depend/omega"
	"transcheck/internal/testenv"
)

func Example() {
	// 3x + 5y = 22, with x and y at least 1.
	set := omega.Set{Zero: []omega.Row{{-22, 3, 5}}, NonNeg: []omega.Row{{-1, 1}, {-1, 0, 1}}}
	solver := omega.Solver{Steps: 10_000}
	point, verdict := solver.Solve(2, set)
	fmt.Println(verdict, point[1:])

	// Pugh's example has real solutions and no integer one.
	_, verdict = solver.Solve(2, omega.Set{NonNeg: []omega.Row{{-27, 11, 13}, {45, -11, -13}, {10, 7, -9}, {4, -7, 9}}})
	fmt.Println(verdict)
	// Output:
	// found [4 2]
	// empty
}

func randomSet(rng *rand.Rand, vars int, size int64, choices int) (set omega.Set) {
	row := func() omega.Row {
		r := omega.Row{rng.Int64N(4*size+1) - size}
		for range vars {
			r = append(r, (rng.Int64N(2*size+1)-size)*min(rng.Int64N(3), 1))
		}
		return r
	}
	for range rng.IntN(vars+1) / 2 {
		set.Zero = append(set.Zero, row())
	}
	for range 1 + rng.IntN(vars+1) {
		r := row()
		if set.NonNeg = append(set.NonNeg, r); rng.IntN(2) == 0 { // a thin slab, in which the shadows differ
			set.NonNeg = append(set.NonNeg, r.Scaled(-1, rng.Int64N(size)))
		}
	}
	for range rng.IntN(choices + 1) {
		set.Choices = append(set.Choices, omega.Choice{randomSet(rng, vars, size, choices-1), randomSet(rng, vars, size, 0)})
	}
	return set
}

func unit(k int) omega.Row { return append(make(omega.Row, k), 1) }

// smallest tries each point in a box, in the order that Shrink prefers.
func smallest(set omega.Set, vars int, chosen omega.Point) omega.Point {
	if len(chosen) > vars {
		if set.Contains(chosen) {
			return chosen
		}
		return nil
	}
	for _, value := range []int64{0, 1, 2, 3, 4, -1, -2, -3, -4} {
		if p := smallest(set, vars, append(chosen, value)); p != nil {
			return p
		}
	}
	return nil
}

func TestSolveAndShrinkAgreeWithEnumeration(t *testing.T) {
	rng, counts := rand.New(rand.NewPCG(1, 1)), map[omega.Verdict]int{}
	for range 3000 {
		vars := 1 + rng.IntN(4)
		set := randomSet(rng, vars, 2+rng.Int64N(9), 1)
		var forms []omega.Row
		for k := 1; k <= vars; k++ {
			forms, set.NonNeg = append(forms, unit(k)), append(set.NonNeg, unit(k).Scaled(1, 4), unit(k).Scaled(-1, 4))
		}
		solver := omega.Solver{Steps: 1e9}
		got, verdict := solver.Solve(vars, set)
		if counts[verdict]++; verdict == omega.Found {
			if !set.Contains(got) {
				t.Fatalf("%v is not in %v", got, set)
			}
			got = solver.Shrink(set, got, forms)
		}
		if want := smallest(set, vars, omega.Point{1}); !slices.Equal(got, want) || verdict == omega.Unknown {
			t.Fatalf("%v: %v %v, want %v", set, verdict, got, want)
		}
	}
	if counts[omega.Found] < 600 || counts[omega.Empty] < 600 {
		t.Errorf("the cases are lopsided: %v", counts)
	}
}

func smtOf(set omega.Set) string {
	number := func(c int64) string {
		if c < 0 {
			return fmt.Sprintf("(- %d)", -c)
		}
		return fmt.Sprint(c)
	}
	text := "(and true"
	for relation, rows := range [][]omega.Row{set.Zero, set.NonNeg} {
		for _, r := range rows {
			text += " (" + []string{"=", "<="}[relation] + " 0 (+ " + number(r[0])
			for k, c := range r[1:] {
				text += fmt.Sprintf(" (* %s x%d)", number(c), k)
			}
			text += "))"
		}
	}
	for _, choice := range set.Choices {
		text += " (or " + smtOf(choice[0]) + " " + smtOf(choice[1]) + ")"
	}
	return text + ")"
}

func TestSolveAgreesWithZ3OnUnboundedSets(t *testing.T) {
	const vars, cases = 5, 200
	rng := rand.New(rand.NewPCG(2, 2))
	var script strings.Builder
	for k := range vars {
		fmt.Fprintf(&script, "(declare-const x%d Int)", k)
	}
	var empty []omega.Set
	for len(empty) < cases {
		set, solver := randomSet(rng, 2+rng.IntN(vars-1), 2+rng.Int64N(12), 1), omega.Solver{Steps: 1e7}
		switch p, verdict := solver.Solve(vars, set); {
		case verdict == omega.Empty:
			empty = append(empty, set)
			fmt.Fprintf(&script, "(push)(assert %s)(set-option :rlimit 100000)(check-sat)(set-option :rlimit 0)(pop)\n", smtOf(set))
		case verdict == omega.Found && !set.Contains(p): // a point is its own proof
			t.Fatalf("%v is not in %v", p, set)
		}
	}
	z3 := exec.CommandContext(t.Context(), testenv.Tool(t, "z3"), "-in")
	z3.Stdin = strings.NewReader(script.String())
	out, err := z3.Output()
	answers := strings.Fields(string(out))
	if err != nil || len(answers) != cases {
		t.Fatalf("z3: %v\n%s", err, out)
	}
	if at := slices.Index(answers, "sat"); at >= 0 {
		t.Errorf("z3 has a point of %v", empty[at])
	}
	if undecided := strings.Count(string(out), "unknown"); undecided > cases/10 {
		t.Errorf("z3 left %d undecided", undecided)
	}
}

// Each set is made to hold the origin or a point beside it, so Empty would be a wrong answer.
func TestHugeCoefficientsGiveNoWrongVerdict(t *testing.T) {
	rng, undecided := rand.New(rand.NewPCG(3, 3)), 0
	for range 3000 {
		planted := omega.Point{1, rng.Int64N(3) - 1, rng.Int64N(3) - 1, rng.Int64N(3) - 1}
		set := randomSet(rng, 3, 1<<(20+rng.IntN(41)), 0)
		for _, r := range slices.Concat(set.Zero, set.NonNeg) {
			r[0] = -(r[1]*planted[1] + r[2]*planted[2] + r[3]*planted[3])
		}
		solver := omega.Solver{Steps: 1e5}
		switch p, verdict := solver.Solve(3, set); verdict {
		case omega.Empty:
			t.Fatalf("%v holds %v", set, planted)
		case omega.Unknown:
			undecided++
		default:
			for k, r := range slices.Concat(set.Zero, set.NonNeg) {
				sum := new(big.Int)
				for j, c := range r {
					sum.Add(sum, new(big.Int).Mul(big.NewInt(c), big.NewInt(p[j])))
				}
				if sum.Sign() < 0 || sum.Sign() > 0 && k < len(set.Zero) {
					t.Fatalf("%v is not in %v", p, set)
				}
			}
		}
	}
	if undecided == 0 {
		t.Error("nothing overflowed")
	}
}

func TestASpentBudgetIsUnknown(t *testing.T) {
	solver := omega.Solver{Steps: 3}
	if _, verdict := solver.Solve(2, omega.Set{NonNeg: []omega.Row{{-1, 1, -1}, {-1, -1, 1}}}); verdict != omega.Unknown {
		t.Errorf("the verdict is %v", verdict)
	}
}
