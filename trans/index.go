package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// The topics that answers watch. Those of the variables and constants come last.
const (
	topicAnything  ctl.Topic = iota + 1
	topicIndirect            // the statements that may touch what they do not name
	topicAddressed           // which variables have their address taken
	topicLoops               // dominance and loops among the nodes that there were
	topicKinds               // the statements of each kind
	topicValues    = topicKinds + ir.StmtKinds
)

// topicsOf returns the topics of a variable's mentions on one side: their roles, and their whole statements.
func topicsOf(v *ir.Var, s side) (roles, statements ctl.Topic) {
	roles = topicValues + 5*ctl.Topic(v.ID) + 2*ctl.Topic(s)
	return roles, roles + 1
}

// topicOfConstant takes the constant's key.
func topicOfConstant(key int32) ctl.Topic { return topicValues + 5*ctl.Topic(key/2) + 4 }

// An index lists the nodes by what they mention. Rewrites only add to a list, so it may hold too many.
type index struct {
	mentions        [][]ctl.Node // by variable and side
	indirect        []ctl.Node
	byKind          *[ir.StmtKinds][]ctl.Node // nil until needed
	byConst         map[int32][]ctl.Node      // by key; nil until needed
	addressed       effects.Addressed
	old, now, asked mentions // scratch
}

func listOf(v *ir.Var, s side) int32 { return v.ID*int32(sides) + int32(s) }

func (m *model) indexed() *index {
	if m.index != nil {
		return m.index
	}
	x := &index{mentions: make([][]ctl.Node, len(m.fn.Vars)*int(sides))}
	pairs := make([][2]int32, 0, 5*len(m.fn.Nodes)/2)
	for n := range m.fn.All() {
		for _, one := range x.now.of(n.Stmt).list {
			pairs = append(pairs, [2]int32{listOf(one.v, one.role.side()), n.ID})
		}
		if x.now.pointers {
			x.addressed.Count(n.Stmt, 1)
			x.indirect = append(x.indirect, n.ID)
		}
	}
	lists := graph.FromEdges(len(x.mentions), pairs)
	for id := range x.mentions {
		x.mentions[id] = slices.Clip(lists.Of(int32(id)))
	}
	m.index = x
	return x
}

// addressed returns the variables whose address is taken, for a question about a node that pointers may concern.
func (m *model) addressed() effects.Addressed {
	m.checker.Watch(topicAddressed)
	return m.indexed().addressed
}

// mentionsOf is a support for a predicate that asks only for the variable's role.
func (m *model) mentionsOf(v *ir.Var, s side) ctl.List {
	if isPlaceholder(v) {
		return ctl.List{Topic: ctl.NoTopic, Labels: ctl.NoTopic}
	}
	roles, statements := topicsOf(v, s)
	return ctl.List{Nodes: m.indexed().mentions[listOf(v, s)], Topic: roles, Labels: statements}
}

func listAbout(nodes []ctl.Node, t ctl.Topic) ctl.List {
	return ctl.List{Nodes: nodes, Topic: t, Labels: t}
}

func (m *model) mentionsOfConstant(c *ir.Expr) ctl.List {
	x := m.indexed()
	if x.byConst == nil {
		x.byConst = map[int32][]ctl.Node{}
		for n := range m.fn.All() {
			m.eachConstant(n.Stmt, func(key int32) { x.byConst[key] = append(x.byConst[key], n.ID) })
		}
	}
	key := m.Key(c)
	return listAbout(x.byConst[key], topicOfConstant(key))
}

func (m *model) eachConstant(s ir.Stmt, visit func(key int32)) {
	s.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpConst {
			visit(m.Key(e))
		}
	})
}

func (m *model) indirectNodes() ctl.List {
	return listAbout(m.indexed().indirect, topicIndirect)
}

func (m *model) nodesOfKind(kind ir.StmtKind) ctl.List {
	x := m.indexed()
	if x.byKind == nil {
		x.byKind = new([ir.StmtKinds][]ctl.Node)
		for n := range m.fn.All() {
			x.byKind[n.Kind] = append(x.byKind[n.Kind], n.ID)
		}
	}
	return listAbout(x.byKind[kind], topicKinds+ctl.Topic(kind))
}

// restate records that n holds another statement than it did. A node that comes or goes held, or holds, a skip.
func (m *model) restate(n *ir.Node, old, now ir.Stmt) {
	m.digest += mix(hashStmt(now), uint64(n.ID)) - mix(hashStmt(old), uint64(n.ID))
	m.touch(n)
	m.checker.TopicChangedAt(topicKinds+ctl.Topic(old.Kind), n.ID)
	m.checker.TopicChangedAt(topicKinds+ctl.Topic(now.Kind), n.ID)
	x := m.index
	if x == nil {
		return
	}
	add := func(list *[]ctl.Node) {
		if len(*list) == 0 || (*list)[len(*list)-1] != n.ID {
			*list = append(*list, n.ID)
		}
	}
	wasIndirect, isIndirect := x.old.of(old).pointers, x.now.of(now).pointers
	for _, one := range x.old.list {
		m.touchMention(n, one, &x.now)
	}
	for _, one := range x.now.list {
		if m.touchMention(n, one, &x.old) {
			add(&x.mentions[listOf(one.v, one.role.side())])
		}
	}
	if x.byConst != nil {
		m.eachConstant(old, func(key int32) { m.checker.TopicChangedAt(topicOfConstant(key), n.ID) })
		m.eachConstant(now, func(key int32) {
			m.checker.TopicChangedAt(topicOfConstant(key), n.ID)
			x.byConst[key] = append(x.byConst[key], n.ID)
		})
	}
	if x.byKind != nil && (now.Kind != old.Kind || now.Kind == ir.Skip) {
		add(&x.byKind[now.Kind])
	}
	if isIndirect && !wasIndirect {
		add(&x.indirect)
	}
	if isIndirect || wasIndirect {
		m.checker.TopicChangedAt(topicIndirect, n.ID)
		m.recount(now, 1)
		m.recount(old, -1)
	}
}

// touchMention reports a change to a statement that has a mention, and whether the other version may lack it.
func (m *model) touchMention(n *ir.Node, one mention, other *mentions) (differs bool) {
	roles, statements := topicsOf(one.v, one.role.side())
	if m.checker.TopicChangedAt(statements, n.ID); other.surelyHas(one) {
		return false
	}
	m.checker.TopicChangedAt(roles, n.ID)
	return true
}

// recount adds or takes away the addresses that s takes, and reports it if a variable's first or last is among them.
func (m *model) recount(s ir.Stmt, by int32) {
	a := &m.index.addressed
	untaken := func(e *ir.Expr) bool { return e.Op == ir.OpAddr && !a.Has(e.Args[0].Var) }
	first := s.Any(untaken)
	if a.Count(s, by); first || s.Any(untaken) {
		m.checker.TopicChanged(topicAddressed)
	}
}

// touch records that the statement of n, or an edge at it, has changed.
func (m *model) touch(n *ir.Node) {
	m.checker.NodeChanged(n.ID)
	m.touched = append(m.touched, n.ID)
	m.nests.changed(n)
}
