package cpp

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"transcheck/ir"
)

// A value is an intmax_t or a uintmax_t.
type value struct {
	bits     uint64
	unsigned bool
}

func truth(holds bool) value {
	if holds {
		return value{bits: 1}
	}
	return value{}
}

// An evaluator computes the expression of an #if, by precedence climbing.
type evaluator struct {
	at     Place
	tokens []Token
	depth  int
}

func (p *preprocessor) evaluate(at Place, line []Token) bool {
	e := evaluator{at: at}
	p.within(line, func() {
		for t := p.expanded(); t.Kind != end; t = p.expanded() {
			if t.Text == "defined" {
				t = p.defined(at)
			}
			e.tokens = append(e.tokens, t)
		}
	})
	result := e.binary(1, true)
	if len(e.tokens) > 0 {
		panic(at.Errorf("unexpected `%s` in this condition", e.tokens[0].Text))
	}
	return result.bits != 0
}

// defined reads the operand of `defined`, and returns 1 or 0.
func (p *preprocessor) defined(at Place) Token {
	name, _ := p.next()
	closed := true
	if name.Text == "(" {
		name, _ = p.next()
		closing, _ := p.next()
		closed = closing.Text == ")"
	}
	if name.Kind != Name || !closed {
		panic(at.Errorf("`defined` needs the name of a macro"))
	}
	return Token{Kind: Number, Text: strconv.FormatUint(truth(p.isDefined(name)).bits, 10)}
}

var precedences = map[string]int{
	",": 1, "?": 2, "||": 3, "&&": 4, "|": 5, "^": 6, "&": 7, "==": 8, "!=": 8, "<": 9, ">": 9, "<=": 9, ">=": 9,
	"<<": 10, ">>": 10, "+": 11, "-": 11, "*": 12, "/": 12, "%": 12,
}

func (e *evaluator) take() Token {
	if len(e.tokens) == 0 {
		panic(e.at.Errorf("this condition is cut short"))
	}
	t := e.tokens[0]
	e.tokens = e.tokens[1:]
	return t
}

func (e *evaluator) expect(text string) {
	if t := e.take(); t.Text != text {
		panic(e.at.Errorf("expected `%s` in this condition, not `%s`", text, t.Text))
	}
}

// binary reads operators of at least some precedence. An operand that is not live may divide by zero.
func (e *evaluator) binary(least int, live bool) value {
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > ir.MaxNesting {
		panic(e.at.Errorf("nested more than %d deep", ir.MaxNesting))
	}
	left := e.unary(live)
	for len(e.tokens) > 0 && precedences[e.tokens[0].Text] >= least {
		op := e.take().Text
		holds := left.bits != 0
		if op != "?" {
			decided := op == "&&" && !holds || op == "||" && holds
			left = e.apply(op, left, e.binary(precedences[op]+1, live && !decided), live)
			continue
		}
		then := e.binary(1, live && holds)
		e.expect(":")
		left = e.binary(precedences[op], live && !holds)
		if holds {
			left.bits = then.bits
		}
		left.unsigned = left.unsigned || then.unsigned
	}
	return left
}

func (e *evaluator) unary(live bool) value {
	const operand = 13 // binds tighter than any binary operator
	switch t := e.take(); {
	case t.Kind == Name:
		return value{}
	case t.Kind == Number:
		return e.number(t.Text)
	case t.Kind == Character:
		return e.character(t.Text)
	case t.Text == "(":
		inside := e.binary(1, live)
		e.expect(")")
		return inside
	case t.Text == "+" || t.Text == "-":
		return e.apply(t.Text, value{}, e.binary(operand, live), live)
	case t.Text == "~":
		return e.apply("^", value{bits: math.MaxUint64}, e.binary(operand, live), live)
	case t.Text == "!":
		return truth(e.binary(operand, live).bits == 0)
	default:
		panic(e.at.Errorf("unexpected `%s` in this condition", t.Text))
	}
}

func (e *evaluator) number(text string) value {
	digits := strings.TrimRight(text, "uUlL")
	bits, err := strconv.ParseUint(digits, 0, 64)
	if err != nil || strings.ContainsAny(digits, "_oO") {
		panic(e.at.Errorf("`%s` is not an integer", text))
	}
	return value{bits, bits > math.MaxInt64 || strings.ContainsAny(text, "uU")}
}

// character reads a constant of one character.
func (e *evaluator) character(text string) value {
	prefix, inside, _ := strings.Cut(text[:len(text)-1], "'")
	var code int64
	var rest string
	var err error
	switch {
	case strings.HasPrefix(inside, `\x`):
		code, err = strconv.ParseInt(inside[2:], 16, 32)
	case len(inside) > 1 && inside[0] == '\\' && isDigit(inside[1]) && len(inside) <= 4:
		code, err = strconv.ParseInt(inside[1:], 8, 32)
	default:
		var r rune
		r, _, rest, err = strconv.UnquoteChar(inside, '\'')
		code = int64(r)
		if prefix == "" && r > math.MaxInt8 { // it takes several bytes
			rest = inside
		}
	}
	if err != nil || rest != "" {
		panic(e.at.Errorf("cannot find the value of %s in a condition", text))
	}
	if prefix == "" {
		code = int64(int8(code))
	}
	return value{uint64(code), prefix != "" && prefix != "L"}
}

func (e *evaluator) apply(op string, a, b value, live bool) value {
	result := value{unsigned: a.unsigned || b.unsigned}
	switch op {
	case ",":
		return b
	case "<<", ">>":
		return shift(a, b, op == "<<")
	case "/", "%":
		if b.bits != 0 {
			result.bits = divide(op, a.bits, b.bits, result.unsigned)
		} else if live {
			panic(e.at.Errorf("this condition divides by zero"))
		}
	case "|":
		result.bits = a.bits | b.bits
	case "^":
		result.bits = a.bits ^ b.bits
	case "&":
		result.bits = a.bits & b.bits
	case "+":
		result.bits = a.bits + b.bits
	case "-":
		result.bits = a.bits - b.bits
	case "*":
		result.bits = a.bits * b.bits
	default:
		return truth(compare(op, a, b))
	}
	return result
}

func compare(op string, a, b value) bool {
	order := cmp.Compare(int64(a.bits), int64(b.bits))
	if a.unsigned || b.unsigned {
		order = cmp.Compare(a.bits, b.bits)
	}
	switch op {
	case "||":
		return a.bits != 0 || b.bits != 0
	case "&&":
		return a.bits != 0 && b.bits != 0
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case ">":
		return order > 0
	case "<=":
		return order <= 0
	}
	return order >= 0
}

func divide(op string, a, b uint64, unsigned bool) uint64 {
	quotient := uint64(int64(a) / int64(b))
	if unsigned {
		quotient = a / b
	}
	if op == "%" {
		return a - quotient*b
	}
	return quotient
}

// shift goes the other way for a negative count, as gcc does.
func shift(a, count value, left bool) value {
	if !count.unsigned && int64(count.bits) < 0 {
		count.bits = -count.bits
		left = !left
	}
	switch {
	case left:
		a.bits <<= count.bits
	case a.unsigned:
		a.bits >>= count.bits
	default:
		a.bits = uint64(int64(a.bits) >> count.bits)
	}
	return a
}
