package dataflow

import "iter"

// Maps is the lattice of the maps from the numbers below some size to another lattice, ordered key by key.
type Maps[V comparable] struct {
	values Lattice[V]
	cells  *trie[V]
	top    Map[V]
}

// A Map is an element of [Maps]. It is immutable: With returns a new map.
type Map[V comparable] struct {
	cells *trie[V]
	root  ref
}

// NewMaps returns the lattice of the maps from the numbers 0 to size-1.
func NewMaps[V comparable](size int, values Lattice[V]) *Maps[V] {
	l := &Maps[V]{values: values, cells: newTrie(size, values.Bottom())}
	l.top = l.Bottom()
	for key := range size {
		l.top = l.top.With(key, values.Top())
	}
	return l
}

// Bottom returns the map of every key to the bottom.
func (l *Maps[V]) Bottom() Map[V] { return Map[V]{cells: l.cells} }

// Top returns the map of every key to the top.
func (l *Maps[V]) Top() Map[V] { return l.top }

// Join joins the values of each key.
func (l *Maps[V]) Join(a, b Map[V]) Map[V] {
	return Map[V]{l.cells, l.cells.combine(opJoin, l.values.Join, a.root, b.root, l.cells.height)}
}

// Meet meets the values of each key.
func (l *Maps[V]) Meet(a, b Map[V]) Map[V] {
	return Map[V]{l.cells, l.cells.combine(opMeet, l.values.Meet, a.root, b.root, l.cells.height)}
}

// Summer returns a function that adds up the weights of what [Map.All] yields. Summing many related maps with it
// costs time only where they differ.
func (l *Maps[V]) Summer(weight func(V) int) func(Map[V]) int {
	sum := l.cells.summer(weight)
	return func(m Map[V]) int { return sum(m.root) }
}

func (l *Maps[V]) work() int { return l.cells.steps + workOf(l.values) }

// Get returns the value of a key.
func (m Map[V]) Get(key int) V { return m.cells.get(m.root, key) }

// With returns m with one key's value replaced.
func (m Map[V]) With(key int, v V) Map[V] { return Map[V]{m.cells, m.cells.set(m.root, key, v)} }

// All returns the keys whose values are not the bottom, in increasing order, with those values.
func (m Map[V]) All() iter.Seq2[int, V] {
	return func(yield func(int, V) bool) { m.cells.each(m.root, m.cells.height, 0, yield) }
}
