package trans

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A rule is written, and proved, on some premises: reading a variable never faults, any int fits any other, only `&x`
// gives x an alias, a scalar ends with its function, and the array in `a[i]` is one fixed object. Globals, structures,
// bounds, unset variables and subscripts on pointers break them. The predicates make up for most of that. This file
// refuses the matches for which they cannot, so that a proved rule is right on every program (docs/proofs.md).

// checkPremises says why a plan cannot be relied on, and otherwise notes what it assumes.
func (pl *planner) checkPremises(p *plan) obstacle {
	p.assumes = p.memory.assumes
	if pl.program.Limits.SetsErrno {
		if err := cmp.Or(pl.checkErrno(p), pl.checkErrnoOrder(p)); err != nil {
			return obstacle{p.first, err}
		}
	}
	isPlain := pl.index.aliases().Plain()
	if isPlain && !pl.hasBounds || p.OnlyMarks() {
		return obstacle{}
	}
	for i := range p.actions {
		if err := pl.checkAction(p, &p.actions[i]); err != nil {
			return obstacle{p.actions[i].Action, err}
		}
	}
	if p.nest != nil {
		if err := pl.checkNestedSet(p); err != nil {
			return obstacle{p.first, err}
		}
	}
	if isPlain {
		return obstacle{}
	}
	for _, check := range [...]func(*plan) error{pl.checkUnaddressed, pl.checkElements, pl.checkExit} {
		if err := check(p); err != nil {
			return obstacle{p.first, err}
		}
	}
	p.assumes = pl.assumptions(p)
	// Where nothing can be guarded, `dep` has itself counted each overlap as a dependence.
	if p.assumes != 0 && p.memory.assumes == 0 && !pl.program.Limits.Widens {
		return obstacle{p.first, pl.overlapIn(p)}
	}
	return obstacle{}
}

func hasBounds(v *ir.Var) bool { return v.Type.Element().IsBounded() }

func (pl *planner) checkAction(p *plan, act *plannedAction) error {
	for at, s := range act.stmts {
		if err := pl.checkSet(p, act, at); err != nil {
			return err
		}
		if s.Kind == ir.Assign && act.Kind != syntax.ReplaceIn && !pl.fits(p, act, at) {
			return fmt.Errorf("`%s` may not fit `%s` (%s)", s.Src, s.Dst, s.Dst.Type)
		}
	}
	if !pl.program.Limits.Widens {
		dropMovedBounds(p, act)
	}
	return nil
}

// fits reports whether a new assignment stores a value that its target holds, or one that the program stored there.
func (pl *planner) fits(p *plan, act *plannedAction, at int) bool {
	s := act.stmts[at]
	isMoved := slices.ContainsFunc(p.actions, func(other plannedAction) bool { return other.old.Equal(s) })
	if isMoved || effects.Fits(s.Src, s.Dst.Type) {
		return true
	}
	isDead := s.Dst.Op == ir.OpVar && pl.asked(p, p.memory.unread, effects.Whole(s.Dst.Var, effects.Write))
	return act.Kind == syntax.Replace && at == len(act.stmts)-1 && s.Dst.Equal(act.old.Dst) && !isDead
}

// dropMovedBounds makes arithmetic unbounded where an action brings it from another node. Patterns ignore bounds, so
// what the condition found to be computed without overflow may have been a wider operation.
func dropMovedBounds(p *plan, act *plannedAction) {
	stays := func(e *ir.Expr) bool {
		return act.Kind != syntax.BeforeLoop && act.old.Any(func(old *ir.Expr) bool { return old == e })
	}
	for at, s := range act.stmts {
		isMoved := slices.ContainsFunc(p.actions, func(other plannedAction) bool { return other.old == s })
		if !isMoved && s.Any(effects.MayOverflow) {
			act.stmts[at].Dst, act.stmts[at].Src = effects.UnboundedBut(s.Dst, stays), effects.UnboundedBut(s.Src, stays)
		}
	}
}

// checkSet refuses a new statement that reads a `var` metavariable where it may be unset. What an `expr` may read is
// for the condition to settle, as it must for any other fault.
func (pl *planner) checkSet(p *plan, act *plannedAction, at int) error {
	for slot, meta := range p.Metas {
		e, _ := p.env[slot].(*ir.Expr)
		if meta.Meta != ir.MetaVar || e == nil || !e.Var.MayBeUnset || !e.Type.IsScalar() {
			continue
		}
		sets := func(s ir.Stmt) bool { return effects.Def(s) == e.Var && !effects.Renews(s) }
		isNew := effects.Reads(act.stmts[at], e.Var) && !slices.ContainsFunc(act.stmts[:at], sets)
		if isNew && pl.mayBeUnset(e.Var, act) {
			return fmt.Errorf("`%s` may be unset there", e)
		}
	}
	return nil
}

// checkNestedSet is checkSet for a replacement of nested statements.
func (pl *planner) checkNestedSet(p *plan) error {
	for slot, meta := range p.Metas {
		e, _ := p.env[slot].(*ir.Expr)
		if meta.Meta != ir.MetaVar || e == nil || !e.Var.MayBeUnset || !e.Type.IsScalar() || !readsBeforeSetting(p.first.New, meta) {
			continue
		}
		old, entry := p.nest.Old(), pl.nodeOf(p.first.Node, p.env)
		renews := func(n *ir.Node) bool { return effects.Def(n.Stmt) == e.Var && effects.Renews(n.Stmt) }
		// The old statements may read it too, up to their first condition.
		reader := entry
		for !effects.Computes(reader.Stmt, e) && reader.Kind == ir.Assign && slices.Contains(old, reader.Succ[0]) &&
			effects.Def(reader.Stmt) != e.Var && reader.Succ[0] != entry {
			reader = reader.Succ[0]
		}
		atEntry := &plannedAction{Action: p.first, node: entry, old: reader.Stmt}
		if slices.ContainsFunc(old, renews) || pl.mayBeUnset(e.Var, atEntry) {
			return fmt.Errorf("`%s` may be unset there", e)
		}
	}
	return nil
}

// readsBeforeSetting reports whether a replacement's own text may read a var metavariable before it has assigned it.
func readsBeforeSetting(list []*syntax.Stmt, v *ir.Var) bool {
	for _, s := range list {
		assigns := s.Stmt.Dst == v.Ref
		read := []*ir.Expr{s.Stmt.Src, s.From, s.AlsoFrom}
		if !assigns {
			read = append(read, s.Stmt.Dst)
		}
		if s.Form == syntax.For && s.Var == v {
			assigns = true
		} else {
			read = append(read, s.To, s.AlsoTo)
		}
		for _, sub := range s.Substitutions {
			read = append(read, sub.With)
		}
		switch {
		case slices.ContainsFunc(read, func(e *ir.Expr) bool { return e.Mentions(v) }):
			return true
		case assigns:
			return false
		case readsBeforeSetting(s.Body, v) || readsBeforeSetting(s.Else, v):
			return true
		}
	}
	return false
}

// mayBeUnset reports whether some path from `var v unset` comes to an action's place, and neither sets nor reads v.
func (pl *planner) mayBeUnset(v *ir.Var, act *plannedAction) (found bool) {
	pl.checker.Watch(topicAnything)
	preds := func(n *ir.Node) (list []*ir.Node) {
		for from := range pl.fn.Preds(n) {
			list = append(list, from)
		}
		return list
	}
	starts := []*ir.Node{act.node} // a new statement on an edge comes after the node
	if act.Kind != syntax.SplitEdge {
		if effects.Computes(act.old, v.Ref) {
			return false
		}
		starts = preds(act.node)
	}
	seen := map[*ir.Node]bool{}
	graph.Walk(preds, func(n *ir.Node) bool {
		pl.checker.Spend(1)
		isNew, defines := !seen[n], effects.Def(n.Stmt) == v
		seen[n] = true
		found = found || defines && effects.Renews(n.Stmt)
		return isNew && !found && !defines && !effects.Computes(n.Stmt, v.Ref)
	}, starts...)
	return found
}

// checkUnaddressed refuses a match that takes a variable to have no other name because its address is not taken.
func (pl *planner) checkUnaddressed(p *plan) error {
	for slot := range p.Metas {
		e, _ := p.env[slot].(*ir.Expr)
		switch {
		case e == nil || e.Op != ir.OpVar || !p.memory.unaddressed.has(slot):
		case e.Var.Global != nil && !e.Var.Global.Const:
			return fmt.Errorf("`%s` is a global, so other code can reach it without its address being taken here", e)
		case e.Type.Element().Kind == ir.Struct:
			return fmt.Errorf("`%s` is a structure, so its members can change without its address being taken", e)
		}
	}
	return nil
}

// checkExit refuses a match that adds or drops a write to a global, if its condition lets the exit end a value's life.
func (pl *planner) checkExit(p *plan) error {
	if !p.memory.namesExit {
		return nil
	}
	for _, act := range p.actions {
		if act.Kind == syntax.ReplaceIn || act.takesCall() || len(act.stmts) == 1 && act.stmts[0].Equal(act.old) {
			continue
		}
		for _, s := range append([]ir.Stmt{act.old}, act.stmts...) {
			if s.Dst != nil && s.Dst.Root() != nil && s.Dst.Root().Global != nil {
				return fmt.Errorf("`%s` is a global, so its value still matters at the exit", s.Dst.Root().Name)
			}
		}
	}
	return nil
}

// checkElements refuses a match in which a pattern such as `a[i]` stands for elements that the condition cannot see
// all accesses to. Where only other bases are in doubt, [planner.assumptions] sees to it.
func (pl *planner) checkElements(p *plan) error {
	for _, target := range p.memory.stored {
		if place := pattern.Typed(target, p.env); place != nil && pl.movesItself(place) {
			return fmt.Errorf("a store to `%s` may change the pointer that leads there", place)
		}
	}
	if p.isNested || p.memory.assumes != 0 {
		return nil
	}
	for _, act := range p.actions {
		var doubtful *ir.Expr
		isDoubtful := func(a effects.Access) bool {
			if pl.isDoubtful(p, a) {
				doubtful = a.Ref
			}
			return doubtful == a.Ref
		}
		if pl.movesAccessUnasked(p, act, isDoubtful) {
			return fmt.Errorf("the condition does not cover every way to reach `%s`; `trans` would", doubtful)
		}
	}
	return nil
}

// isDoubtful reports whether an access may be missed by a condition that goes by names, even if its base is apart
// from all others.
func (pl *planner) isDoubtful(p *plan, a effects.Access) bool {
	if a.Form != effects.Place || a.Mode == effects.Address || a.Ref.Op == ir.OpVar {
		return false
	}
	if p.memory.excludesStores && (a.Indirect() || pl.isShared(a) || a.Ref.Op == ir.OpMember) {
		return true
	}
	return slices.ContainsFunc(p.memory.places, func(place *ir.Expr) bool {
		base := place.Args[0]
		e := pattern.Typed(base, p.env)
		if e == nil || e.Op == ir.OpVar && e.Type.Kind == ir.Array || !isElementOf(a.Ref, e) {
			return false
		}
		return base.Op != ir.OpVar || !pl.standsForArray(p, int(base.Var.ID)) || a.Ref.Args[0].Op != ir.OpVar
	})
}

// movesItself reports whether a store to an element may change what is read to find its array.
func (pl *planner) movesItself(place *ir.Expr) bool {
	store := effects.Access{Ref: place, Var: place.Root(), Mode: effects.Write}
	for read := range effects.Accesses(ir.Stmt{Src: store.Pointer()}) {
		if pl.index.aliases().MayAlias(store, read) {
			return true
		}
	}
	return false
}
