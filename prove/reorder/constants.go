package reorder

// This file sets a machine up: it gives the constants their terms, and reads the comparisons of the condition.

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/arith"
	"transcheck/prove/internal/facts"
)

// newMachine returns a machine for a rule. Some of its constants may be fixed.
func newMachine(r *rule, fixed map[*ir.Var]int64) *machine {
	a := arith.New(smt.NewTerms())
	m := &machine{
		rule: r, math: a, constants: map[*ir.Var]*smt.Term{}, ints: map[*ir.Var]bool{}, instances: map[instanceName]instance{},
	}
	for _, n := range r.nodes() {
		if n.repeats() && !n.unchecked {
			m.ints[n.index] = true
		}
	}
	m.readAxioms()
	m.makeConstants(fixed)
	var premises []*smt.Term
	for _, l := range r.facts.Atoms {
		premises = append(premises, m.relation(l))
	}
	// The matcher has checked the step of each old loop, and the planner that of each new one that it surely lays out.
	for _, n := range slices.Concat(r.old.all(), r.new.children) {
		if n.kind == loop && !n.unchecked && m.isConstant(n.step) {
			premises = append(premises, m.in(nil).isValidStep(n))
		}
	}
	for _, count := range m.tripBounds {
		m.trust("most_trips")
		premises = append(premises, a.Positive(m.in(nil).number(count)))
	}
	if r.parts != nil {
		premises = append(premises, a.Positive(m.in(nil).number(r.parts.to[0])))
	}
	m.premise = a.And(premises...)
	return m
}

func (m *machine) isConstant(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool { return part.Op == ir.OpVar && m.constants[part.Var] == nil })
}

// isStep reports whether v is the step of one of the pattern's `for` loops.
func (r *rule) isStep(v *ir.Var) bool {
	return slices.ContainsFunc(r.old.all(), func(n *node) bool { return n.kind == loop && !n.unchecked && n.step.Var == v })
}

// makeConstants makes an unknown of each constant but those that an equation defines by others. So `s2 == s` leaves one
// step, by which package arith can divide.
func (m *machine) makeConstants(fixed map[*ir.Var]int64) {
	r := m.rule
	open := slices.DeleteFunc(slices.Clone(r.source.Metas), func(v *ir.Var) bool {
		return v.Meta != ir.MetaConst && !r.isStep(v)
	})
	if r.parts != nil {
		open = append(open, r.parts.to[0].Var)
	}
	for len(open) > 0 {
		at := slices.IndexFunc(open, func(v *ir.Var) bool { return m.definition(v) != nil })
		if at >= 0 {
			m.constants[open[at]], m.ints[open[at]] = m.in(nil).number(m.definition(open[at])), true
			open = slices.Delete(open, at, at+1)
			continue
		}
		at = max(slices.IndexFunc(open, func(v *ir.Var) bool { return !r.isResultOfIs(v) }), 0)
		v := open[at]
		open = slices.Delete(open, at, at+1)
		switch value, isFixed := fixed[v]; {
		case isFixed:
			m.constants[v] = m.math.Int(value)
		case r.isStep(v):
			m.constants[v], m.unknowns = m.math.Step(v.Name), append(m.unknowns, v)
		default:
			m.constants[v], m.unknowns = m.math.Unknown(v.Name), append(m.unknowns, v)
		}
	}
}

func (r *rule) isResultOfIs(v *ir.Var) bool {
	return slices.ContainsFunc(r.facts.Atoms, func(l facts.Literal) bool { return l.Name == "is" && l.Terms[0].Var == v })
}

// definition returns an int expression that equals v, of the constants that have their terms; or nil.
func (m *machine) definition(v *ir.Var) *ir.Expr {
	for _, l := range m.rule.facts.Atoms {
		if l.Negated || l.Name != "==" && l.Name != "is" {
			continue
		}
		for side, e := range l.Terms {
			isTyped := m.isInt(v.Ref) || l.Name == "is" && side == 1
			if l.Terms[1-side].Var == v && isTyped && m.isInt(e) && m.isConstant(e) {
				return e
			}
		}
	}
	return nil
}

var relations = map[string]ir.Op{
	"==": ir.OpEq, "!=": ir.OpNe, "<": ir.OpLt, "<=": ir.OpLe, ">": ir.OpGt, ">=": ir.OpGe,
	"is": ir.OpEq, "same_value": ir.OpEq,
}

// relation returns something that follows from a literal, about the values on entry to the pattern.
func (m *machine) relation(l facts.Literal) *smt.Term {
	a := m.math
	if operands, all := l.Operands(); operands != nil {
		var terms []*smt.Term
		for _, operand := range operands {
			terms = append(terms, m.relation(operand))
		}
		if all {
			return a.And(terms...)
		}
		return a.Or(terms...)
	}
	op, isRelation := relations[l.Name]
	if !isRelation || slices.ContainsFunc(l.Terms, func(e *ir.Expr) bool { return !m.isInt(e) || !m.isOwn(e) }) {
		return a.True
	}
	holds := m.compare(op, m.in(nil).number(l.Terms[0]), m.in(nil).number(l.Terms[1]))
	// Other expressions differ if their texts do, and arithmetic may fail to give a number to compare.
	isExact := !slices.ContainsFunc(l.Terms, func(e *ir.Expr) bool { return len(e.Args) > 0 || !m.isConstant(e) })
	switch {
	case !isExact && (l.Negated || op == ir.OpNe):
		return a.True
	case l.Negated:
		return a.Not(holds)
	}
	return holds
}

// isOwn reports whether e has only the rule's own metavariables, and none that a quantifier binds.
func (m *machine) isOwn(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		return part.Op == ir.OpVar && !slices.Contains(m.rule.source.Metas, part.Var)
	})
}
