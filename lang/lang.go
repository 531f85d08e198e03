// Package lang is the one interface between a programming language and the rest of transcheck, which sees only
// control-flow graphs.
//
//	file, err := language.Read(source, lang.Options{})   // text to graphs
//	after := file.Program().Clone()                      // … which rules then rewrite
//	text, err := file.Write(after, changes)              // graphs to text
//	version, err := file.ReadBack(text)
//	err = file.Confirm(ctx, version, options)            // by the rules that graphs do not show
//
// [IR] is transcheck's own language; packages c and bril hold the others. A new language is a package that declares a
// [Language], whose [File] embeds [Graphs] and overrides what differs, and an entry in the root package's table.
package lang

import (
	"context"

	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Language is a notation for programs. Callers ask what it can do, and never which one it is.
type Language struct {
	Name       string
	Extensions []string // of its files, in lower case and with the dot

	// Read parses a file. A fault in the text is an [*ir.Error].
	Read func(*ir.Source, Options) (File, error)
	// Format writes any program in this language, or names a construct that the language lacks.
	Format func(*ir.Program) ([]byte, error)

	// Lossless says that converting a file to this same language keeps all that its text holds, comments included.
	Lossless bool
	// OwnMachine says that the language runs on a machine of its own, which counts other steps than a graph's nodes
	// and forbids some of what a graph may do. Without one, [File.Confirm] and [File.Unchecked] find nothing.
	OwnMachine bool
	// Declines says that [File.Worsens] may hold, as it does where people keep the text and a compiler optimises it.
	Declines bool
}

// Options say how to read a file. A language ignores those that mean nothing to it.
type Options struct {
	Include       []string // where to look for headers, before the compiler's own
	Define        []string // macros, each NAME or NAME=TEXT
	AssumeNoAlias bool     // no two arrays overlap, as if every pointer were `restrict`
	IgnoreErrno   bool     // no other file reads the errno that a function of <math.h> sets
	StandAlone    bool     // the text is not trusted: it gets the built-in headers, and is refused if it names another file

	// Compiler names the C compiler whose macros and headers are used. By default it is the first of cc, gcc and clang
	// on PATH, if the machine is x86-64 Linux, and else [NoCompiler].
	Compiler string
	// Flags are flags of the C compiler, as on its command line. They follow those from the Database.
	Flags string
	// Database is a compile_commands.json, or its directory, from which the file's flags are taken.
	Database string
	// FlagsLike is a file whose flags serve if the Database has none for the one that is read.
	FlagsLike string
	// WithCallees adds to the program the functions that its loops call and that other files of the Database define.
	// They are marked as [ir.Signature.Linked]. Such a program is for analysis, and cannot be written.
	WithCallees bool
}

// NoCompiler is the Compiler that stands for built-in macros and headers, which are the same on every machine.
const NoCompiler = "none"

// A Change is one rewrite, as far as a writer needs to know of it.
type Change struct {
	Func    *ir.Func // in the rewritten program
	Node    *ir.Node // where the rule matched
	Assumes ir.Assumptions
	Marks   bool // it marks the loop at Node as parallel
	// Conditions must hold before the loop at Node, and the writer must test them.
	Conditions []depend.Condition
	Touched    []int32 // the origins of the nodes that it changed, beside Node
	// Optional says that the user did not ask for this rewrite in particular, so a writer may refuse it if it only makes
	// the text worse.
	Optional bool
}

// A File is a text that has been read.
type File interface {
	// Program returns the file's graphs, which must not be changed.
	Program() *ir.Program

	// Write returns the file's new text, given a copy of its program and the changes that were made to that. A function
	// that differs with no change listed may rest on any assumption. The error says why the language cannot safely
	// express the result.
	Write(after *ir.Program, changes []Change) ([]byte, error)
	// Worsens reports whether some edits to a copy of one of the functions would only make its text worse. It may be
	// called from several goroutines.
	Worsens(fn *ir.Func, edits []ir.Edit) bool
	// ReadBack reads a text that Write gave, as the file itself was read.
	ReadBack(text []byte) (File, error)
	// Convert returns the program in a language, or names a construct that the language lacks.
	Convert(to *Language) ([]byte, error)

	// Input returns the input that calls a function with some arguments, each written as on a command line. If the
	// name is empty the function is main, or else the only one.
	Input(name string, args []string) (*interp.Input, error)
	// Run runs the program as its language does.
	Run(ctx context.Context, in *interp.Input, options RunOptions) *Run

	// Confirm tests a new version of the file by the rules of the language that graphs do not show. The error is a
	// [*Mismatch], or the context's.
	Confirm(ctx context.Context, version File, options ConfirmOptions) error
	// Unchecked names such a rule that a function might break though its graph is proved correct, or returns "".
	// The words fit after "it is not proved".
	Unchecked(ctx context.Context, fn *ir.Func) string
}

// ConfirmOptions say what [File.Confirm] tests.
type ConfirmOptions struct {
	Seed uint64
	// Func, if not empty, is the only function to run. NewFunc is its name in the new version, if that is another.
	Func, NewFunc string
}

// A Mismatch is an input on which a function ends well, and its new version does not do the same.
type Mismatch struct {
	Input *interp.Input
	Cause string
	Err   *ir.Error // says all this, at the function
}

func (m *Mismatch) Error() string { return m.Err.Error() }

func (m *Mismatch) Unwrap() error { return m.Err }
