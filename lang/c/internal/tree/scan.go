package tree

import (
	"bytes"
	"slices"
	"sort"
	"strings"
)

// A TokenKind tells apart the few things that matter in text that is only moved.
type TokenKind uint8

// The kinds. Each byte of an operator is a Mark of its own.
const (
	Word TokenKind = iota
	Digits
	Quoted
	Mark
	Comment
	Directive
)

// A Token is a piece of the file as it is written.
type Token struct {
	Start, End int
	Kind       TokenKind
}

// Scan splits C text into tokens, without preprocessing it.
func Scan(text []byte) []Token {
	var tokens []Token
	lineStart := true
	for at := 0; at < len(text); {
		if c := text[at]; c <= ' ' || c == '\\' {
			lineStart = lineStart || c == '\n'
			at++
			continue
		}
		token := scanToken(text, at, lineStart)
		tokens, at = append(tokens, token), token.End
		lineStart = lineStart && token.Kind == Comment
	}
	return tokens
}

func scanToken(text []byte, at int, lineStart bool) Token {
	end, kind := at+1, Mark
	switch c := text[at]; {
	case bytes.HasPrefix(text[at:], []byte("/*")):
		body, _, _ := bytes.Cut(text[at+2:], []byte("*/"))
		end, kind = min(at+len(body)+4, len(text)), Comment
	case bytes.HasPrefix(text[at:], []byte("//")):
		for kind = Comment; !endsLine(text, end); {
			end++
		}
	case c == '#' && lineStart:
		for kind = Directive; !endsLine(text, end); {
			end = scanToken(text, end, false).End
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
	case isLetter(c):
		for kind = Word; end < len(text) && (isLetter(text[end]) || isDigit(text[end])); {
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

func isLetter(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c >= 0x80
}

func continuesNumber(last, c byte) bool {
	return isDigit(c) || isLetter(c) || c == '.' || (c == '+' || c == '-') && (last|0x20 == 'e' || last|0x20 == 'p')
}

// Text returns the bytes from start up to end.
func (f *File) Text(start, end int) string { return string(f.Source.Text[start:end]) }

// TokensIn returns the tokens that start from start up to end.
func (f *File) TokensIn(start, end int) []Token {
	return f.Tokens[f.tokenAt(start):f.tokenAt(max(start, end))]
}

func (f *File) tokenAt(offset int) int {
	return sort.Search(len(f.Tokens), func(i int) bool { return f.Tokens[i].Start >= offset })
}

// Hides reports whether a macro that is called in s may mention a name that its arguments do not.
func (f *File) Hides(s Span, name string) bool {
	var todo, seen []string
	for _, token := range f.TokensIn(s.Start, s.End) {
		if token.Kind == Word {
			todo = append(todo, f.Text(token.Start, token.End))
		}
	}
	for len(todo) > 0 {
		word := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if inside, isMacro := f.macros[word]; isMacro && !slices.Contains(seen, word) {
			if slices.Contains(inside, name) || slices.Contains(inside, anyName) {
				return true
			}
			seen, todo = append(seen, word), append(todo, inside...)
		}
	}
	return false
}

// anyName stands in the replacement of a macro that could make any name or show one: it pastes, it quotes, or it
// is defined twice.
const anyName = "##"

// Taken reports whether a name means something in a function: it is a macro, has file scope, or occurs there.
func (f *File) Taken(name string, fn *Func) bool {
	return f.names[name] || slices.ContainsFunc(fn.Named, func(o *Object) bool { return o.Name == name }) ||
		slices.ContainsFunc(f.TokensIn(fn.Body.Start, fn.Body.End), func(t Token) bool {
			return string(f.Source.Text[t.Start:t.End]) == name
		})
}

// IsKeyword reports whether C, in some version that gcc reads, reserves a word.
func IsKeyword(word string) bool {
	const keywords = ` auto break case char const continue default do double else enum extern float for goto if inline` +
		` int long register restrict return short signed sizeof static struct switch typedef union unsigned void` +
		` volatile while asm typeof bool true false nullptr constexpr alignas alignof linux unix `
	return strings.Contains(keywords, " "+word+" ")
}
