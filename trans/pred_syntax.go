package trans

import (
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/interp"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// The predicates that look at the form of statements and expressions.

var syntaxPredicates = predicateTable{
	"node": {params: aNode}, // the checker's own
	"join": {
		holds:   func(q question) bool { return isJoin(q.fn, q.at) },
		support: func(q question, buf []ctl.List) ([]ctl.List, bool) { return append(buf, q.index.joinNodes()), true },
	},
	"occurs": {
		params: twoExprs, overlap: comparesNames, rigid: true, labelOnly: true, bindCost: onlyOpen(1),
		holds: func(q question) bool { return anyPart(q.expr(1), func(e *ir.Expr) bool { return q.fits(0, e) }) },
		bind: func(q question) {
			anyPart(q.expr(1), func(e *ir.Expr) bool {
				q.offer(e)
				return false
			})
		},
	},
	"safe": {params: anExpr, rigid: true, labelOnly: true, holds: func(q question) bool {
		e := q.expr(0)
		return e != nil && q.isSafe(e)
	}},
	"same_type": {params: twoExprs, rigid: true, labelOnly: true, holds: func(q question) bool {
		a, b := q.expr(0), q.expr(1)
		return a != nil && b != nil && a.Type.Same(b.Type)
	}},
}

// anyPart reports whether test holds of a part of e, or of an extent that e reads by way of a pointer's type.
func anyPart(e *ir.Expr, test func(*ir.Expr) bool) bool {
	return e.Any(test) || effects.AnyExtent(ir.Stmt{Src: e}, test)
}

func (r *run) isSafe(e *ir.Expr) bool {
	if r.program.Limits.SetsErrno && e.Any(interp.MaySetErrno) {
		return false
	}
	if r.program.Limits.Widens {
		return effects.SafeButForOverflow(e)
	}
	return effects.Safe(e)
}

func typeAtom(f *syntax.Formula) *atom {
	return newAtom("type "+f.Type.String(), &predicate{rigid: true, labelOnly: true, holds: func(q question) bool {
		e := q.expr(0)
		return e != nil && e.Type.Same(f.Type) && (!f.Type.IsBounded() || e.Type == f.Type)
	}}, f.Terms)
}

// matching returns the predicate for a test that binds what it can, as the functions of package pattern do.
func matching(test func(q question) bool) *predicate {
	return &predicate{labelOnly: true, holds: test, bind: func(q question) {
		open := q.open()
		if test(q) {
			q.out.Add(q.env)
		}
		ctl.Unbind(q.env, open)
	}}
}

// statementAtom holds where the node's statement fits s.
func statementAtom(s *syntax.Stmt) *atom {
	if s.Form == syntax.Named {
		p := matching(func(q question) bool { return isStatement(q.at) && pattern.Bind(s.Var, q.at.Stmt, q.env) })
		p.support = patternSupport(ir.Stmt{Src: s.Var.Ref})
		return newAtom("stmt", p, []*ir.Expr{s.Var.Ref})
	}
	p := matching(func(q question) bool { return pattern.Stmt(s.Stmt, q.at.Stmt, q.env) })
	p.support = statementSupport(s.Stmt)
	return newAtom(fmt.Sprint("stmt ", int(s.Stmt.Kind)), p, []*ir.Expr{s.Stmt.Dst, s.Stmt.Src})
}

// readsAtom holds where the node reads an instance of p.
func readsAtom(p *ir.Expr) *atom {
	return newAtom("reads", &predicate{
		support: patternSupport(ir.Stmt{Src: p}),
		holds: func(q question) bool {
			return effects.AnyRead(q.at.Stmt, func(e *ir.Expr) bool { return mayReplace(p, e) && q.fits(0, e) })
		},
		bind: func(q question) {
			effects.EachRead(q.at.Stmt, func(e *ir.Expr) {
				if mayReplace(p, e) {
					q.offer(e)
				}
			})
		},
	}, []*ir.Expr{p})
}

// mayReplace is a first test of whether e fits the pattern of an `in` action. Only a var stands for a whole array.
func mayReplace(p, e *ir.Expr) bool {
	if p.Op != ir.OpVar {
		return p.Op == e.Op || p.Op == ir.OpHole
	}
	return p.Var.Meta == ir.MetaVar || e.Type.Kind != ir.Array
}

// constant returns the value of an expression that is made of constants and does not fault, else nil.
func constant(e *ir.Expr) *ir.Expr {
	if e == nil || e.Op == ir.OpConst {
		return e
	}
	if hasName(e) {
		return nil
	}
	if value, ok := interp.Fold(e); ok {
		return value
	}
	return nil
}

// hasName reports whether e names a variable or a function. It looks at the last operands first, since a long chain lies in
// the first.
func hasName(e *ir.Expr) bool {
	for _, arg := range slices.Backward(e.Args) {
		if hasName(arg) {
			return true
		}
	}
	return e.Op == ir.OpVar || e.Op == ir.OpFunc
}

// isPredicate is `c is e`.
var isPredicate = &predicate{
	rigid: true, labelOnly: true, computes: 1, bindCost: onlyOpen(1),
	holds: func(q question) bool {
		value := constant(q.expr(1))
		return value != nil && q.fits(0, value)
	},
	bind: func(q question) {
		if value := constant(q.expr(1)); value != nil {
			q.offer(value)
		}
	},
}

// comparison returns the predicate for `a op b`, where name spells a comparison.
func comparison(name string) *predicate {
	op := operatorNamed(name)
	p := &predicate{rigid: true, labelOnly: true, holds: func(q question) bool { return compare(q, op) }}
	if op == ir.OpEq {
		p.bind = bindEqual
		p.bindCost = func(open argSet) ctl.Cost { return min(onlyOpen(0b01)(open), onlyOpen(0b10)(open)) }
	}
	return p
}

// operatorNamed returns the binary operator with that spelling, or zero.
func operatorNamed(name string) ir.Op {
	for _, op := range ir.Ops(ir.Op.IsBinary) {
		if op.String() == name {
			return op
		}
	}
	return 0
}

// compare compares constants by value, and anything else by its text.
func compare(q question, op ir.Op) bool {
	a, b := q.value(0), q.value(1)
	x, _ := a.(*ir.Expr)
	y, _ := b.(*ir.Expr)
	if left, right := constant(x), constant(y); left != nil && right != nil {
		if test, err := ir.CheckExpr(&ir.Expr{Op: op, Args: []*ir.Expr{left, right}}); err == nil {
			if value := constant(test); value != nil {
				return value.Bits != 0
			}
		}
	}
	if op != ir.OpEq && op != ir.OpNe {
		return false
	}
	same := a != nil && pattern.Equal(a, b) || y != nil && q.fits(0, y) || x != nil && q.fits(1, x)
	return same == (op == ir.OpEq)
}

// bindEqual matches the open side of == against the side that is bound. It offers nothing new for a constant, which
// equals too many expressions to list.
func bindEqual(q question) {
	side := 0
	if q.atom.slots[0]&q.open() != 0 {
		side = 1
	}
	var values [2]any
	e, isExpr := q.value(side).(*ir.Expr)
	if !isExpr || constant(e) == nil && q.atom.terms[side].Op == ir.OpVar {
		values[1-side] = q.value(side)
	}
	if other := q.atom.terms[1-side]; !isExpr && values[1-side] != nil {
		if other.Op != ir.OpVar || other.Var.Meta != q.atom.terms[side].Var.Meta {
			return
		}
	}
	q.offer(values[0], values[1])
}
