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

// A plan is a match's actions, filled in and typed. Making one changes nothing.
type plan struct {
	*ruleCase
	env   ctl.Env
	vars  []newVar
	steps []planned
	nest  *region.Plan // in place of steps, if the action is nested
}

type planned struct {
	*syntax.Action
	node, to    *ir.Node
	old         ir.Stmt   // what the node held when the plan was made
	next        *ir.Node  // and where the action's edge, or else its first, led
	stmts       []ir.Stmt // the new statements
	unreachable bool      // it removes a node that no run comes to
}

func (p planned) takesCall() bool { return p.Kind == syntax.Inline || p.Kind == syntax.Restart }

// An obstacle says why a binding under which the condition holds is no match.
type obstacle struct {
	action *syntax.Action
	cause  error
}

// Obstacles that are not errors of type.
var (
	errNoChange  = errors.New("it would change nothing")
	errNoType    = errors.New("nothing gives the fresh variable a type")
	errLastOfAll = errors.New("the node is all that is left of an endless loop")
)

// isSound reports whether a binding's rewrite can be made.
func (m *model) isSound(c *ruleCase, env ctl.Env) bool {
	return m.prepare(c, env, &m.scratch).cause == nil
}

// prepare makes p the plan for a binding. When it applies rules, it refuses a plan that would change nothing.
func (m *model) prepare(c *ruleCase, env ctl.Env, p *plan) obstacle {
	p.ruleCase, p.env, p.steps = c, append(p.env[:0], env...), p.steps[:0]
	m.resolve(p.env)
	var typed bool
	if p.vars, typed = m.makeFresh(c.Case, p.env); !typed {
		return obstacle{c.first, errNoType}
	}
	if p.nest = nil; c.isNested {
		return obstacle{c.first, m.prepareNested(p)}
	}
	changes := false
	for _, a := range c.Actions {
		p.steps = slices.Grow(p.steps, 1)[:len(p.steps)+1]
		step := &p.steps[len(p.steps)-1]
		*step = planned{Action: a, node: m.nodeOf(a.Node, p.env), stmts: step.stmts[:0]}
		if step.old, step.next = step.node.Stmt, step.node.Succ[a.Edge.Slot()]; a.To != nil {
			step.to = m.nodeOf(a.To, p.env)
		}
		if err := m.fill(step, p.env); err != nil {
			return obstacle{a, err}
		}
		changes = changes || a.Kind > syntax.ReplaceIn || len(step.stmts) != 1 || !step.stmts[0].Equal(step.old)
	}
	if m.applying && !changes {
		return obstacle{c.first, errNoChange}
	}
	return obstacle{}
}

func (m *model) fill(step *planned, env ctl.Env) error {
	isSelfLoop := step.node.Succ == [2]*ir.Node{step.node}
	if step.Kind == syntax.Remove && (isSelfLoop || m.hasShared) {
		step.unreachable = !m.checker.Reached(step.node.ID)
		if isSelfLoop && !step.unreachable {
			return errLastOfAll
		}
	}
	if step.takesCall() {
		return m.checkCall(step)
	}
	if step.Kind == syntax.ReplaceIn {
		s, err := m.replaceIn(step.old, step.Action, env)
		step.stmts = append(step.stmts, s)
		return err
	}
	for _, p := range step.New {
		s, err := m.statement(p, env)
		if err != nil {
			return err
		}
		step.stmts = append(step.stmts, s)
	}
	return nil
}

// statement fills in and types a simple statement of a replacement.
func (m *model) statement(p *syntax.Stmt, env ctl.Env) (ir.Stmt, error) {
	if p.Form == syntax.Named {
		return env[p.Var.ID].(ir.Stmt), nil
	}
	s := pattern.FillStmt(p.Stmt, env)
	switch s.Kind {
	case ir.Skip:
		return s, nil
	case ir.Call:
		call := *s.Src
		if call.Callee = m.callee(call.Callee.Name); call.Callee == nil {
			return s, fmt.Errorf("the program has no function %s", s.Src.Callee.Name)
		}
		s.Src = &call
	}
	return ir.CheckStmt(m.fn.Signature, m.limit(s))
}

// replaceIn returns s with each instance of an `in` action's pattern replaced by an expression of the same type.
func (m *model) replaceIn(s ir.Stmt, a *syntax.Action, env ctl.Env) (made ir.Stmt, err error) {
	with, recheck := pattern.Fill(a.NewExpr, env), false
	made = effects.MapReads(s, func(e *ir.Expr) *ir.Expr {
		if err != nil || !mayReplace(a.OldExpr, e) || !pattern.Expr(a.OldExpr, e, env) {
			return nil
		}
		recheck = recheck || e.Type.Kind >= ir.Pointer
		if a.NewExpr.Op == ir.OpVar && with.Type.Same(e.Type) {
			return with
		}
		var assignment ir.Stmt
		assignment, err = ir.CheckStmt(m.fn.Signature, m.limit(ir.Stmt{Kind: ir.Assign, Dst: ir.NewVar(e.String(), e.Type, 0).Ref, Src: with}))
		return assignment.Src
	})
	if err == nil && len(with.Args) > 0 {
		m.limit(made)
	}
	if err == nil && recheck { // `*nil` has no type, and an array may not be passed twice
		return ir.CheckStmt(m.fn.Signature, made)
	}
	return made, err
}

// maxParts bounds the size of a statement that a rewrite makes, since each can double it.
const maxParts = 1 << 20

// limit returns s, or stops the run if s is too large or too deep to be read again.
func (m *model) limit(s ir.Stmt) ir.Stmt {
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
		m.checker.Stop(undecided{fmt.Errorf("gave up on function %s: a rewrite would make a statement of more than "+
			"%d parts or %d levels", m.fn.Name, maxParts, ir.MaxNesting)})
	}
	m.checker.Spend(parts)
	return s
}

// admits is a first, cheap test of whether the case's first pattern can fit n.
func (c *ruleCase) admits(n *ir.Node) bool {
	switch a := c.first; {
	case a.Kind == syntax.ReplaceIn:
		return n.Src != nil || n.Dst != nil
	case a.Kind == syntax.Replace && a.Old[0].Form == syntax.Simple:
		return pattern.Admits(a.Old[0].Stmt, n.Kind)
	case a.Kind == syntax.Replace && a.Old[0].Form == syntax.For:
		return n.Kind == ir.Assign
	case a.Kind == syntax.Replace && a.Old[0].Form != syntax.Named:
		return n.Kind == ir.Cond
	}
	return true
}
