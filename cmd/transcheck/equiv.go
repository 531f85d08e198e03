package main

import (
	"errors"
	"strings"

	"transcheck"
	"transcheck/equiv"
	"transcheck/internal/view"
	"transcheck/solver"
)

type equivCmd struct {
	Old    string `arg:"" name:"a" help:"The original program."`
	New    string `arg:"" name:"b" help:"The program that is to replace it."`
	Func   string `placeholder:"F[=G]" help:"Compare only F and what it calls. F=G compares F of A with G of B."`
	Budget int    `placeholder:"STEPS" help:"Spend this many steps on test runs."`
	Save   string `placeholder:"FILE" help:"If they differ, write the input to FILE, for run --input."`
	solverFlag
	seedFlag
	jsonFlag
	drawFlag
	programFlags
}

func (*equivCmd) Help() string {
	return `B is correct for A if, wherever A neither faults nor hangs, B has the same reads, writes, result and memory.
The verdict is proved or tested (exit 0), different, with an input that "run --input" replays (1), or unknown (3).

Examples:

	transcheck equiv before.ir after.ir
	transcheck equiv kernel.c tiled.c --json
	transcheck equiv sums.c sums.c --func plain=fast`
}

func (c *equivCmd) Run(s *session) error {
	if c.Budget < 0 {
		return errors.New("--budget cannot be negative")
	}
	name, newName, isRenamed := strings.Cut(c.Func, "=")
	if isRenamed && (name == "" || newName == "") {
		return errors.New("--func takes the name of a function, or two with = between them")
	}
	old, err := c.loadLike(s, c.Old, c.New)
	if err != nil {
		return err
	}
	version, err := c.loadLike(s, c.New, c.Old)
	if err != nil {
		return err
	}
	options := equiv.Options{
		Func: name, NewFunc: newName, Seed: c.Seed, Budget: c.Budget, Thorough: true, Solver: solver.Program(c.Solver),
	}
	result, err := transcheck.Compare(s.ctx, old, version, options)
	if err != nil {
		return err
	}
	addHints(result)
	if err := c.draw(s, func() *view.Picture { return view.Equivalence(old.Program(), version.Program(), result) }); err != nil {
		return err
	}
	if d := result.Difference; d != nil && c.Save != "" {
		if err := s.writeFile(c.Save, []byte(d.Input.String()+"\n")); err != nil {
			return err
		}
	}
	if !c.JSON {
		s.printf("%s\n", strings.Join(result.Lines(), "\n"))
	} else if err := s.printJSON(result); err != nil {
		return err
	}
	if result.NoSolver != "" {
		s.notef("%s", result.NoSolver)
	}
	switch result.Verdict {
	case equiv.Different:
		return exitNo
	case equiv.Unknown:
		return exitUndecided
	}
	return nil
}
