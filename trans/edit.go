package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// Every change to a graph goes through this file, which tells the index, the loops and the checker what it can
// affect. A change that keeps the paths between the other nodes costs them almost nothing.

func (m *model) setStmt(n *ir.Node, s ir.Stmt) {
	old := n.Stmt
	n.Stmt = s
	m.restate(n, old, s)
}

// setSucc redirects an edge. Its caller must report what that does to the paths.
func (m *model) setSucc(n *ir.Node, slot int, to *ir.Node) {
	if n.Succ[slot] == to {
		return
	}
	m.nests.rewire()
	for sign, end := range [...]*ir.Node{n.Succ[slot], to} {
		if end != nil {
			m.digest += uint64(2*sign-1) * mix(mix(1, uint64(2*n.ID)+uint64(slot)), uint64(end.ID))
			m.touch(end)
		}
	}
	m.fn.SetSucc(n, slot, to)
	m.touch(n)
}

// reshaped reports that the edges which leave some nodes lead elsewhere.
func (m *model) reshaped(from []*ir.Node) {
	if len(from) == 0 {
		return
	}
	if m.nests != nil {
		m.nests.deps = nil
	}
	if m.checker.Reshaped(idsOf(from)) {
		m.nests = nil
		m.checker.TopicChanged(topicLoops)
	}
}

func idsOf(nodes []*ir.Node) []ctl.Node {
	ids := make([]ctl.Node, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return ids
}

// edgesInto lists the edges into n whose sources pass a test, if there is one.
func (m *model) edgesInto(n *ir.Node, test func(from *ir.Node) bool) (edges []edge) {
	for from, slot := range m.fn.Preds(n) {
		if test == nil || test(from) {
			edges = append(edges, edge{from, slot})
		}
	}
	return edges
}

// splice puts statements on some edges that lead to one node, which is origin if there are none. They are plain,
// but for a last condition, which takes that node's place on those edges and has the same successors.
// The new nodes are made for origin, and follow the node after in source order.
func (m *model) splice(edges []edge, stmts []ir.Stmt, origin, after *ir.Node) (line []*ir.Node) {
	to := origin
	if len(edges) > 0 {
		to = edges[0].from.Succ[edges[0].slot]
	}
	m.nests.rewire()
	for _, s := range stmts {
		after = m.fn.Insert(s, origin, after)
		m.restate(after, ir.Stmt{}, s)
		line = append(line, after)
	}
	for i, n := range line {
		switch {
		case i+1 < len(line):
			m.setSucc(n, 0, line[i+1])
		case n.Kind == ir.Cond:
			m.setSucc(n, 0, to.Succ[0])
			m.setSucc(n, 1, to.Succ[1])
		default:
			m.setSucc(n, 0, to)
		}
	}
	from := make([]*ir.Node, len(edges))
	for i, e := range edges {
		from[i] = e.from
		m.setSucc(e.from, e.slot, line[0])
	}
	if line[len(line)-1].Kind == ir.Cond {
		m.reshaped(from)
		return line
	}
	m.checker.Spliced(idsOf(line), false)
	m.noteLine(from, line, to)
	return line
}

// placeOn returns the node after which, in source order, a statement on an edge reads best. For an else edge that
// is the end of the branch that it passes by.
func (m *model) placeOn(e edge) *ir.Node {
	last, target := e.from, e.from.Succ[e.slot]
	if e.slot == 0 {
		return last
	}
	isEarlier := func(from *ir.Node) bool { return m.fn.Compare(from.ID, e.from.ID) < 0 }
	for next := m.fn.After(last); next != target && next != m.fn.Exit; next = m.fn.After(next) {
		if m.checker.Spend(1); len(m.edgesInto(next, isEarlier)) > 0 {
			break
		}
		last = next
	}
	return last
}

// beforeLoop puts statements on every way into a loop: if they can pass its `for`'s first assignment, before that.
func (m *model) beforeLoop(head *ir.Node, stmts []ir.Stmt) {
	entries := m.edgesInto(head, func(from *ir.Node) bool { return !m.inside(head, from) && m.checker.Reached(from.ID) })
	if len(entries) == 0 {
		return
	}
	if init := entries[0].from; len(entries) == 1 && init.Kind == ir.Assign && head.Kind == ir.Cond {
		if moved := m.movedAbove(init.Stmt, stmts); moved != nil && head.Src.Mentions(init.Dst.Var) {
			m.splice(m.edgesInto(init, nil), moved, init, m.fn.Before(init))
			return
		}
	}
	m.splice(entries, stmts, head, m.fn.Before(head))
}

// movedAbove returns assignments that, run before `i := e`, do what stmts do after it; nil if it finds none.
func (m *model) movedAbove(init ir.Stmt, stmts []ir.Stmt) (moved []ir.Stmt) {
	index, aliases := effects.Def(init), m.addressed()
	if index == nil || aliases.Has(index) || len(index.Overlaps) > 0 {
		return nil
	}
	for _, s := range stmts {
		v := effects.Def(s)
		if s.Kind != ir.Assign || v == nil || v == index || !aliases.Transparent(s, init.Src) {
			return nil
		}
		if effects.Reads(s, index) && (len(init.Src.Args) > 0 || init.Src.Type.Kind == ir.Pointer) {
			return nil // it would compute e twice
		}
		moved = append(moved, effects.MapReads(s, func(e *ir.Expr) *ir.Expr {
			if e.Var == index {
				return init.Src
			}
			return nil
		}))
	}
	return moved
}

// remove takes n out of the graph. If it has no one successor, no run may come to it.
func (m *model) remove(n *ir.Node) error {
	to := n.Succ[0]
	isStraight := to != n && (n.Succ[1] == nil || n.Succ[1] == to)
	if !isStraight && m.checker.Reached(n.ID) {
		return fmt.Errorf("node %s (`%s`) can be reached, and has no one successor to go on to", n.Name(), n)
	}
	if to == n {
		to = m.fn.Exit
	}
	m.setStmt(n, ir.Stmt{})
	changed := []*ir.Node{n}
	for _, e := range m.edgesInto(n, nil) {
		m.setSucc(e.from, e.slot, to)
		changed = append(changed, e.from)
	}
	m.setSucc(n, 0, nil)
	m.setSucc(n, 1, nil)
	if m.fn.Remove(n, to); isStraight {
		m.noteRemoval(n, to)
	} else {
		m.reshaped(changed)
	}
	return nil
}

// rearrange calls change, which may rewrite the nodes of a region with one way in and one way out as it likes,
// through package ir. It must leave such a region, and return the nodes that are then in it.
func (m *model) rearrange(region []*ir.Node, change func() []*ir.Node) {
	m.nests.rewire()
	touchSeams := func(n *ir.Node) {
		for from := range m.fn.Preds(n) {
			m.touch(from)
		}
		for _, to := range n.Succs() {
			m.touch(to)
		}
	}
	for _, n := range region {
		touchSeams(n)
		m.restate(n, n.Stmt, ir.Stmt{})
	}
	now := change()
	for _, n := range now {
		touchSeams(n)
		m.restate(n, ir.Stmt{}, n.Stmt)
	}
	m.digest = mix(m.digest, uint64(len(m.fn.Nodes)))
	m.checker.Spliced(idsOf(now), true)
	m.noteRegion(slices.Concat(region, now))
}
