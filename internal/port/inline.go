package port

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// Inline translates the asm statements of a C file. All other bytes stay, after any definitions that the
// translations need.
func (p *Porter) Inline(ctx context.Context, src []byte) (*Result, error) {
	s, result := scan(tokenize(src)), &Result{}
	var body, code bytes.Buffer
	newline, done := "\n", 0
	if bytes.Contains(src, []byte("\r\n")) {
		newline = "\r\n"
	}
	for _, st := range s.statements {
		it, err := attempt(st.line, func(it *Item) {
			lines := p.statement(ctx, s, st, it)
			start := bytes.LastIndexByte(src[:st.start], '\n') + 1
			lineBreak := newline + string(src[start:st.start-len(bytes.TrimLeft(src[start:st.start], " \t"))])
			if st.macro != nil {
				lineBreak = " \\" + lineBreak
			}
			translation := strings.Join(lines, lineBreak)
			body.Write(src[done:st.start])
			body.WriteString(translation)
			code.WriteString(translation)
			done = st.end
		})
		if err != nil {
			return nil, err
		}
		result.Items = append(result.Items, it)
	}
	body.Write(src[done:])
	rest, hasMark := bytes.CutPrefix(body.Bytes(), []byte(ir.ByteOrderMark))
	if hasMark {
		result.Text = []byte(ir.ByteOrderMark)
	}
	result.Text = slices.Concat(result.Text, []byte(strings.ReplaceAll(prelude(code.String()), "\n", newline)), rest)
	return result, nil
}

// A cOperand is one `[name] "constraint" (expression)`.
type cOperand struct {
	name, constraint, expr string
	isOutput               bool
	isPlain                bool   // the expression is one variable's name
	isAlone                bool   // it is an output, and the statement says that it changes nothing else
	whole, member          string // if it is a member of a structure, which may have no address
	operand                       // where it is while the template runs
}

// An inline is a parsed asm statement.
type inline struct {
	template   string
	operands   []*cOperand
	clobbers   []string
	labels     []string
	isExtended bool
	isVolatile bool
}

// parse reads a statement whose body is one of its variants.
func (st statement) parse(body []token) *inline {
	sections := split(body, ":")
	in := &inline{template: stringValue(sections[0]), isExtended: len(sections) > 1}
	for i, section := range sections[1:] {
		for _, part := range split(section, ",") {
			switch {
			case len(section) == 0:
			case i < 2:
				in.operands = append(in.operands, parseOperand(part, i == 0, st.macro))
			case i == 2:
				in.clobbers = append(in.clobbers, strings.TrimPrefix(stringValue(part), "%"))
			default:
				in.labels = append(in.labels, spell(part))
			}
		}
	}
	in.isVolatile = len(in.operands) == 0 || !in.operands[0].isOutput || slices.Contains(st.qualifiers, "volatile") ||
		slices.Contains(in.clobbers, "memory") || len(in.labels) > 0
	if ops := in.operands; len(ops) > 0 && ops[0].isOutput && (len(ops) == 1 || !ops[1].isOutput) {
		ops[0].isAlone = !slices.Contains(in.clobbers, "memory")
	}
	return in
}

func parseOperand(tokens []token, isOutput bool, macro *directive) *cOperand {
	op := &cOperand{isOutput: isOutput}
	if len(tokens) > 3 && tokens[0].text == "[" {
		op.name, tokens = tokens[1].text, tokens[3:]
	}
	open := slices.IndexFunc(tokens, func(t token) bool { return t.text == "(" })
	if open < 1 || open+2 >= len(tokens) || tokens[len(tokens)-1].text != ")" {
		refuse("the operand `%s` is made by the preprocessor", spell(tokens))
	}
	expr := tokens[open+1 : len(tokens)-1]
	for len(expr) > 2 && expr[0].text == "(" && len(outermost(expr)) == 1 && expr[1].text != "{" {
		expr = expr[1 : len(expr)-1]
	}
	op.constraint = stringValue(tokens[:open])
	op.expr = spell(expr)
	op.isPlain = len(expr) == 1
	op.whole, op.member = splitMember(expr)
	if macro != nil && op.isPlain { // a parameter may stand for anything
		op.isPlain = !slices.Contains(macro.parameters(), op.expr) && op.expr != "__VA_ARGS__"
	}
	return op
}

// splitMember takes `s.name` or `p->name` apart. For any other expression it returns nothing.
func splitMember(expr []token) (whole, member string) {
	last := len(expr) - 1
	signs := strings.ReplaceAll(strings.Join(outermost(expr), ""), "->", ".")
	if last < 2 || strings.ContainsFunc(signs, func(r rune) bool { return !isSymbolRune(r) && r != ')' && r != ']' }) {
		return "", ""
	}
	switch expr[last-1].text {
	case ".":
		return spell(expr[:last-1]), expr[last].text
	case ">":
		return "*(" + spell(expr[:last-2]) + ")", expr[last].text
	}
	return "", ""
}

func (p *Porter) statement(ctx context.Context, s *scanner, st statement, it *Item) []string {
	switch {
	case st.foreign:
		panic(refusal{status: Portable, reason: "it is compiled only for another machine"})
	case st.register != "":
		panic(refusal{status: Machine, reason: "a variable that is kept in %" + st.register + " has no portable meaning"})
	case st.topLevel:
		refuse("it stands outside any function; move it to a .s file")
	case st.body == nil:
		refuse("its parentheses do not close within one macro, or have a preprocessor line between them")
	}
	all := s.variants(st)
	if all[0].test != "" {
		return choose(all, func(body []token) []string { return p.translate(ctx, st.parse(body), it) })
	}
	in := st.parse(all[0].body)
	if in.isOptimiserBarrier() {
		panic(refusal{status: Portable, reason: "it only hides values from the optimiser, which works on any machine"})
	}
	return p.translate(ctx, in, it)
}

// translate returns one C statement, without its semicolon.
func (p *Porter) translate(ctx context.Context, in *inline, it *Item) []string {
	l := newLifter()
	l.labels = in.labels
	l.liftInline(in)
	lines := l.emit(p.rewrite(ctx, l, it))
	if len(lines) == 1 && strings.HasPrefix(lines[0], "__") {
		return []string{strings.TrimSuffix(lines[0], ";")}
	}
	return slices.Concat([]string{"do { " + comment(in.template)}, indent(lines), []string{"} while (0)"})
}

// isOptimiserBarrier reports whether a statement is empty and has only portable operands.
func (in *inline) isOptimiserBarrier() bool {
	isOurs := func(op *cOperand) bool { return strings.Trim(op.constraint, "=+&%,rmginX0123456789") != "" }
	return strings.TrimSpace(in.template) == "" && len(in.operands) > 0 && !slices.ContainsFunc(in.operands, isOurs) &&
		!slices.ContainsFunc(in.clobbers, func(c string) bool { return c != "memory" && c != "cc" })
}

// comment returns the start of a template as a C comment.
func comment(template string) string {
	const longest = 72
	var parts []string
	for line := range strings.Lines(template) {
		line = strings.Trim(strings.Join(strings.Fields(line), " "), "; ")
		if line != "" {
			parts = append(parts, line)
		}
	}
	summary := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`*\?`, r) {
			return '.'
		}
		return r
	}, strings.Join(parts, "; "))
	if len(summary) > longest {
		summary = summary[:longest] + "..."
	}
	return "/* " + summary + " */"
}

func (l *lifter) liftInline(in *inline) {
	text := in.substitute()
	code := parseAssembly(text)
	for i, ln := range code {
		code[i] = decodeBytes(ln)
		checkPortable(code[i])
	}
	l.cOperands = in.operands
	isBarrier := slices.Contains(in.clobbers, "memory") || !in.isExtended
	for i, op := range in.operands {
		l.bind(i, op, code)
	}
	if in.isVolatile {
		l.call(nil, "volatile")
	}
	if isBarrier {
		l.call(nil, "barrier")
	}
	leave := func(label string) {
		if isBarrier {
			l.call(nil, "barrier")
		}
		for _, op := range in.operands {
			l.output(op)
		}
		if label != "" {
			l.snippet(nil, "goto "+label)
			l.b.Stmt(ir.Stmt{Kind: ir.Return})
		}
	}
	l.leave = leave
	l.liftBlock(code, 0)
	l.checkWritten(in, text)
	leave("")
}

// substitute returns the template as the assembler would get it, with `%<m|N>` for operand N under the modifier m.
func (in *inline) substitute() string {
	if !in.isExtended {
		return in.template
	}
	var b strings.Builder
	for rest, inBraces := in.template, false; rest != ""; {
		c := rest[0]
		rest = rest[1:]
		switch {
		case c == '|' && inBraces: // the Intel half of {att|intel}
			_, rest, _ = strings.Cut(rest, "}")
			inBraces = false
		case c == '{' || c == '}' && inBraces:
			inBraces = c == '{'
		case c != '%':
			b.WriteByte(c)
		case rest != "" && strings.Contains("%{|}", rest[:1]):
			b.WriteByte(rest[0])
			rest = rest[1:]
		case strings.HasPrefix(rest, "="):
			b.WriteByte('0')
			rest = rest[1:]
		default:
			modifier := rest[:len(rest)-len(strings.TrimLeft(rest, "abchklnqwxzHP"))]
			var index int
			index, rest = in.reference(rest[len(modifier):])
			fmt.Fprintf(&b, "%%<%s|%d>", modifier, index)
		}
	}
	return b.String()
}

// reference reads `3` or `[name]`. Labels are numbered after the operands, and after a twin for each `+`.
func (in *inline) reference(text string) (index int, rest string) {
	if name, after, ok := strings.Cut(text, "]"); ok && text[0] == '[' {
		if at := slices.Index(in.labels, name[1:]); at >= 0 {
			return len(in.operands) + at, after
		}
		index = slices.IndexFunc(in.operands, func(op *cOperand) bool { return op.name == name[1:] })
		if index >= 0 {
			return index, after
		}
	}
	rest = strings.TrimLeft(text, "0123456789")
	index, err := strconv.Atoi(text[:len(text)-len(rest)])
	if err == nil && index >= len(in.operands) {
		for i, op := range in.operands {
			if strings.Contains(op.constraint, "+") {
				index--
				if index < len(in.operands) {
					return i, rest
				}
			}
		}
	}
	if err != nil || index >= len(in.operands)+len(in.labels) {
		refuse("`%%%.8s` names no operand", text)
	}
	return index, rest
}

// needsMemory reports whether the code uses an operand where only memory will do.
func needsMemory(code []line, index int) bool {
	name := fmt.Sprintf("%%<|%d>", index)
	return slices.ContainsFunc(code, func(ln line) bool {
		at := slices.Index(ln.operands, name)
		return at >= 0 && (strings.HasPrefix(ln.mnemonic, "xchg") ||
			at == len(ln.operands)-1 && (ln.prefix == "lock" || strings.HasPrefix(ln.mnemonic, "prefetch")))
	})
}
