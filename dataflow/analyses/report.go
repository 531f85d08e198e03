// Package analyses holds the classic analyses, built on package dataflow: [Reaching], [Live], [Needed], [Available],
// [Busy], [Constants] and [PointsTo]. [Run] solves one by name and gives its facts as text. Before the last line here:
//
//	read a          reaching:     a@1, b@2, c@3
//	b := 2          live, needed: c
//	c := a + b      available:    a + b
//	write c         constants:    b = 2
//
// Each looks at one function. All but PointsTo take any pointer to reach any variable whose address is taken.
package analyses

import (
	"context"
	"fmt"

	"transcheck/dataflow"
	"transcheck/ir"
)

// Options say how to solve, and what else to show.
type Options struct {
	Solver dataflow.Solver
	Budget int  // as in dataflow.Options
	Trace  bool // keep every visit
	MOP    bool // also find the meet over all paths
}

// Facts are what holds at one point. They are put into words only on demand, as there may be very many.
type Facts interface {
	Len() int
	Strings() []string
}

// A Row is the facts before and after a node. They are nil where the analysis has found that no run goes.
type Row struct {
	Node    *ir.Node
	In, Out Facts
}

// A Step is one visit of the solver.
type Step struct {
	Row
	Round   int
	Changed bool
}

// A Report is an analysis's solution for one function.
type Report struct {
	Func           *ir.Func
	Direction      dataflow.Direction
	Paths          dataflow.Paths
	Fixpoint       dataflow.Fixpoint
	Visits, Rounds int
	Rows           []Row  // in source order
	MOP            []Row  // like Rows, if asked for. Rows compare with ==
	Trace          []Step // if asked for
}

// Run solves an analysis on f: reaching, live, needed, available, busy, constants or points_to.
func Run(ctx context.Context, name string, f *ir.Func, o Options) (*Report, error) {
	switch name {
	case "reaching":
		a, err := Reaching(f, o.Budget)
		if err != nil {
			return nil, err
		}
		return setReporter(a, Definition.String).run(ctx, f, o)
	case "live":
		return setReporter(Live(f), nameOf).run(ctx, f, o)
	case "needed":
		return setReporter(Needed(f), nameOf).run(ctx, f, o)
	case "available":
		return setReporter(Available(f), (*ir.Expr).String).run(ctx, f, o)
	case "busy":
		return setReporter(Busy(f), (*ir.Expr).String).run(ctx, f, o)
	case "constants":
		return constantReporter(f).run(ctx, f, o)
	case "points_to":
		return pointerReporter(f).run(ctx, f, o)
	}
	return nil, fmt.Errorf("no analysis is named %q", name)
}

func nameOf(v *ir.Var) string { return v.Name }

// A reporter is an analysis with a way to count and to write its facts.
type reporter[T comparable] struct {
	analysis    *dataflow.Analysis[T]
	count       func(T) int
	strings     func(T) []string
	conditional bool // the bottom means that no run gets here
}

type facts[T comparable] struct {
	reporter *reporter[T]
	value    T
}

func (f facts[T]) Len() int          { return f.reporter.count(f.value) }
func (f facts[T]) Strings() []string { return f.reporter.strings(f.value) }

func (r *reporter[T]) row(n *ir.Node, in, out T) Row {
	if r.conditional && in == r.analysis.Lattice.Bottom() {
		return Row{Node: n}
	}
	return Row{n, facts[T]{r, in}, facts[T]{r, out}}
}

func (r *reporter[T]) rows(f *ir.Func, s *dataflow.Solution[T]) []Row {
	rows := make([]Row, 0, len(f.Nodes))
	for n := range f.All() {
		if s.Solved[n.ID] {
			rows = append(rows, r.row(n, s.In[n.ID], s.Out[n.ID]))
		} else {
			rows = append(rows, Row{Node: n})
		}
	}
	return rows
}

func (r *reporter[T]) run(ctx context.Context, f *ir.Func, o Options) (*Report, error) {
	report := &Report{Func: f, Direction: r.analysis.Direction, Paths: r.analysis.Paths, Fixpoint: r.analysis.Sought()}
	options := dataflow.Options[T]{Solver: o.Solver, Budget: o.Budget}
	if o.Trace {
		options.Trace = func(v dataflow.Visit[T]) {
			report.Trace = append(report.Trace, Step{r.row(v.Node, v.In, v.Out), v.Round, v.Changed})
		}
	}
	s, err := r.analysis.Solve(ctx, f, options)
	if err != nil {
		return nil, err
	}
	report.Visits, report.Rounds = s.Visits, s.Rounds
	report.Rows = r.rows(f, s)
	if o.MOP {
		s, err := r.analysis.MOP(ctx, f, o.Budget)
		if err != nil {
			return nil, err
		}
		report.MOP = r.rows(f, s)
	}
	return report, nil
}

func setReporter[E any](a *Sets[E], text func(E) string) *reporter[dataflow.Set] {
	texts := make([]string, len(a.Universe))
	return &reporter[dataflow.Set]{analysis: &a.Analysis, count: dataflow.Set.Len, strings: func(s dataflow.Set) []string {
		list := []string{}
		for i := range s.All() {
			if texts[i] == "" {
				texts[i] = text(a.Universe[i])
			}
			list = append(list, texts[i])
		}
		return list
	}}
}

func constantReporter(f *ir.Func) *reporter[Values] {
	c := NewConstants(f)
	count := c.maps.Summer(func(v value) int {
		if _, known := v.Get(); known {
			return 1
		}
		return 0
	})
	return &reporter[Values]{analysis: &c.Analysis, count: count, conditional: true, strings: func(m Values) []string {
		list := []string{}
		for id, v := range m.All() {
			if l, known := v.Get(); known {
				list = append(list, f.Vars[id].Name+" = "+l.Expr().String())
			}
		}
		return list
	}}
}

// pointerReporter leaves out that pointers from outside may be nil or lead outside, which is always so.
func pointerReporter(f *ir.Func) *reporter[Targets] {
	p := NewPointsTo(f)
	sum := p.maps.Summer(dataflow.Set.Len)
	shown := func(m Targets) Targets { return m.With(outside, m.Get(outside).Minus(p.foreign)) }
	count := func(m Targets) int { return sum(shown(m)) }
	return &reporter[Targets]{analysis: &p.Analysis, count: count, strings: func(m Targets) []string {
		list := []string{}
		for from, targets := range shown(m).All() {
			for to := range targets.All() {
				list = append(list, p.Locations[from].Name+" -> "+p.Locations[to].Name)
			}
		}
		return list
	}}
}
