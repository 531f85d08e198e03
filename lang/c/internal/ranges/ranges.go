// Package ranges bounds the values of integer expressions by interval arithmetic. The reader uses it to show that
// an unsigned index does not wrap, and the writer to show that new arithmetic does not overflow.
//
// With n an `int` and i known to lie in [0, 2^31 - 2], `i + 1` fits an `int` and `n - 1` does not.
// Variables are not related to each other, so `i - i` is not seen to be zero.
package ranges

import (
	"cmp"
	"math/big"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A Range is the integers from Min to Max. Neither is ever changed in place.
type Range struct{ Min, Max *big.Int }

// Exactly returns the range of one value.
func Exactly(v int64) Range { return Range{big.NewInt(v), big.NewInt(v)} }

// Bits returns the range of an integer type with that many bits.
func Bits(bits int, unsigned bool) Range {
	least := new(big.Int)
	if !unsigned {
		bits--
		least.Lsh(big.NewInt(-1), uint(bits))
	}
	most := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	return Range{least, most.Sub(most, big.NewInt(1))}
}

// OfNumber returns the values of a C integer type.
func OfNumber(n csyntax.Number) Range {
	if n == csyntax.Bool {
		return Bits(1, true)
	}
	return Bits(8*int(n.Size()), n.IsUnsigned())
}

// unbounded stands for a value too large for any C type.
func unbounded() Range { return Bits(200, false) }

// Within reports whether s holds all of r.
func (r Range) Within(s Range) bool { return r.Min.Cmp(s.Min) >= 0 && r.Max.Cmp(s.Max) <= 0 }

// Fits reports whether a C integer type holds all of r.
func (r Range) Fits(n csyntax.Number) bool { return r.Within(OfNumber(n)) }

// Join returns the least range that holds both.
func (r Range) Join(s Range) Range { return hull(r.Min, r.Max, s.Min, s.Max) }

// Meet returns the values that lie in both. If there are none the code cannot run, and it returns one of r's.
func (r Range) Meet(s Range) Range {
	least := lesser(greater(r.Min, s.Min), r.Max)
	return Range{least, greater(least, lesser(r.Max, s.Max))}
}

// AtLeast returns the values from r's least upward.
func (r Range) AtLeast() Range { return Range{r.Min, unbounded().Max} }

// AtMost returns the values from r's greatest downward.
func (r Range) AtMost() Range { return Range{unbounded().Min, r.Max} }

// Plus returns the sums of a value of r and one of s.
func (r Range) Plus(s Range) Range { return corners((*big.Int).Add, r, s) }

func lesser(a, b *big.Int) *big.Int { return hull(a, b).Min }

func greater(a, b *big.Int) *big.Int { return hull(a, b).Max }

func hull(values ...*big.Int) Range {
	return Range{slices.MinFunc(values, (*big.Int).Cmp), slices.MaxFunc(values, (*big.Int).Cmp)}
}

// corners applies an operation that is monotone in each operand.
func corners(op func(z, x, y *big.Int) *big.Int, r, s Range) Range {
	made := hull(op(new(big.Int), r.Min, s.Min), op(new(big.Int), r.Min, s.Max),
		op(new(big.Int), r.Max, s.Min), op(new(big.Int), r.Max, s.Max))
	if !made.Within(unbounded()) {
		return unbounded()
	}
	return made
}

// mirrored returns r with the negatives of its values.
func (r Range) mirrored() Range {
	return hull(r.Min, r.Max, new(big.Int).Neg(r.Min), new(big.Int).Neg(r.Max))
}

// An Env is what is known at some place in a function.
type Env struct {
	Holds func(*ir.Var) Range // all that a variable may hold
	// OverflowFaults says that a bounded operation has no value outside its type.
	OverflowFaults bool
	facts          []fact
}

type fact struct {
	of *ir.Expr
	Range
}

// Assume adds the fact that e, a variable, an element or a conversion, lies in r.
func (env *Env) Assume(e *ir.Expr, r Range) { env.facts = append(env.facts, fact{e, r}) }

// Scope returns a function that forgets what is assumed from now on.
func (env *Env) Scope() (forget func()) {
	known := len(env.facts)
	return func() { env.facts = env.facts[:known] }
}

// Of returns the range of an integer or boolean expression.
func (env *Env) Of(e *ir.Expr) Range {
	r := env.byForm(e)
	if env.OverflowFaults && e.Type.IsBounded() {
		r = r.Meet(Bits(int(e.Type.Bits), false))
	}
	if e.Op == ir.OpVar || e.Op == ir.OpConvert || e.Op == ir.OpIndex {
		for _, f := range env.facts {
			if f.of.Equal(e) {
				r = r.Meet(f.Range)
			}
		}
	}
	return r
}

func (env *Env) byForm(e *ir.Expr) Range {
	switch {
	case e.Op == ir.OpConst && e.Type.Kind == ir.U64:
		return hull(new(big.Int).SetUint64(e.Bits))
	case e.Op == ir.OpConst:
		return Exactly(e.Int())
	case e.Op == ir.OpVar && e.Var.Constant() != nil:
		return env.byForm(e.Var.Constant())
	case e.Type.Kind != ir.Int:
		return OfNumber(csyntax.NumberOf(e.Type))
	case e.Op == ir.OpVar:
		return env.Holds(e.Var)
	case e.Op == ir.OpSub && e.Args[0].Type.Kind == ir.Pointer:
		return Bits(58, false) // an address of x86-64 has at most 57 bits
	case e.Op.IsPlace() || e.Op == ir.OpCall || e.Args[0].Type.IsFloat() || e.Args[0].Type.Kind == ir.Pointer:
		return Bits(int(cmp.Or(e.Type.Bits, 64)), false)
	case e.Op == ir.OpWithin:
		return env.Of(e.Args[0]).Meet(env.Of(e.Args[1]).Join(env.Of(e.Args[2])))
	case len(e.Args) == 2:
		return Apply(e.Op, env.Of(e.Args[0]), env.Of(e.Args[1]))
	}
	return Apply(e.Op, env.Of(e.Args[0]), Range{})
}

// Apply returns the results of an operator on ints. A unary one ignores y.
func Apply(op ir.Op, x, y Range) Range {
	switch op {
	case ir.OpConvert:
		return x
	case ir.OpNeg:
		return corners((*big.Int).Sub, Exactly(0), x)
	case ir.OpAbs:
		return Range{new(big.Int), x.mirrored().Max}
	case ir.OpAdd:
		return x.Plus(y)
	case ir.OpSub:
		return corners((*big.Int).Sub, x, y)
	case ir.OpMul:
		return corners((*big.Int).Mul, x, y)
	case ir.OpMin:
		return Range{lesser(x.Min, y.Min), lesser(x.Max, y.Max)}
	case ir.OpMax:
		return Range{greater(x.Min, y.Min), greater(x.Max, y.Max)}
	case ir.OpDiv, ir.OpFloorDiv, ir.OpRem:
		return quotient(op, x, y)
	case ir.OpShl:
		return corners(func(z, x, y *big.Int) *big.Int { return z.Lsh(x, uint(y.Uint64()&63)) }, x, y.Meet(Bits(6, true)))
	case ir.OpShr:
		return x.Join(Exactly(0))
	}
	return bitwise(op, x, y)
}

func quotient(op ir.Op, x, y Range) Range {
	switch {
	case op == ir.OpRem:
		return x.Join(Exactly(0)).Meet(y.mirrored())
	case y.Min.Sign() <= 0:
		return x.mirrored()
	case op == ir.OpFloorDiv:
		return corners((*big.Int).Div, x, y)
	}
	return corners((*big.Int).Quo, x, y)
}

func bitwise(op ir.Op, x, y Range) Range {
	switch {
	case op == ir.OpBitAnd && y.Min.Sign() >= 0:
		return y.Join(Exactly(0))
	case op == ir.OpBitAnd && x.Min.Sign() >= 0:
		return x.Join(Exactly(0))
	}
	both := x.Join(y)
	if both.Min.Sign() >= 0 {
		return Bits(both.Max.BitLen(), true)
	}
	return Bits(max(both.Max.BitLen(), new(big.Int).Not(both.Min).BitLen())+1, false)
}
