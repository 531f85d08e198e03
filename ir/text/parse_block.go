package text

import (
	"strings"

	"transcheck/ir"
	"transcheck/ir/internal/slab"
)

func (p *programParser) block() {
	p.SkipLines()
	opened := p.Tok.Pos
	if p.Tok.Kind != tokLBrace {
		p.Expected("`{`")
	}
	p.Enter()
	p.Next()
	p.statements()
	if p.Tok.Kind != tokRBrace {
		p.Fail(opened, "this `{` is never closed")
	}
	p.Leave()
	p.b.At(p.Tok.Pos, p.Tok.Line)
	p.Next()
}

func (p *programParser) statements() {
	for {
		p.skipEnds()
		if len(p.notes) > 0 {
			p.takeNotes(len(p.notes))
		}
		if p.Tok.Kind == tokRBrace || p.Tok.Kind == TokEOF {
			return
		}
		p.b.At(p.Tok.Pos, p.Tok.Line)
		p.statement()
	}
}

func (p *programParser) statement() {
	switch p.Tok.Kind {
	case tokIf:
		p.branch()
		return
	case tokWhile:
		p.Next()
		test := p.b.While(p.Expr())
		test.Parallel = p.parallel()
		p.block()
		p.b.End()
		return
	case tokFor:
		p.counted()
		return
	case tokGoto:
		p.Next()
		p.b.Goto(p.label())
	case tokBreak, tokContinue:
		p.loopJump()
	case tokElse:
		p.Fail(p.Tok.Pos, "this `else` follows no `if` block")
	case tokFunc:
		p.failInnerFunction()
	default:
		if p.atLabel() {
			p.placeLabel()
			return
		}
		p.b.Stmt(p.Simple())
	}
	p.endStatement()
}

func (p *programParser) failInnerFunction() {
	if p.prog.Bare {
		p.Fail(p.Tok.Pos, "a file holds either functions or bare statements; put those above into `func main() { … }`")
	}
	p.Fail(p.Tok.Pos, "functions do not nest; a `}` is missing above")
}

func (p *programParser) endStatement() {
	switch p.Tok.Kind {
	case TokNewline, tokSemicolon, tokRBrace, TokEOF:
	default:
		p.Expected("the end of the statement")
	}
}

// atLabel reports whether the current token is a name or a number before `:`. It is faster than Peek.
func (p *programParser) atLabel() bool {
	at := p.at
	for p.byteAt(at) == ' ' || p.byteAt(at) == '\t' {
		at++
	}
	return p.byteAt(at) == ':' && p.byteAt(at+1) != '=' && (p.Tok.Kind == TokName || p.Tok.Kind == TokInt)
}

func (p *programParser) label() ir.Label {
	name := p.Tok
	if !p.take(TokInt) {
		p.Name("a label")
	}
	slot := p.labels.slot(name.Text)
	if *slot == ir.NoLabel {
		*slot = p.b.NewLabel(name.Text)
		p.mentions = slab.Push(p.mentions, mention{*slot, name.Pos})
	}
	return *slot
}

func (p *programParser) placeLabel() {
	name := p.Tok
	l := p.label()
	if p.b.Placed(l) {
		p.Fail(name.Pos, "label %s is already in use in this function", name)
	}
	colon := p.Tok.Pos
	p.Next()
	if p.Tok.Kind == tokEquals {
		p.Fail(colon, "`:` and `=` stand apart; did you mean `:=`?")
	}
	if ir.BasicNamed(p.Tok.Text) != nil && p.Peek().Kind == TokNewline {
		p.Fail(name.Pos, "a declaration starts with `var`; did you mean `var %s: %s`?", name.Text, p.Tok.Text)
	}
	p.b.Place(l)
	if p.Tok.Kind == TokNewline {
		p.b.Note(ir.MarkLineEnd, "")
	}
}

func (p *programParser) loopJump() {
	switch {
	case !p.b.InLoop():
		p.Fail(p.Tok.Pos, "%s is not inside a `for` or a `while`", p.Tok)
	case p.Tok.Kind == tokBreak:
		p.b.Break()
	default:
		p.b.Continue()
	}
	p.Next()
}

// branch reads an `if`. It loops over a chain of `else if`, which may so have any length.
func (p *programParser) branch() {
	p.Next()
	cond := p.Expr()
	if p.take(tokGoto) {
		then, otherwise := p.label(), ir.NoLabel
		if p.take(tokElse) {
			p.take(tokGoto)
			otherwise = p.label()
		}
		p.b.IfGoto(cond, then, otherwise)
		p.endStatement()
		return
	}
	p.b.If(cond)
	for {
		p.block()
		p.SkipLines()
		if !p.take(tokElse) {
			break
		}
		if p.Tok.Kind != tokIf {
			p.b.Else()
			p.block()
			break
		}
		p.b.At(p.Tok.Pos, p.Tok.Line)
		p.Next()
		p.b.ElseIf(p.Expr())
	}
	p.b.End()
}

func (p *programParser) counted() {
	const form = "`for i := 0 to n - 1 { … }`"
	p.Next()
	if p.Tok.Kind == tokLParen {
		p.Fail(p.Tok.Pos, "a `for` has no parentheses; did you mean %s?", form)
	}
	pos, index := p.Tok.Pos, p.Parser.variable()
	if p.Is("in") {
		p.Fail(p.Tok.Pos, "expected `:=`, found `in`; did you mean %s?", form)
	}
	if !p.take(tokAssign) {
		p.failAssignment(pos, index)
	}
	from := p.Expr()
	test := ir.OpLe
	move := ir.OpAdd
	pos = p.Tok.Pos
	if p.Take("downto") {
		test, move = ir.OpGe, ir.OpSub
	} else if !p.Take("to") {
		p.Expected("`to` or `downto`")
	}
	cond := p.apply(test, pos, index, p.Expr())
	step := p.stride()
	p.height = 0
	next := ir.Stmt{Kind: ir.Assign, Dst: index, Src: p.apply(move, pos, index, step)}
	head := p.b.For(ir.Stmt{Kind: ir.Assign, Dst: index, Src: from}, cond, next)
	head.Parallel = p.parallel()
	p.block()
	p.b.End()
}

func (p *programParser) stride() *ir.Expr {
	if !p.Take("step") {
		one := p.exprs.One()
		*one = ir.Expr{Op: ir.OpConst, Type: ir.IntType, Bits: 1}
		return one
	}
	if p.Tok.Kind != TokInt || strings.Trim(p.Tok.Text, "0") == "" {
		p.Fail(p.Tok.Pos, "a step is a positive integer literal; count down with `downto`, and use `while` for the rest")
	}
	return p.number(p.Tok.Pos, "")
}
