package rewrite

import (
	"slices"

	"transcheck/ir"
	"transcheck/lang/c/internal/code"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
	"transcheck/lang/c/internal/tree"
)

// isArithmetic reports whether e's own operator can overflow.
func isArithmetic(e *ir.Expr) bool {
	return e.Type == ir.IntType && (isRing(e) || e.Op == ir.OpDiv || e.Op == ir.OpAbs || e.Op == ir.OpFloorDiv ||
		e.Op == ir.OpShl)
}

// isRing reports whether the low bits of e follow from the low bits of its operands.
func isRing(e *ir.Expr) bool {
	return e.Type == ir.IntType && (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul || e.Op == ir.OpNeg)
}

// fitted returns e, whose value fits a C type wherever it matters. If its parts might not fit any, it is computed
// modulo 2^64, which is never undefined and gives that value.
func (p *printer) fitted(e *ir.Expr, like *lower.Spelling, fits tree.Number) term {
	before := len(p.overflows)
	t := p.compose(e, like, fits)
	if len(p.overflows) == before || !isRing(e) {
		return t
	}
	p.overflows, p.verbatim = p.overflows[:before], false
	args := make([]code.Expr, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.fitted(arg, nil, tree.ULong).Expr
	}
	if args[len(args)-1].Number != tree.ULong {
		args[0] = args[0].To(tree.ULong)
	}
	made := code.Operation(e, args...)
	if fits != tree.ULong {
		made = made.To(tree.Long)
	}
	return term{made, p.env.Of(e).Meet(typeRange(max(fits, tree.Int)))}
}

// integer returns an operation on ints, in the narrowest type that holds its operands and its result.
func (p *printer) integer(e *ir.Expr, args []term, fits tree.Number) term {
	if e.Op == ir.OpConvert {
		if e.Args[0].Type.IsFloat() {
			return p.term(args[0].To(tree.Long), e)
		}
		return p.term(args[0].Expr, e)
	}
	first, last := &args[0], &args[len(args)-1]
	result, needed := ranges.Exactly(0), first.Join(last.Range)
	if !e.Op.IsComparison() {
		result = ranges.Apply(e.Op, first.Range, last.Range)
	}
	number := tree.Common(first.Number, last.Number)
	if e.Op == ir.OpShl || e.Op == ir.OpShr {
		number = first.Number.Promoted()
	}
	switch {
	case fits != 0 && isRing(e) && number == tree.ULong && fits == tree.ULong:
		return term{code.Operation(e, codeOf(args)...), result.Meet(typeRange(fits))}
	case fits != 0 && !fits.IsFloat() && e.Op != ir.OpRem:
		result = result.Meet(typeRange(fits))
	case e.Op == ir.OpRem: // it is undefined where the quotient is
		needed = needed.Join(ranges.Apply(ir.OpDiv, first.Range, last.Range))
	}
	needed = needed.Join(result)
	if e.Op == ir.OpFloorDiv && number.IsUnsigned() {
		needed = needed.Join(ranges.Exactly(-1))
	}
	if !needed.Fits(number) {
		p.widen(e, args, needed)
	}
	return term{code.Operation(e, codeOf(args)...), result}
}

// widen casts the operands of e so that it is computed in a type that holds a range.
func (p *printer) widen(e *ir.Expr, args []term, needed ranges.Range) {
	to := tree.Long
	if p.verbatim = false; !needed.Fits(to) && needed.Fits(tree.ULong) {
		to = tree.ULong
	} else if !needed.Fits(to) {
		p.overflows = append(p.overflows, e)
	}
	for i := range args {
		if args[i].Number > to {
			args[i].Expr = args[i].To(to)
		}
	}
	cast := 0
	if e.Args[0].Op == ir.OpConst && e.Op != ir.OpShr {
		cast = len(args) - 1
	}
	if e.Op == ir.OpShr || !slices.ContainsFunc(args, func(t term) bool { return t.Number == to }) {
		args[cast].Expr = args[cast].To(to)
	}
}

// exclusive returns the test of a loop with < or > if that makes its bound simpler.
func exclusive(test *ir.Expr) *ir.Expr {
	op, by := ir.OpLt, int64(1)
	if test.Op == ir.OpGe {
		op, by = ir.OpGt, -1
	}
	simpler := false
	var move func(*ir.Expr) *ir.Expr
	move = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.OpMin || e.Op == ir.OpMax {
			return e.MapArgs(move)
		}
		plain := ir.Binary(test.Op, test.Args[0], e)
		if strict := code.Strict(plain); strict != plain {
			simpler = true
			return strict.Args[1]
		}
		simpler = simpler || e.Op == ir.OpConst && by > 0
		return simplify(ir.Binary(ir.OpAdd, e, ir.IntConst(by)))
	}
	if moved := move(test.Args[1]); simpler {
		return ir.Binary(op, test.Args[0], moved)
	}
	return test
}
