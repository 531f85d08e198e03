package tree

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf16"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
)

// This file reads literals, and finds the integer constants that types and cases need (C11 6.6).

func integer(value int64) *Expr {
	return &Expr{Kind: Literal, Type: TypeOf(csyntax.Long), Bits: uint64(value), Constant: true}
}

func text(bytes string) *Expr {
	return &Expr{Kind: String, Op: bytes, Type: &Type{Kind: ArrayType, Elem: charType, Count: int64(len(bytes) + 1)}}
}

// literal returns a number, a character or a string.
func literal(n *cc.PrimaryExpression) *Expr {
	word := n.Token.SrcStr()
	var e *Expr
	switch n.Case {
	case cc.PrimaryExpressionInt:
		e = integerLiteral(strings.ToLower(word))
	case cc.PrimaryExpressionFloat:
		e = floatLiteral(strings.ToLower(word))
	case cc.PrimaryExpressionChar:
		e = characterLiteral(word)
	case cc.PrimaryExpressionLChar:
		if value, ok := n.Value().(cc.Int64Value); ok && word[0] == 'L' {
			e = &Expr{Kind: Literal, Type: TypeOf(csyntax.Int), Bits: uint64(int32(value))}
		}
	case cc.PrimaryExpressionString:
		if value, ok := n.Value().(cc.StringValue); ok {
			e = text(strings.TrimSuffix(string(value), "\x00"))
		}
	}
	if e == nil {
		return &Expr{Kind: Unknown, Type: unknownType, Why: word + " is " + unknownType.Why}
	}
	return e
}

// wideString returns a string that starts with L, u or U, all of which cc has read as L.
func (c *converter) wideString(n *cc.PrimaryExpression) *Expr {
	characters, ok := n.Value().(cc.UTF32StringValue)
	if !ok {
		return literal(n)
	}
	t := &Type{Kind: ArrayType, Elem: TypeOf(csyntax.Int), Count: int64(len(characters))}
	switch prefix := c.file.flat.tokenAt(n.Position().Offset).Text[:1]; prefix {
	case "U":
		t.Elem = TypeOf(csyntax.UInt)
	case "u":
		t.Elem, t.Count = TypeOf(csyntax.UShort), int64(len(utf16.Encode(characters)))
	}
	return &Expr{Kind: Unknown, Type: t, Why: "it is a wide string"}
}

// integerLiteral gives a number the first type that holds it (C11 6.4.4.1). It returns nil if none does.
func integerLiteral(word string) *Expr {
	digits := strings.TrimRight(word, "ul")
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		return nil
	}
	unsigned, long := strings.Contains(word[len(digits):], "u"), strings.Contains(word[len(digits):], "l")
	mayBeUnsigned := unsigned || digits[0] == '0'
	var number csyntax.Number
	switch {
	case !long && !unsigned && value <= math.MaxInt32:
		number = csyntax.Int
	case !long && mayBeUnsigned && value <= math.MaxUint32:
		number = csyntax.UInt
	case !unsigned && value <= math.MaxInt64:
		number = csyntax.Long
	case mayBeUnsigned:
		number = csyntax.ULong
	default:
		return nil
	}
	if strings.Contains(word[len(digits):], "ll") {
		return &Expr{Kind: Literal, Type: longLong(number), Bits: value}
	}
	return &Expr{Kind: Literal, Type: TypeOf(number), Bits: value}
}

// floatLiteral returns a double or a float, or nil for another type.
func floatLiteral(word string) *Expr {
	digits, single := strings.CutSuffix(word, "f")
	number := csyntax.Double
	if single {
		number = csyntax.Float
	}
	value, err := strconv.ParseFloat(digits, 8*int(number.Size()))
	if err != nil && !math.IsInf(value, 0) {
		return nil
	}
	return &Expr{Kind: Literal, Type: TypeOf(number), Bits: math.Float64bits(value)}
}

// narrowLiteral makes e a double or a float, in place, if it is a literal of the type long double, perhaps negated,
// that is at once converted to one of those. That is how gcc's <float.h> writes its limits.
func narrowLiteral(e *Expr, to *Type) {
	literal := e.Bare()
	negated := literal.Kind == Unary && literal.Op == "-"
	if negated {
		literal = literal.Kids[0].Bare()
	}
	if !to.Number.IsFloat() || literal.Kind != Unknown || len(literal.tokens) != 1 {
		return
	}
	const longDoubleBits = 64
	digits, long := strings.CutSuffix(strings.ToLower(literal.tokens[0].word), "l")
	rough, err := strconv.ParseFloat(digits, 64)
	if !long || err != nil || rough == 0 && strings.ContainsAny(digits, "123456789") {
		return
	}
	wide, _, err := big.ParseFloat(digits, 0, longDoubleBits, big.ToNearestEven)
	if err != nil {
		return
	}
	value, _ := wide.Float64()
	if to.Number == csyntax.Float {
		single, _ := wide.Float32()
		value = float64(single)
	}
	if negated {
		value = -value
	}
	e.Kind, e.Type, e.Bits = Literal, TypeOf(to.Number), math.Float64bits(value)
	e.Kids, e.Op, e.Why = nil, "", ""
	e.Constant = true
}

// characterLiteral returns a literal of one byte, which is signed; or nil for one of several.
func characterLiteral(word string) *Expr {
	inner := word[1 : len(word)-1]
	escape, escaped := strings.CutPrefix(inner, `\`)
	var value uint64
	var err error
	switch simple := strings.Index(`abfnrtve\'"?`, escape); {
	case !escaped && len(inner) == 1:
		value = uint64(inner[0])
	case !escaped || escape == "":
		return nil
	case len(escape) == 1 && simple >= 0:
		value = uint64("\a\b\f\n\r\t\v\x1b\\'\"?"[simple])
	case escape[0] == 'x':
		value, err = strconv.ParseUint(escape[1:], 16, 8)
	case len(escape) <= 3:
		value, err = strconv.ParseUint(escape, 8, 8)
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	return &Expr{Kind: Literal, Type: TypeOf(csyntax.Int), Bits: uint64(int8(value))}
}

// IsZero reports whether e is a constant whose bytes are all zero, as a null pointer's are.
func (e *Expr) IsZero() bool {
	for e = e.Bare(); e.Kind == Cast && !e.Constant && e.Type.Kind != RecordType; {
		e = e.Kids[0].Bare()
	}
	if e.Kind == Literal {
		return e.Bits == 0
	}
	value := valueOf(e)
	return value != nil && value.Sign() == 0
}

// constantOf returns the value of an integer constant expression. For one that goes through floating point it
// returns what cc has found for its node, which may be nil.
func constantOf(e *Expr, node cc.ExpressionNode) (int64, bool) {
	if value := valueOf(e); value != nil {
		return int64(new(big.Int).And(value, new(big.Int).SetUint64(math.MaxUint64)).Uint64()), true
	}
	if !e.Constant || node == nil {
		return 0, false
	}
	switch value := node.Value().(type) {
	case cc.Int64Value:
		return int64(value), true
	case cc.UInt64Value:
		return int64(value), true
	}
	return 0, false
}

// valueOf returns the value of an expression made of integer literals, or nil.
func valueOf(e *Expr) *big.Int {
	if !e.Constant || !e.Type.IsInteger() {
		return nil
	}
	if e.Kind == Literal {
		return wrapped(new(big.Int).SetUint64(e.Bits), e.Type.Number)
	}
	x := valueOf(e.Kids[0])
	switch {
	case x == nil:
		return nil
	case e.Kind == Binary:
		x = binaryValue(e, x)
	case e.Kind == Choice && x.Sign() == 0:
		x = valueOf(e.Kids[len(e.Kids)-1])
	case e.Kind == Choice && len(e.Kids) == 3:
		x = valueOf(e.Kids[1])
	case e.Op == "-":
		x.Neg(x)
	case e.Op == "~":
		x.Not(x)
	case e.Op == "!":
		x = truthValue(x.Sign() == 0)
	}
	if x == nil {
		return nil
	}
	return wrapped(x, e.Type.Number)
}

var exactOperators = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "/": (*big.Int).Quo, "%": (*big.Int).Rem,
	"&": (*big.Int).And, "|": (*big.Int).Or, "^": (*big.Int).Xor,
}

// binaryValue returns the result of e before it wraps, given its left operand; or nil.
func binaryValue(e *Expr, x *big.Int) *big.Int {
	if e.Op == "&&" && x.Sign() == 0 || e.Op == "||" && x.Sign() != 0 {
		return truthValue(x.Sign() != 0)
	}
	y := valueOf(e.Kids[1])
	switch {
	case y == nil, (e.Op == "/" || e.Op == "%") && y.Sign() == 0:
		return nil
	case e.Op == "&&" || e.Op == "||":
		return truthValue(y.Sign() != 0)
	case (e.Op == "<<" || e.Op == ">>") && (y.Sign() < 0 || y.Cmp(big.NewInt(8*e.Type.Number.Size())) >= 0):
		return nil
	case e.Op == "<<":
		return x.Lsh(x, uint(y.Uint64()))
	case e.Op == ">>":
		return x.Rsh(x, uint(y.Uint64()))
	}
	common := csyntax.Common(e.Kids[0].Type.Number, e.Kids[1].Type.Number)
	x, y = wrapped(x, common), wrapped(y, common)
	if exact := exactOperators[e.Op]; exact != nil {
		return exact(x, x, y)
	}
	order := x.Cmp(y)
	sign := [...]string{"<", "=", ">"}[cmp.Compare(order, 0)+1]
	return truthValue(e.Op == "!=" && order != 0 || e.Op != "!=" && strings.Contains(e.Op, sign))
}

func truthValue(holds bool) *big.Int {
	if holds {
		return big.NewInt(1)
	}
	return new(big.Int)
}

// wrapped converts x, in place, to an integer type.
func wrapped(x *big.Int, to csyntax.Number) *big.Int {
	if to == csyntax.Bool {
		return truthValue(x.Sign() != 0)
	}
	bits := int(8 * to.Size())
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	x.Mod(x, modulus)
	if !to.IsUnsigned() && x.Bit(bits-1) == 1 {
		x.Sub(x, modulus)
	}
	return x
}

// foldOffset makes a Literal of `(size_t)&((T *)0)->member`, which is how offsetof is written.
func (c *converter) foldOffset(e *Expr) {
	if e.Kind != Cast || !e.Type.IsInteger() || e.Type.Number.Size() < 4 {
		return
	}
	address := e.Kids[0].Bare()
	if address.Kind != Unary || address.Op != "&" {
		return
	}
	if offset, ok := offsetFromNull(address.Kids[0].Bare()); ok && offset == int64(int32(offset)) {
		e.Kind, e.Kids = Literal, nil
		e.Bits, e.Constant = uint64(offset), true
		e.Symbol = e.Words()
	}
}

// noteOffset leaves an address such as `&((T *)0)->member` or `(T *)0 + 1` without a model, so that it is no fault where
// foldOffset cannot fold it.
func noteOffset(e *Expr) {
	var from *Expr
	switch {
	case e.Kind == Unary && e.Op == "&":
		from = e.Kids[0].Bare()
	case e.Kind == Select && e.Type.Kind == ArrayType, e.Kind == Binary && e.Op == "+":
		from = e
	default:
		return
	}
	for from.Holder() != nil {
		from = from.Holder().Bare()
	}
	isOffset := from.Kind == Select || from.Kind == Index || from.Kind == Binary
	if isOffset && from.Kids[0].Type.Kind == PointerType && from.Kids[0].IsZero() {
		e.Why = "it finds an offset from a null pointer"
	}
}

func offsetFromNull(place *Expr) (offset int64, ok bool) {
	switch {
	case place.Kind == Select && !place.Member.Record.sizeUnsure:
		offset = place.Member.Offset
	case place.Kind == Index && place.Why == "":
		size, sized := place.Type.Size()
		subscript, known := constantOf(place.Kids[1], nil)
		if !sized || !known {
			return 0, false
		}
		offset = size * subscript
	default:
		return 0, false
	}
	if place.Holder() == nil {
		return offset, place.Kids[0].IsZero()
	}
	outer, ok := offsetFromNull(place.Holder())
	return outer + offset, ok
}
