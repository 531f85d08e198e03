package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"transcheck/dataflow"
	"transcheck/dataflow/analyses"
	"transcheck/internal/view"
	"transcheck/ir"
)

type analyzeCmd struct {
	Name   string `arg:"" enum:"reaching,live,needed,available,busy,constants,points_to" help:"One of ${enum}."`
	Prog   string `arg:"" help:"The program, or - for standard input."`
	Solver string `enum:"worklist,round-robin" default:"worklist" help:"How to reach the fixed point: ${enum}."`
	Trace  bool   `xor:"trace" help:"Show each visit of each round."`
	MOP    bool   `name:"mop" xor:"mop" help:"Set the meet over all paths beside the fixed point. Not for loops."`
	Func   string `placeholder:"NAME" help:"Analyse only this function."`
	At     int32  `placeholder:"LINE" help:"Show only the nodes of this line."`
	Count  bool   `xor:"trace,mop" help:"Print only the number of facts, IN and OUT together."`
	Budget uint   `placeholder:"STEPS" help:"Give up on a function after so many steps."`
	jsonFlag
	drawFlag
	programFlags
}

func (*analyzeCmd) Help() string {
	return `Solves a lattice analysis on each function, and lists what holds just before (IN) and just after (OUT)
each node.

Examples:

	transcheck analyze live prog.ir
	transcheck analyze reaching prog.ir --trace --solver round-robin
	transcheck analyze constants prog.ir --mop`
}

func (c *analyzeCmd) Run(s *session) error {
	file, err := c.load(s, c.Prog)
	if err != nil {
		return err
	}
	reports, err := c.solve(s, file.Program())
	if err != nil {
		return c.stopped(s, err)
	}
	err = c.draw(s, func() *view.Picture { return view.Analysis(c.Name, file.Program().Source, reports, c.shows) })
	if err != nil {
		return err
	}
	for _, r := range reports {
		if !c.Trace { // it was kept for the page alone
			r.Trace = nil
		}
	}
	switch {
	case c.Count && c.JSON:
		return s.printJSON(map[string]any{"analysis": c.Name, "count": c.count(reports)})
	case c.Count:
		s.printf("%d\n", c.count(reports))
	case c.JSON:
		return c.printJSON(s, reports)
	default:
		c.printTables(s, reports)
	}
	return nil
}

func (c *analyzeCmd) solve(s *session, prog *ir.Program) ([]*analyses.Report, error) {
	funcs, err := c.chosen(prog)
	if err != nil {
		return nil, err
	}
	options := analyses.Options{Budget: int(min(c.Budget, 1<<60)), Trace: c.Trace || c.drawsPage(), MOP: c.MOP}
	if c.Solver == dataflow.RoundRobin.String() {
		options.Solver = dataflow.RoundRobin
	}
	var reports []*analyses.Report
	for _, f := range funcs {
		report, err := analyses.Run(s.ctx, c.Name, f, options)
		if loop, ok := errors.AsType[*dataflow.LoopError](err); ok {
			return nil, prog.Source.Errorf(loop.Node.Pos, "%v", loop)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// funcsNamed returns the function with that name, or all of them if it is empty.
func funcsNamed(prog *ir.Program, name string) ([]*ir.Func, error) {
	if name == "" {
		return prog.Funcs, nil
	}
	if f := prog.Func(name); f != nil {
		return []*ir.Func{f}, nil
	}
	var names []string
	for _, f := range prog.Funcs {
		names = append(names, f.Name)
	}
	return nil, fmt.Errorf("%s has no function %s, only %s", prog.Source.Name, name, strings.Join(names, ", "))
}

// chosen returns the functions that --func and --at leave.
func (c *analyzeCmd) chosen(prog *ir.Program) ([]*ir.Func, error) {
	funcs, err := funcsNamed(prog, c.Func)
	if err != nil {
		return nil, err
	}
	funcs = slices.DeleteFunc(slices.Clone(funcs), func(f *ir.Func) bool { return !slices.ContainsFunc(f.Nodes, c.shows) })
	if len(funcs) == 0 && c.At != 0 {
		return nil, fmt.Errorf("no statement starts on line %d of %s", c.At, prog.Source.Name)
	}
	return funcs, nil
}

func (c *analyzeCmd) shows(n *ir.Node) bool {
	return c.At == 0 || n.Line == c.At && n.Kind != ir.Entry && n.Kind != ir.Exit
}

func (c *analyzeCmd) count(reports []*analyses.Report) (total int) {
	for _, r := range reports {
		for _, row := range r.Rows {
			if row.In != nil && c.shows(row.Node) {
				total += row.In.Len() + row.Out.Len()
			}
		}
	}
	return total
}
