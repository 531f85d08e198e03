package port

import (
	"bytes"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
)

// C is read as it is written, without preprocessing, since the file is to be written back.

type token struct {
	text       string
	start, end int
	line       int
	directive  *directive // that the token is part of, or nil
}

// A directive is a preprocessor line, with those that continue it.
type directive struct {
	words []token // after the #
}

// tokenize returns the tokens of C without its comments. A directive is given as its # and its words.
func tokenize(src []byte) (tokens []token) {
	line, counted := 1, 0
	add := func(start, end int, within *directive) {
		line += bytes.Count(src[counted:start], []byte{'\n'})
		counted = start
		tokens = append(tokens, token{string(src[start:end]), start, end, line, within})
	}
	for _, t := range csyntax.Scan(src) {
		if t.Kind == csyntax.Directive {
			d := &directive{}
			add(t.Start, t.Start+1, d)
			for _, word := range csyntax.ScanDirective(src, t) {
				add(word.Start, word.End, d)
				d.words = append(d.words, tokens[len(tokens)-1])
			}
		} else if t.Kind != csyntax.Comment {
			add(t.Start, t.End, nil)
		}
	}
	return tokens
}

func nesting(text string) int {
	switch text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// split divides tokens at each sign that is not in brackets.
func split(tokens []token, sign string) (parts [][]token) {
	start, depth := 0, 0
	for i, t := range tokens {
		depth += nesting(t.text)
		if depth == 0 && t.text == sign {
			parts, start = append(parts, tokens[start:i]), i+1
		}
	}
	return append(parts, tokens[start:])
}

// spell returns tokens on one line, without their comments.
func spell(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.start > tokens[i-1].end {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// stringValue joins string literals.
func stringValue(tokens []token) string {
	var b strings.Builder
	for _, t := range tokens {
		if len(t.text) < 2 || t.text[0] != '"' {
			refuse("its text is made by the preprocessor, from `%s`", t.text)
		}
		b.WriteString(unquote(strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(t.text)))
	}
	return b.String()
}

// unquote reads a string of C or of the assembler, which unlike Go's may have short octal escapes.
func unquote(quoted string) string {
	var b []byte
	for rest := strings.TrimSuffix(quoted[1:], `"`); rest != ""; {
		digits := len(rest) - 1 - len(strings.TrimLeft(rest[1:], "01234567"))
		switch {
		case rest[0] != '\\':
			b, rest = append(b, rest[0]), rest[1:]
		case digits > 0:
			value, _ := strconv.ParseUint(rest[1:1+min(digits, 3)], 8, 16)
			b, rest = append(b, byte(value)), rest[1+min(digits, 3):]
		default:
			value, _, tail, err := strconv.UnquoteChar(rest, '"')
			if err != nil || value > 0xff {
				refuse("the string %s has an escape that is not covered", quoted)
			}
			b, rest = append(b, byte(value)), tail
		}
	}
	return string(b)
}

// outermost returns the tokens that are in no brackets, with each pair of brackets as its closing one.
func outermost(tokens []token) (texts []string) {
	depth := 0
	for _, t := range tokens {
		depth += nesting(t.text)
		if depth == 0 {
			texts = append(texts, t.text)
		}
	}
	return texts
}
