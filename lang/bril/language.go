package bril

import (
	"context"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang"
)

// Bril's two formats.
var (
	Language = &lang.Language{
		Name: "bril", Extensions: []string{".bril"}, OwnMachine: true, Lossless: true,
		Read: textFormat.read, Format: textFormat.translate,
	}
	JSONLanguage = &lang.Language{
		Name: "bril-json", Extensions: []string{".json"}, OwnMachine: true,
		Read: jsonFormat.read, Format: jsonFormat.translate,
	}
)

type format struct {
	parse func(*ir.Source) (*program, error)
	print func(*program) ([]byte, error)
}

var (
	textFormat = format{parseText, (*program).text}
	jsonFormat = format{parseJSON, (*program).json}
)

func (f format) read(source *ir.Source, _ lang.Options) (lang.File, error) {
	written, err := f.parse(source)
	if err != nil {
		return nil, err
	}
	return &file{Graphs: lang.Graphs{Of: written.lower()}, written: written, format: f}, nil
}

func (f format) translate(graphs *ir.Program) ([]byte, error) {
	translated, err := fromGraphs(graphs)
	if err != nil {
		return nil, err
	}
	return f.print(translated)
}

// A file is a [lang.File] of Bril. Its methods Confirm and Unchecked are in confirm.go.
type file struct {
	lang.Graphs
	written *program // with its jumps, which are no nodes of the graphs
	format  format
}

func (f *file) Write(after *ir.Program, changes []lang.Change) ([]byte, error) {
	emitted, err := f.written.emit(after, changes)
	if err != nil {
		return nil, err
	}
	return f.format.print(emitted)
}

func (f *file) ReadBack(text []byte) (lang.File, error) {
	return f.format.read(&ir.Source{Name: f.Of.Source.Name, Text: text}, lang.Options{})
}

// Convert keeps every instruction as it is between Bril's own formats.
func (f *file) Convert(to *lang.Language) ([]byte, error) {
	switch to {
	case Language:
		return f.written.text()
	case JSONLanguage:
		return f.written.json()
	}
	return to.Format(f.Of)
}

func (f *file) Input(name string, args []string) (*interp.Input, error) {
	return parseArgs(f.Of, name, args)
}

// A record is a run as JSON.
type record struct {
	Status string   `json:"status"`
	Output []any    `json:"output"`
	Result any      `json:"result"`
	Arrays struct{} `json:"arrays"`
	Steps  int      `json:"steps"`
	Cause  string   `json:"cause,omitempty"`
	Line   int32    `json:"line,omitempty"`
}

// Run runs the program as it is written. A step is an instruction.
func (f *file) Run(ctx context.Context, in *interp.Input, options lang.RunOptions) *lang.Run {
	settings := runOptions{Steps: options.Steps, Cells: options.Cells}
	out, output := options.Output, []any{}
	if options.Record {
		settings.Print = func(line []interp.Value) bool {
			for _, v := range line {
				output = append(output, jsonValue(v))
			}
			return true
		}
	} else if out != nil {
		settings.Print = func(line []interp.Value) bool {
			_, err := out.Write(appendLine(out.AvailableBuffer(), line))
			return err == nil
		}
	}
	result := newMachine(f.written).run(ctx, in.Func.Index, in, settings)
	run := &lang.Run{Status: result.Status, Steps: result.Steps}
	if result.Status != interp.OK {
		run.Cause, run.Line = result.Cause, result.Line
	}
	if options.Record {
		run.JSON = record{
			Status: run.Status.String(), Output: output, Result: jsonValue(result.Value),
			Steps: run.Steps, Cause: run.Cause, Line: run.Line,
		}
	} else if out != nil && run.Status == interp.OK && result.Value.Type != nil && in.Func.Name != "main" {
		run.Finals = []string{"result = " + string(appendValue(nil, result.Value))}
	}
	return run
}
