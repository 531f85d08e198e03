package rewrite

import (
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// This file prints a region's tree of statements. Each takes the comments, indentation and braces of the old
// statement that it comes from. A comment is written once, with the first copy. A column is a width of indentation.

// list returns the text of statements, each after a line break.
func (w *writer) list(stmts []*stmt, column int) string {
	var source strings.Builder
	for _, st := range stmts {
		for _, v := range st.declaredBefore {
			source.WriteString(w.line(column) + w.completed(w.declaration(v, false), v, w.firstNode(st)))
		}
		var above, beside string // its comments
		start := w.line(column)
		if p := w.counterpart(st); p != nil {
			if !w.commented[p] {
				above = w.shift(w.linesAbove(p), column-w.column(p.Start))
			}
			if end := w.lineEnd(p.Span.End, w.region.span().End); !w.commentedEnds[end] && st.Kind == text.LineStmt {
				beside = w.file.Text(p.Span.End, end)
				w.commentedEnds[end] = true
			}
			w.commented[p] = true
			if w.column(p.Start) == column {
				start = w.newline + w.margin(p.Start)
			}
		}
		source.WriteString(above + start + w.statement(st, column, false) + beside)
	}
	return source.String()
}

// firstNode returns the node at which a declaration before st takes effect.
func (w *writer) firstNode(st *stmt) *ir.Node {
	if len(st.nodes) == 0 || st.labelled {
		return w.region.entry
	}
	return st.nodes[0]
}

// counterpart returns the old statement whose comments st takes, or nil.
func (w *writer) counterpart(st *stmt) *lower.Part {
	var p *lower.Part
	switch {
	case st.reused != nil:
		p = st.reused.part
	case st.Node != nil:
		p = w.old.Sites[st.test().Origin].Part
	}
	if p != nil && p.Kind == tree.Declarator {
		p = p.Parent
	}
	if p == nil || !p.Whole || !w.region.holds(p) {
		return nil
	}
	return p
}

// isSingle reports whether a list is one statement of C, which needs no braces.
func (w *writer) isSingle(stmts []*stmt) bool {
	if len(stmts) != 1 {
		return false
	}
	st := stmts[0]
	return len(st.declaredBefore) == 0 && st.Kind != text.LineLabel && (st.Kind == text.LineFor || !st.declares) &&
		(st.reused == nil || st.reused.part.Kind != tree.Declarator && st.reused.part.Kind != tree.Block) &&
		(st.Node == nil || st.reused != nil || w.fixedDeclarator(st.Node) == nil)
}

// statement returns the text of st. A block keeps its braces if it is a whole body or declares something.
func (w *writer) statement(st *stmt, column int, isBody bool) string {
	switch {
	case st.reused != nil:
		return w.reusedText(st, column, isBody)
	case st.exit != nil:
		return w.jumpOut(st.exit)
	}
	switch st.Kind {
	case text.LineFor, text.LineWhile:
		return w.loop(st, column)
	case text.LineIf:
		return w.branch(st, column)
	case text.LineIfGoto:
		return "if (" + w.condition(st.Node) + ") goto " + w.label(st.Text) + ";"
	case text.LineGoto:
		return "goto " + w.label(st.Text) + ";"
	case text.LineLabel:
		return w.label(st.Text) + ":;"
	case text.LineBreak:
		return "break;"
	case text.LineContinue:
		return "continue;"
	}
	var source string
	if p := w.fixedDeclarator(st.Node); p != nil {
		source = w.fixedDeclaration(st.Node, p)
	} else {
		source = w.declaring(st)
	}
	w.checkStore(st.Node)
	return w.shift(source, column-w.column(int(st.Node.Pos)-1)) + ";"
}

// declaring returns the simple statement that is or starts st, as a declaration if it is to be one.
func (w *writer) declaring(st *stmt) string {
	text := w.simple(st.Node, st.declares)
	if st.declares {
		return initialised(w.declaration(st.Node.Dst.Var, true), text)
	}
	return text
}

func (w *writer) label(name string) string {
	if w.labels[name] == "" {
		w.labels[name] = w.freshName("next")
	}
	return w.labels[name]
}

func (w *writer) jumpOut(out *exit) string {
	switch {
	case out.jump == nil && w.now.Result != nil && w.now.Result.Kind == ir.Struct:
		return "return (" + w.old.Tree.Type.Elem.Declare("") + "){0};"
	case out.jump == nil && w.now.Result != nil:
		return "return 0;"
	case out.jump == nil:
		return "return;"
	case out.jump.Kind == tree.Goto:
		return "goto " + out.jump.Name + ";"
	case w.innermost != nil:
		w.refuse(out.jump.Start, "the rewrite puts this jump inside another loop")
	case out.jump.Kind == tree.Break:
		return "break;"
	}
	return "continue;"
}

// reusedText returns the old text of a reused statement. If that proves wrong in its new place, it asks for a retry.
func (w *writer) reusedText(st *stmt, column int, isBody bool) string {
	r := st.reused
	w.startNode(r.nodes[0], w.origin(r.nodes[0]))
	inOtherLoop := r.continues && (w.innermost == nil || w.innermost.Step != r.next)
	if inOtherLoop || w.speculated(r.part) && !w.cannotOverflow(r.nodes) {
		w.choices.notReusable[r.part] = true
		w.retry = true
	}
	start, end := r.part.Start, r.part.Span.End
	declares := slices.ContainsFunc(r.part.Kids, func(p *lower.Part) bool { return p.Kind == tree.Declaration })
	if r.part.Kind == tree.Block && !isBody && !declares && w.text[start] == '{' && w.text[end-1] == '}' {
		inner := w.file.TokensIn(w.lineEnd(start+1, end), end-1)
		if last := inner[len(inner)-1]; inner[0].Kind != csyntax.Directive && last.Kind != csyntax.Directive {
			start, end = inner[0].Start, last.End
		}
	}
	renamed := w.replacements(r.values, w.old.Graph.Nodes[r.part.First:r.part.End]...)
	for _, p := range lower.Flatten(r.part) {
		if isCopy := p.Kind == tree.Label && (w.copied[p] || w.guarded()); isCopy && len(p.Jumps) == 0 {
			renamed[p.Name+":"] = noLabel
		} else if isCopy {
			renamed[p.Name+":"] = w.freshName(p.Name)
		} else if o := p.Object; o != nil && o.Storage == tree.Static && !o.External && w.copied[p] {
			w.refuse(p.Start, "the rewrite would make two of the static variable %s", o.Name)
		}
		w.copied[p] = true
	}
	text := w.shift(w.substituted(start, end, renamed), column-w.column(start))
	switch {
	case r.part.Kind != tree.Declarator:
		return text
	case w.isFixed(r.part):
		return w.declarator(r.part, text)
	case st.declares:
		return initialised(w.declaration(w.variableOf(r.part.Object), true), w.asAssignment(r.part, text)) + ";"
	}
	return w.asAssignment(r.part, text) + ";"
}

// layoutModel returns the old if or loop whose layout st takes, if it has one of the kinds; else nil.
func (w *writer) layoutModel(st *stmt, kinds ...tree.StmtKind) *lower.Part {
	if p := w.counterpart(st); p != nil && slices.Contains(kinds, p.Kind) && p.Head.Whole && p.Kids[0].Whole {
		return p
	}
	return nil
}

func (w *writer) loop(st *stmt, column int) string {
	defer w.env.Scope()()
	var head string
	if st.Kind == text.LineFor {
		head = w.shift(w.header(st), column-w.column(int(st.Node.Pos)-1))
	} else {
		head = "while (" + w.condition(st.Node) + ")"
	}
	defer setUntil(&w.innermost, st)()
	defer setUntil(&w.depth, w.depth+1)()
	return head + w.body(st.body, w.layoutModel(st, tree.For, tree.While), 0, column, false)
}

func (w *writer) branch(st *stmt, column int) string {
	old, test := w.layoutModel(st, tree.If), w.condition(st.Node)
	head := "if (" + test + ")"
	if len(st.body) == 0 && len(st.otherwise) > 0 && (old == nil || len(old.Kids) == 1) {
		head = "if (!(" + test + "))"
		old = nil
		st = &stmt{body: st.otherwise}
	} else if old != nil && w.uncast && st.Node.Equal(w.origin(st.Node).Stmt) {
		head = w.moved(old.Head.Start, old.Head.End, column)
	}
	defer setUntil(&w.depth, w.depth+1)()
	w.noteResumed(st)
	forget := w.env.Scope()
	if st.Node != nil && !st.Node.Equal(w.origin(st.Node).Stmt) {
		w.assumeTested(st.Node.Src, st.body)
	}
	source := head + w.body(st.body, old, 0, column, len(st.otherwise) > 0)
	forget()
	if len(st.otherwise) == 0 {
		return source
	}
	if old != nil && len(old.Kids) < 2 {
		old = nil
	}
	if strings.HasSuffix(source, "}") && (old == nil ||
		!strings.Contains(w.file.Text(old.Kids[0].Span.End, w.opening(old, 1)), "\n")) {
		source += " else"
	} else {
		source += w.line(column) + "else"
	}
	if next := st.otherwise[0]; w.isSingle(st.otherwise) && next.Kind == text.LineIf {
		return source + " " + w.branch(next, column)
	}
	return source + w.body(st.otherwise, old, 1, column, false)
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

// body returns the text that follows a header. If old is not nil, it is laid out as old.Kids[which] was.
func (w *writer) body(stmts []*stmt, old *lower.Part, which, column int, beforeElse bool) string {
	isBlock := len(stmts) == 1 && stmts[0].reused != nil && stmts[0].reused.part.Kind == tree.Block &&
		len(stmts[0].declaredBefore) == 0
	if old == nil || !old.Kids[which].Whole {
		if isBlock {
			return " " + w.statement(stmts[0], column, true)
		}
		return " {" + w.list(stmts, column+w.step) + w.line(column) + "}"
	}
	was := old.Kids[which]
	by := column - w.column(old.Start)
	gap := w.shift(w.file.Text(w.opening(old, which), was.Start), by)
	inner := w.column(was.Start) + by
	switch {
	case was.Kind == tree.Block && isBlock:
		return gap + w.statement(stmts[0], inner, true)
	case was.Kind == tree.Block && w.text[was.Start] == '{' && len(was.Kids) > 0 && w.startsLine(was.Kids[0].Start):
		open := w.file.Text(was.Start, w.lineEnd(was.Start+1, was.Kids[0].Start))
		below := w.wholeLines(w.lineEnd(was.Kids[len(was.Kids)-1].Span.End, was.Span.End), was.Span.End-1)
		if w.commented[was] {
			open, below = "{", ""
		}
		w.commented[was] = true
		return gap + open + w.list(stmts, w.column(was.Kids[0].Start)+by) + w.shift(below, by) + w.line(inner) + "}"
	case was.Kind != tree.Block && w.isSingle(stmts) && w.avoidsDanglingElse(stmts[0], beforeElse) &&
		(w.startsLine(was.Start) || stmts[0].Kind == text.LineStmt):
		return gap + w.statement(stmts[0], inner, true)
	}
	return w.body(stmts, nil, 0, column, false)
}

// avoidsDanglingElse reports whether st can stand without braces and not capture an `else` that follows.
func (w *writer) avoidsDanglingElse(st *stmt, beforeElse bool) bool {
	simple := st.Kind == text.LineStmt && (st.reused == nil || len(st.reused.part.Kids) == 0) || isJumpOrLabel(st.Kind)
	return simple || !beforeElse
}
