package analyses

import (
	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
)

// A Literal is a number or a truth value, as an [ir.Expr] keeps it.
type Literal struct {
	Type *ir.Type
	Bits uint64
}

// Expr returns l as an expression.
func (l Literal) Expr() *ir.Expr { return &ir.Expr{Op: ir.OpConst, Type: l.Type, Bits: l.Bits} }

// Values says what each variable holds, by ID. The bottom says that no run gets here.
type Values = dataflow.Map[dataflow.Value[Literal]]

type value = dataflow.Value[Literal]

// Constants finds the variables that hold the same number or truth value on every run. It is conditional: nothing
// flows along an edge that a known condition rules out (Wegman and Zadeck, "Constant propagation with conditional
// branches", 1991), and an edge tells what `if b`, `if x == 3` and `if x != 3` found.
type Constants struct {
	dataflow.Analysis[Values]
	flat    dataflow.Flat[Literal]
	maps    *dataflow.Maps[value]
	changed func(*ir.Node) dataflow.Set // see indirectChanges
	unknown map[dataflow.Set]Values     // the top for each variable in such a set
}

// NewConstants returns the analysis for f.
func NewConstants(f *ir.Func) *Constants {
	c := &Constants{changed: indirectChanges(f), unknown: map[dataflow.Set]Values{}}
	c.maps = dataflow.NewMaps(len(f.Vars)+1, c.flat) // the spare key keeps the top apart from the bottom
	start := c.maps.Top()
	for _, v := range f.Vars[len(f.Params):] {
		if v.Global == nil { // the value of a const global is not used, so that no rule writes it into the text
			start = start.With(int(v.ID), c.literal(v.Type, 0))
		}
	}
	c.Analysis = dataflow.Analysis[Values]{Lattice: c.maps, Boundary: start, Transfer: c.transfer, Edge: c.edge}
	return c
}

// literal returns the top for pointers, arrays and structures, which are not followed.
func (c *Constants) literal(t *ir.Type, bits uint64) value {
	if t.Kind == ir.Pointer || !t.IsScalar() {
		return c.flat.Top()
	}
	return dataflow.Exactly(Literal{t.Unbounded(), bits})
}

func (c *Constants) transfer(n *ir.Node, in Values) Values {
	if in == c.maps.Bottom() {
		return in
	}
	out, x := in, effects.Def(n.Stmt)
	if effects.MayStore(n.Stmt) {
		out = c.maps.Join(out, c.topAt(c.changed(n)))
	}
	effects.EachChanged(n.Stmt, func(v *ir.Var) {
		now := c.flat.Top()
		if v == x && n.Kind == ir.Assign {
			now = c.eval(n.Src, in)
		} else if v == x && n.Kind == ir.Declare && !n.Src.IsUnset() {
			now = c.literal(x.Type, 0)
		}
		out = out.With(int(v.ID), now)
	})
	return out
}

// topAt returns the values that are the top for some variables, and the bottom for the others.
func (c *Constants) topAt(vars dataflow.Set) Values {
	if _, known := c.unknown[vars]; !known {
		values := c.maps.Bottom()
		for id := range vars.All() {
			values = values.With(id, c.flat.Top())
		}
		c.unknown[vars] = values
	}
	return c.unknown[vars]
}

// eval gives the top for an expression that faults or overflows.
func (c *Constants) eval(e *ir.Expr, in Values) value {
	switch e.Op {
	case ir.OpConst:
		return c.literal(e.Type, e.Bits)
	case ir.OpVar:
		return in.Get(int(e.Var.ID))
	case ir.OpIndex, ir.OpMember, ir.OpDeref, ir.OpAddr, ir.OpFunc:
		return c.flat.Top()
	case ir.OpAnd, ir.OpOr:
		return c.shortCircuit(e, in)
	}
	var buffer [2]Literal
	operands, unknown := buffer[:0], false
	for _, arg := range e.Args {
		v := c.eval(arg, in)
		if v == c.flat.Bottom() {
			return v
		}
		l, known := v.Get()
		operands = append(operands, l)
		unknown = unknown || !known
	}
	if unknown {
		return c.flat.Top()
	}
	closed := &ir.Expr{Op: e.Op, Type: e.Type}
	for _, l := range operands {
		closed.Args = append(closed.Args, l.Expr())
	}
	if result, ok := interp.Fold(closed); ok {
		return c.literal(result.Type, result.Bits)
	}
	return c.flat.Top()
}

// shortCircuit merges what the operator gives when its left operand decides it, and when the right one does.
func (c *Constants) shortCircuit(e *ir.Expr, in Values) value {
	left, decisive := c.eval(e.Args[0], in), e.Op == ir.OpOr
	result := c.flat.Bottom()
	if c.mayBe(left, decisive) {
		result = c.truth(decisive)
	}
	if c.mayBe(left, !decisive) {
		right := c.eval(e.Args[1], in)
		for _, outcome := range []bool{false, true} {
			if c.mayBe(right, outcome) {
				result = c.flat.Join(result, c.truth(outcome))
			}
		}
	}
	return result
}

func (c *Constants) truth(b bool) value { return c.literal(ir.BoolType, ir.BoolConst(b).Bits) }

// mayBe reports whether a condition with the value v may have that outcome.
func (c *Constants) mayBe(v value, outcome bool) bool {
	if l, known := v.Get(); known {
		return (l.Bits != 0) == outcome
	}
	return v == c.flat.Top()
}

func (c *Constants) edge(n *ir.Node, slot int, out Values) Values {
	if n.Kind != ir.Cond || out == c.maps.Bottom() {
		return out
	}
	test, taken := n.Src, slot == ir.Then.Slot()
	if !c.mayBe(c.eval(test, out), taken) {
		return c.maps.Bottom()
	}
	switch {
	case test.Op == ir.OpVar && test.Type.Kind == ir.Bool:
		return out.With(int(test.Var.ID), c.truth(taken))
	case test.Op == ir.OpEq && taken, test.Op == ir.OpNe && !taken:
		// Equal floats can still differ: 0.0 == -0.0.
		if x, l := test.Args[0], test.Args[1]; x.Op == ir.OpVar && l.Op == ir.OpConst && !x.Type.IsFloat() {
			return out.With(int(x.Var.ID), c.literal(x.Type, l.Bits))
		}
	}
	return out
}
