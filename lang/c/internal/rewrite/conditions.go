package rewrite

import (
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/lang"
)

// This file adds to a guard the conditions of the dependence test on which the changes within its region rest: that
// `ld >= m`, say, or that two ranges of bytes are apart.

// conditionalChanges returns the changes within the region that have conditions.
func (w *writer) conditionalChanges() (found []lang.Change) {
	for _, c := range w.conditional {
		if w.region.hasOld(w.old.Graph.Nodes[c.Node.Origin]) {
			found = append(found, c)
		}
	}
	return found
}

// requireConditions refuses if one of them cannot be tested where the region starts.
func (w *writer) requireConditions() {
	for _, change := range w.conditionalChanges() {
		for _, c := range change.Conditions {
			if !w.requireCondition(c) {
				cause := w.errorAt(int(change.Node.Pos)-1, "the rewrite is right only if %s, and that cannot be tested first", c.Text)
				panic(refusal{err: cause, node: change.Node})
			}
		}
	}
}

func (w *writer) requireCondition(c depend.Condition) bool {
	if c.Kind == depend.Holds {
		return w.requireTrue(c.Test)
	}
	var prints [2]footprint
	for i, r := range c.Ranges {
		var unknown *ir.Expr
		if prints[i], unknown = w.footprintOf(spanOfRange(r)); unknown != nil {
			return false
		}
	}
	w.requireApart(prints[0], prints[1])
	return true
}

// requireTrue adds a test to the guard, and reports whether a guard may evaluate it.
func (w *writer) requireTrue(test *ir.Expr) bool {
	made, ok := w.inGuard(test)
	if ok {
		w.require(made.Expr)
	}
	return ok
}

// spanOfRange counts in elements if the range is made of whole ones, and else in bytes.
func spanOfRange(r depend.Range) span {
	if v := r.Variable(); v != nil {
		return span{base: v.Ref}
	}
	base := r.Base
	var low, high *ir.Expr
	if elem := base.Type.Elem; elem != nil {
		if hasVariableSize(elem) && elem.Element().IsScalar() {
			elem = elem.Element()
			base = ir.Convert(ir.PointerTo(elem), base)
		}
		if size, known := elem.Size(); known && size > 0 {
			low, high = divided(r.Low, size), divided(r.High, size)
		}
	}
	if low == nil || high == nil {
		base, low, high = ir.Convert(ir.PointerTo(ir.Basic(ir.U8)), r.Base), r.Low, r.High
	}
	return span{base: base, first: simplify(low), last: simplify(ir.Binary(ir.OpSub, high, ir.IntConst(1)))}
}

// divided returns an int divided by a positive constant, or nil unless its form shows that there is no remainder.
func divided(e *ir.Expr, by int64) *ir.Expr {
	switch {
	case by == 1:
		return e
	case e.Op == ir.OpConst && e.Int()%by == 0:
		return ir.IntConst(e.Int() / by)
	case e.Op == ir.OpMul:
		for i, arg := range e.Args {
			if factor := divided(arg, by); factor != nil {
				return times(factor, e.Args[1-i])
			}
		}
	case e.Op == ir.OpAdd, e.Op == ir.OpSub, e.Op == ir.OpNeg, e.Op == ir.OpMin, e.Op == ir.OpMax:
		isExact := true
		made := e.MapArgs(func(arg *ir.Expr) *ir.Expr {
			part := divided(arg, by)
			isExact = isExact && part != nil
			return part
		})
		if isExact {
			return made
		}
	}
	return nil
}

// checkConditionsTested refuses a change with conditions that lies in no region, and so has no guard.
func (f *function) checkConditionsTested() {
	for _, c := range f.changes {
		if len(c.Conditions) > 0 && c.Func.Name == f.now.Name && f.owner[c.Node.Origin] == nil {
			f.refuseAt(c.Node, "the rewrite is right only if %s, and no guard can stand here", c.Conditions[0].Text)
		}
	}
}
