package ir

import (
	"cmp"
	"slices"
)

// A gotoSite is where a `goto` stands. Jumps are edges, so a cycle of nothing but jumps has no node to lead to.
// It gets a `skip` that leads to itself, at the site of one of its gotos.
type gotoSite struct {
	node   *Node // that `skip`, once it is made
	mark   int   // the index of the jump's mark
	before int32 // the ID of the next node
	pos    Pos
	line   int32
}

// followJumps gives every label its node, by following each chain of jumps to its end. It marks the labels on the
// current chain, so that it notices a cycle.
func (b *Builder) followJumps() (selfLoops []gotoSite) {
	const onPath = -1
	var path []Label
	for start := Label(1); int(start) < len(b.targets); start++ {
		l := start
		path = path[:0]
		for b.targets[l].node == nil && b.targets[l].alias != onPath {
			if !b.targets[l].placed { // nothing jumps here
				b.targets[l].node = b.f.Exit
				break
			}
			path = append(path, l)
			l, b.targets[l].alias = b.targets[l].alias, onPath
		}
		if b.targets[l].node == nil {
			selfLoops = append(selfLoops, b.selfLoop(path[slices.Index(path, l):]))
			l = path[len(path)-1]
			b.targets[l].node = selfLoops[len(selfLoops)-1].node
		}
		for _, passed := range path {
			b.targets[passed].node = b.targets[l].node
		}
	}
	return selfLoops
}

// selfLoop makes the node for a cycle of labels. Only a `goto` leads back to a label, so the cycle holds one.
func (b *Builder) selfLoop(cycle []Label) gotoSite {
	via := int32(-1)
	for _, l := range cycle {
		via = max(via, b.targets[l].via)
	}
	s := b.gotos[via]
	s.node = &Node{Pos: s.pos, Line: s.line, Nth: 1}
	s.node.Succ[0] = s.node
	return s
}

// placeSelfLoops puts those nodes in their places in the source order, and numbers all nodes anew.
func (b *Builder) placeSelfLoops(selfLoops []gotoSite) {
	slices.SortFunc(selfLoops, func(x, y gotoSite) int {
		return cmp.Or(cmp.Compare(x.mark, y.mark), cmp.Compare(x.before, y.before))
	})
	old, marks := b.nodes, b.f.Layout.Marks
	b.nodes = make([]*Node, 0, len(old)+len(selfLoops))
	onLine := map[int32]int32{}
	for _, n := range old[1 : len(old)-1] {
		onLine[n.Line] = max(onLine[n.Line], n.Nth)
	}
	next := 0
	for id, n := range old {
		for ; next < len(selfLoops) && int(selfLoops[next].before) == id; next++ {
			s := selfLoops[next].node
			onLine[s.Line]++
			s.Nth, b.nodes = onLine[s.Line], append(b.nodes, s)
		}
		b.nodes = append(b.nodes, n)
	}
	for id, n := range b.nodes {
		n.ID, n.Origin = int32(id), int32(id)
	}
	next = 0
	for i := range marks {
		for next < len(selfLoops) && selfLoops[next].mark <= i {
			next++
		}
		m := &marks[i]
		m.Before += int32(next)
		if m.Kind.IsBrace() {
			m.Ref = old[m.Ref].ID
		}
	}
}
