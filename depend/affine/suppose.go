package affine

import (
	"bytes"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// In `for i := 0 to l.n - 1 { l.out[i] := 0 }` the store may change l.n for all that types say, so the loop has no known
// bound. And with a u32 index, i * m + j may wrap. A question about one loop may suppose that neither happens. The answers
// are then true in each run of the loop up to the first point at which a supposition fails. The caller shows, with those
// answers, that there is no such point: that no store reaches a load of which [Values.SupposesFixed] holds, and that
// what [Values.SupposedInRange] requires is true.

// suppositions are what has been supposed of one loop.
type suppositions struct {
	loop    *loopnest.Loop
	fixed   map[*ir.Var]bool // by variable or stand-in that was asked about
	inRange []rangeSupposition
}

// A rangeSupposition is that a form is a value of a wrapping type whenever a node runs.
type rangeSupposition struct {
	form Form
	typ  *ir.Type
	node *ir.Node
}

// Suppose starts to make suppositions about l, or with nil stops. Forms from before no longer mix with new ones.
func (v *Values) Suppose(l *loopnest.Loop) {
	v.clearCache()
	v.supposed = suppositions{loop: l}
	if l != nil {
		v.supposed.fixed = map[*ir.Var]bool{}
	}
}

// supposeFixed reports whether x is taken to keep its value in l. That is so if all that may change it there is stores
// which are written otherwise than the loads that it stands for.
func (v *Values) supposeFixed(x *ir.Var, l *loopnest.Loop) bool {
	loop := v.supposed.loop
	if loop == nil || !loop.Contains(l.Head) {
		return false
	}
	fixed, known := v.supposed.fixed[x]
	if w := v.changes.watches[x]; !known && w != nil {
		for _, n := range loop.Nodes {
			if v.changes.mayAlter(n.Stmt, w.read) {
				fixed = !v.plainlyAlters(n.Stmt, w.read)
				if !fixed {
					break
				}
			}
		}
		v.supposed.fixed[x] = fixed
	}
	return fixed
}

// plainlyAlters reports whether s may change what a read finds even if different pointers do not overlap.
func (v *Values) plainlyAlters(s ir.Stmt, read effects.Access) bool {
	for a := range effects.Accesses(s) {
		switch {
		case !a.Changes() || !v.changes.aliases.MayAlias(a, read):
		case a.Form == effects.Anything, a.Form == effects.Errno, a.Var != nil && read.Var != nil:
			return true
		case a.Form == effects.Place && bytes.Equal(appendKind(nil, a.Ref), appendKind(nil, read.Ref)):
			return true
		}
	}
	return false
}

// SupposesFixed reports whether some answer so far rests on the loop's stores leaving a place alone.
func (v *Values) SupposesFixed(place *ir.Expr) bool {
	if len(v.supposed.fixed) == 0 || !place.Op.IsPlace() {
		return false
	}
	if place.Op == ir.OpVar {
		return v.supposed.fixed[place.Var]
	}
	return v.supposed.fixed[v.changes.standInFor(place)]
}

// supposeInRange reports whether f is taken to be a value of the type t at n. Narrow types, and what depends on data,
// are often meant to wrap.
func (v *Values) supposeInRange(f Form, t *ir.Type, n *ir.Node) bool {
	l := v.supposed.loop
	var isData func(Term) bool
	isData = func(term Term) bool {
		s := term.Atom
		return s.Kind == Unknown && s.Level >= l.Depth ||
			s.Kind == Product && slices.ContainsFunc(s.operands, func(g Form) bool { return slices.ContainsFunc(g.Terms, isData) })
	}
	if s := symbolOf(f); l == nil || !l.Contains(n) || t.Width() < 32 || f.IsConst() || s != nil && s.typ == t ||
		slices.ContainsFunc(f.Terms, isData) {
		return false
	}
	v.supposed.inRange = append(v.supposed.inRange, rangeSupposition{f, t, n})
	return true
}

// SupposedInRange returns what keeps the arithmetic from wrapping of which that was supposed. It reports false if it
// finds nothing plausible. Call it after all other questions.
func (v *Values) SupposedInRange() (all []Requirement, ok bool) {
	const most = 1000
	var done []rangeSupposition
	for k := 0; k < len(v.supposed.inRange); k++ { //nolint:intrange // a bound may suppose more
		s := v.supposed.inRange[k]
		if slices.ContainsFunc(done, func(d rangeSupposition) bool { return d.node == s.node && d.typ == s.typ && d.form.Equal(s.form) }) {
			continue
		}
		done = append(done, s)
		if v.fits(s.form, s.typ, s.node) {
			continue
		}
		// A u64 is held to 62 bits, so that its limits are numbers.
		greatest, least := int64(1)<<min(s.typ.Width(), 62)-1, int64(0)
		if !s.typ.IsUnsigned() {
			greatest, least = greatest/2, -greatest/2-1
		}
		required, ok := v.ensure(v.supposed.loop, s.node, s.form.PlusConst(-least), constant(greatest).Minus(s.form))
		if !ok || len(done) > most {
			return nil, false
		}
		all = append(all, required...)
	}
	return all, true
}
