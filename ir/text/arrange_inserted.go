package text

import "transcheck/ir"

// findEdgeChains finds the chains of inserted statements that lie on one edge of a built node, as after splitting that
// edge, but that the source order has elsewhere. They are printed where the edge is written.
func (a *arrangement) findEdgeChains() {
	for _, first := range a.fn.Nodes[a.fn.Layout.Built:] {
		from, slot := a.solePred(first)
		if from == nil || a.inserted(from) || a.liesOnEdge(first, from, slot) {
			continue
		}
		var chain []*ir.Node
		n := first
		for ; a.inserted(n) && n.Kind != ir.Cond && !a.fn.Nodes[n.Origin].Removed; n = n.Succ[0] {
			if pred, _ := a.solePred(n); pred == nil {
				break
			}
			chain = append(chain, n)
		}
		if !a.inserted(n) {
			a.edgeChains[2*from.ID+int32(slot)] = chain
			for _, n := range chain {
				a.isMoved[n.ID] = true
			}
		}
	}
}

func (a *arrangement) solePred(n *ir.Node) (from *ir.Node, slot int) {
	for pred, s := range a.fn.Preds(n) {
		if from != nil {
			return nil, 0
		}
		from, slot = pred, s
	}
	return from, slot
}

// liesOnEdge reports whether the source order already has n where an edge of a built node leads.
func (a *arrangement) liesOnEdge(n, from *ir.Node, slot int) bool {
	before := a.fn.Before(n)
	for before.Removed {
		before = a.fn.Before(before)
	}
	switch {
	case slot == 0:
		return before == from
	case from.Form == ir.While || from.Form == ir.ForTest:
		return before != from && before.Succ[0] == from
	}
	return false
}

func (a *arrangement) addEdgeChain(from *ir.Node, slot int32) {
	edge := 2*from.ID + slot
	for _, n := range a.edgeChains[edge] {
		a.add(n.ID)
	}
	delete(a.edgeChains, edge)
}

// addElseEdgeChains adds what lies on the else edges of some conditions, and returns the list emptied.
func (a *arrangement) addElseEdgeChains(conds []*ir.Node) []*ir.Node {
	for _, cond := range conds {
		a.addEdgeChain(cond, 1)
	}
	return conds[:0]
}

// source returns the built node whose comments suit an inserted one, or nil. Those of a `for` are its init's.
func (a *arrangement) source(n *ir.Node) *ir.Node {
	origin := a.fn.Nodes[n.Origin]
	switch {
	case n.Form == ir.ForStep || origin.Form == ir.ForStep || origin.Kind == ir.Entry || origin.Kind == ir.Exit:
		return nil
	case origin.Form == ir.ForTest && !a.inserted(origin):
		return a.fn.Nodes[origin.ID-1]
	}
	return origin
}

// findReplacements gives each removed node the first node made for it, if possible one of its own kind.
func (a *arrangement) findReplacements() {
	for n := range a.fn.All() {
		if !a.inserted(n) || a.isMoved[n.ID] {
			continue
		}
		if old := a.source(n); old != nil && old.Removed {
			alike := func(n *ir.Node) bool { return n.Kind == old.Kind && n.Form == old.Form }
			if replacement := a.replacements[old.ID]; replacement == nil || alike(n) && !alike(replacement) {
				a.replacements[old.ID] = n
			}
		}
	}
	for id := range a.replacements {
		first, end, trailing := a.marksOf(a.fn.Nodes[id])
		for i := first; i < end; i++ {
			a.isMoved[^int32(i)] = true
		}
		if trailing >= 0 {
			a.isMoved[^int32(trailing)] = true
		}
	}
}

// marksOf returns the range of the comments, blank lines and labels above a built node, and the index of the
// comment that ends its line, or -1.
func (a *arrangement) marksOf(n *ir.Node) (first, end, trailing int) {
	marks := a.fn.Layout.Marks
	start, end := marksBefore(a.fn, n.ID)
	for first = end; first > start && marks[first-1].Kind.IsPassive(); {
		first--
	}
	for first < end && marks[first].Kind == ir.MarkTrailing {
		first++
	}
	next := n.ID + 1
	if n.Form == ir.ForInit {
		next++
	}
	for i, stop := marksBefore(a.fn, next); i < stop && marks[i].Kind.EndsLine(); i++ {
		if marks[i].Kind == ir.MarkTrailing {
			return first, end, i
		}
	}
	return first, end, -1
}

// addInserted adds nodes with what they inherit: a replacement all the marks of its source, another copy the comments.
func (a *arrangement) addInserted(run []*ir.Node) {
	for _, n := range run {
		old := a.source(n)
		if old == nil || a.replacements[old.ID] != n && (n.Form != old.Form || !n.Equal(old.Stmt)) {
			a.add(n.ID)
			continue
		}
		first, end, trailing := a.marksOf(old)
		for i := first; i < end; i++ {
			if a.replacements[old.ID] == n || a.fn.Layout.Marks[i].Kind == ir.MarkComment {
				a.addMark(i)
			}
		}
		a.add(n.ID)
		if trailing >= 0 {
			a.addMark(trailing)
		}
	}
}
