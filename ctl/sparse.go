package ctl

import (
	"math"
	"slices"
)

// A sparse solution of an until is built like SSA form (Choi, Cytron and Ferrante, "Automatic construction of sparse
// data flow evaluation graphs", 1991). Its points are
//
//   - the deciders: the nodes at which a path succeeds, listed as n, or fails, listed as ^n;
//   - the joins: the starts of the blocks in their iterated dominance frontier, where SSA would put a φ.
//
// Any other node has the value of the nearest point above it in the flow tree. In preorder, the nodes that share a
// point form a few intervals. So the solution is a sorted list of segments, and a question is a binary search.

// A segment gives a value to the keys from its own up to the next segment's.
type segment struct {
	from flowKey
	// While solving, value is the index of a point. In a solution it is always or never, or for EG a number: the
	// formula holds at the vertices with more divergences than that, since a path from them can avoid the point.
	value int32
	goal  Node // where a path from here succeeds, if the solution has guards
}

const (
	always = -1
	never  = math.MaxInt32
)

// lookup returns the value of a solution at n, or unknown if the tree leaves n out.
func (t *flowTree) lookup(solution []segment, n Node) (v verdict, goal Node) {
	k := t.keyOf(n)
	if k == 0 {
		return unknown, 0
	}
	s := segmentAt(solution, k|queryTag)
	return verdictOf(s.value == always || s.value != never && t.divergences[k.vertex()] > s.value), s.goal
}

// A sparseSolver finds one solution at a time, by its methods in the order below, and reuses its memory for the next.
type sparseSolver struct {
	segmenter        // whose point 0 is the root, where no path succeeds
	isJoin    []bool // by vertex
	joins     []int32
	goals     []Node  // by point: see segment.goal
	lacking   []int32 // by point: how many more of a join's inputs must settle before it does
	firstUse  []int32 // by point: the index in uses of the first use of its value, plus one
	uses      []use
	settled   []int32
	spare     []segment // the unused rest of a batch for finished solutions
}

// A use is one input of a join, in a linked list of those that have the same value.
type use struct{ join, next int32 }

// findPoints finds the joins and sorts them with the deciders. It fails if the joins have more than limit inputs.
func (s *sparseSolver) findPoints(t *flowTree, deciders []Node, entry Node, limit int) bool {
	// If the entry is the one goal and one other node is in the way, the question is whether that node dominates.
	// The tree answers that without joins.
	isDominance := t.direction == past && len(deciders) == 2 && slices.Max(deciders) == entry && slices.Min(deciders) < 0
	s.points = append(s.points[:0], noTag)
	s.joins = s.joins[:0]
	for i := range deciders {
		if t.direction == future { // supports tend to be in source order, and the sort gains by it
			i = len(deciders) - 1 - i
		}
		n, tag := deciders[i], yesTag
		if n < 0 {
			n, tag = ^n, noTag
		}
		if k := t.keyOf(n); k != 0 {
			s.points = append(s.points, k|tag)
			if !isDominance {
				limit -= s.addFrontier(t, k.vertex())
			}
		}
	}
	if !s.closeJoins(t, limit) {
		return false
	}
	for _, join := range s.joins {
		s.points = append(s.points, startOf(join)) // with the joinTag, which is zero
	}
	slices.Sort(s.points)
	return true
}

// addFrontier adds the frontier of a vertex to the joins, and returns the number of inputs that the new ones have.
func (s *sparseSolver) addFrontier(t *flowTree, v int32) (inputs int) {
	s.isJoin = grown(s.isJoin, len(t.end))
	for _, join := range t.frontier.Of(v) {
		if !s.isJoin[join] {
			s.isJoin[join] = true
			s.joins = append(s.joins, join)
			inputs += len(t.inflow.Of(join))
		}
	}
	return inputs
}

// closeJoins adds the frontiers of the joins themselves. It fails if the new ones have more than limit inputs.
func (s *sparseSolver) closeJoins(t *flowTree, limit int) bool {
	for i := 0; i < len(s.joins) && limit >= 0; i++ {
		limit -= s.addFrontier(t, s.joins[i])
	}
	for _, join := range s.joins {
		s.isJoin[join] = false
	}
	return limit >= 0
}

// findGoals notes the node of each point at which a path succeeds, if wanted.
func (s *sparseSolver) findGoals(t *flowTree, deciders []Node, wanted bool) {
	s.goals = grown(s.goals[:0], len(s.points))
	if !wanted {
		return
	}
	for _, n := range deciders {
		if n >= 0 && t.keyOf(n) != 0 {
			s.goals[segmentAt(s.segments, t.keyOf(n)|queryTag).value] = n
		}
	}
}

// solveJoins retags each join as yes or no. For an until, a join is no until one input is yes. For EG it is yes until
// all its inputs are no, and an input never is if a path from it can avoid its point for ever.
func (s *sparseSolver) solveJoins(t *flowTree, isEG bool) {
	initialTag, settledTag := noTag, yesTag
	if isEG {
		initialTag, settledTag = yesTag, noTag
	}
	s.lacking, s.firstUse = grown(s.lacking[:0], len(s.points)), grown(s.firstUse[:0], len(s.points))
	s.uses, s.settled = s.uses[:0], s.settled[:0]
	for p, k := range s.points {
		switch k & tagMask {
		case settledTag:
			s.settled = append(s.settled, int32(p))
		case joinTag:
			s.points[p] = k | initialTag
			s.linkInputs(t, int32(p), isEG)
		}
	}
	for i := 0; i < len(s.settled); i++ {
		for u := s.firstUse[s.settled[i]]; u != 0; u = s.uses[u-1].next {
			join := s.uses[u-1].join
			s.lacking[join]--
			if s.lacking[join] == 0 {
				s.points[join] = s.points[join]&^tagMask | settledTag
				s.goals[join] = s.goals[s.settled[i]]
				s.settled = append(s.settled, join)
			}
		}
	}
}

// linkInputs adds a join to the uses of each point whose value flows into it.
func (s *sparseSolver) linkInputs(t *flowTree, join int32, isEG bool) {
	inputs := t.inflow.Of(s.points[join].vertex())
	s.lacking[join] = 1
	if isEG {
		s.lacking[join] = int32(len(inputs))
	}
	for _, v := range inputs {
		from := segmentAt(s.segments, startOf(v+1)-1).value // at the end of v
		if !isEG || t.divergences[v] == t.divergences[s.points[from].vertex()] {
			s.uses = append(s.uses, use{join, s.firstUse[from]})
			s.firstUse[from] = int32(len(s.uses))
		}
	}
}

// solution returns the segments with values in place of points, in the memory of an old solution if they fit.
func (s *sparseSolver) solution(t *flowTree, isEG bool, old []segment) []segment {
	merged := s.segments[:0]
	for _, seg := range s.segments {
		switch point := s.points[seg.value]; {
		case point&tagMask == yesTag:
			seg.value, seg.goal = always, s.goals[seg.value]
		case isEG:
			seg.value = t.divergences[point.vertex()]
		default:
			seg.value = never
		}
		if last := len(merged) - 1; last < 0 || merged[last].value != seg.value || merged[last].goal != seg.goal {
			merged = append(merged, seg)
		}
	}
	if len(merged) > cap(old) {
		if len(merged) > len(s.spare) {
			s.spare = make([]segment, max(len(merged), min(len(t.end), 4096)))
		}
		old, s.spare = s.spare[:0:len(merged)], s.spare[len(merged):]
	}
	return append(old, merged...)
}
