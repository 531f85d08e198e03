package region

// Matching is a backtracking search in continuation-passing style. Each method of a matcher tries one part of the
// pattern at one node. For each way in which that fits, it calls a continuation with the node at which the rest of
// the pattern must go on, and afterwards undoes what it bound. Only blocks can fit in several ways.

import (
	"fmt"

	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A Region is the part of a graph that a pattern covers.
type Region struct {
	Entry *ir.Node
	Exits [2]*ir.Node // where control goes on; the second if the pattern ends in a bare condition
	Nodes []*ir.Node  // in the pattern's order

	loops []loopnest.Counted
	// explicit has the nodes that the pattern writes out, `for` loops aside, by the form of their statement.
	explicit [syntax.If + 1][]*ir.Node
	named    map[int32]*ir.Node // the node of each stmt metavariable, by slot
}

// A partial is a match that is under way. Backtracking restores an earlier copy of it.
type partial struct {
	Region
	parts      []part // what is covered so far
	blocksMet  uint64 // the block metavariables that the pattern has named so far, by slot
	afterBlock bool   // the last part is a block
}

// A part is one node, or else those of a block.
type part struct {
	node  *ir.Node
	block []*ir.Node
}

// A Miss says why a pattern does not fit.
type Miss struct {
	Node *ir.Node // the one that is in the way
	// Near says that the text looks like the pattern, but its edges are not those of nested statements.
	Near   bool
	reason func() string
}

func (m *Miss) String() string { return m.reason() }

// Match calls found for each way in which the statements fit from n on, with their metavariables bound in env,
// until it returns false. The region is valid during that call; env is as before when Match returns.
// If there is no way, the result may say why.
//
// Outside braces a block at the end of a pattern takes one statement.
func (g *Graph) Match(list []*syntax.Stmt, n *ir.Node, env []any, found func(*Region) bool) *Miss {
	if n.Kind == ir.Entry || !g.Forest.Reached(n) || list[0].Form == syntax.For && g.Loops().StartedBy(n) == nil {
		return nil
	}
	m := g.newMatcher(n, env)
	m.sequence(list, n, nil, func(next *ir.Node) {
		m.Exits[0] = next
		m.Nodes = m.coveredNodes()
		if m.isSingleEntry() {
			m.stopped = !found(&m.Region)
		}
	})
	g.idle = append(g.idle, m)
	return m.miss
}

// A matcher holds the state of one search.
type matcher struct {
	graph *Graph
	partial
	env      []any
	miss     *Miss
	furthest int  // how many parts had been covered at the miss
	stopped  bool // the caller wants no more matches

	// Memory for a usual match, since each place is matched several times.
	nodeBuffer []*ir.Node
	partBuffer [12]part
	loopBuffer [3]loopnest.Counted
}

func (g *Graph) newMatcher(entry *ir.Node, env []any) (m *matcher) {
	if last := len(g.idle) - 1; last >= 0 {
		m, g.idle = g.idle[last], g.idle[:last]
	} else {
		m = new(matcher)
	}
	*m = matcher{graph: g, env: env, nodeBuffer: m.nodeBuffer}
	m.Region = Region{Entry: entry, loops: m.loopBuffer[:0]}
	m.parts = m.partBuffer[:0]
	return m
}

// coveredNodes lists the nodes of all parts.
func (m *matcher) coveredNodes() []*ir.Node {
	m.nodeBuffer = m.nodeBuffer[:0]
	for _, p := range m.parts {
		if p.node != nil {
			m.nodeBuffer = append(m.nodeBuffer, p.node)
		}
		m.nodeBuffer = append(m.nodeBuffer, p.block...)
	}
	return m.nodeBuffer
}

func (m *matcher) nearMiss(n *ir.Node, format string, args ...any) {
	m.miss = &Miss{n, true, func() string { return fmt.Sprintf(format, args...) }}
}

// mismatch notes that a node is not the statement wanted, or is one too many, if no match has got further.
func (m *matcher) mismatch(n *ir.Node, wanted *syntax.Stmt) {
	if m.miss != nil && (m.miss.Near || len(m.parts) <= m.furthest) {
		return
	}
	m.furthest = len(m.parts)
	m.miss = &Miss{Node: n, reason: func() string {
		if wanted == nil {
			return fmt.Sprintf("the pattern has no place for line %d, `%s`", n.Line, n)
		}
		return fmt.Sprintf("line %d, `%s`, does not fit `%s`", n.Line, n, wanted)
	}}
}

// attempt runs try, and takes back what that added to the region and to the bindings.
func (m *matcher) attempt(try func()) {
	if m.stopped {
		return
	}
	var unbound uint64
	for slot, value := range m.env {
		if value == nil {
			unbound |= 1 << slot
		}
	}
	before := m.partial
	try()
	m.partial = before
	for slot := range m.env {
		if unbound>>slot&1 != 0 {
			m.env[slot] = nil
		}
	}
}

// sequence matches the statements from a node on. They must lead to the end, unless that is nil.
func (m *matcher) sequence(list []*syntax.Stmt, at, end *ir.Node, then func(next *ir.Node)) {
	if len(list) == 0 {
		if end == nil || at == end {
			then(at)
		} else {
			m.mismatch(at, nil)
		}
		return
	}
	s := list[0]
	rest := func(next *ir.Node) { m.sequence(list[1:], next, end, then) }
	if s.Form == syntax.Named && s.Var.Meta != ir.MetaStmt {
		m.blocks(s.Var, at, end, len(list) == 1, rest)
		return
	}
	if at == end || at.Kind == ir.Exit {
		return
	}
	m.attempt(func() {
		switch s.Form {
		case syntax.For:
			m.forLoop(s, at, rest)
		case syntax.While:
			m.whileLoop(s, at, rest)
		case syntax.If:
			m.branch(s, at, end, rest)
		default:
			m.simple(s, at, end == nil && len(list) == 1, rest)
		}
	})
	if at != m.Entry && !m.afterBlock { // a block might have ended elsewhere
		m.mismatch(at, s)
	}
}

func (m *matcher) simple(s *syntax.Stmt, n *ir.Node, isLast bool, then func(*ir.Node)) {
	if !isLast && (n.Kind == ir.Cond || n.Kind == ir.Return) {
		return
	}
	if s.Form == syntax.Named {
		if !pattern.Bind(s.Var, n.Stmt, m.env) {
			return
		}
		if m.named == nil {
			m.named = map[int32]*ir.Node{}
		}
		m.named[s.Var.ID] = n
	} else if !pattern.Stmt(s.Stmt, n.Stmt, m.env) {
		return
	}
	m.coverExplicit(s, n)
	m.Exits[1] = n.Succ[1]
	then(n.Succ[0])
}

func (m *matcher) coverExplicit(s *syntax.Stmt, n *ir.Node) {
	m.cover(n)
	m.explicit[s.Form] = append(m.explicit[s.Form], n)
}

func (m *matcher) cover(n *ir.Node) {
	m.parts = append(m.parts, part{node: n})
	m.afterBlock = false
}

// blocks tries each block that starts at a node, shortest first.
func (m *matcher) blocks(v *ir.Var, at, end *ir.Node, isLast bool, then func(*ir.Node)) {
	switch {
	case isLast && end != nil:
		m.block(v, m.graph.between(at, end), then)
	case isLast:
		if next := m.graph.after(at, nil); next != nil {
			m.block(v, m.graph.between(at, next), then)
		}
	default:
		// Each block extends the one before, so that they share their lists of nodes.
		for b := (&Block{Entry: at, Next: at}); !m.stopped; {
			m.block(v, b, then)
			if b.Next == end || len(b.Nodes) > len(m.graph.Func.Nodes) { // an irreducible cycle would go on for ever
				return
			}
			next := m.graph.after(b.Next, end)
			if next == nil || m.graph.isBack(b.Next, next) && next != end {
				return
			}
			more := m.graph.between(b.Next, next)
			if more == nil {
				return
			}
			b = &Block{Nodes: append(b.Nodes, more.Nodes...), Entry: at, Next: next}
		}
	}
}

func (m *matcher) block(v *ir.Var, b *Block, then func(*ir.Node)) {
	if b == nil {
		return
	}
	m.attempt(func() {
		if v.ID >= 0 && !m.bindBlock(v, b) {
			return
		}
		m.parts = append(m.parts, part{block: b.Nodes})
		m.afterBlock = true
		then(b.Next)
	})
}

// bindBlock binds v where the pattern first names it. Where it names it again, the code must be the same.
func (m *matcher) bindBlock(v *ir.Var, b *Block) bool {
	if m.blocksMet>>v.ID&1 != 0 {
		return b.sameCode(m.env[v.ID].(*Block))
	}
	m.blocksMet |= 1 << v.ID
	if m.env[v.ID] == nil {
		m.env[v.ID] = b
		return true
	}
	return b.Equal(m.env[v.ID])
}

// isSingleEntry reports whether no node is covered twice, and control enters the region at its entry alone.
func (m *matcher) isSingleEntry() bool {
	m.graph.spend(len(m.Nodes))
	inside := positions(m.Nodes)
	has := func(n *ir.Node) bool { _, ok := inside[n]; return ok }
	if len(inside) != len(m.Nodes) || !has(m.Entry) || has(m.Exits[0]) || has(m.Exits[1]) {
		return false
	}
	for _, n := range m.Nodes {
		for from := range m.graph.Func.Preds(n) {
			if n != m.Entry && !has(from) && m.graph.Forest.Reached(from) {
				m.nearMiss(from, "line %d jumps into these statements, to line %d", from.Line, n.Line)
				return false
			}
		}
	}
	return true
}
