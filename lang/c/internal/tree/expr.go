package tree

import (
	"math"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

func (c *converter) expr(node cc.ExpressionNode) *Expr {
	mark := c.begin()
	e := c.form(node)
	c.end(&e.Span, mark)
	return e
}

func (c *converter) form(node cc.ExpressionNode) *Expr {
	switch n := node.(type) {
	case *cc.PrimaryExpression:
		return c.primary(n)
	case *cc.PostfixExpression:
		return c.postfix(n)
	case *cc.UnaryExpression:
		return c.unary(n)
	case *cc.CastExpression:
		return c.cast(n)
	case *cc.MultiplicativeExpression:
		return c.binary(n.MultiplicativeExpression, n.Token, n.CastExpression)
	case *cc.AdditiveExpression:
		return c.binary(n.AdditiveExpression, n.Token, n.MultiplicativeExpression)
	case *cc.ShiftExpression:
		return c.binary(n.ShiftExpression, n.Token, n.AdditiveExpression)
	case *cc.RelationalExpression:
		return c.binary(n.RelationalExpression, n.Token, n.ShiftExpression)
	case *cc.EqualityExpression:
		return c.binary(n.EqualityExpression, n.Token, n.RelationalExpression)
	case *cc.AndExpression:
		return c.binary(n.AndExpression, n.Token, n.EqualityExpression)
	case *cc.ExclusiveOrExpression:
		return c.binary(n.ExclusiveOrExpression, n.Token, n.AndExpression)
	case *cc.InclusiveOrExpression:
		return c.binary(n.InclusiveOrExpression, n.Token, n.ExclusiveOrExpression)
	case *cc.LogicalAndExpression:
		return c.binary(n.LogicalAndExpression, n.Token, n.InclusiveOrExpression)
	case *cc.LogicalOrExpression:
		return c.binary(n.LogicalOrExpression, n.Token, n.LogicalAndExpression)
	case *cc.ConditionalExpression:
		return c.choice(n)
	case *cc.AssignmentExpression:
		e := c.binary(n.UnaryExpression, n.Token, n.AssignmentExpression)
		e.Kind, e.Op = Assign, strings.TrimSuffix(e.Op, "=")
		return noteChange(e)
	case *cc.ExpressionList:
		if n.ExpressionList == nil {
			return c.form(n.AssignmentExpression)
		}
		return c.binary(n.AssignmentExpression, n.ExpressionList.Token, n.ExpressionList)
	case *cc.ConstantExpression:
		return c.form(n.ConditionalExpression)
	}
	return c.unknown(node, "it is not C99")
}

func (c *converter) binary(left cc.ExpressionNode, op cc.Token, right cc.ExpressionNode) *Expr {
	x := c.expr(left)
	c.pass(op)
	return &Expr{Kind: Binary, Op: op.SrcStr(), Kids: []*Expr{x, c.expr(right)}}
}

func noteChange(e *Expr) *Expr {
	if target := e.Kids[0].Bare(); target.Kind == Name {
		target.Object.Assigned = true
	}
	return e
}

func (c *converter) choice(n *cc.ConditionalExpression) *Expr {
	if n.ExpressionList == nil {
		return c.unknown(n, "a ?: has no middle operand")
	}
	e := c.binary(n.LogicalOrExpression, n.Token, n.ExpressionList)
	c.pass(n.Token2)
	e.Kind, e.Kids = Choice, append(e.Kids, c.expr(n.ConditionalExpression))
	return e
}

func (c *converter) primary(n *cc.PrimaryExpression) *Expr {
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		if _, isEnumerator := n.ResolvedTo().(*cc.Enumerator); !isEnumerator {
			return c.name(n.Token, true)
		}
	case cc.PrimaryExpressionExpr:
		c.pass(n.Token)
		defer c.pass(n.Token2)
		return &Expr{Kind: Paren, Kids: []*Expr{c.expr(n.ExpressionList)}}
	case cc.PrimaryExpressionString, cc.PrimaryExpressionLString:
		c.pass(n.Token)
		return &Expr{Kind: String, Op: n.Token.SrcStr()}
	case cc.PrimaryExpressionStmt, cc.PrimaryExpressionGeneric:
		return c.unknown(n, "it is not C99")
	}
	e := literal(n)
	if e == nil {
		return c.unknown(n, n.Token.SrcStr()+" is of a type that has no model")
	}
	if n.Case == cc.PrimaryExpressionIdent && int64(e.Bits) == int64(int32(e.Bits)) {
		e.Number = csyntax.Int
	}
	c.pass(n.Token)
	return e
}

// name returns the use of a variable or a function. An array decays unless it is about to be subscripted.
func (c *converter) name(token cc.Token, decays bool) *Expr {
	c.pass(token)
	word := token.SrcStr()
	if strings.HasSuffix(word, "setjmp") || word == "vfork" {
		c.giveUp("it calls " + word)
	}
	object := c.lookUp(word)
	switch {
	case word == "__func__":
		return &Expr{Kind: String, Op: word}
	case object == nil: // a function that C89 lets a call declare
		object = &Object{Name: word, Storage: Function, External: true}
		c.scopes[0][word], c.linked[word] = object, object
	}
	c.mention(object)
	object.Escapes = object.Escapes || decays && len(object.Dims) > 0
	return &Expr{Kind: Name, Object: object}
}

// literal returns the value that cc found for a constant, if it has a model.
func literal(n cc.ExpressionNode) *Expr {
	e := &Expr{Kind: Literal, Number: numberOf(n.Type())}
	switch v := n.Value().(type) {
	case cc.Int64Value:
		e.Bits = uint64(v)
	case cc.UInt64Value:
		e.Bits = uint64(v)
	case cc.Float64Value:
		e.Bits = math.Float64bits(float64(v))
	default:
		return nil
	}
	if e.Number == 0 {
		return nil
	}
	return e
}

func (c *converter) postfix(n *cc.PostfixExpression) *Expr {
	switch n.Case {
	case cc.PostfixExpressionIndex:
		e := c.subscripted(n)
		noteDecay(e)
		return e
	case cc.PostfixExpressionCall:
		e := &Expr{Kind: Call, Kids: []*Expr{c.expr(n.PostfixExpression)}}
		c.pass(n.Token)
		for l := n.ArgumentExpressionList; l != nil; l = l.ArgumentExpressionList {
			c.pass(l.Token)
			e.Kids = append(e.Kids, c.expr(l.AssignmentExpression))
		}
		c.pass(n.Token2)
		return e
	case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
		defer c.pass(n.Token, n.Token2)
		member := n.Token2.SrcStr()
		return &Expr{Kind: Unknown, Op: member + " is a member of a struct or union", Words: n.Token.SrcStr() + member,
			Kids: []*Expr{c.expr(n.PostfixExpression)}}
	case cc.PostfixExpressionInc, cc.PostfixExpressionDec:
		defer c.pass(n.Token)
		return noteChange(&Expr{Kind: Postfix, Op: n.Token.SrcStr(), Kids: []*Expr{c.expr(n.PostfixExpression)}})
	}
	return c.unknown(n, "it holds a compound literal")
}

// subscripted converts the base of a subscript, in which an array does not yet decay.
func (c *converter) subscripted(node cc.ExpressionNode) *Expr {
	switch n := node.(type) {
	case *cc.PrimaryExpression:
		if _, isEnumerator := n.ResolvedTo().(*cc.Enumerator); n.Case == cc.PrimaryExpressionIdent && !isEnumerator {
			return c.name(n.Token, false)
		}
	case *cc.PostfixExpression:
		if n.Case == cc.PostfixExpressionIndex {
			mark := c.begin()
			base := c.subscripted(n.PostfixExpression)
			c.end(&base.Span, mark)
			c.pass(n.Token)
			defer c.pass(n.Token2)
			return &Expr{Kind: Index, Kids: []*Expr{base, c.expr(n.ExpressionList)}}
		}
	}
	return c.form(node)
}

// Root returns the variable that e is or is an element of, with the number of subscripts; nil if there is none.
func (e *Expr) Root() (*Object, int) {
	subscripts := 0
	for e = e.Bare(); e.Kind == Index; e = e.Kids[0].Bare() {
		subscripts++
	}
	return e.Object, subscripts
}

// noteDecay marks the array of which e is a row.
func noteDecay(e *Expr) {
	if root, subscripts := e.Root(); root != nil && subscripts < len(root.Dims) {
		root.Escapes = true
	}
}

func (c *converter) unary(n *cc.UnaryExpression) *Expr {
	op := n.Token.SrcStr()
	switch n.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		c.pass(n.Token)
		return noteChange(&Expr{Kind: Unary, Op: op, Kids: []*Expr{c.expr(n.UnaryExpression)}})
	case cc.UnaryExpressionAddrof, cc.UnaryExpressionDeref, cc.UnaryExpressionPlus, cc.UnaryExpressionMinus,
		cc.UnaryExpressionCpl, cc.UnaryExpressionNot:
		c.pass(n.Token)
		e := &Expr{Kind: Unary, Op: op, Kids: []*Expr{c.expr(n.CastExpression)}}
		if root, subscripts := e.Kids[0].Root(); op == "&" && root != nil {
			root.Escapes, root.Assigned = true, root.Assigned || subscripts == 0
		}
		return e
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType, cc.UnaryExpressionAlignofExpr,
		cc.UnaryExpressionAlignofType:
		return c.size(n)
	}
	return c.unknown(n, "it is not C99")
}

func (c *converter) size(n *cc.UnaryExpression) *Expr {
	e := literal(n)
	if e == nil || n.TypeName != nil && variesInSize(n.TypeName.Type()) ||
		n.UnaryExpression != nil && variesInSize(n.UnaryExpression.Type().Undecay()) {
		return c.unknown(n, "a size is found at run time")
	}
	tokens := cc.NodeTokens(n)
	c.pass(tokens...)
	for _, token := range tokens {
		if object := c.lookUp(token.SrcStr()); object != nil {
			object.Pinned, object.Sizes = true, append(object.Sizes, e)
		}
	}
	return e
}

func (c *converter) cast(n *cc.CastExpression) *Expr {
	c.pass(n.Token)
	to := n.TypeName.Type()
	name := c.unknown(n.TypeName, castsTo+"a type that is no number")
	c.pass(n.Token2)
	operand := c.expr(n.CastExpression)
	if numberOf(to) == 0 && to.Kind() != cc.Void {
		return &Expr{Kind: Unknown, Op: name.Op, Words: name.Words, Kids: append(name.Kids, operand)}
	}
	return &Expr{Kind: Cast, Number: numberOf(to), Kids: []*Expr{operand}}
}

const castsTo = "it casts to "

// IsPointerCast reports whether e is a cast to a type without a model. Its operand is the last of Kids.
func (e *Expr) IsPointerCast() bool { return e.Kind == Unknown && strings.HasPrefix(e.Op, castsTo) }
