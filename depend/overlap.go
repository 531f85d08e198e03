package depend

import (
	"cmp"
	"maps"
	"slices"

	"transcheck/depend/affine"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// Two accesses with one base are compared by their offsets. Nothing is known of the distance between two different
// bases, so if they may lead into one object, any two of their accesses are a dependence. A test before the loop can
// often rule that out, and a language whose writer adds such tests may ask to leave those pairs out (Query.Guarded).

// BaseOf returns the variable in which an access lies, or else the pointer from which its text makes it an offset.
// It is nil for what a call may do to memory that it is not given.
func BaseOf(a effects.Access) *ir.Expr {
	if a.Var != nil {
		return a.Var.Ref
	}
	base := a.Pointer()
	for base != nil && base.Op == ir.OpAddr {
		place := effects.Access{Ref: base.Args[0], Var: base.Args[0].Root()}
		if place.Var != nil {
			return place.Var.Ref
		}
		base = place.Pointer()
	}
	return base
}

// HaveOtherBases reports whether two accesses have bases, and not the same. A pointer variable is not the same base
// as what it leads to. A guarded query leaves out only such pairs, so a writer that tests them all has tested enough.
func HaveOtherBases(x, y effects.Access) bool {
	a, b := BaseOf(x), BaseOf(y)
	return a != nil && b != nil && (!a.Equal(b) || a.Type.Kind == ir.Pointer && x.Indirect() != y.Indirect())
}

// Overlaps lists pairs of bases that may overlap, and that a test before a loop could show to be apart. Each is named
// as the text has it: a pointer, which stands for what it leads to, or a variable.
type Overlaps [][2]string

// overlapSet collects Overlaps.
type overlapSet map[[2]*affine.Symbol][2]string

func (set overlapSet) add(source, sink *access) {
	if source.base.Rank() > sink.base.Rank() {
		source, sink = sink, source
	}
	if key := [2]*affine.Symbol{source.base, sink.base}; set[key][0] == "" {
		a, b := source.baseName(), sink.baseName()
		set[key] = [2]string{min(a, b), max(a, b)}
	}
}

func (set overlapSet) sorted() Overlaps {
	return slices.Compact(slices.SortedFunc(maps.Values(set), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }))
}

// Names returns each base once, in order.
func (o Overlaps) Names() (names []string) {
	for _, pair := range o {
		names = append(names, pair[:]...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// baseName returns the name of t's array, or else the text of its base.
func (t *access) baseName() string {
	switch {
	case t.Var != nil && t.Var.Type.Kind == ir.Pointer:
		return "&" + t.Var.ShownName()
	case t.variable != nil:
		return t.variable.ShownName()
	}
	return t.spell(BaseOf(t.Access))
}

// isTestable reports whether t is an offset from a base that stands still throughout the loops named, in a language
// whose writer can test that at run time.
func (s *search) isTestable(t *access) bool {
	return len(s.Levels) > 0 && s.summaries.limits.Widens && !t.whole && t.kind != ir.Declare &&
		t.base != nil && !t.walks && s.sharing.Shares(t.base)
}

// canTestApart reports whether a test before the loops named could show that two accesses never meet.
func (s *search) canTestApart(source, sink *access) bool {
	return source.base != sink.base && s.isTestable(source) && s.isTestable(sink) &&
		HaveOtherBases(source.Access, sink.Access)
}

// areAllCompared reports whether some cells all lie in variables, or all in one array, so that other groups have each
// pair that may meet. It spares a large loop on one array the test of each pair.
func (s *search) areAllCompared(from, to []*access) bool {
	all := func(test func(*access) bool) bool {
		fails := func(t *access) bool { return !test(t) }
		return !slices.ContainsFunc(from, fails) && !slices.ContainsFunc(to, fails)
	}
	return all(func(t *access) bool { return t.Var != nil }) ||
		all(func(t *access) bool { return t.variable != nil && t.base == from[0].base })
}

// mayMeet reports whether two accesses of the group of cells may be to one object, unless another group compares them.
func (s *search) mayMeet(source, sink *access) bool {
	switch {
	case source.Var != nil && sink.Var != nil, source.variable != nil && sink.variable != nil && source.base == sink.base:
		return false
	case areOtherObjects(source.base, sink.base):
		return false
	case s.Guarded && s.canTestApart(source, sink):
		if s.leftOut != nil && s.values.Aliases().MayAlias(source.Access, sink.Access) {
			s.leftOut.add(source, sink)
		}
		return false
	case s.summaries.keepsTypes && differInKind(source, sink):
		return false
	}
	return s.values.Aliases().MayAlias(source.Access, sink.Access)
}

// areOtherObjects reports whether two bases surely lead into different objects. Unlike the may-alias test, it knows
// which assignment to a pointer is the last.
func areOtherObjects(a, b *affine.Symbol) bool {
	if a == nil || b == nil || a == b {
		return false
	}
	isObject := func(s *affine.Symbol) bool { return s.Kind == affine.Address || s.Kind == affine.Allocation }
	isNew := func(s *affine.Symbol) bool {
		return s.Kind == affine.Allocation || s.Kind == affine.Address && s.Var.Global == nil
	}
	return isObject(a) && isObject(b) || isNew(a) && b.Kind == affine.Input || isNew(b) && a.Kind == affine.Input
}

// differInKind reports whether two accesses are to scalars that no one cell can be, if cells keep their types.
func differInKind(source, sink *access) bool {
	isScalar := func(t *access) bool {
		return !t.whole && (t.Ref.Op == ir.OpVar || t.Ref.Op == ir.OpDeref) && t.Ref.Type.IsScalar() && t.Ref.Type.Class() != ir.Bytes
	}
	if !isScalar(source) || !isScalar(sink) {
		return false
	}
	s, t := source.Ref.Type, sink.Ref.Type
	return s.Kind != t.Kind && (!s.IsInteger() || !t.IsInteger())
}

// compareObjects notes whether the ends have one base. If they may overlap only within one iteration of some loop,
// it returns that loop's depth.
func (p *pair) compareObjects() (private int) {
	source, sink := p.ends[0], p.ends[1]
	for _, t := range p.ends {
		if t.base != nil && t.base.Kind == affine.Address {
			private = max(private, p.privateDepth(t.base.Var))
		}
	}
	if base := source.base; base != nil && base == sink.base {
		if base.Kind == affine.Allocation && !base.InCycle { // each iteration has a new object
			return base.Level
		}
		return private
	}
	p.unrelated = true
	p.inexact = sink.expr()
	if source.Var == nil && !source.whole || sink.Var != nil {
		p.inexact = source.expr()
	}
	p.inexact = cmp.Or(source.call, sink.call, p.inexact)
	return private
}
