package affine

import (
	"transcheck/ir"
	"transcheck/loopnest"
)

// This file turns forms back into expressions that can be evaluated when a loop starts. Each symbol becomes the
// expression that it was made for, if that still has its value there, or else a variable that holds it.

// A Speller makes such expressions for one loop. Its methods return nil if they find none.
type Speller struct {
	Values *Values
	Loop   *loopnest.Loop
	Vars   []*ir.Var // the first so many of the function's, which an expression may name
}

// Requirement returns a requirement as a bool.
func (sp Speller) Requirement(r Requirement) (test *ir.Expr) {
	if len(r) == 2 && r[0].Plus(1, r[1]).Equal(constant(-2)) {
		return sp.comparison(ir.OpNe, r[0].PlusConst(1))
	}
	for _, p := range r {
		option := sp.comparison(ir.OpGe, p)
		switch {
		case option == nil:
			return nil
		case test == nil:
			test = option
		default:
			test = ir.Binary(ir.OpOr, test, option)
		}
	}
	return test
}

// comparison returns `p op 0`, with the negative terms on the other side.
func (sp Speller) comparison(op ir.Op, p Form) *ir.Expr {
	var left Form
	for _, t := range p.Terms {
		left = left.Plus(max(t.Coef, 0), t.Atom.Form())
	}
	right := left.Minus(p)
	if left.IsConst() {
		left, right, op = right.PlusConst(-right.Const), constant(-right.Const), op.Mirrored()
	} else if op == ir.OpGe && right.Const == 1 {
		op, right = ir.OpGt, right.PlusConst(-1)
	}
	x, y := sp.Int(left), sp.Int(right)
	if x == nil || y == nil {
		return nil
	}
	return ir.Binary(op, x, y)
}

// Int returns f as an int. A pointer in it becomes its address.
func (sp Speller) Int(f Form) (sum *ir.Expr) {
	if !f.Valid() {
		return nil
	}
	add := func(coef int64, e *ir.Expr) {
		switch size := max(coef, -coef); {
		case e == nil && sum == nil:
			sum = ir.IntConst(coef)
			return
		case e == nil:
			e = ir.IntConst(size)
		case size != 1:
			e = ir.Binary(ir.OpMul, ir.IntConst(size), e)
		}
		switch {
		case sum == nil && coef < 0:
			sum = &ir.Expr{Op: ir.OpNeg, Type: ir.IntType, Args: []*ir.Expr{e}}
		case sum == nil:
			sum = e
		case coef < 0:
			sum = ir.Binary(ir.OpSub, sum, e)
		default:
			sum = ir.Binary(ir.OpAdd, sum, e)
		}
	}
	for _, positive := range []bool{true, false} {
		for _, t := range f.Terms {
			if t.Coef > 0 != positive {
				continue
			}
			e := sp.number(t.Atom)
			if e == nil {
				return nil
			}
			add(t.Coef, e)
		}
	}
	if f.Const != 0 || sum == nil {
		add(f.Const, nil)
	}
	return sum
}

// number returns a symbol as an int.
func (sp Speller) number(s *Symbol) *ir.Expr {
	if s.Kind == Product || s.Kind == Derived {
		e := sp.Int(s.operands[0])
		for _, f := range s.operands[1:] {
			operand := sp.Int(f)
			if e == nil || operand == nil {
				return sp.asInt(sp.Symbol(s))
			}
			e = ir.Binary(s.op, e, operand)
		}
		return e
	}
	if e := sp.Symbol(s); e != nil {
		return sp.asInt(e)
	}
	for _, x := range sp.Vars { // one may be a constant away from it
		if x.Type.Kind == ir.Int {
			if gap := sp.Values.onEntry(x, sp.Loop).Minus(s.Form()); gap.IsConst() {
				return ir.Binary(ir.OpSub, x.Ref, ir.IntConst(gap.Const))
			}
		}
	}
	return nil
}

func (Speller) asInt(e *ir.Expr) *ir.Expr {
	switch {
	case e == nil || e.Type.Kind == ir.Int:
		return e
	case e.Type.Kind == ir.Pointer:
		e = ir.Convert(ir.Basic(ir.U64), e)
	}
	return ir.Convert(ir.IntType, e)
}

// Symbol returns a symbol in its own type.
func (sp Speller) Symbol(s *Symbol) *ir.Expr {
	v := sp.Values
	if e := s.Source; e != nil && e != TooComplex && e.Type != ir.VoidType && !e.Any(sp.isForeign) && symbolOf(v.Of(e, sp.Loop.Head)) == s {
		return e
	}
	for _, x := range sp.Vars {
		if x.Type.IsScalar() && !x.Type.IsFloat() && symbolOf(v.onEntry(x, sp.Loop)) == s && (!x.Type.Wraps() || x.Type == s.typ) {
			return x.Ref
		}
	}
	return sp.load(s)
}

func (sp Speller) isForeign(e *ir.Expr) bool {
	return e.Op == ir.OpVar && (e.Var.ID < 0 || int(e.Var.ID) >= len(sp.Vars))
}

// load returns a load as the loop makes it, which may be by other names than its first mention has.
func (sp Speller) load(s *Symbol) (found *ir.Expr) {
	if s.op != ir.OpDeref {
		return nil
	}
	for _, n := range sp.Loop.Nodes {
		n.Walk(func(e *ir.Expr) {
			if found == nil && e.Op.IsPlace() && e.Type == s.typ && !e.Any(sp.isForeign) && symbolOf(sp.Values.Of(e, sp.Loop.Head)) == s {
				found = e
			}
		})
	}
	return found
}

// Pointer returns a variable that holds a base plus some bytes when the loop starts, and those bytes. It prefers the
// base itself.
func (sp Speller) Pointer(base *Symbol) (pointer *ir.Expr, bytes Form) {
	if e := sp.Symbol(base); e != nil {
		return e, Form{}
	}
	for _, x := range sp.Vars {
		if x.Type.Kind == ir.Pointer {
			if from, offset := sp.Values.split(sp.Values.onEntry(x, sp.Loop)); from == base && offset.Valid() {
				return x.Ref, offset
			}
		}
	}
	return nil, Form{}
}
