// Package c reads numeric C99 as a program, and writes a rewritten program back into the text that it came from.
//
//	file, err := c.Read(source, c.Options{Include: []string{"utilities"}})
//	result, err := rules.Apply(ctx, file.Program, trans.Options{})
//	text, err := file.Rewrite(result.Program, nil)
//
// What has no model (a struct, `volatile`, a call to a function that the file does not define) is read as a call
// to an opaque function, and blocks only the loops that hold it. Types are those of x86-64 Linux. No C compiler is
// needed. docs/c.md has the subset in full.
package c

import (
	"errors"
	"strings"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/emit"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/rewrite"
	"transcheck/lang/c/internal/tree"
	"transcheck/trans"
)

// Options say how to read a file.
type Options struct {
	Include       []string // where to look for headers, before the built-in ones
	Define        []string // each NAME or NAME=TEXT
	AssumeNoAlias bool     // no two arrays overlap, as if every pointer were `restrict`
}

// A File is a C file and the program that models it.
type File struct {
	Program *ir.Program
	unit    *lower.Unit
	options Options
}

// Read reads a C file. Its error is an [*ir.Error].
func Read(source *ir.Source, options Options) (*File, error) {
	parsed, err := tree.Parse(source, options.Include, options.Define)
	if err != nil {
		return nil, err
	}
	unit, err := lower.File(parsed, options.AssumeNoAlias)
	if err != nil {
		return nil, err
	}
	return &File{Program: unit.Program, unit: unit, options: options}, nil
}

// Input returns the input that calls a function with some arguments, written as for [interp.ParseArgs]. Extents
// that C does not pass are those of the arrays given, and globals have their first values.
func (f *File) Input(name string, words []string) (*interp.Input, error) {
	return f.unit.Input(name, words)
}

// Rewrite returns the file with the changes that some rewrites made to a copy of its program. If rewrites is nil,
// any rule may have made them. The error, an [*ir.Error], says why the result cannot safely be written as C.
func (f *File) Rewrite(after *ir.Program, rewrites []trans.Match) ([]byte, error) {
	assumes := map[string]ir.Assumptions{}
	for _, m := range rewrites {
		assumes[m.Func.Name] |= m.Assumes
	}
	text, err := rewrite.Text(f.unit, after, func(fn *ir.Func) rewrite.Reliance {
		switch {
		case rewrites == nil || assumes[fn.Name].Has(ir.ArraysApartThroughout):
			return rewrite.Anywhere
		case assumes[fn.Name].Has(ir.ArraysApart):
			return rewrite.InLoops
		}
		return rewrite.NotAtAll
	})
	if err != nil {
		return nil, err
	}
	if err := f.checkReadable(text); err != nil {
		return nil, err
	}
	return f.Program.Source.Saved(text), nil
}

// checkReadable refuses a text that is not C, as when a local type is named outside its scope.
func (f *File) checkReadable(text []byte) error {
	source := f.Program.Source
	_, err := tree.Parse(&ir.Source{Name: source.Name, Text: text}, f.options.Include, f.options.Define)
	if fault := (*ir.Error)(nil); errors.As(err, &fault) {
		same := 0
		for same < min(len(text), len(source.Text)) && text[same] == source.Text[same] {
			same++
		}
		return source.Errorf(ir.Pos(same+1), "the rewritten C would not compile: %s, in `%s`", fault.Cause, strings.TrimSpace(fault.Text))
	}
	return err
}

// Format returns any program as C99, or names what C has no form for. The C has the program's outcome on each
// input on which the interpreter ends well.
func Format(p *ir.Program) ([]byte, error) { return emit.Program(p) }

// A Run is an input on which the interpreter ended well, and its result.
type Run = emit.Run

// SelfChecking returns a program as C with a main that repeats some runs. That prints `ok` if each has its events,
// result, arrays and cells, and else says what is wrong and exits with 1.
// Link it with -lm.
func SelfChecking(p *ir.Program, runs []Run) ([]byte, error) { return emit.SelfChecking(p, runs) }
