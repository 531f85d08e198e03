package trans

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/ir/libc"
	"transcheck/trans/syntax"
)

// errno keeps the last error. So operations of <math.h> may change places only if they all store the same value there,
// and none may pass a call that can read errno or store something else.
//
// A nested action is held to that for all its statements, unless it keeps their order. Any other action is held to it
// for each operation that it takes away, back to where that was last computed, and for each that it adds, on to where
// that is next computed.

// checkErrnoOrder says why a plan may leave another value in errno.
func (pl *planner) checkErrnoOrder(p *plan) error {
	if p.nest != nil {
		return pl.checkErrnoInNest(p)
	}
	for i := range p.actions {
		act := &p.actions[i]
		var old []*ir.Expr
		switch {
		case act.takesCall() || act.unreachable:
			continue
		case act.Kind == syntax.Replace || act.Kind == syntax.ReplaceIn || act.Kind == syntax.Remove:
			old = settingErrno(act.old)
		}
		now := settingErrno(act.stmts...)
		// Operands that are merely written in another way move nothing.
		if slices.EqualFunc(old, now, func(a, b *ir.Expr) bool { return a.Op == b.Op && a.Callee == b.Callee }) {
			continue
		}
		for _, e := range slices.Concat(old, now) {
			if err := pl.checkMove(p, act, e, countEqual(now, e)-countEqual(old, e)); err != nil {
				return err
			}
		}
	}
	return nil
}

// settingErrno returns the operations of <math.h> in some statements that may set errno.
func settingErrno(stmts ...ir.Stmt) (list []*ir.Expr) {
	for _, s := range stmts {
		s.Walk(func(e *ir.Expr) {
			if interp.MaySetErrno(e) {
				list = append(list, e)
			}
		})
	}
	return list
}

func countEqual(list []*ir.Expr, e *ir.Expr) (count int) {
	for _, other := range list {
		if other.Equal(e) {
			count++
		}
	}
	return count
}

// checkMove looks at what an operation passes if an action has more of it than before, or fewer.
func (pl *planner) checkMove(p *plan, act *plannedAction, e *ir.Expr, gain int) error {
	passed := errnoUses{planner: pl, moved: e, math: e, errors: interp.MathErrors(e)}
	passed.add(act.stmts...)
	next, start := (*ir.Node).Succs, []*ir.Node{act.node}
	if gain < 0 {
		next = func(n *ir.Node) []*ir.Node { return pl.predsWithinMove(p, n) }
	}
	if act.Kind == syntax.SplitEdge {
		start[0] = act.next
	}
	pl.checker.Watch(topicAnything)
	seen := map[*ir.Node]bool{}
	graph.Walk(next, func(n *ir.Node) bool {
		if seen[n] || passed.clash() != nil {
			return false
		}
		seen[n] = true
		passed.add(n.Stmt)
		return gain < 0 && n == act.node || gain != 0 && !effects.Computes(n.Stmt, e)
	}, start...)
	return passed.clash()
}

// predsWithinMove returns the nodes before n, but for those outside a loop before which the plan puts something.
func (pl *planner) predsWithinMove(p *plan, n *ir.Node) (list []*ir.Node) {
	isHead := slices.ContainsFunc(p.actions, func(act plannedAction) bool { return act.Kind == syntax.BeforeLoop && act.node == n })
	for from := range pl.fn.Preds(n) {
		if !isHead || pl.loops.inside(n, from) {
			list = append(list, from)
		}
	}
	return list
}

func (pl *planner) checkErrnoInNest(p *plan) error {
	all := errnoUses{planner: pl}
	for _, n := range p.nest.Old() {
		all.add(n.Stmt)
	}
	clash := all.clash()
	if clash == nil {
		return nil
	}
	var watched slotSet
	for slot, value := range p.env {
		if e, ok := value.(*ir.Expr); ok && e.Any(interp.MaySetErrno) {
			watched |= 1 << slot
		}
	}
	if pl.keepsOrderOf(p, watched) {
		return nil
	}
	return clash
}

// errnoUses gathers what some statements, and the functions that they call, do with errno.
type errnoUses struct {
	*planner
	moved  *ir.Expr // an operation to pass over, or nil
	math   *ir.Expr // the first operation of <math.h>
	errors libc.Errors
	rival  *ir.Expr // an operation or a call whose order with that one matters; may be the same
	seen   map[*ir.Func]bool
}

func (u *errnoUses) add(stmts ...ir.Stmt) {
	for _, s := range stmts {
		u.checker.Spend(1)
		s.Walk(func(e *ir.Expr) {
			switch errors := interp.MathErrors(e); {
			case errors == 0 && e.Op == ir.OpCall:
				u.addCall(e)
			case errors != 0 && (u.moved == nil || !e.Equal(u.moved)):
				u.math = cmp.Or(u.math, e)
				if u.errors |= errors; u.errors == libc.AnyError {
					u.rival = cmp.Or(u.rival, e)
				}
			}
		})
	}
}

func (u *errnoUses) addCall(call *ir.Expr) {
	callee := call.Callee
	if callee.Opaque != "" {
		if known := libc.Lookup(callee.Name); !callee.Library || known.SetsErrno && known.Math == nil {
			u.rival = cmp.Or(u.rival, call)
		}
		return
	}
	body := u.program.Funcs[callee.Index]
	if u.seen[body] || u.clash() != nil {
		return
	}
	remember(&u.seen, body, true)
	moved := u.moved
	u.moved = nil // the same text has another value there
	for n := range body.All() {
		u.add(n.Stmt)
	}
	u.moved = moved
}

// clash says why the order of the statements matters, if it does.
func (u *errnoUses) clash() error {
	switch {
	case u.math == nil || u.rival == nil:
		return nil
	case u.math == u.rival:
		return fmt.Errorf("`%s` may set errno to EDOM or to ERANGE, and other files may read which came last", u.math)
	case !interp.MaySetErrno(u.rival):
		return fmt.Errorf("`%s` may set errno, which `%s` may read or change", u.math, u.rival)
	}
	return fmt.Errorf("`%s` and `%s` may set errno to different values, and other files may read which came last", u.math, u.rival)
}
