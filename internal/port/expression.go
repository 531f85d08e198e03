package port

import (
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// An expression of the GNU assembler. Its operators bind unlike C's: * / % << >>, then | & ^, then + -.
type expression struct {
	whole, rest string
	symbol      func(name string) *ir.Expr
	depth       int
}

var operatorLevels = [][]ir.Op{
	{ir.OpAdd, ir.OpSub}, {ir.OpBitOr, ir.OpBitAnd, ir.OpBitXor}, {ir.OpMul, ir.OpDiv, ir.OpShl, ir.OpShr},
}

func evaluate(text string, symbol func(name string) *ir.Expr) *ir.Expr {
	x := &expression{whole: text, rest: text, symbol: symbol}
	value := x.level(0)
	if strings.TrimSpace(x.rest) != "" {
		x.fail()
	}
	return value
}

func (x *expression) fail() { refuse("the expression `%.40s` is not covered", x.whole) }

func (x *expression) take(text string) (taken bool) {
	x.rest, taken = strings.CutPrefix(strings.TrimSpace(x.rest), text)
	return taken
}

func (x *expression) level(level int) *ir.Expr {
	if level == len(operatorLevels) {
		return x.operand()
	}
	left := x.level(level + 1)
	for more := true; more; {
		more = false
		for _, op := range operatorLevels[level] {
			if !x.take(csyntax.Symbol(op)) {
				continue
			}
			right := x.level(level + 1)
			// The assembler divides signed numbers, and ours are not.
			if op == ir.OpDiv && (left.Op != ir.OpConst || right.Op != ir.OpConst || left.Int() < 0 || right.Int() <= 0) {
				x.fail()
			}
			left = fold(op, left, right)
			more = true
		}
	}
	return left
}

func (x *expression) operand() *ir.Expr {
	x.depth++
	if x.depth > ir.MaxNesting {
		x.fail()
	}
	switch {
	case x.take("-"):
		return fold(ir.OpSub, literal(0), x.operand())
	case x.take("~"):
		return fold(ir.OpBitXor, x.operand(), literal(-1))
	case x.take("+"):
		return x.operand()
	case x.take("("):
		inner := x.level(0)
		if !x.take(")") {
			x.fail()
		}
		return inner
	case len(x.rest) > 1 && x.rest[0] == '\'' && x.rest[1] != '\\':
		value := literal(int64(x.rest[1]))
		x.rest = strings.TrimPrefix(x.rest[2:], "'")
		return value
	}
	length := len(x.rest) - len(strings.TrimLeftFunc(x.rest, isSymbolRune))
	if strings.HasPrefix(x.rest, "%<") {
		length = strings.IndexByte(x.rest, '>') + 1
	}
	name := x.rest[:length]
	x.rest = x.rest[length:]
	if name == "" {
		x.fail()
	}
	if value, err := strconv.ParseUint(name, 0, 64); err == nil {
		return literal(int64(value))
	}
	return x.symbol(name)
}

// expression reads a constant, or an address made of symbols and memory operands.
func (l *lifter) expression(text string) *ir.Expr {
	return evaluate(text, func(name string) *ir.Expr {
		if !strings.HasPrefix(name, "%<") {
			return l.unit.symbol(l, name)
		}
		op := l.reference(name)
		if op.kind != bare && op.kind != memory {
			refuse("an operand in `%s` is neither a constant nor in memory", text)
		}
		return op.value
	})
}

func literal(value int64) *ir.Expr { return &ir.Expr{Op: ir.OpConst, Type: word, Bits: uint64(value)} }

func isLiteral(e *ir.Expr, value int64) bool { return e.Op == ir.OpConst && e.Int() == value }

// fold returns x op y, worked out if both are literals.
func fold(op ir.Op, x, y *ir.Expr) *ir.Expr {
	e := ir.Binary(op, x, y)
	if x.Op == ir.OpConst && y.Op == ir.OpConst {
		if value, ok := interp.Fold(e); ok {
			return value
		}
		refuse("`%s` has no value", e)
	}
	return e
}

func plus(x, y *ir.Expr) *ir.Expr {
	switch {
	case isLiteral(x, 0):
		return y
	case isLiteral(y, 0):
		return x
	}
	return fold(ir.OpAdd, x, y)
}
