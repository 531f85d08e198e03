package facts

import (
	"maps"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// A reader takes in the parts of a condition that must hold, and records the facts that follow.
type reader struct {
	facts *Facts
	at    position
	bound map[*ir.Var]position // the universally quantified nodes, each at the position that is being tried
	// perhapsNone says that a quantified node ranges over a block, which may be empty. Then nothing follows but about
	// the nodes of that very block.
	perhapsNone []*Part
}

// maxQuantifiers bounds the nodes that are tried at every part at once.
const maxQuantifiers = 2

// bare returns a literal without the `not`s and macros around it.
func (l Literal) bare() Literal {
	for l.Op == ctl.Not || l.Macro != nil {
		if l.Macro != nil {
			l.Formula = l.Body
		} else {
			l = Literal{l.Args[0], !l.Negated}
		}
	}
	return l
}

// Operands returns the operands of a connective, with its negation pushed down to them, and whether all must hold or
// only one. For any other formula it returns none.
func (l Literal) Operands() (operands []Literal, all bool) {
	l = l.bare()
	if l.Op != ctl.And && l.Op != ctl.Or && l.Op != ctl.Implies {
		return nil, false
	}
	for i, arg := range l.Args {
		isPremise := l.Op == ctl.Implies && i == 0
		operands = append(operands, Literal{arg, l.Negated != isPremise}.bare())
	}
	return operands, (l.Op == ctl.And) != l.Negated
}

func (r reader) assume(l Literal) {
	l = l.bare()
	if x := liveOf(l.Formula); x != nil {
		if l.Negated && r.at.past != nil && r.perhapsNone == nil {
			r.facts.deadPast[r.at.past] = append(r.facts.deadPast[r.at.past], x)
		}
		return
	}
	switch l.Op {
	case ctl.And, ctl.Or, ctl.Implies:
		r.connective(l)
	case ctl.At:
		r.at = r.positionOf(l.Var)
		r.assume(Literal{l.Args[0], l.Negated})
	case ctl.Exists, ctl.Forall:
		r.quantifier(l)
	case ctl.AX, ctl.EX:
		r.successor(l)
	case ctl.AG, ctl.EF:
		if (l.Op == ctl.AG) != l.Negated {
			r.henceforth(Literal{l.Args[0], l.Negated})
		}
	case ctl.Atom:
		r.atom(l)
	}
}

func (r reader) connective(l Literal) {
	operands, all := l.Operands()
	var open []Literal
	for _, operand := range operands {
		switch value := r.value(operand); {
		case all:
			r.assume(operand)
		case value == yes:
			return
		case value == unknown:
			open = append(open, operand)
		}
	}
	switch {
	case len(open) == 1:
		r.assume(open[0])
	case len(open) > 1 && r.bound == nil:
		r.facts.Atoms = append(r.facts.Atoms, l)
	}
}

func (r reader) quantifier(l Literal) {
	body := Literal{l.Args[0], l.Negated}
	if (l.Op == ctl.Exists) != l.Negated { // its variable has some one value, as the rule's own do
		if r.bound == nil {
			r.assume(body)
		}
		return
	}
	if l.Var.Meta != ir.MetaNode || len(r.bound) == maxQuantifiers {
		return
	}
	try := func(at position) {
		r.forEach(l.Var, at).assume(body)
	}
	try(position{everywhere: true})
	for _, p := range r.facts.Parts {
		try(position{part: p})
	}
}

// forEach returns the reader of what is said with each node of a position for a node metavariable.
func (r reader) forEach(node *ir.Var, at position) reader {
	outer := r.bound
	r.bound = map[*ir.Var]position{node: at}
	maps.Copy(r.bound, outer)
	if at.part != nil && at.part.Kind == Block {
		r.perhapsNone = append([]*Part{at.part}, r.perhapsNone...)
	}
	return r
}

// henceforth takes in what holds at each node that a path from the reader's position comes to. From the entry those are
// all the nodes that can run, and no others matter.
func (r reader) henceforth(l Literal) {
	if len(r.bound) == maxQuantifiers {
		return
	}
	try := func(at position) {
		inner := r.forEach(&ir.Var{Name: "later"}, at)
		inner.at = at
		inner.assume(l)
	}
	var reached []*Part
	switch {
	case r.at.name == syntax.EntryNode:
		try(position{everywhere: true})
		reached = r.facts.Parts
	case r.at.name != nil && r.at.name == r.facts.start:
		reached = r.facts.Parts
	case r.at.part != nil && r.at.part.Kind != Block:
		reached = r.at.part.reachable()
	}
	for _, p := range reached {
		try(position{part: p})
	}
}

// successor reads what is said of the node that follows a loop or a single statement.
func (r reader) successor(l Literal) {
	p, onEveryEdge := r.at.part, (l.Op == ctl.AX) != l.Negated
	switch {
	case p == nil:
		return
	case p.Kind == Single && p.hasOneEdge() && (l.Edge == ctl.AnyEdge || l.Edge == ctl.Seq):
		r.at = position{past: p}
		if p.after != nil && p.after.Kind != Block {
			r.at.part = p.after
		}
	case p.Kind == Single && l.Edge == ctl.AnyEdge && onEveryEdge:
		r.at = position{past: p}
	case p.Kind == Test && p.Stmt.Form != syntax.If && l.Edge == ctl.AnyEdge && onEveryEdge:
		r.at = position{past: p}
	case p.Kind == Test && p.Stmt.Form == syntax.For && l.Edge == ctl.Else:
		r.at = position{past: r.facts.Part(p.Stmt, Step)}
	default:
		return
	}
	r.assume(Literal{l.Args[0], l.Negated})
}

func (r reader) atom(l Literal) {
	ruledOut, isRuledOut := absences[l.Formula.String()]
	switch {
	case l.Name == "trans" && l.Terms[0].Any(func(e *ir.Expr) bool { return e.Op == ir.OpMember }): // the other members may change
	case l.Name == "trans" && !l.Negated:
		eachOperand(l.Terms[0], func(v *ir.Var) { r.ofNode(unchanged, v) })
		r.ofLoads(l.Terms[0])
	case l.Name == "may_def" && l.Negated:
		r.ofNode(unchanged, l.Terms[0].Var)
	case l.Name == "use" && l.Negated:
		r.ofNode(unused, l.Terms[0].Var)
	case l.Name == "takes_address" && l.Negated:
		r.ofNode(unaddressed, l.Terms[0].Var)
	case l.Negated && isRuledOut:
		r.ofNode(ruledOut, nil)
	case r.perhapsNone != nil:
	case l.Name == "node" && !l.Negated:
		if m := l.Terms[0].Var; r.bound == nil && r.at.part != nil && r.facts.nodes[m] == nil && m.ID >= 0 {
			r.facts.nodes[m] = r.at.part
		}
	case l.Stmt != nil:
		if s := l.Stmt; !l.Negated && r.at.name != nil && s.Form == syntax.Simple && s.Stmt.Kind == ir.Cond {
			r.facts.tests[r.at.name] = s.Stmt.Src
		}
	default:
		r.rigid(l)
	}
}

// absences has, by the text of an atom without metavariables, the property of the nodes where it is false.
var absences = map[string]property{
	"call": noCall, "loads": noLoad, "stores": noStore, "stmt(read _)": noRead, "stmt(write _)": noWrite,
	"stmt(free _)": noFree, "stmt(return _)": noReturn,
}

// ofLoads records that the nodes at the reader's position leave alone the loads that make up the value of e.
func (r reader) ofLoads(e *ir.Expr) {
	if e.Op == ir.OpAddr {
		return
	}
	if e.Op != ir.OpVar && e.Op.IsPlace() {
		load := &ir.Var{Ref: e}
		r.facts.loads = append(r.facts.loads, load)
		r.ofNode(unchanged, load)
	}
	for _, arg := range e.Args {
		r.ofLoads(arg)
	}
}

// ofNode records a fact about the nodes at the reader's position.
func (r reader) ofNode(property property, v *ir.Var) {
	for _, block := range r.perhapsNone {
		if block != r.at.part {
			return
		}
	}
	made := fact{property: property, of: v}
	if r.at.everywhere {
		r.facts.always[made] = true
	} else if r.at.part != nil {
		r.facts.atParts[made] = append(r.facts.atParts[made], r.at.part)
	}
}

// rigidNames are the atoms that do not look at the node, comparisons aside.
var rigidNames = map[string]bool{
	"dep": true, "type": true, "same_type": true, "same_value": true, "occurs": true, "safe": true, "fresh": true,
	"range": true, "projection": true, "section": true, "components": true, "is": true,
	"most_trips": true, "isolated": true, "anchored": true, "indexed_by": true, "read_only": true, "always_loads": true,
	"always_stores": true, "scratch": true,
}

func (r reader) rigid(l Literal) {
	if !rigidNames[l.Name] && !l.IsComparison() {
		return
	}
	if r.bound == nil {
		r.facts.Atoms = append(r.facts.Atoms, l)
	}
	always := r.facts.always
	var x, y *ir.Var
	if len(l.Terms) == 2 && l.Terms[0].Op == ir.OpVar && l.Terms[1].Op == ir.OpVar {
		x, y = l.Terms[0].Var, l.Terms[1].Var
	}
	switch {
	case l.Name == "safe" && !l.Negated:
		eachOperand(l.Terms[0], func(v *ir.Var) { always[fact{property: safe, of: v}] = true })
	case l.Name == "fresh" && !l.Negated:
		always[fact{property: fresh, of: l.Terms[0].Var}] = true
	case x == nil || x.Meta != ir.MetaVar:
	case l.Name == "occurs" && l.Negated:
		always[fact{absent, x, y}] = true
	case y.Meta != ir.MetaVar || l.Name != "==" && l.Name != "!=":
	case (l.Name == "==") != l.Negated:
		always[fact{same, x, y}] = true
	default:
		always[fact{distinct, x, y}] = true
	}
}
