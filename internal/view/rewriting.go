package view

import (
	"fmt"

	"transcheck/equiv"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/trans"
)

// maxSteps is how many rewrites a page steps through.
const maxSteps = 24

// A History keeps the program as it was after each of the first rewrites.
type History struct {
	matches  []trans.Match
	programs []*ir.Program
}

// Step is for [trans.Options.Step].
func (h *History) Step(m trans.Match, program *ir.Program) {
	const largest = 4 << 20 // bytes of source; copies of a larger program would cost more than the rewriting
	if len(h.matches) < maxSteps && len(program.Source.Text) <= largest {
		h.matches, h.programs = append(h.matches, m), append(h.programs, program.Clone())
	}
}

// Rewriting pictures a program before and after rules were applied, with their refusals. A page steps through the
// history.
func Rewriting(title string, f Findings, verdict *equiv.Result, history *History) *Picture {
	if f.Count == 0 {
		return Matches(title, f)
	}
	p := &Picture{title: title, steps: true, legend: []key{{yes, "changed"}, {no, "refused"}, {path, "why not"}}}
	caption := []string{"not verified"}
	if verdict != nil {
		caption = verdict.Lines()
		if verdict.Verdict != equiv.Different {
			caption = caption[:1]
		}
	}
	caption[0] = words.Count(f.Count, "rewrite") + "; " + caption[0]
	shown := p.addChange(change{
		Label: "everything", Caption: caption, Func: f.Rewrites[0].Func.Name,
		Before: f.Program, After: asPrinted(f.Result.Program), findings: &f,
	}, maxPanels)
	before := f.Program
	for i, m := range history.matches {
		after := asPrinted(history.programs[i])
		p.addChange(change{
			Label: fmt.Sprintf("%d. %s: %s", i+1, m.Rule, m.Was), Before: before, After: after, Func: m.Func.Name,
			Caption: []string{fmt.Sprintf("rewrite %d of %d, by %s", i+1, f.Count, matchText(&m))},
		}, 1)
		before = after
	}
	for _, g := range shown {
		p.addDetails(g, f.in(g.forest.Func))
	}
	return p
}

// asPrinted returns a rewritten program as .ir reads it back, so that each node has a line to point to.
func asPrinted(program *ir.Program) *ir.Program {
	printed, err := text.Parse(&ir.Source{Name: program.Source.Name, Text: text.Format(program)})
	if err != nil { // it has outgrown a limit of the reader
		return &ir.Program{Funcs: program.Funcs}
	}
	return printed
}
