package reorder

// This file turns a failed obligation into a message and a hint for the search for a counterexample.
//
// A model of a formula with products may be spurious. So the constants are fixed at values that a model suggests, which
// leaves linear arithmetic, and the proof is tried again. If it then goes through, the failure is not shown to be real.

import (
	"fmt"
	"slices"
	"strings"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
)

func (p *prover) explain(o *obligation) *proof.Failure {
	failure := &proof.Failure{Name: o.name, Reason: o.reason, Undecided: o.answer.Reason}
	if o.answer.Status == solver.Sat && len(p.machine.unknowns) == 0 {
		p.addHint(failure, o)
		return failure
	}
	for _, wish := range p.wishes() {
		fixed := p.constantsIn(p.math.And(o.formula, wish))
		if fixed == nil {
			continue
		}
		again := newProver(p.asker, p.rule, fixed)
		if failed := again.run(); failed != nil && failed.answer.Status == solver.Sat {
			failure = &proof.Failure{Name: failed.name, Reason: failed.reason}
			again.addHint(failure, failed)
			return failure
		}
	}
	if failure.Undecided == "" {
		failure.Undecided = "it holds for the steps and sizes that were tried"
	}
	return failure
}

// wishes returns conditions on the constants, from those that give the plainest example to none.
func (p *prover) wishes() []*smt.Term {
	const small = 4
	a, c := p.math, p.rule.source
	unit, byDefault, isSmall := a.True, a.True, a.True
	for _, v := range p.machine.unknowns {
		value := p.machine.constants[v]
		isSmall = a.And(isSmall, a.Le(a.Int(-small), value), a.Le(value, a.Int(small)))
		if p.rule.isStep(v) {
			unit = a.And(unit, a.Eq(value, a.Int(1)))
		} else if at := slices.Index(c.Metas, v); at >= 0 && c.Defaults[at] != nil && p.machine.isInt(c.Defaults[at]) {
			byDefault = a.And(byDefault, a.Eq(value, p.machine.in(nil).number(c.Defaults[at])))
		}
	}
	return slices.Compact([]*smt.Term{a.And(unit, isSmall, byDefault), a.And(unit, byDefault), a.And(unit, isSmall), isSmall, a.True})
}

// constantsIn returns the values of the unknown constants in a model of a formula, or nil.
func (p *prover) constantsIn(formula *smt.Term) map[*ir.Var]int64 {
	var terms []*smt.Term
	for _, v := range p.machine.unknowns {
		terms = append(terms, p.machine.constants[v])
	}
	answer := p.ask(formula, terms...)
	if answer.Status != solver.Sat {
		return nil
	}
	fixed := map[*ir.Var]int64{}
	for k, v := range p.machine.unknowns {
		fixed[v] = int64(answer.Values[k].Bits)
	}
	return fixed
}

// A reading is a number that a hint wants from a model.
type reading struct {
	name  string
	term  *smt.Term
	into  map[string]int64
	fixed bool
}

// readings returns the constants, what the pattern's headers read, and the indices of the failing instances.
func (p *prover) readings(hint *proof.Hint, o *obligation) (all []reading) {
	m := p.machine
	for _, v := range p.rule.source.Metas {
		if m.constants[v] != nil && m.isInt(v.Ref) {
			all = append(all, reading{v.Name, m.constants[v], hint.Values, true})
		}
	}
	values := map[*node]*smt.Term{}
	for _, at := range slices.Backward(o.points) {
		for _, t := range at.trips {
			values[t.loop] = t.value
		}
	}
	for _, n := range p.rule.old.all()[1:] {
		ev := m.in(m.reach(n, m.tripsWith(values)).state)
		for _, e := range n.expressions() {
			for _, v := range m.operands(e) {
				if !slices.ContainsFunc(all, func(r reading) bool { return r.name == v.Name }) {
					all = append(all, reading{name: v.Name, term: ev.meta(v), into: hint.Values})
				}
			}
		}
	}
	for _, at := range o.points {
		iteration := map[string]int64{}
		hint.Iterations = append(hint.Iterations, iteration)
		for _, t := range at.trips {
			if t.loop.kind == loop {
				all = append(all, reading{name: t.loop.index.Name, term: t.value, into: iteration})
			}
		}
	}
	return all
}

// addHint gives a failure the smallest model that it can find of its obligation.
func (p *prover) addHint(failure *proof.Failure, o *obligation) {
	a, hint := p.math, &proof.Hint{Case: p.rule.source, Values: map[string]int64{}}
	readings := p.readings(hint, o)
	for _, limits := range [][2]int64{{0, 2}, {0, 5}, {0, 12}, {-12, 12}, {0, 40}, {-300, 300}, {-1 << 31, 1 << 31}} {
		formula, terms := o.formula, []*smt.Term(nil)
		for _, r := range readings {
			terms = append(terms, r.term)
			if !r.fixed {
				formula = a.And(formula, a.Le(a.Int(limits[0]), r.term), a.Le(r.term, a.Int(limits[1])))
			}
		}
		if answer := p.ask(formula, terms...); answer.Status == solver.Sat {
			for k, r := range readings {
				r.into[r.name] = int64(answer.Values[k].Bits)
			}
			failure.Hint = hint
			failure.Reason += example(hint)
			return
		}
	}
}

// example returns a hint as the end of a sentence.
func example(hint *proof.Hint) string {
	list := func(values map[string]int64) string {
		var items []string
		for _, v := range hint.Case.Metas {
			if value, ok := values[v.Name]; ok {
				items = append(items, fmt.Sprintf("%s = %d", v.Name, value))
			}
		}
		return strings.Join(items, ", ")
	}
	var places []string
	for _, iteration := range hint.Iterations {
		if len(iteration) > 0 {
			places = append(places, "at "+list(iteration))
		}
	}
	parts := slices.Compact(places)
	if len(parts) > 1 {
		parts = []string{strings.Join(parts, " and ")}
	}
	if len(hint.Values) > 0 {
		parts = append(parts, "when "+list(hint.Values))
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
