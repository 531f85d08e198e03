package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/tree"
)

// A stmt is a statement of a region's new text.
type stmt struct {
	text.Line
	reused          *reusedStmt
	exit            *exit // it is a jump out of the region
	body, otherwise []*stmt
	nodes           []*ir.Node // all that it holds
	labelled        bool       // it is or holds a label

	declaredBefore []*ir.Var // declared just before it
	declares       bool      // it declares the variable that it first assigns
}

// test returns the condition of an if or a loop.
func (st *stmt) test() *ir.Node {
	if st.Kind == text.LineFor {
		return st.Node.Succ[0]
	}
	return st.Node
}

// headerNodes returns the nodes of an if or a loop that are not in its bodies.
func (st *stmt) headerNodes() []*ir.Node {
	if st.Kind == text.LineFor {
		return []*ir.Node{st.Node, st.test(), st.Step}
	}
	return []*ir.Node{st.Node}
}

// needs reports whether the item's text names v without declaring it.
func (st *stmt) needs(v *ir.Var) bool {
	if st.reused != nil || len(st.body)+len(st.otherwise) == 0 {
		return (st.reused == nil || !st.reused.private[v]) &&
			slices.ContainsFunc(st.nodes, func(n *ir.Node) bool { return mentions(n.Stmt, v) })
	}
	needs := func(inner *stmt) bool { return inner.needs(v) }
	return slices.ContainsFunc(st.headerNodes(), func(n *ir.Node) bool { return mentions(n.Stmt, v) }) ||
		slices.ContainsFunc(st.body, needs) || slices.ContainsFunc(st.otherwise, needs)
}

// assigns reports whether the item's text starts `v =`, so that a type before it declares v.
func (st *stmt) assigns(v *ir.Var) bool {
	if st.reused != nil && st.reused.part.Kind == tree.Declarator {
		return effects.Def(st.nodes[len(st.nodes)-1].Stmt) == v
	}
	return st.reused == nil && st.exit == nil && effects.Def(st.Node.Stmt) == v
}

// A regionGraph is a region as a function of its own, in which an atom is one node and a jump out is a return.
// The program printer then finds its loops and branches.
type regionGraph struct {
	graph *ir.Func
	last  *ir.Node
	stmts map[*ir.Node]*stmt
}

func (g *regionGraph) add(content ir.Stmt, form ir.Form, st *stmt) *ir.Node {
	g.last = g.graph.Insert(content, g.graph.Entry, g.last)
	g.last.Form, g.stmts[g.last] = form, st
	return g.last
}

// outline returns the region's statements.
func (w *writer) outline() []*stmt {
	g := &regionGraph{graph: ir.NewBuilder(w.now.Signature).Finish(), stmts: map[*ir.Node]*stmt{}}
	g.graph.Vars, g.last = w.now.Vars, g.graph.Entry
	type edge struct {
		from *ir.Node
		slot int
		to   *ir.Node
	}
	edges, image := []edge{{g.graph.Entry, 0, w.region.entry}}, map[*ir.Node]*ir.Node{}
	for nodes := w.region.nodes; len(nodes) > 0; {
		n := nodes[0]
		st, content, form, succs := &stmt{Line: text.Line{Node: n}, nodes: nodes[:1]}, n.Stmt, n.Form, n.Succs()
		if w.isDeadInit(n) {
			st.Node, content = &ir.Node{}, ir.Stmt{Kind: ir.Skip}
		}
		if form == ir.While && w.differs(n) {
			form = ir.ForTest // it is one if it counts, and then the range of its index is known
		}
		if a := w.reusedAt(nodes); a != nil {
			st.reused, st.nodes, content, form, succs = a, a.nodes, ir.Stmt{Kind: ir.Skip}, ir.Plain, []*ir.Node{a.next}
			if a.next == nil {
				content.Kind = ir.Return
			}
		}
		image[n], nodes = g.add(content, form, st), nodes[len(st.nodes):]
		for slot, to := range succs {
			if content.Kind == ir.Return {
				g.graph.SetSucc(image[n], 0, g.graph.Exit)
			} else if out := w.exitTo(to); slot == 0 && out != nil {
				g.graph.SetSucc(image[n], 0, g.jump(out))
			} else {
				edges = append(edges, edge{image[n], slot, to})
			}
		}
	}
	for _, e := range edges {
		switch out := w.exitTo(e.to); {
		case image[e.to] != nil:
			g.graph.SetSucc(e.from, e.slot, image[e.to])
		case out != nil:
			g.graph.SetSucc(e.from, e.slot, g.jump(out))
		default:
			g.graph.SetSucc(e.from, e.slot, g.graph.Exit)
		}
	}
	lines := text.Outline(g.graph)
	return g.list(&lines)
}

// isDeadInit reports whether n is all that is left of a loop that never runs, and nothing reads its index.
func (w *writer) isDeadInit(n *ir.Node) bool {
	return n.Kind == ir.Assign && n.Form == ir.Plain && w.origin(n).Form == ir.ForInit && n.Dst.Op == ir.OpVar &&
		w.movable(n.Dst.Var) && !w.live.before(n.Dst.Var, n.Succ[0])
}

func (g *regionGraph) jump(out *exit) *ir.Node {
	n := g.add(ir.Stmt{Kind: ir.Return}, ir.Plain, &stmt{exit: out})
	g.graph.SetSucc(n, 0, g.graph.Exit)
	return n
}

// exitTo returns the jump that leads to a node; nil if that lies in the region or follows it.
func (w *writer) exitTo(to *ir.Node) *exit {
	falls := to == w.region.exits[0].to
	if to == w.now.Exit && (!falls || w.now.Result != nil && !w.oldFallsOff()) {
		return &exit{to: to}
	}
	if i := slices.IndexFunc(w.region.exits, func(e exit) bool { return e.to == to }); i > 0 && w.ownerOf(to) != w.region {
		return &w.region.exits[i]
	}
	return nil
}

// oldFallsOff reports whether the old function could end without a `return`.
func (f *function) oldFallsOff() bool {
	for from := range f.old.Graph.Preds(f.old.Graph.Exit) {
		if from.Kind != ir.Return {
			return true
		}
	}
	return false
}

// list takes the lines up to the end of a block.
func (g *regionGraph) list(lines *[]text.Line) (stmts []*stmt) {
	for len(*lines) > 0 {
		line := (*lines)[0]
		switch line.Kind {
		case text.LineEnd, text.LineElse, text.LineElseIf:
			return stmts
		case text.LineComment, text.LineBlank:
			*lines = (*lines)[1:]
		default:
			if st := g.statement(lines); st.Kind != text.LineStmt || st.reused != nil || st.exit != nil ||
				st.Node.Kind != ir.Skip {
				stmts = append(stmts, st)
			}
		}
	}
	return stmts
}

// statement takes the lines of one statement.
func (g *regionGraph) statement(lines *[]text.Line) *stmt {
	line := (*lines)[0]
	*lines = (*lines)[1:]
	if line.Kind >= text.LineGoto {
		return &stmt{Line: text.Line{Kind: line.Kind, Text: line.Text}, labelled: line.Kind == text.LineLabel}
	}
	st := g.stmts[line.Node]
	if st.Kind, st.Text = line.Kind, line.Text; line.Kind == text.LineStmt || line.Kind == text.LineIfGoto {
		return st
	}
	if line.Kind == text.LineFor {
		st.Step = g.stmts[line.Step].Node
	}
	st.body = g.list(lines)
	switch (*lines)[0].Kind {
	case text.LineElseIf:
		(*lines)[0].Kind = text.LineIf
		st.otherwise = []*stmt{g.statement(lines)}
	case text.LineElse:
		*lines = (*lines)[1:]
		st.otherwise = g.list(lines)
		fallthrough
	default:
		*lines = (*lines)[1:]
	}
	st.nodes = st.headerNodes()
	for _, inner := range slices.Concat(st.body, st.otherwise) {
		st.nodes, st.labelled = append(st.nodes, inner.nodes...), st.labelled || inner.labelled
	}
	return st
}
