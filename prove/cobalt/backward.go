package cobalt

import (
	"slices"
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
)

// A backward proof gives each next AX p the places that are dead wherever p holds. Two runs whose states differ
// in one of them are shown to execute such a node alike, and then to differ only in places that are dead again.

// backwardStep returns the meaning of pasts and nexts in a backward proof. Whether a next holds is unknown.
func (w *typedProof) backwardStep(c *cond) *smt.Term {
	if c.op == past {
		return w.True
	}
	return w.Fun("next "+strconv.Itoa(slices.Index(w.temporals[next], c)), smt.Bool)
}

// listedAtSuccessor says that a step from a site where c holds leads to a node where e is in the list of some next.
func (w *typedProof) listedAtSuccessor(c *cond, s *site, step smt.Step, lists map[*cond][]*ir.Expr, e *ir.Expr) *smt.Term {
	listed := w.False
	c.each(func(n *cond) {
		if slices.Contains(lists[n], e) {
			listed = w.Or(listed, w.And(w.backwardStep(n), w.takes(s, step, n.edge)))
		}
	})
	return listed
}

// agree says that two runs, of which the first has made a step from a site where c holds, are in one state but for
// the places that are dead after it.
func (w *typedProof) agree(c *cond, s *site, step smt.Step, first, second *run) *smt.Term {
	patched, second := first.fork(), second.fork()
	patched.known = new([]*smt.Term) // these are no steps of a real run
	second.known = patched.known
	for _, place := range w.places {
		if dead := w.listedAtSuccessor(c, s, step, w.dead, place); dead != w.False {
			updated := patched.fork()
			value, _ := second.Eval(place)
			patched.Merge(w.And(dead, updated.overwrite(place, value)), updated.State)
			patched.history = updated.history
		}
	}
	return second.same(patched)
}

// overwrite stores a value in a place, or the elements of an array, and says that the place exists.
func (r *run) overwrite(place *ir.Expr, value *smt.Term) (ok *smt.Term) {
	ok = r.Assign(place, value)
	r.history = append(r.history, executed{ir.Stmt{Kind: ir.Assign, Dst: place}, "overwrite " + place.String()})
	return ok
}

func sameExcept(place *ir.Expr) string { return "same except " + place.String() }

// ignores returns the obligation that no site where the body of a next holds lets a dead place matter.
func (w *typedProof) ignores(c *cond, place *ir.Expr) *obligation {
	o := &obligation{name: Ignore}
	w.ignoring, w.differing = true, place.Var
	defer func() { w.ignoring, w.differing = false, nil }()
	for _, s := range w.sites(c.body) {
		first := w.start()
		if assumed := w.arrive(s, first, c.body, w.backwardStep); assumed != w.False {
			o.add(w.And(assumed, w.Not(w.independentOf(c.body, s, first, place))), s, sameExcept(place))
		}
	}
	return o
}

// independentOf says that a run executes a site where c holds as it would with another value in a place.
func (w *typedProof) independentOf(c *cond, s *site, first *run, place *ir.Expr) *smt.Term {
	if s.Kind == ir.Exit { // the caller sees array parameters, and perhaps any cell
		whole := written(ir.Stmt{Kind: ir.Assign, Dst: place})
		if len(whole) == 0 {
			return w.False
		}
		return w.Not(w.uses(s.Stmt, whole[0]))
	}
	second := first.fork()
	exists := second.overwrite(place, w.Free("other value", place.Type))
	second.known = new([]*smt.Term) // a dead pointer may hold anything at all
	step, other := first.exec(s.Stmt, "old"), second.exec(s.Stmt, "new")
	alike := w.And(other.OK, w.agree(c, s, step, first, second))
	if s.Kind == ir.Cond {
		alike = w.And(alike, w.Eq(step.Value, other.Value))
	}
	return w.Implies(w.And(exists, step.OK, w.And(*first.known...)), alike)
}

// inferDead is inferFacts for a backward proof.
func (w *typedProof) inferDead() {
	w.places = w.affected()
	for i, place := range w.places {
		w.places[i] = w.asCell(place)
	}
	w.prune(w.dead, w.places, w.ignores)
}

// asCell returns a place with the type int, at which reading and writing it keeps whatever its cell holds.
func (w *typedProof) asCell(place *ir.Expr) *ir.Expr {
	switch {
	case place.Type.Kind == ir.Array || w.fresh[place.Var] != nil:
		return place
	case typing.IsVariable(place):
		alias := typing.Leaf(ir.MetaVar, place.Var.Name, ir.IntType)
		w.shared[alias.Var] = true
		return alias
	}
	return &ir.Expr{Op: place.Op, Type: ir.IntType, Args: place.Args}
}

// prune gives each next those of some expressions for which the obligations can all be proved together.
func (w *typedProof) prune(lists map[*cond][]*ir.Expr, candidates []*ir.Expr, oblige func(*cond, *ir.Expr) *obligation) {
	for _, c := range w.temporals[next] {
		lists[c] = slices.Clone(candidates)
	}
	w.iterate(w.temporals[next], func(c *cond) bool {
		for i, e := range lists[c] {
			if len(w.discharge(oblige(c, e))) > 0 {
				lists[c] = slices.Delete(lists[c], i, i+1)
				return false
			}
		}
		return true
	})
}

// affected returns the places that the witness names, or else those that the rewrite may leave different.
func (w *typedProof) affected() []*ir.Expr {
	var places []*ir.Expr
	add := func(pattern *ir.Expr) {
		if pattern == nil {
			return
		}
		e := w.binding.Expr(pattern)
		if e != nil && (typing.IsVariable(e) || e.Op == ir.OpIndex || e.Op == ir.OpDeref) && !slices.ContainsFunc(places, e.Equal) {
			places = append(places, e)
		}
	}
	if w.witness != nil {
		for _, v := range w.witness.SameExcept {
			add(v.Ref)
		}
		return places
	}
	targets := w.replacements()
	w.top.each(func(a *cond) {
		if a.pattern != nil && !a.negated {
			targets = append(targets, a.pattern.Stmt)
		}
		if a.name == "def" && !a.negated {
			add(a.terms[0])
		}
	})
	for _, s := range targets {
		add(s.Dst)
		if s.Dst != nil && s.Dst.Op == ir.OpIndex {
			add(s.Dst.Args[0])
		}
	}
	return places
}
