package blocks

// This file looks for the relations. Sample runs give each pair its first points. Then each model of a failed obligation
// is one more point, until the relations are inductive, or until a model breaks a claim that no weaker relation would mend.

import (
	"cmp"
	"errors"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/solver"
)

// A product is one attempt at one variant.
type product struct {
	*model
	plan   plan
	pauses map[*node]bool // the nodes other than actions at which the sides wait for each other
	pairs  map[[2]*node]*pair
	list   []*pair // in the order in which they were made; the entries first

	tooLarge    bool        // some paths were left out, so nothing is proved
	hint        *proof.Hint // of a sample that broke a claim
	obligations []proof.Obligation
	measured    []*ir.Expr // what shows that the replacement's own loops end
}

// search makes attempts from one plan on. It returns the product that is a proof, or else the one that says most.
func (m *model) search(first plan) (g *product, err error) {
	for plan := first; plan <= lockstep; plan++ {
		attempt := m.newProduct(plan)
		if g != nil && !attempt.mayImproveOn(g) {
			continue
		}
		attempt.runSamples()
		failure := attempt.weaken()
		if failure == nil {
			failure = attempt.check()
		}
		if failure == nil || errors.Is(failure, errTooLarge) {
			return attempt, failure
		}
		if g == nil || plan != lockstep {
			g, err = attempt, failure
		}
	}
	return g, err
}

// mayImproveOn reports whether an attempt could succeed where an earlier one failed.
func (g *product) mayImproveOn(failed *product) bool {
	switch g.plan {
	case countingNew:
		return failed.hint == nil && len(g.graphs[newer].loops) > 0
	case counting:
		return failed.hint == nil && len(g.graphs[old].loops) > 0
	}
	return len(g.pauses) > 0
}

func (m *model) newProduct(plan plan) *product {
	g := &product{model: m, plan: plan, pairs: map[[2]*node]*pair{}}
	if plan == lockstep {
		g.pauses = m.loopAssignments()
	}
	g.pairAt([2]*node{m.graphs[old].entry, m.graphs[newer].entry}).reached = true
	return g
}

func (g *product) pairAt(nodes [2]*node) *pair {
	if g.pairs[nodes] == nil {
		g.pairs[nodes] = g.newPair(nodes)
		g.list = append(g.list, g.pairs[nodes])
	}
	return g.pairs[nodes]
}

// reached returns the pairs that have moves, and whose relation is not false.
func (g *product) reached() []*pair {
	return filter(g.list, func(at *pair) bool { return at.reached && !at.isFinal() })
}

// weaken makes the relations inductive.
func (g *product) weaken() error {
	for work := g.reached(); len(work) > 0; work = work[1:] {
		for _, v := range g.moves(work[0].nodes, work[0].anyStates()) {
			changed, err := g.weakenAlong(v)
			if err != nil {
				return err
			}
			if to := g.pairs[v.to()]; changed && !slices.Contains(work[1:], to) {
				work = append(work, to)
			}
		}
	}
	return nil
}

func (g *product) weakenAlong(v *move) (changed bool, err error) {
	claims := g.claims(v)
	for !g.tooLarge {
		to, hinted := g.pairAt(v.to()), g.hinted(v)
		query := g.violation(v, claims, slices.Concat(hinted.terms, to.questions(v.states()))...)
		answer := g.ask(query)
		if answer.Status == solver.Unsat {
			return changed, nil
		}
		failure := &proof.Failure{Name: "move", Reason: g.about(v), Undecided: undecided(answer)}
		if answer.Status == solver.Sat {
			values, found := answer.Values[len(claims):], answer.Values[:len(claims)]
			if at := slices.IndexFunc(found, func(holds smt.Value) bool { return holds.Bits == 0 }); at >= 0 {
				failure = &proof.Failure{Name: claims[at].name, Reason: claims[at].reason}
				failure.Hint = cmp.Or(g.hint, hinted.hint(values))
			} else if p, isKnown := pointOf(values[len(hinted.terms):]); isKnown && to.join(p, true) {
				changed = true
				continue
			}
		}
		if when := g.variant.String(); when != "" {
			failure.Reason += ", if " + when
		}
		query.Values = nil
		g.obligations = append(g.obligations, proof.Obligation{Name: failure.Name, About: g.about(v), Query: query})
		return changed, failure
	}
	return changed, errTooLarge
}

func undecided(answer smt.Answer) string {
	return cmp.Or(answer.Reason, "the solver gave no usable model")
}

func pointOf(values []smt.Value) (p point, isKnown bool) {
	const safeRange = 1 << 61
	for _, v := range values {
		x := int64(v.Bits)
		if !v.Known || x > safeRange || x < -safeRange {
			return nil, false
		}
		p = append(p, x)
	}
	return p, true
}

// loopAssignments returns the assignments, on both sides, to each variable that the pattern computes in a loop without an
// action, and that no loop tests.
func (m *model) loopAssignments() map[*node]bool {
	all := slices.Concat(m.graphs[old].nodes, m.graphs[newer].nodes)
	isComputed := map[*ir.Var]bool{}
	for _, n := range m.graphs[old].nodes {
		if n.kind == assign && n.stmt != nil && len(n.loops) > 0 {
			innermost := n.loops[len(n.loops)-1]
			isComputed[n.target] = !slices.ContainsFunc(all, func(other *node) bool {
				return other.kind == action && slices.Contains(other.loops, innermost) || other.heads != nil && other.expr.Mentions(n.target)
			})
		}
	}
	pauses := map[*node]bool{}
	for _, n := range all {
		if n.kind == pass && n.stmt != nil && isComputed[n.next[0].target] {
			pauses[n] = true
		}
	}
	return pauses
}
