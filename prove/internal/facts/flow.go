package facts

// This file reads the conjuncts that forbid a block to share a variable with another, or to hand on a private one, such as
//
//	not exists m: node, x: var. (within(b) and may_def(x)) @ m and live(x) @ inner and not live(x) @ outer
//
// It supposes that there is such a variable, and sees whether some conjunct would then be false.

import (
	"maps"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A Flow describes a variable that a node of one part may define.
type Flow struct {
	Loop *syntax.Stmt // if not nil, it is dead at the head of this loop
	From *Part
	To   *Part        // if not nil, a node of this part uses it
	Past *syntax.Stmt // if not nil, it is live at the head of this loop

	Redefined bool // the node of To may define it, and need not use it
}

// Forbids reports whether the condition of a case says that no variable fits a flow.
func (f *Facts) Forbids(c *syntax.Case, flow Flow) bool {
	return slices.ContainsFunc(conjuncts(c.If), func(l Literal) bool {
		s := supposition{Flow: flow, reader: reader{facts: f}}
		s.reader.at = s.reader.positionOf(c.Actions[0].Node)
		return s.holds(Literal{l.Formula, !l.Negated})
	})
}

// A supposition reads formulas as they would be if a variable fitted a flow.
type supposition struct {
	Flow
	reader   reader
	variable *ir.Var // the quantified metavariable that stands for it
}

// The names of the positions at which the variable is defined and used.
var definer, user = &ir.Var{Name: "definer"}, &ir.Var{Name: "user"}

func (s supposition) holds(l Literal) bool {
	l = l.bare()
	r := s.reader
	if r.value(l) == yes {
		return true
	}
	if x := liveOf(l.Formula); x != nil {
		loop := s.Past
		if l.Negated {
			loop = s.Loop
		}
		return x == s.variable && loop != nil && r.at.part == r.facts.Part(loop, Test)
	}
	switch l.Op {
	case ctl.And, ctl.Or, ctl.Implies:
		operands, all := l.Operands()
		if all {
			return !slices.ContainsFunc(operands, func(operand Literal) bool { return !s.holds(operand) })
		}
		return slices.ContainsFunc(operands, s.holds)
	case ctl.At:
		s.reader.at = r.positionOf(l.Var)
		return s.holds(Literal{l.Args[0], l.Negated})
	case ctl.Exists, ctl.Forall:
		return (l.Op == ctl.Exists) != l.Negated && s.holdsForSome(l.Var, Literal{l.Args[0], l.Negated})
	case ctl.AX, ctl.EX:
		p := r.at.part
		if p == nil || p.Kind != Single || p.after == nil || p.after.Kind == Block || l.Edge != ctl.AnyEdge {
			return false
		}
		s.reader.at = position{part: p.after}
		return s.holds(Literal{l.Args[0], l.Negated})
	case ctl.Atom:
		return s.isAccess(l) && s.variable != nil && l.Terms[0] == s.variable.Ref
	}
	return false
}

// isAccess reports whether an atom says what the node at the reader's position is supposed to do to the variable.
func (s supposition) isAccess(l Literal) bool {
	at := s.reader.at
	isAt := func(name *ir.Var, p *Part) bool {
		return at.name == name || p != nil && at.part == p && p.Kind != Block
	}
	if l.Name == "may_def" && !l.Negated || l.Name == "trans" && l.Negated {
		return isAt(definer, s.From) || s.Redefined && isAt(user, s.To)
	}
	return l.Name == "use" && !l.Negated && !s.Redefined && isAt(user, s.To)
}

func (s supposition) holdsForSome(v *ir.Var, body Literal) bool {
	if v.Meta == ir.MetaVar && s.variable == nil {
		s.variable = v
		return s.holds(body)
	}
	if v.Meta != ir.MetaNode || len(s.reader.bound) == maxQuantifiers {
		return false
	}
	outer := s.reader.bound
	return slices.ContainsFunc([]position{{part: s.From, name: definer}, {part: s.To, name: user}}, func(at position) bool {
		s.reader.bound = map[*ir.Var]position{v: at}
		maps.Copy(s.reader.bound, outer)
		return at.part != nil && s.holds(body)
	})
}
