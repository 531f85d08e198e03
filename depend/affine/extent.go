package affine

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
	"transcheck/loopnest"
)

// This file bounds a polynomial over all iterations of a loop, by a polynomial in what the loop does not change. It
// removes one varying symbol at a time, the innermost first: a·c + b is greatest where c is, if a is not negative.

// A Requirement is a condition on values that a loop does not change. It holds if one of its polynomials is at least 0.
type Requirement []Form

// A bounder finds bounds over one loop, and collects what they require.
type bounder struct {
	v    *Values
	loop *loopnest.Loop
	// exact says that where the sign of a factor is not known, a bound takes a min or a max. Otherwise it requires a sign.
	exact    bool
	required []Requirement
	// repeats has polynomials that are at least 0 if the loops that were looked at have two iterations.
	repeats []Form
}

func (b *bounder) varies(p Form) bool { return levelOf(p) >= b.loop.Depth }

// greatest returns a bound on p whenever n runs, or an invalid form.
func (b *bounder) greatest(p Form, n *ir.Node) Form {
	for range maxDepth {
		if !usable(p) || !b.varies(p) {
			return p
		}
		s := slices.MaxFunc(atoms(p), func(s, t *Symbol) int { return s.eliminationRank() - t.eliminationRank() })
		factor, rest := b.v.divide(p, s.Form())
		if slices.Contains(atoms(factor), s) {
			return invalid
		}
		p = rest.Plus(1, b.greatestTerm(factor, s, n))
	}
	return invalid
}

func (b *bounder) least(p Form, n *ir.Node) Form { return b.greatest(p.Times(-1), n).Times(-1) }

// eliminationRank puts inner symbols first, and a loop's counter after the symbols that are functions of it.
func (s *Symbol) eliminationRank() int {
	if s.Kind == Counter {
		return 2 * s.Level
	}
	return 2*s.Level + 1
}

// greatestTerm returns a bound on factor·s in which s does not occur.
func (b *bounder) greatestTerm(factor Form, s *Symbol, n *ir.Node) Form {
	switch {
	case b.v.isNonNegative(factor, n):
		return b.atEnd(factor, s, true, n)
	case b.v.isNonNegative(factor.Times(-1), n):
		return b.atEnd(factor, s, false, n)
	case b.varies(factor):
		return invalid
	case b.exact:
		return b.v.greater(TooComplex, b.greatest(b.atEnd(factor, s, true, n), n), b.greatest(b.atEnd(factor, s, false, n), n))
	case looksNegative(factor):
		b.required = append(b.required, Requirement{factor.Times(-1)})
		return b.atEnd(factor, s, false, n)
	}
	b.required = append(b.required, Requirement{factor})
	return b.atEnd(factor, s, true, n)
}

// atEnd returns factor times the upper or the lower bound of s.
func (b *bounder) atEnd(factor Form, s *Symbol, upper bool, n *ir.Node) Form {
	v := b.v
	switch {
	case s.Kind != Counter:
		return v.times(factor, b.endOf(s, upper, n))
	case !upper:
		return Form{}
	}
	step, room := b.limit(s.loop, n)
	if steps := v.multipleOf(factor, step); steps.Valid() && (step.IsConst() || steps.IsConst() && steps.Const > 0) {
		return v.times(steps, room)
	}
	if !step.IsConst() {
		return invalid
	}
	return v.times(factor, v.quotient(TooComplex, ir.OpFloorDiv, room, step.Const))
}

// endOf returns the upper or the lower bound of a symbol that is no counter.
func (b *bounder) endOf(s *Symbol, upper bool, n *ir.Node) Form {
	end := func(f Form) Form {
		if upper {
			return b.greatest(b.v.expand(f, b.loop), n)
		}
		return b.least(b.v.expand(f, b.loop), n)
	}
	switch {
	case s.Kind == Derived && s.op == ir.OpMax:
		return b.v.greater(s.Source, end(s.operands[0]), end(s.operands[1]))
	case s.Kind == Derived:
		return b.v.quotient(s.Source, s.op, end(s.operands[0]), s.operands[1].Const)
	case s.typ == nil || !s.typ.Wraps() || s.typ.Width() > 16:
		return invalid
	}
	least, size := b.v.span(s.typ)
	if upper {
		return least.Plus(1, size).PlusConst(-1)
	}
	return least
}

// limit returns polynomials for which step·c ≤ room whenever n runs, where c is the counter of l; or invalid forms.
func (b *bounder) limit(l *loopnest.Loop, n *ir.Node) (step, room Form) {
	v := b.v
	if l.Irreducible || !l.Contains(n) {
		return invalid, invalid
	}
	exits := v.Exits(l)
	for _, exit := range exits {
		if !v.runsInEveryIteration(exit, l) {
			continue
		}
		tests := Conjuncts(exit.Src, l.Contains(exit.Succ[0]))
		for _, test := range tests {
			step, room = b.limitBy(test, exit, len(exits) == 1 && len(tests) == 1)
			if !step.Valid() {
				continue
			}
			if n == exit || !v.forest.Dominates(exit, n) { // only the iteration before this one has passed the test
				room = v.greater(TooComplex, room.Plus(1, step), Form{})
			}
			b.repeats = append(b.repeats, room.Minus(step))
			return step, room
		}
	}
	return invalid, invalid
}

// limitBy is limit for one test that must pass at an exit for the loop to go on. isOnly says that no other can end it.
func (b *bounder) limitBy(test Test, exit *ir.Node, isOnly bool) (step, room Form) {
	v, l := b.v, b.v.loopOf(exit)
	slack, op := v.slack(test, exit)
	slope, room := v.divide(v.expand(slack, b.loop), v.counter(l).Form())
	if !room.Valid() || levelOf(room) >= l.Depth || levelOf(slope) >= l.Depth || slope.Equal(Form{}) {
		return invalid, invalid
	}
	step = slope.Times(-1)
	switch {
	case op == ir.OpNe && isOnly && step.IsConst() && (test.Expr.Args[0].Type.Kind == ir.Pointer || max(step.Const, -step.Const) == 1):
		// A run in which it starts past its end, or steps over that, goes on until it faults.
		if step.Const < 0 {
			step, room = slope, room.Times(-1)
		}
		return step, room.Minus(step)
	case op != ir.OpGe || looksNegative(step):
		return invalid, invalid
	}
	return step, room
}

// A Test is a bool with the value that it must have.
type Test struct {
	Expr  *ir.Expr
	Holds bool
}

// Conjuncts returns tests that all pass just if e has the value holds.
func Conjuncts(e *ir.Expr, holds bool) []Test {
	switch {
	case e.Op == ir.OpNot:
		return Conjuncts(e.Args[0], !holds)
	case e.Op == ir.OpAnd && holds, e.Op == ir.OpOr && !holds:
		return append(Conjuncts(e.Args[0], holds), Conjuncts(e.Args[1], holds)...)
	}
	return []Test{{e, holds}}
}

// slack returns a form and one of >=, == and !=, such that the test passes at n just if the form compares so with 0.
// The form is invalid unless the test compares integers or pointers.
func (v *Values) slack(test Test, n *ir.Node) (Form, ir.Op) {
	e, op := test.Expr, test.Expr.Op
	if !op.IsComparison() || !e.Args[0].Type.IsInteger() && e.Args[0].Type.Kind != ir.Pointer {
		return invalid, 0
	}
	if !test.Holds {
		op = op.Negated()
	}
	gap := v.Of(e.Args[0], n).Minus(v.Of(e.Args[1], n))
	if op.IsLess() {
		gap, op = gap.Times(-1), op.Mirrored()
	}
	if op == ir.OpGt {
		gap, op = gap.PlusConst(-1), ir.OpGe
	}
	return gap, op
}

// Exits returns the conditions at which control can leave l.
func (v *Values) Exits(l *loopnest.Loop) (exits []*ir.Node) {
	if edges := v.paths.loops[l.Index]; edges.exits == 1 {
		return []*ir.Node{edges.exit}
	}
	for _, n := range l.Nodes {
		if n.Kind == ir.Cond && (!l.Contains(n.Succ[0]) || !l.Contains(n.Succ[1])) {
			exits = append(exits, n)
		}
	}
	return exits
}

// runsInEveryIteration reports whether n runs once in each iteration of l that goes on to the next.
func (v *Values) runsInEveryIteration(n *ir.Node, l *loopnest.Loop) bool {
	return v.loopOf(n) == l && v.DominatesLatches(n, l)
}

// DominatesLatches reports whether each iteration of l that goes on to the next has come to n.
func (v *Values) DominatesLatches(n *ir.Node, l *loopnest.Loop) bool {
	return !slices.ContainsFunc(l.Latches, func(latch *ir.Node) bool { return !v.forest.Dominates(n, latch) })
}

// IsPredictable reports whether the iteration in which l is left at an exit follows from its induction variables and
// from what it does not change, and whether any induction variable plays a part.
func (v *Values) IsPredictable(exit *ir.Node, l *loopnest.Loop) (predictable, counts bool) {
	seen := map[*Symbol]bool{}
	var follows func(Form) bool
	follows = func(f Form) bool {
		return !slices.ContainsFunc(f.Terms, func(t Term) bool {
			s := t.Atom
			if s.Level < l.Depth || seen[s] {
				return false
			}
			seen[s] = true
			v.resolve(s)
			if s.Kind == Carried && s.loop == l && s.steps {
				counts = true
				return false
			}
			return len(s.operands) == 0 || s.op == ir.OpDeref || slices.ContainsFunc(s.operands, func(g Form) bool { return !follows(g) })
		})
	}
	predictable = !l.Irreducible && v.runsInEveryIteration(exit, l) && follows(v.Of(exit.Src, exit))
	return predictable, counts
}

// An Interval is the bytes that one execution of a node touches, counted from a base.
type Interval struct {
	Start, Size Form
	Node        *ir.Node
}

// Extent returns the first byte that any of some intervals has in a run of l, and the one after the last, over values
// that l does not change. They are invalid if no bounds are found.
func (v *Values) Extent(l *loopnest.Loop, intervals []Interval) (low, high Form) {
	const mostKept = 8
	b := bounder{v: v, loop: l, exact: true}
	var lows, highs []Form
	keep := func(list []Form, f Form) []Form {
		for k, other := range list {
			if gap := f.Minus(other); gap.IsConst() {
				list[k] = other.PlusConst(max(gap.Const, 0))
				return list
			}
		}
		return append(list, f)
	}
	for _, in := range intervals {
		lows = keep(lows, b.greatest(v.expand(in.Start, l).Times(-1), in.Node))
		highs = keep(highs, b.greatest(v.expand(in.Start.Plus(1, in.Size), l), in.Node))
		if len(lows) > mostKept || len(highs) > mostKept {
			return invalid, invalid
		}
	}
	low, high = lows[0], highs[0]
	for _, f := range lows[1:] {
		low = v.greater(TooComplex, low, f)
	}
	for _, f := range highs[1:] {
		high = v.greater(TooComplex, high, f)
	}
	return low.Times(-1), high
}

// Ensure returns what makes a test pass at n in every iteration of l. It reports false if it finds nothing plausible.
func (v *Values) Ensure(l *loopnest.Loop, test Test, n *ir.Node) ([]Requirement, bool) {
	slack, op := v.slack(test, n)
	if op == ir.OpEq {
		return v.ensure(l, n, slack, slack.Times(-1))
	}
	if op != ir.OpGe {
		return nil, false
	}
	return v.ensure(l, n, slack)
}

// ensure returns what keeps some forms from being negative at n.
func (v *Values) ensure(l *loopnest.Loop, n *ir.Node, forms ...Form) ([]Requirement, bool) {
	b := bounder{v: v, loop: l}
	for _, f := range forms {
		if p := v.expand(f, l); !v.proves(v.paths.of(n), f) && !v.isNonNegative(p, n) {
			least := b.least(p, n)
			b.required = append(b.required, Requirement{least})
		}
	}
	return b.settle(n, n)
}

// settle returns the requirements that are not already known to hold where either of two nodes runs. It reports false
// if they cannot all hold in a loop that has several iterations.
func (b *bounder) settle(n, other *ir.Node) (open []Requirement, ok bool) {
	isKnown := func(p Form) bool { return b.v.isNonNegative(p, n) || other != n && b.v.isNonNegative(p, other) }
	for _, r := range b.required {
		if slices.ContainsFunc(r, func(p Form) bool { return !usable(p) }) {
			return nil, false
		}
		if slices.ContainsFunc(r, isKnown) {
			continue
		}
		var possible Requirement
		for _, p := range r {
			if !isKnown(p.Times(-1).PlusConst(-1)) {
				possible = append(possible, lowestTerms(p))
			}
		}
		if len(possible) == 0 {
			return nil, false
		}
		open = append(open, possible)
	}
	return open, len(open) == 0 || isPlausible(open, b.repeats)
}

// lowestTerms returns a form with coprime coefficients that is at least 0 just if p is.
func lowestTerms(p Form) Form {
	divisor := int64(0)
	for _, t := range p.Terms {
		divisor = linear.GCD(divisor, t.Coef)
	}
	if divisor <= 1 {
		return p
	}
	return p.PlusConst(-p.Const).Divide(divisor).PlusConst(linear.FloorDiv(p.Const, divisor))
}
