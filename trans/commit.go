package trans

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A committer carries out one plan, in four passes: statements, edges, new nodes, removals. So the actions may come
// in any order, and the graph need only be well-formed once they are all done.
type committer struct {
	*editor
	planner *planner
	plan    *plan
	batch   *batch
}

// A batch lets plans that were made on one graph be carried out one after another, as `all` needs.
type batch struct {
	firsts map[*ir.Node]*ir.Node // the first of the nodes that were put before a node
	ends   map[edge]edge         // for an edge that was split, the edge that now leads to its old target
}

func (b *batch) first(n *ir.Node) *ir.Node {
	if first := b.firsts[n]; first != nil && !first.Removed {
		return first
	}
	return n
}

func (b *batch) end(e edge) edge {
	if end, ok := b.ends[e]; ok && !end.from.Removed {
		return end
	}
	return e
}

// conflicts reports whether an earlier plan of the batch has taken away what this one would change.
func (c *committer) conflicts() bool {
	return slices.ContainsFunc(c.plan.actions, func(act plannedAction) bool {
		n := act.node
		switch {
		case n.Removed || act.to != nil && act.to.Removed:
			return true
		case act.Kind == syntax.Replace:
			return n.Stmt != act.old && !act.stmts[keptIndex(act)].Equal(act.old)
		case act.takesCall():
			return n.Kind != ir.Call
		case act.Kind == syntax.Remove:
			return n.Stmt != act.old || n.Succ == [2]*ir.Node{n} && n.Succ[0] != act.next && c.checker.Reached(n.ID)
		case act.Kind == syntax.RemoveEdge || act.Kind == syntax.SplitEdge:
			target := n.Succ[act.Edge.Slot()]
			return n.Kind != act.old.Kind && (n.Kind == ir.Cond || act.old.Kind == ir.Cond) ||
				act.Kind == syntax.RemoveEdge && target != act.next && target != c.batch.first(act.to)
		}
		return false
	})
}

// keptIndex says which statement of a replacement the old node will hold; new nodes hold the rest. It prefers a
// return or a condition, which need the node's edges; then its own statement, which its comments are about; and in
// the header of a `for` the last, so that the loop is still printed as one.
func keptIndex(act plannedAction) int {
	last := len(act.stmts) - 1
	if at := slices.IndexFunc(act.stmts, func(s ir.Stmt) bool { return s.Kind == ir.Return }); at >= 0 {
		return at
	}
	if last == 0 || act.old.Kind == ir.Cond || act.stmts[last].Kind == ir.Cond {
		return last
	}
	if at := slices.IndexFunc(act.stmts, act.old.Equal); at >= 0 {
		return at
	}
	if act.node.Form == ir.ForInit || act.node.Form == ir.ForStep {
		return last
	}
	return 0
}

// commit carries out a plan, or stops the run if that leaves the graph ill-formed.
func (c *committer) commit() {
	c.planner.fresh.addVars(c.plan.vars)
	if c.plan.nest != nil {
		c.planner.restated.note(c.fn, c.plan.nest)
		c.commitNested(c.plan.nest)
	}
	var sets edgeSets
	for _, act := range c.plan.actions {
		c.commitStatement(act, &sets)
	}
	c.stopIf(c.rewire(sets))
	for _, act := range c.plan.actions {
		c.stopIf(c.commitInsertion(act))
	}
	for _, act := range c.plan.actions {
		switch n := act.node; {
		case n.Removed:
		case act.Kind == syntax.Remove:
			c.stopIf(c.remove(n))
		case act.takesCall() && (n.Kind != ir.Call || n.Src.Callee != act.old.Src.Callee):
			c.stopIf(fmt.Errorf("another action has replaced the call `%s`", act.old))
		case act.Kind == syntax.Inline:
			c.inline(n)
		case act.Kind == syntax.Restart:
			c.restart(n)
		case act.Kind == syntax.MarkParallel:
			c.markParallel(n)
		}
	}
	c.planner.graphChanged()
}

// stopIf stops the run if an edit has left the graph ill-formed.
func (c *committer) stopIf(err error) {
	if err == nil {
		return
	}
	cause := fmt.Sprintf("rule %s leaves the graph of %s ill-formed at line %d: %v",
		c.plan.rule, c.fn.Name, c.plan.actions[0].node.Line, err)
	if c.plan.Source == nil {
		c.checker.Stop(fmt.Errorf("%s", cause))
	}
	c.checker.Stop(c.plan.Source.Errorf(c.plan.first.Pos, "%s", cause))
}

func (c *committer) commitStatement(act plannedAction, sets *edgeSets) {
	switch n := act.node; act.Kind {
	case syntax.Replace:
		s := act.stmts[keptIndex(act)]
		if (s.Kind == ir.Cond) != (n.Kind == ir.Cond) || s.Kind == ir.Return {
			w := sets.of(n)
			if s.Kind == ir.Return {
				w.arcs = []arc{{ir.Seq, c.fn.Exit}}
			}
		}
		if !s.Equal(act.old) {
			c.setStmt(n, s)
		}
	case syntax.ReplaceIn:
		s, err := act.stmts[0], error(nil)
		if n.Stmt != act.old {
			s, err = c.planner.replaceIn(n.Stmt, act.Action, c.plan.env)
		}
		if err == nil {
			c.setStmt(n, s)
		}
	case syntax.AddEdge:
		w := sets.of(n)
		if added := (arc{act.Edge, c.batch.first(act.to)}); !slices.Contains(w.arcs, added) {
			w.arcs = append(w.arcs, added)
		}
	case syntax.RemoveEdge:
		w := sets.of(n)
		w.arcs = slices.DeleteFunc(w.arcs, func(a arc) bool {
			return a.kind == act.Edge && (a.to == act.to || a.to == c.batch.first(act.to))
		})
	}
}

func (c *committer) commitInsertion(act plannedAction) error {
	n := act.node
	before := []ir.Stmt(nil)
	after := act.stmts
	switch act.Kind {
	case syntax.Replace:
		kept := keptIndex(act)
		before, after = act.stmts[:kept], act.stmts[kept+1:]
		if n.Kind == ir.Return {
			after = nil
		}
	case syntax.SplitEdge, syntax.BeforeLoop:
	default:
		return nil
	}
	for i, s := range slices.Concat(before, after) {
		next := cmp.Or(act.to, n)
		mayBranch := act.Kind != syntax.Replace && i == len(after)-1 && next.Kind == ir.Cond
		if s.Kind == ir.Cond && !mayBranch || s.Kind == ir.Return {
			return fmt.Errorf("`%s` cannot be followed by another statement", s)
		}
	}
	if len(before) > 0 {
		line := c.splice(edgesInto(c.fn, n, nil), before, n, c.fn.Before(n))
		if c.batch.first(n) == n {
			remember(&c.batch.firsts, n, line[0])
		}
	}
	switch {
	case len(after) == 0:
	case act.Kind == syntax.BeforeLoop:
		c.beforeLoop(c.batch.first(n), after)
	case n.Kind == ir.Return && act.Kind == syntax.SplitEdge: // only the exit can follow a return
		return fmt.Errorf("no statement can follow `%s`", n)
	default:
		e := edge{n, 0}
		if act.Kind == syntax.SplitEdge && n.Kind == ir.Cond {
			e.slot = act.Edge.Slot()
		}
		end := c.batch.end(e)
		line := c.splice([]edge{end}, after, n, c.placeOn(end))
		last := line[len(line)-1]
		if last.Kind != ir.Cond {
			remember(&c.batch.ends, e, edge{last, 0})
		}
		return c.fn.CheckEdges(last)
	}
	return nil
}

// edgeSets holds the outgoing edges of the nodes whose edges a plan changes, while they may be too many or too few.
type edgeSets []*edgeSet

// An edgeSet is the outgoing edges of one node.
type edgeSet struct {
	node *ir.Node
	arcs []arc
}

type arc struct {
	kind ir.EdgeKind
	to   *ir.Node
}

func (all *edgeSets) of(n *ir.Node) *edgeSet {
	if at := slices.IndexFunc(*all, func(w *edgeSet) bool { return w.node == n }); at >= 0 {
		return (*all)[at]
	}
	w := &edgeSet{node: n}
	for slot, to := range n.Succs() {
		w.arcs = append(w.arcs, arc{n.EdgeKind(slot), to})
	}
	*all = append(*all, w)
	return w
}

// targets returns the edges as Node.Succ holds them. A plain statement's sole edge becomes its seq edge.
func (w *edgeSet) targets(isCond bool) (succ [2]*ir.Node, err error) {
	for _, a := range w.arcs {
		slot := 0
		if isCond {
			slot = a.kind.Slot()
		}
		if isCond && a.kind == ir.Seq || succ[slot] != nil && succ[slot] != a.to {
			return succ, fmt.Errorf("node %s (`%s`) has an edge too many", w.node.Name(), w.node)
		}
		succ[slot] = a.to
	}
	return succ, nil
}

func (c *committer) rewire(all edgeSets) error {
	var changed []*ir.Node
	for _, w := range all {
		n := w.node
		removes := func(act plannedAction) bool { return act.Kind == syntax.Remove && act.node == n }
		isRemoved := slices.ContainsFunc(c.plan.actions, removes)
		if isRemoved && len(w.arcs) < 2 {
			c.setStmt(n, ir.Stmt{})
		}
		succ, err := w.targets(n.Kind == ir.Cond)
		if err != nil {
			return err
		}
		if isRemoved && succ[0] == nil { // it has no successor, so nothing may still lead to it
			succ[0] = n
		}
		if succ != n.Succ {
			c.setSucc(n, 0, succ[0])
			c.setSucc(n, 1, succ[1])
			changed = append(changed, n)
		}
		if err := c.fn.CheckEdges(n); err != nil {
			return err
		}
	}
	c.reshaped(changed)
	return nil
}
