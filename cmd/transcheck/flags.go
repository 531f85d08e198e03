package main

import (
	"bytes"
	"errors"
	"os"

	"transcheck"
	"transcheck/internal/safefile"
	"transcheck/ir"
	"transcheck/lang"
	"transcheck/prove/gen"
)

// The flags that several commands share. A command embeds those that it takes.

type jsonFlag struct {
	JSON bool `name:"json" help:"Print the result as one JSON object."`
}

type featuresFlag struct {
	Features []string `placeholder:"NAME" help:"Generate programs with only these of: loops, arrays, pointers, heap, calls, floats, division, sized."`
}

func (f featuresFlag) features() (gen.Features, error) {
	if f.Features == nil {
		return gen.All, nil
	}
	return gen.ParseFeatures(f.Features)
}

type seedFlag struct {
	Seed uint64 `default:"1" placeholder:"N" help:"Seed for all that is random."`
}

type solverFlag struct {
	Solver string `env:"TRANSCHECK_SOLVER" placeholder:"PROGRAM" help:"SMT solver: z3, cvc5, the path of either, or none. By default, the first of them on PATH."`
}

// programFlags say how to read a program.
type programFlags struct {
	readingFlags
	Database      string   `name:"compile-commands" short:"p" placeholder:"DIR|FILE" group:"Reading programs:" help:"C: take the file's flags from a compile_commands.json."`
	Assume        []string `sep:"none" placeholder:"CONDITION" group:"Reading programs:" help:"Take a condition such as 'ld >= m' to hold on entry to each function that has its names."`
	ReorderFloats bool     `group:"Reading programs:" help:"Let a parallel loop add up floats in another order, which may change how they round."`

	withCallees bool // read the other files of the database that define what the loops call
}

// readingFlags are the programFlags but for -p, which run has for another purpose.
type readingFlags struct {
	Lang          string   `placeholder:"LANG" group:"Reading programs:" help:"Language of the program: ${languages}. By default, its extension says."`
	Include       []string `short:"I" sep:"none" placeholder:"DIR" group:"Reading programs:" help:"C: search DIR for headers."`
	Define        []string `short:"D" sep:"none" placeholder:"NAME[=VALUE]" group:"Reading programs:" help:"C: define a macro."`
	CC            string   `name:"cc" placeholder:"PROGRAM" group:"Reading programs:" help:"C: compiler whose macros and headers to use, or none for the built-in ones. By default, the first of cc, gcc and clang on PATH."`
	CFlags        string   `name:"cflags" placeholder:"FLAGS" group:"Reading programs:" help:"C: further flags of the compiler, as in --cflags='-std=c99 -isystem lib'."`
	AssumeNoAlias bool     `group:"Reading programs:" help:"C: take pointer and array parameters never to overlap."`
	IgnoreErrno   bool     `group:"Reading programs:" help:"C: take no other file to read the errno that sqrt, exp and the like set."`
}

// load reads the program in a file, or on standard input if path is "-".
func (f *programFlags) load(s *session, path string) (*transcheck.File, error) {
	return f.loadLike(s, path, "")
}

// loadLike is load for a version of another file, whose compiler flags serve if it has none of its own.
func (f *programFlags) loadLike(s *session, path, other string) (_ *transcheck.File, err error) {
	options := transcheck.LoadOptions{Assume: f.Assume, ReorderFloats: f.ReorderFloats, Options: lang.Options{
		Include: f.Include, Define: f.Define, AssumeNoAlias: f.AssumeNoAlias, IgnoreErrno: f.IgnoreErrno,
		Compiler: f.CC, Flags: f.CFlags, Database: f.Database, FlagsLike: other, WithCallees: f.withCallees,
	}}
	if f.Lang != "" {
		if options.Language, err = transcheck.LanguageNamed(f.Lang); err != nil {
			return nil, err
		}
	}
	if path != "-" {
		return transcheck.Load(path, options)
	}
	source, err := ir.ReadSourceFrom("<stdin>", s.stdin)
	if err != nil {
		return nil, err
	}
	return transcheck.Parse(source, options)
}

// outputFlags say where a new version of a program goes.
type outputFlags struct {
	Output string `short:"o" xor:"output" placeholder:"FILE" help:"Write the program to FILE."`
	Write  bool   `short:"w" xor:"output" help:"Write the program back to its own file."`
	Diff   bool   `help:"Print a unified diff in place of the program."`
}

// checkFor refuses flags that do not suit the program's path.
func (f *outputFlags) checkFor(path string) error {
	if f.Write && path == "-" {
		return errors.New("-w needs a file, and the program comes from standard input")
	}
	return nil
}

// emit sends text, the new version of a source, where the flags say.
func (f *outputFlags) emit(s *session, source *ir.Source, text []byte) error {
	printed, err := f.route(source, text)
	s.out.Write(printed)
	return err
}

// route writes the file that the flags name, and returns what is left for standard output.
func (f *outputFlags) route(source *ir.Source, text []byte) (printed []byte, err error) {
	old := source.Text
	if bytes.HasPrefix(text, []byte(ir.ByteOrderMark)) {
		old = source.Saved(old)
	}
	isAsRead := func(now []byte) bool {
		again, err := ir.NewSource(source.Name, now)
		return now != nil && err == nil && bytes.Equal(again.Text, source.Text)
	}
	switch {
	case f.Write && !bytes.Equal(text, old):
		err = safefile.WriteBack(source.Name, text, isAsRead)
	case isSameFile(f.Output, source.Name) && !isStdout(f.Output):
		err = safefile.WriteBack(f.Output, text, isAsRead)
	case f.Output != "" && !isStdout(f.Output):
		err = safefile.Write(f.Output, text)
	case !f.Write:
		printed = text
	}
	if f.Diff && err == nil {
		printed = nil
		if !bytes.Equal(text, old) {
			printed = unifiedDiff(source.Name, source.Saved(source.Text), text)
		}
	}
	return printed, err
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// isStdout includes /dev/stdout, which may lead to a file that the shell has opened to append to.
func isStdout(path string) bool { return path == "-" || path == "/dev/stdout" }

// writeFile writes a file whole or not at all. The path "-" is standard output.
func (s *session) writeFile(path string, data []byte) error {
	if isStdout(path) {
		_, err := s.out.Write(data)
		return err
	}
	return safefile.Write(path, data)
}
