package trans

import (
	"cmp"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/loopnest"
)

// A loopCache keeps a function's loop forest and dependence analysis across rewrites. Making a forest takes a pass
// over the function, so the cache notes for each outermost loop how stale the rewrites have left it. It makes a new
// forest only for a question that the old one cannot answer, and a rewrite in one nest costs nothing in the next.
type loopCache struct {
	fn        *ir.Func
	checker   *ctl.Checker
	summaries func() *depend.Summaries
	isLive    func(*ir.Var, *ir.Node) bool
	facts     *loopFacts // nil until needed, and after the graph changes shape
}

// loopFacts is one forest, and the changes since it was made. A node is old if the forest has it in its right place.
type loopFacts struct {
	forest  *loopnest.Forest
	deps    *depend.Analysis // nil until needed
	ids     []ctl.Node       // of forest.Root.Nodes; nil until needed
	rewired bool             // some edge has changed
	size    int32            // the nodes that the forest knows

	placed map[*ir.Node]*loopnest.Loop   // the innermost loop, or nil, of each node since inserted on an edge
	added  map[*loopnest.Loop][]ctl.Node // those nodes, under each loop that holds them
	moved  map[*ir.Node]bool             // nodes that the forest has in another place
	stale  map[*loopnest.Loop]staleness  // by outermost loop
}

// A staleness says how much the edges of a nest have changed.
type staleness uint8

const (
	intact  staleness = iota
	spliced           // the same loops, with more or fewer nodes
	rebuilt           // other loops
)

func (c *loopCache) rebuild() *loopFacts {
	c.checker.Spend(4 * len(c.fn.Nodes))
	c.facts = &loopFacts{forest: loopnest.New(c.fn), size: int32(len(c.fn.Nodes))}
	return c.facts
}

// members returns the nodes that l had when the forest was made.
func (f *loopFacts) members(l *loopnest.Loop) []ctl.Node {
	if f.ids == nil {
		f.ids = idsOf(f.forest.Root.Nodes)
	}
	return f.ids[f.forest.Place(l.Head):][:len(l.Nodes)]
}

func outermost(l *loopnest.Loop) *loopnest.Loop {
	for l != nil && l.Parent != nil {
		l = l.Parent
	}
	return l
}

func (f *loopFacts) isOld(n *ir.Node) bool { return n.ID < f.size && !f.moved[n] }

// loopOf returns the innermost loop of n, if the facts know it and its nest is no more stale than allowed.
func (f *loopFacts) loopOf(n *ir.Node, allowed staleness) (l *loopnest.Loop, known bool) {
	if f == nil {
		return nil, false
	}
	if f.isOld(n) {
		l, known = f.forest.Innermost(n), true
	} else {
		l, known = f.placed[n]
	}
	return l, known && (len(f.stale) == 0 || f.stale[outermost(l)] <= allowed)
}

// innermost returns the smallest loop that holds n, or nil. Its Head and Parent are current, but not its Nodes.
func (c *loopCache) innermost(n *ir.Node) *loopnest.Loop {
	c.checker.Watch(topicLoops)
	if l, known := c.facts.loopOf(n, spliced); known {
		return l
	}
	return c.rebuild().forest.Innermost(n)
}

// loopAt is innermost for the loop that h heads.
func (c *loopCache) loopAt(h *ir.Node) *loopnest.Loop {
	if l := c.innermost(h); l != nil && l.Head == h {
		return l
	}
	return nil
}

// inside reports whether n lies in the loop that h heads.
func (c *loopCache) inside(h, n *ir.Node) bool {
	c.innermost(n) // so that both answers below come from one forest
	l := c.loopAt(h)
	return l != nil && encloses(l, c.innermost(n))
}

func encloses(outer, inner *loopnest.Loop) bool { return inner != nil && outer.Contains(inner.Head) }

// exact returns facts whose forest is wholly true of the nests that hold the nodes.
func (c *loopCache) exact(nodes ...*ir.Node) *loopFacts {
	c.checker.Watch(topicAnything)
	for _, n := range nodes {
		if _, known := c.facts.loopOf(n, intact); !known {
			return c.rebuild()
		}
	}
	return c.facts
}

// rewire notes that an edge is about to change.
func (f *loopFacts) rewire() {
	if f != nil {
		f.rewired = true
	}
}

func (f *loopFacts) changed(n *ir.Node) {
	if f != nil && f.deps != nil {
		f.deps.Changed(n)
	}
}

// displace records that nodes were added, removed or put elsewhere.
func (f *loopFacts) displace(nodes ...*ir.Node) {
	if f != nil && f.deps != nil {
		for _, n := range nodes {
			f.deps.Moved(n)
		}
	}
}

func (f *loopFacts) markStale(l *loopnest.Loop, by staleness) {
	l = outermost(l)
	if l != nil {
		remember(&f.stale, l, max(f.stale[l], by))
	}
}

// lineInserted records a sequence of new nodes on the edges from some nodes to one.
func (c *loopCache) lineInserted(from, line []*ir.Node, to *ir.Node) {
	f := c.facts
	f.displace(line...)
	loop, known := f.loopOf(to, spliced)
	if !known {
		c.checker.TopicChanged(topicLoops)
		return
	}
	if loop != nil && loop.Head == to {
		within := 0
		for _, n := range from {
			if l, _ := f.loopOf(n, rebuilt); encloses(loop, l) {
				within++
			}
		}
		switch within {
		case 0:
			f.markStale(loop, spliced) // the way in has changed
			loop = loop.Parent
		case len(from):
		default: // the line is the new head
			f.markStale(loop, rebuilt)
			c.checker.TopicChanged(topicLoops)
			return
		}
	}
	if loop != nil && !c.checker.Reached(line[0].ID) {
		loop = nil
	}
	f.markStale(loop, spliced)
	for _, n := range line {
		remember(&f.placed, n, loop)
		for l := loop; l != nil; l = l.Parent {
			remember(&f.added, l, append(f.added[l], n.ID))
		}
	}
}

// nodeRemoved records that a node with one successor has left the graph.
func (c *loopCache) nodeRemoved(n, to *ir.Node) {
	f := c.facts
	f.displace(n)
	loop, known := f.loopOf(n, spliced)
	if f == nil || cmp.Or(loop, f.forest.Root).Irreducible { // the node may have been a cycle's second way in
		c.facts = nil
		c.checker.TopicChanged(topicLoops)
		return
	}
	if next, _ := f.loopOf(to, rebuilt); next != nil && next.Head == to {
		f.markStale(next, spliced)
	}
	f.markStale(loop, spliced)
	if !known || loop != nil && loop.Head == n {
		f.markStale(loop, rebuilt)
		c.checker.TopicChanged(topicLoops)
	}
}

// regionRearranged records that the nodes of a region with one way in and one way out have been rearranged.
func (c *loopCache) regionRearranged(nodes []*ir.Node) {
	c.checker.TopicChanged(topicLoops)
	f := c.facts
	if f == nil {
		return
	}
	f.displace(nodes...)
	for _, n := range nodes {
		loop, _ := f.loopOf(n, rebuilt)
		f.markStale(loop, rebuilt)
		remember(&f.moved, n, true)
		delete(f.placed, n)
	}
}

// dependences returns an analysis that is true of the nests which hold the nodes.
func (c *loopCache) dependences(nodes ...*ir.Node) *depend.Analysis {
	if len(nodes) == 0 {
		c.rebuild()
	}
	f := c.exact(nodes...)
	if f.deps == nil && f.rewired { // an analysis can follow edits, but cannot start after them
		f = c.rebuild()
	}
	for _, n := range nodes {
		if l := f.forest.Loop(n); l != nil {
			c.checker.Spend(64 * len(l.Nodes))
		}
	}
	if f.deps == nil {
		f.deps = depend.New(c.fn, f.forest, c.summaries(), depend.Options{Live: c.isLive})
	}
	return f.deps
}

// maxNewNodes is how many new nodes oldBefore passes.
const maxNewNodes = 16

// oldBefore returns n if the forest knows it, or else such a node just before it that is the only way to it; or nil.
// The two have the same dominators among the old nodes.
func (c *loopCache) oldBefore(n *ir.Node) *ir.Node {
	for range maxNewNodes {
		if c.facts.isOld(n) {
			return n
		}
		c.checker.WatchNode(n.ID)
		edges := edgesInto(c.fn, n, nil)
		if len(edges) != 1 {
			break
		}
		n = edges[0].from
	}
	return nil
}
