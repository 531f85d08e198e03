package port

import (
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A line is a label, an instruction or a directive, in the syntax of the GNU assembler.
type line struct {
	number   int
	label    string
	prefix   string // lock or rep
	mnemonic string
	operands []string
}

// parseAssembly splits text into lines. A prefix joins the instruction after it.
func parseAssembly(text string) (code []line) {
	prefix := ""
	eachStatement(text, func(number int, statement string) {
		for {
			name := statement[:len(statement)-len(strings.TrimLeftFunc(statement, isSymbolRune))]
			rest := strings.TrimSpace(statement[len(name):])
			switch lower := strings.ToLower(name); {
			case statement == "":
				return
			case name != "" && strings.HasPrefix(rest, ":"):
				code = append(code, line{number: number, label: name})
				statement = strings.TrimSpace(rest[1:])
			case lower == "lock":
				prefix, statement = lower, rest
			case lower == "rep" || lower == "repz" || lower == "repe":
				prefix, statement = "rep", rest
			case strings.HasPrefix(rest, "="):
				statement = ".set " + name + "," + rest[1:]
			default:
				mnemonic, operands, _ := strings.Cut(strings.ReplaceAll(statement, "\t", " "), " ")
				if strings.Contains(statement, `"`) {
					operands = statement[len(mnemonic):]
				}
				code = append(code, line{number, "", prefix, strings.ToLower(mnemonic), splitOperands(operands)})
				prefix = ""
				return
			}
		}
	})
	if prefix != "" {
		code = append(code, line{mnemonic: prefix})
	}
	return code
}

// decodeBytes names an instruction that code for old assemblers gives by number.
func decodeBytes(ln line) line {
	var code []byte
	for _, text := range ln.operands {
		value, err := strconv.ParseUint(text, 0, 8)
		if err != nil || ln.mnemonic != ".byte" {
			return ln
		}
		code = append(code, byte(value))
	}
	if name := spelledInBytes[string(code)]; name != "" {
		ln.mnemonic, ln.operands = name, nil
	}
	return ln
}

var spelledInBytes = map[string]string{
	"\xf3\x90": "pause", "\xf3\xc3": "ret", "\xf3\x0f\x1e\xfa": "endbr64",
	"\x0f\x31": "rdtsc", "\x0f\xa2": "cpuid", "\x0f\x01\xd0": "xgetbv",
}

func isSymbolRune(r rune) bool { return r == '.' || r < 0x80 && csyntax.IsWordByte(byte(r)) }

// eachStatement visits the parts of text between line ends and semicolons, without comments.
func eachStatement(text string, visit func(number int, statement string)) {
	var b strings.Builder
	src, number := []byte(text+"\n"), 1
	for at := 0; at < len(src); {
		end, c := at+1, src[at]
		switch {
		case c == '\n' || c == ';':
			visit(number, strings.TrimSpace(b.String()))
			b.Reset()
		case c == '#' || strings.HasPrefix(text[at:], "//"):
			end = at + slices.Index(src[at:], '\n')
			if isPreprocessorLine(text[at+1 : end]) {
				b.WriteString(text[at:end])
			}
		case strings.HasPrefix(text[at:], ir.ByteOrderMark):
			end = at + len(ir.ByteOrderMark)
		case strings.HasPrefix(text[at:], "/*"):
			end = csyntax.TokenAt(src[:len(text)], at).End
		case c == '"':
			end = csyntax.TokenAt(src[:len(text)], at).End
			b.Write(src[at:end])
		default:
			b.WriteByte(c)
		}
		number, at = number+strings.Count(string(src[at:end]), "\n"), end
	}
}

func isPreprocessorLine(rest string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(rest, "\t", " "), " ")
	return slices.Contains([]string{"include", "define", "if", "ifdef", "ifndef"}, first)
}

func splitOperands(text string) (operands []string) {
	src := []byte(text)
	start, depth := 0, 0
	for at := 0; at < len(text); at++ {
		if text[at] == '"' {
			at = csyntax.TokenAt(src, at).End - 1
		} else if depth += nesting(text[at : at+1]); depth == 0 && text[at] == ',' {
			operands, start = append(operands, strings.TrimSpace(text[start:at])), at+1
		}
	}
	if last := strings.TrimSpace(text[start:]); last != "" || operands != nil {
		operands = append(operands, last)
	}
	return operands
}

type operandKind int

const (
	register operandKind = iota + 1
	vectorRegister
	immediate
	bare // a constant without its $, as in a displacement
	memory
	label
)

type operand struct {
	kind   operandKind
	value  *ir.Expr // the register's variable, the constant or the address
	width  *ir.Expr // in bytes, of a register
	isHigh bool     // it is the second byte of its register
	name   string   // of a label
	isC    bool     // the label is the C function's
}

type registerPart struct {
	name   string
	width  int64
	isHigh bool
}

// registerNamed returns the part of a register that a name such as eax, r8d or xmm3 stands for.
func registerNamed(name string) (registerPart, bool) {
	for _, core := range []string{"ax", "bx", "cx", "dx", "si", "di", "bp", "sp"} {
		low := strings.TrimSuffix(core, "x")
		if at := slices.Index([]string{low + "l", core, "e" + core, "r" + core}, name); at >= 0 {
			return registerPart{name: "r" + core, width: 1 << at}, true
		}
		if name == low+"h" && low != core {
			return registerPart{"r" + core, 1, true}, true
		}
	}
	whole := strings.TrimRight(name, "bwd")
	if n, err := strconv.Atoi(strings.TrimPrefix(whole, "r")); err == nil && whole == "r"+strconv.Itoa(n) && 8 <= n && n <= 15 {
		at := slices.Index([]string{"b", "w", "d", ""}, name[len(whole):])
		return registerPart{name: whole, width: 1 << max(at, 0)}, at >= 0
	}
	n, err := strconv.Atoi(strings.TrimPrefix(name, "xmm"))
	return registerPart{name: name, width: 16}, err == nil && name == "xmm"+strconv.Itoa(n) && 0 <= n && n <= 15
}

// operand reads one of an instruction that is not a jump.
func (l *lifter) operand(text string) operand {
	switch {
	case text == "":
		refuse("an operand is missing")
	case text[0] == '$':
		return operand{kind: immediate, value: l.expression(text[1:])}
	case strings.Contains(text, ":"):
		panic(refusal{status: Machine, reason: "a segment register has no portable meaning"})
	case text[0] == '%' && !strings.ContainsAny(text, "(+-"):
		if op := l.register(text); op.kind != bare {
			return op
		}
	}
	return l.address(text)
}

func (l *lifter) register(text string) operand {
	if strings.HasPrefix(text, "%<") {
		return l.reference(text)
	}
	part, known := registerNamed(strings.ToLower(strings.TrimPrefix(text, "%")))
	switch {
	case !known:
		refuse("the register %s is not covered", text)
	case part.width == 16:
		return operand{kind: vectorRegister, value: l.variable(part.name, vector).Ref}
	}
	return operand{kind: register, value: l.variable(part.name, word).Ref, width: ir.IntConst(part.width), isHigh: part.isHigh}
}

// address reads `displacement(base, index, scale)`. Its width is that of its registers.
func (l *lifter) address(text string) operand {
	op, parts := operand{kind: memory, value: literal(0)}, []string(nil)
	if open := strings.LastIndexByte(text, '('); open >= 0 && strings.HasSuffix(text, ")") {
		inner := strings.TrimSpace(text[open+1 : len(text)-1])
		if strings.HasPrefix(inner, ",") || strings.HasPrefix(inner, "%") && !strings.HasPrefix(inner, "%<c") {
			text, parts = strings.TrimSpace(text[:open]), splitOperands(inner)
		}
	}
	for i, part := range parts[:min(len(parts), 2)] {
		if part == "" || part == "%rip" && text != "" {
			continue
		}
		reg := l.register(part)
		op.width = reg.width
		if reg.kind != register {
			refuse("`%s` is no register, and cannot be part of an address", part)
		}
		if i == 1 && len(parts) > 2 {
			reg.value = fold(ir.OpMul, reg.value, l.expression(parts[2]))
		}
		op.value = plus(op.value, reg.value)
	}
	if text != "" {
		op.value = plus(op.value, l.expression(text))
	}
	if op.value.Op == ir.OpConst {
		panic(refusal{status: Machine, reason: "a fixed address has no portable meaning"})
	}
	return op
}
