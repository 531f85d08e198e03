package tree

import (
	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

func (c *converter) block(n *cc.CompoundStatement) *Stmt {
	s, mark := &Stmt{Kind: Block}, c.begin()
	c.open()
	c.pass(n.Token)
	for l := n.BlockItemList; l != nil; l = l.BlockItemList {
		switch item := l.BlockItem; {
		case item.Case == cc.BlockItemStmt:
			s.Body = append(s.Body, c.stmt(item.Statement))
		case item.Case != cc.BlockItemDecl:
			c.giveUp("it declares a function or a label within it")
		case !declaresFuncName(item.Declaration):
			s.Body = append(s.Body, c.declaration(item.Declaration))
		}
	}
	c.pass(n.Token2)
	c.close()
	c.end(&s.Span, mark)
	return s
}

// declaresFuncName reports whether d is the declaration of __func__ that cc adds to each body.
func declaresFuncName(d *cc.Declaration) bool {
	return d.InitDeclaratorList != nil && d.InitDeclaratorList.InitDeclarator.Declarator.Name() == "__func__"
}

func (c *converter) stmt(n *cc.Statement) *Stmt {
	if n.Case == cc.StatementCompound {
		return c.block(n.CompoundStatement)
	}
	s, mark := &Stmt{}, c.begin()
	switch n.Case {
	case cc.StatementExpr:
		s.Expr = c.optional(n.ExpressionStatement.ExpressionList, n.ExpressionStatement.Token)
	case cc.StatementAsm:
		s.Expr = c.expr(n.AsmStatement.Asm)
		c.pass(n.AsmStatement.Token)
	case cc.StatementLabeled:
		c.labelled(s, n.LabeledStatement)
	case cc.StatementSelection:
		c.selection(s, n.SelectionStatement, mark)
	case cc.StatementIteration:
		c.loop(s, n.IterationStatement, mark)
	case cc.StatementJump:
		c.jump(s, n.JumpStatement)
	}
	c.end(&s.Span, mark)
	return s
}

// optional converts an expression that may be absent, and passes the token after it.
func (c *converter) optional(n cc.ExpressionNode, after cc.Token) *Expr {
	defer c.pass(after)
	if n == nil {
		return nil
	}
	return c.expr(n)
}

// condition converts an expression that may be absent and is compared with zero, and passes the token after it.
func (c *converter) condition(n cc.ExpressionNode, after cc.Token) *Expr {
	defer c.pass(after)
	if n == nil {
		return nil
	}
	return c.exprAs(n, TypeOf(csyntax.Bool))
}

func (c *converter) labelled(s *Stmt, n *cc.LabeledStatement) {
	c.pass(n.Token)
	s.Kind = Case
	switch n.Case {
	case cc.LabeledStatementLabel:
		s.Kind, s.Name = Label, n.Token.SrcStr()
	case cc.LabeledStatementRange, cc.LabeledStatementCaseLabel:
		s.Expr = c.caseValue(n.ConstantExpression)
	}
	c.pass(n.Token2)
	if n.Case == cc.LabeledStatementRange {
		s.Step = c.caseValue(n.ConstantExpression2)
		c.pass(n.Token3)
	}
	if n.Statement != nil {
		s.Body = []*Stmt{c.beside(n.Statement)}
	}
}

// caseValue returns the value of a case as a Literal.
func (c *converter) caseValue(n cc.ExpressionNode) *Expr {
	e := c.expr(n)
	value, known := constantOf(e, n)
	if !known || !e.Type.IsInteger() {
		c.giveUp("the value of a case is not known")
	}
	e.Kind, e.Bits, e.Kids = Literal, uint64(value), nil
	return e
}

// beside converts a statement that C nests within another and programmers do not: the `if` of an `else if`, or what
// follows a label. A chain of these does not count against the limit on nesting.
func (c *converter) beside(n *cc.Statement) *Stmt {
	c.depth--
	defer func() { c.depth++ }()
	return c.stmt(n)
}

func (c *converter) selection(s *Stmt, n *cc.SelectionStatement, mark int) {
	c.pass(n.Token, n.Token2)
	if n.Case == cc.SelectionStatementSwitch {
		s.Kind, s.Expr = Switch, c.optional(n.ExpressionList, n.Token3)
		if !s.Expr.Type.IsInteger() {
			c.giveUp("it switches on a value of a type that has no model")
		}
	} else {
		s.Kind, s.Expr = If, c.condition(n.ExpressionList, n.Token3)
	}
	c.cover(&s.Head, mark)
	s.Body = []*Stmt{c.stmt(n.Statement)}
	if n.Statement2 == nil {
		return
	}
	c.pass(n.Token4)
	if n.Statement2.Case == cc.StatementSelection {
		s.Body = append(s.Body, c.beside(n.Statement2))
	} else {
		s.Body = append(s.Body, c.stmt(n.Statement2))
	}
}

func (c *converter) loop(s *Stmt, n *cc.IterationStatement, mark int) {
	c.open()
	defer c.close()
	c.pass(n.Token)
	if n.Case == cc.IterationStatementDo {
		s.Kind, s.Body = Do, []*Stmt{c.stmt(n.Statement)}
		c.pass(n.Token2, n.Token3)
		s.Expr = c.condition(n.ExpressionList, n.Token4)
		c.pass(n.Token5)
		return
	}
	c.pass(n.Token2)
	s.Kind = For
	switch n.Case {
	case cc.IterationStatementWhile:
		s.Kind, s.Expr = While, c.condition(n.ExpressionList, n.Token3)
	case cc.IterationStatementForDecl:
		s.Init = c.declaration(n.Declaration)
		s.Expr = c.condition(n.ExpressionList, n.Token3)
		s.Step = c.optional(n.ExpressionList2, n.Token4)
	default:
		first := c.begin()
		s.Init = &Stmt{Expr: c.optional(n.ExpressionList, n.Token3)}
		c.end(&s.Init.Span, first)
		s.Expr = c.condition(n.ExpressionList2, n.Token4)
		s.Step = c.optional(n.ExpressionList3, n.Token5)
	}
	c.cover(&s.Head, mark)
	s.Body = []*Stmt{c.stmt(n.Statement)}
}

func (c *converter) jump(s *Stmt, n *cc.JumpStatement) {
	c.pass(n.Token)
	switch n.Case {
	case cc.JumpStatementGoto:
		s.Kind, s.Name = Goto, n.Token2.SrcStr()
	case cc.JumpStatementContinue:
		s.Kind = Continue
	case cc.JumpStatementBreak:
		s.Kind = Break
	case cc.JumpStatementReturn:
		s.Kind = Return
		if n.ExpressionList != nil {
			s.Expr = c.exprAs(n.ExpressionList, c.fn.Type.Elem)
		}
	default:
		c.giveUp("it has a computed goto")
	}
	c.pass(n.Token2, n.Token3)
}
