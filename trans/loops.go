package trans

import (
	"cmp"

	"transcheck/ctl"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/loopnest"
)

// loopFacts is a loop forest, and how far rewrites have left it true. They are tracked by outermost loop, so that
// a rewrite in one nest costs nothing in the next.
type loopFacts struct {
	forest  *loopnest.Forest
	deps    *depend.Analysis // nil until needed
	ids     []ctl.Node       // of forest.Root.Nodes; nil until needed
	rewired bool             // some edge has changed
	size    int32            // the nodes that the forest knows

	// homes has the innermost loop, or nil, of each node that was since spliced into a straight line.
	homes  map[*ir.Node]*loopnest.Loop
	guests map[*loopnest.Loop][]ctl.Node // those nodes, under each loop that holds them
	moved  map[*ir.Node]bool             // nodes that the forest knows in another place
	wear   map[*loopnest.Loop]wear       // by outermost loop
}

// wear says how much the edges of a nest have changed.
type wear uint8

const (
	intact  wear = iota
	spliced      // the same loops, with more or fewer nodes
	rebuilt
)

func (m *model) newLoopFacts() *loopFacts {
	m.checker.Spend(4 * len(m.fn.Nodes))
	m.nests = &loopFacts{forest: loopnest.New(m.fn), size: int32(len(m.fn.Nodes))}
	return m.nests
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

// home returns the innermost loop of n, if the facts know it and its nest is no more worn than allowed.
func (f *loopFacts) home(n *ir.Node, allowed wear) (l *loopnest.Loop, known bool) {
	if f == nil {
		return nil, false
	}
	if f.isOld(n) {
		l, known = f.forest.Innermost(n), true
	} else {
		l, known = f.homes[n]
	}
	return l, known && (len(f.wear) == 0 || f.wear[outermost(l)] <= allowed)
}

// innermost returns the smallest loop that holds n, or nil. Of the loop, only its place in the forest is current.
func (m *model) innermost(n *ir.Node) *loopnest.Loop {
	m.checker.Watch(topicLoops)
	if l, known := m.nests.home(n, spliced); known {
		return l
	}
	return m.newLoopFacts().forest.Innermost(n)
}

// loopAt is innermost for the loop that h heads.
func (m *model) loopAt(h *ir.Node) *loopnest.Loop {
	if l := m.innermost(h); l != nil && l.Head == h {
		return l
	}
	return nil
}

// inside reports whether n lies in the loop that h heads.
func (m *model) inside(h, n *ir.Node) bool {
	m.innermost(n) // so that both answers below come from one forest
	l := m.loopAt(h)
	return l != nil && encloses(l, m.innermost(n))
}

func encloses(outer, inner *loopnest.Loop) bool { return inner != nil && outer.Contains(inner.Head) }

// exactLoops returns facts whose forest is wholly true of the nests that hold the nodes.
func (m *model) exactLoops(nodes ...*ir.Node) *loopFacts {
	m.checker.Watch(topicAnything)
	for _, n := range nodes {
		if _, known := m.nests.home(n, intact); !known {
			return m.newLoopFacts()
		}
	}
	return m.nests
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

func (f *loopFacts) wearOut(l *loopnest.Loop, by wear) {
	if l = outermost(l); l != nil {
		if f.wear == nil {
			f.wear = map[*loopnest.Loop]wear{}
		}
		f.wear[l] = max(f.wear[l], by)
	}
}

// noteLine records a line of new nodes on the edges from some nodes to one.
func (m *model) noteLine(from, line []*ir.Node, to *ir.Node) {
	f := m.nests
	f.displace(line...)
	home, known := f.home(to, spliced)
	if !known {
		m.checker.TopicChanged(topicLoops)
		return
	}
	if home != nil && home.Head == to {
		within := 0
		for _, n := range from {
			if l, _ := f.home(n, rebuilt); encloses(home, l) {
				within++
			}
		}
		switch within {
		case 0:
			f.wearOut(home, spliced) // the way in has changed
			home = home.Parent
		case len(from):
		default: // the line is the new head
			f.wearOut(home, rebuilt)
			m.checker.TopicChanged(topicLoops)
			return
		}
	}
	if home != nil && !m.checker.Reached(line[0].ID) {
		home = nil
	}
	if f.wearOut(home, spliced); f.homes == nil {
		f.homes, f.guests = map[*ir.Node]*loopnest.Loop{}, map[*loopnest.Loop][]ctl.Node{}
	}
	for _, n := range line {
		f.homes[n] = home
		for l := home; l != nil; l = l.Parent {
			f.guests[l] = append(f.guests[l], n.ID)
		}
	}
}

// noteRemoval records that a node with one successor has left the graph.
func (m *model) noteRemoval(n, to *ir.Node) {
	f := m.nests
	f.displace(n)
	home, known := f.home(n, spliced)
	if f == nil || cmp.Or(home, f.forest.Root).Irreducible { // the node may have been a cycle's second way in
		m.nests = nil
		m.checker.TopicChanged(topicLoops)
		return
	}
	if next, _ := f.home(to, rebuilt); next != nil && next.Head == to {
		f.wearOut(next, spliced)
	}
	if f.wearOut(home, spliced); !known || home != nil && home.Head == n {
		f.wearOut(home, rebuilt)
		m.checker.TopicChanged(topicLoops)
	}
}

// noteRegion records that the nodes of a region with one way in and one way out have been rearranged.
func (m *model) noteRegion(nodes []*ir.Node) {
	m.checker.TopicChanged(topicLoops)
	f := m.nests
	if f == nil {
		return
	}
	if f.displace(nodes...); f.moved == nil {
		f.moved = map[*ir.Node]bool{}
	}
	for _, n := range nodes {
		home, _ := f.home(n, rebuilt)
		f.wearOut(home, rebuilt)
		f.moved[n] = true
		delete(f.homes, n)
	}
}
