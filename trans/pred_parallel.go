package trans

import (
	"errors"
	"slices"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/diff"
	"transcheck/loopnest"
)

// This file has the predicates and the action for loops that run in parallel, and keeps marks true when other rules
// change their loops.

var parallelPredicates = predicateTable{
	"independent": computed(1, func(q question) ([]any, error) {
		_, err := q.markFor(q.node(0))
		return nil, err
	}, ir.MetaNode).costing(ctl.Costly),
	"parallel": {holds: func(q question) bool { return q.at.Parallel != nil }},
}

func (p *predicate) costing(cost ctl.Cost) *predicate {
	p.cost = cost
	return p
}

// markFor returns the mark that the dependence test gives the loop with that head, or says why it gives none.
func (m *model) markFor(head *ir.Node) (*ir.Parallel, error) {
	mark, _, err := m.loops.dependences(head).Mark(head, m.program)
	return mark, err
}

// checkMark says why `mark_parallel` cannot be carried out, if so.
func (pl *planner) checkMark(head *ir.Node) error {
	if why := pl.program.Limits.NoParallel; why != "" {
		return errors.New(why)
	}
	if head.Parallel != nil {
		return errors.New("the loop is marked as parallel already")
	}
	if pl.restated.isFallback(pl.fn, head) {
		return errors.New("it runs only where a guard has failed")
	}
	if _, err := pl.regions().Loops().Counted(head); err != nil {
		return errors.New("it is no counted loop: " + err.Error())
	}
	if !pl.applying {
		pl.restated.noteMarked(pl.fn, head)
	}
	return nil
}

// markParallel marks a loop. Where the dependence test finds no clauses that would do, the mark has none: whether it
// is right is for the rule's condition to say.
func (c *committer) markParallel(head *ir.Node) {
	mark, err := c.planner.markFor(head)
	if err != nil {
		mark = &ir.Parallel{}
	}
	head.Parallel = mark
	c.planner.restated.noteMarked(c.fn, head)
	c.digest += mix(2, uint64(head.ID))
	c.nodeChanged(head)
}

// reviseMarks finds the clauses anew in each function that has been changed other than by marking. A mark for which
// there are none is dropped, unless its loop is as it was.
func (r *run) reviseMarks(original *ir.Program) {
	isChanged := make([]bool, len(r.program.Funcs))
	for i := range r.result.Rewrites {
		m := &r.result.Rewrites[i]
		isChanged[m.Func.Index] = isChanged[m.Func.Index] || !m.Case.OnlyMarks()
	}
	var summaries *depend.Summaries
	for i, fn := range r.program.Funcs {
		if !isChanged[i] || !fn.HasParallel() {
			continue
		}
		if summaries == nil {
			summaries = depend.Summarize(r.program)
		}
		forest, changed := loopnest.New(fn), diff.ByID(original.Funcs[i], fn, diff.All).Changed(fn)
		analysis := depend.New(fn, forest, summaries, depend.Options{})
		for n := range fn.All() {
			if n.Parallel == nil {
				continue
			}
			mark, _, err := analysis.Mark(n, r.program)
			isIntact := forest.Loop(n) != nil && !slices.ContainsFunc(changed, func(c *ir.Node) bool {
				return forest.Inside(n, c) && (c != n || !keepsStatement(original.Funcs[i], n))
			})
			if err == nil || !isIntact {
				n.Parallel = mark
			}
		}
	}
}

// keepsStatement reports whether n has the statement that it had in an earlier version of its function.
func keepsStatement(earlier *ir.Func, n *ir.Node) bool {
	return int(n.ID) < len(earlier.Nodes) && earlier.Nodes[n.ID].Equal(n.Stmt)
}
