package trans

import (
	"fmt"
	"math"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/trans/syntax"
)

// Rules take sqrt and log to have no effect, but in C they may set errno. So a rewrite may put the value of such an
// operation in its place, as cse does, but may not just drop it, as dead_code would. `safe` keeps rules from adding one.

// checkErrno says why a plan would lose an error that <math.h> reports.
func (pl *planner) checkErrno(p *plan) error {
	var dropped *ir.Expr
	for _, act := range p.actions {
		act.old.Src.Walk(func(e *ir.Expr) { dropped = firstSettingErrno(dropped, e) })
		act.old.Dst.Walk(func(e *ir.Expr) { dropped = firstSettingErrno(dropped, e) })
	}
	if dropped == nil {
		return nil
	}
	change := balance{leaves: map[string]int{}}
	for _, act := range p.actions {
		replaces := act.Kind == syntax.Replace || act.Kind == syntax.ReplaceIn || act.Kind == syntax.Remove
		if replaces && pl.checker.Reached(act.node.ID) {
			change.add(act.old, -1)
			for _, s := range act.stmts {
				change.add(s, 1)
			}
		}
	}
	if change.operations >= 0 || change.gainsValue() {
		return nil
	}
	return fmt.Errorf("`%s` may set errno, which other files may read", dropped)
}

func firstSettingErrno(found, e *ir.Expr) *ir.Expr {
	if found == nil && interp.MaySetErrno(e) {
		return e
	}
	return found
}

// A balance counts what new statements have more of than the old.
type balance struct {
	operations int            // those that may set errno
	leaves     map[string]int // the floats that may stand for a result: variables, and literals that no error gives
}

func (b *balance) add(s ir.Stmt, sign int) {
	count := func(e *ir.Expr) {
		value := math.Abs(math.Float64frombits(e.Bits))
		switch {
		case interp.MaySetErrno(e):
			b.operations += sign
		case e.Type == nil || !e.Type.IsFloat():
		case e.Op == ir.OpVar, e.Op == ir.OpConst && 0 < value && value <= math.MaxFloat64:
			b.leaves[e.String()] += sign
		}
	}
	s.Src.Walk(count)
	if s.Dst != nil && s.Dst.Op != ir.OpVar {
		s.Dst.Walk(count)
	}
}

func (b *balance) gainsValue() bool {
	for _, count := range b.leaves {
		if count > 0 {
			return true
		}
	}
	return false
}
