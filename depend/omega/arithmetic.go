package omega

import (
	"math"

	"transcheck/ir/linear"
)

// outOfRange is the one int64 that counts as an overflow, so that every number in use can be negated.
const outOfRange = math.MinInt64

// arithmetic remembers whether any of its operations overflowed.
type arithmetic struct {
	overflow bool
}

// mulAdd returns x·y + z. Its fast path, for small numbers, is short enough to be inlined.
func (a *arithmetic) mulAdd(x, y, z int64) int64 {
	const half = 1 << 30
	if uint64(x+half)|uint64(y+half)|uint64(z+half) < 2*half {
		return x*y + z
	}
	return a.wideMulAdd(x, y, z)
}

func (a *arithmetic) wideMulAdd(x, y, z int64) int64 {
	sum, ok := linear.MulAdd(x, y, z)
	if !ok {
		a.overflow = true
		return 1 // any number that is safe to go on with
	}
	return sum
}

func (a *arithmetic) dot(r Row, p Point) (sum int64) {
	for k, c := range r {
		if c != 0 {
			sum = a.mulAdd(c, p[k], sum)
		}
	}
	return sum
}

// addMultiple adds by·from to r.
func (a *arithmetic) addMultiple(r Row, by int64, from Row) {
	for k, c := range from {
		if c != 0 {
			r[k] = a.mulAdd(by, c, r[k])
		}
	}
}

func abs(x int64) int64 { return max(x, -x) }

// divisor returns the greatest common divisor of r's coefficients, without its constant; 0 if all are zero.
func (r Row) divisor() (g int64) {
	for _, c := range r[1:] {
		if c == 1 || c == -1 {
			return 1
		}
		g = linear.GCD(g, c)
	}
	return g
}

// divide divides r by a divisor of its coefficients, and rounds its constant down.
func (r Row) divide(by int64) {
	if by > 1 {
		for k, c := range r {
			r[k] = linear.FloorDiv(c, by)
		}
	}
}
