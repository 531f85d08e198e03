package blocks

// This file has the state of a side, and what the condition says about it. A state is a value for each variable that the
// rule names, and one opaque value for all the rest: other variables, memory and the input. Every value is an integer
// term. For a type other than int it is a code, of which only equality is known, and 0 is the one code for false.

import (
	"slices"
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/facts"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// A model gives the two graphs of one variant their meaning.
type model struct {
	*prover
	variant variant
	graphs  [2]*graph
	types   *typing

	variables []*ir.Var  // the first of each class
	counters  []*ir.Var  // of `each`, and the ghosts that count trips
	framed    []*ir.Expr // what an action may be known to leave alone: the expr metavariables, and the loads
	slots     map[*ir.Var]int
	reads     map[*ir.Var][]*ir.Var // by expr metavariable, the variables that it may read
	ids       map[*ir.Var]int

	// sample, if not nil, gives each unknown a number, so that the graphs run as programs do.
	sample func(name string, args []*smt.Term) *smt.Term
}

// A state is immutable.
type state struct {
	rest   *smt.Term
	values []*smt.Term // by slot
}

func newModel(p *prover, v variant) (*model, error) {
	graphs, err := p.layOut(v)
	if err != nil {
		return nil, err
	}
	m := &model{
		prover: p, variant: v, graphs: graphs,
		slots: map[*ir.Var]int{}, reads: map[*ir.Var][]*ir.Var{}, ids: map[*ir.Var]int{},
	}
	for slot, class := range v.classes {
		m.variables = append(m.variables, class[0])
		for _, x := range class {
			m.slots[x] = slot
		}
	}
	for _, l := range slices.Concat(graphs[old].loops, graphs[newer].loops) {
		m.counters = append(m.counters, l.trips)
		if l.stmt.Form == syntax.Copies {
			m.counters = append(m.counters, l.stmt.Var)
		}
	}
	for i, counter := range m.counters {
		m.slots[counter] = len(m.variables) + i
	}
	m.framed = m.exprsAndLoads()
	m.types = newTyping(m)
	return m, nil
}

func (m *model) exprsAndLoads() (found []*ir.Expr) {
	for _, x := range m.rule.Metas {
		if x.Meta == ir.MetaExpr {
			found = append(found, x.Ref)
		}
	}
	m.eachPart(func(e *ir.Expr) {
		if isLoad(e) && m.isOwnExpr(e) && !slices.ContainsFunc(found, e.Equal) {
			found = append(found, e)
		}
	})
	return found
}

// eachPart visits the parts of all the expressions of both sides.
func (m *model) eachPart(visit func(*ir.Expr)) {
	for _, n := range slices.Concat(m.graphs[old].nodes, m.graphs[newer].nodes) {
		n.eachExpr(func(whole *ir.Expr) { whole.Walk(visit) })
	}
}

// nameOf returns a name that no other metavariable has in the solver.
func (m *model) nameOf(x *ir.Var) string {
	if m.ids[x] == 0 {
		m.ids[x] = len(m.ids) + 1
	}
	return x.Name + " " + strconv.Itoa(m.ids[x])
}

// unknown returns an unknown function of some terms, whose values have a type.
func (m *model) unknown(name string, of valueType, args ...*smt.Term) *smt.Term {
	t := m.terms
	if m.sample != nil {
		v := m.sample(name, args)
		if of == boolType {
			return m.fromTruth(t.Lt(t.Int(0), v))
		}
		return v
	}
	v := t.Fun(name, smt.Int, args...)
	if of == boolType {
		return t.Given(v, t.And(t.Le(t.Int(0), v), t.Le(v, t.Int(1))))
	}
	return v
}

// defined returns whether an unknown function does not fault on some terms. In a sample none does.
func (m *model) defined(name string, args ...*smt.Term) *smt.Term {
	if m.sample != nil {
		return m.terms.True
	}
	return m.terms.Fun(name+" is defined", smt.Bool, args...)
}

// anyStates returns two states of which nothing is known, but that the rest is the same in both, and so is each
// variable of which isEqual holds.
func (m *model) anyStates(isEqual func(*ir.Var) bool) (states [2]state) {
	for side := range states {
		states[side].rest = m.unknown("the rest", intType)
		for _, x := range slices.Concat(m.variables, m.counters) {
			name := m.nameOf(x)
			if side == newer && !isEqual(x) {
				name += " new"
			}
			states[side].values = append(states[side].values, m.unknown(name, m.types.of(x.Ref)))
		}
	}
	return states
}

func (m *model) get(s state, x *ir.Var) *smt.Term { return s.values[m.slots[x]] }

func (m *model) set(s state, x *ir.Var, value *smt.Term) state {
	s.values = slices.Clone(s.values)
	s.values[m.slots[x]] = value
	return s
}

// known reports whether a fact is known of a variable, under any of its names.
func (m *model) known(x *ir.Var, fact func(*ir.Var) bool) bool {
	return slices.ContainsFunc(m.variant.classOf(x), fact)
}

func (m *model) isFresh(x *ir.Var) bool { return m.known(x, m.facts.Fresh) }

// isExposed reports whether a pointer, a callee or the caller may reach a variable.
func (m *model) isExposed(x *ir.Var) bool { return !m.known(x, m.facts.Unaddressed) }

// readBy returns the variables that an expr metavariable may read.
func (m *model) readBy(e *ir.Var) []*ir.Var {
	list, isKnown := m.reads[e]
	if !isKnown {
		list = filter(m.variables, func(x *ir.Var) bool {
			return !m.known(x, func(name *ir.Var) bool { return m.facts.Ignores(e.Ref, name) })
		})
		m.reads[e] = list
	}
	return list
}

// assumed returns what the variant and the condition say of a state.
func (m *model) assumed(s state) *smt.Term {
	t := m.terms
	var all []*smt.Term
	for _, d := range m.variant.directions {
		rises := t.Lt(t.Int(0), m.eval(s, d.step).term)
		all = append(all, t.Eq(rises, t.Bool(d.rises)))
	}
	// A loop that stands in another statement of the replacement may never be built, so its step may be anything.
	steps := filter(m.rule.Actions[0].New, func(loop *syntax.Stmt) bool { return loop.Step != nil })
	eachStatement(m.rule.Actions[0].Old, func(loop *syntax.Stmt) {
		if loop.Step != nil {
			steps = append(steps, loop)
		}
	})
	for _, loop := range steps {
		all = append(all, m.truth(m.eval(s, validStep(loop)).term))
	}
	for _, l := range m.facts.Atoms {
		all = append(all, m.implied(s, l))
	}
	return t.And(all...)
}

// implied returns what follows about the integers of a state from a part of the condition.
func (m *model) implied(s state, l facts.Literal) *smt.Term {
	t := m.terms
	if operands, all := l.Operands(); operands != nil {
		var parts []*smt.Term
		for _, operand := range operands {
			parts = append(parts, m.implied(s, operand))
		}
		if all {
			return t.And(parts...)
		}
		return t.Or(parts...)
	}
	op := comparisonOf(l)
	if op == 0 || !m.isOwnInt(l.Terms[0]) || !m.isOwnInt(l.Terms[1]) {
		return t.True
	}
	// Constants compare by value. Anything else compares by its text, so only its equality says anything.
	byText := op == ir.OpNe || l.Negated && op != ir.OpEq
	if byText && slices.ContainsFunc(l.Terms, func(e *ir.Expr) bool { return !m.facts.IsConstant(e) || e.Any(mayOverflow) }) {
		return t.True
	}
	both := m.eval(s, binary(op, l.Terms[0], l.Terms[1]))
	return t.Implies(both.ok, m.truth(both.term))
}

// mayOverflow reports whether the operator of e may take constants past 64 bits, where the checker has no value for it.
func mayOverflow(e *ir.Expr) bool {
	return len(e.Args) > 0 && e.Op != ir.OpRem && e.Op != ir.OpMin && e.Op != ir.OpMax
}

// comparisonOf returns the operator of a literal that compares two expressions, with its negation applied; else 0.
func comparisonOf(l facts.Literal) ir.Op {
	if (l.Name == "is" || l.Name == "same_value") && !l.Negated {
		return ir.OpEq
	}
	for _, op := range ir.Ops(ir.Op.IsComparison) {
		switch {
		case !l.IsComparison() || op.String() != l.Name:
		case l.Negated:
			return op.Negated()
		default:
			return op
		}
	}
	return 0
}

func (m *model) isOwnInt(e *ir.Expr) bool { return m.facts.IsInt(e) && m.isOwnExpr(e) }

// isOwnExpr reports whether an expression of the condition is one that the rule's actions could have.
func (m *model) isOwnExpr(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		return isUncovered(part) || part.Var != nil && !slices.Contains(m.rule.Metas, part.Var)
	})
}

// isImpossible reports whether no match belongs to the variant, and then adds that obligation to a result.
func (m *model) isImpossible(to *proof.Result) bool {
	assumed := m.assumed(m.anyStates(m.isOwn)[old])
	if assumed == m.terms.True {
		return false
	}
	query := m.query(assumed)
	if m.ask(query).Status != solver.Unsat {
		return false
	}
	if query.Formula != m.terms.False {
		to.Obligations = append(to.Obligations, proof.Obligation{Name: "excluded", About: m.variant.String(), Query: query})
	}
	return true
}

// isOwn reports whether x is a variable of the old program.
func (m *model) isOwn(x *ir.Var) bool { return x.Meta == ir.MetaVar && !m.isFresh(x) }
