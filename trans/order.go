package trans

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// This file asks whether the replacement of a nested action runs its blocks in the order that the pattern does, as
// unrolling does and reversal does not. It runs both sides as they are written, with the constants of the match and
// sample bounds, and compares the traces. A trace lists each run of a block with the values that the pattern's loop
// indices have in it, and each read of shared memory that the condition does not cover (see assumes.go).
//
// The sample loops are empty, short, and longer than twice any constant in the rule, so that groups of iterations and
// their remainders all occur. This is a test, not a proof. So what cannot be run in this way counts as another
// order, and so does a replacement with a block that no sample reaches.

// maxTraceSteps bounds the work on one trace.
const maxTraceSteps = 1 << 17

// An orderKey holds all that the answer depends on.
type orderKey struct {
	*ruleCase
	constants string
	unasked   slotSet
}

// keepsOrder reports whether the two sides of a nested action have the same traces.
func (pl *planner) keepsOrder(p *plan) bool {
	var unasked slotSet
	for slot, value := range p.env {
		if pl.touchesShared(value) && !p.memory.unwritten.has(slot) {
			unasked |= 1 << slot
		}
	}
	return pl.keepsOrderOf(p, unasked)
}

// keepsOrderOf is keepsOrder for traces that list the blocks and the evaluations of some metavariables.
func (pl *planner) keepsOrderOf(p *plan, unasked slotSet) bool {
	key, constants := orderKey{ruleCase: p.ruleCase, unasked: unasked}, make([]any, p.Slots)
	for slot, value := range p.env {
		if p.Metas[slot].Meta == ir.MetaConst {
			constants[slot] = value
		}
	}
	key.constants = fmt.Sprint(constants)
	keeps, known := pl.sameOrder[key]
	if !known {
		keeps = remember(&pl.sameOrder, key, sameTraces(p.first, constants, key.unasked))
	}
	return keeps
}

func sameTraces(a *syntax.Action, constants []any, unasked slotSet) bool {
	long := 2*largestConstant(a, constants) + 3
	tried := map[*syntax.Stmt]bool{}
	for _, trips := range []int64{0, 1, 2, 3, long, long + 1} {
		old := tracer{
			env: slices.Clone(constants), unasked: unasked, trips: trips, indices: map[*ir.Var][]*ir.Var{}, tried: tried,
		}
		old.chooseSamples(a.Old, nil)
		now := old
		now.env = slices.Clone(old.env)
		if !old.run(a.Old) || !now.run(a.New) || !slices.Equal(old.trace, now.trace) || trips == long && old.blocks == 0 {
			return false
		}
	}
	triedAll := true
	eachStmt(a.New, func(s *syntax.Stmt) { triedAll = triedAll && (s.Form != syntax.Named || tried[s]) })
	return triedAll
}

// eachStmt visits some statements and those within them.
func eachStmt(list []*syntax.Stmt, visit func(*syntax.Stmt)) {
	for _, s := range list {
		visit(s)
		eachStmt(s.Body, visit)
		eachStmt(s.Else, visit)
	}
}

// largestConstant returns the greatest magnitude in a replacement, the steps of the pattern's loops aside.
func largestConstant(a *syntax.Action, constants []any) (largest int64) {
	env := slices.Clone(constants)
	eachStmt(a.Old, func(s *syntax.Stmt) {
		if s.Step != nil && s.Step.Op == ir.OpVar && s.Step.Var.ID >= 0 {
			env[s.Step.Var.ID] = nil
		}
	})
	eachStmt(a.New, func(s *syntax.Stmt) {
		for _, p := range []*ir.Expr{s.From, s.AlsoFrom, s.To, s.AlsoTo, s.Step, s.Stmt.Src} {
			pattern.Fill(p, env).Walk(func(e *ir.Expr) {
				if e.Op == ir.OpConst && e.Type.IsInteger() {
					largest = min(max(largest, e.Int(), -e.Int()), maxTraceSteps)
				}
			})
		}
	})
	return largest
}

// A tracer runs one side of an action. Its methods return false if they cannot.
type tracer struct {
	env     []any // a literal for each metavariable that has a value now
	unasked slotSet
	trips   int64
	indices map[*ir.Var][]*ir.Var // by block: the indices of the pattern's loops around it
	tests   slotSet               // the conditions of the pattern's `while` loops

	tried  map[*syntax.Stmt]bool // the blocks that have run in a sample long enough to have an order
	trace  []int64
	read   slotSet // the unasked metavariables that were evaluated since the last block
	blocks int64   // how many have run
	steps  int
}

// sampleStart is where a sample loop starts. It is not 0 or 1, with which a wrong formula may be right by chance.
const sampleStart = 7

// chooseSamples gives values to the bounds and conditions of a pattern.
func (t *tracer) chooseSamples(list []*syntax.Stmt, around []*ir.Var) {
	give := func(p *ir.Expr, value *ir.Expr) {
		for slot := range t.env {
			if t.env[slot] == nil && slotsIn(p).has(slot) {
				t.env[slot] = value
			}
		}
	}
	for _, s := range list {
		within := around
		switch s.Form {
		case syntax.Named:
			t.indices[s.Var] = around
		case syntax.While:
			t.tests |= slotsIn(s.Stmt.Src)
		case syntax.For:
			step, _ := t.step(s)
			give(s.From, ir.IntConst(sampleStart))
			give(s.To, ir.IntConst(sampleStart+step*(t.trips-1)))
			within = append(slices.Clip(around), s.Var)
		}
		t.chooseSamples(slices.Concat(s.Body, s.Else), within)
	}
}

func (t *tracer) value(p *ir.Expr) (int64, bool) {
	t.read |= slotsIn(p) & t.unasked
	t.steps++
	value := constant(pattern.Typed(p, t.env))
	if value == nil || t.steps > maxTraceSteps {
		return 0, false
	}
	return value.Int(), true
}

// test evaluates a condition. One that is a metavariable holds, if it is a loop's, until enough blocks have run;
// any other holds in every second sample.
func (t *tracer) test(p *ir.Expr) (holds, ok bool) {
	if p.Op != ir.OpVar || p.Var.ID < 0 {
		value, ok := t.value(p)
		return value != 0, ok
	}
	t.read |= slotsIn(p) & t.unasked
	t.steps++
	if t.tests.has(int(p.Var.ID)) {
		return t.blocks < t.trips, t.steps <= maxTraceSteps
	}
	return t.trips%2 == 1, t.steps <= maxTraceSteps
}

func (t *tracer) step(s *syntax.Stmt) (step int64, ok bool) {
	step, ok = 1, true
	if s.Step != nil {
		step, ok = t.value(s.Step)
	}
	if s.Down {
		step = -step
	}
	return step, ok && step != 0
}

// bound evaluates `p and also`: the greater of the two if sign is positive, and else the smaller.
func (t *tracer) bound(p, also *ir.Expr, sign int64) (int64, bool) {
	value, ok := t.value(p)
	if !ok || also == nil {
		return value, ok
	}
	other, ok := t.value(also)
	if sign > 0 {
		return max(value, other), ok
	}
	return min(value, other), ok
}

func (t *tracer) run(list []*syntax.Stmt) bool {
	return !slices.ContainsFunc(list, func(s *syntax.Stmt) bool { return !t.statement(s) })
}

func (t *tracer) statement(s *syntax.Stmt) bool {
	switch s.Form {
	case syntax.Named:
		return t.block(s)
	case syntax.For, syntax.Copies:
		return s.Of == nil && s.Var.ID >= 0 && t.countedLoop(s)
	case syntax.If:
		holds, ok := t.test(s.Stmt.Src)
		if holds {
			return ok && t.run(s.Body)
		}
		return ok && t.run(s.Else)
	case syntax.While:
		for {
			holds, ok := t.test(s.Stmt.Src)
			if !ok || !holds {
				return ok
			}
			if !t.run(s.Body) {
				return false
			}
		}
	}
	target := s.Stmt.Dst
	if s.Stmt.Kind != ir.Assign || target.Op != ir.OpVar || target.Var.Meta != ir.MetaVar || t.unasked&slotsIn(target) != 0 {
		return s.Stmt.Kind == ir.Skip || s.Like != nil
	}
	value, ok := t.value(s.Stmt.Src)
	t.env[target.Var.ID] = ir.IntConst(value)
	return ok
}

func (t *tracer) countedLoop(s *syntax.Stmt) bool {
	step, hasStep := t.step(s)
	index, ok := t.bound(s.From, s.AlsoFrom, step)
	for ; ok && hasStep; index += step {
		t.env[s.Var.ID] = ir.IntConst(index)
		last, known := t.bound(s.To, s.AlsoTo, -step)
		if known && (step > 0 && index > last || step < 0 && index < last) {
			return true
		}
		ok = known && t.run(s.Body)
	}
	return false
}

// block adds one run of a block, or of a statement, to the trace.
func (t *tracer) block(s *syntax.Stmt) bool {
	indices := t.indices[s.Var]
	values := make([]*ir.Expr, len(indices))
	for i, index := range indices {
		values[i] = index.Ref
	}
	for _, sub := range s.Substitutions {
		if at := slices.Index(indices, sub.Var); at >= 0 {
			values[at] = sub.With
		} else if sub.Var.Meta != ir.MetaNode && !t.isUnshared(sub) {
			return false
		}
	}
	for _, p := range values {
		value, ok := t.value(p)
		if !ok {
			return false
		}
		t.trace = append(t.trace, value)
	}
	t.trace = append(t.trace, int64(s.Var.ID), int64(t.read))
	t.tried[s] = t.tried[s] || t.trips > 1
	t.read = 0
	t.blocks++
	return true
}

// isUnshared reports whether a substitution moves data between two places that no other base reaches.
func (t *tracer) isUnshared(sub syntax.Substitution) bool {
	storage := sub.With
	if storage.Op == ir.OpIndex {
		storage = storage.Args[0]
	}
	return storage.Op == ir.OpVar && (storage != sub.With || sub.Var.Meta == ir.MetaExpr) &&
		t.unasked&slotsIn(sub.Var.Ref, storage) == 0
}
