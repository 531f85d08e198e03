package syntax

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/text"
)

// A part is the stretch of a file from one item's keyword to the last token before the next.
type part struct {
	Span
	keyword string
	name    string // or the path of an import
	namePos ir.Pos
	start   text.Parser // stands on the first token; each reading works on a copy
}

func startsItem(word string) bool {
	return word == "let" || word == "rule" || word == "strategy" || word == "import"
}

// split cuts a file into its parts. It finds every fault in the tokens, so that later readings meet none.
func (ld *loader) split(src *ir.Source) []part {
	var parts []part
	in := text.NewParser(src)
	must(in.Try(func() {
		for in.Next(); in.Tok.Kind != text.TokEOF; {
			p := part{Span: Span{Source: src, Pos: in.Tok.Pos}, keyword: in.Tok.Text, start: *in}
			refuseBareDefinition(in, src)
			if !startsItem(p.keyword) {
				in.Fail(p.Pos, "expected `rule`, `let`, `strategy` or `import`, found %s%s", in.Tok, notAnItem(p.keyword))
			}
			in.Next()
			p.name, p.namePos = in.Tok.Text, in.Tok.Pos
			if p.keyword == "import" {
				p.name = importedPath(in)
			} else if startsItem(p.name) {
				in.Fail(p.namePos, "`%s` starts an item, and cannot be a name", p.name)
			} else {
				in.Name("the name of the " + strings.Replace(p.keyword, "let", "macro", 1))
			}
			for in.SkipLines(); p.keyword != "import" && in.Tok.Kind != text.TokEOF && !startsItem(in.Tok.Text); {
				refuseBareDefinition(in, src)
				in.Next()
			}
			p.End = in.End
			ld.countSize(p.Span, 1)
			parts = append(parts, p)
		}
	}))
	return parts
}

// refuseBareDefinition fails at a line that starts like `name(x: var) =`, with no keyword before it.
func refuseBareDefinition(in *text.Parser, src *ir.Source) {
	name := in.Tok
	isAtMargin := name.Pos <= 1 || src.Text[name.Pos-2] == '\n'
	if name.Kind != text.TokName || startsItem(name.Text) || !isAtMargin {
		return
	}
	defer in.Rewind(in.Mark())
	in.Next()
	if in.Tok.Text == "(" {
		for in.Tok.Text != ")" && in.Tok.Line == name.Line && in.Tok.Kind != text.TokEOF {
			in.Next()
		}
		in.Next()
	}
	if in.Tok.Text == "=" {
		in.Fail(name.Pos, "a definition starts with its keyword: write `let %s` for a macro, or `strategy %[1]s`", name.Text)
	}
}

func notAnItem(word string) string {
	if word == "func" {
		return "; this looks like a program, and the rules come first on the command line"
	}
	return ir.DidYouMean(word, []string{"rule", "let", "strategy", "import"})
}

func importedPath(in *text.Parser) string {
	if in.Tok.Kind != text.TokString {
		in.Expected("a file's name in quotes")
	}
	defer in.Next()
	return strings.Trim(in.Tok.Text, `"`)
}

// wholeOf returns a text as one part.
func wholeOf(src *ir.Source) part {
	in := text.NewParser(src)
	p := part{Span: Span{Source: src, Pos: 1}}
	must(in.Try(func() {
		in.Next()
		for p.start = *in; in.Tok.Kind != text.TokEOF; {
			in.Next()
		}
	}))
	p.End = max(in.End, 1)
	return p
}

// doc returns the comment above the part, on one line.
func (p part) doc() string { return strings.ReplaceAll(p.start.Doc(), "\n", " ") }

// textWithComment returns the part's lines, and those of the comment above it.
func (p part) textWithComment() string {
	text := p.Source.Text
	start := int(p.Pos) - 1
	lines := 0
	if doc := p.start.Doc(); doc != "" {
		lines = strings.Count(doc, "\n") + 1
	}
	for range lines {
		start = bytes.LastIndexByte(text[:max(start-1, 0)], '\n') + 1
	}
	rest, _, _ := bytes.Cut(text[p.End-1:], []byte{'\n'})
	return string(text[start:int(p.End)-1+len(rest)]) + "\n"
}

// A parser reads one part.
type parser struct {
	*loader
	item  *item
	scope *scope
	part  part
	in    text.Parser

	names []binding
	slots *slots
	query *Query // if undeclared names are the program's
	use   *Span  // of the outermost macro, while one is expanded

	lines     bool // line ends count, as they do among actions
	wildcards bool // this is a pattern
}

func (ld *loader) parser(it *item, of part) *parser {
	p := &parser{loader: ld, item: it, scope: it.scope, part: of, in: of.start, slots: &slots{}}
	p.in.Resolve = func(name text.Token) *ir.Var {
		return &ir.Var{Ref: p.resolve(name.Text, name.Pos, ir.MetaExpr)} // a macro's argument may be any expression
	}
	p.in.ResolveOp = func(name text.Token) *ir.Var {
		if p.kindOf(name.Text) != ir.MetaOp {
			return nil
		}
		return p.term(name.Text).Var
	}
	return p
}

// token returns the current token. Past the part it is the end of the text.
func (p *parser) token() text.Token {
	if !p.lines {
		p.in.SkipLines()
	}
	if p.in.Tok.Pos >= p.part.End {
		return text.Token{Kind: text.TokEOF, Pos: p.part.End}
	}
	return p.in.Tok
}

func (p *parser) word() string { return p.token().Text }

func (p *parser) pos() ir.Pos { return p.token().Pos }

func (p *parser) isName() bool { return p.token().Kind == text.TokName }

func (p *parser) isNumber() bool {
	return p.token().Kind == text.TokInt || p.token().Kind == text.TokFloat
}

func (p *parser) atItemEnd() bool { return p.token().Kind == text.TokEOF }

func (p *parser) atClauseEnd() bool { return p.word() == "witness" || p.word() == "choose" }

func (p *parser) next() {
	if !p.atItemEnd() {
		p.in.Next()
	}
}

func (p *parser) peek() string {
	defer p.in.Rewind(p.in.Mark())
	p.next()
	return p.word()
}

func (p *parser) accept(word string) bool {
	if p.word() != word {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.fail("expected `%s`, found %s%s", word, p.found(), ir.DidYouMean(p.word(), []string{word}))
	}
}

// close passes the bracket that closes the one at an earlier place.
func (p *parser) close(bracket string, open ir.Pos) {
	if p.atItemEnd() || p.token().First && p.word() != bracket {
		p.failAt(open, "this `%c` is never closed", p.part.Source.Text[open-1])
	}
	p.expect(bracket)
}

func (p *parser) expectEnd(what string) {
	if !p.atItemEnd() {
		if p.word() == "=>" && p.part.keyword != "strategy" {
			p.fail("`=>` belongs to an action; in a formula, write `implies` or `->`")
		}
		words := slices.Concat([]string{"witness", "choose", "then", "followed", "preceded"}, opWords,
			[]string{"rule", "let", "strategy", "import"})
		p.fail("expected %s, found %s%s", what, p.found(), cmp.Or(wordHint(p.word()), ir.DidYouMean(p.word(), words)))
	}
}

func (p *parser) found() string {
	if p.atItemEnd() && p.part.keyword != "" {
		return "the end of `" + p.part.keyword + " " + p.part.name + "`"
	}
	return p.token().String()
}

func (p *parser) span(start ir.Pos) Span { return Span{p.part.Source, start, max(start, p.in.End)} }

// limitSpan returns the place to report a limit at: within a macro, its outermost use.
func (p *parser) limitSpan(pos ir.Pos) Span {
	if p.use != nil {
		return *p.use
	}
	return p.span(pos)
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.pos(), format, args...) }

func (p *parser) failAt(pos ir.Pos, format string, args ...any) {
	must(p.part.Source.Errorf(pos, format, args...))
}

// nest counts a level of nesting, and returns the function that leaves it.
func (p *parser) nest() func() {
	p.depth++
	if p.depth > ir.MaxNesting {
		must(p.limitSpan(p.pos()).Errorf("nesting, that of macros included, is deeper than the limit of %d levels", ir.MaxNesting))
	}
	return func() { p.depth-- }
}

// viaProgramParser runs a method of the parser for programs, which reads expressions, types and simple statements.
func viaProgramParser[T any](p *parser, parse func() T) (result T) {
	if p.atItemEnd() {
		p.fail("expected more, found %s", p.found())
	}
	must(p.in.Try(func() { result = parse() }))
	return result
}

func (p *parser) expr() *ir.Expr { return p.value(viaProgramParser(p, p.in.Expr)) }

// arithmetic reads an expression, but leaves comparisons, && and || to the formula.
func (p *parser) arithmetic() *ir.Expr {
	return p.value(viaProgramParser(p, func() *ir.Expr { return p.in.ExprFrom(ir.OpAdd.Precedence()) }))
}

// value checks that e holds no call, and counts its size.
func (p *parser) value(e *ir.Expr) *ir.Expr {
	at := p.limitSpan(p.in.End - 1)
	e.Walk(func(part *ir.Expr) {
		p.countSize(at, 1)
		if part.Op == ir.OpCall {
			var builtins []string
			for op := ir.OpMin; op <= ir.OpCeil; op++ {
				builtins = append(builtins, op.String())
			}
			p.failAt(part.Pos, "`%s` is not a built-in function, and an expression holds no call%s",
				part.Callee.Name, ir.DidYouMean(part.Callee.Name, builtins))
		}
	})
	return e
}
