package text

import (
	"cmp"
	"slices"

	"transcheck/ir"
)

// An arrangement is a function's nodes and marks in the order in which they are printed. It puts inserted nodes
// on the right side of each brace and comment, and gives the comments of a removed node to what replaced it.
// Any order would print a correct program; this one needs few gotos.
type arrangement struct {
	fn    *ir.Func
	items []int32 // a node's ID, removed or not, or the complement of a mark's index
	facts []nodeFacts

	edgeChains   map[int32][]*ir.Node // the inserted nodes on an edge, by 2*ID+slot of that edge
	isMoved      map[int32]bool       // the items that are not printed in their own place
	replacements map[int32]*ir.Node   // by the ID of a removed node, the inserted one that takes over its comments
}

// nodeFacts are places, which are indices of items; zero is none, since the entry is first.
type nodeFacts struct {
	at             int32
	lastBack       int32 // the last node at or after this one that leads to it
	otherwise, end int32 // the marks of the block that a condition opens
	preds          int32 // not a place, but how many edges come in
}

func (a *arrangement) arrange(f *ir.Func) {
	*a = arrangement{fn: f, items: a.items[:0], facts: append(a.facts[:0], make([]nodeFacts, len(f.Nodes))...)}
	a.items = slices.Grow(a.items, len(f.Nodes)+len(f.Layout.Marks))
	if len(f.Nodes) > int(f.Layout.Built) {
		a.edgeChains = map[int32][]*ir.Node{}
		a.isMoved = map[int32]bool{}
		a.replacements = map[int32]*ir.Node{}
		a.findEdgeChains()
		a.findReplacements()
	}
	var run []*ir.Node
	_, next := marksBefore(a.fn, 0)
	a.add(f.Entry.ID)
	for n := f.After(f.Entry); n != nil; n = f.After(n) {
		if a.inserted(n) {
			if !n.Removed && !a.isMoved[n.ID] {
				run = append(run, n)
			}
			continue
		}
		first := next
		for next < len(f.Layout.Marks) && f.Layout.Marks[next].Before == n.ID {
			next++
		}
		if first < next || a.replacements != nil {
			a.fillGap(first, next, run, n)
		}
		a.add(n.ID)
		run = run[:0]
	}
	a.countEdges()
}

func (a *arrangement) inserted(n *ir.Node) bool { return n.ID >= a.fn.Layout.Built }

func (a *arrangement) add(id int32) {
	a.facts[id].at, a.items = int32(len(a.items)), append(a.items, id)
}

func (a *arrangement) addMark(i int) {
	if m := a.fn.Layout.Marks[i]; m.Kind == ir.MarkClose {
		a.facts[m.Ref].end = int32(len(a.items))
	} else if m.Kind.IsBrace() {
		a.facts[m.Ref].otherwise = int32(len(a.items))
	}
	a.items = append(a.items, ^int32(i))
}

func (a *arrangement) countEdges() {
	for at, id := range a.items {
		if id < 0 {
			continue
		}
		for _, to := range a.fn.Nodes[id].Succs() {
			facts := &a.facts[to.ID]
			facts.preds++
			if int(facts.at) <= at {
				facts.lastBack = int32(at)
			}
		}
	}
}

// marksBefore returns the range of the marks that stand before a built node.
func marksBefore(f *ir.Func, id int32) (first, end int) {
	byNode := func(m ir.Mark, id int32) int { return cmp.Compare(m.Before, id) }
	first, _ = slices.BinarySearchFunc(f.Layout.Marks, id, byNode)
	end, _ = slices.BinarySearchFunc(f.Layout.Marks, id+1, byNode)
	return first, end
}

// fillGap adds what lies between two built nodes: a range of marks, and a run of inserted nodes.
func (a *arrangement) fillGap(first, end int, run []*ir.Node, next *ir.Node) {
	marks, prev := a.fn.Layout.Marks, a.fn.Nodes[next.ID-1]
	for ; first < end && marks[first].Kind.EndsLine(); first++ {
		a.addOwnMark(first)
	}
	a.addEdgeChain(prev, 0)
	if prev.Form == ir.IfGoto {
		a.addEdgeChain(prev, 1)
	}
	var chain []*ir.Node // the conditions of an `else if` chain whose last brace is yet to come
	for i := first; i < end; i++ {
		if !marks[i].Kind.IsBrace() || a.fn.Nodes[marks[i].Ref].Kind != ir.Cond || a.fn.Nodes[marks[i].Ref].Removed {
			continue
		}
		cond := a.fn.Nodes[marks[i].Ref]
		inside := a.leadingInside(run, cond)
		a.addInserted(run[:inside])
		for run = run[inside:]; first <= i || first < end && marks[first].Kind == ir.MarkTrailing; first++ {
			a.addOwnMark(first)
		}
		chain = append(chain, cond)
		if marks[i].Kind != ir.MarkClose || !a.is(a.facts[cond.ID].at-1, ir.MarkElseIf) {
			chain = a.addElseEdgeChains(chain)
		}
	}
	a.addElseEdgeChains(chain)
	// Nodes that were inserted for the next node go below its comments, since those describe them too.
	if len(run) > 0 && run[0].Origin >= next.ID {
		for labels := a.firstLabel(first, end); first < labels; first++ {
			a.addOwnMark(first)
		}
	}
	a.addInserted(run)
	for ; first < end; first++ {
		a.addOwnMark(first)
	}
}

func (a *arrangement) addOwnMark(i int) {
	if !a.isMoved[^int32(i)] {
		a.addMark(i)
	}
}

// firstLabel returns where, in a range of marks, the labels of the next node begin.
func (a *arrangement) firstLabel(first, end int) int {
	label := end
	for i := end - 1; i >= first && a.fn.Layout.Marks[i].Kind.IsPassive(); i-- {
		if a.fn.Layout.Marks[i].Kind == ir.MarkLabel {
			label = i
		}
	}
	return label
}

// leadingInside returns how many of the first nodes of run belong to the block of cond that is about to close:
// those up to one that an edge reaches from above the block.
func (a *arrangement) leadingInside(run []*ir.Node, cond *ir.Node) int {
	facts := a.facts[cond.ID]
	if cond.Form == ir.ForTest {
		return 0
	}
	start, opening := facts.at+1, 0
	if facts.otherwise != 0 {
		start, opening = facts.otherwise, 1
	}
	for i, n := range run {
		for from, slot := range a.fn.Preds(n) {
			at := a.facts[from.ID].at
			if (at != 0 || from == a.fn.Entry) && at < start && (from != cond || slot != opening) {
				return i
			}
		}
	}
	return len(run)
}

// node returns the live node at a place, or nil.
func (a *arrangement) node(at int32) *ir.Node {
	if id := a.items[at]; id >= 0 && !a.fn.Nodes[id].Removed {
		return a.fn.Nodes[id]
	}
	return nil
}

// is reports whether a mark of that kind is at a place.
func (a *arrangement) is(at int32, kind ir.MarkKind) bool {
	return a.items[at] < 0 && a.fn.Layout.Marks[^a.items[at]].Kind == kind
}

// nextNode returns the first live node in a range, or nil.
func (a *arrangement) nextNode(from, limit int32) *ir.Node {
	for at := from; at < limit; at++ {
		if n := a.node(at); n != nil {
			return n
		}
	}
	return nil
}

// within reports whether n lies in a range.
func (a *arrangement) within(n *ir.Node, from, limit int32) bool {
	return from <= a.facts[n.ID].at && a.facts[n.ID].at < limit
}

// start returns the place of n, or of the first of the comments, blank lines and labels above it.
func (a *arrangement) start(n *ir.Node) int32 {
	at := a.facts[n.ID].at
	for a.items[at-1] < 0 && a.fn.Layout.Marks[^a.items[at-1]].Kind.IsPassive() {
		at--
	}
	for a.is(at, ir.MarkTrailing) {
		at++
	}
	return at
}

// extent returns the end of a block that has no closing mark. The block holds every item up to the place reach, the
// whole of each loop or block that starts among those, and then the inserted nodes that follow, up to stop.
func (a *arrangement) extent(from, limit, reach int32, stop *ir.Node) int32 {
	end := from
	for at := from; at < limit; at++ {
		n := a.node(at)
		switch {
		case n != nil && at > reach && (n == stop || !a.inserted(n)):
			return end
		case n != nil:
			reach, end = max(reach, a.facts[n.ID].lastBack, a.facts[n.ID].end), at+1
		case at <= reach || at == end && a.items[at] < 0 && a.fn.Layout.Marks[^a.items[at]].Kind.EndsLine():
			end = at + 1
		case a.items[at] >= 0 || !a.fn.Layout.Marks[^a.items[at]].Kind.IsPassive():
			return end
		}
	}
	return end
}
