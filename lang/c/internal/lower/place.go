package lower

import (
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// This file reads lvalues, pointers and assignments.

// place reads an lvalue. Any other expression is put in a temporary.
func (r *reader) place(e *tree.Expr) *ir.Expr {
	switch e = e.Bare(); {
	case !e.IsPlace():
		v := r.value(e)
		if !v.expr.Op.IsPlace() {
			v = r.keep(v)
		}
		return v.expr
	case e.Kind == tree.String:
		return r.global(r.unit.stringLiteral(e)).Ref
	case e.Object != nil:
		if e.Kind == tree.Compound && e.Object.Storage == tree.Local {
			r.evaluateExtents(e.Extents, true)
			r.create(e.Object)
		}
		return r.variable(e.Object).Ref
	case e.Kind == tree.Index:
		return r.element(e)
	case e.Kind == tree.Unary:
		return r.followed(e.Kids[0])
	case e.Op == "->":
		return ir.Member(r.followed(e.Kids[0]), r.unit.fields[e.Member])
	}
	return ir.Member(r.place(e.Kids[0]), r.unit.fields[e.Member])
}

func (r *reader) element(e *tree.Expr) *ir.Expr {
	base := e.Kids[0]
	r.orderMatters(e, e.Kids...)
	var array *ir.Expr
	if base.Type.Kind == tree.ArrayType && base.IsPlace() && !isOpenEnded(base.Bare()) {
		array = r.place(base)
	} else {
		array = r.followable(r.value(base))
	}
	return ir.Index(array, subscript(r.value(e.Kids[1])))
}

// isOpenEnded reports whether gcc lets a subscript pass the extent of an array: it is a member of no elements, or is
// the last and has one.
func isOpenEnded(array *tree.Expr) bool {
	if array.Kind != tree.Select {
		return false
	}
	members := array.Member.Record.Members
	return array.Type.Count == 0 || array.Type.Count == 1 && members[len(members)-1] == array.Member && array.Root() == nil
}

// subscript returns an integer as an int, unless it may not fit 64 bits as one.
func subscript(v value) *ir.Expr {
	if v.expr.Type.Kind == ir.U64 && (v.expr.Op != ir.OpConst || v.expr.Int() < 0) {
		return v.expr
	}
	return mathematical(v.expr)
}

// followable returns a pointer as an operand of `*` or of a subscript, which the literal nil cannot be.
func (r *reader) followable(pointer value) *ir.Expr {
	if pointer.expr.Op == ir.OpConst {
		pointer = r.keep(pointer)
	}
	return pointer.expr
}

// followed returns the place that a pointer leads to.
func (r *reader) followed(e *tree.Expr) *ir.Expr {
	pointer := r.followable(r.value(e))
	if pointer.Op == ir.OpAddr && pointer.Args[0].Op != ir.OpVar {
		return pointer.Args[0]
	}
	return ir.Deref(pointer)
}

// address reads `&e`.
func (r *reader) address(e *tree.Expr) *ir.Expr {
	switch e = e.Bare(); {
	case e.Kind == tree.Unary && e.Op == "*":
		return r.value(e.Kids[0]).expr
	case e.Kind == tree.Name && e.Object.Storage == tree.Function:
		return ir.FuncAddress(r.unit.signature(e.Object))
	}
	place := r.place(e)
	if place.Op == ir.OpIndex && len(place.Args) == 2 && place.Args[0].Type.Kind == ir.Pointer && isZero(place.Args[1]) {
		return place.Args[0]
	}
	return ir.Address(place)
}

func isZero(e *ir.Expr) bool { return e.Op == ir.OpConst && e.Bits == 0 }

// load reads the value of an lvalue. An array or a function becomes a pointer.
func (r *reader) load(e *tree.Expr) value {
	switch {
	case e.Type.Kind == tree.FuncType:
		return value{r.address(e), e.Type.Decayed()}
	case e.Type.Kind == tree.ArrayType:
		return value{ir.Address(ir.Index(r.place(e), ir.IntConst(0))), e.Type.Decayed()}
	case e.Type.Restrict && (e.Object == nil || e.Object.Storage == tree.Static):
		r.caveat("`" + e.Words() + "` is a restricted pointer")
	}
	if constant := r.unit.constantOf(e.Object); r.folds && constant != nil {
		return value{constant, e.Type}
	}
	return value{r.place(e), e.Type}
}

// asPointer returns a pointer converted to another type.
func asPointer(t *ir.Type, e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpConvert && e.Type.Kind == ir.Pointer {
		e = e.Args[0]
	}
	switch {
	case e.Op == ir.OpConst:
		return &ir.Expr{Op: ir.OpConst, Type: t}
	case e.Type.Same(t):
		return e
	}
	return ir.Convert(t, e)
}

// steppable returns a pointer as an operand of arithmetic. As in gcc, one to void moves by bytes.
func (r *reader) steppable(pointer value) *ir.Expr {
	e := r.followable(pointer)
	if e.Type.Elem.Kind == ir.Void {
		return asPointer(ir.PointerTo(ir.Basic(ir.U8)), e)
	}
	return e
}

// operateOnPointers applies a binary operator of which some operand is a pointer.
func (r *reader) operateOnPointers(op ir.Op, x, y value) value {
	if x.typ.Kind != tree.PointerType && op == ir.OpAdd {
		x, y = y, x
	}
	switch {
	case op.IsComparison():
		t := x.expr.Type
		if t.Kind != ir.Pointer {
			t = y.expr.Type
		}
		return integerValue(ir.Binary(op, pointerOrNull(t, x), pointerOrNull(t, y)))
	case y.typ.Kind == tree.PointerType:
		left := r.steppable(x)
		return value{apply(ir.OpSub, ir.Int64Type, left, asPointer(left.Type, r.steppable(y))), tree.TypeOf(csyntax.Long)}
	}
	by := subscript(y)
	if isZero(by) {
		return x
	}
	if op == ir.OpSub {
		by = apply(ir.OpNeg, ir.IntType, mathematical(by))
	}
	base := r.steppable(x)
	if first := base; first.Op == ir.OpAddr && first.Args[0].Op == ir.OpIndex {
		if args := first.Args[0].Args; len(args) == 2 && args[0].Op == ir.OpVar && isZero(args[1]) {
			base = args[0] // `a + k` is `&a[k]`
		}
	}
	return value{asPointer(x.expr.Type, ir.Address(ir.Index(base, by))), x.typ}
}

// pointerOrNull returns a pointer, or an integer that is a null pointer constant, as a pointer of some type.
func pointerOrNull(t *ir.Type, v value) *ir.Expr {
	if v.typ.Kind != tree.PointerType {
		return &ir.Expr{Op: ir.OpConst, Type: t}
	}
	return asPointer(t, v.expr)
}

// target reads what an assignment changes.
func (r *reader) target(e *tree.Expr) value {
	start := r.begin()
	v := value{r.place(e), e.Type}
	if root := v.expr.Root(); root != nil && root.Global != nil && root.Global.Const {
		// The store is a fault, which the notation can say only through a pointer.
		v.expr = ir.Deref(r.keep(value{ir.Address(v.expr), e.Type.Pointer()}).expr)
	}
	r.spell(e, start, v)
	return v
}

// assignment reads =, a compound assignment, ++ or --.
func (r *reader) assignment(e *tree.Expr, needed bool) value {
	if e.Kind == tree.Assign {
		r.checkAssignment(e)
	}
	target := r.target(e.Kids[0])
	var v, result value
	switch {
	case e.Kind == tree.Assign && e.Op == "" && !needed:
		r.assign(target, e.Kids[1])
		return value{}
	case e.Kind == tree.Assign && e.Op == "":
		v = r.value(e.Kids[1])
	case e.Kind == tree.Assign:
		v = r.operate(operators[e.Op], target, r.value(e.Kids[1]))
	default:
		if needed && e.Kind == tree.Postfix {
			result = r.keep(target)
		}
		v = r.operate(operators[e.Op[:1]], target, integerValue(ir.IntConst(1)))
	}
	if o := e.Kids[0].Bare().Object; needed && result.expr == nil && (o == nil || o.Storage == tree.Static || o.Escapes) {
		v = r.settled(r.convertTo(v, target.typ)) // the target may change, or move, before the value is used
		result = v
	}
	r.store(target, v)
	if result.expr == nil {
		return target
	}
	return result
}

// assign reads `target = e`, as one statement if e is a call whose result needs no conversion.
func (r *reader) assign(target value, e *tree.Expr) {
	call := e.Bare()
	if call.Kind != tree.Call || target.expr.Op != ir.OpVar || call.Unmodelled() != "" {
		r.store(target, r.value(e))
	} else if v := r.call(call, target.expr, true); v.expr != target.expr || !r.justSet(target.expr) {
		r.store(target, v)
	}
}

// justSet reports whether the last step is a call whose result goes to a variable.
func (r *reader) justSet(variable *ir.Expr) bool {
	return len(r.steps) > 0 && r.steps[len(r.steps)-1].Kind == ir.Call && r.steps[len(r.steps)-1].Dst == variable
}

func (r *reader) store(target, v value) {
	source := r.stored(v, target.typ, target.expr.Type)
	if target.expr.Type == ir.IntType && !r.inHeader && !r.env.Of(source).Fits(csyntax.Long) {
		for _, o := range r.Vars[target.expr.Var.ID].Objects {
			r.mayWrap(o) // the interpreter's int has only 64 bits
		}
	}
	r.do(ir.Stmt{Kind: ir.Assign, Dst: target.expr, Src: source})
}

// stored returns v converted to a type of C, for a place that has the type t in the graph.
func (r *reader) stored(v value, to *tree.Type, t *ir.Type) *ir.Expr {
	switch to.Kind {
	case tree.NumberType:
		return as(t, r.convertTo(v, to).expr)
	case tree.PointerType:
		return pointerOrNull(t, v)
	}
	return v.expr
}
