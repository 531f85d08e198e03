package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"transcheck"
	"transcheck/equiv"
	"transcheck/internal/view"
	"transcheck/internal/words"
	"transcheck/ir"
	"transcheck/prove"
	"transcheck/solver"
	"transcheck/trans"
)

type applyCmd struct {
	ruleArgs
	Repeat      bool `help:"Go on until nothing changes."`
	Trace       bool `help:"List each rewrite, with its rule and bindings."`
	Explain     int  `default:"10" placeholder:"N" help:"Explain at most N refusals; --explain=-1 for all."`
	Quiet       bool `short:"q" help:"Say nothing when all goes well."`
	NoVerify    bool `xor:"verify" help:"Do not test the new program against the old."`
	Prove       bool `xor:"verify" help:"Prove the result correct for all inputs, or else write nothing."`
	AllRewrites bool `help:"In C, make even those rewrites of a strategy that only make the text harder to read."`
	solverFlag
	outputFlags
	seedFlag
	jsonFlag
	drawFlag
	programFlags
}

func (*applyCmd) Help() string {
	return `Runs the file's main strategy, or else its rules in order, and prints the new program in the language
of the old. Standard error says what was rewritten, what was refused and why, and how the result was verified.

The new text is read back, and run beside the old on generated inputs. If they differ, the input is shown and
nothing is written. A rewrite that the language cannot express, or that the runs put in doubt, is left out, and the
others are made. A change that no run reaches needs a rule that is proved, or that passes the search of prove.

Exit status: 0 rewritten; 1 nothing matched, or the result was wrong; 3 the rules did not finish, nothing vouches
for the result, or --prove found no proof.

Examples:

	transcheck apply examples/reverse.trans examples/prog.ir
	transcheck apply optimize prog.ir --diff
	transcheck apply tile kernel.c --at 12 --set size=64 -o tiled.c`
}

func (c *applyCmd) Run(s *session) error {
	if err := c.checkFor(c.Prog); err != nil {
		return err
	}
	rules, file, matching, err := c.read(s, &c.programFlags)
	if err != nil {
		return err
	}
	var history view.History
	bar := s.startProgress("rewriting")
	outcome, err := transcheck.Apply(s.ctx, rules, file, c.options(matching, bar, &history))
	bar.stop()
	if err != nil {
		return c.stopped(s, err)
	}
	addHints(outcome.Verdict)
	err = c.draw(s, func() *view.Picture {
		return view.Rewriting(c.title("apply"), c.findings(s, file.Program(), outcome.Result, rules), outcome.Verdict, &history)
	})
	if err != nil {
		return err
	}
	if err := c.deliver(s, file.Program().Source, outcome); err != nil {
		return err
	}
	code, allWell := c.judge(outcome)
	if c.Trace && !c.JSON {
		s.noteMatches(file.Program(), outcome.Rewrites)
	}
	if !c.JSON && (!c.Quiet || !allWell) {
		c.summarize(s, file, outcome)
	}
	return code
}

func (*applyCmd) judge(outcome *transcheck.Outcome) (code status, allWell bool) {
	switch verdict := outcome.Verdict; {
	case outcome.Count == 0 || outcome.Unwritable != nil || verdict != nil && verdict.Verdict == equiv.Different:
		return exitNo, false
	case outcome.Text == nil:
		return exitUndecided, false
	default:
		return exitOK, len(outcome.LeftOut) == 0 && (verdict == nil || verdict.Verdict != equiv.Unknown)
	}
}

func (c *applyCmd) options(matching trans.Options, bar *progress, history *view.History) transcheck.ApplyOptions {
	matching.Progress = bar.listener()
	options := transcheck.ApplyOptions{
		Options: matching, Seed: c.Seed, Solver: solver.Program(c.Solver), Verifying: func() { bar.begin("verifying") },
	}
	if c.NoVerify {
		options.Verify = transcheck.Trust
	} else if c.Prove {
		options.Verify = transcheck.Prove
	}
	options.Brief = !c.JSON && c.Explain >= 0
	options.AllRewrites = c.AllRewrites
	options.Repeat, options.Explain = c.Repeat, c.Explain
	if c.drawsPage() {
		options.Step = history.Step
	}
	return options
}

// deliver writes the new program, if there is one, and the object of --json.
func (c *applyCmd) deliver(s *session, source *ir.Source, outcome *transcheck.Outcome) error {
	var printed []byte
	if outcome.Text != nil {
		var err error
		if printed, err = c.route(source, outcome.Text); err != nil {
			return err
		}
	}
	if !c.JSON {
		s.out.Write(printed)
		return nil
	}
	hinted := *outcome
	if outcome.Unwritable != nil {
		hinted.Unwritable = errors.New(withHint(outcome.Unwritable))
	}
	hinted.LeftOut = slices.Clone(outcome.LeftOut)
	for i, left := range hinted.LeftOut {
		hinted.LeftOut[i].Reason = errors.New(withHint(left.Reason))
	}
	switch {
	case c.Diff && outcome.Text != nil:
		return hinted.WriteJSON(s.out, transcheck.Field{Name: "diff", Value: string(printed)})
	case printed != nil:
		return hinted.WriteJSON(s.out, transcheck.Field{Name: "program", Value: string(printed)})
	}
	return hinted.WriteJSON(s.out)
}

func (c *applyCmd) summarize(s *session, file *transcheck.File, outcome *transcheck.Outcome) {
	if !c.Trace {
		for _, line := range tally(outcome.Rewrites) {
			s.notef("applied %s", line)
		}
	}
	s.noteRefusals(file.Program(), outcome.Result)
	c.noteLeftOut(s, outcome.LeftOut)
	if outcome.Declined > 0 {
		s.notef("passed over %s that would only make the text harder to read; --all-rewrites makes them",
			words.Count(outcome.Declined, "rewrite"))
	}
	switch verdict := outcome.Verdict; {
	case outcome.Count == 0 && len(outcome.LeftOut)+outcome.Declined > 0:
		s.notef("every rewrite was left out: the program is unchanged")
	case outcome.Count == 0:
		s.notef("nothing matched: the program is unchanged")
	case outcome.Unwritable != nil:
		s.printError(outcome.Unwritable)
		s.notef("nothing was written")
	case verdict == nil:
		s.notef("not verified: --no-verify was given")
	case verdict.Verdict == equiv.Different:
		s.notef("%s", strings.Join(verdict.Lines(), "\n"))
		s.notef("%s", s.colour.bad("the new program is wrong, so nothing was written"))
	case outcome.IsInDoubt():
		s.notef("%s", strings.Join(verdict.Lines(), "\n"))
		s.notef("%s", s.colour.bad("the new program may be wrong, so nothing was written"))
	case outcome.Unbacked != nil:
		s.notef("%s", strings.Join(slices.Concat(verdict.Lines(), outcome.Unbacked.Lines()), "\n"))
		s.notef("%s", s.colour.bad("no run reached some changes, and their rule does not vouch for them, so nothing was written"))
		s.notef("--prove may show that they are right in this program; --no-verify writes them as they are")
	case outcome.Text == nil:
		s.notef("%s", strings.TrimSpace(strings.Join(verdict.Lines(), "\n")+"\n"+verdict.NoSolver))
		s.notef("%s", s.colour.bad("not proved, so nothing was written"))
	case verdict.Verdict == equiv.Unknown:
		s.notef("%s %s%s", s.colour.bad("not verified:"), verdict.Reason, restingOn(outcome.Backed))
	default:
		s.notef("%s%s", s.colour.good(verdict.Summary()), restingOn(outcome.Backed))
	}
}

// restingOn returns a further line that names the rules which vouch for what no run has reached, if any.
func restingOn(backed []transcheck.BackedRule) string {
	var proved, searched, grounds []string
	for _, rule := range backed {
		if rule.Backing == prove.Searched {
			searched = append(searched, rule.Name)
		} else {
			proved = append(proved, rule.Name)
		}
	}
	if proved != nil {
		grounds = append(grounds, strings.Join(proved, ", ")+" (proved)")
	}
	if searched != nil {
		grounds = append(grounds, strings.Join(searched, ", ")+" (tested)")
	}
	if grounds == nil {
		return ""
	}
	return "\n  what no run reached rests on " + strings.Join(grounds, " and ")
}

// noteLeftOut gives each reason once, with the rewrites that were left out for it.
func (c *applyCmd) noteLeftOut(s *session, leftOut []transcheck.LeftOut) {
	var reasons []string
	rewrites := map[string][]trans.Match{}
	for _, left := range leftOut {
		reason := withHint(left.Reason)
		if rewrites[reason] == nil {
			reasons = append(reasons, reason)
		}
		rewrites[reason] = append(rewrites[reason], left.Match)
	}
	for i, reason := range reasons {
		if i == max(c.Explain, 1) && c.Explain >= 0 {
			s.notef("left out more, for %s; --explain=-1 lists them", words.Count(len(reasons)-i, "further reason"))
			return
		}
		s.notef("left out %s\n  %s", strings.Join(tally(rewrites[reason]), "; "), reason)
	}
}

// tally returns for each rule its name and the lines of its rewrites, in the order of their first rewrites.
func tally(rewrites []trans.Match) (summaries []string) {
	const mostLines = 8
	var rules []string
	lines := map[string][]int32{}
	for i := range rewrites {
		rule := rewrites[i].Rule
		if lines[rule] == nil {
			rules = append(rules, rule)
		}
		lines[rule] = append(lines[rule], rewrites[i].Node.Line)
	}
	for _, rule := range rules {
		times := ""
		if n := len(lines[rule]); n > 1 {
			times = fmt.Sprintf(" %d times,", n)
		}
		summaries = append(summaries, rule+times+" at "+words.Lines(lines[rule], mostLines))
	}
	return summaries
}
