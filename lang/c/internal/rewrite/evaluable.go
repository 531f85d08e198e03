package rewrite

import (
	"slices"

	"transcheck/depend"
	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// This file decides what a guard may evaluate. That must be invariant, so that it has the value before the region
// that it has within. And it must not fault where the old code did not: a load such as `l->out` is allowed only if the
// old code was sure to make it, which may take the further condition that the loops around it run at least once.

// invariant reports whether e can be named at the region's start, and has that value throughout.
func (w *writer) invariant(e *ir.Expr) bool {
	if e.Any(func(part *ir.Expr) bool { return part.Var != nil && !w.canName(part.Var) }) {
		return false
	}
	for a := range effects.Accesses(ir.Stmt{Src: e}) {
		if a.Mode == effects.Read && w.mayChange(a) {
			return false
		}
	}
	return true
}

// mayChange reports whether the region's old text or its new may change what an access reads. A store that the guard
// tests to be apart from it does not.
func (w *writer) mayChange(read effects.Access) bool {
	return read.Var != nil && read.Ref.Op == ir.OpVar && changes(w.region.nodes, read.Var) ||
		slices.ContainsFunc(w.stores, func(store access) bool {
			isTestedApart := w.testsOverlap && depend.HaveOtherBases(store.Access, read)
			return !isTestedApart && w.oldAliases.MayAliasInAnyOrder(store.Access, read)
		})
}

// inGuard returns an invariant e for use in the guard, and adds the conditions under which it cannot fault. It reports
// false if it knows none.
func (w *writer) inGuard(e *ir.Expr) (term, bool) {
	if !w.invariant(e) || !w.cannotFault(e) {
		return term{}, false
	}
	return w.expr(e, nil), true
}

func (w *writer) cannotFault(e *ir.Expr) bool {
	if w.mayFaultItself(e) {
		return w.oldEvaluates(e)
	}
	if e.Op == ir.OpAddr && e.Args[0].Op == ir.OpVar {
		return true
	}
	return !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !w.cannotFault(arg) })
}

// mayFaultItself reports whether e may fault although its operands do not. Overflow is left to integer.go.
func (w *writer) mayFaultItself(e *ir.Expr) bool {
	switch {
	case e.Op == ir.OpVar:
		return e.Var.MayBeUnset && e.Type.IsScalar() && w.mayBeUnsetAt(e.Var, w.oldEntry())
	case e.Op.IsPlace():
		return true
	case e.Op == ir.OpAddr:
		return e.Args[0].Op != ir.OpVar
	case len(e.Args) == 0:
		return false
	}
	alone := e.MapArgs(func(arg *ir.Expr) *ir.Expr {
		switch {
		case arg.Op == ir.OpConst:
			return arg
		case arg.Op == ir.OpVar && arg.Var.Constant() != nil:
			return arg.Var.Constant()
		}
		return ir.NewVar("", arg.Type, 0).Ref
	})
	return !effects.SafeButForOverflow(alone)
}

// mayBeUnsetAt reports whether a variable may be without a value at an old node, as far as its name shows.
func (f *function) mayBeUnsetAt(v *ir.Var, at *ir.Node) bool {
	seen := map[*ir.Node]bool{}
	for todo := []*ir.Node{at}; len(todo) > 0; todo = todo[1:] {
		for from := range f.old.Graph.Preds(todo[0]) {
			if effects.Def(from.Stmt) == v && from.Src != nil && from.Src.IsUnset() {
				return true
			}
			if effects.Def(from.Stmt) != v && !seen[from] {
				seen[from] = true
				todo = append(todo, from)
			}
		}
	}
	return false
}

// oldEntry returns the old node that ran first in the region.
func (w *writer) oldEntry() *ir.Node { return w.old.Graph.Nodes[w.old.Leads(w.region.first(), false)] }

// oldEvaluates reports whether the old code evaluates an invariant e, given the conditions that it adds to the guard.
func (w *writer) oldEvaluates(e *ir.Expr) bool {
	if slices.ContainsFunc(w.loaded, e.Equal) {
		return true
	}
	nodes := slices.DeleteFunc(slices.Clone(w.region.oldNodes), func(n *ir.Node) bool { return !effects.Computes(n.Stmt, e) })
	slices.SortStableFunc(nodes, func(a, b *ir.Node) int { return len(w.loopsAround(a)) - len(w.loopsAround(b)) })
	for _, n := range nodes {
		conditions, loaded := len(w.conditions), len(w.loaded)
		if w.requireReached(n) {
			w.loaded = append(w.loaded, e)
			return true
		}
		w.conditions, w.loaded = w.conditions[:conditions], w.loaded[:loaded]
	}
	return false
}

// loopsAround returns the region's old loops whose bodies hold a node, outermost first.
func (w *writer) loopsAround(n *ir.Node) []*loopnest.Loop {
	return slices.DeleteFunc(w.oldLoops.Innermost(n).Nest(), func(loop *loopnest.Loop) bool {
		return loop.Head == n || !w.region.hasOld(loop.Head)
	})
}

// requireReached reports whether the old code comes to a node in the first iteration of each loop around it. It adds
// the conditions that those loops have an iteration.
func (w *writer) requireReached(target *ir.Node) bool {
	from, firsts := w.oldEntry(), map[*ir.Var]*ir.Expr{}
	var outer *ir.Node
	for _, loop := range w.loopsAround(target) {
		h, err := w.oldCounted.Header(loop.Head)
		if c := w.closedLoops[loop]; c != nil && c.Body != loop.Head {
			h, err = loopnest.Header{Init: loop.Head, Body: c.Body, First: c.First, Last: c.atStart(c.Last)}, nil
		} else if c != nil { // its first trip is sure
			continue
		}
		if err != nil || !w.region.hasOld(h.Init) || !w.isUnavoidable(loop.Head, from, outer) {
			return false
		}
		first := bounds.Substitute(h.First, firsts)
		runs := ir.Binary(ir.OpLe, first, bounds.Substitute(h.Last, firsts))
		if h.Down {
			runs.Op = ir.OpGe
		}
		if holds, known := interp.Fold(runs); known {
			if holds.Bits == 0 {
				return false
			}
		} else if !w.requireBefore(target, csyntax.Strict(runs)) {
			return false
		}
		if h.Index != nil && w.oldCounted.IsInduction(h) {
			firsts[h.Index] = first
		}
		from, outer = h.Body, loop.Head
	}
	return w.isUnavoidable(target, from, outer)
}

// requireBefore adds a condition that is needed to reach a node, unless it can itself be evaluated only there.
func (w *writer) requireBefore(target *ir.Node, condition *ir.Expr) bool {
	if w.reaching[target] {
		return false
	}
	w.reaching[target] = true
	defer delete(w.reaching, target)
	test, ok := w.inGuard(condition)
	if ok {
		w.require(test.Expr)
	}
	return ok
}

// isUnavoidable reports whether each path from an old node comes to target before it leaves the region, returns to
// the head of a loop, which may be nil, or makes a call that may not return. A path that never ends does not count,
// since the old program then goes wrong.
func (w *writer) isUnavoidable(target, from, head *ir.Node) bool {
	seen := map[*ir.Node]bool{target: true}
	for todo := []*ir.Node{from}; len(todo) > 0; todo = todo[1:] {
		switch n := todo[0]; {
		case seen[n]:
		case n == head || !w.region.hasOld(n) || isImpureCall(n) || n.Kind == ir.Write:
			return false
		default:
			seen[n] = true
			todo = append(todo, n.Succs()...)
		}
	}
	return true
}
