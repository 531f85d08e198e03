package emit

import (
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
)

// rightSide returns the right side of a statement.
func (fn *function) rightSide(n *ir.Node) csyntax.Expr {
	switch n.Kind {
	case ir.Read:
		return fn.input(n.Dst.Type)
	case ir.New:
		count := csyntax.Integer(1)
		for _, extent := range n.Src.Args {
			count = fn.expr(extent).To(csyntax.Long)
		}
		return fn.allocate(count, fn.vars[n.Dst.Var.ID])
	case ir.Call:
		return fn.call(n)
	}
	return fn.expr(n.Src)
}

func (fn *function) call(n *ir.Node) csyntax.Expr {
	callee := n.Src.Callee
	name := fn.funcs[callee]
	if callee.Pure != nil {
		name = callee.Name
		fn.library(name, csyntax.NumberOf(callee.Result), len(n.Src.Args))
	} else if callee.Opaque != "" && fn.err == nil {
		fn.err = fn.source.Source.Errorf(n.Pos, "C has no form for a call to %s, which has no body: %s", callee.Name,
			callee.Opaque)
	}
	args := make([]csyntax.Expr, len(n.Src.Args))
	for i, arg := range n.Src.Args {
		args[i] = fn.expr(arg)
		if len(arg.Type.Extents()) > 1 { // either side may have it flat
			args[i].Text = "(void *)" + args[i].Text
		}
	}
	return csyntax.Call(name, 0, args...)
}

func (fn *function) expr(e *ir.Expr) csyntax.Expr {
	number := csyntax.NumberOf(e.Type)
	switch {
	case e.Op == ir.OpVar:
		return csyntax.Primary(fn.vars[e.Var.ID], number)
	case e.Op == ir.OpIndex && fn.widths[e.Args[0].Var.ID] != nil:
		return csyntax.Primary(fn.flatElement(e.Args[0].Var, e.Args[1:]), number)
	case e.Op == ir.OpConst || e.Op == ir.OpIndex || e.Op == ir.OpDeref || e.Op == ir.OpAddr:
		return csyntax.Print(e, fn.expr)
	}
	return fn.operation(e, csyntax.Each(e.Args, fn.expr))
}

// operation computes an int as a `long`, and calls a helper function where C would evaluate an operand twice.
func (fn *function) operation(e *ir.Expr, args []csyntax.Expr) csyntax.Expr {
	number := csyntax.NumberOf(e.Type)
	if name := csyntax.Library(e); name != "" {
		fn.library(name, number, len(args))
	}
	switch {
	case e.Op == ir.OpConvert && e.Type.Wraps() && e.Args[0].Type.IsFloat():
		return fn.lowBits(args[0]).To(number)
	case csyntax.Repeats(e):
		params := []csyntax.Expr{csyntax.Primary("a", number), csyntax.Primary("b", number)}[:len(args)]
		name := strings.NewReplacer("/", "div", "%", "rem").Replace(e.Op.String())
		if e.Type.Kind == ir.I64 {
			name += "_wrapping"
		}
		return fn.helper(name, csyntax.Operation(e, params...), params, args...)
	case e.Type.Kind == ir.Int && e.Op != ir.OpConvert && (args[len(args)-1].Number != csyntax.Long || e.Op == ir.OpShr):
		args[0] = args[0].To(csyntax.Long)
	}
	return csyntax.Operation(e, args...)
}

// flatElement returns an element of an array that is held as a pointer to all its elements, row by row.
func (fn *function) flatElement(array *ir.Var, subscripts []*ir.Expr) string {
	text, widths := fn.vars[array.ID], fn.widths[array.ID]
	place := fn.expr(subscripts[0])
	for i, width := range widths {
		place = csyntax.Binary(csyntax.Binary(place, "*", csyntax.Primary(width, csyntax.Long)), "+", fn.expr(subscripts[i+1]))
	}
	return text + "[" + place.Text + "]"
}

// lowBits returns the low 64 bits of the whole part of a float, which C leaves undefined if there are more.
func (w *program) lowBits(x csyntax.Expr) csyntax.Expr {
	w.library("fmod", csyntax.Double, 2)
	result := csyntax.Primary("a < 0 ? -(unsigned long)fmod(-a, 0x1p64) : (unsigned long)fmod(a, 0x1p64)", csyntax.ULong)
	return w.helper("low_bits", result, []csyntax.Expr{csyntax.Primary("a", csyntax.Double)}, x)
}

// carrier returns the widest type of t's kind, in which its values are read and compared.
func carrier(t *ir.Type) csyntax.Number {
	switch {
	case t.IsFloat():
		return csyntax.Double
	case t.Kind == ir.U64:
		return csyntax.ULong
	}
	return csyntax.Long
}

func (w *program) output(t *ir.Type, x csyntax.Expr) string {
	if w.checking {
		return "tc_event(" + w.bits(t, x) + ")"
	}
	w.need("int printf(const char *, ...);")
	if t.Kind == ir.Bool {
		return "printf(" + x.Within(csyntax.PrecOr) + ` ? "true\n" : "false\n")`
	}
	return `printf("` + lower.Formats[x.Number.Promoted()][0] + `\n", ` + x.Text + ")"
}

func (w *program) input(t *ir.Type) csyntax.Expr {
	number := carrier(t)
	switch {
	case w.checking && t.IsFloat():
		return csyntax.Call("tc_float", number, csyntax.Call("tc_next", csyntax.ULong))
	case w.checking:
		return csyntax.Call("tc_next", csyntax.ULong)
	}
	w.need("int scanf(const char *, ...);")
	w.need("void exit(int);")
	if t.Kind == ir.Bool {
		w.need(`static _Bool tc_read_bool(void) { char v[8]; if (scanf("%7s", v) != 1) exit(1); return *v == 't' || *v == '1'; }`)
		return csyntax.Call("tc_read_bool", csyntax.Bool)
	}
	format := map[csyntax.Number]string{csyntax.Double: "%lf", csyntax.ULong: "%lu", csyntax.Long: "%ld"}[number]
	name := "tc_read_" + strings.ReplaceAll(number.String(), " ", "_")
	w.need("static " + number.String() + " " + name + "(void) { " + number.String() +
		` v; if (scanf("` + format + `", &v) != 1) exit(1); return v; }`)
	return csyntax.Call(name, number)
}
