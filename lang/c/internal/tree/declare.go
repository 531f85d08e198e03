package tree

import (
	"cmp"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

func (c *converter) declaration(d *cc.Declaration) *Stmt {
	s, mark := &Stmt{Kind: Declaration}, c.begin()
	defer c.end(&s.Span, mark)
	switch d.Case {
	case cc.DeclarationAuto:
		s.Body = []*Stmt{c.inferred(d)}
		return s
	case cc.DeclarationAssert:
		c.passAll(d)
		return s
	}
	extents := len(c.extents)
	c.forwardDeclaration(d)
	specifiers := c.declarationSpecifiers(d.DeclarationSpecifiers)
	c.passAll(d.DeclarationSpecifiers)
	c.cover(&s.Head, mark)
	for l := d.InitDeclaratorList; l != nil; l = l.InitDeclaratorList {
		own := specifiers
		c.pass(l.Token)
		c.passAll(l.AttributeSpecifierList)
		c.attributeList(&own.attributes, l.AttributeSpecifierList)
		s.Body = append(s.Body, c.declarator(l.InitDeclarator, own, extents))
	}
	c.pass(d.Token)
	if len(s.Body) == 0 {
		s.Body = []*Stmt{{Kind: Declarator}}
	}
	return s
}

// passAll logs the tokens of a part of a function's declaration.
func (c *converter) passAll(n cc.Node) {
	if c.fn != nil {
		c.pass(cc.NodeTokens(n)...)
	}
}

// forwardDeclaration enters the tag of `struct s;`, which hides that of an outer scope.
func (c *converter) forwardDeclaration(d *cc.Declaration) {
	first := d.DeclarationSpecifiers
	if d.InitDeclaratorList != nil || first == nil || first.TypeSpecifier == nil {
		return
	}
	if n := first.TypeSpecifier.StructOrUnionSpecifier; n != nil && n.Case == cc.StructOrUnionSpecifierTag {
		key := tagName(n.Token.SrcStr())
		c.innermost()[key] = c.innermost()[key]
	}
}

// inferred converts `__auto_type x = e;`.
func (c *converter) inferred(d *cc.Declaration) *Stmt {
	s, mark := &Stmt{Kind: Declarator}, c.begin()
	defer c.end(&s.Span, mark)
	c.pass(d.Token)
	c.passAll(d.Declarator)
	c.pass(d.Token2)
	value := c.expr(d.Initializer.AssignmentExpression)
	c.pass(d.Token3)
	o := c.declare(d.Declarator, value.Type.Unqualified(), specifiers{})
	o.Initializer, o.Init = value, []Element{{Type: o.Type, Value: value}}
	s.Object = o
	return s
}

// declarator converts one name of a declaration, with the extents that have been met since there were some number.
func (c *converter) declarator(d *cc.InitDeclarator, specifiers specifiers, extents int) *Stmt {
	s, mark := &Stmt{Kind: Declarator}, c.begin()
	defer c.end(&s.Span, mark)
	c.attributeList(&specifiers.attributes, d.AttributeSpecifierList)
	if d.Asm != nil && c.isOwn(d.Asm.Token) {
		specifiers.why = "named by " + cc.NodeSource(d.Asm)
	}
	t := c.declaredType(&specifiers, d.Declarator)
	s.Extents = c.takeExtents(extents)
	c.passAll(d.Declarator)
	c.passAll(d.Asm)
	c.passAll(d.AttributeSpecifierList)
	c.cover(&s.Head, mark)
	s.Object = c.declare(d.Declarator, t, specifiers)
	c.pass(d.Token)
	if s.Object != nil && d.Initializer != nil {
		s.Object.Defined = true
		c.initialize(s.Object, d.Initializer)
	}
	if o := s.Object; o != nil && o.Storage == Static && o.Defined && o.Name != "__predefined_declarator" {
		c.mention(o)
	}
	return s
}

// declare enters a name in the innermost scope, and returns its object; nil for a type.
func (c *converter) declare(d *cc.Declarator, t *Type, s specifiers) *Object {
	name := d.Name()
	if s.typedef {
		c.declareType(name, t.unmodelled(cmp.Or(s.why, s.typeWhy)), s.aligned)
		return nil
	}
	linked := len(c.scopes) == 1 || s.extern || t.Kind == FuncType
	o := c.linked[name]
	if !linked || o == nil {
		o = &Object{Name: name, External: linked && !s.static, Scope: Span{End: len(c.file.Source.Text)}}
		if at := c.file.position(d); at.Filename == c.file.Source.Name {
			o.Scope.Start = at.Offset
		}
	}
	switch {
	case t.Kind == FuncType:
		o.Storage = Function
	case linked || s.static:
		o.Storage, o.Defined = Static, o.Defined || !s.extern
	}
	if linked {
		c.linked[name] = o
	} else {
		o.Within = c.fn
	}
	if s.why != "" {
		o.Why = "is " + s.why
	} else if s.typeWhy != "" && t.Kind != FuncType {
		t = t.unmodelled(s.typeWhy)
	}
	if o.External && name == errnoName {
		t = t.Unqualified()
	}
	if s.target != "" {
		c.aliases = append(c.aliases, alias{o, s.target})
	}
	o.Implicit = o.Implicit || s.implicit
	o.Pure = o.Pure || s.pure
	o.OfSystem = o.OfSystem || t.Kind == FuncType && c.file.position(d).System
	o.HasSymbol = o.HasSymbol || len(c.scopes) == 1 && (!s.inline || s.extern != s.gnuInline)
	o.Visibility = cmp.Or(s.visibility, o.Visibility)
	o.aligned = max(o.aligned, s.aligned)
	o.Promises = append(o.Promises, s.promises...)
	o.setType(t)
	c.innermost()[name] = meaning{object: o}
	if c.fn != nil {
		c.mention(o)
	}
	return o
}

func (c *converter) declareType(name string, t *Type, aligned int64) {
	if t.Kind == RecordType && t.Record.Name == "" {
		t.Record.Name = name
	}
	named := *t
	named.name = name
	named.aligned = cmp.Or(aligned, t.aligned)
	c.innermost()[name] = meaning{typ: &named}
	if c.fn != nil {
		c.fn.Others = append(c.fn.Others, name)
	}
}

// setType gives an object a type, unless an earlier declaration has said more.
func (o *Object) setType(t *Type) {
	if old := o.Type; old != nil && old.Kind == t.Kind && (t.Kind == ArrayType && t.Count < 0 && t.Extent == nil ||
		t.Kind == FuncType && !t.Prototyped && old.Prototyped) {
		return
	}
	o.Type, o.Const = t, t.Element().Const
	if t.Kind == FuncType {
		o.Number = t.Elem.Number
		return
	}
	for t.Elem != nil && t.Kind != FuncType {
		t = t.Elem
	}
	o.Number = t.Number
}

// parameters declares those of a prototype.
func (c *converter) parameters(list *cc.ParameterTypeList) []*Object {
	var params []*Object
	for l := list.ParameterList; l != nil; l = l.ParameterList {
		d := l.ParameterDeclaration
		s := c.declarationSpecifiers(d.DeclarationSpecifiers)
		c.attributeList(&s.attributes, d.AttributeSpecifierList)
		if d.Declarator != nil {
			params = append(params, c.parameter(d.Declarator, s))
		} else if t := s.applyTo(c.abstractType(s.base, d.AbstractDeclarator)); t.Kind != VoidType {
			params = append(params, &Object{Name: "unused", Storage: Param, Type: adjusted(t), Number: t.Number})
		}
	}
	return params
}

func (c *converter) parameter(d *cc.Declarator, s specifiers) *Object {
	declared := c.declaredType(&s, d)
	o := c.declare(d, adjusted(declared), s)
	o.Storage = Param
	for n := d.DirectDeclarator; n != nil; n = n.DirectDeclarator {
		if n.Case == cc.DirectDeclaratorStaticArr || n.Case == cc.DirectDeclaratorArrStatic {
			o.Promises = append(o.Promises, "to lead to at least "+cc.NodeSource(n.AssignmentExpression)+" elements")
			o.LeadsTo = declared
		}
	}
	return o
}

// adjusted returns the type that a parameter has if it is declared as a t.
func adjusted(t *Type) *Type {
	if t.Kind == ArrayType {
		return &Type{Kind: PointerType, Elem: t.Elem, Restrict: t.Restrict}
	}
	return t.Decayed()
}

// definedParameters declares the parameters of a definition.
func (c *converter) definedParameters(def *cc.FunctionDefinition) []*Object {
	var innermost *cc.DirectDeclarator
	for n := def.Declarator.DirectDeclarator; n != nil; n = n.DirectDeclarator {
		for n.Case == cc.DirectDeclaratorDecl {
			n = n.Declarator.DirectDeclarator
		}
		if n.Case == cc.DirectDeclaratorFuncParam || n.Case == cc.DirectDeclaratorFuncIdent {
			innermost = n
		}
	}
	switch {
	case innermost == nil:
		return nil
	case innermost.ParameterTypeList != nil:
		return c.parameters(innermost.ParameterTypeList)
	}
	return c.listedParameters(innermost.IdentifierList, def.DeclarationList)
}

// listedParameters declares the parameters of a definition without a prototype. One that is not declared is an int.
func (c *converter) listedParameters(names *cc.IdentifierList, declarations *cc.DeclarationList) []*Object {
	for ; declarations != nil; declarations = declarations.DeclarationList {
		s := c.declarationSpecifiers(declarations.Declaration.DeclarationSpecifiers)
		for l := declarations.Declaration.InitDeclaratorList; l != nil; l = l.InitDeclaratorList {
			c.parameter(l.InitDeclarator.Declarator, s)
		}
	}
	var params []*Object
	for ; names != nil; names = names.IdentifierList {
		name := cmp.Or(names.Token2.SrcStr(), names.Token.SrcStr())
		if c.innermost()[name].object == nil {
			o := &Object{Name: name, Storage: Param, Within: c.fn}
			o.setType(TypeOf(csyntax.Int))
			c.innermost()[name] = meaning{object: o}
			c.mention(o)
		}
		params = append(params, c.innermost()[name].object)
	}
	return params
}
