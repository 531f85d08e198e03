// Package toolchain gives the preprocessor what a C compiler would: its predefined macros, its headers and the effect
// of its flags.
//
//	tools, err := toolchain.New("p.c", lang.Options{Compiler: "clang", Flags: "-std=c11 -Iinclude"})
//	result, err := tools.Preprocess(source)
//
// The compiler is only ever asked about itself: it is given no source, and only flags from a fixed list.
// Without a compiler, built-in headers and macros stand for gcc and glibc on x86-64 Linux. Other targets, and flags
// that change what C means, are refused.
package toolchain

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"transcheck/ir"
	"transcheck/lang"
	"transcheck/lang/c/internal/cpp"
)

// MaxFileSize limits a C file and each of its headers.
const MaxFileSize = 16 << 20

//go:embed include
var builtInFiles embed.FS

// builtInDirectory is where the built-in headers seem to lie.
const builtInDirectory = "<built-in>"

// replacedHeaders are built in even where the library has them. Its assert names its line, so that every rewrite above
// one would change the program, and its type-generic macros rest on a builtin that the parser lacks.
var replacedHeaders = []string{"assert.h", "tgmath.h"}

// A Toolchain is a compiler with its flags. It is the [cpp.Host] of one source.
type Toolchain struct {
	flags      flags
	name       string // of the compiler: empty for the default, or lang.NoCompiler
	standAlone bool

	compiler *compiler // once it is needed
	path     []cpp.Directory
}

// New returns the toolchain for a file.
func New(file string, options lang.Options) (*Toolchain, error) {
	t := &Toolchain{name: options.Compiler, standAlone: options.StandAlone}
	if t.standAlone {
		t.name = lang.NoCompiler
	}
	if options.Database != "" {
		command, err := findCommand(options.Database, file, options.FlagsLike)
		if err != nil {
			return nil, err
		}
		if err := t.adopt(command); err != nil {
			return nil, fmt.Errorf("%s: %w", options.Database, err)
		}
	}
	args, err := splitCommand(options.Flags)
	if err != nil {
		return nil, err
	}
	if err := t.flags.read(args, ""); err != nil {
		return nil, err
	}
	t.flags.include = append(slices.Clone(options.Include), t.flags.include...)
	for _, definition := range options.Define {
		t.flags.define(definition)
	}
	if err := t.flags.check(); err != nil {
		return nil, err
	}
	if t.name != "" || len(t.flags.forCompiler) > 0 { // these may be refused, whatever the source holds
		if err := t.ask(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Dialect returns the one that the flags have chosen.
func (t *Toolchain) Dialect() Dialect { return t.flags.dialect }

// Preprocess returns the tokens of a source.
func (t *Toolchain) Preprocess(source *ir.Source) (*cpp.Result, error) {
	options := cpp.Options{
		Host: t, Trigraphs: t.flags.trigraphs,
		// These make glibc replace its functions by inline and checking versions, which mean the same.
		Hidden: []string{"__OPTIMIZE__", "_FORTIFY_SOURCE"},
	}
	if before := t.flags.macros + t.flags.forced; before != "" {
		options.Before = []*ir.Source{{Name: cpp.CommandLine, Text: []byte(before)}}
	}
	return cpp.Run(source, options)
}

func (t *Toolchain) ask() (err error) {
	if t.compiler == nil {
		t.compiler, err = findCompiler(t.name, t.flags.forCompiler)
	}
	if err == nil && t.compiler.fuses() && !t.flags.neverFuses {
		err = errors.New("the target has fused multiply-add, so the compiler may round a * b + c once or twice, " +
			"which is not modelled; compile with -ffp-contract=off")
	}
	return err
}

// Predefined returns the compiler's macros.
func (t *Toolchain) Predefined() (map[string]*cpp.Macro, error) {
	if err := t.ask(); err != nil {
		return nil, err
	}
	return t.compiler.macros, nil
}

// Has returns the compiler's answer to an operator such as __has_builtin.
func (t *Toolchain) Has(operator, name string) (string, error) {
	if err := t.ask(); err != nil {
		return "", err
	}
	return t.compiler.has(operator, name)
}

// SearchPath returns the directories of -iquote, -I and -isystem, the compiler's own, and those of -idirafter.
// As in gcc, a directory that is named twice counts once, and as a system directory if it is one.
func (t *Toolchain) SearchPath() ([]cpp.Directory, error) {
	if t.path != nil {
		return t.path, nil
	}
	if err := t.ask(); err != nil {
		return nil, err
	}
	var system []string
	for _, directory := range slices.Concat(t.flags.system, t.compiler.directories, t.flags.after) {
		if !holdsDirectory(system, directory) {
			system = append(system, directory)
		}
	}
	for _, directory := range t.flags.quoted {
		t.path = append(t.path, cpp.Directory{Path: directory, QuotedOnly: true})
	}
	for i, directory := range t.flags.include {
		if !holdsDirectory(system, directory) && !holdsDirectory(t.flags.include[:i], directory) {
			t.path = append(t.path, cpp.Directory{Path: directory, System: isLibraryDirectory(directory)})
		}
	}
	for _, directory := range system {
		t.path = append(t.path, cpp.Directory{Path: directory, System: true})
	}
	return t.path, nil
}

func holdsDirectory(directories []string, directory string) bool {
	info, err := os.Stat(directory)
	return err == nil && slices.ContainsFunc(directories, func(other string) bool {
		otherInfo, err := os.Stat(other)
		return err == nil && os.SameFile(info, otherInfo)
	})
}

// isLibraryDirectory reports whether a directory holds the headers of a C library.
func isLibraryDirectory(directory string) bool {
	_, err := os.Stat(directory + "/features.h")
	_, errStdio := os.Stat(directory + "/stdio.h")
	return err == nil && errStdio == nil
}

// Read returns a header, or nil if there is none.
func (t *Toolchain) Read(name string) (*ir.Source, error) {
	if header, ok := strings.CutPrefix(name, builtInDirectory+"/"); ok {
		return builtInHeader(header), nil
	}
	if t.standAlone {
		return nil, nil
	}
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil || info.IsDir():
		return nil, nil
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not an ordinary file", name)
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("%s is too large: a header may have at most %d MiB", name, MaxFileSize>>20)
	case slices.Contains(replacedHeaders, path.Base(name)) &&
		(isLibraryDirectory(path.Dir(name)) || t.compiler != nil && slices.Contains(t.compiler.directories, path.Dir(name))):
		return builtInHeader(path.Base(name)), nil
	}
	return ir.ReadSource(name)
}

// builtInHeader returns a built-in header, or nil.
func builtInHeader(name string) *ir.Source {
	text, err := builtInFiles.ReadFile("include/" + name)
	if err != nil {
		return nil
	}
	return &ir.Source{Name: builtInDirectory + "/" + name, Text: text}
}
