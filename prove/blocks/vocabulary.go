package blocks

// This file chooses what the relation at a pair may speak of. It takes the variables, and what the two sides compute and
// compare. A poor choice loses a proof, and never makes one.

import (
	"slices"

	"transcheck/internal/invariant"
	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/linear"
	"transcheck/trans/syntax"
)

// A plan is one attempt at a proof. Each can say all that those before it can.
type plan uint8

const (
	plain       plan = iota
	countingNew      // relations may speak of the trips that the loops of the replacement have made
	counting         // and of those of the pattern
	lockstep         // the sides also wait for each other at the assignments in a loop that has no action
)

// An atom is an integer that a relation may speak of.
type atom struct {
	side int
	expr *ir.Expr
	in   func([2]state) *smt.Term
}

// A difference is what a relation may bound: left - right, or if right is nil a truth, which is 1 or 0.
type difference struct {
	at          *pair
	side        int
	left, right *ir.Expr
	ofFault     bool // the truth is that left does not fault
}

func (d difference) in(states [2]state) *smt.Term {
	m := d.at.model
	left := m.eval(states[d.side], d.left)
	switch {
	case d.ofFault:
		return m.fromTruth(left.ok)
	case d.right == nil:
		return m.fromTruth(m.truth(left.term))
	}
	return m.terms.Sub(left.term, m.eval(states[d.side], d.right).term)
}

// isTrivial reports whether sign * d <= most holds of every truth.
func (d difference) isTrivial(sign, most int64) bool { return d.right == nil && most >= max(sign, 0) }

// A vocabulary collects the atoms and differences of a pair.
type vocabulary struct {
	at     *pair
	states [2]state
	// What is there already, as it is in states that differ in each variable that the rule changes.
	atoms, differences map[*smt.Term]bool
}

// The cost of a hull is cubic in its atoms.
const maxAtoms, maxDifferences = 48, 96

func (g *product) newPair(nodes [2]*node) *pair {
	at := &pair{model: g.model, nodes: nodes, differs: map[*ir.Var]bool{}}
	if at.isFinal() || nodes[old] == g.graphs[old].entry {
		return at
	}
	isShared := func(x *ir.Var) bool { return g.isOwn(x) && !g.known(x, g.isChanged) }
	v := vocabulary{at, g.anyStates(isShared), map[*smt.Term]bool{}, map[*smt.Term]bool{}}
	// An equation is solved for its last atom, so what never changes comes first, and the variables come last.
	for _, x := range g.rule.Metas {
		if x.Meta == ir.MetaConst || x.Meta == ir.MetaExpr || x.Meta == ir.MetaVar && isShared(x) {
			v.addAtom(old, x.Ref)
		}
	}
	for side, graph := range g.graphs {
		for _, l := range nodes[side].loops {
			if l.stmt.Form == syntax.Copies {
				v.addAtom(side, l.stmt.Var.Ref)
				v.addDifference(difference{side: side, left: l.stmt.Var.Ref, right: l.first})
			}
		}
		for _, n := range graph.nodes {
			v.addNode(side, n)
		}
		if g.plan >= counting || g.plan == countingNew && side == newer {
			v.addTrips(side)
		}
	}
	for _, side := range [...]int{newer, old} {
		for _, x := range g.variables {
			v.addAtom(side, x.Ref)
		}
	}
	at.bounds = make([][2]invariant.Bound, len(at.differences))
	return at
}

// isInScope reports whether all the variables of e mean something at the pair.
func (v vocabulary) isInScope(side int, e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		if part.Op != ir.OpVar || !slices.Contains(v.at.counters, part.Var) {
			return side == old && isVariable(part) && v.at.isFresh(part.Var)
		}
		return !slices.ContainsFunc(v.at.nodes[side].loops, func(l *loop) bool { return l.trips == part.Var || l.stmt.Var == part.Var })
	})
}

func (v vocabulary) addAtom(side int, e *ir.Expr) {
	v.add(atom{side, e, func(states [2]state) *smt.Term { return v.at.eval(states[side], e).term }})
}

func (v vocabulary) add(a atom) {
	if !v.isInScope(a.side, a.expr) || len(v.at.atoms) >= maxAtoms && a.expr.Op != ir.OpVar {
		return
	}
	// A sum of atoms that are there already would add nothing.
	term := a.in(v.states)
	isNew := slices.ContainsFunc(term.Sum().Terms, func(part linear.Term[*smt.Term]) bool { return !v.atoms[part.Atom] })
	if isNew && !v.atoms[term] {
		v.atoms[term] = true
		v.at.atoms = append(v.at.atoms, a)
	}
}

func (v vocabulary) addDifference(d difference) {
	d.at = v.at
	if len(v.at.differences) == maxDifferences || !v.isInScope(d.side, d.left) || !v.isInScope(d.side, d.right) {
		return
	}
	sum := d.in(v.states).Sum()
	if term := v.at.terms.Total(sum); !sum.IsConst() && !v.differences[term] {
		v.differences[term] = true
		v.at.differences = append(v.at.differences, d)
	}
}

func (v vocabulary) addNode(side int, n *node) {
	n.eachExpr(func(e *ir.Expr) { v.addParts(side, e) })
	switch {
	case n.kind == test || n.kind == pass && n.expr != nil:
		v.addCondition(side, n.expr)
	case n.kind == assign && n.stmt != nil:
		if v.at.types.of(n.expr) == boolType {
			v.addCondition(side, n.expr)
		}
		if !v.isLinear(n.expr) || v.at.types.of(n.target.Ref) != intType {
			v.add(atom{side, n.expr, func(states [2]state) *smt.Term { return v.at.stored(states[side], n).term }})
		}
	}
}

// isLinear reports whether e is a sum of multiples of its operands.
func (v vocabulary) isLinear(e *ir.Expr) bool {
	if !v.at.types.hasIntOperands(e) {
		return e.Op == ir.OpConst
	}
	return e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpNeg || e.Op == ir.OpMul && slices.ContainsFunc(e.Args, isLiteral)
}

// addParts adds the parts of an expression, operands first, and whether they fault.
func (v vocabulary) addParts(side int, e *ir.Expr) {
	for _, arg := range e.Args {
		v.addParts(side, arg)
	}
	if v.isLinear(e) || isVariable(e) || e.Op == ir.OpVar && e.Var.Meta == 0 {
		return
	}
	if !e.Op.IsBoolean() {
		v.addAtom(side, e)
	}
	if !e.Op.IsBoolean() || e.Op.IsComparison() && !v.at.types.hasIntOperands(e) {
		v.addDifference(difference{side: side, left: e, ofFault: true})
	}
}

func (v vocabulary) addCondition(side int, e *ir.Expr) {
	switch {
	case e.Op == ir.OpNot || e.Op == ir.OpAnd || e.Op == ir.OpOr:
		for _, arg := range e.Args {
			v.addCondition(side, arg)
		}
	case e.Op.IsComparison() && v.at.types.hasIntOperands(e):
		v.addDifference(difference{side: side, left: e.Args[0], right: e.Args[1]})
	}
	if e.Op != ir.OpNot && (!e.Op.IsOrdering() || !v.at.types.hasIntOperands(e)) {
		v.addDifference(difference{side: side, left: e})
	}
}

// addTrips adds how many trips the loops around a node have made, and how far that has moved what they step.
func (v vocabulary) addTrips(side int) {
	loops := v.at.nodes[side].loops
	for depth, l := range loops {
		if l.stmt.Form == syntax.Copies {
			continue
		}
		v.addAtom(side, l.trips.Ref)
		v.addDifference(difference{side: side, left: l.trips.Ref, right: ir.IntConst(0)})
		for _, step := range v.stepsOf(side, l) {
			v.addAtom(side, binary(ir.OpMul, l.trips.Ref, step))
		}
		for _, inner := range loops[depth+1:] { // as in a nest that the other side has collapsed
			if inner.stmt.Form == syntax.For && isLiteral(inner.step) && v.divides(1-side) {
				v.addAtom(side, binary(ir.OpMul, l.trips.Ref, inner.extent()))
			}
		}
	}
}

// extent returns how many values lie between the bounds of a `for`.
func (l *loop) extent() *ir.Expr {
	low, high := l.first, l.last
	if l.stmt.Down {
		low, high = high, low
	}
	if low.Op == ir.OpConst {
		return plus(high, 1-low.Int())
	}
	return plus(binary(ir.OpSub, high, low), 1)
}

// stepsOf returns what a loop's own assignments add to their targets, or subtract.
func (v vocabulary) stepsOf(side int, l *loop) (steps []*ir.Expr) {
	for _, n := range v.at.graphs[side].nodes {
		isOwn := n.kind == assign && len(n.loops) > 0 && n.loops[len(n.loops)-1] == l
		if isOwn && (n.expr.Op == ir.OpAdd || n.expr.Op == ir.OpSub) && n.expr.Args[0] == n.target.Ref {
			steps = append(steps, n.expr.Args[1])
		}
	}
	return steps
}

// divides reports whether a side has a quotient or a remainder.
func (v vocabulary) divides(side int) (found bool) {
	isDivision := func(e *ir.Expr) bool { return e.Op == ir.OpDiv || e.Op == ir.OpRem || e.Op == ir.OpFloorDiv }
	for _, n := range v.at.graphs[side].nodes {
		n.eachExpr(func(e *ir.Expr) { found = found || e.Any(isDivision) })
	}
	return found
}
