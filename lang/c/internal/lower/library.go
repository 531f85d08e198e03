package lower

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/libc"
	"transcheck/lang/c/internal/tree"
)

// standardOf returns the name and the type of the library's function or the builtin that a call runs; or "" and nil.
func standardOf(call *tree.Expr) (string, *tree.Type) {
	if o := call.Callee(); o != nil {
		return o.Standard()
	}
	return "", nil
}

// libraryFunction returns what package libc knows of a call, or nil if it must be read as one to an outside function:
// it writes to a stream other than stdout and stderr, or its format is not a literal that suits its arguments.
func libraryFunction(call *tree.Expr) *libc.Function {
	name, _ := standardOf(call)
	if name == "" {
		return nil
	}
	f, args := libc.Lookup(name), call.Kids[1:]
	if f == nil || len(args) < f.Arity() || f.Variadic && !suitsFormat(args[f.Arity()-1], args[f.Arity():]) {
		return nil
	}
	for i, arg := range args {
		if o := arg.Bare().Object; f.Use(i) == libc.Stream && (o == nil || !isStandardStream(o)) {
			return nil
		}
	}
	return f
}

func isStandardStream(o *tree.Object) bool {
	return (o.Name == "stdout" || o.Name == "stderr") && o.External && !o.Defined
}

func usesStream(f *libc.Function) bool {
	for i := range f.Arity() {
		if f.Use(i) == libc.Stream {
			return true
		}
	}
	return false
}

func suitsFormat(format *tree.Expr, args []*tree.Expr) bool {
	if format = format.Bare(); format.Kind != tree.String {
		return false
	}
	text, _, _ := strings.Cut(format.Op, "\x00")
	parsed := libc.ParseFormat(text)
	return parsed != nil && slices.EqualFunc(parsed.Operands(), args, func(operand libc.Operand, arg *tree.Expr) bool {
		t := arg.Type.Promoted()
		switch operand {
		case libc.String:
			return t.Kind == tree.PointerType
		case libc.Double:
			return t.Number == csyntax.Double
		}
		return t.IsInteger() && (t.Number.Size() == 8) == (operand == libc.Long)
	})
}

// mathOperators holds the functions of <math.h> that are operators of the graph.
var mathOperators = map[string]ir.Op{
	"fabs": ir.OpAbs, "sqrt": ir.OpSqrt, "exp": ir.OpExp, "log": ir.OpLog, "sin": ir.OpSin, "cos": ir.OpCos,
	"tan": ir.OpTan, "pow": ir.OpPow, "floor": ir.OpFloor, "ceil": ir.OpCeil,
}

func (r *reader) libraryCall(f *libc.Function, e *tree.Expr, into *ir.Expr, needed bool) value {
	start := r.begin()
	if !needed && f.Name == "printf" && r.print(e.Kids[1:]) {
		return value{}
	}
	_, t := standardOf(e)
	values := r.arguments(e)
	args := r.passed(values, t)
	if f.Math != nil {
		result := numberType(t.Elem.Number)
		for i := range args {
			args[i] = as(result, args[i])
		}
		if op := mathOperators[strings.TrimSuffix(f.Name, "f")]; op != 0 && (!f.SetsErrno || r.unit.File.Errno == nil) {
			return value{apply(op, result, args...), t.Elem}
		}
	}
	return r.finishCall(e, start, r.unit.library(f.Name, r.unit.typeOf(t.Elem, nil)), args, into, needed)
}

// Formats holds, for each promoted type, the formats by which printf writes all of a value.
var Formats = map[csyntax.Number][]string{
	csyntax.Int: {"%d", "%i"}, csyntax.UInt: {"%u"}, csyntax.Long: {"%ld", "%lld"}, csyntax.ULong: {"%lu", "%zu", "%llu"},
	csyntax.Float: {"%.17g"}, csyntax.Double: {"%.17g"},
}

// print reads a printf that is exactly a `write`, and reports whether it is one.
func (r *reader) print(args []*tree.Expr) bool {
	if len(args) != 2 {
		return false
	}
	t := args[1].Type.Promoted()
	format, ok := strings.CutSuffix(args[0].Bare().Op, "\n")
	if !ok || !slices.Contains(Formats[t.Number], format) {
		return false
	}
	r.do(ir.Stmt{Kind: ir.Write, Src: r.convert(r.value(args[1]), t.Number)})
	return true
}
