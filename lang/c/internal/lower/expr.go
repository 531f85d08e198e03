package lower

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// unmodelled unwinds the reading of a full expression, with the reason why it has no model.
type unmodelled string

// pending is what a full expression does before its value is ready. It reaches the graph only if all of the
// expression has a model.
type pending struct {
	steps []step
	known []*Spelling
}

// A step is a statement, or else the condition, the `else` or the end of an `if`.
type step struct {
	ir.Stmt
	isElse, isEnd bool
}

// try runs read. If that meets something without a model, it undoes what read did and returns the reason.
func (r *reader) try(read func()) (why unmodelled) {
	before, vars := r.pending, len(r.vars)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unmodelled:
			r.pending = before
			r.vars, r.Vars = r.vars[:vars], r.Vars[:vars]
			why = cause
		default:
			panic(cause)
		}
	}()
	read()
	return ""
}

// pure returns the value of e if it has a model and no side effects.
func (r *reader) pure(e *tree.Expr) (v value, ok bool) {
	why := r.try(func() {
		steps := len(r.steps)
		v = r.value(e)
		if len(r.steps) > steps || v.number == 0 {
			panic(unmodelled("it has side effects"))
		}
	})
	return v, why == ""
}

func (r *reader) do(s ir.Stmt) { r.steps = append(r.steps, step{Stmt: s}) }

func (r *reader) temporary(n csyntax.Number) *ir.Expr {
	return r.addVar("t", n.Type(), Variable{Number: n}).Ref
}

// keep returns v in a new temporary.
func (r *reader) keep(v value) value {
	t := r.temporary(v.number)
	r.do(ir.Stmt{Kind: ir.Assign, Dst: t, Src: as(t.Type, v.expr)})
	return value{expr: t, number: v.number}
}

// value reads an expression, and records its spelling if it has no side effects.
func (r *reader) value(e *tree.Expr) value {
	steps, known := len(r.steps), len(r.known)
	v := r.form(e)
	v.spelling = nil
	if len(r.steps) == steps && v.number != 0 {
		v.spelling = &Spelling{Span: e.Span, Expr: v.expr, Number: v.number, Precedence: e.Precedence()}
		v.spelling.Kids = outermost(r.known[known:])
		r.known = append(r.known, v.spelling)
	}
	return v
}

// outermost returns those of some spellings that are not part of a later one.
func outermost(known []*Spelling) []*Spelling {
	var tops []*Spelling
	for i := len(known) - 1; i >= 0; i-- {
		tops = append(tops, known[i])
		for first := known[i]; len(first.Kids) > 0; first = first.Kids[0] {
			for known[i] != first.Kids[0] {
				i--
			}
		}
	}
	slices.Reverse(tops)
	return tops
}

// number reads an expression that must have a value.
func (r *reader) number(e *tree.Expr) value {
	v := r.value(e)
	if v.number == 0 {
		panic(unmodelled("a value is void"))
	}
	return v
}

func (r *reader) form(e *tree.Expr) value {
	switch e.Kind {
	case tree.Literal:
		return value{expr: &ir.Expr{Op: ir.OpConst, Type: e.Number.Type(), Bits: e.Bits}, number: e.Number}
	case tree.Name, tree.Index:
		return r.place(e)
	case tree.Paren:
		return r.value(e.Kids[0])
	case tree.Unary:
		return r.unary(e)
	case tree.Assign, tree.Postfix:
		return r.assignment(e, true)
	case tree.Binary:
		return r.binary(e)
	case tree.Choice:
		return r.choice(e)
	case tree.Call:
		return r.call(e, nil, true)
	case tree.Cast:
		if e.Number == 0 {
			r.discard(e.Kids[0])
			return value{}
		}
		return value{expr: r.convert(r.value(e.Kids[0]), e.Number), number: e.Number}
	case tree.String:
		panic(unmodelled("it holds a string"))
	}
	panic(unmodelled(e.Op))
}

// discard reads an expression for its side effects.
func (r *reader) discard(e *tree.Expr) {
	e = e.Bare()
	switch {
	case e.Changes():
		r.assignment(e, false)
	case e.Kind == tree.Call:
		r.call(e, nil, false)
	case e.Kind == tree.Binary && e.Op == ",":
		r.discard(e.Kids[0])
		r.discard(e.Kids[1])
	default:
		e.Walk(func(part *tree.Expr) { // the graph will not show that these are mentioned
			if part.Kind == tree.Name {
				part.Object.Pinned = true
			}
		})
		if e.Kind != tree.Name || e.Object.Why == "is volatile" {
			r.value(e)
		}
	}
}

func (r *reader) unary(e *tree.Expr) value {
	switch e.Op {
	case "++", "--":
		return r.assignment(e, true)
	case "*":
		return r.place(e)
	case "&":
		panic(unmodelled("it takes an address"))
	}
	v := r.number(e.Kids[0])
	number := v.number.Promoted()
	switch x := as(number.Type(), r.convert(v, number)); e.Op {
	case "!":
		return value{expr: apply(ir.OpNot, ir.BoolType, truth(v)), number: csyntax.Int}
	case "-":
		return value{expr: apply(ir.OpNeg, x.Type, x), number: number}
	case "~":
		return r.operate(ir.OpBitXor, v, value{expr: ir.IntConst(-1), number: csyntax.Int})
	default:
		return value{expr: x, number: number}
	}
}

func (r *reader) binary(e *tree.Expr) value {
	switch e.Op {
	case ",":
		r.discard(e.Kids[0])
		return r.value(e.Kids[1])
	case "&&", "||":
		return r.logical(e)
	}
	x := r.number(e.Kids[0])
	return r.operate(operators[e.Op], x, r.number(e.Kids[1]))
}

// aside reads an expression that runs only on some condition, and returns its steps apart.
func (r *reader) aside(e *tree.Expr) (value, []step) {
	before := len(r.steps)
	v := r.value(e)
	steps := slices.Clone(r.steps[before:])
	r.steps = r.steps[:before]
	return v, steps
}

func (r *reader) logical(e *tree.Expr) value {
	x := truth(r.number(e.Kids[0]))
	y, steps := r.aside(e.Kids[1])
	op, right := ir.OpAnd, r.convert(y, csyntax.Bool)
	if e.Op == "||" {
		op = ir.OpOr
	}
	if len(steps) == 0 {
		return value{expr: ir.Binary(op, x, right), number: csyntax.Int}
	}
	t := r.keep(value{expr: x, number: csyntax.Bool}).expr
	goesOn := t
	if op == ir.OpOr {
		goesOn = apply(ir.OpNot, ir.BoolType, t)
	}
	r.do(ir.Stmt{Kind: ir.Cond, Src: goesOn})
	r.steps = append(r.steps, steps...)
	r.do(ir.Stmt{Kind: ir.Assign, Dst: t, Src: right})
	r.steps = append(r.steps, step{isEnd: true})
	return value{expr: t, number: csyntax.Int}
}

func (r *reader) choice(e *tree.Expr) value {
	c := truth(r.number(e.Kids[0]))
	x, xSteps := r.aside(e.Kids[1])
	y, ySteps := r.aside(e.Kids[2])
	var result value
	if x.number != 0 && y.number != 0 {
		result.number = csyntax.Common(x.number, y.number)
		a, b := r.convert(x, result.number), r.convert(y, result.number)
		if len(xSteps)+len(ySteps) == 0 {
			result.expr = pick(c, a, b)
			if result.expr != nil {
				return result
			}
		}
		result.expr = r.temporary(result.number)
		xSteps = append(xSteps, step{Stmt: ir.Stmt{Kind: ir.Assign, Dst: result.expr, Src: as(result.expr.Type, a)}})
		ySteps = append(ySteps, step{Stmt: ir.Stmt{Kind: ir.Assign, Dst: result.expr, Src: as(result.expr.Type, b)}})
	}
	r.do(ir.Stmt{Kind: ir.Cond, Src: c})
	r.steps = append(append(r.steps, xSteps...), step{isElse: true})
	r.steps = append(append(r.steps, ySteps...), step{isEnd: true})
	return result
}

// pick returns `c ? x : y` as one expression, if it can be.
func pick(c, x, y *ir.Expr) *ir.Expr {
	switch {
	case c.Op == ir.OpConst && c.Bits != 0:
		return x
	case c.Op == ir.OpConst:
		return y
	case x.Equal(ir.IntConst(1)) && y.Equal(ir.IntConst(0)):
		return mathematical(c)
	case !c.Op.IsComparison() || c.Args[0].Type.IsFloat() != x.Type.IsFloat():
		return nil
	case x.Type.IsFloat():
		return extremum(c, x, y)
	}
	plain := ir.Binary(c.Op, mathematical(c.Args[0]), mathematical(c.Args[1]))
	if e := extremum(c, x, y); e != nil {
		return e
	}
	return extremum(plain, mathematical(x), mathematical(y))
}
