package rewrite

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/loopnest"
)

// A guard is `if (conditions) { new text } else { old text }`. overlap.go supplies the conditions on addresses. This
// file supplies those on integers: where new arithmetic could overflow even a `long`, the guard bounds the region's
// inputs, the integers that it reads and does not change.

// guardState is what one attempt at a region knows of its guard.
type guardState struct {
	closedLoops  map[*loopnest.Loop]*closedLoop
	standsIn     map[*ir.Var]*ir.Var // for the first value of a variable: that, if it has the value at the region's start, or nil
	conditions   []string            // in the order in which they must be tested
	testsOverlap bool                // it is to test that the region's accesses to different bases are apart
	stores       []access            // what the old text may change
	loaded       []*ir.Expr          // what could fault, and does not if the conditions so far hold
	bounding     map[string]bool     // the factors whose sign is being sought
	notNegative  map[string]string   // for each lower bound on an input, the condition that the input is not negative
	reaching     map[*ir.Node]bool   // the old nodes for which conditions are being sought
}

// prepareGuard finds what the guard's conditions may rest on.
func (w *writer) prepareGuard() {
	w.closedLoops, w.standsIn = map[*loopnest.Loop]*closedLoop{}, map[*ir.Var]*ir.Var{}
	w.bounding, w.reaching = map[string]bool{}, map[*ir.Node]bool{}
	w.notNegative = map[string]string{}
	w.stores = slices.DeleteFunc(accesses(w.region.oldNodes), func(a access) bool { return !a.Changes() })
	w.startNode(w.now.Entry, w.old.Graph.Entry)
	w.assumeEnclosing()
	w.testsOverlap = w.needsOverlapTest()
	w.noteEvaluated(w.region.first())
}

// require adds a condition to the guard, unless it has it.
func (w *writer) require(condition csyntax.Expr) {
	if text := condition.Within(csyntax.PrecAnd); !slices.Contains(w.conditions, text) {
		w.conditions = append(w.conditions, text)
	}
}

// refuseGuard refuses the changes that assume memory to be apart.
func (w *writer) refuseGuard(err *ir.Error) { panic(refusal{err: err, assumes: ir.AllAssumptions}) }

// guard returns a test of the conditions, with the new statements as one branch and the old text as the other.
func (w *writer) guard(statements string, column int) string {
	span := w.region.span()
	beside := w.file.Text(span.End, w.guardEnd())
	old := w.moved(span.Start, span.End, column+w.step) + beside
	statements += beside
	return w.line(column) + "if (" + w.conjunction(column+len("if (")) + ") {" + statements +
		w.line(column) + "} else {" + w.line(column+w.step) + old + w.line(column) + "}"
}

// conjunction returns the conditions, with as many on a line as fit in shortLine columns. Where a later one says that an
// input is not negative, that stands in the place of its lower bound.
func (w *writer) conjunction(column int) string {
	const shortLine = 80
	var lines, written []string
	for _, condition := range w.conditions {
		if stricter := w.notNegative[condition]; slices.Contains(w.conditions, stricter) {
			condition = stricter
		}
		switch last := len(lines) - 1; {
		case slices.Contains(written, condition):
		case last >= 0 && column+len(lines[last]+" && "+condition+" &&") <= shortLine:
			lines[last] += " && " + condition
		default:
			lines = append(lines, condition)
		}
		written = append(written, condition)
	}
	return strings.Join(lines, " &&"+w.line(column))
}

// guardEnd returns the end of the region with the comment beside it, which goes into both branches.
func (w *writer) guardEnd() int { return w.lineEnd(w.region.span().End, w.old.Body.Span.End) }

// oldTextStillWorks reports whether a region's old text can still run in its place: no assignment that it needs has
// been removed, and nothing after it needs a variable that only the new text sets.
func (f *function) oldTextStillWorks(r *region) bool {
	kept := map[int32]bool{}
	for n := range f.now.All() {
		if old := f.origin(n); n.Dst != nil && old.Dst != nil && n.Dst.Root() == old.Dst.Root() {
			kept[n.Origin] = true
		}
	}
	olds := r.oldNodes
	for old := range f.old.Graph.All() {
		if old.Dst != nil && !kept[old.ID] && f.owner[old.ID] != r && len(olds) > 0 &&
			(!f.isRegister(old.Dst.Var) || f.oldLive.Before(old.Dst.Var, f.old.Graph.Nodes[f.old.Leads(r.first(), false)])) {
			return false
		}
	}
	return !slices.ContainsFunc(variables(slices.Concat(r.nodes, olds)...), func(v *ir.Var) bool {
		return f.movable(v) && !f.inScopeAt(v, r.span().Start) && !f.isLocalTo(v, r) ||
			f.isNew(v) && changes(r.nodes, v) && f.liveAfter(v, r.nodes)
	})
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
		if n.Form == ir.ForInit && n.Kind == ir.Assign || n.Form == ir.ForTest && n.Kind == ir.Cond {
			w.addInputs(n.Src)
		}
	}
	clear(w.choices.widened)
}

// addInputs notes the invariant integers that e is computed from.
func (w *writer) addInputs(e *ir.Expr) {
	switch {
	case w.savedValue(e.Var) != nil:
		w.addInputs(w.savedValue(e.Var))
	case !e.Type.IsInteger() || !e.Op.IsPlace() && (e.Op != ir.OpConvert || e.Type.Kind != ir.Int):
		for _, arg := range e.Args {
			w.addInputs(arg)
		}
	case (w.invariant(e) || w.isFirstValue(e)) && !slices.ContainsFunc(w.choices.inputs, e.Equal):
		w.choices.inputs = append(w.choices.inputs, e)
	}
}

// assumeInputs adds a condition for each input that may lie outside the present bound, and assumes that bound.
func (w *writer) assumeInputs() {
	bits := inputBits[w.choices.limit]
	limit := ranges.Bits(bits+1, false)
	bound := csyntax.Binary(csyntax.Primary("1L", csyntax.Long), "<<", csyntax.Integer(int64(bits)))
	for _, e := range w.choices.inputs {
		if w.env.Of(e).Within(limit) {
			continue
		}
		t, ok := w.inGuard(e)
		if !ok && w.isFirstValue(e) {
			t = w.expr(e, nil)
		} else if !ok {
			continue
		}
		if t.Min.Cmp(limit.Min) < 0 {
			lower := csyntax.Binary(t.Expr, ">=", csyntax.Prefix("-", bound))
			w.require(lower)
			w.notNegative[lower.Text] = csyntax.Binary(t.Expr, ">=", csyntax.Integer(0)).Text
		}
		if t.Max.Cmp(limit.Max) > 0 {
			w.require(csyntax.Binary(t.Expr, "<", bound))
		}
		w.env.Assume(e, limit)
	}
	for _, v := range variables(w.region.nodes...) {
		if value := w.savedValue(v); bits > 0 && value != nil && w.invariant(value) && w.env.Of(value).Fits(w.number(v)) {
			w.env.Assume(v.Ref, w.env.Of(value).Join(ranges.Exactly(0)))
		}
	}
}

// savedValue returns the one value that the region gives to a new integer variable, in terms of old variables. It is
// nil for any other v, which may itself be nil.
func (w *writer) savedValue(v *ir.Var) *ir.Expr {
	var expand func(e *ir.Expr, depth int) *ir.Expr
	expand = func(e *ir.Expr, depth int) *ir.Expr {
		definitions := w.definitions[e.Var]
		if !w.isNew(e.Var) || depth == longestChain || len(definitions) != 1 || definitions[0].Kind != ir.Assign ||
			!w.region.hasOld(w.origin(definitions[0])) || w.live.Before(e.Var, w.now.Entry) {
			return e.MapArgs(func(arg *ir.Expr) *ir.Expr { return expand(arg, depth) })
		}
		return expand(definitions[0].Src, depth+1)
	}
	if !w.isNew(v) || !v.Type.IsInteger() {
		return nil
	}
	value := expand(v.Ref, 0)
	if value.Any(func(e *ir.Expr) bool { return w.isNew(e.Var) }) {
		return nil
	}
	return value
}

// noteEvaluated notes what the header of a loop that starts the region computed, and so cannot overflow.
func (w *writer) noteEvaluated(p *lower.Part) {
	if !p.Canonical {
		return
	}
	init, test, _ := w.old.Header(p)
	for _, n := range []*ir.Node{init, test} {
		effects.EachComputed(n.Stmt, func(e *ir.Expr) {
			spelled := slices.ContainsFunc(w.old.Sites[n.ID].Known, func(s *lower.Spelling) bool { return s.Expr == e })
			if spelled && w.invariant(e) {
				w.evaluated = append(w.evaluated, e)
			}
		})
	}
}

// isImpureCall reports whether n is a call that may be an event, or not return.
func isImpureCall(n *ir.Node) bool {
	if n.Kind != ir.Call {
		return false
	}
	known := effects.Library(n.Src)
	return known == nil || known.Output
}
