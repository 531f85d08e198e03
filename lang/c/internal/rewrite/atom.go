package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// An atom is a stretch of new nodes that an old statement's text still stands for.
type atom struct {
	*lower.Part
	nodes     []*ir.Node
	next      *ir.Node // where control goes from its end; nil if it never gets there
	values    substitution
	own       map[*ir.Var]bool // the variables that its text declares, or that it has no need of
	continues bool             // it holds a `continue` of the loop around it
}

// atomAt returns the largest atom that starts some nodes, or nil.
func (w *writer) atomAt(nodes []*ir.Node) (largest *atom) {
	first := nodes[0].Origin
	if form := nodes[0].Form; (form == ir.ForInit || form == ir.ForStep) && form != w.origin(nodes[0]).Form {
		return nil // it has become part of a header
	}
	for p := w.Sites[first].Part; p != nil && p.First == first && w.holds(p); p = p.Parent {
		if size := int(p.End - p.First); size <= len(nodes) && w.mayBeAtom(p) {
			if a := w.match(p, nodes[:size]); a != nil {
				largest = a
			}
		}
	}
	return largest
}

func (w *writer) mayBeAtom(p *lower.Part) bool {
	switch {
	case !p.Whole || w.broken[p] || p.Kind == tree.Label || p.Kind == tree.Case || p.Kind == tree.Declaration:
		return false
	case p.Kind == tree.Declarator:
		return p.Parent.Head.Whole && (w.anchored(p) || p.End-p.First > 1)
	}
	return true
}

// anchored reports whether a declarator declares something other than a scalar that we can declare anew.
func (f *function) anchored(p *lower.Part) bool {
	v := f.variableOf(p.Object)
	return v == nil || !f.movable(v) || strings.Contains(f.file.Text(p.Parent.Head.Start, p.Parent.Head.End), "{")
}

func (w *writer) match(p *lower.Part, nodes []*ir.Node) *atom {
	a, olds := &atom{Part: p, nodes: nodes}, w.Graph.Nodes[p.First:p.End]
	if !slices.EqualFunc(nodes, olds, func(n, old *ir.Node) bool { return n.Origin == old.ID && n.Kind == old.Kind }) ||
		!w.matchEdges(a) || !w.matchJumps(a) || !w.matchScopes(a) {
		return nil
	}
	if !slices.EqualFunc(nodes, olds, func(n, old *ir.Node) bool { return n.Equal(old.Stmt) }) {
		if a.values = w.unify(olds, nodes); a.values == nil || !w.needsItsText(p) || !w.substitutable(p.Span, a.values) {
			return nil
		}
	}
	for v := range w.widened {
		if a.own[v] && slices.Contains(variables(nodes...), v) ||
			slices.ContainsFunc(nodes, func(n *ir.Node) bool { return !widenable(n.Stmt, v) }) {
			return nil
		}
	}
	return a
}

// needsItsText reports whether a changed statement is better kept, with names replaced, than made of its parts.
func (w *writer) needsItsText(p *lower.Part) (needs bool) {
	if len(p.Kids) == 0 {
		return w.Sites[p.First].Own == nil || p.Kind == tree.Declarator
	}
	p.Walk(func(p *lower.Part) {
		needs = needs || p.Kind == tree.Switch || p.Kind == tree.Do || p.Kind == tree.Label || !p.Whole ||
			p.Kind == tree.Declarator && w.anchored(p) || p.Kind == tree.For && !p.Canonical
	})
	return needs
}

// matchEdges reports whether the nodes are joined as the old ones were, with one way in and one way out.
func (w *writer) matchEdges(a *atom) bool {
	inside, end := setOf(a.nodes), w.Leads(a.Part, true)
	if w.Leads(a.Part, false) != a.First {
		return false
	}
	for i, n := range a.nodes {
		for from := range w.now.Preds(n) {
			if i > 0 && !inside[from] {
				return false
			}
		}
		for slot, old := range w.origin(n).Succs() {
			switch to := n.Succ[slot]; {
			case n.Kind == ir.Return:
			case a.First <= old.ID && old.ID < a.End:
				if to != a.nodes[old.ID-a.First] {
					return false
				}
			case old.ID != end || a.next != nil && a.next != to || inside[to]:
				return false
			default:
				a.next = to
			}
		}
	}
	return end < a.First || end >= a.End
}

// matchJumps reports whether the statement's jumps and labels would keep their meaning wherever it stood.
func (w *writer) matchJumps(a *atom) bool {
	whole, closed := run{a.Parent, a.Index, a.Index + 1}, true
	a.Walk(func(p *lower.Part) {
		switch target := w.Target(p); {
		case slices.ContainsFunc(p.Jumps, func(jump *lower.Part) bool { return !whole.holds(jump) }):
			closed = false
		case target == nil || whole.holds(target):
		case p.Kind == tree.Continue && target == a.Parent && a.next != nil && a.next.Form == ir.ForStep:
			a.continues = true
		default:
			closed = false
		}
	})
	return closed
}

// matchScopes reports whether the variables that the text keeps to itself are still needed nowhere else.
func (w *writer) matchScopes(a *atom) bool {
	a.own = map[*ir.Var]bool{}
	for _, v := range variables(w.Graph.Nodes[a.First:a.End]...) {
		declared := a.Kind == tree.Declarator && w.variableOf(a.Object) == v
		if a.own[v] = !declared && !w.nameable(v, a.Start); a.own[v] && w.movable(v) &&
			w.touched[v] && (w.live.before(v, a.nodes[0]) || w.live.after(v, a.nodes)) {
			return false
		}
	}
	return true
}
