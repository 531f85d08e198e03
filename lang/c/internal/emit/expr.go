package emit

import (
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/code"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// source returns the right side of a statement.
func (fn *function) source(n *ir.Node) code.Expr {
	switch n.Kind {
	case ir.Read:
		return fn.input(n.Dst.Type)
	case ir.New:
		count := code.Integer(1)
		for _, extent := range n.Src.Args {
			count = fn.expr(extent).To(tree.Long)
		}
		return fn.allocate(count, fn.vars[n.Dst.Var.ID])
	case ir.Call:
		return fn.call(n)
	}
	return fn.expr(n.Src)
}

func (fn *function) call(n *ir.Node) code.Expr {
	callee := n.Src.Callee
	name := fn.funcs[callee]
	if callee.Pure != nil {
		name = callee.Name
		fn.library(name, tree.NumberOf(callee.Result), len(n.Src.Args))
	} else if callee.Opaque != "" && fn.err == nil {
		fn.err = fn.Source.Errorf(n.Pos, "C has no form for a call to %s, which has no body: %s", callee.Name,
			callee.Opaque)
	}
	args := make([]code.Expr, len(n.Src.Args))
	for i, arg := range n.Src.Args {
		if args[i] = fn.expr(arg); len(arg.Type.Extents()) > 1 { // either side may have it flat
			args[i].Text = "(void *)" + args[i].Text
		}
	}
	return code.Call(name, 0, args...)
}

func (fn *function) expr(e *ir.Expr) code.Expr {
	number := tree.NumberOf(e.Type)
	switch e.Op {
	case ir.OpConst:
		return code.Literal(e)
	case ir.OpVar:
		return code.Primary(fn.vars[e.Var.ID], number)
	case ir.OpIndex:
		return code.Primary(fn.element(e.Args[0].Var, e.Args[1:]), number)
	case ir.OpDeref, ir.OpAddr:
		made := code.Prefix(e.Op.String(), fn.expr(e.Args[0]))
		made.Number = number
		return made
	}
	args := make([]code.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = fn.expr(arg)
	}
	if name := code.Library(e); name != "" {
		fn.library(name, number, len(args))
	}
	switch {
	case e.Op == ir.OpConvert && e.Type.Wraps() && e.Args[0].Type.IsFloat():
		return fn.lowBits(args[0]).To(number)
	case code.Repeats(e):
		params := []code.Expr{code.Primary("a", number), code.Primary("b", number)}[:len(args)]
		name := strings.NewReplacer("/", "div", "%", "rem").Replace(e.Op.String())
		if e.Type.Kind == ir.I64 {
			name += "_wrapping"
		}
		return fn.helper(name, code.Operation(e, params...), params, args...)
	case e.Type.Kind == ir.Int && e.Op != ir.OpConvert && (args[len(args)-1].Number != tree.Long || e.Op == ir.OpShr):
		args[0] = args[0].To(tree.Long)
	}
	return code.Operation(e, args...)
}

func (fn *function) element(array *ir.Var, subscripts []*ir.Expr) string {
	text, widths := fn.vars[array.ID], fn.widths[array.ID]
	if widths == nil {
		for _, subscript := range subscripts {
			text += "[" + fn.expr(subscript).Text + "]"
		}
		return text
	}
	place := fn.expr(subscripts[0])
	for i, width := range widths {
		place = code.Binary(code.Binary(place, "*", code.Primary(width, tree.Long)), "+", fn.expr(subscripts[i+1]))
	}
	return text + "[" + place.Text + "]"
}

// lowBits returns the low 64 bits of the whole part of a float, which C leaves undefined if there are more.
func (w *program) lowBits(x code.Expr) code.Expr {
	w.library("fmod", tree.Double, 2)
	result := code.Primary("a < 0 ? -(unsigned long)fmod(-a, 0x1p64) : (unsigned long)fmod(a, 0x1p64)", tree.ULong)
	return w.helper("low_bits", result, []code.Expr{code.Primary("a", tree.Double)}, x)
}

// carrier returns the widest type of t's kind, in which its values are read and compared.
func carrier(t *ir.Type) tree.Number {
	switch {
	case t.IsFloat():
		return tree.Double
	case t.Kind == ir.U64:
		return tree.ULong
	}
	return tree.Long
}

func (w *program) output(t *ir.Type, x code.Expr) string {
	if w.checking {
		return "tc_event(" + w.bits(t, x) + ")"
	}
	w.need("int printf(const char *, ...);")
	if t.Kind == ir.Bool {
		return "printf(" + x.Within(tree.PrecOr) + ` ? "true\n" : "false\n")`
	}
	return `printf("` + lower.Formats(x.Number)[0] + `\n", ` + x.Text + ")"
}

func (w *program) input(t *ir.Type) code.Expr {
	number := carrier(t)
	switch {
	case w.checking && t.IsFloat():
		return code.Call("tc_float", number, code.Call("tc_next", tree.ULong))
	case w.checking:
		return code.Call("tc_next", tree.ULong)
	}
	w.need("int scanf(const char *, ...);")
	w.need("void exit(int);")
	if t.Kind == ir.Bool {
		w.need(`static _Bool tc_read_bool(void) { char v[8]; if (scanf("%7s", v) != 1) exit(1); return *v == 't' || *v == '1'; }`)
		return code.Call("tc_read_bool", tree.Bool)
	}
	format := map[tree.Number]string{tree.Double: "%lf", tree.ULong: "%lu", tree.Long: "%ld"}[number]
	name := "tc_read_" + strings.ReplaceAll(number.String(), " ", "_")
	w.need("static " + number.String() + " " + name + "(void) { " + number.String() +
		` v; if (scanf("` + format + `", &v) != 1) exit(1); return v; }`)
	return code.Call(name, number)
}
