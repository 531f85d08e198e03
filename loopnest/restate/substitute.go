package restate

import (
	"transcheck/ir"
	"transcheck/ir/bounds"
)

// Substitute returns e with values in the place of variables, as a restated body has it if no value wraps.
func Substitute(e *ir.Expr, values map[*ir.Var]*ir.Expr) *ir.Expr {
	s := newSubstitution()
	for v, value := range values {
		s.add(v, value, v.Type.Wraps())
	}
	return s.in(e)
}

// A substitution replaces variables, and tidies what that leaves: `*&p[k]` becomes `p[k]`, and `int(u32(k))` becomes k
// where k is known to fit.
type substitution struct {
	values map[*ir.Var]*ir.Expr
	isNew  map[*ir.Expr]bool // the values
	fits   map[*ir.Expr]bool // those that convert an int which does not wrap
}

func newSubstitution() substitution {
	return substitution{map[*ir.Var]*ir.Expr{}, map[*ir.Expr]bool{}, map[*ir.Expr]bool{}}
}

func (s substitution) add(v *ir.Var, value *ir.Expr, fits bool) {
	if value != v.Ref {
		s.values[v], s.isNew[value], s.fits[value] = value, true, fits && value.Op == ir.OpConvert && value.Args[0].Type.Kind == ir.Int
	}
}

// in returns e, which may be nil, with the values in it.
func (s substitution) in(e *ir.Expr) *ir.Expr {
	if e == nil || len(s.values) == 0 {
		return e
	}
	return s.tidy(bounds.Substitute(e, s.values))
}

func (s substitution) tidy(e *ir.Expr) *ir.Expr {
	if s.isNew[e] {
		return e
	}
	made := e.MapArgs(s.tidy)
	switch {
	case e.Op == ir.OpConvert && e.Type.Kind == ir.Int && s.fits[e.Args[0]]:
		return e.Args[0].Args[0]
	case e.Op == ir.OpDeref && s.isElement(e.Args[0]):
		return e.Args[0].Args[0]
	case e.Op != ir.OpIndex:
		return made
	}
	base, subscripts := made.Args[0], make([]*ir.Expr, len(made.Args)-1)
	for at, subscript := range made.Args[1:] {
		if s.fits[subscript] {
			subscript = subscript.Args[0]
		}
		subscripts[at] = subscript
	}
	if s.isElement(base) && subscripts[0].Type.Kind == ir.Int {
		from, by := splitPointer(base)
		base, subscripts[0] = from, bounds.Facts{}.Simplify(plus(by, subscripts[0]))
	}
	return ir.Index(base, subscripts...)
}

// isElement reports whether e is a value of the form `&p[k]`.
func (s substitution) isElement(e *ir.Expr) bool {
	_, by := splitPointer(e)
	return s.isNew[e] && e.Op == ir.OpAddr && by != nil && by.Type.Kind == ir.Int
}
