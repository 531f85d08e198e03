package restate

// This file carries plans out. The body keeps its nodes, and the header gets new ones, in the order of a `for`.
// Each new node names as its origin the old one that it is most like.

import (
	"cmp"
	"slices"

	"transcheck/ir"
)

// An editor changes one function.
type editor struct {
	Result
	lastValues map[*ir.Node]bool
	guards     map[*ir.Node]*ir.Node // by the head of the loop that each stands before
}

func (e *editor) carryOut(p *plan) {
	e.Tests = append(e.Tests, p.test.Origin)
	for _, v := range p.fresh {
		p.declare(v)
	}
	if p.host != nil {
		e.addGuard(p)
	}
	first, last := e.ends(p.loop.Nodes)
	head, exit := p.loop.Head, p.exit()
	stepped := p.replaced[slices.IndexFunc(p.replaced, func(x *induction) bool { return x.isTested })]
	stepped = cmp.Or(p.follows, stepped)

	compare, move := ir.OpLe, ir.OpAdd
	if p.Step < 0 {
		compare, move = ir.OpGe, ir.OpSub
	}
	index := p.Index.Ref
	init := e.insert(assignment(p.Index, p.First), ir.ForInit, cmp.Or(stepped.init, head), e.Func.Before(first))
	test := e.insert(ir.Stmt{Kind: ir.Cond, Src: ir.Binary(compare, index, p.Last)}, ir.ForTest, p.test, init)
	next := ir.Binary(move, index, ir.IntConst(max(p.Step, -p.Step)))
	step := e.insert(assignment(p.Index, next), ir.ForStep, p.defs[stepped.Var][0], last)
	for from, slot := range e.Func.Preds(head) {
		if p.loop.Contains(from) {
			e.Func.SetSucc(from, slot, step)
		} else {
			e.Func.SetSucc(from, slot, init)
		}
	}
	e.link(init, test)
	e.link(step, test)
	e.link(test, head, e.addLastValues(p, step, exit))

	for n, s := range p.body {
		n.Stmt = s
	}
	for _, n := range slices.Concat(p.way, p.loop.Nodes) {
		switch {
		case n == p.test:
			e.Func.Remove(n, n.Succ[p.stay])
		case p.dropped[n]:
			e.Func.Remove(n, n.Succ[0])
		case n.Form == ir.ForInit && slices.Contains(p.way, n), n.Form == ir.ForStep && p.forest.Innermost(n) == p.loop:
			n.Form = ir.Plain
		}
	}
}

func (e *editor) insert(s ir.Stmt, form ir.Form, origin, after *ir.Node) *ir.Node {
	n := e.Func.Insert(s, origin, after)
	n.Form = form
	return n
}

func (e *editor) link(from *ir.Node, succs ...*ir.Node) {
	for slot, to := range succs {
		e.Func.SetSucc(from, slot, to)
	}
}

func (e *editor) inSourceOrder(m, n *ir.Node) int { return e.Func.Compare(m.ID, n.ID) }

func (e *editor) ends(nodes []*ir.Node) (first, last *ir.Node) {
	return slices.MinFunc(nodes, e.inSourceOrder), slices.MaxFunc(nodes, e.inSourceOrder)
}

// addLastValues puts them after a node in source order, and returns where control enters them.
func (e *editor) addLastValues(p *plan, after, exit *ir.Node) *ir.Node {
	for _, last := range slices.Backward(p.after) {
		n := e.insert(last.Stmt, ir.Plain, last.origin, after)
		e.link(n, exit)
		e.lastValues[n] = true
		if last.when != nil {
			test := e.insert(ir.Stmt{Kind: ir.Cond, Src: last.when}, ir.Plain, p.test, after)
			e.link(test, n, exit)
			n = test
		}
		exit = n
	}
	return exit
}

// addGuard tests the plan's conditions before its host, and runs a copy of the old statements where they fail.
func (e *editor) addGuard(p *plan) {
	entry := slices.Concat(p.line, p.host.Nodes[:1])[0]
	if old := e.guards[p.host.Head]; old != nil && old.Succ[0] == entry {
		for _, c := range conjuncts(nil, p.guard(), true) {
			if !slices.ContainsFunc(conjuncts(nil, old.Src, true), c.Equal) {
				old.Src = and(old.Src, c)
			}
		}
		return
	}
	nodes := slices.SortedFunc(slices.Values(slices.Concat(p.line, p.host.Nodes)), e.inSourceOrder)
	first, last := e.ends(nodes)
	guard := e.insert(ir.Stmt{Kind: ir.Cond, Src: p.guard()}, ir.Plain, entry, e.Func.Before(first))
	for from, slot := range e.Func.Preds(entry) {
		if !p.host.Contains(from) {
			e.Func.SetSucc(from, slot, guard)
		}
	}
	e.guards[p.host.Head] = guard

	copies := map[*ir.Node]*ir.Node{}
	if len(p.conditions) == 0 && p.test == p.loop.Head && len(p.line) == 0 { // the old loop would not run
		nodes, copies[entry] = nil, p.exit()
	}
	for _, n := range nodes {
		last = e.insert(n.Stmt, n.Form, n, last)
		copies[n], e.Fallback[last.ID] = last, true
	}
	for _, n := range nodes {
		for slot, to := range n.Succs() {
			e.Func.SetSucc(copies[n], slot, cmp.Or(copies[to], to))
		}
	}
	e.link(guard, entry, copies[entry])
}
