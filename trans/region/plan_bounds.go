package region

import (
	"fmt"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/linear"
)

// A rule speaks of mathematical integers. Where no writer chooses types for it, what it computes must not overflow
// an int32 or an int64 either.

// AvoidOverflow makes the plan's new arithmetic unbounded. It fails if a bounded variable would still be given a
// value that it may not hold.
func (p *Plan) AvoidOverflow() error {
	for _, l := range p.loops {
		if t := l.Index.Type; t.IsBounded() && !p.repeatsFirstLoop(l) && (!effects.Fits(l.First, t) || !endsWithinType(l)) {
			return fmt.Errorf("the new loop may take `%s` past the limits of %s; declare it an int", l.Index.Name, t)
		}
	}
	keepsShape := p.KeepsShape()
	for at := range p.drafts {
		d := &p.drafts[at]
		// Where the edges change, a statement that the rule writes out may run when its counterpart did not.
		mayBeNew := d.written && !keepsShape
		if d.Equal(d.origin.Stmt) && !mayBeNew || d.form == ir.ForStep {
			continue
		}
		d.Dst, d.Src = effects.Unbounded(d.Dst), effects.Unbounded(d.Src)
		storedBefore := d.form == ir.ForInit || d.origin.Form == ir.Plain && d.origin.Dst != nil && d.Dst != nil &&
			(d.Dst.Op != ir.OpVar || d.Dst.Equal(d.origin.Dst))
		if d.Kind == ir.Assign && (mayBeNew || !storedBefore) && !effects.Fits(d.Src, d.Dst.Type) {
			return fmt.Errorf("`%s` may not fit `%s` (%s)", d.Src, d.Dst, d.Dst.Type)
		}
	}
	return nil
}

// repeatsFirstLoop reports whether l has the header of the loop with which the old statements start.
func (p *Plan) repeatsFirstLoop(l plannedLoop) bool {
	old := p.firstLoop
	return old.Index == l.Index && old.Step == l.Step && old.First.Equal(l.First) && old.Last.Equal(l.Last)
}

// endsWithinType reports whether the index's type holds the value that ends the loop, as in `for i := 0 to int(n) - 1`.
func endsWithinType(l plannedLoop) bool {
	last, offset := l.Last, int64(0)
	if (last.Op == ir.OpAdd || last.Op == ir.OpSub) && last.Args[1].Op == ir.OpConst {
		offset = last.Args[1].Int()
		if last.Op == ir.OpSub {
			offset = -offset
		}
		last = last.Args[0]
	}
	for last.Op == ir.OpConvert && last.Args[0].Type.Kind == ir.Int {
		last = last.Args[0]
	}
	beyond, ok := linear.MulAdd(offset, 1, l.Step)
	if ok && last.Op == ir.OpConst {
		beyond, ok = linear.MulAdd(last.Int(), 1, beyond)
		return ok && l.Index.Type.Fits(beyond)
	}
	return ok && effects.Fits(last, l.Index.Type) && (beyond == 0 || beyond < 0 == (l.Step > 0))
}
