package trans

import (
	"cmp"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// This file finds what a rewrite assumes about memory (Match.Assumes). In a graph, variables with different names
// are apart. In the text that it was read from they may overlap; such a variable is called shared here. A rewrite
// that is right on the graph assumes that variables are apart if
//
//  1. its condition uses a predicate that declares so, such as `dep`;
//  2. its condition tells shared variables apart by name, as `a != b` and `not def(x)` do;
//  3. it adds, drops or moves an access to a shared variable, and its condition asks nothing about that access
//     which allows for overlap; or
//  4. it runs a loop's iterations in another order (order.go).
//
// Only the rule's text and the match are looked at, never the rule's name or its file. In doubt the answer is that
// it assumes, which costs only a test at run time.

// An overlapPolicy says how a predicate treats variables that overlap.
type overlapPolicy uint8

const (
	ignoresMemory  overlapPolicy = iota
	rulesOutWrites               // where it holds, nothing has written its arguments, under any name
	seesWrites                   // it holds where its arguments may be written, under any name
	seesReads                    // likewise for reads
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
	temporal    bool           // it follows paths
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
	if f.Op != ctl.Atom || f.Macro != nil {
		return
	}
	switch p, _ := f.Predicate.(*predicate); {
	case f.Dep != nil:
		u.assumes |= depAssumes
	case f.Stmt != nil:
		target := f.Stmt.Stmt.Dst
		u.arrayByName = u.arrayByName || target != nil && target.Op == ir.OpIndex && (negated || optional)
		if negated {
			u.byName |= slotsIn(target)
		}
	case f.Name == "!=" && !negated, f.Name == "==" && negated:
		if slotsIn(f.Terms[0]) != 0 && slotsIn(f.Terms[1]) != 0 { // neither side is a constant
			u.byName |= slotsIn(f.Terms...)
		}
	case p != nil:
		u.addPredicate(p, slotsIn(f.Terms...), negated)
	}
}

func (u *memoryUse) addPredicate(p *predicate, args slotSet, negated bool) {
	u.assumes |= p.assumes
	switch {
	case p.overlap == rulesOutWrites && !negated, p.overlap == seesWrites && negated:
		u.unwritten |= args
	case p.overlap == seesReads && negated:
		u.unread |= args
	case p.overlap == comparesNames && negated:
		u.byName |= args
	}
}

// touchesShared reports whether the value of a metavariable names a shared variable.
func touchesShared(value any) bool {
	isShared := func(e *ir.Expr) bool { return e.Op == ir.OpVar && len(e.Var.Overlaps) > 0 }
	switch value := value.(type) {
	case *ir.Expr:
		return value.Any(isShared)
	case ir.Stmt:
		return value.Any(isShared)
	}
	return false
}

// assumptions returns what a plan that is not yet carried out assumes.
func (pl *planner) assumptions(p *plan) ir.Assumptions {
	assumes := p.memory.assumes
	switch {
	case !pl.hasShared:
	case startsWithLoop(p.first): // all that it changes lies in that loop
		if assumes == 0 && (p.tellsApartByName() || !pl.keepsOrder(p)) {
			assumes = ir.ArraysApart
		}
	case assumes != 0: // the condition asks about a loop, but the change need not lie in it
		return ir.AllAssumptions
	case p.tellsApartByName(), p.isNested && !pl.keepsOrder(p), slices.ContainsFunc(p.actions, p.movesAccessUnasked):
		return ir.AllAssumptions
	case slices.ContainsFunc(p.actions, p.changesStep):
		assumes = ir.ArraysApart
	}
	return assumes
}

// tellsApartByName counts a quantified metavariable as shared, since it may take any value.
func (p *plan) tellsApartByName() bool {
	if p.memory.arrayByName {
		return true
	}
	for slot, value := range p.env {
		if p.memory.byName.has(slot) && touchesShared(value) {
			return true
		}
	}
	return p.memory.byName>>len(p.env) != 0
}

// asked reports whether one of some metavariables stands for an expression that names v.
func (p *plan) asked(slots slotSet, v *ir.Var) bool {
	for slot, value := range p.env {
		if e, ok := value.(*ir.Expr); ok && slots.has(slot) && e.Mentions(v) {
			return true
		}
	}
	return false
}

// movesAccessUnasked reports whether an action changes the accesses to shared variables in a way that nothing in
// the condition covers.
func (p *plan) movesAccessUnasked(act plannedAction) bool {
	var old []ir.Stmt
	now := act.stmts
	switch act.Kind {
	case syntax.AddEdge:
		return !p.skipsOnlyATest(act)
	case syntax.Inline, syntax.Restart:
		return true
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
	return !slices.EqualFunc(p.unasked(act, old), p.unasked(act, now), func(a, b effects.Access) bool {
		return a.Mode == b.Mode && a.Var == b.Var && (act.Kind == syntax.ReplaceIn || a.Ref.Equal(b.Ref))
	}) && !p.isIdentity(act)
}

// unasked lists the accesses of some statements to shared variables, but for those that the condition covers.
func (p *plan) unasked(act plannedAction, stmts []ir.Stmt) (list []effects.Access) {
	alone := len(p.actions) == 1
	onlyDrops := alone && act.Kind == syntax.Replace && len(act.stmts) == 1 && act.stmts[0].Kind == ir.Skip
	for _, s := range stmts {
		// A statement that comes or goes because its target is dead may read anything.
		target := effects.Def(s)
		isDead := alone && act.Kind != syntax.ReplaceIn && target != nil && p.asked(p.memory.unread, target)
		if isDead || s.Kind == ir.Assign && s.Dst.Equal(s.Src) {
			continue
		}
		for a := range effects.Accesses(s) {
			if a.Var == nil || len(a.Var.Overlaps) == 0 {
				continue
			}
			// A write that is moved must pass neither writes nor reads. One that is only dropped repeats a value.
			covered := p.asked(p.memory.unwritten, a.Var)
			if a.Mode != effects.Read && !onlyDrops {
				covered = covered && p.asked(p.memory.unread, a.Var)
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
		return !isDeleted || slices.ContainsFunc(p.actions, func(other plannedAction) bool {
			return slices.ContainsFunc(other.stmts, func(s ir.Stmt) bool { return effects.Def(s) == v && !s.Equal(act.old) })
		})
	}
	return false
}
