package bisim

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// expression returns the atom for e, or -1 if the cut point lacks one of its variables or has too many atoms.
func (l *collector) expression(e *ir.Expr) int {
	const mostAtoms = 150
	lacks := effects.AnyRead(ir.Stmt{Src: e}, func(part *ir.Expr) bool { return part.Op == ir.OpVar && !l.available(part.Var) })
	if lacks {
		return -1
	}
	name := l.text(e)
	if _, known := l.index[name]; !known && len(l.atoms) >= mostAtoms {
		return -1
	}
	a := &atom{name: name, expr: e, faults: !effects.Safe(e), simple: e.Op == ir.OpConst, plain: e.Op == ir.OpConst}
	if !isLinear(e) {
		a.class = classOf(e.Type)
		a.numeric = isNumeric(e.Type) && !a.faults && (e.Op == ir.OpMul || e.Op == ir.OpRem || e.Op.IsBuiltin())
	}
	return l.add(a)
}

// isLinear reports whether linear equations can say all that there is to say about being equal to e.
func isLinear(e *ir.Expr) bool {
	return !e.Any(func(part *ir.Expr) bool {
		switch part.Op {
		case ir.OpVar, ir.OpConst, ir.OpNeg, ir.OpAdd, ir.OpSub, ir.OpMul:
			return part.Type.Kind != ir.Int || isProduct(part)
		}
		return true
	})
}

func (l *collector) expressions() {
	nodes := l.graphs[l.side].nodes
	for _, a := range slices.Clone(l.atoms) {
		if a.expr != nil && a.expr.Op == ir.OpVar && isNumeric(a.expr.Type) {
			l.compare(a.expr, nil)
		}
	}
	if l.node.Kind == ir.Cond {
		l.guard(l.node.Src)
	}
	for _, n := range nodes {
		if n.Kind == ir.Cond {
			n.Walk(l.comparison)
		} else if v := effects.Def(n.Stmt); n.Kind == ir.Assign && v != nil && isNumeric(v.Type) && !n.Src.Mentions(v) {
			l.initial(v, n.Src)
		}
	}
	for _, n := range nodes {
		if n.Kind == ir.Assign && n.Dst.Op != ir.OpVar {
			l.expression(n.Dst)
			if at := l.expression(n.Src); at >= 0 && n.Src.Op == ir.OpConst { // no equation says what memory holds
				l.atoms[at].class = classOf(n.Src.Type)
			}
		}
		effects.EachRead(n.Stmt, func(e *ir.Expr) {
			if e.Type.Kind != ir.Array && !isLinear(e) && (e.Op != ir.OpConst || e == n.Src) {
				l.expression(e)
			}
		})
	}
}

func (l *collector) guard(e *ir.Expr) {
	if l.vocabulary >= conditional && e.Type == ir.BoolType && effects.Safe(e) {
		if at := l.expression(e); at >= 0 && !slices.Contains(l.guards, at) {
			l.guards = append(l.guards, at)
		}
	}
}

func (l *collector) comparison(e *ir.Expr) {
	if e.Op.IsComparison() && isNumeric(e.Args[0].Type) {
		l.compare(e.Args[0], e.Args[1])
	}
}

// compare adds bounds on x - y, on both sides. A y of nil is zero.
func (l *collector) compare(x, y *ir.Expr) {
	if !effects.Safe(x) || !effects.Safe(y) {
		return
	}
	i, j := l.expression(x), -1
	if y != nil {
		j = l.expression(y)
		if y.Op == ir.OpMin || y.Op == ir.OpMax {
			l.compare(x, y.Args[0])
			l.compare(x, y.Args[1])
		}
	}
	if i >= 0 && (j >= 0 || y == nil) && i != j && !slices.Contains(l.bounds, [2]int{i, j}) {
		l.bounds = append(l.bounds, [2]int{i, j}, [2]int{j, i})
	}
}

// initial adds what is worth knowing of a variable that starts as first and then moves in steps.
func (l *collector) initial(v *ir.Var, first *ir.Expr) {
	l.compare(v.Ref, first)
	step := l.graphs[l.side].stepOf(v)
	if step == 0 || !effects.Safe(first) {
		return
	}
	if size := max(step, -step); size > 1 {
		remainder := ir.Binary(ir.OpRem, ir.Binary(ir.OpSub, v.Ref, first), constant(v.Type, size))
		l.expression(ir.Binary(ir.OpEq, remainder, constant(v.Type, 0)))
	}
	if l.node.Kind == ir.Cond && l.node.Src.Mentions(v) {
		l.guard(ir.Binary(ir.OpEq, v.Ref, first))
	}
	for _, n := range l.graphs[l.side].nodes { // it ends just past its bound, or where it began
		if n.Kind == ir.Cond && n.Src.Op.IsComparison() && n.Src.Args[0] == v.Ref {
			past, extreme := step, ir.OpMax
			if n.Src.Op != ir.OpLe && n.Src.Op != ir.OpGe {
				past -= step / max(step, -step)
			}
			if step < 0 {
				extreme = ir.OpMin
			}
			l.compare(v.Ref, ir.Binary(extreme, offset(n.Src.Args[1], past), first))
		}
	}
}

func constant(t *ir.Type, n int64) *ir.Expr {
	return &ir.Expr{Op: ir.OpConst, Type: t, Bits: uint64(t.Wrap(n))}
}

// addend splits e + c and e - c into e and a small constant.
func addend(e *ir.Expr) (*ir.Expr, int64) {
	switch {
	case e.Op != ir.OpAdd && e.Op != ir.OpSub || !e.Type.IsInteger():
	case e.Args[1].Op != ir.OpConst || e.Args[1].Int() != int64(int32(e.Args[1].Int())):
	case e.Op == ir.OpAdd:
		return e.Args[0], e.Args[1].Int()
	default:
		return e.Args[0], -e.Args[1].Int()
	}
	return e, 0
}

// offset returns e + n, as a person would write it.
func offset(e *ir.Expr, n int64) *ir.Expr {
	e, own := addend(e)
	n += own
	switch {
	case n > 0:
		return ir.Binary(ir.OpAdd, e, constant(e.Type, n))
	case n < 0:
		return ir.Binary(ir.OpSub, e, constant(e.Type, -n))
	}
	return e
}

// stepOf returns the constant that some statement adds to v, or zero.
func (g *graph) stepOf(v *ir.Var) int64 {
	if g.steps == nil {
		g.steps = map[*ir.Var]int64{}
		for _, n := range g.nodes {
			if n.Kind == ir.Assign {
				if base, step := addend(n.Src); base == n.Dst && step != 0 && n.Dst.Op == ir.OpVar {
					g.steps[n.Dst.Var] = step
				}
			}
		}
	}
	return g.steps[v]
}

func (l *collector) products() {
	const mostVariables = 5
	var vars []*ir.Expr
	for _, a := range l.atoms {
		if a.expr != nil && a.expr.Op == ir.OpVar && a.expr.Type == ir.IntType && len(vars) < mostVariables {
			vars = append(vars, a.expr)
		}
	}
	for i, x := range vars {
		for _, y := range vars[i:] {
			l.expression(ir.Binary(ir.OpMul, x, y))
		}
	}
}
