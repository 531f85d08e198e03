package bril

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"transcheck/ir"
)

// parseText reads Bril's text format, by the grammar of its tool bril2json. The error is an *ir.Error.
func parseText(source *ir.Source) (prog *program, err error) {
	defer recoverError(&err)
	p := &textParser{prog: &program{source: source}, text: string(source.Text), line: 1}
	for p.next(); p.tok != ""; {
		p.prog.funcs = append(p.prog.funcs, p.function())
	}
	p.prog.check()
	return p.prog, nil
}

type textParser struct {
	prog *program
	text string
	at   int // the offset past tok

	tok  string // empty at the end of the file
	pos  ir.Pos
	line int32
}

// The escapes of a character literal, and what they stand for.
const escapes, escaped = "0abtnvfr", "\x00\a\b\t\n\v\f\r"

func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isLetter(c byte) bool    { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isNameStart(c byte) bool { return isLetter(c) || c == '%' }
func isNamePart(c byte) bool  { return isNameStart(c) || isDigit(c) || c == '.' }

// isTextName reports whether the text format can spell a name.
func isTextName(name string) bool {
	return name != "" && isNameStart(name[0]) && tokenLength(name) == len(name)
}

func (p *textParser) next() {
	p.skipSpace()
	n := tokenLength(p.text[p.at:])
	p.tok, p.pos = p.text[p.at:p.at+n], ir.Pos(p.at+1)
	p.at += n
}

func (p *textParser) skipSpace() {
	for trailing := p.at > 0; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '\n':
			p.line, trailing = p.line+1, false
		case '#':
			text, _, _ := strings.Cut(p.text[p.at:], "\n")
			trimmed := strings.TrimRight(text, " \t\r")
			if at := strings.IndexByte(trimmed, '\r'); at >= 0 { // the comment would swallow the lines after it
				p.prog.fail(ir.Pos(p.at+at+1), "a line ends in a carriage return alone; save the file with LF or CRLF line ends")
			}
			p.prog.comments = append(p.prog.comments, comment{trimmed, ir.Pos(p.at + 1), p.line, trailing})
			p.at += len(text) - 1
		case ' ', '\t', '\r', '\f':
		default:
			return
		}
	}
}

// tokenLength returns the length of the token that starts s.
func tokenLength(s string) int {
	_, n := utf8.DecodeRuneInString(s)
	switch {
	case s == "":
	case s[0] == '\'':
		_, size := utf8.DecodeRuneInString(s[1:])
		if len(s) > 3 && s[1] == '\\' && s[2] != '\'' && s[3] == '\'' {
			return 4
		} else if strings.HasPrefix(s[1+size:], "'") && s[1] != '\n' {
			return size + 2
		}
	case isNumeral(s):
		for n < len(s) && (isNamePart(s[n]) || s[n-1]|0x20 == 'e' && (s[n] == '-' || s[n] == '+')) {
			n++
		}
	case isNamePart(s[0]) || s[0] == '@':
		for n < len(s) && isNamePart(s[n]) {
			n++
		}
	}
	return n
}

func isNumeral(s string) bool {
	if s[0] == '-' || s[0] == '+' {
		s = s[1:]
	}
	s = strings.TrimPrefix(s, ".")
	return s != "" && isDigit(s[0])
}

func (p *textParser) expected(what string) {
	found := "the end of the file"
	if p.tok != "" {
		found = fmt.Sprintf("%#.40q", p.tok)
	}
	p.prog.fail(p.pos, "expected %s, found %s", what, found)
}

func (p *textParser) take(tok string) bool {
	if p.tok != tok {
		return false
	}
	p.next()
	return true
}

func (p *textParser) need(tok string) {
	if !p.take(tok) {
		p.expected("`" + tok + "`")
	}
}

// name passes a name with that sign before it, and returns it without.
func (p *textParser) name(sign, what string) string {
	name, signed := strings.CutPrefix(p.tok, sign)
	if !signed || !isTextName(name) {
		p.expected(what)
	}
	p.next()
	return name
}

func (p *textParser) function() *function {
	switch p.tok {
	case "from":
		p.prog.must(p.pos, unsupported("`from`", "import"))
	case "struct":
		p.prog.must(p.pos, unsupported("`struct`", "struct"))
	case "{":
		panic(p.prog.source.Errorf(p.pos, "expected a function such as `@main`, but this looks like Bril's JSON").
			MendedBy(ir.OptionLanguage, "bril-json"))
	}
	f := &function{pos: p.pos, line: p.line}
	f.name = p.name("@", "a function such as `@main`")
	if p.take("(") && !p.take(")") {
		for more := true; more; more = p.take(",") {
			param := variable{pos: p.pos}
			param.name = p.name("", "a parameter")
			p.need(":")
			param.typ = p.typ()
			f.params = append(f.params, param)
		}
		p.need(")")
	}
	if p.take(":") {
		f.result = p.typ()
	}
	for p.need("{"); p.tok != "}"; {
		f.instrs = append(f.instrs, p.instr())
	}
	f.end, f.endLine = p.pos, p.line
	p.next()
	return f
}

func (p *textParser) typ() *ir.Type {
	depth := 0
	for ; p.take("ptr"); depth++ {
		p.prog.limitNesting(p.pos, depth)
		p.need("<")
	}
	pos := p.pos
	t, err := typeNamed(p.name("", "a type"))
	p.prog.must(pos, err)
	for range depth {
		p.need(">")
		t = ir.PointerTo(t)
	}
	return t
}

func (p *textParser) instr() instr {
	in := instr{pos: p.pos, line: p.line}
	if strings.HasPrefix(p.tok, ".") {
		in.labels = []string{p.name(".", "a label")}
		p.need(":")
		return in
	}
	pos := p.pos
	word := p.name("", "an instruction, a label or `}`")
	if p.tok == ":" || p.tok == "=" {
		in.dest = word
		if p.take(":") {
			in.typ = p.typ()
		}
		p.need("=")
		pos = p.pos
		word = p.name("", "an operation")
	}
	var err error
	in.op, err = opcodeNamed(word)
	p.prog.must(pos, err)
	if in.op == opConst {
		p.literal(&in)
	} else {
		p.operands(&in)
	}
	p.need(";")
	return in
}

func (p *textParser) operands(in *instr) {
	for p.tok != ";" {
		switch {
		case strings.HasPrefix(p.tok, "@"):
			in.funcs = append(in.funcs, p.name("@", "a function"))
		case strings.HasPrefix(p.tok, "."):
			in.labels = append(in.labels, p.name(".", "a label"))
		default:
			in.args = append(in.args, p.name("", "a variable or `;`"))
		}
	}
}

func (p *textParser) literal(in *instr) {
	switch tok := p.tok; {
	case tok == "true" || tok == "false":
		p.prog.must(p.pos, in.setValue(boolType, fromBool(tok == "true")))
	case tok == "nullptr":
		p.prog.must(p.pos, unsupported("`nullptr`", "struct"))
	case len(tok) == 4 && tok[:2] == `'\` && strings.IndexByte(escapes, tok[2]) >= 0:
		p.prog.must(p.pos, in.setValue(charType, uint64(escaped[strings.IndexByte(escapes, tok[2])])))
	case len(tok) > 2 && tok[0] == '\'':
		p.prog.must(p.pos, in.setChar(tok[1:len(tok)-1]))
	case tok != "" && isNumeral(tok) && !strings.ContainsAny(tok, "_xX"):
		if strings.Trim(tok, "-0") == "" { // bril2json reads a numeral without a point as an integer, whose zero has no sign
			tok = "0"
		}
		p.prog.must(p.pos, in.setNumber(tok))
	default:
		p.expected("a number, `true`, `false` or a character")
	}
	p.next()
}

func (in *instr) setChar(text string) error {
	if !utf8.ValidString(text) || utf8.RuneCountInString(text) != 1 {
		return fmt.Errorf("%.40q is not one character", text)
	}
	c, _ := utf8.DecodeRuneInString(text)
	return in.setValue(charType, uint64(c))
}
