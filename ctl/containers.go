package ctl

import "slices"

// pop takes the last item off a stack.
func pop[S ~[]T, T any](stack *S) T {
	last := len(*stack) - 1
	item := (*stack)[last]
	*stack = (*stack)[:last]
	return item
}

// intern numbers keys from zero, in the order in which it first sees them.
func intern[K comparable](numbers *map[K]int32, key K) int32 {
	number, known := (*numbers)[key]
	if !known {
		if *numbers == nil {
			*numbers = map[K]int32{}
		}
		number = int32(len(*numbers))
		(*numbers)[key] = number
	}
	return number
}

// A pool lends scratch values to calls that nest.
type pool[T any] []*T

func (p *pool[T]) get() *T {
	if len(*p) == 0 {
		return new(T)
	}
	return pop(p)
}

func (p *pool[T]) put(item *T) { *p = append(*p, item) }

// A nodeSet lists its nodes in the order in which they were added, and is emptied in constant time (Briggs and
// Torczon, "An efficient representation for sparse sets", 1993).
type nodeSet struct {
	order  []Node
	parent []int32 // for a search tree: by index in order, the index of the node that led to it
	index  []int32 // by node: its index in order, if it is there at all
}

func (s *nodeSet) clear() { s.order = s.order[:0] }

func (s *nodeSet) has(n Node) bool {
	at := int(s.index[n])
	return at < len(s.order) && s.order[at] == n
}

// add reports whether n is new.
func (s *nodeSet) add(n Node) bool {
	if s.has(n) {
		return false
	}
	s.index[n] = int32(len(s.order))
	s.order = append(s.order, n)
	return true
}

func (s *nodeSet) addAll(nodes []Node) {
	for _, n := range nodes {
		s.add(n)
	}
}

// addAndGoOn is add as the visitor of a scan that is not to stop.
func (s *nodeSet) addAndGoOn(n Node) bool {
	s.add(n)
	return false
}

// startTree begins a search tree at n.
func (s *nodeSet) startTree(n Node) {
	s.add(n)
	s.parent = append(s.parent[:0], 0)
}

// setParents makes the nodes that were added last the children of the one at an index.
func (s *nodeSet) setParents(at int) {
	for len(s.parent) < len(s.order) {
		s.parent = append(s.parent, int32(at))
	}
}

// keepPathTo leaves in order only the path from the start to the node at an index. s is then no longer a set.
func (s *nodeSet) keepPathTo(at int) {
	all := len(s.order)
	for ; at > 0; at = int(s.parent[at]) {
		s.order = append(s.order, s.order[at])
	}
	slices.Reverse(s.order[all:])
	s.order = append(s.order[:1], s.order[all:]...)
}

// grown returns s with at least n items, the new ones zero.
func grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	if n > cap(s) {
		return append(make([]T, 0, max(n, 2*cap(s))), s...)[:n]
	}
	clear(s[len(s):n])
	return s[:n]
}

// A pagedList only grows. It is kept in pages, so that a long one is never copied.
type pagedList[T any] struct {
	pages [][]T
	count int32
}

const (
	pageBits = 14
	pageSize = 1 << pageBits
)

func (l *pagedList[T]) at(i int32) *T { return &l.pages[i>>pageBits][i&(pageSize-1)] }

// add returns the index of the new item.
func (l *pagedList[T]) add(item T) int32 {
	page := int(l.count >> pageBits)
	if page == len(l.pages) { // the first page starts small, for the sake of small graphs
		l.pages = append(l.pages, make([]T, 0, max(min(page, 1)*pageSize, 32)))
	}
	l.pages[page] = append(l.pages[page], item)
	l.count++
	return l.count - 1
}
