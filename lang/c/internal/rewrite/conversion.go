package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// New text may compute in `long` what the old computed in `int`. This file writes out the conversions that C would then
// make by itself, since a compiler warns of those.

// convertsSilently reports whether every value of one type is one of another.
func convertsSilently(from, to csyntax.Number) bool {
	switch {
	case from == 0 || to == 0 || to == csyntax.Bool:
		return true
	case to.IsFloat():
		return from.Size() < to.Size() || from == to
	}
	return !from.IsFloat() && typeRange(from).Fits(to)
}

// converted returns a value that is stored in a place of some type, with a cast unless it is a literal, loses nothing,
// or has the type that the original's had.
func (p *printer) converted(value csyntax.Expr, e *ir.Expr, to csyntax.Number) csyntax.Expr {
	if convertsSilently(value.Number, to) || withoutConversions(e).Op == ir.OpConst {
		return value
	}
	if old := p.original; old.Src != nil && old.Kind == p.node.Kind && (old.Dst == nil || old.Dst.Type == p.node.Dst.Type) {
		for was := old.Src; ; was = was.Args[0] {
			if s := p.spellingOf(was); s != nil && s.Number == value.Number && !p.isNew(p.node.Dst.Root()) {
				return value
			} else if s != nil || was.Op != ir.OpConvert {
				break
			}
		}
	}
	return value.To(to)
}

// narrowsIfWide reports whether the text of a statement would convert a `long` to a smaller type by itself, if the
// index v were one.
func narrowsIfWide(s ir.Stmt, v *ir.Var) bool {
	var carries func(e *ir.Expr) bool // it is a `long` if v is
	carries = func(e *ir.Expr) bool {
		return e.Var == v || isInt(e) && !e.Op.IsPlace() && slices.ContainsFunc(e.Args, carries)
	}
	stores := s.Kind == ir.Return && s.Src != nil || s.Kind == ir.Assign && s.Dst.Var != v && s.Dst.Type.Width() < 64
	return stores && carries(s.Src) ||
		s.Any(func(e *ir.Expr) bool { return e.Op == ir.OpConvert && e.Type.IsFloat() && carries(e.Args[0]) })
}

// castsIndices reports whether the text in a span, which stands for the node, is best kept with a cast of each widened
// index to its old type.
func (p *printer) castsIndices(span tree.Span) (needed bool) {
	same := substitution{}
	for v := range p.wide {
		if narrowsIfWide(p.node.Stmt, v) {
			if !p.env.Of(v.Ref).Fits(p.function.number(v)) {
				return false
			}
			same[v] = v.Ref
		}
	}
	return len(same) > 0 && p.runsAsBefore && p.node.Equal(p.original.Stmt) && p.substitutable(span, same)
}
