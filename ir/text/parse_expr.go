package text

import (
	"strconv"

	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/internal/fault"
)

// Expr reads an expression.
func (p *Parser) Expr() *ir.Expr { return p.ExprFrom(1) }

// ExprFrom reads an expression whose operators outside brackets have at least that [ir.Op.Precedence].
// From OpAdd.Precedence(), it leaves comparisons, && and || to the caller.
func (p *Parser) ExprFrom(least int) *ir.Expr {
	left := p.unary()
	for {
		op, pos := p.Tok.Op, p.Tok.Pos
		precedence := ir.OpAdd.Precedence()
		var hole *ir.Var
		if op.IsBinary() {
			precedence = op.Precedence()
		} else {
			op, hole = ir.OpHole, p.hole()
		}
		if op == ir.OpHole && hole == nil {
			if !p.Is("as") || least > ir.OpMul.Precedence() || p.Peek().Op != ir.OpMul {
				return left
			}
			left = p.pointerConversion(left)
			continue
		}
		if precedence < least {
			return left
		}
		height := p.height
		p.Next()
		right := p.ExprFrom(precedence + 1)
		p.height = max(p.height, height)
		left = p.apply(op, pos, left, right)
		left.Var = hole
	}
}

// pointerConversion reads the rest of `p as *T`, which binds as * does.
func (p *Parser) pointerConversion(pointer *ir.Expr) *ir.Expr {
	e := p.apply(ir.OpConvert, p.Tok.Pos, pointer)
	height := p.height
	p.Next()
	e.Type = p.scalarType()
	p.height = height
	return e
}

// hole returns the `op` metavariable that the current token names, or nil.
func (p *Parser) hole() *ir.Var {
	if p.ResolveOp == nil || p.Tok.Kind != TokName {
		return nil
	}
	return p.ResolveOp(p.Tok)
}

// apply makes an expression from operands, the tallest of which is p.height high.
func (p *Parser) apply(op ir.Op, pos ir.Pos, operands ...*ir.Expr) *ir.Expr {
	p.height++
	if p.height > ir.MaxHeight {
		p.Fail(pos, "a chain is longer than the limit of %d operators; split the expression", ir.MaxHeight)
	}
	e := p.exprs.One()
	e.Op, e.Pos = op, pos
	e.Args = p.args.Take(len(operands))
	copy(e.Args, operands)
	return e
}

// applyStack is apply on the operands that were pushed since the stack had that length.
func (p *Parser) applyStack(op ir.Op, pos ir.Pos, base int) *ir.Expr {
	e := p.apply(op, pos, p.stack[base:]...)
	p.stack = p.stack[:base]
	return e
}

// push reads an expression inside brackets onto the stack, and keeps in p.height that of the tallest so far.
func (p *Parser) push() {
	height := p.height
	p.Enter()
	e := p.Expr()
	p.Leave()
	p.stack, p.height = append(p.stack, e), max(p.height, height)
}

func (p *Parser) unary() *ir.Expr {
	p.height = 0
	switch pos := p.Tok.Pos; p.Tok.Kind {
	case TokName:
		return p.named()
	case TokInt, TokFloat:
		return p.number(pos, "")
	case tokTrue:
		return p.literal(pos, ir.BoolType, 1)
	case tokFalse:
		return p.literal(pos, ir.BoolType, 0)
	case tokNil:
		return p.literal(pos, ir.NilType, 0)
	case tokLParen:
		p.Enter()
		p.Next()
		e := p.Expr()
		p.close(tokRParen, pos)
		p.Leave()
		if p.program == nil && p.Tok.Pos != p.End { // in a formula, what follows is not the expression's
			return e
		}
		return p.selectors(e, pos)
	case TokString:
		if p.program != nil {
			return p.selectors(p.program.stringLiteral().Ref, pos)
		}
	case tokFunc:
		if p.program != nil && p.Peek().Kind == TokName {
			p.Next()
			e := p.apply(ir.OpFunc, pos)
			p.program.link(e, p.Name("a function").Text)
			return e
		}
	case tokNew:
		p.Fail(pos, "`new` stands only as the whole right side of an assignment to a variable")
	}
	return p.prefixed()
}

func (p *Parser) prefixed() *ir.Expr {
	op, pos := p.Tok.Op, p.Tok.Pos
	switch op {
	case ir.OpSub:
		op = ir.OpNeg
	case ir.OpMul:
		op = ir.OpDeref
	case ir.OpNot, ir.OpAddr:
	default:
		p.Expected("an expression")
	}
	p.Next()
	if op == ir.OpNeg && (p.Tok.Kind == TokInt || p.Tok.Kind == TokFloat) {
		return p.number(pos, "-")
	}
	p.Enter()
	operand := p.unary()
	p.Leave()
	if op == ir.OpAddr && !operand.Op.IsPlace() {
		p.Fail(pos, "`&` takes the address of a variable, an element or a member")
	}
	return p.apply(op, pos, operand)
}

// literal passes the current token, which has that value.
func (p *Parser) literal(pos ir.Pos, t *ir.Type, bits uint64) *ir.Expr {
	e := p.exprs.One()
	e.Op, e.Pos = ir.OpConst, pos
	e.Type, e.Bits = t, bits
	p.Next()
	return e
}

func (p *Parser) number(pos ir.Pos, sign string) *ir.Expr {
	text := sign + p.Tok.Text
	if p.Tok.Kind == TokInt {
		v, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			p.Fail(pos, "the integer %s does not fit in 64 bits", fault.Quote(text))
		}
		return p.literal(pos, ir.IntType, uint64(v))
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.Fail(pos, "%s is too large for a float; an infinity is written `1.0 / 0.0`", fault.Quote(text))
	}
	return p.literal(pos, ir.FloatType, ir.FloatConst(v).Bits)
}

// named reads a variable, an element, a member or a call.
func (p *Parser) named() *ir.Expr {
	name := p.Tok
	p.Next()
	if p.Tok.Kind == tokLParen {
		return p.call(name)
	}
	return p.selectors(p.resolve(&name).Ref, name.Pos)
}

// selectors reads the subscripts and members that follow an operand, which started at pos.
func (p *Parser) selectors(e *ir.Expr, pos ir.Pos) *ir.Expr {
	for {
		switch {
		case p.Tok.Kind == tokLBracket:
			base := len(p.stack)
			p.stack = append(p.stack, e)
			p.subscripts()
			e = p.applyStack(ir.OpIndex, pos, base)
		case p.Tok.Kind == tokSign && p.atMember():
			p.Next()
			e = p.apply(ir.OpMember, pos, e)
			e.Field = &ir.Field{Name: p.Name("a member").Text}
		default:
			return e
		}
	}
}

// atMember reports whether the current token is a `.` that touches an operand and a name.
func (p *Parser) atMember() bool {
	return p.Is(".") && p.Tok.Pos == p.End && wordBytes[p.byteAt(p.at)]
}

func (p *Parser) resolve(name *Token) *ir.Var {
	if p.program != nil {
		return p.program.variable(name)
	}
	return p.Resolve(*name)
}

// subscripts pushes the expressions of a run of `[e]`.
func (p *Parser) subscripts() {
	for count := 1; p.Tok.Kind == tokLBracket; count++ {
		opened := p.Tok.Pos
		if count > ir.MaxNesting {
			p.Fail(opened, "more than the limit of %d dimensions", ir.MaxNesting)
		}
		p.Next()
		p.push()
		p.close(tokRBracket, opened)
	}
}

// call reads the arguments of a builtin, a conversion or a function.
func (p *Parser) call(name Token) *ir.Expr {
	base, opened := len(p.stack), p.Tok.Pos
	for p.Next(); p.Tok.Kind != tokRParen; {
		p.push()
		if !p.take(tokComma) {
			break
		}
	}
	p.close(tokRParen, opened)
	e := p.applyStack(ir.OpCall, name.Pos, base)
	switch {
	case isCoreBuiltin(name.Text) || p.program == nil && ir.IsBuiltinName(name.Text):
		makeBuiltin(e, name.Text)
	case p.program == nil:
		e.Callee = &ir.Signature{Name: name.Text}
	default:
		p.program.link(e, name.Text)
	}
	return e
}

// makeBuiltin turns a call that has just been read into the builtin or conversion of that name.
func makeBuiltin(e *ir.Expr, name string) {
	e.Op, e.Type = ir.BuiltinNamed(name), ir.BasicNamed(name)
	e.Callee = nil
	if want := e.Op.Arity(); len(e.Args) != want {
		fault.Raise(e.Pos, "`%s` takes %s, not %d", name, words.Count(want, "argument"), len(e.Args))
	}
	if e.Op == ir.OpConvert {
		*e = *ir.ConvertLiteral(e)
	}
}

// isCoreBuiltin reports whether name is a builtin that no function can hide, since rules write it into programs.
func isCoreBuiltin(name string) bool {
	switch name {
	case "min", "max", "abs", "sqrt", "floordiv", "int", "float":
		return true
	}
	return false
}
