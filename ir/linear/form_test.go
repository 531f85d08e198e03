package linear_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"transcheck/ir/linear"
)

// A letter is an atom. Each two letters share a rank.
type letter byte

func (l letter) Equal(m letter) bool { return l == m }
func (l letter) Rank() int           { return int(l) / 2 }

type form = linear.Form[letter]

func Example() {
	i, n := linear.Of[letter]('i'), linear.Of[letter]('n')
	f := n.Plus(2, i).PlusConst(1).Minus(n)
	fmt.Println(f.Coef('i'), f.Coef('n'), f.Const)
	fmt.Println(f.Times(math.MaxInt64).Minus(f).Valid())
	// Output:
	// 2 0 1
	// false
}

var edges = []int64{0, 1, -1, 2, -2, 3, 6, 1 << 31, -1 << 32, 1 << 62, -1 << 62, math.MaxInt64, -math.MaxInt64, math.MinInt64}

func fits(x *big.Int) bool { return x.IsInt64() && x.Int64() != math.MinInt64 }

func exactMulAdd(a, b, c int64) (int64, bool) {
	product := new(big.Int).Mul(big.NewInt(a), big.NewInt(b))
	sum := new(big.Int).Add(product, big.NewInt(c))
	return sum.Int64(), fits(product) && fits(sum)
}

func TestArithmeticAgreesWithBigIntegers(t *testing.T) {
	for _, a := range edges {
		for _, b := range edges {
			for _, c := range edges {
				want, wantOK := exactMulAdd(a, b, c)
				if got, ok := linear.MulAdd(a, b, c); ok != wantOK || ok && got != want {
					t.Errorf("MulAdd(%d, %d, %d) = %d, %t", a, b, c, got, ok)
				}
			}
			x, y := big.NewInt(a), big.NewInt(b)
			if got := linear.GCD(a, b); fits(x) && fits(y) && got != new(big.Int).GCD(nil, nil, x, y).Int64() {
				t.Errorf("GCD(%d, %d) = %d", a, b, got)
			}
			if b > 0 && linear.FloorDiv(a, b) != new(big.Int).Div(x, y).Int64() {
				t.Errorf("FloorDiv(%d, %d) = %d", a, b, linear.FloorDiv(a, b))
			}
		}
	}
}

const letters = 6

// dense returns the coefficient of each letter, and then the constant.
func dense(f form) (row [letters + 1]int64) {
	for l := range letter(letters) {
		row[l] = f.Coef(l)
	}
	row[letters] = f.Const
	return row
}

func TestFormsAgreeWithBigIntegers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pool := []form{{}, linear.Constant[letter](1), linear.Invalid[letter]()}
	for l := range letter(letters) {
		pool = append(pool, linear.Of(l))
	}
	for range 20000 {
		f, g := pool[random.IntN(len(pool))], pool[random.IntN(len(pool))]
		by := random.Int64N(5) - 2
		if random.IntN(10) == 0 {
			by = edges[random.IntN(len(edges))]
		}
		left, right := dense(f), dense(g)
		want, valid := left, f.Valid() && g.Valid()
		for k := range want {
			var ok bool
			want[k], ok = exactMulAdd(by, right[k], left[k])
			valid = valid && ok
		}
		got := f.Plus(by, g)
		if got.Valid() != valid || valid && dense(got) != want || dense(f) != left || dense(g) != right {
			t.Fatalf("%v + %d·%v = %v", f, by, g, got)
		}
		if f.Equal(g) != (f.Valid() && g.Valid() && left == right) {
			t.Fatalf("%v equals %v: %t", f, g, f.Equal(g))
		}
		if valid {
			checkShape(t, got)
			pool = append(pool, got)
		}
	}
}

// checkShape checks the invariants of f, and the operations that take it apart.
func checkShape(t *testing.T, f form) {
	t.Helper()
	if !slices.IsSortedFunc(f.Terms, func(a, b linear.Term[letter]) int { return a.Atom.Rank() - b.Atom.Rank() }) {
		t.Fatalf("%v is out of order", f)
	}
	for at, term := range f.Terms {
		atom := linear.Of(term.Atom)
		if term.Coef == 0 || f.Index(term.Atom) != at || !slices.Equal(f.Replace(at, atom).Terms, f.Terms) ||
			!f.Without(at).Plus(term.Coef, atom).Equal(f) {
			t.Fatalf("term %d of %v is wrong", at, f)
		}
	}
	if by := f.Divisor(f.Const); by != 0 {
		if part := f.Divide(by); !part.Times(by).Equal(f) || part.Divisor(part.Const) != 1 {
			t.Fatalf("%v / %d = %v", f, by, part)
		}
	}
}
