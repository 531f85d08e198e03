package ctl

// The support of a formula is a set of nodes outside which it has one value, its usual one. `not def(x)` is
// usually true, and its support is the mentions of x. Supports let an operator skip what a binding does not touch.

// support pushes on c.lists a support of f, whose slots may be open. If ok is false it has none, and pushes nothing.
// For a path operator it may follow paths over as many nodes as reach.
func (c *Checker) support(f *Formula, env Env, reach int) (usual, ok bool) {
	if f.rigid && f.open(env) == 0 {
		return c.holds(f, c.model.Entry(), env), true
	}
	switch f.op {
	case Atom:
		if p, indexed := f.pred.(Indexer); indexed {
			var lists []List
			if lists, usual, ok = p.Support(c.model, env, c.lists); ok {
				c.lists = lists
			}
		}
		return usual, ok
	case atEntry:
		return false, c.pushNode(c.model.Entry())
	case here:
		return false, env[f.v.Slot] != nil && c.pushNode(c.model.NodeOf(env[f.v.Slot]))
	case Not:
		usual, ok = c.support(f.args[0], env, reach)
		return !usual, ok
	case And, Or:
		return c.junctionSupport(f, env, reach)
	case Exists:
		saved := env[f.v.Slot]
		env[f.v.Slot] = nil
		ok = c.rare(f.args[0], env)
		env[f.v.Slot] = saved
		return false, ok
	case EX, EY:
		return c.nextSupport(f, env, reach)
	case AX, AY:
		return c.support(f.core, env, reach)
	}
	if f.paths == 0 || reach == 0 || f.open(env) != 0 {
		return false, false
	}
	if nodes, ok := c.cover(f, env, reach); ok {
		c.lists = append(c.lists, List{Nodes: nodes, Topic: NoTopic})
		return false, true
	}
	if f.core == nil {
		return false, false
	}
	return c.support(f.core, env, reach)
}

// rare is support for a formula that must be usually false.
func (c *Checker) rare(f *Formula, env Env) bool {
	base := len(c.lists)
	if usual, ok := c.support(f, env, 0); ok && !usual {
		return true
	}
	c.lists = c.lists[:base]
	return false
}

func (c *Checker) pushNode(n Node) bool {
	c.lists = append(c.lists, ListOf(n))
	return true
}

// junctionSupport takes the smallest support of an operand that usually decides the result, else all of them.
func (c *Checker) junctionSupport(f *Formula, env Env, reach int) (usual, ok bool) {
	decisive, base := f.op == Or, len(c.lists)
	best, from, to, all := -1, 0, 0, true
	for _, arg := range f.args {
		start := len(c.lists)
		usual, ok := c.support(arg, env, reach)
		all = all && ok
		if size := sizeOf(c.lists[start:]); ok && usual == decisive && (best < 0 || size < best) {
			best, from, to = size, start, len(c.lists)
		}
	}
	if best >= 0 {
		c.lists = append(c.lists[:base], c.lists[from:to]...)
		for i := base; i < len(c.lists); i++ { // at these nodes the other operands count too
			c.lists[i].Topic = c.lists[i].Labels
		}
		return decisive, true
	}
	if !all {
		c.lists = c.lists[:base]
	}
	return !decisive, all
}

func (c *Checker) nextSupport(f *Formula, env Env, reach int) (usual, ok bool) {
	base := len(c.lists)
	usual, ok = c.support(f.args[0], env, reach)
	// Every node has a successor, but not one of each kind, and not always a predecessor.
	ok = ok && (!usual || f.op == EX && f.edge == AnyEdge)
	for i := base; i < len(c.lists); i++ {
		ok = ok && !c.lists[i].shifted
		c.lists[i].shifted, c.lists[i].shift = true, f.direction()
	}
	if !ok {
		c.lists = c.lists[:base]
	}
	return usual, ok
}

func sizeOf(lists []List) (size int) {
	for i := range lists {
		size += max(len(lists[i].Nodes), 1)
	}
	return size
}

// scan pops the lists from base on and visits their nodes, some perhaps twice, until visit returns true.
// It watches for any change to the part that it has seen.
func (c *Checker) scan(base int, visit func(Node) bool) {
	defer func() { c.lists = c.lists[:base] }()
	for _, list := range c.lists[base:] {
		if list.Topic != NoTopic {
			c.watchList(list.Topic)
		}
		nodes := list.Nodes
		if list.single != 0 {
			nodes = []Node{list.single - 1}
		}
		for _, n := range nodes {
			if c.Spend(1); !c.model.Has(n) {
				continue
			}
			if list.Topic == NoTopic || list.shifted {
				c.WatchNode(n)
			}
			if !list.shifted && visit(n) || list.shifted && c.scanSeers(n, list.shift, visit) {
				return
			}
		}
	}
}

func (c *Checker) scanSeers(n Node, d direction, visit func(Node) bool) bool {
	seers := c.pushSeers(n, d)
	defer c.pop(seers)
	for _, arc := range seers {
		if c.WatchNode(arc.Node); visit(arc.Node) {
			return true
		}
	}
	return false
}

// collect is scan into a set.
func (c *Checker) collect(base int, into *visit) {
	c.scan(base, func(n Node) bool { into.add(n); return false })
}

// scanCandidates is scan over the nodes at which f may hold, however its open slots are filled.
func (c *Checker) scanCandidates(f *Formula, env Env, visit func(Node) bool) {
	if base := len(c.lists); c.rare(f, env) {
		c.scan(base, visit)
		return
	}
	c.subscribe(&c.anyNode)
	for n := range Node(c.model.Len()) {
		if c.Spend(1); c.model.Has(n) && visit(n) {
			return
		}
	}
}

// eachCandidate is scanCandidates over all of them, each once.
func (c *Checker) eachCandidate(f *Formula, env Env, visit func(Node)) {
	nodes := c.newVisit()
	c.scanCandidates(f, env, func(n Node) bool { nodes.add(n); return false })
	for _, n := range nodes.order {
		visit(n)
	}
	c.visits.put(nodes)
}

// findNode returns a node at which the closed formula f holds, or -1.
func (c *Checker) findNode(f *Formula, env Env) Node {
	found := Node(-1)
	c.scanCandidates(f, env, func(n Node) bool {
		if c.holds(f, n, env) {
			found = n
		}
		return found >= 0
	})
	return found
}
