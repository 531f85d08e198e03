package ctl

import "math/bits"

// A Node is a state of a model, numbered from zero.
type Node = int32

// noNode is the result of a search that found none.
const noNode Node = -1

// An Env binds metavariables, by slot, to a model's values. A slot that is nil is unbound, or open.
// A set of slots is a uint64 with a bit for each.
type Env = []any

// A Var is a metavariable. Its Sort says what it ranges over, in the model's own numbering.
type Var struct {
	Slot, Sort int
}

// Open returns the slots of vars that env leaves unbound.
func Open(vars []Var, env Env) (slots uint64) {
	for _, v := range vars {
		if env[v.Slot] == nil {
			slots |= 1 << v.Slot
		}
	}
	return slots
}

// Unbind opens the given slots of env again.
func Unbind(env Env, slots uint64) {
	for ; slots != 0; slots &= slots - 1 {
		env[bits.TrailingZeros64(slots)] = nil
	}
}

// An Arc is the far end of an edge, with the edge's kind. One without a kind counts as [Seq].
type Arc struct {
	Node Node
	Edge Edge
}

func (a Arc) isOf(kinds Edge) bool { return a.Edge&kinds != 0 || a.Edge == 0 && kinds&Seq != 0 }

// A Model is a graph, with the values that metavariables take in it. [Graph] is one, for edges that do not change.
type Model interface {
	Len() int        // the bound on node numbers
	Has(n Node) bool // false for a number that is not in use
	Entry() Node
	// Succs and Preds append a node's edges to buf. A node without a successor counts as its own.
	Succs(n Node, buf []Arc) []Arc
	Preds(n Node, buf []Arc) []Arc

	Domain(sort int) []any // what a metavariable that nothing binds ranges over
	Key(value any) int32   // a small number, the same for two values of one sort just when they are equal
	NodeValue(n Node) any  // n as the value of a metavariable
	NodeOf(value any) Node // the inverse of NodeValue
}

// An Attacher is a [Model] that needs the checker itself, to watch what it reads or to report its changes.
// [NewEngine] calls Attach. The model may use the checker only during [Engine.Run].
type Attacher interface {
	Attach(c *Checker)
}

// A Predicate is an atomic formula. It is shared between checkers, so it keeps no state. It is checked faster if it
// is also a [Binder] and an [Indexer].
type Predicate interface {
	Describe() Traits
	// Holds is called with all of the predicate's metavariables bound.
	Holds(m Model, n Node, env Env) bool
}

// Traits are what the checker knows of a predicate.
type Traits struct {
	Vars []Var  // its metavariables, each once
	Text string // how it prints, before its metavariables
	// Key lets predicates share their cached results. Give two the same key only if they mean the same of their Vars,
	// taken in order. With an empty key nothing is shared.
	Key       string
	Rigid     bool   // it does not look at the node
	LabelOnly bool   // it reads the node's label, and otherwise only what its Support watches
	Cost      Cost   // of Holds
	Computes  uint64 // the slots that it may bind to values outside their domain
}

// A Cost ranks the tests and searches that the planner chooses between.
type Cost int

// The ranks.
const (
	Local   Cost = 1    // looks at one node
	Walk    Cost = 10   // follows paths
	Indexed Cost = 20   // visits the mentions of a bound value
	Scan    Cost = 40   // visits the whole graph
	Costly  Cost = 100  // a test to leave for last
	Never   Cost = 1000 // cannot be done
)

// A Binder is a predicate that can find values for its metavariables.
type Binder interface {
	// BindCost says what Bind costs while the slots in open are unbound; Never if it cannot bind any.
	BindCost(open uint64) Cost
	// Bind adds extensions of env to out. Each binding under which the predicate holds at n must agree with one of
	// them. They may leave slots open, and may be too many.
	Bind(m Model, n Node, env Env, out *Rows)
}

// An Indexer is a predicate that has one value, its usual one, at all but a few nodes: its support.
type Indexer interface {
	// Support appends lists outside which the predicate is `usual`, however the open slots of env are filled.
	Support(m Model, env Env, buf []List) (lists []List, usual, ok bool)
}

// A Lister is a [Model] that can tell which nodes have left a list that only grows, so that searches pass them by.
type Lister interface {
	// IsListed may return false only if n has no need to be in the list with those Labels, and will be added to it again
	// when it has.
	IsListed(labels Topic, n Node) bool
}

// A List is part of a support. It may hold more nodes than it must, and removed ones.
type List struct {
	Nodes []Node
	// The model reports a change to Topic whenever the list changes, or the predicate's value at a node in it may
	// have. It reports one to Labels whenever the list or the label of a node in it changes. Where they are
	// NoTopic, the checker watches each node instead.
	Topic, Labels Topic
	// OnlyGrows promises that each later list with these Labels starts with these Nodes, so the checker may index them.
	OnlyGrows bool

	single   [1]Node // in place of Nodes if isSingle, which saves an allocation
	isSingle bool
	// If isShifted, the list stands for the nodes that have a neighbour in it, looking in the direction shift.
	isShifted bool
	shift     direction
}

// ListOf returns a list of one node.
func ListOf(n Node) List { return List{single: [1]Node{n}, isSingle: true} }

func (l *List) nodes() []Node {
	if l.isSingle {
		return l.single[:]
	}
	return l.Nodes
}
