package gen

import (
	"slices"
	"strconv"

	"transcheck/ir"
)

// mutate makes one small change.
func (w *writer) mutate() {
	at := w.IntN(len(w.lines))
	w.indices = w.indicesAt(at)
	switch roll := w.IntN(100); {
	case roll < 2 && w.features.has(Calls):
		w.insert(at+w.IntN(2), w.recurse)
	case roll < 24:
		w.insert(at+w.IntN(2), func() { w.add(w.statement()) })
	case roll < 34:
		w.insert(at+w.IntN(2), w.interfere)
	case roll < 39 && w.features.has(Pointers):
		w.alias(at)
	case roll < 58:
		w.alter(at)
	case roll < 68:
		w.remove(at)
	case roll < 75:
		if l := w.lines[w.IntN(len(w.lines))]; l.kind == simple {
			w.lines = slices.Insert(w.lines, at, l)
		}
	case roll < 79:
		if other := w.IntN(len(w.lines)); w.lines[at].kind == simple && w.lines[other].kind == simple {
			w.lines[at], w.lines[other] = w.lines[other], w.lines[at]
		}
	case roll < 92:
		w.enclose(at)
	default:
		w.jump(at)
	}
	w.indices = nil
}

func (w *writer) indicesAt(at int) []*ir.Var {
	var indices []*ir.Var
	for i, l := range w.lines[:at] {
		if l.kind == openCounted && l.init.Dst.Var != nil && w.blockEnd(i) >= at {
			indices = append(indices, l.init.Dst.Var)
		}
	}
	return indices
}

// insert puts what write adds before a line.
func (w *writer) insert(at int, write func()) {
	rest := slices.Clone(w.lines[at:])
	w.lines = w.lines[:at]
	write()
	w.lines = append(w.lines, rest...)
}

// part returns some expression of the sketch that test accepts, or nil.
func (w *writer) part(test func(*ir.Expr) bool) *ir.Expr {
	var found *ir.Expr
	count := 0
	for _, l := range w.lines {
		for _, s := range []ir.Stmt{l.stmt, l.init} {
			s.Walk(func(e *ir.Expr) {
				if e.Op.IsValue() && test(e) {
					count++
					if w.IntN(count) == 0 {
						found = e
					}
				}
			})
		}
	}
	return found
}

func isPlace(e *ir.Expr) bool { return e.Op.IsPlace() }

// interfere adds a statement that changes or reads something that the sketch already holds.
func (w *writer) interfere() {
	switch e := w.part(isPlace); {
	case e == nil:
	case w.features.has(Pointers) && e.Op == ir.OpVar && isBasic(e.Type) && w.chance(35):
		p := w.variable(ir.PointerTo(e.Type))
		w.lines = slices.Insert(w.lines, 0, line{stmt: assign(p, addressOf(e))})
		if cell := unary(ir.OpDeref, e.Type, p); w.chance(50) {
			w.define(cell)
		} else if w.chance(50) {
			w.evaluate(cell)
		}
	case w.chance(20) && e.Type == ir.IntType:
		w.add(assign(e, plus(e, pick[int64](w, 1, 1, -1))))
	case w.chance(50):
		w.define(e)
	default:
		w.evaluate(w.part(func(part *ir.Expr) bool { return part.Op != ir.OpConst }))
	}
}

// alter replaces an expression of a line, there or wherever it occurs.
func (w *writer) alter(at int) {
	one := writer{Sketch: &Sketch{lines: w.lines[at : at+1]}, Rand: w.Rand}
	old := one.part(func(e *ir.Expr) bool { return e.Type.Kind != ir.Array })
	if old == nil {
		return
	}
	t, lines := old.Type, w.lines[at:at+1]
	made := w.expr(t, w.IntN(2))
	switch {
	case w.chance(35) && old.Op == ir.OpConst:
		made = w.constant(t)
	case w.chance(35):
		made = w.part(func(e *ir.Expr) bool { return e.Type.Same(t) })
	case w.chance(25) && t == ir.IntType:
		made = plus(old, pick[int64](w, 1, -1))
	case w.chance(30) && isPlace(old):
		made = w.place(t)
	}
	if old.Op != ir.OpConst && w.chance(35) {
		lines = w.lines
	}
	for i := range lines {
		for _, s := range []*ir.Stmt{&lines[i].stmt, &lines[i].init, &lines[i].prelude, &lines[i].step} {
			if s.Kind != ir.Declare {
				*s = substitute(*s, old.Equal, made)
			}
		}
	}
}

// alias makes a line, and any with the same operand, also read a variable of the sketch through a pointer.
func (w *writer) alias(at int) {
	old := w.lines[at].stmt.Src
	v := w.part(func(e *ir.Expr) bool { return e.Op == ir.OpVar && e.Type == w.mainType })
	if old == nil || v == nil || !old.Op.IsValue() {
		return
	}
	p := w.variable(ir.PointerTo(v.Type))
	cell := unary(ir.OpDeref, v.Type, p)
	made := ir.Binary(w.operator(v.Type), old, cell)
	if old.Type == ir.BoolType {
		made = ir.Binary(pick(w, ir.OpAnd, ir.OpOr), old, ir.Binary(w.comparison(), cell, w.expr(v.Type, 0)))
	}
	for i, l := range w.lines {
		if old.Equal(l.stmt.Src) {
			w.lines[i].stmt.Src = made
		}
	}
	w.lines = slices.Insert(w.lines, 0, line{stmt: assign(p, addressOf(v))})
}

// remove deletes a statement or a whole block.
func (w *writer) remove(at int) {
	if last := w.blockEnd(at); !w.lines[at].closes() && last-at+1 < len(w.lines) {
		w.lines = slices.Delete(w.lines, at, last+1)
	}
}

// enclose puts some lines in a branch or a loop.
func (w *writer) enclose(at int) {
	stop := at
	for range pick(w, 0, 1, 1, 1, 2, 2, 3) {
		if stop < len(w.lines) && !w.lines[stop].closes() {
			stop = w.blockEnd(stop) + 1
		}
	}
	start := line{kind: openIf, stmt: test(w.condition(1))}
	switch {
	case !w.features.has(Loops) || w.chance(60):
	case w.chance(75):
		start = w.header()
	default:
		start.kind = openWhile
	}
	w.insert(stop, func() {
		if start.kind == openWhile { // without an event, a loop that goes on for ever is a fault
			w.add(pick(w, ir.Stmt{Kind: ir.Write, Src: w.constant(ir.IntType)}, ir.Stmt{Kind: ir.Read, Dst: w.variable(ir.IntType)}))
		}
		if start.kind == openIf && w.chance(40) {
			w.mark(orElse)
			w.block()
		}
		w.mark(end)
	})
	w.lines = slices.Insert(w.lines, at, start)
}

// jump adds a way out of a loop or the function, or an edge to anywhere.
func (w *writer) jump(at int) {
	word := "return"
	if len(w.indices) > 0 && w.chance(60) {
		word = pick(w, "break", "break", "continue")
	} else if w.chance(75) {
		label, to := "L"+strconv.Itoa(len(w.lines)), at+w.IntN(len(w.lines)-at+1)
		if w.features.has(Loops) && w.chance(20) {
			to = w.IntN(at + 1)
		}
		w.lines = slices.Insert(w.lines, to, line{kind: verbatim, word: label + ":"})
		word = "goto " + label
		if w.chance(80) {
			w.lines = slices.Insert(w.lines, at, line{kind: ifGoto, stmt: test(w.condition(0)), word: label})
			return
		}
	}
	leave := []line{{kind: openIf, stmt: test(w.condition(0))}, {kind: verbatim, word: word}, {kind: end}}
	if w.chance(20) {
		leave = leave[1:2]
	}
	w.lines = slices.Insert(w.lines, at, leave...)
}

// repeatForEver makes the last lines a loop that writes, and from which no edge leads to the exit.
func (w *writer) repeatForEver() {
	w.lines = slices.Insert(w.lines, w.IntN(len(w.lines)+1), line{kind: verbatim, word: "again:"})
	w.add(ir.Stmt{Kind: ir.Write, Src: w.expr(w.mainType, 0)})
	w.lines = append(w.lines, line{kind: verbatim, word: "goto again"})
}
