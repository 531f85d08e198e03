package restate

// This file looks at the way into a loop: the nodes before it that every run to it passes, one after another. Their
// assignments give the first values of the induction variables, and their conditions give facts.

import (
	"math/big"
	"slices"

	"transcheck/ir"
	"transcheck/ir/bounds"
	"transcheck/ir/effects"
	"transcheck/loopnest"
)

// wayIn returns those nodes in order, up to a number.
func (t *trip) wayIn() (way []*ir.Node) {
	n := t.recogniser().OnlyPred(t.loop.Head, t.loop)
	for n != nil && n.Kind != ir.Entry && t.forest.Innermost(n) == t.loop.Parent && len(way) <= loopnest.MaxPrelude {
		way = append(way, n)
		n = t.recogniser().OnlyPred(n, nil)
	}
	slices.Reverse(way)
	return way
}

// lastAssignments returns the assignments with which a way ends.
func lastAssignments(way []*ir.Node) []*ir.Node {
	from := len(way)
	for from > 0 && way[from-1].Kind == ir.Assign {
		from--
	}
	return way[from:]
}

// findStart sets the start of x, and its init.
func (t *trip) findStart(x *induction, way []*ir.Node) {
	at := len(way) - 1
	for at >= 0 && !t.aliases.MayDef(way[at].Stmt, x.Var) {
		at--
	}
	if at < 0 || way[at].Kind != ir.Assign || way[at].Dst.Var != x.Var {
		return
	}
	init := way[at]
	if !t.keeps(way[at:], init.Src) || !t.isInvariant(init.Src) || !isCheapStart(x, init.Src, t.test.Src) {
		return
	}
	x.start = init.Src
	isRead := slices.ContainsFunc(way[at+1:], func(n *ir.Node) bool { return t.aliases.Uses(n.Stmt, x.Var) })
	if !isRead && slices.Contains(lastAssignments(way), init) {
		x.init = init
	}
}

// isCheapStart reports whether the first value of x may be written in its place. One that loads may, if it is only to
// stand in the header.
func isCheapStart(x *induction, start, test *ir.Expr) bool {
	if x.Type.Kind != ir.Pointer {
		return effects.SafeButForOverflow(start) || test.Mentions(x.Var)
	}
	if from, by := splitPointer(start); by != nil {
		return start.Op == ir.OpAddr && from.Op == ir.OpVar && effects.SafeButForOverflow(by)
	}
	return start.Op == ir.OpVar
}

// knowledge is what is known of the invariants when a loop starts.
type knowledge struct {
	nonNegative []bounds.Sum
	small       []*ir.Expr // the atoms that lie within ±smallLimit
}

// learn adds what the conditions on the way into the loop say.
func (t *trip) learn(k *knowledge, way []*ir.Node) {
	for at, n := range way {
		next := t.loop.Head
		if at+1 < len(way) {
			next = way[at+1]
		}
		if n.Kind != ir.Cond || !t.keeps(way[at:], n.Src) {
			continue
		}
		for _, c := range conjuncts(nil, n.Src, n.Succ[0] == next) {
			if !c.Op.IsComparison() || !c.Args[0].Type.IsInteger() {
				continue
			}
			lead := bounds.SumOf(minus(t.asInt(c.Args[0]), t.asInt(c.Args[1])))
			switch {
			case !lead.Valid():
			case c.Op == ir.OpGe:
				k.add(lead)
			case c.Op == ir.OpLe:
				k.add(lead.Times(-1))
			case c.Op == ir.OpLt:
				k.add(lead.Times(-1).PlusConst(-1))
			case c.Op == ir.OpGt, c.Op == ir.OpNe && k.proves(lead):
				k.add(lead.PlusConst(-1))
			}
		}
	}
}

func (k *knowledge) add(nonNegative bounds.Sum) { k.nonNegative = append(k.nonNegative, nonNegative) }

// proves reports whether s is known not to be negative.
func (k *knowledge) proves(s bounds.Sum) bool { return k.isAtLeast(s, new(big.Int)) }

// isAtLeast uses the ranges of the atoms, and at most one fact.
func (k *knowledge) isAtLeast(s bounds.Sum, limit *big.Int) bool {
	follows := func(fact bounds.Sum) bool {
		least := k.least(s.Minus(fact))
		return least != nil && least.Cmp(limit) >= 0
	}
	return follows(bounds.Sum{}) || slices.ContainsFunc(k.nonNegative, follows)
}

// least returns a lower bound on s, or nil.
func (k *knowledge) least(s bounds.Sum) *big.Int {
	if !s.Valid() {
		return nil
	}
	total := big.NewInt(s.Const)
	for _, term := range s.Terms {
		values := k.rangeOf(term.Atom.Expr)
		end := values.low
		if term.Coef < 0 {
			end = values.high
		}
		if end == nil {
			return nil
		}
		total.Add(total, new(big.Int).Mul(end, big.NewInt(term.Coef)))
	}
	return total
}

func (k *knowledge) rangeOf(atom *ir.Expr) interval {
	values := rangeOf(atom)
	if atom.Op == ir.OpFloorDiv && atom.Type == ir.IntType && atom.Args[1].Op == ir.OpConst && atom.Args[1].Int() > 0 {
		dividend, by := bounds.SumOf(atom.Args[0]), big.NewInt(atom.Args[1].Int())
		if low := k.least(dividend); low != nil {
			values.low = low.Div(low, by)
		}
		if high := k.least(dividend.Times(-1)); high != nil {
			values.high = high.Div(high.Neg(high), by)
		}
	}
	if slices.ContainsFunc(k.small, atom.Equal) {
		if values.low == nil || values.low.Cmp(smallValues.low) < 0 {
			values.low = smallValues.low
		}
		values.high = smallValues.high
	}
	return values
}

// simplify uses the facts, and leaves no operation that could overflow.
func (k *knowledge) simplify(e *ir.Expr) *ir.Expr {
	var facts bounds.Facts
	e.Walk(func(part *ir.Expr) {
		if part.Op == ir.OpConvert && part.Type == ir.IntType && part.Args[0].Type.IsUnsigned() {
			facts = facts.With(ir.IntConst(0), part)
		}
	})
	for _, s := range k.nonNegative {
		if s.Valid() {
			facts = facts.With(ir.IntConst(0), bounds.ExprOf(s))
		}
	}
	return effects.Unbounded(facts.Simplify(e))
}
