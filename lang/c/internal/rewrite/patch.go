package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file writes patches: changed nodes whose text is replaced where it stands. A node that shares its statement
// with others, as a call within a condition does, has no text of its own. Its operands may have, and then just those
// are replaced, so the statement need not be taken apart.

// patchable reports whether n's new statement can stand where its old one does.
func (f *function) patchable(n *ir.Node) bool {
	if f.inserted(n) || n.Removed || n.Kind == ir.Skip || n.Kind == ir.Declare {
		return false
	}
	site, old := f.old.Sites[n.ID], f.origin(n)
	if site.Own == nil {
		return f.changedOperands(n) != nil
	}
	switch {
	case !site.Own.Whole:
		return false
	case slices.ContainsFunc(variables(n), func(v *ir.Var) bool { return !f.inScopeAt(v, site.Own.End-1) }):
		return false
	case site.Part.Kind == tree.Declarator:
		return n.Dst != nil && n.Dst.Var != nil && n.Dst.Equal(old.Dst) && old.Kind != ir.Declare && site.Part.Head.Whole
	case old.Kind == ir.Cond || old.Kind == ir.Return:
		return n.Kind == old.Kind && n.Src != nil
	}
	return n.Kind == ir.Assign || n.Kind == ir.Call || n.Kind == ir.Write
}

// writePatch returns the edits that give a node its new statement. It reports false if the node needs a region after
// all, as when its arithmetic could overflow.
func (f *function) writePatch(n *ir.Node) (edits []edit, ok bool) {
	if f.inPrelude[n] {
		if host := f.now.Nodes[n.Origin]; n == f.preludes[host][0] {
			made, ok := f.writePrelude(host)
			return []edit{made}, ok
		}
		return nil, true
	}
	site, p := f.old.Sites[n.ID], f.newPrinter(nil)
	replace := func(span tree.Span, text string) {
		f.checkPragmas(span, false)
		f.checkPatchNames(n, span.End-1)
		edits = append(edits, edit{span.Start, span.End, text + f.missingInlineComments(span, text)})
	}
	if site.Own != nil {
		text := p.inPlace(n)
		if site.Part.Kind == tree.Declarator {
			text = initialised(f.file.TextOf(site.Part.Head), text)
		}
		replace(site.Own.Span, text)
		return edits, len(p.overflows) == 0
	}
	p.startNode(n, f.origin(n))
	for _, c := range f.changedOperands(n) {
		text, ok := p.operand(&lower.Spelling{Expr: n.Src}, c.old, newOperand{value: c.now})
		if !ok || !p.standsFor(c.old.Expr, c.now) {
			return nil, false
		}
		p.checkMacrosIn(c.old.Span, n, text)
		replace(c.old.Span, text)
	}
	return edits, len(p.overflows) == 0 && len(p.tooNarrow) == 0
}

// A changedOperand is the text of a part of an old node, and what the new node has in its place.
type changedOperand struct {
	old *lower.Spelling
	now *ir.Expr
}

// changedOperands returns the differences between n and its origin, if each lies in text that only that node stands
// for; else nil.
func (f *function) changedOperands(n *ir.Node) (changed []changedOperand) {
	site, old := f.old.Sites[n.ID], f.origin(n)
	if site.Implicit || len(site.Known) == 0 || n.Kind != old.Kind || isForPart(old) {
		return nil
	}
	others := sharingText(f.old, old)
	var cover func(was, now *ir.Expr) bool
	cover = func(was, now *ir.Expr) bool {
		if was == nil || now == nil || was.Equal(now) {
			return was.Equal(now)
		}
		if s := soleSpelling(was, old, others, site.Known); s != nil && (was != old.Dst || was.Op != ir.OpVar) {
			changed = append(changed, changedOperand{s, now})
			return true
		}
		return was.SameHead(now) && (was.Op != ir.OpCall || was.Callee.Identity == "") &&
			slices.EqualFunc(was.Args, now.Args, cover)
	}
	if !cover(old.Dst, n.Dst) || !cover(old.Src, n.Src) {
		return nil
	}
	for _, c := range changed {
		if f.dependsOnOrder(c.old.Expr, c.now, append(others, old)) ||
			c.now.Any(func(e *ir.Expr) bool { return e.Var != nil && !f.inScopeAt(e.Var, c.old.Start) }) {
			return nil
		}
	}
	return changed
}

// sharingText returns the other old nodes of a node's full expression.
func sharingText(fn *lower.Func, old *ir.Node) (others []*ir.Node) {
	site := fn.Sites[old.ID]
	for _, n := range fn.Graph.Nodes[site.Part.First:site.Part.End] {
		if known := fn.Sites[n.ID].Known; n != old && len(known) > 0 && len(site.Known) > 0 && known[0] == site.Known[0] {
			others = append(others, n)
		}
	}
	return others
}

// soleSpelling returns the text of e, a part of a node, if it stands for that one occurrence and nothing else.
func soleSpelling(e *ir.Expr, in *ir.Node, others []*ir.Node, known []*lower.Spelling) (sole *lower.Spelling) {
	occurrences := 0
	for _, n := range append([]*ir.Node{in}, others...) {
		n.Walk(func(part *ir.Expr) {
			if part == e {
				occurrences++
			}
		})
	}
	if occurrences != 1 || e.Op == ir.OpCall && e.Callee.Identity == "" { // such a call's text may hold other nodes
		return nil
	}
	for _, s := range known {
		switch {
		case s.Expr != e:
		case sole != nil && !onlyWraps(s, sole):
			return nil
		case sole == nil || !sole.Whole || len(s.Kids) == 1 && isParenthesised(s, s.Kids[0]):
			sole = s
		}
	}
	if sole == nil || !sole.Whole {
		return nil
	}
	return sole
}

// dependsOnOrder reports whether now reads something that old did not, and that the nodes of its full expression may
// change. The graph has them in one order, which C does not promise.
func (f *function) dependsOnOrder(old, now *ir.Expr, olds []*ir.Node) bool {
	for a := range effects.Accesses(ir.Stmt{Src: now}) {
		if a.Mode != effects.Read || a.Form != effects.Place || f.isNew(a.Var) || old.Any(a.Ref.Equal) {
			continue
		}
		if slices.ContainsFunc(olds, func(n *ir.Node) bool {
			return f.old.Sites[n.ID].Own == nil && !isForPart(n) && f.aliases.Disturbs(n.Stmt, a)
		}) {
			return true
		}
	}
	return false
}
