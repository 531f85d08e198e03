package region

// This file has what planning needs for the rules that change where a block keeps its data: `b[a[i] -> t]`, in which
// an element gives way to a variable, and `b[x -> xs[i]]`, in which a variable gives way to an element.

import (
	"fmt"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// A standIn is a variable that takes the place of an expression for a moment, so that all the substitutions of a block
// replace variables, and can be made at once.
type standIn struct {
	old      *ir.Expr
	variable *ir.Var
}

// withStandIns returns s with each expression that the edit replaces written as its stand-in.
func (e edit) withStandIns(s ir.Stmt) (made ir.Stmt, err error) {
	var replace func(*ir.Expr) *ir.Expr
	replace = func(part *ir.Expr) *ir.Expr {
		if part == nil {
			return nil
		}
		for _, in := range e.standIns {
			if part.Op == ir.OpAddr && part.Args[0].Equal(in.old) {
				err = fmt.Errorf("`%s` takes the address of what is replaced", s)
			}
			if part.Equal(in.old) {
				return in.variable.Ref
			}
		}
		return part.MapArgs(replace)
	}
	if len(e.standIns) == 0 {
		return s, nil
	}
	made = ir.Stmt{Kind: s.Kind, Dst: replace(s.Dst), Src: replace(s.Src)}
	return made, err
}

func isNoElement(value *ir.Expr) bool { return value != nil && value.Op != ir.OpIndex }

// withoutDeclaration returns what a `var` of a scalar comes to once an element has taken the variable's place.
func withoutDeclaration(s ir.Stmt) ir.Stmt {
	switch {
	case s.Kind != ir.Declare || s.Dst.Op != ir.OpIndex || !s.Dst.Type.IsScalar():
		return s
	case s.Src.IsUnset():
		return ir.Stmt{Kind: ir.Skip}
	}
	return ir.Stmt{Kind: ir.Assign, Dst: s.Dst, Src: &ir.Expr{Op: ir.OpConst, Type: s.Dst.Type.Unbounded()}}
}

// isKnown reports whether the replacement starts with a test that has just held. So several elements that one loop keeps
// in variables share the test that it runs.
func (p *planner) isKnown(cond *ir.Expr) bool {
	const farthest = 256
	if len(p.drafts) > 0 {
		return false
	}
	n := p.region.Entry
	for range farthest {
		from, slot := p.onlyWayTo(n)
		switch {
		case from == nil:
			return false
		case from.Kind == ir.Cond:
			return slot == 0 && from.Src.Equal(cond)
		case effects.Def(from.Stmt) == nil || !p.graph.Addressed.Transparent(from.Stmt, cond):
			return false
		}
		n = from
	}
	return false
}

// onlyWayTo returns the one edge that leads to n, or nil if there are several.
func (p *planner) onlyWayTo(n *ir.Node) (only *ir.Node, onlySlot int) {
	for from, slot := range p.graph.Func.Preds(n) {
		if only != nil {
			return nil, 0
		}
		only, onlySlot = from, slot
	}
	return only, onlySlot
}
