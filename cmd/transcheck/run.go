package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"transcheck/internal/driver"
	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/bril"
)

func init() { register(groupPrograms, "run", "Interpret a program.", &runCmd{}) }

type runCmd struct {
	Prog    string   `arg:"" help:"The program, or - for standard input."`
	Args    []string `arg:"" optional:"" help:"The arguments of main. An array is a JSON list."`
	Func    string   `xor:"func" placeholder:"NAME" help:"Run this function. By default main, or the only one."`
	Input   string   `xor:"func" placeholder:"FILE" help:"Take the function, its arguments and what it reads from a JSON file, as equiv and prove print it."`
	Steps   int      `placeholder:"N" help:"Stop after N nodes, or N instructions of Bril."`
	Profile bool     `short:"p" help:"Print total_dyn_inst: N to standard error, the steps that the run took."`
	jsonFlag
	programFlags
}

func (*runCmd) Help() string {
	return `Each "write" prints a line, and "read" takes the next word of standard input. The result and the array
arguments are shown on standard error at the end. Exits 1 if the program faults, and 3 if it meets a limit.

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
	unit, err := c.load(s, c.Prog)
	if err != nil {
		return err
	}
	in, err := c.input(unit)
	if err != nil {
		return err
	}
	if unit.Bril != nil {
		return c.runBril(s, unit, in)
	}
	options, words := interp.Options{Steps: c.Steps}, newRunReader(s)
	if c.Input == "" {
		options.Read = words.next
	}
	if !c.JSON {
		options.Event = func(e interp.Event) bool { return runPrintEvent(s, e) }
	}
	result := interp.Compile(unit.Program).Run(s.ctx, in, options)
	if err := errors.Join(s.ctx.Err(), words.err); err != nil {
		return err
	}
	if c.JSON {
		err = s.printJSON(result)
	} else if err = s.out.Flush(); err == nil {
		runPrintEnd(s, unit.Program, in, result)
	}
	if err != nil {
		return err
	}
	return c.finish(s, result.Status, result.Steps)
}

// finish gives the exit status, and the profile of a run that ended well.
func (c *runCmd) finish(s *session, ended interp.Status, steps int) error {
	if ended != interp.OK {
		return [...]status{interp.Fault: exitNo, interp.Limit: exitUndecided}[ended]
	}
	if c.Profile {
		s.notef("total_dyn_inst: %d", steps)
	}
	return nil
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

func (c *runCmd) input(unit *driver.Unit) (*interp.Input, error) {
	prog := unit.Program
	for i, arg := range c.Args {
		c.Args[i] = strings.TrimPrefix(arg, "\x00")
	}
	if c.Input == "" && unit.Bril != nil {
		return bril.ParseArgs(prog, c.Func, c.Args)
	}
	if c.Input == "" && unit.Input != nil {
		return unit.Input(c.Func, c.Args)
	}
	if c.Input == "" {
		return interp.ParseArgs(prog, c.Func, c.Args)
	}
	if len(c.Args) > 0 {
		return nil, errors.New("--input gives the arguments, so there can be none on the command line")
	}
	source, err := ir.ReadSource(c.Input)
	if err != nil {
		return nil, err
	}
	return interp.ParseInput(source, prog)
}

// A runReader gives a run the words of standard input.
type runReader struct {
	words *bufio.Scanner
	count int
	err   error
}

func newRunReader(s *session) *runReader {
	r := &runReader{words: bufio.NewScanner(runPrompter{s})}
	r.words.Split(bufio.ScanWords)
	return r
}

func (r *runReader) next(*ir.Type) (interp.Value, bool) {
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

// A runPrompter shows what has been written before it waits for input, and stops waiting on Ctrl-C.
type runPrompter struct{ *session }

func (p runPrompter) Read(buffer []byte) (int, error) {
	if err := p.out.Flush(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = p.stdin.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-p.ctx.Done():
		return 0, io.EOF
	}
}

// runPrintEvent reports whether the output still takes more.
func runPrintEvent(s *session, e interp.Event) bool {
	if e.Node.Kind != ir.Write {
		return true
	}
	_, err := s.out.Write(append(e.Value.Append(s.out.AvailableBuffer()), '\n'))
	return err == nil
}

func runPrintStop(s *session, prog *ir.Program, line int32, ended interp.Status, cause string) {
	place := prog.Source.Name
	if line > 0 {
		place = fmt.Sprintf("%s:%d", place, line)
	}
	s.notef("%s: %s %s", s.colour.bold(place), s.colour.bad(ended.String()+":"), cause)
}

func runPrintEnd(s *session, prog *ir.Program, in *interp.Input, result *interp.Result) {
	if result.Status != interp.OK {
		var line int32
		if result.Node != nil {
			line = result.Node.Line
		}
		runPrintStop(s, prog, line, result.Status, result.Cause)
		return
	}
	for i, array := range result.Arrays {
		if v := in.Func.Params[i]; v.Type.Kind == ir.Array {
			s.notef("%s = %s", v.Name, array.Text(v.Type))
		}
	}
	if result.Value.Type != nil {
		s.notef("result = %s", result.Value)
	}
}
