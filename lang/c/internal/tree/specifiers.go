package tree

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

// specifiers is what the words before a declarator say.
type specifiers struct {
	attributes
	base                    *Type
	typedef, extern, static bool
	inline                  bool

	words        []string // the keywords that name a type
	definedEnum  *Type
	constant     bool
	restricted   bool
	qualifierWhy string
}

// volatile is the Type.Why of a volatile or atomic type.
const volatile = "volatile"

func (c *converter) declarationSpecifiers(list *cc.DeclarationSpecifiers) (s specifiers) {
	for ; list != nil; list = list.DeclarationSpecifiers {
		c.attributeList(&s.attributes, list.AttributeSpecifierList)
		c.specifier(&s, list.TypeSpecifier, list.TypeQualifier)
		if f := list.FunctionSpecifier; f != nil && f.Case == cc.FunctionSpecifierInline {
			s.inline = true
		} else if f != nil && c.isOwn(f.Token) {
			s.promises = append(s.promises, "noreturn")
		}
		if align := list.AlignmentSpecifier; align != nil && align.TypeName != nil {
			s.aligned = max(s.aligned, int64(align.TypeName.Type().Align()))
		} else if align != nil {
			c.noteAlignment(&s.attributes, align.ConstantExpression)
		}
		if class := list.StorageClassSpecifier; class != nil {
			s.typedef = s.typedef || class.Case == cc.StorageClassSpecifierTypedef
			s.extern = s.extern || class.Case == cc.StorageClassSpecifierExtern
			if class.Case == cc.StorageClassSpecifierThreadLocal {
				s.why = "thread-local"
			}
			s.static = s.static || class.Case == cc.StorageClassSpecifierStatic
		}
	}
	s.finish()
	return s
}

func (c *converter) specifierList(list *cc.SpecifierQualifierList) (s specifiers) {
	for ; list != nil; list = list.SpecifierQualifierList {
		c.attributeList(&s.attributes, list.AttributeSpecifierList)
		c.specifier(&s, list.TypeSpecifier, list.TypeQualifier)
	}
	s.finish()
	return s
}

// specifier adds a word of a type or a qualifier. Either may be nil.
func (c *converter) specifier(s *specifiers, n *cc.TypeSpecifier, qualifier *cc.TypeQualifier) {
	c.qualifier(s, qualifier)
	if n == nil {
		return
	}
	switch n.Case {
	case cc.TypeSpecifierStructOrUnion:
		s.base = c.record(n.StructOrUnionSpecifier)
	case cc.TypeSpecifierEnum:
		s.base = c.enumeration(n.EnumSpecifier)
		if n.EnumSpecifier.EnumeratorList != nil {
			s.definedEnum = s.base
		}
	case cc.TypeSpecifierTypeName:
		s.base = c.lookUp(n.Token.SrcStr()).typ
		if s.base == nil {
			s.base = unknownType
		}
	case cc.TypeSpecifierTypeofExpr:
		operand := c.unevaluated(n.ExpressionList)
		if operand.HasEffects && operand.Type.Varies() {
			c.giveUp("a typeof has side effects")
		}
		s.base = operand.Type
	case cc.TypeSpecifierTypeofType:
		s.base = c.typeName(n.TypeName)
	case cc.TypeSpecifierAtomic:
		s.base = c.typeName(n.AtomicTypeSpecifier.TypeName).unmodelled(volatile)
	default:
		s.words = append(s.words, strings.Trim(n.Token.SrcStr(), "_"))
	}
}

func (c *converter) qualifier(s *specifiers, n *cc.TypeQualifier) {
	if n == nil {
		return
	}
	switch n.Case {
	case cc.TypeQualifierConst:
		s.constant = true
	case cc.TypeQualifierRestrict:
		s.restricted = true
	case cc.TypeQualifierVolatile, cc.TypeQualifierAtomic:
		s.qualifierWhy = volatile
	case cc.TypeQualifierAttr:
		c.attributeList(&s.attributes, n.AttributeSpecifierList)
	}
}

// finish sets the base type from the words.
func (s *specifiers) finish() {
	if s.base == nil || len(s.words) > 0 {
		s.base = keywordType(s.words)
	}
	if s.definedEnum != nil && (s.packed || s.mode != "") {
		*s.definedEnum = *unknownType
	}
	if s.qualifierWhy == "" {
		s.qualifierWhy = s.typeWhy
	}
	if s.constant || s.restricted {
		s.base = s.base.with(func(t *Type) { t.Const, t.Restrict = t.Const || s.constant, t.Restrict || s.restricted })
	}
	s.base = s.base.unmodelled(s.qualifierWhy)
}

// otherSizes holds the sizes of the types without a model that one keyword names.
var otherSizes = map[string]int64{
	"int128": 16, "uint128_t": 16, "Float16": 2, "bf16": 2, "Float128": 16, "float128": 16, "Float64x": 16,
	"Float32": 4, "Float64": 8, "Float32x": 8, "Decimal32": 4, "Decimal64": 8, "Decimal128": 16,
}

// keywordType returns the type that some keywords name, each without the underscores around it.
func keywordType(words []string) *Type {
	has := func(word string) bool { return slices.Contains(words, word) }
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.EqualFold(word, "complex") })
	other := slices.IndexFunc(words, func(word string) bool { return !slices.Contains(ordinaryKeywords, word) })
	number := csyntax.Int
	switch {
	case len(rest) == 0 && len(words) > 0:
		return otherType("_Complex", 16)
	case len(rest) < len(words):
		size, _ := keywordType(rest).Size()
		return otherType(strings.Join(rest, " ")+" _Complex", 2*size)
	case other >= 0:
		return otherType(strings.Join(words, " "), otherSizes[words[other]])
	case has("void"):
		return voidType
	case has("double") && has("long"):
		return otherType("long double", 16)
	case has("double"):
		return TypeOf(csyntax.Double)
	case has("float"):
		return TypeOf(csyntax.Float)
	case has("Bool") || has("bool"):
		return TypeOf(csyntax.Bool)
	case has("char") && len(words) == 1:
		return charType
	case has("char"):
		number = csyntax.Char
	case has("short"):
		number = csyntax.Short
	case has("long"):
		number = csyntax.Long
	}
	number = integerOfSize(number.Size(), has("unsigned"))
	if first := slices.Index(words, "long"); slices.Contains(words[first+1:], "long") {
		return longLong(number)
	}
	return TypeOf(number)
}

var ordinaryKeywords = strings.Fields("void char short int long float double signed unsigned Bool bool")

// integerOfSize returns the integer type with some bytes, or zero if there is none.
func integerOfSize(size int64, unsigned bool) csyntax.Number {
	for n := csyntax.Char; n <= csyntax.ULong; n++ {
		if n.Size() == size && n.IsUnsigned() == unsigned {
			return n
		}
	}
	return 0
}

// typeName returns the type in a cast or a sizeof.
func (c *converter) typeName(n *cc.TypeName) *Type {
	defer c.mute()()
	s := c.specifierList(n.SpecifierQualifierList)
	return s.applyTo(c.abstractType(s.base, n.AbstractDeclarator)).unmodelled(s.why)
}

// declaredType returns the type that a declarator gives its name.
func (c *converter) declaredType(s *specifiers, d *cc.Declarator) *Type {
	defer c.mute()()
	return s.applyTo(c.derivedType(s.base, d))
}

func (c *converter) derivedType(t *Type, d *cc.Declarator) *Type {
	if d == nil {
		return t
	}
	t = c.pointerType(t, d.Pointer)
	for n := d.DirectDeclarator; n != nil; n = n.DirectDeclarator {
		switch n.Case {
		case cc.DirectDeclaratorIdent:
		case cc.DirectDeclaratorDecl:
			return c.derivedType(t, n.Declarator)
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			t = c.functionType(t, n.ParameterTypeList)
		default:
			t = c.arrayType(t, n.AssignmentExpression, n.TypeQualifiers)
		}
	}
	return t
}

func (c *converter) abstractType(t *Type, d *cc.AbstractDeclarator) *Type {
	if d == nil {
		return t
	}
	t = c.pointerType(t, d.Pointer)
	for n := d.DirectAbstractDeclarator; n != nil; n = n.DirectAbstractDeclarator {
		switch n.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return c.abstractType(t, n.AbstractDeclarator)
		case cc.DirectAbstractDeclaratorFunc:
			t = c.functionType(t, n.ParameterTypeList)
		default:
			t = c.arrayType(t, n.AssignmentExpression, n.TypeQualifiers)
		}
	}
	return t
}

func (c *converter) pointerType(t *Type, n *cc.Pointer) *Type {
	for ; n != nil; n = n.Pointer {
		s := specifiers{base: t.Pointer()}
		for list := n.TypeQualifiers; list != nil; list = list.TypeQualifiers {
			c.qualifier(&s, list.TypeQualifier)
		}
		s.finish()
		t = s.applyTo(s.base).unmodelled(s.why)
	}
	return t
}

// arrayType returns an array of elem. Its own qualifiers are those of the pointer that it is as a parameter.
func (c *converter) arrayType(elem *Type, count cc.ExpressionNode, qualifiers *cc.TypeQualifiers) *Type {
	var s specifiers
	for ; qualifiers != nil; qualifiers = qualifiers.TypeQualifiers {
		c.qualifier(&s, qualifiers.TypeQualifier)
	}
	t := &Type{Kind: ArrayType, Elem: elem, Count: -1, Restrict: s.restricted}
	if count == nil {
		return t
	}
	e := c.expr(count)
	if value, known := constantOf(e, count); known {
		t.Count = value
	} else {
		t.Extent = c.convertedTo(e, TypeOf(csyntax.Long))
		c.extents = append(c.extents, t.Extent)
	}
	return t
}

// functionType returns a function type. The list is nil if it has no prototype.
func (c *converter) functionType(result *Type, list *cc.ParameterTypeList) *Type {
	t := &Type{Kind: FuncType, Elem: result.Unqualified(), Prototyped: list != nil}
	if list == nil {
		return t
	}
	outer, extents := c.fn, len(c.extents)
	c.fn = nil // these names are not those of the function that declares this one
	c.open()
	for _, param := range c.parameters(list) {
		t.Params = append(t.Params, param.Type)
	}
	c.close()
	c.fn, c.extents = outer, c.extents[:extents]
	t.Variadic = list.Case == cc.ParameterTypeListVar
	return t
}
