package ctl

import "math"

// A blockTree is a tree over the basic blocks. Its vertices are the blocks, numbered again in preorder, so that a subtree
// is an interval. It answers one question: of some points in the tree, which is the nearest at or above a node?
type blockTree struct {
	blocks    *blockGraph
	direction direction
	vertex    []int32 // by block; -1 for one that is left out
	end       []int32 // the subtree of v is the vertices from v up to, not including, end[v]
}

// A flowKey orders nodes by their vertex, in its high half, and then by their offset along the flow. Its low two bits
// are a tag, which says what a point is.
type flowKey uint64

const (
	joinTag flowKey = iota
	noTag
	yesTag
	queryTag // sorts after any point at the same node
	tagMask  = queryTag
)

func startOf(vertex int32) flowKey { return flowKey(vertex) << 32 }
func (k flowKey) vertex() int32    { return int32(k >> 32) }

// before returns the last key before all those of the node at k.
func (k flowKey) before() flowKey { return k&^tagMask - 1 }

// keyOf returns 0 for a node that the tree leaves out.
func (t *blockTree) keyOf(n Node) flowKey {
	p := t.blocks.positionOf(n)
	if p.block == 0 || t.vertex[p.block] < 0 {
		return 0
	}
	if t.direction == future {
		p.offset = endOffset - p.offset
	}
	return startOf(t.vertex[p.block]) | flowKey(p.offset)<<2
}

// isAbove reports whether k lies on the way from the root to another key.
func (t *blockTree) isAbove(k, other flowKey) bool {
	return k <= other && other.vertex() < t.end[k.vertex()]
}

// segmentAt returns the last segment that starts at or before k. The first starts at 0.
func segmentAt(segments []segment, k flowKey) *segment {
	low, size := 0, len(segments)
	for size > 1 {
		half := size / 2
		if segments[low+half].from <= k {
			low += half
		}
		size -= half
	}
	return &segments[low]
}

// A segmenter divides a tree among some points.
type segmenter struct {
	points   []flowKey // sorted; point 0 is the root
	segments []segment
	above    []int32 // the points above the one that findSegments has come to
}

// findSegments gives each key to the nearest point above it. A point's segment lasts until the next point, or until
// its subtree ends and the point above it takes over again.
func (s *segmenter) findSegments(t *blockTree) {
	s.segments, s.above = append(s.segments[:0], segment{}), append(s.above[:0], 0)
	leaveSubtreesBefore := func(vertex int32) {
		for last := len(s.above) - 1; last > 0; last-- {
			end := t.end[s.points[s.above[last]].vertex()]
			if end > vertex {
				return
			}
			s.above = s.above[:last]
			s.addSegment(startOf(end), s.above[last-1])
		}
	}
	for p := int32(1); int(p) < len(s.points); p++ {
		k := s.points[p]
		leaveSubtreesBefore(k.vertex())
		s.above = append(s.above, p)
		s.addSegment(k, p)
	}
	leaveSubtreesBefore(math.MaxInt32)
}

func (s *segmenter) addSegment(from flowKey, point int32) {
	if last := &s.segments[len(s.segments)-1]; last.from == from {
		last.value = point
	} else {
		s.segments = append(s.segments, segment{from: from, value: point})
	}
}
