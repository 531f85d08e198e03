package ctl

// A verdict is what is known of a formula at a node.
type verdict uint8

const (
	unknown verdict = iota
	no
	yes
	pending // a depth-first walk has entered the node and not yet settled it
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// An entry packs a verdict, in its low two bits, with a number. For yes and no that is the cell that the verdict
// rests on, or noCell if it rests on its instance's. For pending it is the node's index in deepWalk.waiting.
type entry uint32

func (v verdict) with(number cellID) entry { return entry(number)<<2 | entry(v) }
func (e entry) verdict() verdict           { return verdict(e & 3) }
func (e entry) cell() cellID               { return cellID(e >> 2) }
func (e entry) index() int                 { return int(e >> 2) }

// An instance is what has been worked out under one binding for the formulas of one shape, that is, those that differ
// only in the names of their metavariables.
type instance struct {
	next *instance // in the chain of those with the same first key
	rest int32     // the other keys, as one number

	cell cellID // the instance is emptied once this is stale
	// The guards on which the true and the false answers of a sparse solution rest, in place of cell; or noCell.
	successes, failures cellID

	begun        bool  // it has had a round (see untilSolver), or for proposals has been given its credit
	failuresOnly bool  // only the false answers of the solution are still valid, until their guard goes stale
	wasStale     bool  // a change has emptied it before, and may well do so again
	isDeep       bool  // its walks go depth first, and record what they find
	pathTries    uint8 // the questions that were tried against a shortest path
	credit       int32 // the steps that walks may take before the next round
	quota        int32 // the steps that each method had in the last round

	tree     *flowTree // on which the sparse solution was found; nil if there is none
	solution []segment
	more     *details // nil until needed
}

// details are the parts of an instance that most do without.
type details struct {
	memo
	isComplete bool  // memo has every node at which the formula holds
	rows       *Rows // of an instance for proposals
}

func (in *instance) details() *details {
	if in.more == nil {
		in.more = &details{}
	}
	return in.more
}

func (in *instance) memo() *memo { return &in.details().memo }

// A memo maps nodes to entries: in a map while they are few, and then in an array.
type memo struct {
	few  map[Node]entry
	many []entry
}

func (m *memo) get(n Node) entry {
	if int(n) < len(m.many) {
		return m.many[n]
	}
	return m.few[n]
}

// set needs the number of nodes in the graph, to tell few from many.
func (m *memo) set(n Node, e entry, nodes int) {
	if m.many == nil && len(m.few) >= nodes/32 {
		m.many = make([]entry, nodes)
		for n, e := range m.few {
			m.many[n] = e
		}
		m.few = nil
	}
	switch {
	case m.many != nil:
		m.many = grown(m.many, int(n)+1)
		m.many[n] = e
	case m.few == nil:
		m.few = map[Node]entry{n: e}
	default:
		m.few[n] = e
	}
}

// A purpose tells apart the instances of one shape.
type purpose int32

const (
	answers    purpose = iota
	proposals          // of a goal, at any node
	placements         // the proposals of an At whose node is open
	purposes           // how many there are
)

// maxChain is how many instances share a first key before the rest go to a map.
const maxChain = 8

// A cache finds the instance of a formula by the keys of its metavariables' values. The first key indexes an array,
// which is faster than a map because questions about neighbouring nodes have neighbouring keys.
type cache struct {
	model Model
	track *tracker
	tune  *tuning

	tableOf  []int32       // by shape and purpose: an index in tables, plus one. Most shapes have none
	tables   [][]*instance // then by first key: a chain
	overflow map[[3]int32]*instance
	pairs    map[[2]int32]int32
	slab     []instance // instances are allocated in batches
	made     int
}

// instance returns the instance of f under env, emptied if a change has made it stale. Slots may be open.
func (c *cache) instance(f *Formula, why purpose, env Env) *instance {
	var first, rest int32
	for i, v := range f.free {
		switch key := c.keyOf(env[v.Slot]); i {
		case 0:
			first = key
		case 1:
			rest = key
		default:
			rest = c.pair(rest, key)
		}
	}
	in := c.find(f.shape*int32(purposes)+int32(why), first, rest)
	if c.track.IsStale(in.cell) {
		c.reset(in, why == answers && f.op.class() == alongPath)
	}
	return in
}

// keyOf returns 0 for an open slot, and otherwise the model's key plus one.
func (c *cache) keyOf(value any) int32 {
	if value == nil {
		return 0
	}
	return c.model.Key(value) + 1
}

// pair returns a number that stands for two keys.
func (c *cache) pair(a, b int32) int32 { return intern(&c.pairs, [2]int32{a, b}) }

// reset empties a stale instance, but for the results that rest on cells of their own.
func (c *cache) reset(in *instance, isUntil bool) {
	old := *in
	*in = instance{
		next: old.next, rest: old.rest, successes: old.successes, failures: old.failures,
		begun: isUntil, wasStale: true, solution: old.solution[:0],
	}
	if c.track.isValid(old.failures) {
		in.failuresOnly = true
		in.tree, in.solution = old.tree, old.solution
	}
	// An until that was costly to solve for all nodes is likely to go stale again. From now on it prefers
	// depth-first walks, whose results go stale one by one.
	if isUntil && int(old.quota) > 4*c.tune.smallSupport {
		in.isDeep = true
		in.quota, in.credit = old.quota, old.quota
		if old.more != nil && !old.more.isComplete {
			in.more = old.more
		}
	}
}

// discardUnlessTracked forgets every instance if nothing says which of them a change affects.
func (c *cache) discardUnlessTracked() {
	if !c.track.isTracking {
		c.tableOf, c.tables, c.overflow = nil, nil, nil
	}
}

func (c *cache) find(table, first, rest int32) *instance {
	if int(table) >= len(c.tableOf) || c.tableOf[table] == 0 {
		c.tables = append(c.tables, nil)
		c.tableOf = grown(c.tableOf, int(table)+1)
		c.tableOf[table] = int32(len(c.tables))
	}
	chains := &c.tables[c.tableOf[table]-1]
	if int(first) >= len(*chains) {
		*chains = grown(*chains, int(first)+1)
	}
	head, length := &(*chains)[first], 0
	for in := *head; in != nil; in = in.next {
		if in.rest == rest {
			return in
		}
		length++
	}
	if length < maxChain {
		*head = c.add(instance{next: *head, rest: rest})
		return *head
	}
	if c.overflow == nil {
		c.overflow = map[[3]int32]*instance{}
	}
	in := c.overflow[[3]int32{table, first, rest}]
	if in == nil {
		in = c.add(instance{rest: rest})
		c.overflow[[3]int32{table, first, rest}] = in
	}
	return in
}

func (c *cache) add(in instance) *instance {
	c.made++
	if len(c.slab) == cap(c.slab) {
		c.slab = make([]instance, 0, min(c.made+3, 1024))
	}
	c.slab = append(c.slab, in)
	return &c.slab[len(c.slab)-1]
}
