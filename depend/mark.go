package depend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/loopnest"
)

// This file turns the verdict on a loop into the mark that lets it run in parallel. A mark can say less than a verdict:
// its clauses go by the names of variables, and a guard can test only conditions that have a formula.

// Mark returns the mark for the loop with that head, and the conditions that must be tested before the loop for the
// mark to hold. There are none unless the program's writer makes guards. The error says why there is no such mark.
// The analysis must be as [Analysis.Parallelism] needs it.
func (a *Analysis) Mark(head *ir.Node, prog *ir.Program) (*ir.Parallel, []Condition, error) {
	verdict := a.Parallelism(head)
	if verdict.Verdict == Unknown {
		return nil, nil, errors.New(verdict.Reason)
	}
	loops := a.recogniser()
	counted, err := loops.Counted(head)
	if err != nil {
		return nil, nil, fmt.Errorf("it is no counted loop: %w", err)
	}
	if exit := loops.SideExit(head); exit != nil {
		return nil, nil, fmt.Errorf("line %d may leave it early", exit.Line)
	}
	if e := a.firstSettingErrno(a.forest.Loop(head).Nodes, map[*ir.Func]bool{}); e != nil && prog.Limits.SetsErrno {
		return nil, nil, fmt.Errorf("`%s` may set errno, which another thread would keep to itself, and errno is not to be ignored", a.spell(e))
	}
	conditions, err := verdict.testable(prog, counted)
	if err != nil {
		return nil, nil, err
	}
	clauses, err := a.clauses(verdict, counted)
	if err != nil {
		return nil, nil, err
	}
	slices.SortStableFunc(clauses, func(c, d ir.Clause) int { return cmp.Or(cmp.Compare(c.Role, d.Role), cmp.Compare(c.Op, d.Op)) })
	return &ir.Parallel{Clauses: clauses}, conditions, nil
}

// firstSettingErrno returns an operation of <math.h> that may set errno, in some nodes or in what they call; or nil.
func (a *Analysis) firstSettingErrno(nodes []*ir.Node, seen map[*ir.Func]bool) (found *ir.Expr) {
	for _, n := range nodes {
		n.Walk(func(e *ir.Expr) {
			if found == nil && interp.MaySetErrno(e) {
				found = e
			}
		})
		if found == nil && n.Kind == ir.Call {
			if callee := a.summaries.bodyOf(n.Src); callee != nil && !seen[callee] {
				seen[callee] = true
				found = a.firstSettingErrno(callee.Nodes, seen)
			}
		}
	}
	return found
}

// Unless returns conditions under which the first of some loops carries no dependence that a [Query] about them all
// would give, as a guard before the start of its index can test them. It returns none if it knows no such conditions.
// The loops must be a perfect nest, since what is private to the first is then private to the last.
func (a *Analysis) Unless(heads []*ir.Node, prog *ir.Program) []Condition {
	const headerNodes = 3
	head, loops := heads[0], a.recogniser()
	counted, err := loops.Counted(head)
	if err != nil || loops.SideExit(head) != nil {
		return nil
	}
	for k, inner := range heads[1:] {
		outer := a.forest.Loop(heads[k])
		if _, err := loops.Counted(inner); err != nil || a.forest.Loop(inner).Parent != outer ||
			len(outer.Nodes) != len(a.forest.Loop(inner).Nodes)+headerNodes {
			return nil
		}
	}
	verdict := a.Parallelism(head)
	isCarried := func(v Private) bool { return !a.deadAt(v.Var, head) }
	isOther := func(i Induction) bool { return i.Var != counted.Index }
	if len(verdict.Reductions)+len(verdict.Scratch) > 0 || slices.ContainsFunc(verdict.Private, isCarried) || slices.ContainsFunc(verdict.Inductions, isOther) {
		return nil
	}
	conditions, _ := verdict.testable(prog, counted)
	return conditions
}

func (a *Analysis) recogniser() loopnest.Recogniser {
	return loopnest.Recogniser{Func: a.fn, Forest: a.forest, Addressed: a.values.Aliases()}
}

// testable returns the conditions for a guard that stands before the start of the index, or names one that no guard can
// test.
func (p *Parallelism) testable(prog *ir.Program, loop loopnest.Counted) (conditions []Condition, err error) {
	for _, c := range p.Conditions {
		switch {
		case c.Kind == Rounding && prog.ReordersFloats:
		case c.Kind == Rounding:
			return nil, fmt.Errorf("it needs the permission to reorder floats: %s", c.Text)
		case !prog.Limits.Widens:
			return nil, fmt.Errorf("it is parallel only if %s, and only C gets guards", c.Text)
		case c.Kind == Distinct || slices.ContainsFunc(c.Ranges, func(r Range) bool { return !r.isBounded() }):
			return nil, fmt.Errorf("it is parallel only if %s, which no formula tests before the loop", c.Text)
		default:
			conditions = append(conditions, c.with(map[*ir.Var]*ir.Expr{loop.Index: loop.First}))
		}
	}
	return conditions, nil
}

// with returns c with values in place of some variables.
func (c Condition) with(values map[*ir.Var]*ir.Expr) Condition {
	c.Test, c.Ranges = bounds.Substitute(c.Test, values), slices.Clone(c.Ranges)
	for i, r := range c.Ranges {
		r.Base, r.Low, r.High = bounds.Substitute(r.Base, values), bounds.Substitute(r.Low, values), bounds.Substitute(r.High, values)
		c.Ranges[i] = r
	}
	return c
}

// Variable returns the variable of a fixed size in which the range lies, or nil.
func (r Range) Variable() *ir.Var {
	if r.Rows || r.Base.Op != ir.OpAddr {
		return nil
	}
	if v := r.Base.Args[0].Root(); v != nil {
		if _, hasSize := v.Type.Size(); hasSize {
			return v
		}
	}
	return nil
}

func (r Range) isBounded() bool { return !r.Rows && r.Low != nil || r.Variable() != nil }

func (a *Analysis) clauses(p *Parallelism, loop loopnest.Counted) (clauses []ir.Clause, err error) {
	limits := a.summaries.limits
	if !slices.ContainsFunc(p.Inductions, func(i Induction) bool { return i.Var == loop.Index && i.Step == loop.Step }) {
		return nil, fmt.Errorf("its body changes `%s`", loop.Index.ShownName())
	}
	for _, i := range p.Inductions {
		switch {
		case a.values.Aliases().Exposed(i.Var):
			return nil, errReached(i.Var)
		case i.Var == loop.Index && i.Last:
			clauses = append(clauses, ir.Clause{Var: i.Var, Role: ir.Last})
		case i.Var == loop.Index:
		case i.By != nil:
			return nil, fmt.Errorf("the step of `%s` is not a constant", i.Var.ShownName())
		case effects.Reads(loop.Test.Stmt, i.Var):
			return nil, fmt.Errorf("its test reads `%s` as well as its index", i.Var.ShownName())
		default:
			clauses = append(clauses, ir.Clause{Var: i.Var, Role: ir.Linear, Step: i.Step})
		}
	}
	if len(p.Scratch) > 0 {
		return nil, fmt.Errorf("each iteration needs its own copy of what `%s` leads to", a.spell(p.Scratch[0]))
	}
	for _, v := range p.Private {
		size, _ := v.Var.Type.Size()
		switch {
		case v.Indirect:
			return nil, errReached(v.Var)
		case limits.LargestPrivate > 0 && size > limits.LargestPrivate:
			return nil, fmt.Errorf("each thread would need %d bytes of stack for its own `%s`", size, v.Var.ShownName())
		case !v.Last:
			clauses = append(clauses, ir.Clause{Var: v.Var, Role: ir.Private})
		case v.Var.Type.IsScalar():
			clauses = append(clauses, ir.Clause{Var: v.Var, Role: ir.Last})
		default: // the parts that the loop leaves alone must keep their values
			clauses = append(clauses, ir.Clause{Var: v.Var, Role: ir.First}, ir.Clause{Var: v.Var, Role: ir.Last})
		}
	}
	for _, r := range p.Reductions {
		c := ir.Clause{Var: a.reducedVariable(r, loop.Test), Role: ir.Reduce, Op: r.Op}
		switch t := r.Target.Type; {
		case c.Var == nil:
			return nil, fmt.Errorf("several iterations update `%s`, which is neither a variable nor in a small array that the loop only updates", a.spell(r.Target))
		case t.IsBounded() && (r.Op == ir.OpAdd || r.Op == ir.OpMul) && !limits.Widens:
			return nil, fmt.Errorf("in another order, `%s` (%s) could overflow", c.Var.ShownName(), t)
		case !slices.Contains(clauses, c):
			clauses = append(clauses, c)
		}
	}
	return clauses, nil
}

// reducedVariable returns the variable that a clause can name for a reduction, or nil. That may be a whole array, if the
// loop with that head names it only in updates by the same operator.
func (a *Analysis) reducedVariable(r Reduction, head *ir.Node) *ir.Var {
	v := r.Target.Root()
	if r.Indirect || v == nil {
		return nil
	}
	if r.Target.Op == ir.OpVar {
		return v
	}
	largest := a.summaries.limits.LargestPrivate
	if size, hasSize := v.Type.Size(); !hasSize || largest > 0 && size > largest || !v.Type.Element().IsScalar() {
		return nil
	}
	for _, n := range a.forest.Loop(head).Nodes {
		target, op := a.updateAt(n)
		mentions, inUpdates := 0, 0
		n.Walk(func(e *ir.Expr) {
			if e.Var == v {
				mentions++
			}
			if op == r.Op && e.Equal(target) && target.Root() == v {
				inUpdates++
			}
		})
		if mentions != inUpdates {
			return nil
		}
	}
	return v
}

func errReached(v *ir.Var) error {
	return fmt.Errorf("each iteration needs its own `%s`, which a callee or a pointer may also reach", v.ShownName())
}
