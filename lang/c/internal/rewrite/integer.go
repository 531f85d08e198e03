package rewrite

import (
	"slices"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/lang/c/internal/lower"
	"transcheck/lang/c/internal/ranges"
)

// An int of the graph is a mathematical integer, while C's overflow. This file casts the operands of new arithmetic
// to the narrowest type that holds the range of its result, and notes in printer.overflows where none does.

// typeRange returns the values of a C integer type, and the zero Range for any other type.
func typeRange(n csyntax.Number) ranges.Range {
	if n == 0 || n.IsFloat() {
		return ranges.Range{}
	}
	return ranges.OfNumber(n)
}

// isArithmetic reports whether e's own operator can overflow.
func isArithmetic(e *ir.Expr) bool {
	return isRing(e) ||
		(e.Op == ir.OpDiv || e.Op == ir.OpAbs || e.Op == ir.OpFloorDiv || e.Op == ir.OpShl) && e.Type.Kind == ir.Int
}

// isRing reports whether e is +, - or * on ints, which give the right low bits even when they wrap.
func isRing(e *ir.Expr) bool {
	return (e.Op == ir.OpAdd || e.Op == ir.OpSub || e.Op == ir.OpMul || e.Op == ir.OpNeg) && e.Args[0].Type.Kind == ir.Int
}

// fitted returns e, whose value fits a C type wherever it matters. If its parts might not fit any, it is computed
// modulo 2^64, which is never undefined and gives that value.
func (p *printer) fitted(e *ir.Expr, like *lower.Spelling, fits csyntax.Number) term {
	before := len(p.overflows)
	t := p.compose(e, like, fits)
	if len(p.overflows) == before || !isRing(e) {
		return t
	}
	p.overflows = p.overflows[:before]
	made := p.modular(e)
	if fits != csyntax.ULong {
		made = made.To(csyntax.Long)
	}
	return term{made, p.env.Of(e).Meet(typeRange(max(fits, csyntax.Int)))}
}

// modular returns e, an operation of which isRing holds, modulo 2^64.
func (p *printer) modular(e *ir.Expr) csyntax.Expr {
	p.uncast = false
	args := csyntax.Each(e.Args, func(arg *ir.Expr) csyntax.Expr { return p.fitted(arg, nil, csyntax.ULong).Expr })
	if args[len(args)-1].Number != csyntax.ULong {
		args[0] = args[0].To(csyntax.ULong)
	}
	return csyntax.Operation(e, args...)
}

// integer returns an operation on ints, in the narrowest type that holds its operands and its result.
func (p *printer) integer(e *ir.Expr, fits csyntax.Number) term {
	args := make([]term, len(e.Args))
	for i, arg := range e.Args {
		args[i] = p.expr(arg, nil)
	}
	if e.Op == ir.OpConvert {
		if e.Args[0].Type.IsFloat() {
			return p.term(args[0].To(csyntax.Long), e)
		}
		return p.term(args[0].Expr, e)
	}
	first, last := &args[0], &args[len(args)-1]
	result, needed := ranges.Exactly(0), first.Join(last.Range)
	if !e.Op.IsComparison() {
		result = ranges.Apply(e.Op, first.Range, last.Range)
	}
	number := csyntax.Common(first.Number, last.Number)
	if e.Op.IsShift() {
		number = first.Number.Promoted()
	}
	operands := csyntax.Each(args, func(t term) csyntax.Expr { return t.Expr })
	switch {
	case isRing(e) && number == csyntax.ULong && fits == csyntax.ULong:
		return term{csyntax.Operation(e, operands...), result.Meet(typeRange(fits))}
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
		p.widen(e, operands, needed)
	}
	return term{csyntax.Operation(e, operands...), result}
}

// widen casts the operands of e so that it is computed in a type that holds a range.
func (p *printer) widen(e *ir.Expr, args []csyntax.Expr, needed ranges.Range) {
	p.uncast = false
	to := csyntax.Long
	if !needed.Fits(to) && needed.Fits(csyntax.ULong) {
		to = csyntax.ULong
	} else if !needed.Fits(to) {
		p.overflows = append(p.overflows, e)
	}
	for i := range args {
		if args[i].Number > to {
			args[i] = args[i].To(to)
		}
	}
	cast := 0
	if e.Args[0].Op == ir.OpConst && e.Op != ir.OpShr {
		cast = len(args) - 1
	}
	if e.Op == ir.OpShr || !slices.ContainsFunc(args, func(arg csyntax.Expr) bool { return arg.Number == to }) {
		args[cast] = args[cast].To(to)
	}
}

// exclusive returns a loop's test with < or > in place of <= or >=, if that makes its bound simpler.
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
		if strict := csyntax.Strict(plain); strict != plain {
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
