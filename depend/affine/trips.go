package affine

import (
	"slices"
	"sort"

	"transcheck/ir"
	"transcheck/loopnest"
)

// Trips describes the iterations of any loop. It works from the values of variables and knows no forms of header, so
// a new form of counted loop needs nothing here. Of a loop that loopnest finds counted, it says the same.
type Trips struct {
	// Index is the induction variable that the loop tests, or else the one that it steps last, or nil.
	Index *ir.Var
	// Value names an iteration: it is the index at the head, or without one the count of earlier iterations.
	Value Form
	Step  int64 // what each iteration adds to Value
	Count Form  // the count of earlier iterations
	// Test is the loop's first way out, if every iteration comes to it and nothing that they compute, other than
	// induction variables, decides whether it is taken. Otherwise it is nil.
	Test *ir.Node
	// Regular says that Test is the only way out.
	Regular bool
	// Finite says that it is regular and surely takes that way.
	Finite bool

	v    *Values
	loop *loopnest.Loop
	// stay is the condition under which the first way out is not taken.
	stay Condition
	// begun is what follows, in any iteration, from the fact that all earlier ones stayed in the loop.
	// If implied is set, it also follows from stay in that iteration.
	begun   Condition
	implied bool
	most    *int64 // once Most has looked
	mayStop *bool  // once runsToItsEnd has looked
}

// Trips returns the description of l.
func (v *Values) Trips(l *loopnest.Loop) *Trips {
	if t := v.loops[l]; t != nil {
		return t
	}
	// A proof that the test does not wrap will meet this unfinished description, which claims nothing.
	count := v.counter(l).Form()
	t := &Trips{Value: count, Step: 1, Count: count, v: v, loop: l}
	v.loops[l] = t
	edges := v.paths.loops[l.Index]
	test := edges.exit
	if test != nil {
		t.begun.Inexact = edges.lastExit.Src
		if v.loopOf(test) == l {
			t.stay = v.Truth(test.Src, test, l.Contains(test.Succ[0]))
		}
	}
	t.findIndex()
	predictable := test != nil && v.loopOf(test) == l && !l.Irreducible && v.DominatesLatches(test, l)
	t.stay.eachForm(func(f Form) {
		_, isLinear := t.slope(f)
		predictable = predictable && isLinear
	})
	if predictable {
		t.Test, t.Regular = test, edges.exits == 1
		if t.Regular {
			t.describeBegun()
		}
	}
	return t
}

// findIndex prefers the variable that loopnest takes for the index, so that rules and dependences speak of the same.
func (t *Trips) findIndex() {
	var stepped, index *Symbol
	if x := t.loop.Stepped(); x != nil {
		stepped = t.induction(x)
	}
	t.stay.eachForm(func(f Form) {
		for _, term := range f.Terms {
			if term.Atom.Kind == Carried && term.Atom.loop == t.loop && t.induction(term.Atom.Var) != nil {
				if index == nil || term.Atom == stepped {
					index = term.Atom
				}
			}
		}
	})
	if index == nil {
		index = stepped
	}
	if index != nil {
		t.Index, t.Value, t.Step = index.Var, index.Form(), index.step
	}
}

// induction returns the symbol for x at the head, if x is an integer induction variable of the loop.
func (t *Trips) induction(x *ir.Var) *Symbol {
	if s := symbolOf(t.v.before(x, t.loop.Head)); s != nil && s.Kind == Carried && s.loop == t.loop && s.Var == x {
		t.v.resolve(s)
		if s.step != 0 && x.Type.IsInteger() {
			return s
		}
	}
	return nil
}

// StepOf returns what each iteration adds to x, or 0 if x is not an induction variable of the loop.
func (t *Trips) StepOf(x *ir.Var) int64 {
	if s := t.induction(x); s != nil {
		return s.step
	}
	return 0
}

// IsAffineIn reports whether the loop is regular, and its bounds depend on nothing that varies in the loop around
// it but that loop's induction variables.
func (t *Trips) IsAffineIn(outer *loopnest.Loop) bool {
	var isAffine func(Form) bool
	isAffine = func(f Form) bool {
		return !slices.ContainsFunc(f.Terms, func(term Term) bool {
			t.v.resolve(term.Atom)
			if term.Atom.Level < outer.Depth || term.Atom.step != 0 {
				return false
			}
			return term.Atom.Kind != Derived || slices.ContainsFunc(term.Atom.operands, func(g Form) bool { return !isAffine(g) })
		})
	}
	affine := t.Regular && isAffine(t.atStart(t.Value))
	t.stay.eachForm(func(f Form) { affine = affine && isAffine(t.atStart(f)) })
	return affine
}

// slope returns what each iteration adds to f, if that is a constant.
func (t *Trips) slope(f Form) (int64, bool) {
	var sum Form
	for _, term := range f.Terms {
		if term.Atom.Level >= t.loop.Depth {
			t.v.resolve(term.Atom)
			if term.Atom.step == 0 {
				return 0, false
			}
			sum = sum.Plus(term.Coef, constant(term.Atom.step))
		}
	}
	return sum.Const, sum.Valid() && f.Valid()
}

// describeBegun sets begun, implied and Finite.
func (t *Trips) describeBegun() {
	counter := t.Count
	if f, ok := t.notEqualTest(); ok { // it ends at f = 0, unless it starts beyond that
		t.begun = either(nonNeg(f), nonNeg(f.Plus(1, counter).Times(-1).PlusConst(-1)))
		return
	}
	if len(t.stay.Zero)+len(t.stay.Choices) > 0 {
		return
	}
	// Bounds that hold in the first iteration and in the last one hold in all between.
	var earlier Condition
	t.implied = true
	for _, f := range t.stay.NonNeg {
		slope, _ := t.slope(f)
		if slope > 0 {
			earlier = earlier.and(nonNeg(f.Plus(-slope, counter)))
			t.implied = false
		} else {
			earlier = earlier.and(nonNeg(f.PlusConst(-slope)))
			t.Finite = t.Finite || slope < 0
		}
	}
	t.begun = either(zero(counter), earlier)
}

// notEqualTest recognises the test f != 0, for an f that each iteration lowers by one.
func (t *Trips) notEqualTest() (Form, bool) {
	c := t.stay // it has the form f - 1 >= 0 or -f - 1 >= 0
	if len(c.Zero)+len(c.NonNeg) > 0 || len(c.Choices) != 1 || len(c.Choices[0]) != 2 {
		return Form{}, false
	}
	sides := c.Choices[0]
	for _, side := range sides {
		if len(side.NonNeg) != 1 || len(side.Zero)+len(side.Choices) > 0 {
			return Form{}, false
		}
	}
	f := sides[0].NonNeg[0].PlusConst(1)
	slope, _ := t.slope(f)
	return f.Times(-slope), (slope == 1 || slope == -1) && f.Plus(1, sides[1].NonNeg[0]).Equal(constant(-1))
}

// atStart returns f as it is in the first iteration. f has a slope.
func (t *Trips) atStart(f Form) Form {
	first := f
	for _, term := range f.Terms {
		if term.Atom.Level >= t.loop.Depth {
			first = first.Plus(-term.Coef, term.Atom.Form()).Plus(term.Coef, term.Atom.start)
		}
	}
	return first
}

// atExit returns f as it is in the iteration that leaves the loop, or an invalid form.
func (t *Trips) atExit(f Form) Form {
	slope, isLinear := t.slope(f)
	if !isLinear || !t.Finite || len(t.stay.NonNeg) != 1 {
		return invalid
	}
	slack := t.stay.NonNeg[0] // each iteration lowers it, and the loop ends when it is negative
	slackSlope, _ := t.slope(slack)
	count := t.v.quotient(t.Test.Src, ir.OpFloorDiv, t.atStart(slack), -slackSlope).PlusConst(1)
	return t.atStart(f).Plus(slope, t.v.greater(t.Test.Src, count, Form{}))
}

// Stride returns what an iteration adds to f while the indices of inner loops stand still, if that is a constant.
func (t *Trips) Stride(f Form) (int64, bool) {
	own := f
	for _, term := range f.Terms {
		t.v.resolve(term.Atom)
		if term.Atom.Level > t.loop.Depth && (term.Atom.step != 0 || t.variesOnlyInside(term.Atom)) {
			own = own.Plus(-term.Coef, term.Atom.Form())
		}
	}
	return t.slope(own)
}

// variesOnlyInside reports whether s is a function of inner indices and of what the loop does not change.
func (t *Trips) variesOnlyInside(s *Symbol) bool {
	varies := func(term Term) bool {
		t.v.resolve(term.Atom)
		return term.Atom.Level == t.loop.Depth || term.Atom.Level > t.loop.Depth && term.Atom.step == 0
	}
	return len(s.operands) > 0 &&
		!slices.ContainsFunc(s.operands, func(f Form) bool { return slices.ContainsFunc(f.Terms, varies) })
}

// Most returns the least number below 2³⁰ that the count of whole iterations provably never exceeds.
func (t *Trips) Most() (most int64, ok bool) {
	if t.most == nil {
		t.most = new(t.findMost())
	}
	return *t.most, *t.most >= 0
}

// findMost returns -1 if there is no such number.
func (t *Trips) findMost() int64 {
	const limit = 1 << 30
	suffices := func(most int) bool {
		slack := constant(int64(most) - 1).Minus(t.Count)
		return !slices.ContainsFunc(t.loop.Latches, func(n *ir.Node) bool { return !t.v.proves(t.v.paths.of(n), slack) })
	}
	if !suffices(limit) {
		return -1
	}
	bound := 1 // most bounds that can be proved are small
	for bound < limit && !suffices(bound) {
		bound *= 8
	}
	return int64(sort.Search(bound, suffices))
}
