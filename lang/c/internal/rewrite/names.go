package rewrite

import (
	"slices"
	"sort"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// Moving text can change what a name means: a declaration may come to hide a variable, or be parted from its uses.
// This file follows the bindings of names through the new statements. Where one would be wrong it has a variable
// renamed (rename.go), or else refuses.

// indexNames lists the objects of the function by the names that they have in the new text.
func (f *function) indexNames() {
	f.named, f.sized = map[string][]*tree.Object{}, nil
	for _, o := range f.old.Tree.Named {
		f.named[f.nameOf(o)] = append(f.named[f.nameOf(o)], o)
		if len(o.Sizes) > 0 {
			f.sized = append(f.sized, o)
		}
	}
	for _, objects := range f.named {
		slices.SortStableFunc(objects, func(a, b *tree.Object) int { return a.Scope.Start - b.Scope.Start })
	}
}

// objectAt returns what a name stands for at an offset, or nil.
func (f *function) objectAt(name string, offset int) *tree.Object {
	objects := f.named[name]
	before := sort.Search(len(objects), func(i int) bool { return objects[i].Scope.Start > offset })
	for _, o := range slices.Backward(objects[:before]) {
		if o.Scope.Holds(offset) {
			return o
		}
	}
	return nil
}

// boundAt returns the variable that a name stands for before an offset, which is nil for something without a model. It
// reports false if the name stands for nothing.
func (f *function) boundAt(name string, offset int) (*ir.Var, bool) {
	o := f.objectAt(name, offset)
	if o != nil && o.Scope.Start == offset {
		o = f.objectAt(name, offset-1)
	}
	return f.variableOf(o), o != nil
}

// A scope holds the names that a list of new statements has declared so far.
type scope struct {
	outer    *scope // nil for what holds at the region's start
	declared map[string]*ir.Var
}

func (s *scope) bind(name string, v *ir.Var) {
	if s.declared == nil {
		s.declared = map[string]*ir.Var{}
	}
	s.declared[name] = v
}

// lookUp is boundAt for a scope of the region.
func (w *writer) lookUp(s *scope, name string) (*ir.Var, bool) {
	for ; s != nil; s = s.outer {
		if v, known := s.declared[name]; known {
			return v, true
		}
	}
	return w.boundAt(name, w.region.span().Start)
}

// bindings returns the scope at the region's start, with the variables that are declared there.
func (w *writer) bindings(declared []*ir.Var) *scope {
	s := &scope{}
	for _, v := range declared {
		s.bind(w.name(v), v)
	}
	return s
}

// newlyNamed returns the old variables that n must name and that the node it comes from did not.
func (f *function) newlyNamed(n *ir.Node) []*ir.Var {
	return slices.DeleteFunc(variables(n), func(v *ir.Var) bool {
		return f.isNew(v) || mentions(f.origin(n).Stmt, v)
	})
}

// canName reports whether the name of v stands for it at the region's start.
func (w *writer) canName(v *ir.Var) bool {
	if meant, isFirstValue := w.standsIn[v]; isFirstValue {
		return meant != nil && w.canName(meant)
	}
	at, name := w.region.span().Start, w.inC(v).Name
	other, known := w.boundAt(name, at)
	return name != "" && w.inScopeAt(v, at) && (!known || other == v)
}

func (f *function) refuseHidden(n *ir.Node, name string) {
	f.refuseAt(n, "after the rewrite, another %s would hide this one; rename either", name)
}

// checkPatchNames refuses if a node that is patched needs a variable that is hidden at an offset.
func (f *function) checkPatchNames(n *ir.Node, offset int) {
	for _, v := range f.newlyNamed(n) {
		if other, known := f.boundAt(f.name(v), offset); known && other != v {
			f.separate(v, other)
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
func (w *writer) checkSizes(st *stmt, nodes []*ir.Node, bound *scope) {
	for _, o := range w.sized {
		if v, _ := w.lookUp(bound, o.Name); !w.region.declares(o) || v == w.variableOf(o) ||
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
func (w *writer) checkNames(stmts []*stmt, outer *scope) {
	bound := &scope{outer: outer}
	for _, st := range stmts {
		for _, v := range st.declaredBefore {
			w.addBinding(bound, v, st)
		}
		here, nodes := bound, st.nodes
		if st.Kind == text.LineFor {
			here = &scope{outer: bound}
		}
		switch r := st.reused; {
		case r != nil && r.part.Kind == tree.Declarator && w.isFixed(r.part) && r.part.Object != nil:
			here.bind(w.nameOf(r.part.Object), w.variableOf(r.part.Object))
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
			if other, known := w.lookUp(here, name); known && other != v && (st.reused == nil || !st.reused.private[v]) {
				w.separate(v, other)
				w.refuseHidden(nodes[0], name)
			}
		}
		w.checkSizes(st, nodes, here)
		w.checkNames(st.body, here)
		w.checkNames(st.otherwise, here)
	}
}

// addBinding notes a declaration, and refuses if it may newly hide something that has no model.
func (w *writer) addBinding(bound *scope, v *ir.Var, st *stmt) {
	name := w.name(v)
	if other := bound.declared[name]; other != nil && other != v {
		w.separate(v, other)
	}
	if other, known := w.lookUp(bound, name); known && other == nil &&
		!slices.ContainsFunc(w.inC(v).Objects, func(o *tree.Object) bool {
			return len(st.nodes) > 0 && o.Scope.Start < w.old.Sites[st.nodes[0].Origin].Part.Span.End
		}) {
		w.separate(v, nil)
		w.refuse(w.region.span().Start, "after the rewrite, %s would hide another thing of that name; rename either", name)
	}
	bound.bind(name, v)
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
		!slices.ContainsFunc(f.named[f.nameOf(o)], func(other *tree.Object) bool { return other != o })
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
