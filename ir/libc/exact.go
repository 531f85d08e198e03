package libc

import "math"

// Go's exponentials and logarithms can be a few units off in the last place, so that log10(1e15) is below 15.
// glibc's are exact wherever the result can be. This file computes them with about 100 bits, in double-double
// arithmetic (Hida, Li and Bailey, "Library for double-double and quad-double arithmetic", 2007), and rounds once.

// A wide is the unevaluated sum of two doubles, the second far smaller than the first.
type wide struct{ high, low float64 }

var (
	ln2  = wide{0.6931471805599453, 2.3190468138462996e-17}
	ln10 = wide{2.302585092994046, -2.1707562233822494e-16}
)

// sum returns x + y exactly.
func sum(x, y float64) wide {
	high := x + y
	ofY := high - x
	return wide{high, (x - (high - ofY)) + (y - ofY)}
}

func (x wide) plus(y wide) wide {
	s := sum(x.high, y.high)
	return sum(s.high, s.low+x.low+y.low)
}

func (x wide) times(y wide) wide {
	high := float64(x.high * y.high)
	return sum(high, math.FMA(x.high, y.high, -high)+x.high*y.low+x.low*y.high)
}

func (x wide) over(y wide) wide {
	first := x.high / y.high
	rest := x.plus(y.times(wide{high: -first}))
	return sum(first, rest.high/y.high)
}

// expm1 returns e^x - 1 for a small x: a Taylor series for x / 2^halvings, doubled again.
func (x wide) expm1() wide {
	const halvings = 8
	const scale = 1.0 / (1 << halvings)
	r := wide{x.high * scale, x.low * scale}
	tail := r.high / 24 * (1 + r.high/5*(1+r.high/6*(1+r.high/7*(1+r.high/8))))
	sixth := wide{0.16666666666666666, 9.25185853854297e-18}
	e := r.times(r.times(r.times(sixth.plus(wide{high: tail})).plus(wide{high: 0.5})).plus(wide{high: 1}))
	for range halvings {
		e = e.times(e.plus(wide{high: 2}))
	}
	return e
}

// exp returns e^x, rounded.
func (x wide) exp() float64 {
	const beyondRange = 750
	if !(math.Abs(x.high) < beyondRange) {
		return math.Exp(x.high)
	}
	twos := math.Round(x.high / ln2.high)
	e := x.plus(ln2.times(wide{high: -twos})).expm1().plus(wide{high: 1})
	return math.Ldexp(e.high, int(twos))
}

// wideLog returns the logarithm of a finite x above zero, by one step of Newton's method from Go's.
func wideLog(x float64) wide {
	fraction, twos := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction *= 2
		twos--
	}
	guess := wide{high: math.Log(fraction)}
	correction := wide{high: -guess.high}.expm1().times(wide{high: fraction}).plus(wide{high: fraction - 1})
	return guess.plus(correction).plus(ln2.times(wide{high: float64(twos)}))
}

func isPositiveAndFinite(x float64) bool { return 0 < x && x <= math.MaxFloat64 }

func logToBase(x float64, logOfBase wide) float64 {
	if !isPositiveAndFinite(x) {
		return math.Log(x)
	}
	return wideLog(x).over(logOfBase).high
}

// Log is C's log.
func Log(x float64) float64 { return logToBase(x, wide{high: 1}) }

func log2(x float64) float64 { return logToBase(x, ln2) }

func log10(x float64) float64 { return logToBase(x, ln10) }

// Exp is C's exp.
func Exp(x float64) float64 { return wide{high: x}.exp() }

func exp2(x float64) float64 { return Pow(2, x) }

// Pow is C's pow.
func Pow(x, y float64) float64 {
	const hugeExponent = 1 << 70 // with which each finite base but 1 leaves the range
	if y == 2 {
		return x * x
	}
	if !isPositiveAndFinite(math.Abs(x)) || !(math.Abs(y) < hugeExponent) || x < 0 && y != math.Trunc(y) {
		return math.Pow(x, y)
	}
	magnitude := wideLog(math.Abs(x)).times(wide{high: y}).exp()
	if x < 0 && math.Mod(y, 2) != 0 {
		return -magnitude
	}
	return magnitude
}
