package rewrite

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// A guard is `if (conditions) { new text } else { old text }`. overlap.go supplies the conditions on addresses. This
// file supplies those on integers: where new arithmetic could overflow even a `long`, the guard bounds the region's
// inputs, the integers that it reads and does not change.

// guard returns a test of the conditions, with the new statements as one branch and the old text as the other.
func (w *writer) guard(statements string, column int) string {
	span := w.region.span()
	beside := w.file.Text(span.End, w.guardEnd())
	old := w.moved(span.Start, span.End, column+w.step) + beside
	statements += beside
	return w.line(column) + "if (" + strings.Join(w.conditions, " &&"+w.line(column+len("if ("))) + ") {" + statements +
		w.line(column) + "} else {" + w.line(column+w.step) + old + w.line(column) + "}"
}

// guardEnd returns the end of the region with the comment beside it, which goes into both branches.
func (w *writer) guardEnd() int { return w.lineEnd(w.region.span().End, w.old.Body.Span.End) }

// oldTextStillWorks reports whether a region's old text can still run in its place: no assignment that it needs has
// been removed, and nothing after it needs a variable that only the new text sets.
func (f *function) oldTextStillWorks(r *region) bool {
	kept := map[int32]bool{}
	for n := range f.now.All() {
		if old := f.origin(n); n.Dst != nil && old.Dst != nil && baseOf(n.Dst) == baseOf(old.Dst) {
			kept[n.Origin] = true
		}
	}
	olds := r.oldNodes
	for old := range f.old.Graph.All() {
		if old.Dst != nil && !kept[old.ID] && f.owner[old.ID] != r && len(olds) > 0 &&
			f.oldLive.Before(baseOf(old.Dst), f.old.Graph.Nodes[f.old.Leads(r.first(), false)]) {
			return false
		}
	}
	return !slices.ContainsFunc(variables(slices.Concat(r.nodes, olds)...), func(v *ir.Var) bool {
		return f.movable(v) && !f.inScopeAt(v, r.span().Start) && !f.isLocalTo(v, r) ||
			f.isNew(v) && changes(r.nodes, v) && f.liveAfter(v, r.nodes)
	})
}

// baseOf returns the variable that a target is, or is an element of.
func baseOf(target *ir.Expr) *ir.Var {
	if target.Op == ir.OpIndex {
		return target.Args[0].Var
	}
	return target.Var
}

// invariant reports whether e can be evaluated at the region's start, and has that value throughout.
func (w *writer) invariant(e *ir.Expr) bool {
	if v := e.Var; v != nil {
		return w.inC(v).Name != "" && w.inScopeAt(v, w.region.span().Start) && !w.changed[v]
	}
	// Only the operator's own safety is asked here, since a global is an element and yet cannot fault.
	alone := e.MapArgs(func(arg *ir.Expr) *ir.Expr {
		if arg.Op == ir.OpConst {
			return arg
		}
		return ir.NewVar("", arg.Type, 0).Ref
	})
	return effects.Safe(alone) && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !w.invariant(arg) })
}

// inputBits holds the settings of the guard, loosest first. With the first it bounds nothing; with each other, it
// requires the inputs to lie within that power of two.
var inputBits = [...]int{0, 60, 30, 20, 12}

// tightenGuard prepares the next attempt after one that could overflow.
func (w *writer) tightenGuard() {
	w.choices.limit++
	if w.choices.limit == len(inputBits) {
		w.refuse(w.region.span().Start, "the rewrite computes `%s`, which could overflow", w.overflows[0])
	}
	for _, e := range w.overflows {
		w.addInputs(e)
	}
	for _, n := range w.region.nodes {
		if n.Form == ir.ForInit || n.Form == ir.ForTest {
			w.addInputs(n.Src)
		}
	}
	clear(w.choices.widened)
}

// addInputs notes the invariant integers that e is computed from.
func (w *writer) addInputs(e *ir.Expr) {
	switch {
	case e.Type != ir.IntType || e.Op != ir.OpVar && e.Op != ir.OpConvert && e.Op != ir.OpIndex:
		for _, arg := range e.Args {
			w.addInputs(arg)
		}
	case w.invariant(e) && !slices.ContainsFunc(w.choices.inputs, e.Equal):
		w.choices.inputs = append(w.choices.inputs, e)
	}
}

// assumeInputs adds a condition for each input that may lie outside the present bound, and assumes that bound.
func (w *writer) assumeInputs() {
	w.changed = map[*ir.Var]bool{}
	all := slices.Concat(w.region.nodes, w.region.oldNodes)
	calls := slices.ContainsFunc(all, isImpureCall)
	for _, v := range variables(all...) {
		w.changed[v] = changes(all, v) || calls &&
			slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool { return o.Escapes })
	}
	w.assumeFirst(w.region.first())
	w.startNode(w.now.Entry, w.old.Graph.Entry)
	bits := inputBits[w.choices.limit]
	limit := ranges.Bits(bits+1, false)
	bound := csyntax.Binary(csyntax.Primary("1L", csyntax.Long), "<<", csyntax.Integer(int64(bits)))
	for _, e := range w.choices.inputs {
		t := w.expr(e, nil)
		var tests []string
		if t.Min.Cmp(limit.Min) < 0 {
			tests = append(tests, csyntax.Binary(t.Expr, ">=", csyntax.Prefix("-", bound)).Text)
		}
		if t.Max.Cmp(limit.Max) > 0 {
			tests = append(tests, csyntax.Binary(t.Expr, "<", bound).Text)
		}
		w.env.Assume(e, limit)
		if tests != nil {
			w.conditions = append(w.conditions, strings.Join(tests, " && "))
		}
	}
}

// assumeFirst notes what the header of a loop that starts the region evaluated. If that loop counts up to a
// 64-bit bound and has no other way out, the bound is below 2^62, or else the loop would run for decades.
func (w *writer) assumeFirst(p *lower.Part) {
	if !p.Canonical {
		return
	}
	init, test, step := w.old.Header(p)
	for _, n := range []*ir.Node{init, test} {
		effects.EachComputed(n.Stmt, func(e *ir.Expr) {
			spelled := slices.ContainsFunc(w.old.Sites[n.ID].Known, func(s *lower.Spelling) bool { return s.Expr == e })
			if spelled && w.invariant(e) {
				w.evaluated = append(w.evaluated, e)
			}
		})
	}
	body := w.old.Graph.Nodes[p.Test+1 : p.End-1]
	leaves := slices.ContainsFunc(body, func(n *ir.Node) bool {
		return isImpureCall(n) ||
			slices.ContainsFunc(n.Succs(), func(to *ir.Node) bool { return to.ID <= p.Test || to.ID >= p.End })
	})
	if leaves || test.Src.Op != ir.OpLe || init.Dst.Type != ir.IntType || changes(body, init.Dst.Var) ||
		!w.env.Of(init.Src).Fits(csyntax.Int) || !w.env.Of(difference(step.Src, step.Dst)).Within(ranges.Bits(4, true)) {
		return
	}
	bound := test.Src.Args[1]
	if bound.Op == ir.OpSub && w.env.Of(bound.Args[1]).Fits(csyntax.Int) {
		bound = bound.Args[0]
	}
	if w.invariant(bound) {
		w.env.Assume(bound, ranges.Bits(63, false).AtMost())
	}
}

func isImpureCall(n *ir.Node) bool { return n.Kind == ir.Call && n.Src.Callee.Pure == nil }
