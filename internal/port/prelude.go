package port

import (
	"slices"
	"strings"
	"sync"

	"transcheck/internal/csyntax"
	"transcheck/ir"
)

// A definition is one type, macro or function of c/*.h. It starts at a line's first column, and its name is the
// first x86_ word in it that no earlier one has.
type definition struct {
	name, text, file string
	order            int
}

var definitions = sync.OnceValue(func() map[string]*definition {
	byName := map[string]*definition{}
	var last *definition
	for _, file := range []string{"c/base.h", "c/integer.h", "c/memory.h", "c/vector.h"} {
		for line := range strings.Lines(string(must(files.ReadFile(file)))) {
			switch {
			case line == "\n" || strings.HasPrefix(line, "//"):
			case line[0] == ' ' || line[0] == '}':
				last.text += line
			default:
				names := ownWords(line)
				name := names[slices.IndexFunc(names, func(name string) bool { return byName[name] == nil })]
				last = &definition{name, line, file, len(byName)}
				byName[name] = last
			}
		}
	}
	return byName
})

// resultOf returns the type of a function that a rule names. One that is not ours returns a word.
func resultOf(name string) *ir.Type {
	d := definitions()["x86_"+name]
	if d != nil && (!strings.HasPrefix(d.text, "X86_FN") || strings.HasPrefix(d.text, "X86_FN x86_vec")) {
		return vector
	}
	return word
}

func ownWords(c string) []string {
	words := strings.FieldsFunc(c, func(r rune) bool { return r >= 0x80 || !csyntax.IsWordByte(byte(r)) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(strings.ToLower(word), "x86_") })
}

// prelude returns the definitions that some C needs. Each has a guard, since two headers may bring the same one.
func prelude(c string) string {
	var needed []*definition
	for todo := ownWords(c); len(todo) > 0; todo = todo[1:] {
		if d := definitions()[todo[0]]; d != nil && !slices.Contains(needed, d) {
			needed = append(needed, d)
			todo = append(todo, ownWords(d.text)...)
		}
	}
	if needed == nil {
		return ""
	}
	slices.SortFunc(needed, func(a, b *definition) int { return a.order - b.order })
	var b strings.Builder
	b.WriteString("/* Definitions for the x86-64 assembly that transcheck port has translated below. */\n")
	for _, d := range needed {
		b.WriteString("#ifndef " + d.name + "\n")
		if !strings.HasPrefix(d.text, "#define") {
			b.WriteString("#define " + d.name + " " + d.name + "\n")
		}
		b.WriteString(d.text + "#endif\n")
	}
	return b.String() + "\n"
}
