package reorder

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// In C the control of a loop can fault: `i + 1` may overflow, and `&a[i * n]` may leave its object. The closed forms of
// nest.go are those of the integers, which is what a run computes until its first fault. So each such expression gives
// a check. The original's checks hold, and the new version's must follow from them and from its statements not
// faulting. They hold for all values of the counters, of which this file picks those that are likely to help.

// A check says that a control expression does not fault, for each value of the counters that lies in its domain.
type check struct {
	node       *ir.Node
	loops      []*loop
	domain, ok *smt.Term
}

// controls reports whether e reads no data. Without objects it must not be able to fault either.
func (p *proof) controls(e *ir.Expr) bool {
	if !p.HasObjects() {
		return effects.Safe(e) && !e.Any(func(part *ir.Expr) bool {
			return part.Op == ir.OpAddr || part.Op == ir.OpVar && (p.InMemory(part.Var) || p.data[p.ID(part.Var)])
		})
	}
	switch {
	case effects.AnyExtent(ir.Stmt{Src: e}, func(part *ir.Expr) bool { return part.Op == ir.OpVar && !p.isKnown(part.Var) }):
		return false
	case e.Op == ir.OpVar && p.isKnown(e.Var):
		return true
	case e.Op.IsPlace():
		return slices.ContainsFunc(p.bounds, e.Equal)
	case p.resizes && (e.Op == ir.OpAddr || len(e.Args) > 0 && e.Args[0].Type.Kind == ir.Pointer):
		return false
	case e.Op == ir.OpAddr:
		return p.controlsAddress(e.Args[0])
	}
	return !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !p.controls(arg) })
}

func (p *proof) isKnown(v *ir.Var) bool { return !p.InMemory(v) && !p.data[p.ID(v)] }

// controlsAddress reports whether finding a place reads no data.
func (p *proof) controlsAddress(place *ir.Expr) bool {
	for i, arg := range place.Args {
		if isPart := i == 0 && arg.Type.Kind != ir.Pointer; isPart && !p.controlsAddress(arg) || !isPart && !p.controls(arg) {
			return false
		}
	}
	return true
}

// findBounds collects the places in memory that loops test, such as a global n or l.n, if the region changes no
// variable on the way to them. They count as constants, and [proof.keepsBounds] shows that they are.
func (p *proof) findBounds() {
	tested := map[string]bool{}
	eachFixedPlace := func(it *item, visit func(*ir.Expr)) {
		effects.EachRead(it.node.Stmt, func(e *ir.Expr) {
			moves := false
			smt.EachVar(ir.Stmt{Src: e}, func(v *ir.Var) { moves = moves || p.changes[p.ID(v)] })
			if e.Op.IsPlace() && e.Type.Kind == ir.Int && !p.IsPlain(e) && !moves {
				visit(e)
			}
		})
	}
	all := flatten(slices.Concat(p.items[:]...))
	for _, it := range all {
		if it.isLoop {
			eachFixedPlace(it, func(e *ir.Expr) { tested[e.String()] = true })
		}
	}
	for _, it := range all {
		eachFixedPlace(it, func(e *ir.Expr) {
			if tested[e.String()] && !slices.ContainsFunc(p.bounds, e.Equal) {
				p.bounds = append(p.bounds, e)
			}
		})
	}
}

// keepsBounds says that the bounds are in some state what they are at the start.
func (p *proof) keepsBounds(state *smt.State) *smt.Term {
	kept := p.True
	for _, e := range p.bounds {
		was, wasFine := p.base.Eval(e)
		is, isFine := state.Eval(e)
		kept = p.And(kept, p.Eq(was, is), p.Eq(wasFine, isFine))
	}
	return kept
}

// checkControl shows that no control expression of the new version faults.
func (p *proof) checkControl(links []*link) error {
	all := p.True
	for _, c := range p.nests[newer].checks {
		all = p.And(all, p.Implies(c.domain, c.ok))
	}
	if p.Impossible(p.Not(all), smt.Abstract) {
		return nil
	}
	for _, c := range p.nests[newer].checks {
		if p.Impossible(p.And(c.domain, p.Not(c.ok)), smt.Abstract) {
			continue
		}
		given := p.And(c.domain, p.originalIsFine(nil, true))
		for _, l := range links {
			if loops := l.statements[newer].loops; len(loops) >= len(c.loops) && slices.Equal(loops[:len(c.loops)], c.loops) {
				given = p.And(given, p.fineAtCounterparts(l, len(c.loops)))
			}
		}
		if !p.holds(given, c.ok) {
			return fmt.Errorf("line %d of the new version does not fault", c.node.Line)
		}
	}
	return nil
}

// fineAtCounterparts says that the original does not fault at the counterparts of some instances of a new statement:
// those in the present iteration of its outer loops, and the first or last of the rest.
func (p *proof) fineAtCounterparts(l *link, outer int) *smt.Term {
	fine, present := p.True, map[*smt.Term]*smt.Term{}
	for _, counter := range l.statements[newer].counters()[:outer] {
		present[counter] = counter
	}
	for _, corner := range p.corners(l.statements[newer].loops, present) {
		chosen := map[*smt.Term]*smt.Term{}
		for k, counter := range l.statements[old].counters() {
			chosen[counter] = p.Substitute(l.maps[old][k], corner)
		}
		fine = p.And(fine, p.originalIsFine(chosen, true))
	}
	return fine
}

// corners returns substitutions that give the counter of each loop its chosen value, or else its first or its last.
func (p *proof) corners(loops []*loop, chosen map[*smt.Term]*smt.Term) []map[*smt.Term]*smt.Term {
	const mostCorners = 8
	all := [][]*smt.Term{nil}
	substitution := func(values []*smt.Term) map[*smt.Term]*smt.Term {
		with := map[*smt.Term]*smt.Term{}
		for k, value := range values {
			with[loops[k].counter] = value
		}
		return with
	}
	for _, l := range loops {
		var longer [][]*smt.Term
		for _, values := range all {
			choices := []*smt.Term{chosen[l.counter]}
			if choices[0] == nil {
				choices = []*smt.Term{p.Sub(p.Substitute(l.trips, substitution(values)), p.Int(1)), p.Int(0)}
			}
			for _, value := range choices {
				longer = append(longer, append(slices.Clip(values), value))
			}
		}
		if len(longer) > mostCorners {
			longer = append(longer[:mostCorners-1], longer[len(longer)-1])
		}
		all = longer
	}
	var corners []map[*smt.Term]*smt.Term
	for _, values := range all {
		corners = append(corners, substitution(values))
	}
	return corners
}

// originalIsFine says that the original's checks, and perhaps its statements, do not fault at some corners.
func (p *proof) originalIsFine(chosen map[*smt.Term]*smt.Term, withStatements bool) *smt.Term {
	fine := p.True
	for _, c := range p.nests[old].checks {
		holds := p.Implies(c.domain, c.ok)
		if p.known(holds) != nil {
			continue
		}
		for _, corner := range p.corners(c.loops, chosen) {
			fine = p.And(fine, p.Substitute(holds, corner))
			if last := len(c.loops) - 1; last >= 0 && c.loops[last].head == c.node { // a test also runs if the body never does
				first := map[*smt.Term]*smt.Term{c.loops[last].counter: p.Int(0)}
				fine = p.And(fine, p.Substitute(p.Substitute(holds, first), corner))
			}
		}
	}
	for _, s := range p.nests[old].statements {
		for _, corner := range p.corners(s.loops, chosen) {
			if withStatements {
				_, ok := p.runAt(s, corner, p.someState())
				fine = p.And(fine, p.Implies(p.Substitute(s.domain, corner), ok))
			}
		}
	}
	return fine
}

// someState returns a state within the region, in which the data is unrelated to that of any other.
func (p *proof) someState() *smt.State {
	p.states++
	state, unknown := p.base.Clone(), p.State(fmt.Sprint("within the region ", p.states))
	state.Parts = unknown.Parts
	if !p.resizes {
		state.Parts[smt.Sizes] = p.base.Parts[smt.Sizes]
	}
	for _, v := range p.dataVars() {
		state.Set(v, unknown.Get(v))
	}
	return state
}
