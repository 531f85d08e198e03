package rewrite

import (
	"slices"

	"transcheck/depend"
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// This file finds the bytes that a region's accesses to one base may touch, in terms that a guard can evaluate.
//
// Addresses are compared as `unsigned long`, so no pointer is formed and nothing can overflow. On the circle of
// addresses, two ranges are apart just if each is no longer than the distance from its start to the other's. The
// distance is divided by the size of an element, since the product of that with a count could wrap.

// A footprint is count elements from an address.
type footprint struct {
	address csyntax.Expr // an `unsigned long`
	size    csyntax.Expr // of an element; a constant
	count   csyntax.Expr // empty for one element
}

// endsBefore returns the test that a ends before b starts.
func (a footprint) endsBefore(b footprint) csyntax.Expr {
	distance := csyntax.Binary(b.address, "-", a.address)
	if a.count.Text == "" {
		return csyntax.Binary(distance, ">=", a.size)
	}
	return csyntax.Binary(csyntax.Binary(distance, "/", a.size), ">=", a.count)
}

func sizeOf(e csyntax.Expr) csyntax.Expr {
	return csyntax.Expr{Text: "sizeof " + e.Within(csyntax.PrecUnary), Number: csyntax.ULong, Precedence: csyntax.PrecUnary}
}

// A span is the elements first to last of what a pointer leads to, or a whole variable, which has neither.
type span struct {
	base        *ir.Expr
	first, last *ir.Expr
}

// footprints returns the bytes of some accesses. It refuses, by calling cannot, if they are not known in advance.
func (w *writer) footprints(all []access, cannot func(n *ir.Node, why string)) (prints []footprint) {
	var spans []span
	for _, a := range all {
		s, why := w.spanOf(a)
		if why != "" {
			cannot(a.node, why)
		}
		switch i := slices.IndexFunc(spans, func(other span) bool { return other.base.Equal(s.base) }); {
		case s.base == nil:
		case i < 0:
			spans = append(spans, s)
		case s.first != nil:
			spans[i].first = simplify(ir.Binary(ir.OpMin, spans[i].first, s.first))
			spans[i].last = simplify(ir.Binary(ir.OpMax, spans[i].last, s.last))
		}
	}
	for _, s := range spans {
		made, unknown := w.footprintOf(s)
		if unknown != nil {
			cannot(all[0].node, "`"+w.quoted(unknown)+"` may not be safe to evaluate there")
		}
		prints = append(prints, made)
	}
	return prints
}

// spanOf returns what an access may touch, or why that is not known. The span has no base if the access is to a
// variable that the region declares, since no pointer from before the region leads there.
func (w *writer) spanOf(a access) (s span, why string) {
	if a.Form != effects.Place {
		return s, "this call may touch any part of " + w.quoted(depend.BaseOf(a.Access))
	}
	base, subscript := w.resolved(a.Ref, a.node)
	switch {
	case base == nil:
		return s, "the size of `" + w.quoted(a.Ref) + "` is not known"
	case subscript == nil && slices.ContainsFunc(w.inC(base.Var).Objects, w.region.declares):
		return s, ""
	case subscript == nil:
		return span{base: base}, ""
	case base.Type.Kind == ir.Pointer && !w.invariant(base):
		return s, "`" + w.quoted(base) + "` changes"
	}
	s = span{base, w.extreme(subscript, a.node, false), w.extreme(subscript, a.node, true)}
	if s.first == nil || s.last == nil {
		return s, "the range of `" + w.quoted(subscript) + "` is not known"
	}
	return s, ""
}

// resolved returns the variable in which a place lies, or else the last pointer that leads there with its subscript.
// It looks through the pointers that the region computes. An array without an extent counts as a pointer if it is a
// variable; if it is a member, the base is nil.
func (w *writer) resolved(place *ir.Expr, at *ir.Node) (base, subscript *ir.Expr) {
	for place.Op == ir.OpMember || place.Op == ir.OpIndex && place.Args[0].Type.Kind == ir.Array {
		switch outer := place.Args[0]; {
		case place.Op == ir.OpMember || outer.Type.Extent != nil:
			place = outer
		case outer.Op == ir.OpVar:
			return outer, asInt(place.Args[1])
		default:
			return nil, nil
		}
	}
	if place.Op == ir.OpVar {
		return place, nil
	}
	base, subscript = place.Args[0], ir.IntConst(0)
	if place.Op == ir.OpIndex {
		subscript = asInt(place.Args[1])
	}
	for base = w.expanded(base, at, 0); base.Op == ir.OpAddr; base = base.Args[0].Args[0] {
		target := base.Args[0]
		if root := target.Root(); root != nil && (root.Type.Kind != ir.Array || root.Type.Extent != nil) {
			return root.Ref, nil
		}
		if target.Op != ir.OpIndex || len(target.Args) != 2 || target.Args[0].Type.Kind != ir.Pointer {
			break
		}
		subscript = ir.Binary(ir.OpAdd, asInt(target.Args[1]), subscript)
	}
	return base, subscript
}

// asInt returns an int that is a subscript modulo 2^64, as addresses are.
func asInt(e *ir.Expr) *ir.Expr {
	switch wide := e.Type.Kind == ir.U64 || e.Type.Kind == ir.I64; {
	case e.Type.Kind == ir.Int:
		return e
	case e.Op == ir.OpConst:
		return ir.IntConst(e.Int())
	case wide && e.Op == ir.OpConvert && e.Args[0].Type.IsInteger():
		return asInt(e.Args[0])
	case wide && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul):
		return ir.Binary(e.Op, asInt(e.Args[0]), asInt(e.Args[1]))
	}
	return ir.Convert(ir.IntType, e)
}

// footprintOf returns the text of a span, or else the part of it that a guard may not evaluate.
func (w *writer) footprintOf(s span) (made footprint, unknown *ir.Expr) {
	text := func(e *ir.Expr) csyntax.Expr {
		t, ok := w.inGuard(e)
		if !ok {
			unknown = e
			return csyntax.Integer(0)
		}
		return t.Expr
	}
	var base csyntax.Expr
	if s.base.Type.Kind == ir.Pointer && s.first != nil {
		base = text(s.base)
	} else if base = csyntax.Primary(w.name(s.base.Var), 0); !w.canName(s.base.Var) {
		return made, s.base
	}
	if s.first == nil && s.base.Type.Kind != ir.Array {
		return footprint{address: csyntax.Prefix("&", base).To(csyntax.ULong), size: sizeOf(base)}, nil
	} else if s.first == nil {
		return footprint{address: base.To(csyntax.ULong), size: sizeOf(base)}, nil
	}
	first, count := s.first, simplify(ir.Binary(ir.OpAdd, difference(s.last, s.first), ir.IntConst(1)))
	element, t := csyntax.Prefix("*", base), s.base.Type.Elem
	for ; hasVariableSize(t); t = t.Elem {
		first, count = times(first, t.Extent), times(count, t.Extent)
		element = csyntax.Expr{Text: "*" + element.Text, Precedence: csyntax.PrecUnary}
	}
	if size, known := t.Size(); known && size == 0 {
		return made, s.base
	}
	made = footprint{address: base.To(csyntax.ULong), size: sizeOf(element)}
	if first.Equal(ir.IntConst(1)) {
		made.address = csyntax.Binary(made.address, "+", made.size)
	} else if !first.Equal(ir.IntConst(0)) {
		made.address = csyntax.Binary(made.address, "+", csyntax.Binary(unsignedLong(text(first), first), "*", made.size))
	}
	if !count.Equal(ir.IntConst(1)) {
		made.count = unsignedLong(text(count), count)
	}
	return made, unknown
}

// unsignedLong converts the text of e, unless that is a literal of which no compiler would warn.
func unsignedLong(text csyntax.Expr, e *ir.Expr) csyntax.Expr {
	if e.Op == ir.OpConst && e.Int() >= 0 {
		return text
	}
	return text.To(csyntax.ULong)
}

func times(x, y *ir.Expr) *ir.Expr {
	switch {
	case x.Equal(ir.IntConst(0)):
		return x
	case x.Equal(ir.IntConst(1)):
		return asInt(y)
	}
	return ir.Binary(ir.OpMul, x, asInt(y))
}

// hasVariableSize reports whether t is a variable-length array.
func hasVariableSize(t *ir.Type) bool {
	return slices.ContainsFunc(t.Extents(), func(extent *ir.Expr) bool {
		return extent.Any(func(e *ir.Expr) bool { return e.Var != nil && !isNamedConstant(e.Var) })
	})
}
