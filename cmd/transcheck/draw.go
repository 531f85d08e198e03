package main

import (
	"context"

	"transcheck/internal/view"
	"transcheck/ir"
	"transcheck/trans"
)

type drawFlag struct {
	Draw pictureFile `placeholder:"FILE" help:"Picture the result in a .dot, .svg, .png or .html file."`
}

// A pictureFile is a picture to write. Its path is empty if none was asked for.
type pictureFile struct {
	path   string
	format view.Format
}

// UnmarshalText refuses, before any work is done, a picture that could not be made.
func (p *pictureFile) UnmarshalText(path []byte) (err error) {
	p.path = string(path)
	if p.path != "" {
		p.format, err = view.FormatOf(p.path)
	}
	return err
}

func (f *drawFlag) draws() bool { return f.Draw.path != "" }

// drawsPage reports whether the picture is interactive, and so wants the steps of the work as well as its result.
func (f *drawFlag) drawsPage() bool { return f.draws() && f.Draw.format == view.HTML }

// A prober is rules or a formula.
type prober interface {
	Probe(context.Context, *ir.Program, trans.Match) *trans.Probe
}

// findings gathers what a picture of a result needs.
func (f *drawFlag) findings(s *session, program *ir.Program, result *trans.Result, by prober) view.Findings {
	found := view.Findings{Program: program, Result: result}
	if f.drawsPage() {
		found.Probe = func(m trans.Match) *trans.Probe { return by.Probe(s.ctx, program, m) }
	}
	return found
}

// draw writes the picture, if one was asked for.
func (f *drawFlag) draw(s *session, picture func() *view.Picture) error {
	if !f.draws() {
		return nil
	}
	data, err := picture().Render(s.ctx, f.Draw.format)
	if err != nil {
		return err
	}
	return s.writeFile(f.Draw.path, data)
}
