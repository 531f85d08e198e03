package grade

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

// This file simulates a data cache. It is fully associative and evicts the least recently used line, so the misses do
// not depend on where arrays lie. It is small, so that runs of a few milliseconds overflow it. Scalar variables are
// taken to be in registers, and each array starts a line.

const (
	lineBytes  = 64
	cacheLines = 128
)

// A line is a block of memory that is cached as a whole.
type line struct {
	array *uint64 // the first element of an array that has no address; otherwise nil
	index uint64  // the offset in that array, or the address, in lines
}

// A cache counts the misses of one run. The zero value is empty.
type cache struct {
	lines  []line // the most recently used first
	misses int64
	places map[*ir.Node][]*ir.Expr // the elements and pointers' targets that each node accesses, in order
}

// observe makes the accesses of the node that is about to be executed.
func (c *cache) observe(state *interp.State) {
	for _, place := range c.placesOf(state.Node) {
		if l, ok := lineOf(state, place); ok {
			c.access(l)
		}
	}
}

func (c *cache) placesOf(n *ir.Node) []*ir.Expr {
	places, known := c.places[n]
	if known {
		return places
	}
	for a := range effects.Accesses(n.Stmt) {
		if a.Form == effects.Place && a.Mode != effects.Address && a.Ref.Op != ir.OpVar {
			places = append(places, a.Ref)
		}
	}
	if c.places == nil {
		c.places = map[*ir.Node][]*ir.Expr{}
	}
	c.places[n] = places
	return places
}

func (c *cache) access(l line) {
	at := slices.Index(c.lines, l)
	if at < 0 {
		c.misses++
		if len(c.lines) < cacheLines {
			c.lines = append(c.lines, l)
		}
		at = len(c.lines) - 1
	}
	copy(c.lines[1:at+1], c.lines[:at])
	c.lines[0] = l
}

// lineOf returns the line that holds a place. It reports false if the place cannot be evaluated.
func lineOf(state *interp.State, place *ir.Expr) (line, bool) {
	if address, ok := state.Locate(place); ok {
		return line{index: address / lineBytes}, true
	}
	array := place.Args[0].Var
	if place.Op != ir.OpIndex || array == nil || array.Type.Kind != ir.Array {
		return line{}, false
	}
	var element uint64 // counted row by row
	for dimension, subscript := range place.Args[1:] {
		value, ok := state.Eval(subscript)
		if !ok {
			return line{}, false
		}
		element = element*uint64(state.Extent(array, dimension)) + value.Bits
	}
	elements := state.Elements(array)
	if element >= uint64(len(elements)) {
		return line{}, false
	}
	size, _ := place.Type.Size()
	return line{&elements[0], element * uint64(size) / lineBytes}, true
}
