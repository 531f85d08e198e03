package rewrite

import (
	"bytes"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file reads the layout of the old text, its indentation and comments, so that new text can keep it.

const tabWidth = 8

// A style is how a function's text is laid out.
type style struct {
	text    []byte
	newline string
	step    int // the columns by which a body is indented
	tabs    bool
}

func styleOf(file *tree.File, body *lower.Part) style {
	s := style{text: file.Source.Text, newline: "\n", step: 2}
	if line, _, _ := bytes.Cut(s.text[body.Start:], []byte{'\n'}); bytes.HasSuffix(line, []byte{'\r'}) {
		s.newline = "\r\n"
	}
	if len(body.Kids) > 0 && s.startsLine(body.Kids[0].Start) {
		first := body.Kids[0].Start
		s.step = max(s.column(first)-min(s.column(body.Start), s.column(body.Span.End-1)), 1)
		s.tabs = s.text[s.lineStart(first)] == '\t'
	}
	return s
}

func (s style) lineStart(offset int) int { return bytes.LastIndexByte(s.text[:offset], '\n') + 1 }

func (s style) startsLine(offset int) bool {
	return len(bytes.Trim(s.text[s.lineStart(offset):offset], " \t")) == 0
}

// margin returns the indentation of the line that holds an offset.
func (s style) margin(offset int) string {
	line := s.text[s.lineStart(offset):offset]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

func (s style) column(offset int) int { return width(s.margin(offset)) }

func width(margin string) (columns int) {
	for _, c := range margin {
		columns++
		if c == '\t' {
			columns = (columns + tabWidth - 1) / tabWidth * tabWidth
		}
	}
	return columns
}

func (s style) indent(columns int) string {
	columns = max(columns, 0)
	if s.tabs {
		return strings.Repeat("\t", columns/tabWidth) + strings.Repeat(" ", columns%tabWidth)
	}
	return strings.Repeat(" ", columns)
}

// shift indents each line of text but the first by more columns. Directives and continued lines stay.
func (s style) shift(text string, by int) string {
	if by == 0 {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		rest := strings.TrimLeft(lines[i], " \t")
		continued := strings.HasSuffix(strings.TrimSuffix(lines[i-1], "\r"), `\`)
		if blank := (rest == "" || rest == "\r") && i < len(lines)-1; !blank && !continued &&
			!strings.HasPrefix(rest, "#") {
			lines[i] = s.indent(width(lines[i][:len(lines[i])-len(rest)])+by) + rest
		}
	}
	return strings.Join(lines, "\n")
}

// moved returns the text from start up to end, for a line that is indented by some columns.
func (f *function) moved(start, end, columns int) string {
	return f.shift(f.file.Text(start, end), columns-f.column(start))
}

// lineEnd returns where the comments that follow an offset on its line end. They end before limit.
func (f *function) lineEnd(offset, limit int) int {
	for _, token := range f.file.TokensIn(offset, limit) {
		if token.Kind != csyntax.Comment || bytes.ContainsRune(f.text[offset:token.Start], '\n') {
			break
		}
		offset = token.End
	}
	return offset
}

// linesAbove returns the whole lines between a statement of a block and the one before it.
func (f *function) linesAbove(p *lower.Part) string {
	from := p.Parent.Start + 1
	if p.Index > 0 {
		from = p.Parent.Kids[p.Index-1].Span.End
	}
	if p.Parent.Kind != tree.Block || from > p.Start || !f.startsLine(p.Start) {
		return ""
	}
	return f.wholeLines(f.lineEnd(from, p.Start), p.Start)
}

// wholeLines returns the lines that lie between two offsets, each after its line break.
func (f *function) wholeLines(from, to int) string {
	between := string(f.text[from:max(from, f.lineStart(to))])
	_, lines, _ := strings.Cut(between, "\n")
	if lines == "" {
		return ""
	}
	return f.newline + strings.TrimSuffix(strings.TrimSuffix(lines, "\n"), "\r")
}

// missingComments returns the comments and directives of a span that do not occur in its new text.
func (f *function) missingComments(span tree.Span, text string) (lost []csyntax.Token) {
	for _, token := range f.file.TokensIn(span.Start, span.End) {
		if token.Kind == csyntax.Comment || token.Kind == csyntax.Directive {
			first, _, _ := strings.Cut(f.file.Text(token.Start, token.End), "\n")
			if !strings.Contains(text, first) {
				lost = append(lost, token)
			}
		}
	}
	return lost
}

// missingInlineComments returns the comments that a patch's text lacks, in a form that can follow that text.
func (f *function) missingInlineComments(span tree.Span, text string) (comments string) {
	for _, token := range f.missingComments(span, text) {
		if token.Kind == csyntax.Directive {
			f.refuse(token.Start, "a preprocessor directive lies within a statement that is rewritten")
		}
		comments += " " + f.file.Text(token.Start, token.End)
		if f.text[token.Start+1] == '/' {
			comments += f.newline + f.margin(token.Start)
		}
	}
	return comments
}
