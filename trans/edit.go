package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/region"
)

// An editor makes every change to a graph, and tells the index, the loop cache and the checker what the change can
// affect. A change that keeps the paths between the other nodes costs them almost nothing.
type editor struct {
	fn      *ir.Func
	checker *ctl.Checker
	index   *index
	loops   *loopCache

	changed []int32 // a log of the nodes whose statements or edges it has changed
	digest  uint64  // changes with the graph, and comes back when the graph does
	deepest int     // the most loops around any statements that were rearranged
}

// nodeChanged records that the statement of n, or an edge at it, has changed.
func (ed *editor) nodeChanged(n *ir.Node) {
	ed.checker.NodeChanged(n.ID)
	ed.changed = append(ed.changed, n.ID)
	ed.loops.facts.changed(n)
	ed.index.nodeChanged(n)
}

// stmtChanged records that n holds another statement than it did. A node that comes or goes held, or holds, a skip.
func (ed *editor) stmtChanged(n *ir.Node, old, now ir.Stmt) {
	ed.digest += mix(hashStmt(now), uint64(n.ID)) - mix(hashStmt(old), uint64(n.ID))
	ed.nodeChanged(n)
	ed.index.update(n, old, now)
}

func (ed *editor) setStmt(n *ir.Node, s ir.Stmt) {
	old := n.Stmt
	n.Stmt = s
	ed.stmtChanged(n, old, s)
}

// setSucc redirects an edge. Its caller must report what that does to the paths.
func (ed *editor) setSucc(n *ir.Node, slot int, to *ir.Node) {
	if n.Succ[slot] == to {
		return
	}
	ed.loops.facts.rewire()
	source := mix(1, uint64(2*n.ID)+uint64(slot))
	if old := n.Succ[slot]; old != nil {
		ed.digest -= mix(source, uint64(old.ID))
		ed.nodeChanged(old)
	}
	if to != nil {
		ed.digest += mix(source, uint64(to.ID))
	}
	ed.fn.SetSucc(n, slot, to)
	if to != nil {
		ed.nodeChanged(to)
	}
	ed.nodeChanged(n)
}

// reshaped reports that the edges which leave some nodes lead elsewhere.
func (ed *editor) reshaped(from []*ir.Node) {
	if len(from) == 0 {
		return
	}
	if ed.loops.facts != nil {
		ed.loops.facts.deps = nil
	}
	if ed.checker.Reshaped(idsOf(from)) {
		ed.loops.facts = nil
		ed.checker.TopicChanged(topicLoops)
	}
}

func idsOf(nodes []*ir.Node) []ctl.Node {
	ids := make([]ctl.Node, len(nodes))
	for i, n := range nodes {
		ids[i] = n.ID
	}
	return ids
}

// splice puts statements on some edges that lead to one node, which is origin if there are none. Only the last
// may be a condition, and it then takes that node's place on those edges and has the same successors.
// The new nodes are made for origin, and follow the node after in source order.
func (ed *editor) splice(edges []edge, stmts []ir.Stmt, origin, after *ir.Node) (line []*ir.Node) {
	to := origin
	if len(edges) > 0 {
		to = edges[0].from.Succ[edges[0].slot]
	}
	ed.loops.facts.rewire()
	for _, s := range stmts {
		after = ed.fn.Insert(s, origin, after)
		ed.stmtChanged(after, ir.Stmt{}, s)
		line = append(line, after)
	}
	for i, n := range line {
		switch {
		case i+1 < len(line):
			ed.setSucc(n, 0, line[i+1])
		case n.Kind == ir.Cond:
			ed.setSucc(n, 0, to.Succ[0])
			ed.setSucc(n, 1, to.Succ[1])
		default:
			ed.setSucc(n, 0, to)
		}
	}
	from := make([]*ir.Node, len(edges))
	for i, e := range edges {
		from[i] = e.from
		ed.setSucc(e.from, e.slot, line[0])
	}
	if line[len(line)-1].Kind == ir.Cond {
		ed.reshaped(from)
		return line
	}
	ed.checker.Spliced(idsOf(line), false)
	ed.loops.lineInserted(from, line, to)
	return line
}

// placeOn returns the node after which, in source order, a statement on an edge reads best. For an else edge that
// is the end of the branch that it passes by.
func (ed *editor) placeOn(e edge) *ir.Node {
	last, target := e.from, e.from.Succ[e.slot]
	if e.slot == 0 {
		return last
	}
	isEarlier := func(from *ir.Node) bool { return ed.fn.Compare(from.ID, e.from.ID) < 0 }
	for next := ed.fn.After(last); next != target && next != ed.fn.Exit; next = ed.fn.After(next) {
		ed.checker.Spend(1)
		if len(edgesInto(ed.fn, next, isEarlier)) > 0 {
			break
		}
		last = next
	}
	return last
}

// beforeLoop puts statements on every way into a loop. Where they can go above the assignment that starts its index,
// they do, so that a `for` stays one.
func (ed *editor) beforeLoop(head *ir.Node, stmts []ir.Stmt) {
	isOutside := func(from *ir.Node) bool { return !ed.loops.inside(head, from) && ed.checker.Reached(from.ID) }
	entries := edgesInto(ed.fn, head, isOutside)
	if len(entries) == 0 {
		return
	}
	if init := entries[0].from; len(entries) == 1 && init.Kind == ir.Assign && head.Kind == ir.Cond {
		if moved := ed.movedAbove(init.Stmt, stmts); moved != nil && head.Src.Mentions(init.Dst.Var) {
			ed.splice(edgesInto(ed.fn, init, nil), moved, init, ed.fn.Before(init))
			return
		}
	}
	ed.splice(entries, stmts, head, ed.fn.Before(head))
}

// movedAbove returns assignments that, run before `i := e`, do what stmts do after it; nil if it finds none.
func (ed *editor) movedAbove(init ir.Stmt, stmts []ir.Stmt) (moved []ir.Stmt) {
	index, aliases := effects.Def(init), ed.index.aliases()
	if index == nil || aliases.Exposed(index) {
		return nil
	}
	for _, s := range stmts {
		v := effects.Def(s)
		if s.Kind != ir.Assign || v == nil || v == index || !aliases.Transparent(s, init.Src) {
			return nil
		}
		if effects.Reads(s, index) && (len(init.Src.Args) > 0 || init.Src.Type.Kind >= ir.Pointer) {
			return nil // it would compute e twice
		}
		if effects.AnyExtent(s, index.Ref.Equal) {
			return nil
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
func (ed *editor) remove(n *ir.Node) error {
	to := n.Succ[0]
	isStraight := to != n && (n.Succ[1] == nil || n.Succ[1] == to)
	if !isStraight && ed.checker.Reached(n.ID) {
		return fmt.Errorf("node %s (`%s`) can be reached, and has no one successor to go on to", n.Name(), n)
	}
	if to == n {
		to = ed.fn.Exit
	}
	ed.setStmt(n, ir.Stmt{})
	changed := []*ir.Node{n}
	for _, e := range edgesInto(ed.fn, n, nil) {
		ed.setSucc(e.from, e.slot, to)
		changed = append(changed, e.from)
	}
	ed.setSucc(n, 0, nil)
	ed.setSucc(n, 1, nil)
	ed.fn.Remove(n, to)
	if isStraight {
		ed.loops.nodeRemoved(n, to)
	} else {
		ed.reshaped(changed)
	}
	return nil
}

// rearrange calls change, which may rewrite the nodes of a region with one way in and one way out as it likes,
// through package ir. It must leave such a region, and return the nodes that are then in it.
func (ed *editor) rearrange(nodes []*ir.Node, change func() []*ir.Node) {
	ed.loops.facts.rewire()
	neighboursChanged := func(n *ir.Node) {
		for from := range ed.fn.Preds(n) {
			ed.nodeChanged(from)
		}
		for _, to := range n.Succs() {
			ed.nodeChanged(to)
		}
	}
	for _, n := range nodes {
		neighboursChanged(n)
		ed.stmtChanged(n, n.Stmt, ir.Stmt{})
	}
	now := change()
	for _, n := range now {
		neighboursChanged(n)
		ed.stmtChanged(n, ir.Stmt{}, n.Stmt)
	}
	ed.digest = mix(ed.digest, uint64(len(ed.fn.Nodes)))
	ed.checker.Spliced(idsOf(now), true)
	ed.loops.regionRearranged(slices.Concat(nodes, now))
}

// An edge is one of the ways out of a node.
type edge struct {
	from *ir.Node
	slot int
}

// edgesInto lists the edges into n whose sources pass a test, if there is one.
func edgesInto(fn *ir.Func, n *ir.Node, test func(from *ir.Node) bool) (edges []edge) {
	for from, slot := range fn.Preds(n) {
		if test == nil || test(from) {
			edges = append(edges, edge{from, slot})
		}
	}
	return edges
}

// commitNested carries out the plan of a nested action.
func (ed *editor) commitNested(p *region.Plan) {
	if p.KeepsShape() {
		p.Restate(ed.setStmt)
		return
	}
	if l := ed.loops.innermost(p.Old()[0]); l != nil {
		ed.deepest = max(ed.deepest, l.Depth)
	}
	var made []*ir.Node
	ed.rearrange(p.Old(), func() []*ir.Node { made = p.Commit(); return made })
	if !p.KeepsPaths() {
		ed.reshaped(made)
	}
}
