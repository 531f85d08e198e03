package main

import (
	"cmp"
	"errors"
	"strings"

	"transcheck"
	"transcheck/internal/view"
	"transcheck/ir"
	"transcheck/trans"
	"transcheck/trans/syntax"
)

type checkCmd struct {
	Formula string   `arg:"" help:"A CTL formula. Its names are the program's variables and labels."`
	Prog    string   `arg:"" help:"The program, or - for standard input."`
	For     []string `sep:"none" placeholder:"'x: KIND, …'" help:"Declare metavariables, which range over the function."`
	Import  string   `predictor:"rules" placeholder:"FILE" help:"Let the formula use the macros of a .trans file."`
	budgetFlag
	countFlag
	jsonFlag
	drawFlag
	programFlags
}

func (*checkCmd) Help() string {
	return `Model-checks the formula on each function's control-flow graph. With --for, it lists each node once for each
binding under which the formula holds there.

Examples:

	transcheck check 'E[not def(i) U use(i)]' examples/prog.ir
	transcheck check 'def(x) and not EX live(x)' prog.ir --for 'x: var'
	transcheck check 'loop(h) and node(h)' prog.ir --for 'h: node' --draw loops.html`
}

func (c *checkCmd) Run(s *session) error {
	query, err := c.query()
	if err != nil {
		return err
	}
	file, err := c.load(s, c.Prog)
	if err != nil {
		return err
	}
	bar := s.startProgress("checking")
	options := trans.Options{CountOnly: c.Count && !c.draws(), Budget: c.steps(), Progress: bar.listener()}
	result, err := query.Check(s.ctx, file.Program(), options)
	bar.stop()
	if err != nil {
		return c.stopped(s, err)
	}
	found := c.findings(s, file.Program(), result, query)
	found.Formula = query.Formula
	if err := c.draw(s, func() *view.Picture { return view.Matches(query.Formula.String(), found) }); err != nil {
		return err
	}
	switch {
	case c.Count:
		err = c.printCount(s, result.Count)
	case c.JSON:
		err = transcheck.WriteCheckJSON(s.out, result)
	case result.Count == 0:
		s.notef("the formula holds nowhere")
	default:
		printMatches(s.out, file.Program(), result.Matches)
	}
	return cmp.Or[error](err, statusOf(result))
}

func (c *checkCmd) query() (_ *trans.Query, err error) {
	var within *trans.Rules
	if c.Import != "" {
		if within, err = trans.Load(c.Import); err != nil {
			return nil, err
		}
	}
	query, err := trans.ParseQuery(c.Formula, strings.Join(c.For, ", "), within)
	if placed, ok := errors.AsType[*ir.Error](err); ok && placed.File == syntax.DeclarationsName {
		placed.File = "--for"
	}
	return query, err
}
