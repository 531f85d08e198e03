package dataflow

import (
	"math/bits"
	"slices"
)

const (
	fanBits = 3
	fanOut  = 1 << fanBits
)

// A ref names a node of a trie, or at height 0 a leaf. The zero ref is the subtree whose leaves are all leaves[0].
type ref int32

// A trie holds immutable arrays of V as hash-consed trees: equal subtrees are one node. So equality is ==, and
// combining two arrays costs only where they differ. Results are cached, as in a BDD package (Brace, Rudell and Bryant,
// "Efficient implementation of a BDD package", 1990).
type trie[V comparable] struct {
	height  int
	nodes   [][fanOut]ref
	unique  []ref // an open hash table of the nodes, at most half full
	leaves  []V
	leafRef map[V]ref
	cache   []cached // direct-mapped; losing an entry costs only time
	steps   int      // the nodes looked up or made, for the budget
}

type cached struct {
	a, b, result ref
	op           operation
	height       uint8
}

// An operation says how two subtrees combine when they are equal or one is zero.
type operation uint8

const (
	opJoin operation = iota + 1
	opMeet
	opMinus
)

func newTrie[V comparable](length int, zero V) *trie[V] {
	return &trie[V]{
		height:  (bits.Len(uint(max(length-1, 0))) + fanBits - 1) / fanBits,
		nodes:   make([][fanOut]ref, 1),
		unique:  make([]ref, 64),
		leaves:  []V{zero},
		leafRef: map[V]ref{zero: 0},
		cache:   make([]cached, 16),
	}
}

func (t *trie[V]) leaf(v V) ref {
	r, ok := t.leafRef[v]
	if !ok {
		r = ref(len(t.leaves))
		t.leafRef[v] = r
		t.leaves = append(t.leaves, v)
	}
	return r
}

func mix(hash uint64, a, b ref) uint64 {
	hash = (hash ^ uint64(a) ^ uint64(b)<<32) * 0x9e3779b97f4a7c15
	return hash ^ hash>>32
}

// slot returns the entry of the unique table that holds the node with these children, or should.
func (t *trie[V]) slot(children *[fanOut]ref) *ref {
	var hash uint64
	for i := 0; i < fanOut; i += 2 {
		hash = mix(hash, children[i], children[i+1])
	}
	for mask := uint64(len(t.unique) - 1); ; hash++ {
		if slot := &t.unique[hash&mask]; *slot == 0 || t.nodes[*slot] == *children {
			return slot
		}
	}
}

// node returns the one node that has these children, and makes it if need be.
func (t *trie[V]) node(children *[fanOut]ref) ref {
	t.steps++
	if *children == t.nodes[0] {
		return 0
	}
	if 2*len(t.nodes) > len(t.unique) {
		t.cache = make([]cached, len(t.unique)/4)
		t.unique = make([]ref, 4*len(t.unique))
		t.nodes = slices.Grow(t.nodes, len(t.unique)/2-len(t.nodes)+1) // append would copy them six times as often
		for r := 1; r < len(t.nodes); r++ {
			*t.slot(&t.nodes[r]) = ref(r)
		}
	}
	slot := t.slot(children)
	if *slot == 0 {
		*slot = ref(len(t.nodes))
		t.nodes = append(t.nodes, *children)
	}
	return *slot
}

func branch(index, height int) int { return index >> (fanBits * (height - 1)) % fanOut }

func (t *trie[V]) get(r ref, index int) V {
	for height := t.height; height > 0; height-- {
		r = t.nodes[r][branch(index, height)]
	}
	return t.leaves[r]
}

func (t *trie[V]) set(r ref, index int, v V) ref {
	if t.get(r, index) == v {
		return r
	}
	return t.replaceLeaf(r, t.height, index, t.leaf(v))
}

func (t *trie[V]) replaceLeaf(r ref, height, index int, leaf ref) ref {
	if height == 0 {
		return leaf
	}
	children, i := t.nodes[r], branch(index, height)
	children[i] = t.replaceLeaf(children[i], height-1, index, leaf)
	return t.node(&children)
}

// combine applies f to the leaves of a and b pairwise. Each operation must always come with the same f.
func (t *trie[V]) combine(op operation, f func(V, V) V, a, b ref, height int) ref {
	switch {
	case op == opJoin && a == 0:
		return b
	case op == opMeet && b == 0, op == opMinus && a == b:
		return 0
	case a == b || a == 0 || b == 0:
		return a
	case height == 0:
		return t.leaf(f(t.leaves[a], t.leaves[b]))
	}
	hash := mix(uint64(op), a, b)
	if c := t.cache[hash&uint64(len(t.cache)-1)]; c == (cached{a, b, c.result, op, uint8(height)}) {
		return c.result
	}
	children, others := t.nodes[a], t.nodes[b]
	for i := range children {
		children[i] = t.combine(op, f, children[i], others[i], height-1)
	}
	result := t.node(&children)
	t.cache[hash&uint64(len(t.cache)-1)] = cached{a, b, result, op, uint8(height)}
	return result
}

// each yields the leaves that are not zero, in order, and reports whether it got to the end.
func (t *trie[V]) each(r ref, height, prefix int, yield func(int, V) bool) bool {
	switch {
	case r == 0:
		return true
	case height == 0:
		return yield(prefix, t.leaves[r])
	}
	for i, child := range t.nodes[r] {
		if !t.each(child, height-1, prefix*fanOut+i, yield) {
			return false
		}
	}
	return true
}

// summer returns a function that adds up the weights of the leaves that are not zero, once for each shared subtree.
func (t *trie[V]) summer(weight func(V) int) func(ref) int {
	type subtree struct{ root, height ref }
	known := map[subtree]int{}
	var sum func(s subtree) int
	sum = func(s subtree) int {
		switch {
		case s.root == 0:
			return 0
		case s.height == 0:
			return weight(t.leaves[s.root])
		}
		total, ok := known[s]
		if !ok {
			for _, child := range t.nodes[s.root] {
				total += sum(subtree{child, s.height - 1})
			}
			known[s] = total
		}
		return total
	}
	return func(r ref) int { return sum(subtree{r, ref(t.height)}) }
}
