package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
)

// A joinList holds the nodes that several edges lead to, as the support of the predicate `join`.
type joinList struct {
	nodes    []ctl.Node
	isListed map[*ir.Node]bool
	changed  []*ir.Node // since the list was last read. In the middle of an edit, many nodes are joins for a moment
}

// isJoin reports whether several edges lead to n.
func isJoin(fn *ir.Func, n *ir.Node) bool {
	edges := 0
	for range fn.Preds(n) {
		edges++
		if edges > 1 {
			break
		}
	}
	return edges > 1
}

func (x *index) joinNodes() ctl.List {
	if x.joins == nil {
		x.joins = &joinList{changed: slices.Collect(x.fn.All())}
	}
	list := x.joins
	for _, n := range list.changed {
		if !n.Removed && isJoin(x.fn, n) && !list.isListed[n] {
			remember(&list.isListed, n, true)
			list.nodes = append(list.nodes, n.ID)
		}
	}
	list.changed = list.changed[:0]
	return listAbout(list.nodes, topicJoins)
}

// nodeChanged records a change to a node's statement or to its edges.
func (x *index) nodeChanged(n *ir.Node) {
	if x.joins != nil && (x.joins.isListed[n] || isJoin(x.fn, n)) {
		x.joins.changed = append(x.joins.changed, n)
		x.checker.TopicChanged(topicJoins)
	}
}
