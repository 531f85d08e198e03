package main

import (
	"cmp"

	"transcheck"
	"transcheck/internal/view"
)

type matchCmd struct {
	ruleArgs
	Explain *int `placeholder:"N" help:"Explain at most N refusals; --explain=-1 for all. The default is 100, or all with --json."`
	All     bool `help:"List every match and refusal, however many."`
	countFlag
	jsonFlag
	drawFlag
	programFlags
}

// usualRefusals is how many refusals the default view explains.
const usualRefusals = 100

func (*matchCmd) Help() string {
	return `Prints each match with its bindings, and changes nothing. For each other statement or loop that a rule is
about, standard error gives the condition that fails, with the path or the dependence that breaks it. --all and --json
give that for every node that fits a rule's first action.

Examples:

	transcheck match examples/reverse.trans examples/prog.ir
	transcheck match interchange kernel.c --at 12
	transcheck match my.trans prog.ir --rule dead_code --json`
}

func (c *matchCmd) Run(s *session) error {
	rules, file, options, err := c.read(s, &c.programFlags)
	if err != nil {
		return err
	}
	bar := s.startProgress("matching")
	options.Progress = bar.listener()
	options.CountOnly = c.Count && !c.draws()
	options.Summarize = !c.All && !c.Count && !c.JSON && !c.draws()
	options.Brief = !c.All && !c.JSON && (c.Explain == nil || *c.Explain >= 0)
	switch {
	case options.CountOnly:
	case c.Explain != nil:
		options.Explain = *c.Explain
	case options.Summarize:
		options.Explain = usualRefusals
	default:
		options.Explain = -1
	}
	result, err := rules.Match(s.ctx, file.Program(), options)
	bar.stop()
	if err != nil {
		return c.stopped(s, err)
	}
	found := c.findings(s, file.Program(), result, rules)
	if err := c.draw(s, func() *view.Picture { return view.Matches(c.title("match"), found) }); err != nil {
		return err
	}
	switch {
	case c.Count:
		err = c.printCount(s, result.Count)
	case c.JSON:
		err = transcheck.WriteMatchJSON(s.out, result)
	default:
		printMatches(s.out, file.Program(), result.Matches)
		for _, rule := range result.CutShort {
			s.notef("… and %s has more matches; --all lists them", rule)
		}
		s.noteRefusals(file.Program(), result)
	}
	return cmp.Or[error](err, statusOf(result))
}
