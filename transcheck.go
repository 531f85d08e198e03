// Package transcheck applies compiler optimisations that are written as rules, and verifies the result. It does in a
// few lines what the command of that name does:
//
//	rules, err := trans.Load("interchange")   // a standard rule, or a .trans file
//	file, err := transcheck.Load("kernel.c", transcheck.LoadOptions{})
//	outcome, err := transcheck.Apply(ctx, rules, file, transcheck.ApplyOptions{})
//	err = outcome.WriteFile("faster.c")       // fails if the result is not fit to use
//
// [Compare] decides whether one file is correct for another. A [File] can also be run and converted, and its graphs go
// to the packages that do the other jobs: trans matches rules and checks formulas, depend lists dependences,
// dataflow/analyses solves lattices, and prove decides whether a rule is sound on every program.
//
// The JSON of matches comes from [WriteMatchJSON], [WriteCheckJSON] and [Outcome.WriteJSON], and that of dependences is
// a [Deps]. An input, a run, and the results of equiv and prove encode themselves with encoding/json.
package transcheck

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/bril"
	"transcheck/lang/c"
)

// languages is the table of languages, in the order of their names.
var languages = []*lang.Language{bril.Language, bril.JSONLanguage, c.Language, lang.IR}

// LanguageNames returns the names of the built-in languages, sorted.
func LanguageNames() (names []string) {
	for _, language := range languages {
		names = append(names, language.Name)
	}
	return names
}

// Extensions returns the file extensions of the built-in languages, in lower case and with the dot.
func Extensions() (extensions []string) {
	for _, language := range languages {
		extensions = append(extensions, language.Extensions...)
	}
	return extensions
}

// LanguageNamed returns the built-in language with that name.
func LanguageNamed(name string) (*lang.Language, error) {
	if at := slices.Index(LanguageNames(), name); at >= 0 {
		return languages[at], nil
	}
	return nil, fmt.Errorf("no language is called %q; there are %s", name, strings.Join(LanguageNames(), ", "))
}

func languageOf(path string) *lang.Language {
	extension := strings.ToLower(filepath.Ext(path))
	for _, language := range languages {
		if slices.Contains(language.Extensions, extension) {
			return language
		}
	}
	return lang.IR
}

// A File is a program in some language. Its methods give its graphs, and write, convert and run it.
type File struct {
	lang.File
	Language *lang.Language
}

// LoadOptions say how to read a program.
type LoadOptions struct {
	// Language may be a built-in one or the caller's own. If it is nil, the file's extension says; one that no
	// language claims means [lang.IR].
	Language *lang.Language
	// Assume lists conditions such as `ld >= m`. Each is taken to hold whenever a function that has all its names is called.
	Assume []string
	// ReorderFloats lets a parallel loop combine floats in another order, which may change how they round.
	ReorderFloats bool
	lang.Options
}

// Load reads the program in a file. A fault in its text is an [*ir.Error].
func Load(path string, options LoadOptions) (*File, error) {
	source, err := ir.ReadSource(path)
	if err != nil {
		return nil, err
	}
	return Parse(source, options)
}

// Parse is [Load] for a text in memory.
func Parse(source *ir.Source, options LoadOptions) (*File, error) {
	language := options.Language
	if language == nil {
		language = languageOf(source.Name)
	}
	file, err := language.Read(source, options.Options)
	if err != nil {
		return nil, err
	}
	file.Program().ReordersFloats = options.ReorderFloats
	for _, text := range options.Assume {
		if err := depend.Assume(file.Program(), text); err != nil {
			return nil, err
		}
	}
	return &File{file, language}, nil
}
