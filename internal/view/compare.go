package view

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/diff"
)

// A change is two versions of a program, to be shown side by side.
type change struct {
	Label         string // in a page's list
	Caption       []string
	Before, After *ir.Program
	Names         [2]string // of the versions; "before" and "after" if empty
	Func          string    // the function to show first, if it matters

	remarks   map[*ir.Node]remark       // on nodes of either version
	findings  *Findings                 // in Before
	relations map[*ir.Func][]equiv.Link // by the function of Before
}

type remark struct {
	mark  mark
	notes []string
}

var differenceLegend = []key{{yes, "changed"}, {no, "where the runs part"}, {faint, "changed, but no run reached it"}}

// comparison pictures a change, with the statements that differ marked. A still shows its first changed function.
func comparison(title string, c change) *Picture {
	p := &Picture{title: title, legend: differenceLegend}
	p.addChange(c, maxScenes)
	return p
}

// A funcPair is a function in two versions.
type funcPair struct {
	funcs   [2]*ir.Func
	diff    *diff.Diff
	changed [2][]*ir.Node
}

// focus returns the places on one side where the versions differ, in source order.
func (p *funcPair) focus(side int) []*ir.Node {
	nodes := slices.Clone(p.changed[side])
	var above *ir.Node // on this side, the node above where the other side is being read
	for n := range p.funcs[1-side].All() {
		if twin := p.diff.Twin(n); twin != nil {
			above = twin
		} else if above != nil {
			nodes = append(nodes, above)
			above = nil
		}
	}
	slices.SortFunc(nodes, func(a, b *ir.Node) int { return p.funcs[side].Compare(a.ID, b.ID) })
	return nodes
}

// addChange adds a scene for each function that differs, up to a limit but at least one. It returns their graphs
// as they were before.
func (p *Picture) addChange(c change, limit int) (before []*flowGraph) {
	if c.Names[0] == "" {
		c.Names = [2]string{"before", "after"}
	}
	pairs := changedFuncs(c)
	for _, pair := range pairs[:min(len(pairs), max(limit, 1))] {
		s, name := p.addScene(c.Label), pair.funcs[0].Name
		s.Caption = slices.Clone(c.Caption)
		if len(pairs) > 1 {
			s.Label += ": " + name
			s.Caption = append(s.Caption, fmt.Sprintf("%s is one of %d functions that differ", name, len(pairs)))
		}
		old := p.addVersion(s, c, pair, 0)
		sides := [2]*flowGraph{old, p.addVersion(s, c, pair, 1)}
		if relation := c.relations[pair.funcs[0]]; len(relation) > 0 {
			p.join(s, sides, relation)
		}
		if c.findings != nil {
			here := c.findings.in(pair.funcs[0])
			here.mark(s, old)
			s.Caption = append(s.Caption, here.firstRefusal()...)
		}
		before = append(before, old)
	}
	if len(pairs) == 0 {
		p.addScene(c.Label).Caption = c.Caption
	}
	return before
}

// addVersion adds one side of a pair to a scene.
func (p *Picture) addVersion(s *scene, c change, pair funcPair, side int) *flowGraph {
	f := pair.funcs[side]
	var focus []*ir.Node
	for n := range f.All() {
		if c.remarks[n].mark == no {
			focus = append(focus, n)
		}
	}
	source := [...]*ir.Source{c.Before.Source, c.After.Source}[side]
	g := p.addFlowGraph(c.Names[side]+": "+f.Name, source, f, append(focus, pair.focus(side)...))
	s.Panels = append(s.Panels, g.id)
	for _, n := range g.shown {
		s.markChange(g, n, pair.diff, c.Names[1-side])
		if r, ok := c.remarks[n]; ok {
			s.Marks[g.idOf(n)], s.Notes[g.idOf(n)] = cmp.Or(r.mark, s.Marks[g.idOf(n)]), r.notes
		}
	}
	return g
}

// changedFuncs returns the functions that differ, c.Func first. If none does, it returns the first.
func changedFuncs(c change) []funcPair {
	after := map[string]*ir.Func{}
	for _, f := range c.After.Funcs {
		after[f.Name] = f
	}
	var pairs, same []funcPair
	for _, f := range c.Before.Funcs {
		g := after[f.Name]
		if g == nil {
			continue
		}
		d := diff.ByText(f, g, diff.All)
		pair := funcPair{[2]*ir.Func{f, g}, d, [2][]*ir.Node{d.Changed(f), d.Changed(g)}}
		switch {
		case f.Name == c.Func:
			pairs = slices.Insert(pairs, 0, pair)
		case len(pair.changed[0])+len(pair.changed[1]) > 0:
			pairs = append(pairs, pair)
		case same == nil:
			same = []funcPair{pair}
		}
	}
	if pairs == nil {
		return same
	}
	return pairs
}

func (s *scene) markChange(g *flowGraph, n *ir.Node, d *diff.Diff, other string) {
	id := g.idOf(n)
	if d.Twin(n) == nil {
		s.Marks[id], s.Why[id] = yes, reason{Lines: []string{fmt.Sprintf("No such statement stands here in %q.", other)}}
		return
	}
	s.Why[id] = reason{Lines: []string{fmt.Sprintf("The same statement is node %s of %q.", d.Twin(n).Name(), other)}}
	for slot, next := range n.Succs() {
		if d.Redirected(n, slot) {
			s.Marks[g.between[[2]*node{g.drawnAs[n.ID], g.drawnAs[next.ID]}].id] = yes
		}
	}
}
