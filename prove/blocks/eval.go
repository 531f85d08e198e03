package blocks

// This file evaluates the expressions of a rule. Arithmetic on ints and the logical operators have their meaning. An expr
// metavariable is an unknown function of all that it may read, and any other operator is one of its operands.

import (
	"strconv"

	"transcheck/internal/smt"
	"transcheck/ir"
)

// A value is what an expression gives, and whether it does not fault.
type value struct{ term, ok *smt.Term }

func (m *model) fromTruth(p *smt.Term) *smt.Term {
	return m.terms.Ite(p, m.terms.Int(1), m.terms.Int(0))
}

func (m *model) truth(v *smt.Term) *smt.Term { return m.terms.Truth(v) }

func (m *model) eval(s state, e *ir.Expr) value {
	t := m.terms
	switch e.Op {
	case ir.OpConst:
		if e.Type == ir.BoolType || e.Type.IsInteger() && (e.Int() >= 0 || !e.Type.IsUnsigned()) {
			return value{t.Int(e.Int()), t.True}
		}
		return value{m.unknown(e.Type.String()+" literal "+strconv.FormatUint(e.Bits, 16), ""), t.True}
	case ir.OpVar:
		return m.evalMeta(s, e.Var)
	}
	operands, ok := make([]value, len(e.Args)), t.True
	for i, arg := range e.Args {
		operands[i] = m.eval(s, arg)
		ok = t.And(ok, operands[i].ok)
	}
	x, y := operands[0], operands[len(operands)-1]
	switch from := m.types.of(e.Args[0]); {
	case e.Op == ir.OpNot:
		return value{m.fromTruth(t.Not(m.truth(x.term))), ok}
	case e.Op == ir.OpAnd:
		return value{m.fromTruth(t.And(m.truth(x.term), m.truth(y.term))), t.And(x.ok, t.Implies(m.truth(x.term), y.ok))}
	case e.Op == ir.OpOr:
		return value{m.fromTruth(t.Or(m.truth(x.term), m.truth(y.term))), t.And(x.ok, t.Or(m.truth(x.term), y.ok))}
	case e.Op == ir.OpConvert && m.types.of(e) == intType && (from == intType || from == boolType):
		return x
	case m.types.hasIntOperands(e), from == boolType && (e.Op == ir.OpEq || e.Op == ir.OpNe):
		result := m.arithmetic(e.Op, x.term, y.term)
		return value{result.term, t.And(ok, result.ok)}
	case e.Op == ir.OpGt || e.Op == ir.OpGe:
		return m.eval(s, binary(e.Op.Mirrored(), e.Args[1], e.Args[0]))
	case e.Op == ir.OpNe:
		return m.eval(s, &ir.Expr{Op: ir.OpNot, Args: []*ir.Expr{binary(ir.OpEq, e.Args[0], e.Args[1])}})
	}
	return m.evalUnknown(s, e, operands, ok)
}

func (m *model) evalMeta(s state, x *ir.Var) value {
	t := m.terms
	if slot, isStored := m.slots[x]; isStored {
		return value{s.values[slot], t.True}
	}
	var args []*smt.Term
	if m.sample == nil && !m.facts.IsConstant(x.Ref) {
		args = m.valuesOf(s, m.readBy(x))
	}
	result := value{m.unknown(m.nameOf(x), m.types.of(x.Ref), args...), t.True}
	if x.Meta == ir.MetaExpr && !m.facts.Safe(x.Ref) {
		result.ok = m.defined(m.nameOf(x), args...)
	}
	return result
}

// valuesOf returns the rest of a state, and some of its variables.
func (m *model) valuesOf(s state, variables []*ir.Var) []*smt.Term {
	values := []*smt.Term{s.rest}
	for _, x := range variables {
		values = append(values, m.get(s, x))
	}
	return values
}

func (m *model) evalUnknown(s state, e *ir.Expr, operands []value, ok *smt.Term) value {
	var args []*smt.Term
	for _, operand := range operands {
		args = append(args, operand.term)
	}
	name := m.types.signature(e)
	if isLoad(e) {
		args = append(args, m.valuesOf(s, filter(m.variables, m.isExposed))...)
	}
	if e.Op == ir.OpHole { // it may be && or ||, which do not always evaluate the second operand
		args, ok = append(args, m.fromTruth(operands[1].ok)), operands[0].ok
	}
	result := value{m.unknown(name, m.types.of(e), args...), ok}
	switch e.Op {
	case ir.OpNeg, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpAbs, ir.OpSqrt:
	default:
		result.ok = m.terms.And(ok, m.defined(name, args...))
	}
	return result
}

// arithmetic applies an operator to ints. For a unary one, y is x.
func (m *model) arithmetic(op ir.Op, x, y *smt.Term) value {
	t := m.terms
	result := value{ok: t.True}
	switch op {
	case ir.OpAdd:
		result.term = t.Add(x, y)
	case ir.OpSub:
		result.term = t.Sub(x, y)
	case ir.OpNeg:
		result.term = t.Sub(t.Int(0), x)
	case ir.OpAbs:
		result.term = t.Ite(t.Le(t.Int(0), x), x, t.Sub(t.Int(0), x))
	case ir.OpMul:
		result.term = m.poly.Mul(x, y)
	case ir.OpMin:
		result.term = t.Ite(t.Lt(y, x), y, x)
	case ir.OpMax:
		result.term = t.Ite(t.Lt(x, y), y, x)
	case ir.OpDiv, ir.OpRem, ir.OpFloorDiv:
		result = value{m.poly.Divide(op, x, y), t.Not(t.Eq(y, t.Int(0)))}
	case ir.OpEq:
		result.term = m.fromTruth(t.Eq(x, y))
	case ir.OpNe:
		result.term = m.fromTruth(t.Not(t.Eq(x, y)))
	case ir.OpLt:
		result.term = m.fromTruth(t.Lt(x, y))
	case ir.OpLe:
		result.term = m.fromTruth(t.Le(x, y))
	default:
		return m.arithmetic(op.Mirrored(), y, x)
	}
	return result
}

// stored returns what an assignment puts in its target. A literal takes the target's type.
func (m *model) stored(s state, n *node) value {
	result := m.eval(s, n.expr)
	from, to := m.types.of(n.expr), m.types.of(n.target.Ref)
	switch {
	case from == to || from == boolType || to == intType:
	case to == boolType:
		result.term = m.fromTruth(m.truth(result.term))
	case !isVariable(n.expr):
		result.term = m.unknown(string(from)+" as "+string(to), to, result.term)
	}
	return result
}
