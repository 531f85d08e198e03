package reorder

// This file gives the expressions of a rule their values.
//
// A constant is an unknown integer. An expr metavariable is an unknown function of the indices that it may read; all else
// that it reads is as on entry to the pattern, which shape.go sees to.

import (
	"fmt"
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/prove/internal/arith"
	"transcheck/trans/syntax"
)

// A state has the values of the indices that have been assigned. One that is present but nil is not known.
type state map[*ir.Var]*smt.Term

// A machine evaluates the nests of a rule with unknown constants and bounds.
type machine struct {
	rule   *rule
	math   *arith.Arithmetic
	axioms axioms
	// premise is what the condition and the pattern say of the constants and of the values on entry.
	premise   *smt.Term
	constants map[*ir.Var]*smt.Term
	unknowns  []*ir.Var        // the constants that are neither fixed nor defined by others
	ints      map[*ir.Var]bool // beyond those that package facts knows
	instances map[instanceName]instance
	err       error // the first thing that could not be given a value; what follows it means nothing
}

func (m *machine) fail(format string, args ...any) *smt.Term {
	if m.err == nil {
		m.err = fmt.Errorf(format, args...)
	}
	return m.math.Int(0)
}

// A use is an evaluation of a metavariable that may fault.
type use struct {
	meta    *ir.Var // the first of those equal to it
	indices state   // those that it may read
	surely  bool    // no && or || can skip it
}

// An evaluation computes expressions in one state, and lists the ways in which that may fault.
type evaluation struct {
	*machine
	state       state
	uses        []use
	divisors    []*smt.Term
	conditional bool
}

func (m *machine) in(s state) *evaluation { return &evaluation{machine: m, state: s} }

// isInt reports whether e is known to be an int without regard to its context.
func (m *machine) isInt(e *ir.Expr) bool {
	if e.Op == ir.OpVar || e.Op == ir.OpConst {
		return m.ints[e.Var] || m.rule.facts.IsInt(e)
	}
	return slices.Contains(arithmetic, e.Op) && !slices.ContainsFunc(e.Args, func(arg *ir.Expr) bool { return !m.isInt(arg) })
}

var arithmetic = []ir.Op{
	ir.OpNeg, ir.OpAbs, ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpDiv, ir.OpRem, ir.OpFloorDiv, ir.OpMin, ir.OpMax,
}

// number returns the value of an expression that stands where only an int can.
func (ev *evaluation) number(e *ir.Expr) *smt.Term {
	a := ev.math
	switch {
	case e.Op == ir.OpConst && e.Type.Kind == ir.Int:
		return a.Int(e.Int())
	case e.Op == ir.OpVar && e.Var != syntax.Wildcard:
		return ev.meta(e.Var)
	case !slices.Contains(arithmetic, e.Op), e.Op == ir.OpSub && !slices.ContainsFunc(e.Args, ev.isInt):
		return ev.fail("`%s` is not known to be arithmetic on ints", e)
	}
	x := ev.number(e.Args[0])
	switch e.Op {
	case ir.OpNeg:
		return a.Neg(x)
	case ir.OpAbs:
		return a.Ite(a.Le(a.Int(0), x), x, a.Neg(x))
	}
	return ev.binary(e.Op, x, ev.number(e.Args[1]))
}

func (ev *evaluation) binary(op ir.Op, x, y *smt.Term) *smt.Term {
	a := ev.math
	switch op {
	case ir.OpAdd:
		return a.Add(x, y)
	case ir.OpSub:
		return a.Sub(x, y)
	case ir.OpMul:
		return a.Mul(x, y)
	case ir.OpMin:
		return a.Ite(a.Le(x, y), x, y)
	case ir.OpMax:
		return a.Ite(a.Le(x, y), y, x)
	}
	ev.divisors = append(ev.divisors, y)
	switch op {
	case ir.OpFloorDiv:
		return a.FloorDiv(x, y)
	case ir.OpDiv:
		return a.Div(x, y)
	}
	return a.Sub(x, a.Mul(y, a.Div(x, y)))
}

// truth says that a condition holds.
func (ev *evaluation) truth(e *ir.Expr) *smt.Term {
	a := ev.math
	switch {
	case e.Op == ir.OpNot:
		return a.Not(ev.truth(e.Args[0]))
	case e.Op == ir.OpAnd || e.Op == ir.OpOr:
		left, wasConditional := ev.truth(e.Args[0]), ev.conditional
		ev.conditional = true
		right := ev.truth(e.Args[1])
		ev.conditional = wasConditional
		if e.Op == ir.OpAnd {
			return a.And(left, right)
		}
		return a.Or(left, right)
	case e.Op == ir.OpConst && e.Type.Kind == ir.Bool:
		return a.Bool(e.Bits != 0)
	case e.Op.IsComparison() && ev.comparesInts(e.Args[0], e.Args[1]):
		return ev.compare(e.Op, ev.number(e.Args[0]), ev.number(e.Args[1]))
	case e.Op == ir.OpVar || ev.isInt(e):
		return a.Not(a.Eq(ev.number(e), a.Int(0)))
	}
	ev.fail("`%s` is not known to compare ints", e)
	return a.True
}

// comparesInts reports whether both operands are ints. One is enough, unless it may be a literal that becomes a float.
func (m *machine) comparesInts(x, y *ir.Expr) bool {
	isFirm := func(e *ir.Expr) bool {
		return m.isInt(e) && e.Any(func(part *ir.Expr) bool { return part.Op == ir.OpVar && part.Var.Meta == ir.MetaVar })
	}
	return isFirm(x) || isFirm(y) || m.isInt(x) && m.isInt(y)
}

func (m *machine) compare(op ir.Op, x, y *smt.Term) *smt.Term {
	a := m.math
	switch op {
	case ir.OpEq:
		return a.Eq(x, y)
	case ir.OpNe:
		return a.Not(a.Eq(x, y))
	case ir.OpLe:
		return a.Le(x, y)
	case ir.OpLt:
		return a.Lt(x, y)
	}
	return m.compare(op.Mirrored(), y, x)
}

func (ev *evaluation) meta(v *ir.Var) *smt.Term {
	r := ev.rule
	switch {
	case r.indexOf(v) != nil:
		return ev.readIndex(r.indexOf(v))
	case ev.state[v] != nil: // the index of an `each`
		return ev.state[v]
	case ev.constants[v] != nil:
		return ev.constants[v]
	case ev.axioms.computed[v].swap != nil:
		return ev.computed(ev.axioms.computed[v], v.Name)
	}
	v = r.equalTo(v)[0]
	read := slices.DeleteFunc(slices.Clone(r.indices), func(x *ir.Var) bool { return !r.mayRead(v, x) })
	made := use{meta: v, indices: state{}, surely: !ev.conditional}
	value := ev.apply(v.Name, v.Name, read)
	for _, x := range read {
		made.indices[x] = ev.valueOf(ev.state, x)
	}
	if r.mayFault(v) {
		ev.uses = append(ev.uses, made)
	}
	return value
}

// apply returns an unknown function of some indices, which the rule calls by a name.
func (ev *evaluation) apply(function, name string, indices []*ir.Var) *smt.Term {
	var args []*smt.Term
	for _, x := range indices {
		value := ev.valueOf(ev.state, x)
		if value == nil {
			return ev.fail("`%s` may read `%s`, which changes while the loop runs", name, x.Name)
		}
		args = append(args, value)
	}
	return ev.math.Apply(function, args...)
}

// readIndex returns the value of an index that the rule names. Before it is assigned it may be unset.
func (ev *evaluation) readIndex(x *ir.Var) *smt.Term {
	value, onEntry := ev.valueOf(ev.state, x), ev.valueOf(nil, x)
	if value == nil {
		return ev.fail("the value of `%s` is read where it is not known", x.Name)
	}
	if value.Any(onEntry.Equal) && ev.rule.mayFault(x) {
		_, isAssigned := ev.state[x]
		ev.uses = append(ev.uses, use{meta: x, surely: !ev.conditional && !isAssigned})
	}
	return value
}

// valueOf returns the value of an index, or nil if that is not known.
func (m *machine) valueOf(s state, x *ir.Var) *smt.Term {
	if value, isAssigned := s[x]; isAssigned {
		return value
	}
	return m.math.Unknown(x.Name + " on entry")
}
