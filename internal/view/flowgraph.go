package view

import (
	"fmt"

	"transcheck/ir"
	"transcheck/loopnest"
)

// A flowGraph is a panel that shows a function, with its loops as clusters.
type flowGraph struct {
	*panel
	forest   *loopnest.Forest
	shown    []*ir.Node // in source order
	drawnAs  []*node    // by ID; for a node that is not shown, the omission that covers it
	between  map[[2]*node]*edge
	clusters map[*loopnest.Loop]*cluster
}

func (p *Picture) newFlowGraph(title string, f *ir.Func) *flowGraph {
	return &flowGraph{
		panel: p.addPanel(title), forest: loopnest.New(f), drawnAs: make([]*node, len(f.Nodes)),
		between: map[[2]*node]*edge{}, clusters: map[*loopnest.Loop]*cluster{},
	}
}

// addFlowGraph adds a panel for f. If f is large, it shows what is near the focus, whose first nodes count most.
func (p *Picture) addFlowGraph(title string, source *ir.Source, f *ir.Func, focus []*ir.Node) *flowGraph {
	g := p.newFlowGraph(title, f)
	g.addNodes(f, neighbourhood(f, focus))
	for n := range f.All() {
		for slot := range n.Succs() {
			g.addFlow(n, slot)
		}
	}
	g.listing = listSource(source, g)
	return g
}

// neighbourhood returns the nodes to show: all of a small graph, else those nearest to the focus.
func neighbourhood(f *ir.Func, focus []*ir.Node) map[*ir.Node]bool {
	near := map[*ir.Node]bool{}
	if len(f.Nodes) <= maxNodes {
		for n := range f.All() {
			near[n] = true
		}
		return near
	}
	var queue []*ir.Node
	add := func(n *ir.Node) {
		if !near[n] && len(near) < nearNodes {
			near[n] = true
			queue = append(queue, n)
		}
	}
	for _, n := range focus {
		if len(near) < nearNodes/2 {
			add(n)
		}
	}
	if len(focus) == 0 {
		add(f.Entry)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, next := range queue[0].Succs() {
			add(next)
		}
		for previous := range f.Preds(queue[0]) {
			add(previous)
		}
	}
	near[f.Entry], near[f.Exit] = true, true
	return near
}

func (g *flowGraph) addNodes(f *ir.Func, near map[*ir.Node]bool) {
	var omitted []*ir.Node
	for n := range f.All() {
		if !near[n] {
			omitted = append(omitted, n)
			continue
		}
		g.addOmission(omitted, near)
		omitted = omitted[:0]
		g.addStatement(n, g.clusterOf(g.forest.Innermost(n), near))
	}
}

func (g *flowGraph) addStatement(n *ir.Node, in *cluster) {
	drawn := node{name: n.Name(), text: n.String(), cluster: in}
	switch n.Kind {
	case ir.Entry, ir.Exit:
		drawn.name, drawn.shape = "", terminal
	case ir.Cond:
		drawn.shape = condition
	}
	g.shown, g.drawnAs[n.ID] = append(g.shown, n), g.addNode(drawn)
}

// addOmission draws a stretch of nodes as one.
func (g *flowGraph) addOmission(stretch []*ir.Node, near map[*ir.Node]bool) {
	if len(stretch) == 1 { // it takes no more room as itself
		g.addStatement(stretch[0], g.clusterOf(g.forest.Innermost(stretch[0]), near))
	}
	if len(stretch) <= 1 {
		return
	}
	around := g.forest.Innermost(stretch[0])
	for _, n := range stretch {
		for around != nil && !around.Contains(n) {
			around = around.Parent
		}
	}
	text := fmt.Sprintf("%d nodes from line %d", len(stretch), stretch[0].Line)
	drawn := g.addNode(node{text: text, shape: omission, cluster: g.clusterOf(around, near)})
	for _, n := range stretch {
		g.drawnAs[n.ID] = drawn
	}
}

// clusterOf returns the cluster of the smallest loop, from l outward, whose head is near. Without near, heads
// are not shown, so each cluster says which loop it is.
func (g *flowGraph) clusterOf(l *loopnest.Loop, near map[*ir.Node]bool) *cluster {
	for l != nil && (near != nil && !near[l.Head] || near == nil && l.Depth > maxNodes) {
		l = l.Parent
	}
	if l != nil && g.clusters[l] == nil {
		g.clusters[l] = &cluster{id: fmt.Sprintf("%sl%d", g.id, l.Index), title: "loop", parent: g.clusterOf(l.Parent, near)}
		if near == nil {
			g.clusters[l].title = fmt.Sprintf("loop at line %d", l.Head.Line)
		}
	}
	return g.clusters[l]
}

func (g *flowGraph) addFlow(n *ir.Node, slot int) {
	next := n.Succ[slot]
	drawn := edge{from: g.drawnAs[n.ID], to: g.drawnAs[next.ID]}
	ends := [2]*node{drawn.from, drawn.to}
	if drawn.from.shape == omission && (drawn.from == drawn.to || g.between[ends] != nil) {
		return
	}
	if drawn.from.shape == condition {
		drawn.label = n.EdgeKind(slot).String()
	}
	if g.forest.Dominates(next, n) {
		drawn.role = back
		g.keepExitsBelow(g.forest.Loop(next), drawn.from)
	}
	g.between[ends] = g.addEdge(drawn)
}

// keepExitsBelow puts what follows a loop below its last node, as it stands in the source.
func (g *flowGraph) keepExitsBelow(l *loopnest.Loop, last *node) {
	for _, next := range l.Head.Succs() {
		if to := g.drawnAs[next.ID]; !l.Contains(next) && to.shape != omission && !g.forest.Dominates(next, l.Head) {
			g.addEdge(edge{from: last, to: to, role: spacer})
		}
	}
}

// shows reports whether n is drawn as itself.
func (g *flowGraph) shows(n *ir.Node) bool { return g.drawnAs[n.ID].shape != omission }

// idOf returns the ID of what n is drawn as.
func (g *flowGraph) idOf(n *ir.Node) string { return g.drawnAs[n.ID].id }

func (g *flowGraph) idsOf(nodes []*ir.Node) []string {
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = g.idOf(n)
	}
	return ids
}

// An arrow joins two nodes, but is no edge of their graph.
type arrow struct {
	from, to *ir.Node
	label    string
}

// addOverlay returns the edge that draws an arrow, adding it if need be.
func (g *flowGraph) addOverlay(a arrow) *edge {
	wanted := edge{from: g.drawnAs[a.from.ID], to: g.drawnAs[a.to.ID], label: a.label, role: overlay}
	for _, e := range g.edges {
		wanted.id = e.id
		if wanted == *e {
			return e
		}
	}
	return g.addEdge(wanted)
}

// along returns the IDs of the nodes and edges on a path.
func (g *flowGraph) along(nodes []*ir.Node) []string {
	var ids []string
	var previous *node
	for _, n := range nodes {
		drawn := g.drawnAs[n.ID]
		if e := g.between[[2]*node{previous, drawn}]; e != nil {
			ids = append(ids, e.id)
		}
		if drawn != previous {
			ids = append(ids, drawn.id)
		}
		previous = drawn
	}
	return ids
}
