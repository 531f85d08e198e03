package bisim

import (
	"cmp"
	"slices"

	"transcheck/equiv/internal/symbolic"
	"transcheck/ir"
	"transcheck/solver"
)

// A product pairs the cut points of the two graphs.
type product struct {
	*Prover
	plan
	graphs   [2]*graph
	pairs    map[[2]*ir.Node]*pair
	list     []*pair // in the order in which they were made; the entries first
	rejected map[choice]int
}

// A pair is a node of the product.
type pair struct {
	nodes [2]*ir.Node
	*relation
	moves map[[2]*ir.Node]*move // by where the next segment of each side ends
}

// A choice is what the two sides do from a pair, when their next segments would end at first.
type choice struct {
	from, first [2]*ir.Node
	walks       [2]walk
}

// A move is an edge of the product.
type move struct {
	choice
	most    [2]int // segments
	to      *pair
	sampled bool
}

// longestWalk is in segments. It is enough for a loop unrolled sixteen times.
const longestWalk = 17

func newProduct(p *Prover, plan plan, summaries []*symbolic.Summary) *product {
	g := &product{Prover: p, plan: plan, rejected: map[choice]int{}}
	for side := range g.graphs {
		g.graphs[side] = newGraph(p.Executor(side, summaries), side, plan.fine)
	}
	return g
}

func (g *product) entries() [2]*ir.Node { return [2]*ir.Node{g.Funcs[old].Entry, g.Funcs[newer].Entry} }

func (g *product) exits() [2]*ir.Node { return [2]*ir.Node{g.Funcs[old].Exit, g.Funcs[newer].Exit} }

func (g *product) pairAt(nodes [2]*ir.Node) *pair {
	at := g.pairs[nodes]
	if at == nil {
		at = &pair{nodes: nodes, relation: g.newRelation(nodes), moves: map[[2]*ir.Node]*move{}}
		g.pairs[nodes], g.list = at, append(g.list, at)
	}
	return at
}

// A choice that fails once is given the longest walks, and one that fails again is not made any more.
const (
	widened = iota + 1
	banned
)

func (g *product) reject(m *move) {
	g.rejected[m.choice]++
	if !m.sampled || m.most[old] == longestWalk || m.most[newer] == longestWalk {
		g.rejected[m.choice] = banned
	}
}

func (g *product) addMove(from *pair, c choice, most [2]int) *move {
	m := &move{choice: c, most: most, to: g.pairAt([2]*ir.Node{c.walks[old].to, c.walks[newer].to})}
	for side, w := range c.walks {
		if g.rejected[c] == widened && w != (walk{c.first[side], 1}) {
			m.most[side] = longestWalk
		}
	}
	from.moves[c.first] = m
	return m
}

// step returns the walk of one segment, or for a side at its exit the walk of none.
func (g *product) step(side int, from *pair, first [2]*ir.Node) walk {
	if from.nodes[side] == g.Funcs[side].Exit {
		return walk{to: from.nodes[side]}
	}
	return walk{first[side], 1}
}

// guessMove is for a case that no sample has shown. The sides go in step, but if only one is about to end, the other
// first tries to catch up and then goes on alone.
func (g *product) guessMove(from *pair, first [2]*ir.Node) *move {
	const catchUp = 3
	inStep := choice{from.nodes, first, [2]walk{g.step(old, from, first), g.step(newer, from, first)}}
	for side, exit := range g.exits() {
		if other := 1 - side; first[side] == exit && first[other] != g.exits()[other] {
			together, alone := inStep, inStep
			together.walks[other], alone.walks[side] = walk{g.exits()[other], 1}, walk{to: from.nodes[side]}
			if g.rejected[together] < banned {
				return g.addMove(from, together, [2]int{catchUp, catchUp})
			}
			return g.addMove(from, alone, [2]int{1, 1})
		}
	}
	for side := range first { // a side that only counts and tests does so alone, if the other has work to do
		if other := 1 - side; !g.lockstep && g.graphs[side].onlyCounts(from.nodes[side], first[side]) &&
			!g.graphs[other].onlyCounts(from.nodes[other], first[other]) {
			inStep.walks[other] = walk{to: from.nodes[other]}
			break
		}
	}
	return g.addMove(from, inStep, [2]int{1, 1})
}

// onlyCounts reports whether the segments between two cut points do nothing but test and set the counters of loops.
func (g *graph) onlyCounts(from, to *ir.Node) bool {
	order, _ := g.Order(from, g.isCut)
	leads := map[*ir.Node]bool{}
	for _, n := range slices.Backward(order) {
		leads[n] = slices.ContainsFunc(g.Succs(n), func(next *ir.Node) bool { return next == to || leads[next] && !g.isCut(next) })
		counts := n.Kind == ir.Assign && n.Dst.Op == ir.OpVar && g.isCounter(n.Dst.Var)
		if leads[n] && n.Kind != ir.Cond && n.Kind != ir.Skip && n.Kind != ir.Entry && !counts {
			return false
		}
	}
	return from != g.fn.Exit
}

func (g *graph) isCounter(v *ir.Var) bool {
	for n := range g.cuts {
		if n.Kind == ir.Cond && n.Src.Mentions(v) {
			return true
		}
	}
	return false
}

// allInStep reports whether every move is one that guessMove might have made.
func (g *product) allInStep() bool {
	for _, at := range g.list {
		for first, m := range at.moves {
			if m.walks != [2]walk{g.step(old, at, first), g.step(newer, at, first)} && m.to.nodes != g.exits() {
				return false
			}
		}
	}
	return true
}

// refutedBySamples fails without asking the solver, if the samples show a pair at which nothing relates the two versions of
// an array.
func (g *product) refutedBySamples() *Failure {
	for _, at := range g.list {
		for i, a := range at.atoms {
			if a.outcome && at.reached() && a.side == newer && at.cases[0].leader[i] == i && !g.mayCache(at, a) {
				return &Failure{Nodes: at.nodes, What: "the two versions hold the same in " + a.expr.Var.Name}
			}
		}
	}
	return nil
}

// mayCache reports whether the vocabulary can say that an array differs in one element, which no loop at the pair picks.
func (g *product) mayCache(at *pair, array *atom) bool {
	return g.vocabulary >= conditional && slices.ContainsFunc(at.atoms, func(a *atom) bool {
		moves := func(e *ir.Expr) bool {
			head := at.nodes[a.side]
			return e.Op == ir.OpVar && head.Kind == ir.Cond && head.Src.Mentions(e.Var) && !g.Fixed[a.side][e.Var]
		}
		return a.faults && a.expr.Op == ir.OpIndex && a.expr.Args[0].String() == array.expr.Var.Name && !a.expr.Any(moves)
	})
}

// weaken makes the relations inductive: each counterexample to one is joined into it, like one more sample.
func (g *product) weaken() *Failure {
	mostPairs := 3*(len(g.graphs[old].cuts)+len(g.graphs[newer].cuts)) + 8
	work := slices.DeleteFunc(slices.Clone(g.list), func(at *pair) bool { return !at.reached() })
	for reached := map[*pair]bool{}; len(work) > 0; work = work[1:] {
		from := work[0]
		reached[from] = true
		if len(reached) > mostPairs {
			return &Failure{Nodes: from.nodes, What: "the two versions branch alike"}
		}
		for _, t := range g.transitions(from) {
			changed, failure := g.weakenAlong(t)
			if failure != nil {
				return failure
			}
			if changed && !slices.Contains(work[1:], t.to) {
				work = append(work, t.to)
			}
		}
	}
	return nil
}

func (g *product) weakenAlong(t *transition) (changed bool, failure *Failure) {
	if ends := t.to.nodes == g.exits(); ends || !t.sampled {
		// Relations only get weaker, so an obligation that fails now would fail in the end.
		failure = g.checkSafe(t)
		if failure != nil || ends {
			return false, failure
		}
	}
	valuation := t.to.valuation(t.after)
	for {
		broken := g.And(t.premise, t.safe(), g.Not(t.to.formula(valuation)))
		answer := g.Refine(broken, g.precision, t.to.questions(valuation)...)
		if answer.Status == solver.Unsat {
			return changed, nil
		}
		if answer.Status == solver.Unknown || !t.to.joinModel(valuation, answer.Values) {
			return changed, g.undecided(t.from)
		}
		changed = true
	}
}

func (g *product) undecided(at [2]*ir.Node) *Failure {
	return &Failure{Nodes: at, What: "some relation is kept, since " + cmp.Or(g.WhyUnknown, "the solver gave no usable model")}
}
