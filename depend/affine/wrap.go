package affine

import (
	"transcheck/depend/omega"
	"transcheck/ir"
)

// Arithmetic in a wrapping type is done on integers, and the result is brought into the type's range only where its
// value is needed. Where the path proves that it is in range already, as for most indices, it stays linear.

// The range of a 64-bit type does not fit in a row, so 2⁶³ is a symbol, of which we know only that it is at least
// twoTo63AtLeast. What is proved for every such number holds for 2⁶³.
const twoTo63AtLeast = 1 << 33

// maxWraps is the most times that a 64-bit sum may go round and still be tracked.
const maxWraps = 3

// proofSteps is the budget for one proof that a form lies in a range.
const proofSteps = 200_000

// span returns the least value of a wrapping type, and how many values it has.
func (v *Values) span(t *ir.Type) (least, size Form) {
	half := v.twoTo63.Form()
	if t.Width() < 64 {
		half = constant(1 << (t.Width() - 1))
	}
	if !t.IsUnsigned() {
		least = half.Times(-1)
	}
	return least, half.Times(2)
}

// twosComplement returns the wrapping type that has the range of int32 or int64.
func twosComplement(bounded *ir.Type) *ir.Type {
	if bounded == ir.Int32Type {
		return ir.Basic(ir.I32)
	}
	return ir.Basic(ir.I64)
}

// within returns the condition that f is a value of the type t.
func (v *Values) within(f Form, t *ir.Type) Condition {
	switch {
	case t == ir.BoolType:
		return nonNeg(f, constant(1).Minus(f))
	case !t.Wraps():
		return Condition{}
	}
	least, size := v.span(t)
	return nonNeg(f.Minus(least), least.Plus(1, size).Minus(f).PlusConst(-1))
}

// fits reports whether f is surely a value of the wrapping type t when n runs.
func (v *Values) fits(f Form, t *ir.Type, n *ir.Node) bool {
	return v.proves(v.paths.of(n), v.within(f, t).NonNeg...)
}

// proves reports whether none of the forms can be negative on a path.
func (v *Values) proves(on *path, forms ...Form) (proved bool) {
	v.recurse(func() {
		sys := System{v: v, withBounds: true}
		sys.follow(on, 0)
		solver := omega.Solver{Steps: proofSteps}
		for _, f := range forms {
			negative := sys.Row(f, 0).Scaled(-1, -1)
			if _, verdict := solver.Solve(sys.Vars, sys.Set.And(omega.Set{NonNeg: []omega.Row{negative}})); verdict != omega.Empty {
				return
			}
		}
		proved = true
	})
	return proved
}

// wrap returns the value of e, which equals f modulo the size of its type, on a path.
func (v *Values) wrap(f Form, e *ir.Expr, on *path) Form {
	t := e.Type
	if s := symbolOf(f); !t.Wraps() || s != nil && s.typ == t {
		return f
	}
	least, size := v.span(t)
	limits := v.within(f, t).NonNeg
	switch {
	case f.IsConst() && t.Kind == ir.U64 && f.Const < 0:
		return v.wrapAround(f, e) // beyond any coefficient
	case f.IsConst():
		return constant(t.Wrap(f.Const))
	case e.Op == ir.OpConvert && e.Args[0].Type.IsBounded() && int(e.Args[0].Type.Bits) <= t.Width():
		// The int has no more bits than t, so it can only lie below an unsigned range.
		if !t.IsUnsigned() {
			return f
		}
		limits = limits[:1]
	}
	if v.proves(on, limits...) {
		return f
	}
	if size.IsConst() {
		if made := f.Plus(-size.Const, v.quotient(e, ir.OpFloorDiv, f.Minus(least), size.Const)); made.Valid() {
			return made
		}
	}
	return v.wrapAround(f, e)
}

// wrapAround returns a symbol for f brought into the range of e's type. If f is a short sum of sized values, the
// symbol is known to differ from it by one of a few multiples of the size.
func (v *Values) wrapAround(f Form, e *ir.Expr) Form {
	conversion := &ir.Expr{Op: ir.OpConvert, Type: e.Type, Args: []*ir.Expr{ir.IntConst(0)}}
	s, isNew := v.function(Unknown, ir.OpConvert, conversion, []Form{f})
	if !isNew {
		return s.Form()
	}
	s.Source, s.inexact = e, e
	s.typ = e.Type
	s.facts = v.within(s.Form(), e.Type)
	wraps := int64(1)
	for _, t := range f.Terms {
		if t.Atom.typ == nil || !t.Atom.typ.Wraps() || max(t.Coef, -t.Coef) > maxWraps {
			return s.Form()
		}
		wraps += max(t.Coef, -t.Coef)
	}
	if e.Type.Width() == 64 && wraps <= maxWraps && max(f.Const, -f.Const) <= twoTo63AtLeast {
		_, size := v.span(e.Type)
		var options []Condition
		for k := -wraps; k <= wraps; k++ {
			options = append(options, zero(s.Form().Minus(f).Plus(k, size)))
		}
		s.facts = s.facts.and(either(options...))
	}
	return s.Form()
}
