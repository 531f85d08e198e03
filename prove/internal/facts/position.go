package facts

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A position is what is known of the node at which a formula is read. Of the zero position nothing is.
type position struct {
	part       *Part   // the node is in this part
	everywhere bool    // the node is any node of the function
	name       *ir.Var // the rule's own metavariable for the node
	// past is a single statement that the node follows, or the test of a loop that leaves to it. The step of a `for` stands
	// for the else edge of its test.
	past *Part
}

func (r reader) positionOf(node *ir.Var) position {
	if at, isQuantified := r.bound[node]; isQuantified {
		return at
	}
	return position{part: r.facts.Node(node), name: node}
}

// A truth is what is known of a formula at all the nodes that a position allows.
type truth int8

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// value decides a literal from the shape of the pattern alone.
func (r reader) value(l Literal) truth {
	l = l.bare()
	if l.Negated {
		return -r.value(Literal{Formula: l.Formula})
	}
	if head := InsideOf(l.Formula); head != nil {
		return r.isInside(head)
	}
	switch l.Op {
	case ctl.True, ctl.False:
		return truthOf(l.Op == ctl.True)
	case ctl.And, ctl.Or, ctl.Implies:
		operands, all := l.Operands()
		values := make([]truth, len(operands))
		for i, operand := range operands {
			values[i] = r.value(operand)
		}
		if all {
			return slices.Min(values)
		}
		return slices.Max(values)
	case ctl.At:
		r.at = r.positionOf(l.Var)
		return r.value(Literal{Formula: l.Args[0]})
	case ctl.AX, ctl.EX:
		return r.valueAtSuccessors(l.Formula)
	case ctl.Atom:
		return r.valueOfAtom(l.Formula)
	}
	return unknown
}

func (r reader) isInside(head *ir.Var) truth {
	switch loop := r.facts.Loop(head); {
	case loop == nil:
		return unknown
	case r.at.part != nil:
		return truthOf(slices.Contains(r.at.part.Loops, loop))
	case r.at.past == r.facts.Part(loop, Test):
		return no
	}
	return unknown
}

// valueAtSuccessors decides AX or EX where all successors agree. Each node has at least one.
func (r reader) valueAtSuccessors(f *syntax.Formula) truth {
	p := r.at.part
	if p == nil || f.Edge != ctl.AnyEdge {
		return unknown
	}
	next := p.next
	if p.Kind == Block {
		next = append([]*Part{p}, next...)
	}
	var values []truth
	for _, to := range next {
		r.at = position{part: to}
		values = append(values, r.value(Literal{Formula: f.Args[0]}))
	}
	if slices.Min(values) != slices.Max(values) {
		return unknown
	}
	return values[0]
}

func (r reader) valueOfAtom(f *syntax.Formula) truth {
	p := r.at.part
	switch {
	case f.Name == "node":
		return sameNode(p, r.positionOf(f.Terms[0].Var).part)
	case (f.Name == "==" || f.Name == "!=") && f.Terms[0].Op == ir.OpVar && f.Terms[0].Var.Meta == ir.MetaNode:
		return truthOf(f.Name == "==") * sameNode(r.positionOf(f.Terms[0].Var).part, r.positionOf(f.Terms[1].Var).part)
	case f.Name == "within" && p != nil && r.facts.Named(f.Terms[0].Var) != nil:
		return truthOf(p == r.facts.Named(f.Terms[0].Var))
	}
	return unknown
}

func sameNode(p, q *Part) truth {
	if p == nil || q == nil || p == q && p.Kind == Block {
		return unknown
	}
	return truthOf(p == q)
}

// Expanded returns a formula without the macros around it.
func Expanded(f *syntax.Formula) *syntax.Formula {
	for f.Macro != nil {
		f = f.Body
	}
	return f
}

// operandsOf returns the operands of a formula that has that operator and that many, and else nil.
func operandsOf(f *syntax.Formula, op ctl.Op, count int) []*syntax.Formula {
	f = Expanded(f)
	if f.Op != op || len(f.Args) != count || op == ctl.EX && f.Edge != ctl.AnyEdge {
		return nil
	}
	return f.Args
}

// argumentOf returns v if a formula is `name(v)` under some prefix operators, outermost first; else nil.
func argumentOf(f *syntax.Formula, name string, under ...ctl.Op) *ir.Var {
	for _, op := range under {
		operands := operandsOf(f, op, 1)
		if operands == nil {
			return nil
		}
		f = operands[0]
	}
	switch f = Expanded(f); {
	case f.Op != ctl.Atom || f.Name != name:
		return nil
	case name == "entry":
		return syntax.EntryNode
	}
	return f.Terms[0].Var
}

// dominatorOf returns m if a formula is `EO entry and AO node(m)`, else nil.
func dominatorOf(f *syntax.Formula) *ir.Var {
	if both := operandsOf(f, ctl.And, 2); both != nil && argumentOf(both[0], "entry", ctl.EO) != nil {
		return argumentOf(both[1], "node", ctl.AO)
	}
	return nil
}

// InsideOf returns h if a formula expands to what the standard `inside(h)` does, else nil.
func InsideOf(f *syntax.Formula) *ir.Var {
	both := operandsOf(f, ctl.And, 2)
	if both == nil || operandsOf(both[1], ctl.EX, 1) == nil {
		return nil
	}
	head, until := dominatorOf(both[0]), operandsOf(Expanded(both[1]).Args[0], ctl.EU, 2)
	if until == nil || dominatorOf(until[0]) != head || argumentOf(until[1], "node") != head {
		return nil
	}
	return head
}

// liveOf returns x if a formula is `E[not def(x) U use(x)]`, else nil.
func liveOf(f *syntax.Formula) *ir.Var {
	until := operandsOf(f, ctl.EU, 2)
	if until == nil || argumentOf(until[0], "def", ctl.Not) != argumentOf(until[1], "use") {
		return nil
	}
	return argumentOf(until[1], "use")
}
