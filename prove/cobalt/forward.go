package cobalt

import (
	"slices"

	"transcheck/ctl"
	"transcheck/internal/smt"
	"transcheck/ir"
)

// A forward proof gives each past AY p a witness: facts that hold after every executed node where p does. Assuming
// the witnesses before a node, each is shown to hold after it, so by induction they hold all along any run.

// takes says that a site which has made that step leaves by an edge of the given kinds.
func (w *typedProof) takes(s *site, step smt.Step, edge ctl.Edge) *smt.Term {
	if s.Kind != ir.Cond {
		return w.Bool(edge&ctl.Seq != 0 && s.Kind != ir.Exit)
	}
	return w.Ite(step.Value, w.Bool(edge&ctl.Then != 0), w.Bool(edge&ctl.Else != 0))
}

// cameBy says that the last edge of the run was of the given kinds.
func (w *typedProof) cameBy(edge ctl.Edge) *smt.Term {
	if edge == ctl.AnyEdge {
		return w.True
	}
	branch := w.Ite(w.Fun("came by then", smt.Bool), w.Bool(edge&ctl.Then != 0), w.Bool(edge&ctl.Else != 0))
	return w.Ite(w.Fun("came by seq", smt.Bool), w.Bool(edge&ctl.Seq != 0), branch)
}

// forwardStep returns the meaning of pasts and nexts in a forward proof. The past `without` is taken to be false.
func (w *typedProof) forwardStep(s *site, before *run, without *cond) func(*cond) *smt.Term {
	return func(c *cond) *smt.Term {
		switch {
		case c.op == next || s.Kind == ir.Entry:
			return w.True
		case c == without:
			return w.False
		}
		return w.Implies(w.cameBy(c.edge), w.hold(w.facts[c], before))
	}
}

func (w *typedProof) hold(facts []fact, r *run) *smt.Term {
	holds := w.True
	for _, f := range facts {
		holds = w.And(holds, f.at(r))
	}
	return holds
}

// keeps returns the obligation that each fact of a past holds after each site where its body does. With first set,
// it is about the sites where the body holds whatever came before.
func (w *typedProof) keeps(c *cond, first bool) *obligation {
	o, without := &obligation{name: Preserve}, (*cond)(nil)
	if first {
		o.name, without = Establish, c
	}
	for _, s := range w.sites(c.body) {
		before := w.start()
		assumed := w.arrive(s, before, c.body, w.forwardStep(s, before, without))
		if assumed == w.False {
			continue
		}
		after := before.fork()
		step := after.exec(s.Stmt, "old")
		goals := make([]*smt.Term, len(w.facts[c]))
		for i, f := range w.facts[c] {
			goals[i] = f.at(after)
		}
		assumed = w.And(assumed, step.OK, w.takes(s, step, c.edge), w.And(*before.known...))
		for i, goal := range goals {
			o.add(w.And(assumed, w.Not(goal)), s, w.facts[c][i].text)
		}
	}
	return o
}

// inferFacts drops candidates until the rest can all be proved together (Flanagan and Leino, "Houdini, an
// annotation assistant for ESC/Java", 2001). It starts from those that keep accepts.
func (w *typedProof) inferFacts(keep func(*cond, string) bool) {
	for _, c := range w.temporals[past] {
		w.facts[c] = slices.DeleteFunc(w.candidates(c), func(f fact) bool { return !keep(c, f.text) })
	}
	w.iterate(w.temporals[past], func(c *cond) bool {
		for _, first := range []bool{true, false} {
			if failed := w.discharge(w.keeps(c, first)); len(failed) > 0 {
				w.facts[c] = slices.DeleteFunc(w.facts[c], func(f fact) bool { return slices.Contains(failed, f.text) })
				return false
			}
		}
		return true
	})
}

// iterate iterates to a fixed point. prune removes a candidate from a cond, or reports that it needs no change.
func (w *typedProof) iterate(conds []*cond, prune func(*cond) bool) {
	held := len(w.held)
	for i, stable := 0, 0; stable < len(conds) && w.err == nil; {
		if prune(conds[i]) {
			i = (i + 1) % len(conds)
			stable++
		} else {
			stable = 0
			w.held = w.held[:held]
		}
	}
}
