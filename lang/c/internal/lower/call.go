package lower

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// callee returns the function of this file that a call runs, if the call can have a model; else the reason.
func (u *unit) callee(e *tree.Expr) (*reader, string) {
	o, args := e.Kids[0].Bare().Object, e.Kids[1:]
	switch {
	case o == nil || o.Storage != tree.Function:
		return nil, "it calls through a pointer"
	case o.Func == nil:
		return nil, o.Name + " is not defined in this file"
	case o.Why != "":
		return nil, o.Name + " has no model, since " + o.Why
	case u.opaqueFuncs[o.Func] || len(args) != len(o.Func.Params):
		return nil, o.Name + " holds something that has no model"
	}
	var arrays []*tree.Object
	for i, param := range o.Func.Params {
		arg := args[i].Bare().Object
		switch {
		case param.Why != "":
			return nil, "the parameter " + param.Name + " of " + o.Name + " " + param.Why
		case len(param.Dims) == 0:
		case arg == nil || arg.Why != "" || arg.Number != param.Number || len(arg.Dims) != len(param.Dims):
			return nil, "what " + o.Name + " is passed for " + param.Name + " is not a whole array"
		case slices.Contains(arrays, arg):
			return nil, o.Name + " is passed " + arg.Name + " twice"
		default:
			arrays = append(arrays, arg)
		}
	}
	return u.readers[o.Func], ""
}

// callInto reads `target = e` as one statement if e is a call whose result needs no conversion.
func (r *reader) callInto(target value, e *tree.Expr) bool {
	e = e.Bare()
	if e.Kind != tree.Call || target.expr.Op != ir.OpVar || target.expr.Type != target.number.Type() {
		return false
	}
	o := e.Kids[0].Bare().Object
	if o == nil || o.Func == nil || o.Number != target.number {
		return false
	}
	r.call(e, target.expr, true)
	return true
}

// call reads a call. If its result is needed, that goes to the variable into, or else to a temporary.
func (r *reader) call(e *tree.Expr, into *ir.Expr, needed bool) value {
	if o := e.Kids[0].Bare().Object; o != nil && o.Storage == tree.Function && o.Func == nil {
		if v, ok := r.libraryCall(o.Name, e.Kids[1:]); ok {
			return v
		}
		if o.Name == "printf" && !needed && r.print(e.Kids[1:]) {
			return value{}
		}
	}
	callee, why := r.unit.callee(e)
	if callee == nil {
		panic(unmodelled(why))
	}
	call := &ir.Expr{Op: ir.OpCall, Type: callee.sig.Result, Callee: callee.sig}
	for _, s := range callee.supply {
		arg := r.argument(callee, s, e.Kids[1:])
		if arg.Type.Kind == ir.Array && slices.Contains(call.Args, arg) {
			panic(unmodelled(callee.Tree.Name + " is passed " + arg.Var.Name + " and names it too"))
		}
		call.Args = append(call.Args, arg)
	}
	if needed && into == nil && callee.Tree.Number != 0 {
		into = r.temporary(callee.Tree.Number)
	}
	r.do(ir.Stmt{Kind: ir.Call, Dst: into, Src: call})
	if into == nil {
		return value{}
	}
	return value{expr: into, number: callee.Tree.Number}
}

func (r *reader) argument(callee *reader, s supply, args []*tree.Expr) *ir.Expr {
	o := s.object
	if i := slices.Index(callee.Tree.Params, o); i >= 0 {
		if len(o.Dims) == 0 {
			return as(o.Number.Type(), r.convert(r.value(args[i]), o.Number))
		}
		o = args[i].Bare().Object
	}
	switch v := r.VarOf[r.modelled(o)]; {
	case s.extent >= 0:
		return v.Type.Extents()[s.extent]
	case r.Vars[v.ID].Boxed && !callee.changes[o]:
		return element(v, []*ir.Expr{ir.IntConst(0)})
	default:
		return v.Ref
	}
}

// Formats holds, for each promoted type, the formats by which printf writes all of a value.
var Formats = map[csyntax.Number][]string{
	csyntax.Int: {"%d", "%i"}, csyntax.UInt: {"%u"}, csyntax.Long: {"%ld", "%lld"}, csyntax.ULong: {"%lu", "%zu", "%llu"},
	csyntax.Float: {"%.17g"}, csyntax.Double: {"%.17g"},
}

// print reads a printf that is exactly a `write`.
func (r *reader) print(args []*tree.Expr) bool {
	if len(args) != 2 || args[0].Kind != tree.String {
		return false
	}
	format, ok := strings.CutSuffix(args[0].Op[1:], `\n"`)
	return ok && r.try(func() {
		v := r.number(args[1])
		if !slices.Contains(Formats[v.number.Promoted()], format) {
			panic(unmodelled("its format loses something"))
		}
		number := v.number.Promoted()
		if number == csyntax.Float {
			number = csyntax.Double
		}
		r.do(ir.Stmt{Kind: ir.Write, Src: r.convert(v, number)})
	}) == ""
}
