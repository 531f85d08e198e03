package tree

import (
	"cmp"
	"slices"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

// declare enters a name in the innermost scope, and returns its object; nil for a type.
func (c *converter) declare(d *cc.Declarator) *Object {
	name, scope := d.Name(), c.scopes[len(c.scopes)-1]
	if d.IsTypename() {
		scope[name] = nil
		return nil
	}
	isFunction := d.Type().Kind() == cc.Function
	linked := len(c.scopes) == 1 || d.IsExtern() || isFunction
	object := c.linked[name]
	if !linked || object == nil {
		object = &Object{Name: name, External: linked && !d.IsStatic(), Scope: Span{End: len(c.file.Source.Text)}}
		if at := c.file.position(d); at.Filename == c.file.Source.Name {
			object.Scope.Start = at.Offset
		}
	}
	if linked {
		c.linked[name] = object
	}
	switch {
	case isFunction:
		object.Storage = Function
	case linked || d.IsStatic() || d.IsThreadLocal():
		object.Storage, object.Defined = Static, object.Defined || !d.IsExtern()
		fallthrough
	default:
		c.describe(object, d)
	}
	scope[name] = object
	c.mention(object)
	return object
}

// describe sets what an object holds.
func (c *converter) describe(o *Object, d *cc.Declarator) {
	t, known := d.Type().Undecay(), o.Dims
	o.Dims, o.Const = nil, d.IsConst()
	if p, ok := t.(*cc.PointerType); ok {
		o.Why = qualified(t, o.Why)
		o.Dims, t = []Dim{{}}, p.Elem()
	}
	o.Pointer = len(o.Dims) > 0
	for a, ok := t.Undecay().(*cc.ArrayType); ok; a, ok = t.Undecay().(*cc.ArrayType) {
		o.Why = qualified(a, o.Why)
		o.Dims, t = append(o.Dims, c.extent(a)), a.Elem()
	}
	if len(known) > 0 && len(o.Dims) > 0 && o.Dims[0] == (Dim{}) {
		o.Dims[0] = known[0]
	}
	if d.IsParam() && len(o.Dims) > 0 {
		o.Pointer = true
		o.Restrict = slices.ContainsFunc(cc.NodeTokens(d), func(t cc.Token) bool { return t.Ch == rune(cc.RESTRICT) })
	}
	o.Number = numberOf(t)
	switch {
	case d.IsVolatile() || d.IsAtomic():
		o.Why = "is volatile"
	case o.Number == 0:
		o.Why = whatIs(t, len(o.Dims) > 0)
	default:
		o.Why = qualified(t, o.Why)
	}
}

// qualified returns why accesses to a type are not plain ones, if they are not; else why.
func qualified(t cc.Type, why string) string {
	a := t.Attributes()
	switch def := t.Typedef(); {
	case a != nil && a.IsVolatile(), def != nil && (def.IsVolatile() || def.IsAtomic()):
		return "is volatile"
	case a != nil && slices.ContainsFunc([]string{"alias", "cleanup", "mode", "may_alias"}, a.IsAttrSet):
		return "has an attribute that changes its meaning"
	}
	return why
}

var kindNames = map[cc.Kind]string{
	cc.Struct: "a struct", cc.Union: "a union", cc.Ptr: "a pointer", cc.Function: "a function", cc.LongDouble: "a long double",
}

func whatIs(t cc.Type, within bool) string {
	what := cmp.Or(kindNames[t.Kind()], "of a type that has no model")
	if within {
		return "leads to what is " + what
	}
	return "is " + what
}

func (c *converter) extent(a *cc.ArrayType) Dim {
	if !a.IsVLA() || a.SizeExpression() == nil {
		return Dim{Count: max(a.Len(), 0)}
	}
	defer func(was bool) { c.muted = was }(c.muted)
	c.muted = true
	return Dim{Expr: c.expr(a.SizeExpression())}
}

func numberOf(t cc.Type) csyntax.Number {
	if e, ok := t.(*cc.EnumType); ok {
		t = e.UnderlyingType()
	}
	if t == nil || t.VectorSize() > 0 {
		return 0
	}
	return numbers[t.Kind()]
}

var numbers = map[cc.Kind]csyntax.Number{
	cc.Bool: csyntax.Bool, cc.Char: csyntax.Char, cc.SChar: csyntax.Char, cc.UChar: csyntax.UChar,
	cc.Short: csyntax.Short, cc.UShort: csyntax.UShort, cc.Int: csyntax.Int, cc.UInt: csyntax.UInt,
	cc.Long: csyntax.Long, cc.LongLong: csyntax.Long, cc.ULong: csyntax.ULong, cc.ULongLong: csyntax.ULong,
	cc.Float: csyntax.Float, cc.Double: csyntax.Double,
}

func (c *converter) declaration(d *cc.Declaration) *Stmt {
	s, mark := &Stmt{Kind: Declaration}, c.begin()
	defer c.end(&s.Span, mark)
	if d.Case != cc.DeclarationDecl {
		c.pass(cc.NodeTokens(d)...)
		if d.Case == cc.DeclarationAuto {
			c.giveUp("it uses __auto_type")
		}
		return s
	}
	specifiers := cc.NodeTokens(d.DeclarationSpecifiers)
	c.pass(specifiers...)
	c.cover(&s.Head, mark)
	for _, token := range specifiers {
		if object := c.lookUp(token.SrcStr()); object != nil {
			object.Pinned = true
		}
	}
	c.fn.Others = append(c.fn.Others, enumerators(specifiers)...)
	for l := d.InitDeclaratorList; l != nil; l = l.InitDeclaratorList {
		if declarator := l.InitDeclarator.Declarator; declarator.IsTypename() {
			c.fn.Others = append(c.fn.Others, declarator.Name())
		}
		c.pass(l.Token)
		s.Body = append(s.Body, c.declarator(l.InitDeclarator))
	}
	c.pass(d.Token)
	if len(s.Body) == 0 {
		s.Body = []*Stmt{{Kind: Declarator}}
	}
	return s
}

// enumerators returns the constants that some specifiers declare.
func enumerators(specifiers []cc.Token) (names []string) {
	inEnum, before := false, ""
	for _, token := range specifiers {
		if inEnum && (before == "{" || before == ",") {
			names = append(names, token.SrcStr())
		}
		before = token.SrcStr()
		inEnum = before == "enum" || inEnum && before != "}"
	}
	return names
}

func (c *converter) declarator(d *cc.InitDeclarator) *Stmt {
	s, mark := &Stmt{Kind: Declarator}, c.begin()
	defer c.end(&s.Span, mark)
	if variesInSize(d.Declarator.Type()) {
		c.scopes[len(c.scopes)-1][d.Declarator.Name()] = nil
		s.Expr = c.sizes(d.Declarator)
	}
	c.pass(cc.NodeTokens(d.Declarator)...)
	if d.AttributeSpecifierList != nil {
		c.pass(cc.NodeTokens(d.AttributeSpecifierList)...)
	}
	c.cover(&s.Head, mark)
	s.Object = c.declare(d.Declarator)
	c.initialize(s.Object, d)
	return s
}

// sizes returns what the extents in a declarator evaluate.
func (c *converter) sizes(d *cc.Declarator) *Expr {
	e := &Expr{Kind: Unknown, Op: "the size of " + d.Name() + " is found at run time"}
	for t := d.Type(); elementOf(t) != nil; t = elementOf(t) {
		if a, ok := t.(*cc.ArrayType); ok && a.IsVLA() && a.SizeExpression() != nil {
			e.Kids = append(e.Kids, c.extent(a).Expr)
		}
	}
	return e
}

func variesInSize(t cc.Type) bool {
	for ; t != nil; t = elementOf(t) {
		if a, ok := t.(*cc.ArrayType); ok && a.IsVLA() {
			return true
		}
	}
	return false
}

func elementOf(t cc.Type) cc.Type {
	if holder, ok := t.(interface{ Elem() cc.Type }); ok {
		return holder.Elem()
	}
	return nil
}

func (c *converter) initialize(o *Object, d *cc.InitDeclarator) {
	c.pass(d.Token)
	if o != nil && d.Initializer != nil {
		o.Defined, o.Init = true, nil
		c.initializer(o, d.Initializer)
	}
}

func (c *converter) initializer(o *Object, init *cc.Initializer) {
	if init.Case == cc.InitializerExpr {
		place := init.Offset() / max(o.Number.Size(), 1)
		o.Init = append(o.Init, Element{Place: place, Value: c.expr(init.AssignmentExpression)})
		return
	}
	c.pass(init.Token)
	for l := init.InitializerList; l != nil; l = l.InitializerList {
		c.pass(l.Token)
		if l.Designation != nil {
			tokens := cc.NodeTokens(l.Designation)
			c.pass(tokens...)
			if slices.ContainsFunc(tokens, func(t cc.Token) bool { return t.Ch == rune(cc.DDD) }) {
				o.Why = "is initialised by ranges"
			}
		}
		c.initializer(o, l.Initializer)
	}
	c.pass(init.Token2, init.Token3)
}
