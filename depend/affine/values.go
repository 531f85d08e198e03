// Package affine describes the integers of a function as linear forms, and the paths to a statement as linear
// constraints on them. In
//
//	k := 0
//	for i := 1 to n { t := 2 * i; if t > m { a[t + k] := 0 }; k := k + 3 }
//
// the subscript is 2·i + k, where i = 1 + c and k = 3·c for a counter c ≥ 0, and the store runs when i ≤ n and
// 2·i > m. What is not affine becomes a [Symbol] that stands for one value, so that it still cancels.
//
// After one pass over the function, each question costs only what its answer depends on. Very long chains of
// definitions or of conditions are cut short, which loses precision and never truth.
package affine

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// maxDepth limits how many definitions, joins and proofs one question may follow, each behind the last.
const maxDepth = 100

// Values answers for one function. It belongs to one goroutine at a time.
type Values struct {
	fn      *ir.Func
	forest  *loopnest.Forest
	changes *changes
	paths   *paths

	symbols int32 // how many were made
	params  []*Symbol
	twoTo63 *Symbol // 2⁶³, which no int64 holds; see wrap.go
	depth   int     // of calls of recurse

	supposed suppositions

	// The cache: what was worked out from the statements as they are now.
	conditions map[*path]Condition
	byOrigin   map[origin]*Symbol
	functions  map[string]*Symbol
	values     map[origin]Form
	loops      map[*loopnest.Loop]*Trips
}

// An origin identifies a symbol or a cached value by where it arises.
type origin struct {
	kind Kind
	v    *ir.Var
	node *ir.Node
	loop *loopnest.Loop
	expr *ir.Expr
}

// New prepares to answer for the forest's function.
func New(forest *loopnest.Forest) *Values {
	v := &Values{fn: forest.Func, forest: forest, changes: newChanges(forest), paths: newPaths(forest)}
	v.clearCache()
	v.twoTo63 = v.newSymbol(Input, forest.Root, nil)
	v.twoTo63.facts = nonNeg(v.twoTo63.Form().PlusConst(-twoTo63AtLeast))
	for _, p := range v.fn.Params {
		v.params = append(v.params, v.newSymbol(Input, forest.Root, p.Ref))
	}
	for _, s := range append(v.params, v.twoTo63) {
		s.InCycle = false
	}
	v.assumeExtents()
	return v
}

// Changed must be called after the statement of n has changed. Forms from before no longer mix with new ones.
func (v *Values) Changed(n *ir.Node) {
	if !v.forest.Knows(n) || n.Removed {
		v.changes.move(n)
	}
	v.changes.update(n)
	v.clearCache()
}

// Trim frees what earlier questions left behind, if that is much. Their forms may no longer mix with new ones.
func (v *Values) Trim() {
	if v.cached() > maxCached {
		v.clearCache()
	}
}

// Moved must be called after n was added, removed or put elsewhere by an edit that keeps the paths between the
// other nodes. Answers then hold only for the outermost loops that no such edit has touched.
func (v *Values) Moved(n *ir.Node) {
	v.changes.move(n)
	v.Changed(n)
}

// maxCached is how many symbols and values are worth keeping, or keeping room for.
const maxCached = 100

func (v *Values) cached() int {
	return len(v.byOrigin) + len(v.functions) + len(v.values) + len(v.loops) + len(v.conditions)
}

func (v *Values) clearCache() {
	if v.byOrigin == nil || v.cached() > 2*maxCached { // clearing a large map again and again would be slow
		v.byOrigin, v.functions = map[origin]*Symbol{}, map[string]*Symbol{}
		v.values, v.loops = map[origin]Form{}, map[*loopnest.Loop]*Trips{}
		v.conditions = map[*path]Condition{}
		return
	}
	clear(v.byOrigin)
	clear(v.functions)
	clear(v.values)
	clear(v.loops)
	clear(v.conditions)
}

// Aliases returns those of the code that can run, as it now is.
func (v *Values) Aliases() *effects.Aliases { return v.changes.aliases }

func (v *Values) isParameter(x *ir.Var) bool { return 0 <= x.ID && int(x.ID) < len(v.params) }

// Param returns the value that a parameter has on entry.
func (v *Values) Param(p *ir.Var) Form { return v.params[p.ID].Form() }

// Extents returns those extents of an array parameter that are affine and binding, by dimension.
func (v *Values) Extents(array *ir.Var) map[int]Form {
	if !v.isParameter(array) {
		return nil
	}
	known := map[int]Form{}
	for dim, e := range array.Type.Extents() {
		if e == nil {
			continue
		}
		if f := v.Of(e, v.fn.Entry); IsExact(f) {
			known[dim] = f
		}
	}
	return known
}

// assumeExtents tells each parameter that the extents which mention it are not negative.
func (v *Values) assumeExtents() {
	for _, array := range v.fn.Params {
		if array.Type.Kind != ir.Array {
			continue
		}
		known := v.Extents(array)
		for dim, e := range array.Type.Extents() {
			if f, ok := known[dim]; ok {
				e.Walk(func(part *ir.Expr) {
					if part.Op == ir.OpVar && v.isParameter(part.Var) && !slices.ContainsFunc(v.params[part.Var.ID].facts.NonNeg, f.Equal) {
						facts := &v.params[part.Var.ID].facts
						facts.NonNeg = append(facts.NonNeg, f)
					}
				})
			}
		}
	}
}

// newSymbol makes a symbol that is fixed in each iteration of a loop, with the value and the type of source.
func (v *Values) newSymbol(kind Kind, in *loopnest.Loop, source *ir.Expr) *Symbol {
	v.symbols++
	s := &Symbol{Kind: kind, Level: in.Depth, InCycle: in.Irreducible, Source: source, id: v.symbols}
	if source != nil {
		s.Var, s.typ = source.Var, source.Type
		s.facts = v.within(s.Form(), s.typ)
	}
	if kind == Unknown || kind == Carried {
		s.inexact = source
	}
	return s
}

// symbolFor returns the one symbol with that origin.
func (v *Values) symbolFor(key origin, source *ir.Expr) *Symbol {
	s := v.byOrigin[key]
	if s == nil {
		s = v.newSymbol(key.kind, key.loop, source)
		s.loop, s.Var, s.node = key.loop, key.v, key.node
		v.byOrigin[key] = s
	}
	return s
}

// loopOf returns the innermost loop around n, or the root.
func (v *Values) loopOf(n *ir.Node) *loopnest.Loop { return v.forest.OrRoot(v.forest.Innermost(n)) }

// recurse runs work, unless that would go deeper than maxDepth.
func (v *Values) recurse(work func()) {
	if v.depth < maxDepth {
		v.depth++
		work()
		v.depth--
	}
}
