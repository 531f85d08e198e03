package ctl

// A Node is a state of a model, numbered from zero.
type Node = int32

// An Env binds metavariables, by slot, to a model's values. An unbound slot is nil.
type Env = []any

// A Var is a metavariable. Its Sort says what it ranges over, in the model's own numbering.
type Var struct {
	Slot, Sort int
}

// An Arc is the far end of an edge, with the edge's kind.
type Arc struct {
	Node Node
	Edge Edge
}

// A Model is a labelled graph, with the values that metavariables take in it.
type Model interface {
	Len() int        // the bound on node numbers
	Has(n Node) bool // false for a number that is not in use
	Entry() Node
	// Succs and Preds append a node's edges to buf. A node without a successor counts as its own.
	Succs(n Node, buf []Arc) []Arc
	Preds(n Node, buf []Arc) []Arc

	Domain(sort int) []any // what a metavariable that nothing binds ranges over
	Key(value any) int32   // a small number, the same for two values of one sort just when they are equal
	NodeValue(n Node) any
	NodeOf(value any) Node
}

// A Predicate is an atomic formula. It is shared between checkers, so it keeps no state.
type Predicate interface {
	Describe() Traits
	// Holds is called with all of the predicate's metavariables bound.
	Holds(m Model, n Node, env Env) bool
}

// Traits are what the planner knows of a predicate.
type Traits struct {
	Vars []Var  // its metavariables, each once
	Text string // how it prints, before its metavariables
	// Key is the same for two predicates only if they mean the same of their Vars, taken in order.
	Key       string
	Rigid     bool   // it does not look at the node
	LabelOnly bool   // it reads the node's label, and otherwise only what its Support watches
	Cost      Cost   // of Holds
	Computes  uint64 // the slots that it may bind to values outside their domain
}

// A Cost ranks the steps that a plan can take.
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
	// Bind adds to out extensions of env, whole or partial, that cover each one under which it holds at n.
	Bind(m Model, n Node, env Env, out *Rows)
}

// An Indexer is a predicate that knows the few nodes at which it is out of the ordinary.
type Indexer interface {
	// Support appends lists outside which the predicate is `usual`, however the open slots of env are filled.
	Support(m Model, env Env, buf []List) (lists []List, usual, ok bool)
}

// A List is part of a support. It may hold more nodes than it must, and removed ones.
type List struct {
	Nodes []Node
	// Topic is touched whenever the list changes, or the predicate's value at a node in it may have. Labels is
	// touched whenever the list or the label of a node in it changes. Without them, each node is watched.
	Topic, Labels Topic

	single  Node // if set, the list is this node less one, in place of Nodes
	shifted bool
	shift   direction // if set, the list stands for the nodes that have a neighbour in it in this direction
}

// ListOf returns a list of one node.
func ListOf(n Node) List { return List{Topic: NoTopic, single: n + 1} }
