package csyntax

// A Precedence says how tightly the outermost operator of an expression binds.
type Precedence uint8

// The levels of C99 6.5, loosest first.
const (
	PrecComma Precedence = iota
	PrecAssign
	PrecChoice
	PrecOr
	PrecAnd
	PrecBitOr
	PrecBitXor
	PrecBitAnd
	PrecEquality
	PrecRelation
	PrecShift
	PrecSum
	PrecProduct
	PrecUnary
	PrecPostfix
)

// PrecedenceOf returns the level of a binary operator.
func PrecedenceOf(op string) Precedence {
	switch op {
	case ",":
		return PrecComma
	case "||":
		return PrecOr
	case "&&":
		return PrecAnd
	case "|":
		return PrecBitOr
	case "^":
		return PrecBitXor
	case "&":
		return PrecBitAnd
	case "==", "!=":
		return PrecEquality
	case "<<", ">>":
		return PrecShift
	case "+", "-":
		return PrecSum
	case "*", "/", "%":
		return PrecProduct
	}
	return PrecRelation
}
