package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file finds the old statements whose text can be copied into a region. A sequence of new nodes matches an old
// statement if it has that statement's nodes in the same order, joined by the same edges, and equal but for one
// substitution of variables. So each copy of an unrolled body keeps its macros, comments and layout.

// A reusedStmt is a sequence of new nodes that is printed as an old statement's text.
type reusedStmt struct {
	part      *lower.Part
	nodes     []*ir.Node
	next      *ir.Node // where control goes from its end; nil if it never gets there
	values    substitution
	private   map[*ir.Var]bool // the variables that its text declares, or that it does not name
	continues bool             // it holds a `continue` of the loop around it
}

// reusedAt returns the largest old statement that matches a prefix of nodes, or nil.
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
	case p.Kind == tree.Goto || p.Kind == tree.Break || p.Kind == tree.Continue: // its nodes only end scopes
		return false
	case p.Kind == tree.Declarator:
		return p.Parent.Head.Whole && (w.isFixed(p) || p.End-p.First > 1)
	}
	return true
}

// isFixed reports whether a declarator must keep its text, since it declares no movable scalar or defines a type.
func (f *function) isFixed(p *lower.Part) bool {
	v := f.variableOf(p.Object)
	return v == nil || !f.movable(v) || strings.Contains(f.file.TextOf(p.Parent.Head), "{")
}

func (w *writer) match(p *lower.Part, nodes []*ir.Node) *reusedStmt {
	r, olds := &reusedStmt{part: p, nodes: nodes}, w.old.Graph.Nodes[p.First:p.End]
	if !slices.EqualFunc(nodes, olds, func(n, old *ir.Node) bool { return n.Origin == old.ID && n.Kind == old.Kind }) ||
		!w.matchEdges(r) || !w.matchJumps(r) || !w.matchScopes(r) {
		return nil
	}
	if !sameStmts(nodes, olds) {
		r.values = w.unify(olds, nodes)
		if r.values == nil || !w.needsItsText(p) || !w.substitutable(p.Span, r.values) {
			return nil
		}
		for v, value := range r.values {
			if w.dependsOnOrder(v.Ref, value, olds) {
				return nil
			}
		}
	}
	for v := range w.choices.widened {
		needsCast := slices.ContainsFunc(nodes, func(n *ir.Node) bool { return narrowsIfWide(n.Stmt, v) })
		if r.private[v] && anyMentions(nodes, v) || needsCast && changes(nodes, v) ||
			slices.ContainsFunc(nodes, func(n *ir.Node) bool { return !widenable(n.Stmt, v) || narrowsIfWide(n.Stmt, v) && !w.needsItsText(p) }) {
			return nil
		}
	}
	return r
}

// needsItsText reports whether a changed statement must be copied with names replaced, because printing it from its
// nodes would lose its form.
func (w *writer) needsItsText(whole *lower.Part) bool {
	if len(whole.Kids) == 0 {
		return w.old.Sites[whole.First].Own == nil || whole.Kind == tree.Declarator
	}
	return slices.ContainsFunc(lower.Flatten(whole), func(p *lower.Part) bool {
		return p.Kind == tree.Switch || p.Kind == tree.Do || p.Kind == tree.Label || !p.Whole ||
			p.Kind == tree.Declarator && w.isFixed(p) || p.Kind == tree.For && !p.Canonical
	})
}

// matchEdges reports whether the nodes are joined as the old ones were, with one entry and one exit. It sets r.next.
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
	whole := stmtRange{r.part.Parent, r.part.Index, r.part.Index + 1}
	for _, p := range lower.Flatten(r.part) {
		switch target := w.old.Target(p); {
		case slices.ContainsFunc(p.Jumps, func(jump *lower.Part) bool { return !whole.holds(jump) }):
			return false
		case target == nil || whole.holds(target):
		case p.Kind == tree.Continue && target == r.part.Parent && r.next != nil && r.next.Form == ir.ForStep:
			r.continues = true
		default:
			return false
		}
	}
	return true
}

// matchScopes sets r.private, and reports whether no value of those variables flows into or out of the statement.
func (w *writer) matchScopes(r *reusedStmt) bool {
	r.private = map[*ir.Var]bool{}
	for _, v := range variables(w.old.Graph.Nodes[r.part.First:r.part.End]...) {
		declared := r.part.Kind == tree.Declarator && w.variableOf(r.part.Object) == v
		r.private[v] = !declared && !w.inScopeAt(v, r.part.Start)
		if r.private[v] && w.movable(v) && w.affected[v] && (w.live.Before(v, r.nodes[0]) || w.liveAfter(v, r.nodes)) {
			return false
		}
	}
	return true
}
