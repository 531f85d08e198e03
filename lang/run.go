package lang

import (
	"bufio"
	"context"
	"io"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// RunOptions bound a run, and say where its output goes. The zero value runs to the end and keeps no output.
type RunOptions struct {
	Steps int // the most steps to take; 0 for no bound
	Cells int // the most values in memory; 0 for the machine's limit
	// Read, if not nil, supplies a value when the input has no more, or reports that there is none.
	Read func(*ir.Type) (interp.Value, bool)
	// Output, if not nil, takes what the program prints, as the language prints it. Its error stops the run.
	Output *bufio.Writer
	// Errors, if not nil, takes what the program prints to stderr, if it has an Output.
	Errors io.Writer
	// Record keeps the output for Run.JSON, and prints none.
	Record bool
}

// A Run says how a run ended.
type Run struct {
	Status interp.Status
	Cause  string // unless Status is OK
	Line   int32  // where the run stopped, unless Status is OK; 0 if it could not start
	Steps  int    // as the language counts them

	Ending     interp.Ending // if Status is OK
	ExitStatus int           // if it has Exited

	// Finals are the arrays and the result of a run that had an Output and ended well, each as `name = value`.
	Finals []string
	// JSON, if the run was recorded, encodes as an object with the fields status, output, result, arrays and steps.
	JSON any
}

// Run interprets the graphs. A step is a node.
func (g Graphs) Run(ctx context.Context, in *interp.Input, options RunOptions) *Run {
	settings := interp.Options{Steps: options.Steps, Cells: options.Cells, Read: options.Read}
	out := options.Output
	if !options.Record {
		settings.Event = func(e interp.Event) bool { return out == nil || options.print(e) == nil }
	}
	result := g.runScheduled(ctx, in, settings)
	run := &Run{Status: result.Status, Cause: result.Cause, Steps: result.Steps}
	run.Ending, run.ExitStatus = result.Ending, result.ExitStatus
	if result.Node != nil {
		run.Line = result.Node.Line
	}
	if options.Record {
		run.JSON = result
	} else if out != nil && result.Status == interp.OK {
		run.Finals = finals(result)
	}
	return run
}

func (options RunOptions) print(e interp.Event) (err error) {
	switch out := options.Output; {
	case e.Stderr && options.Errors != nil:
		if err = out.Flush(); err == nil { // both may go to one terminal
			_, err = io.WriteString(options.Errors, e.Text)
		}
	case e.Stderr:
	default:
		_, err = out.Write(e.AppendPrinted(out.AvailableBuffer()))
	}
	return err
}

func finals(result *interp.Result) (lines []string) {
	for name, text := range result.FinalArrays() {
		lines = append(lines, name+" = "+text)
	}
	if text := result.ResultText(); text != "" {
		lines = append(lines, "result = "+text)
	}
	return lines
}
