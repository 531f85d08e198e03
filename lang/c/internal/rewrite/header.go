package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// header returns `for (…)`, and assumes the range of its index.
func (w *writer) header(st *stmt) string {
	v, declaration := st.Node.Dst.Var, ""
	if st.declares {
		declaration = w.typeName(v, false) + " "
	}
	if v == nil || v.Type != ir.IntType {
		return "for (" + declaration + w.simple(st.Node, st.declares) + "; " + w.condition(st.test()) + "; " +
			w.simple(st.Step, false) + ")"
	}
	if w.isNew(v) && !w.counters[v] {
		w.counters[v], w.outdated = true, true
	}
	h := header{writer: w, stmt: st, index: v, oldLoop: w.loopLike(st)}
	if h.oldLoop.CountsDown() && h.standsAsWritten() {
		h.first, h.last = w.env.Of(st.Node.Src), w.env.Of(st.test().Src.Args[1])
		w.env.Assume(v.Ref, h.bodyRange())
		return w.file.Text(h.oldLoop.Head.Start, h.oldLoop.Head.End)
	}
	w.inHeader = true
	defer func() { w.inHeader = false }()
	start, test := h.start(), h.test()
	step := h.step()
	if old := h.oldLoop; h.isUnchanged() && old.Head.Whole && st.declares == (old.Init.Kind == tree.Declaration) {
		return w.file.Text(old.Head.Start, old.Head.End)
	}
	if start != "" {
		start = declaration + w.name(v) + " = " + start
	}
	return "for (" + start + "; " + test + "; " + step + ")"
}

// A header is the state of writing one.
type header struct {
	*writer
	stmt    *stmt
	index   *ir.Var
	oldLoop *lower.Part // the old loop that it is most like, or nil

	first, last  ranges.Range
	kept         int  // how many of its three nodes are the old loop's
	needsCast    bool // some part of it needed a cast
	testAsBefore bool // its test is the old loop's, in a place where that ran
}

// loopLike returns the region's old `for` with the same index, and if possible the same test.
func (w *writer) loopLike(st *stmt) (like *lower.Part) {
	best := 0
	w.region.walk(func(p *lower.Part) {
		if p.Kind != tree.For || w.old.Graph.Nodes[p.Test].Form != ir.ForTest || w.old.Graph.Nodes[p.Test-1].Dst != st.Node.Dst {
			return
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
	})
	return like
}

// startPart starts on one of the three nodes, and reports whether it is the old loop's and runs only when that did.
func (h *header) startPart(n *ir.Node, old func(*lower.Part) int32) bool {
	model := h.origin(n)
	if h.oldLoop != nil {
		model = h.old.Graph.Nodes[old(h.oldLoop)]
	}
	h.startNode(n, model)
	if h.oldLoop == nil || !n.Equal(model.Stmt) {
		return false
	}
	h.kept++
	return h.runsAsBefore && !h.wide[h.index]
}

// standsAsWritten reports whether the header is the old loop's, in a place where that ran.
func (h *header) standsAsWritten() bool {
	olds := []*ir.Node{h.old.Graph.Nodes[h.oldLoop.First], h.old.Graph.Nodes[h.oldLoop.Test], h.old.Graph.Nodes[h.oldLoop.End-1]}
	return h.oldLoop.Head.Whole && h.stmt.declares && h.isInduction() && len(h.wide) == 0 &&
		(!h.speculated(h.oldLoop) || !slices.ContainsFunc(h.old.Sites[h.oldLoop.First].Known,
			func(s *lower.Spelling) bool { return !h.fitsAsWritten(s) })) &&
		slices.EqualFunc(h.stmt.headerNodes(), olds, func(n, old *ir.Node) bool { return n.Equal(old.Stmt) })
}

func (h *header) isUnchanged() bool {
	return h.kept == 3 && h.oldLoop.Canonical && !h.oldLoop.CountsDown() && !h.needsCast &&
		!slices.ContainsFunc(variables(h.stmt.headerNodes()...), func(v *ir.Var) bool { return h.wide[v] })
}

func (h *header) start() string {
	n := h.stmt.Node
	sure := h.startPart(n, func(p *lower.Part) int32 { return p.Test - 1 })
	before := len(h.overflows)
	t := h.expr(n.Src, h.spellingOf(h.original.Src))
	h.first, h.testAsBefore = t.Range, sure
	if sure = sure || h.oldLoop != nil && !h.wide[h.index] && h.sameValue(h.original.Src, n.Src); sure {
		h.overflows, h.first = h.overflows[:before], t.Meet(typeRange(h.number(h.index)))
	} else {
		h.needsCast = !h.uncast
		h.requireFits(t.Range, n.Src)
	}
	if n.Src == n.Dst && !h.stmt.declares {
		return ""
	}
	return t.Expr.Within(csyntax.PrecAssign)
}

func (h *header) test() string {
	n := h.stmt.test()
	sure := h.startPart(n, func(p *lower.Part) int32 { return p.Test })
	h.last = h.env.Of(n.Src.Args[1])
	defer h.env.Scope()()
	if h.isInduction() { // the index is tested at its first value, and one step past each that passed
		h.env.Assume(h.index.Ref, h.first.Join(h.bodyRange().Plus(ranges.Exactly(h.stride()))))
	}
	before := len(h.overflows)
	text := h.expr(exclusive(n.Src), nil).Text
	if h.testAsBefore = sure && (h.testAsBefore || h.stride()*h.stride() == 1); sure && h.kept == 2 && h.oldLoop.Canonical &&
		h.oldLoop.Head.Whole {
		h.overflows = h.overflows[:before]
	}
	h.needsCast = h.needsCast || !sure && !h.uncast
	if sure && h.oldLoop.Expr.Whole && h.oldLoop.Expr.Precedence() == csyntax.PrecRelation && h.oldLoop.Step != nil && len(h.wide) == 0 {
		return h.file.Text(h.oldLoop.Expr.Start, h.oldLoop.Expr.End)
	}
	return text
}

func (h *header) step() string {
	n, kept := h.stmt.Step, h.kept
	sure := h.startPart(n, func(p *lower.Part) int32 { return p.End - 1 }) && h.testAsBefore
	inside := h.bodyRange()
	if !h.isInduction() {
		inside = typeRange(h.number(h.index)).Meet(h.testRange())
	}
	if !sure {
		h.requireFits(inside.Plus(ranges.Exactly(h.stride())), h.stmt.test().Src.Args[1])
	}
	if h.isInduction() {
		h.env.Assume(h.index.Ref, inside)
	}
	if h.kept > kept && h.oldLoop.Canonical && h.oldLoop.Step != nil && h.oldLoop.Step.Whole {
		return h.file.Text(h.oldLoop.Step.Start, h.oldLoop.Step.End)
	}
	text, _ := csyntax.Step(h.name(h.index), n.Stmt)
	return text
}

func (h *header) stride() int64 {
	if step := h.stmt.Step.Src; step.Op == ir.OpSub {
		return -step.Args[1].Int()
	}
	return h.stmt.Step.Src.Args[1].Int()
}

// testRange returns the values that pass the test.
func (h *header) testRange() ranges.Range {
	if h.stride() < 0 {
		return h.last.AtLeast()
	}
	return h.last.AtMost()
}

// bodyRange returns the values that a steady index has in the body.
func (h *header) bodyRange() ranges.Range {
	if h.stride() < 0 {
		return h.first.AtMost().Meet(h.testRange())
	}
	return h.first.AtLeast().Meet(h.testRange())
}

// isInduction reports whether only the header changes the index, and the body runs only after the test.
func (h *header) isInduction() bool {
	return !h.stmt.labelled && (h.movable(h.index) || len(h.index.Overlaps) == 0) &&
		!slices.ContainsFunc(h.stmt.nodes[len(h.stmt.headerNodes()):], func(n *ir.Node) bool {
			return effects.Def(n.Stmt) == h.index || n.Kind == ir.Call && !h.movable(h.index) ||
				effects.TakesAddress(n.Stmt, h.index)
		})
}

// requireFits makes sure that the index can hold some values, which come from an expression.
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
		w.long[v], w.outdated = true, true
	case !helps || pinned || !w.isLocalTo(v, w.region):
		return false
	default:
		w.toWiden, w.retry = append(w.toWiden, v), true
	}
	return true
}

// checkStore deals with an index to which a plain statement gave too large a value.
func (w *writer) checkStore(n *ir.Node) {
	for _, v := range w.tooNarrow {
		if !w.widenVariable(v, w.env.Of(n.Src).Fits(csyntax.Long)) {
			w.overflows = append(w.overflows, n.Src)
		}
	}
	w.tooNarrow = nil
}
