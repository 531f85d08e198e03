package tree

import (
	"bytes"
	"slices"
	"sort"
	"sync"

	"transcheck/internal/csyntax"
)

// A word is a token that a view of the file spells in another way.
type word struct {
	csyntax.Token
	text string
}

// WithWords returns a view of the file in which [File.Text] gives another text for some tokens. Offsets stay the file's.
func (f *File) WithWords(tokens []csyntax.Token, text string) *File {
	view := *f
	view.words = slices.Clone(f.words)
	for _, token := range tokens {
		view.words = append(view.words, word{token, text})
	}
	slices.SortFunc(view.words, func(a, b word) int { return a.Start - b.Start })
	return &view
}

// Text returns the bytes from start up to end.
func (f *File) Text(start, end int) string {
	var before []byte
	first, _ := slices.BinarySearchFunc(f.words, start, func(w word, offset int) int { return w.Start - offset })
	for _, w := range f.words[first:] {
		if w.End > end {
			break
		}
		before = append(append(before, f.Source.Text[start:w.Start]...), w.text...)
		start = w.End
	}
	return string(before) + string(f.Source.Text[start:end])
}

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

// TakenIn returns the test whether a name means something in a function: it is a macro, has file scope, or occurs there.
func (f *File) TakenIn(fn *Func) func(name string) bool {
	local := sync.OnceValue(func() map[string]bool {
		names := map[string]bool{}
		for _, o := range fn.Named {
			names[o.Name] = true
		}
		for _, word := range f.WordsIn(fn.Body.Span) {
			names[word] = true
		}
		return names
	})
	return func(name string) bool { return f.names[name] || local()[name] }
}
