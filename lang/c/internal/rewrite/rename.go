package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/tree"
)

// Where a rewrite brings two variables of one name together, this file renames one of them throughout its scope. From
// then on the function's view of the file gives the new name in any text that is copied, and the text that stays is
// edited. A name is not changed if a directive or a sizeof holds it, or a macro other than assert may hold or quote it.

// A renaming unwinds the writing of a function, which starts again with a new name for a variable.
type renaming struct{}

// nameOf returns the name that an object has in the new text.
func (f *function) nameOf(o *tree.Object) string {
	if name := f.renamed[f.variableOf(o)]; name != "" {
		return name
	}
	return o.Name
}

// separate renames one of two variables that share a name, if it can: the one that is declared later, or else the
// other. It then does not return. Either may be nil.
func (f *function) separate(a, b *ir.Var) {
	declared := func(v *ir.Var) int {
		if v == nil || len(f.inC(v).Objects) == 0 {
			return 0
		}
		return f.inC(v).Objects[0].Scope.Start
	}
	if declared(a) < declared(b) {
		a, b = b, a
	}
	for _, v := range []*ir.Var{a, b} {
		if uses := f.renamableUses(v); uses != nil {
			f.renamed[v] = f.freshName(f.inC(v).Name)
			f.file = f.file.WithWords(uses, f.renamed[v])
			f.renamedUses = append(f.renamedUses, uses...)
			panic(renaming{})
		}
	}
}

// renamableUses returns the tokens that name v, or nil if it is no local variable or is also named in another way.
func (f *function) renamableUses(v *ir.Var) (uses []csyntax.Token) {
	if v == nil || f.renamed[v] != "" {
		return nil
	}
	for _, o := range f.inC(v).Objects {
		if o.Storage == tree.Param || o.Within == nil || len(o.Sizes) > 0 || slices.Contains(f.old.Tree.Others, o.Name) {
			return nil
		}
		tokens := f.codeIn(o.Scope.Start, o.Scope.End)
		for i, token := range tokens {
			switch text := []byte(f.file.Text(token.Start, token.End)); {
			case string(text) != "assert" && f.file.Hides(tree.Span{Start: token.Start, End: token.End}, o.Name):
				return nil
			case !slices.Contains(wordsOf(text, token.Kind), o.Name):
			case token.Kind == csyntax.Directive:
				return nil
			case f.namesVariable(tokens, i) && f.objectAt(o.Name, token.Start) == o:
				uses = append(uses, token)
			}
		}
	}
	return uses
}

// codeIn returns the tokens from start up to end, without the comments.
func (f *function) codeIn(start, end int) []csyntax.Token {
	return slices.DeleteFunc(slices.Clone(f.file.TokensIn(start, end)), func(t csyntax.Token) bool { return t.Kind == csyntax.Comment })
}

// tokenText returns the text of one of some tokens, or a semicolon beyond their ends.
func (f *function) tokenText(tokens []csyntax.Token, i int) string {
	if i < 0 || i >= len(tokens) {
		return ";"
	}
	return f.file.Text(tokens[i].Start, tokens[i].End)
}

// followsSelector reports whether one of some tokens comes after `.` or `->`.
func (f *function) followsSelector(tokens []csyntax.Token, i int) bool {
	before := f.tokenText(tokens, i-1)
	return before == "." || before == ">" && f.tokenText(tokens, i-2) == "-" && f.tokenText(tokens, i-3) != "-"
}

// namesVariable reports whether one of some tokens, a word, is no member, tag or label.
func (f *function) namesVariable(tokens []csyntax.Token, i int) bool {
	before := f.tokenText(tokens, i-1)
	isLabel := f.tokenText(tokens, i+1) == ":" && (before == ";" || before == "{" || before == "}")
	return !f.followsSelector(tokens, i) && !isLabel && !slices.Contains([]string{"goto", "struct", "union", "enum"}, before)
}

// renamingEdits returns the edits for the renamed uses that no other edit covers.
func (f *function) renamingEdits(others []placedEdit) (edits []edit) {
	for _, use := range f.renamedUses {
		if !slices.ContainsFunc(others, func(e placedEdit) bool { return e.start <= use.Start && use.End <= e.end }) {
			edits = append(edits, edit{use.Start, use.End, f.file.Text(use.Start, use.End)})
		}
	}
	return edits
}
