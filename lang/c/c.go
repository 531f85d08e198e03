// Package c reads C as a program, and writes a rewritten program back into the text that it came from.
//
//	file, err := c.Language.Read(source, lang.Options{Include: []string{"utilities"}})
//	result, err := rules.Apply(ctx, file.Program(), trans.Options{})
//	text, err := file.Write(result.Program, transcheck.Changes(result.Rewrites))
//
// What has no model (`volatile`, a member of a union, a bit-field, a long double, assembly language) is read as a call
// to an opaque function, and blocks only the loops that hold it. Types are those of x86-64 Linux. No C compiler is
// needed. docs/c.md has the subset in full.
package c

import (
	"bytes"
	"sync/atomic"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang"
	"transcheck/lang/c/internal/emit"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/rewrite"
	"transcheck/lang/c/internal/tree"
)

// Language is C.
var Language = &lang.Language{
	Name: "c", Extensions: []string{".c", ".h"},
	Read: read, Format: Format, Declines: true,
}

// A file is a [lang.File] of C.
type file struct {
	lang.Graphs
	unit    *lower.Unit
	options lang.Options
	written atomic.Pointer[tree.File] // the last text that was written, until ReadBack takes it
}

func read(source *ir.Source, options lang.Options) (lang.File, error) {
	if options.StandAlone {
		if err := checkIncludes(source); err != nil {
			return nil, err
		}
	}
	parsed, err := tree.Parse(source, options)
	if err != nil {
		return nil, err
	}
	return lowered(parsed, options)
}

func lowered(parsed *tree.File, options lang.Options) (lang.File, error) {
	unit, err := lower.File(parsed, options.AssumeNoAlias)
	if err != nil {
		return nil, err
	}
	unit.Program.Limits.SetsErrno = !options.IgnoreErrno
	if options.WithCallees && options.Database != "" {
		if err := addCallees(unit.Program, options); err != nil {
			return nil, err
		}
	}
	effects.Summarize(unit.Program)
	return &file{Graphs: lang.Graphs{Of: unit.Program}, unit: unit, options: options}, nil
}

func (f *file) ReadBack(written []byte) (lang.File, error) {
	source, err := ir.NewSource(f.Of.Source.Name, written)
	if err != nil {
		return nil, err
	}
	if parsed := f.written.Swap(nil); parsed != nil && !source.Marked && bytes.Equal(parsed.Source.Text, source.Text) {
		return lowered(parsed, f.options)
	}
	return read(source, f.options)
}

// Write edits only what changed. What the changes assume of memory is tested at run time. The changes that C cannot
// express are named by a [lang.Refusals].
func (f *file) Write(after *ir.Program, changes []lang.Change) ([]byte, error) {
	text, err := f.writeWithMarks(after, changes)
	if err != nil {
		return nil, err
	}
	return f.Of.Source.Saved(text), nil
}

func (f *file) write(after *ir.Program, changes []lang.Change) ([]byte, error) {
	return rewrite.Text(f.unit, after, changes, func(text []byte) error {
		parsed, err := tree.Parse(&ir.Source{Name: f.Of.Source.Name, Text: text}, f.options)
		f.written.Store(parsed)
		return err
	})
}

// Worsens holds of edits that take a statement apart, change the form of a loop, or name a trivial value.
func (f *file) Worsens(fn *ir.Func, edits []ir.Edit) bool { return rewrite.Worsens(f.unit, fn, edits) }

// Format returns any program as C99, or names what C has no form for. The C has the program's outcome on each
// input on which the interpreter ends well.
func Format(p *ir.Program) ([]byte, error) { return emit.Program(p) }

// A Run is an input on which the interpreter ended well, and its result.
type Run = emit.Run

// SelfChecking returns a program as C with a main that repeats some runs. That prints `ok` if each has its events,
// result, arrays and cells, and else says what is wrong and exits with 1.
// Link it with -lm.
func SelfChecking(p *ir.Program, runs []Run) ([]byte, error) { return emit.SelfChecking(p, runs) }
