package tree

import (
	"bytes"
	"slices"
	"sort"

	"transcheck/internal/csyntax"
)

// Text returns the bytes from start up to end.
func (f *File) Text(start, end int) string { return string(f.Source.Text[start:end]) }

// TextOf returns the bytes of a span.
func (f *File) TextOf(s Span) string { return f.Text(s.Start, s.End) }

// TokensIn returns the tokens that start from start up to end.
func (f *File) TokensIn(start, end int) []csyntax.Token {
	return f.Tokens[f.tokenAt(start):f.tokenAt(max(start, end))]
}

func (f *File) tokenAt(offset int) int {
	return sort.Search(len(f.Tokens), func(i int) bool { return f.Tokens[i].Start >= offset })
}

// WordsIn returns the text of each token in a span.
func (f *File) WordsIn(s Span) (words []string) {
	for _, token := range f.TokensIn(s.Start, s.End) {
		words = append(words, f.Text(token.Start, token.End))
	}
	return words
}

// IsMacro reports whether a name is that of a macro anywhere in the file.
func (f *File) IsMacro(name string) bool {
	_, is := f.macros[name]
	return is
}

// Hides reports whether a macro that is called in s may mention a name that its arguments do not.
func (f *File) Hides(s Span, name string) bool {
	var todo, seen []string
	for _, token := range f.TokensIn(s.Start, s.End) {
		if token.Kind == csyntax.Word {
			todo = append(todo, f.Text(token.Start, token.End))
		}
	}
	for len(todo) > 0 {
		word := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if inside, isMacro := f.macros[word]; isMacro && !slices.Contains(seen, word) {
			if slices.Contains(inside, name) || slices.Contains(inside, anyName) {
				return true
			}
			seen, todo = append(seen, word), append(todo, inside...)
		}
	}
	return false
}

// anyName stands in the replacement of a macro that could make any name or show one: it pastes or it quotes.
const anyName = "##"

// Mentions reports whether a name is that of a macro, has file scope, or occurs anywhere in the file's text.
func (f *File) Mentions(name string) bool {
	return f.names[name] || bytes.Contains(f.Source.Text, []byte(name))
}

// Taken reports whether a name means something in a function: it is a macro, has file scope, or occurs there.
func (f *File) Taken(name string, fn *Func) bool {
	return f.names[name] || slices.ContainsFunc(fn.Named, func(o *Object) bool { return o.Name == name }) ||
		slices.ContainsFunc(f.TokensIn(fn.Body.Start, fn.Body.End), func(t csyntax.Token) bool {
			return string(f.Source.Text[t.Start:t.End]) == name
		})
}
