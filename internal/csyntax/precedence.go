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

var binaryLevels = map[string]Precedence{
	",": PrecComma, "||": PrecOr, "&&": PrecAnd, "|": PrecBitOr, "^": PrecBitXor, "&": PrecBitAnd,
	"==": PrecEquality, "!=": PrecEquality, "<": PrecRelation, "<=": PrecRelation, ">": PrecRelation, ">=": PrecRelation,
	"<<": PrecShift, ">>": PrecShift, "+": PrecSum, "-": PrecSum, "*": PrecProduct, "/": PrecProduct, "%": PrecProduct,
}

// PrecedenceOf returns the level of a binary operator.
func PrecedenceOf(op string) Precedence { return binaryLevels[op] }
