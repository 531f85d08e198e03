package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"transcheck/internal/safefile"
	"transcheck/internal/view"
	"transcheck/prove"
	"transcheck/solver"
	"transcheck/trans"
)

type proveCmd struct {
	Rules    string `arg:"" predictor:"rules" help:"A .trans file, or a standard rule or strategy."`
	Programs int    `placeholder:"N" help:"Test a rule that is not proved on N programs."`
	SMT      string `name:"smt" placeholder:"DIR" help:"Save the proof obligations in DIR, as SMT-LIB 2."`
	featuresFlag
	solverFlag
	seedFlag
	jsonFlag
	drawFlag
}

func (*proveCmd) Help() string {
	return `A proof needs z3 or cvc5, and prints its argument. Any rule is also tested, on programs made to fit it.
The verdict is proved (exit 0), refuted, with a small program and an input (1), or only tested or unknown (3).

Examples:

	transcheck prove my.trans
	transcheck prove dead_code --smt obligations
	transcheck prove my.trans --features loops,arrays --programs 50000`
}

func (c *proveCmd) Run(s *session) error {
	if c.Programs < 0 {
		return errors.New("--programs cannot be negative")
	}
	features, err := c.features()
	if err != nil {
		return err
	}
	rules, err := trans.Load(c.Rules)
	if err != nil {
		return err
	}
	bar := s.startProgress("proving")
	report, err := prove.File(s.ctx, rules.File, prove.Options{
		Solver: solver.Program(c.Solver), Seed: c.Seed, Programs: c.Programs, AlwaysProve: c.SMT != "",
		Without: ^features, SetPrefix: "--set ", Progress: bar.set,
	})
	bar.stop()
	if err != nil {
		return err
	}
	picture := func() *view.Picture { return view.Proofs("prove "+c.Rules, report) }
	if err := errors.Join(c.save(report), c.draw(s, picture), c.print(s, report)); err != nil {
		return err
	}
	if report.CouldBeProved() {
		s.notef("%s", withHint(solver.ErrNone))
	}
	switch report.Verdict() {
	case prove.Proved:
		return nil
	case prove.Refuted:
		return exitNo
	}
	return exitUndecided
}

func (c *proveCmd) save(report *prove.Report) error {
	if c.SMT == "" {
		return nil
	}
	err := os.MkdirAll(c.SMT, 0o777)
	for name, script := range report.Scripts() {
		if err == nil {
			err = safefile.Write(filepath.Join(c.SMT, name), script)
		}
	}
	return err
}

func (c *proveCmd) print(s *session, report *prove.Report) error {
	if c.JSON {
		return s.printJSON(report)
	}
	for _, result := range report.Analyses {
		s.printf("analysis %s\n", strings.Join(result.Lines(), "\n"))
	}
	for _, result := range report.Rules {
		s.printf("%s\n", strings.Join(result.Lines(), "\n"))
	}
	return nil
}
