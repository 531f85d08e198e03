package syntax

import "transcheck/ir"

// A replacement may declare storage whose type it does not know:
//
//	like = "var" var ":" { "[" expr "]" } "like" expr
//
// The elements have the type of that expression, and start unset.

// atLike reports whether the statement that starts here is such a declaration.
func (p *parser) atLike() bool {
	defer p.in.Rewind(p.in.Mark())
	if !p.accept("var") {
		return false
	}
	p.next()
	if !p.accept(":") {
		return false
	}
	for depth := 0; !p.atItemEnd() && (depth > 0 || p.word() == "["); p.next() {
		depth += map[string]int{"[": 1, "]": -1}[p.word()]
	}
	return p.word() == "like"
}

// like reads it. The Stmt declares an array of ints, and the planner gives it the right elements.
func (p *parser) like(s *Stmt) {
	p.next()
	v := p.meta(ir.MetaVar)
	p.expect(":")
	shape := &ir.Expr{Op: ir.OpShape, Pos: p.pos(), Bits: 1}
	for open := p.pos(); p.accept("["); open = p.pos() {
		shape.Args = append(shape.Args, p.expr())
		p.close("]", open)
	}
	shape.Type = ArrayOf(shape.Args, ir.IntType)
	p.acceptIn(false, "like")
	s.Stmt = ir.Stmt{Kind: ir.Declare, Dst: v.Ref, Src: shape}
	s.Like = p.expr()
}

// ArrayOf returns the type with some extents, outermost first, and that element. Without extents it is the element.
func ArrayOf(extents []*ir.Expr, element *ir.Type) *ir.Type {
	if len(extents) == 0 {
		return element
	}
	return ir.ArrayOf(extents[0], ArrayOf(extents[1:], element))
}
