package gen

import (
	"cmp"
	"slices"

	"transcheck/ir"
)

func assign(dst, src *ir.Expr) ir.Stmt { return ir.Stmt{Kind: ir.Assign, Dst: dst, Src: src} }

func test(e *ir.Expr) ir.Stmt { return ir.Stmt{Kind: ir.Cond, Src: e} }

func (w *writer) add(s ir.Stmt) { w.lines = append(w.lines, line{stmt: s}) }

func (w *writer) mark(kind lineKind) { w.lines = append(w.lines, line{kind: kind}) }

func (w *writer) open(kind lineKind, cond *ir.Expr) {
	w.lines = append(w.lines, line{kind: kind, stmt: test(cond)})
}

// statement returns a simple statement.
func (w *writer) statement() ir.Stmt {
	t, pointer := w.mainType, ir.PointerTo(w.mainType)
	switch {
	case w.features.has(Pointers) && w.chance(15):
		return assign(w.variable(pointer), w.expr(pointer, 0))
	case w.features.has(Calls) && w.chance(25):
		return w.call()
	case w.features.has(Pointers|Heap) && w.chance(15):
		if w.chance(50) {
			return ir.Stmt{Kind: ir.Free, Src: w.variable(pointer)}
		}
		return w.allocation(w.variable(pointer))
	case w.chance(4):
		return ir.Stmt{Kind: ir.Read, Dst: w.variable(ir.IntType)}
	case w.chance(2):
		return declaration(w.variable(t))
	case w.features.has(Arrays) && w.chance(3):
		return declaration(w.element(t).Args[0])
	case w.chance(12):
		return ir.Stmt{Kind: ir.Write, Src: w.expr(t, w.IntN(2))}
	case w.chance(2):
		return ir.Stmt{Kind: ir.Skip}
	case t != ir.IntType && w.chance(8):
		t = ir.IntType
	}
	dst := w.place(t)
	if (t.IsInteger() || t.IsFloat()) && w.chance(20) {
		return assign(dst, ir.Binary(w.operator(t), dst, w.expr(t, w.IntN(2))))
	}
	return assign(dst, w.expr(t, pick(w, 0, 1, 1, 1, 2)))
}

func declaration(v *ir.Expr) ir.Stmt {
	return ir.Stmt{Kind: ir.Declare, Dst: v, Src: &ir.Expr{Op: ir.OpShape, Type: v.Type, Args: v.Type.Extents()}}
}

func (w *writer) allocation(p *ir.Expr) ir.Stmt {
	cells := &ir.Expr{Op: ir.OpNew, Type: ir.PointerTo(cmp.Or(p.Type.Elem, w.mainType))}
	if w.chance(30) {
		cells.Args = []*ir.Expr{pick(w, ir.IntConst(2), w.variable(ir.IntType))}
	}
	return ir.Stmt{Kind: ir.New, Dst: p, Src: cells}
}

func callOf(dst *ir.Expr, name string, args ...*ir.Expr) ir.Stmt {
	return ir.Stmt{Kind: ir.Call, Dst: dst, Src: &ir.Expr{Op: ir.OpCall, Callee: &ir.Signature{Name: name}, Args: args}}
}

// call returns a call to one of the functions of helperText.
func (w *writer) call() ir.Stmt {
	dst, value := w.variable(w.mainType), w.expr(w.mainType, 0)
	switch {
	case w.features.has(Pointers) && w.chance(80):
		p := w.expr(ir.PointerTo(w.mainType), 0)
		if w.features.has(Heap) && w.chance(20) {
			return callOf(nil, "drop", p)
		}
		return pick(w, callOf(nil, "poke", p, value), callOf(dst, "peek", p))
	case w.features.has(Arrays) && w.chance(80):
		array := w.variable(arrayType(w.mainType, 1))
		return pick(w, callOf(nil, "put", array, value), callOf(dst, "get", array))
	case w.features.has(Loops) && w.chance(10):
		return callOf(nil, "stall", w.variable(ir.IntType))
	}
	return callOf(pick(w, dst, nil), "show", value)
}

// recurse adds a call of main to itself, which is often the last thing that it does.
func (w *writer) recurse() {
	args := []*ir.Expr{plus(w.size(), -1), w.expr(w.mainType, 1)}
	if w.features.has(Pointers) {
		args = append(args, w.expr(ir.PointerTo(w.mainType), 0))
	}
	result := pick(w, nil, w.variable(w.mainType))
	w.open(openIf, ir.Binary(ir.OpGt, w.size(), ir.IntConst(0)))
	w.lines = append(w.lines, line{kind: recursion, stmt: callOf(result, "main", args...)})
	if w.chance(70) {
		w.add(ir.Stmt{Kind: ir.Return, Src: result})
	}
	w.mark(end)
}

// filler adds up to that many random statements.
func (w *writer) filler(most int) {
	for range w.IntN(most + 1) {
		w.add(w.statement())
	}
}

// block adds the body of a loop or a branch.
func (w *writer) block() {
	if w.space != nil && len(w.indices) > 0 && w.features.has(Arrays) && w.chance(50) {
		w.add(w.recurrence())
		return
	}
	w.add(w.statement())
	if len(w.indices) > 0 && w.chance(5) {
		i := pick(w, w.indices...).Ref
		w.add(assign(i, plus(i, 1)))
	}
	w.filler(w.IntN(3))
}

// rangeEnd returns the lower or the upper end of a loop's range.
func (w *writer) rangeEnd(upper bool) *ir.Expr {
	switch {
	case len(w.indices) > 0 && w.chance(10):
		return pick(w, w.indices...).Ref
	case w.space != nil && upper:
		return ir.IntConst(w.spanHere().last)
	case w.space != nil:
		return ir.IntConst(w.spanHere().first)
	case w.chance(7):
		return w.expr(ir.IntType, 1)
	case !upper:
		return ir.IntConst(pick[int64](w, 1, 1, 1, 1, 1, 0, 2))
	case w.chance(10):
		w.size()
		return w.vars["sizes"][1].Ref
	}
	return pick(w, w.size(), w.size(), w.size(), w.size(), plus(w.size(), -1), ir.IntConst(2), ir.IntConst(3))
}

// nextIndex returns an index that no loop around uses, if there is one.
func (w *writer) nextIndex() *ir.Var {
	counters := w.counters()
	return counters[max(0, slices.IndexFunc(counters, func(v *ir.Var) bool { return !slices.Contains(w.indices, v) }))]
}

func counted(i, from, to, by *ir.Expr, down bool) line {
	compare, move := ir.OpLe, ir.OpAdd
	if down {
		compare, move = ir.OpGe, ir.OpSub
	}
	return line{
		kind: openCounted, init: assign(i, from), stmt: test(ir.Binary(compare, i, to)), step: assign(i, ir.Binary(move, i, by)),
	}
}

// header returns the start of a loop that mostly ends.
func (w *writer) header() line {
	i := w.nextIndex().Ref
	from := w.rangeEnd(false)
	to := w.rangeEnd(true)
	down := w.chance(15)
	if down {
		from, to = to, from
	}
	l := counted(i, from, to, ir.IntConst(pick[int64](w, 1, 1, 1, 1, 1, 1, 2, 3)), down)
	if w.chance(8) {
		l.stmt = test(ir.Binary(pick(w, ir.OpLt, ir.OpGt, ir.OpNe), i, to))
	}
	return l
}

// loop adds a counted loop, whose body fill adds.
func (w *writer) loop(header line, fill func()) {
	w.openCounted(header)
	fill()
	w.closeCounted()
}

func (w *writer) openCounted(header line) {
	w.lines = append(w.lines, header)
	w.indices = append(w.indices, header.init.Dst.Var)
}

func (w *writer) closeCounted() {
	w.indices = w.indices[:len(w.indices)-1]
	w.mark(end)
}

// nest adds one loop, two with one range, or loops within loops.
func (w *writer) nest() {
	header := w.header()
	for range pick(w, 1, 1, 1, 2) {
		w.loop(header, func() {
			if len(w.indices) > 2 || w.chance(10+40*len(w.indices)) {
				w.block()
				return
			}
			w.filler(w.IntN(4) / 3)
			w.nest()
			w.filler(w.IntN(4) / 3)
		})
	}
}

// observe writes some of the variables, and leaves the others dead.
func (w *writer) observe() {
	share := pick(w, 20, 50, 90)
	for _, v := range w.named {
		mentioned := slices.ContainsFunc(w.lines, func(l line) bool {
			return l.stmt.Dst.Mentions(v) || l.stmt.Any(func(e *ir.Expr) bool { return e.Op == ir.OpAddr && e.Mentions(v) })
		})
		isIndex := slices.ContainsFunc(w.lines, func(l line) bool { return l.init.Dst.Mentions(v) })
		switch {
		case !w.chance(share) || !mentioned && (!isIndex || w.chance(70)):
		case v.Type.Kind == ir.Pointer && v.Type.Elem.Kind != ir.Pointer && w.chance(50):
			w.add(ir.Stmt{Kind: ir.Write, Src: unary(ir.OpDeref, v.Type.Elem, v.Ref)})
		case isBasic(v.Type):
			w.add(ir.Stmt{Kind: ir.Write, Src: v.Ref})
		}
	}
}
