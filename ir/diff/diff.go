// Package diff finds the difference between two versions of a function.
//
//	d := diff.ByID(before, after, diff.All)
//	for _, n := range d.Changed(after) { … }   // what is new, or leads elsewhere
//
// Two nodes are twins if they are the same statement in the same place of each version. [ByID] finds the twins in a
// function and its rewritten clone, and [ByText] in any two. The latter is a guess, for pictures and coverage.
// [Comparer.Identical] says exactly whether there is no difference. All three take linear time.
package diff

import (
	"hash/maphash"
	"slices"

	"transcheck/ir"
)

// A Scope lists the nodes of a function that are compared, in source order.
type Scope func(*ir.Func) []*ir.Node

// All is the scope of every node of the graph.
func All(f *ir.Func) []*ir.Node { return slices.Collect(f.All()) }

// Reachable is the scope of the nodes that the entry leads to.
func Reachable(f *ir.Func) []*ir.Node {
	reached := f.Reachable()
	return slices.DeleteFunc(All(f), func(n *ir.Node) bool { return !reached[n.ID] })
}

// A Diff pairs the nodes of two versions. It is out of date once either is edited.
type Diff struct {
	before, after version
	matcher       matcher
}

type version struct {
	fn    *ir.Func
	nodes []*ir.Node // those in scope
	twins []*ir.Node // by ID
}

func newDiff(before, after *ir.Func, scope Scope) *Diff {
	return &Diff{
		before:  version{before, scope(before), make([]*ir.Node, len(before.Nodes))},
		after:   version{after, scope(after), make([]*ir.Node, len(after.Nodes))},
		matcher: matcher{Comparer: &Comparer{}},
	}
}

func (d *Diff) pairIfSame(n, m *ir.Node) {
	if d.matcher.sameNode(n, m) {
		d.before.twins[n.ID], d.after.twins[m.ID] = m, n
	}
}

// ByID compares a function with a clone of it that has been edited, and so has kept the IDs of its nodes.
func ByID(before, after *ir.Func, scope Scope) *Diff {
	d := newDiff(before, after, scope)
	for _, m := range d.after.nodes {
		if int(m.ID) < len(before.Nodes) && !before.Nodes[m.ID].Removed {
			d.pairIfSame(before.Nodes[m.ID], m)
		}
	}
	return d
}

// ByText compares any two functions, by a long common subsequence of their statements.
func ByText(before, after *ir.Func, scope Scope) *Diff {
	d := newDiff(before, after, scope)
	xs, ys := d.before.nodes, d.after.nodes
	commonSubsequence(hashes(xs), hashes(ys), func(i, j int) { d.pairIfSame(xs[i], ys[j]) })
	if slices.Contains(xs, before.Exit) && slices.Contains(ys, after.Exit) {
		d.pairIfSame(before.Exit, after.Exit)
	}
	return d
}

var seed = maphash.MakeSeed()

func hashes(nodes []*ir.Node) []uint64 {
	sums := make([]uint64, len(nodes))
	var text []byte
	for i, n := range nodes {
		text = n.Append(text[:0])
		sums[i] = maphash.Bytes(seed, text)
	}
	return sums
}

// Twin returns the twin of a node of either version, or nil.
func (d *Diff) Twin(n *ir.Node) *ir.Node {
	if nodes := d.before.fn.Nodes; int(n.ID) < len(nodes) && nodes[n.ID] == n {
		return d.before.twins[n.ID]
	}
	return d.after.twins[n.ID]
}

// Redirected reports whether an edge of n leads elsewhere than its twin's, for a reason other than a node that
// came or went.
func (d *Diff) Redirected(n *ir.Node, slot int) bool {
	twin := d.Twin(n)
	if twin == nil || n.Succ[slot] == nil {
		return false
	}
	expected, actual := d.Twin(n.Succ[slot]), twin.Succ[slot]
	return expected != nil && expected != actual && d.Twin(actual) != nil
}

// Unpaired returns the nodes of f, one of the two versions, that have no twin.
func (d *Diff) Unpaired(f *ir.Func) []*ir.Node {
	return d.filter(f, func(n *ir.Node) bool { return d.Twin(n) == nil })
}

// Changed returns the nodes of f, one of the two versions, that have no twin or a redirected edge.
func (d *Diff) Changed(f *ir.Func) []*ir.Node {
	return d.filter(f, func(n *ir.Node) bool { return d.Twin(n) == nil || d.Redirected(n, 0) || d.Redirected(n, 1) })
}

func (d *Diff) filter(f *ir.Func, keep func(*ir.Node) bool) (kept []*ir.Node) {
	nodes := d.after.nodes
	if f == d.before.fn {
		nodes = d.before.nodes
	}
	for _, n := range nodes {
		if keep(n) {
			kept = append(kept, n)
		}
	}
	return kept
}
