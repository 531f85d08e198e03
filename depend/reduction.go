package depend

import "transcheck/ir"

// A reduction updates a variable or an element by one associative and commutative operator, as s := s + a[i] does.
// Two such updates depend on each other, but give the same result in either order.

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

// collectUpdate adds the reads of e, if e combines the statement's target with other operands by op alone.
// Any further mention of the target is an ordinary read.
func (c *collector) collectUpdate(e *ir.Expr, op ir.Op) bool {
	if op != 0 && e.Equal(c.node.Dst) {
		c.collect(ir.Stmt{Src: e}, op)
		return true
	}
	if op == 0 || accumulation(e.Op) != op {
		return false
	}
	for k, arg := range e.Args {
		if (k == 0 || e.Op != ir.OpSub) && c.collectUpdate(arg, op) {
			c.collect(ir.Stmt{Src: e.Args[1-k]}, 0)
			return true
		}
	}
	return false
}

// extremum recognises `if e > m { m := e }` and its like, at the condition or at the assignment. It returns m, and
// the operator of which the two nodes together are an update.
func (a *Analysis) extremum(n *ir.Node) (*ir.Expr, ir.Op) {
	test := n
	if n.Kind == ir.Assign {
		test = a.forest.Idom(n)
	}
	if test == nil || test.Kind != ir.Cond || !test.Src.Op.IsOrdering() {
		return nil, 0
	}
	set, compared := test.Succ[0], test.Src.Args
	if n != test && n != set || set.Kind != ir.Assign || !isNumber(set.Dst.Type) ||
		set.Succ[0] != test.Succ[1] || set.Src.Any(set.Dst.Equal) {
		return nil, 0
	}
	for from := range a.fn.Preds(set) {
		if from != test {
			return nil, 0
		}
	}
	greater, lesser := compared[0], compared[1]
	if test.Src.Op.IsLess() {
		greater, lesser = lesser, greater
	}
	switch {
	case greater.Equal(set.Src) && lesser.Equal(set.Dst):
		return set.Dst, ir.OpMax
	case lesser.Equal(set.Src) && greater.Equal(set.Dst):
		return set.Dst, ir.OpMin
	}
	return nil, 0
}

// commute reports whether s and t belong to updates that give one result in either order.
func (a *Analysis) commute(s, t *access) bool {
	if s.update == 0 || s.update != t.update || s.Ref.Type != t.Ref.Type || !s.Ref.Type.IsInteger() {
		return false
	}
	overflowIsUndefined := s.Ref.Type.IsBounded() || a.summaries.limits.BoundsInt && s.Ref.Type.Kind == ir.Int
	return !overflowIsUndefined || s.update != ir.OpAdd && s.update != ir.OpMul
}

func isNumber(t *ir.Type) bool { return t.IsInteger() || t.IsFloat() }

// updateAt returns the place that n updates and the operator, if n is all or part of an update that mentions the place
// in no other way. Unlike the updates that commute, these may be of floats, and may compute in a wider type.
func (a *Analysis) updateAt(n *ir.Node) (*ir.Expr, ir.Op) {
	if target, op := a.extremum(n); target != nil {
		return target, op
	}
	if n.Kind != ir.Assign && n.Kind != ir.Call || n.Dst == nil || !isNumber(n.Dst.Type) {
		return nil, 0
	}
	mentions := 0
	n.Src.Walk(func(e *ir.Expr) {
		if e.Equal(n.Dst) {
			mentions++
		}
	})
	if op := operatorOn(n.Src, n.Dst, 0); mentions == 1 && op != 0 {
		return n.Dst, op
	}
	return nil, 0
}

// operatorOn returns the one associative and commutative operator by which e combines target with other operands, or 0.
// outer is that of the expressions around e, if there is one yet.
func operatorOn(e, target *ir.Expr, outer ir.Op) ir.Op {
	if e.Equal(target) {
		return outer
	}
	size, _ := e.Type.Size()
	least, _ := target.Type.Size()
	if !isNumber(e.Type) || e.Type.IsFloat() != target.Type.IsFloat() || size < least {
		return 0
	}
	op := accumulation(e.Op)
	if e.Op == ir.OpCall && e.Callee.Library {
		op = map[string]ir.Op{"fmax": ir.OpMax, "fmaxf": ir.OpMax, "fmin": ir.OpMin, "fminf": ir.OpMin}[e.Callee.Name]
	}
	switch isExtremum := op == ir.OpMin || op == ir.OpMax; {
	case e.Op == ir.OpConvert:
		return operatorOn(e.Args[0], target, outer)
	case op == 0, outer != 0 && op != outer:
		return 0
	case isExtremum && !e.Type.IsFloat() && e.Type.Unbounded() != target.Type.Unbounded(): // a conversion may not keep the order
		return 0
	}
	if found := operatorOn(e.Args[0], target, op); found != 0 || e.Op == ir.OpSub {
		return found
	}
	return operatorOn(e.Args[1], target, op)
}
