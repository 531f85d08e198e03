// Package cpp is the C preprocessor, as GCC has it: translation phases 1 to 4.
//
//	#define TWICE(x) (2 * (x))
//	y = TWICE(n);
//
// gives the tokens `y = ( 2 * ( n ) ) ;`, where `y`, `=` and `;` lie where they are written and all the others lie at
// `TWICE(n)`. Places are the file's own: #line changes only __LINE__ and __FILE__. __DATE__ and __TIME__ are question
// marks, so that every run gives the same result. #embed, #import and assertions are refused.
package cpp

import (
	"slices"
	"strings"

	"transcheck/ir"
)

// Limits on the tokens that are read, on those that macros make and rescan, and on the depth of #include, which is gcc's.
const (
	maxWork         = 20_000_000
	maxMacroWork    = 5_000_000
	maxIncludeDepth = 200
)

// bytesPerToken is how many bytes of a long token, or of a header, count as one more token of work.
const bytesPerToken = 16

// A Host is the compiler and the files that the preprocessor works with. It is asked only what the source needs.
type Host interface {
	// Predefined returns the compiler's macros, which are not changed.
	Predefined() (map[string]*Macro, error)
	// SearchPath returns the directories of headers, in order.
	SearchPath() ([]Directory, error)
	// Read returns a header, or nil if there is no such file.
	Read(path string) (*ir.Source, error)
	// Has returns the value of an operator such as __has_builtin for a name.
	Has(operator, name string) (string, error)
}

// A Directory is a place to look for headers.
type Directory struct {
	Path       string
	QuotedOnly bool // #include <…> passes it by
	System     bool
}

// Options say what precedes a source and how it is read.
type Options struct {
	Host      Host
	Before    []*ir.Source // the directives that -D, -U and -include stand for
	Trigraphs bool
	// Hidden are macros that system headers take to be undefined.
	Hidden []string
}

// A Result is a preprocessed source.
type Result struct {
	Main     *File
	Tokens   []Token
	LineUses []Place             // where __LINE__ or __COUNTER__ is expanded
	Macros   map[string][]*Macro // every definition that the source saw, by name
}

// A preprocessor is the state of one run. Its methods panic with an *ir.Error on bad input.
type preprocessor struct {
	options  Options
	result   Result
	macros   map[string]*Macro // nil for a name that has been undefined
	pushed   map[string][]*Macro
	files    map[string]*File // by path; nil for one that does not exist
	once     map[string]bool  // the texts of the files that have #pragma once
	inputs   []*input         // the open files, innermost last
	contexts []context        // the open macro expansions, innermost last

	work, macroWork int
	counter         int // for __COUNTER__
	argumentDepth   int
}

// Run preprocesses a source.
func Run(source *ir.Source, options Options) (result *Result, err error) {
	defer catch(&err)
	p := newPreprocessor(options)
	for _, before := range options.Before {
		p.process(newFile(before, false))
	}
	p.result.Main = newFile(source, options.Trigraphs)
	p.result.Tokens = append(make([]Token, 0, len(p.result.Tokens)+len(source.Text)/4), p.result.Tokens...)
	p.process(p.result.Main)
	return &p.result, nil
}

// Definitions returns the macros that a text of directives defines.
func Definitions(source *ir.Source) (macros map[string]*Macro, err error) {
	defer catch(&err)
	p := newPreprocessor(Options{})
	p.process(newFile(source, false))
	return p.macros, nil
}

func newPreprocessor(options Options) *preprocessor {
	return &preprocessor{
		options: options, result: Result{Macros: map[string][]*Macro{}}, macros: map[string]*Macro{},
		pushed: map[string][]*Macro{}, files: map[string]*File{}, once: map[string]bool{},
	}
}

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *ir.Error:
		*err = cause
	default:
		panic(cause)
	}
}

// must places an error of the host.
func must(err error, at Place) {
	if err != nil {
		panic(at.Errorf("%v", err))
	}
}

func (p *preprocessor) process(file *File) {
	p.inputs = []*input{{lexer: newLexer(file), name: file.Name, directory: notOnPath}}
	for t := p.expanded(); t.Kind != end; t = p.expanded() {
		if t.Text == "_Pragma" {
			t = p.pragmaOperator(t)
		}
		if have := len(p.result.Tokens); have == cap(p.result.Tokens) { // append's smaller steps would copy far more
			p.result.Tokens = slices.Grow(p.result.Tokens, 2*have)
		}
		p.result.Tokens = append(p.result.Tokens, t)
	}
}

// spend counts work towards the limit.
func (p *preprocessor) spend(work int, at Place) {
	p.work += work
	if p.work > maxWork {
		panic(at.Errorf("the file and its headers have more than %d million tokens", maxWork/1_000_000))
	}
}

// spendOnMacros counts tokens that macros make or rescan.
func (p *preprocessor) spendOnMacros(work int, at Place) {
	p.macroWork += work
	if p.macroWork > maxMacroWork {
		panic(at.Errorf("macros make more than %d million tokens", maxMacroWork/1_000_000))
	}
}

// isReserved reports whether a compiler may have defined a name. The keywords of C23 are given as macros.
func isReserved(name string) bool {
	if rest, ok := strings.CutPrefix(name, "_"); ok {
		return rest != "" && (rest[0] == '_' || 'A' <= rest[0] && rest[0] <= 'Z')
	}
	switch name {
	case "linux", "unix", "bool", "true", "false", "nullptr", "static_assert", "alignas", "alignof", "thread_local":
		return true
	}
	return false
}
