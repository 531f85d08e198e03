package affine

import (
	"math/bits"
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/libc"
)

// A u64 subscript equals its linear form only modulo 2⁶⁴, and bounds such as i < n seldom show that the form is in
// range. But a subscript that does not fault is below 2⁴⁷, the size of the largest object. So if every iteration
// evaluates it, and each adds a small stride to the form, it can never have wrapped: the first step out of the object
// would have faulted. That makes a[i + 2] and a[i * m + j] exact, and leaves of a[i + off] only the start in doubt.

const (
	objectBits = 48 // of the distance between two valid subscripts
	smallBits  = 61 // a number of so many bits, and such a distance, differ by less than 2⁶³
)

// subscript returns the value of e, with which n selects an element. It holds if n does so without a fault.
func (v *Values) subscript(e *ir.Expr, n *ir.Node) Form {
	if e.Type.Kind != ir.U64 {
		return v.Of(e, n)
	}
	f := v.residue(e, n)
	if v.isOwnSubscript(f, n) {
		return f
	}
	first, walks, small := v.firstOfWalk(f, e, n)
	switch {
	case !walks && v.supposeInRange(f, e.Type, n):
		return f
	case !walks:
		return v.wrappedSubscript(f, e, n)
	case small.bitsOf(first) <= smallBits || v.isOwnSubscript(first, n) || v.supposeInRange(f, e.Type, n):
		return f
	}
	// The constant stays outside the symbol, so that a[i + off] and a[i + off + 1] differ by one.
	if small.bitsOf(constant(first.Const)) <= smallBits {
		first.Const = 0
	}
	signed := v.wrapAround(first, ir.Convert(ir.Basic(ir.I64), e))
	symbolOf(signed).inexact = e
	if sum := f.Minus(first).Plus(1, signed); usable(sum) {
		return sum
	}
	return v.wrapAround(f, e)
}

// Length returns the value of e, a number of bytes of which a call of the library at n may touch all or some.
func (v *Values) Length(e *ir.Expr, n *ir.Node) Form {
	if f := v.residue(e, n); e.Type.Kind == ir.U64 && effects.Library(n.Src).TouchesAll() && v.isOwnSubscript(f, n) {
		return f
	}
	return v.Of(e, n)
}

// isOwnSubscript reports whether f lies from -2⁶³ up to 2⁶⁴ when n runs. No other value there wraps to a valid subscript.
func (v *Values) isOwnSubscript(f Form, n *ir.Node) bool {
	if s := symbolOf(f); f.IsConst() || s != nil && s.typ != nil && s.typ.Wraps() {
		return true
	}
	half := v.twoTo63.Form()
	return v.proves(v.paths.of(n), f.Plus(1, half), half.Times(2).Minus(f).PlusConst(-1))
}

// wrappedSubscript returns a symbol for the subscript e, which is f modulo 2⁶⁴.
func (v *Values) wrappedSubscript(f Form, e *ir.Expr, n *ir.Node) Form {
	half := v.twoTo63.Form()
	if !v.proves(v.paths.of(n), f.Plus(1, half), half.Times(4).Minus(f).PlusConst(-1)) {
		return v.wrapAround(f, e)
	}
	// Its facts hold only at n, so it is a symbol of that node alone.
	s, _ := v.function(Unknown, ir.OpIndex, e, []Form{f, constant(int64(n.ID))})
	gap := f.Minus(s.Form())
	s.typ, s.inexact = e.Type, e
	s.facts = nonNeg(s.Form(), half.Minus(s.Form()).PlusConst(-1)).and(either(zero(gap), zero(gap.Plus(-2, half))))
	return s.Form()
}

// A walk is a loop in each iteration of which a subscript is evaluated.
type walk struct {
	trips  *Trips
	stride Form // what an iteration adds to the subscript's form
	first  Form // the form in the first iteration of this loop and of those inside it
}

// firstOfWalk returns f as it is in the first iterations of the loops around n in which it cannot wrap, and reports
// whether there are any. It also returns the symbols that were shown to be small.
func (v *Values) firstOfWalk(f Form, e *ir.Expr, n *ir.Node) (first Form, found bool, small sizes) {
	walks := v.walksAround(f, e, n)
	small = sizes{}
	for range walks { // each round may show one more stride to be small
		for _, w := range walks {
			small.learnFrom(w, e)
		}
	}
	for _, w := range walks {
		if small.bitsOf(w.stride) > smallBits {
			break
		}
		first, found = w.first, found || !w.stride.Equal(Form{})
	}
	return first, found, small
}

// walksAround returns the loops around n, innermost first, that run it for every combination of their iterations.
func (v *Values) walksAround(f Form, e *ir.Expr, n *ir.Node) (walks []walk) {
	if n.Any(func(part *ir.Expr) bool { return part.Op == ir.OpAnd || part.Op == ir.OpOr }) {
		return nil
	}
	level := 0 // of the innermost loop with which the strides and the bounds so far vary
	for l := v.loopOf(n); l.Depth > level; n, l = l.Head, v.forest.OrRoot(l.Parent) {
		t := v.Trips(l)
		if !t.Finite || !v.forest.Dominates(t.Test, n) || !v.DominatesLatches(n, l) {
			break
		}
		w := t.walkOf(f, e)
		if !w.stride.Valid() || !w.first.Valid() {
			break
		}
		walks = append(walks, w)
		f = w.first
		level = max(level, levelOf(w.stride))
		t.stay.eachForm(func(bound Form) { level = max(level, levelOf(t.atStart(bound))) })
	}
	return walks
}

// walkOf splits f, the form of e, into a start and a stride. Those are invalid unless f is linear in the iterations.
func (t *Trips) walkOf(f Form, e *ir.Expr) walk {
	w := walk{trips: t, first: constant(f.Const)}
	for _, term := range f.Terms {
		moving, scale := term.Atom.Form(), constant(1)
		varies := func(factor Form) bool { return levelOf(factor) >= t.loop.Depth }
		if at := slices.IndexFunc(term.Atom.operands, varies); term.Atom.Kind == Product && at >= 0 {
			moving = term.Atom.operands[at]
			scale = t.v.product(e, slices.Delete(slices.Clone(term.Atom.operands), at, at+1))
		}
		slope, isLinear := t.slope(moving)
		if !isLinear || varies(scale) {
			return walk{stride: invalid}
		}
		w.stride = w.stride.Plus(term.Coef, scale.Times(slope))
		w.first = w.first.Plus(term.Coef, t.v.multiply(e, t.atStart(moving), scale))
	}
	return w
}

// runsToItsEnd reports whether nothing in a finite loop can end the program, or go on for ever, short of a fault.
func (t *Trips) runsToItsEnd() bool {
	if t.mayStop == nil {
		t.mayStop = new(slices.ContainsFunc(t.loop.Nodes, func(n *ir.Node) bool {
			if n.Kind != ir.Call {
				return n.Kind == ir.Read || n.Kind == ir.Write
			}
			known := effects.Library(n.Src)
			return known == nil || known.Output || known.Result == libc.Never
		}))
	}
	return !*t.mayStop
}

// sizes says of some symbols how many bits their magnitude has at most.
type sizes map[*Symbol]int

// bitsOf returns how many bits the magnitude of f has at most, or more than smallBits.
func (s sizes) bitsOf(f Form) int {
	most := bitLength(f.Const)
	for _, t := range f.Terms {
		known, ok := s[t.Atom]
		if !ok {
			return smallBits + 1
		}
		most = max(most, known+bitLength(t.Coef)-1) + 1
	}
	return most
}

func bitLength(c int64) int { return bits.Len64(uint64(max(c, -c))) }

// learnFrom uses that a whole walk lies within one object: if its stride is small, so is that times its bound.
func (s sizes) learnFrom(w walk, e *ir.Expr) {
	t := w.trips
	isOneTerm := w.stride.IsConst() && w.stride.Const != 0 || len(w.stride.Terms) == 1 && w.stride.Const == 0
	if !isOneTerm || s.bitsOf(w.stride) > smallBits || len(t.stay.NonNeg) != 1 || !t.runsToItsEnd() {
		return
	}
	slack := t.atStart(t.stay.NonNeg[0])
	if len(slack.Terms) != 1 {
		return
	}
	slope, _ := t.slope(t.stay.NonNeg[0])
	product, size := slack.Terms[0].Atom.Form(), objectBits
	if !w.stride.IsConst() {
		unit := w.stride.Terms[0].Atom
		product = t.v.product(e, append(factors(product), factors(unit.Form())...))
		size = max(size, s[unit])
	}
	if p := symbolOf(product); p != nil && s[p] == 0 {
		s[p] = size + max(bitLength(slope)+1, bitLength(slack.Const)) + 1
	}
}
