package inputs

import (
	"math"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// An intStyle is how the elements and the reads of one input are drawn.
type intStyle uint8

const (
	indexInts  intStyle = iota // fit to be subscripts
	smallInts                  // of either sign
	countInts                  // positive, so fit to be divisors
	spreadInts                 // seldom equal
	flagInts                   // 0 and 1
	mixedInts                  // small, and some unusual
	intStyles
)

// A floatStyle is the same for floats.
type floatStyle uint8

const (
	roundingFloats floatStyle = iota // all digits used and of several magnitudes, so that regrouping changes the result
	positiveFloats
	wholeFloats // often equal
	specialFloats
	floatStyles
)

func (g *Generator) scalar(t *ir.Type, integers intStyle, floats floatStyle) uint64 {
	switch {
	case t.Kind == ir.Bool:
		return g.rng.Uint64N(2)
	case t.IsFloat():
		v, _ := interp.Float(g.float(floats)).As(t)
		return v.Bits
	}
	return fit(t, g.integer(t, integers))
}

func (g *Generator) integer(t *ir.Type, style intStyle) int64 {
	switch {
	case style == indexInts:
		return g.rng.Int64N(int64(max(g.minSize, 1)))
	case style == countInts:
		return 1 + g.rng.Int64N(9)
	case style == spreadInts:
		return g.rng.Int64N(2001) - 1000
	case style == flagInts:
		return g.rng.Int64N(2)
	case style == mixedInts && g.oneIn(2):
		return g.unusualInt(t)
	}
	return g.rng.Int64N(19) - 9
}

func pick[T any](g *Generator, items ...T) T { return items[g.rng.IntN(len(items))] }

// nearConstant also gives doubles and sums: a dependence at distance d needs more than 2d elements to show.
func (g *Generator) nearConstant() int64 {
	c, d := pick(g, g.hints.ints...), pick(g, g.hints.ints...)
	return pick(g, c, c, c, c, -c, 2*c+1, c+d, c-d) + pick[int64](g, 0, 0, 1, -1)
}

func (g *Generator) unusualInt(t *ir.Type) int64 {
	switch roll := g.rng.IntN(8); {
	case roll < 4:
		return g.nearConstant()
	case roll < 6:
		return -1 - g.rng.Int64N(pick[int64](g, 4, 20, 200))
	case roll == 6 && t.IsBounded():
		return g.nearLimit(t)
	case roll == 6 && t.Wraps():
		return pick[int64](g, 0, 1<<(t.Width()-1), 1<<(t.Width()-2)) - g.rng.Int64N(3)
	}
	return pick[int64](g, 1, 1, -1) * g.rng.Int64N(1<<pick(g, 5, 6, 7, 8, 12, 31))
}

// nearLimit returns an integer at an end of a type's range, or one whose double or square is there.
func (g *Generator) nearLimit(t *ir.Type) int64 {
	width := 8 * sizeOf(t)
	greatest := int64(1)<<(width-1) - 1
	inward := pick[int64](g, 0, 0, 1, 2)
	switch g.rng.IntN(6) {
	case 0:
		return -greatest - 1 + inward
	case 1:
		return pick(g, greatest/2, int64(1)<<(width/2), math.MaxInt32) + 1 - inward
	case 2:
		return pick(g, -1, width) - inward
	}
	return greatest - inward
}

// fit returns the bits of an integer in a type: wrapped, or moved to the nearer bound.
func fit(t *ir.Type, n int64) uint64 {
	if !t.Fits(n) {
		n = min(max(n, math.MinInt32), math.MaxInt32)
	}
	return uint64(t.Wrap(n))
}

func (g *Generator) float(style floatStyle) float64 {
	switch {
	case style == positiveFloats:
		return 0.5 + 4*g.rng.Float64()
	case style == wholeFloats:
		return float64(g.rng.IntN(7) - 3)
	case style == roundingFloats || g.oneIn(4):
		return (2*g.rng.Float64() - 1) * pick(g, 1.0, 1, 0.1, 10, 100)
	}
	c, sign := pick(g, g.hints.floats...), pick(g, 1.0, -1)
	return pick(g, math.NaN(), math.Inf(1), 0, 0, c, c, math.Nextafter(c, c+sign), float64(g.nearConstant()),
		math.MaxFloat64, math.SmallestNonzeroFloat64, 1<<53, 0.5) * pick(g, 1.0, -1)
}
