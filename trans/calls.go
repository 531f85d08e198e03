package trans

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/dataflow/analyses"
	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/syntax"
)

// The actions that take a call away: `inline` copies the callee's body, and `restart` jumps to the top of the caller's.
// A body is copied from the program as it was loaded, so that functions can still be rewritten side by side.

var callPredicates = predicateTable{
	"calls_itself": {holds: func(q question) bool {
		return q.at.Kind == ir.Call && q.at.Src.Callee.Index == q.fn.Index
	}},
	"unfolds_within": {params: anExpr, cost: ctl.Local, holds: func(q question) bool {
		most := constant(q.expr(0))
		return q.at.Kind == ir.Call && most != nil && most.Type.IsInteger() && q.unfoldsWithin(q.at.Src.Callee, most.Int())
	}},
}

// unfoldsWithin reports whether a function has at most that many statements once its calls are inlined, and theirs.
func (q question) unfoldsWithin(callee *ir.Signature, most int64) bool {
	for todo := []*ir.Signature{callee}; len(todo) > 0; todo = todo[1:] {
		if todo[0].Opaque != "" {
			continue
		}
		for n := range q.loaded.Funcs[todo[0].Index].All() {
			q.checker.Spend(1)
			if isStatement(n) {
				most--
			}
			if most < 0 {
				return false
			}
			if n.Kind == ir.Call {
				todo = append(todo, n.Src.Callee)
			}
		}
	}
	return true
}

// checkCall says why an action cannot take away the call at its node, or returns nil.
func (pl *planner) checkCall(act *plannedAction) error {
	if act.node.Kind != ir.Call {
		return errMoved
	}
	callee, body := act.node.Src.Callee, pl.fn
	switch {
	case pl.program.Limits.NoInlining != "":
		return errors.New(pl.program.Limits.NoInlining)
	case callee.Opaque != "":
		return fmt.Errorf("%s has no body", callee.Name)
	case act.Kind == syntax.Inline:
		body = pl.loaded.Funcs[callee.Index]
	case callee.Index != pl.fn.Index:
		return fmt.Errorf("it calls %s, not its own function", callee.Name)
	}
	// These belong to one call: they are passed by reference, or end when it returns.
	isLocalMemory := func(e *ir.Expr) bool { return e.Op == ir.OpAddr || e.Op == ir.OpVar && e.Type.Kind == ir.Array }
	pl.checker.Watch(topicAnything)
	pl.checker.Spend(len(body.Nodes))
	if slices.ContainsFunc(body.Params, func(v *ir.Var) bool { return isLocalMemory(v.Ref) }) ||
		slices.ContainsFunc(body.Nodes, func(n *ir.Node) bool { return !n.Removed && n.Any(isLocalMemory) }) {
		return fmt.Errorf("%s has an array or takes an address", callee.Name)
	}
	return nil
}

func assignment(v *ir.Var, e *ir.Expr) ir.Stmt { return ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: e} }

func zeroOf(t *ir.Type) *ir.Expr { return &ir.Expr{Op: ir.OpConst, Type: t} }

// readAsZero lists the variables that f may read before it sets them.
func (c *committer) readAsZero(f *ir.Func) []*ir.Var {
	vars, err := analyses.ReadUnset(c.planner.ctx, f)
	if err != nil {
		c.checker.Stop(undecided{err})
	}
	return vars
}

// restart has a call of the function itself set the parameters and go to the first node.
func (c *committer) restart(call *ir.Node) {
	var stmts, last []ir.Stmt
	for i, arg := range call.Src.Args {
		param := c.fn.Params[i]
		switch {
		case arg.Var == param:
		case slices.ContainsFunc(call.Src.Args[i+1:], func(later *ir.Expr) bool { return later.Mentions(param) }):
			held := c.planner.fresh.newLike(param)
			stmts, last = append(stmts, assignment(held, arg)), append(last, assignment(param, held.Ref))
		default:
			stmts = append(stmts, assignment(param, arg))
		}
	}
	for _, v := range c.readAsZero(c.fn) {
		last = append(last, assignment(v, zeroOf(v.Type)))
	}
	c.setStmt(call, ir.Stmt{})
	c.setSucc(call, 0, c.fn.Entry.Succ[0])
	c.reshaped([]*ir.Node{call})
	stmts = append(stmts, last...)
	if len(stmts) > 0 {
		c.splice([]edge{{call, 0}}, stmts, call, call)
	}
}

// inline puts a copy of the callee, with variables of its own, after a call, which becomes a skip.
func (c *committer) inline(call *ir.Node) {
	callee := c.planner.loaded.Funcs[call.Src.Callee.Index].Clone() // analysing a function writes to it
	copied := &bodyCopy{fn: c.fn, call: call, vars: make([]*ir.Var, len(callee.Vars)), made: []*ir.Node{call}}
	for id, v := range callee.Vars {
		copied.vars[id] = c.planner.fresh.newLike(v)
	}
	var first []ir.Stmt
	for id, arg := range call.Src.Args {
		first = append(first, assignment(copied.vars[id], arg))
	}
	for _, v := range c.readAsZero(callee) {
		first = append(first, assignment(copied.vars[v.ID], zeroOf(v.Type)))
	}
	forest := loopnest.New(callee)
	body := slices.DeleteFunc(slices.Collect(callee.All()), func(n *ir.Node) bool { return !forest.Reached(n) })
	c.rearrange(copied.made, func() []*ir.Node { return copied.build(callee, body, first) })
	if len(forest.Loops) > 0 || forest.Root.Irreducible {
		c.reshaped(copied.made) // it may never end
	}
}

// A bodyCopy is the copy of a callee that is being built in its caller.
type bodyCopy struct {
	fn   *ir.Func
	call *ir.Node
	vars []*ir.Var  // by ID in the callee
	made []*ir.Node // in source order, from the call on
}

func (c *bodyCopy) add(s ir.Stmt) *ir.Node {
	c.made = append(c.made, c.fn.Insert(s, c.call, c.made[len(c.made)-1]))
	return c.made[len(c.made)-1]
}

func (c *bodyCopy) rename(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == ir.OpVar:
		return c.vars[e.Var.ID].Ref
	}
	return e.MapArgs(c.rename)
}

// statement returns the copy of s. A way out of the callee becomes the assignment of its result.
func (c *bodyCopy) statement(s ir.Stmt) ir.Stmt {
	switch dst := c.call.Dst; {
	case s.Kind != ir.Return && s.Kind != ir.Exit:
		return ir.Stmt{Kind: s.Kind, Dst: c.rename(s.Dst), Src: c.rename(s.Src)}
	case dst == nil:
		return ir.Stmt{}
	case s.Src == nil:
		return assignment(dst.Var, zeroOf(dst.Type))
	default:
		return assignment(dst.Var, c.rename(s.Src))
	}
}

// build puts statements after the call, and then copies of some nodes of the callee.
func (c *bodyCopy) build(callee *ir.Func, body []*ir.Node, first []ir.Stmt) []*ir.Node {
	next, copies := c.call.Succ[0], make([]*ir.Node, len(callee.Nodes))
	copies[callee.Entry.ID] = c.call
	for _, s := range first {
		n := c.add(s)
		c.fn.SetSucc(copies[callee.Entry.ID], 0, n)
		copies[callee.Entry.ID] = n
	}
	fallsOff := slices.ContainsFunc(body, func(n *ir.Node) bool {
		return n.Kind != ir.Return && slices.Contains(n.Succs(), callee.Exit)
	})
	for _, n := range body {
		if isStatement(n) || n == callee.Exit && fallsOff {
			copies[n.ID] = c.add(c.statement(n.Stmt))
			copies[n.ID].Form = n.Form
		}
	}
	for _, n := range body {
		switch from := copies[n.ID]; {
		case from == nil:
		case n.Kind == ir.Return || n.Kind == ir.Exit:
			c.fn.SetSucc(from, 0, next)
		default:
			for slot, to := range n.Succs() {
				c.fn.SetSucc(from, slot, copies[to.ID])
			}
		}
	}
	c.call.Stmt = ir.Stmt{}
	return c.made
}
