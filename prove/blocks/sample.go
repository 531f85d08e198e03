package blocks

// This file runs the two sides on samples. A sample is a match in which each expr is a small number and each action does
// nothing, which every frame fact allows. Its states are real, so no true relation is lost by joining them. They spare the
// solver most of its rounds, and one that breaks a claim tells the search for a counterexample where to look.

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/proof"
	"transcheck/trans/syntax"
)

func (g *product) runSamples() {
	const runs, tries = 60, 600
	if len(g.graphs[old].loops)+len(g.graphs[newer].loops) == 0 {
		return
	}
	rng, literals := rand.New(rand.NewPCG(1, 1)), g.literals()
	for run, try := 0, 0; run < runs && try < tries && g.hint == nil; try++ {
		drawn := map[string]*smt.Term{}
		sample := func(name string, args []*smt.Term) *smt.Term {
			for _, arg := range args {
				name += fmt.Sprint(" ", arg.Rank())
			}
			if drawn[name] == nil {
				drawn[name] = g.terms.Int(smallNumber(rng, literals))
			}
			return drawn[name]
		}
		if g.runSample(sample) {
			run++
		}
	}
}

func smallNumber(rng *rand.Rand, literals []int64) int64 {
	switch choice := rng.IntN(8); {
	case choice == 0 && len(literals) > 0:
		return literals[rng.IntN(len(literals))] + rng.Int64N(3) - 1
	case choice < 5:
		return rng.Int64N(7) - 3
	}
	return rng.Int64N(25) - 10
}

// literals returns the integers that the rule names, but for huge ones.
func (m *model) literals() (found []int64) {
	const largest = 200
	collect := func(e *ir.Expr) {
		if e.Op == ir.OpConst && e.Type == ir.IntType && max(e.Int(), -e.Int()) <= largest && !slices.Contains(found, e.Int()) {
			found = append(found, e.Int())
		}
	}
	m.eachPart(collect)
	for _, l := range m.facts.Atoms {
		for _, e := range l.Terms {
			e.Walk(collect)
		}
	}
	return found
}

// runSample runs one sample for a while, and reports whether the condition allows it.
func (g *product) runSample(sample func(string, []*smt.Term) *smt.Term) bool {
	const longest = 16
	t := g.terms
	g.sample = sample
	defer func() { g.sample = nil }()
	at := g.list[0]
	start := at.anyStates()
	if g.assumed(start[old]) != t.True {
		return false
	}
	states := start
	for range longest {
		moves := g.moves(at.nodes, states)
		if len(moves) != 1 || moves[0].paths[old].ok != t.True {
			break
		}
		v := moves[0]
		if slices.ContainsFunc(g.claims(v), func(c claim) bool { return c.holds != t.True }) {
			hinted := g.hintedAt(start[old], v)
			g.hint = hinted.hint(numbers(hinted.terms))
			break
		}
		g.sample = nil // a new pair's vocabulary is chosen on unknowns
		at, states = g.pairAt(v.to()), v.states()
		g.sample = sample
		p, isKnown := pointOf(numbers(at.questions(states)))
		if at.isFinal() || !isKnown {
			break
		}
		at.join(p, false)
	}
	return true
}

func numbers(terms []*smt.Term) []smt.Value {
	values := make([]smt.Value, len(terms))
	for i, term := range terms {
		values[i] = term.Value()
	}
	return values
}

// A hinted is the terms whose values make a hint.
type hinted struct {
	rule     *syntax.Case
	terms    []*smt.Term
	names    []string
	entering int // how many of them are values on entry; the others are indices
}

func (g *product) hinted(v *move) hinted { return g.hintedAt(v.start[old], v) }

func (g *product) hintedAt(entry state, v *move) hinted {
	h := hinted{rule: g.rule}
	add := func(s state, x *ir.Var) {
		h.names, h.terms = append(h.names, x.Name), append(h.terms, g.eval(s, x.Ref).term)
	}
	for _, x := range g.rule.Metas {
		if x.Meta == ir.MetaConst || x.Meta == ir.MetaExpr || g.isOwn(x) {
			add(entry, x)
		}
	}
	h.entering = len(h.terms)
	for _, l := range v.from[old].loops {
		if l.stmt.Form == syntax.For {
			add(v.start[old], l.stmt.Var)
		}
	}
	return h
}

func (h hinted) hint(values []smt.Value) *proof.Hint {
	hint := &proof.Hint{Case: h.rule, Values: map[string]int64{}}
	indices := map[string]int64{}
	for i, name := range h.names {
		switch {
		case !values[i].Known:
		case i < h.entering:
			hint.Values[name] = int64(values[i].Bits)
		default:
			indices[name] = int64(values[i].Bits)
		}
	}
	if len(indices) > 0 {
		hint.Iterations = append(hint.Iterations, indices)
	}
	return hint
}
