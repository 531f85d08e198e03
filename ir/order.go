package ir

import (
	"cmp"
	"slices"
)

// A sourceOrder keeps the source order under insertion, with ranks that compare in constant time
// (Bender et al., "Two simplified algorithms for maintaining order in a list", 2002).
type sourceOrder struct {
	next, prev []int32 // -1 past the ends
	rank       []uint64
}

const rankGap = 1 << 32

func (f *Func) sourceOrder() *sourceOrder {
	if f.order == nil {
		n := len(f.Nodes)
		o := &sourceOrder{next: make([]int32, n), prev: make([]int32, n), rank: make([]uint64, n)}
		for id := range n {
			o.next[id] = int32(id + 1)
			o.prev[id] = int32(id - 1)
			o.rank[id] = uint64(id) * rankGap
		}
		o.next[n-1] = -1
		f.order = o
	}
	return f.order
}

func (o *sourceOrder) clone() *sourceOrder {
	if o == nil {
		return nil
	}
	return &sourceOrder{next: slices.Clone(o.next), prev: slices.Clone(o.prev), rank: slices.Clone(o.rank)}
}

// insert places the next new ID behind a node other than the exit.
func (o *sourceOrder) insert(after int32) {
	id, next := int32(len(o.rank)), o.next[after]
	o.next = append(o.next, next)
	o.prev = append(o.prev, after)
	o.rank = append(o.rank, 0)
	o.next[after], o.prev[next] = id, id
	// Spread out the shortest stretch that has room to spare.
	base := o.rank[after]
	count := uint64(2)
	end := next
	for o.rank[end]-base <= count*count {
		if o.next[end] < 0 {
			o.rank[end] = base + count*rankGap
			break
		}
		count, end = count+1, o.next[end]
	}
	gap := (o.rank[end] - base) / count
	for at := id; at != end; at = o.next[at] {
		base += gap
		o.rank[at] = base
	}
}

// After returns the node that follows n in source order, removed or not; nil for the exit.
func (f *Func) After(n *Node) *Node {
	switch {
	case n == f.Exit:
		return nil
	case f.order == nil:
		return f.Nodes[n.ID+1]
	}
	return f.Nodes[f.order.next[n.ID]]
}

// Before returns the node that n follows in source order, removed or not; nil for the entry.
func (f *Func) Before(n *Node) *Node {
	switch {
	case n == f.Entry:
		return nil
	case f.order == nil:
		return f.Nodes[n.ID-1]
	}
	return f.Nodes[f.order.prev[n.ID]]
}

// Compare orders two node IDs by their place in the source.
func (f *Func) Compare(a, b int32) int {
	if f.order == nil {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(f.order.rank[a], f.order.rank[b])
}
