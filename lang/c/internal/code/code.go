// Package code builds the text of C expressions, with the parentheses and casts that they need.
//
// [Operation] writes one operator of a program on operands that are already C: the sum of two i8 becomes
// `(signed char)((unsigned)a + b)`. In which type an `int` is computed is left to the caller.
package code

import (
	"math"
	"strconv"
	"strings"

	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// An Expr is the text of a C expression.
type Expr struct {
	Text       string
	Number     tree.Number // its type; none for a pointer or an array
	Precedence tree.Precedence
}

// Primary returns text that never needs parentheses.
func Primary(text string, n tree.Number) Expr { return Expr{text, n, tree.PrecPostfix} }

// Within returns e's text for a place where nothing looser than least may stand.
func (e Expr) Within(least tree.Precedence) string {
	if e.Precedence < least {
		return "(" + e.Text + ")"
	}
	return e.Text
}

// To returns e cast to a type, unless it has that type.
func (e Expr) To(n tree.Number) Expr {
	if e.Number == n {
		return e
	}
	return Expr{"(" + n.String() + ")" + e.Within(tree.PrecUnary), n, tree.PrecUnary}
}

// Prefix returns a unary operator applied to e.
func Prefix(op string, e Expr) Expr {
	text := e.Within(tree.PrecUnary)
	if op != "!" && text[0] == op[0] {
		text = "(" + text + ")"
	}
	return Expr{op + text, e.Number.Promoted(), tree.PrecUnary}
}

// Binary returns x op y, with the parentheses that C needs and those that gcc asks for.
func Binary(x Expr, op string, y Expr) Expr {
	level, number := tree.PrecedenceOf(op), tree.Common(x.Number, y.Number)
	left, right := level, level+1
	switch level {
	case tree.PrecOr:
		left, right = chained(x, level, tree.PrecBitOr), tree.PrecBitOr
		number = tree.Int
	case tree.PrecAnd:
		number = tree.Int
	case tree.PrecEquality, tree.PrecRelation:
		left, right, number = tree.PrecShift, tree.PrecShift, tree.Int
	case tree.PrecBitOr, tree.PrecBitXor, tree.PrecBitAnd:
		left, right = chained(x, level, tree.PrecProduct), tree.PrecProduct
	case tree.PrecShift:
		left, right, number = tree.PrecProduct, tree.PrecProduct, x.Number.Promoted()
	}
	return Expr{x.Within(left) + " " + op + " " + y.Within(right), number, level}
}

// chained returns least, unless x is an operator of the same level.
func chained(x Expr, level, least tree.Precedence) tree.Precedence {
	if x.Precedence == level {
		return level
	}
	return least
}

// Choice returns c ? x : y.
func Choice(c, x, y Expr) Expr {
	text := c.Within(tree.PrecOr) + " ? " + x.Within(tree.PrecOr) + " : " + y.Within(tree.PrecOr)
	return Expr{text, tree.Common(x.Number, y.Number), tree.PrecChoice}
}

// Call returns a call whose result has a type.
func Call(name string, result tree.Number, args ...Expr) Expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Within(tree.PrecAssign)
	}
	return Primary(name+"("+strings.Join(texts, ", ")+")", result)
}

// Integer returns a literal of type int, or long if it needs to be.
func Integer(v int64) Expr {
	switch {
	case v == math.MinInt64:
		return Binary(Integer(v+1), "-", Integer(1))
	case v < 0:
		return Prefix("-", Integer(-v))
	case v > math.MaxInt32:
		return Primary(strconv.FormatInt(v, 10), tree.Long)
	}
	return Primary(strconv.FormatInt(v, 10), tree.Int)
}

// Literal returns a constant. One of a type narrower than int is an int.
func Literal(e *ir.Expr) Expr {
	switch t := e.Type; {
	case t.Kind == ir.Pointer:
		return Expr{Text: "(void *)0", Precedence: tree.PrecUnary}
	case t.Kind == ir.U32:
		return Primary(strconv.FormatUint(e.Bits, 10)+"u", tree.UInt)
	case t.Kind == ir.U64:
		return Primary(strconv.FormatUint(e.Bits, 10)+"ul", tree.ULong)
	case t.IsFloat():
		return float(e.Float(), tree.NumberOf(t))
	}
	return Integer(e.Int())
}

func float(v float64, n tree.Number) Expr {
	switch {
	case math.IsNaN(v):
		return Binary(float(0, n), "/", float(0, n))
	case math.IsInf(v, 0):
		return Binary(float(math.Copysign(1, v), n), "/", float(0, n))
	case math.Signbit(v):
		return Prefix("-", float(-v, n))
	case n == tree.Double:
		return Primary(string(ir.AppendFloat(nil, v)), n)
	}
	text := strconv.FormatFloat(v, 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return Primary(text+"f", n)
}
