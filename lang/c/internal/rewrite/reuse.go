package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// A reusedStmt is a stretch of new nodes that an old statement's text still stands for.
type reusedStmt struct {
	part      *lower.Part
	nodes     []*ir.Node
	next      *ir.Node // where control goes from its end; nil if it never gets there
	values    substitution
	private   map[*ir.Var]bool // the variables that its text declares, or that it has no need of
	continues bool             // it holds a `continue` of the loop around it
}

// reusedAt returns the largest atom that starts some nodes, or nil.
func (w *writer) reusedAt(nodes []*ir.Node) (largest *reusedStmt) {
	first := nodes[0].Origin
	if form := nodes[0].Form; (form == ir.ForInit || form == ir.ForStep) && form != w.origin(nodes[0]).Form {
		return nil // it has become part of a header
	}
	for p := w.old.Sites[first].Part; p != nil && p.First == first && w.region.holds(p); p = p.Parent {
		if size := int(p.End - p.First); size <= len(nodes) && w.mayReuse(p) {
			if r := w.match(p, nodes[:size]); r != nil {
				largest = r
			}
		}
	}
	return largest
}

func (w *writer) mayReuse(p *lower.Part) bool {
	switch {
	case !p.Whole || w.choices.notReusable[p] || p.Kind == tree.Label || p.Kind == tree.Case || p.Kind == tree.Declaration:
		return false
	case p.Kind == tree.Declarator:
		return p.Parent.Head.Whole && (w.isFixed(p) || p.End-p.First > 1)
	}
	return true
}

// isFixed reports whether a declarator declares something other than a scalar that we can declare anew.
func (f *function) isFixed(p *lower.Part) bool {
	v := f.variableOf(p.Object)
	return v == nil || !f.movable(v) || strings.Contains(f.file.Text(p.Parent.Head.Start, p.Parent.Head.End), "{")
}

func (w *writer) match(p *lower.Part, nodes []*ir.Node) *reusedStmt {
	r, olds := &reusedStmt{part: p, nodes: nodes}, w.old.Graph.Nodes[p.First:p.End]
	if !slices.EqualFunc(nodes, olds, func(n, old *ir.Node) bool { return n.Origin == old.ID && n.Kind == old.Kind }) ||
		!w.matchEdges(r) || !w.matchJumps(r) || !w.matchScopes(r) {
		return nil
	}
	if !slices.EqualFunc(nodes, olds, func(n, old *ir.Node) bool { return n.Equal(old.Stmt) }) {
		if r.values = w.unify(olds, nodes); r.values == nil || !w.needsItsText(p) || !w.substitutable(p.Span, r.values) {
			return nil
		}
	}
	for v := range w.choices.widened {
		if r.private[v] && slices.Contains(variables(nodes...), v) ||
			slices.ContainsFunc(nodes, func(n *ir.Node) bool { return !widenable(n.Stmt, v) }) {
			return nil
		}
	}
	return r
}

// needsItsText reports whether a changed statement is better kept, with names replaced, than made of its parts.
func (w *writer) needsItsText(p *lower.Part) (needs bool) {
	if len(p.Kids) == 0 {
		return w.old.Sites[p.First].Own == nil || p.Kind == tree.Declarator
	}
	p.Walk(func(p *lower.Part) {
		needs = needs || p.Kind == tree.Switch || p.Kind == tree.Do || p.Kind == tree.Label || !p.Whole ||
			p.Kind == tree.Declarator && w.isFixed(p) || p.Kind == tree.For && !p.Canonical
	})
	return needs
}

// matchEdges reports whether the nodes are joined as the old ones were, with one way in and one way out.
func (w *writer) matchEdges(r *reusedStmt) bool {
	inside, end := setOf(r.nodes), w.old.Leads(r.part, true)
	if w.old.Leads(r.part, false) != r.part.First {
		return false
	}
	for i, n := range r.nodes {
		for from := range w.now.Preds(n) {
			if i > 0 && !inside[from] {
				return false
			}
		}
		for slot, old := range w.origin(n).Succs() {
			switch to := n.Succ[slot]; {
			case n.Kind == ir.Return:
			case r.part.First <= old.ID && old.ID < r.part.End:
				if to != r.nodes[old.ID-r.part.First] {
					return false
				}
			case old.ID != end || r.next != nil && r.next != to || inside[to]:
				return false
			default:
				r.next = to
			}
		}
	}
	return end < r.part.First || end >= r.part.End
}

// matchJumps reports whether the statement's jumps and labels would keep their meaning wherever it stood.
func (w *writer) matchJumps(r *reusedStmt) bool {
	whole, closed := stmtRange{r.part.Parent, r.part.Index, r.part.Index + 1}, true
	r.part.Walk(func(p *lower.Part) {
		switch target := w.old.Target(p); {
		case slices.ContainsFunc(p.Jumps, func(jump *lower.Part) bool { return !whole.holds(jump) }):
			closed = false
		case target == nil || whole.holds(target):
		case p.Kind == tree.Continue && target == r.part.Parent && r.next != nil && r.next.Form == ir.ForStep:
			r.continues = true
		default:
			closed = false
		}
	})
	return closed
}

// matchScopes reports whether the variables that the text keeps to itself are still needed nowhere else.
func (w *writer) matchScopes(r *reusedStmt) bool {
	r.private = map[*ir.Var]bool{}
	for _, v := range variables(w.old.Graph.Nodes[r.part.First:r.part.End]...) {
		declared := r.part.Kind == tree.Declarator && w.variableOf(r.part.Object) == v
		if r.private[v] = !declared && !w.inScopeAt(v, r.part.Start); r.private[v] && w.movable(v) &&
			w.affected[v] && (w.live.before(v, r.nodes[0]) || w.live.after(v, r.nodes)) {
			return false
		}
	}
	return true
}
