package ctl

import "transcheck/ctl/graph"

// A skeleton is the graph with its straight lines drawn together into blocks. Nodes can be spliced into a line
// and taken out of it while the blocks, and all that rests on them, stay as they are.
type skeleton struct {
	places     []place         // by node; a node that was added and has none is a hole
	succ       graph.Adjacency // between blocks; block 0 stands outside the graph, and a sink is its own successor
	sinks      []int32
	entry      int32
	trees      [past + 1]*flowTree
	routes     []route // by block; nil until asked for
	loopsMoved bool    // cycles have come or gone since the blocks were made
	holes      bool
}

type place struct {
	block int32
	pos   uint32 // above 0 and below endPos, rising along the block
}

const endPos = 1<<30 - 1

func newSkeleton(c *Checker) *skeleton {
	m := c.model
	nodes := m.Len()
	c.Spend(nodes)
	// follower is the sole successor of a node, or -1; joins counts the ways into one, as two after a fork.
	follower, joins := make([]Node, nodes), make([]uint8, nodes)
	var arcs []Arc
	for n := range Node(nodes) {
		if follower[n] = -1; !m.Has(n) {
			continue
		}
		switch arcs = m.Succs(n, arcs[:0]); len(arcs) {
		case 0:
			joins[n] = 2
		case 1:
			follower[n] = arcs[0].Node
			joins[follower[n]] = min(joins[follower[n]]+1, 2)
		default:
			for _, arc := range arcs {
				joins[arc.Node] = 2
			}
		}
	}
	joins[m.Entry()] = 2

	s := &skeleton{places: make([]place, nodes)}
	lasts := []Node{-1}
	for _, heads := range []bool{true, false} { // what is left after the heads are bare cycles
		for n := range Node(nodes) {
			if s.places[n].block == 0 && (joins[n] != 1) == heads && m.Has(n) {
				joins[n] = 2
				lasts = append(lasts, s.layOut(n, int32(len(lasts)), follower, joins))
			}
		}
	}
	s.entry, s.succ.Start = s.places[m.Entry()].block, make([]int32, 2, len(lasts)+1)
	s.succ.To = make([]int32, 0, 3*len(lasts)/2)
	for block, last := range lasts[1:] {
		if arcs = m.Succs(last, arcs[:0]); len(arcs) == 0 {
			arcs, s.sinks = append(arcs, Arc{Node: last}), append(s.sinks, int32(block+1))
		}
		for _, arc := range arcs {
			s.succ.To = append(s.succ.To, s.places[arc.Node].block)
		}
		s.succ.Start = append(s.succ.Start, int32(len(s.succ.To)))
	}
	return s
}

// layOut spreads the line that starts at head over a block, and returns its last node.
func (s *skeleton) layOut(head Node, block int32, follower []Node, joins []uint8) (last Node) {
	length := uint32(1)
	for last = head; follower[last] >= 0 && joins[follower[last]] == 1; last = follower[last] {
		length++
	}
	gap := endPos / (length + 1)
	for n, i := head, uint32(1); i <= length; n, i = follower[n], i+1 {
		s.places[n] = place{block, i * gap}
	}
	return last
}

func (s *skeleton) placeOf(n Node) place {
	if int(n) < len(s.places) {
		return s.places[n]
	}
	return place{}
}

// serves reports whether s, which may be nil, is fit to answer f at n.
func (s *skeleton) serves(f *Formula, n Node) bool {
	return s != nil && s.placeOf(n).block != 0 && (f.op != EG || !s.loopsMoved)
}

// splice gives places to new nodes if they form one line that extends a block, and else leaves them as holes.
func (s *skeleton) splice(m Model, added []Node, loops bool) {
	s.loopsMoved = s.loopsMoved || loops
	if len(added) == 0 {
		return
	}
	s.places = grown(s.places, m.Len())
	for _, n := range added {
		s.places[n] = place{}
	}
	block, low, high := s.room(m, added)
	gap := (high - low) / uint32(len(added)+1)
	if loops || gap == 0 {
		s.holes = true
		return
	}
	for i, n := range added {
		s.places[n] = place{block, low + uint32(i+1)*gap}
	}
}

// room returns the stretch of a block that a new line of nodes lies in; an empty one if there is none.
func (s *skeleton) room(m Model, line []Node) (block int32, low, high uint32) {
	for i, n := range line {
		succs := m.Succs(n, nil)
		if len(succs) != 1 || i+1 < len(line) && (succs[0].Node != line[i+1] || len(m.Preds(line[i+1], nil)) != 1) {
			return 0, 0, 0
		}
	}
	preds, to := m.Preds(line[0], nil), m.Succs(line[len(line)-1], nil)[0].Node
	after := s.placeOf(to)
	for _, from := range preds {
		switch before := s.placeOf(from.Node); {
		case before.block == 0 || after.block == 0:
			return 0, 0, 0
		case before.block == after.block && before.pos < after.pos:
			return before.block, before.pos, after.pos
		case len(preds) == 1 && len(m.Succs(from.Node, nil)) == 1:
			return before.block, before.pos, endPos
		}
	}
	if len(m.Preds(to, nil)) == 1 && len(m.Succs(to, nil)) > 0 {
		return after.block, 0, after.pos
	}
	return 0, 0, 0
}

// A flowTree is the dominator tree of the blocks, taken the way that truth flows: forward from the entry for the
// past, backward from the sinks for the future. Its vertices are numbered in preorder, with block 0 as the root.
type flowTree struct {
	*skeleton
	direction direction
	vertex    []int32         // by block; -1 for one that is left out
	end       []int32         // the subtree of v is the vertices from v up to end[v]
	inflow    graph.Adjacency // the vertices whose truth flows into each
	frontier  graph.Adjacency // the dominance frontiers; empty if they are too large to be of use
	// spins counts, on the way from v up to the root, the vertices from which a path can go on for ever without
	// coming to their parent.
	spins []int32
}

// maxFrontier bounds the total size of the frontiers, for each block.
const maxFrontier = 32

func (s *skeleton) tree(c *Checker, d direction) *flowTree {
	if s.trees[d] != nil {
		return s.trees[d]
	}
	c.Spend(4 * s.succ.Len())
	flow := s.flow(d)
	inflow := flow.Reversed()
	dom := graph.Dominators(flow, inflow, 0)
	size := len(dom.Order)
	t := &flowTree{skeleton: s, direction: d, vertex: dom.Pre, end: make([]int32, size)}
	t.inflow = graph.Adjacency{Start: make([]int32, 1, size+1), To: make([]int32, 0, len(inflow.To))}
	parent := make([]int32, size)
	for v, block := range dom.Order {
		if t.end[v] = dom.End[block]; v > 0 {
			parent[v] = dom.Pre[dom.Idom[block]]
		}
		for _, from := range inflow.Of(block) {
			if dom.Pre[from] >= 0 {
				t.inflow.To = append(t.inflow.To, dom.Pre[from])
			}
		}
		t.inflow.Start = append(t.inflow.Start, int32(len(t.inflow.To)))
	}
	if t.findFrontiers(parent) && d == future {
		t.countSpins(parent)
	}
	s.trees[d] = t
	return t
}

// flow returns the edges along which truth flows, with edges from block 0 to where it starts.
func (s *skeleton) flow(d direction) graph.Adjacency {
	isSink := make([]bool, s.succ.Len())
	for _, sink := range s.sinks {
		isSink[sink] = true
	}
	roots := []int32{s.entry}
	if d == future {
		roots = s.ends()
	}
	return graph.NewAdjacency(s.succ.Len(), func(add func(from, to int32)) {
		for _, root := range roots {
			add(0, root)
		}
		for from := range int32(s.succ.Len()) {
			for _, to := range s.succ.Of(from) {
				if d == future {
					add(to, from)
				} else if !isSink[to] { // every binding would pay for each of the many ways into the exit
					add(from, to)
				}
			}
		}
	})
}

// ends returns the sinks, and enough blocks of endless loops that each block leads to one of them.
func (s *skeleton) ends() (ends []int32) {
	pred, seen := s.succ.Reversed(), make([]bool, s.succ.Len())
	var stack []int32
	add := func(end int32) {
		if seen[end] {
			return
		}
		ends, seen[end] = append(ends, end), true
		for stack = append(stack, end); len(stack) > 0; {
			block := stack[len(stack)-1]
			stack = stack[:len(stack)-1]
			for _, from := range pred.Of(block) {
				if !seen[from] {
					seen[from], stack = true, append(stack, from)
				}
			}
		}
	}
	for _, sink := range s.sinks {
		add(sink)
	}
	for block := int32(len(seen) - 1); block > 0; block-- {
		add(block)
	}
	return ends
}

// findFrontiers follows Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm", 2001.
func (t *flowTree) findFrontiers(parent []int32) bool {
	pairs, last := make([][2]int32, 0, 2*len(parent)), make([]int32, len(parent))
	for join := range int32(len(parent)) {
		for _, v := range t.inflow.Of(join) {
			for ; v != parent[join] && last[v] != join; v = parent[v] {
				last[v], pairs = join, append(pairs, [2]int32{v, join})
			}
		}
		if len(pairs) > maxFrontier*(len(parent)+1024) {
			return false
		}
	}
	t.frontier = graph.NewAdjacency(len(parent), func(add func(from, to int32)) {
		for _, pair := range pairs {
			add(pair[0], pair[1])
		}
	})
	return true
}

// countSpins uses that all paths from v come to its parent just when that is so of each vertex that has v in its
// frontier, as those are the ones that lie between.
func (t *flowTree) countSpins(parent []int32) {
	doubts := make([]int32, len(parent))
	for _, v := range t.frontier.To {
		doubts[v]++
	}
	var sure []int32
	for v := range int32(len(parent)) {
		if parent[v] == 0 {
			doubts[v]++
		} else if doubts[v] == 0 {
			sure = append(sure, v)
		}
	}
	for len(sure) > 0 {
		v := sure[len(sure)-1]
		sure = sure[:len(sure)-1]
		for _, w := range t.frontier.Of(v) {
			if doubts[w]--; doubts[w] == 0 {
				sure = append(sure, w)
			}
		}
	}
	t.spins, doubts[0] = doubts, 0
	for v := 1; v < len(parent); v++ {
		t.spins[v] = t.spins[parent[v]] + min(doubts[v], 1)
	}
}
