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

func textOf(s *lower.Spelling, text string) csyntax.Expr {
	return csyntax.Expr{Text: text, Number: s.Number, Precedence: s.Precedence}
}

// inPlace returns what replaces the own text of a node that is patched.
func (p *printer) inPlace(n *ir.Node) (text string) {
	switch n.Kind {
	case ir.Cond:
		text = p.condition(n)
	case ir.Return:
		p.enter(n, p.origin(n))
		text = p.result(n)
	default:
		text = p.simple(n, false)
	}
	if len(p.narrow) > 0 {
		p.overflows = append(p.overflows, n.Src)
	}
	return text
}

// like returns the outermost spelling of an expression of the model.
func (p *printer) like(old *ir.Expr) *lower.Spelling {
	known := p.Sites[p.model.ID].Known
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

// spliced returns the model's own text with the node's operands.
func (p *printer) spliced() (string, bool) {
	site, n := p.Sites[p.model.ID], p.node
	if site.Own == nil || !site.Own.Whole || n.Kind != p.model.Kind || n.Dst != nil && p.isNew(root(n.Dst)) {
		return "", false
	}
	// A statement's own operator, as in `x += e`, has no spelling to check it.
	if p.certain && (n.Kind != ir.Assign || !p.counts(n)) || p.cannotOverflow([]*ir.Node{n}) && n.Kind == ir.Cond {
		if text, ok := p.splice(site.Own, p.model.Stmt, n.Stmt); ok {
			return text, true
		}
	}
	if p.certain && p.values != nil && p.substitutable(site.Own.Span, p.values) &&
		(n.Kind == ir.Call || slices.ContainsFunc(site.Own.Kids, func(kid *lower.Spelling) bool { return !kid.Whole })) {
		return p.substituted(site.Own.Start, site.Own.End, p.replacements(p.values, p.model)), true
	}
	return "", false
}

// counts reports whether a node gives an index a value that the old program may not have given it.
func (p *printer) counts(n *ir.Node) bool {
	v := n.Dst.Var
	return p.indices[v] && (p.model.Kind != ir.Assign || p.model.Dst.Var != v || !p.same(p.model.Src, n.Src))
}

func (p *printer) condition(n *ir.Node) string {
	p.enter(n, p.origin(n))
	if own := p.Sites[p.model.ID].Own; own != nil && own.Whole && n.Equal(p.model.Stmt) && p.certain && len(p.wide) == 0 {
		return p.file.Text(own.Start, own.End)
	}
	if p.model.Kind == ir.Cond && p.model.Form != ir.While {
		if text, ok := p.spliced(); ok {
			return text
		}
	}
	p.verbatim = false
	if p.model.Kind != ir.Cond {
		return p.expr(csyntax.Strict(n.Src), nil).Text
	}
	return p.expr(csyntax.Strict(n.Src), p.like(p.model.Src)).Text
}

// simple returns a simple statement without its semicolon. If it is to declare its target, it starts with that.
func (p *printer) simple(n *ir.Node, declares bool) string {
	p.enter(n, p.origin(n))
	if n.Kind == ir.Return && n.Src != nil {
		return "return " + p.result(n)
	}
	if part := p.Sites[p.model.ID].Part; n.Kind != ir.Declare &&
		(!declares || part != nil && part.Kind == tree.Declarator) {
		if text, ok := p.spliced(); ok {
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
		if n.Src.Type != ir.BoolType && p.file.Taken("printf", p.Tree) {
			t := p.expr(n.Src, nil)
			return `printf("` + lower.Formats(t.Number)[0] + `\n", ` + t.Expr.Within(csyntax.PrecAssign) + ")"
		}
	}
	p.refuse(int(n.Pos)-1, "the rewrite makes %s, which has no form in this C", quoted(n))
	return ""
}

func (p *printer) result(n *ir.Node) string {
	if text, ok := p.spliced(); ok {
		return text
	}
	return p.stored(n.Src, p.Tree.Number).Text
}

// stored returns a value that goes to a place of some type, which holds it.
func (p *printer) stored(e *ir.Expr, to csyntax.Number) term {
	var like *lower.Spelling
	if p.model.Src != nil && p.model.Kind == p.node.Kind {
		like = p.like(p.model.Src)
	}
	if like != nil && p.same(like.Expr, e) && !to.IsFloat() {
		to = like.Number
	}
	if to.IsFloat() && e.Op == ir.OpConvert && like == nil { // C converts as it stores
		return p.expr(e.Args[0], nil)
	}
	return p.fitted(e, like, to)
}

func (p *printer) assignment(n *ir.Node, declares bool) string {
	var like *lower.Spelling
	if p.model.Dst != nil && n.Dst.Op == ir.OpIndex {
		like = p.like(p.model.Dst)
	}
	target, v := p.compose(n.Dst, like, 0), n.Dst.Var
	var value term
	switch {
	case v == nil || v.Type != ir.IntType:
		value = p.stored(n.Src, target.Number)
	case p.counts(n):
		if value = p.expr(n.Src, nil); !value.Fits(target.Number) {
			p.narrow = append(p.narrow, v)
		}
	case p.isNew(v):
		if !p.env.Of(n.Src).Fits(csyntax.Long) && p.wasComputed(n.Src) {
			value = p.fitted(n.Src, nil, csyntax.Long)
		} else if value = p.expr(n.Src, nil); !value.Fits(csyntax.Long) {
			p.overflows = append(p.overflows, n.Src)
		}
		p.give(v, value.Meet(typeRange(csyntax.Long)))
	default:
		value = p.stored(n.Src, target.Number)
	}
	if short, ok := csyntax.Step(target.Text, n.Stmt); ok && p.verbatim && !declares {
		return short
	}
	return target.Text + " = " + value.Expr.Within(csyntax.PrecAssign)
}

// wasComputed reports whether the old text has e in a signed type, so that its value fits wherever it is used.
func (f *function) wasComputed(e *ir.Expr) bool {
	return isArithmetic(e) && slices.ContainsFunc(f.Sites, func(site lower.Site) bool {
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
		p.give(v, p.resultRange(callee))
	}
	var args []csyntax.Expr
	switch {
	case callee.Pure != nil:
		for _, arg := range n.Src.Args {
			args = append(args, p.expr(arg, nil).Expr)
		}
		return target + csyntax.Call(callee.Name, 0, args...).Text
	case callee.Opaque == "":
		f := p.unit.Funcs[callee.Index]
		for _, i := range f.Written {
			args = append(args, p.fitted(n.Src.Args[i], nil, f.Vars[i].Number).Expr)
		}
		return target + csyntax.Call(f.Tree.Name, 0, args...).Text
	}
	for _, s := range p.Sites[p.model.ID].Known {
		if text, ok := p.opaque(s, n.Src); ok && target == "" {
			return text
		} else if ok {
			return target + textOf(s, text).Within(csyntax.PrecAssign)
		}
	}
	p.refuse(int(n.Pos)-1, "this has no model (%s), and its text cannot be changed as the rewrite needs", callee.Opaque)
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
	v, part := n.Dst.Var, p.Sites[p.model.ID].Part
	if v.Type.Kind != ir.Array {
		return p.name(v) + " = 0"
	}
	if part == nil || p.variableOf(part.Object) != v {
		p.refuse(int(n.Pos)-1, "the rewrite declares the array %s anew, which C cannot", v.Name)
	}
	text := p.number(v).String() + " " + p.name(v)
	if head := part.Parent.Head; head.Whole && !part.Object.Const {
		text = p.file.Text(head.Start, head.End) + " " + p.name(v)
	}
	for _, extent := range n.Src.Args {
		text += "[" + p.fitted(extent, nil, csyntax.Long).Text + "]"
	}
	if len(part.Object.Init) > 0 {
		text += " = {0}"
	}
	return text
}
