package restate

// This file reads a loop's test as the number of times that it passes. Each conjunct that varies must be a comparison
// whose two sides near each other by an invariant rate. It then passes while a gap is not negative:
//
//	i + d < n, with i from 0 by 2        gap = n - d - 1, rate = 2, and it passes floordiv(gap, 2) + 1 times
//
// That holds under conditions, which are either known or go into the guard:
//
//   - the rate is positive;
//   - the sides of != meet: they start in the right order, a whole number of trips apart;
//   - each wrapping value of the test is in range at the first test and at the last, and so at all between;
//   - what the old loop evaluates only once it runs, and may fault, is evaluated only if it does run.

import (
	"math/big"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
)

// A count is what a test means.
type count struct {
	*trip
	knowledge
	limits  []limit
	inRange []wrap // at every test

	entry      []*ir.Expr // if one of these is false, the first test fails
	conditions []*ir.Expr // the rest of the guard
}

// A limit lets a test pass on each trip t with t * rate <= gap.
type limit struct{ gap, rate bounds.Sum }

// lastTrip returns the last trip on which it does, which is negative if there is none.
func (l limit) lastTrip() *ir.Expr {
	return ir.Binary(ir.OpFloorDiv, bounds.ExprOf(l.gap), bounds.ExprOf(l.rate))
}

// conjuncts appends conditions that all hold just if e has the given value, in the order in which e tests them.
func conjuncts(list []*ir.Expr, e *ir.Expr, holds bool) []*ir.Expr {
	switch {
	case e.Op == ir.OpNot:
		return conjuncts(list, e.Args[0], !holds)
	case e.Op == ir.OpAnd && holds, e.Op == ir.OpOr && !holds:
		return conjuncts(conjuncts(list, e.Args[0], holds), e.Args[1], holds)
	case !holds:
		e = e.Negation()
	case e.Type.IsInteger():
		e = ir.Binary(ir.OpNe, e, &ir.Expr{Op: ir.OpConst, Type: e.Type.Unbounded()})
	}
	return append(list, e)
}

// newCount returns nil if the loop is not counted.
func (t *trip) newCount(way []*ir.Node) *count {
	test := t.valueAt(t.test.Src, t.test)
	if test == nil {
		return nil
	}
	c := &count{trip: t}
	t.learn(&c.knowledge, way)
	parts := conjuncts(nil, test, t.stay == 0)
	for at, part := range parts {
		isInvariant, isSafe := t.isInvariant(part), effects.SafeButForOverflow(part)
		switch {
		case t.testsLast && (isInvariant || at > 0 && !isSafe || !t.isSilent && !isSafe):
			return nil
		case isInvariant:
			c.enterOn(parts[:at+1])
		case at > 0 && !isSafe:
			c.enterOn(parts[:at])
		}
		if !isInvariant && !c.addLimit(part, parts) {
			return nil
		}
	}
	if len(c.limits) == 0 || c.isImpossible() {
		return nil
	}
	return c
}

func (c *count) isImpossible() bool {
	return slices.ContainsFunc(c.conditions, ir.BoolConst(false).Equal)
}

// enterOn makes the guard test some of the first conjuncts, as the loop's first test does.
func (c *count) enterOn(parts []*ir.Expr) {
	for _, part := range parts[min(len(c.entry), len(parts)):] {
		c.entry = append(c.entry, c.atStart(part))
	}
}

func (c *count) atStart(e *ir.Expr) *ir.Expr {
	starts := map[*ir.Var]*ir.Expr{}
	for _, x := range c.inductions {
		starts[x.Var] = x.start
	}
	return bounds.Substitute(e, starts)
}

// addLimit reads one of all the conjuncts, and reports whether it is a limit.
func (c *count) addLimit(test *ir.Expr, all []*ir.Expr) bool {
	if !test.Op.IsComparison() || test.Op == ir.OpEq {
		return false
	}
	r := reading{trip: c.trip}
	lead, acrossPointers := r.difference(test.Args[0], test.Args[1])
	if lead == nil {
		return false
	}
	p, ok := c.progression(lead)
	if !ok || isZero(p.rate) {
		return false
	}
	l := limit{p.first.Times(-1), p.rate}
	if test.Op == ir.OpGt || test.Op == ir.OpGe || test.Op == ir.OpNe && c.proves(p.rate.Times(-1)) {
		l = limit{p.first, p.rate.Times(-1)}
	}
	// If the sides of != do not meet, an int goes on until it overflows or for ever, and a pointer leaves its object.
	mustMeet := len(all) == 1 && c.isSilent && len(r.wraps) == 0 && l.rate.IsConst() && c.leavesItsObject()
	loadsRate := !effects.SafeButForOverflow(bounds.ExprOf(l.rate))
	switch {
	case loadsRate && !c.isSilent, acrossPointers && test.Op == ir.OpNe && !mustMeet:
		return false
	case acrossPointers && test.Op != ir.OpNe && !test.Args[0].Type.Elem.IsScalar(): // they may be part of an element apart
		return false
	case !c.testsLast && (loadsRate || acrossPointers && test.Op == ir.OpNe): // two nils have no distance
		c.enterOn(all)
	}
	if !c.keepSmall(l, r.wraps) {
		return false
	}
	c.require(l.rate.PlusConst(-1))
	switch test.Op {
	case ir.OpNe:
		if mustMeet {
			c.add(l.gap)
		} else {
			c.requireMeeting(l)
		}
		l.gap = l.gap.Minus(l.rate)
	case ir.OpLt, ir.OpGt:
		l.gap = l.gap.PlusConst(-1)
	}
	c.limits = append(c.limits, l)
	return l.gap.Valid() && !slices.ContainsFunc(r.wraps, func(w wrap) bool { return !c.requireInRange(w, l, test.Op == ir.OpNe) })
}

// leavesItsObject reports whether each tested pointer moves by `&p[k]`, which unlike `p + k` faults outside its object.
func (c *count) leavesItsObject() bool {
	return !slices.ContainsFunc(c.inductions, func(x *induction) bool { return x.isTested && c.movesByAdding(x) })
}

func (t *trip) movesByAdding(x *induction) bool {
	return x.Type.Kind == ir.Pointer && t.values[t.defs[x.Var][0]].Op == ir.OpAdd
}

// difference returns x - y, or nil. It also reports whether that subtracts pointers which may lead to different objects.
func (r *reading) difference(x, y *ir.Expr) (_ *ir.Expr, acrossPointers bool) {
	if x.Type.IsInteger() {
		if x, y = r.integer(x), r.integer(y); x == nil || y == nil {
			return nil, false
		}
		return minus(x, y), false
	}
	if x.Type.Kind != ir.Pointer || !x.Type.Same(y.Type) || x.Op == ir.OpConst || y.Op == ir.OpConst {
		return nil, false
	}
	xBase, xOffset := r.pointer(x)
	yBase, yOffset := r.pointer(y)
	switch {
	case xBase == nil || yBase == nil:
		return nil, false
	case xBase.Equal(yBase):
		return minus(xOffset, yOffset), false
	}
	apart := &ir.Expr{Op: ir.OpSub, Type: ir.Int64Type, Args: []*ir.Expr{element(yBase, ir.IntConst(0)), element(xBase, ir.IntConst(0))}}
	return minus(minus(xOffset, yOffset), apart), true
}

// element returns the pointer to an element of an array, or of what a pointer leads to.
func element(base, offset *ir.Expr) *ir.Expr {
	if base.Type.Kind == ir.Pointer && offset.Equal(ir.IntConst(0)) {
		return base
	}
	return ir.Address(ir.Index(base, offset))
}

// require adds the condition that s is not negative, unless that is known.
func (c *count) require(s bounds.Sum) {
	switch {
	case c.proves(s):
		return
	case c.proves(s.Times(-1).PlusConst(-1)) || !s.Valid():
		c.conditions = append(c.conditions, ir.BoolConst(false))
		return
	}
	var low bounds.Sum
	for _, term := range s.Terms {
		if term.Coef < 0 {
			low = low.Plus(-term.Coef, bounds.SumOf(term.Atom.Expr))
		}
	}
	high := s.Plus(1, low)
	test := ir.Binary(ir.OpLe, bounds.ExprOf(low), bounds.ExprOf(high))
	if isZero(low) {
		test = ir.Binary(ir.OpGe, bounds.ExprOf(high.PlusConst(-high.Const)), ir.IntConst(-high.Const))
	}
	c.conditions = append(c.conditions, c.inOwnType(effects.Unbounded(test)))
	c.add(s)
}

// inOwnType compares a wrapping value with a literal in its own type, where an int may be too large to compute.
func (c *count) inOwnType(test *ir.Expr) *ir.Expr {
	value, bound := test.Args[0], test.Args[1]
	if c.Limits.Widens || value.Op != ir.OpConvert || !value.Args[0].Type.Wraps() || bound.Op != ir.OpConst {
		return test
	}
	if value = value.Args[0]; !rangeOf(bound).within(rangeOfType(value.Type)) {
		return test
	}
	return ir.Binary(test.Op, value, wrapped(value.Type, bound))
}

func (c *count) requireMeeting(l limit) {
	c.require(l.gap)
	if l.rate.IsConst() && l.rate.Const > 0 && l.gap.Divisor(l.rate.Const) == l.rate.Const {
		if l.gap.Const%l.rate.Const != 0 {
			c.conditions = append(c.conditions, ir.BoolConst(false))
		}
		return
	}
	rest := ir.Binary(ir.OpRem, bounds.ExprOf(l.gap), bounds.ExprOf(l.rate))
	c.conditions = append(c.conditions, effects.Unbounded(ir.Binary(ir.OpEq, rest, ir.IntConst(0))))
}

// requireInRange requires a value not to wrap until a limit fails, and reports whether it can. With meets, the gap is a
// multiple of the rate.
func (c *count) requireInRange(w wrap, l limit, meets bool) bool {
	p, ok := c.progression(w.value)
	if !ok {
		return false
	}
	// If the first test fails, last lies behind first, and only first matters.
	last := p.first.Plus(1, bounds.SumOf(times(bounds.ExprOf(p.rate), plus(l.lastTrip(), ir.IntConst(1)))))
	if meets || !l.gap.IsConst() {
		for _, sign := range []int64{1, -1} {
			if p.rate.Equal(l.rate.Times(sign)) {
				last = p.first.Plus(sign, l.gap).Plus(sign, l.rate)
			}
		}
	}
	values := rangeOfType(w.in)
	c.requireAtLeast(p.first, values.low)
	c.requireAtLeast(p.first.Times(-1), new(big.Int).Neg(values.high))
	if !c.proves(p.rate) {
		c.requireAtLeast(last, values.low)
	}
	if !c.proves(p.rate.Times(-1)) {
		c.requireAtLeast(last.Times(-1), new(big.Int).Neg(values.high))
	}
	c.inRange = append(c.inRange, w)
	return true
}

// hugeLimit stands in a guard for the ends of a 64-bit type, so that the guard's own arithmetic fits 64 bits.
const hugeLimit = 1 << 59

func (c *count) requireAtLeast(s bounds.Sum, least *big.Int) {
	switch {
	case c.isAtLeast(s, least):
	case least.Cmp(big.NewInt(-hugeLimit)) < 0:
		c.require(s.PlusConst(hugeLimit))
	default:
		c.require(s.PlusConst(-least.Int64()))
	}
}

// smallLimit bounds what a loop over 64-bit integers counts with, where no writer guards new arithmetic. Bril computes
// an int in 64 bits, which hold the product of two such values.
const smallLimit = 1 << 30

var smallValues = interval{big.NewInt(-smallLimit), big.NewInt(smallLimit)}

// keepSmall requires that bound of the parts of a limit, and reports whether its constants obey it.
func (c *count) keepSmall(l limit, wraps []wrap) bool {
	if c.Limits.Widens || !slices.ContainsFunc(wraps, func(w wrap) bool { return w.in.Width() == 64 }) {
		return true
	}
	sums := []bounds.Sum{l.gap, l.rate}
	for _, w := range wraps {
		p, _ := c.progression(w.value)
		sums = append(sums, p.first)
	}
	for _, s := range sums {
		if !s.Valid() || max(s.Const, -s.Const) > smallLimit || !isModest(s.PlusConst(-s.Const)) {
			return false
		}
		for _, term := range s.Terms {
			if atom := term.Atom.Expr; !c.rangeOf(atom).within(smallValues) {
				c.requireAtLeast(bounds.SumOf(atom), smallValues.low)
				c.requireAtLeast(bounds.SumOf(atom).Times(-1), smallValues.low)
				c.small = append(c.small, atom)
			}
		}
	}
	return true
}

// reach returns the greatest distance from its start at which an index with a positive step still passes the test.
// It is negative if the first test fails.
func (c *count) reach(step int64) (least *ir.Expr) {
	for _, l := range c.limits {
		reach := times(ir.IntConst(step), l.lastTrip())
		if l.rate.IsConst() && l.rate.Const == step {
			reach = bounds.ExprOf(l.gap)
		}
		if least != nil {
			reach = ir.Binary(ir.OpMin, least, reach)
		}
		least = reach
	}
	return least
}

// passes returns how often the test passes.
func (c *count) passes() *ir.Expr {
	return c.simplify(ir.Binary(ir.OpMax, ir.IntConst(0), plus(c.reach(1), ir.IntConst(1))))
}

// guard returns the conjunction of what must be tested, or nil.
func (c *count) guard() (all *ir.Expr) {
	for _, condition := range slices.Concat(c.entry, c.conditions) {
		all = and(all, condition)
	}
	return all
}

func and(first, second *ir.Expr) *ir.Expr {
	if first == nil {
		return second
	}
	return ir.Binary(ir.OpAnd, first, second)
}
