package smt

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/linear"
)

// Algebra returns facts about the costly functions in some terms that an abstract query does not know: that sums and
// products of floats commute, what arithmetic on float literals gives, and what each product of integers multiplies
// out to. It also reports whether there is nonlinear arithmetic, on which z3 may ignore its resource limit.
func (t *Terms) Algebra(terms ...*Term) (facts *Term, nonlinear bool) {
	var all, products []*Term
	literals := map[*Term]*ir.Expr{}
	t.make(builtin, "all", Bool, terms...).Any(func(x *Term) bool {
		if x.form != costly {
			return false
		}
		if e := folded(x, literals); e != nil {
			all = append(all, t.Eq(x, t.Const(e.Type, e.Bits)))
		}
		if inner := x.args[0].bare(); x.op == floatTemplates[ir.OpNeg] && inner.form == costly && inner.op == x.op {
			all = append(all, t.Eq(x, inner.args[0]))
		}
		switch x.op {
		case product:
			all = append(all, t.Eq(x, t.expand(x)))
			products = append(products, x)
			fallthrough
		case floatTemplates[ir.OpAdd], floatTemplates[ir.OpMul], floatComparisons[ir.OpEq]:
			all = append(all, t.Eq(x, t.make(costly, x.op, x.Sort, x.args[1], x.args[0])))
		}
		nonlinear = nonlinear || x.Sort == Int && len(x.args) == 2
		return false
	})
	if t.hasObjects {
		all = append(all, t.orderOf(products)...)
	}
	return t.And(all...), nonlinear
}

// orderOf returns the facts about products that C's subscripts need: i * n grows by at least n when i grows, so that
// rows do not overlap, and the product of two int32 fits an int64.
func (t *Terms) orderOf(products []*Term) (facts []*Term) {
	const mostPairs = 60
	zero := t.Int(0)
	grows := func(n, i, in, j, jn *Term) *Term {
		return t.Implies(t.And(t.Le(zero, n), t.Lt(i, j)), t.Le(t.Add(in, n), jn))
	}
	pairs := 0
	for at, x := range products {
		small := t.And(t.inRange(ir.Int32Type, x.args[0]), t.inRange(ir.Int32Type, x.args[1]))
		facts = append(facts, t.Implies(small, t.And(t.Le(t.neg(t.power(62)), x), t.Le(x, t.power(62)))))
		for k, n := range x.args {
			i := x.args[1-k]
			facts = append(facts, grows(n, zero, zero, i, x), t.Implies(t.Eq(i, zero), t.Eq(x, zero)))
			for _, y := range products[:at] {
				if other := slices.Index(y.args, n); other >= 0 && pairs < mostPairs {
					j := y.args[1-other]
					facts = append(facts, grows(n, i, x, j, y), grows(n, j, y, i, x))
					pairs++
				}
			}
		}
	}
	return facts
}

var floatComparisons = [...]string{ir.OpEq: "(fp.eq $0 $1)", ir.OpLt: "(fp.lt $0 $1)", ir.OpLe: "(fp.leq $0 $1)"}

// folded returns the literal that arithmetic on float literals gives, or nil for any other term.
func folded(x *Term, known map[*Term]*ir.Expr) *ir.Expr {
	if e, seen := known[x]; seen {
		return e
	}
	known[x] = nil
	of := map[Sort]*ir.Type{Float: ir.FloatType, F32: ir.Basic(ir.F32), Bool: ir.BoolType}[x.Sort]
	op := max(slices.Index(floatTemplates[:], x.op), slices.Index(floatComparisons[:], x.op))
	switch {
	case x.form == literal && x.isFloat():
		known[x] = &ir.Expr{Op: ir.OpConst, Type: of, Bits: x.number.Uint64()}
	case x.form == costly && op > 0:
		e := &ir.Expr{Op: ir.Op(op), Type: of}
		for _, arg := range x.args {
			e.Args = append(e.Args, folded(arg.bare(), known))
			if slices.Contains(e.Args, nil) {
				return nil
			}
		}
		known[x], _ = interp.Fold(e)
	}
	return known[x]
}

// expand multiplies out a product of sums, unless that would give too many terms.
func (t *Terms) expand(x *Term) *Term {
	const mostTerms = 64
	if x.form != costly || x.op != product {
		return x
	}
	var factors [2][]linear.Term[*Term]
	for k, arg := range x.args {
		sum := t.expand(arg).Sum()
		factors[k] = append(slices.Clip(sum.Terms), linear.Term[*Term]{Coef: sum.Const, Atom: t.Int(1)})
	}
	if len(factors[0])*len(factors[1]) > mostTerms {
		return x
	}
	total := t.Int(0)
	for _, a := range factors[0] {
		for _, b := range factors[1] {
			coefficient := t.Mul(t.Int(a.Coef), t.Int(b.Coef))
			total = t.Add(total, t.Mul(coefficient, t.Mul(a.Atom, b.Atom)))
		}
	}
	return total
}

// Signs returns the rule of signs for each product of integers in x, which an abstract query does not know.
func (t *Terms) Signs(x *Term) *Term {
	var facts []*Term
	zero := t.Int(0)
	x.Any(func(part *Term) bool {
		if part.form == costly && part.op == product {
			a, b := part.args[0], part.args[1]
			isZero := t.Or(t.Eq(a, zero), t.Eq(b, zero))
			facts = append(facts, t.Eq(t.Eq(part, zero), isZero), t.Or(isZero, t.Eq(t.Lt(zero, part), t.Eq(t.Lt(zero, a), t.Lt(zero, b)))))
		}
		return false
	})
	return t.And(facts...)
}
