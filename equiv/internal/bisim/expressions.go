package bisim

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/effects"
)

// expression returns the atom for e, or -1 if the cut point lacks one of its variables or has too many atoms.
func (l *collector) expression(e *ir.Expr) int {
	const mostAtoms = 150
	if !e.Type.IsScalar() || l.lacksVariableOf(e) {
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

func (l *collector) lacksVariableOf(e *ir.Expr) bool {
	return effects.AnyRead(ir.Stmt{Src: e}, func(part *ir.Expr) bool {
		return part.Op == ir.OpVar && part.Type.IsScalar() && part.Var.Global == nil && !l.available(part.Var)
	})
}

// overIntegers returns e without what makes it fault but leaves its value alone: the bounds of its operations, its
// `within`s, and the check on &p[k]. It also gives named constants their values. e may be nil.
func overIntegers(e *ir.Expr) *ir.Expr {
	if e == nil {
		return nil
	}
	if e.Op == ir.OpAddr && e.Args[0].Op == ir.OpVar { // a constant has an address, and its value has none
		return e
	}
	e = e.MapArgs(overIntegers)
	switch {
	case e.Op == ir.OpVar && e.Var.Constant() != nil:
		return e.Var.Constant()
	case e.Op == ir.OpWithin, e.Op == ir.OpConvert && e.Type.IsBounded() && e.Args[0].Type.Kind == ir.Int:
		return e.Args[0]
	case e.Op == ir.OpAddr && movedPointer(e.Args[0]) != nil:
		return movedPointer(e.Args[0])
	case e.Op.IsValue() && !e.Op.IsPlace() && e.Type.IsBounded():
		unbounded := *e
		unbounded.Type = ir.IntType
		return &unbounded
	}
	return e
}

// movedPointer returns p + k for the place p[k], and nil for any other expression.
func movedPointer(place *ir.Expr) *ir.Expr {
	if place.Op != ir.OpIndex || len(place.Args) != 2 || place.Args[0].Type.Kind != ir.Pointer {
		return nil
	}
	return ir.Binary(ir.OpAdd, place.Args[0], place.Args[1])
}

// statements returns those of the graph, over the integers.
func (g *graph) statements() []ir.Stmt {
	if g.stmts == nil {
		for _, n := range g.nodes {
			g.stmts = append(g.stmts, ir.Stmt{Kind: n.Kind, Dst: overIntegers(n.Dst), Src: overIntegers(n.Src)})
		}
	}
	return g.stmts
}

// overflows adds the new version's arithmetic that may overflow. The original may have done it before the loop.
func (l *collector) overflows() {
	const most = 12
	added := 0
	for _, n := range l.graphs[newer].nodes {
		effects.EachRead(n.Stmt, func(e *ir.Expr) {
			if added < most && effects.MayOverflow(e) && !l.lacksVariableOf(e) {
				l.add(&atom{name: l.text(e) + " as " + e.Type.String(), expr: e, faults: true})
				added++
			}
		})
	}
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
	nodes := l.graphs[l.side].statements()
	for _, a := range slices.Clone(l.atoms) {
		if a.expr != nil && a.expr.Op == ir.OpVar && isNumeric(a.expr.Type) {
			l.compare(a.expr, nil)
		}
	}
	if l.node.Kind == ir.Cond {
		l.guard(overIntegers(l.node.Src))
	}
	for _, n := range nodes {
		if n.Kind == ir.Cond {
			n.Walk(l.comparison)
		} else if v := effects.Def(n); n.Kind == ir.Assign && v != nil && isNumeric(v.Type) && !n.Src.Mentions(v) {
			l.initial(v, n.Src)
		}
	}
	otherMovesPointers := l.graphs[1-l.side].movesPointers()
	for _, n := range nodes {
		if n.Kind == ir.Assign && n.Dst.Op != ir.OpVar {
			l.expression(n.Dst)
			if at := l.expression(n.Src); at >= 0 && n.Src.Op == ir.OpConst { // no equation says what memory holds
				l.atoms[at].class = classOf(n.Src.Type)
			}
		}
		effects.EachRead(n, func(e *ir.Expr) {
			if e.Type.Kind != ir.Array && !isLinear(e) && (e.Op != ir.OpConst || e == n.Src) {
				l.expression(e)
			}
		})
		n.Walk(func(e *ir.Expr) { // the other version may walk a pointer where this one has a subscript
			if pointer := movedPointer(e); pointer != nil && otherMovesPointers {
				l.expression(pointer)
			}
		})
	}
	if l.side == newer && l.vocabulary >= conditional {
		l.overflows()
	}
}

// movesPointers reports whether some statement assigns to a pointer variable.
func (g *graph) movesPointers() bool {
	return slices.ContainsFunc(g.nodes, func(n *ir.Node) bool {
		return n.Kind == ir.Assign && n.Dst.Op == ir.OpVar && n.Dst.Type.Kind == ir.Pointer
	})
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
	for _, n := range l.graphs[l.side].statements() { // it ends just past its bound, or where it began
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
	return &ir.Expr{Op: ir.OpConst, Type: t.Unbounded(), Bits: uint64(t.Wrap(n))}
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
		for _, n := range g.statements() {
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
		if a.expr != nil && a.expr.Op == ir.OpVar && a.expr.Type.Kind == ir.Int && len(vars) < mostVariables {
			vars = append(vars, a.expr)
		}
	}
	for i, x := range vars {
		for _, y := range vars[i:] {
			l.expression(ir.Binary(ir.OpMul, x, y))
		}
	}
}
