package endless

import (
	"math"

	"transcheck/ir"
)

// An interval holds the integers from low to high. A bool is 0 or 1. Each finite bound is at most `largest` in size, so
// a float holds it exactly, and a result that was rounded is past that and gets moved outwards.
type interval struct{ low, high float64 }

const largest = 1 << 51

var (
	anything = interval{math.Inf(-1), math.Inf(1)}
	zero     = interval{}
)

func between(low, high float64) interval {
	if low < -largest {
		low = anything.low
	}
	if high > largest {
		high = anything.high
	}
	return interval{min(low, largest), max(high, -largest)}
}

func exactly(n float64) interval { return between(n, n) }

// rangeOf leaves out the bounds of a type at which arithmetic faults instead of wrapping.
func rangeOf(t *ir.Type) interval {
	switch {
	case t == ir.BoolType:
		return interval{0, 1}
	case t.IsUnsigned():
		return between(0, math.Ldexp(1, t.Width())-1)
	case t.Wraps():
		return between(-math.Ldexp(1, t.Width()-1), math.Ldexp(1, t.Width()-1)-1)
	}
	return anything
}

// as returns the values that those of x become in a type.
func (x interval) as(t *ir.Type) interval {
	all := rangeOf(t)
	if t.Kind != ir.Int && (x.join(all) != all || math.IsInf(x.high-x.low, 0)) {
		return all
	}
	return x
}

func (x interval) has(n float64) bool { return x.low <= n && n <= x.high }

func (x interval) join(y interval) interval { return interval{min(x.low, y.low), max(x.high, y.high)} }

// meet takes two intervals for one value. If they exclude each other no state has that value, and either will do.
func (x interval) meet(y interval) interval {
	if both := (interval{max(x.low, y.low), min(x.high, y.high)}); both.low <= both.high {
		return both
	}
	return x
}

// widen moves each bound of a larger interval that is not that of x on to the next of -1, 0, 1 and infinity.
func (x interval) widen(larger interval) interval {
	outwards := func(high float64) float64 {
		if high > 1 {
			return anything.high
		}
		return max(high, -1)
	}
	if larger.low < x.low {
		x.low = -outwards(-larger.low)
	}
	if larger.high > x.high {
		x.high = outwards(larger.high)
	}
	return x
}

func (x interval) negated() interval { return interval{-x.high, -x.low} }

func (x interval) plus(y interval) interval { return between(x.low+y.low, x.high+y.high) }

func (x interval) times(y interval) interval {
	product := func(a, b float64) float64 {
		if a == 0 || b == 0 { // the other may be infinite
			return 0
		}
		return a * b
	}
	a, b, c, d := product(x.low, y.low), product(x.low, y.high), product(x.high, y.low), product(x.high, y.high)
	return between(min(a, b, c, d), max(a, b, c, d))
}

func truth(mayHold, mayFail bool) interval {
	result := interval{1, 0}
	if mayFail {
		result.low = 0
	}
	if mayHold {
		result.high = 1
	}
	return result
}

func (x interval) comparedWithZero(op ir.Op) interval {
	switch op {
	case ir.OpEq:
		return truth(x.has(0), x != zero)
	case ir.OpNe:
		return truth(x != zero, x.has(0))
	case ir.OpLt:
		return truth(x.low < 0, x.high >= 0)
	case ir.OpLe:
		return truth(x.low <= 0, x.high > 0)
	case ir.OpGt:
		return truth(x.high > 0, x.low <= 0)
	default:
		return truth(x.high >= 0, x.low < 0)
	}
}

// operate bounds the result of an operator on mathematical integers.
func operate(op ir.Op, x, y interval) interval {
	switch op {
	case ir.OpConvert:
		return x
	case ir.OpNeg:
		return x.negated()
	case ir.OpNot:
		return x.comparedWithZero(ir.OpEq)
	case ir.OpAnd:
		return truth(x != zero && y != zero, x.has(0) || y.has(0))
	case ir.OpOr:
		return truth(x != zero || y != zero, x.has(0) && y.has(0))
	case ir.OpAdd:
		return x.plus(y)
	case ir.OpSub:
		return x.plus(y.negated())
	case ir.OpMul:
		return x.times(y)
	case ir.OpMin:
		return interval{min(x.low, y.low), min(x.high, y.high)}
	case ir.OpMax:
		return interval{max(x.low, y.low), max(x.high, y.high)}
	case ir.OpAbs:
		return interval{max(x.low, -x.high, 0), max(x.high, -x.low)}
	case ir.OpRem:
		most := max(y.high, -y.low, 1) - 1
		return interval{max(min(x.low, 0), -most), min(max(x.high, 0), most)}
	}
	return anything
}
