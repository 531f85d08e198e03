package rewrite

import (
	"cmp"
	"maps"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/text"
	"transcheck/lang/c/internal/tree"
)

// This file turns the nodes of a region into a tree of statements. It copies them into a small function of their own,
// in which a reused statement is one node and a jump out of the region is a return. [text.Outline] finds the loops
// and branches of that function, and its lines are parsed into the tree.

// A stmt is a statement of a region's new text.
type stmt struct {
	text.Line
	reused          *reusedStmt
	exit            *exit // set for a jump out of the region
	body, otherwise []*stmt
	nodes           []*ir.Node // its header's, then those of its bodies
	labelled        bool       // it is or holds a label

	users          map[*ir.Var][]*stmt // of the list that it starts; see usersIn
	declaredBefore []*ir.Var
	declares       bool // it declares the variable that it first assigns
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

// needed returns the variables that the statement's text names without declaring them.
func (st *stmt) needed() []*ir.Var {
	if st.reused != nil || len(st.body)+len(st.otherwise) == 0 {
		return slices.DeleteFunc(variables(st.nodes...), func(v *ir.Var) bool { return st.reused != nil && st.reused.private[v] })
	}
	vars := variables(st.headerNodes()...)
	vars = slices.AppendSeq(vars, maps.Keys(usersIn(st.body)))
	return slices.AppendSeq(vars, maps.Keys(usersIn(st.otherwise)))
}

// usersIn returns for each variable the statements of a list that need it, in order.
func usersIn(stmts []*stmt) map[*ir.Var][]*stmt {
	if len(stmts) == 0 {
		return nil
	}
	if stmts[0].users == nil {
		users := map[*ir.Var][]*stmt{}
		for _, st := range stmts {
			for _, v := range st.needed() {
				if before := users[v]; len(before) == 0 || before[len(before)-1] != st {
					users[v] = append(before, st)
				}
			}
		}
		stmts[0].users = users
	}
	return stmts[0].users
}

// assigns reports whether the statement's text starts with `v =`, so that a type before it would declare v.
func (st *stmt) assigns(v *ir.Var) bool {
	if st.reused != nil && st.reused.part.Kind == tree.Declarator {
		return effects.Def(st.nodes[len(st.nodes)-1].Stmt) == v
	}
	return st.reused == nil && st.exit == nil && effects.Def(st.Node.Stmt) == v
}

// A regionGraph is a region as a function of its own.
type regionGraph struct {
	graph *ir.Func
	last  *ir.Node
	stmts map[*ir.Node]*stmt // what each of its nodes stands for
	lines []text.Line        // of its outline, yet to be parsed
	skips []*ir.Node         // the nodes of the lines that have been dropped
}

func (g *regionGraph) add(content ir.Stmt, form ir.Form, st *stmt) *ir.Node {
	g.last = g.graph.Insert(content, g.graph.Entry, g.last)
	g.last.Form = form
	g.stmts[g.last] = st
	return g.last
}

// outline returns the region's statements.
func (w *writer) outline() []*stmt {
	g := &regionGraph{graph: ir.NewBuilder(w.now.Signature).Finish(), stmts: map[*ir.Node]*stmt{}}
	g.graph.Vars = w.now.Vars
	g.last = g.graph.Entry
	type edge struct {
		from *ir.Node // in g
		slot int
		to   *ir.Node // in the new function
	}
	edges := []edge{{g.graph.Entry, 0, w.region.entry}}
	copies := map[*ir.Node]*ir.Node{}
	for nodes := w.region.nodes; len(nodes) > 0; {
		copied, succs := w.addFirst(g, nodes)
		copies[nodes[0]] = copied
		nodes = nodes[len(g.stmts[copied].nodes):]
		for slot, to := range succs {
			if copied.Kind == ir.Return {
				g.graph.SetSucc(copied, 0, g.graph.Exit)
			} else if out := w.exitTo(to); slot == 0 && out != nil { // the jump is to follow its statement
				g.graph.SetSucc(copied, 0, g.jump(out))
			} else {
				edges = append(edges, edge{copied, slot, to})
			}
		}
	}
	for _, e := range edges {
		to := copies[e.to]
		if out := w.exitTo(e.to); to == nil && out != nil {
			to = g.jump(out)
		}
		g.graph.SetSucc(e.from, e.slot, cmp.Or(to, g.graph.Exit))
	}
	g.lines = text.Outline(g.graph)
	return g.list()
}

// addFirst adds to g the first of nodes, or the reused statement that starts there. It returns the node of g, and
// the new nodes that follow.
func (w *writer) addFirst(g *regionGraph, nodes []*ir.Node) (added *ir.Node, succs []*ir.Node) {
	n := nodes[0]
	st := &stmt{Line: text.Line{Node: n}, nodes: nodes[:1]}
	if w.isDeadInit(n) || w.isSilent(n) {
		st.Node = &ir.Node{Stmt: ir.Stmt{Kind: ir.Skip}}
	}
	st.reused = w.reusedAt(nodes)
	if st.reused != nil {
		st.nodes = st.reused.nodes
		kind := ir.Skip
		if st.reused.next == nil {
			kind = ir.Return
		}
		return g.add(ir.Stmt{Kind: kind}, ir.Plain, st), []*ir.Node{st.reused.next}
	}
	form := n.Form
	if form == ir.While && w.differs(n) {
		form = ir.ForTest // if it counts it is printed as a `for`, and the range of its index is known
	}
	return g.add(st.Node.Stmt, form, st), n.Succs()
}

// isDeadInit reports whether n is all that is left of a loop that never runs, and nothing reads its index.
func (w *writer) isDeadInit(n *ir.Node) bool {
	return n.Kind == ir.Assign && n.Form == ir.Plain && w.origin(n).Form == ir.ForInit && n.Dst.Op == ir.OpVar &&
		w.movable(n.Dst.Var) && !w.live.Before(n.Dst.Var, n.Succ[0])
}

func (g *regionGraph) jump(out *exit) *ir.Node {
	n := g.add(ir.Stmt{Kind: ir.Return}, ir.Plain, &stmt{exit: out})
	g.graph.SetSucc(n, 0, g.graph.Exit)
	return n
}

// exitTo returns the jump that leads to a node; nil if that lies in the region or follows it.
func (w *writer) exitTo(to *ir.Node) *exit {
	falls := to == w.region.exits[0].to
	if to == w.now.Exit && (!falls || w.now.Result != nil && w.newlyFallsOff()) {
		return &exit{to: to}
	}
	if i := slices.IndexFunc(w.region.exits, func(e exit) bool { return e.to == to }); i > 0 && w.ownerOf(to) != w.region {
		return &w.region.exits[i]
	}
	return nil
}

// newlyFallsOff reports whether the function can now end without a `return`, and could not before.
func (f *function) newlyFallsOff() (does bool) {
	for from := range f.old.Graph.Preds(f.old.Graph.Exit) {
		if from.Kind != ir.Return {
			return false
		}
	}
	for from := range f.now.Preds(f.now.Exit) {
		does = does || from.Kind != ir.Return && f.reached[from.ID]
	}
	return does
}

func (g *regionGraph) take() text.Line {
	line := g.lines[0]
	g.lines = g.lines[1:]
	return line
}

// list parses the lines up to the end of a block, and drops each `skip`.
func (g *regionGraph) list() (stmts []*stmt) {
	for len(g.lines) > 0 {
		switch g.lines[0].Kind {
		case text.LineEnd, text.LineElse, text.LineElseIf:
			return stmts
		case text.LineComment, text.LineBlank:
			g.take()
		default:
			st := g.statement(g.take())
			if st.Kind != text.LineStmt || st.reused != nil || st.exit != nil || st.Node.Kind != ir.Skip {
				stmts = append(stmts, st)
			} else {
				g.skips = append(g.skips, st.nodes...)
			}
		}
	}
	return stmts
}

func isJumpOrLabel(kind text.LineKind) bool {
	return kind == text.LineGoto || kind == text.LineBreak || kind == text.LineContinue || kind == text.LineLabel
}

// statement parses the statement that starts with a line.
func (g *regionGraph) statement(line text.Line) *stmt {
	if isJumpOrLabel(line.Kind) {
		return &stmt{Line: text.Line{Kind: line.Kind, Text: line.Text}, labelled: line.Kind == text.LineLabel}
	}
	st := g.stmts[line.Node]
	st.Kind, st.Text = line.Kind, line.Text
	switch line.Kind {
	case text.LineStmt, text.LineIfGoto:
		return st
	case text.LineFor:
		st.Step = g.stmts[line.Step].Node
	}
	skips := len(g.skips)
	st.body = g.list()
	switch next := g.take(); next.Kind {
	case text.LineElseIf:
		next.Kind = text.LineIf
		st.otherwise = []*stmt{g.statement(next)}
	case text.LineElse:
		st.otherwise = g.list()
		g.take()
	}
	st.nodes = st.headerNodes()
	for _, inner := range slices.Concat(st.body, st.otherwise) {
		st.nodes = append(st.nodes, inner.nodes...)
		st.labelled = st.labelled || inner.labelled
	}
	st.nodes = append(st.nodes, g.skips[skips:]...)
	g.skips = g.skips[:skips]
	return st
}
