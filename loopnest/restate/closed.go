package restate

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A ClosedForm describes a counted loop, of any form, without changing it. In its expressions, a variable that the loop
// moves stands for its value when the loop starts.
type ClosedForm struct {
	// Range is that of a symbol, which numbers the trips from 0.
	bounds.Range
	// Guard lists the conditions under which the rest is true, and safe to evaluate, in the order of their testing.
	Guard []*ir.Expr
	Test  *ir.Node // the loop's way out
	Body  *ir.Node // where the test leads within it

	plan *plan
}

// ClosedForms returns a function that gives the closed form of a loop of the forest, or nil if it is not counted.
func ClosedForms(forest *loopnest.Forest, limits ir.Limits) func(*loopnest.Loop) *ClosedForm {
	f := analyse(forest.Func, forest, Options{Limits: limits}, nil)
	known := map[*loopnest.Loop]*ClosedForm{}
	return func(loop *loopnest.Loop) *ClosedForm {
		form, isKnown := known[loop]
		if !isKnown {
			form = f.closedForm(loop)
			known[loop] = form
		}
		return form
	}
}

func (f *function) closedForm(loop *loopnest.Loop) *ClosedForm {
	t := f.newTrip(loop)
	if t == nil {
		return nil
	}
	p := t.newPlan()
	if p == nil {
		return nil
	}
	p.Range = bounds.Range{Index: symbol("trip"), First: ir.IntConst(0), Step: 1}
	p.findLast()
	return &ClosedForm{Range: p.Range, Guard: slices.Concat(p.entry, p.conditions), Test: t.test, Body: t.test.Succ[t.stay], plan: p}
}

// Moved returns the variables that At replaces: the induction variables, and the temporaries that hold copies of them.
func (c *ClosedForm) Moved() (vars []*ir.Var) {
	for _, n := range c.plan.spine {
		if v := effects.Def(n.Stmt); c.plan.dropped[n] && !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	}
	return vars
}

// IsInBody reports whether a node of the loop runs only on the trips of the range, and not on a last one that ends at
// the test.
func (c *ClosedForm) IsInBody(n *ir.Node) bool {
	return c.plan.testsLast || !c.plan.forest.Dominates(n, c.Test)
}

// At returns the value that e has at a node of the body, in terms of the range's symbol.
func (c *ClosedForm) At(e *ir.Expr, n *ir.Node) *ir.Expr {
	return c.plan.inTermsOfIndex(ir.Stmt{Src: e}, n).Src
}
