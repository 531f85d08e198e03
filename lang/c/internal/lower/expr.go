package lower

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// pending is what a full expression does before its value is ready, and how its operands are spelled.
type pending struct {
	steps     []step
	known     []*Spelling
	outermost []*Spelling // those of known that are no part of another
}

// A step is a statement, the block of a statement expression, or else the condition, the `else` or the end of an `if`.
type step struct {
	ir.Stmt
	block         *tree.Stmt
	isElse, isEnd bool
	implicit      bool // as in Site
}

// A mark is how far a full expression had come when one of its parts began.
type mark struct{ steps, outermost int }

func (r *reader) begin() mark { return mark{len(r.steps), len(r.outermost)} }

// pure returns the value of e if it needs no steps, and else nil. It leaves no spellings.
func (r *reader) pure(e *tree.Expr) *ir.Expr {
	if e.HasEffects {
		return nil
	}
	before, vars := r.pending, len(r.vars)
	r.pending = pending{}
	defer func() { r.pending = before }()
	v := r.value(e)
	if len(r.steps) == 0 {
		return v.expr
	}
	if !slices.ContainsFunc(r.vars[vars:], func(v *ir.Var) bool { return v.Global != nil }) {
		r.vars, r.Vars = r.vars[:vars], r.Vars[:vars]
	}
	return nil
}

func (r *reader) do(s ir.Stmt) { r.steps = append(r.steps, step{Stmt: s}) }

func (r *reader) temporary(t *tree.Type) value {
	return value{r.addVar("t", r.typeOf(t), Variable{Type: t, Number: t.Number}).Ref, t}
}

// keep returns v in a new temporary.
func (r *reader) keep(v value) value {
	t := r.temporary(v.typ)
	if t.expr.Var.Shown = shortened(v.expr.Shown()); len(v.expr.Args) > 0 && (!v.expr.Op.IsPlace() || v.expr.Op == ir.OpDeref) {
		t.expr.Var.Shown = "(" + t.expr.Var.Shown + ")"
	}
	r.store(t, v)
	return t
}

// evaluate adds a step for a value that is not used, if finding it may fault.
func (r *reader) evaluate(v value) {
	if v.expr != nil && len(v.expr.Args) > 0 {
		r.keep(v)
	}
}

// value reads an expression, and records its spelling if it has no side effects.
func (r *reader) value(e *tree.Expr) value {
	start := r.begin()
	v := r.form(e)
	r.spell(e, start, v)
	if v.expr != nil && v.expr.Var != nil && len(r.steps) > start.steps && r.Tree != nil && r.Vars[v.expr.Var.ID].Name == "" {
		v.expr.Var.Shown = csyntax.Expr{Text: r.shown(e), Precedence: e.Precedence()}.Within(csyntax.PrecPostfix)
	}
	return v
}

// spell records that e, which has just been read, has the value v, unless that took steps.
func (r *reader) spell(e *tree.Expr, start mark, v value) {
	if len(r.steps) == start.steps && v.expr != nil {
		r.record(start, &Spelling{Span: e.Span, Expr: v.expr, Type: v.typ, Number: v.typ.Number, Precedence: e.Precedence()})
	}
}

// record adds a spelling, whose kids are those that have been made since a mark.
func (r *reader) record(start mark, s *Spelling) {
	s.Kids = inOrder(r.outermost[start.outermost:])
	r.known, r.outermost = append(r.known, s), append(r.outermost[:start.outermost], s)
}

// inOrder returns a copy of some spellings, in the order of the text.
func inOrder(spellings []*Spelling) []*Spelling {
	if len(spellings) == 0 {
		return nil
	}
	sorted := slices.Clone(spellings)
	slices.SortStableFunc(sorted, func(a, b *Spelling) int { return cmp.Compare(a.Start, b.Start) })
	return sorted
}

func (r *reader) form(e *tree.Expr) value {
	if v, ok := r.namedConstant(e); ok {
		return v
	}
	if why := e.Unmodelled(); why != "" {
		return r.unmodelled(e, why, true)
	}
	switch e.Kind {
	case tree.Literal:
		t := numberType(e.Type.Number).Unbounded()
		return value{&ir.Expr{Op: ir.OpConst, Type: t, Bits: uint64(t.Wrap(int64(e.Bits)))}, e.Type}
	case tree.Paren:
		return r.value(e.Kids[0])
	case tree.Unary:
		return r.unary(e)
	case tree.Assign, tree.Postfix:
		return r.assignment(e, true)
	case tree.Binary:
		return r.binary(e)
	case tree.Choice:
		return r.choice(e, e.Type.Kind != tree.VoidType)
	case tree.Call:
		return r.call(e, nil, true)
	case tree.Cast:
		return r.cast(e)
	case tree.SizeOf:
		return r.size(e)
	case tree.Statements:
		return r.statements(e, e.Type.Kind != tree.VoidType)
	}
	return r.load(e)
}

// namedConstant returns a constant with a Symbol as the global that stands for it.
func (r *reader) namedConstant(e *tree.Expr) (value, bool) {
	if e.Symbol == "" || r.folds || e.Type.Kind != tree.NumberType {
		return value{}, false
	}
	r.folds = true
	literal := r.pure(e)
	r.folds = false
	if literal != nil {
		literal = folded(as(numberType(e.Type.Number), literal))
	}
	if literal == nil {
		return value{}, false
	}
	return value{r.global(r.unit.namedConstant(e, literal)).Ref, e.Type}, true
}

// discard reads an expression for its side effects and its faults.
func (r *reader) discard(e *tree.Expr) {
	e = e.Bare()
	switch why := e.Unmodelled(); {
	case why != "":
		r.unmodelled(e, why, false)
	case e.Changes():
		r.assignment(e, false)
	case e.Kind == tree.Call:
		r.evaluate(r.call(e, nil, false))
	case e.Kind == tree.Binary && e.Op == ",":
		r.discard(e.Kids[0])
		r.discard(e.Kids[1])
	case e.Kind == tree.Choice && e.HasEffects:
		r.choice(e, false)
	case e.Kind == tree.Statements:
		r.statements(e, false)
	case e.Kind == tree.Name: // `(void)x` reads nothing, and the graph will not show that x is mentioned
		e.Object.Pinned = true
	case e.Kind != tree.Literal:
		r.evaluate(r.value(e))
	}
}

func (r *reader) cast(e *tree.Expr) value {
	r.evaluateExtents(e.Extents, false)
	if e.Type.Kind == tree.VoidType {
		r.discard(e.Kids[0])
		return value{}
	}
	if to := e.Type; to.Kind == tree.PointerType && to.Elem.Align() > alignmentOf(e.Kids[0]) {
		r.caveat(fmt.Sprintf("a pointer is converted to one that must be aligned to %d bytes", to.Elem.Align()))
	}
	return r.convertTo(r.value(e.Kids[0]), e.Type)
}

// alignmentOf returns the alignment that the type of a pointer promises, before any casts to `void *`. A pointer whose
// type says nothing counts as aligned.
func alignmentOf(pointer *tree.Expr) int64 {
	pointer = pointer.Bare()
	switch t := pointer.Type.Decayed(); {
	case t.Kind == tree.PointerType && t.Elem.Kind != tree.VoidType:
		return t.Elem.Align()
	case t.Kind == tree.PointerType && pointer.Kind == tree.Cast:
		return alignmentOf(pointer.Kids[0])
	}
	return math.MaxInt64
}

// size reads a sizeof whose value is found at run time.
func (r *reader) size(e *tree.Expr) value {
	r.evaluateExtents(e.Extents, false)
	for _, operand := range e.Kids {
		r.discard(operand)
	}
	each, _ := e.Of.Element().Size()
	size := as(ir.Basic(ir.U64), ir.IntConst(each))
	for _, extent := range r.typeOf(e.Of).Extents() {
		size = apply(ir.OpMul, size.Type, as(size.Type, extent), size)
	}
	return value{size, e.Type}
}

func (r *reader) statements(e *tree.Expr, needed bool) (result value) {
	if needed {
		result = r.temporary(e.Type)
		r.results[e.Body.Result()] = result
	}
	r.steps = append(r.steps, step{block: e.Body})
	return result
}

func (r *reader) unary(e *tree.Expr) value {
	switch e.Op {
	case "++", "--":
		return r.assignment(e, true)
	case "*":
		return r.load(e)
	case "&":
		return value{r.address(e.Kids[0]), e.Type}
	case "!":
		return integerValue(apply(ir.OpNot, ir.BoolType, truth(r.value(e.Kids[0]))))
	case "~":
		return r.operate(ir.OpBitXor, r.value(e.Kids[0]), integerValue(ir.IntConst(-1)))
	}
	t := numberType(e.Type.Number)
	x := r.stored(r.value(e.Kids[0]), e.Type, t)
	if e.Op == "-" {
		x = r.signed(ir.OpNeg, e.Type.Number, x)
	}
	return value{x, e.Type}
}

func (r *reader) binary(e *tree.Expr) value {
	switch e.Op {
	case ",":
		r.discard(e.Kids[0])
		return r.value(e.Kids[1])
	case "&&", "||":
		return r.logical(e)
	}
	op := operators[e.Op]
	x := r.value(e.Kids[0])
	// Like gcc, go from left to right, but read a variable last where the operands can be exchanged.
	exchangeable := op == ir.OpAdd || op == ir.OpMul || op.IsBitwise() || op.IsComparison()
	if r.orderMatters(e, e.Kids...) && (x.expr.Op != ir.OpVar || !exchangeable) {
		x = r.settled(x)
	}
	return r.operate(op, x, r.value(e.Kids[1]))
}

// aside runs read for what happens only on some condition, and returns its steps apart.
func (r *reader) aside(read func()) []step {
	before := r.steps
	r.steps = nil
	read()
	steps := r.steps
	r.steps = before
	return steps
}

// branchOn adds an `if` with some steps on each side.
func (r *reader) branchOn(c *ir.Expr, then, otherwise []step) {
	r.do(ir.Stmt{Kind: ir.Cond, Src: c})
	r.steps = append(r.steps, then...)
	if len(otherwise) > 0 {
		r.steps = append(append(r.steps, step{isElse: true}), otherwise...)
	}
	r.steps = append(r.steps, step{isEnd: true})
}

func (r *reader) logical(e *tree.Expr) value {
	x := truth(r.value(e.Kids[0]))
	var y *ir.Expr
	steps := r.aside(func() { y = truth(r.value(e.Kids[1])) })
	op := ir.OpAnd
	if e.Op == "||" {
		op = ir.OpOr
	}
	if len(steps) == 0 {
		return integerValue(ir.Binary(op, x, y))
	}
	t := r.keep(numberValue(x, csyntax.Bool)).expr
	goesOn := t
	if op == ir.OpOr {
		goesOn = apply(ir.OpNot, ir.BoolType, t)
	}
	r.branchOn(goesOn, append(steps, step{Stmt: ir.Stmt{Kind: ir.Assign, Dst: t, Src: y}}), nil)
	return integerValue(t)
}

func (r *reader) choice(e *tree.Expr, needed bool) value {
	arms := [2]value{r.value(e.Kids[0])}
	if len(e.Kids) == 2 { // `x ?: y` has the value of x if that is not zero
		arms[0] = r.settled(arms[0])
	}
	c := truth(arms[0])
	if r.folds {
		c = cmp.Or(folded(c), c)
	}
	var steps [2][]step
	for i, kid := range e.Kids[1:] {
		i += 3 - len(e.Kids)
		steps[i] = r.aside(func() {
			if needed {
				arms[i] = r.value(kid)
			} else {
				r.discard(kid)
			}
		})
	}
	var result value
	if needed {
		x, y := r.convertTo(arms[0], e.Type), r.convertTo(arms[1], e.Type)
		if picked := pick(c, x.expr, y.expr); picked != nil && len(steps[0])+len(steps[1]) == 0 {
			return value{picked, e.Type}
		}
		result = r.temporary(e.Type)
		for i, arm := range []value{x, y} {
			steps[i] = append(steps[i], r.aside(func() { r.store(result, arm) })...)
		}
	}
	r.branchOn(c, steps[0], steps[1])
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
	case x.Type.IsFloat():
		return extremum(c, x, y)
	case !c.Op.IsComparison() || !c.Args[0].Type.IsInteger() || !x.Type.IsInteger():
		return nil
	}
	plain := ir.Binary(c.Op, mathematical(c.Args[0]), mathematical(c.Args[1]))
	return cmp.Or(extremum(c, x, y), extremum(plain, mathematical(x), mathematical(y)))
}
