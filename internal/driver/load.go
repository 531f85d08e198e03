// Package driver joins the parts of transcheck into its main job: read a program in any language, apply rules to
// it, verify the result, and write it back in the language that it came in.
//
//	unit, err := driver.Load("kernel.c", driver.LoadOptions{})
//	outcome, err := driver.Apply(ctx, rules, unit, driver.Options{})
//	os.Stdout.Write(outcome.Text)
package driver

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/bril"
	"transcheck/trans"
)

// A Language is a notation for programs. Each joins the table from a file of its own, lang_NAME.go.
type Language struct {
	Name       string   // as --lang and --to take it
	Extensions []string // with the dot
	// Read parses a file. It sets the unit's Program, and its Rewrite if that is to keep more than Format would.
	Read func(*ir.Source, LoadOptions) (*Unit, error)
	// Format writes any program in this language, or names a construct that the language lacks.
	Format func(*ir.Program) ([]byte, error)

	writeBril brilWriter // of Bril's two formats
}

var languages []*Language

func register(l *Language) { languages = append(languages, l) }

// A Unit is a program, with what is needed to write it back.
type Unit struct {
	Program  *ir.Program
	Path     string // "-" for standard input
	Language *Language
	// Rewrite returns the file's text for a copy of Program and the rewrites that were made to it. Its error is a
	// refusal: the language cannot safely express the result.
	Rewrite func(*ir.Program, []trans.Match) ([]byte, error)
	// Input, if not nil, reads the arguments of a function as the language passes them.
	Input func(name string, words []string) (*interp.Input, error)
	// Bril is the program as it is written, jumps and all, if it is Bril.
	Bril *bril.Program

	// confirm, if not nil, tests the text that Rewrite gave by rules of the language that graphs do not have.
	confirm func(ctx context.Context, text []byte, seed uint64) error
}

// Convert returns the program in a language. Between Bril's formats, every instruction stays as it is.
func (u *Unit) Convert(to *Language) ([]byte, error) {
	if u.Bril != nil && to.writeBril != nil {
		return to.writeBril(u.Bril)
	}
	return to.Format(u.Program)
}

// LoadOptions say how to read a program.
type LoadOptions struct {
	Lang  string    // if empty, the file's extension says; one that no language claims means "ir"
	Stdin io.Reader // the file "-"

	// For C.
	Include, Define []string
	AssumeNoAlias   bool
}

// LanguageNames returns the names of the languages, sorted.
func LanguageNames() []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.Name)
	}
	slices.Sort(names)
	return names
}

// LanguageNamed returns the language with that name.
func LanguageNamed(name string) (*Language, error) {
	for _, l := range languages {
		if l.Name == name {
			return l, nil
		}
	}
	return nil, fmt.Errorf("no language is called %q; there are %s", name, strings.Join(LanguageNames(), ", "))
}

func languageOf(file string, options LoadOptions) (*Language, error) {
	if options.Lang != "" {
		return LanguageNamed(options.Lang)
	}
	for _, l := range languages {
		if slices.Contains(l.Extensions, strings.ToLower(filepath.Ext(file))) {
			return l, nil
		}
	}
	return LanguageNamed("ir")
}

// Load reads the program in a file, or on options.Stdin if path is "-".
func Load(path string, options LoadOptions) (*Unit, error) {
	source, err := readSource(path, options.Stdin)
	if err != nil {
		return nil, err
	}
	unit, err := Parse(source, options)
	if err != nil {
		return nil, err
	}
	unit.Path = path
	return unit, nil
}

// Parse reads the program in a source.
func Parse(source *ir.Source, options LoadOptions) (*Unit, error) {
	language, err := languageOf(source.Name, options)
	if err != nil {
		return nil, err
	}
	unit, err := language.Read(source, options)
	if err != nil {
		return nil, err
	}
	unit.Path, unit.Language = source.Name, language
	if unit.Rewrite == nil {
		unit.Rewrite = func(p *ir.Program, _ []trans.Match) ([]byte, error) { return language.Format(p) }
	}
	return unit, nil
}

func readSource(path string, stdin io.Reader) (*ir.Source, error) {
	if path == "-" && stdin != nil {
		return ir.ReadSourceFrom("<stdin>", stdin)
	}
	return ir.ReadSource(path)
}
