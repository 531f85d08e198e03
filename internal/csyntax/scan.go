package csyntax

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// A TokenKind is the class of a token.
type TokenKind uint8

// The kinds of token.
const (
	Word        TokenKind = iota // an identifier or a keyword
	Digits                       // a number
	Quoted                       // a string or a character constant
	Punctuation                  // one byte of an operator or a separator
	Comment
	Directive // a whole preprocessor line, with its continuations
)

// A Token is a piece of the file as it is written.
type Token struct {
	Start, End int
	Kind       TokenKind
}

// Scan splits C text into tokens, without preprocessing it. It accepts any bytes.
func Scan(text []byte) []Token { return scan(text, 0, true) }

// ScanDirective returns the tokens that follow the # of a directive in text, without the comments.
func ScanDirective(text []byte, directive Token) []Token {
	tokens := scan(text[:directive.End], directive.Start+1, false)
	return slices.DeleteFunc(tokens, func(t Token) bool { return t.Kind == Comment })
}

func scan(text []byte, at int, findsDirectives bool) (tokens []Token) {
	lineStart := true
	for at < len(text) {
		switch c := text[at]; {
		case c <= ' ' || c == '\\' && (at+1 == len(text) || text[at+1] <= ' '):
			lineStart = lineStart || c == '\n'
			at++
		case bytes.HasPrefix(text[at:], []byte(ir.ByteOrderMark)):
			at += len(ir.ByteOrderMark)
		default:
			token := TokenAt(text, at)
			if c == '#' && lineStart && findsDirectives {
				token.Kind = Directive
				for !endsLine(text, token.End) {
					token.End = TokenAt(text, token.End).End
				}
			}
			tokens = append(tokens, token)
			at = token.End
			lineStart = lineStart && token.Kind == Comment
		}
	}
	return tokens
}

// TokenAt returns the token that starts at an offset. It takes a # for punctuation, not for a directive.
func TokenAt(text []byte, at int) Token {
	end, kind := at+1, Punctuation
	switch c := text[at]; {
	case bytes.HasPrefix(text[at:], []byte("/*")):
		body, _, _ := bytes.Cut(text[at+2:], []byte("*/"))
		end, kind = min(at+len(body)+4, len(text)), Comment
	case bytes.HasPrefix(text[at:], []byte("//")):
		for kind = Comment; !endsLine(text, end); {
			end++
		}
	case c == '"' || c == '\'':
		for kind = Quoted; !endsLine(text, end) && text[end] != c; end++ {
			if text[end] == '\\' && end+1 < len(text) {
				end++
			}
		}
		if !endsLine(text, end) {
			end++
		}
	case isDigit(c) || c == '.' && end < len(text) && isDigit(text[end]):
		for kind = Digits; end < len(text) && continuesNumber(text[end-1], text[end]); {
			end++
		}
	case IsWordByte(c):
		for kind = Word; end < len(text) && IsWordByte(text[end]); {
			end++
		}
	}
	return Token{at, end, kind}
}

// endsLine reports whether a line that no backslash continues ends at an offset.
func endsLine(text []byte, at int) bool {
	if at >= len(text) {
		return true
	}
	return (text[at] == '\n' || bytes.HasPrefix(text[at:], []byte("\r\n"))) &&
		text[at-1] != '\\' && !bytes.HasSuffix(text[:at], []byte("\\\r"))
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWordByte reports whether c may be part of an identifier.
func IsWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

func continuesNumber(last, c byte) bool {
	return IsWordByte(c) || c == '.' || (c == '+' || c == '-') && (last|0x20 == 'e' || last|0x20 == 'p')
}

// FreshName returns want, or else want_2, want_3 and so on: the first that is neither taken nor a keyword.
func FreshName(want string, taken func(string) bool) string {
	name := want
	for n := 2; taken(name) || isKeyword(name); n++ {
		name = want + "_" + strconv.Itoa(n)
	}
	return name
}

// isKeyword reports whether C, in some version that gcc reads, reserves a word.
func isKeyword(word string) bool {
	const keywords = ` auto break case char const continue default do double else enum extern float for goto if inline` +
		` int long register restrict return short signed sizeof static struct switch typedef union unsigned void` +
		` volatile while asm typeof bool true false nullptr constexpr alignas alignof linux unix `
	return strings.Contains(keywords, " "+word+" ")
}
