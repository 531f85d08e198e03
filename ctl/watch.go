package ctl

// Each answer remembers what it read, so that a change invalidates only what it can affect
// (Acar, "Self-adjusting computation", 2005). What is read is a node with its edges, a topic, or another answer.

// A Topic names something other than one node that a predicate reads, in the model's own numbering from one.
type Topic int32

// NoTopic marks a [List] whose nodes must be watched one by one.
const NoTopic Topic = 0

// A Job is a client's series of questions. It goes stale, once, when a change may alter one of the answers.
type Job int32

// A cell is a job or a kept answer. Cell 0 is none.
type cell struct {
	watchers int32 // the first link of those that read it; stale once it has fired
	owner    int32 // the client's tag, or one of those below
	node     Node  // of a job; of a guard, its index
}

const stale = -1

// The owners of the cells that are not jobs.
const (
	answerOwner = -1 - iota
	guardOwner
)

// A link puts a cell on a list of watchers. Link 0 ends a list.
type link struct {
	cell Job
	next int32
}

type watchers struct {
	onStale func(owner int32, n Node) // nil while nothing is tracked
	current Job
	cells   ledger[cell]
	links   ledger[link]

	guards   ledger[guard]
	guarded  []any // the unused rest of a chunk for their bindings
	guardEnv *[MaxSlots]any

	byNode, byTopic, guardsByTopic []int32
	pastShape, futureShape, loops  int32
	anyNode                        int32 // those that looked at every node, and so must hear of new ones
	firing                         []int32
}

// Track makes the checker follow changes. It must precede all questions. onStale hears of each job that goes stale.
func (e *Engine) Track(onStale func(owner int32, n Node)) {
	c := e.checker
	c.onStale, c.byNode, c.guardEnv = onStale, make([]int32, c.model.Len()), new([MaxSlots]any)
	c.cells.add(cell{})
	c.links.add(link{})
}

// Begin starts a job that asks about n, if that is not negative. The owner, zero or more, is the client's.
func (w *watchers) Begin(owner int32, n Node) Job {
	if w.current = w.newCell(owner, n); n >= 0 {
		w.WatchNode(n)
	}
	return w.current
}

// End ends the job that was begun.
func (w *watchers) End() { w.current = 0 }

// IsStale reports whether a change may have altered an answer that the job was given.
func (w *watchers) IsStale(job Job) bool { return job != 0 && w.cell(job).watchers == stale }

func (w *watchers) newCell(owner int32, n Node) Job {
	if w.onStale == nil {
		return 0
	}
	return Job(w.cells.add(cell{owner: owner, node: n}))
}

func (w *watchers) cell(job Job) *cell { return w.cells.at(int32(job)) }

// WatchNode notes that the answer being computed reads the label or the edges of n.
func (w *watchers) WatchNode(n Node) {
	if w.current != 0 {
		w.watchItem(&w.byNode, int(n))
	}
}

// Watch notes that the answer being computed reads a topic.
func (w *watchers) Watch(t Topic) {
	if w.current != 0 {
		w.watchItem(&w.byTopic, int(t))
	}
}

func (w *watchers) watchItem(lists *[]int32, item int) {
	*lists = grown(*lists, item+1)
	w.subscribe(&(*lists)[item])
}

// recentLinks is how far back subscribe looks for a link that it would repeat. An older one is seldom the current
// cell's, and reading it would miss the cache.
const recentLinks = 1024

func (w *watchers) subscribe(list *int32) {
	if w.current == 0 || w.links.count-*list < recentLinks && w.links.at(*list).cell == w.current {
		return
	}
	*list = w.links.add(link{w.current, *list})
}

// fire makes the watchers on a list stale, and theirs in turn.
func (w *watchers) fire(list *int32) {
	w.firing, *list = append(w.firing, *list), 0
	for len(w.firing) > 0 {
		at := w.firing[len(w.firing)-1]
		for w.firing = w.firing[:len(w.firing)-1]; at != 0; {
			l := *w.links.at(at)
			at = l.next
			if c := w.cell(l.cell); c.watchers != stale {
				w.firing, c.watchers = append(w.firing, c.watchers), stale
				if c.owner >= 0 {
					w.onStale(c.owner, c.node)
				}
			}
		}
	}
}

// NodeChanged reports that the label of n, or an edge into or out of it, has changed.
func (w *watchers) NodeChanged(n Node) {
	if w.anyNode != 0 {
		w.fire(&w.anyNode)
	}
	w.fireItem(w.byNode, int(n))
}

// TopicChanged reports that a topic has changed. See also [Checker.TopicChangedAt].
func (w *watchers) TopicChanged(t Topic) {
	w.fireItem(w.byTopic, int(t))
	w.fireItem(w.guardsByTopic, int(t))
}

func (w *watchers) fireItem(lists []int32, item int) {
	if item < len(lists) && lists[item] != 0 {
		w.fire(&lists[item])
	}
}

// watchShape notes that the answer being computed rests on the paths that f follows.
func (w *watchers) watchShape(f *Formula) {
	if f.op == ES {
		w.subscribe(&w.pastShape)
	} else {
		w.subscribe(&w.futureShape)
	}
	if f.op == EG {
		w.subscribe(&w.loops)
	}
}

// Spliced reports new or moved nodes that leave the paths between all others as they were: they lie on edges, or replace
// a region that has one way in and one way out. If loops is set, cycles may have come or gone with them.
// Taking out a node that has one successor needs no report. The nodes at the seams must be touched as well.
func (c *Checker) Spliced(added []Node, loops bool) {
	if len(c.unreachable) > 0 {
		c.unreachable = nil
	}
	if c.reachable != nil {
		c.reachable = grown(c.reachable, c.model.Len())
		for _, n := range added {
			c.reachable[n] = false
		}
		for _, n := range added {
			arcs := c.push(n, past)
			if c.pop(arcs); len(arcs) > 0 && !c.reachable[n] {
				c.reach(n)
			}
		}
	}
	if loops {
		c.fire(&c.loops)
	}
	if c.skeleton != nil {
		c.skeleton.splice(c.model, added, loops)
	}
}

// Reshaped reports any other change to the edges; from holds the nodes whose outgoing edges changed.
// It returns false if it knows that the entry reaches none of them, so that no run can tell.
func (c *Checker) Reshaped(from []Node) bool {
	c.skeleton, c.unreachable = nil, nil
	c.fire(&c.futureShape)
	for _, n := range from {
		if c.reachable == nil || int(n) < len(c.reachable) && c.reachable[n] {
			c.reachable = nil
			c.fire(&c.pastShape)
			return true
		}
	}
	if c.reachable != nil {
		c.reachable = grown(c.reachable, c.model.Len())
	}
	return false
}
