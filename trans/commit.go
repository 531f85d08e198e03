package trans

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A plan is carried out in four passes: statements, edges, new nodes, removals. So its actions may come in any
// order, and the graph need only be well-formed once they are all done.

// A batch lets plans that were made on one graph be carried out one after another, as `all` needs.
type batch struct {
	firsts map[*ir.Node]*ir.Node // the first of the nodes that were put before a node
	ends   map[edge]edge         // the last stretch of an edge that nodes were put on
}

type edge struct {
	from *ir.Node
	slot int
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
func (m *model) conflicts(b *batch, p *plan) bool {
	return slices.ContainsFunc(p.steps, func(step planned) bool {
		n := step.node
		switch {
		case n.Removed || step.to != nil && step.to.Removed:
			return true
		case step.Kind == syntax.Replace:
			return n.Stmt != step.old && !step.stmts[keptIndex(step)].Equal(step.old)
		case step.takesCall():
			return n.Kind != ir.Call
		case step.Kind == syntax.Remove:
			return n.Stmt != step.old || n.Succ == [2]*ir.Node{n} && n.Succ[0] != step.next && m.checker.Reached(n.ID)
		case step.Kind == syntax.RemoveEdge || step.Kind == syntax.SplitEdge:
			target := n.Succ[step.Edge.Slot()]
			return n.Kind != step.old.Kind && (n.Kind == ir.Cond || step.old.Kind == ir.Cond) ||
				step.Kind == syntax.RemoveEdge && target != step.next && target != b.first(step.to)
		}
		return false
	})
}

// keptIndex says which statement of a replacement the node itself holds; new nodes hold the rest. It keeps what
// has its edges or its comments, and what makes it part of a `for`.
func keptIndex(step planned) int {
	last := len(step.stmts) - 1
	if at := slices.IndexFunc(step.stmts, func(s ir.Stmt) bool { return s.Kind == ir.Return }); at >= 0 {
		return at
	}
	if last == 0 || step.old.Kind == ir.Cond || step.stmts[last].Kind == ir.Cond {
		return last
	}
	if at := slices.IndexFunc(step.stmts, step.old.Equal); at >= 0 {
		return at
	}
	if step.node.Form == ir.ForInit || step.node.Form == ir.ForStep {
		return last
	}
	return 0
}

// commit carries out a plan, or stops the run if that leaves the graph ill-formed.
func (m *model) commit(p *plan, b *batch) {
	m.addVars(p.vars)
	if p.nest != nil {
		m.commitNested(p.nest)
	}
	var wires wiring
	for _, step := range p.steps {
		m.commitStatement(p, step, &wires, b)
	}
	m.illFormed(p, m.rewire(wires, p))
	for _, step := range p.steps {
		m.illFormed(p, m.commitInsertion(step, b))
	}
	for _, step := range p.steps {
		switch n := step.node; {
		case n.Removed:
		case step.Kind == syntax.Remove:
			m.illFormed(p, m.remove(n))
		case step.takesCall() && (n.Kind != ir.Call || n.Src.Callee != step.old.Src.Callee):
			m.illFormed(p, fmt.Errorf("another action has replaced the call `%s`", step.old))
		case step.Kind == syntax.Inline:
			m.inline(n)
		case step.Kind == syntax.Restart:
			m.restart(n)
		}
	}
	m.version++
	m.facts = nil
	m.checker.TopicChanged(topicAnything)
}

func (m *model) illFormed(p *plan, err error) {
	if err == nil {
		return
	}
	cause := fmt.Sprintf("rule %s leaves the graph of %s ill-formed at line %d: %v",
		p.rule, m.fn.Name, p.steps[0].node.Line, err)
	if p.Source == nil {
		m.checker.Stop(fmt.Errorf("%s", cause))
	}
	m.checker.Stop(p.Source.Errorf(p.first.Pos, "%s", cause))
}

func (m *model) commitStatement(p *plan, step planned, wires *wiring, b *batch) {
	switch n := step.node; step.Kind {
	case syntax.Replace:
		s := step.stmts[keptIndex(step)]
		if (s.Kind == ir.Cond) != (n.Kind == ir.Cond) || s.Kind == ir.Return {
			w := wires.of(n)
			if s.Kind == ir.Return {
				w.arcs = []arc{{ir.Seq, m.fn.Exit}}
			}
		}
		if !s.Equal(step.old) {
			m.setStmt(n, s)
		}
	case syntax.ReplaceIn:
		s, err := step.stmts[0], error(nil)
		if n.Stmt != step.old {
			s, err = m.replaceIn(n.Stmt, step.Action, p.env)
		}
		if err == nil {
			m.setStmt(n, s)
		}
	case syntax.AddEdge:
		w := wires.of(n)
		if added := (arc{step.Edge, b.first(step.to)}); !slices.Contains(w.arcs, added) {
			w.arcs = append(w.arcs, added)
		}
	case syntax.RemoveEdge:
		w := wires.of(n)
		w.arcs = slices.DeleteFunc(w.arcs, func(a arc) bool {
			return a.kind == step.Edge && (a.to == step.to || a.to == b.first(step.to))
		})
	}
}

func (m *model) commitInsertion(step planned, b *batch) error {
	n, before, after := step.node, []ir.Stmt(nil), step.stmts
	switch step.Kind {
	case syntax.Replace:
		kept := keptIndex(step)
		if before, after = step.stmts[:kept], step.stmts[kept+1:]; n.Kind == ir.Return {
			after = nil
		}
	case syntax.SplitEdge, syntax.BeforeLoop:
	default:
		return nil
	}
	for i, s := range slices.Concat(before, after) {
		next := cmp.Or(step.to, n)
		mayFork := step.Kind != syntax.Replace && i == len(after)-1 && next.Kind == ir.Cond
		if s.Kind == ir.Cond && !mayFork || s.Kind == ir.Return {
			return fmt.Errorf("`%s` cannot be followed by another statement", s)
		}
	}
	if len(before) > 0 {
		line := m.splice(m.edgesInto(n, nil), before, n, m.fn.Before(n))
		if b.first(n) == n {
			remember(&b.firsts, n, line[0])
		}
	}
	switch {
	case len(after) == 0:
	case step.Kind == syntax.BeforeLoop:
		m.beforeLoop(b.first(n), after)
	case n.Kind == ir.Return && step.Kind == syntax.SplitEdge: // only the exit can follow a return
		return fmt.Errorf("no statement can follow `%s`", n)
	default:
		e := edge{n, 0}
		if step.Kind == syntax.SplitEdge && n.Kind == ir.Cond {
			e.slot = step.Edge.Slot()
		}
		end := b.end(e)
		line := m.splice([]edge{end}, after, n, m.placeOn(end))
		last := line[len(line)-1]
		if last.Kind != ir.Cond {
			remember(&b.ends, e, edge{last, 0})
		}
		return m.fn.CheckEdges(last)
	}
	return nil
}

// wiring holds the outgoing edges of the nodes whose edges a plan changes, while they may be too many or too few.
type wiring []*wires

type wires struct {
	node *ir.Node
	arcs []arc
}

type arc struct {
	kind ir.EdgeKind
	to   *ir.Node
}

func (all *wiring) of(n *ir.Node) *wires {
	if at := slices.IndexFunc(*all, func(w *wires) bool { return w.node == n }); at >= 0 {
		return (*all)[at]
	}
	w := &wires{node: n}
	for slot, to := range n.Succs() {
		w.arcs = append(w.arcs, arc{n.EdgeKind(slot), to})
	}
	*all = append(*all, w)
	return w
}

// targets returns the edges as Node.Succ holds them. A plain statement's sole edge becomes its seq edge.
func (w *wires) targets(isCond bool) (succ [2]*ir.Node, err error) {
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

func (m *model) rewire(all wiring, p *plan) error {
	var changed []*ir.Node
	for _, w := range all {
		n := w.node
		isDoomed := slices.ContainsFunc(p.steps, func(step planned) bool { return step.Kind == syntax.Remove && step.node == n })
		if isDoomed && len(w.arcs) < 2 {
			m.setStmt(n, ir.Stmt{})
		}
		succ, err := w.targets(n.Kind == ir.Cond)
		if err != nil {
			return err
		}
		if isDoomed && succ[0] == nil { // it has no successor, so nothing may still lead to it
			succ[0] = n
		}
		if succ != n.Succ {
			m.setSucc(n, 0, succ[0])
			m.setSucc(n, 1, succ[1])
			changed = append(changed, n)
		}
		if err := m.fn.CheckEdges(n); err != nil {
			return err
		}
	}
	m.reshaped(changed)
	return nil
}
