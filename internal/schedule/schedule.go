// Package schedule turns the loops that are marked as parallel into ordinary ones that run as threads might.
//
//	for i := 0 to n - 1 parallel private(t) reduce(+: s) { t := a[i]; s := s + t }
//
// becomes, with [interp.Backwards],
//
//	count the iterations
//	for k := count - 1 downto 0 {
//	  i' := 0 + k; var t' unset; s' := 0
//	  t' := a[i']; s' := s' + t'
//	  s := s + s'
//	}
//
// Each result is one that OpenMP allows for the clauses, so a difference from the run in order shows that the mark is
// wrong. Iterations never overlap in time here; the RaceFinder of package depend looks for what that could change.
package schedule

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// Check says why one of the marks of f has no meaning, if so.
func Check(f *ir.Func) error {
	if !f.HasParallel() {
		return nil
	}
	loops := recogniser(f)
	for n := range f.All() {
		if n.Parallel != nil && loops.Forest.Reached(n) {
			if _, err := counted(loops, n); err != nil {
				return fmt.Errorf("the loop at line %d cannot be parallel: %w", n.Line, err)
			}
		}
	}
	return nil
}

func recogniser(f *ir.Func) loopnest.Recogniser {
	return loopnest.Recogniser{Func: f, Forest: loopnest.New(f), Addressed: effects.AliasesIn(f)}
}

func counted(loops loopnest.Recogniser, head *ir.Node) (loopnest.Counted, error) {
	c, err := loops.Counted(head)
	if err != nil {
		return c, err
	}
	if exit := loops.SideExit(head); exit != nil {
		return c, fmt.Errorf("line %d may leave it early", exit.Line)
	}
	for _, clause := range head.Parallel.Clauses {
		if !suits(clause) || clause.Var == c.Index && clause.Role != ir.Last && clause.Role != ir.Private {
			return c, fmt.Errorf("`%s` (%s) does not suit `%s`", clause.Var.ShownName(), clause.Var.Type, ir.RoleNames[clause.Role])
		}
	}
	return c, nil
}

func suits(c ir.Clause) bool {
	switch t := c.Var.Type; c.Role {
	case ir.Linear:
		return t.IsInteger() || t.Kind == ir.Pointer
	case ir.Reduce:
		return c.CanReduce()
	}
	return true
}

// Program returns a copy of a program whose marked loops run backwards or with the odd ones first.
// With keepsFloats, a loop that reduces a float keeps its order, and shares that variable. A mark that [Check] refuses
// is ignored.
func Program(prog *ir.Program, order interp.Schedule, keepsFloats bool) *ir.Program {
	made := *prog
	made.Funcs = slices.Clone(prog.Funcs)
	for i, f := range prog.Funcs {
		if !f.HasParallel() {
			continue
		}
		f = f.Clone()
		made.Funcs[i] = f
		// Inner loops come first, so that an outer one renames what their clauses name.
		for _, loop := range slices.Backward(loopnest.New(f).Loops) {
			if loop.Head.Parallel == nil {
				continue
			}
			loops := recogniser(f)
			if c, err := counted(loops, loop.Head); err == nil {
				l := &lowering{fn: f, Counted: c, mark: loop.Head.Parallel, nodes: loops.Forest.Loop(loop.Head).Nodes, order: order}
				l.lower(keepsFloats)
			}
		}
	}
	return &made
}
