package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang"
)

// This file refuses optional changes (see [lang.Change]) whose text turns out to have lost the form that its author
// gave it. worth.go has kept out most of those already.

// checkForm refuses the new text of a region if only optional changes have made it, and it has a `goto` or a `while`
// more than the old, or a variable for a part of an old expression.
func (w *writer) checkForm(text string) {
	if slices.ContainsFunc(w.region.oldNodes, func(old *ir.Node) bool { return w.required[old.ID] }) ||
		!slices.ContainsFunc(w.changes, func(c lang.Change) bool { return c.Optional }) {
		return
	}
	span := w.region.span()
	old, now := countWords(w.file.TextOf(span)), countWords(text)
	for _, word := range []string{"goto", "while", "for"} {
		if now[word] > old[word] && !w.guarded() {
			w.refuseAsWorse(span.Start, "the rewrite would add a `%s`", word)
		}
	}
	for _, v := range variables(w.region.nodes...) {
		if name := w.names[v]; !w.isNew(v) && name != "" && now[name] > 0 {
			w.refuseAsWorse(int(w.definitions[v][0].Pos)-1, "the rewrite would take this statement apart")
		}
	}
}

func countWords(text string) map[string]int {
	counts := map[string]int{}
	for _, token := range csyntax.Scan([]byte(text)) {
		if token.Kind == csyntax.Word {
			counts[text[token.Start:token.End]]++
		}
	}
	return counts
}

func (f *function) refuseAsWorse(offset int, format string, args ...any) {
	panic(refusal{err: f.errorAt(offset, format, args...), offset: offset, isWorse: true})
}

// requiredNodes returns the IDs of the old nodes of a function that a change which is not optional has touched.
func requiredNodes(changes []lang.Change, fn *ir.Func) map[int32]bool {
	required := map[int32]bool{}
	for _, c := range changes {
		if c.Func.Name != fn.Name || c.Optional {
			continue
		}
		for _, id := range c.Touched {
			required[id] = true
		}
		if c.Node != nil {
			required[c.Node.Origin] = true
		}
	}
	return required
}
