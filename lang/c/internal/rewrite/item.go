package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/tree"
)

// An item is a statement of a region's new text.
type item struct {
	ir.Line
	atom            *atom
	leaves          *exit // it is a jump out of the region
	body, otherwise []*item
	nodes           []*ir.Node // all that it holds
	labelled        bool       // it is or holds a label

	before   []*ir.Var // declared just before it
	declares bool      // it declares the variable that it first assigns
}

// test returns the condition of an if or a loop.
func (it *item) test() *ir.Node {
	if it.Kind == ir.LineFor {
		return it.Node.Succ[0]
	}
	return it.Node
}

// heads returns the nodes of an if or a loop that are not in its bodies.
func (it *item) heads() []*ir.Node {
	if it.Kind == ir.LineFor {
		return []*ir.Node{it.Node, it.test(), it.Step}
	}
	return []*ir.Node{it.Node}
}

// needs reports whether the item's text names v without declaring it.
func (it *item) needs(v *ir.Var) bool {
	if it.atom != nil || len(it.body)+len(it.otherwise) == 0 {
		return (it.atom == nil || !it.atom.own[v]) &&
			slices.ContainsFunc(it.nodes, func(n *ir.Node) bool { return mentions(n.Stmt, v) })
	}
	needs := func(inner *item) bool { return inner.needs(v) }
	return slices.ContainsFunc(it.heads(), func(n *ir.Node) bool { return mentions(n.Stmt, v) }) ||
		slices.ContainsFunc(it.body, needs) || slices.ContainsFunc(it.otherwise, needs)
}

// assigns reports whether the item's text starts `v =`, so that a type before it declares v.
func (it *item) assigns(v *ir.Var) bool {
	if it.atom != nil && it.atom.Kind == tree.Declarator {
		return effects.Def(it.nodes[len(it.nodes)-1].Stmt) == v
	}
	return it.atom == nil && it.leaves == nil && effects.Def(it.Node.Stmt) == v
}

// A sketch is a region as a function of its own, in which an atom is one node and a jump out is a return.
// The program printer then finds its loops and branches.
type sketch struct {
	*ir.Func
	last  *ir.Node
	items map[*ir.Node]*item
}

func (s *sketch) add(stmt ir.Stmt, form ir.Form, it *item) *ir.Node {
	s.last = s.Insert(stmt, s.Entry, s.last)
	s.last.Form, s.items[s.last] = form, it
	return s.last
}

// outline returns the region's statements.
func (w *writer) outline() []*item {
	s := &sketch{Func: ir.NewBuilder(w.now.Signature).Finish(), items: map[*ir.Node]*item{}}
	s.Vars, s.last = w.now.Vars, s.Entry
	type edge struct {
		from *ir.Node
		slot int
		to   *ir.Node
	}
	edges, image := []edge{{s.Entry, 0, w.entry}}, map[*ir.Node]*ir.Node{}
	for nodes := w.nodes; len(nodes) > 0; {
		n := nodes[0]
		it, stmt, form, succs := &item{Line: ir.Line{Node: n}, nodes: nodes[:1]}, n.Stmt, n.Form, n.Succs()
		if w.isIdleStart(n) {
			it.Node, stmt = &ir.Node{}, ir.Stmt{Kind: ir.Skip}
		}
		if form == ir.While && w.differs(n) {
			form = ir.ForTest // it is one if it counts, and then the range of its index is known
		}
		if a := w.atomAt(nodes); a != nil {
			it.atom, it.nodes, stmt, form, succs = a, a.nodes, ir.Stmt{Kind: ir.Skip}, ir.Plain, []*ir.Node{a.next}
			if a.next == nil {
				stmt.Kind = ir.Return
			}
		}
		image[n], nodes = s.add(stmt, form, it), nodes[len(it.nodes):]
		for slot, to := range succs {
			if stmt.Kind == ir.Return {
				s.SetSucc(image[n], 0, s.Exit)
			} else if out := w.exitTo(to); slot == 0 && out != nil {
				s.SetSucc(image[n], 0, s.jump(out))
			} else {
				edges = append(edges, edge{image[n], slot, to})
			}
		}
	}
	for _, e := range edges {
		switch out := w.exitTo(e.to); {
		case image[e.to] != nil:
			s.SetSucc(e.from, e.slot, image[e.to])
		case out != nil:
			s.SetSucc(e.from, e.slot, s.jump(out))
		default:
			s.SetSucc(e.from, e.slot, s.Exit)
		}
	}
	lines := s.Outline()
	return s.list(&lines)
}

// isIdleStart reports whether n is all that is left of a loop that never runs, and nothing reads its index.
func (w *writer) isIdleStart(n *ir.Node) bool {
	return n.Kind == ir.Assign && n.Form == ir.Plain && w.origin(n).Form == ir.ForInit && n.Dst.Op == ir.OpVar &&
		w.movable(n.Dst.Var) && !w.live.before(n.Dst.Var, n.Succ[0])
}

func (s *sketch) jump(out *exit) *ir.Node {
	n := s.add(ir.Stmt{Kind: ir.Return}, ir.Plain, &item{leaves: out})
	s.SetSucc(n, 0, s.Exit)
	return n
}

// exitTo returns the jump that leads to a node; nil if that lies in the region or follows it.
func (w *writer) exitTo(to *ir.Node) *exit {
	falls := to == w.exits[0].to
	if to == w.now.Exit && (!falls || w.now.Result != nil && !w.oldFallsOff()) {
		return &exit{to: to}
	}
	if i := slices.IndexFunc(w.exits, func(e exit) bool { return e.to == to }); i > 0 && w.ownerOf(to) != w.region {
		return &w.exits[i]
	}
	return nil
}

// oldFallsOff reports whether the old function could end without a `return`.
func (f *function) oldFallsOff() bool {
	for from := range f.Graph.Preds(f.Graph.Exit) {
		if from.Kind != ir.Return {
			return true
		}
	}
	return false
}

// list takes the lines up to the end of a block.
func (s *sketch) list(lines *[]ir.Line) (items []*item) {
	for len(*lines) > 0 {
		line := (*lines)[0]
		switch line.Kind {
		case ir.LineEnd, ir.LineElse, ir.LineElseIf:
			return items
		case ir.LineComment, ir.LineBlank:
			*lines = (*lines)[1:]
		default:
			if it := s.item(lines); it.Kind != ir.LineStmt || it.atom != nil || it.leaves != nil ||
				it.Node.Kind != ir.Skip {
				items = append(items, it)
			}
		}
	}
	return items
}

// item takes the lines of one statement.
func (s *sketch) item(lines *[]ir.Line) *item {
	line := (*lines)[0]
	*lines = (*lines)[1:]
	if line.Kind >= ir.LineGoto {
		return &item{Line: ir.Line{Kind: line.Kind, Text: line.Text}, labelled: line.Kind == ir.LineLabel}
	}
	it := s.items[line.Node]
	if it.Kind, it.Text = line.Kind, line.Text; line.Kind == ir.LineStmt || line.Kind == ir.LineIfGoto {
		return it
	}
	if line.Kind == ir.LineFor {
		it.Step = s.items[line.Step].Node
	}
	it.body = s.list(lines)
	switch (*lines)[0].Kind {
	case ir.LineElseIf:
		(*lines)[0].Kind = ir.LineIf
		it.otherwise = []*item{s.item(lines)}
	case ir.LineElse:
		*lines = (*lines)[1:]
		it.otherwise = s.list(lines)
		fallthrough
	default:
		*lines = (*lines)[1:]
	}
	it.nodes = it.heads()
	for _, inner := range slices.Concat(it.body, it.otherwise) {
		it.nodes, it.labelled = append(it.nodes, inner.nodes...), it.labelled || inner.labelled
	}
	return it
}
