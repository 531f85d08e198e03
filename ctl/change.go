package ctl

// A client that changes its model reports each change with these methods, before it asks another question.

// NodeChanged reports that the label of n, or an edge into or out of it, has changed.
func (c *Checker) NodeChanged(n Node) {
	c.checkNode(n)
	c.cache.discardUnlessTracked()
	c.graph.reach.nodeChanged(n)
	c.nodeChanged(n)
}

// TopicChanged reports that a topic has changed.
func (c *Checker) TopicChanged(t Topic) {
	c.cache.discardUnlessTracked()
	c.invalidateItem(c.readers.byTopic, int32(t))
	c.invalidateItem(c.readers.guardsByTopic, int32(t))
}

// TopicChangedAt reports that a topic has changed because the label of n has, and for no other reason.
// It invalidates less than TopicChanged does.
func (c *Checker) TopicChangedAt(t Topic, n Node) {
	c.cache.discardUnlessTracked()
	c.invalidateItem(c.readers.byTopic, int32(t))
	c.guards.review(t, n)
}

// Spliced reports new or moved nodes that leave the paths between all others as they were: they lie on edges, or replace
// a region that has one way in and one way out. If loops is set, cycles may have come or gone with them.
// Taking out a node that has one successor needs no such report. The nodes at both ends still need NodeChanged.
func (c *Checker) Spliced(added []Node, loops bool) {
	c.cache.discardUnlessTracked()
	c.graph.spliced(added, loops)
}

// Reshaped reports any other change to the edges; from holds the nodes whose outgoing edges changed. It comes
// after NodeChanged for both ends of each such edge.
// It returns false if it knows that the entry reaches none of them, so that no path from the entry has changed.
func (c *Checker) Reshaped(from []Node) bool {
	c.cache.discardUnlessTracked()
	return c.graph.reshaped(from)
}
