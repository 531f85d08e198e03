package region

import (
	"fmt"
	"math"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/loopnest"
	"transcheck/trans/syntax"
)

// A plannedLoop is a `for` of the replacement. Its drafts run from its init to its step.
type plannedLoop struct {
	bounds.Range
	init, next int
}

// forLoop lays out a `for`, or only its start if its range is plainly empty.
func (p *planner) forLoop(s *syntax.Stmt) error {
	r, err := p.rangeOf(s)
	if err != nil {
		return err
	}
	from, reuse := p.counterpart(r.Index)
	start := ir.Stmt{Kind: ir.Assign, Dst: r.Index.Ref, Src: r.First}
	if r.IsEmpty() && p.graph.Addressed.Transparent(start, r.Last) {
		nth := len(p.emptyLoops)
		p.emptyLoops = append(p.emptyLoops, len(p.drafts))
		if !p.omitted[nth] {
			p.add(start, ir.Plain, from.Init, reuse)
		}
		return nil
	}
	test, step := ir.OpLe, ir.OpAdd
	if r.Step < 0 {
		test, step = ir.OpGe, ir.OpSub
	}
	i := r.Index.Ref
	at := len(p.loops)
	init := p.add(start, ir.ForInit, from.Init, reuse)
	head := p.add(ir.Stmt{Kind: ir.Cond, Src: ir.Binary(test, i, r.Last)}, ir.ForTest, from.Test, reuse)
	p.loops = append(p.loops, plannedLoop{Range: r, init: init})
	err = p.sequence(s.Body)
	stepped := ir.Binary(step, i, literal(max(r.Step, -r.Step)))
	p.loops[at].next = p.add(ir.Stmt{Kind: ir.Assign, Dst: i, Src: stepped}, ir.ForStep, from.Next, reuse)
	p.close(head)
	p.open = []edge{{head, 1}}
	return err
}

// counterpart returns the matched loop that the next new one stands for: the one in its place if there are as
// many of each, which keeps every edge when headers are merely rewritten; else the one with its index.
func (p *planner) counterpart(index *ir.Var) (h loopnest.Header, reuse bool) {
	old := p.region.loops
	if nth := len(p.loops); len(old) == p.explicit[syntax.For] && nth < len(old) {
		return old[nth].Header, true
	}
	if at := slices.IndexFunc(old, func(c loopnest.Counted) bool { return c.Index == index }); at >= 0 {
		return old[at].Header, true
	}
	if len(old) > 0 {
		return old[min(len(p.loops), len(old)-1)].Header, false
	}
	return loopnest.Header{Init: p.region.Entry, Test: p.region.Entry, Next: p.region.Entry}, false
}

func (p *planner) rangeOf(s *syntax.Stmt) (r bounds.Range, err error) {
	index, ok := p.env[s.Var.ID].(*ir.Expr)
	if !ok {
		return r, unbound(s.Var)
	}
	r = bounds.Range{Index: index.Var, Step: 1}
	if index.Type.Kind != ir.Int {
		return r, fmt.Errorf("the index `%s` is not an int", index)
	}
	if s.Step != nil {
		if r.Step, err = p.number(s.Step); err != nil {
			return r, err
		}
	}
	if r.Step == 0 || r.Step == math.MinInt64 || r.Step < 0 && !s.Signed {
		return r, fmt.Errorf("a loop cannot have the step %d", r.Step)
	}
	if s.Down {
		r.Step = -r.Step
	}
	later := ir.OpMax
	if r.Step < 0 {
		later = ir.OpMin
	}
	if r.First, err = p.bound(s.From, later, s.AlsoFrom); err == nil {
		r.Last, err = p.bound(s.To, later.Dual(), s.AlsoTo)
	}
	return r, err
}

// bound fills in a bound, or if there is also a second one, their min or max.
func (p *planner) bound(e *ir.Expr, op ir.Op, also *ir.Expr) (*ir.Expr, error) {
	if also != nil {
		e = &ir.Expr{Op: op, Args: []*ir.Expr{e, also}}
	}
	value, err := p.value(e)
	if err == nil && value.Type.Kind != ir.Int {
		err = fmt.Errorf("the bound `%s` is not an int", value)
	}
	return value, err
}

// simplifyBounds drops each operand of a min or a max in a new loop's bounds that the new loops around it rule out.
func (p *planner) simplifyBounds() {
	for at := range p.loops {
		l := &p.loops[at]
		if !l.First.Any(isMinOrMax) && !l.Last.Any(isMinOrMax) {
			continue
		}
		var facts bounds.Facts
		for _, outer := range p.loops[:at] {
			if l.init < outer.next && p.holdsInBody(outer) {
				facts = facts.Inside(outer.Range)
			}
		}
		if l.First.Any(isMinOrMax) {
			l.First = facts.Simplify(l.First)
		}
		if l.Last.Any(isMinOrMax) {
			l.Last = facts.Simplify(l.Last)
		}
		p.drafts[l.init].Src = l.First
		test := &p.drafts[l.init+1]
		test.Src = ir.Binary(test.Src.Op, l.Index.Ref, l.Last)
	}
}

func isMinOrMax(e *ir.Expr) bool { return e.Op == ir.OpMin || e.Op == ir.OpMax }

// holdsInBody reports whether a loop's index stays within its bounds throughout its body.
func (p *planner) holdsInBody(l plannedLoop) bool {
	for at := l.init; at <= l.next; at++ {
		keeps := func(e *ir.Expr) bool { return p.graph.Addressed.Transparent(p.drafts[at].Stmt, e) }
		if !keeps(l.First) || !keeps(l.Last) || l.init < at && at < l.next && !keeps(l.Index.Ref) {
			return false
		}
	}
	return true
}
