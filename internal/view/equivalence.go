package view

import (
	"fmt"
	"path/filepath"
	"slices"

	"transcheck/equiv"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// Equivalence pictures two programs with the verdict on them. It joins the nodes that a proof relates, and notes
// where the runs on a counterexample part.
func Equivalence(before, after *ir.Program, result *equiv.Result) *Picture {
	c := change{
		Label: result.Verdict.String(), Caption: []string{result.Summary()}, Before: before, After: after,
		Names:   [2]string{before.Source.Name, after.Source.Name},
		remarks: map[*ir.Node]remark{}, relations: map[*ir.Func][]equiv.Link{},
	}
	if short := [2]string{filepath.Base(c.Names[0]), filepath.Base(c.Names[1])}; short[0] != short[1] {
		c.Names = short
	}
	if d := result.Difference; d != nil {
		c.Caption = result.Lines()
		c.noteDifference(d)
	} else {
		c.noteGrounds(result)
	}
	return comparison(fmt.Sprintf("equiv %s %s", before.Source.Name, after.Source.Name), c)
}

func (c *change) noteDifference(d *equiv.Difference) {
	c.Func = d.Input.Func.Name
	for side, run := range d.Runs {
		switch event := d.Next[side]; {
		case event != nil:
			c.remarks[event.Node] = remark{no, []string{fmt.Sprintf("event %d: %s", d.Agreed+1, event)}}
		case run.Status == interp.Fault:
			c.remarks[run.Node] = remark{no, []string{"faults: " + run.Cause}}
		case run.Status != interp.OK:
			c.remarks[run.Node] = remark{no, []string{"still running here"}}
		}
	}
}

func (c *change) noteGrounds(result *equiv.Result) {
	for _, f := range result.Funcs {
		if f.Verdict == equiv.Proved {
			c.relations[f.Funcs[equiv.Old]] = f.Relation
			continue
		}
		for _, n := range slices.Concat(f.Missed[:]...) {
			c.remarks[n] = remark{mark: faint}
		}
	}
}

// join makes the picture's last two panels one, with a line between each two related nodes and their facts in the
// second.
func (p *Picture) join(s *scene, sides [2]*flowGraph, relation []equiv.Link) {
	const mostFacts = 4
	both := &panel{id: sides[0].id}
	for _, g := range sides {
		both.enclose(g.panel)
	}
	p.panels, s.Panels = append(p.panels[:len(p.panels)-2], both), []string{both.id}
	for _, l := range relation {
		if !sides[0].shows(l.Nodes[0]) || !sides[1].shows(l.Nodes[1]) {
			continue
		}
		left, right := sides[0].drawnAs[l.Nodes[0].ID], sides[1].drawnAs[l.Nodes[1].ID]
		line := both.addEdge(edge{from: left, to: right, role: link, line: "dashed"})
		s.Marks[line.id] = yes
		for _, n := range []*node{left, right} {
			why := s.Why[n.id]
			s.Why[n.id] = reason{append(why.Lines, l.String()), append(why.Path, left.id, line.id, right.id)}
		}
		notes := slices.Concat(s.Notes[right.id], l.Facts)
		if len(notes) > mostFacts {
			notes = append(notes[:mostFacts-1], "…")
		}
		s.Notes[right.id] = notes
	}
	s.Caption = append(s.Caption, "dashed lines join the nodes that the proof relates; x' is x in the new program")
}

// enclose takes over another panel's contents, as a cluster without a frame.
func (p *panel) enclose(other *panel) {
	around := &cluster{id: other.id + "side", title: other.title, bare: true}
	for _, n := range other.nodes {
		outermost := &n.cluster
		for *outermost != nil && *outermost != around {
			outermost = &(*outermost).parent
		}
		*outermost = around
	}
	p.nodes, p.edges = append(p.nodes, other.nodes...), append(p.edges, other.edges...)
	p.listing = slices.Concat(p.listing, []sourceLine{{Text: "── " + other.title}}, other.listing)
}
