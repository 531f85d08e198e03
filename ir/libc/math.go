package libc

import (
	"math"
	"strings"
	"sync"
)

// The values of errno that the functions of <math.h> set, on Linux.
const (
	EDOM   = 33
	ERANGE = 34
)

// mathFunctions has each function of <math.h> under its name for doubles and its name for floats.
var mathFunctions = sync.OnceValue(func() map[string]*Function {
	var list []Function
	add := func(name string, arity int, setsErrno bool, compute func([]float64) float64) {
		f := Function{Name: name, uses: strings.Repeat("v", arity), SetsErrno: setsErrno, Math: compute}
		list = append(list, f)
		if f.Name += "f"; name != "fma" { // rounding a fused sum twice is not exact
			list = append(list, f)
		}
	}
	for setsErrno, group := range map[bool]map[string]func(float64) float64{true: partial, false: total} {
		for name, f := range group {
			add(name, 1, setsErrno, func(x []float64) float64 { return f(x[0]) })
		}
	}
	for setsErrno, group := range map[bool]map[string]func(x, y float64) float64{true: partialOfTwo, false: totalOfTwo} {
		for name, f := range group {
			add(name, 2, setsErrno, func(x []float64) float64 { return f(x[0], x[1]) })
		}
	}
	add("fma", 3, false, func(x []float64) float64 { return math.FMA(x[0], x[1], x[2]) })
	return byName(list)
})

// The functions that can have a domain or a range error, and those that cannot.
var (
	partial = map[string]func(float64) float64{
		"sqrt": math.Sqrt, "exp": Exp, "exp2": exp2, "expm1": math.Expm1,
		"log": Log, "log2": log2, "log10": log10, "log1p": math.Log1p,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos,
		"sinh": math.Sinh, "cosh": math.Cosh, "acosh": math.Acosh, "atanh": math.Atanh,
		"erfc": math.Erfc, "tgamma": math.Gamma,
	}
	total = map[string]func(float64) float64{
		"fabs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "round": math.Round, "trunc": math.Trunc,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "logb": math.Logb, "cbrt": math.Cbrt,
		"atan": math.Atan, "tanh": math.Tanh, "asinh": math.Asinh, "erf": math.Erf,
	}
	partialOfTwo = map[string]func(x, y float64) float64{
		"pow": Pow, "hypot": math.Hypot, "fmod": math.Mod, "remainder": math.Remainder, "fdim": math.Dim,
		"atan2": math.Atan2, "ldexp": func(x, y float64) float64 { return math.Ldexp(x, int(y)) },
	}
	totalOfTwo = map[string]func(x, y float64) float64{
		"copysign": math.Copysign, "fmin": skippingNaN(math.Min), "fmax": skippingNaN(math.Max),
	}
)

func skippingNaN(f func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return f(x, y)
	}
}

// Error returns what a function of <math.h> stores in errno, given its result in its own type; 0 if nothing.
func (f *Function) Error(args []float64, result float64) int {
	finite, nonzero := true, true
	for _, x := range args {
		if math.IsNaN(x) {
			return 0
		}
		finite = finite && !math.IsInf(x, 0)
		nonzero = nonzero && (x != 0 || strings.HasPrefix(f.Name, "ldexp"))
	}
	switch {
	case !f.SetsErrno:
		return 0
	case math.IsNaN(result):
		return EDOM
	case finite && math.IsInf(result, 0), finite && nonzero && args[0] != 0 && result == 0 && f.underflows():
		return ERANGE
	}
	return 0
}

// Errors is a set of the values that something may store in errno.
type Errors uint8

// The members of the set.
const (
	DomainError Errors = 1 << iota
	RangeError
	AnyError = DomainError | RangeError
)

// Errors returns the values that a function with SetsErrno may store.
func (f *Function) Errors() Errors {
	switch strings.TrimSuffix(f.Name, "f") {
	case "sqrt", "sin", "cos", "tan", "asin", "acos", "acosh", "fmod", "remainder":
		return DomainError
	case "exp", "exp2", "expm1", "sinh", "cosh", "erfc", "hypot", "fdim", "atan2", "ldexp":
		return RangeError
	}
	return AnyError
}

// IsExact reports whether every library gives the same result for a function of <math.h>.
func (f *Function) IsExact() bool {
	switch strings.TrimSuffix(f.Name, "f") {
	case "sqrt", "fabs", "floor", "ceil", "round", "trunc", "rint", "nearbyint", "logb",
		"fmod", "remainder", "fdim", "ldexp", "copysign", "fmin", "fmax", "fma":
		return true
	}
	return false
}

// underflows reports whether f is zero, for finite arguments other than zero, only where its value is too small.
func (f *Function) underflows() bool {
	switch strings.TrimSuffix(f.Name, "f") {
	case "exp", "exp2", "pow", "erfc", "tgamma", "ldexp", "atan2":
		return true
	}
	return false
}
