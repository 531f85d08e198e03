package motion

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// Under `all`, each match is found on the old graph and all are made. Two kinds of claim stay true then:
//
//   - One that only redirects an edge, or only copies a test. No state changes, so each match finds the state that its
//     proof assumed. The two do not mix: a copy would take the place of the node that a redirected edge now leads to.
//   - One that only inserts assignments to dead variables, and computes them from live ones. The runs then agree on the
//     live variables wherever they are, which is all that each insertion needs.

// togetherBy returns the reason why matches may be made together, or "".
func (c *claim) togetherBy() string {
	switch {
	case c.onlyInserts():
		return "insertions"
	case !c.onlyRedirects() || c.bypass.Kind == syntax.BeforeLoop: // one match may change the loop of another
		return ""
	case c.bypass.landing != nil:
		return "jumps"
	}
	return "copies of tests"
}

func (c *claim) onlyInserts() bool {
	return c.bypass == nil && !slices.ContainsFunc(c.actions, func(a *action) bool { return a.Kind != syntax.SplitEdge })
}

// onlyRedirects reports whether the claim has a bypass, and computes only what the old program does, where that does.
func (c *claim) onlyRedirects() bool {
	isOldTest := func(s *statement) bool {
		return slices.ContainsFunc(c.patterns(), func(p *statement) bool { return p.written.Equal(s.written) })
	}
	return c.bypass != nil && !slices.ContainsFunc(c.actions, func(a *action) bool {
		if a == c.bypass {
			return len(a.new) > 1 || len(a.new) == 1 && !isOldTest(a.new[0])
		}
		return a.Kind != syntax.Replace || a.old == nil || a.keeps() || !a.old.written.Equal(a.new[0].written)
	})
}

// interferes says that an insertion may be wrong after others have been made.
func (w *step) interferes(lemmas []*lemma) *smt.Term {
	return w.And(w.shape, w.execution, w.given(lemmas, w.True), w.Not(w.insertsAlone()))
}

// insertsAlone says that each assignment on the edge has a dead target, and does not fault in any state that has the
// old run's live variables.
func (w *step) insertsAlone() *smt.Term {
	isLive := func(x *ir.Var) *smt.Term { return w.holds(w.live(x), w.next, w.whole) }
	all := w.True
	for _, a := range w.typed {
		for i, s := range a.stmts {
			if s.Kind != ir.Assign {
				continue
			}
			isDead := w.True
			if target := a.new[i].target; !w.fresh[target] {
				isDead = w.Not(isLive(target))
			}
			readsLive := w.Implies(w.dependsOn(s.Src, w.whole.operands[w.other].Var), isLive(w.other))
			readsNoFresh := w.Bool(!slices.ContainsFunc(w.temporary, s.Src.Mentions))
			evaluates := w.overSites(func(at *site) *smt.Term { return at.end.old.evaluates(s.Src) })
			isHarmless := w.Or(w.anyState("any").evaluates(s.Src), w.And(readsLive, readsNoFresh, evaluates))
			all = w.And(all, w.Implies(w.isOnThisEdge(a.action), w.And(isDead, isHarmless)))
		}
	}
	return all
}
