package main

import (
	"slices"

	"transcheck"
	"transcheck/depend"
	"transcheck/internal/view"
	"transcheck/ir"
)

type depsCmd struct {
	Prog   string `arg:"" help:"The program, or - for standard input."`
	Func   string `placeholder:"NAME" help:"List only this function."`
	Loops  bool   `help:"List only the loops, each with its verdict and the reason."`
	Count  bool   `help:"Print only the number of dependences through arrays."`
	Budget uint   `placeholder:"STEPS" help:"Give up on a function after so many steps."`
	jsonFlag
	drawFlag
	programFlags
}

func (*depsCmd) Help() string {
	return `Lists each function's loops, each as parallel, conditional, serial or unknown, and which may be permuted.
Then it lists every dependence, with its direction, its distance and two iterations that have it.

Examples:

	transcheck deps prog.ir
	transcheck deps --loops gemm.c
	transcheck deps kernel.c --func kernel --json`
}

func (c *depsCmd) Run(s *session) error {
	c.withCallees = true
	file, err := c.load(s, c.Prog)
	if err != nil {
		return err
	}
	funcs, err := funcsNamed(file.Program(), c.Func)
	if err != nil {
		return err
	}
	funcs = slices.DeleteFunc(slices.Clone(funcs), func(f *ir.Func) bool { return f.Linked || c.Func == "" && f.Fixed == ir.InHeader })
	options := depend.ListOptions{CountOnly: c.Count && !c.draws(), LoopsOnly: c.Loops && !c.draws(), Budget: int(min(c.Budget, 1<<60))}
	options.Merged = !c.JSON && !c.Count && !c.draws()
	reports, err := depend.List(s.ctx, file.Program(), funcs, options)
	if err != nil {
		return c.stopped(s, err)
	}
	picture := func() *view.Picture {
		return view.Dependences(s.ctx, file.Program(), reports, "; --func picks another")
	}
	if err := c.draw(s, picture); err != nil {
		return err
	}
	count := 0
	for _, r := range reports {
		count += r.Count
	}
	switch {
	case c.Count:
		return c.printCount(s, count)
	case c.JSON:
		return s.printJSON(transcheck.NewDeps(reports))
	}
	if c.Loops {
		return printVerdicts(s, reports)
	}
	return printDeps(s, reports)
}
