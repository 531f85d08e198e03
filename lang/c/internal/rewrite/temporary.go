package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/ranges"
)

// This file finds the values of the integer variables that rules made, and so the C types that they need.

// An assignedRange holds the values that the statements written so far assign to a new variable.
type assignedRange struct {
	ranges.Range
	widenings int
}

func (g assignedRange) orZero() ranges.Range {
	if g.widenings == 0 {
		return ranges.Exactly(0)
	}
	return g.Range
}

// maxWidenings is how often such a range may grow before it is widened to that of a `long`, so that retrying ends.
const maxWidenings = 4

// noteAssigned notes that a new variable is assigned some values.
func (p *printer) noteAssigned(v *ir.Var, values ranges.Range) {
	g := p.assigned[v]
	if values.Within(g.orZero()) {
		return
	}
	g = assignedRange{g.orZero().Join(values), g.widenings + 1}
	if g.widenings > maxWidenings {
		g.Range = typeRange(csyntax.Long)
	}
	p.assigned[v] = g
	p.long[v] = p.long[v] || !g.Fits(csyntax.Int)
	p.outdated = true
}

// savesOldValues reports whether each value of a new variable is one that the old text computes in a signed type.
func (f *function) savesOldValues(v *ir.Var) bool {
	saves, known := f.saves[v]
	if !known {
		saves = !slices.ContainsFunc(f.definitions[v], func(n *ir.Node) bool {
			return n.Kind != ir.Assign || n.Src.Mentions(v) || !f.wasComputed(n.Src)
		})
		f.saves[v] = saves
	}
	return saves
}

// savesUnsignedLong reports whether each value of a new variable is an `unsigned long` taken as an int.
func (f *function) savesUnsignedLong(v *ir.Var) bool {
	return len(f.definitions[v]) > 0 && !slices.ContainsFunc(f.definitions[v], func(n *ir.Node) bool {
		return n.Kind != ir.Assign || n.Src.Op != ir.OpConvert || n.Src.Args[0].Type.Kind != ir.U64
	})
}

// wasComputed reports whether the old text has e in a signed type, but for variables that hold some of its operands.
// It must not also have it in a wider type: patterns ignore bounds, so e may now stand for that one too.
func (f *function) wasComputed(e *ir.Expr) bool {
	if !e.Type.IsBounded() || e.Op == ir.OpVar {
		return false
	}
	if e.Op.IsPlace() {
		return true
	}
	found := false
	for t, olds := range f.oldInts(e.Op) {
		has := func(typesAgree func(old, now *ir.Type) bool) bool {
			return slices.ContainsFunc(olds, func(old *ir.Expr) bool { return f.abbreviates(old, e, typesAgree) })
		}
		if t == e.Type {
			found = has(func(old, now *ir.Type) bool { return old == now })
		} else if !e.Type.Holds(t) && has(func(_, _ *ir.Type) bool { return true }) {
			return false
		}
	}
	return found
}

// oldInts returns the ints of the old graph that have some operator, by their types.
func (f *function) oldInts(op ir.Op) map[*ir.Type][]*ir.Expr {
	if f.oldExprs[op] != nil {
		return f.oldExprs[op]
	}
	byType := map[*ir.Type][]*ir.Expr{}
	for _, n := range f.old.Graph.Nodes {
		n.Walk(func(e *ir.Expr) {
			if e.Op == op && isInt(e) {
				byType[e.Type] = append(byType[e.Type], e)
			}
		})
	}
	f.oldExprs[op] = byType
	return byType
}

// abbreviates reports whether an expression may be an old one with variables for some of its parts.
func (f *function) abbreviates(old, now *ir.Expr, typesAgree func(old, now *ir.Type) bool) bool {
	if old.SameHead(now) && typesAgree(old.Type, now.Type) {
		return slices.EqualFunc(old.Args, now.Args, func(x, y *ir.Expr) bool { return f.abbreviates(x, y, typesAgree) })
	}
	return f.isNew(now.Var) || f.isCell(now) || len(now.Args) == 0 && old.Op != ir.OpConst && !f.indices[old.Var]
}
