package lower

import (
	"math"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// A mathFunction is a function of <math.h> on doubles: an operator, or else a way to compute it.
type mathFunction struct {
	op      ir.Op
	arity   int
	compute func([]float64) float64
}

func ofOne(f func(float64) float64) mathFunction {
	return mathFunction{arity: 1, compute: func(x []float64) float64 { return f(x[0]) }}
}

func ofTwo(f func(x, y float64) float64) mathFunction {
	return mathFunction{arity: 2, compute: func(x []float64) float64 { return f(x[0], x[1]) }}
}

var mathFunctions = map[string]mathFunction{
	"fabs": {ir.OpAbs, 1, nil}, "sqrt": {ir.OpSqrt, 1, nil}, "exp": {ir.OpExp, 1, nil}, "log": {ir.OpLog, 1, nil},
	"sin": {ir.OpSin, 1, nil}, "cos": {ir.OpCos, 1, nil}, "tan": {ir.OpTan, 1, nil}, "pow": {ir.OpPow, 2, nil},
	"floor": {ir.OpFloor, 1, nil}, "ceil": {ir.OpCeil, 1, nil},

	"asin": ofOne(math.Asin), "acos": ofOne(math.Acos), "atan": ofOne(math.Atan), "atan2": ofTwo(math.Atan2),
	"sinh": ofOne(math.Sinh), "cosh": ofOne(math.Cosh), "tanh": ofOne(math.Tanh),
	"asinh": ofOne(math.Asinh), "acosh": ofOne(math.Acosh), "atanh": ofOne(math.Atanh),
	"exp2": ofOne(math.Exp2), "expm1": ofOne(math.Expm1), "log2": ofOne(math.Log2), "log10": ofOne(math.Log10),
	"log1p": ofOne(math.Log1p), "logb": ofOne(math.Logb), "cbrt": ofOne(math.Cbrt), "hypot": ofTwo(math.Hypot),
	"erf": ofOne(math.Erf), "erfc": ofOne(math.Erfc), "tgamma": ofOne(math.Gamma),
	"round": ofOne(math.Round), "trunc": ofOne(math.Trunc),
	"rint": ofOne(math.RoundToEven), "nearbyint": ofOne(math.RoundToEven),
	"fmod": ofTwo(math.Mod), "remainder": ofTwo(math.Remainder), "copysign": ofTwo(math.Copysign),
	"fdim": ofTwo(math.Dim), "fmin": ofTwo(skippingNaN(math.Min)), "fmax": ofTwo(skippingNaN(math.Max)),
	"fma":   {arity: 3, compute: func(x []float64) float64 { return math.FMA(x[0], x[1], x[2]) }},
	"ldexp": ofTwo(func(x, y float64) float64 { return math.Ldexp(x, int(y)) }),
}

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

// libraryCall reads a call of a pure function of the standard library.
func (r *reader) libraryCall(name string, args []*tree.Expr) (value, bool) {
	f, ok := mathFunctions[name]
	number := csyntax.Double
	if short, isFloat := strings.CutSuffix(name, "f"); !ok && isFloat {
		f, ok = mathFunctions[short]
		number = csyntax.Float
	}
	if !ok || len(args) != f.arity {
		return r.libraryTest(name, args)
	}
	operands := make([]*ir.Expr, len(args))
	for i, arg := range args {
		operands[i] = r.convert(r.value(arg), number)
	}
	if f.compute == nil {
		return value{expr: apply(f.op, number.Type(), operands...), number: number}, true
	}
	sig := r.unit.bodilessFunc(name, number.Type(), name+" is a function of <math.h>")
	sig.Pure = f.compute
	t := r.temporary(number)
	r.do(ir.Stmt{Kind: ir.Call, Dst: t, Src: &ir.Expr{Op: ir.OpCall, Type: t.Type, Callee: sig, Args: operands}})
	return value{expr: t, number: number}, true
}

// libraryTest reads the pure functions whose result is an integer.
func (r *reader) libraryTest(name string, args []*tree.Expr) (value, bool) {
	if len(args) != 1 {
		return value{}, false
	}
	switch name {
	case "abs", "labs", "llabs":
		number := csyntax.Long
		if name == "abs" {
			number = csyntax.Int
		}
		return value{expr: apply(ir.OpAbs, ir.IntType, r.convert(r.value(args[0]), number)), number: number}, true
	case "isnan", "isfinite":
		x := r.convert(r.value(args[0]), csyntax.Double)
		if name == "isnan" {
			return value{expr: ir.Binary(ir.OpNe, x, x), number: csyntax.Int}, true
		}
		within := ir.Binary(ir.OpLe, apply(ir.OpAbs, x.Type, x), ir.FloatConst(math.MaxFloat64))
		return value{expr: within, number: csyntax.Int}, true
	}
	return value{}, false
}
