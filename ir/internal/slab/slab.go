// Package slab allocates the many small values of a program in few large pieces.
package slab

import "slices"

// A Slab hands out pieces of chunks that double in size, so that a large program costs few allocations and
// a small one little memory.
type Slab[T any] struct {
	chunk []T
	used  int
}

const largestChunk = 8192

// Take returns n zero values.
func (s *Slab[T]) Take(n int) []T {
	if s.used+n > len(s.chunk) {
		s.chunk, s.used = make([]T, max(n, min(2*len(s.chunk)+8, largestChunk))), 0
	}
	s.used += n
	return s.chunk[s.used-n : s.used : s.used]
}

// One returns one zero value.
func (s *Slab[T]) One() *T { return &s.Take(1)[0] }

// Push is append that always doubles. Append grows a long slice by a quarter, and so touches five times its size.
func Push[T any](s []T, item T) []T {
	if len(s) == cap(s) {
		s = slices.Grow(s, len(s)+1)
	}
	return append(s, item)
}
