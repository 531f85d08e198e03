package dataflow

import (
	"iter"
	"math/bits"
)

const wordBits = 64

// A Powerset is the lattice of the sets of the numbers below some size, ordered by inclusion.
type Powerset struct {
	words *trie[uint64]
	top   Set
	count func(ref) int
}

// A Set is an element of a [Powerset]. It is immutable: its methods return new sets.
type Set struct {
	of   *Powerset
	root ref
}

// NewPowerset returns the lattice of the sets of the numbers from 0 to size-1.
func NewPowerset(size int) *Powerset {
	l := &Powerset{words: newTrie((size+wordBits-1)/wordBits, uint64(0))}
	l.top = l.Range(0, size)
	l.count = l.words.summer(bits.OnesCount64)
	return l
}

// Bottom returns the empty set.
func (l *Powerset) Bottom() Set { return Set{of: l} }

// Top returns the full set.
func (l *Powerset) Top() Set { return l.top }

// Join returns the union.
func (l *Powerset) Join(a, b Set) Set { return a.Union(b) }

// Meet returns the intersection.
func (l *Powerset) Meet(a, b Set) Set { return a.Intersect(b) }

// Range returns the set of the numbers from lo to hi-1.
func (l *Powerset) Range(lo, hi int) Set {
	s := l.Bottom()
	for lo < hi {
		n := min(hi-lo, wordBits-lo%wordBits)
		s.root = l.words.set(s.root, lo/wordBits, (1<<n-1)<<(lo%wordBits))
		lo += n
	}
	return s
}

func (l *Powerset) work() int { return l.words.steps + len(l.words.leaves) }

func (s Set) word(i int) uint64 { return s.of.words.get(s.root, i/wordBits) }

// Has reports whether i is in s.
func (s Set) Has(i int) bool { return s.word(i)>>(i%wordBits)&1 != 0 }

// With returns s with i added.
func (s Set) With(i int) Set {
	return Set{s.of, s.of.words.set(s.root, i/wordBits, s.word(i)|1<<(i%wordBits))}
}

// Without returns s with i taken out.
func (s Set) Without(i int) Set {
	return Set{s.of, s.of.words.set(s.root, i/wordBits, s.word(i)&^(1<<(i%wordBits)))}
}

// Union returns what is in s or in t.
func (s Set) Union(t Set) Set { return s.combine(opJoin, t, func(a, b uint64) uint64 { return a | b }) }

// Intersect returns what is in both s and t.
func (s Set) Intersect(t Set) Set {
	switch s.of.top {
	case s:
		return t
	case t:
		return s
	}
	return s.combine(opMeet, t, func(a, b uint64) uint64 { return a & b })
}

// Minus returns what is in s and not in t.
func (s Set) Minus(t Set) Set {
	return s.combine(opMinus, t, func(a, b uint64) uint64 { return a &^ b })
}

func (s Set) combine(op operation, t Set, f func(a, b uint64) uint64) Set {
	return Set{s.of, s.of.words.combine(op, f, s.root, t.root, s.of.words.height)}
}

// Len returns the number of members.
func (s Set) Len() int { return s.of.count(s.root) }

// All returns the members in increasing order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		s.of.words.each(s.root, s.of.words.height, 0, func(at int, word uint64) bool {
			for ; word != 0; word &= word - 1 {
				if !yield(at*wordBits + bits.TrailingZeros64(word)) {
					return false
				}
			}
			return true
		})
	}
}
