package text

import "transcheck/ir"

// Type reads a type.
func (p *Parser) Type() *ir.Type { return p.shape().Type }

// shape reads a type, and returns it as an OpShape with its extents.
func (p *Parser) shape() *ir.Expr {
	base, pos := len(p.stack), p.Tok.Pos
	p.height = 0
	p.subscripts()
	e := p.applyStack(ir.OpShape, pos, base)
	e.Type = p.scalarType()
	for i := len(e.Args) - 1; i >= 0; i-- {
		e.Type = ir.ArrayOf(e.Args[i], e.Type)
	}
	return e
}

// openType reads a type whose first extent may be left out.
func (p *Parser) openType() *ir.Type {
	if p.Tok.Kind == tokLBracket && p.Peek().Kind == tokRBracket {
		p.Next()
		p.Next()
		return ir.ArrayOf(nil, p.Type())
	}
	return p.Type()
}

// pointee reads the type after a `*`, which may be void or a structure that is not complete.
func (p *Parser) pointee() *ir.Type {
	if p.Take("void") {
		return ir.VoidType
	}
	if name := p.Tok; name.Kind == TokName && ir.BasicNamed(name.Text) == nil && p.program != nil &&
		(p.program.inData || p.program.structs[name.Text] != nil) {
		p.Next()
		return p.program.structure(name)
	}
	defer func(height int) { p.height = height }(p.height)
	return p.openType()
}

// scalarType reads a type other than an array.
func (p *Parser) scalarType() *ir.Type {
	if p.Tok.Op == ir.OpMul {
		p.Enter()
		defer p.Leave()
		p.Next()
		return ir.PointerTo(p.pointee())
	}
	name := p.Name("a type")
	t := ir.BasicNamed(name.Text)
	if t == nil && p.program != nil {
		t = p.program.structs[name.Text]
	}
	if t != nil && !t.IsComplete() {
		p.Fail(name.Pos, "the members of %s are not known here, so only a pointer can lead to one", name)
	}
	if t == nil {
		hint := ir.DidYouMean(name.Text, ir.BasicNames())
		switch name.Text {
		case "double", "real", "f64", "float64":
			hint = "; did you mean `float`?"
		case "long", "integer":
			hint = "; did you mean `int`?"
		case "boolean":
			hint = "; did you mean `bool`?"
		}
		p.Fail(name.Pos, "unknown type %s%s", name, hint)
	}
	if p.Tok.Kind == tokLBracket {
		p.Fail(p.Tok.Pos, "the extents come before the type, as in `[n]%s`", t)
	}
	return t
}
