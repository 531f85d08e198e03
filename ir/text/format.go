package text

import (
	"bytes"
	"slices"
	"strconv"

	"transcheck/ir"
)

// Format returns the text of a program. It keeps the comments, blank lines, labels, jumps and blocks that the
// program was written with, as far as edits allow. Parsing it gives the same graphs, but for a `var` at the top
// of a function for each variable whose type the text would not otherwise show.
func Format(p *ir.Program) []byte {
	var w writer
	if p.Source != nil {
		w.text = make([]byte, 0, len(p.Source.Text)*3/2)
	}
	if !p.DeclaresItself {
		w.text = appendData(w.text, p)
		w.opaques(p)
	}
	bare := p.Bare && len(p.Funcs) == 1 && len(w.text) == 0
	for _, f := range p.Funcs {
		w.function(f, bare)
	}
	return w.text
}

type writer struct {
	text     []byte
	outliner outliner
	margin   int32
}

// opaques declares the opaque callees of a program that did not come from text.
func (w *writer) opaques(p *ir.Program) {
	seen := map[string]bool{}
	declare := func(e *ir.Expr) {
		if e.Callee != nil && e.Callee.Opaque != "" && !seen[e.Callee.Name] {
			seen[e.Callee.Name] = true
			w.text = append(appendOpaque(w.text, e.Callee), '\n')
		}
	}
	for _, g := range p.Globals {
		for _, init := range g.Init {
			init.Value.Walk(declare)
		}
	}
	for _, f := range p.Funcs {
		for _, n := range f.Nodes {
			if !n.Removed {
				n.Walk(declare)
			}
		}
	}
}

func appendResult(b []byte, s *ir.Signature) []byte {
	if s.Result == nil {
		return b
	}
	return append(append(b, " -> "...), s.Result.String()...)
}

func appendOpaque(b []byte, s *ir.Signature) []byte {
	b = appendResult(append(b, "func "+s.Name...), s)
	switch {
	case s.Library:
		return append(b, " library"...)
	case s.Indirect:
		return append(b, " indirect"...)
	}
	return appendIf(append(b, " opaque "+ir.Quote(s.Opaque)...), s.Identity != "", " text "+ir.Quote(s.Identity))
}

func (w *writer) function(f *ir.Func, bare bool) {
	lines := w.outliner.outline(f)
	w.margin = 0
	if !bare {
		w.blank()
		w.outside(f, 0)
		w.header(f)
		w.margin = 1
	}
	if len(lines) > 0 && lines[0].Kind == LineComment && lines[0].joined && !bare {
		w.line(lines, 0)
		lines = lines[1:]
	}
	for _, declaration := range f.MissingDeclarations(w.outliner.items) {
		w.indent(0)
		w.text = append(declaration.Append(w.text), '\n')
	}
	for i := range lines {
		w.line(lines, i)
	}
	if !bare {
		w.text = append(w.text, "}\n"...)
		w.outside(f, f.Layout.Built)
		w.text = append(bytes.TrimRight(w.text, "\n"), '\n')
	}
}

func (w *writer) blank() {
	if len(w.text) > 0 && !bytes.HasSuffix(w.text, []byte("\n\n")) {
		w.text = append(w.text, '\n')
	}
}

// outside writes the comments and blank lines above or below a function.
func (w *writer) outside(f *ir.Func, before int32) {
	first, end := marksBefore(f, before)
	for i, m := range f.Layout.Marks[first:end] {
		if m.Kind == ir.MarkBlank {
			w.blank()
			continue
		}
		if m.Kind == ir.MarkTrailing && (i > 0 || before > 0) && w.canTrail() {
			w.text = append(w.text[:len(w.text)-1], "  "...)
		}
		w.text = append(append(w.text, f.Layout.Comments[m.Ref]...), '\n')
	}
}

// canTrail reports whether the last line ends a function or declares one, so that a comment can join it.
func (w *writer) canTrail() bool {
	body := w.text[:max(len(w.text)-1, 0)]
	last := body[bytes.LastIndexByte(body, '\n')+1:]
	return string(last) == "}" || bytes.HasPrefix(last, []byte("func ")) && bytes.Count(last, []byte(`"`)) == 2 &&
		last[len(last)-1] == '"'
}

func (w *writer) header(f *ir.Func) {
	b := append(appendIf(w.text, f.Internal, "static "), "func "+f.Name+"("...)
	for i, v := range f.Params {
		if i > 0 {
			b = append(b, ", "...)
		}
		b = append(appendIf(append(b, v.Name+": "...), v.Restrict, "restrict "), v.Type.String()...)
	}
	b = appendResult(append(b, ')'), f.Signature)
	b = appendIf(b, f.ResultUnset, " unset")
	b = appendIf(b, f.Variadic, " variadic")
	b = appendIf(b, f.Untyped, " untyped")
	b = appendIf(b, f.Fixed != "", " fixed "+ir.Quote(f.Fixed))
	for _, caveat := range f.Caveats {
		b = append(b, " caveat "+ir.Quote(caveat)...)
	}
	w.text = append(b, " {\n"...)
}

func appendIf(b []byte, wanted bool, text string) []byte {
	if wanted {
		return append(b, text...)
	}
	return b
}

func (w *writer) indent(depth int32) {
	for range w.margin + depth {
		w.text = append(w.text, "  "...)
	}
}

// line writes one of the lines, either on a line of its own or at the end of the last.
func (w *writer) line(lines []Line, i int) {
	line, last := &lines[i], len(w.text)-1
	if cap(w.text)-last < 256 {
		w.text = slices.Grow(w.text, last+256)
	}
	switch kind := line.Kind; {
	case kind == LineBlank:
	case kind == LineComment && line.joined && last >= 0:
		w.text = append(w.text[:last], "  "...)
	case kind == LineGoto && line.joined:
		w.text = append(append(append(w.text[:last], " else "...), line.Text...), '\n')
		return
	case i > 0 && sharesLine(lines, i-1):
		w.text[last] = ' '
	case kind == LineLabel && onlyLabels(lines, i):
		w.indent(line.Depth - 1)
	default:
		w.indent(line.Depth)
	}
	w.text = append(line.append(w.text), '\n')
}

// sharesLine reports whether lines[i] is a label that has the next piece on its line.
func sharesLine(lines []Line, i int) bool {
	if lines[i].Kind != LineLabel || !lines[i].joined || i+1 == len(lines) {
		return false
	}
	next := lines[i+1].Kind
	return !next.isRemark() && !next.closesBlock()
}

// onlyLabels reports whether the line that starts with the label lines[i] holds no statement.
func onlyLabels(lines []Line, i int) bool {
	for sharesLine(lines, i) {
		i++
	}
	return lines[i].Kind == LineLabel
}

// String returns the text of l, without its indentation.
func (l Line) String() string { return string(l.append(nil)) }

func (l *Line) append(b []byte) []byte {
	switch l.Kind {
	case LineStmt:
		return l.stmt().Append(b)
	case LineIf:
		return append(l.stmt().Append(b), " {"...)
	case LineElseIf:
		return append(l.stmt().Append(append(b, "} else "...)), " {"...)
	case LineElse:
		return append(b, "} else {"...)
	case LineWhile:
		return append(l.Node.Parallel.Append(l.stmt().Src.Append(append(b, "while "...))), " {"...)
	case LineFor:
		return l.appendFor(b)
	case LineIfGoto:
		return append(append(l.stmt().Append(b), " goto "...), l.Text...)
	case LineEnd:
		return append(b, '}')
	case LineGoto:
		return append(append(b, "goto "...), l.Text...)
	case LineBreak:
		return append(b, "break"...)
	case LineContinue:
		return append(b, "continue"...)
	case LineLabel:
		return append(append(b, l.Text...), ':')
	}
	return append(b, l.Text...)
}

// stmt returns the statement of l as it is to be written.
func (l *Line) stmt() ir.Stmt {
	return ir.Stmt{Kind: l.Node.Kind, Dst: l.Node.Dst.ShowingBounds(), Src: l.Node.Src.ShowingBounds()}
}

func (l *Line) appendFor(b []byte) []byte {
	test, way := l.Node.Succ[0].Src, " to "
	if test.Op == ir.OpGe {
		way = " downto "
	}
	b = test.Args[1].ShowingBounds().Append(append(l.stmt().Append(append(b, "for "...)), way...))
	if size := forStride(l.Node.Dst, test, l.Step.Stmt); size != 1 {
		b = strconv.AppendInt(append(b, " step "...), size, 10)
	}
	return append(l.Node.Succ[0].Parallel.Append(b), " {"...)
}
