package ctl

// A Topic names something other than one node that a predicate reads, in the model's own numbering from one.
type Topic int32

// NoTopic marks a [List] whose nodes must be watched one by one.
const NoTopic Topic = 0

// A Job is a client's series of questions. It goes stale, once, when a change may alter one of the answers.
type Job int32

// A cellID is an index in tracker.cells. A job is one kind of cell.
type cellID = Job

const noCell cellID = 0

// A cell stands for a result that a change can invalidate: a job, a cached answer or a guard.
type cell struct {
	readers readerList // the cells that have read this one, or the constant stale once it is invalid
	owner   int32      // of a job, the client's tag; else ownedByAnswer or ownedByGuard
	subject int32      // of a job, its node; of a guard, its index in guardTable.all
}

const (
	ownedByAnswer = -1
	ownedByGuard  = -2
)

// A readerList is a linked list of cells: the index of its first link in tracker.links, or 0 if it is empty.
type readerList int32

// stale takes the place of the readers of a cell that has been invalidated.
const stale readerList = -1

type link struct {
	cell cellID
	next readerList
}

// A tracker keeps the graph of what each result has read (Acar, "Self-adjusting computation", 2005).
//
// Invariant: while a cell is not stale, nothing that it has read has changed, and no cell that it has read is stale.
// A stale cell stays so; a result that is computed again gets a new one.
type tracker struct {
	isTracking bool
	onStale    func(owner int32, n Node)
	current    cellID // the result being computed, to which reads are charged
	cells      pagedList[cell]
	links      pagedList[link]
	todo       []readerList // for invalidate

	readers struct {
		byNode, byTopic        []readerList
		guardsByTopic          []readerList // apart, because a change to the topic may spare them
		futurePaths, pastPaths readerList   // of which paths there are, from a node and from the entry
		reached                readerList   // of which nodes the entry reaches, beside the nodes in question
		cycles                 readerList
		allNodes               readerList // those that looked at every node, and so must hear of new ones
	}
}

func (t *tracker) startTracking(nodes int, onStale func(owner int32, n Node)) {
	t.isTracking, t.onStale = true, onStale
	t.readers.byNode = make([]readerList, nodes)
	t.cells.add(cell{}) // noCell
	t.links.add(link{}) // the empty list
}

// Begin starts a job that asks about n, if that is not negative. The owner, zero or more, is the client's own tag.
func (t *tracker) Begin(owner int32, n Node) Job {
	if owner < 0 {
		stop(misuse("the owner of a job must not be negative"))
	}
	t.current = t.newCell(owner, n)
	if n >= 0 {
		t.WatchNode(n)
	}
	return t.current
}

// End ends the job that was begun.
func (t *tracker) End() { t.current = noCell }

// IsStale reports whether a change may have altered an answer that the job was given.
func (t *tracker) IsStale(job Job) bool { return job != noCell && t.cell(job).readers == stale }

func (t *tracker) isValid(id cellID) bool { return id != noCell && !t.IsStale(id) }

func (t *tracker) cell(id cellID) *cell { return t.cells.at(int32(id)) }

func (t *tracker) link(list readerList) *link { return t.links.at(int32(list)) }

// newCell returns noCell if nothing is tracked.
func (t *tracker) newCell(owner, subject int32) cellID {
	if !t.isTracking {
		return noCell
	}
	return cellID(t.cells.add(cell{owner: owner, subject: subject}))
}

// enter makes a cell current, and first makes it if there is none. The caller is to restore outer.
func (t *tracker) enter(id *cellID) (outer cellID) {
	if *id == noCell {
		*id = t.newCell(ownedByAnswer, 0)
	}
	outer, t.current = t.current, *id
	return outer
}

// WatchNode notes that the answer being computed reads the label or the edges of n.
func (t *tracker) WatchNode(n Node) {
	if t.current != noCell {
		t.subscribeToItem(&t.readers.byNode, n)
	}
}

// watchFor watches a node at which f is to be asked. A temporal operator watches what it needs by itself.
func (t *tracker) watchFor(f *Formula, n Node) {
	if f.readsNode {
		t.WatchNode(n)
	}
}

// Watch notes that the answer being computed reads a topic.
func (t *tracker) Watch(topic Topic) {
	if t.current != noCell {
		t.subscribeToItem(&t.readers.byTopic, int32(topic))
	}
}

// watchList is Watch for the topic of a [List], but a guard that calls it is tested at a changed node before it goes stale.
func (t *tracker) watchList(topic Topic) {
	if t.current != noCell && t.cell(t.current).owner == ownedByGuard {
		t.subscribeToItem(&t.readers.guardsByTopic, int32(topic))
	} else {
		t.Watch(topic)
	}
}

// watchCell notes that the answer being computed rests on another.
func (t *tracker) watchCell(id cellID) {
	if id != noCell && id != t.current {
		t.subscribe(&t.cell(id).readers)
	}
}

// watchPaths notes that the answer being computed rests on all the paths that an operator follows.
func (t *tracker) watchPaths(f *Formula) {
	if f.direction == past {
		t.subscribe(&t.readers.pastPaths)
	} else {
		t.subscribe(&t.readers.futurePaths)
	}
	if f.op == EG {
		t.subscribe(&t.readers.cycles)
	}
}

func (t *tracker) subscribeToItem(lists *[]readerList, item int32) {
	*lists = grown(*lists, int(item)+1)
	t.subscribe(&(*lists)[item])
}

// recentLinks is how old the first link of a list may be for subscribe to look at it. An older one is seldom the
// current cell's, and reading it would miss the processor's cache.
const recentLinks = 1024

// subscribe puts the current cell on a list, unless it has just done so.
func (t *tracker) subscribe(list *readerList) {
	if t.current == noCell || t.links.count-int32(*list) < recentLinks && t.link(*list).cell == t.current {
		return
	}
	*list = readerList(t.links.add(link{t.current, *list}))
}

// invalidate empties a list and marks its cells as stale, and their readers in turn. It reports the jobs among them.
func (t *tracker) invalidate(list *readerList) {
	if *list == 0 {
		return
	}
	t.todo = append(t.todo, *list)
	*list = 0
	for len(t.todo) > 0 {
		for at := pop(&t.todo); at != 0; at = t.link(at).next {
			c := t.cell(t.link(at).cell)
			if c.readers == stale {
				continue
			}
			t.todo = append(t.todo, c.readers)
			c.readers = stale
			if c.owner >= 0 && t.onStale != nil {
				t.onStale(c.owner, c.subject)
			}
		}
	}
}

func (t *tracker) nodeChanged(n Node) {
	t.invalidate(&t.readers.allNodes)
	t.invalidateItem(t.readers.byNode, n)
}

func (t *tracker) invalidateItem(lists []readerList, item int32) {
	if int(item) < len(lists) {
		t.invalidate(&lists[item])
	}
}
