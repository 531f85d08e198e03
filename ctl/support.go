package ctl

// A supportFinder computes supports. The support of a formula is a set of nodes outside which it has one value, its
// usual one: `not def(x)` is usually true, and its support is the nodes that mention x. A predicate gives its own
// (see [Indexer]), and the rest follow from the operators. A search then need not look at any other node.
//
// A support is a run of lists on a stack. A caller notes the height of the stack as its base, pushes, and pops to it.
type supportFinder struct {
	model  Model
	meter  *meter
	track  *tracker
	graph  *topology
	eval   *evaluator
	covers *coverFinder

	lists []List
}

func (s *supportFinder) base() int      { return len(s.lists) }
func (s *supportFinder) popTo(base int) { s.lists = s.lists[:base] }

// sizeFrom estimates the number of nodes in the lists from base on.
func (s *supportFinder) sizeFrom(base int) (size int) {
	for i := base; i < len(s.lists); i++ {
		list := &s.lists[i]
		size += max(len(list.Nodes), 1)
		if list.isShifted && list.shift == future && len(s.graph.wide) > 0 && len(list.Nodes) <= 4*manyPreds {
			for _, n := range list.nodes() {
				size += s.graph.wide[n]
			}
		}
	}
	return size
}

// push pushes a support of f, whose slots may be open. If ok is false, f has none and nothing is pushed.
// To find that of a path operator it may visit as many nodes as limit.
func (s *supportFinder) push(f *Formula, env Env, limit int) (usual, ok bool) {
	if f.rigid && f.open(env) == 0 {
		return s.eval.holds(f, s.model.Entry(), env), true
	}
	switch f.op {
	case Atom:
		if p, indexed := f.pred.(Indexer); indexed {
			var lists []List
			lists, usual, ok = p.Support(s.model, env, s.lists)
			if ok {
				s.lists = lists
			}
		}
		return usual, ok
	case atEntry:
		s.lists = append(s.lists, ListOf(s.model.Entry()))
		return false, true
	case here:
		m := env[f.v.Slot]
		if m != nil {
			s.lists = append(s.lists, ListOf(s.model.NodeOf(m)))
		}
		return false, m != nil
	case Not:
		usual, ok = s.push(f.args[0], env, limit)
		return !usual, ok
	case And, Or:
		return s.pushJunction(f, env, limit)
	case Exists:
		saved := env[f.v.Slot]
		env[f.v.Slot] = nil
		ok = s.pushIf(false, f.args[0], env, 0)
		env[f.v.Slot] = saved
		return false, ok
	case EX, EY:
		return s.pushNext(f, env, limit)
	case AX, AY:
		return s.push(f.core, env, limit)
	}
	if f.paths == 0 || limit == 0 || f.open(env) != 0 {
		return false, false
	}
	if nodes, ok := s.covers.cover(f, env, limit); ok {
		s.lists = append(s.lists, List{Nodes: nodes})
		return false, true
	}
	if f.core == nil {
		return false, false
	}
	return s.push(f.core, env, limit)
}

// pushIf is push for a formula that must have a given usual value.
func (s *supportFinder) pushIf(wanted bool, f *Formula, env Env, limit int) bool {
	base := s.base()
	if usual, ok := s.push(f, env, limit); ok && usual == wanted {
		return true
	}
	s.popTo(base)
	return false
}

// pushOperands pushes the supports of an EU, an ES or an EG, and reports whether a path goes on at every node outside them.
func (s *supportFinder) pushOperands(f *Formula, env Env, limit int) bool {
	return (f.op == EG || s.pushIf(false, f.goal(), env, limit)) && s.pushIf(true, f.invariant(), env, limit)
}

// pushJunction takes the smallest support of an operand whose usual value decides the result, else all of them.
func (s *supportFinder) pushJunction(f *Formula, env Env, limit int) (usual, ok bool) {
	decisive, base := f.op == Or, s.base()
	var best struct{ size, from, to int }
	hasBest, allHaveOne := false, true
	for _, arg := range f.args {
		start := s.base()
		usual, ok := s.push(arg, env, limit)
		allHaveOne = allHaveOne && ok
		if size := s.sizeFrom(start); ok && usual == decisive && (!hasBest || size < best.size) {
			hasBest, best.size = true, size
			best.from, best.to = start, s.base()
		}
		if hasBest && best.size <= 1 {
			break
		}
	}
	if hasBest {
		s.lists = append(s.lists[:base], s.lists[best.from:best.to]...)
		for i := base; i < len(s.lists); i++ { // the other operands read these nodes too, so any change to them counts
			s.lists[i].Topic = s.lists[i].Labels
		}
		return decisive, true
	}
	if !allHaveOne {
		s.popTo(base)
	}
	return !decisive, allHaveOne
}

// pushNext shifts the support of the operand of an EX or an EY by one edge.
func (s *supportFinder) pushNext(f *Formula, env Env, limit int) (usual, ok bool) {
	base := s.base()
	usual, ok = s.push(f.args[0], env, limit)
	// Every node has a successor, but not one of each kind, and not always a predecessor.
	ok = ok && (!usual || f.op == EX && f.edge == AnyEdge)
	for i := base; i < len(s.lists); i++ {
		ok = ok && !s.lists[i].isShifted
		s.lists[i].isShifted, s.lists[i].shift = true, f.direction
	}
	if !ok {
		s.popTo(base)
	}
	return usual, ok
}

// size estimates the number of nodes at which f may hold.
func (s *supportFinder) size(f *Formula, env Env) int {
	base := s.base()
	defer s.popTo(base)
	if !s.pushIf(false, f, env, 0) {
		return s.model.Len()
	}
	return s.sizeFrom(base)
}

// watch gives the topics of the support of f to watchTopic, and watches the nodes of the lists that have none.
func (s *supportFinder) watch(f *Formula, env Env, watchTopic func(Topic)) {
	base := s.base()
	s.push(f, env, 0)
	s.watchLists(s.lists[base:], watchTopic)
	s.popTo(base)
}

func (s *supportFinder) watchLists(lists []List, watchTopic func(Topic)) {
	for i := range lists {
		if topic := lists[i].Topic; topic != NoTopic {
			watchTopic(topic)
			continue
		}
		for _, n := range lists[i].nodes() {
			s.track.WatchNode(n)
		}
	}
}

// scan pops the lists from base on and visits their nodes, some perhaps twice, until visit returns true. It reports
// whether that happened, and watches the part that it has seen.
func (s *supportFinder) scan(base int, visit func(Node) bool) bool {
	defer s.popTo(base)
	lists := s.lists[base:]
	for i := range lists {
		list := &lists[i]
		if list.Topic != NoTopic {
			s.track.watchList(list.Topic)
		}
		for _, n := range list.nodes() {
			s.meter.Spend(1)
			if !s.model.Has(n) {
				continue
			}
			if list.Topic == NoTopic || list.isShifted {
				s.track.WatchNode(n)
			}
			if !list.isShifted && visit(n) || list.isShifted && s.scanInverse(n, list.shift, visit) {
				return true
			}
		}
	}
	return false
}

// scanInverse is scan over the nodes that have n as a neighbour in direction d.
func (s *supportFinder) scanInverse(n Node, d direction, visit func(Node) bool) bool {
	arcs := s.graph.pushInverse(n, d)
	defer s.graph.pop(arcs)
	for _, arc := range arcs {
		s.track.WatchNode(arc.Node)
		if visit(arc.Node) {
			return true
		}
	}
	return false
}

// collect is scan into a set.
func (s *supportFinder) collect(base int, into *nodeSet) { s.scan(base, into.addAndGoOn) }

// scanCandidates is scan over the nodes at which f may hold, however its open slots are filled.
func (s *supportFinder) scanCandidates(f *Formula, env Env, visit func(Node) bool) bool {
	base := s.base()
	if s.pushIf(false, f, env, 0) {
		return s.scan(base, visit)
	}
	s.track.subscribe(&s.track.readers.allNodes)
	for n := range Node(s.model.Len()) {
		s.meter.Spend(1)
		if s.model.Has(n) && visit(n) {
			return true
		}
	}
	return false
}

// eachCandidate visits those nodes, all of them and each once.
func (s *supportFinder) eachCandidate(f *Formula, env Env, visit func(Node)) {
	set := s.graph.newSet()
	s.scanCandidates(f, env, set.addAndGoOn)
	for _, n := range set.order {
		visit(n)
	}
	s.graph.sets.put(set)
}
