package affine

import (
	"math/bits"
	"slices"

	"transcheck/ir"
	"transcheck/ir/linear"
)

// The value of an expression is worked out from its operands' forms. A sum, or a product with a constant, is a form
// again. min, max and division by a constant give a Derived symbol, which linear constraints define exactly.
// Anything else is an Unknown symbol. Symbols are numbered by value: one operation on equal forms is one symbol.

// Of returns the value of e just before n runs. A pointer's value is its base plus a number of bytes.
func (v *Values) Of(e *ir.Expr, n *ir.Node) Form {
	f := v.residue(e, n)
	if e.Type.Wraps() && !v.supposeInRange(f, e.Type, n) {
		return v.wrap(f, e, v.paths.of(n))
	}
	return f
}

// residue returns the value of e, but for a wrapping type only modulo its size. It is always valid.
func (v *Values) residue(e *ir.Expr, n *ir.Node) Form {
	switch e.Op {
	case ir.OpVar:
		if literal := e.Var.Constant(); literal != nil && literal.Op == ir.OpConst {
			return v.residue(literal, n)
		}
		return v.before(e.Var, n)
	case ir.OpConst:
		if f := constant(e.Int()); f.Valid() {
			return f
		}
		return v.unknown(e)
	case ir.OpAddr:
		return v.address(e.Args[0], n)
	case ir.OpDeref, ir.OpIndex, ir.OpMember:
		return v.load(e, n)
	case ir.OpFunc:
		return v.symbolFor(origin{kind: Unknown, loop: v.forest.Root, expr: e}, e).Form()
	case ir.OpWithin:
		return v.residue(e.Args[0], n)
	case ir.OpAdd, ir.OpSub:
		if e.Type.Kind == ir.Pointer {
			return v.pointerSum(e, n)
		}
	case ir.OpConvert:
		if e.Type.Kind == ir.Pointer && e.Args[0].Type.Kind == ir.Pointer {
			return v.residue(e.Args[0], n)
		}
	}
	var few [2]Form
	operands := few[:0]
	for _, arg := range e.Args {
		if keepsResidues(e) {
			operands = append(operands, v.residue(arg, n))
		} else {
			operands = append(operands, v.Of(arg, n))
		}
	}
	if from := e.Args[0].Type; e.Op == ir.OpSub && from.Kind == ir.Pointer { // it counts elements, of some size
		operands = append(operands, v.inBytes(constant(1), from.Elem, e, n))
		if !operands[2].Valid() {
			return v.symbolFor(origin{kind: Unknown, node: n, loop: v.loopOf(n), expr: e}, e).Form()
		}
	} else if e.Type.IsInteger() && !from.IsFloat() && from.Kind != ir.Pointer {
		if f := v.apply(e, operands[0], operands[len(operands)-1]); usable(f) {
			return f
		}
	}
	return v.unknown(e, operands...)
}

// keepsResidues reports whether e, modulo the size of its type, follows from its operands modulo theirs.
func keepsResidues(e *ir.Expr) bool {
	switch e.Op {
	case ir.OpAdd, ir.OpSub, ir.OpNeg, ir.OpMul:
		return true
	case ir.OpConvert:
		from := e.Args[0].Type
		return e.Type.Wraps() && from.Wraps() && e.Type.Width() <= from.Width()
	}
	return false
}

// apply returns the value of an integer operation on x, or on x and y, or an invalid form.
func (v *Values) apply(e *ir.Expr, x, y Form) Form {
	switch e.Op {
	case ir.OpConvert:
		return x
	case ir.OpAdd:
		return x.Plus(1, y)
	case ir.OpSub:
		return x.Minus(y)
	case ir.OpNeg:
		return x.Times(-1)
	case ir.OpMul:
		return v.multiply(e, x, y)
	case ir.OpMax:
		return v.greater(e, x, y)
	case ir.OpMin:
		return v.greater(e, x.Times(-1), y.Times(-1)).Times(-1)
	case ir.OpAbs:
		return v.greater(e, x, x.Times(-1))
	}
	if y.IsConst() && len(e.Args) == 2 {
		return v.applyConst(e, x, y.Const)
	}
	return invalid
}

// applyConst is apply for the operations that are linear only with a constant right operand.
func (v *Values) applyConst(e *ir.Expr, x Form, c int64) Form {
	size, sign := max(c, -c), max(-1, min(c, 1))
	switch {
	case e.Op == ir.OpDiv && c != 0:
		return v.quotient(e, ir.OpDiv, x, size).Times(sign)
	case e.Op == ir.OpRem && c != 0:
		return x.Plus(-size, v.quotient(e, ir.OpDiv, x, size))
	case e.Op == ir.OpFloorDiv && c != 0:
		return v.quotient(e, ir.OpFloorDiv, x.Times(sign), size)
	case c < 0 || c > 1<<62:
	case e.Op == ir.OpShl && c < 62:
		return x.Times(1 << c)
	case e.Op == ir.OpShr && c < 62:
		return v.quotient(e, ir.OpFloorDiv, x, 1<<c)
	case e.Op == ir.OpBitAnd && bits.OnesCount64(uint64(c+1)) == 1:
		return x.Plus(-c-1, v.quotient(e, ir.OpFloorDiv, x, c+1))
	}
	return invalid
}

// greater returns max(x, y).
func (v *Values) greater(source *ir.Expr, x, y Form) Form {
	switch gap := x.Minus(y); {
	case !gap.Valid():
		return gap
	case gap.IsConst() && gap.Const >= 0:
		return x
	case gap.IsConst():
		return y
	}
	return v.derived(source, ir.OpMax, []Form{x, y}, func(m Form) Condition {
		return nonNeg(m.Minus(x), m.Minus(y)).and(either(nonNeg(x.Minus(m)), nonNeg(y.Minus(m))))
	})
}

// quotient returns x / by or floordiv(x, by), for a positive divisor.
func (v *Values) quotient(source *ir.Expr, op ir.Op, x Form, by int64) Form {
	switch {
	case by == 1 || !x.Valid():
		return x
	case x.IsConst() && op == ir.OpDiv:
		return constant(x.Const / by)
	case x.IsConst():
		return constant(linear.FloorDiv(x.Const, by))
	}
	return v.derived(source, op, []Form{x, constant(by)}, func(q Form) Condition {
		rest := x.Plus(-by, q)
		below := rest.Times(-1).PlusConst(by - 1)
		if op == ir.OpFloorDiv {
			return nonNeg(rest, below)
		}
		sameSign := either(nonNeg(x, rest), nonNeg(x.Times(-1), rest.Times(-1)))
		return nonNeg(rest.PlusConst(by-1), below).and(sameSign)
	})
}

// derived returns the symbol for a function of operands, which define constrains to one value.
func (v *Values) derived(source *ir.Expr, op ir.Op, operands []Form, define func(Form) Condition) Form {
	s, isNew := v.function(Derived, op, source, operands)
	if isNew {
		s.facts = define(s.Form())
	}
	return s.Form()
}

// unknown returns a symbol for e, which is the same wherever its operands are.
func (v *Values) unknown(e *ir.Expr, operands ...Form) Form {
	s, isNew := v.function(Unknown, e.Op, e, operands)
	if isNew {
		s.typ, s.inexact = e.Type, e
		s.facts = v.within(s.Form(), e.Type)
	}
	return s.Form()
}

// function returns the one symbol for an operation on those operands.
func (v *Values) function(kind Kind, op ir.Op, source *ir.Expr, operands []Form) (s *Symbol, isNew bool) {
	var room [64]byte
	key := append(room[:0], byte(kind), byte(op))
	if kind == Unknown {
		key = append(key, byte(source.Type.Kind), source.Type.Bits)
	}
	if kind == Unknown && op != ir.OpDeref {
		for _, arg := range source.Args {
			key = append(key, byte(arg.Type.Kind))
		}
	}
	for _, f := range operands {
		key = appendKey(key, f)
	}
	if known := v.functions[string(key)]; known != nil {
		return known, false
	}
	v.symbols++
	s = &Symbol{Kind: kind, Source: source, id: v.symbols, op: op, operands: slices.Clone(operands)}
	for _, f := range operands {
		for _, t := range f.Terms {
			if t.Atom.Level > s.Level {
				s.Level = t.Atom.Level
				s.InCycle = false
			}
			s.InCycle = s.InCycle || t.Atom.InCycle && t.Atom.Level == s.Level
			if s.inexact == nil && t.Atom.Kind != Carried {
				s.inexact = t.Atom.inexact
			}
		}
	}
	v.functions[string(key)] = s
	return s, true
}

// maxAtoms limits the comparisons that one condition is expanded into.
const maxAtoms = 64

// Truth returns what is known when e, a bool or an integer, is true or is false just before n.
func (v *Values) Truth(e *ir.Expr, n *ir.Node, holds bool) Condition {
	if e.Op.IsComparison() && e.Args[0].Type.IsInteger() { // the common case needs no symbol
		return compare(e.Op, v.Of(e.Args[0], n).Minus(v.Of(e.Args[1], n)), holds)
	}
	atoms := maxAtoms
	return truth(v.Of(e, n), holds, &atoms)
}

// truth expands a bool into comparisons, as long as atoms, which it counts down, lasts.
func truth(f Form, holds bool, atoms *int) Condition {
	s := symbolOf(f)
	*atoms--
	if s == nil || s.typ != ir.BoolType {
		return compare(ir.OpNe, f, holds)
	}
	switch {
	case *atoms < 0:
	case s.op == ir.OpNot:
		return truth(s.operands[0], !holds, atoms)
	case s.op == ir.OpAnd && holds, s.op == ir.OpOr && !holds:
		return truth(s.operands[0], holds, atoms).and(truth(s.operands[1], holds, atoms))
	case s.op == ir.OpAnd, s.op == ir.OpOr:
		return either(truth(s.operands[0], holds, atoms), truth(s.operands[1], holds, atoms))
	case s.op.IsComparison() && s.Source.Args[0].Type.IsInteger():
		gap := s.operands[0].Minus(s.operands[1])
		if flag := symbolOf(gap); flag != nil && flag.typ == ir.BoolType && (s.op == ir.OpNe || s.op == ir.OpEq) {
			return truth(gap, holds == (s.op == ir.OpNe), atoms) // C's int(a < b) != 0
		}
		return compare(s.op, gap, holds)
	}
	return compare(ir.OpGt, f, holds)
}

// compare returns the condition that `gap op 0` holds, or that it does not.
func compare(op ir.Op, gap Form, holds bool) Condition {
	if !holds {
		op = op.Negated()
	}
	switch op {
	case ir.OpEq:
		return zero(gap)
	case ir.OpNe:
		return either(compare(ir.OpGt, gap, true), compare(ir.OpLt, gap, true))
	case ir.OpLt, ir.OpLe:
		return compare(op.Mirrored(), gap.Times(-1), true)
	case ir.OpGt:
		return nonNeg(gap.PlusConst(-1))
	}
	return nonNeg(gap)
}
