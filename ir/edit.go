package ir

import (
	"fmt"
	"iter"
)

// predLists threads the edges into each node as a doubly linked list. Edge 2*id+slot leaves node id.
type predLists struct {
	first      []int32 // by node; -1 for none
	next, prev []int32 // by edge
}

func (f *Func) predLists() *predLists {
	if f.preds == nil {
		n := len(f.Nodes)
		p := &predLists{first: make([]int32, n), next: make([]int32, 2*n), prev: make([]int32, 2*n)}
		for id := range p.first {
			p.first[id] = -1
		}
		for id := n - 1; id >= 0; id-- {
			if node := f.Nodes[id]; !node.Removed {
				for slot, to := range node.Succs() {
					p.link(int32(2*id+slot), to.ID)
				}
			}
		}
		f.preds = p
	}
	return f.preds
}

func (p *predLists) link(edge, to int32) {
	head := p.first[to]
	p.next[edge] = head
	p.prev[edge] = -1
	p.first[to] = edge
	if head >= 0 {
		p.prev[head] = edge
	}
}

func (p *predLists) unlink(edge, to int32) {
	next, prev := p.next[edge], p.prev[edge]
	if next >= 0 {
		p.prev[next] = prev
	}
	if prev >= 0 {
		p.next[prev] = next
	} else {
		p.first[to] = next
	}
}

// Preds returns the edges into n, from reachable nodes or not, each as its source and its slot in Succ.
// The loop's body may redirect the edge that it is given.
func (f *Func) Preds(n *Node) iter.Seq2[*Node, int] {
	return func(yield func(*Node, int) bool) {
		p := f.predLists()
		for edge := p.first[n.ID]; edge >= 0; {
			next := p.next[edge]
			if !yield(f.Nodes[edge>>1], int(edge&1)) {
				return
			}
			edge = next
		}
	}
}

// SetSucc makes an edge of n lead to another node, or with nil takes it away.
func (f *Func) SetSucc(n *Node, slot int, to *Node) {
	if p, edge := f.preds, 2*n.ID+int32(slot); p != nil {
		if old := n.Succ[slot]; old != nil {
			p.unlink(edge, old.ID)
		}
		if to != nil {
			p.link(edge, to.ID)
		}
	}
	n.Succ[slot], f.edited = to, true
}

// Insert adds a node without edges, made for the node origin, and places it just after another in source order.
func (f *Func) Insert(s Stmt, origin, after *Node) *Node {
	n := &Node{Stmt: s, ID: int32(len(f.Nodes)), Origin: origin.Origin, Pos: origin.Pos, Line: origin.Line}
	f.sourceOrder().insert(after.ID)
	f.Nodes = append(f.Nodes, n)
	if p := f.preds; p != nil {
		p.first = append(p.first, -1)
		p.next = append(p.next, -1, -1)
		p.prev = append(p.prev, -1, -1)
	}
	return n
}

// Remove takes n and its outgoing edges out of the graph, and leads the edges into it to another node.
func (f *Func) Remove(n, to *Node) {
	f.SetSucc(n, 0, nil)
	f.SetSucc(n, 1, nil)
	for from, slot := range f.Preds(n) {
		f.SetSucc(from, slot, to)
	}
	n.Removed = true
}

// CheckEdges reports what is wrong with the edges that leave n, if anything.
func (f *Func) CheckEdges(n *Node) error {
	want := [2]bool{n.Kind != Exit, n.Kind == Cond}
	for slot, to := range n.Succ {
		switch {
		case to == nil && want[slot]:
			return fmt.Errorf("node %s (`%s`) has no %s edge", n.Name(), n, n.EdgeKind(slot))
		case to == nil:
		case !want[slot]:
			return fmt.Errorf("node %s (`%s`) has an edge too many", n.Name(), n)
		case to.Removed || to == f.Entry:
			return fmt.Errorf("node %s (`%s`) has an edge to the entry or to a removed node", n.Name(), n)
		case n.Kind == Return && to != f.Exit:
			return fmt.Errorf("node %s (`%s`) does not lead to the exit", n.Name(), n)
		}
	}
	return nil
}

// Verify reports the first way in which the graph is ill-formed.
func (f *Func) Verify() error {
	for n := range f.All() {
		if err := f.CheckEdges(n); err != nil {
			return err
		}
	}
	return nil
}
