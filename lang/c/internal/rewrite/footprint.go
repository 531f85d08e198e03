package rewrite

import (
	"slices"

	"transcheck/depend"
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// This file finds the bytes that a region's accesses to one base may touch, in terms that a guard can evaluate.

// A footprint is count elements from base[first].
type footprint struct{ base, first, count csyntax.Expr }

// A span is the elements first to last of what a pointer leads to, or a whole variable, which has neither.
type span struct {
	base        *ir.Expr
	first, last *ir.Expr
	within      []*loopnest.Loop // the region's loops that hold all its accesses, outermost first
}

// mostSpans is how many spans of one base are tested apart, before they are joined by a min and a max.
const mostSpans = 3

// footprints returns the bytes of some accesses. It refuses, by calling cannot, if they are not known in advance.
func (w *writer) footprints(all []access, cannot func(n *ir.Node, why string)) (prints []footprint) {
	var spans []span
	for _, a := range all {
		s, why := w.spanOf(a)
		if why != "" {
			cannot(a.node, why)
		}
		if s.base != nil {
			s.within = w.loopsAround(a.node)
			spans = w.withSpan(spans, s)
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

// withSpan adds s to some spans. It joins it to one of the same base if it is plain which ends lie further out.
func (w *writer) withSpan(spans []span, s span) []span {
	alike := 0
	for i, other := range spans {
		if !other.base.Equal(s.base) {
			continue
		}
		if s.first == nil {
			return spans
		}
		alike++
		joined := span{base: s.base, within: commonLoops(s.within, other.within)}
		facts := w.factsWithin(joined.within)
		joined.first, _ = ordered(facts, other.first, s.first)
		_, joined.last = ordered(facts, s.last, other.last)
		if joined.first == nil || joined.last == nil {
			if alike < mostSpans {
				continue
			}
			joined.first = simplify(ir.Binary(ir.OpMin, other.first, s.first))
			joined.last = simplify(ir.Binary(ir.OpMax, other.last, s.last))
		}
		spans[i] = joined
		return spans
	}
	return append(spans, s)
}

func commonLoops(a, b []*loopnest.Loop) []*loopnest.Loop {
	return slices.DeleteFunc(slices.Clone(a), func(loop *loopnest.Loop) bool { return !slices.Contains(b, loop) })
}

// ordered returns the lesser and the greater of two ints, or nils if the facts do not tell.
func ordered(facts bounds.Facts, x, y *ir.Expr) (lesser, greater *ir.Expr) {
	switch {
	case x.Equal(y) || facts.AtMost(x, y):
		return x, y
	case facts.AtMost(y, x):
		return y, x
	}
	return nil, nil
}

// factsWithin returns what holds of invariant values if the bodies of some old loops run at all. If they do not, any
// span will do for their accesses.
func (w *writer) factsWithin(loops []*loopnest.Loop) (facts bounds.Facts) {
	for _, loop := range loops {
		h, err := w.oldCounted.Header(loop.Head)
		if err != nil || !w.region.hasOld(h.Init) || !w.oldCounted.IsInduction(h) || !w.invariant(h.First) || !w.invariant(h.Last) {
			continue
		}
		if h.Down {
			facts = facts.With(h.Last, h.First)
		} else {
			facts = facts.With(h.First, h.Last)
		}
	}
	return facts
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
	s = span{base: base, first: w.extreme(subscript, a.node, false), last: w.extreme(subscript, a.node, true)}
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
	if s.first == nil {
		return footprint{csyntax.Prefix("&", base), csyntax.Integer(0), csyntax.Integer(1)}, nil
	}
	first, count := s.first, simplify(ir.Binary(ir.OpAdd, difference(s.last, s.first), ir.IntConst(1)))
	t := s.base.Type.Elem
	if hasVariableSize(t) { // a row may have no size to divide by, so its elements are counted
		element := w.typeOf(s.base)
		if element == nil {
			return made, s.base
		}
		for element = element.Elem; hasVariableSize(t); t, element = t.Elem, element.Elem {
			first, count = times(first, t.Extent), times(count, t.Extent)
		}
		base = w.cast(base, element.Pointer())
	}
	if size, known := t.Size(); known && size == 0 {
		return made, s.base
	}
	made = footprint{base, text(shortest(first)), text(shortest(count))}
	return made, unknown
}

// shortest returns an int with its products multiplied out, if that leaves less to write.
func shortest(e *ir.Expr) *ir.Expr {
	if expanded := bounds.Expand(e); sizeOf(expanded) < sizeOf(e) {
		return expanded
	}
	return e
}

func sizeOf(e *ir.Expr) (parts int) {
	e.Any(func(*ir.Expr) bool {
		parts++
		return false
	})
	return parts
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
