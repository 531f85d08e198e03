package blocks

// This file gives actions their meaning. An action is a function of the rest of the state and of some inputs, and may also
// fault, read, write or never end. The two sides run the same action on the same inputs, so they do all of that alike, and
// what it leaves behind can be the same new unknowns for both.

import (
	"fmt"
	"slices"
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/trans/syntax"
)

// operandsOf returns the expressions that a simple statement evaluates. An expr that stands for its target is not one.
func operandsOf(s ir.Stmt) (operands []*ir.Expr) {
	if s.Dst != nil {
		operands = slices.Clone(s.Dst.Args)
	}
	switch {
	case s.Kind == ir.Call:
		return append(operands, s.Src.Args...)
	case s.Src != nil:
		return append(operands, s.Src)
	}
	return operands
}

// eachExpr visits the whole expressions that a node evaluates.
func (n *node) eachExpr(visit func(*ir.Expr)) {
	switch {
	case n.expr != nil:
		visit(n.expr)
	case n.kind == action:
		for _, e := range operandsOf(n.stmt.Stmt) {
			visit(e)
		}
		for _, sub := range n.stmt.Substitutions {
			visit(sub.With)
		}
	}
}

// isSameAction reports whether two actions are one function of their inputs.
func (m *model) isSameAction(a, b *syntax.Stmt) bool {
	if a.Form == syntax.Named || b.Form == syntax.Named {
		return a.Form == b.Form && a.Var == b.Var
	}
	return m.shapeOf(a.Stmt) == m.shapeOf(b.Stmt)
}

// shapeOf returns a simple statement with types in place of its operands.
func (m *model) shapeOf(s ir.Stmt) string {
	shape := fmt.Sprint(s.Kind, m.types.list(operandsOf(s)))
	if s.Kind == ir.Call {
		shape += s.Src.Callee.Name
	}
	switch {
	case s.Dst == nil:
		return shape
	case s.Dst.Op == ir.OpVar:
		return shape + " to " + m.nameOf(m.variant.classOf(s.Dst.Var)[0])
	}
	return shape + " through " + strconv.Itoa(int(s.Dst.Op))
}

// partOf returns the part of the pattern whose frame facts hold of an action of the pattern.
func (m *model) partOf(s *syntax.Stmt) *facts.Part { return m.facts.First(s) }

// changesNothing reports whether an action only has an effect that no expression can see.
func changesNothing(s *syntax.Stmt) bool {
	return s.Form == syntax.Simple && (s.Stmt.Kind == ir.Write || s.Stmt.Kind == ir.Return)
}

// mayReach reports whether an action of the pattern may access a variable other than to evaluate its operands.
func (m *model) mayReach(s *syntax.Stmt, x *ir.Var) bool {
	dst := s.Stmt.Dst
	switch {
	case m.isFresh(x) || changesNothing(s):
		return false
	case s.Form == syntax.Named:
		return true
	case dst != nil && dst.Op == ir.OpVar && (!isVariable(dst) || m.slots[dst.Var] == m.slots[x]):
		return true
	}
	return s.Stmt.Kind != ir.Read && m.isExposed(x)
}

// mayDefine reports whether an action of the pattern may change a variable.
func (m *model) mayDefine(s *syntax.Stmt, x *ir.Var) bool {
	part := m.partOf(s)
	return m.mayReach(s, x) && !m.known(x, func(name *ir.Var) bool { return m.facts.NeverDefines(part, name) })
}

// mayUse reports whether an action of the pattern may read a variable other than to evaluate its operands.
func (m *model) mayUse(s *syntax.Stmt, x *ir.Var) bool {
	part, dst := m.partOf(s), s.Stmt.Dst
	mayLoad := s.Form == syntax.Named || s.Stmt.Kind == ir.Call || dst != nil && dst.Op == ir.OpVar && !isVariable(dst)
	return mayLoad && m.mayReach(s, x) && !m.known(x, func(name *ir.Var) bool { return m.facts.NeverUses(part, name) })
}

// leaves reports whether an action of the pattern changes neither the value of e, nor whether it faults.
func (m *model) leaves(s *syntax.Stmt, e *ir.Expr) bool {
	return changesNothing(s) || !e.Any(func(part *ir.Expr) bool {
		switch {
		case part.Op != ir.OpVar:
			return isLoad(part) && !m.facts.Leaves(m.partOf(s), part)
		case part.Var.Meta == ir.MetaVar:
			return m.mayDefine(s, part.Var)
		}
		return !m.facts.Leaves(m.partOf(s), part)
	})
}

// replacementOf returns what an action has in place of a variable, or nil.
func (m *model) replacementOf(s *syntax.Stmt, x *ir.Var) *ir.Expr {
	for _, sub := range s.Substitutions {
		isItself := isVariable(sub.With) && m.slots[sub.With.Var] == m.slots[x]
		if sub.Var.Meta == ir.MetaVar && m.slots[sub.Var] == m.slots[x] && !isItself {
			return sub.With
		}
	}
	return nil
}

// renamed returns the variables that the replacement's copy of an action assigns in place of those that the original does.
func (m *model) renamed(original, copied *syntax.Stmt) (targets []*ir.Var) {
	for _, x := range m.variables {
		if with := m.replacementOf(copied, x); isVariable(with) && m.mayDefine(original, x) {
			targets = append(targets, m.variant.classOf(with.Var)[0])
		}
	}
	return targets
}

// keeps reports whether the copy of an action changes neither the value of e, nor whether it faults.
func (m *model) keeps(original, copied *syntax.Stmt, e *ir.Expr) bool {
	return m.leaves(original, e) && !slices.ContainsFunc(m.renamed(original, copied), func(target *ir.Var) bool {
		return e.Any(func(part *ir.Expr) bool {
			isExpr := part.Op == ir.OpVar && part.Var.Meta == ir.MetaExpr
			return isLoad(part) && m.isExposed(target) || isVariable(part) && m.slots[part.Var] == m.slots[target] ||
				isExpr && slices.Contains(m.readBy(part.Var), target)
		})
	})
}

// isFaithful reports whether the copy of a block acts as the original would if each replaced variable held the value of
// its replacement. That value must stay the same while the block runs, or be in a variable that the block has to itself.
func (m *model) isFaithful(original, copied *syntax.Stmt) bool {
	targets := m.renamed(original, copied)
	for i, sub := range copied.Substitutions {
		isRepeated := slices.ContainsFunc(copied.Substitutions[:i], func(other syntax.Substitution) bool {
			return slices.Contains(m.variant.classOf(sub.Var), other.Var)
		})
		if isRepeated {
			return false
		}
		if sub.Var.Meta != ir.MetaVar || m.replacementOf(copied, sub.Var) == nil {
			continue
		}
		if !m.mayDefine(original, sub.Var) {
			if !m.keeps(original, copied, sub.With) {
				return false
			}
		} else if !isVariable(sub.With) || m.isExposed(sub.Var) ||
			m.mayUse(original, sub.With.Var) || m.mayDefine(original, sub.With.Var) {
			return false
		}
	}
	for i, target := range targets {
		if slices.Contains(targets[:i], target) {
			return false
		}
	}
	return true
}

// sameInputs returns the claims that make an action of the replacement act as the same one of the pattern does.
func (m *model) sameInputs(original, copied *syntax.Stmt, states [2]state, name string) (claims []claim) {
	t := m.terms
	add := func(holds *smt.Term, format string, args ...any) {
		claims = append(claims, claim{"same", holds, fmt.Sprintf(format, args...)})
	}
	add(t.Bool(m.isFaithful(original, copied)), "%s may change what its substitution replaces, or what that puts in", name)
	for i, e := range operandsOf(copied.Stmt) {
		was, is := m.eval(states[old], operandsOf(original.Stmt)[i]), m.eval(states[newer], e)
		add(t.And(is.ok, t.Eq(was.term, is.term)), "in %s, `%s` may fault or have another value", name, e)
	}
	seen := states[newer] // by the names in the original's text
	for _, x := range m.variables {
		was := m.get(states[old], x)
		with := m.replacementOf(copied, x)
		if with != nil {
			is := m.eval(states[newer], with)
			seen = m.set(seen, x, is.term)
			add(is.ok, "in %s, `%s` may fault", name, with)
		}
		// To store to an element is not to use the array, but it matters which array that is.
		isInput := m.mayUse(original, x) || with != nil && m.mayDefine(original, x)
		if isInput {
			add(t.Eq(was, m.get(seen, x)), "%s may see another value of %s", name, x.Name)
		}
		if isInput && with != nil && m.isExposed(x) {
			add(t.Eq(was, m.get(states[newer], x)), "%s may see another value of %s through a pointer", name, x.Name)
		}
	}
	for _, sub := range copied.Substitutions {
		if sub.Var.Meta == ir.MetaNode {
			add(m.isDecided(original, states[old], sub), "in %s, the condition %s may go the other way", name, sub.Var.Name)
		}
	}
	return claims
}

// isDecided says that whenever the original block comes to a condition, it has the value that a substitution gives it.
func (m *model) isDecided(original *syntax.Stmt, s state, sub syntax.Substitution) *smt.Term {
	flag := m.facts.Tested(sub.Var)
	if flag == nil || !m.isOwnExpr(flag) || !m.leaves(original, flag) || sub.With.Op != ir.OpConst {
		return m.terms.False
	}
	return m.terms.Eq(m.truth(m.eval(s, flag).term), m.terms.Bool(sub.With.Bits != 0))
}

// run returns the state after an action has ended, and what is known of it. The action is the pattern's, or the
// replacement's copy of it. The tag tells its results from those of other runs.
func (m *model) run(original, copied *syntax.Stmt, before state, tag string) (after state, frame *smt.Term) {
	t := m.terms
	if changesNothing(original) || m.sample != nil { // in a sample, each action is one that does nothing
		return before, t.True
	}
	after, frame = before, t.True
	after.rest = m.unknown("the rest "+tag, intType)
	for _, x := range m.variables {
		if !m.mayDefine(original, x) {
			continue
		}
		target := x
		if with := m.replacementOf(copied, x); isVariable(with) {
			target = with.Var
		}
		var kept []*smt.Term // it may leave the variable as it was, or a part of it
		if !isVariable(original.Stmt.Dst) || m.slots[original.Stmt.Dst.Var] != m.slots[x] {
			kept = append(kept, m.get(before, target))
		}
		after = m.set(after, target, m.unknown(m.nameOf(x)+" "+tag, m.types.of(x.Ref), kept...))
	}
	for _, e := range m.framed {
		if m.keeps(original, copied, e) {
			was, is := m.eval(before, e), m.eval(after, e)
			frame = t.And(frame, t.Eq(was.term, is.term), t.Eq(was.ok, is.ok))
		}
	}
	return after, frame
}
