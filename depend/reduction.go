package depend

import "transcheck/ir"

// accumulation returns the associative and commutative operator that op is a use of, or 0.
func accumulation(op ir.Op) ir.Op {
	switch op {
	case ir.OpAdd, ir.OpSub:
		return ir.OpAdd
	case ir.OpMul, ir.OpMin, ir.OpMax, ir.OpBitAnd, ir.OpBitOr, ir.OpBitXor:
		return op
	}
	return 0
}

// readUpdate adds the reads of e if it combines the statement's target with other operands by op alone.
// Any further mention of the target is an ordinary read.
func (c *collector) readUpdate(e *ir.Expr, op ir.Op) bool {
	if op != 0 && e.Equal(c.node.Dst) {
		c.readOperands(e, nil)
		c.reference(e, touch{update: op})
		return true
	}
	if op == 0 || accumulation(e.Op) != op {
		return false
	}
	for k, arg := range e.Args {
		if (k == 0 || e.Op != ir.OpSub) && c.readUpdate(arg, op) {
			c.read(e.Args[1-k], nil)
			return true
		}
	}
	return false
}

// extremum recognises `if e > m { m := e }` and its like, at the condition or at the assignment. It returns m, and
// the operator of which the two nodes together are an update.
func (a *Analysis) extremum(n *ir.Node) (*ir.Var, ir.Op) {
	test := n
	if n.Kind == ir.Assign {
		test = a.forest.Idom(n)
	}
	if test == nil || test.Kind != ir.Cond || test.Src.Op < ir.OpLt || test.Src.Op > ir.OpGe {
		return nil, 0
	}
	set, compared := test.Succ[0], test.Src.Args
	if n != test && n != set || set.Kind != ir.Assign || set.Dst.Op != ir.OpVar || !set.Dst.Type.IsInteger() ||
		set.Succ[0] != test.Succ[1] || set.Src.Mentions(set.Dst.Var) {
		return nil, 0
	}
	for from := range a.fn.Preds(set) {
		if from != test {
			return nil, 0
		}
	}
	greater, lesser := compared[0], compared[1]
	if test.Src.Op <= ir.OpLe {
		greater, lesser = lesser, greater
	}
	switch {
	case greater.Equal(set.Src) && lesser.Equal(set.Dst):
		return set.Dst.Var, ir.OpMax
	case lesser.Equal(set.Src) && greater.Equal(set.Dst):
		return set.Dst.Var, ir.OpMin
	}
	return nil, 0
}

// commute reports whether s and t are ends of updates that give one result in either order.
func (a *Analysis) commute(s, t *touch) bool {
	if s.update == 0 || s.update != t.update || s.expr.Type != t.expr.Type || !s.expr.Type.IsInteger() {
		return false
	}
	mayOverflow := a.summaries.limits.IntWidth != 0 && s.expr.Type == ir.IntType && (s.update == ir.OpAdd || s.update == ir.OpMul)
	return !mayOverflow
}
