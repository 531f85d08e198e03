package region

// This file matches the statements that have a body: `for`, `while` and `if`.

import (
	"transcheck/ir"
	"transcheck/loopnest"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

func (m *matcher) forLoop(s *syntax.Stmt, init *ir.Node, then func(*ir.Node)) {
	test := m.graph.Loops().StartedBy(init)
	if test == nil {
		return
	}
	h, err := m.graph.Loops().Counted(test)
	if err != nil {
		if init.Dst.Op == ir.OpVar && test.Src.Mentions(init.Dst.Var) {
			m.nearMiss(test, "the loop at line %d is not a `for` loop: %s", test.Line, err)
		}
		return
	}
	// Only the prelude of the first statement has a place to go: before the whole replacement.
	if h.Prelude != nil && len(m.parts) > 0 || !m.fitsHeader(s, h) || !m.hasOneExit(h.Test) {
		return
	}
	m.cover(h.Init)
	for _, n := range h.Prelude {
		m.cover(n)
	}
	m.cover(h.Test)
	m.loops = append(m.loops, h)
	next, exit := h.Next, h.Exit // so that the closures need not hold all of h
	m.sequence(s.Body, h.Body, next, func(*ir.Node) {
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
		m.fits(s.Var.Ref, h.Index.Ref) && m.fits(s.From, h.First) && m.fits(s.To, h.Last) && m.bindsHead(s, h.Test)
}

func (m *matcher) fits(p, e *ir.Expr) bool { return pattern.Expr(p, e, m.env) }

// bindsHead binds the name that `as` gives to a condition, if there is one.
func (m *matcher) bindsHead(s *syntax.Stmt, head *ir.Node) bool {
	return s.Head == nil || pattern.Bind(s.Head, head, m.env)
}

// hasOneExit reports whether only its head leaves a loop.
func (m *matcher) hasOneExit(head *ir.Node) bool {
	m.graph.spend(len(m.graph.Forest.Loop(head).Nodes))
	n := m.graph.Loops().SideExit(head)
	if n != nil {
		m.nearMiss(n, "the loop at line %d has a second way out, at line %d", head.Line, n.Line)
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
	if head.Kind != ir.Cond || m.graph.Forest.Loop(head) == nil {
		return
	}
	cond := head.Src
	body, exit := m.graph.Loops().Branches(head)
	if exit == head.Succ[0] {
		cond = cond.Negation()
	}
	if body != nil && m.fits(s.Stmt.Src, cond) && m.bindsHead(s, head) && m.hasOneExit(head) {
		m.coverExplicit(s, head)
		m.sequence(s.Body, body, head, func(*ir.Node) { then(exit) })
	}
}

func (m *matcher) branch(s *syntax.Stmt, n, end *ir.Node, then func(*ir.Node)) {
	if n.Kind != ir.Cond || m.graph.Forest.Loop(n) != nil || !m.fits(s.Stmt.Src, n.Src) || !m.bindsHead(s, n) {
		return
	}
	if join := m.graph.after(n, end); join != nil {
		m.coverExplicit(s, n)
		m.sequence(s.Body, n.Succ[0], join, func(*ir.Node) { m.sequence(s.Else, n.Succ[1], join, then) })
	}
}
