package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"transcheck"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
)

type runCmd struct {
	Prog    string   `arg:"" help:"The program, or - for standard input."`
	Args    []string `arg:"" optional:"" help:"The arguments of main. An array is a JSON list."`
	Func    string   `placeholder:"NAME" help:"Run this function. By default that of --input, or main, or the only one."`
	Input   string   `placeholder:"FILE" help:"Take the function, its arguments and what it reads from a JSON file, as equiv and prove print it."`
	Steps   int      `placeholder:"N" help:"Stop after N nodes, or N instructions of Bril."`
	Profile bool     `short:"p" help:"Print total_dyn_inst: N to standard error, the steps that the run took."`
	jsonFlag
	readingFlags
	Database string `name:"compile-commands" placeholder:"DIR|FILE" group:"Reading programs:" help:"C: take the file's flags from a compile_commands.json."`
}

func (*runCmd) Help() string {
	return `Each "write" prints a line, and "read" takes the next word of standard input. The result and the array
arguments are shown on standard error at the end. A C program prints what it would print compiled. Exits 1 if the
program faults or aborts, and 3 if it meets a limit.

Examples:

	echo 3 4 | transcheck run sum.ir
	transcheck run scale.ir 3 '[1.5, 2, 4]'
	transcheck run prog.ir --input counterexample.json --json
	transcheck run --profile gcd.bril 12 -18`
}

func (c *runCmd) Run(s *session) error {
	if c.Steps < 0 {
		return errors.New("--steps cannot be negative")
	}
	flags := programFlags{readingFlags: c.readingFlags, Database: c.Database}
	file, err := flags.load(s, c.Prog)
	if err != nil {
		return err
	}
	in, err := c.input(file)
	if err != nil {
		return err
	}
	options := lang.RunOptions{Steps: c.Steps, Output: s.out, Errors: s.stderr, Record: c.JSON}
	stdin := newWordReader(s)
	if c.Input == "" {
		options.Read = stdin.next
	}
	run := file.Run(s.ctx, in, options)
	if err := errors.Join(s.ctx.Err(), stdin.err, s.out.Flush()); err != nil {
		return err
	}
	if !c.JSON {
		noteEnd(s, file.Program().Source, run)
	} else if err := s.printJSON(run.JSON); err != nil {
		return err
	}
	if c.Profile && run.Status == interp.OK {
		s.notef("total_dyn_inst: %d", run.Steps)
	}
	if run.Ending == interp.Aborted {
		return exitNo
	}
	return [...]status{interp.OK: exitOK, interp.Fault: exitNo, interp.Limit: exitUndecided}[run.Status]
}

// noteEnd shows the final values of a run, or why it stopped.
func noteEnd(s *session, source *ir.Source, run *lang.Run) {
	for _, line := range run.Finals {
		s.notef("%s", line)
	}
	switch {
	case run.Status != interp.OK:
	case run.Ending == interp.Exited:
		s.notef("exit status = %d", run.ExitStatus)
		return
	case run.Ending == interp.Aborted:
		s.notef("%s", s.colour.bad("the program aborts"))
		return
	default:
		return
	}
	place := source.Name
	if run.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, run.Line)
	}
	s.notef("%s: %s %s", s.colour.bold(place), s.colour.bad(run.Status.String()+":"), run.Cause)
}

// markNegatives puts a NUL, which no argument can hold, before each negative number, which kong would take for a flag.
func markNegatives(args []string) []string {
	args = slices.Clone(args)
	for i := 1; i < len(args); i++ {
		if _, err := strconv.ParseFloat(args[i], 64); err == nil && args[i][0] == '-' && args[i-1] != "--steps" {
			args[i] = "\x00" + args[i]
		}
	}
	return args
}

func (c *runCmd) input(file *transcheck.File) (*interp.Input, error) {
	for i, arg := range c.Args {
		c.Args[i] = strings.TrimPrefix(arg, "\x00")
	}
	if c.Input == "" {
		return file.Input(c.Func, c.Args)
	}
	if len(c.Args) > 0 {
		return nil, errors.New("--input gives the arguments, so there can be none on the command line")
	}
	source, err := ir.ReadSource(c.Input)
	if err != nil {
		return nil, err
	}
	return interp.ParseInputFor(source, file.Program(), c.Func)
}

// A wordReader gives a run the words of standard input.
type wordReader struct {
	words *bufio.Scanner
	count int
	err   error
}

func newWordReader(s *session) *wordReader {
	r := &wordReader{words: bufio.NewScanner(promptingReader{s})}
	r.words.Split(bufio.ScanWords)
	return r
}

func (r *wordReader) next(*ir.Type) (interp.Value, bool) {
	if !r.words.Scan() {
		r.err = r.words.Err()
		return interp.Value{}, false
	}
	r.count++
	v, ok := interp.ParseValue(strings.TrimPrefix(r.words.Text(), "\uFEFF"))
	if !ok {
		r.err = fmt.Errorf("word %d of standard input, %q, is not a number, true or false", r.count, r.words.Text())
	}
	return v, ok
}

// A promptingReader shows what has been written before it waits for input, and stops waiting on Ctrl-C.
type promptingReader struct{ s *session }

func (p promptingReader) Read(buffer []byte) (int, error) {
	if err := p.s.out.Flush(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = p.s.stdin.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-p.s.ctx.Done():
		return 0, io.EOF
	}
}
