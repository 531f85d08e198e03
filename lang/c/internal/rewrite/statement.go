package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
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
		if s.Expr == old && s.Number != 0 {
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
	if site.Own == nil || !site.Own.Whole || n.Kind != p.original.Kind || n.Dst != nil && p.isNew(baseOf(n.Dst)) {
		return "", false
	}
	// A statement's own operator, as in `x += e`, has no spelling to check it.
	if p.runsAsBefore && (n.Kind != ir.Assign || !p.changesIndex(n)) ||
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

// changesIndex reports whether a node gives an index a value that the old program may not have given it.
func (p *printer) changesIndex(n *ir.Node) bool {
	v := n.Dst.Var
	return p.indices[v] && (p.original.Kind != ir.Assign || p.original.Dst.Var != v || !p.sameValue(p.original.Src, n.Src))
}

func (p *printer) condition(n *ir.Node) string {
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
func (p *printer) simple(n *ir.Node, declares bool) string {
	p.startNode(n, p.origin(n))
	if n.Kind == ir.Return && n.Src != nil {
		return "return " + p.result(n)
	}
	if part := p.old.Sites[p.original.ID].Part; n.Kind != ir.Declare &&
		(!declares || part != nil && part.Kind == tree.Declarator) {
		if text, ok := p.editedOriginal(); ok {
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
		return p.array(n)
	case ir.Write:
		if n.Src.Type != ir.BoolType && p.file.Taken("printf", p.old.Tree) {
			t := p.expr(n.Src, nil)
			return `printf("` + lower.Formats[t.Number.Promoted()][0] + `\n", ` + t.Expr.Within(csyntax.PrecAssign) + ")"
		}
	}
	p.refuseAt(n, "the rewrite makes `%s`, which has no form in this C", n)
	return ""
}

func (p *printer) result(n *ir.Node) string {
	if text, ok := p.editedOriginal(); ok {
		return text
	}
	return p.stored(n.Src, p.old.Tree.Number).Text
}

// stored returns e, whose value is stored in a place of the type to and so is known to fit it.
func (p *printer) stored(e *ir.Expr, to csyntax.Number) term {
	var like *lower.Spelling
	if p.original.Src != nil && p.original.Kind == p.node.Kind {
		like = p.spellingOf(p.original.Src)
	}
	if like != nil && p.sameValue(like.Expr, e) && !to.IsFloat() {
		to = like.Number
	}
	if to.IsFloat() && e.Op == ir.OpConvert && like == nil { // C converts as it stores
		return p.expr(e.Args[0], nil)
	}
	return p.fitted(e, like, to)
}

func (p *printer) assignment(n *ir.Node, declares bool) string {
	var like *lower.Spelling
	if p.original.Dst != nil && n.Dst.Op == ir.OpIndex {
		like = p.spellingOf(p.original.Dst)
	}
	target, v := p.compose(n.Dst, like, 0), n.Dst.Var
	var value term
	switch {
	case v == nil || v.Type != ir.IntType:
		value = p.stored(n.Src, target.Number)
	case p.changesIndex(n):
		value = p.expr(n.Src, nil)
		if !value.Fits(target.Number) {
			p.tooNarrow = append(p.tooNarrow, v)
		}
	case p.isNew(v):
		if !p.env.Of(n.Src).Fits(csyntax.Long) && p.wasComputed(n.Src) {
			value = p.fitted(n.Src, nil, csyntax.Long)
		} else {
			value = p.expr(n.Src, nil)
			if !value.Fits(csyntax.Long) {
				p.overflows = append(p.overflows, n.Src)
			}
		}
		p.noteAssigned(v, value.Meet(typeRange(csyntax.Long)))
	default:
		value = p.stored(n.Src, target.Number)
	}
	if short, ok := csyntax.Step(target.Text, n.Stmt); ok && p.uncast && !declares {
		return short
	}
	return target.Text + " = " + value.Expr.Within(csyntax.PrecAssign)
}

// wasComputed reports whether the old text has e in a signed type, so that its value fits wherever it is used.
func (f *function) wasComputed(e *ir.Expr) bool {
	return isArithmetic(e) && slices.ContainsFunc(f.old.Sites, func(site lower.Site) bool {
		return slices.ContainsFunc(site.Known, func(s *lower.Spelling) bool {
			return s.Number != 0 && !s.Number.IsUnsigned() && s.Expr.Equal(e)
		})
	})
}

func (p *printer) call(n *ir.Node) string {
	target, callee := "", n.Src.Callee
	if n.Dst != nil {
		target = p.name(n.Dst.Var) + " = "
	}
	if v := effects.Def(n.Stmt); v != nil && v.Type == ir.IntType && p.isNew(v) {
		p.noteAssigned(v, p.resultRange(callee))
	}
	switch {
	case callee.Pure != nil:
		return target + csyntax.Call(callee.Name, 0, csyntax.Each(n.Src.Args, p.plain)...).Text
	case callee.Opaque == "":
		f := p.unit.Funcs[callee.Index]
		args := csyntax.Each(f.Graph.Params, func(v *ir.Var) csyntax.Expr {
			return p.fitted(n.Src.Args[v.ID], nil, f.Vars[v.ID].Number).Expr
		})
		return target + csyntax.Call(f.Tree.Name, 0, args...).Text
	}
	for _, s := range p.old.Sites[p.original.ID].Known {
		if text, ok := p.opaque(s, n.Src); ok && target == "" {
			return text
		} else if ok {
			return target + textOf(s, text).Within(csyntax.PrecAssign)
		}
	}
	p.refuseAt(n, "this has no model (%s), and its text cannot be changed as the rewrite needs", callee.Opaque)
	return ""
}

func (p *printer) resultRange(callee *ir.Signature) ranges.Range {
	if callee.Opaque == "" {
		return typeRange(p.unit.Funcs[callee.Index].Tree.Number)
	}
	return typeRange(csyntax.Long)
}

// array returns the declaration of an array whose extents or first values have changed.
func (p *printer) array(n *ir.Node) string {
	v, part := n.Dst.Var, p.old.Sites[p.original.ID].Part
	if v.Type.Kind != ir.Array {
		return p.name(v) + " = 0"
	}
	if part == nil || p.variableOf(part.Object) != v {
		p.refuseAt(n, "the rewrite declares the array %s anew, which C cannot", v.Name)
	}
	text := p.number(v).String() + " " + p.name(v)
	if head := part.Parent.Head; head.Whole && !part.Object.Const {
		text = p.file.TextOf(head) + " " + p.name(v)
	}
	for _, extent := range n.Src.Args {
		text += "[" + p.fitted(extent, nil, csyntax.Long).Text + "]"
	}
	if len(part.Object.Init) > 0 {
		text += " = {0}"
	}
	return text
}
