package region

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
	// The other nodes that the pattern spells out, by the form of their statement, and those of its stmt
	// metavariables.
	spelled [syntax.If + 1][]*ir.Node
	named   map[int32]*ir.Node

	covered    []stretch // of Nodes, while the match is under way
	blocksMet  uint64    // by slot
	afterBlock bool
}

// A stretch is one node, or else those of a block.
type stretch struct {
	node  *ir.Node
	block []*ir.Node
}

// A Miss says why a pattern does not fit.
type Miss struct {
	Node *ir.Node // the one that is in the way
	// Near says that the code reads as the pattern does, but its edges are not those of nested statements.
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
		if m.Exits[0], m.Nodes = next, m.gather(); m.isClosed() {
			m.stopped = !found(&m.Region)
		}
	})
	g.idle = append(g.idle, m)
	return m.miss
}

// A matcher backtracks. Each of its methods calls a continuation for each fit, and then undoes what it bound.
type matcher struct {
	*Graph
	Region
	env      []any
	miss     *Miss
	furthest int // how much had been covered at the miss
	stopped  bool

	// Room for a usual match, since each place is matched several times.
	gathered    []*ir.Node
	coveredRoom [12]stretch
	loopsRoom   [3]loopnest.Counted
}

func (g *Graph) newMatcher(entry *ir.Node, env []any) (m *matcher) {
	if last := len(g.idle) - 1; last >= 0 {
		m, g.idle = g.idle[last], g.idle[:last]
	} else {
		m = new(matcher)
	}
	*m = matcher{Graph: g, env: env, gathered: m.gathered}
	m.Region = Region{Entry: entry, covered: m.coveredRoom[:0], loops: m.loopsRoom[:0]}
	return m
}

// gather lists the nodes that are covered.
func (m *matcher) gather() []*ir.Node {
	m.gathered = m.gathered[:0]
	for _, s := range m.covered {
		if m.gathered = append(m.gathered, s.block...); s.node != nil {
			m.gathered = append(m.gathered, s.node)
		}
	}
	return m.gathered
}

func (m *matcher) missed(n *ir.Node, format string, args ...any) {
	m.miss = &Miss{n, true, func() string { return fmt.Sprintf(format, args...) }}
}

// misfit notes that a node is not the statement wanted, or is one too many, if no match has got further.
func (m *matcher) misfit(n *ir.Node, wanted *syntax.Stmt) {
	if m.miss != nil && (m.miss.Near || len(m.covered) <= m.furthest) {
		return
	}
	m.furthest, m.miss = len(m.covered), &Miss{Node: n, reason: func() string {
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
	before := m.Region
	try()
	m.Region = before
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
			m.misfit(at, nil)
		}
		return
	}
	s, rest := list[0], func(next *ir.Node) { m.sequence(list[1:], next, end, then) }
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
		m.misfit(at, s)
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
	m.spell(s, n)
	m.Exits[1] = n.Succ[1]
	then(n.Succ[0])
}

func (m *matcher) spell(s *syntax.Stmt, n *ir.Node) {
	m.cover(n)
	m.spelled[s.Form] = append(m.spelled[s.Form], n)
}

func (m *matcher) cover(n *ir.Node) {
	m.covered, m.afterBlock = append(m.covered, stretch{node: n}), false
}

// blocks tries each block that starts at a node, shortest first.
func (m *matcher) blocks(v *ir.Var, at, end *ir.Node, isLast bool, then func(*ir.Node)) {
	switch {
	case isLast && end != nil:
		m.block(v, m.between(at, end), then)
	case isLast:
		if next := m.after(at, nil); next != nil {
			m.block(v, m.between(at, next), then)
		}
	default:
		// Each block extends the one before, so that they share their lists of nodes.
		for b := (&Block{Entry: at, Next: at}); !m.stopped; {
			m.block(v, b, then)
			if b.Next == end || len(b.Nodes) > len(m.Func.Nodes) { // a cycle that is no loop would go on for ever
				return
			}
			next := m.after(b.Next, end)
			if next == nil || m.isBack(b.Next, next) && next != end {
				return
			}
			more := m.between(b.Next, next)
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
		m.covered, m.afterBlock = append(m.covered, stretch{block: b.Nodes}), true
		then(b.Next)
	})
}

// bindBlock binds v where the pattern first names it. Where it names it again, the code must be the same.
func (m *matcher) bindBlock(v *ir.Var, b *Block) bool {
	if m.blocksMet>>v.ID&1 != 0 {
		return b.reads(m.env[v.ID].(*Block))
	}
	if m.blocksMet |= 1 << v.ID; m.env[v.ID] == nil {
		m.env[v.ID] = b
		return true
	}
	return b.Equal(m.env[v.ID])
}

func (m *matcher) forLoop(s *syntax.Stmt, init *ir.Node, then func(*ir.Node)) {
	test := m.Loops().StartedBy(init)
	if test == nil {
		return
	}
	h, err := m.Loops().Counted(test)
	if err != nil {
		if init.Dst.Op == ir.OpVar && test.Src.Mentions(init.Dst.Var) {
			m.missed(test, "the loop at line %d is not a `for` loop: %s", test.Line, err)
		}
		return
	}
	// Only the prelude of the first statement has a place to go: before the whole replacement.
	if h.Prelude != nil && len(m.covered) > 0 || !m.fitsHeader(s, h) || !m.hasOneExit(h.Test) {
		return
	}
	m.cover(h.Init)
	for _, n := range h.Prelude {
		m.cover(n)
	}
	m.cover(h.Test)
	m.loops = append(m.loops, h)
	next, exit := h.Next, h.Exit
	m.sequence(s.Body, h.Body, h.Next, func(*ir.Node) {
		m.attempt(func() {
			m.cover(next)
			then(exit)
		})
	})
}

func (m *matcher) fitsHeader(s *syntax.Stmt, h loopnest.Counted) bool {
	step := h.Step
	if s.Down {
		step = -step
	}
	return (s.Signed || step > 0) && (s.Step == nil && step == 1 || s.Step != nil && m.fits(s.Step, literal(step))) &&
		m.fits(s.Var.Ref, h.Index.Ref) && m.fits(s.From, h.First) && m.fits(s.To, h.Last) && m.names(s, h.Test)
}

func (m *matcher) fits(p, e *ir.Expr) bool { return pattern.Expr(p, e, m.env) }

func (m *matcher) names(s *syntax.Stmt, head *ir.Node) bool {
	return s.Head == nil || pattern.Bind(s.Head, head, m.env)
}

// hasOneExit reports whether only its head leaves a loop.
func (m *matcher) hasOneExit(head *ir.Node) bool {
	m.spend(len(m.Forest.Loop(head).Nodes))
	n := m.Loops().SideExit(head)
	if n != nil {
		m.missed(n, "the loop at line %d has a second way out, at line %d", head.Line, n.Line)
	}
	return n == nil
}

var one = ir.IntConst(1)

// literal returns a step as an expression. The usual one is shared among all loops.
func literal(step int64) *ir.Expr {
	if step == 1 {
		return one
	}
	return ir.IntConst(step)
}

func (m *matcher) whileLoop(s *syntax.Stmt, head *ir.Node, then func(*ir.Node)) {
	if head.Kind != ir.Cond || m.Forest.Loop(head) == nil {
		return
	}
	cond := head.Src
	body, exit := m.Loops().Branches(head)
	if exit == head.Succ[0] {
		cond = negation(cond)
	}
	if body != nil && m.fits(s.Stmt.Src, cond) && m.names(s, head) && m.hasOneExit(head) {
		m.spell(s, head)
		m.sequence(s.Body, body, head, func(*ir.Node) { then(exit) })
	}
}

func negation(cond *ir.Expr) *ir.Expr {
	switch {
	case cond.Op == ir.OpNot:
		return cond.Args[0]
	case cond.Op == ir.OpEq || cond.Op == ir.OpNe:
		return ir.Binary(ir.OpEq+ir.OpNe-cond.Op, cond.Args[0], cond.Args[1])
	case cond.Op.IsComparison() && cond.Args[0].Type.IsInteger():
		return ir.Binary(ir.OpLt+ir.OpGe-cond.Op, cond.Args[0], cond.Args[1])
	case cond.Type.IsInteger():
		return ir.Binary(ir.OpEq, cond, &ir.Expr{Op: ir.OpConst, Type: cond.Type})
	}
	return &ir.Expr{Op: ir.OpNot, Type: ir.BoolType, Args: []*ir.Expr{cond}}
}

func (m *matcher) branch(s *syntax.Stmt, n, end *ir.Node, then func(*ir.Node)) {
	if n.Kind != ir.Cond || m.Forest.Loop(n) != nil || !m.fits(s.Stmt.Src, n.Src) || !m.names(s, n) {
		return
	}
	if join := m.after(n, end); join != nil {
		m.spell(s, n)
		m.sequence(s.Body, n.Succ[0], join, func(*ir.Node) { m.sequence(s.Else, n.Succ[1], join, then) })
	}
}

// isClosed reports whether the region's pieces lie apart, and control enters it at its entry alone.
func (m *matcher) isClosed() bool {
	m.spend(len(m.Nodes))
	inside := positions(m.Nodes)
	has := func(n *ir.Node) bool { _, ok := inside[n]; return ok }
	if len(inside) != len(m.Nodes) || !has(m.Entry) || has(m.Exits[0]) || has(m.Exits[1]) {
		return false
	}
	for _, n := range m.Nodes {
		for from := range m.Func.Preds(n) {
			if n != m.Entry && !has(from) && m.Forest.Reached(from) {
				m.missed(from, "line %d jumps into these statements, to line %d", from.Line, n.Line)
				return false
			}
		}
	}
	return true
}
