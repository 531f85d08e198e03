package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ctl/graph"
	"transcheck/ir"
)

// A partIndex lists a function's nodes by the parts of their expressions: each literal, and each operator with its
// operands. A search for `a * b + c` then visits the nodes that have it, and not all that mention a. Parts go by their
// hashes alone, since a list may hold more nodes than it must.
type partIndex struct {
	numbers  map[uint64]int32 // by hash
	nodes    [][]ctl.Node     // by number
	old, now []int32          // scratch for update
}

func newPartIndex(fn *ir.Func) *partIndex {
	x := &partIndex{numbers: make(map[uint64]int32, len(fn.Nodes))}
	pairs := make([][2]int32, 0, 4*len(fn.Nodes))
	for n := range fn.All() {
		x.eachPart(n.Stmt, func(k int32) { pairs = append(pairs, [2]int32{k, n.ID}) })
	}
	lists := graph.FromEdges(len(x.nodes), pairs)
	for k := range x.nodes {
		x.nodes[k] = slices.Clip(slices.Compact(lists.Of(int32(k))))
	}
	return x
}

// number returns that of the part with a hash, which no statement need have yet.
func (x *partIndex) number(hash uint64) int32 {
	k, known := x.numbers[hash]
	if !known {
		k = int32(len(x.nodes))
		x.numbers[hash] = k
		x.nodes = append(x.nodes, nil)
	}
	return k
}

func (x *partIndex) eachPart(s ir.Stmt, visit func(k int32)) {
	for _, e := range []*ir.Expr{s.Dst, s.Src} {
		if e != nil {
			x.hashParts(e, visit)
		}
	}
}

// hashParts is hashExpr, and visits the parts on its way.
func (x *partIndex) hashParts(e *ir.Expr, visit func(k int32)) uint64 {
	hash := hashHead(e)
	for _, arg := range e.Args {
		hash = mix(hash, x.hashParts(arg, visit))
	}
	if e.Op != ir.OpVar {
		visit(x.number(hash))
	}
	return hash
}

// update records that n holds another statement than it did, and calls changed with each part of either.
func (x *partIndex) update(n *ir.Node, old, now ir.Stmt, changed func(k int32)) {
	for _, k := range x.distinct(&x.old, old) {
		changed(k)
	}
	for _, k := range x.distinct(&x.now, now) {
		if _, had := slices.BinarySearch(x.old, k); !had {
			x.nodes[k] = append(x.nodes[k], n.ID)
			changed(k)
		}
	}
}

// distinct puts the sorted numbers of a statement's parts into a scratch list, and returns it.
func (x *partIndex) distinct(list *[]int32, s ir.Stmt) []int32 {
	*list = (*list)[:0]
	x.eachPart(s, func(k int32) { *list = append(*list, k) })
	slices.Sort(*list)
	*list = slices.Compact(*list)
	return *list
}

func (x *partIndex) has(s ir.Stmt, part int32) (found bool) {
	x.eachPart(s, func(k int32) { found = found || k == part })
	return found
}
