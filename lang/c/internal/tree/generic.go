package tree

import (
	"slices"

	"modernc.org/cc/v4"
)

// generic converts _Generic to the expression that it chooses (C11 6.5.1.1).
func (c *converter) generic(n *cc.GenericSelection) *Expr {
	controlling := c.unevaluated(n.AssignmentExpression).Type.Unqualified()
	var chosen, otherwise cc.ExpressionNode
	known := controlling.isKnown()
	for l := n.GenericAssociationList; l != nil; l = l.GenericAssociationList {
		association := l.GenericAssociation
		if association.TypeName == nil {
			otherwise = association.AssignmentExpression
			continue
		}
		t := c.typeName(association.TypeName)
		known = known && t.isKnown()
		if t.isCompatible(controlling) {
			chosen = association.AssignmentExpression
		}
	}
	if chosen == nil {
		chosen = otherwise
	}
	if chosen == nil || !known {
		return c.unknown(n, "the choice of _Generic is not known")
	}
	c.pass(cc.NodeTokens(n)...)
	defer c.mute()()
	e := c.expr(chosen)
	return &Expr{Kind: Paren, Type: e.Type, Kids: []*Expr{e}}
}

// isKnown reports whether t can be told from every other type.
func (t *Type) isKnown() bool {
	for t.Elem != nil {
		t = t.Elem
	}
	return t.Kind != OtherType || t.size > 0
}

// isCompatible reports whether two types are the same but for what one leaves unsaid (C11 6.2.7).
func (t *Type) isCompatible(u *Type) bool {
	switch {
	case t.Kind != u.Kind || t.Number != u.Number || t.twin != u.twin || t.Record != u.Record || t.size != u.size,
		t.Const != u.Const || t.Restrict != u.Restrict || (t.Why == volatile) != (u.Why == volatile),
		t.other != u.other,
		t.enum != nil && u.enum != nil && t.enum != u.enum,
		t.Count >= 0 && u.Count >= 0 && t.Count != u.Count:
		return false
	case t.Prototyped && u.Prototyped && (t.Variadic != u.Variadic || !slices.EqualFunc(t.Params, u.Params, isSameParameter)):
		return false
	}
	return t.Elem == nil || t.Elem.isCompatible(u.Elem)
}

func isSameParameter(t, u *Type) bool { return t.Unqualified().isCompatible(u.Unqualified()) }
