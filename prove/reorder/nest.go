package reorder

// This file turns a pattern or a replacement into a tree of loops, guards, assignments and blocks.

import (
	"cmp"
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

type kind uint8

const (
	top        kind = iota // the whole pattern or replacement
	loop                   // a `for`, or a `while` with its start and its step
	copies                 // an `each`: a loop whose index is no variable of the program
	guard                  // an `if`
	assignment             // to a variable, which then counts as an index
	block                  // a block or stmt metavariable
	transfer               // a statement that declares a buffer, or copies to or from it (storage.go)
)

// A node is a statement of a nest.
type node struct {
	kind     kind
	stmt     *syntax.Stmt // of a `while`, that and not its start
	parent   *node
	children []*node
	inElse   bool // it is in the else branch of its parent
	// first and last are its own place in the text, and that of the last node within it.
	first, last int

	index    *ir.Var    // what a loop, copies or an assignment sets
	from, to []*ir.Expr // one or two each, of which the later start and the earlier end count. An assignment has a from
	step     *ir.Expr
	down     bool // the step is subtracted
	signed   bool // the step may be negative
	// unchecked says that neither the matcher nor the planner has seen to it that the step leads toward the end.
	unchecked bool

	substitutions []syntax.Substitution // of a block, but for one that puts in a cell
	cell          *ir.Expr              // of the buffer, if a block or a transfer accesses one
}

// repeats reports whether a node runs its children once for each value of an index.
func (n *node) repeats() bool { return n.kind == loop || n.kind == copies }

// writes reports whether the node itself assigns a variable of the program.
func (n *node) writes() bool { return n.kind == loop || n.kind == assignment }

func (n *node) contains(m *node) bool { return n.first <= m.first && m.first <= n.last }

// loops returns the nodes that repeat n, outermost first.
func (n *node) loops() (around []*node) {
	for m := n.parent; m != nil; m = m.parent {
		if m.repeats() {
			around = append(around, m)
		}
	}
	slices.Reverse(around)
	return around
}

// all returns n and the nodes within it, in the order of the text.
func (n *node) all() []*node {
	list := []*node{n}
	for _, child := range n.children {
		list = append(list, child.all()...)
	}
	return list
}

func (n *node) where(test func(*node) bool) []*node {
	return slices.DeleteFunc(n.all(), func(m *node) bool { return !test(m) })
}

func (n *node) blocks() []*node { return n.where(func(m *node) bool { return m.kind == block }) }

// expressions returns what the node itself evaluates.
func (n *node) expressions() []*ir.Expr {
	list := slices.Concat(n.from, n.to, subscriptsOf(n.cell))
	switch n.kind {
	case guard:
		list = append(list, n.stmt.Stmt.Src)
	case block:
		for _, sub := range n.substitutions {
			list = append(list, sub.With)
		}
	case loop:
		list = append(list, n.step)
	}
	return list
}

// number sets parents and places from n down, and returns the next free place.
func (n *node) number(place int) int {
	n.first = place
	place++
	for _, child := range n.children {
		child.parent = n
		place = child.number(place)
	}
	n.last = place - 1
	return place
}

// newNest returns the tree of some statements, or nil if one has a form that the prover does not know.
func newNest(list []*syntax.Stmt) *node {
	children, ok := nodesOf(list)
	if !ok {
		return nil
	}
	root := &node{children: children}
	root.number(0)
	return root
}

func nodesOf(list []*syntax.Stmt) (nodes []*node, ok bool) {
	for at := 0; at < len(list); at++ {
		s := list[at]
		n, body := nodeOf(s), s.Body
		if n != nil && n.kind == assignment && at+1 < len(list) && list[at+1].Form == syntax.While {
			at++
			n, body = whileLoop(s, list[at])
		}
		if n == nil {
			if s.Form == syntax.Simple && s.Stmt.Kind == ir.Skip {
				continue
			}
			return nil, false
		}
		then, thenOK := nodesOf(body)
		otherwise, elseOK := nodesOf(s.Else)
		if !thenOK || !elseOK {
			return nil, false
		}
		for _, child := range otherwise {
			child.inElse = true
		}
		n.children = slices.Concat(then, otherwise)
		nodes = append(nodes, n)
	}
	return nodes, true
}

// nodeOf returns the node of a statement without its children, or nil.
func nodeOf(s *syntax.Stmt) *node {
	dst := s.Stmt.Dst
	switch {
	case s.Form == syntax.For && s.Var != syntax.Wildcard:
		return &node{
			kind: loop, stmt: s, index: s.Var, from: given(s.From, s.AlsoFrom), to: given(s.To, s.AlsoTo),
			step: cmp.Or(s.Step, one), down: s.Down, signed: s.Signed,
		}
	case s.Form == syntax.Copies:
		return &node{kind: copies, stmt: s, index: s.Var, from: given(s.From), to: given(s.To), step: one}
	case s.Form == syntax.If:
		return &node{kind: guard, stmt: s}
	case s.Form == syntax.Named && s.Var != syntax.Wildcard:
		return &node{kind: block, stmt: s, substitutions: s.Substitutions}
	case s.Form == syntax.Simple && s.Stmt.Kind == ir.Assign && dst.Op == ir.OpVar && dst.Var.Meta == ir.MetaVar:
		return &node{kind: assignment, stmt: s, index: dst.Var, from: given(s.Stmt.Src)}
	case s.Form == syntax.Simple && (s.Stmt.Kind == ir.Assign || s.Like != nil):
		return &node{kind: transfer, stmt: s}
	}
	return nil
}

// whileLoop returns the loop that a start and a `while` amount to, and its body without the step; or nils.
func whileLoop(start, while *syntax.Stmt) (*node, []*syntax.Stmt) {
	last := len(while.Body) - 1
	if last < 0 || while.Body[last].Form != syntax.Simple {
		return nil, nil
	}
	header := facts.ForLoop(start.Stmt, while.Stmt.Src, while.Body[last].Stmt)
	if header == nil {
		return nil, nil
	}
	n := nodeOf(header)
	n.stmt, n.unchecked = while, true
	return n, while.Body[:last]
}

var one = ir.IntConst(1)

func given(list ...*ir.Expr) []*ir.Expr {
	return slices.DeleteFunc(list, func(e *ir.Expr) bool { return e == nil })
}
