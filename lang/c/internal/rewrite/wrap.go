package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
)

// This file breaks the long lines that the edits have made. It breaks only where there is a space between two tokens,
// so the text means what it did: after the operator that lies in the fewest brackets and binds most loosely. The rest
// lines up with the bracket that it is in.

// The widths beyond which a line is broken.
const (
	newLineWidth = 100 // one that an edit has made
	oldLineWidth = 120 // one that the file has, but for its indentation
)

// wrapped returns a text without the long lines that the old one lacks. It leaves those before an offset as they are.
func wrapped(old, text []byte, from int, s style) []byte {
	var oldWidths map[string]int // of the long lines, by their text
	var tokens []csyntax.Token
	var made []byte
	copied := 0
	for end := 0; end < len(text); {
		start := end
		line, _, _ := bytes.Cut(text[start:], []byte{'\n'})
		end = start + len(line) + 1
		if start < from || width(string(line)) <= newLineWidth {
			continue
		}
		if oldWidths == nil {
			oldWidths, tokens = lineWidths(old), csyntax.Scan(text)
		}
		limit := newLineWidth
		if was, isOld := oldWidths[string(bytes.TrimSpace(line))]; isOld && was > oldLineWidth {
			continue
		} else if isOld {
			limit = oldLineWidth
		}
		byStart := func(t csyntax.Token, offset int) int { return t.Start - offset }
		first, _ := slices.BinarySearchFunc(tokens, start, byStart)
		last, _ := slices.BinarySearchFunc(tokens, end, byStart)
		if first > 0 && tokens[first-1].End > start { // it continues a comment, a string or a directive
			continue
		}
		words, splice := tokens[first:last], ""
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("#pragma")) && words[0].End < end {
			hash := csyntax.TokenAt(text, words[0].Start)
			words, splice = append([]csyntax.Token{hash}, csyntax.ScanDirective(text, words[0])...), ` \`
		}
		for _, e := range breaks(text, start, words, limit-len(splice), s) {
			made = append(append(made, text[copied:e.start]...), splice+e.text...)
			copied = e.end
		}
	}
	return append(made, text[copied:]...)
}

func lineWidths(text []byte) map[string]int {
	widths := map[string]int{}
	for line := range strings.Lines(string(text)) {
		key := strings.TrimSpace(line)
		widths[key] = max(widths[key], width(strings.TrimRight(line, "\r\n")))
	}
	return widths
}

// A gap is the space before a token of a line.
type gap struct {
	token int // its index
	open  int // that of the bracket around it, or -1
	cost  int // of a break there; the least is best
}

// breaks returns the edits that fit the tokens of one line into a width, as far as its gaps allow.
func breaks(text []byte, lineStart int, tokens []csyntax.Token, limit int, s style) (edits []edit) {
	for len(tokens) > 0 && tokens[len(tokens)-1].Kind == csyntax.Comment {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return nil
	}
	margin := width(string(text[lineStart:tokens[0].Start]))
	columns := make([]int, len(tokens)) // where each starts, for those that have been placed
	gaps := gapsOf(text, tokens)
	for first, column := 0, margin; ; {
		fitting := first
		for ; fitting < len(tokens); fitting++ {
			columns[fitting] = column + tokens[fitting].Start - tokens[first].Start
			if columns[fitting]+tokens[fitting].End-tokens[fitting].Start > limit {
				break
			}
		}
		if fitting == len(tokens) || len(gaps) == 0 {
			return edits
		}
		best := 0
		for i := 1; i < len(gaps) && gaps[i].token <= fitting; i++ {
			if gaps[i].cost <= gaps[best].cost || columns[gaps[best].token] < column+(limit-column)/3 {
				best = i
			}
		}
		chosen := gaps[best]
		first, gaps = chosen.token, gaps[best+1:]
		column = margin + 2*s.step
		if chosen.open >= 0 && chosen.open < fitting && columns[chosen.open] < limit*2/3 {
			column = columns[chosen.open] + 1
		}
		edits = append(edits, edit{tokens[first-1].End, tokens[first].Start, s.newline + s.indent(column)})
	}
}

// gapsOf returns the gaps that follow an operator or a separator, or a header's closing parenthesis.
func gapsOf(text []byte, tokens []csyntax.Token) (gaps []gap) {
	const perBracket = int(csyntax.PrecPostfix) + 2
	opens := []int{-1}
	operator := 0 // where the punctuation before the token starts
	for i, token := range tokens {
		if i > 0 && tokens[i-1].End < token.Start && tokens[i-1].Kind == csyntax.Punctuation && token.Kind != csyntax.Comment {
			if cost, ok := costOf(string(text[operator:tokens[i-1].End]), token.Kind); ok {
				gaps = append(gaps, gap{i, opens[len(opens)-1], len(opens)*perBracket + cost})
			}
		}
		if i == 0 || tokens[i-1].End < token.Start || strings.IndexByte("=<>&|", text[token.Start]) < 0 {
			operator = token.Start
		}
		switch c := text[token.Start]; {
		case c == '(' || c == '[':
			opens = append(opens, i)
		case (c == ')' || c == ']') && len(opens) > 1:
			opens = opens[:len(opens)-1]
		}
	}
	return gaps
}

// costOf ranks a break between some punctuation and a token. It reports false if there should be none.
func costOf(punctuation string, next csyntax.TokenKind) (int, bool) {
	switch level := csyntax.PrecedenceOf(punctuation); {
	case punctuation == ";" || punctuation == ")" && next == csyntax.Word:
		return -1, true
	case punctuation == ",":
		return int(csyntax.PrecComma), true
	case punctuation == "?" || punctuation == ":":
		return int(csyntax.PrecChoice), true
	case level > csyntax.PrecChoice:
		return int(level), true
	}
	return int(csyntax.PrecPostfix), strings.HasSuffix(punctuation, "=")
}
