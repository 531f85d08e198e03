package gen

import (
	"cmp"
	"slices"

	"transcheck/ir"
)

func (p *instantiator) bind(v *ir.Var, e *ir.Expr) *ir.Expr {
	if v.Meta != ir.MetaAny {
		p.bound[v] = e
	}
	if v.Meta != ir.MetaOp {
		e.Walk(func(part *ir.Expr) {
			if isPlace(part) {
				p.places = append(p.places, part)
			}
		})
	}
	return e
}

// followPercent is how often a metavariable gets the value that the solver's model gave it.
const followPercent = 85

// bindVariable binds v to a variable, which may start with the model's value or next to a size that the aim names.
func (p *instantiator) bindVariable(v *ir.Var, variable *ir.Expr) *ir.Expr {
	switch given, isGiven := p.aim.values[v]; {
	case variable.Type != ir.IntType:
	case isGiven && p.chance(followPercent):
		p.presets = append(p.presets, assign(variable, ir.IntConst(given)))
	case p.space != nil && p.chance(50):
		p.presets = append(p.presets, assign(variable, ir.IntConst(p.spanHere().last)))
	}
	return p.bind(v, variable)
}

// requiredType returns the type that a pattern must have, given what is bound, or nil if it may have several.
func (p *instantiator) requiredType(e *ir.Expr) *ir.Type {
	switch {
	case e.Op == ir.OpVar && p.bound[e.Var] != nil:
		return p.bound[e.Var].Type
	case e.Op == ir.OpVar:
		return p.aim.types[e.Var]
	case e.Op == ir.OpConst && (e.Type == ir.IntType || e.Type.Kind == ir.Pointer), !e.Op.IsValue():
		return nil
	case e.Op == ir.OpConst, e.Op == ir.OpConvert:
		return e.Type
	case e.Op == ir.OpHole && p.operatorFor(e.Var).IsBoolean(), e.Op.IsBoolean():
		return ir.BoolType
	}
	t := p.requiredType(e.Args[0])
	switch {
	case e.Op == ir.OpAddr:
		return ir.PointerTo(cmp.Or(t, p.mainType))
	case t != nil && e.Op == ir.OpIndex:
		return t.Element()
	case t != nil && e.Op == ir.OpDeref:
		return t.Elem
	case t == nil && len(e.Args) == 2 && e.Op != ir.OpIndex:
		return p.requiredType(e.Args[1])
	}
	return t
}

// anyType returns a type for a pattern that may have several.
func (p *instantiator) anyType(e *ir.Expr) *ir.Type {
	switch {
	case e.Op == ir.OpConst && e.Type.Kind == ir.Pointer,
		(e.Op == ir.OpVar || e.Op == ir.OpAdd || e.Op == ir.OpSub) && p.features.has(Pointers) &&
			(p.chance(12) || p.mainType.Wraps() && p.chance(40)):
		return ir.PointerTo(p.mainType)
	case !e.Op.IsPlace() && e.Op != ir.OpConst && e.Op != ir.OpAddr:
		return p.number()
	}
	return p.mainType
}

func (p *instantiator) operatorFor(v *ir.Var) ir.Op {
	if p.bound[v] == nil {
		op := pick(p.writer, p.operator(p.number()), p.operator(p.number()), pick(p.writer, binaryOps...))
		if p.terminating {
			op = pick(p.writer, ir.OpLt, ir.OpLe)
		}
		return p.bind(v, &ir.Expr{Op: op}).Op
	}
	return p.bound[v].Op
}

// instance returns an expression that fits a pattern, of the given type if what is bound allows.
func (p *instantiator) instance(e *ir.Expr, t *ir.Type) *ir.Expr {
	made, operands := &ir.Expr{Op: e.Op, Type: t}, t
	if e.Op == ir.OpHole {
		made.Op = p.operatorFor(e.Var)
	}
	switch op := made.Op; {
	case op == ir.OpConst && e.Type.Kind == ir.Pointer:
		return p.constant(ir.PointerTo(cmp.Or(t.Elem, t)))
	case op == ir.OpConst:
		return e
	case op == ir.OpVar:
		return p.value(e.Var, t)
	case op == ir.OpIndex:
		made.Args = []*ir.Expr{p.instance(e.Args[0], p.arrayFor(t, e.Args[1:]))}
		for k, subscript := range e.Args[1:] {
			made.Args = append(made.Args, p.subscriptFor(subscript, k, len(e.Args)-1))
		}
		return made
	case op == ir.OpDeref:
		operands = ir.PointerTo(t)
	case op == ir.OpAddr:
		return addressOf(p.target(e.Args[0], cmp.Or(t.Elem, t)))
	case op == ir.OpConvert:
		made.Type, operands = e.Type, cmp.Or(p.requiredType(e.Args[0]), pick(p.writer, p.number(), ir.IntType, ir.FloatType))
	case op.IsComparison():
		made.Type, operands = ir.BoolType, cmp.Or(p.requiredType(e.Args[0]), p.requiredType(e.Args[1]), p.number())
	}
	for _, arg := range e.Args {
		made.Args = append(made.Args, p.instance(arg, operands))
		if operands.Kind == ir.Pointer && !made.Op.IsComparison() {
			operands = ir.IntType
			if p.mainType.IsInteger() {
				operands = p.mainType
			}
		}
	}
	return made
}

func (p *instantiator) subscriptFor(e *ir.Expr, dimension, rank int) *ir.Expr {
	if e.Op == ir.OpVar && p.bound[e.Var] == nil && e.Var.Meta != ir.MetaVar && e.Var.Meta != ir.MetaConst && p.chance(70) {
		return p.bind(e.Var, p.subscript(dimension, rank))
	}
	return p.instance(e, ir.IntType)
}

// arrayFor returns an array type in which the subscripts of a pattern lie, those that are numbers included.
func (p *instantiator) arrayFor(elem *ir.Type, subscripts []*ir.Expr) *ir.Type {
	usual := arrayType(elem, len(subscripts))
	made, elements := elem, int64(1)
	for k, extent := range slices.Backward(usual.Extents()) {
		if number, ok := p.aim.byDefault(subscripts[k]); ok && extent.Int() <= number && number <= longestSpan {
			extent = ir.IntConst(number + 1)
		}
		made = ir.ArrayOf(extent, made)
		elements *= extent.Int()
		if elements > 4*longestSpan {
			return usual
		}
	}
	return made
}

func (p *instantiator) value(v *ir.Var, t *ir.Type) *ir.Expr {
	switch given, isGiven := p.aim.values[v]; {
	case p.bound[v] != nil:
		return p.bound[v]
	case isGiven && v.Meta != ir.MetaVar && t == ir.IntType && p.chance(followPercent):
		return p.bind(v, ir.IntConst(given))
	case t.Kind == ir.Pointer && v.Meta != ir.MetaConst && p.chance(40), v.Meta == ir.MetaVar || t.Kind == ir.Array:
		return p.bindVariable(v, p.variable(t))
	case v.Meta == ir.MetaConst && p.terminating && t == ir.IntType:
		return p.bind(v, ir.IntConst(pick[int64](p.writer, 1, 1, 2, 3)))
	case v.Meta == ir.MetaConst:
		return p.bind(v, p.constant(t))
	case p.hazard != nil && (t == ir.IntType || t == ir.BoolType) && p.chance(75):
		return p.bind(v, p.hazardous(t))
	case p.aim.folded[v] && p.chance(85):
		return p.bind(v, p.folded(t))
	}
	return p.bind(v, p.expr(t, pick(p.writer, 0, 1, 1, 1, 2)))
}

// target returns a place that fits a pattern.
func (p *instantiator) target(e *ir.Expr, t *ir.Type) *ir.Expr {
	if e.Op == ir.OpVar && e.Var.Meta != ir.MetaVar && p.bound[e.Var] == nil {
		return p.bind(e.Var, p.place(t))
	}
	return p.instance(e, t)
}

// simple adds a statement that fits a pattern. A condition opens a branch.
func (p *instantiator) simple(s ir.Stmt) {
	pointer := ir.PointerTo(p.mainType)
	switch s.Kind {
	case ir.Assign:
		t := cmp.Or(p.requiredType(s.Dst), p.requiredType(s.Src), p.anyType(s.Src))
		s = assign(p.target(s.Dst, t), p.instance(s.Src, t))
	case ir.Cond:
		p.branch(p.instance(s.Src, cmp.Or(p.requiredType(s.Src), ir.BoolType)))
		return
	case ir.Call:
		s = p.call()
	case ir.New:
		s = p.allocation(p.target(s.Dst, pointer))
	case ir.Declare:
		s = declaration(p.instance(s.Dst, pick(p.writer, p.mainType, p.mainType, arrayType(p.mainType, 1))))
	case ir.Read:
		s.Dst = p.instance(s.Dst, ir.IntType)
	case ir.Free:
		s.Src = p.instance(s.Src, pointer)
	default:
		if s.Src != nil {
			s.Src = p.instance(s.Src, cmp.Or(p.requiredType(s.Src), p.mainType))
		}
	}
	p.add(s)
}

// branch opens a branch, or adds a loop whose body changes its test.
func (p *instantiator) branch(cond *ir.Expr) {
	if !p.aim.loops || !p.features.has(Loops) || p.chance(60) {
		p.open(openIf, cond)
		p.pending++
		return
	}
	p.open(openWhile, cond)
	p.block()
	cond.Any(func(e *ir.Expr) bool {
		if isPlace(e) {
			p.define(e)
		}
		return isPlace(e)
	})
	p.mark(end)
}
