package restate

// This file plans a restatement, and changes nothing. The new index follows a tested variable that the body reads, if
// there is one, and else counts the trips from 0. Each induction variable that the test or the body reads loses its
// assignments, so it keeps its first value throughout the loop, and the new statements may read that from it.

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// A plan is the new form of one loop.
type plan struct {
	*count
	bounds.Range
	way      []*ir.Node
	replaced []*induction
	follows  *induction             // the variable whose values the index takes, or nil
	copies   map[*ir.Var]*induction // the temporaries that hold the old value of `x++`
	dropped  map[*ir.Node]bool      // of the loop and of the way into it
	body     map[*ir.Node]ir.Stmt   // the statements that change
	after    []lastValue
	fresh    []*ir.Var

	host *loopnest.Loop // the loop that the guard stands before
	line []*ir.Node     // the assignments between the two
}

// A lastValue is an assignment after the loop.
type lastValue struct {
	ir.Stmt
	origin *ir.Node
	when   *ir.Expr // nil for always
}

// plan returns nil if a loop is not wanted, is not counted, or is already in the right form.
func (f *function) plan(loop *loopnest.Loop) *plan {
	t := f.newTrip(loop)
	if t == nil || len(t.inductions) == 0 || !f.Wanted(t.test) {
		return nil
	}
	p := t.newPlan()
	if p == nil {
		return nil
	}
	p.placeGuard()
	p.chooseIndex()
	if p.isPlain() || !p.rewriteBody() || !p.findLastValues() {
		return nil
	}
	return p
}

// newPlan finds the count, and the variables to replace.
func (t *trip) newPlan() *plan {
	way := t.wayIn()
	for _, x := range t.inductions {
		t.findStart(x, way)
	}
	c := t.newCount(way)
	if c == nil {
		return nil
	}
	p := &plan{count: c, way: way, copies: map[*ir.Var]*induction{}, dropped: map[*ir.Node]bool{}}
	for _, x := range t.inductions {
		// A variable that only counts is left as it is, like any other sum.
		isSafe := effects.SafeButForOverflow(bounds.ExprOf(x.stride)) && (!x.MayBeUnset || x.start != x.Ref)
		if x.isTested || isSafe && p.firstReader(x.Var) != nil {
			p.replace(x)
			p.keepExact(x)
		}
	}
	return p
}

// keepExact requires a second index not to wrap, so that it is linear in the first. A narrow one is often meant to wrap.
func (p *plan) keepExact(x *induction) {
	if x.isTested || x.Type.Width() < 32 || !x.stride.IsConst() {
		return
	}
	before := *p.count
	w := wrap{plus(p.asInt(x.start), x.moved.Ref), x.Type}
	x.isExact = p.keepSmall(p.limits[0], []wrap{w}) && p.requireInRange(w, p.limits[0], false) && !p.isImpossible()
	if !x.isExact {
		*p.count = before
	}
}

func (p *plan) replace(x *induction) {
	p.replaced = append(p.replaced, x)
	for _, n := range p.defs[x.Var] {
		p.dropped[n] = true
		copied := p.forest.Idom(n)
		v := effects.Def(copied.Stmt)
		if p.tracked[v] && copied.Src == x.Ref && len(p.defs[v]) == 1 && p.loop.Contains(copied) && v.Type.Identical(x.Type) &&
			!p.aliases.Exposed(v) && !p.isLive(v, p.loop.Head) && !p.isLive(v, p.exit()) {
			p.copies[v], p.dropped[copied] = x, true
		}
	}
}

// firstReader returns the first node that reads v and is neither the test, nor dropped, nor an assignment to v; or nil.
func (p *plan) firstReader(v *ir.Var) *ir.Node {
	for _, n := range p.loop.Nodes {
		if n != p.test && !p.dropped[n] && effects.Def(n.Stmt) != v && effects.Reads(n.Stmt, v) {
			return n
		}
	}
	return nil
}

// firstUse returns the node at which the body first takes the value of x, or nil.
func (p *plan) firstUse(x *induction) *ir.Node {
	for _, n := range p.spine {
		if v := effects.Def(n.Stmt); p.copies[v] == x && p.firstReader(v) != nil {
			return n
		}
	}
	var reader *ir.Node
	for _, n := range slices.Backward(p.loop.Nodes) {
		isForTest := !p.testsLast && p.forest.Dominates(n, p.test)
		if !isForTest && n != p.test && !p.dropped[n] && effects.Reads(n.Stmt, x.Var) {
			reader = n
		}
	}
	return reader
}

// mayFollow reports whether the index can take the values of x, with each other variable linear in it.
func (p *plan) mayFollow(x *induction) bool {
	step := x.stride.Const
	return x.isTested && x.Type.IsInteger() && x.stride.IsConst() &&
		!slices.ContainsFunc(p.replaced, func(y *induction) bool { return y.stride.Const%step != 0 || y.stride.Divisor(step) != max(step, -step) })
}

// mayKeep reports whether x can itself be the index. A writer that widens it would also change the old loop
// beside a guard.
func (p *plan) mayKeep(x *induction) bool {
	return x.init != nil && x.Type.Kind == ir.Int && (p.Limits.Widens || !x.Type.IsBounded()) &&
		!p.aliases.Exposed(x.Var) && !p.isLive(x.Var, p.exit()) && (!p.Limits.Widens || p.host == nil)
}

func (p *plan) chooseIndex() {
	p.Range = bounds.Range{Index: symbol("k"), First: ir.IntConst(0), Step: 1}
	p.Index.Shown = "trip"
	for _, x := range p.replaced {
		use := p.firstUse(x)
		if !p.mayFollow(x) || use == nil && x.start == x.Ref || p.follows != nil && use == nil {
			continue
		}
		p.follows, p.Step, p.First = x, x.stride.Const, p.asInt(x.start)
		if use != nil {
			p.First = plus(p.First, bounds.ExprOf(p.offsetAt(x, use)))
			break
		}
	}
	if x := p.follows; x != nil && p.mayKeep(x) {
		p.Index = x.Var
	} else {
		if x != nil {
			p.Index.Name, p.Index.Shown = x.Name, x.ShownName()
		}
		p.fresh = append(p.fresh, p.Index)
	}
	p.findLast()
}

// findLast completes a range that has its first value and its step.
func (p *plan) findLast() {
	size := max(p.Step, -p.Step)
	reach := p.reach(size)
	if p.testsLast {
		reach = ir.Binary(ir.OpMax, ir.IntConst(0), plus(reach, ir.IntConst(size)))
	}
	p.Last = p.simplify(plus(p.First, times(ir.IntConst(p.Step/size), reach)))
	p.First = p.simplify(p.First)
}

// isPlain reports whether the loop is already what the plan would make of it.
func (p *plan) isPlain() bool {
	_, err := p.recogniser().Counted(p.loop.Head)
	return err == nil && len(p.fresh) == 0 && len(p.replaced) == 1 && len(p.defs[p.Index]) == 1 &&
		!slices.ContainsFunc(p.spine, func(n *ir.Node) bool { return p.lastValues[n] })
}

// travelled returns how far x has moved when the trip with the present index comes to a node.
func (p *plan) travelled(x *induction, at *ir.Node) *ir.Expr {
	size := max(p.Step, -p.Step)
	perUnit := bounds.ExprOf(x.stride.Divide(size).Times(p.Step / size))
	return plus(times(minus(p.Index.Ref, p.First), perUnit), bounds.ExprOf(p.offsetAt(x, at)))
}

// valueOf returns the value of x when it has moved so far.
func (p *plan) valueOf(x *induction, moved *ir.Expr) *ir.Expr {
	switch {
	case x.Type.Kind == ir.Int:
		return p.simplify(plus(x.start, moved))
	case p.movesByAdding(x):
		return &ir.Expr{Op: ir.OpAdd, Type: x.Type, Args: []*ir.Expr{x.start, p.simplify(moved)}}
	case x.Type.Kind == ir.Pointer:
		base, offset := p.startOfPointer(x)
		return element(base, p.simplify(plus(offset, moved)))
	case x.isTested || x.isExact:
		return wrapped(x.Type, p.simplify(plus(p.asInt(x.start), moved)))
	}
	return ir.Binary(ir.OpAdd, x.start, wrapped(x.Type, p.simplify(moved)))
}

func wrapped(t *ir.Type, value *ir.Expr) *ir.Expr {
	switch {
	case value.Op == ir.OpConst:
		return &ir.Expr{Op: ir.OpConst, Type: t, Bits: uint64(t.Wrap(value.Int()))}
	case value.Op == ir.OpConvert && value.Args[0].Type == t:
		return value.Args[0]
	}
	return ir.Convert(t, value)
}

// staysInRange reports whether a wrapping variable has not wrapped whenever the body comes to a node. It has not at
// the start of any trip, nor between the starts of two.
func (p *plan) staysInRange(x *induction, at *ir.Node) bool {
	offset, atStarts := p.offsetAt(x, at), x.isTested || x.isExact
	if !atStarts || !offset.IsConst() || !x.stride.IsConst() {
		return atStarts && isZero(offset)
	}
	value := plus(plus(p.asInt(x.start), x.moved.Ref), bounds.ExprOf(offset))
	return !p.testsLast && min(0, x.stride.Const) <= offset.Const && offset.Const <= max(0, x.stride.Const) ||
		slices.ContainsFunc(p.inRange, func(w wrap) bool { return w.in == x.Type && bounds.Same(w.value, value) })
}

// inTermsOfIndex returns a node's statement with the value of each replaced variable in its place.
func (p *plan) inTermsOfIndex(s ir.Stmt, at *ir.Node) ir.Stmt {
	sub := newSubstitution()
	effects.EachRead(s, func(e *ir.Expr) {
		x, where := p.induction(e.Var), at
		if copied := p.copies[e.Var]; copied != nil {
			x, where = copied, p.defs[e.Var][0]
		}
		if slices.Contains(p.replaced, x) {
			sub.add(e.Var, p.valueOf(x, p.travelled(x, where)), x.Type.Wraps() && p.staysInRange(x, where))
		}
	})
	return ir.Stmt{Kind: s.Kind, Dst: sub.in(s.Dst), Src: sub.in(s.Src)}
}

// rewriteBody fills in the body, and drops the assignments that served only the test and the steps.
func (p *plan) rewriteBody() bool {
	p.body = map[*ir.Node]ir.Stmt{}
	p.dropped[p.test] = true
	isReplaced := func(e *ir.Expr) bool {
		return p.copies[e.Var] != nil || slices.Contains(p.replaced, p.induction(e.Var))
	}
	readers, wasRead := map[*ir.Var]int{}, map[*ir.Var]bool{}
	for _, n := range p.loop.Nodes {
		n.Walk(func(e *ir.Expr) { wasRead[e.Var] = wasRead[e.Var] || e != n.Dst || n.Src.Mentions(e.Var) })
		if p.dropped[n] {
			continue
		}
		if effects.AnyExtent(n.Stmt, isReplaced) {
			return false
		}
		effects.EachRead(n.Stmt, func(e *ir.Expr) { readers[e.Var]++ })
		if s := p.inTermsOfIndex(n.Stmt, n); !s.Equal(n.Stmt) {
			checked, err := ir.CheckStmt(p.fn.Signature, s)
			if err != nil {
				return false
			}
			p.body[n] = checked
		}
	}
	for _, n := range slices.Backward(p.spine) {
		v := effects.Def(n.Stmt)
		if p.tracked[v] && !p.dropped[n] && wasRead[v] && readers[v] == 0 && !p.aliases.Exposed(v) && !p.isLive(v, p.exit()) &&
			!p.isInExtent(v) {
			p.dropped[n] = true
			effects.EachRead(n.Stmt, func(e *ir.Expr) { readers[e.Var]-- })
		}
	}
	return true
}

func (p *plan) isInExtent(v *ir.Var) bool {
	return slices.ContainsFunc(p.loop.Nodes, func(n *ir.Node) bool { return effects.AnyExtent(n.Stmt, v.Ref.Equal) })
}

// findLastValues plans what follows the loop. It reports whether the old loop's last trip, which ends at the test, has
// no other effect.
func (p *plan) findLastValues() bool {
	passes := p.passes()
	// The number of passes is computed from some variables' first values, so those variables are assigned last.
	var counters, others []*induction
	for _, x := range p.replaced {
		if passes.Mentions(x.Var) && p.isLive(x.Var, p.exit()) {
			counters = append(counters, x)
		} else {
			others = append(others, x)
		}
	}
	if len(counters) > 1 { // each assignment would change the number that the other needs
		saved := symbol("trips")
		p.fresh = append(p.fresh, saved)
		p.after = append(p.after, lastValue{Stmt: assignment(saved, passes), origin: p.test})
		passes = saved.Ref
	}
	if !p.testsLast && !p.repeatLastTest(passes) {
		return false
	}
	p.sinkLastValues(passes)
	for _, x := range slices.Concat(others, counters) {
		p.finish(x, passes)
	}
	return true
}

func assignment(v *ir.Var, value *ir.Expr) ir.Stmt {
	return ir.Stmt{Kind: ir.Assign, Dst: v.Ref, Src: value}
}

// repeatLastTest gives their last values to the variables that are assigned before the test.
func (p *plan) repeatLastTest(passes *ir.Expr) bool {
	for n := p.loop.Head; n != p.test; n = n.Succ[0] {
		v := effects.Def(n.Stmt)
		switch {
		case n.Kind == ir.Skip || slices.Contains(p.replaced, p.induction(v)):
		case n.Kind != ir.Assign || v == nil || p.aliases.Exposed(v):
			return false
		case p.isLive(v, p.exit()):
			value := p.onTrip(p.values[n], passes)
			if value == nil {
				return false
			}
			p.after = append(p.after, lastValue{Stmt: assignment(v, value), origin: n})
		}
	}
	return true
}

// sinkLastValues moves out of the loop what was put after an inner loop, if only the last trip's value is read.
func (p *plan) sinkLastValues(passes *ir.Expr) {
	last, when := passes, (*ir.Expr)(nil)
	if !p.testsLast {
		last, when = minus(passes, ir.IntConst(1)), p.hasRun(passes)
	}
	for _, n := range p.spine {
		v := effects.Def(n.Stmt)
		if !p.lastValues[n] || p.dropped[n] || !p.tracked[v] || len(p.defs[v]) > 1 || p.firstReader(v) != nil ||
			p.test.Src.Mentions(v) || p.isInExtent(v) {
			continue
		}
		if value := p.onTrip(p.values[n], last); value != nil {
			p.dropped[n] = true
			p.after = append(p.after, lastValue{assignment(v, value), n, when})
		}
	}
}

// hasRun returns the condition that the test has passed at least once, or nil if it surely has.
func (p *plan) hasRun(passes *ir.Expr) *ir.Expr {
	if passes.Op == ir.OpMax && passes.Args[0].Equal(ir.IntConst(0)) {
		passes = passes.Args[1]
	}
	if p.proves(bounds.SumOf(passes).PlusConst(-1)) {
		return nil
	}
	return ir.Binary(ir.OpGt, passes, ir.IntConst(0))
}

// onTrip returns what a value, which may be nil, is on a trip; or nil if it depends on more than the replaced variables.
func (p *plan) onTrip(value, trip *ir.Expr) *ir.Expr {
	if value == nil {
		return nil
	}
	sub, zeroes := newSubstitution(), map[*ir.Var]*ir.Expr{}
	for _, x := range p.replaced {
		sub.add(x.Var, p.valueOf(x, times(trip, bounds.ExprOf(x.stride))), false)
		if x.Type.IsInteger() {
			zeroes[x.Var] = &ir.Expr{Op: ir.OpConst, Type: x.Type.Unbounded()}
		}
	}
	if !p.isInvariant(bounds.Substitute(value, zeroes)) {
		return nil
	}
	return sub.in(value)
}

// finish gives x its last value, if that is read, and drops its first if nothing needs that.
func (p *plan) finish(x *induction, passes *ir.Expr) {
	needsInit := false
	if p.isLive(x.Var, p.exit()) {
		offset := p.offsetAt(x, p.test)
		last := lastValue{origin: p.defs[x.Var][0]}
		if x.Type.Kind == ir.Pointer && isZero(offset) { // a nil that never moved has no element 0
			last.when = p.hasRun(passes)
			needsInit = last.when != nil
		}
		if needsInit && passes.Op == ir.OpMax {
			passes = last.when.Args[0]
		}
		last.Stmt = assignment(x.Var, p.valueOf(x, plus(times(passes, bounds.ExprOf(x.stride)), bounds.ExprOf(offset))))
		p.after = append(p.after, last)
	}
	if x.init != nil && !needsInit {
		p.dropped[x.init] = true
	}
}

// placeGuard puts the guard before the first values, and before each loop around that holds no more than this one.
func (p *plan) placeGuard() {
	guard := p.guard()
	if guard == nil {
		return
	}
	p.host, p.line = p.loop, p.starts(p.way)
	if !p.keeps(p.line, guard) {
		p.line = nil
		for _, x := range p.inductions {
			x.init = nil
		}
		return
	}
	for outer := p.loop.Parent; outer != nil && p.entry == nil && effects.SafeButForOverflow(guard); outer = outer.Parent {
		t := p.newTrip(outer)
		if t == nil || !t.onlyCounts() {
			return
		}
		line := t.starts(t.wayIn())
		if !p.keeps(line, guard) || !p.keeps(outer.Nodes, guard) {
			return
		}
		p.host, p.line = outer, line
	}
}

// starts returns the end of a way into the loop, from the first assignment to an induction variable on.
func (t *trip) starts(way []*ir.Node) []*ir.Node {
	line := lastAssignments(way)
	for len(line) > 0 && t.induction(effects.Def(line[0].Stmt)) == nil {
		line = line[1:]
	}
	return line
}

// onlyCounts reports whether the loop holds one other, and besides has only its test and assignments to integers.
func (t *trip) onlyCounts() bool {
	return len(t.loop.Children) == 1 && !slices.ContainsFunc(t.loop.Nodes, func(n *ir.Node) bool {
		v := effects.Def(n.Stmt)
		return t.forest.Innermost(n) == t.loop && n != t.test && (n.Kind != ir.Assign || v == nil || v.Type.IsFloat())
	})
}
