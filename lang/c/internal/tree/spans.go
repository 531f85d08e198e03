package tree

import (
	"slices"

	"modernc.org/cc/v4"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// This file finds the bytes of each part of a function. The converter passes over the tokens in order and logs where
// each lies. All the tokens of a macro call lie at the call's start, so a part is whole if its neighbours lie elsewhere.

type logged struct {
	offset int
	word   string
	macro  string // the innermost one without parameters that made it
}

type pendingSpan struct {
	span        *Span
	expr        *Expr // or nil for a statement
	first, last int
}

// pass logs the tokens that are present.
func (c *converter) pass(tokens ...cc.Token) {
	for _, token := range tokens {
		if token.Ch == 0 {
			continue
		}
		entry := logged{offset: c.anchor, word: token.SrcStr()}
		if !c.muted {
			if at := c.file.position(token); at.Filename == c.file.Source.Name {
				entry.offset, entry.macro = at.Offset, at.Macro
			} else {
				c.fn.Fixed = "its body holds an #include"
				entry.offset = c.here()
			}
		}
		c.log = append(c.log, entry)
	}
}

// mute starts converting something whose parts get no spans, and whose tokens stay out of the log of what holds it.
func (c *converter) mute() (restore func()) {
	log, muted, anchor := c.log, c.muted, c.anchor
	c.anchor = c.here()
	c.log, c.muted = nil, true
	return func() { c.log, c.muted, c.anchor = log, muted, anchor }
}

// begin starts a part of the tree, and returns the mark that ends it.
func (c *converter) begin() int {
	c.depth++
	if c.depth > ir.MaxNesting {
		panic(c.file.tooDeep(c.here()))
	}
	return len(c.log)
}

func (c *converter) end(s *Span, mark int) {
	c.depth--
	c.cover(s, mark)
}

// cover makes s the span of the tokens logged since mark.
func (c *converter) cover(s *Span, mark int) {
	if mark < len(c.log) && !c.muted {
		c.spans = append(c.spans, pendingSpan{span: s, first: mark, last: len(c.log) - 1})
	} else {
		*s = Span{Start: c.here(), End: c.here()}
	}
}

// coverExpr gives e the span and the tokens logged since mark.
func (c *converter) coverExpr(e *Expr, mark int) {
	e.tokens = c.log[mark:]
	c.cover(&e.Span, mark)
	if last := len(c.spans) - 1; last >= 0 && c.spans[last].span == &e.Span {
		c.spans[last].expr = e
	}
}

func (c *converter) here() int {
	if len(c.log) == 0 {
		return c.anchor
	}
	return c.log[len(c.log)-1].offset
}

func (c *converter) settleSpans() {
	for _, p := range c.spans {
		first := c.log[p.first].offset
		last := c.log[p.last].offset
		next := len(c.file.Source.Text)
		if p.last+1 < len(c.log) {
			next = c.log[p.last+1].offset
		}
		whole := next > last && (p.first == 0 || c.log[p.first-1].offset < first)
		*p.span = Span{Start: first, End: max(first, c.file.endOf(c.log[p.last], next)), Whole: whole}
		if e := p.expr; e != nil && e.Constant && whole && c.file.isSymbolic(e) {
			e.Symbol = c.file.TextOf(e.Span)
		} else if e != nil && e.Constant && e.Symbol == "" && (e.Kind == Literal || e.Kind == Paren) {
			e.Symbol = c.macroOf(p.first, p.last)
		}
	}
}

// macroOf returns the macro without parameters whose replacement is just some tokens of the log, or "". Those may lie
// within the call of another macro, and so have no text of their own.
func (c *converter) macroOf(first, last int) string {
	macro := c.log[first].macro
	if c.log[last].macro != macro || c.log[first-1].macro == macro || c.log[last+1].macro == macro || isTruthValue(macro) {
		return ""
	}
	return macro
}

// isSymbolic reports whether a whole constant is the least text that holds a macro's value, or is a Symbol already.
func (f *File) isSymbolic(e *Expr) bool {
	if e.Kind != Literal {
		return slices.ContainsFunc(e.Kids, func(kid *Expr) bool { return !kid.Whole })
	}
	text := f.TextOf(e.Span)
	isName := text != "" && csyntax.TokenAt([]byte(text), 0).Kind == csyntax.Word && text != e.tokens[0].word
	return e.Symbol != "" || isName && !isTruthValue(text)
}

// isTruthValue reports whether a macro is one of <stdbool.h>, which are as good as literals.
func isTruthValue(macro string) bool { return macro == "true" || macro == "false" }

// endOf returns the end of a token, with the arguments of a macro or the rest of a string.
// The parser's next token lies at limit.
func (f *File) endOf(last logged, limit int) int {
	i := f.tokenAt(last.offset)
	if i == len(f.Tokens) || f.Tokens[i].Kind == csyntax.Punctuation {
		return min(last.offset+len(last.word), len(f.Source.Text))
	}
	first, depth := f.Tokens[i], 0
	end := first.End
	for _, token := range f.Tokens[i+1:] {
		c := f.Source.Text[token.Start]
		switch {
		case token.Start >= limit || first.Kind != csyntax.Word && first.Kind != csyntax.Quoted:
			return end
		case token.Kind == csyntax.Comment:
			continue
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && token.Kind != csyntax.Quoted && first.Kind != csyntax.Quoted:
			return end
		}
		end = token.End
	}
	return end
}
