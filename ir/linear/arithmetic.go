package linear

import (
	"math"
	"math/bits"
)

// MulAdd returns a·b + c, or false if that or a·b lies outside ±(2⁶³ − 1).
func MulAdd(a, b, c int64) (int64, bool) {
	high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	product := a * b
	sum := product + c
	productFits := high == 0 && low <= math.MaxInt64
	return sum, productFits && (sum > c) == (product > 0) && sum != math.MinInt64
}

// GCD returns the greatest common divisor of a and b, which is 0 if both are.
func GCD(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// FloorDiv returns a / b rounded down, for a positive b.
func FloorDiv(a, b int64) int64 {
	if b == 1 {
		return a // the usual case, and a division is slow
	}
	quotient := a / b
	if a%b < 0 {
		quotient--
	}
	return quotient
}
