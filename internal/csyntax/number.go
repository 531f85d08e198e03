package csyntax

import "transcheck/ir"

// A Number is an arithmetic type. `long long` is Long, `char` is signed, and an enumeration is its integer type.
type Number uint8

// The types, in the order of the usual arithmetic conversions. Zero is no arithmetic type.
const (
	Bool Number = iota + 1
	Char
	UChar
	Short
	UShort
	Int
	UInt
	Long
	ULong
	Float
	Double
)

var numbers = [...]struct {
	name string
	kind ir.Kind
	size int64
}{
	Bool: {"_Bool", ir.Bool, 1}, Char: {"signed char", ir.I8, 1}, UChar: {"unsigned char", ir.U8, 1},
	Short: {"short", ir.I16, 2}, UShort: {"unsigned short", ir.U16, 2},
	Int: {"int", ir.Int, 4}, UInt: {"unsigned", ir.U32, 4}, Long: {"long", ir.Int, 8}, ULong: {"unsigned long", ir.U64, 8},
	Float: {"float", ir.F32, 4}, Double: {"double", ir.Float, 8},
}

func (n Number) String() string { return numbers[n].name }

// Size returns the bytes that a value takes.
func (n Number) Size() int64 { return numbers[n].size }

// Type returns the type that models n. Overflow of `int` and `long` is undefined, so they are mathematical.
func (n Number) Type() *ir.Type { return ir.Basic(numbers[n].kind) }

// NumberOf returns the widest C type that t models, or holds the values of t. It is zero unless t is a number.
func NumberOf(t *ir.Type) Number {
	switch {
	case t.Kind == ir.I32 || t == ir.Int32Type:
		return Int
	case t.Kind == ir.I64:
		return Long
	}
	for n := Double; n > 0; n-- {
		if numbers[n].kind == t.Kind {
			return n
		}
	}
	return 0
}

// IsFloat reports whether n is float or double.
func (n Number) IsFloat() bool { return n >= Float }

// IsUnsigned reports whether n is an integer type without negative values.
func (n Number) IsUnsigned() bool { return n == Bool || n.Type().IsUnsigned() }

// Promoted returns n after the integer promotions (C99 6.3.1.1).
func (n Number) Promoted() Number { return max(n, Int) }

// Common returns the type in which an operator works on operands of types a and b (C99 6.3.1.8).
func Common(a, b Number) Number { return max(a, b, Int) }
