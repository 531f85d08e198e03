package trans

import (
	"transcheck/ctl"
	"transcheck/ir"
)

// aliasedMentions merges the lists of all the variables that a pointer or a callee may reach. A question about what a
// pointer leads to then has one list to look at, however many such variables there are.
type aliasedMentions struct {
	nodes      [sides][]ctl.Node
	isMerged   map[*ir.Var]bool
	isComplete bool // no variable has become one of them since they were last merged
}

func (x *index) mentionsOfAliased(s side) ctl.List {
	a := &x.aliased
	x.checker.Watch(topicAddressed)
	if !a.isComplete {
		x.eachAddressed(func(v *ir.Var) {
			if !a.isMerged[v] {
				remember(&a.isMerged, v, true)
				for s := range sides {
					a.nodes[s] = append(a.nodes[s], x.mentionsOf(v, s).Nodes...)
				}
			}
		})
		a.isComplete = true
	}
	return listAbout(a.nodes[s], topicAliased+ctl.Topic(s))
}

// updateAliased is the part of update for these lists. The scratch lists hold the node's old and new mentions.
func (x *index) updateAliased(n *ir.Node) {
	a := &x.aliased
	for _, one := range x.old.list {
		if a.isMerged[one.v] {
			x.checker.TopicChangedAt(topicAliased+ctl.Topic(one.side()), n.ID)
		}
	}
	for _, one := range x.now.list {
		switch {
		case a.isMerged[one.v]:
			if !x.old.surelyHas(one) {
				a.nodes[one.side()] = append(a.nodes[one.side()], n.ID)
			}
			x.checker.TopicChangedAt(topicAliased+ctl.Topic(one.side()), n.ID)
		case one.v.Global != nil && a.isComplete: // a rewrite has brought it into the function
			a.isComplete = false
			x.checker.TopicChanged(topicAddressed)
		}
	}
}
