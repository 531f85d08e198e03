package trans

import (
	"cmp"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// This file finds what a rewrite assumes about memory (Match.Assumes). Rules are written, and proved, for arrays
// that never overlap. The elements behind a pointer, and those of an array that pointers can reach, may overlap
// others; they are called shared here. A rewrite assumes that accesses with different bases are apart if
//
//  1. its condition uses a predicate that declares so, such as `dep`;
//  2. its condition tells shared memory apart by name, as `a != b` and `not def(x)` do;
//  3. it adds, drops or moves an access to shared elements, and its condition asks nothing about that access
//     which allows for overlap; or
//  4. it runs a loop's iterations in another order (order.go).
//
// Only the rule's text and the match are looked at, never the rule's name or its file. In doubt the answer is that
// it assumes, which costs only a test at run time. A language that cannot make that test gets no such rewrite where
// two bases may overlap.

// An overlapPolicy says how a predicate treats memory that has several names.
type overlapPolicy uint8

const (
	ignoresMemory  overlapPolicy = iota
	rulesOutWrites               // where it holds, nothing has written its arguments, under any name
	seesWrites                   // it holds where its arguments may be written, under any name
	seesReads                    // likewise for reads
	seesAddresses                // it holds where a pointer to its argument is made
	comparesNames                // it is false of another name for the same memory
)

// A slotSet has a bit for each slot.
type slotSet uint64

// slotsIn returns the metavariables of some patterns that can name a variable.
func slotsIn(patterns ...*ir.Expr) (slots slotSet) {
	for _, p := range patterns {
		p.Walk(func(e *ir.Expr) {
			if e.Op == ir.OpVar && (e.Var.Meta == ir.MetaVar || e.Var.Meta == ir.MetaExpr) {
				slots |= 1 << e.Var.ID
			}
		})
	}
	return slots
}

func (s slotSet) has(slot int) bool { return s>>slot&1 != 0 }

// A memoryUse is what the condition of a rule says about memory.
type memoryUse struct {
	assumes     ir.Assumptions // what its predicates declare
	unwritten   slotSet        // what it requires not to be written somewhere, under any name
	unread      slotSet        // likewise for reads
	byName      slotSet        // what it tells from other memory by name alone
	arrayByName bool           // it does so with stores to elements, whatever the array
	// excludesStores says that it rules out stores by their pattern, and so misses those that are written otherwise.
	excludesStores    bool
	unaddressed       slotSet    // what it takes to be out of the reach of pointers unless the function takes its address
	unwrittenElements slotSet    // the bases of the elements that it requires not to be written
	places            []*ir.Expr // the patterns with subscripts, those of the actions too
	stored            []*ir.Expr // those of them that are targets
	namesExit         bool       // it lets a path end at the exit
	temporal          bool       // it follows paths
}

// add takes in a part of the condition. negated says that the part must be false, and optional that it is one of
// several alternatives.
func (u *memoryUse) add(f *syntax.Formula, negated, optional bool) {
	if f == nil {
		return
	}
	u.temporal = u.temporal || f.Op.IsTemporal()
	switch f.Op {
	case ctl.Or, ctl.Implies:
		optional = optional || !negated
	case ctl.And:
		optional = optional || negated
	}
	for i, arg := range f.Args {
		flips := f.Op == ctl.Not || f.Op == ctl.Implies && i == 0
		u.add(arg, negated != flips, optional)
	}
	u.add(f.Body, negated, optional)
	u.namesExit = u.namesExit || !negated && (f.Name == "exit" || slices.Contains(f.Terms, syntax.ExitNode.Ref))
	if f.Op != ctl.Atom || f.Macro != nil {
		return
	}
	u.addPlaces(ir.Stmt{Src: &ir.Expr{Args: f.Terms}})
	switch p, _ := f.Predicate.(*predicate); {
	case f.Dep != nil && len(f.Dep.Levels) == 0: // its ends need not lie in a loop
		u.assumes |= ir.AllAssumptions
	case f.Dep != nil:
		u.assumes |= depAssumes
	case f.Stmt != nil:
		target := f.Stmt.Stmt.Dst
		u.addPlaces(f.Stmt.Stmt)
		u.arrayByName = u.arrayByName || target != nil && target.Op == ir.OpIndex && (negated || optional)
		if negated {
			u.byName |= slotsIn(target)
			u.excludesStores = u.excludesStores || target != nil && target.Op != ir.OpVar
		}
	case f.Name == "!=" && !negated, f.Name == "==" && negated:
		if slotsIn(f.Terms[0]) != 0 && slotsIn(f.Terms[1]) != 0 { // neither side is a constant
			u.byName |= slotsIn(f.Terms...)
		}
	case p != nil:
		u.addPredicate(p, f.Terms, negated)
	}
}

// addPlaces takes in a pattern.
func (u *memoryUse) addPlaces(p ir.Stmt) {
	p.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpIndex {
			u.places = append(u.places, e)
		}
	})
	if p.Dst != nil && p.Dst.Op == ir.OpIndex {
		u.stored = append(u.stored, p.Dst)
	}
}

// addAction takes in what an action matches and makes.
func (u *memoryUse) addAction(a *syntax.Action) {
	u.addPlaces(ir.Stmt{Src: a.OldExpr})
	u.addPlaces(ir.Stmt{Src: a.NewExpr})
	eachStmt(slices.Concat(a.Old, a.New), func(s *syntax.Stmt) { u.addPlaces(s.Stmt) })
}

func (u *memoryUse) addPredicate(p *predicate, terms []*ir.Expr, negated bool) {
	args := slotsIn(terms...)
	u.assumes |= p.assumes
	switch {
	case p.overlap == rulesOutWrites && !negated, p.overlap == seesWrites && negated:
		u.unwritten |= args
		terms[0].Walk(func(e *ir.Expr) {
			if e.Op == ir.OpIndex {
				u.unwrittenElements |= slotsIn(e.Args[0])
			}
		})
	case p.overlap == seesAddresses && negated:
		u.unaddressed |= args
	case p.overlap == seesReads && negated:
		u.unread |= args
	case p.overlap == comparesNames && negated:
		u.byName |= args
	}
}

// isShared reports whether an access is to an element that another base may reach as well.
func (pl *planner) isShared(a effects.Access) bool {
	return a.Form == effects.Place && a.Mode != effects.Address && a.Ref.Op == ir.OpIndex &&
		(a.Indirect() || pl.index.aliases().Exposed(a.Var))
}

// touchesShared reports whether the value of a metavariable names memory that has other names too.
func (pl *planner) touchesShared(value any) bool {
	s, _ := value.(ir.Stmt)
	if e, ok := value.(*ir.Expr); ok {
		s.Src = e
	}
	aliases := pl.index.aliases()
	for a := range effects.Accesses(s) {
		if a.Indirect() || aliases.Exposed(a.Var) || aliases.ActsAsArray(a.Var) {
			return true
		}
	}
	return false
}

// assumptions returns what a plan assumes in a function that is not plain.
func (pl *planner) assumptions(p *plan) ir.Assumptions {
	assumes := p.memory.assumes
	movesUnasked := func(act plannedAction) bool { return pl.movesAccessUnasked(p, act, pl.isShared) }
	switch {
	case startsWithLoop(p.first): // all that it changes lies in that loop
		if assumes == 0 && (pl.tellsApartByName(p) || !pl.keepsOrder(p)) {
			assumes = ir.ArraysApart
		}
	case assumes != 0: // the condition asks about a loop, but the change need not lie in it
		return ir.AllAssumptions
	case pl.tellsApartByName(p), p.isNested && !pl.keepsOrder(p), slices.ContainsFunc(p.actions, movesUnasked):
		return ir.AllAssumptions
	case slices.ContainsFunc(p.actions, p.changesStep):
		assumes = ir.ArraysApart
	}
	return assumes
}

// overlapIn returns an error that names two accesses with different bases that may overlap, or nil. It looks at the
// nodes of a nested action, and else at the whole function.
func (pl *planner) overlapIn(p *plan) error {
	nodes := pl.fn.All()
	if p.nest != nil {
		nodes = slices.Values(p.nest.Old())
	}
	pl.checker.Watch(topicAnything)
	var places []effects.Access
	seen := map[string]bool{}
	for n := range nodes {
		for a := range effects.Accesses(n.Stmt) {
			if a.Form != effects.Place || !a.Indirect() && !pl.index.aliases().Exposed(a.Var) {
				continue
			}
			if key := fmt.Sprint(a.Mode, a.Ref); !seen[key] {
				seen[key] = true
				places = append(places, a)
			}
		}
	}
	for _, a := range places {
		pl.checker.Spend(len(places))
		for _, b := range places {
			sameBase := a.Var == b.Var && a.Pointer().Equal(b.Pointer())
			if !sameBase && (pl.isShared(a) || a.Ref.Op == ir.OpMember) && pl.index.aliases().MayAliasInAnyOrder(a, b) {
				return fmt.Errorf("`%s` and `%s` may overlap", a.Ref, b.Ref)
			}
		}
	}
	return nil
}

// tellsApartByName counts a quantified metavariable as shared, since it may take any value.
func (pl *planner) tellsApartByName(p *plan) bool {
	if p.memory.arrayByName {
		return true
	}
	for slot, value := range p.env {
		if p.memory.byName.has(slot) && pl.touchesShared(value) {
			return true
		}
	}
	return p.memory.byName>>len(p.env) != 0
}

// asked reports whether a predicate that is asked about one of some metavariables covers an access.
func (pl *planner) asked(p *plan, slots slotSet, a effects.Access) bool {
	for slot, value := range p.env {
		e, ok := value.(*ir.Expr)
		if !ok || !slots.has(slot) {
			continue
		}
		if a.Var != nil && e.Mentions(a.Var) || e.Any(a.Ref.Equal) {
			return true
		}
		if a.Var == nil && isElementOf(a.Ref, e) && (p.memory.unwrittenElements.has(slot) || pl.standsForArray(p, slot)) {
			return true
		}
	}
	return false
}

func isElementOf(place, base *ir.Expr) bool {
	return place.Op == ir.OpIndex && (place.Args[0].Equal(base) || isElementOf(place.Args[0], base))
}

// standsForArray reports whether the predicates take a metavariable's pointer for an array (see actsAsArray).
func (pl *planner) standsForArray(p *plan, slot int) bool {
	e, _ := p.env[slot].(*ir.Expr)
	return slot < len(p.Metas) && p.Metas[slot].Meta == ir.MetaVar && e != nil && pl.index.aliases().ActsAsArray(e.Var)
}

// movesAccessUnasked reports whether an action changes the accesses of some sort in a way that nothing in the
// condition covers.
func (pl *planner) movesAccessUnasked(p *plan, act plannedAction, counts func(effects.Access) bool) bool {
	var old []ir.Stmt
	now := act.stmts
	switch act.Kind {
	case syntax.AddEdge:
		return !p.skipsOnlyATest(act)
	case syntax.Inline, syntax.Restart: // the same accesses are made in the same order
		return false
	case syntax.Replace, syntax.ReplaceIn, syntax.Remove:
		old = []ir.Stmt{act.old}
	case syntax.SplitEdge, syntax.BeforeLoop:
		// A last condition takes the place of the node that it leads to. If it is a copy, the same reads are made.
		if last := len(now) - 1; now[last].Kind == ir.Cond && now[last].Equal(cmp.Or(act.to, act.node).Stmt) {
			now = now[:last]
		}
	}
	if act.unreachable {
		return false
	}
	return !slices.EqualFunc(pl.unasked(p, act, old, counts), pl.unasked(p, act, now, counts), func(a, b effects.Access) bool {
		return a.Mode == b.Mode && a.Var == b.Var && (act.Kind == syntax.ReplaceIn || a.Ref.Equal(b.Ref))
	}) && !p.isIdentity(act)
}

// unasked lists the accesses of some sort that statements make, but for those that the condition covers.
func (pl *planner) unasked(
	p *plan, act plannedAction, stmts []ir.Stmt, counts func(effects.Access) bool,
) (list []effects.Access) {
	alone := len(p.actions) == 1
	onlyDrops := alone && act.Kind == syntax.Replace && len(act.stmts) == 1 && act.stmts[0].Kind == ir.Skip
	for _, s := range stmts {
		// A statement that comes or goes because its target is dead may read anything.
		target := effects.Def(s)
		isDead := alone && act.Kind != syntax.ReplaceIn && target != nil && pl.asked(p, p.memory.unread, effects.Whole(target, effects.Write))
		if isDead || s.Kind == ir.Assign && s.Dst.Equal(s.Src) {
			continue
		}
		for a := range effects.Accesses(s) {
			if !counts(a) {
				continue
			}
			// A write that is moved must pass neither writes nor reads. One that is only dropped repeats a value,
			// or is dead.
			covered := pl.asked(p, p.memory.unwritten, a) || onlyDrops && pl.asked(p, p.memory.unread, a)
			if a.Mode != effects.Read && !onlyDrops {
				covered = covered && pl.asked(p, p.memory.unread, a)
			}
			if !covered {
				list = append(list, a)
			}
		}
	}
	return list
}

// isIdentity reports whether an action only drops operands whose values cannot matter, as in `e * 0 => 0`, or a
// test whose two edges agree.
func (p *plan) isIdentity(act plannedAction) bool {
	if act.Kind == syntax.Replace {
		return act.old.Kind == ir.Cond && act.node.Succ[0] == act.node.Succ[1] && act.stmts[0].Kind == ir.Skip
	}
	if act.Kind != syntax.ReplaceIn || p.memory.temporal || len(p.actions) > 1 {
		return false
	}
	isPlace := func(e *ir.Expr) bool { return e.Op != ir.OpVar && e.Op.IsPlace() }
	return len(act.OldExpr.Args) > 0 && !act.OldExpr.Any(isPlace) && slotsIn(act.NewExpr)&^slotsIn(act.OldExpr) == 0
}

// skipsOnlyATest reports whether a new edge leads where the test at the end of the old one could have led.
func (p *plan) skipsOnlyATest(added plannedAction) bool {
	test := added.next
	return test != nil && test.Kind == ir.Cond && slices.Contains(test.Succs(), added.to)
}

// changesStep reports whether an action changes how a variable moves on from its own value. If that is a loop's
// index, the iterations may then come in another order.
func (p *plan) changesStep(act plannedAction) bool {
	v := effects.Def(act.old)
	if v == nil || !effects.Reads(act.old, v) || slices.ContainsFunc(act.stmts, act.old.Equal) {
		return false
	}
	switch act.Kind {
	case syntax.ReplaceIn:
		changesItsTest := func(other plannedAction) bool {
			return other.old.Kind == ir.Cond && other.old.Src.Mentions(v) && other.Kind != syntax.BeforeLoop
		}
		return pattern.Fill(act.NewExpr, p.env).Mentions(v) || slices.ContainsFunc(p.actions, changesItsTest)
	case syntax.Replace, syntax.Remove:
		isDeleted := len(act.stmts) == 0 || len(act.stmts) == 1 && act.stmts[0].Kind == ir.Skip
		isDeleted = isDeleted || len(act.stmts) == 1 && act.stmts[0].Src.Equal(act.old.Src) // its value goes elsewhere
		return !isDeleted || slices.ContainsFunc(p.actions, func(other plannedAction) bool {
			return slices.ContainsFunc(other.stmts, func(s ir.Stmt) bool { return effects.Def(s) == v && !s.Equal(act.old) })
		})
	}
	return false
}
