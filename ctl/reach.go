package ctl

import (
	"math"
	"slices"

	"transcheck/ctl/graph"
)

// A reachability knows which nodes the entry reaches. It follows the removal of edges at the cost of what that cuts off,
// so that a chain of branches can be folded one by one. For that each node has a rank, at first its place in reverse
// postorder. A reached node keeps a reached predecessor of lower rank, which proves that a path leads to it. One that loses
// its last is cut off. If that leaves an edge from a reached node to another kind, all is worked out anew.
type reachability struct {
	model Model
	meter *meter
	track *tracker

	isReached   []bool  // by node; nil until needed
	unreached   []Node  // nil until needed
	ranks       []int64 // by node; nil until the graph has changed its shape
	hasReshaped bool
	changed     []Node // those whose edges may have changed since their ranks were checked
	arcs        []Arc
}

// rankGap leaves room between two ranks for the nodes that are spliced in.
const rankGap = 1 << 24

// watched returns the table of reached nodes. The answer being computed must watch each node that it looks up, or a
// successor of it.
func (r *reachability) watched() []bool {
	if r.isReached == nil {
		r.compute()
	}
	r.track.subscribe(&r.track.readers.reached)
	return r.isReached
}

// has reports whether a path leads from the entry to n.
func (r *reachability) has(n Node) bool {
	r.track.WatchNode(n)
	return r.watched()[n]
}

func (r *reachability) compute() {
	r.isReached = make([]bool, r.model.Len())
	if !r.hasReshaped {
		r.mark(r.model.Entry())
		return
	}
	succ := graph.NewAdjacency(r.model.Len(), func(add func(from, to int32)) {
		for n := range Node(r.model.Len()) {
			if r.model.Has(n) {
				for _, arc := range r.succs(n) {
					add(n, arc.Node)
				}
			}
		}
	})
	r.ranks, r.changed = make([]int64, r.model.Len()), r.changed[:0]
	for place, n := range graph.ReversePostorder(succ, r.model.Entry()) {
		r.isReached[n] = true
		r.ranks[n] = int64(place) * rankGap
	}
}

// succs and preds return a list that the next call overwrites.
func (r *reachability) succs(n Node) []Arc {
	r.meter.work++
	r.arcs = r.model.Succs(n, r.arcs[:0])
	return r.arcs
}

func (r *reachability) preds(n Node) []Arc {
	r.arcs = r.model.Preds(n, r.arcs[:0])
	r.meter.work += int64(len(r.arcs))
	return r.arcs
}

// mark marks n and what it leads to, each with a rank just above that of the node before it.
func (r *reachability) mark(n Node) {
	var rank int64
	if r.ranks != nil {
		rank = r.ranks[n]
	}
	graph.Walk(func(from Arc) []Arc { return r.succs(from.Node) }, func(to Arc) bool {
		isNew := !r.isReached[to.Node]
		r.isReached[to.Node] = true
		if isNew && r.ranks != nil {
			r.ranks[to.Node] = rank
			rank++
		}
		return isNew
	}, Arc{Node: n})
}

// others returns the nodes to which no path leads from the entry.
func (r *reachability) others() []Node {
	r.track.subscribe(&r.track.readers.allNodes)
	reached := r.watched()
	if r.unreached == nil {
		r.unreached = []Node{}
		for n := range Node(r.model.Len()) {
			if r.model.Has(n) && !reached[n] {
				r.unreached = append(r.unreached, n)
			}
		}
	}
	r.unreached = slices.DeleteFunc(r.unreached, func(n Node) bool { return !r.model.Has(n) })
	return r.unreached
}

func (r *reachability) nodeChanged(n Node) {
	if r.ranks != nil {
		r.changed = append(r.changed, n)
	}
}

// spliced takes in new nodes that change no path between the others.
func (r *reachability) spliced(added []Node) {
	if len(r.unreached) > 0 {
		r.unreached = nil
	}
	if r.isReached == nil {
		return
	}
	r.grow()
	for _, n := range added {
		r.isReached[n] = false
	}
	for _, n := range added {
		preds := r.preds(n)
		at := slices.IndexFunc(preds, func(arc Arc) bool { return r.isReached[arc.Node] })
		if at >= 0 && !r.isReached[n] {
			if r.ranks != nil {
				r.ranks[n] = r.lowestRank(preds) + 1
			}
			r.mark(n)
		}
	}
}

func (r *reachability) grow() {
	r.isReached = grown(r.isReached, r.model.Len())
	if r.ranks != nil {
		r.ranks = grown(r.ranks, r.model.Len())
	}
}

// lowestRank returns that of the reached nodes among some, or the greatest number.
func (r *reachability) lowestRank(arcs []Arc) int64 {
	lowest := int64(math.MaxInt64)
	for _, arc := range arcs {
		if r.isReached[arc.Node] {
			lowest = min(lowest, r.ranks[arc.Node])
		}
	}
	return lowest
}

// reshaped takes in a change to the edges that leave some nodes. It returns false if the entry reaches none of them.
func (r *reachability) reshaped(from []Node) bool {
	if r.isReached == nil {
		return true
	}
	hasNewNodes := len(r.isReached) < r.model.Len()
	r.grow()
	if hasNewNodes {
		r.unreached = nil
	}
	if !slices.ContainsFunc(from, func(n Node) bool { return r.isReached[n] }) {
		return false
	}
	r.hasReshaped = true
	if r.ranks == nil || !r.cutOff() {
		r.isReached, r.ranks, r.unreached = nil, nil, nil
		r.track.invalidate(&r.track.readers.reached)
	}
	return true
}

// cutOff unmarks the nodes that the changes have cut off, and reports whether all the marks are then right.
func (r *reachability) cutOff() bool {
	var cut []Node
	todo := slices.Clone(r.changed)
	for len(todo) > 0 {
		n := pop(&todo)
		if !r.isReached[n] || n == r.model.Entry() || !r.model.Has(n) || r.lowestRank(r.preds(n)) < r.ranks[n] {
			continue
		}
		r.isReached[n] = false
		cut = append(cut, n)
		r.track.nodeChanged(n)
		for _, arc := range r.succs(n) {
			r.track.nodeChanged(arc.Node)
			todo = append(todo, arc.Node)
		}
	}
	isReached := func(arc Arc) bool { return r.isReached[arc.Node] }
	for _, n := range slices.Concat(r.changed, cut) {
		if r.model.Has(n) && !r.isReached[n] && slices.ContainsFunc(r.preds(n), isReached) {
			return false
		}
	}
	if r.unreached != nil {
		r.unreached = append(r.unreached, cut...)
	}
	r.changed = r.changed[:0]
	return true
}
