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

// This file chooses the regions. It starts from the statement around each difference that is no patch, and grows and
// merges these ranges until nothing more is needed. Then:
//
// No macro call reaches over a region's ends, and no jump leads into it. Each new edge that leaves a region leads
// where its old text could go, or to the exit. Each edge outside the regions is one that the unchanged text already
// has.

// A stmtRange is the statements parent.Kids[from:to]. Only in a block can it hold more than one.
type stmtRange struct {
	parent   *lower.Part
	from, to int
}

func (r stmtRange) first() *lower.Part { return r.parent.Kids[r.from] }

func (r stmtRange) last() *lower.Part { return r.parent.Kids[r.to-1] }

func (r stmtRange) span() tree.Span {
	return tree.Span{Start: r.first().Start, End: r.last().Span.End, Whole: r.first().Whole && r.last().Whole}
}

// all returns the statements and those within them, in source order.
func (r stmtRange) all() []*lower.Part { return lower.Flatten(r.parent.Kids[r.from:r.to]...) }

// holds reports whether p is one of the statements or lies in one.
func (r stmtRange) holds(p *lower.Part) bool {
	for p != nil && p.Parent != r.parent {
		p = p.Parent
	}
	return p != nil && r.from <= p.Index && p.Index < r.to
}

// mayLoop reports whether the statements hold a loop or a goto.
func (r stmtRange) mayLoop() bool {
	return slices.ContainsFunc(r.all(), func(p *lower.Part) bool { return p.IsLoop() || p.Kind == tree.Goto })
}

func (f *function) wholeBody() stmtRange {
	if len(f.old.Body.Kids) == 0 {
		f.refuse(f.old.Body.Start, "the rewrite adds statements to an empty function")
	}
	return stmtRange{f.old.Body, 0, len(f.old.Body.Kids)}
}

// rangeOf returns the range of one statement. The entry and the exit have a nil p, and get the whole body.
func (f *function) rangeOf(p *lower.Part) stmtRange {
	if p != nil && p.Kind == tree.Declarator {
		p = p.Parent
	}
	if p == nil || p.Parent == nil {
		return f.wholeBody()
	}
	return stmtRange{p.Parent, p.Index, p.Index + 1}
}

// cover returns the least range that holds both a and b.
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

// A region is a range of statements that is written anew.
type region struct {
	stmtRange
	oldNodes []*ir.Node
	nodes    []*ir.Node       // the new nodes whose origins are in oldNodes, in source order
	entry    *ir.Node         // where control goes from its start; outside it if it only jumps
	exits    []exit           // the first is its end
	tests    map[int32]bool   // the IDs of the old conditions of which it still has a copy
	parts    []*lower.Part    // made on first use
	barriers []barrier        // made on first use
	widened  map[*ir.Var]bool // the old variables that its new text declares anew
	keepsOld bool             // its old text is the other branch of a guard
}

// all returns the statements and those within them, in source order. The caller must not change the list.
func (r *region) all() []*lower.Part {
	if r.parts == nil {
		r.parts = r.stmtRange.all()
	}
	return r.parts
}

// newRegion gives the whole body the implicit nodes that start and end it too.
func (f *function) newRegion(r stmtRange) *region {
	first, end := r.first().First, r.last().End
	if r == f.wholeBody() {
		first, end = 1, f.old.Graph.Exit.ID
	}
	return &region{stmtRange: r, tests: map[int32]bool{}, oldNodes: f.old.Graph.Nodes[first:end]}
}

// hasOld reports whether an old node is one of the region's.
func (r *region) hasOld(old *ir.Node) bool {
	return len(r.oldNodes) > 0 && r.oldNodes[0].ID <= old.ID && old.ID <= r.oldNodes[len(r.oldNodes)-1].ID
}

// An exit is a way to leave a region.
type exit struct {
	to   *ir.Node
	jump *lower.Part // the old break, continue or goto; nil for the region's end
}

func (f *function) regionRanges() []stmtRange {
	ranges := make([]stmtRange, len(f.regions))
	for i, r := range f.regions {
		ranges[i] = r.stmtRange
	}
	return ranges
}

func (f *function) findRegions() {
	var ranges []stmtRange
	for _, n := range f.now.Nodes {
		if !f.differs(n) {
			continue
		}
		if loop := cmp.Or(f.reindexedNest(n), f.controlledLoop(f.origin(n))); loop != nil {
			ranges = append(ranges, f.wholeLoop(loop))
		} else if !f.inPrelude[n] && !f.patchable(n) {
			ranges = append(ranges, f.rangeOf(f.old.Sites[n.Origin].Part))
		}
	}
	f.growRegions(ranges)
}

// reindexedNest returns the outermost old loop around a node whose subscripts a rule that takes arrays to be apart
// has changed in place, or nil. `body[i -> n - i]` reorders the accesses without touching the loop's header.
func (f *function) reindexedNest(n *ir.Node) *loopnest.Loop {
	if !f.assumes.Has(ir.ArraysApart) || n.Removed || !f.patchable(n) {
		return nil
	}
	old, now := f.memoryAccesses([]*ir.Node{f.origin(n)}), f.memoryAccesses([]*ir.Node{n})
	if slices.EqualFunc(old, now, func(a, b access) bool { return a.Ref.Equal(b.Ref) }) {
		return nil
	}
	loop := f.oldLoops.Innermost(f.origin(n))
	for loop != nil && loop.Parent != nil {
		loop = loop.Parent
	}
	return loop
}

// controlledLoop returns the old loop whose iterations may change if an old node does, or nil: the node is an exit of
// the loop, or assigns a variable that its head tests. Such a loop is written anew as a whole.
func (f *function) controlledLoop(old *ir.Node) *loopnest.Loop {
	loop := f.oldLoops.Innermost(old)
	if old.Kind == ir.Assign && f.oldLoops.Loop(old.Succ[0]) != nil {
		loop = f.oldLoops.Loop(old.Succ[0])
	}
	switch {
	case loop == nil:
		return nil
	case !f.assumes.Has(ir.ArraysApart): // the changes keep each value, so only a loop that became a `for` is written anew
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

// wholeLoop returns the range that holds a loop and the statement that initialises its index.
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

// growRegions grows ranges until each can be a region, and the text outside them is right as it stands.
func (f *function) growRegions(ranges []stmtRange) {
	for {
		f.partition(f.merged(ranges))
		more := f.unwritableEdges()
		if len(more) == 0 {
			more = slices.Concat(f.outOfScope(), f.needsWholeGuard())
		}
		if len(more) == 0 {
			return
		}
		ranges = append(f.regionRanges(), more...)
		if slices.Equal(f.merged(ranges), f.regionRanges()) {
			f.refuse(more[0].first().Start, "the rewritten flow of control has no form in C")
		}
	}
}

// merged closes each range, joins those that overlap, and returns them in source order.
func (f *function) merged(ranges []stmtRange) []stmtRange {
	ranges = slices.Clone(ranges)
	for i, r := range ranges {
		ranges[i] = f.closed(r)
	}
	slices.SortFunc(ranges, func(a, b stmtRange) int {
		return cmp.Or(a.span().Start-b.span().Start, b.span().End-a.span().End)
	})
	var made []stmtRange
	for _, r := range ranges {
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

// closed grows a range until no macro call reaches over its ends and no jump leads into it.
func (f *function) closed(r stmtRange) stmtRange {
	for {
		grown := r
		for _, p := range r.all() {
			from := p.Jumps
			if p.Kind == tree.Case {
				from = []*lower.Part{f.old.Target(p)}
			}
			for _, jump := range from {
				grown = f.cover(grown, f.rangeOf(jump))
			}
		}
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
func (f *function) partition(ranges []stmtRange) {
	f.regions, f.patches = nil, nil
	f.owner = make([]*region, len(f.old.Graph.Nodes))
	for _, r := range ranges {
		made := f.newRegion(r)
		f.regions = append(f.regions, made)
		for _, old := range made.oldNodes {
			f.owner[old.ID] = made
		}
	}
	for n := range f.now.All() {
		if r := f.ownerOf(n); r != nil {
			r.nodes = append(r.nodes, n)
			r.tests[n.Origin] = r.tests[n.Origin] || n.Kind == ir.Cond
		} else if f.differs(n) {
			f.patches = append(f.patches, n)
		}
	}
	for _, r := range f.regions {
		f.entryOf(r)
	}
	for _, r := range f.regions {
		r.exits = []exit{{to: f.now.Exit}}
		if r.stmtRange != f.wholeBody() {
			r.exits[0].to = f.successorFor(f.old.Leads(r.last(), true))
		}
		for _, p := range r.all() {
			if target := f.old.Target(p); target != nil && !r.holds(target) {
				r.exits = append(r.exits, exit{f.successorFor(f.jumpsTo(p)), p})
			}
		}
	}
}

// jumpsTo returns the ID of the old node to which a goto, break or continue leads, after the scopes that it ends.
func (f *function) jumpsTo(jump *lower.Part) int32 {
	if jump.Kind != tree.Case && jump.First < jump.End {
		return f.old.Graph.Nodes[jump.End-1].Succ[0].ID
	}
	return f.old.Leads(jump, false)
}

// ownerOf returns the region of a new node, or nil.
func (f *function) ownerOf(n *ir.Node) *region {
	if f.inserted(n) && f.old.Sites[n.Origin].Part == nil {
		return f.regions[0] // it was made for the entry or the exit, so that is the whole body
	}
	return f.owner[n.Origin]
}

// successorFor returns the new node to which unchanged text leads, where it led to the old node with an ID.
func (f *function) successorFor(old int32) *ir.Node {
	if r := f.owner[old]; r != nil {
		return f.entryOf(r)
	}
	if prelude := f.preludes[f.now.Nodes[old]]; prelude != nil {
		return prelude[0]
	}
	return f.now.Nodes[old]
}

// entryOf returns the node at which control enters a region. It takes the first evidence that it finds;
// unwritableEdges then finds any edge that disagrees.
func (f *function) entryOf(r *region) *ir.Node {
	if r.entry != nil {
		return r.entry
	}
	r.entry = f.now.Exit // for a cycle of empty regions
	r.entry = f.findEntry(r)
	return r.entry
}

func (f *function) findEntry(r *region) *ir.Node {
	old := f.old.Leads(r.first(), false)
	if r.stmtRange == f.wholeBody() {
		return f.now.Entry.Succ[0]
	}
	if f.owner[old] != r {
		return f.successorFor(old)
	}
	for from, slot := range f.old.Graph.Preds(f.old.Graph.Nodes[old]) {
		if to := f.now.Nodes[from.ID].Succ[slot]; f.owner[from.ID] == nil && f.reached[from.ID] && to != nil {
			return to
		}
	}
	for _, n := range r.nodes {
		for from := range f.now.Preds(n) {
			if f.ownerOf(from) != r && f.reached[from.ID] {
				return n
			}
		}
	}
	return f.successorFor(f.old.Leads(r.last(), true))
}

// unwritableEdges returns ranges that hold the new edges for which the present regions have no text.
func (f *function) unwritableEdges() (more []stmtRange) {
	checkEdge := func(r *region, to *ir.Node) {
		if f.ownerOf(to) != r && to != f.now.Exit &&
			!slices.ContainsFunc(r.exits, func(e exit) bool { return e.to == to }) {
			more = append(more, f.enclosing(r.stmtRange, f.old.Sites[to.Origin].Part))
		}
	}
	for _, r := range f.regions {
		checkEdge(r, r.entry)
	}
	for n := range f.now.All() {
		if !f.reached[n.ID] {
			continue
		}
		for slot, to := range n.Succs() {
			if r := f.ownerOf(n); r != nil {
				checkEdge(r, to)
			} else if !f.inPrelude[n] && to != f.successorFor(f.origin(n).Succ[slot].ID) {
				more = append(more, f.rangeOf(f.old.Sites[n.ID].Part))
			}
		}
	}
	return more
}

// enclosing returns a range that is larger than r and holds p, which may be nil.
func (f *function) enclosing(r stmtRange, p *lower.Part) stmtRange {
	if p != nil && !r.holds(p) {
		return f.cover(r, f.rangeOf(p))
	}
	if all := (stmtRange{r.parent, 0, len(r.parent.Kids)}); r.parent.Kind == tree.Block && all != r {
		return all
	}
	return f.rangeOf(r.parent)
}
