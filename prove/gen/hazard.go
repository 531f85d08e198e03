package gen

// A rewrite that moves a fault ahead of an endless run of writes is wrong only where the two meet, which chance seldom
// brings about. So some programs have a hazard: a variable such that their expressions fault when it is 0. Their blocks
// mostly set it to 0, or never end.

import "transcheck/ir"

// chooseHazard gives that share of the instantiators a hazard, if the features allow one.
func (p *instantiator) chooseHazard(percent int) {
	if !p.features.has(Loops) || p.features&(Division|Arrays) == 0 || !p.chance(percent) {
		return
	}
	p.hazard = p.declare("hazard", "d", ir.IntType)[0].Ref
	p.presets = append(p.presets, assign(p.hazard, ir.IntConst(pick[int64](p.writer, 0, 1))))
}

// hazardous returns an int or a bool that faults when the hazard is 0. When that is 1, it is mostly positive or true.
func (p *instantiator) hazardous(t *ir.Type) *ir.Expr {
	e := ir.Binary(ir.OpDiv, p.size(), p.hazard)
	if !p.features.has(Division) {
		e = ir.Index(p.variable(arrayType(ir.IntType, 1)), plus(p.hazard, -1))
	}
	if t == ir.BoolType {
		return ir.Binary(ir.OpGt, e, ir.IntConst(0))
	}
	return e
}

// hazardBlock adds a statement that sets the hazard to 0, or a loop that may never end.
func (p *instantiator) hazardBlock() {
	if p.chance(45) {
		p.add(assign(p.hazard, ir.IntConst(0)))
		return
	}
	p.endlessLoop()
}

// endlessLoop adds a loop that never ends if it starts. Mostly it keeps writing, so that the run does not go wrong.
func (w *writer) endlessLoop() {
	x := w.variable(ir.IntType)
	w.open(openWhile, ir.Binary(ir.OpGt, x, ir.IntConst(0)))
	if w.chance(80) {
		w.add(ir.Stmt{Kind: ir.Write, Src: x})
	}
	w.mark(end)
}
