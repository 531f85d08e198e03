package emit

import (
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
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
		return fn.allocate(count, fn.expr(n.Dst).Within(csyntax.PrecUnary))
	case ir.Call:
		return fn.call(n)
	}
	return fn.expr(n.Src)
}

func (fn *function) expr(e *ir.Expr) csyntax.Expr {
	made := fn.form(e)
	if e.Op.IsPlace() && e.Type.Kind == ir.Pointer && varies(e.Type) { // it is declared as `void *`
		return made.Cast(fn.types().Declaration(e.Type, ""))
	}
	return made
}

// form returns e with the type that it is declared with, so that it can be assigned to.
func (fn *function) form(e *ir.Expr) csyntax.Expr {
	number := csyntax.NumberOf(e.Type)
	switch {
	case e.Op == ir.OpVar:
		return fn.variable(e.Var)
	case e.Op == ir.OpIndex && fn.isFlat(e.Args[0].Var) && e.Type.Kind != ir.Array:
		return csyntax.Primary(fn.flatElement(e.Args[0].Var, e.Args[1:]), number)
	case e.Op == ir.OpIndex && fn.isFlat(e.Args[0].Var):
		return csyntax.Subscripted(fn.rows(e.Args[0].Var), 0, csyntax.Each(e.Args[1:], fn.expr)...)
	case e.Op == ir.OpAddr && fn.isFlat(e.Args[0].Var):
		return fn.variable(e.Args[0].Var).Cast(fn.types().Declaration(e.Type, ""))
	case e.Op == ir.OpAddr && e.Args[0].Type.Kind == ir.Pointer && varies(e.Type):
		return csyntax.Prefix("&", fn.form(e.Args[0])).Cast(fn.types().Declaration(e.Type, ""))
	case e.Op == ir.OpAddr && e.Args[0].Op == ir.OpIndex && fn.isFlat(e.Args[0].Args[0].Var):
		return csyntax.Prefix("&", fn.form(e.Args[0])).Untyped()
	case e.Op == ir.OpMember:
		return csyntax.Member(e, fn.members[e.Field], fn.expr)
	case e.Op == ir.OpFunc:
		return csyntax.Primary(fn.callee(e.Callee, e.Pos), 0).Cast("void *")
	case e.Op == ir.OpConvert && e.Type.Kind == ir.Pointer:
		return fn.expr(e.Args[0]).Cast(fn.types().Declaration(e.Type, ""))
	case e.Op == ir.OpConst || e.Op == ir.OpWithin || e.Op == ir.OpAddr || e.Op.IsPlace():
		return csyntax.Print(e, fn.expr)
	}
	return fn.operation(e, csyntax.Each(e.Args, fn.expr))
}

func (fn *function) variable(v *ir.Var) csyntax.Expr {
	if v.Global != nil {
		return fn.global(v.Global)
	}
	return csyntax.Primary(fn.vars[v.ID], csyntax.NumberOf(v.Type))
}

// types spells a type whose extents are expressions of the function.
func (fn *function) types() csyntax.Types { return csyntax.Types{Struct: fn.tag, Extent: fn.expr} }

// isFlat reports whether v, which may be nil, is an array that is held as a pointer to all its elements.
func (fn *function) isFlat(v *ir.Var) bool {
	return v != nil && v.Global == nil && fn.widths[v.ID] != nil
}

// rows returns a flat array as a pointer to its rows.
func (fn *function) rows(array *ir.Var) csyntax.Expr {
	shape := "(*)[" + strings.Join(fn.widths[array.ID], "][") + "]"
	return fn.variable(array).Cast(fn.declaration(array.Type.Element(), shape))
}

// operation computes an int as a `long` unless it is an int32, and calls a helper function where C would
// evaluate an operand twice.
func (fn *function) operation(e *ir.Expr, args []csyntax.Expr) csyntax.Expr {
	number := csyntax.NumberOf(e.Type)
	if name := csyntax.Library(e); name != "" {
		fn.declareMath(name, number, len(args))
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
	case e.Type.Kind == ir.Int && number == csyntax.Long && e.Op != ir.OpConvert && e.Args[0].Type.Kind != ir.Pointer &&
		(args[len(args)-1].Number != csyntax.Long || e.Op == ir.OpShr):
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
	w.declareMath("fmod", csyntax.Double, 2)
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
	w.declareLibrary("printf")
	if t.Kind == ir.Bool {
		return "printf(" + x.Within(csyntax.PrecOr) + ` ? "true\n" : "false\n")`
	}
	return csyntax.PrintLine(x).Text
}

func (w *program) input(t *ir.Type) csyntax.Expr {
	number := carrier(t)
	switch {
	case w.checking && t.IsFloat():
		return csyntax.Call("tc_float", number, csyntax.Call("tc_next", csyntax.ULong))
	case w.checking:
		return csyntax.Call("tc_next", csyntax.ULong)
	}
	w.declareLibrary("scanf")
	w.declareLibrary("exit")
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
