package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"transcheck/ir"
	"transcheck/ir/internal/fault"
)

// A Checkpoint is a place in the text that a Parser can return to.
type Checkpoint struct {
	scanState
	notes int
}

// scanState is all that Next changes, but for the notes.
type scanState struct {
	Tok  Token  // the current token
	End  ir.Pos // the end of the token before it, line ends aside
	at   int    // the offset after Tok
	line int32
	open int32 // brackets not yet closed
	used bool  // the current line holds something
}

// A note is a comment or, without text, a run of blank lines.
type note struct {
	text     string
	line     int32
	trailing bool
}

var wordBytes = func() (table [256]bool) {
	for c := range utf8.RuneSelf {
		table[c] = c == '_' || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return c-'0' < 10 }

// byteAt returns a byte of the text, or 0 past its end.
func (p *Parser) byteAt(at int) byte {
	if at < len(p.text) {
		return p.text[at]
	}
	return 0
}

// Next moves on to the next token.
func (p *Parser) Next() {
	if p.Tok.Kind != TokNewline {
		p.End = p.Tok.End
	}
	for text, at := p.text, p.at; at < len(text); {
		switch c := text[at]; {
		case c == ' ' || c == '\t':
			at++
		case wordBytes[c] && !isDigit(c):
			p.scanWord(at)
			return
		case c == '\n':
			if p.scanLineEnd(at) {
				return
			}
			at++
		case isDigit(c) || c == '.' && isDigit(p.byteAt(at+1)):
			p.scanNumber(at)
			return
		case c == '#' || c == '/' && p.byteAt(at+1) == '/':
			at = p.scanComment(at)
		case c == '\r':
			at++
			if at < len(text) && text[at] != '\n' && text[at] != '\r' {
				p.failCarriageReturn(at - 1)
			}
		default:
			size := spaceAt(text, at)
			if size == 0 {
				p.scanSign(at)
				return
			}
			at += size
		}
	}
	p.token(TokEOF, len(p.text), len(p.text))
}

// spaceAt returns the length of a space beyond ASCII, such as the no-break space of text copied from slides, or 0.
func spaceAt(text string, at int) int {
	const zeroWidthSpace = '\u200B'
	if text[at] < utf8.RuneSelf {
		return 0
	}
	if r, size := utf8.DecodeRuneInString(text[at:]); unicode.Is(unicode.Zs, r) || r == zeroWidthSpace {
		return size
	}
	return 0
}

func (p *Parser) token(kind TokenKind, start, end int) {
	t := &p.Tok
	t.Text = p.text[start:end]
	t.Kind, t.Op = kind, 0
	t.Pos, t.End = ir.Pos(start+1), ir.Pos(end+1)
	t.Line, t.First = p.line, !p.used
	p.at, p.used = end, true
}

// scanLineEnd passes a line end, and reports whether that is a token.
func (p *Parser) scanLineEnd(at int) bool {
	continued := p.open > 0 || p.Tok.Kind >= tokOperator
	if last := len(p.notes) - 1; !p.used && !continued && (last < 0 || p.notes[last].text != "") {
		p.notes = append(p.notes, note{line: p.line})
	}
	ends := !continued && p.Tok.Kind != TokNewline
	if ends {
		p.token(TokNewline, at, at+1)
	}
	p.line++
	p.used = false
	return ends
}

func (p *Parser) scanComment(start int) (end int) {
	text, _, _ := strings.Cut(p.text[start:], "\n")
	trimmed := strings.TrimRight(text, " \t\r")
	if at := strings.IndexByte(trimmed, '\r'); at >= 0 {
		p.failCarriageReturn(start + at)
	}
	p.notes = append(p.notes, note{text: trimmed, line: p.line, trailing: p.used})
	p.used = true
	return start + len(text)
}

func (p *Parser) failCarriageReturn(at int) {
	p.Fail(ir.Pos(at+1), "a carriage return without a line feed; save the file with LF or CRLF line ends")
}

func (p *Parser) scanWord(start int) {
	end := p.wordEnd(start)
	p.token(wordKind(p.text[start:end]), start, end)
}

func (p *Parser) wordEnd(at int) int {
	for text := p.text; at < len(text); {
		if c := text[at]; wordBytes[c] {
			at++
			continue
		} else if c < utf8.RuneSelf {
			break
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			break
		}
		at += size
	}
	return at
}

func (p *Parser) digitsEnd(at int) int {
	for isDigit(p.byteAt(at)) {
		at++
	}
	return at
}

// exponentEnd returns the end of the exponent that starts at an offset, or that offset.
func (p *Parser) exponentEnd(at int) int {
	if p.byteAt(at)|0x20 != 'e' {
		return at
	}
	digits := at + 1
	if c := p.byteAt(digits); c == '+' || c == '-' {
		digits++
	}
	if end := p.digitsEnd(digits); end > digits {
		return end
	}
	return at
}

func (p *Parser) scanNumber(start int) {
	whole := p.digitsEnd(start)
	end := whole
	if p.byteAt(end) == '.' {
		// The dot of `7.init` is a token of its own.
		if next := p.byteAt(end + 1); !wordBytes[next] || isDigit(next) || p.exponentEnd(end+1) > end+1 {
			end = p.digitsEnd(end + 1)
		}
	}
	end = p.exponentEnd(end)
	if wordBytes[p.byteAt(end)] {
		p.Fail(ir.Pos(start+1), "%s is neither a decimal number nor a name", fault.Quote(p.text[start:p.wordEnd(end)]))
	}
	if end == whole {
		p.token(TokInt, start, end)
	} else {
		p.token(TokFloat, start, end)
	}
}

func (p *Parser) scanSign(at int) {
	c := p.text[at]
	if c >= utf8.RuneSelf {
		p.scanRune(at)
		return
	}
	switch s, next := &signs[c], p.byteAt(at+1); {
	case next == s.second && next != 0:
		p.token(s.pairKind, at, at+2)
		p.Tok.Op = s.pairOp
	case c == '=' && next == '>':
		p.token(tokRewrite, at, at+2)
	case s.kind != TokEOF:
		p.token(s.kind, at, at+1)
		p.Tok.Op = s.op
		if s.kind == tokLParen || s.kind == tokLBracket {
			p.open++
		} else if (s.kind == tokRParen || s.kind == tokRBracket) && p.open > 0 {
			p.open--
		}
	case c == '"':
		length := strings.IndexAny(p.text[at+1:], "\"\n")
		if length < 0 || p.text[at+1+length] != '"' {
			p.Fail(ir.Pos(at+1), "this string is not closed on its line")
		}
		p.token(TokString, at, at+length+2)
	default:
		p.failCharacter(at)
	}
}

func (p *Parser) scanRune(at int) {
	r, size := utf8.DecodeRuneInString(p.text[at:])
	if unicode.IsLetter(r) {
		p.scanWord(at)
		return
	}
	for _, s := range paperSigns {
		if s.sign == r {
			p.token(s.token.Kind, at, at+size)
			p.Tok.Text, p.Tok.Op = s.token.Text, s.token.Op
			return
		}
	}
	p.failCharacter(at)
}

// NoEquivalence is the advice for a sign that stands for "if and only if".
const NoEquivalence = "write `(p implies q) and (q implies p)`"

func (p *Parser) failCharacter(at int) {
	pos := ir.Pos(at + 1)
	switch r, size := utf8.DecodeRuneInString(p.text[at:]); {
	case r == 0:
		p.Fail(pos, "a NUL byte: this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8")
	case r == utf8.RuneError && size == 1:
		p.Fail(pos, "the byte 0x%02X is not UTF-8; save the file as UTF-8", p.text[at])
	case r == '|':
		p.Fail(pos, "unexpected `|`; did you mean `||`, or `bitor(a, b)`?")
	case r == '^':
		p.Fail(pos, "unexpected `^`; did you mean `bitxor(a, b)` or `pow(a, b)`?")
	case r == '\\':
		p.Fail(pos, "unexpected `\\`; for `/\\` write `&&` or `and`, and for `\\/` write `||` or `or`")
	case r == '≔' || r == '←':
		p.Fail(pos, "unexpected `%c`; did you mean `:=`?", r)
	case r == '“' || r == '”':
		p.Fail(pos, "unexpected `%c`; did you mean `\"`?", r)
	case r == '↔' || r == '⇔':
		p.Fail(pos, "unexpected `%c`; %s", r, NoEquivalence)
	case r == '\uFEFF':
		p.Fail(pos, "a byte-order mark within the file")
	case r < utf8.RuneSelf && unicode.IsGraphic(r):
		p.Fail(pos, "unexpected character `%c`", r)
	default:
		p.Fail(pos, "unexpected character %#U", r)
	}
}
