package lower

import (
	"math"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/libc"
	"transcheck/lang/c/internal/tree"
)

// This file reads the calls that become operators or tests: abs, assert, the classes of floats, and gcc's builtins.

// builtinOf returns the name of such a call, without `__builtin_`; or "".
func builtinOf(call *tree.Expr) string {
	name, _ := standardOf(call)
	if name == "" || libc.Lookup(name) != nil {
		return ""
	}
	return strings.TrimPrefix(name, "__builtin_")
}

var quietComparisons = map[string]ir.Op{
	"isgreater": ir.OpGt, "isgreaterequal": ir.OpGe, "isless": ir.OpLt, "islessequal": ir.OpLe,
}

func (r *reader) builtin(name string, e *tree.Expr) value {
	switch name {
	case "__assert_fail", "trap":
		r.abort()
		return value{}
	case "unreachable":
		r.evaluate(integerValue(r.within(ir.IntConst(1), ir.IntConst(0), ir.IntConst(0))))
		return value{}
	case "huge_val", "huge_valf", "inf", "inff":
		return floatLiteral(math.Inf(1), e.Type)
	case "nan", "nanf":
		return floatLiteral(math.Float64frombits(quietNaN), e.Type)
	}
	_, t := standardOf(e)
	args := r.arguments(e)
	if !t.Prototyped {
		return integerValue(r.classify(name, args))
	}
	x := r.passed(args, t)[0]
	switch name {
	case "assert":
		r.branchOn(apply(ir.OpNot, ir.BoolType, x), r.aside(r.abort), nil)
	case "abs", "labs", "llabs":
		return value{r.signed(ir.OpAbs, t.Elem.Number, x), t.Elem}
	case "expect":
		r.evaluate(args[1])
		return args[0]
	case "prefetch":
		r.evaluate(args[0])
	default:
		return value{bytesReversed(r.settled(args[0]).expr), t.Elem}
	}
	return value{}
}

const quietNaN = 0x7ff8 << 48

func floatLiteral(v float64, t *tree.Type) value {
	return value{&ir.Expr{Op: ir.OpConst, Type: numberType(t.Number), Bits: math.Float64bits(v)}, t}
}

func (r *reader) abort() {
	r.do(ir.Stmt{Kind: ir.Call, Src: &ir.Expr{Op: ir.OpCall, Callee: r.unit.library("abort", nil)}})
}

// classify returns a test of one or two floats.
func (r *reader) classify(name string, args []value) *ir.Expr {
	x, y := args[0], args[len(args)-1]
	is := func(op ir.Op, x, y value) *ir.Expr { return r.operate(op, x, y).expr }
	limit := func(v float64) value { return numberValue(ir.FloatConst(v), csyntax.Double) }
	switch name {
	case "isnan":
		return is(ir.OpNe, x, x)
	case "isfinite":
		return is(ir.OpLe, value{apply(ir.OpAbs, x.expr.Type, x.expr), x.typ}, limit(math.MaxFloat64))
	case "isinf_sign":
		above, below := is(ir.OpGt, x, limit(math.MaxFloat64)), is(ir.OpLt, x, limit(-math.MaxFloat64))
		return is(ir.OpSub, integerValue(above), integerValue(below))
	case "islessgreater":
		return ir.Binary(ir.OpOr, is(ir.OpLt, x, y), is(ir.OpGt, x, y))
	case "isunordered":
		return apply(ir.OpNot, ir.BoolType, ir.Binary(ir.OpOr, is(ir.OpLe, x, y), is(ir.OpGt, x, y)))
	}
	return is(quietComparisons[name], x, y)
}

// bytesReversed returns an unsigned integer with its bytes in the opposite order.
func bytesReversed(x *ir.Expr) *ir.Expr {
	t := x.Type
	literal := func(v int) *ir.Expr { return as(t, ir.IntConst(int64(v))) }
	var reversed *ir.Expr
	for at := 0; at < t.Width(); at += 8 {
		one := apply(ir.OpBitAnd, t, apply(ir.OpShr, t, x, literal(at)), literal(0xff))
		one = apply(ir.OpShl, t, one, literal(t.Width()-8-at))
		if reversed != nil {
			one = apply(ir.OpBitOr, t, reversed, one)
		}
		reversed = one
	}
	return reversed
}
