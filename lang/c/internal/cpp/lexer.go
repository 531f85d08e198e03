package cpp

import (
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A lexer splits a file into preprocessing tokens. It is always one token ahead.
type lexer struct {
	file  *File
	ahead Token
	start int // of ahead, in file.text
	at    int // just after ahead
}

func newLexer(file *File) lexer {
	l := lexer{file: file}
	l.restart(0)
	return l
}

// restart goes to an offset at which a line's first token is next.
func (l *lexer) restart(offset int) {
	l.at = offset
	l.take()
	l.ahead.first = true
}

// take returns the next token.
func (l *lexer) take() Token {
	taken := l.ahead
	before := l.at
	first := l.skipSpace()
	kind, size := tokenAt(l.file.text[l.at:])
	l.start = l.at
	l.at += size
	l.ahead = Token{
		Text: l.file.text[l.start:l.at], At: l.file.place(l.start, l.at), Kind: kind,
		spaced: l.start > before, first: first || kind == end,
	}
	return taken
}

// restOfLine returns the tokens up to the end of the line.
func (l *lexer) restOfLine() []Token {
	tokens := make([]Token, 0, usualTokens)
	for !l.ahead.first {
		tokens = append(tokens, l.take())
	}
	return copyOf(tokens)
}

// usualTokens is the room for a list that is gathered on the stack. Allocation is most of the time that headers take.
const usualTokens = 48

// copyOf returns tokens in a list of just their size; nil if there are none.
func copyOf(tokens []Token) []Token { return append([]Token(nil), tokens...) }

func (l *lexer) atDirective() bool { return l.ahead.first && l.ahead.Meaning() == "#" }

// skipSpace passes white space and comments, and reports whether a line ended among them.
func (l *lexer) skipSpace() (newLine bool) {
	for l.at < len(l.file.text) {
		switch rest := l.file.text[l.at:]; {
		case rest[0] == ' ' || '\t' <= rest[0] && rest[0] <= '\f' || rest[0] == 0:
			newLine = newLine || rest[0] == '\n'
			l.at++
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			l.at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			size := strings.Index(rest[2:], "*/")
			if size < 0 {
				panic(l.file.place(l.at, l.at).Errorf("this comment is never closed"))
			}
			l.at += size + len("/**/")
		default:
			return newLine
		}
	}
	return newLine
}

// tokenAt returns the kind and the size of the token that starts a text.
func tokenAt(text string) (Kind, int) {
	switch {
	case text == "":
		return end, 0
	case isDigit(text[0]) || text[0] == '.' && len(text) > 1 && isDigit(text[1]):
		size := 1
		for size < len(text) && continuesNumber(text[size-1], text[size]) {
			size++
		}
		return Number, size
	case csyntax.IsWordByte(text[0]):
		return wordAt(text)
	case text[0] == '"' || text[0] == '\'':
		return quotationAt(text, 0)
	}
	for size := min(4, len(text)); size > 1; size-- {
		switch text[:size] {
		case "%:%:", "...", "<<=", ">>=", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
			"*=", "/=", "%=", "+=", "-=", "&=", "^=", "|=", "##", "<:", ":>", "<%", "%>", "%:":
			return Punctuator, size
		}
	}
	if strings.IndexByte("[](){}.&*+-~!/%<>^|?:;=,#", text[0]) >= 0 {
		return Punctuator, 1
	}
	return Other, 1
}

// wordAt reads a name, or a quotation with a prefix.
func wordAt(text string) (Kind, int) {
	size := 1
	for size < len(text) && csyntax.IsWordByte(text[size]) {
		size++
	}
	if size < len(text) && (text[size] == '"' || text[size] == '\'') {
		switch text[:size] {
		case "L", "u", "U", "u8":
			return quotationAt(text, size)
		}
	}
	return Name, size
}

func quotationAt(text string, open int) (Kind, int) {
	at := open + 1
	for ; at < len(text) && text[at] != '\n'; at++ {
		switch {
		case text[at] == '\\' && at+1 < len(text):
			at++
		case text[at] == text[open] && text[open] == '"':
			return String, at + 1
		case text[at] == text[open]:
			return Character, at + 1
		}
	}
	return Other, at
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func continuesNumber(last, c byte) bool {
	return csyntax.IsWordByte(c) || c == '.' || (c == '+' || c == '-') && (last|0x20 == 'e' || last|0x20 == 'p')
}

// lexString returns the tokens of a text that stands at a place.
func lexString(text string, at Place) (tokens []Token) {
	l := newLexer(newFile(&ir.Source{Name: at.File.Name, Text: []byte(text)}, false))
	for l.ahead.Kind != end {
		t := l.take()
		t.At = at
		tokens = append(tokens, t)
	}
	return tokens
}
