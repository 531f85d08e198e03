package rewrite

import (
	"maps"
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// meaningsAt returns the variable that each name stands for at an offset. A name that stands for something without
// a model has nil.
func (f *function) meaningsAt(offset int) map[string]*ir.Var {
	meant, from := map[string]*ir.Var{}, map[string]int{}
	for _, o := range f.Tree.Named {
		if at, known := from[o.Name]; o.Scope.Holds(offset) && o.Scope.Start < offset && (!known || at <= o.Scope.Start) {
			meant[o.Name], from[o.Name] = f.variableOf(o), o.Scope.Start
		}
	}
	return meant
}

// meanings returns the meanings at the region's start, once some more variables are declared.
func (w *writer) meanings(declared []*ir.Var) map[string]*ir.Var {
	meant := w.meaningsAt(w.span().Start)
	for _, v := range declared {
		meant[w.name(v)] = v
	}
	return meant
}

// gained returns the old variables that n must name and that the node it comes from did not.
func (f *function) gained(n *ir.Node) []*ir.Var {
	return slices.DeleteFunc(variables(n), func(v *ir.Var) bool {
		return f.isNew(v) || mentions(f.origin(n).Stmt, v) || f.onlyPassed(v, []*ir.Node{n})
	})
}

func (f *function) refuseHidden(n *ir.Node, name string) {
	f.refuse(int(n.Pos)-1, "after the rewrite, another %s would hide this one; rename either", name)
}

// checkPatchNames refuses if a node that is patched needs a variable that is hidden where it stands.
func (f *function) checkPatchNames(n *ir.Node) {
	for _, v := range f.gained(n) {
		if other, known := f.meaningsAt(f.Sites[n.ID].Own.End - 1)[f.name(v)]; known && other != v {
			f.refuseHidden(n, f.name(v))
		}
	}
}

// checkOthers refuses if a node comes to need a variable whose name is also a typedef's or an enumeration constant's.
func (f *function) checkOthers() {
	if len(f.Tree.Others) == 0 {
		return
	}
	for n := range f.now.All() {
		for _, v := range f.gained(n) {
			if slices.Contains(f.Tree.Others, f.inC(v).Name) {
				f.refuseHidden(n, f.name(v))
			}
		}
	}
}

// checkSizes refuses if a sizeof in the text of some nodes has left the scope of a variable that it names.
// The graph has only its value.
func (w *writer) checkSizes(it *item, nodes []*ir.Node, meant map[string]*ir.Var) {
	for _, o := range w.Tree.Named {
		if len(o.Sizes) == 0 || !w.declares(o) || meant[o.Name] == w.variableOf(o) ||
			it.atom != nil && it.atom.Holds(o.Scope.Start) {
			continue
		}
		for _, n := range nodes {
			own := w.Sites[n.Origin].Own
			if own != nil && slices.ContainsFunc(o.Sizes, func(e *tree.Expr) bool { return own.Holds(e.Start) }) {
				w.refuse(own.Start, "the rewrite would part %s from a sizeof of it; name its type there", o.Name)
			}
		}
	}
}

// checkNames refuses if a name in some items would stand for another thing than it must.
func (w *writer) checkNames(items []*item, outer map[string]*ir.Var) {
	meant := maps.Clone(outer)
	for _, it := range items {
		for _, v := range it.before {
			w.bind(meant, v, it)
		}
		here, nodes := meant, it.nodes
		if it.Kind == ir.LineFor {
			here = maps.Clone(meant)
		}
		switch {
		case it.atom != nil && it.atom.Kind == tree.Declarator && w.anchored(it.atom.Part) && it.atom.Object != nil:
			here[it.atom.Object.Name] = w.variableOf(it.atom.Object)
		case it.declares && it.atom != nil:
			w.bind(here, w.variableOf(it.atom.Object), it)
		case it.declares || it.atom == nil && it.Node != nil && it.Node.Kind == ir.Declare:
			w.bind(here, it.Node.Dst.Var, it)
		}
		if it.atom == nil && it.Node != nil {
			nodes = it.heads()
		}
		for _, v := range variables(nodes...) {
			name := w.inC(v).Name
			if other, known := here[name]; known && other != v && (it.atom == nil || !it.atom.own[v]) &&
				!w.onlyPassed(v, nodes) {
				w.refuseHidden(nodes[0], name)
			}
		}
		w.checkSizes(it, nodes, here)
		w.checkNames(it.body, here)
		w.checkNames(it.otherwise, here)
	}
}

// bind notes a declaration, and refuses if it may newly hide something that has no model.
func (w *writer) bind(meant map[string]*ir.Var, v *ir.Var, it *item) {
	name := w.name(v)
	if other, known := meant[name]; known && other == nil &&
		!slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool {
			return len(it.nodes) > 0 && o.Scope.Start < w.Sites[it.nodes[0].Origin].Part.Span.End
		}) {
		w.refuse(w.span().Start, "after the rewrite, %s would hide another thing of that name; rename either", name)
	}
	meant[name] = v
}

// onlyPassed reports whether some nodes mention v only as what a call may reach without naming it.
func (f *function) onlyPassed(v *ir.Var, nodes []*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		return mentions(n.Stmt, v) && (n.Kind != ir.Call || f.movable(v) || n.Dst.Mentions(v))
	})
}

// idleDeclarations returns the region's own declarations that have no nodes and cannot be made anew. It refuses if
// any other such declaration would lose its place.
func (w *writer) idleDeclarations(items []*item, column int) (texts []string) {
	atoms := map[*lower.Part][]*item{}
	var visit func([]*item)
	visit = func(items []*item) {
		for i, it := range items {
			if it.atom != nil {
				atoms[it.atom.Part] = items[i:]
			} else if it.Node != nil && it.Node.Kind == ir.Declare {
				atoms[w.Sites[it.Node.Origin].Part] = items[i:]
			}
			visit(it.body)
			visit(it.otherwise)
		}
	}
	visit(items)
	w.walk(func(p *lower.Part) {
		within := false
		for outer := p.Parent; w.holds(outer); outer = outer.Parent {
			within = within || atoms[outer] != nil
		}
		switch top := p.Kind == tree.Declarator && p.Parent.Parent == w.parent; {
		case p.Kind == tree.For && atoms[p] == nil && !within:
			w.checkForDeclaration(p)
		case p.Kind != tree.Declarator:
		case p.Object != nil && p.Object.Storage == tree.Static && !p.Object.External && w.guarded():
			w.refuse(p.Start, "the static variable %s cannot be in both branches of a guard", p.Object.Name)
		case within || !w.anchored(p):
		case top && w.guarded() && w.to < len(w.parent.Kids):
			w.refuse(p.Start, "this declaration lies among statements that need a guard; move it above them")
		case top && p.First == p.End && p.Parent.Head.Whole:
			texts = append(texts, w.declarator(p, w.moved(p.Start, p.Span.End, column)))
		case !w.inScope(p, atoms[p]) || top && w.to < len(w.parent.Kids) && !slices.Contains(items, atoms[p][0]):
			w.refuse(p.Start, "the rewrite would part this declaration from its uses; move it above the rewritten code")
		}
	})
	return texts
}

func (w *writer) checkForDeclaration(loop *lower.Part) {
	loop.Init.Walk(func(s *tree.Stmt) {
		if v := w.variableOf(s.Object); s.Kind == tree.Declarator && (v == nil || !w.movable(v)) {
			w.refuse(s.Start, "the rewrite would part this declaration from its uses; move it above the loop")
		}
	})
}

// inScope reports whether all that may name what p declares lies in some items, which start with p.
func (w *writer) inScope(p *lower.Part, items []*item) bool {
	inside := map[*ir.Node]bool{}
	for _, it := range items {
		for _, n := range it.nodes {
			inside[n] = true
		}
	}
	v := w.variableOf(p.Object)
	return len(items) > 0 && p.Object != nil && !slices.ContainsFunc(w.nodes, func(n *ir.Node) bool {
		names := v != nil && mentions(n.Stmt, v) || v == nil && n.Kind == ir.Call && p.Object.Scope.Holds(int(n.Pos))
		return names && !inside[n]
	})
}

// declarator returns the text of one declarator as a declaration of its own.
func (w *writer) declarator(p *lower.Part, text string) string {
	return w.file.Text(p.Parent.Head.Start, p.Parent.Head.End) + " " + text + ";"
}
