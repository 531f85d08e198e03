package schedule

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// A lowering rebuilds one marked loop around its body, which stays where it is with its private variables renamed.
//
// Some variables get no copy. An array that is First or Last, or has no fixed size, is shared by all iterations, as it is
// by those of one thread; if it is Last, the last iteration runs last. A variable that a type mentions is shared too.
type lowering struct {
	loopnest.Counted
	fn    *ir.Func
	mark  *ir.Parallel
	nodes []*ir.Node // of the loop
	order interp.Schedule

	copies map[*ir.Var]*ir.Var
	starts map[*ir.Var]*ir.Var // the values before the loop
	open   []edge              // those that lead to the next node that is added
}

type edge struct {
	from *ir.Node
	slot int
}

func (l *lowering) lower(keepsFloats bool) {
	isKept := func(c ir.Clause) bool { return keepsFloats && c.Role == ir.Reduce && c.Var.Type.Element().IsFloat() }
	inOrder := slices.ContainsFunc(l.mark.Clauses, isKept)
	l.makeCopies(isKept)
	for from, slot := range l.fn.Preds(l.Test) {
		if from != l.Next {
			l.open = append(l.open, edge{from, slot})
		}
	}
	l.saveStarts()
	count := l.countIterations()
	position, k := l.variable("position", ir.IntType), l.variable("k", ir.IntType)
	l.assign(position, ir.IntConst(0))
	l.eachReduction(l.startReduction)
	l.while(ir.Binary(ir.OpLt, position.Ref, count), func() {
		l.assign(k, position.Ref)
		threadEnds := ir.BoolConst(true)
		if !inOrder {
			threadEnds = l.permute(k, count)
		}
		l.startIteration(k.Ref)
		l.body()
		l.when(ir.Binary(ir.OpEq, k.Ref, plus(count, -1)), l.keepLastValues)
		l.assign(position, plus(position.Ref, 1))
		l.when(ir.Binary(ir.OpOr, ir.Binary(ir.OpEq, position.Ref, count), threadEnds), func() {
			l.eachReduction(l.combine)
			l.eachReduction(l.startReduction)
		})
	})
	if l.mark.NeedsIteration {
		l.when(ir.Binary(ir.OpEq, count, ir.IntConst(0)), l.spoilLastValues)
	}
	l.leadTo(l.Exit)
	l.fn.Remove(l.Test, l.Exit)
}

func (l *lowering) makeCopies(isKept func(ir.Clause) bool) {
	l.copies, l.starts = map[*ir.Var]*ir.Var{}, map[*ir.Var]*ir.Var{}
	l.copies[l.Index] = l.variable(l.Index.Name, l.Index.Type)
	for _, c := range l.mark.Clauses {
		v := c.Var
		_, hasSize := v.Type.Size()
		inType := func(n *ir.Node) bool { return effects.AnyExtent(n.Stmt, v.Ref.Equal) }
		if l.copies[v] != nil || isKept(c) || !v.Type.IsScalar() && (c.Role == ir.First || c.Role == ir.Last || !hasSize) || slices.ContainsFunc(l.nodes, inType) {
			continue
		}
		l.copies[v] = l.variable(v.Name, v.Type)
		l.copies[v].Shown = "the private copy of " + v.ShownName()
		l.copies[v].MayBeUnset = true
	}
}

// eachCopied visits the clauses with a role whose variables have copies.
func (l *lowering) eachCopied(role ir.Role, visit func(c ir.Clause, own *ir.Var)) {
	for _, c := range l.mark.Clauses {
		if own := l.copies[c.Var]; own != nil && c.Role == role {
			visit(c, own)
		}
	}
}

func (l *lowering) eachReduction(visit func(ir.Clause, *ir.Var)) { l.eachCopied(ir.Reduce, visit) }

func (l *lowering) saveStarts() {
	save := func(c ir.Clause, _ *ir.Var) {
		l.starts[c.Var] = l.variable("start", c.Var.Type)
		l.assign(l.starts[c.Var], c.Var.Ref)
	}
	save(ir.Clause{Var: l.Index}, nil)
	l.eachCopied(ir.First, save)
	l.eachCopied(ir.Linear, save)
}

// countIterations runs the loop's test and step alone, before any iteration, and returns how often the test passed.
func (l *lowering) countIterations() *ir.Expr {
	count := l.variable("count", ir.IntType)
	onlyIndex := map[*ir.Var]*ir.Var{l.Index: l.copies[l.Index]}
	test := renamed(l.Test.Src, onlyIndex)
	l.assign(count, ir.IntConst(0))
	l.assign(l.copies[l.Index], l.Index.Ref)
	head := l.add(ir.Stmt{Kind: ir.Cond, Src: test})
	stays := slices.Index(l.Test.Succs(), l.Body)
	l.open = []edge{{head, stays}}
	l.assign(count, plus(count.Ref, 1))
	l.assign(l.copies[l.Index], renamed(l.Next.Src, onlyIndex))
	l.leadTo(head)
	l.open = []edge{{head, 1 - stays}}
	return count.Ref
}

// permute turns k from a position in the order into the number of its iteration. It returns the test, for after the
// iteration, that this was the last of its thread.
func (l *lowering) permute(k *ir.Var, count *ir.Expr) (threadEnds *ir.Expr) {
	if slices.ContainsFunc(l.mark.Clauses, func(c ir.Clause) bool { return c.Role == ir.Last && l.copies[c.Var] == nil }) {
		count = plus(count, -1)
	}
	threadEnds = ir.BoolConst(true)
	l.when(ir.Binary(ir.OpLt, k.Ref, count), func() {
		if l.order == interp.Backwards {
			l.assign(k, ir.Binary(ir.OpSub, plus(count, -1), k.Ref))
			return
		}
		// 1, 3, 5, … modulo an odd number go on as 0, 2, 4, ….
		two := ir.IntConst(2)
		odd := plus(ir.Binary(ir.OpMul, ir.Binary(ir.OpDiv, count, two), two), 1)
		l.assign(k, ir.Binary(ir.OpRem, plus(ir.Binary(ir.OpMul, k.Ref, two), 1), odd))
		threadEnds = ir.Binary(ir.OpGe, plus(k.Ref, 2), count)
	})
	return threadEnds
}

func (l *lowering) startIteration(k *ir.Expr) {
	unset := func(c ir.Clause, own *ir.Var) {
		if c.Var != l.Index {
			l.add(ir.Declaration(own, true))
		}
	}
	l.eachCopied(ir.Private, unset)
	l.eachCopied(ir.Last, unset)
	l.eachCopied(ir.First, func(c ir.Clause, own *ir.Var) { l.assign(own, l.starts[c.Var].Ref) })
	advance := func(c ir.Clause, own *ir.Var) { l.assign(own, advanced(l.starts[c.Var].Ref, k, c.Step)) }
	l.eachCopied(ir.Linear, advance)
	advance(ir.Clause{Var: l.Index, Step: l.Step}, l.copies[l.Index])
}

// body goes through the loop's own nodes, its step included.
func (l *lowering) body() {
	for _, n := range l.nodes[1:] {
		n.Dst, n.Src = renamed(n.Dst, l.copies), renamed(n.Src, l.copies)
	}
	l.leadTo(l.Body)
	l.open = []edge{{l.Next, 0}}
}

func (l *lowering) keepLastValues() {
	keep := func(c ir.Clause, own *ir.Var) { l.assign(c.Var, own.Ref) }
	l.eachCopied(ir.Last, keep)
	l.eachCopied(ir.Linear, keep)
}

// spoilLastValues gives an arbitrary value to the variables that OpenMP leaves unspecified.
func (l *lowering) spoilLastValues() {
	const arbitrary = 85
	l.eachCopied(ir.Last, func(c ir.Clause, _ *ir.Var) {
		if t := c.Var.Type; t.IsInteger() || t.IsFloat() {
			l.assign(c.Var, converted(t, ir.IntConst(arbitrary)))
		} else {
			l.assign(c.Var, &ir.Expr{Op: ir.OpConst, Type: t})
		}
	})
}

// startReduction gives a copy the identity of its operator. Where combining twice changes nothing, the variable's own
// value does as well.
func (l *lowering) startReduction(c ir.Clause, own *ir.Var) {
	l.add(ir.Declaration(own, true))
	l.eachElement(c.Var.Ref, own.Ref, func(shared, own *ir.Expr) {
		start := shared
		switch c.Op {
		case ir.OpAdd, ir.OpBitXor:
			start = converted(own.Type, ir.IntConst(0))
		case ir.OpMul:
			start = converted(own.Type, ir.IntConst(1))
		}
		l.add(ir.Stmt{Kind: ir.Assign, Dst: own, Src: start})
	})
}

func (l *lowering) combine(c ir.Clause, own *ir.Var) {
	l.eachElement(c.Var.Ref, own.Ref, func(shared, own *ir.Expr) {
		l.add(ir.Stmt{Kind: ir.Assign, Dst: shared, Src: &ir.Expr{Op: c.Op, Type: own.Type, Args: []*ir.Expr{shared, own}}})
	})
}

// eachElement adds a loop nest over two arrays of one fixed size, with the body that visit adds. Scalars need no loop.
func (l *lowering) eachElement(x, y *ir.Expr, visit func(x, y *ir.Expr)) {
	if x.Type.Kind != ir.Array {
		visit(x, y)
		return
	}
	k := l.variable("element", ir.IntType)
	l.assign(k, ir.IntConst(0))
	l.while(ir.Binary(ir.OpLt, k.Ref, x.Type.Extent), func() {
		l.eachElement(ir.Index(x, k.Ref), ir.Index(y, k.Ref), visit)
		l.assign(k, plus(k.Ref, 1))
	})
}

func (l *lowering) variable(name string, t *ir.Type) *ir.Var { return l.fn.AddVar(name+"'", t) }

// add appends a node, which has the line of the loop's header.
func (l *lowering) add(s ir.Stmt) *ir.Node {
	n := l.fn.Insert(s, l.Test, l.fn.Before(l.Test))
	l.leadTo(n)
	l.open = []edge{{n, 0}}
	return n
}

func (l *lowering) leadTo(n *ir.Node) {
	for _, e := range l.open {
		l.fn.SetSucc(e.from, e.slot, n)
	}
}

func (l *lowering) assign(v *ir.Var, e *ir.Expr) { l.add(ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: e}) }

func (l *lowering) when(test *ir.Expr, then func()) {
	cond := l.add(ir.Stmt{Kind: ir.Cond, Src: test})
	then()
	l.open = append(l.open, edge{cond, 1})
}

func (l *lowering) while(test *ir.Expr, body func()) {
	cond := l.add(ir.Stmt{Kind: ir.Cond, Src: test})
	body()
	l.leadTo(cond)
	l.open = []edge{{cond, 1}}
}

func plus(e *ir.Expr, c int64) *ir.Expr { return ir.Binary(ir.OpAdd, e, ir.IntConst(c)) }

// converted returns an int as another type of number.
func converted(to *ir.Type, e *ir.Expr) *ir.Expr {
	if to.Kind == ir.Int {
		return e
	}
	return ir.Convert(to, e)
}

// advanced returns an integer or a pointer after k steps.
func advanced(start, k *ir.Expr, step int64) *ir.Expr {
	distance := ir.Binary(ir.OpMul, k, ir.IntConst(step))
	if start.Type.Kind == ir.Pointer {
		return ir.Address(ir.Index(start, distance))
	}
	return ir.Binary(ir.OpAdd, start, converted(start.Type, distance))
}

// renamed returns e, which may be nil, with other variables.
func renamed(e *ir.Expr, copies map[*ir.Var]*ir.Var) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar && copies[e.Var] != nil:
		return copies[e.Var].Ref
	}
	return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return renamed(arg, copies) })
}
