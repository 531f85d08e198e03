// Package csyntax is what every reader and writer of C here shares: the scanner, the arithmetic types, the
// precedence of operators, and the expression printer.
//
// [Scan] splits a file as it is written, without preprocessing, so that its text can be edited in place.
//
// [Print] writes an expression of a graph with the parentheses and casts that it needs: the sum of two i8 becomes
// `(signed char)((unsigned)a + b)`. The caller names the variables, and chooses the type in which an `int` is computed.
package csyntax

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"transcheck/ir"
)

// An Expr is the text of a C expression.
type Expr struct {
	Text       string
	Number     Number // its type; none for a pointer or an array
	Precedence Precedence
}

// Primary returns text that never needs parentheses.
func Primary(text string, n Number) Expr { return Expr{text, n, PrecPostfix} }

// Within returns e's text for a place where nothing looser than least may stand.
func (e Expr) Within(least Precedence) string {
	if e.Precedence < least {
		return "(" + e.Text + ")"
	}
	return e.Text
}

// To returns e cast to a type, unless it has that type.
func (e Expr) To(n Number) Expr {
	if e.Number == n {
		return e
	}
	return Expr{"(" + n.String() + ")" + e.Within(PrecUnary), n, PrecUnary}
}

// Untyped returns e as a pointer, an array or a structure, which have no Number.
func (e Expr) Untyped() Expr {
	e.Number = 0
	return e
}

// Prefix returns a unary operator applied to e.
func Prefix(op string, e Expr) Expr {
	text := e.Within(PrecUnary)
	if op != "!" && text[0] == op[0] {
		text = "(" + text + ")"
	}
	return Expr{op + text, e.Number.Promoted(), PrecUnary}
}

// Binary returns x op y, with the parentheses that C needs and those that gcc asks for.
func Binary(x Expr, op string, y Expr) Expr {
	level, number := PrecedenceOf(op), Common(x.Number, y.Number)
	left, right := level, level+1
	switch level {
	case PrecOr:
		left, right = chained(x, level, PrecBitOr), PrecBitOr
		number = Int
	case PrecAnd:
		number = Int
	case PrecEquality, PrecRelation:
		left = PrecShift
		right = PrecShift
		number = Int
	case PrecBitOr, PrecBitXor, PrecBitAnd:
		left, right = chained(x, level, PrecProduct), PrecProduct
	case PrecShift:
		left, right = PrecProduct, PrecProduct
		number = x.Number.Promoted()
	}
	return Expr{x.Within(left) + " " + op + " " + y.Within(right), number, level}
}

// chained returns least, unless x is an operator of the same level.
func chained(x Expr, level, least Precedence) Precedence {
	if x.Precedence == level {
		return level
	}
	return least
}

// Choice returns c ? x : y.
func Choice(c, x, y Expr) Expr {
	text := c.Within(PrecOr) + " ? " + x.Within(PrecOr) + " : " + y.Within(PrecOr)
	return Expr{text, Common(x.Number, y.Number), PrecChoice}
}

// Call returns a call whose result has a type.
func Call(name string, result Number, args ...Expr) Expr {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.Within(PrecAssign)
	}
	return Primary(name+"("+strings.Join(texts, ", ")+")", result)
}

// PrintLine returns the call of printf that prints a number on a line of its own, as `write` does.
func PrintLine(x Expr) Expr {
	formats := [...]string{Int: "%d", UInt: "%u", Long: "%ld", ULong: "%lu", Float: "%.17g", Double: "%.17g"}
	return Call("printf", Int, StringLiteral(formats[x.Number.Promoted()]+"\n"), x)
}

// Integer returns a literal of type int, or long if it needs to be.
func Integer(v int64) Expr {
	switch {
	case v == math.MinInt64:
		return Binary(Integer(v+1), "-", Integer(1))
	case v < 0:
		return Prefix("-", Integer(-v))
	case v > math.MaxInt32:
		return Primary(strconv.FormatInt(v, 10), Long)
	}
	return Primary(strconv.FormatInt(v, 10), Int)
}

// Literal returns a constant. One of a type narrower than int is an int.
func Literal(e *ir.Expr) Expr {
	switch t := e.Type; {
	case t.Kind == ir.Pointer:
		return Expr{Text: "(void *)0", Precedence: PrecUnary}
	case t.Kind == ir.U32:
		return Primary(strconv.FormatUint(e.Bits, 10)+"u", UInt)
	case t.Kind == ir.U64:
		return Primary(strconv.FormatUint(e.Bits, 10)+"ul", ULong)
	case t.IsFloat():
		return float(e.Float(), NumberOf(t))
	}
	return Integer(e.Int())
}

// StringLiteral returns a text in quotes. It holds no trigraph, and no escape runs into the next character.
func StringLiteral(text string) Expr {
	made := []byte{'"'}
	for i, c := range []byte(text) {
		switch short := strings.IndexByte("\n\t\"\\", c); {
		case short >= 0:
			made = append(made, '\\', `nt"\`[short])
		case c < ' ' || c > '~' || c == '?' && i > 0 && text[i-1] == '?':
			made = fmt.Appendf(made, `\%03o`, c)
		default:
			made = append(made, c)
		}
	}
	return Primary(string(made)+`"`, 0)
}

func float(v float64, n Number) Expr {
	switch {
	case math.IsNaN(v):
		return Binary(float(0, n), "/", float(0, n))
	case math.IsInf(v, 0):
		return Binary(float(math.Copysign(1, v), n), "/", float(0, n))
	case math.Signbit(v):
		return Prefix("-", float(-v, n))
	case n == Double:
		return Primary(string(ir.AppendFloat(nil, v)), n)
	}
	text := strconv.FormatFloat(v, 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return Primary(text+"f", n)
}
