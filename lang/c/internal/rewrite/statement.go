package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file prints simple statements and conditions. Each is first tried as an edit of its original's text, which
// keeps forms such as `x += e`, and otherwise is built from its node.

func textOf(s *lower.Spelling, text string) csyntax.Expr {
	return csyntax.Expr{Text: text, Number: s.Number, Precedence: s.Precedence}
}

// inPlace returns the text of a patch.
func (p *printer) inPlace(n *ir.Node) (text string) {
	switch n.Kind {
	case ir.Cond:
		text = p.condition(n)
	case ir.Return:
		p.startNode(n, p.origin(n))
		text = p.result(n)
		p.checkMacros(n, text)
	default:
		text = p.simple(n, false)
	}
	if len(p.tooNarrow) > 0 {
		p.overflows = append(p.overflows, n.Src)
	}
	return text
}

// spellingOf returns the spelling of an expression of the original, without its parentheses; or nil.
func (p *printer) spellingOf(old *ir.Expr) *lower.Spelling {
	known := p.old.Sites[p.original.ID].Known
	for i, s := range slices.Backward(known) {
		if s.Expr == old {
			for ; i > 0 && isParenthesised(known[i], known[i-1]) && known[i-1].Whole; i-- {
				s = known[i-1]
			}
			return s
		}
	}
	return nil
}

// editedOriginal returns the original's text with the new node's operands, if that is possible and safe.
func (p *printer) editedOriginal() (string, bool) {
	site, n := p.old.Sites[p.original.ID], p.node
	if site.Own == nil || !site.Own.Whole || n.Kind != p.original.Kind || n.Dst != nil && p.isNew(n.Dst.Var) && (p.inserted(n) || n.Dst.Type != p.original.Dst.Type) {
		return "", false
	}
	if p.castsIndices(site.Own.Span) {
		return p.substituted(site.Own.Start, site.Own.End, p.replacements(nil, p.original)), true
	}
	// A statement's own operator, as in `x += e`, has no spelling to check it.
	if p.runsAsBefore && (n.Kind != ir.Assign || !p.changesIndex(n)) && p.keepsFitting() ||
		p.cannotOverflow([]*ir.Node{n}) && n.Kind == ir.Cond {
		if text, ok := p.splice(site.Own, p.original.Stmt, n.Stmt); ok {
			return text, true
		}
	}
	if p.runsAsBefore && p.values != nil && p.substitutable(site.Own.Span, p.values) &&
		(n.Kind == ir.Call || slices.ContainsFunc(site.Own.Kids, func(kid *lower.Spelling) bool { return !kid.Whole })) {
		return p.substituted(site.Own.Start, site.Own.End, p.replacements(p.values, p.original)), true
	}
	return "", false
}

// keepsFitting reports whether the integer that the node stores or returns, if any, fits where it goes, since the
// original's did.
func (p *printer) keepsFitting() bool {
	n, old := p.node, p.original
	if n.Kind != ir.Assign && n.Kind != ir.Return || n.Src == nil || n.Src.Type.Kind != ir.Int {
		return true
	}
	return n.Kind == old.Kind && old.Src != nil && (n.Dst == nil || n.Dst.Type == old.Dst.Type) && p.standsFor(old.Src, n.Src)
}

// changesIndex reports whether a node gives an index a value that the old program may not have given it.
func (p *printer) changesIndex(n *ir.Node) bool {
	v := n.Dst.Var
	return p.indices[v] && (p.original.Kind != ir.Assign || p.original.Dst.Var != v || !p.sameValue(p.original.Src, n.Src))
}

func (p *printer) condition(n *ir.Node) (text string) {
	defer p.checkText(n, &text)
	p.startNode(n, p.origin(n))
	own := p.old.Sites[p.original.ID].Own
	if own != nil && own.Whole && n.Equal(p.original.Stmt) && p.runsAsBefore && len(p.wide) == 0 {
		return p.file.TextOf(own.Span)
	}
	if p.original.Kind == ir.Cond && p.original.Form != ir.While {
		if text, ok := p.editedOriginal(); ok {
			return text
		}
	}
	p.uncast = false
	if p.original.Kind != ir.Cond {
		return p.expr(csyntax.Strict(n.Src), nil).Text
	}
	return p.expr(csyntax.Strict(n.Src), p.spellingOf(p.original.Src)).Text
}

// simple returns a simple statement without its semicolon. If it is to declare its target, it starts with that.
func (p *printer) simple(n *ir.Node, declares bool) (text string) {
	defer p.checkText(n, &text)
	p.checkKeptWhole(n)
	p.startNode(n, p.origin(n))
	if n.Kind == ir.Return && n.Src != nil {
		return "return " + p.result(n)
	}
	if n.Dst != nil && n.Dst.Type.Kind == ir.Struct && !declares && (p.region != nil || p.isNew(n.Dst.Var)) &&
		hasConstMember(p.typeOf(n.Dst)) {
		p.refuseAt(n, "the rewrite assigns to a structure that has a const member")
	}
	part := p.old.Sites[p.original.ID].Part
	inDeclarator := part != nil && part.Kind == tree.Declarator
	if n.Kind != ir.Declare && (!declares || inDeclarator) && (!inDeclarator || n.Dst.Equal(p.original.Dst)) {
		if text, ok := p.editedOriginal(); ok && inDeclarator {
			return p.asAssignment(part, text)
		} else if ok {
			return text
		}
	}
	switch n.Kind {
	case ir.Return:
		return "return"
	case ir.Assign:
		return p.assignment(n, declares)
	case ir.Call:
		return p.call(n)
	case ir.Declare:
		if n.Dst.Type.IsScalar() && !n.Src.IsUnset() {
			return p.variable(n.Dst.Var).Text + " = 0"
		}
	case ir.Write:
		if n.Src.Type != ir.BoolType && p.isTaken("printf") {
			return csyntax.PrintLine(p.plain(n.Src)).Text
		}
	}
	p.refuseAt(n, "the rewrite makes `%s`, which has no form in this C", n)
	return ""
}

func (p *printer) result(n *ir.Node) string {
	if text, ok := p.editedOriginal(); ok {
		return text
	}
	return p.converted(p.stored(n.Src, p.old.Tree.Number).Expr, n.Src, p.old.Tree.Number).Text
}

// stored returns the source of the node, which is stored in a place of the type to. If that is not known to hold the
// value, it notes so.
func (p *printer) stored(e *ir.Expr, to csyntax.Number) term {
	var like *lower.Spelling
	if p.original.Src != nil && p.original.Kind == p.node.Kind {
		like = p.spellingOf(p.original.Src)
	}
	switch {
	case to.IsFloat() && e.Op == ir.OpConvert && like == nil: // C converts as it stores
		return p.expr(e.Args[0], nil)
	case e.Type.Kind == ir.Pointer && p.node.Dst == nil:
		return term{Expr: p.assignable(e, like, p.old.Tree.Type.Elem)}
	case e.Type.Kind == ir.Pointer && p.node.Dst.Equal(p.original.Dst):
		return term{Expr: p.assignable(e, like, p.typeOf(p.node.Dst))}
	case e.Type.Kind == ir.Pointer:
		return term{Expr: p.assignable(e, nil, p.typeOf(p.node.Dst))}
	case e.Type.Kind != ir.Int || to.IsFloat():
		return p.expr(e, like)
	case !p.keepsFitting() && p.wasComputed(e) && typeRange(csyntax.NumberOf(e.Type)).Fits(to):
	case !p.keepsFitting():
		value := p.expr(e, like)
		p.requireStorable(value, to)
		return value
	case like != nil && p.runsAsBefore:
		return p.fitted(e, like, like.Number)
	case p.runsAsBefore:
		return p.fitted(e, nil, to)
	}
	// Where the original would not have run the value is not used, and may be cut short as it is stored.
	return p.fitted(e, like, csyntax.Long)
}

// requireStorable notes it if the target of the node, which has a type, may not hold a value.
func (p *printer) requireStorable(value term, to csyntax.Number) {
	switch n := p.node; {
	case value.Fits(to):
	case n.Dst != nil && n.Dst.Op == ir.OpVar:
		p.tooNarrow = append(p.tooNarrow, n.Dst.Var)
	default:
		p.overflows = append(p.overflows, n.Src)
	}
}

func (p *printer) assignment(n *ir.Node, declares bool) string {
	var like *lower.Spelling
	if p.original.Dst != nil && n.Dst.Op != ir.OpVar {
		like = p.spellingOf(p.original.Dst)
	}
	target, v := p.target(n.Dst, like), n.Dst.Var
	var value term
	switch {
	case v == nil || v.Type.Kind != ir.Int || p.isNew(v) && !p.isInferred(v):
		value = p.stored(n.Src, target.Number)
	case p.changesIndex(n):
		value = p.expr(n.Src, nil)
		p.requireStorable(value, target.Number)
	case p.isNew(v) && p.savesOldValues(v):
		// Where the old program did not compute the value it is not used, and may be cut short as it is stored.
		value = p.fitted(n.Src, nil, csyntax.Long)
		p.noteAssigned(v, value.Meet(typeRange(csyntax.NumberOf(n.Src.Type))))
	case p.isNew(v) && p.savesUnsignedLong(v):
		value = p.expr(n.Src, nil)
	case p.isNew(v):
		value = p.expr(n.Src, nil)
		if !value.Fits(csyntax.Long) {
			p.overflows = append(p.overflows, n.Src)
		}
		p.noteAssigned(v, value.Meet(typeRange(csyntax.Long)))
	default:
		value = p.stored(n.Src, target.Number)
	}
	if short, ok := csyntax.Step(target.Within(csyntax.PrecPostfix), n.Stmt); ok && p.uncast && !declares {
		return short
	}
	return target.Text + " = " + p.converted(value.Expr, n.Src, target.Number).Within(csyntax.PrecAssign)
}

// target returns a place that is assigned to.
func (p *printer) target(place *ir.Expr, like *lower.Spelling) csyntax.Expr {
	if place.Op == ir.OpVar {
		return p.variable(place.Var)
	}
	if like != nil && like.Whole {
		if t, ok := p.editSpelling(place, like); ok {
			return t.Expr
		}
	}
	if t := p.typeOf(place); t != nil && t.Const {
		p.refuseAt(p.node, "the rewrite stores through a pointer to const")
	}
	return p.compose(place, nil, 0).Expr
}
