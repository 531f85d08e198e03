package text

import (
	"strings"

	"transcheck/ir"
	"transcheck/ir/internal/fault"
)

// Simple reads a simple statement, up to what ends it. In a pattern any metavariable may be a target, and
// `var x: _` has the wildcard as its Src.
func (p *Parser) Simple() ir.Stmt {
	switch kind := p.Tok.Kind; kind {
	case tokSkip:
		p.Next()
		return ir.Stmt{Kind: ir.Skip}
	case tokVar:
		return p.declaration()
	case tokRead:
		p.Next()
		s := ir.Stmt{Kind: ir.Read, Dst: p.variable()}
		if p.Tok.Kind == tokLBracket {
			p.Fail(p.Tok.Pos, "`read` takes a variable; read into one, then assign it to the element")
		}
		return s
	case tokWrite:
		p.Next()
		return ir.Stmt{Kind: ir.Write, Src: p.Expr()}
	case tokFree:
		p.Next()
		return ir.Stmt{Kind: ir.Free, Src: p.Expr()}
	case tokReturn:
		p.Next()
		switch p.Tok.Kind {
		case TokEOF, TokNewline, tokSemicolon, tokRBrace, tokRParen, tokRewrite:
			return ir.Stmt{Kind: ir.Return}
		}
		return ir.Stmt{Kind: ir.Return, Src: p.Expr()}
	}
	return p.assignment()
}

func (p *Parser) variable() *ir.Expr {
	name := p.Name("a variable")
	return p.resolve(&name).Ref
}

func (p *Parser) declaration() ir.Stmt {
	p.Next()
	s := ir.Stmt{Kind: ir.Declare, Dst: p.variable()}
	if !p.take(tokColon) {
		p.Fail(p.Tok.Pos, "expected `:` and a type, as in `var %s: int`, found %s", s.Dst, p.Tok)
	}
	if p.program == nil && p.Is("_") {
		s.Src = p.variable()
	} else {
		s.Src = p.shape()
		if p.Take("unset") {
			s.Src.Bits = 1
		}
	}
	if p.program != nil && (p.Tok.Kind == tokAssign || p.Tok.Kind == tokEquals) {
		p.Fail(p.Tok.Pos, "`var` takes no value; assign to `%s` in a statement of its own", s.Dst)
	}
	return s
}

// assignment reads an assignment, a call or a `new`.
func (p *Parser) assignment() ir.Stmt {
	pos := p.Tok.Pos
	if p.Tok.Kind != TokName && p.Tok.Op != ir.OpMul && p.Tok.Kind != tokLParen {
		p.Expected("a statement")
	}
	dst := p.unary()
	if dst.Op == ir.OpCall && p.Tok.Kind != tokAssign {
		return ir.Stmt{Kind: ir.Call, Src: dst}
	}
	if !dst.Op.IsPlace() {
		p.Fail(pos, "%s is not a variable, an array element or `*p`, so it cannot start a statement", fault.Quote(dst.String()))
	}
	if !p.take(tokAssign) {
		p.failAssignment(pos, dst)
	}
	if newPos := p.Tok.Pos; p.take(tokNew) {
		if dst.Op != ir.OpVar {
			p.Fail(pos, "the result of `new` goes to a variable; assign that to %s next", fault.Quote(dst.String()))
		}
		src := p.shape()
		src.Op = ir.OpNew
		src.Pos = newPos
		src.Type = ir.PointerTo(src.Type.Element())
		return ir.Stmt{Kind: ir.New, Dst: dst, Src: src}
	}
	src := p.Expr()
	if src.Op == ir.OpCall && dst.Op == ir.OpVar {
		return ir.Stmt{Kind: ir.Call, Dst: dst, Src: src}
	}
	return ir.Stmt{Kind: ir.Assign, Dst: dst, Src: src}
}

// failAssignment says what may have been meant by a place without `:=`.
func (p *Parser) failAssignment(start ir.Pos, place *ir.Expr) {
	rest, op := p.text[p.Tok.Pos-1:], p.Tok.Op
	switch {
	case p.Tok.Kind == tokEquals || op == ir.OpEq || strings.HasPrefix(rest, "<-"):
		p.Fail(p.Tok.Pos, "expected `:=`, found %s; did you mean `:=`?", p.Tok)
	case strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--"):
		p.Fail(p.Tok.Pos, "there is no `%s`; did you mean `%s := %[2]s %s 1`?", rest[:2], place, op)
	case op.IsArithmetic() && strings.HasPrefix(rest[1:], "="):
		p.Fail(p.Tok.Pos, "there is no `%s=`; did you mean `%s := %[2]s %[1]s …`?", op, place)
	case place.Op == ir.OpVar && p.program != nil:
		if hint := statementHint(place.Var.Name, p.Tok); hint != "" {
			p.Fail(start, "%s does not start a statement%s", fault.Quote(place.Var.Name), hint)
		}
	}
	p.Expected("`:=`")
}

// statementHint returns advice on a word that was used as if it began a statement.
func statementHint(word string, next Token) string {
	switch word {
	case "print", "printf", "println", "output":
		return "; did you mean `write`?"
	case "input", "scanf":
		return "; did you mean `read`?"
	case "elif", "elsif", "elseif":
		return "; did you mean `else if`?"
	case "def", "fn", "function", "void":
		return "; did you mean `func`?"
	case "do", "repeat":
		return "; a loop is a `while` or a `for`"
	}
	if ir.BasicNamed(word) != nil && next.Kind == TokName {
		return "; did you mean `var " + next.Text + ": " + word + "`?"
	}
	return ir.DidYouMean(word, reservedWords[:])
}
