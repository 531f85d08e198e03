package lower

import (
	"cmp"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// indexOf returns the local variable that the test of a `for` compares and that its header changes, or nil.
func indexOf(s *tree.Stmt) *tree.Object {
	if s.Kind != tree.For || s.Expr == nil || csyntax.PrecRelation != s.Expr.Bare().Precedence() {
		return nil
	}
	for _, side := range s.Expr.Bare().Kids {
		side = side.Bare()
		if side.Kind == tree.Postfix {
			side = side.Kids[0].Bare()
		}
		o := side.Object
		if o != nil && o.Storage == tree.Local && side.Unmodelled() == "" && o.Type.IsInteger() &&
			changesOf(o, s.Expr.Walk)+changesOf(o, s.Step.Walk) == 1 {
			return o
		}
	}
	return nil
}

// changesOf counts the assignments to a variable among the expressions that walk visits.
func changesOf(o *tree.Object, walk func(func(*tree.Expr))) (count int) {
	walk(func(e *tree.Expr) {
		if e.Changes() && e.Kids[0].Bare().Object == o {
			count++
		}
	})
	return count
}

// isInduction reports whether only a loop's header changes its index, and its body runs only after its test.
func isInduction(s *tree.Stmt, index *tree.Object) bool {
	ok := index != nil && !index.Escapes && changesOf(index, s.Body[0].WalkExprs) == 0 && casesIn(s.Body[0], nil) == nil
	s.Body[0].Walk(func(s *tree.Stmt) { ok = ok && s.Kind != tree.Label })
	s.Init.WalkExprs(func(e *tree.Expr) { ok = ok && e.Kind != tree.Statements }) // these are read after the test
	return ok
}

// A header is the three parts of a `for`, read but not yet in the graph.
type header struct {
	init, test, step pending
	cond             *ir.Expr
}

func (r *reader) loop(p *Part) {
	defer r.env.Scope()()
	defer func(out, next exit, b *block) { r.out, r.next, r.block = out, next, b }(r.out, r.next, r.block)
	r.block = r.scopes.blocks[p.Stmt]
	r.out, r.next = r.newExit(), r.newExit()
	for _, o := range r.block.outlived {
		r.caveat("a pointer to " + o.Name + " may outlive the loop that declares it")
	}
	if p.Kind == tree.Do {
		r.doLoop(p)
	} else if h := r.header(p.Stmt); h.isCounting() {
		r.forLoop(p, h)
	} else {
		r.whileLoop(p, h)
	}
	r.b.Place(r.out.label)
}

// header reads a loop's three parts, and assumes what they show of its index.
func (r *reader) header(s *tree.Stmt) (h header) {
	r.inHeader = true
	defer func() { r.inHeader = false }()
	s.Init.Walk(func(init *tree.Stmt) {
		if init.Kind == tree.Declarator {
			r.declarator(init)
		} else if init.Expr != nil {
			r.discard(init.Expr)
		}
	})
	h.init, r.pending = r.pending, pending{}
	index := indexOf(s)
	if index == nil || !isInduction(s, index) {
		r.testAndStep(s, &h, nil)
		r.mayWrap(index)
	} else if v := r.VarOf[index]; !r.countDown(s, &h, v) && !r.indexed(s, &h, v) {
		r.mayWrap(index)
	}
	return h
}

// testAndStep reads a loop's test and step. The step is read knowing that the test held of index, if there is one.
func (r *reader) testAndStep(s *tree.Stmt, h *header, index *ir.Var) {
	h.cond = ir.BoolConst(true)
	if s.Expr != nil {
		h.cond = inclusive(truth(r.value(s.Expr)), r.VarOf[indexOf(s)])
	}
	h.test, r.pending = r.pending, pending{}
	if index != nil && len(h.test.steps) == 0 && len(h.cond.Args) == 2 && h.cond.Args[0].Var == index {
		switch h.cond.Op {
		case ir.OpLe:
			r.env.Assume(index.Ref, r.env.Of(h.cond.Args[1]).AtMost())
		case ir.OpGe:
			r.env.Assume(index.Ref, r.env.Of(h.cond.Args[1]).AtLeast())
		}
	}
	if s.Step != nil {
		r.discard(s.Step)
	}
	h.step, r.pending = r.pending, pending{}
}

// inclusive returns the test of a loop as a `for` has it: the index on the left, and <= or >=. Whether the loop is
// then a counted one is for package loopnest to say.
func inclusive(c *ir.Expr, index *ir.Var) *ir.Expr {
	if !c.Op.IsOrdering() {
		return c
	}
	if index == nil || c.Args[1].Var != index {
		index = c.Args[0].Var
	}
	limit, ok := c.Limit(index, true)
	if !ok || index.Constant() != nil {
		return c
	}
	if limit.Offset != 0 {
		limit.Bound = plus(limit.Bound, limit.Offset)
	}
	return ir.Binary(limit.Op, index.Ref, limit.Bound)
}

// indexed reads the test and step of a loop whose index is an induction variable. It reports whether the step adds a
// constant and cannot wrap.
func (r *reader) indexed(s *tree.Stmt, h *header, index *ir.Var) bool {
	next := r.nextValue(s.Step, indexOf(s))
	if next == nil {
		r.testAndStep(s, h, index)
		return false
	}
	passed := r.env.Of(index.Ref)
	if i := assigning(h.init.steps, index); i >= 0 && h.init.steps[i].Kind == ir.Assign && isStraight(h.init.steps) {
		passed = passed.Meet(r.env.Of(h.init.steps[i].Src))
	}
	if next.Op == ir.OpSub {
		passed = passed.AtMost()
	} else {
		passed = passed.AtLeast()
	}
	if index.Type.IsBounded() && !r.unit.File.Dialect.Wraps { // it faults instead of wrapping
		r.env.Assume(index.Ref, passed)
	}
	r.testAndStep(s, h, index)
	i := assigning(h.step.steps, index)
	if i < 0 || h.step.steps[i].Kind != ir.Assign || !r.env.Of(next).Fits(r.Vars[index.ID].Number) {
		return false
	}
	h.step.steps[i].Src = next
	r.env.Assume(index.Ref, passed)
	return true
}

// assigning returns the place of the last of some steps that sets a variable, or -1.
func assigning(steps []step, v *ir.Var) int {
	for i, s := range slices.Backward(steps) {
		if s.Dst != nil && s.Dst.Var == v {
			return i
		}
	}
	return -1
}

func isStraight(steps []step) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return s.Kind == ir.Cond || s.block != nil })
}

// nextValue returns `index + c` or `index - c` if e always adds or subtracts the positive constant c; else nil.
func (r *reader) nextValue(e *tree.Expr, index *tree.Object) *ir.Expr {
	v := r.VarOf[index]
	if e == nil || v.Type.Kind != ir.Int {
		return nil
	}
	e = e.Bare()
	if e.Kind == tree.Binary && e.Op == "," {
		return cmp.Or(r.nextValue(e.Kids[0], index), r.nextValue(e.Kids[1], index))
	}
	if !e.Changes() || e.Kids[0].Bare().Object != index {
		return nil
	}
	sign, by := e.Op, ir.IntConst(1)
	if e.Kind == tree.Assign {
		amount := e.Kids[1].Bare()
		if sign == "" && amount.Kind == tree.Binary && amount.Kids[0].Bare().Object == index {
			sign, amount = amount.Op, amount.Kids[1]
		}
		// In a wider or an unsigned type, the sum would wrap into a signed index.
		if !amount.Type.IsInteger() || v.Type.IsBounded() && csyntax.Common(index.Number, amount.Type.Number) != index.Number {
			return nil
		}
		by = r.pure(amount)
	}
	op := map[string]ir.Op{"+": ir.OpAdd, "++": ir.OpAdd, "-": ir.OpSub, "--": ir.OpSub}[sign]
	if by == nil || op == 0 {
		return nil
	}
	if by.Op == ir.OpConst && by.Int() < 0 {
		op, by = op.Dual(), ir.IntConst(-by.Int())
	}
	by = mathematical(by)
	if values := r.env.Of(by); !isConstant(by) || values.Min.Sign() <= 0 || !values.Fits(csyntax.Int) {
		return nil
	}
	return &ir.Expr{Op: op, Type: v.Type, Args: []*ir.Expr{v.Ref, by}}
}

// isConstant reports whether e is made of literals and named constants.
func isConstant(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool { return readsMemory(part) || part.Var != nil && part.Var.Constant() == nil })
}

// countDown reads `for (T i = n; i-- > lo; )` as `for i := n - 1 downto lo`.
func (r *reader) countDown(s *tree.Stmt, h *header, index *ir.Var) bool {
	test := s.Expr.Bare()
	left := test.Kids[0].Bare()
	if s.Step != nil || s.Init.Kind != tree.Declaration || s.Init.Body[0].Object != indexOf(s) || test.Op != ">" ||
		left.Kind != tree.Postfix || left.Op != "--" || len(h.init.steps) != 1 || h.init.steps[0].Kind != ir.Assign ||
		h.init.steps[0].Dst.Var != index || index.Type.Kind != ir.Int || !test.Kids[1].Type.IsInteger() {
		return false
	}
	number := indexOf(s).Number
	if index.Type.IsBounded() && r.unit.File.Dialect.Wraps && !r.env.Of(plus(h.init.steps[0].Src, -1)).Fits(number) {
		return false
	}
	if lo := r.pure(test.Kids[1]); lo == nil || lo.Mentions(index) || !r.env.Of(lo).Fits(number) ||
		test.Kids[1].Type.Number.IsUnsigned() && !number.IsUnsigned() {
		return false
	}
	lo := r.value(test.Kids[1])
	h.init.steps[0].Src = plus(h.init.steps[0].Src, -1)
	h.cond = ir.Binary(ir.OpGe, index.Ref, mathematical(lo.expr))
	h.test, r.pending = r.pending, pending{}
	h.step.steps = []step{{Stmt: ir.Stmt{Kind: ir.Assign, Dst: index.Ref, Src: apply(ir.OpSub, index.Type, index.Ref, ir.IntConst(1))}}}
	r.env.Assume(index.Ref, ranges.Range{Min: r.env.Of(lo.expr).Min, Max: r.env.Of(h.init.steps[0].Src).Max})
	return true
}

// isCounting reports whether the header ends its start and its step by setting the variable that it tests.
// If it has several counters, it first puts that one last.
func (h *header) isCounting() bool {
	if len(h.test.steps) > 0 || len(h.cond.Args) != 2 || h.cond.Args[0].Op != ir.OpVar {
		return false
	}
	index := h.cond.Args[0].Var
	return putLast(h.init.steps, index) && putLast(h.step.steps, index)
}

func putLast(steps []step, v *ir.Var) bool {
	i := assigning(steps, v)
	if i < 0 || steps[i].Kind != ir.Assign || !isStraight(steps[i:]) || steps[len(steps)-1].isEnd {
		return false
	}
	moved := steps[i]
	for _, s := range steps[i+1:] {
		if s.Kind != ir.Assign || s.Any(readsMemory) || moved.Any(readsMemory) ||
			s.Src.Mentions(v) || moved.Src.Mentions(s.Dst.Var) {
			return false
		}
	}
	copy(steps[i:], steps[i+1:])
	steps[len(steps)-1] = moved
	return true
}

// readsMemory reports whether e is an element, a member or `*p`.
func readsMemory(e *ir.Expr) bool { return e.Op.IsPlace() && e.Op != ir.OpVar }

// allButLast adds the steps of a part of a header but the last, and returns the site of that.
func (r *reader) allButLast(part pending) Site {
	r.pending = pending{steps: part.steps[:len(part.steps)-1], known: part.known}
	r.flush(tree.Span{})
	return r.site(part.known)
}

func (r *reader) forLoop(p *Part, h header) {
	p.Canonical = len(h.init.steps) == 1 && len(h.step.steps) == 1 && (p.Init.Kind == tree.Eval || len(p.Init.Body) == 1)
	init := r.allButLast(h.init)
	r.b.For(h.init.steps[len(h.init.steps)-1].Stmt, h.cond, h.step.steps[len(h.step.steps)-1].Stmt)
	p.Test = r.count() + 1
	r.Sites, r.labelled = append(r.Sites, init, r.site(h.test.known)), false
	r.stmt(p.Body[0])
	r.moveTo(p.Start)
	r.b.Place(r.next.label)
	step := r.allButLast(h.step)
	r.b.End()
	r.Sites = append(r.Sites, step)
}

func (r *reader) whileLoop(p *Part, h header) {
	r.pending = h.init
	r.flush(tree.Span{})
	head := r.b.NewLabel("")
	r.b.Place(head)
	p.Test, r.pending = r.count(), h.test
	if len(r.steps) > 0 {
		r.flush(tree.Span{})
		r.b.If(h.cond)
	} else {
		r.b.While(h.cond)
	}
	if len(h.test.steps) == 0 && p.Expr != nil {
		r.made(r.own(p.Expr.Span))
	} else {
		r.made(nil)
	}
	r.stmt(p.Body[0])
	r.moveTo(p.Start)
	r.b.Place(r.next.label)
	r.pending = h.step
	if p.Step != nil {
		r.flush(p.Step.Span)
	}
	if len(h.test.steps) > 0 {
		r.b.Goto(head)
	}
	r.b.End()
}

func (r *reader) doLoop(p *Part) {
	head := r.b.NewLabel("")
	r.b.Place(head)
	r.stmt(p.Body[0])
	r.b.Place(r.next.label)
	r.moveTo(p.Expr.Start)
	p.Test = r.count()
	c, own := r.condition(p.Expr)
	r.b.IfGoto(c, head, ir.NoLabel)
	r.made(own)
}
