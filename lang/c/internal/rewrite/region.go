package rewrite

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/tree"
	"transcheck/loopnest"
)

// A stmtRange is the statements parent.Kids[from:to]. Only a block has runs of more than one.
type stmtRange struct {
	parent   *lower.Part
	from, to int
}

func (r stmtRange) parts() []*lower.Part { return r.parent.Kids[r.from:r.to] }

func (r stmtRange) first() *lower.Part { return r.parent.Kids[r.from] }

func (r stmtRange) last() *lower.Part { return r.parent.Kids[r.to-1] }

func (r stmtRange) span() tree.Span {
	return tree.Span{Start: r.first().Start, End: r.last().Span.End, Whole: r.first().Whole && r.last().Whole}
}

func (r stmtRange) walk(visit func(*lower.Part)) {
	for _, p := range r.parts() {
		p.Walk(visit)
	}
}

// holds reports whether p is one of the statements or lies in one.
func (r stmtRange) holds(p *lower.Part) bool {
	for p != nil && p.Parent != r.parent {
		p = p.Parent
	}
	return p != nil && r.from <= p.Index && p.Index < r.to
}

func (f *function) wholeBody() stmtRange {
	if len(f.old.Body.Kids) == 0 {
		f.refuse(f.old.Body.Start, "the rewrite adds statements to an empty function")
	}
	return stmtRange{f.old.Body, 0, len(f.old.Body.Kids)}
}

// rangeOf returns the run of one statement; the whole body for the entry's or the exit's, which is nil.
func (f *function) rangeOf(p *lower.Part) stmtRange {
	if p != nil && p.Kind == tree.Declarator {
		p = p.Parent
	}
	if p == nil || p.Parent == nil {
		return f.wholeBody()
	}
	return stmtRange{p.Parent, p.Index, p.Index + 1}
}

// cover returns the least run that holds both.
func (f *function) cover(a, b stmtRange) stmtRange {
	for {
		for inner := b; ; inner = f.rangeOf(inner.parent) {
			if inner.parent == a.parent && (a.parent.Kind == tree.Block || inner == a) {
				return stmtRange{a.parent, min(a.from, inner.from), max(a.to, inner.to)}
			}
			if inner.parent == f.old.Body {
				break
			}
		}
		a = f.rangeOf(a.parent)
	}
}

// A region is a run that is written anew. Control enters it in one place, and leaves as the old text could.
type region struct {
	stmtRange
	nodes    []*ir.Node     // in the new graph, in source order
	entry    *ir.Node       // where control goes from its start; outside it if it only jumps
	tests    map[int32]bool // the old conditions of which it still has a copy
	keepsOld bool           // its old text is the other branch of a guard
	exits    []exit         // the first is its end
}

// An exit is a way to leave a region.
type exit struct {
	to   *ir.Node
	jump *lower.Part // the old break, continue or goto; nil for the region's end
}

func (f *function) oldNodes(r stmtRange) []*ir.Node {
	return f.old.Graph.Nodes[r.first().First:r.last().End]
}

func (f *function) regionRanges() []stmtRange {
	runs := make([]stmtRange, len(f.regions))
	for i, r := range f.regions {
		runs[i] = r.stmtRange
	}
	return runs
}

func (f *function) findRegions() {
	var runs []stmtRange
	for _, n := range f.now.Nodes {
		if !f.differs(n) {
			continue
		}
		if loop := f.controlledLoop(f.origin(n)); loop != nil {
			runs = append(runs, f.wholeLoop(loop))
		} else if !f.patchable(n) {
			runs = append(runs, f.rangeOf(f.old.Sites[n.Origin].Part))
		}
	}
	f.growRegions(runs)
}

// controlledLoop returns the old loop whose iterations a change to a node may have changed, or nil: the node is a way out
// of it, or sets what its head tests.
func (f *function) controlledLoop(old *ir.Node) *loopnest.Loop {
	loop := f.forest().Innermost(old)
	if old.Kind == ir.Assign && f.forest().Loop(old.Succ[0]) != nil {
		loop = f.forest().Loop(old.Succ[0])
	}
	switch {
	case loop == nil:
		return nil
	case f.reliance == NotAtAll: // the changes keep each value, unless they have made a `for` of it
		if f.now.Nodes[loop.Head.ID].Form != ir.ForTest && !f.now.Nodes[loop.Head.ID].Removed ||
			loop.Head.Form == ir.ForTest {
			return nil
		}
	}
	leaves := slices.ContainsFunc(old.Succs(), func(to *ir.Node) bool { return !loop.Contains(to) })
	if v := effects.Def(old.Stmt); old.Kind == ir.Cond && leaves || v != nil && loop.Head.Src.Mentions(v) {
		return loop
	}
	return nil
}

// wholeLoop returns the run that holds a loop, with the statement that starts its index.
func (f *function) wholeLoop(loop *loopnest.Loop) stmtRange {
	r := f.rangeOf(f.old.Sites[loop.Head.ID].Part)
	for _, n := range loop.Nodes {
		r = f.cover(r, f.rangeOf(f.old.Sites[n.ID].Part))
	}
	for from := range f.old.Graph.Preds(loop.Head) {
		if v := effects.Def(from.Stmt); v != nil && loop.Head.Src.Mentions(v) {
			r = f.cover(r, f.rangeOf(f.old.Sites[from.ID].Part))
		}
	}
	return r
}

// patchable reports whether n's new statement can stand where its old one does.
func (f *function) patchable(n *ir.Node) bool {
	if f.inserted(n) || n.Removed {
		return false
	}
	site, old := f.old.Sites[n.ID], f.origin(n)
	switch {
	case site.Own == nil || !site.Own.Whole || n.Kind == ir.Skip:
		return false
	case slices.ContainsFunc(variables(n), func(v *ir.Var) bool { return !f.inScopeAt(v, site.Own.End-1) }):
		return false
	case site.Part.Kind == tree.Declarator:
		return n.Dst.Equal(old.Dst) && n.Dst != nil && n.Kind != ir.Declare && old.Kind != ir.Declare
	case old.Kind == ir.Cond || old.Kind == ir.Return:
		return n.Kind == old.Kind && n.Src != nil
	}
	return n.Kind == ir.Assign || n.Kind == ir.Call || n.Kind == ir.Write
}

// growRegions grows some runs until each can be a region, and all else in the text is right as it stands.
func (f *function) growRegions(runs []stmtRange) {
	for {
		f.partition(f.merged(runs))
		more := f.unwritableEdges()
		if len(more) == 0 {
			more = slices.Concat(f.outOfScope(), f.needsWholeGuard())
		}
		if len(more) == 0 {
			return
		}
		if runs = append(f.regionRanges(), more...); slices.Equal(f.merged(runs), f.regionRanges()) {
			f.refuse(more[0].first().Start, "the rewritten flow of control has no form in C")
		}
	}
}

// merged returns some runs in order, each closed, with those that overlap joined.
func (f *function) merged(runs []stmtRange) []stmtRange {
	runs = slices.Clone(runs)
	for i, r := range runs {
		runs[i] = f.closed(r)
	}
	slices.SortFunc(runs, func(a, b stmtRange) int {
		return cmp.Or(a.span().Start-b.span().Start, b.span().End-a.span().End)
	})
	var made []stmtRange
	for _, r := range runs {
		for len(made) > 0 && made[len(made)-1].span().End > r.span().Start {
			if last := made[len(made)-1]; last.holds(r.first()) && last.holds(r.last()) {
				r = last
			} else {
				r = f.closed(f.cover(last, r))
			}
			made = made[:len(made)-1]
		}
		made = append(made, r)
	}
	return made
}

// closed grows a run until no macro reaches over its ends and no jump leads into it.
func (f *function) closed(r stmtRange) stmtRange {
	for {
		grown := r
		r.walk(func(p *lower.Part) {
			from := p.Jumps
			if p.Kind == tree.Case {
				from = []*lower.Part{f.old.Target(p)}
			}
			for _, jump := range from {
				grown = f.cover(grown, f.rangeOf(jump))
			}
		})
		switch block := r.parent.Kind == tree.Block; {
		case grown != r:
			r = grown
		case r.span().Whole:
			return r
		case block && !r.first().Whole && r.from > 0 && r.parent.Kids[r.from-1].Span.End > r.first().Start:
			r.from--
		case block && !r.last().Whole && r.to < len(r.parent.Kids) && r.parent.Kids[r.to].Start < r.last().Span.End:
			r.to++
		case block && r.parent.Start < r.first().Start && r.last().Span.End < r.parent.Span.End:
			return r
		case r.parent == f.old.Body:
			f.refuse(r.first().Start, "a macro makes the body of %s", f.old.Tree.Name)
		default:
			r = f.rangeOf(r.parent)
		}
	}
}

// partition makes the regions, and gives each the nodes that come from its statements.
func (f *function) partition(runs []stmtRange) {
	f.regions, f.patches, f.owner = nil, nil, make([]*region, len(f.old.Graph.Nodes))
	for _, r := range runs {
		made := &region{stmtRange: r, tests: map[int32]bool{}}
		f.regions = append(f.regions, made)
		for _, old := range f.oldNodes(r) {
			f.owner[old.ID] = made
		}
	}
	for n := range f.now.All() {
		if r := f.ownerOf(n); r != nil {
			r.nodes, r.tests[n.Origin] = append(r.nodes, n), r.tests[n.Origin] || n.Kind == ir.Cond
		} else if f.differs(n) {
			f.patches = append(f.patches, n)
		}
	}
	for _, r := range f.regions {
		f.entryOf(r)
	}
	for _, r := range f.regions {
		r.exits = []exit{{to: f.successorFor(f.old.Leads(r.last(), true))}}
		r.walk(func(p *lower.Part) {
			if target := f.old.Target(p); target != nil && !r.holds(target) {
				r.exits = append(r.exits, exit{f.successorFor(f.old.Leads(p, false)), p})
			}
		})
	}
}

func (f *function) ownerOf(n *ir.Node) *region {
	if f.inserted(n) && f.old.Sites[n.Origin].Part == nil {
		return f.regions[0] // it was made for the entry or the exit, so that is the whole body
	}
	return f.owner[n.Origin]
}

// successorFor returns the node to which the text now leads where it led to an old one.
func (f *function) successorFor(old int32) *ir.Node {
	if r := f.owner[old]; r != nil {
		return f.entryOf(r)
	}
	return f.now.Nodes[old]
}

// entryOf decides where a region leads. misfits finds the edges that disagree.
func (f *function) entryOf(r *region) *ir.Node {
	if r.entry != nil {
		return r.entry
	}
	r.entry = f.now.Exit // for a cycle of empty regions
	old := f.old.Leads(r.first(), false)
	if r.stmtRange == f.wholeBody() {
		r.entry = f.now.Entry.Succ[0]
		return r.entry
	}
	if f.owner[old] != r {
		r.entry = f.successorFor(old)
		return r.entry
	}
	for from, slot := range f.old.Graph.Preds(f.old.Graph.Nodes[old]) {
		if to := f.now.Nodes[from.ID].Succ[slot]; f.owner[from.ID] == nil && f.reached[from.ID] && to != nil {
			r.entry = to
			return to
		}
	}
	for _, n := range r.nodes {
		for from := range f.now.Preds(n) {
			if f.ownerOf(from) != r && f.reached[from.ID] {
				r.entry = n
				return n
			}
		}
	}
	r.entry = f.successorFor(f.old.Leads(r.last(), true))
	return r.entry
}

// unwritableEdges returns runs that hold the edges which the text cannot yet show.
func (f *function) unwritableEdges() (more []stmtRange) {
	leave := func(r *region, to *ir.Node) {
		if f.ownerOf(to) != r && to != f.now.Exit &&
			!slices.ContainsFunc(r.exits, func(e exit) bool { return e.to == to }) {
			more = append(more, f.enclosing(r.stmtRange, f.old.Sites[to.Origin].Part))
		}
	}
	for _, r := range f.regions {
		leave(r, r.entry)
	}
	for n := range f.now.All() {
		for slot, to := range n.Succs() {
			if r := f.ownerOf(n); !f.reached[n.ID] {
				break
			} else if r != nil {
				leave(r, to)
			} else if to != f.successorFor(f.origin(n).Succ[slot].ID) {
				more = append(more, f.rangeOf(f.old.Sites[n.ID].Part))
			}
		}
	}
	return more
}

// enclosing returns a run larger than r that holds p, which may be nil.
func (f *function) enclosing(r stmtRange, p *lower.Part) stmtRange {
	if p != nil && !r.holds(p) {
		return f.cover(r, f.rangeOf(p))
	}
	if all := (stmtRange{r.parent, 0, len(r.parent.Kids)}); r.parent.Kind == tree.Block && all != r {
		return all
	}
	return f.rangeOf(r.parent)
}
