package rewrite

import (
	"maps"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// Moving text can change what a name means: a declaration may come to hide a variable, or be parted from its uses.
// This file follows the bindings of names through the new statements, and refuses where one would be wrong.

// bindingsAt returns the variable that each name stands for at an offset. A name that stands for something without
// a model has nil.
func (f *function) bindingsAt(offset int) map[string]*ir.Var {
	bound, from := map[string]*ir.Var{}, map[string]int{}
	for _, o := range f.old.Tree.Named {
		if at, known := from[o.Name]; o.Scope.Holds(offset) && o.Scope.Start < offset && (!known || at <= o.Scope.Start) {
			bound[o.Name] = f.variableOf(o)
			from[o.Name] = o.Scope.Start
		}
	}
	return bound
}

// bindings returns the bindings at the region's start, with those of the variables that are declared there.
func (w *writer) bindings(declared []*ir.Var) map[string]*ir.Var {
	bound := w.bindingsAt(w.region.span().Start)
	for _, v := range declared {
		bound[w.name(v)] = v
	}
	return bound
}

// newlyNamed returns the old variables that n must name and that the node it comes from did not.
func (f *function) newlyNamed(n *ir.Node) []*ir.Var {
	return slices.DeleteFunc(variables(n), func(v *ir.Var) bool {
		return f.isNew(v) || mentions(f.origin(n).Stmt, v) || f.onlyPassed(v, []*ir.Node{n})
	})
}

func (f *function) refuseHidden(n *ir.Node, name string) {
	f.refuseAt(n, "after the rewrite, another %s would hide this one; rename either", name)
}

// checkPatchNames refuses if a node that is patched needs a variable that is hidden where it stands.
func (f *function) checkPatchNames(n *ir.Node) {
	for _, v := range f.newlyNamed(n) {
		if other, known := f.bindingsAt(f.old.Sites[n.ID].Own.End - 1)[f.name(v)]; known && other != v {
			f.refuseHidden(n, f.name(v))
		}
	}
}

// checkTypeNames refuses if a node comes to need a variable that shares its name with a typedef or an enumerator.
func (f *function) checkTypeNames() {
	if len(f.old.Tree.Others) == 0 {
		return
	}
	for n := range f.now.All() {
		for _, v := range f.newlyNamed(n) {
			if slices.Contains(f.old.Tree.Others, f.inC(v).Name) {
				f.refuseHidden(n, f.name(v))
			}
		}
	}
}

// checkSizes refuses if a sizeof in the text of some nodes has left the scope of a variable that it names.
// The graph has only its value.
func (w *writer) checkSizes(st *stmt, nodes []*ir.Node, bound map[string]*ir.Var) {
	for _, o := range w.old.Tree.Named {
		if len(o.Sizes) == 0 || !w.region.declares(o) || bound[o.Name] == w.variableOf(o) ||
			st.reused != nil && st.reused.part.Holds(o.Scope.Start) {
			continue
		}
		for _, n := range nodes {
			own := w.old.Sites[n.Origin].Own
			if own != nil && slices.ContainsFunc(o.Sizes, func(e *tree.Expr) bool { return own.Holds(e.Start) }) {
				w.refuse(own.Start, "the rewrite would part %s from a sizeof of it; name its type there", o.Name)
			}
		}
	}
}

// checkNames refuses if a name in the statements would be bound to the wrong thing.
func (w *writer) checkNames(stmts []*stmt, outer map[string]*ir.Var) {
	bound := maps.Clone(outer)
	for _, st := range stmts {
		for _, v := range st.declaredBefore {
			w.addBinding(bound, v, st)
		}
		here, nodes := bound, st.nodes
		if st.Kind == text.LineFor {
			here = maps.Clone(bound)
		}
		switch r := st.reused; {
		case r != nil && r.part.Kind == tree.Declarator && w.isFixed(r.part) && r.part.Object != nil:
			here[r.part.Object.Name] = w.variableOf(r.part.Object)
		case st.declares && r != nil:
			w.addBinding(here, w.variableOf(r.part.Object), st)
		case st.declares || st.reused == nil && st.Node != nil && st.Node.Kind == ir.Declare:
			w.addBinding(here, st.Node.Dst.Var, st)
		}
		if st.reused == nil && st.Node != nil {
			nodes = st.headerNodes()
		}
		for _, v := range variables(nodes...) {
			name := w.inC(v).Name
			if other, known := here[name]; known && other != v && (st.reused == nil || !st.reused.private[v]) &&
				!w.onlyPassed(v, nodes) {
				w.refuseHidden(nodes[0], name)
			}
		}
		w.checkSizes(st, nodes, here)
		w.checkNames(st.body, here)
		w.checkNames(st.otherwise, here)
	}
}

// addBinding notes a declaration, and refuses if it may newly hide something that has no model.
func (w *writer) addBinding(bound map[string]*ir.Var, v *ir.Var, st *stmt) {
	name := w.name(v)
	if other, known := bound[name]; known && other == nil &&
		!slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool {
			return len(st.nodes) > 0 && o.Scope.Start < w.old.Sites[st.nodes[0].Origin].Part.Span.End
		}) {
		w.refuse(w.region.span().Start, "after the rewrite, %s would hide another thing of that name; rename either", name)
	}
	bound[name] = v
}

// onlyPassed reports whether some nodes mention v only as what a call may reach without naming it.
func (f *function) onlyPassed(v *ir.Var, nodes []*ir.Node) bool {
	return !slices.ContainsFunc(nodes, func(n *ir.Node) bool {
		return mentions(n.Stmt, v) && (n.Kind != ir.Call || f.movable(v) || n.Dst.Mentions(v))
	})
}

// nodelessDeclarations returns the region's own declarations that have no nodes and cannot be made anew. It refuses if
// any other such declaration would lose its place.
func (w *writer) nodelessDeclarations(stmts []*stmt, column int) (texts []string) {
	startingAt := map[*lower.Part][]*stmt{} // for an old statement that is kept whole, the new list from there on
	var visit func([]*stmt)
	visit = func(stmts []*stmt) {
		for i, st := range stmts {
			if st.reused != nil {
				startingAt[st.reused.part] = stmts[i:]
			} else if st.Node != nil && st.Node.Kind == ir.Declare {
				startingAt[w.old.Sites[st.Node.Origin].Part] = stmts[i:]
			}
			visit(st.body)
			visit(st.otherwise)
		}
	}
	visit(stmts)
	for _, p := range w.region.all() {
		within := false
		for outer := p.Parent; w.region.holds(outer); outer = outer.Parent {
			within = within || startingAt[outer] != nil
		}
		switch top := p.Kind == tree.Declarator && p.Parent.Parent == w.region.parent; {
		case p.Kind == tree.For && startingAt[p] == nil && !within:
			w.checkForDeclaration(p)
		case p.Kind != tree.Declarator:
		case p.Object != nil && p.Object.Storage == tree.Static && !p.Object.External && w.guarded():
			w.refuse(p.Start, "the static variable %s cannot be in both branches of a guard", p.Object.Name)
		case within || !w.isFixed(p):
		case top && w.guarded() && w.region.to < len(w.region.parent.Kids):
			w.refuse(p.Start, "this declaration lies among statements that need a guard; move it above them")
		case top && p.First == p.End && p.Parent.Head.Whole:
			texts = append(texts, w.declarator(p, w.moved(p.Start, p.Span.End, column)))
		case !w.coversUses(p, startingAt[p]) ||
			top && w.region.to < len(w.region.parent.Kids) && !slices.Contains(stmts, startingAt[p][0]):
			w.refuse(p.Start, "the rewrite would part this declaration from its uses; move it above the rewritten code")
		}
	}
	return texts
}

func (w *writer) checkForDeclaration(loop *lower.Part) {
	loop.Init.Walk(func(s *tree.Stmt) {
		if v := w.variableOf(s.Object); s.Kind == tree.Declarator && (v == nil || !w.movable(v)) {
			w.refuse(s.Start, "the rewrite would part this declaration from its uses; move it above the loop")
		}
	})
}

// coversUses reports whether stmts, which start with the declarator p, hold every use of what it declares.
func (w *writer) coversUses(p *lower.Part, stmts []*stmt) bool {
	inside := map[*ir.Node]bool{}
	for _, st := range stmts {
		for _, n := range st.nodes {
			inside[n] = true
		}
	}
	v := w.variableOf(p.Object)
	return len(stmts) > 0 && p.Object != nil && !slices.ContainsFunc(w.region.nodes, func(n *ir.Node) bool {
		names := v != nil && mentions(n.Stmt, v) || v == nil && n.Kind == ir.Call && p.Object.Scope.Holds(int(n.Pos))
		return names && !inside[n]
	})
}

// declarator returns the text of one declarator as a declaration of its own.
func (w *writer) declarator(p *lower.Part, text string) string {
	return w.file.TextOf(p.Parent.Head) + " " + text + ";"
}
