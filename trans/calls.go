package trans

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/dataflow/analyses"
	"transcheck/ir"
	"transcheck/ir/effects"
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
	pl.checker.Watch(topicAnything)
	pl.checker.Spend(len(body.Nodes))
	if why := pl.tiesToCall(body, act); why != "" {
		return fmt.Errorf("%s %s", callee.Name, why)
	}
	return nil
}

// tiesToCall says what a function has that cannot do without a call of its own, or "".
func (pl *planner) tiesToCall(body *ir.Func, act *plannedAction) string {
	// These are passed by reference, or end when the call returns.
	isLocalMemory := func(e *ir.Expr) bool {
		if e.Op == ir.OpAddr {
			root := e.Args[0].Root()
			return root != nil && root.Global == nil
		}
		return e.Op == ir.OpVar && e.Type.Kind == ir.Array && e.Var.Global == nil
	}
	hasVariableExtent := func(s ir.Stmt) bool {
		return effects.AnyExtent(s, func(e *ir.Expr) bool { return e.Op == ir.OpVar })
	}
	anyStatement := func(test func(ir.Stmt) bool) bool {
		return slices.ContainsFunc(body.Params, func(v *ir.Var) bool { return test(ir.Stmt{Src: v.Ref}) }) ||
			slices.ContainsFunc(body.Nodes, func(n *ir.Node) bool { return !n.Removed && test(n.Stmt) })
	}
	isHidden := func(v *ir.Var) bool {
		return v.Global != nil && pl.fresh.named(v.Name) != nil && pl.fresh.named(v.Name).Global != v.Global
	}
	restarts, result := act.Kind == syntax.Restart, effects.Def(act.node.Stmt)
	switch {
	case anyStatement(func(s ir.Stmt) bool { return s.Any(isLocalMemory) }):
		return "has an array or takes an address"
	case anyStatement(hasVariableExtent) || hasVariableExtent(act.node.Stmt):
		return "has a pointer to rows of a variable length"
	case body.Variadic:
		return "takes a varying number of arguments"
	case body.Fixed != "":
		return "must stay as it is: " + body.Fixed
	case len(body.Caveats) > 0:
		return "has more than one meaning: " + body.Caveats[0]
	case slices.ContainsFunc(body.Vars, isHidden):
		return "names a global that a variable here hides"
	case restarts && slices.ContainsFunc(body.Vars, func(v *ir.Var) bool { return v.Restrict }):
		return "has a restrict pointer, whose promise holds for one call"
	case restarts && result != nil && result.Global != nil:
		return "leaves its result in a global"
	}
	return ""
}

func assignment(v *ir.Var, e *ir.Expr) ir.Stmt { return ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: e} }

// zeroing returns the statement that gives v the value with which a local starts.
func zeroing(v *ir.Var) ir.Stmt {
	if v.Type.Kind == ir.Struct {
		return ir.Declaration(v, false)
	}
	return assignment(v, &ir.Expr{Op: ir.OpConst, Type: v.Type.Unbounded()})
}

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
		last = append(last, zeroing(v))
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
		if v.Global != nil {
			copied.vars[id] = c.planner.fresh.forGlobal(v.Global)
		} else {
			copied.vars[id] = c.planner.fresh.newLike(v)
		}
	}
	if call.Dst != nil && call.Dst.Type.Kind == ir.Struct && !callee.ResultUnset {
		copied.zero = c.planner.fresh.newLike(ir.NewVar("zero", call.Dst.Type, 0))
	}
	var first []ir.Stmt
	for id, arg := range call.Src.Args {
		first = append(first, assignment(copied.vars[id], arg))
	}
	for _, v := range c.readAsZero(callee) {
		first = append(first, zeroing(copied.vars[v.ID]))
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
	zero *ir.Var    // for a result that is a structure, one that nothing assigns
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
	case dst == nil, s.Src == nil && c.call.Src.Callee.ResultUnset:
		return ir.Stmt{}
	case s.Src == nil && dst.Type.Kind == ir.Struct:
		return assignment(dst.Var, c.zero.Ref)
	case s.Src == nil:
		return zeroing(dst.Var)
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
