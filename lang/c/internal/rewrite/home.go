package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// A new variable that several edits share is declared where it is first assigned, if the rest of that block holds all
// its uses and is entered only from the top. This file finds those places. The top of the body declares the others.

// A home is where a shared variable is declared: in a region, or else by a node of a prelude.
type home struct {
	region *region
	node   *ir.Node
	scope  tree.Span
}

// findHomes fills in f.homes, and takes the variables that have one out of f.sharedVars.
func (f *function) findHomes() {
	f.homes = map[*ir.Var]home{}
	if len(f.sharedVars) == 0 {
		return
	}
	var labels []int
	for _, p := range lower.Flatten(f.old.Body) {
		if p.Kind == tree.Case || len(p.Jumps) > 0 {
			labels = append(labels, p.Start)
		}
	}
	for _, v := range f.sharedVars {
		if len(f.definitions[v]) == 0 {
			continue
		}
		if h, ok := f.homeAt(f.definitions[v][0], v); ok && countIn(labels, h.scope) == 0 {
			f.homes[v] = h
		}
	}
	for n := range f.now.All() {
		n.Walk(func(e *ir.Expr) {
			if h, has := f.homes[e.Var]; has && !h.scope.Holds(f.startOf(n)) {
				delete(f.homes, e.Var)
			}
		})
	}
	f.sharedVars = slices.DeleteFunc(f.sharedVars, f.hasHome)
}

func (f *function) hasHome(v *ir.Var) bool { return f.homes[v] != home{} }

// homeAt returns the home that an assignment to v could give it.
func (f *function) homeAt(n *ir.Node, v *ir.Var) (h home, ok bool) {
	if r := f.ownerOf(n); r != nil {
		h = home{region: r, scope: tree.Span{Start: r.span().Start, End: r.parent.Span.End}}
		return h, r.parent.Kind == tree.Block && r.parent.Whole && !f.live.Before(v, r.entry)
	}
	p := f.old.Sites[n.Origin].Part
	if !f.inPrelude[n] || !f.canPrecede(p, f.origin(n)) || p.Parent.Kind != tree.Block || !p.Parent.Whole {
		return h, false
	}
	return home{node: n, scope: tree.Span{Start: p.Start, End: p.Parent.Span.End}}, !f.live.Before(v, n)
}

// startOf returns where the statement of a new node starts, or the region that holds it.
func (f *function) startOf(n *ir.Node) int {
	if r := f.ownerOf(n); r != nil {
		return r.span().Start
	}
	return f.old.Sites[n.Origin].Part.Start
}
