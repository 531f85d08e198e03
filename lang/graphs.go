package lang

import (
	"context"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

// Graphs has the methods of a [File] that means just what its graphs mean, but for Write and ReadBack. A language
// embeds it, and overrides what differs.
type Graphs struct{ Of *ir.Program }

// Program returns the graphs.
func (g Graphs) Program() *ir.Program { return g.Of }

// Convert formats the graphs.
func (g Graphs) Convert(to *Language) ([]byte, error) { return to.Format(g.Of) }

// Input reads the arguments as [interp.ParseArgs] does.
func (g Graphs) Input(name string, args []string) (*interp.Input, error) {
	return interp.ParseArgs(g.Of, name, args)
}

// Worsens finds every edit worth making.
func (Graphs) Worsens(*ir.Func, []ir.Edit) bool { return false }

// Confirm has no further rule to test.
func (Graphs) Confirm(context.Context, File, ConfirmOptions) error { return nil }

// Unchecked has no further rule to name.
func (Graphs) Unchecked(context.Context, *ir.Func) string { return "" }

// IR is transcheck's own language, that of .ir files.
var IR = &Language{
	Name: "ir", Extensions: []string{".ir"}, Lossless: true,
	Read:   readIR,
	Format: func(p *ir.Program) ([]byte, error) { return text.Format(p), nil },
}

type irFile struct{ Graphs }

func readIR(source *ir.Source, _ Options) (File, error) {
	program, err := text.Parse(source)
	if err != nil {
		return nil, err
	}
	return irFile{Graphs{program}}, nil
}

func (irFile) Write(after *ir.Program, _ []Change) ([]byte, error) { return text.Format(after), nil }

func (f irFile) ReadBack(written []byte) (File, error) {
	return readIR(&ir.Source{Name: f.Of.Source.Name, Text: written}, Options{})
}
