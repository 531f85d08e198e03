package rewrite

import (
	"cmp"
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// This file prints `for (start; test; step)`. A part that equals the old loop's, and runs only when that did, cannot
// overflow and keeps its text. For any other part, interval arithmetic must show that the index holds every value
// that it takes, up to one step past the bound. If not, the index is widened to `long`, or the guard is tightened.

// header returns `for (…)`, and assumes the range of its index.
func (w *writer) header(st *stmt) string {
	v := st.Node.Dst.Var
	if v == nil || v.Type.Kind != ir.Int {
		return "for (" + w.declaring(st) + "; " + w.condition(st.test()) + "; " + w.simple(st.Step, false) + ")"
	}
	if w.isNew(v) && !w.counters[v] {
		w.counters[v] = true
		w.outdated = true
	}
	h := header{writer: w, stmt: st, index: v, oldLoop: w.loopLike(st)}
	if h.oldLoop != nil {
		h.oldInit, h.oldTest, h.oldStep = w.old.Header(h.oldLoop)
	}
	if h.oldLoop.CountsDown() && h.standsAsWritten() {
		h.first, h.last = w.env.Of(st.Node.Src), w.env.Of(st.test().Src.Args[1])
		w.env.Assume(v.Ref, h.bodyRange())
		return w.file.TextOf(h.oldLoop.Head)
	}
	start := h.start() // each part uses what those before it have found
	test := h.test()
	step := h.step()
	if old := h.oldLoop; h.isUnchanged() && old.Head.Whole && st.declares == (old.Init.Kind == tree.Declaration) {
		return w.file.TextOf(old.Head)
	}
	if st.declares {
		start = w.declaration(v, false) + " = " + start
	} else if start != "" {
		start = w.name(v) + " = " + start
	}
	return "for (" + start + "; " + test + "; " + step + ")"
}

// A header is the state of writing one `for` header.
type header struct {
	*writer
	stmt    *stmt
	index   *ir.Var
	oldLoop *lower.Part // the old loop that it is most like, or nil

	oldInit, oldTest, oldStep *ir.Node // of oldLoop

	first, last ranges.Range // of the start and of the bound
	kept        int          // how many of its three nodes are the old loop's
	needsCast   bool         // some part of it needed a cast
	oldValues   bool         // the index takes only values that the old loop's did, so its step cannot overflow
}

// loopLike returns the region's old `for` with the same index, and if possible the same test.
func (w *writer) loopLike(st *stmt) (like *lower.Part) {
	best := 0
	for _, p := range w.region.all() {
		if p.Kind != tree.For || w.old.Graph.Nodes[p.Test].Form != ir.ForTest ||
			w.old.Graph.Nodes[p.Test-1].Dst != st.Node.Dst {
			continue
		}
		score := 1
		if w.old.Graph.Nodes[p.Test].Equal(st.test().Stmt) {
			score += 2
		}
		if p.Test == st.test().Origin {
			score++
		}
		if score > best {
			like, best = p, score
		}
	}
	return like
}

// startPart starts on one of the three nodes. It reports whether that equals old, the old loop's node if there is
// one, and runs only when old did.
func (h *header) startPart(n, old *ir.Node) bool {
	h.startNode(n, cmp.Or(old, h.origin(n)))
	if old == nil || !n.Equal(old.Stmt) {
		return false
	}
	h.kept++
	return h.runsAsBefore && !h.wide[h.index]
}

// standsAsWritten reports whether the header is the old loop's, in a place where that ran.
func (h *header) standsAsWritten() bool {
	return h.oldLoop.Head.Whole && h.stmt.declares && h.isInduction() && len(h.wide) == 0 &&
		(!h.speculated(h.oldLoop) || !slices.ContainsFunc(h.old.Sites[h.oldLoop.First].Known,
			func(s *lower.Spelling) bool { return !h.fitsAsWritten(s) })) &&
		sameStmts(h.stmt.headerNodes(), []*ir.Node{h.oldInit, h.oldTest, h.oldStep})
}

func (h *header) isUnchanged() bool {
	return h.kept == 3 && h.oldLoop.Canonical && !h.oldLoop.CountsDown() && !h.needsCast &&
		!slices.ContainsFunc(variables(h.stmt.headerNodes()...), func(v *ir.Var) bool { return h.wide[v] })
}

func (h *header) start() string {
	n := h.stmt.Node
	asBefore := h.startPart(n, h.oldInit)
	before := len(h.overflows)
	forget := h.env.Scope()
	if values, isKnown := h.resumed[n]; isKnown {
		h.env.Assume(h.index.Ref, values)
	}
	t := h.expr(n.Src, h.spellingOf(h.original.Src))
	forget()
	h.first = t.Range
	h.oldValues = asBefore
	if asBefore || h.oldLoop != nil && !h.wide[h.index] && h.sameValue(h.original.Src, n.Src) {
		h.overflows = h.overflows[:before]
		h.first = t.Meet(typeRange(h.number(h.index)))
	} else {
		h.needsCast = !h.uncast
		h.requireFits(t.Range, n.Src)
	}
	if n.Src == n.Dst && !h.stmt.declares {
		return ""
	}
	return h.converted(t.Expr, n.Src, h.number(h.index)).Within(csyntax.PrecAssign)
}

// noteResumed notes what an `if` says of a variable, if the first change to that is the start of a `for` in its branch.
// Peeling makes `if (i < n) { …; for (i = i + 1; …) }`, whose sum cannot overflow.
func (w *writer) noteResumed(branch *stmt) {
	if branch.Node == nil || !branch.Node.Src.Op.IsOrdering() || branch.labelled {
		return
	}
	test := branch.Node.Src
	v := test.Args[0].Var
	at := slices.IndexFunc(branch.body, func(st *stmt) bool { return changes(st.nodes, v) })
	if w.isRegister(v) && isInt(v.Ref) && at >= 0 && branch.body[at].Kind == text.LineFor && branch.body[at].Node.Dst == v.Ref {
		w.resumed[branch.body[at].Node] = satisfying(test.Op, w.env.Of(test.Args[1]))
	}
}

func (h *header) test() string {
	n := h.stmt.test()
	asBefore := h.startPart(n, h.oldTest)
	h.last = h.env.Of(n.Src.Args[1])
	defer h.env.Scope()()
	if h.isInduction() { // the index is tested at its first value, and one step past each that passed
		h.env.Assume(h.index.Ref, h.first.Join(h.bodyRange().Plus(ranges.Exactly(h.stride()))))
	}
	before := len(h.overflows)
	text := h.expr(exclusive(n.Src), nil).Text
	h.oldValues = asBefore && (h.oldValues || h.stride()*h.stride() == 1)
	if asBefore && h.kept == 2 && h.oldLoop.Canonical && h.oldLoop.Head.Whole {
		h.overflows = h.overflows[:before]
	}
	h.needsCast = h.needsCast || !asBefore && !h.uncast
	if old := h.oldLoop; asBefore && old.Expr.Whole && old.Expr.Precedence() == csyntax.PrecRelation && old.Step != nil &&
		len(h.wide) == 0 {
		return h.file.TextOf(old.Expr.Span)
	}
	return text
}

func (h *header) step() string {
	n, kept := h.stmt.Step, h.kept
	asBefore := h.startPart(n, h.oldStep) && h.oldValues
	inside := h.bodyRange()
	if !h.isInduction() {
		inside = typeRange(h.number(h.index)).Meet(h.testRange())
	}
	if !asBefore {
		h.requireFits(inside.Plus(ranges.Exactly(h.stride())), h.stmt.test().Src.Args[1])
	}
	if h.isInduction() {
		h.env.Assume(h.index.Ref, inside)
	}
	if h.kept > kept && h.oldLoop.Canonical && h.oldLoop.Step != nil && h.oldLoop.Step.Whole {
		return h.file.TextOf(h.oldLoop.Step.Span)
	}
	text, _ := csyntax.Step(h.name(h.index), n.Stmt)
	return text
}

func (h *header) stride() int64 {
	op, by := h.stmt.Step.Step()
	if op == ir.OpSub {
		return -by.Int()
	}
	return by.Int()
}

// testRange returns the values that pass the test.
func (h *header) testRange() ranges.Range {
	if h.stride() < 0 {
		return h.last.AtLeast()
	}
	return h.last.AtMost()
}

// bodyRange returns the values that the index has in the body, if it is an induction variable.
func (h *header) bodyRange() ranges.Range {
	if h.stride() < 0 {
		return h.first.AtMost().Meet(h.testRange())
	}
	return h.first.AtLeast().Meet(h.testRange())
}

// isInduction reports whether only the header changes the index, and the body runs only after the test.
func (h *header) isInduction() bool {
	return !h.stmt.labelled && h.isRegister(h.index) &&
		!slices.ContainsFunc(h.stmt.nodes[len(h.stmt.headerNodes()):], func(n *ir.Node) bool {
			return effects.Def(n.Stmt) == h.index
		})
}

// requireFits widens the index if it cannot hold values, or else notes that from could overflow.
func (h *header) requireFits(values ranges.Range, from *ir.Expr) {
	if !values.Fits(h.number(h.index)) && !h.widenVariable(h.index, values.Fits(csyntax.Long)) {
		h.overflows = append(h.overflows, from)
	}
}

// widenVariable makes a variable a `long` for the next attempt, if it can and that helps.
func (w *writer) widenVariable(v *ir.Var, helps bool) bool {
	pinned := slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool { return o.Pinned })
	switch {
	case w.number(v) == csyntax.Long:
		return false
	case w.isNew(v):
		w.long[v] = true
		w.outdated = true
	case !helps || pinned || !w.isLocalTo(v, w.region):
		return false
	default:
		w.toWiden = append(w.toWiden, v)
		w.retry = true
	}
	return true
}

// checkStore widens each variable to which the simple statement n gave too large a value, or notes an overflow.
func (w *writer) checkStore(n *ir.Node) {
	for _, v := range w.tooNarrow {
		if !w.widenVariable(v, w.env.Of(n.Src).Fits(csyntax.Long)) {
			w.overflows = append(w.overflows, n.Src)
		}
	}
	w.tooNarrow = nil
}
