package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"transcheck/internal/jsonout"
)

// A session is what a command knows of the outside.
type session struct {
	ctx    context.Context // cancelled by Ctrl-C
	stdin  io.Reader
	out    *bufio.Writer // for results. It keeps its first error, which is reported when the command returns
	stderr io.Writer
	colour palette // for stderr
}

// printf prints a result.
func (s *session) printf(format string, args ...any) { fmt.Fprintf(s.out, format, args...) }

// notef prints a reason or a summary as a line of standard error, after the results so far.
func (s *session) notef(format string, args ...any) {
	_ = s.out.Flush() // the writer keeps the error
	fmt.Fprintf(s.stderr, format+"\n", args...)
}

// printJSON prints v as the one object of --json.
func (s *session) printJSON(v any) error {
	encoded, err := jsonout.Marshal(v)
	s.out.Write(append(encoded, '\n'))
	return err
}

// A palette colours text, or leaves it plain.
type palette bool

// paletteFor follows https://no-color.org.
func paletteFor(f *os.File) palette {
	return palette(os.Getenv("NO_COLOR") == "" && isTerminal(f))
}

func isTerminal(f *os.File) bool { return os.Getenv("TERM") != "dumb" && term.IsTerminal(int(f.Fd())) }

func (p palette) paint(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (p palette) bold(text string) string { return p.paint("1", text) }
func (p palette) bad(text string) string  { return p.paint("1;31", text) }
func (p palette) good(text string) string { return p.paint("1;34", text) }
