package tree

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"
)

// attributes is what the GNU attributes of a declaration say.
type attributes struct {
	mode       string
	vectorSize int64
	aligned    int64
	visibility string
	packed     bool
	gnuInline  bool
	promises   []string
	pure       bool   // it is marked const or pure
	implicit   bool   // the function runs before or after main
	target     string // the name for which this one is an alias
	typeWhy    string // why values of the type have no model
	why        string // why what is declared has none
}

// harmless holds the attributes that do not change what a valid program does.
var harmless = setOf(`always_inline artificial cold deprecated error fallthrough flatten format format_arg hot
	no_icf no_instrument_function no_sanitize no_sanitize_address no_sanitize_undefined no_stack_protector noclone
	noinline noipa nonstring noplt nothrow sentinel target transparent_union unavailable unused used
	warn_unused_result warning`)

// promising holds those that are harmless as long as what they say is true.
var promising = setOf(`access alloc_align alloc_size assume_aligned const counted_by leaf malloc nonnull noreturn pure
	returns_nonnull`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (c *converter) attributeList(a *attributes, list *cc.AttributeSpecifierList) {
	for ; list != nil; list = list.AttributeSpecifierList {
		for l := list.AttributeSpecifier.AttributeValueList; l != nil; l = l.AttributeValueList {
			if l.AttributeValue != nil {
				c.attribute(a, l.AttributeValue)
			}
		}
	}
}

func (c *converter) attribute(a *attributes, n *cc.AttributeValue) {
	name := strings.Trim(n.Token.SrcStr(), "_")
	a.pure = a.pure || name == "const" || name == "pure"
	if harmless[name] || promising[name] && !c.isOwn(n.Token) {
		return
	}
	var argument string
	if n.ArgumentExpressionList != nil {
		argument = cc.NodeSource(n.ArgumentExpressionList)
	}
	switch name {
	case "mode":
		a.mode = strings.Trim(argument, "_")
		return
	case "aligned": // layouts come from cc
		var operand cc.ExpressionNode
		if list := n.ArgumentExpressionList; list != nil {
			operand = list.AssignmentExpression
		}
		c.noteAlignment(a, operand)
		return
	case "visibility":
		a.visibility = strings.TrimPrefix(strings.Trim(argument, `"`), "default")
		return
	case "packed":
		a.packed = true
		return
	case "gnu_inline":
		a.gnuInline = true
		return
	case "may_alias":
		a.typeWhy = "marked may_alias"
		return
	case "vector_size":
		a.vectorSize = -1
		if list := n.ArgumentExpressionList; list != nil {
			a.vectorSize, _ = constantOf(c.unevaluated(list.AssignmentExpression), nil)
		}
		return
	case "cleanup":
		c.giveUp("a variable has the attribute cleanup")
	case "constructor", "destructor":
		a.implicit = true
	case "alias", "weakref", "ifunc":
		a.target = strings.Trim(argument, `"`)
		c.aliased = append(c.aliased, a.target)
	}
	if argument != "" {
		name += "(" + argument + ")"
	}
	if promising[strings.Trim(n.Token.SrcStr(), "_")] {
		a.promises = append(slices.Clip(a.promises), name)
		return
	}
	a.why = strings.TrimPrefix(a.why+" and marked "+name, " and ")
}

// modeSizes holds the bytes of the integers that `mode` can ask for.
var modeSizes = map[string]int64{"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "word": 8, "pointer": 8}

// applyTo returns a declared type as the attributes change it.
func (a *attributes) applyTo(t *Type) *Type {
	switch size := modeSizes[a.mode]; {
	case a.vectorSize != 0 && t.Kind == NumberType:
		return &Type{Kind: OtherType, Why: "a vector", other: "vector of " + t.Number.String(), size: a.vectorSize}
	case a.vectorSize != 0:
		return unknownType
	case a.mode == "":
		return t
	case size > 0 && t.IsInteger():
		return &Type{Kind: NumberType, Number: integerOfSize(size, t.Number.IsUnsigned()), Const: t.Const, Why: t.Why}
	}
	return &Type{Kind: OtherType, Why: "of the mode " + a.mode, other: a.mode}
}
