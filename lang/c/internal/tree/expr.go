package tree

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

func (c *converter) expr(node cc.Node) *Expr {
	mark := c.begin()
	e := c.form(node)
	c.depth--
	c.coverExpr(e, mark)
	e.HasEffects = e.HasEffects || e.Changes() || slices.ContainsFunc(e.Kids, func(kid *Expr) bool { return kid.HasEffects })
	switch e.Kind {
	case Literal:
		e.Constant = true
	case Paren, Unary, Binary, Choice, Cast:
		e.Constant = e.Type.Kind == NumberType && e.Op != "," &&
			!slices.ContainsFunc(e.Kids, func(kid *Expr) bool { return !kid.Constant })
	}
	noteOffset(e)
	c.foldOffset(e)
	c.noteRedirection(e)
	return e
}

// exprAs converts an expression whose value is converted to a type as if by assignment.
func (c *converter) exprAs(node cc.Node, to *Type) *Expr { return c.convertedTo(c.expr(node), to) }

// convertedTo returns e if its conversion to a type has a model; else a Cast without one. e is the latest expression.
func (c *converter) convertedTo(e *Expr, to *Type) *Expr {
	narrowLiteral(e, to)
	why := whyNotConverted(e, to)
	if why == "" {
		return e
	}
	cast := &Expr{Kind: Cast, Type: to.Unqualified(), Kids: []*Expr{e}, Why: why, HasEffects: e.HasEffects}
	c.coverExpr(cast, max(len(c.log)-len(e.tokens), 0))
	cast.tokens = e.tokens
	return cast
}

// unevaluated converts an expression of which only the type or the constant value matters.
func (c *converter) unevaluated(node cc.Node) *Expr {
	defer c.mute()()
	e := c.expr(node)
	e.Walk(func(part *Expr) {
		if part.Object != nil {
			part.Object.Pinned = true
		}
	})
	return e
}

func (c *converter) form(node cc.Node) *Expr {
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
		return c.assignment(n)
	case *cc.ExpressionList:
		if n.ExpressionList == nil {
			return c.form(n.AssignmentExpression)
		}
		return c.binary(n.AssignmentExpression, n.ExpressionList.Token, n.ExpressionList)
	case *cc.ConstantExpression:
		return c.form(n.ConditionalExpression)
	case *cc.Asm:
		c.noteAssembly(n)
		return c.unknown(n, "it is assembly language")
	}
	return c.unknown(node, "it is not C11")
}

func (c *converter) binary(left cc.ExpressionNode, op cc.Token, right cc.ExpressionNode) *Expr {
	x := c.expr(left)
	c.pass(op)
	e := &Expr{Kind: Binary, Op: op.SrcStr(), Kids: []*Expr{x, c.expr(right)}}
	e.Type, e.Why = binaryType(e.Op, x, e.Kids[1])
	return e
}

func (c *converter) assignment(n *cc.AssignmentExpression) *Expr {
	target := c.expr(n.UnaryExpression)
	c.pass(n.Token)
	e := &Expr{Kind: Assign, Op: strings.TrimSuffix(n.Token.SrcStr(), "="), Type: target.Type.Unqualified()}
	value := c.expr(n.AssignmentExpression)
	if e.Op == "" {
		value = c.convertedTo(value, target.Type)
	} else {
		var result *Type
		if result, e.Why = binaryType(e.Op, target, value); e.Why == "" && result.Kind != e.Type.Kind {
			e.Why = unsuited
		}
	}
	e.Kids = []*Expr{target, value}
	return e
}

func (c *converter) choice(n *cc.ConditionalExpression) *Expr {
	e := &Expr{Kind: Choice, Kids: []*Expr{c.expr(n.LogicalOrExpression)}}
	c.pass(n.Token)
	if n.ExpressionList != nil {
		e.Kids = append(e.Kids, c.expr(n.ExpressionList))
	}
	c.pass(n.Token2)
	e.Kids = append(e.Kids, c.expr(n.ConditionalExpression))
	e.Type, e.Why = choiceType(e.Kids[0], e.Kids[len(e.Kids)-2], e.Kids[len(e.Kids)-1])
	return e
}

func (c *converter) primary(n *cc.PrimaryExpression) *Expr {
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		return c.name(n.Token)
	case cc.PrimaryExpressionExpr:
		c.pass(n.Token)
		defer c.pass(n.Token2)
		inner := c.expr(n.ExpressionList)
		return &Expr{Kind: Paren, Type: inner.Type, Kids: []*Expr{inner}}
	case cc.PrimaryExpressionStmt:
		return c.statements(n)
	case cc.PrimaryExpressionGeneric:
		return c.generic(n.GenericSelection)
	}
	c.pass(n.Token)
	if n.Case == cc.PrimaryExpressionLString {
		return c.wideString(n)
	}
	e := literal(n)
	if e.Kind == String && strings.Contains(e.Op, "%m") {
		c.errno()
	}
	return e
}

func (c *converter) statements(n *cc.PrimaryExpression) *Expr {
	if c.fn == nil {
		return c.unknown(n, "it holds statements outside a function")
	}
	c.pass(n.Token)
	defer c.pass(n.Token2)
	e := &Expr{Kind: Statements, Type: voidType, Body: c.block(n.CompoundStatement), HasEffects: true}
	if last := e.Body.Result(); last != nil {
		e.Type = last.Expr.Type.Unqualified()
	}
	return e
}

// name returns the use of a variable, a function or an enumerator.
func (c *converter) name(token cc.Token) *Expr {
	c.pass(token)
	word := token.SrcStr()
	if returnsTwice(word) || floatEnvironment[word] {
		c.giveUp("it calls " + word)
	}
	m := c.lookUp(word)
	switch {
	case m.enumerator != nil:
		use := *m.enumerator
		return &use
	case m.object == nil && c.fn != nil && (word == "__func__" || word == "__FUNCTION__" || word == "__PRETTY_FUNCTION__"):
		return text(c.fn.Name)
	case c.fn != nil && word == "__builtin_FUNCTION":
		return &Expr{Kind: Unknown, Type: unknownType, Why: "it calls " + word, Kids: []*Expr{text(c.fn.Name)}}
	case m.object == nil:
		m.object = c.implicitFunction(word)
	}
	if strings.Contains(m.object.Why, "returns_twice") {
		c.giveUp("it calls " + word)
	}
	c.mention(m.object)
	return &Expr{Kind: Name, Type: m.object.Type, Object: m.object}
}

func (c *converter) postfix(n *cc.PostfixExpression) *Expr {
	switch n.Case {
	case cc.PostfixExpressionIndex:
		base := c.expr(n.PostfixExpression)
		c.pass(n.Token)
		defer c.pass(n.Token2)
		return element(base, c.expr(n.ExpressionList))
	case cc.PostfixExpressionCall:
		return c.call(n)
	case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
		defer c.pass(n.Token, n.Token2)
		return member(c.expr(n.PostfixExpression), n.Token.SrcStr(), n.Token2.SrcStr())
	case cc.PostfixExpressionInc, cc.PostfixExpressionDec:
		defer c.pass(n.Token)
		e := prefixed(n.Token.SrcStr(), c.expr(n.PostfixExpression))
		e.Kind = Postfix
		return e
	case cc.PostfixExpressionComplit:
		return c.compound(n)
	}
	return c.form(n.PrimaryExpression)
}

func (c *converter) call(n *cc.PostfixExpression) *Expr {
	function := c.expr(n.PostfixExpression)
	e := &Expr{Kind: Call, Type: unknownType, Kids: []*Expr{function}, HasEffects: true}
	t := function.Called()
	if t == nil {
		t, e.Why = &Type{Kind: FuncType, Elem: unknownType}, unsuited
	}
	c.pass(n.Token)
	for l := n.ArgumentExpressionList; l != nil; l = l.ArgumentExpressionList {
		c.pass(l.Token)
		arg := c.expr(l.AssignmentExpression)
		if i := len(e.Kids) - 1; i < len(t.Params) {
			arg = c.convertedTo(arg, t.Params[i])
		}
		e.Kids = append(e.Kids, arg)
	}
	c.pass(n.Token2)
	e.Type = t.Elem
	return e
}

// compound converts a compound literal, which makes an object without a name.
func (c *converter) compound(n *cc.PostfixExpression) *Expr {
	extents := len(c.extents)
	o := &Object{Within: c.fn, Defined: true, Scope: Span{Start: c.here(), End: c.here()}}
	o.setType(c.typeName(n.TypeName))
	if c.fn == nil {
		o.Storage = Static
	}
	e := &Expr{Kind: Compound, Object: o, Extents: c.takeExtents(extents), HasEffects: true}
	c.pass(n.Token)
	c.pass(cc.NodeTokens(n.TypeName)...)
	c.pass(n.Token2)
	c.initialize(o, &cc.Initializer{
		Case: cc.InitializerInitList, Token: n.Token3, InitializerList: n.InitializerList, Token2: n.Token4, Token3: n.Token5,
	})
	c.mention(o)
	e.Type, e.Kids = o.Type, []*Expr{o.Initializer}
	return e
}

func (c *converter) unary(n *cc.UnaryExpression) *Expr {
	op := n.Token.SrcStr()
	switch n.Case {
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		c.pass(n.Token)
		return prefixed(op, c.expr(n.UnaryExpression))
	case cc.UnaryExpressionAddrof, cc.UnaryExpressionDeref, cc.UnaryExpressionPlus, cc.UnaryExpressionMinus,
		cc.UnaryExpressionCpl, cc.UnaryExpressionNot:
		c.pass(n.Token)
		operand := c.expr(n.CastExpression)
		if op == "*" && isErrnoLocation(operand) {
			return &Expr{Kind: Name, Type: c.errno().Type, Object: c.errno()}
		}
		return prefixed(op, operand)
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType:
		return c.size(n)
	case cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		ofFunction := n.UnaryExpression != nil && c.unevaluated(n.UnaryExpression).Type.Kind == FuncType
		if align, ok := n.Value().(cc.UInt64Value); ok && !ofFunction {
			return c.symbol(n, uint64(align))
		}
	case cc.UnaryExpressionLabelAddr:
		c.giveUp("it takes the address of a label")
	}
	return c.unknown(n, "it is not C11")
}

// symbol passes a sizeof or an alignof, and returns it as a Literal.
func (c *converter) symbol(n *cc.UnaryExpression, value uint64) *Expr {
	mark := len(c.log)
	c.pass(cc.NodeTokens(n)...)
	e := &Expr{Kind: Literal, Type: TypeOf(csyntax.ULong), Bits: value, tokens: c.log[mark:]}
	e.Symbol = e.Words()
	for _, token := range e.tokens {
		if object := c.lookUp(token.word).object; object != nil {
			object.Pinned, object.Sizes = true, append(object.Sizes, e)
		}
	}
	return e
}

func (c *converter) size(n *cc.UnaryExpression) *Expr {
	var operand *Expr
	var t *Type
	extents := len(c.extents)
	if n.TypeName != nil {
		t = c.typeName(n.TypeName)
	} else {
		operand = c.unevaluated(n.UnaryExpression)
		t = operand.Type
	}
	evaluated := c.takeExtents(extents)
	if size, known := t.Size(); known {
		return c.symbol(n, uint64(size))
	}
	if _, known := t.Element().Size(); !known || !t.Varies() {
		e := c.unknown(n, "a size is not known")
		e.Type = TypeOf(csyntax.ULong)
		return e
	}
	e := c.symbol(n, 0)
	e.Kind, e.Symbol = SizeOf, ""
	e.Of, e.Extents = t, evaluated
	if operand != nil && operand.HasEffects {
		e.Kids = []*Expr{operand}
	}
	return e
}

func (c *converter) cast(n *cc.CastExpression) *Expr {
	extents := len(c.extents)
	e := &Expr{Kind: Cast, Type: c.typeName(n.TypeName).Unqualified()}
	e.Extents = c.takeExtents(extents)
	c.pass(n.Token)
	c.pass(cc.NodeTokens(n.TypeName)...)
	c.pass(n.Token2)
	e.Kids = []*Expr{c.expr(n.CastExpression)}
	narrowLiteral(e.Kids[0], e.Type)
	e.Why = whyNotConverted(e.Kids[0], e.Type)
	e.HasEffects = len(e.Extents) > 0
	return e
}
