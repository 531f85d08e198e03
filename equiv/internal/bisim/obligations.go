package bisim

import (
	"cmp"
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// This file is the proof. Take a run of the original that does not go wrong, and the new version's run on the same
// input. They start at the pair of entries. Whenever they stand at a pair, in states that its relation allows, one of
// its transitions applies, since those cover all the ways in which the next segments can end. Its obligations show
// that both runs then come to another pair, that the new one does not go wrong on the way, that they have had the
// same events, and that the relation there holds. If the original ends, the ranking shows that the new version cannot
// move alone for ever, so they come to the pair of exits, where the outcomes are equal. If it does not end, it has
// infinitely many events, and the new version has matched each.

// A transition is a move on unknown values.
type transition struct {
	*move
	before, after [2]*smt.State
	premise       *smt.Term // the relation holds, the move applies, and the original does not go wrong in it
	arrived       *smt.Term
	survived      *smt.Term    // the new version does not go wrong
	reached       symbolic.End // how far the premise has followed the original
	reads         []symbolic.Read
}

func (t *transition) sameEvents() *smt.Term {
	return t.after[old].Eq(t.after[old].Parts[smt.Events], t.after[newer].Parts[smt.Events])
}

func (t *transition) safe() *smt.Term { return t.after[old].And(t.arrived, t.survived, t.sameEvents()) }

// unknownStates returns states of which all is unknown but what holds at every pair.
func (g *product) unknownStates(at [2]*ir.Node) (states [2]*smt.State) {
	for side, f := range g.Funcs {
		start := g.start[side]
		if at[side] == f.Entry {
			states[side] = start.Clone()
			continue
		}
		state := g.blank(side)
		state.Parts[smt.Events] = start.Parts[smt.Events] // any one unknown will do, for the two are equal
		if at[side] != f.Exit {
			state.ClearResult(f.Signature)
		}
		for _, v := range f.Params {
			state.SetExtents(v, start.Extents(v))
			if g.Fixed[side][v] {
				state.Set(v, start.Get(v))
			}
		}
		states[side] = state
	}
	return states
}

// transitions returns one for each way in which the next segments of both sides can end.
func (g *product) transitions(from *pair) (all []*transition) {
	if from.nodes == g.exits() {
		return nil
	}
	before := g.unknownStates(from.nodes)
	from.unify(before)
	related := g.And(g.assumed, from.formula(from.valuation(before)), from.inBounds(before))
	var next [2]symbolic.Paths
	for side, graph := range g.graphs {
		graph.Unknowns = 0
		next[side] = graph.segment(from.nodes[side], before[side])
	}
	for _, a := range next[old].Ends {
		for _, b := range next[newer].Ends {
			premise := g.And(related, a.Guard, b.Guard, next[old].OK)
			if premise == g.False {
				continue
			}
			t := &transition{move: from.moves[[2]*ir.Node{a.Node, b.Node}], before: before, premise: premise}
			if t.move == nil {
				t.move = g.guessMove(from, [2]*ir.Node{a.Node, b.Node})
			}
			g.complete(t, next, [2]symbolic.End{a, b})
			all = append(all, t)
		}
	}
	return all
}

// complete takes both walks of a transition, whose first segments have ended at first.
func (g *product) complete(t *transition, next [2]symbolic.Paths, first [2]symbolic.End) {
	t.after = t.before
	t.arrived = g.True
	t.survived = g.True
	t.reached, t.reads = first[old], next[old].Reads
	if w := t.walks[old]; w.arrivals > 0 {
		j := g.graphs[old].executeWalk(first[old], w, t.most[old], false)
		t.after[old], t.arrived = j.state, j.arrived
		t.premise = g.And(t.premise, j.ok)
		t.reached, t.reads = symbolic.End{Node: w.to, State: j.state}, slices.Concat(t.reads, j.reads)
	}
	if w := t.walks[newer]; w.arrivals > 0 {
		j := g.graphs[newer].executeWalk(first[newer], w, t.most[newer], true)
		t.after[newer] = j.state
		t.arrived = g.And(t.arrived, j.arrived)
		t.survived = g.And(next[newer].OK, j.ok)
	}
}

// check discharges every obligation, or returns the first that it cannot.
func (g *product) check() *Failure {
	if !g.Impossible(g.And(g.assumed, g.Not(g.entered[newer])), smt.Integers) {
		return &Failure{Nodes: g.entries(), What: g.entryObligation()}
	}
	var alone []*transition
	for _, from := range g.list { // a pair that is added meanwhile has the relation false
		if from.nodes != g.entries() && !from.reached() {
			continue
		}
		for _, t := range g.transitions(from) {
			failure := g.checkSafe(t)
			if failure == nil && t.to.nodes != g.exits() {
				failure = g.require(t, t.safe(), t.to.formula(t.to.valuation(t.after)), "the relation is kept")
			}
			if failure != nil {
				return failure
			}
			if t.walks[old].arrivals == 0 || from.nodes[old] == g.Funcs[old].Exit {
				alone = append(alone, t)
			}
		}
	}
	return g.checkRanking(alone)
}

func (p *Prover) entryObligation() string {
	if p.HasObjects() {
		return "the new version's parameters take all arguments that the original's do"
	}
	return "the array parameters have the same extents"
}

// require discharges one obligation of a transition.
func (g *product) require(t *transition, given, claim *smt.Term, what string) *Failure {
	formula := g.And(t.premise, given, g.Not(claim))
	if g.Impossible(formula, g.precision) {
		return nil
	}
	return &Failure{Nodes: t.from, What: what, formula: formula, reads: t.reads}
}

// checkSafe discharges all of a transition's obligations but the relation at its end.
func (g *product) checkSafe(t *transition) *Failure {
	const lookAhead = 3
	outcome := g.True
	if t.to.nodes == g.exits() {
		outcome = g.sameOutcome(t.after)
	}
	if g.require(t, g.True, g.And(t.safe(), outcome), "") == nil {
		return nil
	}
	if failure := g.require(t, g.True, t.arrived, "the two versions leave their loops together"); failure != nil {
		failure.move = t.move
		return failure
	}
	// The new version may do early what the original does later, and the original does not go wrong then either.
	given := g.And(t.arrived, g.graphs[old].faultFreeAhead(t.reached, lookAhead))
	return cmp.Or(
		g.require(t, given, t.survived, "the new version does not fault"),
		g.require(t, g.And(given, t.survived), t.sameEvents(), "the reads, writes and calls are the same"),
		g.require(t, g.And(given, t.safe()), outcome, "the result and the memory are the same at the end"))
}

// sameOutcome says that the new version's outcome will do for the original's.
func (p *Prover) sameOutcome(states [2]*smt.State) *smt.Term {
	var same *smt.Term
	if p.HasObjects() {
		same = smt.MemoryRefines(states[old], states[newer])
	} else {
		same = p.sameCells(states)
	}
	if p.Funcs[old].Result != nil {
		same = p.And(same, smt.ResultRefines(states, [2]*ir.Signature{p.Funcs[old].Signature, p.Funcs[newer].Signature}))
	}
	for i, v := range p.Funcs[old].Params {
		if v.Type.Kind == ir.Array {
			same = p.And(same, p.Eq(states[old].Get(v), states[newer].Get(p.Funcs[newer].Params[i])))
		}
	}
	return same
}

// sameCells leaves out cells that are gone: the function's own variables, and what its pointers have freed.
func (p *Prover) sameCells(states [2]*smt.State) *smt.Term {
	a, b := states[old].Clone(), states[newer].Clone()
	a.Parts[smt.Heap], b.Parts[smt.Heap] = p.outerHeap(a), p.outerHeap(b)
	for _, v := range p.Funcs[old].Vars {
		if v.Type.Kind == ir.Pointer && p.frees {
			block, _ := p.Split(states[old].Get(v))
			freed := p.And(p.Lt(p.Int(0), block), p.Lt(p.Select(a.Parts[smt.Sizes], block), p.Int(0)))
			heap := b.Parts[smt.Heap]
			b.Parts[smt.Heap] = p.Ite(freed, p.Store(heap, block, p.Select(a.Parts[smt.Heap], block)), heap)
		}
	}
	return symbolic.SameParts(a, b)
}

func (p *Prover) outerHeap(state *smt.State) *smt.Term { return state.OuterHeap(p.Funcs[:]...) }

// checkRanking shows that the new version cannot move for ever while the original waits. It looks for a number that
// no move on a cycle raises and some lower from at least zero, drops those, and goes on with the rest: a
// lexicographic ranking (Bradley, Manna and Sipma, "Linear ranking with reachability", 2005).
func (g *product) checkRanking(alone []*transition) *Failure {
	alone = slices.DeleteFunc(onCycles(alone), func(t *transition) bool { return g.Impossible(t.premise, smt.Abstract) })
	for alone = onCycles(alone); len(alone) > 0; {
		before := len(alone)
		for _, rank := range g.graphs[newer].ranks() {
			alone = onCycles(g.descend(alone, rank))
		}
		if len(alone) == before {
			return &Failure{Nodes: alone[0].from, What: "the new version's loop ends"}
		}
	}
	return nil
}

// descend returns the transitions that are left after ranking them by high - low.
func (g *product) descend(alone []*transition, rank [2]*ir.Expr) []*transition {
	at := func(state *smt.State) *smt.Term {
		high, _ := state.Eval(rank[0])
		low, _ := state.Eval(rank[1])
		return g.Sub(high, low)
	}
	for _, t := range alone {
		if g.require(t, t.safe(), g.Le(at(t.after[newer]), at(t.before[newer])), "") != nil {
			return alone
		}
	}
	return slices.DeleteFunc(alone, func(t *transition) bool {
		before, after := at(t.before[newer]), at(t.after[newer])
		return g.require(t, t.safe(), g.And(g.Le(g.Int(0), before), g.Lt(after, before)), "") == nil
	})
}

// ranks returns the two sides of each comparison of integers, in both orders.
func (g *graph) ranks() (ranks [][2]*ir.Expr) {
	for _, n := range g.nodes {
		if n.Kind == ir.Cond {
			n.Walk(func(e *ir.Expr) {
				if e.Op.IsComparison() && e.Args[0].Type.IsInteger() {
					ranks = append(ranks, [2]*ir.Expr{e.Args[1], e.Args[0]}, [2]*ir.Expr{e.Args[0], e.Args[1]})
				}
			})
		}
	}
	return ranks
}

// onCycles drops transitions that lie on no cycle, until each that is left has one before it and one after it.
func onCycles(all []*transition) []*transition {
	for {
		left, entered := map[[2]*ir.Node]bool{}, map[[2]*ir.Node]bool{}
		for _, t := range all {
			left[t.from], entered[t.to.nodes] = true, true
		}
		before := len(all)
		all = slices.DeleteFunc(all, func(t *transition) bool { return !entered[t.from] || !left[t.to.nodes] })
		if len(all) == before {
			return all
		}
	}
}
