package rewrite

import (
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file prints declarations; scope.go says where they go.

// isImplicit reports whether n is a copy of a node that the text only implies, such as the end of a scope.
func (f *function) isImplicit(n *ir.Node) bool {
	old := f.origin(n)
	return f.old.Sites[old.ID].Implicit && n.Kind == old.Kind && n.Dst.Equal(old.Dst)
}

// isSilent reports whether n is written as nothing. A movable variable is declared where its uses need it.
func (f *function) isSilent(n *ir.Node) bool {
	return f.isImplicit(n) || n.Kind == ir.Declare && n.Src.IsUnset() && f.movable(n.Dst.Var)
}

// checkImplicit refuses a change to how an extent is saved. The check that one is positive may change or go, since
// the text of its declaration decides that.
func (f *function) checkImplicit() {
	for _, old := range f.old.Graph.Nodes {
		n := f.now.Nodes[old.ID]
		if f.old.Sites[old.ID].Implicit && old.Kind == ir.Assign && !isCheck(old.Src) && f.differs(n) {
			f.try(nil, func() { f.refuseAt(n, "the rewrite changes the size of a variable-length array") })
		}
	}
}

// isCheck reports whether an implicit node finds a value only for its fault.
func isCheck(e *ir.Expr) bool { return e.Op == ir.OpWithin || e.Op == ir.OpAddr }

// newDeclaration returns v with a type, as far as its initial value.
func (f *function) newDeclaration(v *ir.Var, number string) string {
	if f.number(v) != 0 {
		return number + " " + f.name(v)
	}
	if t := f.typeOfVariable(v); t != nil && (v.Type.Kind != ir.Array || f.isNew(v)) {
		if v.Type.Kind != ir.Array {
			t = t.Unqualified()
		}
		if text := t.Declare(f.name(v)); text != "" {
			return text
		}
	}
	at := f.now.Entry
	if len(f.definitions[v]) > 0 {
		at = f.definitions[v][0]
	}
	f.refuseAt(at, "the rewrite needs a variable of the type %s, which has no name here", v.Type)
	return ""
}

// declaration returns v as its old declaration has it, if that still suits it, as far as its initial value.
func (w *writer) declaration(v *ir.Var, initialised bool) string {
	assignments := 0
	for _, n := range w.definitions[v] {
		if w.ownerOf(n) == w.region {
			assignments++
		}
	}
	specifiers, declarator := w.oldDeclaration(v)
	if declarator == nil || !specifiers.Whole || !declarator.Head.Whole || w.choices.widened[v] ||
		declarator.Object.Type.Restrict || // its promise would cover another block
		declarator.Object.Type.Const && (!initialised || assignments > 1) {
		return w.newDeclaration(v, w.number(v).String())
	}
	return w.file.TextOf(specifiers) + " " + w.file.TextOf(declarator.Head)
}

// oldDeclaration returns the region's first declaration of v, or else the last in a loop's header. The declarator is
// nil if there is none.
func (w *writer) oldDeclaration(v *ir.Var) (specifiers tree.Span, declarator *tree.Stmt) {
	if w.inC(v).Name == "" {
		return specifiers, nil
	}
	declares := func(s *tree.Stmt) bool { return w.variableOf(s.Object) == v }
	for _, p := range w.region.all() {
		if declares(p.Stmt) {
			return p.Parent.Head, p.Stmt
		}
		if p.Init != nil {
			if i := slices.IndexFunc(p.Init.Body, declares); i >= 0 {
				specifiers, declarator = p.Init.Head, p.Init.Body[i]
			}
		}
	}
	return specifiers, declarator
}

// completed returns a declaration of v as a statement that takes effect at a node. It gives v its zero if that may
// be read.
func (f *function) completed(declaration string, v *ir.Var, at *ir.Node) string {
	if v.Type.IsScalar() && f.live.Before(v, at) {
		return declaration + " = 0;"
	}
	return declaration + ";"
}

// initialised returns a declaration with the value that an assignment, `name = value`, gives to its variable.
func initialised(declaration, assignment string) string {
	at := strings.IndexByte(assignment, '=')
	return declaration + assignment[len(strings.TrimRight(assignment[:at], " \t\r\n")):]
}

// asAssignment returns the text of a declarator, which may have been edited past its =, as `name = value`.
func (f *function) asAssignment(p *lower.Part, text string) string {
	return f.nameOf(p.Object) + strings.TrimPrefix(text, f.file.TextOf(p.Head))
}

// fixedDeclarator returns the declarator that must be written with n, since n is the first node to set its variable
// and that is not movable; or nil.
func (f *function) fixedDeclarator(n *ir.Node) *lower.Part {
	p := f.old.Sites[n.Origin].Part
	if p == nil || p.Kind != tree.Declarator || !f.isFixed(p) || n.Dst == nil || n.Dst.Var == nil ||
		n.Dst.Var != f.variableOf(p.Object) {
		return nil
	}
	for _, old := range f.old.Graph.Nodes[p.First:n.Origin] {
		if effects.Def(old.Stmt) == n.Dst.Var && !f.isImplicit(old) {
			return nil
		}
	}
	return p
}

// fixedDeclaration returns the declaration that n starts, where the text of its declarator cannot be reused whole.
// Any further first values follow as assignments.
func (w *writer) fixedDeclaration(n *ir.Node, p *lower.Part) string {
	w.startNode(n, w.origin(n))
	w.copied[p] = true
	if !p.Head.Whole || !p.Parent.Head.Whole {
		w.refuseAt(n, "a macro makes the declaration of %s, which the rewrite changes", p.Object.Name)
	}
	head := w.file.TextOf(p.Parent.Head) + " " + w.file.TextOf(p.Head)
	switch {
	case n.Kind != ir.Declare:
		return initialised(head, w.simple(n, true))
	case !n.Equal(w.original.Stmt) || p.Object.Type.Element().Const || strings.Contains(head, "[]"):
		w.refuseAt(n, "the declaration of %s cannot be changed as the rewrite needs", p.Object.Name)
	case !n.Src.IsUnset():
		return head + " = {0}"
	}
	return head
}
