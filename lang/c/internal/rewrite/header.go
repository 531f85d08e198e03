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
func (w *writer) header(it *item) string {
	v, declaration := it.Node.Dst.Var, ""
	if it.declares {
		declaration = w.typeName(v, false) + " "
	}
	if v == nil || v.Type != ir.IntType {
		return "for (" + declaration + w.simple(it.Node, it.declares) + "; " + w.condition(it.test()) + "; " +
			w.simple(it.Step, false) + ")"
	}
	if w.isNew(v) && !w.counters[v] {
		w.counters[v], w.again = true, true
	}
	h := header{writer: w, item: it, index: v, old: w.loopLike(it)}
	if h.old.CountsDown() && h.standsAsWritten() {
		h.first, h.last = w.env.Of(it.Node.Src), w.env.Of(it.test().Src.Args[1])
		w.env.Assume(v.Ref, h.passed())
		return w.file.Text(h.old.Head.Start, h.old.Head.End)
	}
	w.inHeader = true
	defer func() { w.inHeader = false }()
	start, test := h.start(), h.test()
	step := h.step()
	if old := h.old; h.asBefore() && old.Head.Whole && it.declares == (old.Init.Kind == tree.Declaration) {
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
	item  *item
	index *ir.Var
	old   *lower.Part // the old loop that it is most like, or nil

	first, last ranges.Range
	kept        int  // how many of its three nodes are the old loop's
	recast      bool // some part of it needed a cast
	sure        bool // its test is the old loop's, in a place where that ran
}

// loopLike returns the region's old `for` with the same index, and if possible the same test.
func (w *writer) loopLike(it *item) (like *lower.Part) {
	best := 0
	w.walk(func(p *lower.Part) {
		if p.Kind != tree.For || w.Graph.Nodes[p.Test].Form != ir.ForTest || w.Graph.Nodes[p.Test-1].Dst != it.Node.Dst {
			return
		}
		score := 1
		if w.Graph.Nodes[p.Test].Equal(it.test().Stmt) {
			score += 2
		}
		if p.Test == it.test().Origin {
			score++
		}
		if score > best {
			like, best = p, score
		}
	})
	return like
}

// begin starts on one of the three nodes, and reports whether it is the old loop's and runs only when that did.
func (h *header) begin(n *ir.Node, old func(*lower.Part) int32) bool {
	model := h.origin(n)
	if h.old != nil {
		model = h.Graph.Nodes[old(h.old)]
	}
	h.enter(n, model)
	if h.old == nil || !n.Equal(model.Stmt) {
		return false
	}
	h.kept++
	return h.certain && !h.wide[h.index]
}

// standsAsWritten reports whether the header is the old loop's, in a place where that ran.
func (h *header) standsAsWritten() bool {
	olds := []*ir.Node{h.Graph.Nodes[h.old.First], h.Graph.Nodes[h.old.Test], h.Graph.Nodes[h.old.End-1]}
	return h.old.Head.Whole && h.item.declares && h.steady() && len(h.wide) == 0 &&
		(!h.speculated(h.old) || !slices.ContainsFunc(h.Sites[h.old.First].Known,
			func(s *lower.Spelling) bool { return !h.fitsAsWritten(s) })) &&
		slices.EqualFunc(h.item.heads(), olds, func(n, old *ir.Node) bool { return n.Equal(old.Stmt) })
}

func (h *header) asBefore() bool {
	return h.kept == 3 && h.old.Canonical && !h.old.CountsDown() && !h.recast &&
		!slices.ContainsFunc(variables(h.item.heads()...), func(v *ir.Var) bool { return h.wide[v] })
}

func (h *header) start() string {
	n := h.item.Node
	sure := h.begin(n, func(p *lower.Part) int32 { return p.Test - 1 })
	before := len(h.overflows)
	t := h.expr(n.Src, h.like(h.model.Src))
	h.first, h.sure = t.Range, sure
	if sure = sure || h.old != nil && !h.wide[h.index] && h.same(h.model.Src, n.Src); sure {
		h.overflows, h.first = h.overflows[:before], t.Meet(typeRange(h.number(h.index)))
	} else {
		h.recast = !h.verbatim
		h.hold(t.Range, n.Src)
	}
	if n.Src == n.Dst && !h.item.declares {
		return ""
	}
	return t.Expr.Within(csyntax.PrecAssign)
}

func (h *header) test() string {
	n := h.item.test()
	sure := h.begin(n, func(p *lower.Part) int32 { return p.Test })
	h.last = h.env.Of(n.Src.Args[1])
	defer h.env.Scope()()
	if h.steady() { // the index is tested at its first value, and one step past each that passed
		h.env.Assume(h.index.Ref, h.first.Join(h.passed().Plus(ranges.Exactly(h.stride()))))
	}
	before := len(h.overflows)
	text := h.expr(exclusive(n.Src), nil).Text
	if h.sure = sure && (h.sure || h.stride()*h.stride() == 1); sure && h.kept == 2 && h.old.Canonical &&
		h.old.Head.Whole {
		h.overflows = h.overflows[:before]
	}
	h.recast = h.recast || !sure && !h.verbatim
	if sure && h.old.Expr.Whole && h.old.Expr.Precedence() == csyntax.PrecRelation && h.old.Step != nil && len(h.wide) == 0 {
		return h.file.Text(h.old.Expr.Start, h.old.Expr.End)
	}
	return text
}

func (h *header) step() string {
	n, kept := h.item.Step, h.kept
	sure := h.begin(n, func(p *lower.Part) int32 { return p.End - 1 }) && h.sure
	inside := h.passed()
	if !h.steady() {
		inside = typeRange(h.number(h.index)).Meet(h.bounded())
	}
	if !sure {
		h.hold(inside.Plus(ranges.Exactly(h.stride())), h.item.test().Src.Args[1])
	}
	if h.steady() {
		h.env.Assume(h.index.Ref, inside)
	}
	if h.kept > kept && h.old.Canonical && h.old.Step != nil && h.old.Step.Whole {
		return h.file.Text(h.old.Step.Start, h.old.Step.End)
	}
	text, _ := csyntax.Step(h.name(h.index), n.Stmt)
	return text
}

func (h *header) stride() int64 {
	if step := h.item.Step.Src; step.Op == ir.OpSub {
		return -step.Args[1].Int()
	}
	return h.item.Step.Src.Args[1].Int()
}

// bounded returns the values that pass the test.
func (h *header) bounded() ranges.Range {
	if h.stride() < 0 {
		return h.last.AtLeast()
	}
	return h.last.AtMost()
}

// passed returns the values that a steady index has in the body.
func (h *header) passed() ranges.Range {
	if h.stride() < 0 {
		return h.first.AtMost().Meet(h.bounded())
	}
	return h.first.AtLeast().Meet(h.bounded())
}

// steady reports whether only the header changes the index, and the body runs only after the test.
func (h *header) steady() bool {
	return !h.item.labelled && (h.movable(h.index) || len(h.index.Overlaps) == 0) &&
		!slices.ContainsFunc(h.item.nodes[len(h.item.heads()):], func(n *ir.Node) bool {
			return effects.Def(n.Stmt) == h.index || n.Kind == ir.Call && !h.movable(h.index) ||
				effects.TakesAddress(n.Stmt, h.index)
		})
}

// hold makes sure that the index can hold some values, which come from an expression.
func (h *header) hold(values ranges.Range, from *ir.Expr) {
	if !values.Fits(h.number(h.index)) && !h.enlarge(h.index, values.Fits(csyntax.Long)) {
		h.overflows = append(h.overflows, from)
	}
}

// enlarge makes a variable a `long` for the next attempt, if it can and that helps.
func (w *writer) enlarge(v *ir.Var, helps bool) bool {
	pinned := slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool { return o.Pinned })
	switch {
	case w.number(v) == csyntax.Long:
		return false
	case w.isNew(v):
		w.long[v], w.again = true, true
	case !helps || pinned || !w.confined(v, w.region):
		return false
	default:
		w.enlarged, w.retry = append(w.enlarged, v), true
	}
	return true
}

// checkStore deals with an index to which a plain statement gave too large a value.
func (w *writer) checkStore(n *ir.Node) {
	for _, v := range w.narrow {
		if !w.enlarge(v, w.env.Of(n.Src).Fits(csyntax.Long)) {
			w.overflows = append(w.overflows, n.Src)
		}
	}
	w.narrow = nil
}
