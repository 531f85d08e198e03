package reorder

// This file checks what the symbolic run takes for granted: that only a loop's own step changes its index, that no block
// changes what a later header reads, and that a substitution replaces nothing but an index, everywhere.

import (
	"slices"

	"transcheck/ir"
)

// checkShape records the first thing that is amiss in m.err.
func (m *machine) checkShape() {
	r := m.rule
	for _, root := range []*node{r.old, r.new} {
		for _, n := range root.all() {
			m.checkHeader(n)
			m.checkSteady(root, n)
		}
		m.after(root, state{}) // it evaluates each header
	}
	for _, b := range r.new.blocks() {
		m.checkSubstitutions(b)
		m.seen(m.reach(b, m.anyTrip("a")))
	}
}

func (m *machine) checkHeader(n *node) {
	r := m.rule
	if !n.writes() {
		return
	}
	isInt := func(v *ir.Var) bool { return r.facts.Same(v, n.index) && r.facts.IsInt(v.Ref) }
	if (n.kind == assignment || n.unchecked) && !slices.ContainsFunc(r.source.Metas, isInt) {
		m.fail("`%s` may not be an int", n.index.Name)
	}
	if n.kind != loop {
		return
	}
	if len(r.writers(n, r.variable(n))) > 1 {
		m.fail("the loop on `%s` may hold another assignment to that variable", n.index.Name)
	}
	for _, b := range n.blocks() {
		if r.mayDefine(b, n.index) {
			m.fail("`%s` may change the index `%s`", b.stmt.Var.Name, n.index.Name)
		}
	}
	if n.unchecked && (!m.isConstant(n.step) || m.math.Positive(m.in(nil).number(n.step)) != m.math.True) {
		m.fail("the step `%s` may not be a positive constant", n.step)
	}
}

// checkSteady checks that no block which may run before a node evaluates an expression changes that expression.
func (m *machine) checkSteady(root, n *node) {
	for _, e := range n.expressions() {
		horizon := n.last // an end is read at each test, and a substitution anywhere in its block
		if n.kind == guard || slices.Contains(n.from, e) && !slices.Contains(n.to, e) {
			horizon = n.first
		}
		if around := n.loops(); len(around) > 0 {
			horizon = around[0].last
		}
		for _, b := range root.blocks() {
			for _, v := range m.operands(e) {
				if b.first <= horizon && m.rule.mayChange(b, v) {
					m.fail("`%s` may change `%s`", b.stmt.Var.Name, v.Name)
				}
			}
		}
	}
}

// operands returns the metavariables by which e reads the program's state, indices aside.
func (m *machine) operands(e *ir.Expr) (list []*ir.Var) {
	e.Walk(func(part *ir.Expr) {
		v := part.Var
		if part.Op != ir.OpVar || v.Meta == ir.MetaConst || m.constants[v] != nil || m.rule.indexOf(v) != nil {
			return
		}
		s := m.axioms.computed[v].swap
		if s == nil {
			list = append(list, v)
			return
		}
		for _, bound := range slices.Concat(s.outer.expressions(), s.inner.expressions()) {
			list = append(list, m.operands(bound)...)
		}
	})
	return list
}

func (m *machine) checkSubstitutions(b *node) {
	r, name := m.rule, b.stmt.Var.Name
	for _, sub := range b.substitutions {
		x := r.indexOf(sub.Var)
		switch {
		case x == nil || r.loopOn(r.origin[b], x) == nil:
			m.fail("`%s` is not the index of a loop around `%s`", sub.Var.Name, name)
		case r.substituted(b, x.Ref) != sub.With:
			m.fail("`%s` may be replaced twice in `%s`", x.Name, name)
		case !r.facts.Same(sub.Var, sub.With.Var) && !r.facts.Unaddressed(sub.Var):
			m.fail("`%s` may read `%s` through a pointer, where it is not replaced", name, sub.Var.Name)
		}
	}
	m.readAt(b, m.reach(b, m.anyTrip("a")).state)
}

// readAt evaluates all that a node does, in the state before it.
func (m *machine) readAt(n *node, before state) *evaluation {
	ev := m.in(before)
	if n.kind == block {
		ev.state = m.during(n, before)
	}
	for _, e := range n.expressions() {
		if n.kind == guard {
			ev.truth(e)
		} else {
			ev.number(e)
		}
	}
	return ev
}
