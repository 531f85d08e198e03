package bril

import (
	"math"
	"unicode/utf8"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// checkExpressible refuses what Bril cannot express.
func (fl *flattener) checkExpressible(e *ir.Expr) {
	if e == fl.at.Src && fl.at.Kind == ir.Write && isMark(e) {
		return
	}
	if e.Type != nil && e.Type != ir.NilType {
		fl.typeOf(e.Type, fl.at.Pos)
	}
	switch e.Op {
	case ir.OpAddr:
		fl.lacks("the address of a variable: `%s`", e)
	case ir.OpCall:
		switch {
		case e.Callee.Identity != "":
			fl.lacks("a form for this code, which has no model: %s", e.Callee.Opaque)
		case e.Callee.Indirect:
			fl.lacks("calls through a pointer")
		case e.Callee.Opaque != "":
			fl.lacks("functions without a body: `%s`", e.Callee.Name)
		}
	case ir.OpConst:
		if e.Type == charType && !utf8.ValidRune(rune(e.Bits)) {
			fl.lacks("a character with the code %d", e.Bits)
		}
	case ir.OpEq, ir.OpNe, ir.OpLt, ir.OpLe, ir.OpGt, ir.OpGe:
		if e.Args[0].Type.Kind == ir.Pointer {
			fl.lacks("comparison of pointers: `%s`", e)
		}
	case ir.OpSub:
		if e.Args[1].Type.Kind == ir.Pointer {
			fl.lacks("the difference of two pointers: `%s`", e)
		}
	case ir.OpConvert:
		if e.Args[0].Type.Kind == ir.Pointer {
			fl.lacks("conversion of pointers: `%s`", e)
		}
	}
}

// withoutSubscripts returns e with each p[k] as *(p + k), and each &p[k] as p + k. e may be nil.
func withoutSubscripts(e *ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	e = e.MapArgs(withoutSubscripts)
	switch {
	case e.Op == ir.OpIndex && len(e.Args) == 2 && e.Args[0].Type.Kind == ir.Pointer:
		return deref(ir.Binary(ir.OpAdd, e.Args[0], e.Args[1]))
	case e.Op == ir.OpAddr && e.Args[0].Op == ir.OpDeref:
		return e.Args[0].Args[0]
	}
	return e
}

func (fl *flattener) temporary(t *ir.Type) *ir.Expr { return fl.b.Func().AddVar("", t).Ref }

// operand computes e, and returns the variable or literal that is its value.
func (fl *flattener) operand(e *ir.Expr) *ir.Expr {
	if e.Op == ir.OpVar || e.Op == ir.OpConst {
		return e
	}
	t := fl.temporary(e.Type)
	fl.assign(t, e)
	return t
}

// assign computes e into a variable. Only its last instruction sets that, so e may read it.
func (fl *flattener) assign(dst, e *ir.Expr) {
	switch {
	case e.Op == ir.OpVar || e.Op == ir.OpConst:
	case e.Op == ir.OpAnd && !effects.Safe(e.Args[1]):
		fl.choose(dst, e.Args[0], e.Args[1], ir.BoolConst(false))
		return
	case e.Op == ir.OpOr && !effects.Safe(e.Args[1]):
		fl.choose(dst, e.Args[0], ir.BoolConst(true), e.Args[1])
		return
	default:
		e = e.MapArgs(fl.operand)
		if _, ok := fl.opcodeOf(e); !ok {
			fl.expand(dst, e)
			return
		}
	}
	fl.b.Stmt(ir.Stmt{Kind: ir.Assign, Dst: dst, Src: e})
}

// opcodeOf returns the instruction that applies the operator of e, if there is one.
func (e *emitter) opcodeOf(x *ir.Expr) (opcode, bool) {
	op, ok := opcodeFor(x.Op, e.typeOf(x.Args[0].Type, x.Pos))
	return op, ok && (op != opChar2Int || e.typeOf(x.Type, x.Pos) == intType)
}

func not(e *ir.Expr) *ir.Expr { return &ir.Expr{Op: ir.OpNot, Type: boolType, Args: []*ir.Expr{e}} }

// expand computes an operator that Bril lacks from those that it has. The operands of e are variables and literals.
func (fl *flattener) expand(dst, e *ir.Expr) {
	x, y := e.Args[0], e.Args[len(e.Args)-1]
	binary := ir.Binary
	t, zero := fl.typeOf(x.Type, e.Pos), literal(x.Type, 0)
	switch {
	case e.Op == ir.OpNe:
		fl.assign(dst, not(binary(ir.OpEq, x, y)))
	case e.Op == ir.OpEq && t == boolType:
		fl.choose(dst, x, y, not(y))
	case e.Op == ir.OpMin:
		fl.choose(dst, binary(ir.OpLt, y, x), y, x)
	case e.Op == ir.OpMax:
		fl.choose(dst, binary(ir.OpGt, y, x), y, x)
	case t == charType:
		fl.lacks("arithmetic on u32, which stands for its characters: `%s`", fl.at.Stmt)
	case e.Op == ir.OpNeg && t == floatType: // 0.0 - 0.0 has the wrong sign
		fl.assign(dst, binary(ir.OpMul, x, literal(t, math.Float64bits(-1))))
	case e.Op == ir.OpNeg:
		fl.assign(dst, binary(ir.OpSub, zero, x))
	case e.Op == ir.OpAbs:
		fl.choose(dst, binary(ir.OpLe, x, zero), binary(ir.OpSub, zero, x), x)
	case e.Op == ir.OpSub && y.Op == ir.OpConst: // of a pointer, as is the next
		fl.assign(dst, binary(ir.OpAdd, x, literal(intType, -y.Bits)))
	case e.Op == ir.OpSub:
		fl.assign(dst, binary(ir.OpAdd, x, binary(ir.OpSub, literal(intType, 0), y)))
	case e.Op == ir.OpRem:
		fl.assign(dst, binary(ir.OpSub, x, binary(ir.OpMul, binary(ir.OpDiv, x, y), y)))
	case e.Op == ir.OpFloorDiv:
		q := fl.operand(binary(ir.OpDiv, x, y))
		signsDiffer := binary(ir.OpNe, binary(ir.OpLt, x, zero), binary(ir.OpLt, y, zero))
		fl.choose(dst, binary(ir.OpAnd, signsDiffer, binary(ir.OpNe, binary(ir.OpMul, q, y), x)), binary(ir.OpSub, q, literal(t, 1)), q)
	case e.Op == ir.OpConvert:
		fl.convert(dst, x, fl.typeOf(e.Type, e.Pos))
	default:
		fl.lacks("`%s`", e.Op)
	}
}

func (fl *flattener) convert(dst, x *ir.Expr, to *ir.Type) {
	switch fl.typeOf(x.Type, x.Pos) {
	case to:
		fl.assign(dst, x)
	case boolType:
		fl.choose(dst, x, literal(to, 1), literal(to, 0))
	default:
		fl.lacks("a conversion from %s to %s", x.Type, dst.Type)
	}
}

// choose computes one of two values into dst.
func (fl *flattener) choose(dst, cond, yes, no *ir.Expr) {
	then, otherwise, done := fl.b.NewLabel(""), fl.b.NewLabel(""), fl.b.NewLabel("")
	fl.branch(cond, then, otherwise)
	fl.b.Place(then)
	fl.assign(dst, yes)
	fl.b.Goto(done)
	fl.b.Place(otherwise)
	fl.assign(dst, no)
	fl.b.Place(done)
}

// branch jumps by a condition. A negation costs nothing, and && and || cost a `br` only where the left side does not
// decide.
func (fl *flattener) branch(cond *ir.Expr, then, otherwise ir.Label) {
	switch {
	case cond.Type != boolType:
		fl.branch(ir.Binary(ir.OpEq, cond, literal(cond.Type, 0)), otherwise, then)
	case cond.Op == ir.OpNot:
		fl.branch(cond.Args[0], otherwise, then)
	case cond.Op == ir.OpNe:
		fl.branch(ir.Binary(ir.OpEq, cond.Args[0], cond.Args[1]), otherwise, then)
	case cond.Op == ir.OpAnd || cond.Op == ir.OpOr:
		undecided := fl.b.NewLabel("")
		if cond.Op == ir.OpAnd {
			fl.branch(cond.Args[0], undecided, otherwise)
		} else {
			fl.branch(cond.Args[0], then, undecided)
		}
		fl.b.Place(undecided)
		fl.branch(cond.Args[1], then, otherwise)
	default:
		fl.b.IfGoto(fl.operand(cond), then, otherwise)
	}
}
