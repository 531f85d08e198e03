package blocks

// This file is the proof. Suppose that the old program does not go wrong. From related states, some move is taken, and its
// obligation says that the new side does not fault, that both sides then run the same action on the same inputs or leave
// in the same state, and that the states are related again. The relation at the start is equality. So the new program runs
// every action that the old one does, unless it stays in a loop of its own for ever, which checkProgress rules out.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
	"transcheck/trans/syntax"
)

// A claim is a part of an obligation, with what may go wrong if it does not hold.
type claim struct {
	name   proof.Name
	holds  *smt.Term
	reason string
}

// premise says that a move is taken from related states, and that the old program does not go wrong.
func (g *product) premise(v *move) *smt.Term {
	first, second := v.paths[old], v.paths[newer]
	return g.terms.And(
		g.pairs[v.from].formula(v.start), v.frame, first.taken, second.taken,
		first.ok, g.survives(first.to, first.state, 0),
		g.assumed(v.start[old]), g.assumed(v.start[newer]), g.assumed(first.state), g.assumed(second.state))
}

// claims returns what a move must show, other than the relation at its end.
func (g *product) claims(v *move) []claim {
	to, states := v.to(), v.states()
	where := "after " + v.from[old].name
	if v.from[old] == g.graphs[old].entry {
		where = "at the start"
	}
	claims := []claim{{"safe", v.paths[newer].ok, where + ", the replacement may fault where the pattern does not"}}
	switch {
	case !g.waits(to[old]) || !g.waits(to[newer]):
		return claims
	case to[old].kind == exit && to[newer].kind == exit && to[old].name == to[newer].name:
		return append(claims, g.sameVariables(states, to[old].name == theReturn, to[old].name)...)
	case to[old].kind == action && to[newer].kind == action && g.isSameAction(to[old].stmt, to[newer].stmt):
		claims = append(claims, g.sameInputs(to[old].stmt, to[newer].stmt, states, to[newer].name)...)
		return append(claims, g.sameIfLeaving(to, states)...)
	case g.pauses[to[old]] && g.pauses[to[newer]]:
		return claims
	}
	reason := fmt.Sprintf("%s, the pattern may come to %s when the replacement comes to %s", where, to[old].name, to[newer].name)
	return append(claims, claim{"order", g.terms.False, reason})
}

// sameVariables claims that the old program's variables are equal; on a return, those that may outlive the function.
func (g *product) sameVariables(states [2]state, returns bool, where string) (claims []claim) {
	for _, x := range g.variables {
		if g.isOwn(x) && (!returns || g.isExposed(x)) {
			equal := g.terms.Eq(g.get(states[old], x), g.get(states[newer], x))
			claims = append(claims, claim{"same", equal, fmt.Sprintf("%s may have another value at %s", x.Name, where)})
		}
	}
	return claims
}

// sameIfLeaving is for a stmt metavariable that ends the pattern. It may be a `return`, or a condition, and what the
// replacement has after it may then not run.
func (g *product) sameIfLeaving(to [2]*node, states [2]state) []claim {
	list := g.rule.Actions[0].Old
	last := list[len(list)-1]
	if last.Form != syntax.Named || last.Var.Meta == ir.MetaBlock || last.Var != to[old].stmt.Var {
		return nil
	}
	if to[newer].next[0].kind == exit && to[newer].next[0].name == theEnd && to[old].stmt == last {
		return nil
	}
	// With one copy that is not the last statement, a condition is no match.
	copies := filter(g.graphs[newer].nodes, func(n *node) bool { return n.kind == action && n.stmt.Var == last.Var })
	isAlone := len(copies) == 1 && len(to[newer].loops) == 0 && to[old].stmt == last
	claims := []claim{{"order", g.terms.Bool(isAlone), to[old].name + " may be a condition or a `return`"}}
	return append(claims, g.sameVariables(states, true, to[old].name+", which may be a `return`")...)
}

// violation returns the query whose models break a move's obligation. It asks for the claims, and then for more values.
func (g *product) violation(v *move, claims []claim, more ...*smt.Term) smt.Query {
	var holds []*smt.Term
	for _, c := range claims {
		holds = append(holds, c.holds)
	}
	goal := g.terms.And(holds...)
	if goal != g.terms.False {
		goal = g.terms.And(goal, g.pairAt(v.to()).formula(v.states()))
	}
	return g.query(g.terms.And(g.premise(v), g.terms.Not(goal)), slices.Concat(holds, more)...)
}

// check discharges the obligations of all moves from the pairs that a run may come to.
func (g *product) check() error {
	var alone []*move
	for _, at := range g.reached() {
		for _, v := range g.moves(at.nodes, at.anyStates()) {
			o := proof.Obligation{Name: "move", About: g.about(v), Query: g.violation(v, g.claims(v))}
			if answer := g.discharge(o); answer.Status != solver.Unsat {
				return &proof.Failure{Name: o.Name, Reason: o.About, Undecided: undecided(answer)}
			}
			if g.waits(v.from[old]) && !g.waits(v.from[newer]) && !g.waits(v.paths[newer].to) {
				alone = append(alone, v)
			}
		}
	}
	if g.tooLarge {
		return errTooLarge
	}
	return g.checkProgress(alone)
}

func (g *product) discharge(o proof.Obligation) smt.Answer {
	if o.Query.Formula != g.terms.False {
		o.Query.Values = nil
		g.obligations = append(g.obligations, o)
	}
	return g.ask(o.Query)
}

// checkProgress shows that the new side cannot make the moves for ever in which the old side waits. It finds a measure that
// none of them raises, and sets aside those that lower it towards a bound, until no cycle is left (Bradley, Manna and Sipma,
// "Linear ranking with reachability", 2005).
func (g *product) checkProgress(moves []*move) error {
	for moves = onCycles(moves); len(moves) > 0; {
		rest := moves
		for _, measure := range g.measures() {
			rest = onCycles(g.notLowering(rest, measure))
		}
		if len(rest) == len(moves) {
			return &proof.Failure{Name: "ends", Reason: "the replacement may stay at " + moves[0].from[newer].name + " for ever"}
		}
		moves = rest
	}
	return nil
}

// notLowering returns the moves that do not lower a measure; or all of them, if one may raise it.
func (g *product) notLowering(moves []*move, measure *ir.Expr) (rest []*move) {
	t := g.terms
	var shown []proof.Obligation
	for _, v := range moves {
		before, after := g.eval(v.start[newer], measure).term, g.eval(v.paths[newer].state, measure).term
		query := g.query(t.And(g.premise(v), t.Not(t.And(t.Le(t.Int(0), before), t.Lt(after, before)))))
		if g.ask(query).Status != solver.Unsat {
			rest = append(rest, v)
			query = g.query(t.And(g.premise(v), t.Lt(before, after)))
		}
		if g.ask(query).Status != solver.Unsat {
			return moves
		}
		shown = append(shown, proof.Obligation{Name: "ends", About: g.about(v) + ", by " + measure.String(), Query: query})
	}
	if len(rest) < len(moves) {
		g.obligations = append(g.obligations, shown...)
		g.measured = append(g.measured, measure)
	}
	return rest
}

// measures returns the differences that the replacement's loops test.
func (g *product) measures() (measures []*ir.Expr) {
	for _, n := range g.graphs[newer].nodes {
		if n.heads == nil {
			continue
		}
		n.expr.Walk(func(e *ir.Expr) {
			if e.Op.IsComparison() && g.types.hasIntOperands(e) {
				measures = append(measures, binary(ir.OpSub, e.Args[1], e.Args[0]), binary(ir.OpSub, e.Args[0], e.Args[1]))
			}
		})
	}
	return measures
}

// onCycles returns the moves that can come again by way of the others.
func onCycles(moves []*move) []*move {
	return filter(moves, func(v *move) bool {
		reached := [][2]*node{v.to()}
		for i := 0; i < len(reached); i++ {
			for _, next := range moves {
				if next.from == reached[i] && !slices.Contains(reached, next.to()) {
					reached = append(reached, next.to())
				}
			}
		}
		return slices.Contains(reached, v.from)
	})
}
