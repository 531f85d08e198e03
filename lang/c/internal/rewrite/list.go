package rewrite

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// list returns some statements, each after a line break.
func (w *writer) list(items []*item, column int) string {
	var text strings.Builder
	for _, it := range items {
		for _, v := range it.before {
			text.WriteString(w.line(column) + w.declaration(v, w.firstNode(it)))
		}
		above, beside, start := "", "", w.line(column)
		if p := w.counterpart(it); p != nil {
			if !w.spent[p] {
				above = w.shift(w.above(p), column-w.column(p.Start))
			}
			if end := w.lineEnd(p.Span.End, w.span().End); !w.spentEnds[end] && it.Kind == ir.LineStmt {
				beside, w.spentEnds[end] = w.file.Text(p.Span.End, end), true
			}
			if w.spent[p] = true; w.column(p.Start) == column {
				start = w.newline + w.margin(p.Start)
			}
		}
		text.WriteString(above + start + w.statement(it, column, false) + beside)
	}
	return text.String()
}

func (w *writer) firstNode(it *item) *ir.Node {
	if len(it.nodes) == 0 || it.labelled {
		return w.entry
	}
	return it.nodes[0]
}

// counterpart returns the old statement whose comments an item takes, or nil.
func (w *writer) counterpart(it *item) *lower.Part {
	var p *lower.Part
	switch {
	case it.atom != nil:
		p = it.atom.Part
	case it.Node != nil:
		p = w.Sites[it.test().Origin].Part
	}
	if p != nil && p.Kind == tree.Declarator {
		p = p.Parent
	}
	if p == nil || !p.Whole || !w.holds(p) {
		return nil
	}
	return p
}

// isSingle reports whether some items are one statement of C, which needs no braces.
func (w *writer) isSingle(items []*item) bool {
	if len(items) != 1 {
		return false
	}
	it := items[0]
	return len(it.before) == 0 && it.Kind != ir.LineLabel && (it.Kind == ir.LineFor || !it.declares) &&
		(it.atom == nil || it.atom.Kind != tree.Declarator && it.atom.Kind != tree.Block) &&
		(it.Node == nil || it.atom != nil || it.Node.Kind != ir.Declare)
}

// statement returns an item's text. A block keeps its braces if it is a whole body or declares something.
func (w *writer) statement(it *item, column int, isBody bool) string {
	switch {
	case it.atom != nil:
		return w.copy(it, column, isBody)
	case it.leaves != nil:
		return w.jumpOut(it.leaves)
	}
	switch it.Kind {
	case ir.LineFor, ir.LineWhile:
		return w.loop(it, column)
	case ir.LineIf:
		return w.branch(it, column)
	case ir.LineIfGoto:
		return "if (" + w.condition(it.Node) + ") goto " + w.label(it.Text) + ";"
	case ir.LineGoto:
		return "goto " + w.label(it.Text) + ";"
	case ir.LineLabel:
		return w.label(it.Text) + ":;"
	case ir.LineBreak:
		return "break;"
	case ir.LineContinue:
		return "continue;"
	}
	text := w.shift(w.simple(it.Node, it.declares), column-w.column(int(it.Node.Pos)-1))
	if w.checkStore(it.Node); it.declares {
		text = w.typeName(it.Node.Dst.Var, true) + " " + text
	}
	return text + ";"
}

func (w *writer) label(name string) string {
	if w.labels[name] == "" {
		w.labels[name] = w.freshName("next")
	}
	return w.labels[name]
}

func (w *writer) jumpOut(out *exit) string {
	switch {
	case out.jump == nil && w.now.Result != nil:
		return "return 0;"
	case out.jump == nil:
		return "return;"
	case out.jump.Kind == tree.Goto:
		return "goto " + out.jump.Name + ";"
	case len(w.loops) > 0:
		w.refuse(out.jump.Start, "the rewrite puts this jump inside another loop")
	case out.jump.Kind == tree.Break:
		return "break;"
	}
	return "continue;"
}

// copy returns an atom's text.
func (w *writer) copy(it *item, column int, isBody bool) string {
	a := it.atom
	w.enter(a.nodes[0], w.origin(a.nodes[0]))
	if a.continues && (len(w.loops) == 0 || w.loops[len(w.loops)-1].Step != a.next) || w.speculated(a.Part) &&
		!w.cannotOverflow(a.nodes) {
		w.broken[a.Part], w.retry = true, true
	}
	start, end := a.Start, a.Span.End
	declares := slices.ContainsFunc(a.Kids, func(p *lower.Part) bool { return p.Kind == tree.Declaration })
	if a.Kind == tree.Block && !isBody && !declares && w.text[start] == '{' && w.text[end-1] == '}' {
		inner := w.file.TokensIn(w.lineEnd(start+1, end), end-1)
		if last := inner[len(inner)-1]; inner[0].Kind != csyntax.Directive && last.Kind != csyntax.Directive {
			start, end = inner[0].Start, last.End
		}
	}
	renamed := w.replacements(a.values, w.Graph.Nodes[a.First:a.End]...)
	a.Walk(func(p *lower.Part) {
		if p.Kind == tree.Label && (w.copied[p] || w.guarded()) {
			renamed[p.Name+":"] = w.freshName(p.Name)
		} else if o := p.Object; o != nil && o.Storage == tree.Static && !o.External && w.copied[p] {
			w.refuse(p.Start, "the rewrite would make two of the static variable %s", o.Name)
		}
		w.copied[p] = true
	})
	text := w.shift(w.substituted(start, end, renamed), column-w.column(start))
	switch {
	case a.Kind != tree.Declarator:
		return text
	case w.anchored(a.Part):
		return w.declarator(a.Part, text)
	case it.declares:
		return w.typeName(w.variableOf(a.Object), true) + " " + text + ";"
	}
	return text + ";"
}

// shell returns the old statement of one of some kinds whose layout an if or a loop takes, or nil.
func (w *writer) shell(it *item, kinds ...tree.StmtKind) *lower.Part {
	if p := w.counterpart(it); p != nil && slices.Contains(kinds, p.Kind) && p.Head.Whole && p.Kids[0].Whole {
		return p
	}
	return nil
}

func (w *writer) loop(it *item, column int) string {
	defer w.env.Scope()()
	var head string
	if it.Kind == ir.LineFor {
		head = w.shift(w.header(it), column-w.column(int(it.Node.Pos)-1))
	} else {
		head = "while (" + w.condition(it.Node) + ")"
	}
	w.loops = append(w.loops, it)
	defer func() { w.loops = w.loops[:len(w.loops)-1] }()
	w.depth++
	defer func() { w.depth-- }()
	return head + w.body(it.body, w.shell(it, tree.For, tree.While), 0, column, false)
}

func (w *writer) branch(it *item, column int) string {
	old, test := w.shell(it, tree.If), w.condition(it.Node)
	head := "if (" + test + ")"
	if len(it.body) == 0 && len(it.otherwise) > 0 && (old == nil || len(old.Kids) == 1) {
		head, old, it = "if (!("+test+"))", nil, &item{body: it.otherwise}
	} else if old != nil && w.verbatim && it.Node.Equal(w.origin(it.Node).Stmt) {
		head = w.moved(old.Head.Start, old.Head.End, column)
	}
	w.depth++
	defer func() { w.depth-- }()
	text := head + w.body(it.body, old, 0, column, len(it.otherwise) > 0)
	if len(it.otherwise) == 0 {
		return text
	}
	if old != nil && len(old.Kids) < 2 {
		old = nil
	}
	if strings.HasSuffix(text, "}") && (old == nil ||
		!strings.Contains(w.file.Text(old.Kids[0].Span.End, w.opening(old, 1)), "\n")) {
		text += " else"
	} else {
		text += w.line(column) + "else"
	}
	if next := it.otherwise[0]; w.isSingle(it.otherwise) && next.Kind == ir.LineIf {
		return text + " " + w.branch(next, column)
	}
	return text + w.body(it.otherwise, old, 1, column, false)
}

// opening returns where the text before one of a statement's bodies ends: its header, or its `else`.
func (w *writer) opening(p *lower.Part, body int) int {
	if body == 0 {
		return p.Head.End
	}
	for _, token := range w.file.TokensIn(p.Kids[0].Span.End, p.Kids[1].Start) {
		if token.Kind == csyntax.Word {
			return token.End
		}
	}
	return p.Kids[1].Start
}

// body returns what follows a header, laid out as one of the bodies of an old statement was, if there is one.
func (w *writer) body(items []*item, old *lower.Part, which, column int, beforeElse bool) string {
	isBlock := len(items) == 1 && items[0].atom != nil && items[0].atom.Kind == tree.Block && len(items[0].before) == 0
	if old == nil || !old.Kids[which].Whole {
		if isBlock {
			return " " + w.statement(items[0], column, true)
		}
		return " {" + w.list(items, column+w.step) + w.line(column) + "}"
	}
	was, by := old.Kids[which], column-w.column(old.Start)
	gap, inner := w.shift(w.file.Text(w.opening(old, which), was.Start), by), w.column(was.Start)+by
	switch {
	case was.Kind == tree.Block && isBlock:
		return gap + w.statement(items[0], inner, true)
	case was.Kind == tree.Block && w.text[was.Start] == '{' && len(was.Kids) > 0 && w.startsLine(was.Kids[0].Start):
		open := w.file.Text(was.Start, w.lineEnd(was.Start+1, was.Kids[0].Start))
		below := w.wholeLines(w.lineEnd(was.Kids[len(was.Kids)-1].Span.End, was.Span.End), was.Span.End-1)
		if w.spent[was] {
			open, below = "{", ""
		}
		w.spent[was] = true
		return gap + open + w.list(items, w.column(was.Kids[0].Start)+by) + w.shift(below, by) + w.line(inner) + "}"
	case was.Kind != tree.Block && w.isSingle(items) && w.endsSafely(items[0], beforeElse) &&
		(w.startsLine(was.Start) || items[0].Kind == ir.LineStmt):
		return gap + w.statement(items[0], inner, true)
	}
	return w.body(items, nil, 0, column, false)
}

// endsSafely reports whether a statement can stand without braces, so that it takes no `else` that is not its own.
func (w *writer) endsSafely(it *item, beforeElse bool) bool {
	simple := it.Kind == ir.LineStmt && (it.atom == nil || len(it.atom.Kids) == 0) || it.Kind >= ir.LineGoto
	return simple || !beforeElse
}
