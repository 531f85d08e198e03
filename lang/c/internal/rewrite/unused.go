package rewrite

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
)

// A compiler warns of a variable that nothing reads. Where a rewrite has taken the last read away, this file deletes
// the declarator if the text names the variable nowhere else, and otherwise adds `(void)x;`.

// A usage holds the offsets, in order, at which each variable is used.
type usage map[*ir.Var][]int

// addUses adds the accesses of a node that count, each as where the statement of its origin ends.
func (f *function) addUses(uses usage, n *ir.Node, counts func(effects.Access) bool) {
	p := cmp.Or(f.old.Sites[n.Origin].Part, f.old.Body)
	for a := range effects.Accesses(n.Stmt) {
		if f.affected[a.Var] && n.Kind != ir.Declare && counts(a) {
			uses[a.Var] = append(uses[a.Var], p.Span.End-1)
		}
	}
}

// usages returns where the old text uses the variables that a change concerns, and where the new text reads them.
func (f *function) usages() (old, now usage) {
	old, now = usage{}, usage{}
	isRead := func(a effects.Access) bool { return a.Mode != effects.Write }
	for n := range f.old.Graph.All() {
		f.addUses(old, n, func(effects.Access) bool { return true })
		if r := f.owner[n.ID]; r != nil && r.keepsOld {
			f.addUses(now, n, isRead)
		}
	}
	for n := range f.now.All() {
		r := f.ownerOf(n)
		f.addUses(now, n, func(a effects.Access) bool { return isRead(a) && (r == nil || !r.widened[a.Var]) })
	}
	for v := range f.affected {
		slices.Sort(old[v])
		slices.Sort(now[v])
	}
	return old, now
}

// countIn returns how many of some offsets, which are in order, lie in a span.
func countIn(offsets []int, span tree.Span) int {
	first, _ := slices.BinarySearch(offsets, span.Start)
	end, _ := slices.BinarySearch(offsets, span.End)
	return end - first
}

// unusedEdits returns what keeps the variables that have lost their last read from a warning, given all other edits.
func (f *function) unusedEdits(others []placedEdit) (edits []edit) {
	old, now := f.usages()
	isLost := func(o *tree.Object) bool {
		v := f.variableOf(o)
		if v == nil || o.Pinned || o.Why != "" || o.Within == nil && o.Storage != tree.Param || countIn(old[v], o.Scope) == 0 {
			return false
		}
		return len(now[v]) == 0 || len(f.inC(v).Objects) > 1 && countIn(now[v], o.Scope) == 0
	}
	if body := f.old.Body; len(body.Kids) > 0 && f.text[body.Start] == '{' {
		lost := slices.DeleteFunc(slices.Clone(f.old.Tree.Params), func(o *tree.Object) bool { return !isLost(o) })
		edits = f.discard(edits, lost, body.Start+1, body.Kids[0].Start)
	}
	var words map[string][]int
	for _, p := range lower.Flatten(f.old.Body) {
		if p.Kind != tree.Declaration || !p.Whole || p.Parent.Kind != tree.Block || f.regionAt(p.Start) != nil {
			continue
		}
		var named []*tree.Object
		deleted := map[*lower.Part]bool{}
		for _, d := range p.Kids {
			if !isLost(d.Object) {
				continue
			}
			if words == nil {
				words = f.wordsAfter(others)
			}
			if f.isBare(d) && f.mentionsOf(d, words[f.nameOf(d.Object)]) == 1 {
				deleted[d] = true
			} else {
				named = append(named, d.Object)
			}
		}
		edits = f.discard(append(edits, f.withoutDeclarators(p, deleted)...), named, p.Span.End, p.Start)
	}
	return edits
}

// mentionsOf returns how many of the offsets of its name lie in the scope of a declarator, but for those in a region
// that declares the variable anew.
func (f *function) mentionsOf(d *lower.Part, offsets []int) (count int) {
	first, _ := slices.BinarySearch(offsets, d.Start)
	for _, offset := range offsets[first:] {
		if offset >= d.Object.Scope.End {
			break
		}
		if r := f.regionAt(offset); r == nil || !r.widened[f.variableOf(d.Object)] {
			count++
		}
	}
	return count
}

// isBare reports whether a declarator does nothing but declare a variable.
func (f *function) isBare(d *lower.Part) bool {
	return d.Whole && d.Object.Initializer == nil && !d.Object.Type.Varies() &&
		!strings.Contains(f.file.TextOf(d.Parent.Head), "{")
}

// wordsAfter returns the offsets, in order, of each word that the body has once some edits are made. Those of an edit
// count as at its start.
func (f *function) wordsAfter(edits []placedEdit) map[string][]int {
	words, at := map[string][]int{}, f.old.Body.Start
	note := func(text string, offset func(csyntax.Token) int) {
		for _, token := range csyntax.Scan([]byte(text)) {
			for _, word := range wordsOf([]byte(text[token.Start:token.End]), token.Kind) {
				words[word] = append(words[word], offset(token))
			}
		}
	}
	edits = append(inOrder(slices.Clone(edits)), placedEdit{edit: edit{start: f.old.Body.Span.End}})
	for _, e := range edits {
		note(string(f.text[at:max(at, e.start)]), func(token csyntax.Token) int { return at + token.Start })
		note(e.text, func(csyntax.Token) int { return max(at, e.start) })
		at = max(at, e.end)
	}
	return words
}

// wordsOf returns the words in a token: itself, or those of a directive.
func wordsOf(text []byte, kind csyntax.TokenKind) (words []string) {
	switch kind {
	case csyntax.Word:
		return []string{string(text)}
	case csyntax.Directive:
		for _, token := range csyntax.ScanDirective(text, csyntax.Token{End: len(text)}) {
			words = append(words, string(text[token.Start:token.End]))
		}
	}
	return words
}

// withoutDeclarators returns the edits that delete some declarators of a declaration.
func (f *function) withoutDeclarators(p *lower.Part, deleted map[*lower.Part]bool) (edits []edit) {
	if len(deleted) > 0 && len(deleted) == len(p.Kids) {
		return []edit{f.deletion(p.Start, f.lineEnd(p.Span.End, p.Parent.Span.End))}
	}
	keptBefore := false
	for i, d := range p.Kids {
		switch {
		case !deleted[d]:
			keptBefore = true
		case keptBefore:
			edits = append(edits, edit{p.Kids[i-1].Span.End, d.Span.End, ""})
		default:
			edits = append(edits, edit{d.Start, p.Kids[i+1].Start, ""})
		}
	}
	return edits
}

// deletion returns the edit that deletes some text with the spaces after it, and its line if that would be empty.
func (s style) deletion(start, end int) edit {
	rest, _, _ := bytes.Cut(s.text[end:], []byte{'\n'})
	switch {
	case len(bytes.TrimSpace(rest)) > 0:
		end += len(rest) - len(bytes.TrimLeft(rest, " \t"))
	case s.startsLine(start):
		start, end = s.lineStart(start), end+len(rest)+1
	}
	return edit{start, end, ""}
}

// discard adds the edit that puts `(void)x;` for some objects after an offset, laid out like the statement at another.
func (f *function) discard(edits []edit, objects []*tree.Object, after, like int) []edit {
	separator, text := " ", ""
	if f.startsLine(like) {
		separator, after = f.newline+f.margin(like), f.lineEnd(after, f.old.Body.Span.End)
	}
	for _, o := range objects {
		text += separator + "(void)" + f.nameOf(o) + ";"
	}
	if text == "" {
		return edits
	}
	return append(edits, edit{after, after, text})
}
