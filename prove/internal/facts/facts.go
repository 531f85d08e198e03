// Package facts reads what the condition of a rule says about the statements that its pattern matches.
//
//	known := facts.Of(c) // n: for i := lo to hi as h { body } => … if steady(h, i, lo, hi)
//	body := known.Named(bodyMeta)
//	known.NeverDefines(body, i) // true
//	known.Ignores(hi, i)        // true, since the loop's own step leaves hi alone
//
// The pattern is cut into parts (shape.go). The condition is then read at each part, where it is known which loops and
// blocks the node is in (read.go, position.go). Macros count by their expansion, never by their names. What is not
// understood is dropped, which is sound, since a condition is only ever assumed. So each answer of false means
// "not known".
package facts

import (
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/syntax"
)

// Facts are what holds at every match of a case. Their arguments are the case's own metavariables.
type Facts struct {
	Shape
	// Atoms are the conjuncts of the condition that do not depend on the node, with macros expanded: `dep`, comparisons,
	// `projection` and the like. Disjunctions of which no more is known are here too; one may depend on the node.
	Atoms []Literal
	Never bool // the condition is false whatever the pattern matches

	loads    []*ir.Var // a name for each load that `trans` asks about; its Ref is the load
	metas    []*ir.Var
	atParts  map[fact][]*Part // by fact, the parts at all of whose nodes it holds
	always   map[fact]bool
	deadPast map[*Part][]*ir.Var
	tests    map[*ir.Var]*ir.Expr
	ints     map[*ir.Var]bool
}

// A Literal is a formula, or its negation.
type Literal struct {
	*syntax.Formula
	Negated bool
}

func (l Literal) String() string {
	if l.Negated {
		return (&syntax.Formula{Op: ctl.Not, Args: []*syntax.Formula{l.Formula}}).String()
	}
	return l.Formula.String()
}

// A fact is a property of one or two metavariables.
type fact struct {
	property property
	of, and  *ir.Var
}

type property uint8

const (
	unchanged   property = iota // the node changes nothing that it reads
	unused                      // the node does not read the variable
	unaddressed                 // the node does not take the variable's address
	absent                      // the first does not occur in the second
	distinct
	same
	safe
	fresh
	constant    // it is a literal, whatever its kind
	subscripted // it is an array or a pointer
	noCall      // the node is not such a statement
	noRead
	noWrite
	noFree
	noReturn
	noLoad
	noStore
)

// Of returns the facts about a case, whose pattern is that of its first action.
func Of(c *syntax.Case) *Facts {
	action := c.Actions[0]
	f := &Facts{
		Shape: newShape(action), metas: c.Metas, atParts: map[fact][]*Part{}, always: map[fact]bool{},
		deadPast: map[*Part][]*ir.Var{}, tests: map[*ir.Var]*ir.Expr{}, ints: map[*ir.Var]bool{},
	}
	if c.If != nil {
		start := reader{facts: f}
		start.at = start.positionOf(action.Node)
		for named := -1; named < len(f.nodes); { // a later conjunct may say which node an earlier one is about
			named, f.Atoms = len(f.nodes), nil
			start.assume(Literal{Formula: c.If})
		}
		f.Never = start.value(Literal{Formula: c.If}) == no
	}
	f.readPattern()
	f.followDead()
	f.inferInts(action)
	return f
}

// readPattern takes in what the pattern itself says of its metavariables.
func (f *Facts) readPattern() {
	for _, p := range f.Parts {
		if step := p.Stmt.Step; step != nil && step.Op == ir.OpVar && step.Var.Meta == ir.MetaExpr {
			for _, property := range [...]property{constant, unchanged, safe} {
				f.always[fact{property: property, of: step.Var}] = true
			}
		}
		p.Stmt.Stmt.Walk(func(e *ir.Expr) {
			if (e.Op == ir.OpIndex || e.Op == ir.OpDeref) && e.Args[0].Op == ir.OpVar {
				f.always[fact{property: subscripted, of: e.Args[0].Var}] = true
			}
		})
	}
}

// IsConstant reports whether e is made of literals at every match.
func (f *Facts) IsConstant(e *ir.Expr) bool {
	return allOperands(e, func(v *ir.Var) bool { return f.always[fact{property: constant, of: v}] })
}

func (f *Facts) holdsAt(p *Part, property property, v *ir.Var) bool {
	return slices.ContainsFunc(f.metas, func(alias *ir.Var) bool {
		return f.Same(alias, v) && f.isKnownAt(p, fact{property: property, of: alias})
	})
}

func (f *Facts) isKnownAt(p *Part, wanted fact) bool {
	return f.always[wanted] || slices.ContainsFunc(f.atParts[wanted], p.sameCode)
}

// eachOperand visits the metavariables whose values e reads. It reports false if e also reads memory in another way, or
// takes an address.
func eachOperand(e *ir.Expr, visit func(*ir.Var)) (isPlain bool) {
	switch e.Op {
	case ir.OpVar:
		visit(e.Var)
		return e.Var != syntax.Wildcard
	case ir.OpAddr:
		return false
	}
	isPlain = !e.Op.IsPlace() && e.Op.IsValue()
	for _, arg := range e.Args {
		isPlain = eachOperand(arg, visit) && isPlain
	}
	return isPlain
}

// allOperands reports whether e is made of operators, constants, and metavariables that pass a test.
func allOperands(e *ir.Expr, test func(*ir.Var) bool) bool {
	all := true
	isPlain := eachOperand(e, func(v *ir.Var) { all = all && (v.Meta == ir.MetaConst || test(v)) })
	return isPlain && all
}

// Leaves reports whether no node of a part writes anything that e may read.
func (f *Facts) Leaves(p *Part, e *ir.Expr) bool {
	isLeft := func(load *ir.Var) bool {
		return load.Ref.Equal(e) && f.isKnownAt(p, fact{property: unchanged, of: load})
	}
	return p.Kind == Test || slices.ContainsFunc(f.loads, isLeft) || allOperands(e, func(v *ir.Var) bool {
		return f.Fresh(v) || f.holdsAt(p, unchanged, v) || f.assignsOnlyApartFrom(p, v)
	})
}

// assignsOnlyApartFrom reports whether all that a part does is to assign a variable which v does not read.
func (f *Facts) assignsOnlyApartFrom(p *Part, v *ir.Var) bool {
	isAssignment := p.Kind != Single || p.Stmt.Stmt.Kind == ir.Assign && p.Stmt.Stmt.Src != syntax.Wildcard.Ref
	return p.Target() != nil && isAssignment && f.Ignores(v.Ref, p.Target())
}

// NeverDefines reports whether no node of a part may change the variable x, under any name.
func (f *Facts) NeverDefines(p *Part, x *ir.Var) bool { return f.Leaves(p, x.Ref) }

// NeverUses reports whether no node of a part may read the variable x, under any name.
func (f *Facts) NeverUses(p *Part, x *ir.Var) bool { return f.Fresh(x) || f.holdsAt(p, unused, x) }

// Ignores reports whether e does not read the variable x, under any name.
func (f *Facts) Ignores(e *ir.Expr, x *ir.Var) bool {
	return allOperands(e, func(v *ir.Var) bool {
		if v.Meta == ir.MetaVar {
			return f.Distinct(v, x)
		}
		return f.Fresh(x) || f.always[fact{absent, x, v}] && f.Unaddressed(x) || f.someNodeSeparates(v, x)
	})
}

// someNodeSeparates reports whether a node of the pattern shows that v does not read x: it overwrites x and leaves v
// alone, or it reads v and does not use x.
func (f *Facts) someNodeSeparates(v, x *ir.Var) bool {
	return slices.ContainsFunc(f.Parts, func(p *Part) bool {
		reads := false
		for _, e := range p.operands() {
			eachOperand(e, func(operand *ir.Var) { reads = reads || operand == v })
		}
		return f.Same(p.Target(), x) && f.holdsAt(p, unchanged, v) || reads && f.holdsAt(p, unused, x)
	})
}

// Distinct reports whether two var metavariables stand for different variables.
func (f *Facts) Distinct(x, y *ir.Var) bool {
	oneWay := func(x, y *ir.Var) bool {
		differInType := f.ints[x] && f.always[fact{property: subscripted, of: y}]
		return f.Fresh(x) || differInType || f.always[fact{distinct, x, y}] || f.always[fact{absent, x, y}] || f.someNodeSeparates(x, y)
	}
	return !f.Same(x, y) && (oneWay(x, y) || oneWay(y, x))
}

// Same reports whether two var metavariables stand for one variable.
func (f *Facts) Same(x, y *ir.Var) bool {
	return x == y || f.always[fact{same, x, y}] || f.always[fact{same, y, x}]
}

// Safe reports whether e cannot fault. Even reading a variable can, if it is unset.
func (f *Facts) Safe(e *ir.Expr) bool {
	mayFault := func(part *ir.Expr) bool {
		switch part.Op {
		case ir.OpVar, ir.OpConst, ir.OpNot, ir.OpAnd, ir.OpOr, ir.OpNeg, ir.OpMul, ir.OpMin, ir.OpMax, ir.OpAbs:
			return false
		case ir.OpAdd, ir.OpSub:
			return !f.IsInt(part.Args[0])
		}
		return !part.Op.IsComparison() || !f.IsInt(part.Args[0])
	}
	return !e.Any(mayFault) && allOperands(e, func(v *ir.Var) bool { return f.always[fact{property: safe, of: v}] })
}

// Fresh reports whether x is a new variable, which nothing but the replacement mentions.
func (f *Facts) Fresh(x *ir.Var) bool { return f.always[fact{property: fresh, of: x}] }

// Unaddressed reports whether the variable x can be reached by its name alone.
func (f *Facts) Unaddressed(x *ir.Var) bool {
	return f.Fresh(x) || f.always[fact{property: unaddressed, of: x}]
}

// never reports whether no node of a part does what a property rules out.
func (f *Facts) never(p *Part, property property) bool {
	return f.isKnownAt(p, fact{property: property})
}

// NeverCalls reports whether no node of a part is a call.
func (f *Facts) NeverCalls(p *Part) bool { return f.never(p, noCall) }

// IsQuiet reports whether a part has no event: no `read`, no `write`, and no call that might have one.
func (f *Facts) IsQuiet(p *Part) bool {
	return f.never(p, noCall) && f.never(p, noRead) && f.never(p, noWrite)
}

// Tested returns e if a node metavariable is known to name the condition `if e`, else nil.
func (f *Facts) Tested(node *ir.Var) *ir.Expr { return f.tests[node] }
