package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/lang/c/internal/tree"
)

// This file gives a file the one helper with which its guards test for overlap, or finds the one that it has.
//
// The helper is a macro. So it knows the size of any element, a guard reads back as one condition with no call, and
// two files that define it can be included in a third. Addresses are compared as `unsigned long`, so no pointer is
// formed and nothing can overflow. On the circle of addresses, two ranges are apart just if each is no longer than the
// distance from its start to the other's. The distance is divided by the size of an element, since the product of that
// with a count could wrap.

const helperText = `/* Whether the m elements from p[i] and the n elements from q[j] share no byte. */
#define RANGES_APART(p, i, m, q, j, n) \
  (RANGES_GAP(p, i, q, j) >= (unsigned long)(m) && \
   RANGES_GAP(q, j, p, i) >= (unsigned long)(n))
#define RANGES_GAP(p, i, q, j) \
  (((unsigned long)(q) + (unsigned long)(j) * sizeof *(q) - \
    (unsigned long)(p) - (unsigned long)(i) * sizeof *(p)) / sizeof *(p))
`

// A helper is the overlap test of one file.
type helper struct {
	name       string
	definition string // empty if the file has it already
	at         int    // where that goes: the start of a line before all functions, outside any #if
}

// findHelper takes the first of RANGES_APART, RANGES_2_APART and so on that is free, or that the file defines as we do.
func findHelper(file *tree.File) *helper {
	h := &helper{}
	var above []csyntax.Token
	h.at, above = preamble(file)
	stem := csyntax.FreshName("RANGES", func(stem string) bool {
		h.definition = strings.ReplaceAll(helperText, "RANGES", stem)
		if hasDirectives(file, above, h.definition) {
			h.definition = ""
			return false
		}
		return file.Mentions(stem+"_APART") || file.Mentions(stem+"_GAP")
	})
	h.name = stem + "_APART"
	return h
}

// preamble returns the directives that come before the file's first function and lie outside any #if. A definition is
// to go after the last #include among them or, failing that, after a comment that stands alone at the file's start.
func preamble(file *tree.File) (at int, directives []csyntax.Token) {
	text := file.Source.Text
	nextLine := func(offset int) int { return offset + bytes.IndexByte(text[offset:], '\n') + 1 }
	depth, inHeading := 0, true
	for i, token := range file.Tokens {
		inHeading = inHeading && token.Kind == csyntax.Comment
		switch {
		case inHeading && i+1 < len(file.Tokens):
			if bytes.Count(text[token.End:file.Tokens[i+1].Start], []byte{'\n'}) > 1 {
				at, inHeading = nextLine(token.End), false
			}
		case token.Kind == csyntax.Punctuation && text[token.Start] == '{':
			return at, directives
		case token.Kind == csyntax.Directive:
			word, _ := file.Directive(token)
			depth += nesting(word)
			if depth == 0 {
				directives = append(directives, token)
			}
			if depth == 0 && word == "include" {
				at = nextLine(token.End)
			}
		}
	}
	return at, directives
}

// nesting returns by how much a directive changes the depth of #ifs.
func nesting(word string) int {
	switch word {
	case "if", "ifdef", "ifndef":
		return 1
	case "endif":
		return -1
	}
	return 0
}

// hasDirectives reports whether each #define of a text is among some of the file's, and no other names that macro.
func hasDirectives(file *tree.File, among []csyntax.Token, text string) bool {
	for _, wanted := range csyntax.Scan([]byte(text)) {
		if wanted.Kind != csyntax.Directive {
			continue
		}
		name := csyntax.ScanDirective([]byte(text), wanted)[1]
		found := slices.DeleteFunc(slices.Clone(file.Tokens), func(token csyntax.Token) bool {
			if token.Kind != csyntax.Directive {
				return true
			}
			_, macro := file.Directive(token)
			return macro != text[name.Start:name.End]
		})
		if len(found) != 1 || !slices.Contains(among, found[0]) ||
			squeezed(file.Text(found[0].Start, found[0].End)) != squeezed(text[wanted.Start:wanted.End]) {
			return false
		}
	}
	return true
}

// squeezed returns C without its spaces and line splices.
func squeezed(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || r == '\\' }), "")
}

// requireApart adds the condition that two ranges share no byte.
func (w *writer) requireApart(a, b footprint) {
	w.callsHelper = true
	w.require(csyntax.Call(w.helper().name, csyntax.Int, a.base, a.first, a.count, b.base, b.first, b.count))
}

// helperEdit returns the edit that defines the helper, if some edits call it and the file lacks it.
func helperEdit(edits []placedEdit) (made placedEdit, needed bool) {
	i := slices.IndexFunc(edits, func(e placedEdit) bool { return e.in.callsHelper && strings.Contains(e.text, e.in.helper().name) })
	if i < 0 || edits[i].in.helper().definition == "" {
		return made, false
	}
	f := edits[i].in
	h := f.helper()
	text := h.definition
	if h.at > 0 {
		text = "\n" + text
	}
	if next, _, _ := bytes.Cut(f.text[h.at:], []byte{'\n'}); len(bytes.TrimSpace(next)) > 0 {
		text += "\n"
	}
	text = strings.ReplaceAll(text, "\n", f.newline)
	if slices.ContainsFunc(f.file.LineUses, func(use tree.Span) bool { return use.End > h.at }) {
		f.try(edits[i].olds, func() { text += f.lineDirective(h.at) + f.newline })
	}
	return placedEdit{edit{h.at, h.at, text}, f, edits[i].olds}, true
}
