package rewrite

import (
	"maps"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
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
		return f.isNew(v) || mentions(f.origin(n).Stmt, v)
	})
}

// canName reports whether the name of v stands for it at the region's start.
func (w *writer) canName(v *ir.Var) bool {
	at, name := w.region.span().Start, w.inC(v).Name
	other, known := w.bindingsAt(at)[name]
	return name != "" && w.inScopeAt(v, at) && (!known || other == v)
}

func (f *function) refuseHidden(n *ir.Node, name string) {
	f.refuseAt(n, "after the rewrite, another %s would hide this one; rename either", name)
}

// checkPatchNames refuses if a node that is patched needs a variable that is hidden at an offset.
func (f *function) checkPatchNames(n *ir.Node, offset int) {
	for _, v := range f.newlyNamed(n) {
		if other, known := f.bindingsAt(offset)[f.name(v)]; known && other != v {
			f.refuseHidden(n, f.name(v))
		}
	}
}

// checkNewlyNamed refuses each node that comes to need a name whose meaning is not the same throughout the function.
func (f *function) checkNewlyNamed() {
	for n := range f.now.All() {
		if !f.differs(n) {
			continue
		}
		for _, v := range f.newlyNamed(n) {
			f.try(nil, func() { f.checkSteady(n, v) })
		}
	}
}

// checkSteady refuses if v shares its name with a typedef or an enumerator. A named constant may be made of several
// words, none of which the function may define anew, nor declare twice.
func (f *function) checkSteady(n *ir.Node, v *ir.Var) {
	name := f.inC(v).Name
	if slices.Contains(f.old.Tree.Others, name) {
		f.refuseHidden(n, name)
	}
	if !isNamedConstant(v) {
		return
	}
	for _, token := range f.file.TokensIn(f.old.Body.Start, f.old.Body.Span.End) {
		if token.Kind != csyntax.Directive {
			continue
		}
		if word, macro := f.file.Directive(token); word == "undef" || word == "define" && linesWith(name, macro) != nil {
			f.refuseAt(n, "the rewrite would move %s, and this function defines macros", name)
		}
	}
	declared := map[string]bool{}
	for _, o := range f.old.Tree.Named {
		if declared[o.Name] && len(linesWith(name, o.Name)) > 0 {
			f.refuseHidden(n, o.Name)
		}
		declared[o.Name] = true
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
		case st.declares || st.reused == nil && st.Node != nil && w.fixedDeclarator(st.Node) != nil:
			w.addBinding(here, st.Node.Dst.Var, st)
		}
		if st.reused == nil && st.Node != nil {
			nodes = st.headerNodes()
		}
		for _, v := range variables(slices.DeleteFunc(slices.Clone(nodes), w.isImplicit)...) {
			name := w.inC(v).Name
			if other, known := here[name]; known && other != v && (st.reused == nil || !st.reused.private[v]) {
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

// nodelessDeclarations returns the region's own declarations that have no nodes and cannot be made anew. It refuses if
// any other such declaration would lose its place.
func (w *writer) nodelessDeclarations(stmts []*stmt, column int) (texts []string) {
	startingAt := map[*lower.Part][]*stmt{} // for an old statement that is kept whole, the new list from there on
	var visit func([]*stmt)
	visit = func(stmts []*stmt) {
		for i, st := range stmts {
			if st.reused != nil {
				startingAt[st.reused.part] = stmts[i:]
			} else if st.Node != nil && w.fixedDeclarator(st.Node) != nil {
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
		case startingAt[p] == nil && !top && w.variableOf(p.Object) != nil && !p.Object.Pinned &&
			!anyMentions(slices.DeleteFunc(slices.Clone(w.region.nodes), w.isImplicit), w.variableOf(p.Object)):
		case startingAt[p] == nil && w.canBeBare(p) && (top || w.hasOwnName(p.Object)):
			texts = append(texts, w.declarator(p, w.file.TextOf(p.Head)))
		case !w.coversUses(p, startingAt[p]) ||
			top && w.region.to < len(w.region.parent.Kids) && !slices.Contains(stmts, startingAt[p][0]):
			w.refuse(p.Start, "the rewrite would part this declaration from its uses; move it above the rewritten code")
		}
	}
	return texts
}

// canBeBare reports whether a declarator can do without its initial value, and stand earlier.
func (w *writer) canBeBare(p *lower.Part) bool {
	return p.Object != nil && p.Head.Whole && p.Parent.Head.Whole && p.Object.Storage == tree.Local &&
		!p.Object.Type.Varies() && !p.Object.Type.Restrict && !strings.Contains(w.file.TextOf(p.Head), "[]") &&
		!strings.Contains(w.file.TextOf(p.Parent.Head), "{") &&
		(!p.Object.Type.Element().Const || !slices.ContainsFunc(w.region.nodes, func(n *ir.Node) bool {
			return n.Dst != nil && n.Dst.Root() == w.variableOf(p.Object) && !w.isImplicit(n)
		}))
}

// hasOwnName reports whether nothing else that the function names has an object's name, so that it can hide nothing.
func (f *function) hasOwnName(o *tree.Object) bool {
	return len(f.old.Tree.Others) == 0 &&
		!slices.ContainsFunc(f.old.Tree.Named, func(other *tree.Object) bool { return other != o && other.Name == o.Name })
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
		if names && w.isImplicit(n) { // the scope must last as long as it did, since a pointer may lead to v
			return !w.followsOnly(n, inside, map[*ir.Node]bool{})
		}
		return names && !inside[n]
	})
}

// followsOnly reports whether n is one of some nodes, or is written as nothing and comes only after them.
func (w *writer) followsOnly(n *ir.Node, nodes, seen map[*ir.Node]bool) bool {
	if nodes[n] || seen[n] {
		return true
	}
	seen[n] = true
	for from := range w.now.Preds(n) {
		if n.Kind != ir.Skip && !w.isSilent(n) || !w.followsOnly(from, nodes, seen) {
			return false
		}
	}
	return n.Kind != ir.Entry
}

// declarator returns the text of one declarator as a declaration of its own.
func (w *writer) declarator(p *lower.Part, text string) string {
	return w.file.TextOf(p.Parent.Head) + " " + text + ";"
}
