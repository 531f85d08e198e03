package tree

import (
	"math"
	"slices"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

// This file reads the definitions of structures, unions and enumerations.

// tagName returns the key under which a scope holds a tag.
func tagName(tag string) string { return "struct " + tag }

func (c *converter) record(n *cc.StructOrUnionSpecifier) *Type {
	tag, defines := n.Token.SrcStr(), n.Case == cc.StructOrUnionSpecifierDef
	t := c.lookUp(tagName(tag)).typ
	if defines {
		t = c.innermost()[tagName(tag)].typ
	}
	if t == nil || t.Kind != RecordType || defines && t.Record.Align > 0 {
		union := n.StructOrUnion.Case == cc.StructOrUnionUnion
		t = &Type{Kind: RecordType, Record: &Record{Name: tag, Union: union}}
		if tag != "" {
			t.name = n.StructOrUnion.Token.SrcStr() + " " + tag
			c.innermost()[tagName(tag)] = meaning{typ: t}
		}
	}
	if defines {
		c.defineRecord(t.Record, n)
	}
	return t
}

func (c *converter) defineRecord(r *Record, n *cc.StructOrUnionSpecifier) {
	defer c.mute()()
	extents := len(c.extents)
	for list := n.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		if d := list.StructDeclaration; d != nil && d.Case == cc.StructDeclarationDecl {
			c.members(r, d)
		}
	}
	if len(c.takeExtents(extents)) > 0 {
		c.giveUp("the size of a structure is found at run time")
	}
	var a attributes
	c.attributeList(&a, n.AttributeSpecifierList)
	c.attributeList(&a, n.AttributeSpecifierList2)
	r.index()
	r.layOut(n.Type())
	r.holdsVolatile = slices.ContainsFunc(r.Members, func(m *Member) bool { return m.Type.HoldsVolatile() })
	r.holdsConst = slices.ContainsFunc(r.Members, func(m *Member) bool { return m.Type.HoldsConst() })
	switch {
	case r.Union:
		r.Why = "a union"
	case a.why != "" || a.typeWhy != "":
		r.Why = "a structure that is " + a.why + a.typeWhy
	case r.sizeUnsure:
		r.Why = "a structure whose layout is not known"
	case r.isPacked():
		r.Why = "a packed structure"
	}
}

// members adds those that one declaration makes.
func (c *converter) members(r *Record, d *cc.StructDeclaration) {
	shared := c.specifierList(d.SpecifierQualifierList)
	if d.StructDeclaratorList == nil && shared.base.Kind == RecordType && shared.base.name == "" {
		r.Members = append(r.Members, &Member{Type: shared.base, Record: r})
	}
	for list := d.StructDeclaratorList; list != nil; list = list.StructDeclaratorList {
		s, declarator := shared, list.StructDeclarator
		if list.StructDeclaratorList == nil {
			c.attributeList(&s.attributes, d.AttributeSpecifierList)
		}
		m := &Member{Type: c.declaredType(&s, declarator.Declarator).unmodelled(s.why), Record: r}
		if declarator.Declarator != nil {
			m.Name = declarator.Declarator.Name()
		}
		if width := declarator.ConstantExpression; width != nil {
			m.BitField = true
			m.Width, _ = constantOf(c.expr(width), width)
		}
		r.Members = append(r.Members, m)
	}
}

// find returns the members that lead to the one with a name, through anonymous ones; or nil.
func (r *Record) find(name string) []*Member { return r.paths[name] }

// index numbers the members, and notes where each name leads.
func (r *Record) index() {
	r.paths = make(map[string][]*Member, len(r.Members))
	for i, m := range r.Members {
		m.number = int64(i)
		if m.Name != "" {
			r.paths[m.Name] = r.Members[i : i+1]
		} else if m.Type.Kind == RecordType {
			for name, path := range m.Type.Record.paths {
				r.paths[name] = append([]*Member{m}, path...)
			}
		}
	}
}

// layOut takes the size and the offsets from cc, which knows the rules for bit-fields and packing. They are unsure
// if cc has other members, or other sizes for them.
func (r *Record) layOut(parsed cc.Type) {
	r.Size, r.Align = max(parsed.Size(), 0), int64(max(parsed.Align(), 1))
	fields, ok := parsed.(interface {
		NumFields() int
		FieldByIndex(int) *cc.Field
	})
	if !ok || fields.NumFields() != len(r.Members) {
		r.sizeUnsure = true
		return
	}
	for i, m := range r.Members {
		field := fields.FieldByIndex(i)
		m.Offset = field.Offset()
		size, known := m.Type.Size()
		flexible := m.Type.Kind == ArrayType && m.Type.Count <= 0 && m.Type.Extent == nil
		if field.Name() != m.Name || !flexible && (!known || size != field.Type().Undecay().Size()) {
			r.sizeUnsure = true
		}
	}
}

// isPacked reports whether a member, or one in the next element of an array, lies where its type could not.
func (r *Record) isPacked() bool {
	for _, m := range r.Members {
		if align := m.Type.Align(); !m.BitField && (m.Offset%align != 0 || r.Align < align) {
			return true
		}
	}
	return false
}

// HoldsConst reports whether a t, or some part of it, is const.
func (t *Type) HoldsConst() bool {
	t = t.Element()
	return t.Const || t.Record != nil && t.Record.holdsConst
}

// Align returns the alignment that a t needs for its scalars, whatever an attribute asks for.
func (t *Type) Align() int64 {
	t = t.Element()
	if t.Kind == RecordType {
		return max(min(t.Record.Align, 8), 1)
	}
	size, _ := t.Size()
	if t.Kind == OtherType {
		return 1
	}
	return size
}

func (c *converter) enumeration(n *cc.EnumSpecifier) *Type {
	tag := n.Token2.SrcStr()
	if known := c.lookUp(tagName(tag)).typ; known != nil && n.EnumeratorList == nil {
		return known
	}
	defer c.mute()()
	t := &Type{Kind: NumberType}
	t.enum = t
	var next, least, most int64
	previous := TypeOf(csyntax.Long)
	for list := n.EnumeratorList; list != nil; list = list.EnumeratorList {
		e := c.enumerator(list.Enumerator, next, previous)
		previous = e.Type
		next = int64(e.Bits)
		least, most = min(least, next), max(most, next)
		next++
		if e.Kind != Literal {
			t.Kind = OtherType
		}
	}
	switch {
	case t.Kind == OtherType || n.EnumTypeSpecifier != nil:
		*t = *unknownType
	case least >= 0 && most <= math.MaxUint32:
		t.Number = csyntax.UInt
	case least >= math.MinInt32 && most <= math.MaxInt32:
		t.Number = csyntax.Int
	default:
		t.Number = integerOfSize(8, least >= 0)
	}
	for list := n.EnumeratorList; list != nil; list = list.EnumeratorList {
		e := c.lookUp(list.Enumerator.Token.SrcStr()).enumerator
		if t.Kind == OtherType {
			e.Kind, e.Type, e.Why = Unknown, t, "the type of an enumeration has no model"
		} else if e.Type.Number != csyntax.Int {
			e.Type = t
		}
	}
	if tag != "" {
		t.name = "enum " + tag
		c.innermost()[tagName(tag)] = meaning{typ: t}
	}
	return t
}

// enumerator declares a constant, whose value is next unless it has one of its own.
func (c *converter) enumerator(n *cc.Enumerator, next int64, wide *Type) *Expr {
	name, known := n.Token.SrcStr(), true
	if n.ConstantExpression != nil {
		given := c.expr(n.ConstantExpression)
		next, known = constantOf(given, n.ConstantExpression)
		wide = given.Type.Promoted()
		known = known && (next >= 0 || given.Type.Number != csyntax.ULong)
	}
	e := &Expr{Kind: Literal, Type: TypeOf(csyntax.Int), Bits: uint64(next), Symbol: name}
	if known && next != int64(int32(next)) { // until the list ends, it has the type of its value or of the one before
		e.Type = wide
	}
	if !known {
		e.Kind = Unknown
	}
	c.innermost()[name] = meaning{enumerator: e}
	if c.fn != nil {
		c.fn.Others = append(c.fn.Others, name)
	}
	return e
}
