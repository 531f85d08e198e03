package csyntax

import "transcheck/ir"

// Print returns e as C. It writes e's own operator and asks operand for each operand, so a writer handles the
// expressions that it treats specially and passes the rest back to Print. The writer must handle those that need a
// name: a variable, a call, the address of a function, and a conversion to a pointer.
func Print(e *ir.Expr, operand func(*ir.Expr) Expr) Expr {
	switch e.Op {
	case ir.OpConst:
		return Literal(e)
	case ir.OpIndex:
		return Subscripted(operand(e.Args[0]), NumberOf(e.Type), Each(e.Args[1:], operand)...)
	case ir.OpMember:
		return Member(e, e.Field.Name, operand)
	case ir.OpDeref:
		return Expr{"*" + operand(e.Args[0]).Within(PrecUnary), NumberOf(e.Type), PrecUnary}
	case ir.OpAddr:
		return address(e.Args[0], operand)
	case ir.OpWithin: // C's own operator is undefined outside the range
		return operand(e.Args[0])
	}
	return Operation(e, Each(e.Args, operand)...)
}

// Each prints each of a list of operands.
func Each[T any](list []T, operand func(T) Expr) []Expr {
	printed := make([]Expr, len(list))
	for i, e := range list {
		printed[i] = operand(e)
	}
	return printed
}

// bitSymbols holds the operators of C that a graph writes as functions.
var bitSymbols = map[ir.Op]string{ir.OpBitAnd: "&", ir.OpBitOr: "|", ir.OpBitXor: "^", ir.OpShl: "<<", ir.OpShr: ">>"}

// Symbol returns how C writes a binary operator, or "".
func Symbol(op ir.Op) string {
	if op.IsBinary() {
		return op.String()
	}
	return bitSymbols[op]
}

// mathFunctions holds the operators that are functions of <math.h> on doubles.
var mathFunctions = map[ir.Op]string{
	ir.OpAbs: "fabs", ir.OpSqrt: "sqrt", ir.OpExp: "exp", ir.OpLog: "log", ir.OpPow: "pow",
	ir.OpSin: "sin", ir.OpCos: "cos", ir.OpTan: "tan", ir.OpFloor: "floor", ir.OpCeil: "ceil",
}

// Library returns the function of <math.h> that e's operator is, or "".
func Library(e *ir.Expr) string {
	switch name := mathFunctions[e.Op]; {
	case name == "" || !e.Type.IsFloat():
		return ""
	case e.Type.Kind == ir.F32:
		return name + "f"
	default:
		return name
	}
}

// Repeats reports whether [Operation] writes an operand of e more than once.
func Repeats(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpMin, ir.OpMax, ir.OpFloorDiv:
		return true
	case ir.OpAbs:
		return e.Type.IsInteger()
	}
	return (e.Op == ir.OpDiv || e.Op == ir.OpRem) && e.Type.Kind == ir.I64
}

// Operation returns e's operator applied to operands that have the right values, in whatever C types.
func Operation(e *ir.Expr, args ...Expr) Expr {
	x, y := args[0], args[len(args)-1]
	switch {
	case e.Op == ir.OpConvert:
		return conversion(e, x)
	case e.Op == ir.OpNot:
		return Prefix("!", x)
	case e.Op.IsBoolean():
		return Binary(x, e.Op.String(), y)
	case e.Op == ir.OpWithin:
		return x
	case e.Args[0].Type.Kind == ir.Pointer: // a pointer moved, or the distance of two
		made := Binary(x, e.Op.String(), y)
		made.Number = NumberOf(e.Type)
		return made
	case e.Op == ir.OpMin:
		return Choice(Binary(y, "<", x), y, x)
	case e.Op == ir.OpMax:
		return Choice(Binary(y, ">", x), y, x)
	case Library(e) != "":
		return Call(Library(e), NumberOf(e.Type), args...)
	case e.Type.Wraps():
		return wrapping(e, x, y)
	}
	return plain(e.Op, x, y)
}

func conversion(e *ir.Expr, x Expr) Expr {
	switch from := e.Args[0].Type; {
	case e.Type.Kind == ir.Bool:
		return Binary(x, "!=", Integer(0))
	case e.Type.Kind != ir.Int:
		return x.To(NumberOf(e.Type))
	case from.IsFloat():
		return x.To(NumberOf(e.Type))
	case x.Number.Promoted().IsUnsigned():
		return x.To(Long)
	}
	return x
}

func plain(op ir.Op, x, y Expr) Expr {
	switch op {
	case ir.OpNeg:
		return Prefix("-", x)
	case ir.OpAbs:
		return Choice(Binary(x, "<", Integer(0)), Prefix("-", x), x)
	case ir.OpShl: // to shift a negative number left is undefined
		return Binary(x.To(ULong), "<<", y).To(Long)
	case ir.OpFloorDiv:
		rest := Binary(x, "%", y)
		inexact := Binary(rest, "<", Integer(0))
		if y.Precedence != PrecPostfix || y.Text[0] < '1' || y.Text[0] > '9' {
			inexact = Choice(Binary(y, "<", Integer(0)), Binary(rest, ">", Integer(0)), inexact)
		}
		return Binary(Binary(x, "/", y), "-", inexact)
	}
	return Binary(x, Symbol(op), y)
}

// wrapping computes in a type in which nothing is undefined, and converts back.
func wrapping(e *ir.Expr, x, y Expr) Expr {
	result, wide := NumberOf(e.Type), UInt
	if result.Size() == 8 || e.Op.IsShift() && !isBelow32(e.Args[1]) {
		wide = ULong
	}
	divides := e.Op == ir.OpDiv || e.Op == ir.OpRem || e.Op == ir.OpFloorDiv
	switch {
	case e.Op == ir.OpAbs && result.IsUnsigned():
		return x
	case e.Op == ir.OpAbs:
		return Choice(Binary(x, "<", Integer(0)), Prefix("-", x.To(wide)).To(result), x)
	case e.Op == ir.OpNeg:
		return Prefix("-", x.To(wide)).To(result)
	case e.Op == ir.OpFloorDiv && result.IsUnsigned():
		return Binary(x.To(wide), "/", y).To(result)
	case result.IsUnsigned() || !divides && e.Op != ir.OpShr:
		return Binary(x.To(wide), Symbol(e.Op), y).To(result)
	case !divides || result != Long:
		return plain(e.Op, x.To(Long), y).To(result)
	case e.Op == ir.OpRem:
		return Choice(Binary(y, "==", Integer(-1)), Integer(0), plain(e.Op, x.To(result), y))
	}
	return Choice(Binary(y, "==", Integer(-1)), Prefix("-", x.To(wide)).To(result), plain(e.Op, x.To(result), y))
}

// isBelow32 reports whether a shift count is less than 32.
func isBelow32(count *ir.Expr) bool {
	for count.Op == ir.OpConvert && count.Args[0].Type.IsInteger() {
		count = count.Args[0]
	}
	if count.Op == ir.OpWithin && count.Args[1].Int() >= 0 {
		count = count.Args[2]
	}
	return count.Op == ir.OpConst && count.Bits < 32
}

// Step returns `x++`, `x -= 2` or the like, if s adds a constant to the int that is called name.
func Step(name string, s ir.Stmt) (string, bool) {
	e := s.Src
	if s.Kind != ir.Assign || e.Op != ir.OpAdd && e.Op != ir.OpSub || e.Args[0] != s.Dst || e.Args[1].Op != ir.OpConst ||
		e.Type.Kind != ir.Int {
		return "", false
	}
	if op := e.Op.String(); e.Args[1].Int() == 1 {
		return name + op + op, true
	}
	return name + " " + e.Op.String() + "= " + Literal(e.Args[1]).Text, true
}

// Strict returns `x <= y - 1` as `x < y`, and `x >= y + 1` as `x > y`, which is how C is written and does not
// overflow. It returns any other condition as it is.
func Strict(c *ir.Expr) *ir.Expr {
	if c.Op != ir.OpLe && c.Op != ir.OpGe || c.Args[0].Type.Kind != ir.Int {
		return c
	}
	op, slack := ir.OpLt, ir.OpSub
	if c.Op == ir.OpGe {
		op, slack = ir.OpGt, ir.OpAdd
	}
	if bound := loosened(c.Args[1], slack); bound != nil {
		return ir.Binary(op, c.Args[0], bound)
	}
	return c
}

// loosened takes 1 off the positive constant that e adds or subtracts, if it ends in one.
func loosened(e *ir.Expr, slack ir.Op) *ir.Expr {
	switch {
	case e.Op != slack || e.Args[1].Op != ir.OpConst || e.Args[1].Int() < 1:
		return nil
	case e.Args[1].Int() == 1:
		return e.Args[0]
	}
	return ir.Binary(slack, e.Args[0], ir.IntConst(e.Args[1].Int()-1))
}
