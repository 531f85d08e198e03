package trans

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
	"transcheck/trans/region"
	"transcheck/trans/syntax"
)

// A planner fills in and types the actions of a match. It changes nothing, so a binding whose rewrite cannot be made
// is simply no match.
type planner struct {
	*model
	scratch   plan              // reused for each match
	hasBounds bool              // some variable of the function is an int with bounds
	sameOrder map[orderKey]bool // the answers of keepsOrder
}

// A plan is a match's actions, filled in and typed.
type plan struct {
	*ruleCase
	env     ctl.Env
	vars    []newVar
	actions []plannedAction
	assumes ir.Assumptions
	nest    *region.Plan // in place of actions, if the action is nested
}

// A plannedAction is one action of a plan.
type plannedAction struct {
	*syntax.Action
	node, to    *ir.Node
	old         ir.Stmt   // what the node held when the plan was made
	next        *ir.Node  // and where the action's edge, or else its first, led
	stmts       []ir.Stmt // the new statements
	unreachable bool      // it removes a node that no run comes to
}

func (p plannedAction) takesCall() bool { return p.Kind == syntax.Inline || p.Kind == syntax.Restart }

// An obstacle says why a binding under which the condition holds is no match.
type obstacle struct {
	action *syntax.Action
	cause  error
}

// Obstacles that are not errors of type.
var (
	errNoChange    = errors.New("it would change nothing")
	errOmitted     = errors.New("it was left out")
	errDeclined    = errors.New("it would only make the text harder to read")
	errInExtent    = errors.New("the type of a pointer reads it too")
	errNoType      = errors.New("nothing gives the fresh variable a type")
	errEndlessLoop = errors.New("the node is all that is left of an endless loop")
)

// canRewrite reports whether a binding's rewrite can be made.
func (pl *planner) canRewrite(c *ruleCase, env ctl.Env) bool {
	return pl.prepare(c, env, &pl.scratch).cause == nil
}

// prepare makes p the plan for a binding. When it applies rules, it refuses a plan that would change nothing.
func (pl *planner) prepare(c *ruleCase, env ctl.Env, p *plan) obstacle {
	if omit := pl.options.Omit; omit != nil && pl.applying && omit(pl.fn, c.rule, pl.nodeOf(c.first.Node, env)) {
		return obstacle{c.first, errOmitted}
	}
	p.ruleCase = c
	p.env = append(p.env[:0], env...)
	p.actions = p.actions[:0]
	pl.fresh.resolve(p.env)
	var typed bool
	p.vars, typed = pl.makeFresh(c.Case, p.env)
	if !typed {
		return obstacle{c.first, errNoType}
	}
	p.nest = nil
	if c.isNested {
		if err := pl.prepareNested(p); err != nil {
			return obstacle{c.first, err}
		}
		stop := pl.checkPremises(p)
		if stop.cause == nil && !pl.applying {
			pl.restated.note(pl.fn, p.nest)
		}
		return stop
	}
	changes := false
	for _, a := range c.Actions {
		p.actions = slices.Grow(p.actions, 1)[:len(p.actions)+1]
		act := &p.actions[len(p.actions)-1]
		*act = plannedAction{Action: a, node: pl.nodeOf(a.Node, p.env), stmts: act.stmts[:0]}
		act.old, act.next = act.node.Stmt, act.node.Succ[a.Edge.Slot()]
		if a.To != nil {
			act.to = pl.nodeOf(a.To, p.env)
		}
		if err := pl.fill(act, p.env); err != nil {
			return obstacle{a, err}
		}
		replaces := a.Kind == syntax.Replace || a.Kind == syntax.ReplaceIn
		changes = changes || !replaces || len(act.stmts) != 1 || !act.stmts[0].Equal(act.old)
	}
	if pl.applying && !changes {
		return obstacle{c.first, errNoChange}
	}
	stop := pl.checkPremises(p)
	if stop.cause == nil && pl.applying && pl.isDeclined(p) {
		return obstacle{c.first, errDeclined}
	}
	return stop
}

var editKinds = map[syntax.ActionKind]ir.EditKind{
	syntax.Replace: ir.EditReplace, syntax.ReplaceIn: ir.EditReplace, syntax.Remove: ir.EditRemove,
	syntax.RemoveEdge: ir.EditCutEdge, syntax.SplitEdge: ir.EditSplitEdge, syntax.BeforeLoop: ir.EditBeforeLoop,
}

func (pl *planner) isDeclined(p *plan) bool {
	if pl.options.Declines == nil {
		return false
	}
	edits := make([]ir.Edit, len(p.actions))
	for i, act := range p.actions {
		edits[i] = ir.Edit{Kind: editKinds[act.Kind], Node: act.node, To: act.to, Stmts: act.stmts}
	}
	return pl.options.Declines(pl.fn, p.rule, p.Case, edits)
}

func (pl *planner) fill(act *plannedAction, env ctl.Env) error {
	isSelfLoop := act.node.Succ == [2]*ir.Node{act.node}
	if act.Kind == syntax.Remove && (isSelfLoop || !pl.index.aliases().Plain()) {
		act.unreachable = !pl.checker.Reached(act.node.ID)
		if isSelfLoop && !act.unreachable {
			return errEndlessLoop
		}
	}
	if act.Kind == syntax.MarkParallel {
		return pl.checkMark(act.node)
	}
	if act.takesCall() {
		return pl.checkCall(act)
	}
	if act.Kind == syntax.ReplaceIn {
		s, err := pl.replaceIn(act.old, act.Action, env)
		act.stmts = append(act.stmts, s)
		return err
	}
	for _, p := range act.New {
		s, err := pl.statement(p, env)
		if err != nil {
			return err
		}
		act.stmts = append(act.stmts, s)
	}
	return nil
}

// statement fills in and types a simple statement of a replacement.
func (pl *planner) statement(p *syntax.Stmt, env ctl.Env) (ir.Stmt, error) {
	if p.Form == syntax.Named {
		return env[p.Var.ID].(ir.Stmt), nil
	}
	s := pattern.FillStmt(p.Stmt, env)
	if p.Like != nil {
		like := typeOf(p.Like, env)
		if like == nil || !like.IsScalar() {
			return s, fmt.Errorf("`%s` is not a scalar", pattern.Fill(p.Like, env))
		}
		shape := *s.Src
		shape.Type = syntax.ArrayOf(shape.Args, like)
		s.Src = &shape
	}
	switch s.Kind {
	case ir.Skip:
		return s, nil
	case ir.Call:
		call := *s.Src
		call.Callee = pl.callee(call.Callee.Name)
		if call.Callee == nil {
			return s, fmt.Errorf("the program has no function %s", s.Src.Callee.Name)
		}
		s.Src = &call
	}
	return ir.CheckStmt(pl.fn.Signature, pl.limit(s))
}

// replaceIn returns s with each instance of an `in` action's pattern replaced by an expression of the same type.
func (pl *planner) replaceIn(s ir.Stmt, a *syntax.Action, env ctl.Env) (made ir.Stmt, err error) {
	with, recheck := pattern.Fill(a.NewExpr, env), false
	made = effects.MapReads(s, func(e *ir.Expr) *ir.Expr {
		if err != nil || !mayReplace(a.OldExpr, e) || !pattern.Expr(a.OldExpr, e, env) {
			return nil
		}
		recheck = recheck || e.Type.Kind >= ir.Pointer
		if a.NewExpr.Op == ir.OpVar && with.Type.Same(e.Type) {
			return with
		}
		var typed ir.Stmt // an assignment to a variable like e gives the replacement its type
		typed, err = ir.CheckStmt(pl.fn.Signature, pl.limit(assignment(ir.NewVar(e.String(), e.Type, 0), with)))
		return typed.Src
	})
	isReplaced := func(e *ir.Expr) bool { return mayReplace(a.OldExpr, e) && pattern.Expr(a.OldExpr, e, env) }
	if err == nil && !pl.index.aliases().Plain() && effects.AnyExtent(s, isReplaced) {
		return made, errInExtent
	}
	if err == nil && len(with.Args) > 0 {
		pl.limit(made)
	}
	if err == nil && recheck { // `*nil` has no type, and an array may not be passed twice
		return ir.CheckStmt(pl.fn.Signature, made)
	}
	return made, err
}

// maxParts bounds the size of a statement that a rewrite makes, since each can double it.
const maxParts = 1 << 20

// limit returns s, or stops the run if s is too large or too deep to be read again.
func (pl *planner) limit(s ir.Stmt) ir.Stmt {
	parts := 0
	var fits func(e *ir.Expr, height, nesting int) bool
	fits = func(e *ir.Expr, height, nesting int) bool {
		if e == nil {
			return true
		}
		parts++
		ok := parts <= maxParts && height < ir.MaxHeight && nesting < ir.MaxNesting
		for i, arg := range e.Args {
			if i == 0 && e.Op.IsBinary() && arg.Op.IsBinary() && arg.Op.Precedence() >= e.Op.Precedence() {
				ok = ok && fits(arg, height+1, nesting) // a chain is written without brackets
			} else {
				ok = ok && fits(arg, height+1, nesting+1)
			}
		}
		return ok
	}
	if !fits(s.Dst, 0, 0) || !fits(s.Src, 0, 0) {
		pl.checker.Stop(undecided{fmt.Errorf("gave up on function %s: a rewrite would make a statement of more than "+
			"%d parts or %d levels", pl.fn.Name, maxParts, ir.MaxNesting)})
	}
	pl.checker.Spend(parts)
	return s
}
