package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// This file is the new run's half of a step: the meaning that trans/commit.go gives to the actions. Any two node
// metavariables may name one node. Where the result would then depend on the order of the edits, a goal rules that out.

// A follower executes, in the new run, one way through a step.
type follower struct {
	*step
	site        *site
	taken       *smt.Term // says that this is the way
	now         *state
	early, late *[]goal // before and after the old statement is over
	isLate      bool
}

func (f *follower) require(holds *smt.Term, failure string) {
	goals := f.early
	if f.isLate {
		goals = f.late
	}
	*goals = append(*goals, goal{f.Implies(f.taken, holds), failure})
}

// branch returns the follower for the part of f's way on which a condition holds.
func (f *follower) branch(condition *smt.Term) *follower {
	made := *f
	made.taken = f.And(f.taken, condition)
	return &made
}

// executeNew gives a site its goals, and the point where its step ends.
func (w *step) executeNew(s *site) {
	var early, late []goal
	whole := &follower{step: w, site: s, taken: w.True, now: w.start.new, early: &early, late: &late}
	f := whole.branch(w.Not(w.start.bypassing))
	f.executeNode()
	whole.now = f.now
	if w.bypass != nil {
		whole.branch(w.start.bypassing).passBy()
		whole.now = f.now.or(w.start.bypassing, w.start.new)
	}
	whole.isLate = true
	whole.requireSameRest()
	f = whole.branch(w.Not(w.start.bypassing))
	s.end.bypassing = f.executeEdge()
	s.end.node, s.end.new = w.next, f.now
	s.goals, s.returned = append(early, late...), len(early)
}

// executeNode executes what has become of the node.
func (f *follower) executeNode() {
	changers := slices.DeleteFunc(slices.Clone(f.typed), (*typedAction).isOnEdge)
	isChanged, isChosen := f.False, f.False
	var ways []*follower
	for i, a := range changers {
		here := f.is(f.current, a.Node)
		for _, b := range changers[:i] { // of two single statements, one takes the node
			if a.Kind != syntax.Replace || b.Kind != syntax.Replace || a.addsNodes() || b.addsNodes() {
				f.require(f.Not(f.And(here, f.is(f.current, b.Node))), "`"+b.Node.Name+"` and `"+a.Node.Name+"` may be one node")
			}
		}
		chosen := f.And(here, f.Eq(f.Fun("action", smt.Int), f.Int(int64(i))))
		isChanged, isChosen = f.Or(isChanged, here), f.Or(isChosen, chosen)
		way := f.branch(chosen)
		way.executeReplacement(a)
		ways = append(ways, way)
	}
	f.execution = f.And(f.execution, f.Eq(isChanged, isChosen))
	unchanged := f.branch(f.Not(isChanged))
	unchanged.requireSameReads(func(x *ir.Var) *smt.Term { return f.reads(f.current, x) })
	unchanged.executeOldStatement()
	f.now = unchanged.now
	for _, way := range ways {
		f.now = f.now.or(way.taken, way.now)
	}
}

func (f *follower) executeReplacement(a *typedAction) {
	if a.Kind == syntax.ReplaceIn {
		f.executeWithNewExpr(a)
		return
	}
	for i, s := range a.new {
		switch {
		case s.isOld && a.from != nil:
			f.executeWithNewExpr(a)
		case s.isOld:
			f.requireSameReads(func(x *ir.Var) *smt.Term { return f.reads(f.current, x) })
			f.executeOldStatement()
		case s.kind == ir.Cond:
			f.requireSameBranch(a.stmts[i].Src)
		case s.kind == ir.Assign:
			f.executeAssignment(a.stmts[i])
		}
		if s.isOld && i < len(a.new)-1 {
			f.require(f.Not(f.hasKind(f.current, ir.Cond, ir.Return)), "nothing can follow the statement at `"+a.Node.Name+"`")
		}
	}
	if !a.keeps() && a.test() == nil {
		f.require(f.Not(f.hasKind(f.current, ir.Cond)), "`"+a.Node.Name+"` may be a condition")
	}
}

// executeWithNewExpr executes the old statement with one expression in the place of another.
func (f *follower) executeWithNewExpr(a *typedAction) {
	same := f.Bool(a.from.Type.Same(a.to.Type) && a.from.Type.Kind != ir.Array)
	if same == f.True {
		same = f.Implies(f.before.evaluates(a.from), sameValue(f.before, a.from, f.now, a.to))
	}
	f.require(same, "`"+a.to.String()+"` may not have the value of `"+a.from.String()+"` at `"+a.Node.Name+"`")
	f.requireSameReads(func(x *ir.Var) *smt.Term {
		switch {
		case a.Kind == syntax.Replace && a.old.place == nil:
			return f.False
		case a.Kind == syntax.Replace:
			return f.dependsOn(f.whole.operands[a.old.place.Var], x)
		case !typing.IsVariable(a.from):
			return f.reads(f.current, x)
		}
		byName := f.Not(f.Or(f.holds(f.predicate("loads"), f.current, f.whole), f.hasKind(f.current, ir.Call)))
		return f.And(f.reads(f.current, x), f.Not(f.And(f.sameVariable(a.from.Var, x), byName)))
	})
	f.executeOldStatement()
}

func (f *follower) requireSameReads(isRead func(*ir.Var) *smt.Term) {
	for _, x := range f.variables {
		f.require(f.Implies(isRead(x), f.Eq(f.before.values[x], f.now.values[x])), "a statement may read `"+x.Name+"` where the two runs differ in it")
	}
}

// executeOldStatement does to the new state what the statement did to the old one. It has read the same values.
func (f *follower) executeOldStatement() {
	old, unknown := f.site.end.old, f.anyState("partly written")
	after := f.now.clone()
	after.rest = old.rest
	for _, x := range f.variables {
		agrees := f.Or(f.defines(f.current, x), f.Eq(f.before.values[x], f.now.values[x]))
		after.values[x] = f.Ite(agrees, old.values[x], f.Ite(f.changes(f.current, x), unknown.values[x], f.now.values[x]))
	}
	if len(f.moved) > 0 && f.movesVerbatim() {
		didSame := f.And(f.site.holds, f.taken, f.meets(*f.early))
		f.execution = f.And(f.execution, f.Implies(didSame, f.keepsExpressions(f.now, after)))
	}
	f.now, f.isLate = after, true
}

func (f *follower) executeAssignment(s ir.Stmt) {
	after, ok := f.now.assign(s)
	f.require(ok, "the new `"+s.String()+"` may fault")
	f.now = after
}

func (f *follower) requireSameBranch(condition *ir.Expr) {
	same := f.And(f.hasKind(f.current, ir.Cond), f.now.comesOut(condition, f.takesThen))
	f.require(same, "the new `if "+condition.String()+"` may not go the way that the old program does")
}

// passBy is the step in which the old run executes the node that the new one has left out, or has a test in place of.
func (f *follower) passBy() {
	a := f.typed[slices.Index(f.actions, f.bypass)]
	if a.landing == nil {
		f.requireSameBranch(a.stmts[len(a.stmts)-1].Src)
		return
	}
	leads := f.And(f.is(f.next, a.landing), f.Not(f.hasKind(f.current, ir.Exit)))
	f.require(leads, "`"+a.To.Name+"` may not lead to `"+a.landing.Name+"`")
}

// requireSameRest requires that the runs differ only in the fresh and the moved variables.
func (f *follower) requireSameRest() {
	old := f.site.end.old
	expected := f.besides(old, f.now)
	same := f.Eq(old.rest, f.now.rest)
	for _, x := range f.variables {
		same = f.And(same, f.Eq(expected.values[x], f.now.values[x]))
	}
	f.require(same, "the new program may leave out a statement that has an effect")
	f.now = expected
}

// isOnThisEdge says that the step takes an edge that an action changes.
func (w *step) isOnThisEdge(a *action) *smt.Term {
	if a.Kind == syntax.BeforeLoop {
		return w.And(w.is(w.next, a.Node), w.Not(w.holds(a.inside, w.current, w.whole)))
	}
	return w.And(w.is(w.current, a.Node), w.leavesBy(syntax.EdgeOf(a.Edge)))
}

// executeEdge executes what has been put on the edge, and says that it is the edge of the bypass.
func (f *follower) executeEdge() (bypassing *smt.Term) {
	bypassing = f.False
	for _, kind := range []syntax.ActionKind{syntax.RemoveEdge, syntax.SplitEdge, syntax.BeforeLoop} {
		for i, a := range f.typed {
			if a.Kind != kind {
				continue
			}
			way := f.branch(f.isOnThisEdge(a.action))
			way.requireOrder(a, f.typed[i+1:])
			for _, s := range a.stmts {
				if s.Kind == ir.Assign {
					way.executeAssignment(s)
				}
			}
			f.now = f.now.or(way.taken, way.now)
			if a.action == f.bypass {
				bypassing = way.taken
			}
		}
	}
	return bypassing
}

// requireOrder requires that no later action puts a node before those of a on its edge. The engine may have moved
// those of a `before_loop` above the statement that leads into the loop.
func (f *follower) requireOrder(a *typedAction, later []*typedAction) {
	for _, b := range later {
		precedes := b.Kind == syntax.Replace || b.Kind == syntax.SplitEdge && a.Kind == syntax.BeforeLoop
		if !precedes || !b.addsNodes() || a.landing != nil {
			continue
		}
		isNear := f.is(f.current, b.Node)
		if b.Kind == syntax.SplitEdge {
			isNear = f.Or(isNear, f.is(f.current, b.To))
		}
		f.require(f.Not(isNear), "two actions may insert at `"+b.Node.Name+"`, in either order")
	}
}
