package cobalt

import (
	"maps"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A cond is something that a formula implies about a node that a run executes. Negation stands only on atoms, and
// what a proof cannot use has become true, which is safe since a cond is only ever assumed.
//
// Two temporal operators are left. A past is AY body, and a next is AX body. Since and until are unfolded into
// those, so a body may lead back to its own past or next.
type cond struct {
	op   condOp
	args []*cond // of an and or an or; an empty and is true, and an empty or false

	name    string // of an atom
	negated bool
	terms   []*ir.Expr
	pattern *pattern // of `stmt`
	typ     *ir.Type // of `type`

	edge   ctl.Edge // of a past or a next
	body   *cond    // what holds at the other end of the edge; it may hold this very cond
	aux    bool     // a past that the rule's own witness is not about
	finite bool     // a next that no run can follow for ever

	loop   *cond // if this is the body of a past or a next that occurs in it, that past or next
	origin *cond // of a since: what has held at some node of the run
}

type condOp uint8

const (
	and condOp = iota
	or
	atom
	past // AY
	next // AX
)

func all(args ...*cond) *cond    { return &cond{op: and, args: args} }
func either(args ...*cond) *cond { return &cond{op: or, args: args} }

func is(name string, negated bool) *cond { return &cond{op: atom, name: name, negated: negated} }

// each visits what c says of its own node: its atoms, pasts and nexts.
func (c *cond) each(visit func(*cond)) {
	if c.op != and && c.op != or {
		visit(c)
	}
	for _, arg := range c.args {
		arg.each(visit)
	}
}

// required returns the atoms that have held at some node whenever a run comes to a node where c holds.
// Unless inner is set, that node is not the entry, so it has a predecessor.
func (c *cond) required(inner bool) []*cond {
	var atoms []*cond
	switch {
	case c.origin != nil:
		return c.origin.required(true)
	case c.op == atom:
		return []*cond{c}
	case c.op == past && c.edge == ctl.AnyEdge && !inner:
		return c.body.required(true)
	case c.op == and:
		for _, arg := range c.args {
			atoms = append(atoms, arg.required(inner)...)
		}
	}
	return atoms
}

// A scope is where a subformula stands.
type scope struct {
	negated bool
	moved   bool                   // under a temporal operator, so not at the rule's node
	aux     bool                   // under a past or inside an analysis
	bound   map[*ir.Var]quantifier // by the quantifiers around it
}

type quantifier uint8

// What an atom may do with a quantified variable depends on what lies between it and the quantifier: only
// conjunctions, or also a disjunction or a temporal operator, which sets it apart.
const (
	some      quantifier = iota + 1 // a pattern binds it, for the other atoms too
	every                           // each negated pattern may choose its own instance
	someApart                       // a pattern binds it for itself
	everyApart
)

var onceApart = [...]quantifier{some: someApart, every: everyApart, someApart: someApart, everyApart: everyApart}

func (s scope) not() scope {
	s.negated = !s.negated
	return s
}

// apart returns the scope of an operand of a disjunction or of a temporal operator.
func (s scope) apart() scope {
	s.bound = maps.Clone(s.bound)
	for v, q := range s.bound {
		s.bound[v] = onceApart[q]
	}
	return s
}

func (s scope) elsewhere() scope {
	s = s.apart()
	s.moved = true
	return s
}

// condition returns what f implies, or its negation if s says so.
func (c *claim) condition(f *syntax.Formula, s scope) *cond {
	switch f.Op {
	case ctl.True, ctl.False:
		if (f.Op == ctl.True) == s.negated {
			return either()
		}
	case ctl.Not:
		return c.condition(f.Args[0], s.not())
	case ctl.And, ctl.Or, ctl.Implies:
		return c.connective(f, s)
	case ctl.At:
		if f.Var == c.node && !s.moved {
			return c.condition(f.Args[0], s)
		}
	case ctl.Exists, ctl.Forall:
		return c.quantified(f, s)
	case ctl.Atom:
		return c.atom(f, s)
	default:
		return c.temporal(f, s.elsewhere())
	}
	return all()
}

func (c *claim) quantified(f *syntax.Formula, s scope) *cond {
	inner := map[*ir.Var]quantifier{f.Var: some}
	if (f.Op == ctl.Exists) == s.negated {
		inner[f.Var] = every
	} else if !s.moved && len(s.bound) == 0 { // it has one value for each match, as the rule's own do
		if typing.IsOperand(f.Var) {
			c.metas = append(c.metas, f.Var)
		}
		return c.condition(f.Args[0], s)
	}
	maps.Copy(inner, s.bound)
	s.bound = inner
	return c.condition(f.Args[0], s)
}

func (c *claim) connective(f *syntax.Formula, s scope) *cond {
	made := all()
	if (f.Op == ctl.And) == s.negated {
		made, s = either(), s.apart()
	}
	for i, arg := range f.Args {
		if f.Op == ctl.Implies && i == 0 {
			made.args = append(made.args, c.condition(arg, s.not()))
		} else {
			made.args = append(made.args, c.condition(arg, s))
		}
	}
	if f.Op == ctl.And && !s.negated {
		for _, arg := range conjoined(f.Args) {
			made.args = append(made.args, c.condition(arg, s))
		}
	}
	return made
}

// temporal unfolds a formula about all paths by one step. Of those about some path, only EX and EY say anything
// of the path that a run takes.
func (c *claim) temporal(f *syntax.Formula, s scope) *cond {
	operand := func(i int) *cond {
		inner := s
		inner.aux = true
		return c.condition(f.Args[i], inner)
	}
	op := f.Op
	if s.negated {
		op = dual(op)
	}
	switch op {
	case ctl.AX:
		return c.step(next, f.Edge, operand(0), s)
	case ctl.AY:
		return c.step(past, f.Edge, c.condition(f.Args[0], s), s)
	case ctl.EX:
		if f.Edge == ctl.AnyEdge {
			return either(is("if", false), c.step(next, f.Edge, operand(0), s))
		}
		return all(is("if", f.Edge == ctl.Seq), c.step(next, f.Edge, operand(0), s))
	case ctl.EY:
		return is("entry", true)
	case ctl.FollowedBy:
		return all(is("entry", true), c.since(operand(1), operand(0), s).loop)
	case ctl.PrecededBy:
		return c.until(operand(1), operand(0), false, s).loop
	case ctl.AF:
		return c.until(all(), operand(0), true, s)
	case ctl.AO:
		return c.since(all(), operand(0), s)
	case ctl.AG:
		return c.release(next, either(), operand(0), s)
	case ctl.AH:
		return c.release(past, either(), operand(0), s)
	case ctl.AU, ctl.AW, ctl.AS:
		switch {
		case s.negated && op == ctl.AS:
			return c.release(past, operand(0), operand(1), s)
		case s.negated:
			return c.release(next, operand(0), operand(1), s)
		case op == ctl.AS:
			return c.since(operand(0), operand(1), s)
		}
		return c.until(operand(0), operand(1), op == ctl.AU, s)
	}
	return all()
}

// dual returns the operator that a negation turns op into; True where that says nothing of use.
func dual(op ctl.Op) ctl.Op {
	return map[ctl.Op]ctl.Op{
		ctl.EX: ctl.AX, ctl.AX: ctl.EX, ctl.EY: ctl.AY, ctl.AY: ctl.EY, ctl.EF: ctl.AG, ctl.EG: ctl.AF,
		ctl.EO: ctl.AH, ctl.EH: ctl.AO, ctl.EU: ctl.AU, ctl.EW: ctl.AW, ctl.ES: ctl.AS,
	}[op]
}

func (c *claim) step(op condOp, edge ctl.Edge, body *cond, s scope) *cond {
	if body != nil && body.loop != nil && body.loop.op == op && edge == ctl.AnyEdge {
		return body.loop
	}
	made := &cond{op: op, edge: edge, body: body, aux: s.aux, finite: body != nil}
	c.temporals[op] = append(c.temporals[op], made)
	return made
}

// fixpoint returns the formula that unfold makes of a step to that same formula.
func (c *claim) fixpoint(op condOp, s scope, unfold func(again *cond) *cond) *cond {
	again := c.step(op, ctl.AnyEdge, nil, s)
	again.body = unfold(again)
	again.body.loop = again
	return again.body
}

// since returns A[q S p].
func (c *claim) since(q, p *cond, s scope) *cond {
	made := c.fixpoint(past, s, func(again *cond) *cond { return either(p, all(q, is("entry", true), again)) })
	made.origin = p
	return made
}

// until returns A[q U p] if it is strong, else A[q W p].
func (c *claim) until(q, p *cond, strong bool, s scope) *cond {
	made := c.fixpoint(next, s, func(again *cond) *cond { return either(p, all(q, again)) })
	made.loop.finite = strong
	return made
}

// release says that q holds on every path, up to and including the first node where p does.
func (c *claim) release(op condOp, p, q *cond, s scope) *cond {
	return c.fixpoint(op, s, func(again *cond) *cond { return all(q, either(p, again)) })
}

func (c *claim) atom(f *syntax.Formula, s scope) *cond {
	switch {
	case f.Macro != nil:
		if f.Why != nil {
			c.analyses = append(c.analyses, f.Macro)
			c.hints = append(c.hints, f.Why)
			s.aux = true
		}
		return c.condition(f.Body, s)
	case f.Stmt != nil:
		return c.statement(f.Stmt, s)
	case f.Name == "node" && !s.negated:
		return c.factsAt(f.Terms[0].Var)
	}
	for _, term := range f.Terms {
		if term.Any(func(e *ir.Expr) bool {
			return e.Var != nil && (s.bound[e.Var] != 0 && s.bound[e.Var] != some || !typing.IsOperand(e.Var))
		}) {
			return all()
		}
	}
	made := &cond{op: atom, name: f.Name, negated: s.negated, terms: f.Terms, typ: f.Type}
	c.atoms = append(c.atoms, made)
	return made
}

// factsAt returns what the rule says of the node m with `@`, for a node that is m.
func (c *claim) factsAt(m *ir.Var) *cond {
	facts, made := c.at[m], all()
	delete(c.at, m) // the facts may name m again
	for _, f := range facts {
		made.args = append(made.args, c.condition(f, scope{moved: true, aux: true}))
	}
	c.at[m] = facts
	return made
}
