package ctl

import (
	"slices"

	"transcheck/ctl/graph"
)

// A blockGraph is the graph of the model's basic blocks. The nodes of a block have widely spaced offsets, so nodes can
// be spliced in and taken out while the blocks, their trees and the solutions on those trees stay valid.
//
// Once nodes are being spliced in, an edge from a branch to a join has an empty block, so that nodes can be put on any edge.
//
// Block 0 stands outside the graph. A node that was added and fits into no block is unplaced: its block is 0.
type blockGraph struct {
	positions []position      // by node
	succ      graph.Adjacency // between blocks; a sink is a block by itself, and its own successor
	// The nodes of a block are linked in order from its first, and those that were removed stay. Its last is the one that
	// it had when it was made, which stays last if it is a branch. An empty block has noNode for both.
	firsts, lasts []Node
	next          []Node // by node
	sinks         []int32
	size          int32 // the model's Len when the blocks were made
	entry         int32
	trees         [2]*flowTree // by direction; nil until needed
	shortest      *blockTree   // see shortestPaths

	isSplit      bool // see splitCriticalEdges
	loopsChanged bool // cycles have come or gone since the blocks were made
	hasUnplaced  bool
	moves        int // counts the nodes that have lost or changed their positions
}

type position struct {
	block  int32
	offset uint32 // above 0 and below endOffset, rising along the block
}

const endOffset = 1<<30 - 1

// A lineFinder knows which nodes follow one another in a straight line.
type lineFinder struct {
	follower []Node // by node: its sole successor, or noNode
	follows  []bool // by node: one node alone leads to it, and leads nowhere else
}

func findLines(m Model) lineFinder {
	l := lineFinder{make([]Node, m.Len()), make([]bool, m.Len())}
	entered := make([]bool, m.Len())
	entered[m.Entry()] = true
	var arcs []Arc
	for n := range Node(len(entered)) {
		l.follower[n] = noNode
		if !m.Has(n) {
			continue
		}
		arcs = m.Succs(n, arcs[:0])
		switch len(arcs) {
		case 0:
			arcs = append(arcs, Arc{Node: n})
		case 1:
			l.follower[n] = arcs[0].Node
		}
		for _, arc := range arcs {
			l.follows[arc.Node] = l.follower[n] != noNode && !entered[arc.Node]
			entered[arc.Node] = true
		}
	}
	return l
}

func newBlockGraph(m Model, work *meter, mayChange bool) *blockGraph {
	nodes := m.Len()
	work.Spend(nodes)
	lines := findLines(m)
	b := &blockGraph{size: int32(nodes), positions: make([]position, nodes), firsts: []Node{noNode}, next: lines.follower}
	lasts := []Node{noNode} // by block
	// A block starts at each node that follows no other. What is left then are cycles that nothing leads into.
	for _, follows := range []bool{false, true} {
		for n := range Node(nodes) {
			if b.positions[n].block == 0 && lines.follows[n] == follows && m.Has(n) {
				lines.follows[n] = false
				b.firsts = append(b.firsts, n)
				lasts = append(lasts, b.layOut(n, int32(len(lasts)), lines))
			}
		}
	}
	b.entry = b.positions[m.Entry()].block
	b.succ = graph.Adjacency{Start: make([]int32, 2, len(lasts)+1), To: make([]int32, 0, 3*len(lasts)/2)}
	var arcs []Arc
	b.lasts = lasts
	for _, last := range lasts[1:] {
		b.next[last] = noNode
		arcs = m.Succs(last, arcs[:0])
		if len(arcs) == 0 {
			arcs = append(arcs, Arc{Node: last})
			b.sinks = append(b.sinks, b.positions[last].block)
		}
		for _, arc := range arcs {
			b.succ.To = append(b.succ.To, b.positions[arc.Node].block)
		}
		b.succ.Start = append(b.succ.Start, int32(len(b.succ.To)))
	}
	if mayChange {
		b.splitCriticalEdges()
	}
	return b
}

// splitCriticalEdges puts an empty block on each edge from a branch to a block that has other ways in.
func (b *blockGraph) splitCriticalEdges() {
	blocks := int32(b.succ.Len())
	waysIn := make([]int32, blocks)
	waysIn[b.entry]++
	for _, to := range b.succ.To {
		waysIn[to]++
	}
	for from := range blocks {
		first, end := b.succ.Start[from], b.succ.Start[from+1]
		for edge := first; edge < end && end-first > 1; edge++ {
			if to := b.succ.To[edge]; waysIn[to] > 1 {
				b.succ.To[edge] = int32(b.succ.Len())
				b.succ.To = append(b.succ.To, to)
				b.firsts, b.lasts = append(b.firsts, noNode), append(b.lasts, noNode)
				b.succ.Start = append(b.succ.Start, int32(len(b.succ.To)))
			}
		}
	}
	b.isSplit = true
}

// layOut spreads the line that starts at head evenly over a block, and returns its last node.
func (b *blockGraph) layOut(head Node, block int32, lines lineFinder) (last Node) {
	length := uint32(1)
	for last = head; lines.follower[last] != noNode && lines.follows[lines.follower[last]]; last = lines.follower[last] {
		length++
	}
	gap, n := endOffset/(length+1), head
	for i := range length {
		b.positions[n] = position{block, (i + 1) * gap}
		n = lines.follower[n]
	}
	return last
}

func (b *blockGraph) positionOf(n Node) position {
	if int(n) < len(b.positions) {
		return b.positions[n]
	}
	return position{}
}

// canAnswer reports whether b, which may be nil, is up to date enough for f at n.
func (b *blockGraph) canAnswer(f *Formula, n Node) bool {
	return b != nil && b.positionOf(n).block != 0 && (f.op != EG || !b.loopsChanged)
}

// runStep is the gap between a new node and another new one beside it. Nodes are often put in one after the other at one
// place, and to halve the room each time would soon leave none.
const runStep = 16

// splice gives positions to new nodes if they form one line that extends a block, and else leaves them unplaced.
func (b *blockGraph) splice(m Model, added []Node, loops bool) {
	b.loopsChanged = b.loopsChanged || loops
	if len(added) == 0 {
		return
	}
	b.positions = grown(b.positions, m.Len())
	for _, n := range added {
		if b.positions[n].block != 0 {
			b.moves++
		}
		b.positions[n] = position{}
	}
	block, low, high := b.roomFor(m, added)
	gap := (high - low) / uint32(len(added)+1)
	if loops || gap == 0 {
		b.hasUnplaced = true
		return
	}
	first := low + gap
	switch step := min(gap, runStep); {
	case low > 0 && m.Preds(added[0], nil)[0].Node >= b.size:
		first, gap = low+step, step
	case high < endOffset && m.Succs(added[len(added)-1], nil)[0].Node >= b.size:
		first, gap = high-uint32(len(added))*step, step
	}
	for i, n := range added {
		b.positions[n] = position{block, first + uint32(i)*gap}
	}
	b.next = grown(b.next, m.Len())
	link := &b.firsts[block]
	if low > 0 {
		link = &b.next[m.Preds(added[0], nil)[0].Node]
	}
	for _, n := range added {
		b.next[n] = *link
		*link = n
		link = &b.next[n]
	}
}

// firstNode returns the node to which the edges into a block lead, or noNode. It needs that no node has moved.
func (b *blockGraph) firstNode(m Model, block int32) Node {
	for range b.succ.Len() {
		for ; b.firsts[block] != noNode; b.firsts[block] = b.next[b.firsts[block]] {
			if m.Has(b.firsts[block]) {
				return b.firsts[block]
			}
		}
		block = b.succ.Of(block)[0]
	}
	return noNode
}

// roomFor returns the offsets between which a new line of nodes lies in a block, or zeros if it lies in none.
func (b *blockGraph) roomFor(m Model, line []Node) (block int32, low, high uint32) {
	for i, n := range line {
		succs := m.Succs(n, nil)
		if len(succs) != 1 || i+1 < len(line) && (succs[0].Node != line[i+1] || len(m.Preds(line[i+1], nil)) != 1) {
			return 0, 0, 0
		}
	}
	preds, to := m.Preds(line[0], nil), m.Succs(line[len(line)-1], nil)[0].Node
	after := b.positionOf(to)
	for _, from := range preds {
		switch before := b.positionOf(from.Node); {
		case before.block == 0 || after.block == 0:
			return 0, 0, 0
		case len(preds) > 1:
		case before.block == after.block && before.offset < after.offset: // in the middle of a block
			return before.block, before.offset, after.offset
		case len(preds) == 1 && len(m.Succs(from.Node, nil)) == 1: // at its end
			return before.block, before.offset, endOffset
		}
	}
	if len(m.Preds(to, nil)) == 1 && len(m.Succs(to, nil)) > 0 { // at its start
		return after.block, 0, after.offset
	}
	if len(preds) == 1 && b.isSplit { // in the empty block after a branch
		arcs, blocks := m.Succs(preds[0].Node, nil), b.succ.Of(b.positionOf(preds[0].Node).block)
		edge := slices.IndexFunc(arcs, func(arc Arc) bool { return arc.Node == line[0] })
		if len(arcs) == len(blocks) && blocks[edge] != after.block {
			return blocks[edge], 0, endOffset
		}
	}
	return 0, 0, 0
}
