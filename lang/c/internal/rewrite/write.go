package rewrite

import (
	"bytes"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// This file drives the printing of one region. An attempt may find that a variable must be wider, that a statement
// cannot be reused, or that arithmetic could overflow. It notes that in the choices, and the next attempt starts
// afresh from them.

// A writer is one attempt at a region's text.
type writer struct {
	*printer
	choices *choices

	guardState

	labels        map[string]string
	commented     map[*lower.Part]bool      // the statements whose comments have been written
	copied        map[*lower.Part]bool      // the statements whose text has been written
	commentedEnds map[int]bool              // where the comments beside statements that have been written end
	resumed       map[*ir.Node]ranges.Range // the values of an index before the start of its `for`; see noteResumed
	innermost     *stmt                     // the loop of the region around what is being written, or nil
	toWiden       []*ir.Var                 // the indices that the next attempt is to widen
	retry         bool                      // choices has changed
}

// choices are what earlier attempts at a region have shown to be needed.
type choices struct {
	widened     map[*ir.Var]bool     // the indices that it declares anew as `long`
	notReusable map[*lower.Part]bool // the statements whose text must not be reused
	limit       int                  // the index in inputBits of the bound on inputs
	inputs      []*ir.Expr           // the values that its guard bounds
}

func newChoices() *choices {
	return &choices{widened: map[*ir.Var]bool{}, notReusable: map[*lower.Part]bool{}}
}

func (f *function) newWriter(r *region, c *choices) *writer {
	w := &writer{
		printer: f.newPrinter(r), choices: c,
		labels: map[string]string{}, commented: map[*lower.Part]bool{}, copied: map[*lower.Part]bool{},
		commentedEnds: map[int]bool{}, resumed: map[*ir.Node]ranges.Range{},
	}
	w.wide = c.widened
	return w
}

// writeRegion returns the edit, and whether it keeps the old text as another branch.
func (f *function) writeRegion(r *region) (edit, bool) {
	f.checkPragmas(r.span(), true)
	c := newChoices()
	for {
		w := f.newWriter(r, c)
		text := w.attempt()
		switch {
		case w.retry:
			for _, v := range w.toWiden {
				c.widened[v] = true
			}
		case len(w.overflows) > 0 && !f.outdated:
			w.tightenGuard()
		default:
			w.checkForm(text)
			r.widened = c.widened
			return w.replace(text), w.guarded()
		}
	}
}

func (w *writer) guarded() bool { return len(w.conditions) > 0 }

// attempt returns the region's new text, for the place where its old text starts.
func (w *writer) attempt() string {
	w.prepareGuard()
	w.testsOverlap = w.testsOverlap && !w.isGuardedAlready()
	w.assumeInputs()
	if w.testsOverlap {
		w.testOverlap()
	}
	w.requireConditions()
	stmts, column := w.outline(), w.column(w.region.span().Start)
	outliving, braces := w.declareAll(stmts)
	w.checkNames(stmts, w.bindings(outliving))
	var head []string
	for _, v := range outliving {
		head = append(head, w.completed(w.declaration(v, false), v, w.region.entry))
	}
	head = append(head, w.nodelessDeclarations(stmts, column)...)
	w.commented[w.region.first()] = true
	inner := column
	if w.guarded() || braces {
		inner += w.step
	}
	body := w.list(stmts, inner)
	if !w.retry {
		w.checkRegionMacros(strings.Join(head, "\n") + body)
		w.checkDirectives()
	}
	if w.guarded() {
		body = w.guard(body, column)
	} else if braces {
		body = w.line(column) + "{" + body + w.line(column) + "}"
	}
	for _, token := range w.missingComments(w.region.span(), strings.Join(head, "\n")+body) {
		head = append(head, w.moved(token.Start, token.End, column))
	}
	if len(head) > 0 {
		body = w.line(column) + strings.Join(head, w.line(column)) + body
	}
	single := len(head) == 0 && !w.guarded() && (braces || w.isSingle(stmts) && !w.precedesElse())
	if w.region.parent.Kind != tree.Block && !single {
		return "{" + w.shift(body, w.step) + w.line(column) + "}"
	}
	return strings.TrimLeft(body, " \t\r\n")
}

// precedesElse reports whether an `else` follows the region, which an `if` at its end would capture.
func (w *writer) precedesElse() bool {
	for _, token := range w.file.TokensIn(w.region.span().End, w.old.Body.Span.End) {
		if token.Kind != csyntax.Comment {
			return w.file.Text(token.Start, token.End) == "else"
		}
	}
	return false
}

// replace returns the edit that puts text in the region's place. It deletes a line that would be left empty.
func (w *writer) replace(text string) edit {
	e := edit{w.region.span().Start, w.region.span().End, text}
	if w.guarded() {
		e.end = w.guardEnd()
	}
	rest, _, _ := bytes.Cut(w.text[e.end:], []byte{'\n'})
	blank := len(bytes.TrimSpace(rest)) == 0
	endsIn := func(kinds ...csyntax.TokenKind) bool {
		tokens := csyntax.Scan([]byte(text))
		return slices.Contains(kinds, tokens[len(tokens)-1].Kind)
	}
	switch {
	case text == "":
		return w.deletion(e.start, e.end)
	case !blank && endsIn(csyntax.Comment, csyntax.Directive): // it would swallow the rest of the line
		e.text += w.line(w.column(e.start))
	}
	return e
}

// line returns a line break and an indentation: the region's own, if that is as wide.
func (w *writer) line(column int) string {
	if margin := w.margin(w.region.span().Start); width(margin) == column {
		return w.newline + margin
	}
	return w.newline + w.indent(column)
}

// checkDirectives refuses if the region holds a directive that its new text cannot keep. An #if is kept only within a
// reused statement.
func (w *writer) checkDirectives() {
	for _, token := range w.file.TokensIn(w.region.span().Start, w.region.span().End) {
		if token.Kind != csyntax.Directive {
			continue
		}
		word, _ := w.file.Directive(token)
		carried := word == "pragma"
		for p := range w.copied {
			carried = carried || p.Holds(token.Start) && w.holdsWholeConditionals(p.Span)
		}
		if !carried {
			w.refuse(token.Start, "a #%s lies among the statements that are rewritten", word)
		}
	}
}

// holdsWholeConditionals reports whether the directives in a span are only pragmas, and #ifs with all their branches.
func (f *function) holdsWholeConditionals(span tree.Span) bool {
	depth := 0
	for _, token := range f.file.TokensIn(span.Start, span.End) {
		if token.Kind != csyntax.Directive {
			continue
		}
		switch word, _ := f.file.Directive(token); {
		case strings.HasPrefix(word, "if"):
			depth++
		case word == "endif" && depth > 0:
			depth--
		case word != "pragma" && (depth == 0 || !strings.HasPrefix(word, "el") && word != "error"):
			return false
		}
	}
	return depth == 0
}

// setUntil sets a variable, and returns a function that restores it.
func setUntil[T any](variable *T, value T) (restore func()) {
	old := *variable
	*variable = value
	return func() { *variable = old }
}
