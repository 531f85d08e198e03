package region

import (
	"fmt"
	"slices"

	"transcheck/ir"
)

// A Block is the value of a `block` metavariable: a sequence of statements, perhaps of none.
type Block struct {
	Nodes       []*ir.Node // in source order
	Entry, Next *ir.Node   // where control enters, and where it goes on; the same if the block is empty
	Parts       []*Block   // if the block was put together by Join; it then has no Entry and no Next

	places map[*ir.Node]int // nil until needed
}

// Contains reports whether n is one of b's nodes.
func (b *Block) Contains(n *ir.Node) bool {
	if b.places == nil {
		b.places = positions(b.Nodes)
	}
	_, ok := b.places[n]
	return ok
}

// Join returns the block that runs the parts in the order given.
func Join(parts []*Block) *Block {
	b := &Block{Parts: parts}
	for _, part := range parts {
		b.Nodes = append(b.Nodes, part.Nodes...)
	}
	return b
}

// Equal reports whether other is a block of the same nodes, in the same order.
func (b *Block) Equal(other any) bool {
	c, ok := other.(*Block)
	return ok && b.Next == c.Next && b.Entry == c.Entry && slices.Equal(b.Nodes, c.Nodes) &&
		slices.EqualFunc(b.Parts, c.Parts, func(p, q *Block) bool { return p.Equal(q) })
}

// String returns the lines that b covers.
func (b *Block) String() string {
	if len(b.Nodes) == 0 {
		return "{}"
	}
	if b.Parts != nil {
		return fmt.Sprint(b.Parts)
	}
	first, last := b.Nodes[0].Line, b.Nodes[0].Line
	for _, n := range b.Nodes {
		first, last = min(first, n.Line), max(last, n.Line)
	}
	if first == last {
		return fmt.Sprintf("{line %d}", first)
	}
	return fmt.Sprintf("{lines %d-%d}", first, last)
}

// positions returns the index of each node.
func positions(nodes []*ir.Node) map[*ir.Node]int {
	at := make(map[*ir.Node]int, len(nodes))
	for i, n := range nodes {
		at[n] = i
	}
	return at
}

// sameCode reports whether two blocks have the same statements and the same edges between them.
func (b *Block) sameCode(c *Block) bool {
	inB, inC := positions(b.Nodes), positions(c.Nodes)
	inB[b.Next], inC[c.Next] = -1, -1
	same := func(m, n *ir.Node) bool { return inB[m] == inC[n] }
	return same(b.Entry, c.Entry) && slices.EqualFunc(b.Nodes, c.Nodes, func(m, n *ir.Node) bool {
		return m.Equal(n.Stmt) && slices.EqualFunc(m.Succs(), n.Succs(), same)
	})
}
