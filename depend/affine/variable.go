package affine

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
	"transcheck/loopnest"
)

// The value of a variable is found on demand, and is what SSA form would give. In the forest's order, control moves
// only forward within one iteration. So what matters is the last node before the site that may change the variable:
//   - If it dominates the site, the value is what it assigns.
//   - If not, the value is that which all paths into the join agree on, or else an Unknown symbol.
//   - If the loop changes the variable only later, the value is a Carried symbol, like a φ-function at the head.
//     resolve finds out whether that is an induction variable.

// maxClimb limits the search up the dominator tree for the join at which a variable's values meet.
const maxClimb = 64

// before returns the value of x just before n runs. For a wrapping type it is right only modulo the type's size.
func (v *Values) before(x *ir.Var, n *ir.Node) Form {
	return v.lookUp(x, n, v.forest.Place(n), v.loopOf(n))
}

// after returns the value of x just after n has run.
func (v *Values) after(x *ir.Var, n *ir.Node) Form {
	return v.lookUp(x, n, v.forest.Place(n)+1, v.loopOf(n))
}

// onEntry returns the value of x just before a loop starts.
func (v *Values) onEntry(x *ir.Var, l *loopnest.Loop) Form {
	return v.lookUp(x, l.Head, v.forest.Place(l.Head), v.forest.OrRoot(l.Parent))
}

// lookUp returns the value of x at site, in the loop l, after the nodes that come before the position limit.
func (v *Values) lookUp(x *ir.Var, site *ir.Node, limit int, l *loopnest.Loop) Form {
	last, next := v.changes.of(x).around(limit)
	if v.supposeFixed(x, l) {
		return v.onEntry(x, v.supposed.loop)
	}
	for ; ; site, l = l.Head, v.forest.OrRoot(l.Parent) {
		first := v.forest.Place(l.Head)
		earlier, later := last >= first, next < first+len(l.Nodes)
		switch {
		case l == v.forest.Root && v.changes.isStale(x):
			return v.searchBack(x, site)
		case l.Irreducible && (earlier || later) && site != v.fn.Entry:
			return v.inCycle(x, site, last, l)
		case earlier:
			return v.reaching(x, v.forest.Root.Nodes[last], site, l)
		case l == v.forest.Root:
			return v.initial(x)
		case later:
			return v.valueAs(Carried, x, nil, l)
		}
	}
}

// valueAs returns the one symbol of a kind for the value that x has after n, in l. n may be nil.
func (v *Values) valueAs(kind Kind, x *ir.Var, n *ir.Node, l *loopnest.Loop) Form {
	return v.symbolFor(origin{kind: kind, v: x, node: n, loop: l}, x.Ref).Form()
}

// initial returns the value of x when the function starts.
func (v *Values) initial(x *ir.Var) Form {
	switch {
	case isStandIn(x), x.Global != nil:
		return v.valueAs(Input, x, nil, v.forest.Root)
	case v.isParameter(x):
		return v.Param(x)
	}
	return Form{}
}

// searchBack returns the value of x just before site, outside all loops, after edits have moved nodes that change x.
// It goes back along the graph as it now is, for as long as there is only one predecessor.
func (v *Values) searchBack(x *ir.Var, site *ir.Node) Form {
	for range maxClimb {
		if site == v.fn.Entry {
			return v.initial(x)
		}
		preds := v.forwardPreds(site)
		if len(preds) != 1 || v.forest.Innermost(preds[0]) != nil {
			break
		}
		if n := preds[0]; v.changes.mayChange(n.Stmt, x) {
			if v.changes.isMoved(n) || !v.forest.Reached(n) {
				break
			}
			return v.assigned(x, n)
		}
		site = preds[0]
	}
	return v.valueBefore(x, site, v.forest.Root)
}

// valueBefore returns a symbol for whatever x holds just before site, in l.
func (v *Values) valueBefore(x *ir.Var, site *ir.Node, l *loopnest.Loop) Form {
	s := v.symbolFor(origin{kind: Derived, v: x, node: site, loop: l}, x.Ref) // the origin with Unknown means the value after site
	s.Kind, s.inexact = Unknown, x.Ref
	s.node = nil
	return s.Form()
}

// inCycle returns the value of x at site when an irreducible cycle in l may change it. It is a symbol for that site
// alone, unless the only predecessor has just assigned x.
func (v *Values) inCycle(x *ir.Var, site *ir.Node, last int, l *loopnest.Loop) Form {
	if last == v.forest.Place(site) {
		return v.valueAs(Unknown, x, site, l)
	}
	if preds := v.forwardPreds(site); len(preds) == 1 && v.loopOf(preds[0]) == l && effects.Def(preds[0].Stmt) == x {
		return v.assigned(x, preds[0])
	}
	return v.valueBefore(x, site, l)
}

// forwardPreds returns the reached predecessors of n, without those on back edges.
func (v *Values) forwardPreds(n *ir.Node) (preds []*ir.Node) {
	for from := range v.fn.Preds(n) {
		if v.changes.isMoved(from) || v.forest.Reached(from) && (v.changes.isMoved(n) || !v.forest.Dominates(n, from)) {
			preds = append(preds, from)
		}
	}
	return preds
}

// reaching returns the value of x at site, given the last node before it in l that may change x.
func (v *Values) reaching(x *ir.Var, change, site *ir.Node, l *loopnest.Loop) Form {
	inner := v.loopOf(change)
	if inner == l && v.forest.Dominates(change, site) {
		return v.assigned(x, change)
	}
	// past is the position of the change, or the end of the inner loops that hold it.
	past := v.forest.Place(change)
	for ; inner != l; inner = v.forest.OrRoot(inner.Parent) {
		past = v.forest.Place(inner.Head) + len(inner.Nodes) - 1
	}
	isNumber := x.Type.IsInteger() || x.Type.Kind == ir.Pointer
	if isNumber && (l != v.forest.Root || v.changes.moved == nil) { // outside all loops, a move outdates the dominators
		for range maxClimb {
			up := v.forest.Idom(site)
			if v.forest.Place(up) <= past {
				if f := v.joined(x, site, l); f.Valid() {
					return f
				}
				break
			}
			site = up
		}
	}
	return v.valueAs(Unknown, x, change, l)
}

// assigned returns the value that x has after n, which may have changed it.
func (v *Values) assigned(x *ir.Var, n *ir.Node) Form {
	key := origin{kind: Input, v: x, node: n}
	f, ok := v.values[key]
	if ok {
		return f
	}
	f = invalid
	l := v.loopOf(n)
	switch {
	case effects.Def(n.Stmt) != x || !x.Type.IsScalar():
	case n.Kind == ir.Assign:
		v.recurse(func() { f = v.residue(n.Src, n) })
	case n.Kind == ir.Declare && !n.Src.IsUnset():
		f = Form{}
	case n.Kind == ir.New, n.Kind == ir.Call && allocates(n.Src):
		f = v.valueAs(Allocation, x, n, l)
	case n.Kind == ir.Read && l == v.forest.Root:
		f = v.valueAs(Input, x, n, l)
	}
	if !f.Valid() {
		f = v.valueAs(Unknown, x, n, l)
	}
	v.values[key] = f
	return f
}

func allocates(call *ir.Expr) bool {
	known := effects.Library(call)
	return known != nil && known.Result == libc.NewObject
}

// joined returns the value that x has on every edge into n, which lies in l. It is invalid if they differ.
func (v *Values) joined(x *ir.Var, n *ir.Node, l *loopnest.Loop) Form {
	key := origin{kind: Derived, v: x, node: n, loop: l}
	f, ok := v.values[key]
	if !ok {
		f = invalid
		v.recurse(func() { f = v.common(x, v.forwardPreds(n), l) })
		v.values[key] = f
	}
	return f
}

// common returns the one value that x has after each of the nodes, in the symbols of l, or an invalid form.
func (v *Values) common(x *ir.Var, nodes []*ir.Node, l *loopnest.Loop) (f Form) {
	for k, n := range nodes {
		value := v.after(x, n)
		if inner := v.loopOf(n); !inner.Contains(l.Head) && levelOf(value) >= inner.Depth {
			value = v.Trips(inner).atExit(value)
		}
		if !usable(value) || levelOf(value) > v.sharedDepth(n, l) || k > 0 && !value.Equal(f) {
			return invalid
		}
		f = value
	}
	return f
}

// sharedDepth returns the depth of the innermost loop that holds both n and l.
func (v *Values) sharedDepth(n *ir.Node, l *loopnest.Loop) int {
	for !l.Contains(n) {
		l = v.forest.OrRoot(l.Parent)
	}
	return l.Depth
}

// resolve finds out whether a Carried symbol is an induction variable: one to which every iteration adds the same
// amount.
func (v *Values) resolve(s *Symbol) {
	if s.Kind != Carried || s.resolved {
		return
	}
	// Describe the loop first, which may resolve s. Otherwise a proof below would ask for the description while s is
	// half resolved, and that weaker description would be cached.
	v.Trips(s.loop)
	if s.resolved {
		return
	}
	s.resolved = true
	if !s.typ.IsInteger() && s.typ.Kind != ir.Pointer {
		return
	}
	v.recurse(func() {
		next := v.common(s.Var, s.loop.Latches, s.loop)
		step := next.Minus(s.Form())
		if !usable(step) || step.Equal(Form{}) || levelOf(step) >= s.loop.Depth || pointerIn(step) != nil {
			return
		}
		wraps := s.typ.Wraps() && slices.ContainsFunc(s.loop.Latches, func(n *ir.Node) bool {
			return !v.fits(next, s.typ, n) && (!v.isTested(s) || !v.supposeInRange(next, s.typ, n))
		})
		if !wraps {
			s.start = v.wrap(v.onEntry(s.Var, s.loop), s.Source, v.paths.loops[s.loop.Index].entry)
		}
		s.steps, s.wraps, s.increment = true, wraps, step
		if !wraps && step.IsConst() {
			s.step, s.inexact = step.Const, nil
		}
	})
}

// isTested reports whether the loop of a Carried symbol has an exit that names its variable.
func (v *Values) isTested(s *Symbol) bool {
	return slices.ContainsFunc(v.Exits(s.loop), func(exit *ir.Node) bool { return exit.Src.Mentions(s.Var) })
}

// Increment returns what each iteration of l adds to x, if that is the same for all: for a pointer in bytes, and for a
// wrapping type modulo its size.
func (v *Values) Increment(x *ir.Var, l *loopnest.Loop) (Form, bool) {
	s := symbolOf(v.before(x, l.Head))
	if s == nil || s.Kind != Carried || s.loop != l || s.Var != x {
		return Form{}, false
	}
	v.resolve(s)
	return s.increment, s.steps
}

// counter returns the number of iterations of l before this one.
func (v *Values) counter(l *loopnest.Loop) *Symbol {
	s := v.symbolFor(origin{kind: Counter, loop: l}, nil)
	if !s.resolved {
		s.resolved, s.step = true, 1
		s.facts = nonNeg(s.Form())
	}
	return s
}
