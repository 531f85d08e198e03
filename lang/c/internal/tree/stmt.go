package tree

import "modernc.org/cc/v4"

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
		s.Expr = c.unknown(n.AsmStatement.Asm, "it is assembly language")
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

func (c *converter) labelled(s *Stmt, n *cc.LabeledStatement) {
	c.pass(n.Token)
	s.Kind = Case
	switch n.Case {
	case cc.LabeledStatementLabel:
		s.Kind, s.Name = Label, n.Token.SrcStr()
	case cc.LabeledStatementRange:
		c.giveUp("it has a range of cases")
	case cc.LabeledStatementCaseLabel:
		c.pass(cc.NodeTokens(n.ConstantExpression)...)
		s.Expr = literal(n.ConstantExpression)
		if s.Expr == nil {
			c.giveUp("the value of a case is not known")
		}
	}
	c.pass(n.Token2)
	if n.Statement != nil {
		s.Body = []*Stmt{c.stmt(n.Statement)}
	}
}

func (c *converter) selection(s *Stmt, n *cc.SelectionStatement, mark int) {
	s.Kind = If
	if n.Case == cc.SelectionStatementSwitch {
		s.Kind = Switch
	}
	c.pass(n.Token, n.Token2)
	s.Expr = c.optional(n.ExpressionList, n.Token3)
	c.cover(&s.Head, mark)
	s.Body = []*Stmt{c.stmt(n.Statement)}
	if n.Statement2 != nil {
		c.pass(n.Token4)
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
		s.Expr = c.optional(n.ExpressionList, n.Token4)
		c.pass(n.Token5)
		return
	}
	c.pass(n.Token2)
	s.Kind = For
	switch n.Case {
	case cc.IterationStatementWhile:
		s.Kind, s.Expr = While, c.optional(n.ExpressionList, n.Token3)
	case cc.IterationStatementForDecl:
		s.Init = c.declaration(n.Declaration)
		s.Expr = c.optional(n.ExpressionList, n.Token3)
		s.Step = c.optional(n.ExpressionList2, n.Token4)
	default:
		first := c.begin()
		s.Init = &Stmt{Expr: c.optional(n.ExpressionList, n.Token3)}
		c.end(&s.Init.Span, first)
		s.Expr = c.optional(n.ExpressionList2, n.Token4)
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
		s.Kind, s.Expr = Return, c.optional(n.ExpressionList, n.Token2)
		return
	default:
		c.giveUp("it has a computed goto")
	}
	c.pass(n.Token2, n.Token3)
}
