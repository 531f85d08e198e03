package restate

// This file runs one trip round a loop on symbols. The spine of a loop is the nodes that run exactly once on each trip.
// A variable is tracked if only assignments on the spine change it. Its value at any node is then an expression over the
// values at the start of the trip.

import (
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A trip is one pass through a loop that has one way out.
type trip struct {
	*function
	loop      *loopnest.Loop
	test      *ir.Node // the way out
	stay      int      // the slot of the test's edge that stays in the loop
	testsLast bool     // the body comes before the test, as in `do … while`
	isSilent  bool     // it has no event and calls nothing, so only its test can end it well

	spine      []*ir.Node
	defs       map[*ir.Var][]*ir.Node // of each variable that the loop assigns by name, in order
	tracked    map[*ir.Var]bool
	values     map[*ir.Node]*ir.Expr // what each assignment to a tracked variable stores; nil if that is too large
	inductions []*induction
}

// An induction is an integer or a pointer to which each trip adds the same stride.
type induction struct {
	*ir.Var
	stride  bounds.Sum
	offsets map[*ir.Node]bounds.Sum // how far it has moved since the start of the trip, after each of its assignments
	moved   *ir.Var                 // a symbol for how far it has moved since the start of the loop

	start    *ir.Expr // its first value: an invariant, or else the variable itself
	init     *ir.Node // the assignment of that value, if the new loop can do without it
	isTested bool
	isExact  bool // of one that may wrap and is not tested: it has not wrapped at the start of any trip
}

// newTrip returns nil unless the loop's only way out is a test on its spine.
func (f *function) newTrip(loop *loopnest.Loop) *trip {
	t := &trip{function: f, loop: loop, isSilent: true}
	for _, n := range loop.Nodes {
		for slot, to := range n.Succs() {
			if loop.Contains(to) {
				continue
			}
			if t.test != nil {
				return nil
			}
			t.test, t.stay = n, 1-slot
		}
		t.isSilent = t.isSilent && n.Kind != ir.Call && n.Kind != ir.Read && n.Kind != ir.Write
	}
	t.findSpine()
	if loop.Irreducible || !slices.Contains(t.spine, t.test) {
		return nil
	}
	t.testsLast = t.test != loop.Head && t.test.Succ[t.stay] == loop.Head
	t.findValues()
	for _, n := range t.spine {
		if v := effects.Def(n.Stmt); t.tracked[v] && t.defs[v][0] == n {
			t.addInduction(v)
		}
	}
	return t
}

func (t *trip) exit() *ir.Node { return t.test.Succ[1-t.stay] }

func (t *trip) findSpine() {
	for n := t.loop.Latches[0]; n != nil && t.loop.Contains(n); n = t.forest.Idom(n) {
		isBypassed := slices.ContainsFunc(t.loop.Latches, func(latch *ir.Node) bool { return !t.forest.Dominates(n, latch) })
		if !isBypassed && t.forest.Innermost(n) == t.loop {
			t.spine = append(t.spine, n)
		}
	}
	slices.Reverse(t.spine)
}

func (t *trip) findValues() {
	t.defs, t.tracked, t.values = map[*ir.Var][]*ir.Node{}, map[*ir.Var]bool{}, map[*ir.Node]*ir.Expr{}
	for _, n := range t.loop.Nodes {
		if v := effects.Def(n.Stmt); v != nil {
			t.defs[v] = append(t.defs[v], n)
		}
	}
	onSpine := map[*ir.Var]int{}
	for _, n := range t.spine {
		if v := effects.Def(n.Stmt); v != nil && n.Kind == ir.Assign && v.Type.IsScalar() && !v.Type.IsFloat() {
			onSpine[v]++
		}
	}
	for v, count := range onSpine {
		t.tracked[v] = count == len(t.defs[v]) && t.isReachedOnlyByName(v)
	}
	for _, n := range t.spine {
		if t.tracked[effects.Def(n.Stmt)] {
			t.values[n] = t.valueAt(n.Src, n)
		}
	}
}

// isReachedOnlyByName reports whether no pointer, call or array type in the loop has to do with v.
func (t *trip) isReachedOnlyByName(v *ir.Var) bool {
	if !t.aliases.Exposed(v) {
		return true
	}
	for _, n := range t.loop.Nodes {
		if effects.TakesAddress(n.Stmt, v) || effects.Def(n.Stmt) != v && t.aliases.MayDef(n.Stmt, v) {
			return false
		}
		for a := range effects.Accesses(n.Stmt) {
			if a.Indirect() && a.Mode != effects.Address && t.aliases.MayAliasInAnyOrder(a, effects.Whole(v, effects.Write)) {
				return false
			}
		}
	}
	return true
}

// lastDef returns the assignment to a tracked variable that a trip has last run when it comes to a node, or nil.
func (t *trip) lastDef(v *ir.Var, at *ir.Node) *ir.Node {
	defs := t.defs[v]
	after, _ := slices.BinarySearchFunc(defs, at, func(def, at *ir.Node) int {
		if def != at && t.forest.Dominates(def, at) {
			return -1
		}
		return 1
	})
	if after == 0 {
		return nil
	}
	return defs[after-1]
}

// maxParts bounds a value, since each assignment can double it.
const maxParts = 100

// valueAt returns e at a node in terms of the values at the start of the trip, or nil if that is too large.
func (t *trip) valueAt(e *ir.Expr, at *ir.Node) *ir.Expr {
	isKnown := true
	value := effects.MapReads(ir.Stmt{Src: e}, func(part *ir.Expr) *ir.Expr {
		if part.Op != ir.OpVar || !t.tracked[part.Var] {
			return nil
		}
		def := t.lastDef(part.Var, at)
		isKnown = isKnown && (def == nil || t.values[def] != nil)
		return t.values[def]
	}).Src
	parts := 0
	if !isKnown || value.Any(func(*ir.Expr) bool { parts++; return parts > maxParts }) {
		return nil
	}
	return value
}

// isInvariant reports whether no node of the loop can change e.
func (t *trip) isInvariant(e *ir.Expr) bool {
	if e.Any(func(part *ir.Expr) bool { return t.defs[part.Var] != nil }) {
		return false
	}
	isShared := func(part *ir.Expr) bool {
		if part.Op == ir.OpVar {
			return !part.Type.IsScalar() || t.aliases.Exposed(part.Var) || part.Type.Kind == ir.Pointer
		}
		return part.Op.IsPlace()
	}
	return !e.Any(isShared) || t.keeps(t.loop.Nodes, e)
}

// keeps reports whether none of the nodes can change e.
func (f *function) keeps(nodes []*ir.Node, e *ir.Expr) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool { return !f.aliases.Transparent(n.Stmt, e) })
}

// addInduction notes a tracked variable, if each of its assignments leaves it at an invariant distance from where the
// trip found it.
func (t *trip) addInduction(v *ir.Var) {
	if v.Type == ir.BoolType || v.Type.Kind == ir.Pointer && !hasFixedSize(v.Type.Elem) {
		return
	}
	x := &induction{Var: v, offsets: map[*ir.Node]bounds.Sum{}, moved: symbol(v.Name), start: v.Ref}
	for _, n := range t.defs[v] {
		offset, ok := t.distance(t.values[n], x)
		if !ok {
			return
		}
		x.offsets[n], x.stride = offset, offset
	}
	if !isZero(x.stride) {
		t.inductions = append(t.inductions, x)
	}
}

func hasFixedSize(t *ir.Type) bool {
	size, known := t.Size()
	return known && size > 0
}

// symbol returns an int variable that belongs to no function.
func symbol(name string) *ir.Var { return ir.NewVar(name, ir.IntType, math.MaxInt32) }

func (t *trip) induction(v *ir.Var) *induction {
	if at := slices.IndexFunc(t.inductions, func(x *induction) bool { return x.Var == v }); at >= 0 {
		return t.inductions[at]
	}
	return nil
}

// offsetAt returns how far x has moved since the start of the trip, when that comes to a node.
func (t *trip) offsetAt(x *induction, at *ir.Node) bounds.Sum {
	return x.offsets[t.lastDef(x.Var, at)]
}
