package motion

import (
	"math/bits"
	"slices"
	"strconv"

	"transcheck/ctl"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// The invariant is a conjunction of clauses, such as "where inside(h), t == e". A clause has a few guards, which are
// temporal formulas of the condition, and at most one fact about the two states, which the rule's statements suggest.
// Inference starts from all such clauses and drops those that a step can break, until the rest are inductive (Flanagan
// and Leino, "Houdini, an annotation assistant for ESC/Java", 2001).

// A predicate is a guard or a fact.
type predicate struct {
	text    string
	negated string   // the text of a guard's negation
	guard   *formula // nil for a fact, and for the guard that the run is on the bypass
	isFact  bool
	isRare  bool // only clauses with two guards try it
	holds   func(*step, point) *smt.Term
}

// A clause says that not all of some predicates have given values. Bit i is for predicate i.
type clause struct{ ifTrue, ifFalse uint64 }

const (
	maxGuards = 36
	maxFacts  = 64 - maxGuards
)

// listPredicates lists the guards, the plainest first, and then the facts.
func (c *claim) listPredicates() {
	if c.bypass != nil {
		where := "on the way into " + c.bypass.target().Name + " that the rule changes"
		c.predicates = append(c.predicates, &predicate{
			text: where, negated: "not " + where, holds: func(_ *step, at point) *smt.Term { return at.bypassing },
		})
	}
	var guards []*formula
	for _, f := range slices.Backward(slices.Clone(c.formulas)) {
		if guard := c.guardFor(f); guard != nil && c.isClosed(guard.free) {
			guards = append(guards, guard)
		}
	}
	for _, v := range c.nodes {
		here := c.predicate("node", v.Ref)
		here.describe("node("+v.Name+")", true)
		guards = append(guards, here)
	}
	guards = distinct(guards)
	slices.SortStableFunc(guards, func(f, g *formula) int { return rank(g.isMacro) - rank(f.isMacro) })
	for _, f := range guards[:min(len(guards), maxGuards-1)] {
		c.predicates = append(c.predicates, &predicate{
			text: c.textOf(f), negated: c.textOf(c.not(f)), guard: f,
			holds: func(w *step, at point) *smt.Term { return w.holds(f, at.node, w.whole) },
		})
	}
	facts := c.facts()
	c.predicates = append(c.predicates, facts[:min(len(facts), maxFacts)]...)
}

func rank(first bool) int {
	if first {
		return 1
	}
	return 0
}

// guardFor returns what f says of a run that is about to execute a node, if that is worth a guard.
func (c *claim) guardFor(f *formula) *formula {
	looksElsewhere := f.any(func(part *formula) bool { return part.op == at || part.op == exists })
	switch {
	case f.saysReached():
	case f.op == until && f.past:
		guard := c.neighbour(path{past: true, all: f.all}, ctl.AnyEdge, f)
		if f.all {
			return guard.args[0]
		}
		return guard
	case f.op == until, f.op == neighbour && f.past && f.args[0] != c.and():
		return f
	case f.op == and && f.isMacro && !looksElsewhere && f.any(func(part *formula) bool { return part.op == until }):
		return f
	}
	return nil
}

// guards returns the formulas that predicates and lemmas ask about.
func (c *claim) guards() (list []*formula) {
	for _, p := range c.predicates {
		if p.guard != nil {
			list = append(list, p.guard)
		}
	}
	for _, a := range c.actions {
		if a.inside != nil {
			list = append(list, a.inside)
		}
	}
	for _, x := range slices.Concat(c.moved, []*ir.Var{c.other}) {
		if c.other != nil {
			list = append(list, c.live(x))
		}
	}
	return list
}

// holdsAfter says that a predicate holds at the end of the step.
func (w *step) holdsAfter(p *predicate) *smt.Term {
	if w.after[p] == nil {
		w.after[p] = w.overSites(func(s *site) *smt.Term { return p.holds(w, s.end) })
	}
	return w.after[p]
}

func (w *step) holdsBefore(p *predicate) *smt.Term { return p.holds(w, w.start) }

// satisfies says that some clauses hold, given what says that each predicate does.
func (w *step) satisfies(clauses []clause, holds func(*predicate) *smt.Term) *smt.Term {
	known := make([]*smt.Term, len(w.predicates))
	all := make([]*smt.Term, len(clauses))
	for k, c := range clauses {
		var ways []*smt.Term
		for left := c.ifTrue | c.ifFalse; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			if known[i] == nil {
				known[i] = holds(w.predicates[i])
			}
			ways = append(ways, w.Eq(known[i], w.Bool(c.ifFalse>>i&1 != 0)))
		}
		all[k] = w.Or(ways...)
	}
	return w.And(all...)
}

// startsIn says that the step starts at the entry, where the runs agree, or else where an invariant holds.
func (w *step) startsIn(invariant *smt.Term) *smt.Term {
	agree := w.Not(w.start.bypassing)
	for _, x := range w.variables {
		agree = w.And(agree, w.Eq(w.start.old.values[x], w.start.new.values[x]))
	}
	return w.Ite(w.hasKind(w.current, ir.Entry), agree, invariant)
}

// breaks says that the step goes on to a point where an invariant does not hold.
func (w *step) breaks(invariant *smt.Term) *smt.Term {
	return w.And(w.Not(w.hasKind(w.current, ir.Exit)), w.Not(invariant))
}

func (c clause) allows(values uint64) bool {
	return values&c.ifTrue != c.ifTrue || values&c.ifFalse != 0
}

// A family is the clauses that one attempt tries.
type family uint8

const (
	oneGuard  family = iota // a fact under at most one guard
	twoMacros               // like twoGuards, with only uses of macros and named nodes for guards
	twoGuards               // at most two guards, with or without a fact
)

// candidates returns the clauses of a family. The shorter come first, and then those with plainer guards.
func (c *claim) candidates(of family) []clause {
	var single, facts []clause
	for i, p := range c.predicates {
		switch {
		case of == twoMacros && p.guard != nil && !p.guard.isMacro:
		case !p.isFact:
			single = append(single, clause{ifTrue: 1 << i}, clause{ifFalse: 1 << i})
		case !p.isRare || of != oneGuard:
			facts = append(facts, clause{ifFalse: 1 << i})
		}
	}
	join := func(a, b clause) clause { return clause{a.ifTrue | b.ifTrue, a.ifFalse | b.ifFalse} }
	var pairs []clause
	for i, a := range single {
		for _, b := range single[:i&^1] {
			pairs = append(pairs, join(a, b))
		}
	}
	withFacts := func(guards []clause) (list []clause) {
		for _, g := range guards {
			for _, fact := range facts {
				list = append(list, join(g, fact))
			}
		}
		return list
	}
	if of == oneGuard {
		return slices.Concat(facts, withFacts(single))
	}
	return slices.Concat(facts, single, withFacts(single), pairs, withFacts(pairs))
}

// strongest leaves out each clause that follows from a shorter one. That keeps the queries small.
func strongest(clauses []clause) (list []clause) {
	present := make(map[clause]bool, len(clauses))
	for _, c := range clauses {
		present[c] = true
		isImplied := false
		for left := c.ifTrue | c.ifFalse; left != 0 && !isImplied; left &= left - 1 {
			bit := left & -left
			isImplied = present[clause{c.ifTrue &^ bit, c.ifFalse &^ bit}]
		}
		if !isImplied {
			list = append(list, c)
		}
	}
	return list
}

// named returns a constant for each predicate, and says that they have the predicates' values.
func (w *step) named(name string, holds func(*predicate) *smt.Term) (constants []*smt.Term, meaning *smt.Term) {
	var all []*smt.Term
	for i, p := range w.predicates {
		constants = append(constants, w.Fun(name+strconv.Itoa(i), smt.Bool))
		all = append(all, w.Eq(constants[i], holds(p)))
	}
	return constants, w.And(all...)
}

// sample returns the values of some constants in a model of a formula. It reports false if there is none, or if the
// solver cannot tell, which ends the proof.
func (w *step) sample(name proof.Name, formula *smt.Term, constants []*smt.Term) (values uint64, found bool) {
	answer := w.ask(smt.Query{Formula: formula, Values: constants, Precision: w.precision})
	if answer.Status == solver.Unknown {
		w.fail(&proof.Failure{Name: name, Types: w.types(), Undecided: answer.Reason})
	}
	for i, value := range answer.Values {
		values |= value.Bits & 1 << i
	}
	return values, answer.Status == solver.Sat
}

// inferInvariant returns the strongest invariant that the candidates of a family can make. It assumes that each step
// meets its goals.
func (w *step) inferInvariant(assumed *smt.Term, of family) []clause {
	constants, meaning := w.named("after ", w.holdsAfter)
	constantOf := func(p *predicate) *smt.Term { return constants[slices.Index(w.predicates, p)] }
	assumed = w.And(assumed, w.follows(), meaning)
	candidates := w.candidates(of)
	for {
		clauses := strongest(candidates)
		before, after := w.satisfies(clauses, w.holdsBefore), w.satisfies(clauses, constantOf)
		values, found := w.sample(Preserve, w.And(assumed, w.startsIn(before), w.breaks(after)), constants)
		if !found {
			return clauses
		}
		candidates = slices.DeleteFunc(candidates, func(c clause) bool { return !c.allows(values) })
	}
}

// neededOf returns a part of an invariant that is inductive too, and meets the goals if the whole does. For each step
// that goes wrong, it adds the plainest clause that rules out its start.
func (w *step) neededOf(invariant []clause, assumed *smt.Term) (needed []clause) {
	constants, meaning := w.named("before ", w.holdsBefore)
	for {
		goesWrong := w.Or(w.Not(w.follows()), w.breaks(w.satisfies(needed, w.holdsAfter)))
		start := w.startsIn(w.satisfies(needed, w.holdsBefore))
		values, found := w.sample(Preserve, w.And(assumed, meaning, start, goesWrong), constants)
		if !found {
			return needed
		}
		i := slices.IndexFunc(invariant, func(c clause) bool { return !c.allows(values) && !slices.Contains(needed, c) })
		if i < 0 {
			return invariant
		}
		needed = append(needed, invariant[i])
	}
}
