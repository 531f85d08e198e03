package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// An address is part of the way to an element: an array, and the subscripts so far. Adding to a pointer moves
// along the dimension that comes next.
type address struct {
	object     *tree.Object
	subscripts []*ir.Expr
	offset     *ir.Expr // or nil
}

// place reads a scalar variable or an element.
func (r *reader) place(e *tree.Expr) value {
	if o := e.Object; e.Kind == tree.Name && o.Why == "" && isConstant(o) {
		known := r.known
		defer func() { r.known = known }() // its spelling lies elsewhere
		return value{expr: r.convert(r.value(o.Init[0].Value), o.Number), number: o.Number}
	}
	a := r.address(e)
	v := r.VarOf[a.object]
	switch {
	case len(a.subscripts) < len(a.object.Dims):
		panic(unmodelled(a.object.Name + " is used as a pointer"))
	case r.Vars[v.ID].Boxed:
		a.subscripts = []*ir.Expr{ir.IntConst(0)}
	case len(a.subscripts) == 0:
		return value{expr: v.Ref, number: a.object.Number}
	}
	return value{expr: element(v, a.subscripts), number: a.object.Number}
}

func element(array *ir.Var, subscripts []*ir.Expr) *ir.Expr {
	return &ir.Expr{Op: ir.OpIndex, Type: array.Type.Element(), Args: append([]*ir.Expr{array.Ref}, subscripts...)}
}

func (r *reader) address(e *tree.Expr) address {
	e = e.Bare()
	switch {
	case e.Kind == tree.Name:
		return address{object: r.modelled(e.Object)}
	case e.Kind == tree.Index:
		return r.address(e.Kids[0]).move(r, ir.OpAdd, e.Kids[1]).enter()
	case e.Kind == tree.Unary && e.Op == "*":
		return r.address(e.Kids[0]).enter()
	case e.Kind == tree.Binary && (e.Op == "+" || e.Op == "-"):
		return r.address(e.Kids[0]).move(r, operators[e.Op], e.Kids[1])
	}
	r.value(e) // it has a reason of its own, if any
	panic(unmodelled("it follows a pointer that it computes"))
}

func (r *reader) modelled(o *tree.Object) *tree.Object {
	switch {
	case o.Storage == tree.Function:
		panic(unmodelled("it takes the address of " + o.Name))
	case o.Why != "":
		panic(unmodelled(o.Name + " " + o.Why))
	case r.VarOf[o] == nil:
		panic(unmodelled(o.Name + " is used in its own declaration"))
	}
	return o
}

func (a address) move(r *reader, op ir.Op, by *tree.Expr) address {
	v := r.number(by)
	if v.number.IsFloat() {
		panic(unmodelled("a subscript is not an integer"))
	}
	k := subscript(v.expr)
	if v.spelling != nil && k != v.expr && sized(v.expr).Type.Kind == ir.U64 {
		v.spelling.Expr = k
	}
	switch {
	case a.offset != nil:
		a.offset = binary(op, a.offset, k)
	case op == ir.OpSub:
		a.offset = apply(ir.OpNeg, ir.IntType, k)
	default:
		a.offset = k
	}
	return a
}

func (a address) enter() address {
	if len(a.subscripts) == len(a.object.Dims) {
		panic(unmodelled("it follows a pointer that it computes"))
	}
	if a.offset == nil {
		a.offset = ir.IntConst(0)
	}
	return address{object: a.object, subscripts: append(a.subscripts, a.offset)}
}

// assignment reads =, a compound assignment, ++ or --.
func (r *reader) assignment(e *tree.Expr, needed bool) value {
	target := r.number(e.Kids[0])
	if op := target.expr.Op; op != ir.OpVar && op != ir.OpIndex {
		panic(unmodelled("it assigns to a constant"))
	}
	var v, before value
	switch {
	case e.Kind == tree.Assign && e.Op == "":
		if !needed && r.callInto(target, e.Kids[1]) {
			return value{}
		}
		v = r.value(e.Kids[1])
	case e.Kind == tree.Assign:
		v = r.operate(operators[e.Op], target, r.number(e.Kids[1]))
	default:
		if needed && e.Kind == tree.Postfix {
			before = r.keep(target)
		}
		v = r.operate(operators[e.Op[:1]], target, value{expr: ir.IntConst(1), number: csyntax.Int})
	}
	v = value{expr: r.convert(v, target.number), number: target.number}
	if needed && before.number == 0 && target.expr.Op == ir.OpIndex { // the store may change its own subscripts
		before = r.keep(v)
		v = before
	}
	r.store(target, v)
	if before.number != 0 {
		return before
	}
	return target
}

func (r *reader) store(target, v value) {
	r.do(ir.Stmt{Kind: ir.Assign, Dst: target.expr, Src: as(target.expr.Type, r.convert(v, target.number))})
}
