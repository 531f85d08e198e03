package text

import (
	"slices"
	"strings"
	"unsafe"

	"transcheck/ir"
	"transcheck/ir/internal/fault"
	"transcheck/ir/internal/slab"
)

// A Parser reads the tokens, expressions, types and simple statements that programs and rules share.
//
// Tok is its current token, and End the end of the one before. A method that meets a fault unwinds to the nearest
// [Parser.Try], so all use belongs inside one, and starts with a call of Next for the first token:
//
//	p := text.NewParser(src)
//	p.Resolve = func(name text.Token) *ir.Var { … }
//	err := p.Try(func() { p.Next(); pattern = p.Simple() })
type Parser struct {
	Source *ir.Source
	// Resolve returns the metavariable that a name in a pattern stands for, `_` included, or calls Fail.
	// Patterns are not typed, and their callees have only a Name.
	Resolve func(name Token) *ir.Var
	// ResolveOp, if set, is asked about a name that follows an operand. If it returns an `op` metavariable,
	// the name is an OpHole that binds as + does.
	ResolveOp func(name Token) *ir.Var

	scanState
	text   string
	notes  []note // those before Tok that nobody has taken
	depth  int
	height int // of the last expression read

	exprs   slab.Slab[ir.Expr]
	args    slab.Slab[*ir.Expr]
	stack   []*ir.Expr
	program *programParser // nil for patterns
}

// NewParser returns a parser that stands before the first token of src.
func NewParser(src *ir.Source) *Parser {
	text := unsafe.String(unsafe.SliceData(src.Text), len(src.Text)) // names and comments are cut from it, uncopied
	return &Parser{Source: src, text: text, scanState: scanState{Tok: Token{Kind: TokNewline}, line: 1}}
}

// Try calls parse and returns the *ir.Error that stopped it, if any. Calls may nest.
func (p *Parser) Try(parse func()) error {
	depth, stack := p.depth, len(p.stack)
	if f := fault.Catch(parse); f != nil {
		p.depth, p.stack = depth, p.stack[:stack]
		return p.Source.Errorf(ir.Pos(f.Pos), "%s", f.Cause)
	}
	return nil
}

// Fail stops parsing with an error at pos.
func (p *Parser) Fail(pos ir.Pos, format string, args ...any) { fault.Raise(pos, format, args...) }

// Expected stops parsing because the current token is not what it describes.
func (p *Parser) Expected(what string) {
	pos := p.Tok.Pos
	if (p.Tok.Kind == TokEOF || p.Tok.Kind == TokNewline) && p.End > 0 {
		pos = p.End
	}
	p.Fail(pos, "expected %s, found %s%s", what, p.Tok, p.foreignSyntaxHint())
}

// Mark returns the current place, for Rewind.
func (p *Parser) Mark() Checkpoint { return Checkpoint{p.scanState, len(p.notes)} }

// Rewind goes back to an earlier place.
func (p *Parser) Rewind(m Checkpoint) { p.scanState, p.notes = m.scanState, p.notes[:m.notes] }

// Peek returns the token after the current one.
func (p *Parser) Peek() Token {
	defer p.Rewind(p.Mark())
	p.Next()
	return p.Tok
}

// Is reports whether the current token is that word or sign.
func (p *Parser) Is(text string) bool { return p.Tok.Text == text }

// Take passes the current token if it is that word or sign, and reports whether it was.
func (p *Parser) Take(text string) bool {
	if !p.Is(text) {
		return false
	}
	p.Next()
	return true
}

// Need passes a word or sign that must come next.
func (p *Parser) Need(text string) {
	if !p.Take(text) {
		p.Expected(fault.Quote(text))
	}
}

// Name passes a name that must come next; what describes it for the message if there is none.
func (p *Parser) Name(what string) Token {
	name := p.Tok
	if name.Kind != TokName {
		if name.IsWord() {
			p.Fail(name.Pos, "expected %s, found %s, which is reserved", what, name)
		}
		p.Expected(what)
	}
	p.Next()
	return name
}

// SkipLines passes a line end, if one comes next.
func (p *Parser) SkipLines() { p.take(TokNewline) }

// Doc returns the comment on the lines just above the current token, without its `#` or `//` signs.
func (p *Parser) Doc() string {
	var lines []string
	for _, n := range slices.Backward(p.notes) {
		if n.text == "" || n.trailing || int(p.Tok.Line-n.line) != len(lines)+1 {
			break
		}
		lines = append(lines, strings.TrimPrefix(strings.TrimLeft(n.text, n.text[:1]), " "))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Enter counts a level of nesting against MaxNesting, until Leave.
func (p *Parser) Enter() {
	p.depth++
	if p.depth > ir.MaxNesting {
		p.Fail(p.Tok.Pos, "nesting is deeper than the limit of %d levels", ir.MaxNesting)
	}
}

// Leave undoes Enter.
func (p *Parser) Leave() { p.depth-- }

func (p *Parser) take(kind TokenKind) bool {
	if p.Tok.Kind != kind {
		return false
	}
	p.Next()
	return true
}

// close passes the bracket that closes the one at an earlier position.
func (p *Parser) close(kind TokenKind, opened ir.Pos) {
	if p.take(kind) {
		return
	}
	if p.Tok.First || p.Tok.Kind == TokEOF {
		p.Fail(opened, "this %s is never closed", fault.Quote(p.text[opened-1:opened]))
	}
	if kind == tokRParen {
		p.Expected("`)`")
	}
	if p.Tok.Kind == tokComma {
		p.Fail(p.Tok.Pos, "expected `]`, found `,`; each subscript has brackets of its own, as in `a[i][j]`")
	}
	p.Expected("`]`")
}

// foreignSyntaxHint returns advice if the current token is the syntax of another language.
func (p *Parser) foreignSyntaxHint() string {
	around := p.text[max(p.Tok.Pos-2, 0):]
	switch {
	case p.program == nil:
		return ""
	case strings.HasPrefix(around, "<<"):
		return "; did you mean `shl(a, b)`?"
	case strings.HasPrefix(around, ">>"):
		return "; did you mean `shr(a, b)`?"
	case strings.HasPrefix(around, "<>"):
		return "; did you mean `!=`?"
	case strings.HasPrefix(p.text[p.Tok.Pos-1:], "/*") || strings.HasPrefix(around, "/*"):
		return "; a comment starts with `#` or `//`"
	}
	if strings.HasSuffix(p.text[:max(p.End-1, 0)], " not") {
		return "; did you mean `!` for `not`?"
	}
	switch p.Tok.Text {
	case "=":
		return "; did you mean `==`?"
	case "and":
		return "; did you mean `&&`?"
	case "or":
		return "; did you mean `||`?"
	case "&":
		return "; did you mean `&&`, or `bitand(a, b)`?"
	case "then":
		return "; a block stands in braces"
	case "mod":
		return "; did you mean `%`?"
	}
	return ""
}
