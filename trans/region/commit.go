package region

import (
	"iter"
	"slices"

	"transcheck/ir"
)

// Old returns the nodes that the plan replaces.
func (p *Plan) Old() []*ir.Node { return p.old }

// Tests returns the tests of the loops that the pattern names.
func (p *Plan) Tests() []*ir.Node { return p.tests }

// KeepsShape reports whether the plan changes statements alone, and no node or edge.
func (p *Plan) KeepsShape() bool {
	if len(p.drafts) != len(p.old) || p.old[0] != p.entry {
		return false
	}
	for i, d := range p.drafts {
		if !d.reuse || d.origin != p.old[i] || p.succ(p.old, d) != p.old[i].Succ {
			return false
		}
	}
	return true
}

// KeepsPaths reports whether the old and the new statements both have one way out, so that the paths between all
// other nodes stay as they are.
func (p *Plan) KeepsPaths() bool {
	return p.exits[1] == nil && !slices.ContainsFunc(p.drafts, func(d draft) bool { return d.Kind == ir.Return })
}

// Changes reports whether the plan does anything.
func (p *Plan) Changes() bool {
	differs := func(d draft) bool { return !d.Equal(d.origin.Stmt) }
	return !p.KeepsShape() || slices.ContainsFunc(p.drafts, differs)
}

// Made returns the statements that are not plain copies.
func (p *Plan) Made() iter.Seq[ir.Stmt] {
	return func(yield func(ir.Stmt) bool) {
		for _, d := range p.drafts {
			if d.Stmt != d.origin.Stmt && !yield(d.Stmt) {
				return
			}
		}
	}
}

// Restate carries out a plan that keeps the shape, by calling set for each statement that changes.
func (p *Plan) Restate(set func(*ir.Node, ir.Stmt)) {
	for _, d := range p.drafts {
		d.origin.Form = d.form
		if !d.Equal(d.origin.Stmt) {
			set(d.origin, d.Stmt)
		}
	}
}

// Commit puts the plan in its region's place, which must not have changed since it was matched, and returns the
// nodes that are then there.
func (p *Plan) Commit() []*ir.Node {
	place := positions(p.old)
	nodes, kept := p.nodes(place)
	for from, slot := range p.fn.Preds(p.entry) {
		if _, inside := place[from]; !inside && nodes[0] != p.entry {
			p.fn.SetSucc(from, slot, nodes[0])
		}
	}
	for i, d := range p.drafts {
		for slot, to := range p.succ(nodes, d) {
			p.fn.SetSucc(nodes[i], slot, to)
		}
	}
	for at, n := range p.old {
		if !kept[at] {
			p.fn.Remove(n, p.exits[0]) // only unreachable code still leads here
		}
	}
	return nodes
}

// nodes gives each draft a node: its origin, if it may reuse that and the source order stays, or else a new one.
// kept says which of the old nodes were reused.
func (p *Plan) nodes(place map[*ir.Node]int) (nodes []*ir.Node, kept []bool) {
	nodes, kept = make([]*ir.Node, len(p.drafts)), make([]bool, len(p.old))
	previous := p.fn.Before(p.entry)
	lastKept := -1
	first := slices.IndexFunc(p.drafts, func(d draft) bool { return d.reuse && d.origin == p.entry })
	for i, d := range p.drafts {
		if at, inside := place[d.origin]; d.reuse && inside && at > lastKept && i >= first {
			nodes[i] = d.origin
			kept[at] = true
			lastKept = at
		} else {
			nodes[i] = p.fn.Insert(d.Stmt, d.origin, previous)
		}
		previous = nodes[i]
		previous.Stmt, previous.Form = d.Stmt, d.form
	}
	return nodes, kept
}

// succ returns where a draft leads, when the drafts have those nodes.
func (p *Plan) succ(nodes []*ir.Node, from draft) (succ [2]*ir.Node) {
	for slot, to := range from.succ {
		switch {
		case slot == 1 && from.Kind != ir.Cond:
		case to == toFuncExit:
			succ[slot] = p.fn.Exit
		case to < 0:
			succ[slot] = exitNode(p.exits, to)
		default:
			succ[slot] = nodes[to]
		}
	}
	return succ
}
