package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/loopnest"
)

// This file bounds a subscript over all iterations of a region's loops, by an expression that a guard can evaluate
// before them. It relies on the subscript being monotone in each index.

// extreme returns a bound, above or below, on an int expression of an old node over one run of the region.
// The bound can be evaluated at the region's start. It is nil if none is found.
//
// Each index is replaced by one of its own bounds, innermost first, so that `k - i` under `i <= k` cancels.
func (w *writer) extreme(e *ir.Expr, at *ir.Node, above bool) *ir.Expr {
	e = w.expanded(e, at, 0)
	for loop := w.oldLoops.Innermost(at); loop != nil && w.region.hasOld(loop.Head); loop = loop.Parent {
		if c := w.closedLoops[loop]; c != nil && e.Mentions(c.Index) {
			e = w.monotone(simplify(e), c.Index, c.First, w.expanded(c.atStart(c.Last), loop.Head, 0), at, above)
		} else if index, low, high := w.counter(loop); index != nil && at != loop.Head {
			e = w.monotone(simplify(e), index, w.expanded(low, loop.Head, 0), w.expanded(high, loop.Head, 0), at, above)
		}
	}
	e = simplify(e)
	if w.invariant(e) {
		return e
	}
	limits := w.env.Of(e) // a table that a small or a masked value indexes
	switch {
	case !limits.Fits(csyntax.UShort) || e.Any(func(part *ir.Expr) bool { return isNamedConstant(part.Var) }):
		return nil
	case above:
		return ir.IntConst(limits.Max.Int64())
	}
	return ir.IntConst(limits.Min.Int64())
}

// longestChain bounds how many temporaries a subscript is seen through.
const longestChain = 8

// expanded returns e with each variable that the region assigns once, before a node, replaced by its value.
func (w *writer) expanded(e *ir.Expr, at *ir.Node, depth int) *ir.Expr {
	e = w.inClosedForm(e, at)
	if e.Op != ir.OpVar || !w.isRegister(e.Var) || depth == longestChain {
		return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return w.expanded(arg, at, depth) })
	}
	defs := slices.DeleteFunc(slices.Clone(w.region.oldNodes),
		func(n *ir.Node) bool { return !changes([]*ir.Node{n}, e.Var) })
	if len(defs) != 1 || defs[0].Kind != ir.Assign || defs[0] == at || !w.oldLoops.Dominates(defs[0], at) {
		return e
	}
	if loop := w.oldLoops.Innermost(defs[0]); loop != nil && !loop.Contains(at) {
		return e
	}
	return w.expanded(defs[0].Src, defs[0], depth+1)
}

// counter returns the index of a loop that moves it only toward its bound, though perhaps not by a constant, with
// its least and its greatest value in the body.
func (w *writer) counter(loop *loopnest.Loop) (index *ir.Var, low, high *ir.Expr) {
	h, err := w.oldCounted.Header(loop.Head)
	if err != nil || h.First.Mentions(h.Index) || !w.oldCounted.IsInduction(h) {
		return nil, nil, nil
	}
	low, high = h.First, h.Last
	progress := difference(h.Next.Src, h.Index.Ref)
	if h.Down {
		low, high = high, low
		progress = difference(h.Index.Ref, h.Next.Src)
	}
	if !w.requireNotNegative(progress, h.Test) {
		return nil, nil, nil
	}
	return h.Index, low, high
}

// monotone returns a bound on e in which the index does not occur, if e rises or falls with it.
func (w *writer) monotone(e *ir.Expr, index *ir.Var, low, high *ir.Expr, at *ir.Node, above bool) *ir.Expr {
	switch {
	case !e.Mentions(index):
		return e
	case e.Op == ir.OpVar && above:
		return high
	case e.Op == ir.OpVar:
		return low
	}
	rises := w.directions(e, index, at)
	if rises == nil {
		return e
	}
	made := *e
	made.Args = slices.Clone(e.Args)
	for i, arg := range e.Args {
		made.Args[i] = w.monotone(arg, index, low, high, at, above == rises[i])
	}
	return &made
}

// directions reports for each operand of e whether e rises with it; nil if that is not known.
func (w *writer) directions(e *ir.Expr, index *ir.Var, at *ir.Node) []bool {
	if e.Type.Kind != ir.Int || !e.Args[0].Type.IsInteger() {
		return nil
	}
	switch e.Op {
	case ir.OpAdd, ir.OpMin, ir.OpMax:
		return []bool{true, true}
	case ir.OpSub:
		return []bool{true, false}
	case ir.OpNeg:
		return []bool{false}
	case ir.OpConvert:
		return []bool{true}
	case ir.OpMul, ir.OpDiv, ir.OpFloorDiv, ir.OpShr:
		factor := e.Args[1]
		if e.Op == ir.OpMul && factor.Mentions(index) {
			factor = e.Args[0]
		}
		if factor.Op == ir.OpConst {
			return []bool{factor.Int() >= 0, factor.Int() >= 0}
		}
		if isNamedConstant(factor.Var) && w.env.Of(factor).Min.Sign() >= 0 {
			return []bool{true, true}
		}
		if e.Op == ir.OpMul && !factor.Mentions(index) && w.requireNotNegative(factor, at) {
			return []bool{true, true}
		}
	}
	return nil
}

// requireNotNegative reports whether e is never negative at a node, given a condition that it may add to the guard.
func (w *writer) requireNotNegative(e *ir.Expr, at *ir.Node) bool {
	if w.env.Of(e).Min.Sign() >= 0 {
		return true
	}
	if !w.invariant(e) {
		if w.bounding[e.String()] {
			return false
		}
		w.bounding[e.String()] = true
		defer delete(w.bounding, e.String())
		e = w.extreme(e, at, false)
		if e == nil {
			return false
		}
	}
	if limits := w.env.Of(e); limits.Min.Sign() >= 0 || limits.Max.Sign() < 0 {
		return limits.Min.Sign() >= 0
	}
	t, ok := w.inGuard(e)
	if ok {
		w.require(csyntax.Binary(t.Expr, ">=", csyntax.Integer(0)))
	}
	return ok
}
