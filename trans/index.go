package trans

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// The index lists a function's nodes by what they mention: each variable, each kind of statement, and each part of
// an expression (parts.go).
// A predicate hands these lists to the checker as its support (support.go), the only nodes that need a look.
//
// Each list has a topic. The checker notes which topics an answer rests on, and update reports the topics that a
// changed statement belongs to, so only those answers are computed again.
//
// Invariant: a list holds at least the nodes that belong in it. Rewrites only add, so it may hold more.

// The topics that answers watch. Those of the variables and parts come last.
const (
	topicAnything  ctl.Topic = iota + 1
	topicIndirect            // the statements that may access what they do not name
	topicAddressed           // the aliases: which variables have their address taken, and where pointers may lead
	topicLoops               // dominance and loops, apart from the place of a newly inserted node
	topicJoins               // the nodes that several edges lead to
	topicAliased             // two, by side: the statements that name a variable which a pointer or a callee may reach
	_
	topicKinds  // the statements of each kind
	topicValues = topicKinds + ir.StmtKinds
)

// Past topicValues, the topics come in groups. Group k has two for each side of variable k, and one for part k.
const topicsPerGroup = 2*ctl.Topic(sides) + 1

// topicsOf returns the topics of a variable's mentions on one side. The first changes only when a statement accesses
// the variable in another way, and the second with any change to such a statement.
func topicsOf(v *ir.Var, s side) (accesses, statements ctl.Topic) {
	accesses = topicValues + topicsPerGroup*ctl.Topic(v.ID) + 2*ctl.Topic(s)
	return accesses, accesses + 1
}

// topicOfPart takes the part's number in the partIndex.
func topicOfPart(k int32) ctl.Topic { return topicValues + topicsPerGroup*ctl.Topic(k+1) - 1 }

// A side says whether a statement writes a variable, or reads it or takes its address.
type side uint8

const (
	targets side = iota
	operands
	sides
)

// A mention is an access to a variable, without its subscripts.
type mention struct {
	v          *ir.Var
	mode       effects.Mode
	overwrites bool
}

func (m mention) side() side {
	if m.mode == effects.Write {
		return targets
	}
	return operands
}

// mentions is a reusable list of those in one statement.
type mentions struct {
	list     []mention
	pointers bool // the statement may also access what it does not name, or takes an address
	indirect bool // it may access what it does not name
	numeric  bool // it touches only local numbers and arrays of them, so it has no bearing on aliases
}

// of fills ms for s, and returns it.
func (ms *mentions) of(s ir.Stmt) *mentions {
	ms.list, ms.pointers, ms.indirect = ms.list[:0], false, false
	ms.numeric = s.Kind != ir.Declare
	for a := range effects.Accesses(s) {
		ms.pointers = ms.pointers || a.Indirect() || a.Mode == effects.Address
		if a.Indirect() {
			ms.indirect = true
			continue
		}
		ms.numeric = ms.numeric && a.Ref.Type.Kind < ir.Pointer && a.Var.Global == nil
		ms.list = append(ms.list, mention{a.Var, a.Mode, a.Overwrites()})
	}
	return ms
}

// repeats reports whether mention i is like one just before it.
func (ms *mentions) repeats(i int) bool {
	const recent = 16
	return slices.Contains(ms.list[max(i-recent, 0):i], ms.list[i])
}

// surelyHas reports whether ms holds x. For a long statement it says no, which is the safe answer to its callers.
func (ms *mentions) surelyHas(x mention) bool {
	return len(ms.list) <= 32 && slices.Contains(ms.list, x)
}

// An index is built when it is first asked, and its lists by kind and by part later still.
type index struct {
	fn      *ir.Func
	checker *ctl.Checker
	values  *valueTable

	built        bool
	byVar        [][]ctl.Node // see listOf
	indirect     []ctl.Node
	byKind       *[ir.StmtKinds][]ctl.Node
	aliased      aliasedMentions
	joins        *joinList
	scannedNodes int // see countScan
	byPart       *partIndex
	taken        *effects.Aliases

	old, now, asked, listed mentions // scratch
}

func listOf(v *ir.Var, s side) int32 { return v.ID*int32(sides) + int32(s) }

func (x *index) build() {
	x.taken = effects.NewAliases(x.fn)
	pairs := make([][2]int32, 0, 5*len(x.fn.Nodes)/2)
	for n := range x.fn.All() {
		for _, one := range x.now.of(n.Stmt).list {
			pairs = append(pairs, [2]int32{listOf(one.v, one.side()), n.ID})
		}
		x.count(n.Stmt, &x.now, 1)
		if x.now.pointers {
			x.indirect = append(x.indirect, n.ID)
		}
	}
	x.byVar = make([][]ctl.Node, len(x.fn.Vars)*int(sides))
	lists := graph.FromEdges(len(x.byVar), pairs)
	for id := range x.byVar {
		x.byVar[id] = slices.Clip(slices.Compact(lists.Of(int32(id))))
	}
	x.built = true
}

func (x *index) ready() *index {
	if !x.built {
		x.build()
	}
	return x
}

// adopt shares the lists of another index of the function, which must then stay unchanged.
func (x *index) adopt(other *index) {
	x.built = true
	x.byVar = other.byVar
	x.indirect = other.indirect
	x.taken = other.taken.Fork()
}

// aliases returns the function's aliases.
func (x *index) aliases() *effects.Aliases {
	x.checker.Watch(topicAddressed)
	return x.ready().taken
}

// mentionsOf is the support of a predicate that asks only how a statement accesses v.
func (x *index) mentionsOf(v *ir.Var, s side) ctl.List {
	if isPlaceholder(v) {
		return ctl.List{Topic: ctl.NoTopic, Labels: ctl.NoTopic}
	}
	accesses, statements := topicsOf(v, s)
	return ctl.List{Nodes: x.ready().byVar[listOf(v, s)], Topic: accesses, Labels: statements, OnlyGrows: true}
}

func listAbout(nodes []ctl.Node, t ctl.Topic) ctl.List {
	return ctl.List{Nodes: nodes, Topic: t, Labels: t, OnlyGrows: true}
}

// countScan records that a search visits so many nodes because byPart is not built. Short searches do not count.
func (x *index) countScan(nodes int) {
	const shortScan = 32
	if nodes > shortScan {
		x.scannedNodes += nodes
	}
}

// isPartIndexDue reports whether the counted searches have cost about as much as building byPart would.
func (x *index) isPartIndexDue() bool {
	const stepsPerNode = 2
	return x.scannedNodes > stepsPerNode*len(x.fn.Nodes)
}

// mentionsOfPart returns the nodes that have a literal or a compound expression with that hash.
func (x *index) mentionsOfPart(hash uint64) ctl.List {
	if x.ready().byPart == nil {
		x.checker.Spend(len(x.fn.Nodes))
		x.byPart = newPartIndex(x.fn)
	}
	k := x.byPart.number(hash)
	return listAbout(x.byPart.nodes[k], topicOfPart(k))
}

func (x *index) indirectNodes() ctl.List { return listAbout(x.ready().indirect, topicIndirect) }

func (x *index) nodesOfKind(kind ir.StmtKind) ctl.List {
	if x.ready().byKind == nil {
		x.byKind = new([ir.StmtKinds][]ctl.Node)
		for n := range x.fn.All() {
			x.byKind[n.Kind] = append(x.byKind[n.Kind], n.ID)
		}
	}
	return listAbout(x.byKind[kind], topicKinds+ctl.Topic(kind))
}

// IsListed implements [ctl.Lister] for the lists of variables and of parts.
func (m *model) IsListed(labels ctl.Topic, id ctl.Node) bool {
	if labels < topicValues {
		return true
	}
	x, s := &m.index, m.fn.Nodes[id].Stmt
	if k := int32((labels - topicValues) / topicsPerGroup); labels == topicOfPart(k) {
		return x.byPart.has(s, k)
	}
	return slices.ContainsFunc(x.listed.of(s).list, func(one mention) bool {
		_, statements := topicsOf(one.v, one.side())
		return statements == labels
	})
}

// update records that n holds another statement than it did, and tells the checker which topics that changes.
func (x *index) update(n *ir.Node, old, now ir.Stmt) {
	x.checker.TopicChangedAt(topicKinds+ctl.Topic(old.Kind), n.ID)
	x.checker.TopicChangedAt(topicKinds+ctl.Topic(now.Kind), n.ID)
	if !x.built {
		return
	}
	add := func(list *[]ctl.Node) {
		*list = append(*list, n.ID)
	}
	wasIndirect, isIndirect := x.old.of(old).pointers, x.now.of(now).pointers
	for _, one := range x.old.list {
		x.mentionChanged(n, one, &x.now)
	}
	for i, one := range x.now.list {
		if isNew := x.mentionChanged(n, one, &x.old); isNew && !x.now.repeats(i) {
			add(&x.byVar[listOf(one.v, one.side())])
		}
	}
	x.updateAliased(n)
	if x.byPart != nil {
		x.byPart.update(n, old, now, func(k int32) { x.checker.TopicChangedAt(topicOfPart(k), n.ID) })
	}
	if x.byKind != nil && (now.Kind != old.Kind || now.Kind == ir.Skip) {
		add(&x.byKind[now.Kind])
	}
	if isIndirect && !wasIndirect {
		add(&x.indirect)
	}
	if isIndirect || wasIndirect {
		x.checker.TopicChangedAt(topicIndirect, n.ID)
	}
	gained := x.count(now, &x.now, 1)
	if lost := x.count(old, &x.old, -1); gained || lost {
		x.aliased.isComplete = x.aliased.isComplete && !gained
		x.checker.TopicChanged(topicAddressed)
	}
}

// mentionChanged reports a change to a statement with a mention. It returns whether the statement's other version
// may lack that mention.
func (x *index) mentionChanged(n *ir.Node, one mention, other *mentions) (differs bool) {
	accesses, statements := topicsOf(one.v, one.side())
	x.checker.TopicChangedAt(statements, n.ID)
	differs = !other.surelyHas(one)
	if differs {
		x.checker.TopicChangedAt(accesses, n.ID)
	}
	return differs
}

// count tells the aliases of a statement that has come or gone, and reports whether they changed.
func (x *index) count(s ir.Stmt, ms *mentions, by int32) bool {
	return (ms.pointers || !ms.numeric) && x.taken.Count(s, by)
}
