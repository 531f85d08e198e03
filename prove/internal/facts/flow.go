package facts

// This file reads the conjuncts that forbid a block to hand on the value of a private variable, such as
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

// A Flow describes a variable that is dead at the head of a loop, and that a node of one part may define.
type Flow struct {
	Loop *syntax.Stmt
	From *Part
	To   *Part        // if not nil, a node of this part uses it
	Past *syntax.Stmt // if not nil, it is live at the head of this loop
}

// Forbids reports whether the condition of a case says that no variable fits a flow.
func (f *Facts) Forbids(c *syntax.Case, flow Flow) bool {
	return slices.ContainsFunc(conjuncts(c.If), func(l Literal) bool {
		s := supposition{Flow: flow, reader: reader{facts: f}}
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
	case ctl.Atom:
		isKnown := l.Name == "may_def" && r.at.name == definer || l.Name == "use" && r.at.name == user
		return isKnown && !l.Negated && s.variable != nil && l.Terms[0].Var == s.variable
	}
	return false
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
