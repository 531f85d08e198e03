package ctl

import (
	"reflect"

	"transcheck/ctl/graph"
)

// The sorts of the metavariables of a [Graph].
const (
	ValueSort = iota // the values given to NewGraph
	NodeSort         // the nodes, each as a Node
)

// A Graph is the [Model] of a graph whose edges do not change, and whose entry is node 0. [Logic.Label] makes its predicates.
type Graph struct {
	succs   [][]Node
	preds   graph.Adjacency
	domains map[int][]any // by sort
	keys    map[any]int32
}

// NewGraph returns the graph in which node n has the successors succs[n]. Metavariables range over the values.
func NewGraph(succs [][]Node, values ...any) (*Graph, error) {
	if len(succs) == 0 {
		return nil, misuse("a graph needs an entry")
	}
	var nodes []any
	var reversed [][2]Node
	for from, targets := range succs {
		nodes = append(nodes, Node(from))
		for _, to := range targets {
			if to < 0 || int(to) >= len(succs) {
				return nil, misuse("node %d has the successor %d, which is not in the graph", from, to)
			}
			reversed = append(reversed, [2]Node{to, Node(from)})
		}
	}
	g := &Graph{succs: succs, preds: graph.FromEdges(len(succs), reversed)}
	g.domains = map[int][]any{ValueSort: values, NodeSort: nodes}
	for i, value := range values {
		if value == nil || !reflect.ValueOf(value).Comparable() {
			return nil, misuse("a metavariable cannot stand for %v: it is nil or cannot be compared", value)
		}
		if int(intern(&g.keys, value)) != i {
			return nil, misuse("the value %v is given twice", value)
		}
	}
	for _, n := range nodes {
		intern(&g.keys, n)
	}
	return g, nil
}

// Len implements [Model], as do the other methods.
func (g *Graph) Len() int                      { return len(g.succs) }
func (g *Graph) Has(Node) bool                 { return true }
func (g *Graph) Entry() Node                   { return 0 }
func (g *Graph) Succs(n Node, buf []Arc) []Arc { return appendArcs(buf, g.succs[n]) }
func (g *Graph) Preds(n Node, buf []Arc) []Arc { return appendArcs(buf, g.preds.Of(n)) }
func (g *Graph) NodeValue(n Node) any          { return n }

func (g *Graph) Domain(sort int) []any {
	values, ok := g.domains[sort]
	if !ok {
		stop(misuse("the sort %d is neither ValueSort nor NodeSort", sort))
	}
	return values
}

func (g *Graph) Key(value any) int32 {
	if reflect.ValueOf(value).Comparable() {
		if key, ok := g.keys[value]; ok {
			return key
		}
	}
	stop(misuse("%v is not among the graph's values", value))
	return 0
}

func (g *Graph) NodeOf(value any) Node {
	n, ok := value.(Node)
	if !ok || n < 0 || int(n) >= g.Len() {
		stop(misuse("%v, of type %[1]T, is not a Node of the graph", value))
	}
	return n
}

func appendArcs(buf []Arc, nodes []Node) []Arc {
	for _, n := range nodes {
		buf = append(buf, Arc{n, Seq})
	}
	return buf
}

// Label returns the formula that holds where a function says so, given the values of vars. The name is for printing.
func (l *Logic) Label(name string, holds func(n Node, values []any) bool, vars ...Var) *Formula {
	if holds == nil {
		return malformed("the label %s has no function", name)
	}
	return l.Atom(label{Traits{Text: name, Vars: vars}, holds})
}

type label struct {
	traits Traits
	holds  func(n Node, values []any) bool
}

func (p label) Describe() Traits { return p.traits }

func (p label) Holds(_ Model, n Node, env Env) bool {
	values := make([]any, len(p.traits.Vars))
	for i, v := range p.traits.Vars {
		values[i] = env[v.Slot]
	}
	return p.holds(n, values)
}
