package depend

import (
	"slices"

	"transcheck/ir"
)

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
	set, op, compared := test.Succ[0], test.Src.Op, test.Src.Args
	rest := test.Succ[1]
	// In `if (e <= m) continue; m = e;` the assignment is on the other edge.
	if rest.Kind == ir.Assign && pastSkip(rest.Succ[0]) == pastSkip(set) && compared[0].Type.IsInteger() {
		set, rest = rest, set
		op = op.Negated()
	}
	if n != test && n != set || set.Kind != ir.Assign || !isNumber(set.Dst.Type) ||
		pastSkip(set.Succ[0]) != pastSkip(rest) || set.Src.Any(set.Dst.Equal) || !a.isOnlyAfter(set, test) {
		return nil, 0
	}
	greater, lesser := compared[0], compared[1]
	if op.IsLess() {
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

// pastSkip returns n, or its successor if it does nothing.
func pastSkip(n *ir.Node) *ir.Node {
	if n.Kind == ir.Skip {
		return n.Succ[0]
	}
	return n
}

// isOnlyAfter reports whether n has no other predecessor than before.
func (a *Analysis) isOnlyAfter(n, before *ir.Node) bool {
	for from := range a.fn.Preds(n) {
		if from != before {
			return false
		}
	}
	return true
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
	target, value := a.assignmentAt(n)
	if target == nil || !isNumber(target.Type) {
		return nil, 0
	}
	if op := operatorOn(value, target, 0); op != 0 {
		return target, op
	}
	return nil, 0
}

// mayUpdateAt is updateAt for the tracer. It adds the updates whose order need not matter, but which no verdict names
// as reductions: `f = f && e`, `f = f || e` and `s = (s + e) % m`. For the last the operator is OpRem.
func (a *Analysis) mayUpdateAt(n *ir.Node) (*ir.Expr, ir.Op) {
	if target, op := a.updateAt(n); target != nil {
		return target, op
	}
	target, value := a.assignmentAt(n)
	if target == nil {
		return nil, 0
	}
	for value.Op == ir.OpConvert {
		value = value.Args[0]
	}
	isTarget := func(e *ir.Expr) bool { // or a test that it is not zero
		for e.Op == ir.OpConvert || e.Op == ir.OpNe && e.Args[1].Op == ir.OpConst && e.Args[1].Bits == 0 {
			e = e.Args[0]
		}
		return e.Equal(target)
	}
	isLogical := (value.Op == ir.OpAnd || value.Op == ir.OpOr) && slices.ContainsFunc(value.Args, isTarget)
	if isLogical || value.Op == ir.OpRem && operatorOn(value.Args[0], target, 0) != 0 {
		return target, value.Op
	}
	return nil, 0
}

// assignmentAt returns the place that n assigns and its new value, if that mentions the place once. n may also be either
// node of `t := e; x := t`, where t is not used again.
func (a *Analysis) assignmentAt(n *ir.Node) (target, value *ir.Expr) {
	if n.Kind != ir.Assign && n.Kind != ir.Call || n.Dst == nil {
		return nil, nil
	}
	target, value = n.Dst, n.Src
	if before := a.forest.Idom(n); a.isCopiedOn(before, n) {
		value = before.Src
	} else if a.isCopiedOn(n, n.Succ[0]) {
		target = n.Succ[0].Dst
	}
	mentions := 0
	value.Walk(func(e *ir.Expr) {
		if e.Equal(target) {
			mentions++
		}
	})
	if mentions != 1 {
		return nil, nil
	}
	return target, value
}

// isCopiedOn reports whether one node computes a temporary from a variable, only for the next to copy it back.
func (a *Analysis) isCopiedOn(first, next *ir.Node) bool {
	if first == nil || first.Kind != ir.Assign || next.Kind != ir.Assign || first.Succ[0] != next ||
		first.Dst.Op != ir.OpVar || next.Dst.Op != ir.OpVar || !next.Src.Equal(first.Dst) {
		return false
	}
	temporary := first.Dst.Var
	return temporary.Type == next.Dst.Type && temporary.Global == nil && temporary != next.Dst.Var &&
		first.Src.Any(next.Dst.Equal) && !first.Src.Any(first.Dst.Equal) && a.isOnlyAfter(next, first) && a.deadAt(temporary, next.Succ[0])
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
