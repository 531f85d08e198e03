package rewrite

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/lang/c/internal/tree"
)

// This file keeps the value of each __LINE__. A statement that uses one is never moved, and an edit that adds or
// removes lines above one ends in a #line directive. The line that a failed assert reports may change.

// keepLines returns e, with a #line directive if it needs one.
func (f *function) keepLines(e edit) edit {
	uses := f.file.LineUses
	if len(uses) == 0 {
		return e
	}
	old := f.file.Text(e.start, e.end)
	for _, use := range uses {
		for _, word := range []string{f.wordAt(use.Start), "__LINE__"} {
			if !slices.Equal(linesWith(old, word), linesWith(e.text, word)) {
				f.refuse(e.start, "the rewrite would move or copy %s, and so change its value", word)
			}
		}
	}
	if !slices.ContainsFunc(uses, func(use tree.Span) bool { return use.End > e.end }) ||
		strings.Count(old, "\n") == strings.Count(e.text, "\n") {
		return e
	}
	if e.text == "" && f.lineStart(e.start) == e.start && f.lineStart(e.end) == e.end { // whole lines go
		e.text = f.lineDirective(e.end) + f.newline
		return e
	}
	end := f.lineEnd(e.end, len(f.text))
	e.text += f.file.Text(e.end, end) + f.newline
	e.end = end
	if rest, _, _ := bytes.Cut(f.text[end:], []byte{'\n'}); len(bytes.TrimSpace(rest)) == 0 {
		e.text += f.lineDirective(end + len(rest) + 1)
	} else {
		e.text += f.lineDirective(end) + f.newline
	}
	return e
}

func (f *function) wordAt(offset int) string {
	return f.file.Text(offset, csyntax.TokenAt(f.text, offset).End)
}

// linesWith returns the line of each occurrence of a word in a text, counted from 0.
func linesWith(text, word string) (lines []int) {
	if !strings.Contains(text, word) {
		return nil
	}
	for _, token := range csyntax.Scan([]byte(text)) {
		if text[token.Start:token.End] == word {
			lines = append(lines, strings.Count(text[:token.Start], "\n"))
		}
	}
	return lines
}

// lineDirective returns the directive that gives the next line the number that the old file has at an offset.
func (f *function) lineDirective(offset int) string {
	from, number, conditionals := 0, 1, 0
	for _, token := range f.file.TokensIn(0, offset) {
		if token.Kind != csyntax.Directive {
			continue
		}
		word, operand := f.file.Directive(token)
		if _, err := strconv.Atoi(word); err == nil {
			word, operand = "line", word
		}
		switch word {
		case "if", "ifdef", "ifndef":
			conditionals++
		case "endif":
			conditionals--
		case "line":
			given, err := strconv.Atoi(operand)
			if err != nil || conditionals > 0 {
				f.refuse(token.Start, "the lines after this directive must keep their numbers, which are not plain to see")
			}
			from, number = token.End, given-1
		}
	}
	return "#line " + strconv.Itoa(number+bytes.Count(f.text[from:offset], []byte{'\n'}))
}

// afterLineUses returns the offset in the new text from which a line may be added without moving a __LINE__.
func afterLineUses(file *tree.File, edits []placedEdit) (offset int) {
	for _, use := range file.LineUses {
		offset = max(offset, use.End)
	}
	last := offset
	for _, e := range edits {
		if e.start < last {
			offset += len(e.text) - (min(e.end, last) - e.start)
		}
	}
	return offset
}
