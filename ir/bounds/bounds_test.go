package bounds_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

var i, j, n = ir.NewVar("i", ir.IntType, 0), ir.NewVar("j", ir.IntType, 1), ir.NewVar("n", ir.IntType, 2)

func parse(source string) (e *ir.Expr) {
	p := text.NewParser(&ir.Source{Text: []byte(source)})
	p.Resolve = func(name text.Token) *ir.Var { return map[string]*ir.Var{"i": i, "j": j, "n": n}[name.Text] }
	if err := p.Try(func() { p.Next(); e = p.Expr() }); err != nil {
		panic(err)
	}
	e, err := ir.CheckExpr(e)
	if err != nil {
		panic(err)
	}
	return e
}

// valueOf evaluates e with the interpreter's arithmetic, for the values of i, j and n.
func valueOf(e *ir.Expr, values [3]int64) int64 {
	var fill func(*ir.Expr) *ir.Expr
	fill = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpVar {
			return ir.IntConst(values[e.Var.ID])
		}
		return e.MapArgs(fill)
	}
	value, _ := interp.Fold(fill(e))
	return value.Int()
}

func ExampleSwap() {
	outer, inner, _ := bounds.Swap(
		bounds.Range{Index: i, First: parse("0"), Last: parse("n - 1"), Step: 1},
		bounds.Range{Index: j, First: parse("i + 1"), Last: parse("i + n"), Step: 1})
	fmt.Println("j from", outer.First, "to", outer.Last)
	fmt.Println("i from", inner.First, "to", inner.Last)
	// Output:
	// j from 1 to 2 * n - 1
	// i from max(0, j - n) to min(n - 1, j - 1)
}

func TestSimplify(t *testing.T) {
	facts := bounds.Facts{}.With(parse("max(0, j)"), i.Ref)
	for text, want := range map[string]string{
		"0 + 1 * floordiv(n - 1 - 0, 1)":        "n - 1",
		"n + -1 * floordiv(2 - n, -1)":          "2",
		"0 - i + 4":                             "4 - i",
		"floordiv(4 * n + 2 * i + 1, 4)":        "n + floordiv(i, 2)",
		"(2 * n + 4) / -4":                      "(-n - 2) / 2",
		"1 - max(j, n)":                         "min(1 - j, 1 - n)",
		"max(i, max(j - 1, -2))":                "i",
		"min(n, min(j, n + 1))":                 "min(n, j)",
		"-3 * i <= -3 * n":                      "i >= n",
		"n + 1 > n":                             "true",
		"4611686018427387904 * (2 * n) + 0":     "4611686018427387904 * (2 * n) + 0",
		"-9223372036854775807 - 1 + 0 * n + 0":  "-9223372036854775807 - 1 + 0 * n + 0",
		"floordiv(n, -9223372036854775808) + 0": "floordiv(n, -9223372036854775808)",
	} {
		if got := facts.Simplify(parse(text)).String(); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func randomExpr(rng *rand.Rand, depth int, leaves ...string) string {
	if depth == 0 {
		return append(leaves, fmt.Sprint(rng.IntN(7)-3))[rng.IntN(len(leaves)+1)]
	}
	forms := []string{
		"(%[1]s + %[2]s)", "(%[1]s - %[2]s)", "min(%[1]s, %[2]s)", "max(%[1]s, %[2]s)", "(%[3]d * %[1]s)",
		"floordiv(%[1]s, %[3]d)", "(%[1]s + %[3]d)", "(%[1]s / %[3]d)", "(%[1]s * %[2]s)",
	}
	return fmt.Sprintf(forms[rng.IntN(len(forms))],
		randomExpr(rng, rng.IntN(depth), leaves...), randomExpr(rng, depth-1, leaves...), []int{2, 3, 4, -1, -2}[rng.IntN(5)])
}

func TestSimplifyKeepsValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 4000 {
		text := randomExpr(rng, 4, "i", "j", "n")
		low, high := parse(randomExpr(rng, 2, "j", "n")), parse(randomExpr(rng, 1, "i", "j"))
		if rng.IntN(4) == 0 {
			text += []string{" < ", " >= ", " == ", " != "}[rng.IntN(4)] + randomExpr(rng, 1, "i", "j")
		}
		e := parse(text)
		simple := bounds.Facts{}.With(low, high).Simplify(e)
		for range 8 {
			at := [3]int64{rng.Int64N(13) - 6, rng.Int64N(13) - 6, rng.Int64N(13) - 6}
			if valueOf(low, at) <= valueOf(high, at) && valueOf(e, at) != valueOf(simple, at) {
				t.Fatalf("given %s <= %s, %s is not %s at %v", low, high, e, simple, at)
			}
		}
	}
}

func points(outer, inner bounds.Range, size int64) (list [][3]int64) {
	at := [3]int64{2: size}
	each := func(r bounds.Range, body func()) {
		x := &at[r.Index.ID]
		for *x = valueOf(r.First, at); (valueOf(r.Last, at)-*x)*r.Step >= 0; *x += r.Step {
			body()
		}
	}
	each(outer, func() { each(inner, func() { list = append(list, at) }) })
	return list
}

func TestSwapVisitsTheSamePoints(t *testing.T) {
	rng, swapped := rand.New(rand.NewPCG(3, 4)), 0
	random := func(index *ir.Var, leaves ...string) bounds.Range {
		return bounds.Range{
			Index: index, Step: []int64{1, 1, 1, -1, -1, 2, -2, 3}[rng.IntN(8)],
			First: parse(randomExpr(rng, rng.IntN(3), leaves...)), Last: parse(randomExpr(rng, rng.IntN(3), leaves...)),
		}
	}
	for range 3000 {
		outer, inner := random(i, "n"), random(j, "i", "i", "n")
		newOuter, newInner, err := bounds.Swap(outer, inner)
		if err != nil {
			continue
		}
		swapped++
		for size := int64(-2); size < 6; size++ {
			want := points(outer, inner, size)
			slices.SortStableFunc(want, func(a, b [3]int64) int { return int((a[1] - b[1]) * inner.Step) })
			if got := points(newOuter, newInner, size); !slices.Equal(got, want) {
				t.Fatalf("%v %v\nswaps to %v %v\nn = %d: got %v, want %v", outer, inner, newOuter, newInner, size, got, want)
			}
		}
	}
	if swapped < 1500 {
		t.Errorf("only %d nests were swapped", swapped)
	}
}
