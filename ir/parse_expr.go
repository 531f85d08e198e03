package ir

import (
	"strconv"

	"transcheck/internal/words"
)

// Expr reads an expression.
func (p *Parser) Expr() *Expr { return p.ExprFrom(1) }

// ExprFrom reads an expression whose operators outside brackets have at least that [Op.Precedence].
// From OpAdd.Precedence(), it leaves comparisons, && and || to the caller.
func (p *Parser) ExprFrom(least int) *Expr {
	left := p.unary()
	for {
		op, pos, precedence := p.Tok.Op, p.Tok.Pos, OpAdd.Precedence()
		var hole *Var
		if op.IsBinary() {
			precedence = op.Precedence()
		} else if hole = p.hole(); hole != nil {
			op = OpHole
		} else {
			return left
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

func (p *Parser) hole() *Var {
	if p.ResolveOp == nil || p.Tok.Kind != TokName {
		return nil
	}
	return p.ResolveOp(p.Tok)
}

// apply makes an expression from operands, the tallest of which is p.height high.
func (p *Parser) apply(op Op, pos Pos, operands ...*Expr) *Expr {
	if p.height++; p.height > MaxHeight {
		p.Fail(pos, "a chain is longer than the limit of %d operators; split the expression", MaxHeight)
	}
	e := p.exprs.one()
	e.Op, e.Pos, e.Args = op, pos, p.args.take(len(operands))
	copy(e.Args, operands)
	return e
}

// applyStack is apply on the operands that were pushed since the stack had that length.
func (p *Parser) applyStack(op Op, pos Pos, base int) *Expr {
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

func (p *Parser) unary() *Expr {
	p.height = 0
	switch pos := p.Tok.Pos; p.Tok.Kind {
	case TokName:
		return p.named()
	case TokInt, TokFloat:
		return p.number(pos, "")
	case tokTrue:
		return p.literal(pos, BoolType, 1)
	case tokFalse:
		return p.literal(pos, BoolType, 0)
	case tokNil:
		return p.literal(pos, NilType, 0)
	case tokLParen:
		p.Enter()
		p.Next()
		e := p.Expr()
		p.close(tokRParen, pos)
		p.Leave()
		return e
	case tokNew:
		p.Fail(pos, "`new` stands only as the whole right side of an assignment to a variable")
	}
	return p.prefixed()
}

func (p *Parser) prefixed() *Expr {
	op, pos := p.Tok.Op, p.Tok.Pos
	switch op {
	case OpSub:
		op = OpNeg
	case OpMul:
		op = OpDeref
	case OpNot, OpAddr:
	default:
		p.Expected("an expression")
	}
	p.Next()
	if op == OpNeg && (p.Tok.Kind == TokInt || p.Tok.Kind == TokFloat) {
		return p.number(pos, "-")
	}
	p.Enter()
	operand := p.unary()
	p.Leave()
	if op == OpAddr && operand.Op != OpVar {
		p.Fail(pos, "`&` takes the address of a variable only; no pointer points into an array")
	}
	return p.apply(op, pos, operand)
}

// literal passes the current token, which has that value.
func (p *Parser) literal(pos Pos, t *Type, bits uint64) *Expr {
	e := p.exprs.one()
	e.Op, e.Pos, e.Type, e.Bits = OpConst, pos, t, bits
	p.Next()
	return e
}

func (p *Parser) number(pos Pos, sign string) *Expr {
	text := sign + p.Tok.Text
	if p.Tok.Kind == TokInt {
		v, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			p.Fail(pos, "the integer %s does not fit in 64 bits", quote(text))
		}
		return p.literal(pos, IntType, uint64(v))
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.Fail(pos, "%s is too large for a float; an infinity is written `1.0 / 0.0`", quote(text))
	}
	return p.literal(pos, FloatType, FloatConst(v).Bits)
}

// named reads a variable, an array element or a call.
func (p *Parser) named() *Expr {
	name := p.Tok
	p.Next()
	if p.Tok.Kind == tokLParen {
		return p.call(name)
	}
	ref := p.resolve(&name).Ref
	if p.Tok.Kind != tokLBracket {
		return ref
	}
	base := len(p.stack)
	p.stack = append(p.stack, ref)
	p.subscripts()
	return p.applyStack(OpIndex, name.Pos, base)
}

func (p *Parser) resolve(name *Token) *Var {
	if p.program != nil {
		return p.program.variable(name)
	}
	return p.Resolve(*name)
}

// subscripts pushes the expressions of a run of `[e]`.
func (p *Parser) subscripts() {
	for count := 1; p.Tok.Kind == tokLBracket; count++ {
		opened := p.Tok.Pos
		if count > MaxNesting {
			p.Fail(opened, "more than the limit of %d dimensions", MaxNesting)
		}
		p.Next()
		p.push()
		p.close(tokRBracket, opened)
	}
}

// call reads the arguments of a builtin, a conversion or a function.
func (p *Parser) call(name Token) *Expr {
	base, opened := len(p.stack), p.Tok.Pos
	for p.Next(); p.Tok.Kind != tokRParen; {
		if p.push(); !p.take(tokComma) {
			break
		}
	}
	p.close(tokRParen, opened)
	e := p.applyStack(OpCall, name.Pos, base)
	switch {
	case isCoreBuiltin(name.Text) || p.program == nil && IsBuiltinName(name.Text):
		makeBuiltin(e, name.Text)
	case p.program == nil:
		e.Callee = &Signature{Name: name.Text}
	default:
		p.program.link(e, name.Text)
	}
	return e
}

// makeBuiltin turns a call that has just been read into the builtin or conversion of that name.
func makeBuiltin(e *Expr, name string) {
	e.Op, e.Type, e.Callee = builtinNamed(name), BasicNamed(name), nil
	if checkArity(e); e.Op == OpConvert {
		*e = *convertLiteral(e)
	}
}

// isCoreBuiltin reports whether name is a builtin that no function can hide, since rules write it into programs.
func isCoreBuiltin(name string) bool {
	op := builtinNamed(name)
	return OpMin <= op && op < OpConvert || name == "int" || name == "float"
}

// builtinNamed returns the builtin with that name, OpConvert for a type of numbers, or zero.
func builtinNamed(name string) Op {
	if t := BasicNamed(name); t != nil && t != BoolType {
		return OpConvert
	}
	for op := OpMin; op <= OpCeil; op++ {
		if op.String() == name {
			return op
		}
	}
	return 0
}

// IsBuiltinName reports whether name is that of a builtin or a conversion, so that a function should not take it.
func IsBuiltinName(name string) bool { return builtinNamed(name) != 0 }

func checkArity(e *Expr) {
	want := 1
	switch e.Op {
	case OpMin, OpMax, OpFloorDiv, OpBitAnd, OpBitOr, OpBitXor, OpShl, OpShr, OpPow:
		want = 2
	}
	if len(e.Args) != want {
		fail(e.Pos, "`%s` takes %s, not %d", e.operator(), words.Count(want, "argument"), len(e.Args))
	}
}

// operator returns the sign or name with which e is written.
func (e *Expr) operator() string {
	if e.Op == OpConvert {
		return e.Type.String()
	}
	return e.Op.String()
}

// Type reads a type.
func (p *Parser) Type() *Type { return p.shape().Type }

// shape reads a type, and returns it as an OpShape with its extents.
func (p *Parser) shape() *Expr {
	base, pos := len(p.stack), p.Tok.Pos
	p.height = 0
	p.subscripts()
	e := p.applyStack(OpShape, pos, base)
	e.Type = p.scalarType()
	for i := len(e.Args) - 1; i >= 0; i-- {
		e.Type = ArrayOf(e.Args[i], e.Type)
	}
	return e
}

func (p *Parser) scalarType() *Type {
	if p.Tok.Op == OpMul {
		p.Enter()
		defer p.Leave()
		if p.Next(); p.Tok.Kind == tokLBracket {
			p.Fail(p.Tok.Pos, "no pointer points to an array; `new [n]T` gives a `*T`")
		}
		return PointerTo(p.scalarType())
	}
	name := p.Name("a type")
	t := BasicNamed(name.Text)
	if t == nil {
		hint := DidYouMean(name.Text, basicNames[Bool:])
		switch name.Text {
		case "double", "real", "f64", "float64":
			hint = "; did you mean `float`?"
		case "long", "integer":
			hint = "; did you mean `int`?"
		case "boolean":
			hint = "; did you mean `bool`?"
		}
		p.Fail(name.Pos, "unknown type %s%s", name, hint)
	}
	if p.Tok.Kind == tokLBracket {
		p.Fail(p.Tok.Pos, "the extents come before the type, as in `[n]%s`", t)
	}
	return t
}
